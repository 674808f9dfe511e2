"""A shell that is started ahead of need, and becomes the next job that is a lone program.

Starting a shell is a quarter of the time from one job to the next, and can be done while the job before runs. The
program cannot tell the difference: it replaces the shell, with the same environment, folder and descriptors.
"""

import contextlib
import os
import select
import shlex
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

SHELL = ("/bin/sh", "-e")
# Dash gives these a meaning of its own. Other shells have many more, and get no standby.
SPECIAL = frozenset({"IFS", "LINENO", "OLDPWD", "OPTIND", "PPID", "PWD", "_"})
USABLE = os.path.basename(os.path.realpath(SHELL[0])) == "dash"


class Standby(NamedTuple):
    process: subprocess.Popen[bytes]
    output: int
    orders: int  # when this closes, as it does if the worker dies, the shell ends

    def become(self, order: bytes) -> bool:
        """False if someone has killed it."""
        try:
            os.write(self.orders, order)
        except BrokenPipeError:
            os.close(self.output)
            self.process.wait()
            return False
        finally:
            os.close(self.orders)
        return True


_waiting: list[Standby] = []


def order(command: str, folder: str, environment: Mapping[str, str]) -> bytes | None:
    """What to tell a standby, or None if the command needs a shell of its own."""
    if not (USABLE and SPECIAL.isdisjoint(environment) and all(map(_is_name, environment))):
        return None
    variables = " ".join(f"{name}={shlex.quote(value)}" for name, value in environment.items())
    setting = f"cd -P {shlex.quote(folder)};unset OLDPWD;export {variables};exec </dev/null;"
    text = os.fsencode(setting + command)
    # A short write arrives whole or not at all, and half a command could be another command.
    return text if setting.isprintable() and len(text) <= select.PIPE_BUF else None


def take() -> Standby | None:
    try:
        return _waiting.pop()
    except IndexError:
        return None


def provide(environment: Mapping[str, str]) -> None:
    """`environment` is what every job inherits."""
    if _waiting or not USABLE or not SPECIAL.isdisjoint(environment):
        return
    with contextlib.suppress(OSError), contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
        output, written = os.pipe()
        theirs.callback(os.close, written)
        ours.callback(os.close, output)
        read, orders = os.pipe()
        theirs.callback(os.close, read)
        ours.callback(os.close, orders)
        process = subprocess.Popen(
            SHELL, stdin=read, stdout=written, stderr=written, cwd="/", env=environment, start_new_session=True
        )
        _waiting.append(Standby(process, output, orders))
        ours.pop_all()


def _is_name(name: str) -> bool:
    return name.isascii() and name.isidentifier()
