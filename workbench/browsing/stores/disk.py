"""A folder on this machine. Each name is opened from its parent's descriptor, so no link can lead out of the root."""

import contextlib
import errno
import heapq
import os
import secrets
import shutil
import socket
import stat
import tempfile
from collections.abc import Iterator
from typing import IO, Any

from hyperdrive import aside
from workbench.browsing.stores import Entry, Path

INSIDE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
SECONDS = 300


class Disk:
    def __init__(self, root: str) -> None:
        self._root = root

    def page(self, folder: Path, start: str, cursor: str, most: int) -> tuple[list[Entry], str | None]:
        with self._entered(folder) as inside, os.scandir(inside) as listing:
            names = (each.name for each in listing if each.name.startswith(start))
            first = heapq.nsmallest(most + 1, (name for name in names if _shown(name) > cursor), key=_shown)
            found = [entry for name in first[:most] if (entry := _entry(inside, name))]
        return found, _shown(first[most - 1]) if len(first) > most else None

    def entry(self, path: Path) -> Entry | None:
        with self._entered(path[:-1]) as inside:
            return _entry(inside, path[-1])

    def open(self, path: Path) -> IO[bytes]:
        with self._entered(path[:-1]) as inside:
            descriptor = os.open(path[-1], INSIDE, dir_fd=inside)
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            os.close(descriptor)
            raise OSError(errno.EINVAL, "It is not a file")
        return open(descriptor, "rb")

    def write(self, path: Path, content: IO[bytes]) -> None:
        """Under a hidden name until it is whole, so that no sensor sees half of it."""
        draft = f".upload-{secrets.token_hex(8)}"
        with self._entered(path[:-1]) as inside:
            try:
                with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=inside), "wb") as file:
                    shutil.copyfileobj(content, file)
                    file.flush()
                    os.fsync(file.fileno())
                os.rename(draft, path[-1], src_dir_fd=inside, dst_dir_fd=inside)
            finally:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(draft, dir_fd=inside)

    def make_folder(self, path: Path) -> None:
        with self._entered(path[:-1]) as inside:
            os.mkdir(path[-1], dir_fd=inside)

    def rename(self, path: Path, to: Path) -> None:
        with self._entered(path[:-1]) as source, self._entered(to[:-1]) as target:
            os.rename(path[-1], to[-1], src_dir_fd=source, dst_dir_fd=target)

    def delete(self, path: Path) -> None:
        with self._entered(path[:-1]) as inside:
            is_folder = stat.S_ISDIR(os.lstat(path[-1], dir_fd=inside).st_mode)
            (os.rmdir if is_folder else os.unlink)(path[-1], dir_fd=inside)

    @contextlib.contextmanager
    def _entered(self, folder: Path) -> Iterator[int]:
        inside = os.open(self._root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for name in folder:
                parent, inside = inside, os.open(name, INSIDE | os.O_DIRECTORY, dir_fd=inside)
                os.close(parent)
            yield inside
        finally:
            os.close(inside)


class DiskOf:
    """The same as the project's OS user, in a process for each call. It hands an open file back as a descriptor."""

    def __init__(self, root: str, os_user: str) -> None:
        self._root, self._os_user = root, os_user

    def page(self, folder: Path, start: str, cursor: str, most: int) -> tuple[list[Entry], str | None]:
        found, following = self._call("page", folder, start, cursor, most)
        return [Entry(*each) for each in found], following

    def entry(self, path: Path) -> Entry | None:
        return Entry(*found) if (found := self._call("entry", path)) else None

    def open(self, path: Path) -> IO[bytes]:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._call("open", path, file=theirs.fileno())
            return open(socket.recv_fds(ours, 1, 1)[1][0], "rb")

    def write(self, path: Path, content: IO[bytes]) -> None:
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(content, copy)
            copy.seek(0)
            self._call("write", path, file=copy.fileno())

    def make_folder(self, path: Path) -> None:
        self._call("make_folder", path)

    def rename(self, path: Path, to: Path) -> None:
        self._call("rename", path, to)

    def delete(self, path: Path) -> None:
        self._call("delete", path)

    def _call(self, method: str, *args: object, file: int | None = None) -> Any:
        files = [] if file is None else [file]
        return aside.call(self._os_user, _serve, self._root, method, args, *files, seconds=SECONDS, files=files)


def _shown(name: str) -> str:
    """A name that is not UTF-8 is listed with its odd bytes replaced, and cannot be opened."""
    return name if name.isascii() else os.fsencode(name).decode(errors="replace")


def _entry(inside: int, name: str) -> Entry | None:
    try:
        found = os.lstat(name, dir_fd=inside)
    except FileNotFoundError:
        return None
    if stat.S_ISREG(found.st_mode):
        return Entry(_shown(name), "file", found.st_size, found.st_mtime)
    return Entry(_shown(name), "folder" if stat.S_ISDIR(found.st_mode) else "other", 0, found.st_mtime)


def _serve(root: str, method: str, args: list[Any], descriptor: int = -1) -> object:
    if method == "open":
        with Disk(root).open(*args) as file, socket.socket(fileno=descriptor) as asker:
            return socket.send_fds(asker, [b"."], [file.fileno()])
    if method == "write":
        with open(descriptor, "rb") as content:
            Disk(root).write(args[0], content)
        return None
    return getattr(Disk(root), method)(*args)
