"""A folder in HDFS, through WebHDFS."""

import errno
from typing import IO, Any
from urllib.parse import unquote

from hyperdrive.connectors import web
from workbench.browsing.stores import Entry, Path, ranged

KINDS: dict[str, Any] = {"FILE": "file", "DIRECTORY": "folder"}
FAULTS = {"FileNotFoundException": errno.ENOENT, "PathIsNotEmptyDirectoryException": errno.ENOTEMPTY}
TRANSFER_SECONDS = 120


class Hdfs:
    def __init__(self, connector: web.Http, address: str, user: str) -> None:
        self._connector, self._as = connector, {"user.name": user} if user else {}
        self._root = list(filter(None, address.removeprefix("hdfs://").split("/")))

    def page(self, folder: Path, start: str, cursor: str, most: int) -> tuple[list[Entry], str | None]:
        # A listing begins after a name, so the one that is just `start` is looked up by itself.
        same = self.entry([*folder, start]) if start and not cursor and start not in (".", "..") else None
        listing = self._ask("GET", folder, "LISTSTATUS_BATCH", startAfter=cursor or start).json()["DirectoryListing"]
        batch = [_entry(each["pathSuffix"], each) for each in listing["partialListing"]["FileStatuses"]["FileStatus"]]
        found = [
            *filter(None, [same]),
            *(each for each in batch if each.name.startswith(start) and each.name > (cursor or start)),
        ]
        more = len(found) > most or (listing["remainingEntries"] and found and found[-1] == batch[-1])
        return found[:most], found[:most][-1].name if more else None

    def entry(self, path: Path) -> Entry | None:
        try:
            return _entry(path[-1], self._ask("GET", path, "GETFILESTATUS").json()["FileStatus"])
        except FileNotFoundError:
            return None

    def open(self, path: Path) -> IO[bytes]:
        size = self._ask("GET", path, "GETFILESTATUS").json()["FileStatus"]["length"]
        return ranged(
            path[-1], size, lambda start, end: self._ask("GET", path, "OPEN", offset=start, length=end - start).content
        )

    def write(self, path: Path, content: IO[bytes]) -> None:
        """Under a hidden name until it is whole, as Hadoop's own client does."""
        draft = [*path[:-1], f".{path[-1]}._COPYING_"]
        self._ask("PUT", draft, "CREATE", content, overwrite="true")
        self._ask("PUT", draft, "RENAME", destination=self._whole(path), renameoptions="OVERWRITE")

    def make_folder(self, path: Path) -> None:
        self._change("PUT", path, "MKDIRS")

    def rename(self, path: Path, to: Path) -> None:
        self._change("PUT", path, "RENAME", destination=self._whole(to))

    def delete(self, path: Path) -> None:
        self._change("DELETE", path, "DELETE", recursive="false")

    def _whole(self, path: Path) -> str:
        whole = "/" + "/".join([*self._root, *path])
        if ".." in unquote(whole).split("/"):  # a gateway may decode it a second time
            raise OSError(errno.EINVAL, "A path cannot hold ..")
        return whole

    def _change(self, method: str, path: Path, operation: str, **query: str) -> None:
        if not self._ask(method, path, operation, None, **query).json()["boolean"]:
            raise OSError(errno.EIO, "HDFS did not do it, and gives no reason")

    def _ask(self, method: str, path: Path, operation: str, content: IO[bytes] | None = None, **query: object) -> Any:
        import httpx

        hdfs = self._connector
        address = hdfs.webhdfs(self._whole(path))
        try:
            with web.client(hdfs.ca_pem) as client:
                params: Any = {"op": operation, **self._as, **query}
                answer = client.request(method, address, params=params, **hdfs.signing())
                if answer.next_request and operation in ("OPEN", "CREATE"):
                    answer = self._at_the_data(client, answer, content)
        except httpx.HTTPError as error:
            raise OSError(errno.EIO, f"WebHDFS: {error}") from None
        if answer.is_success and "html" not in answer.headers.get("Content-Type", ""):
            return answer
        if "RemoteException" not in answer.text:
            raise OSError(errno.EIO, f"WebHDFS answered {answer.status_code} {answer.reason_phrase}")
        fault = answer.json()["RemoteException"]
        raise OSError(FAULTS.get(fault["exception"], errno.EIO), fault.get("message", "").partition("\n")[0])

    def _at_the_data(self, client: Any, sent_on: Any, content: IO[bytes] | None) -> Any:
        """The NameNode names a DataNode, which gets none of the credentials unless it is the same gateway."""
        first, to = sent_on.request.url, sent_on.next_request.url
        if web.is_local(to.host) and not self._connector.host_use():
            raise OSError(errno.EIO, "WebHDFS points to an address of this machine")
        same = (first.scheme, first.netloc) == (to.scheme, to.netloc)
        signing = self._connector.signing() if same else {"headers": {}}
        signing["headers"]["Content-Type"] = "application/octet-stream"
        return client.request(sent_on.request.method, to, content=content, timeout=TRANSFER_SECONDS, **signing)


def _entry(name: str, status: Any) -> Entry:
    return Entry(name, KINDS.get(status["type"], "other"), status["length"], status["modificationTime"] / 1000)
