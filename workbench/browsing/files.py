"""The files under a connection's root. Nothing is replaced unasked, and a folder is deleted only once it is empty."""

import contextlib
import errno
from collections.abc import Iterator
from typing import IO, cast

from django.contrib.auth.models import User

from hyperdrive.connectors.folder import Folder
from hyperdrive.connectors.s3 import S3
from hyperdrive.connectors.web import Http
from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces import access, audit, connections, rules
from hyperdrive.workspaces.models import Project
from hyperdrive.workspaces.validation import storable
from workbench.browsing import previews, rights
from workbench.browsing.stores import Entry, Path, Store
from workbench.browsing.stores.bucket import Bucket
from workbench.browsing.stores.disk import Disk, DiskOf
from workbench.browsing.stores.hdfs import Hdfs

KINDS = ("folder", "s3")
PAGE = 100
LONGEST_PATH = 2000


def split(path: str) -> Path:
    names = list(filter(None, storable(path, "The path").split("/")))
    if {".", ".."} & set(names) or len(path) > LONGEST_PATH:
        raise Refused(f"A path holds no . or .., and at most {LONGEST_PATH:,} characters.")
    return names


class Files:
    """One connection as one user may use it."""

    def __init__(self, user: User, project: Project, connection: str) -> None:
        access.require(user, project, rights.BROWSER)
        self._user, self._project, self._name = user, project, connection
        self.root = _root(project, storable(connection, "The name"))
        self._store = _store(project, self.root)

    def page(self, folder: str, start: str = "", cursor: str = "") -> tuple[list[Entry], str | None]:
        if "/" in storable(start, "The start of a name"):
            return [], None
        with _explained(folder):
            return self._store.page(split(folder), start, storable(cursor, "The cursor"), PAGE)

    def entry(self, path: str) -> Entry:
        with _explained(path):
            found = self._store.entry(names) if (names := split(path)) else Entry("", "folder")
        if found is None:
            raise NotFound(f"There is no {path} in {self._name}.")
        return found

    def preview(self, path: str) -> previews.Preview:
        with _explained(path), self._open(path, "preview") as file:
            return previews.of(path, file)

    def download(self, path: str) -> IO[bytes]:
        with _explained(path):
            return self._open(path, "download")

    def upload(self, path: str, content: IO[bytes], *, replace: bool = False) -> None:
        with self._changing("upload", path) as names:
            if (there := self._store.entry(names)) and not (replace and there.kind == "file"):
                raise Conflict(f"{path} exists already.")
            self._store.write(names, content)

    def make_folder(self, path: str) -> None:
        with self._changing("folder", path) as names:
            self._store.make_folder(self._free(names))

    def rename(self, path: str, to: str) -> None:
        with self._changing("rename", path, to=to) as names:
            self.entry(path)
            self._store.rename(names, self._free(split(to)))

    def delete(self, path: str) -> None:
        with self._changing("delete", path) as names:
            self.entry(path)
            self._store.delete(names)

    def require_change(self) -> None:
        rights.require_use(self._user, self._project)
        rules.require_open(self._project)
        if self.root.read_only:
            raise Forbidden(f"The connection {self._name} is read-only.")

    def _open(self, path: str, why: str) -> IO[bytes]:
        rights.require_use(self._user, self._project)
        if self.entry(path).kind != "file":
            raise Refused(f"{path or '/'} is not a file. Links are never followed.")
        self._record(why, path)
        return self._store.open(split(path))

    def _free(self, names: Path) -> Path:
        if not names or self._store.entry(names):
            raise Conflict(f"{'/'.join(names) or '/'} exists already.")
        return names

    @contextlib.contextmanager
    def _changing(self, action: str, path: str, **detail: str) -> Iterator[Path]:
        self.require_change()
        if not (names := split(path)):
            raise Refused("Name a file or a folder inside the root.")
        with _explained(path):
            yield names
        self._record(action, path, **detail)

    def _record(self, action: str, path: str, **detail: str) -> None:
        target = "/".join([self._name, *split(path)])
        audit.record(self._user, f"file.{action}", target, project=self._project, detail=detail)


def _root(project: Project, name: str) -> Folder:
    """An S3 connection is a root too: its bucket."""
    found = connections.store.reachable(project.pk, [name]).get(name)
    if found is None or found.kind not in KINDS:
        raise NotFound(f"There is no folder or S3 connection {name} in this project or its workspace.")
    connector = connections.stored(found)
    if isinstance(connector, Folder):
        return connector
    if not (bucket := cast(S3, connector).bucket):
        raise Refused(f"The connection {name} names no bucket. Give it one, or make a folder connection on it.")
    return Folder(path=f"s3://{bucket}", connection=name)


def _store(project: Project, root: Folder) -> Store:
    if root.path.startswith("s3:"):
        return Bucket(cast(S3, connections.reveal(project.pk, root.connection, "s3")), root.path)
    if root.path.startswith("hdfs:"):
        return Hdfs(cast(Http, connections.reveal(project.pk, root.connection, "http")), root.path, root.hdfs_user)
    return DiskOf(root.path, project.os_user) if project.os_user else Disk(root.path)


@contextlib.contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        refusal = {errno.ENOENT: NotFound, errno.ENOTEMPTY: Conflict}.get(error.errno or 0, Refused)
        raise refusal(f"{path or '/'}: {str(error.strerror or error).rstrip('.')}.") from None
