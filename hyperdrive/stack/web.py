"""The web process: gunicorn, embedded, on a socket that is claimed before anything slow happens."""

import errno
import gc
import ipaddress
import signal
import socket
import warnings
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from wsgiref.util import setup_testing_defaults

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from gunicorn.app.base import BaseApplication

from hyperdrive.database.base import DatabaseWrapper, disconnect
from hyperdrive.errors import Refused
from hyperdrive.stack.processes import end_with

THREADS = 16  # a connection that a browser opens ahead of need holds one for a few seconds
FINISH_SECONDS = 10  # for the requests under way at a stop


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--port", type=_port, default=8000, help="default: 8000")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port number")
    return int(text)


class Web(BaseApplication):
    def __init__(self, host: str, port: int) -> None:
        self.host, self.port = host.strip("[]"), port
        with self._refusing():
            found = socket.getaddrinfo(self.host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
            family, *_, address = min(found)  # IPv4 first: `localhost` has both
            self.socket = socket.socket(family)
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self.socket.bind(address)
        self.address = ipaddress.ip_address(address[0])
        self.port = self.socket.getsockname()[1]
        # Other machines may know this one by any name, unless the settings list them.
        anywhere = not self.address.is_loopback and not settings.NAMED_HOSTS
        settings.ALLOWED_HOSTS = ["*"] if anywhere else [*settings.ALLOWED_HOSTS, self._name]
        super().__init__()

    @property
    def url(self) -> str:
        return f"http://{self._name}:{self.port}/"

    def listen(self) -> None:
        """Take connections. They wait in line until `run`."""
        with self._refusing():
            self.socket.listen(2048)

    def load_config(self) -> None:
        options: dict[str, Any] = {
            "bind": f"fd://{self.socket.fileno()}",
            "workers": settings.WEB_PROCESSES,
            "preload_app": settings.WEB_PROCESSES > 1,  # to share it; a lone process would only copy it
            "worker_class": "gthread",
            "threads": THREADS,
            "keepalive": 75,  # longer than a proxy's or a polling client's, so that they close first
            "graceful_timeout": FINISH_SECONDS,
            "limit_request_line": 8190,
            "forwarded_allow_ips": ",".join(settings.TRUSTED_PROXIES),
            "forwarder_headers": "",
            "control_socket_disable": True,
            "proc_name": "hyperdrive serve",
            "loglevel": "warning",
            "post_fork": lambda arbiter, worker: end_with(worker.ppid, signal.SIGKILL),
            "post_worker_init": lambda worker: self._rehearse("/healthz"),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        """All that a page needs."""
        with warnings.catch_warnings(action="ignore"):  # whitenoise misses STATIC_ROOT, which its finders replace
            self.handler = WSGIHandler()
        self._rehearse("/login/")  # imports every view and compiles the base templates
        disconnect()
        gc.freeze()
        return self.handler

    def run(self) -> None:
        disconnect()
        DatabaseWrapper.watchful = True
        self.socket.detach()  # gunicorn closes it
        super().run()

    def _rehearse(self, path: str) -> None:
        """Make a request of our own, so that the first user's does not pay for whatever is loaded on first use."""
        environ = {"PATH_INFO": path, "HTTPS": "on"}
        setup_testing_defaults(environ)
        self.handler(environ, lambda *_: None).close()  # type: ignore[arg-type]

    @property
    def _name(self) -> str:
        name = "127.0.0.1" if self.address.is_unspecified else self.host
        return f"[{name}]" if ":" in name else name

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise Refused(f"Cannot listen on {self.host}: that is not a host name.") from None
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise Refused(
                    f"Port {self.port} is already in use on {self.host}. Choose another with --port."
                ) from None
            raise Refused(f"Cannot listen on {self.host}, port {self.port}: {error.strerror}.") from None
