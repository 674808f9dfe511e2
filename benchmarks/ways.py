"""The ways in which a user asks for something, each timed: a command, its REST calls alone, or a page's form."""

import io
import os
import re
import resource
import shlex
import time
import urllib.request
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from http.cookiejar import CookieJar
from importlib import import_module
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlencode

import psutil

from console.management import client
from tests.support.installation import Installation

OFFLINE, LOCAL, REMOTE, REST, PAGE = WAYS = "no server", "local", "HYPERDRIVE_URL", "REST", "page"
HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')


class Cost(NamedTuple):
    wall: float
    cpu: float  # of the command, the server and PostgreSQL together


class Form(NamedTuple):
    path: str
    fields: Mapping[str, object] | None = None  # None for a link that is only followed
    asks: bool = True  # a dialog, which is fetched first for its hidden fields


class _StayPut(urllib.request.HTTPRedirectHandler):
    def http_error_302(self, request: object, answer: Any, *_: object) -> Any:
        return answer


class Bench:
    """One installation, and all that has been timed on it."""

    def __init__(self, site: Installation) -> None:
        self.site = site
        self.costs: dict[str, dict[str, Cost]] = defaultdict(dict)
        self._cookies = CookieJar()
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(self._cookies), _StayPut
        self._browser = urllib.request.build_opener(*handlers)

    def sign_in(self) -> None:
        self.submit(Form("/login/", {"username": "admin", "password": self.site.password}))

    @contextmanager
    def timing(self, feature: str, way: str) -> Iterator[None]:
        """Adds to the cost, so that a feature of several calls counts them all."""
        cpu, began = self._cpu(), time.perf_counter()
        yield
        wall, before = time.perf_counter() - began, self.costs[feature].get(way, Cost(0, 0))
        self.costs[feature][way] = Cost(before.wall + wall, before.cpu + max(self._cpu() - cpu, 0))

    def _cpu(self) -> float:
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        for up in self.site.processes:
            for process in psutil.Process(up.pid), *up.family():
                with suppress(psutil.Error):
                    seconds += sum(process.cpu_times()[:4])  # with children that have ended
        return seconds

    def spawn(self, feature: str, way: str, line: str) -> None:
        env = {"HYPERDRIVE_URL": self.site.url, "HYPERDRIVE_TOKEN": self.site.token} if way == REMOTE else {}
        with self.timing(feature, way):
            self.site.cli(*shlex.split(line), check=True, **env)

    def call(self, line: str, feature: str | None = None) -> None:
        """Runs a command in this process, where only its HTTP calls count."""
        name, *args = shlex.split(line)
        send = client.over_http(self.site.url, self.site.token)

        def timed(*request: Any) -> client.Reply:
            with self.timing(str(feature), REST):
                return send(*request)

        command = import_module(f"console.management.commands.{name}").Command(io.StringIO(), io.StringIO())
        command.client = client.Client(timed if feature else send)
        command.handle(**vars(command.create_parser("hyperdrive", name).parse_args(args)))

    def submit(self, form: Form, feature: str | None = None) -> None:
        url, body = self.site.url + form.path, None
        if form.fields is not None:
            hidden = dict(HIDDEN.findall(self._browser.open(url).read().decode())) if form.asks else {}
            token = next(cookie.value for cookie in self._cookies if cookie.name == "csrftoken")
            body = urlencode({**hidden, **form.fields, "csrfmiddlewaretoken": token}, doseq=True).encode()
        try:
            with self.timing(feature, PAGE) if feature else nullcontext():
                self._browser.open(url, body).read()
        except HTTPError as refusal:
            raise RuntimeError(f"{form.path[:200]}: {refusal.status} {refusal.read()[-2000:]!r}") from None


class User:
    """Someone who does everything in one way, in a project of their own."""

    def __init__(self, bench: Bench, way: str, story: str) -> None:
        self.bench, self.way = bench, way
        self.name = f"{story}-{WAYS.index(way)}"
        self.project = f"default/{self.name}"
        self.prepare(f"projects create {self.project}")

    def prepare(self, line: str) -> None:
        self.bench.call(line)

    def do(self, feature: str, line: str, form: Form | None = None) -> None:
        if self.way == REST:
            self.bench.call(line, feature)
        elif self.way != PAGE:
            self.bench.spawn(feature, self.way, line)
        elif form:
            self.bench.submit(form, feature)
        else:
            self.prepare(line)

    def get(self, path: str) -> Any:
        return self.bench.site.api("GET", path).json

    def write(self, name: str, text: str) -> str:
        (file := self.bench.site.folder / name).write_text(text)
        return os.fspath(file)
