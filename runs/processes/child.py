"""Running one program for a job: its account, its folder and its environment."""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from django.conf import settings

from runs.executors import Context
from runs.outcomes import Done, Failed
from runs.processes import laying, outputs, standby, tree
from runs.processes.watch import Watch

INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR", "JAVA_HOME")
OUTPUT_FILE = ".hyperdrive-output"

# Left empty by earlier jobs. Removing a folder can wait for the disk, for longer than the rest of a hop takes.
_spare_folders: list[str] = []


class Child:
    """A job's folder, which is removed afterwards, and the program that runs in it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._account = _account(context.os_user)
        if self._account:
            # The worker's own folder is private, and another account could not reach into it.
            self.folder = tempfile.mkdtemp(prefix="hyperdrive-")
        else:
            self.folder = os.path.join(context.work_folder, context.marker)
            try:
                os.rename(_spare_folders.pop(), self.folder)
            except (IndexError, OSError):
                os.makedirs(self.folder, 0o700)

    def furnish(self, with_files: bool = True) -> None:
        """The folder is handed over last, or its account could put a link where the worker is about to write."""
        files = self._context.files() if with_files else {}
        for path in (*(laying.lay(self.folder, files) if files else ()), self.folder):
            self._hand_over(path)

    def write(self, name: str, text: str) -> str:
        path = os.path.join(self.folder, name)
        with open(path, "x", encoding="utf-8") as file:
            file.write(text)
        self._hand_over(path)
        return path

    def run(self, argv: Sequence[str], environment: Mapping[str, str], *, lone: bool = False) -> Done | Failed:
        """With `lone`, `argv` is a shell, and ends with a command that replaces it."""
        context = self._context
        environment = self._environment(environment)
        order = standby.order(argv[-1], self.folder, environment) if lone and not self._account else None
        try:
            try:
                process, reader = (order and self._take_over(order)) or self._start(argv, environment)
            except OSError as error:
                return Failed(f"{argv[0]} could not be started: {error.strerror}")
            try:
                if order and context.followed:
                    provide_standby()
                status = Watch(process, reader, context).follow()
            finally:
                os.close(reader)
        finally:
            context.guard(None)
        if status is None:
            return Failed(context.interruption() or "Stopped")
        if status:
            last_line = context.log.last_line()
            return Failed(f"{_describe(status)}: {last_line}" if last_line else _describe(status))
        return outputs.read(os.path.join(self.folder, OUTPUT_FILE), self._account and self._account.pw_uid)

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            if not self._account and not os.listdir(self.folder) and os.stat(self.folder).st_mode & 0o777 == 0o700:
                _spare_folders.append(self.folder)
                return
        shutil.rmtree(self.folder, ignore_errors=True)

    def _start(self, argv: Sequence[str], environment: Mapping[str, str]) -> tuple[subprocess.Popen[bytes], int]:
        """The process, and where to read its output."""
        self._context.guard(0)
        reader, writer = os.pipe()
        try:
            process = subprocess.Popen(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=writer,
                stderr=writer,
                cwd=self.folder,
                env={**_inherited(), **environment},
                start_new_session=True,
                **identity(self._context.os_user),
            )
        except BaseException:
            os.close(reader)
            raise
        finally:
            os.close(writer)
        self._context.guard(process.pid)
        return process, reader

    def _take_over(self, order: bytes) -> tuple[subprocess.Popen[bytes], int] | None:
        if shell := standby.take():
            self._context.guard(shell.process.pid)
            if shell.become(order):
                return shell.process, shell.output
        return None

    def _environment(self, own: Mapping[str, str]) -> dict[str, str]:
        context, account = self._context, self._account
        return {
            **({"HOME": account.pw_dir, "USER": account.pw_name, "LOGNAME": account.pw_name} if account else {}),
            **own,
            "HYPERDRIVE_RUN_ID": str(context.values.run_id),
            "HYPERDRIVE_JOB": context.name,
            "HYPERDRIVE_ATTEMPT": str(context.attempt),
            "HYPERDRIVE_OUTPUT": os.path.join(self.folder, OUTPUT_FILE),
            tree.MARKER: context.marker,
        }

    def _hand_over(self, path: str) -> None:
        if self._account:
            os.chown(path, self._account.pw_uid, self._account.pw_gid, follow_symlinks=False)


@contextlib.contextmanager
def child(context: Context, with_files: bool = True) -> Iterator[Child]:
    made = Child(context)
    try:
        made.furnish(with_files)
        yield made
    finally:
        made.remove()


def provide_standby() -> None:
    standby.provide(_inherited())


def identity(os_user: str) -> dict[str, Any]:
    """What makes `subprocess` run a program as a project's OS user."""
    if not (account := _account(os_user)):
        return {}
    groups = os.getgrouplist(account.pw_name, account.pw_gid)
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": groups}


def _account(name: str) -> pwd.struct_passwd | None:
    """The account to switch to, or None to stay the worker's."""
    if not name:
        return None
    try:
        account = pwd.getpwnam(name)
    except KeyError:
        raise ValueError(f"The project's OS user {name!r} does not exist on this worker's host") from None
    if account.pw_uid == os.geteuid():
        raise ValueError(f"The project's OS user {name!r} is the worker's own, who can read the secret key")
    if os.geteuid():
        raise ValueError(f"The worker must run as root to run jobs as the project's OS user {name!r}")
    return account


@cache
def _inherited() -> dict[str, str]:
    names = (*INHERITED, *settings.JOB_ENVIRONMENT)
    return {"PATH": os.defpath, "LANG": "C.UTF-8"} | {name: os.environ[name] for name in names if name in os.environ}


def _describe(status: int) -> str:
    if status > 0:
        return f"Exit status {status}"
    return f"Ended by signal {-status} ({signal.strsignal(-status)})"
