import contextlib
import socket
from typing import Any, cast

from hyperdrive.connectors import web
from runs.worker.stoppable import Stoppable


class Line:
    """Sees the request's socket as it opens: to check where it really leads, and to shut it on a cancel."""

    def __init__(self, task: Stoppable[Any], local: bool) -> None:
        self._task, self._local = task, local
        self._socket: socket.socket | None = None
        self.host = self._dialled = ""

    def trace(self, event: str, facts: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.started":
            self._dialled = facts["host"]
        elif event == "connection.connect_tcp.complete":
            opened = facts["return_value"].get_extra_info("socket")
            self._socket = opened.dup()  # TLS takes the first one over
            try:
                # Through a proxy, only the name can be judged.
                self._check(opened.getpeername()[0] if self._dialled == self.host else self.host)
                self._task.watch(self._shut)
            except ValueError:
                opened.close()
                raise

    def _check(self, host: str) -> None:
        if not self._local and web.is_local(host):
            raise ValueError(
                f"{self.host} is an address of the worker's own machine. A job reaches one only if an administrator "
                "wrote it as such, or its project has an OS user or trusted editors"
            )

    def _shut(self) -> None:
        with contextlib.suppress(OSError):
            cast(socket.socket, self._socket).shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
