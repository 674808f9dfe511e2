"""Whether a path exists on this machine, in S3 or in HDFS."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from hyperdrive.connectors import web
from hyperdrive.connectors.base import Unreachable

ANY = "\0"  # in the last part of a path, any characters. A `*` that came in a value stays a `*`.


def on_disk(paths: list[str]) -> list[bool]:
    return list(map(_on_disk, paths))


def in_s3(address: str, client: Any) -> bool:
    bucket, _, key = address.partition("://")[2].partition("/")

    def listed(folder: str) -> Iterable[str]:
        pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key.split(ANY)[0], Delimiter="/")
        names = pages.search("[Contents[].Key, CommonPrefixes[].Prefix][]")
        return (name.rstrip("/").rpartition("/")[2] for name in names if name and name != folder)

    def first_from(prefix: str) -> str | None:
        found = client.list_objects_v2(Bucket=bucket, Prefix=prefix, MaxKeys=1).get("Contents")
        return found[0]["Key"] if found else None

    if ANY in key:
        return _matches(key, listed)
    # A folder is only a prefix that some object has.
    return first_from(key) == key or first_from(key.rstrip("/") + "/") is not None


def in_hdfs(address: str, hdfs: web.Http, client: Any) -> bool:
    path = "/" + address.partition("://")[2].partition("/")[2]
    if {".", ".."} & set(path.split("/")):
        raise Unreachable("A path in HDFS cannot hold . or ..")

    def ask(path: str, operation: str) -> Any:
        response = client.get(hdfs.webhdfs(path), params={"op": operation}, **hdfs.signing())
        # Any web server says 404, also one that is not HDFS.
        if response.status_code == 404 and "FileNotFoundException" in response.text:
            return None
        return web.succeeded(response).json()

    def listed(folder: str) -> Iterable[str]:
        answer = ask(folder, "LISTSTATUS")
        return (entry["pathSuffix"] for entry in answer["FileStatuses"]["FileStatus"]) if answer else ()

    return _matches(path, listed) if ANY in path else ask(path, "GETFILESTATUS") is not None


def _on_disk(path: str) -> bool:
    if not path.startswith("/"):
        raise Unreachable(f"{path} does not start with /")
    try:
        return _matches(path, os.listdir) if ANY in path else bool(os.stat(path))
    except (FileNotFoundError, NotADirectoryError):
        return False


def _matches(path: str, listed: Callable[[str], Iterable[str]]) -> bool:
    """As in a shell, a wildcard does not match a hidden name, which is what rsync and Hadoop write to first."""
    folder, _, last = path.rpartition("/")
    first, *middle, end = last.split(ANY)

    def fits(name: str) -> bool:
        if not name.startswith(first) or (name.startswith(".") and not first):
            return False
        rest = name[len(first) :]
        for part in filter(None, middle):
            _, found, rest = rest.partition(part)
            if not found:
                return False
        return rest.endswith(end)

    return any(map(fits, listed(folder + "/")))
