"""One web process: gunicorn's threaded worker.

Gunicorn's arbiter is left out. The supervisor does its job, and it would be one more process in memory.
"""

import os
import select
import socket
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.sock import create_sockets
from gunicorn.workers.gthread import ThreadWorker

from hyperdrive.database.base import DatabaseWrapper

THREADS = 16  # a connection that a browser opens ahead of need holds one for a few seconds
FINISH_SECONDS = 10  # for the requests under way at a stop
HANG_UP_MS = 2


class Application(BaseApplication):
    def __init__(self, listener: socket.socket, handler: WSGIHandler) -> None:
        self._handler = handler
        self._descriptor = listener.detach()  # gunicorn closes it
        super().__init__()

    def load_config(self) -> None:
        options: dict[str, Any] = {
            "bind": f"fd://{self._descriptor}",
            "threads": THREADS,
            "keepalive": 75,  # longer than a proxy's or a polling client's, so that they close first
            "graceful_timeout": FINISH_SECONDS,
            "limit_request_line": 8190,
            "forwarded_allow_ips": ",".join(settings.TRUSTED_PROXIES),
            "forwarder_headers": "",
            "loglevel": "warning",
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return self._handler

    def run(self) -> None:
        DatabaseWrapper.watchful = True
        log = Logger(self.cfg)
        listeners: list[Any] = create_sockets(self.cfg, log)
        Worker(1, os.getppid(), listeners, self, 0, self.cfg, log).init_process()


class Worker(ThreadWorker):
    def notify(self) -> None:
        """There is no arbiter to tell."""

    def handle(self, conn: Any) -> Any:
        """Most scripts hang up after one call. Seeing that here spares the connection a second trip to a thread."""
        poller = select.poll()
        poller.register(conn.sock, select.POLLIN)
        conn.data_ready = conn.data_ready or bool(poller.poll(0))
        kept = super().handle(conn)
        if kept is True and not conn.parser.unreader.buf.getvalue() and poller.poll(HANG_UP_MS):
            return bool(conn.sock.recv(1, socket.MSG_PEEK))
        return kept
