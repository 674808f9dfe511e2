"""The web server's socket, which is claimed before anything slow happens, and the processes that serve it."""

import errno
import ipaddress
import signal
import socket
import warnings
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

from hyperdrive.errors import Refused
from hyperdrive.stack import roles
from hyperdrive.stack.serving import FINISH_SECONDS, Application
from hyperdrive.stack.supervisor import Child, fork


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--port", type=_port, default=8000, help="default: 8000")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port number")
    return int(text)


class Web:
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

    @property
    def url(self) -> str:
        return f"http://{self._name}:{self.port}/"

    def load(self) -> None:
        """Pages are left to the first that is asked for, so a server that only scripts call is spared their memory."""
        with warnings.catch_warnings(action="ignore"):  # whitenoise misses STATIC_ROOT, which its finders replace
            self._handler = WSGIHandler()

    def listen(self) -> list[Child]:
        """Take connections. They wait in line until a supervisor has started these processes."""
        with self._refusing():
            self.socket.listen(2048)
        return [
            Child(
                "the web server",
                lambda: fork(self._serve, orphaned=signal.SIGKILL),  # so that the port is free at once
                hurry_signal=signal.SIGQUIT,
                patience=FINISH_SECONDS + 5,
                waits_for="open web requests",
            )
            for _ in range(settings.WEB_PROCESSES)
        ]

    def _serve(self) -> None:
        roles.assume("serve")
        Application(self.socket, self._handler).run()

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
