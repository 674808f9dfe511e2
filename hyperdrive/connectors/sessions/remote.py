"""A session in a process of its own, as the project's OS user: for a connection that names a file or a socket.

The two ends exchange lines of `cells.dump`. Nothing from that process is trusted further than a database's answer.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from hyperdrive import aside, cells
from hyperdrive.cells import Cell, Row
from hyperdrive.connectors import kinds
from hyperdrive.connectors.base import PATIENCE, Unreachable
from hyperdrive.connectors.database import Sql
from hyperdrive.connectors.sessions import kind_of
from hyperdrive.connectors.sessions.base import BATCH, Bound, Rejected, Result, Session, Statement
from hyperdrive.errors import Refused


class Remote(Session):
    def __init__(self, connector: Sql, os_user: str, read_only: bool) -> None:
        self.connector, self.cancelled = connector, threading.Event()
        self.notify = lambda notice: None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=aside.environment(),
            cwd="/",
            text=True,
        )
        try:
            self._ask([json.dumps(connector.dump()), os_user, read_only])
        except Rejected as error:
            self.close()
            raise Unreachable(str(error)) from None

    def _ask(self, *message: Row) -> list[Any]:
        process = self._process
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError):
            _send(process.stdin, *message)
        for line in process.stdout:
            (kind, said), *rest = cells.load(line)
            if kind == "notice":
                self.notify(str(said))
            elif kind == "error":
                raise Rejected(said)
            else:
                return rest
        raise Rejected("The process that held the connection has ended.")

    def _execute(self, statement: Statement) -> Result:
        parts: list[Row] = [[part] if isinstance(part, str) else [None, part.value] for part in statement]
        columns, (changed,) = self._ask(["execute"], *parts)
        rows = (row for batch in iter(lambda: self._ask(["fetch"]), []) for row in batch)
        return Result(columns, rows, changed)

    def abandon(self, result: Result) -> None:
        self._ask(["abandon"])

    def _interrupt(self) -> None:
        self._process.send_signal(signal.SIGUSR1)

    def close(self) -> None:
        try:
            self._process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _send(stream: IO[str], *message: Row) -> None:
    print(cells.dump(message), file=stream, flush=True)


def _serve(requests: Iterator[list[list[Cell]]]) -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    parent = os.getppid()
    ((settings, os_user, read_only),) = next(requests)
    connector = kinds.load(json.loads(str(settings)))
    assert isinstance(connector, Sql)
    kind = kind_of(connector)
    connector.load_client()  # now, as that user may be unable to read where Python is installed
    aside.become(str(os_user))
    os.environ["HOME"] = os.path.expanduser(f"~{cells.text(os_user)}")
    session = kind(connector, bool(read_only))
    session.notify = lambda notice: _send(sys.stdout, ["notice", notice])

    def listen() -> None:
        while True:
            if signal.sigtimedwait([signal.SIGUSR1], 1) or os.getppid() != parent:
                session.cancel()

    threading.Thread(target=listen, daemon=True).start()
    _send(sys.stdout, ["ok", None])
    result = Result()
    for (verb,), *parts in requests:
        answer: list[Row] = []
        try:
            if verb == "execute":
                result = session.execute([str(part[0]) if len(part) == 1 else Bound(part[1]) for part in parts])
                answer = [result.columns, [result.changed]]
            elif verb == "fetch":
                answer = list(islice(result.rows, BATCH))
            else:
                session.abandon(result)
        except Rejected as error:
            _send(sys.stdout, ["error", str(error)])
        else:
            _send(sys.stdout, ["ok", None], *answer)
    session.close()


if __name__ == "__main__":
    try:
        _serve(map(cells.load, sys.stdin))
    except (Refused, Unreachable, Rejected) as failure:
        _send(sys.stdout, ["error", str(failure)])
