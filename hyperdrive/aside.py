"""Work that is done in a process of its own. It needs no Django.

That gives a time-out that no client can outlast, an environment with none of the server's credentials, and a project's
OS user.
"""

import json
import os
import pwd
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

from hyperdrive.errors import Refused

PASSED_ON = (
    *("PATH", "PYTHONPATH", "JAVA_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
)


class NoAnswer(OSError):
    """The process ran out of time, or ended without answering."""


def environment(*more: str) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() in (*PASSED_ON, *more)}


def ask(
    module: str, os_user: str, question: bytes, seconds: float, env: Mapping[str, str], files: Sequence[int] = ()
) -> bytes:
    """Runs a module with `os_user` as its argument and the question as its input. The answer is its last line."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", module, os_user],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=env,
        cwd="/",
        pass_fds=files,
        start_new_session=True,
    ) as process:
        try:
            answer, _ = process.communicate(question, seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise NoAnswer(f"No answer came within {seconds:g} s") from None
    if process.returncode:
        raise NoAnswer(f"The process ended with status {process.returncode} before it had an answer")
    return answer.splitlines()[-1]


def call(
    os_user: str, function: Callable[..., object], *args: object, seconds: float, files: Sequence[int] = ()
) -> Any:
    """`function(*args)` as that OS user, or with none as this one. Arguments and result travel as JSON.

    Whatever goes wrong is raised as an OSError. The function's module must import at its top all that it needs, as
    the user may be unable to read where Python is installed. `files` are descriptors that stay open in the process.
    """
    question = json.dumps([function.__module__, function.__name__, args]).encode()
    fault, result = json.loads(ask(__name__, os_user, question, seconds, environment(), files))
    if fault:
        raise OSError(*fault)
    return result


def become(os_user: str) -> None:
    try:
        account = pwd.getpwnam(os_user)
        if account.pw_uid != os.geteuid():
            os.initgroups(os_user, account.pw_gid)
            os.setgid(account.pw_gid)
            os.setuid(account.pw_uid)
    except KeyError:
        raise Refused(f"This machine has no OS user {os_user}.") from None
    except PermissionError:
        raise Refused(f"The server cannot act as the project's OS user, {os_user}.") from None


def _answer(os_user: str, module: str, name: str, args: list[Any]) -> tuple[Sequence[object], object]:
    function = getattr(import_module(module), name)
    try:
        if os_user:
            become(os_user)
        return (), function(*args)
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            return (error.errno, error.strerror, error.filename), None
        return (str(error) or type(error).__name__,), None


if __name__ == "__main__":
    print(json.dumps(_answer(sys.argv[1], *json.load(sys.stdin))))
