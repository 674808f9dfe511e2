"""The files that a pattern names, on this machine or in S3. It needs no Django: it also runs as another OS user.

As in a shell, a wildcard matches no hidden file or folder, which is where rsync, Hive and Spark write first.
"""

import contextlib
import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from hyperdrive import aside
from hyperdrive.errors import Refused

if TYPE_CHECKING:
    from hyperdrive.connectors.s3 import S3

MAX_FILES = 100_000
TIMEOUT = 50
WILDCARD = re.compile(r"[*?\[]")
ANY_DEPTH = re.compile(r"/\*\*(?=/|$)")


class File(NamedTuple):
    path: str
    size: int
    modified: float
    arrived: float  # no earlier than it really did


def local(pattern: str, os_user: str = "") -> list[File]:
    return local_within(pattern, os_user, TIMEOUT) if os_user else _on_disk(pattern)


def local_within(pattern: str, os_user: str, seconds: float) -> list[File]:
    try:
        return [File(*fields) for fields in aside.call(os_user, _on_disk, pattern, seconds=seconds)]
    except OSError as error:
        raise Refused(f"As the OS user {os_user}: {error}" if os_user else str(error)) from None


def s3(pattern: str, connector: "S3", most_pages: int | None = None) -> list[File]:
    from fsspec.utils import glob_translate

    bucket, _, key = pattern.removeprefix("s3://").partition("/")
    if not pattern.startswith("s3://"):
        bucket, key = connector.bucket, pattern.lstrip("/")
    key += "*" if not key or key.endswith("/") else ""
    prefix, matcher = WILDCARD.split(key)[0], re.compile(glob_translate(key))
    one_level = "/" not in key[len(prefix) :] and "**" not in key
    pages = connector.shared_client().get_paginator("list_objects_v2")

    def files() -> Iterator[File]:
        listed = pages.paginate(Bucket=bucket, Prefix=prefix, **({"Delimiter": "/"} if one_level else {}))
        for number, page in enumerate(listed):
            if number == most_pages:
                raise Refused(f"There are too many objects under s3://{bucket}/{prefix} to list them here.")
            for item in page.get("Contents", ()):
                if matcher.match(name := item["Key"]) and not name.endswith("/") and not _hidden(name, key):
                    time = item["LastModified"].timestamp()  # which S3 rounds down to the second
                    yield File(f"s3://{bucket}/{name}", item["Size"], time, time + 1)

    return _in_order(files())


def _hidden(key: str, pattern: str) -> bool:
    """Whether it holds a name with a leading dot that the pattern does not ask for."""
    return any(
        not any(part.startswith(".") and fnmatchcase(name, part) for part in pattern.split("/"))
        for name in key.split("/")
        if name.startswith(".")
    )


def _on_disk(pattern: str) -> list[File]:
    pattern = re.sub("/+", "/", pattern)
    if os.path.isdir(pattern):
        root, pattern = pattern, os.path.join(glob.escape(pattern), "*")
    else:
        root = os.path.dirname(WILDCARD.split(pattern)[0])
    # A pattern passes over a folder that it cannot read, which would look like a folder with no files.
    with contextlib.suppress(FileNotFoundError):
        os.scandir(root).close()
    resolved = cache(os.path.realpath)

    def origin(path: str) -> str:
        folder, name = os.path.split(path)
        return os.path.realpath(path) if os.path.islink(path) else os.path.join(resolved(folder), name)

    # A file that a link such as `latest` gives a second name is still one file, and keeps its own name.
    found: dict[str, File] = {}
    for file in _in_order(filter(None, map(_file, _matching(pattern)))):
        real = origin(file.path)
        if real not in found or real == os.path.join(resolved(root), file.path[len(root) :].lstrip("/")):
            found[real] = file
    return _in_order(found.values())


def _matching(pattern: str) -> Iterator[str]:
    """`glob` would follow links under `**`, and never end where they form loops."""
    head, *tail = ANY_DEPTH.split(pattern, maxsplit=1)
    if not tail:
        yield from glob.iglob(pattern)
        return
    for top in glob.iglob(f"{head}/"):
        for folder, below, _ in os.walk(top):
            below[:] = [name for name in below if not name.startswith(".")]
            yield from _matching(glob.escape(folder.rstrip("/")) + (tail[0] or "/*"))


def _file(path: str) -> File | None:
    try:
        own = os.lstat(path)
        found = os.stat(path) if stat.S_ISLNK(own.st_mode) else own
    except OSError:  # it has just gone, or it is a link that leads nowhere
        return None
    arrived = max(own.st_ctime, found.st_ctime)
    return File(path, found.st_size, found.st_mtime, arrived) if stat.S_ISREG(found.st_mode) else None


def _in_order(files: Iterable[File]) -> list[File]:
    found = list(islice(files, MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise Refused(f"More than {MAX_FILES:,} files match. Narrow the pattern, or move old files away.")
    return sorted(found, key=lambda file: (file.modified, file.path))
