"""Hyperdrive as its users run it: real processes, which a test may stop, kill and start again."""

import atexit
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import psutil

from hyperdrive.home import Home
from hyperdrive.stack.postgres import Postgres
from hyperdrive.stack.processes import is_alive, tied
from hyperdrive.stack.redis import Redis
from tests.support import free_port, wait_for

PROGRAM = Path(sys.executable).with_name("hyperdrive")


class _StayPut(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_):
        """A test sees the redirect itself."""


_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}), _StayPut)


@dataclass
class Reply:
    status: int
    text: str
    headers: object = None

    @property
    def json(self):
        return json.loads(self.text)


class Process(subprocess.Popen):
    """A long-running command, with both its streams in a file."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("wb") as file:
            super().__init__(
                command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, preexec_fn=tied(signal.SIGTERM), **options
            )

    @property
    def output(self):
        return self.log.read_text()

    def stop(self, by=signal.SIGTERM):
        self.send_signal(by)
        return self.wait(60)

    def family(self):
        return [child for child in psutil.Process(self.pid).children(recursive=True) if is_alive(child)]

    def child(self, title):
        """The direct child that `ps` shows with these words, or None."""
        for child in psutil.Process(self.pid).children():
            with suppress(psutil.Error):
                if title in " ".join(child.cmdline()):
                    return child
        return None

    def destroy(self):
        if self.poll() is None:
            for member in [psutil.Process(self.pid), *self.family()]:
                with suppress(psutil.Error):
                    # Killed outright, PostgreSQL would leave its shared memory behind.
                    member.send_signal(signal.SIGQUIT if member.name() == "postgres" else signal.SIGKILL)
            self.wait()


class Installation:
    """One home and one port. Either `up()`, or `servers()` and then `start(...)` for each process alone."""

    password = "correct horse battery"

    def __init__(self, folder, program=PROGRAM, **env):
        self.folder = Path(folder)
        self.home = Home(self.folder / "home")
        self.program = program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("HYPERDRIVE_", "DJANGO_"))},
            "HYPERDRIVE_HOME": str(self.home.path),
            "HYPERDRIVE_ADMIN_PASSWORD": self.password,
            **env,
        }
        self.processes = []
        self.postgres = self.redis = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.destroy()
            print(f"--- {process.args[1]}\n{process.output}")  # pytest shows it when the test has failed
        for server in (self.redis, self.postgres):
            if server:
                server.stop()

    def seeded(self):
        """Gives a new home a database that is set up already, for a test that is not about the first start."""
        self.home.create()
        shutil.copytree(_set_up_database(), self.home.postgres / "data")
        return self

    def servers(self):
        """Start `.postgres` and `.redis`, each with `stop()`, `start()` and `.process`, on a migrated database."""
        new = not (self.home.postgres / "data").exists()
        if new:
            self.seeded()
        self._start_servers(migrate=not new)
        return self

    def _start_servers(self, migrate):
        self.postgres, self.redis = Postgres(self.home, durable=False), Redis(self.home)
        self.postgres.start()
        self.redis.start()
        if migrate:
            self.cli("migrate", check=True)

    def start(self, *args, **env):
        log = self.folder / f"{len(self.processes)}-{args[0]}.log"
        process = Process([self.program, *map(str, args)], log, env=self.env | env, cwd=self.folder)
        self.processes.append(process)
        return process

    def up(self, *args, **env):
        """Returns once a run could be served."""
        process = self.start("up", "--port", self.port, *args, **env)
        self._await(process, lambda: self.request("GET", "/healthz").status == 200)
        return process

    def serve(self, **env):
        process = self.start("serve", "--port", self.port, **env)
        self._await(process, lambda: self.request("GET", "/healthz"))
        return process

    def cli(self, *args, check=False, input=None, **env):
        command = [self.program, *map(str, args)]
        done = subprocess.run(
            command, env=self.env | env, cwd=self.folder, input=input or "", capture_output=True, text=True, timeout=120
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    @cached_property
    def token(self):
        return self.cli("token", "admin", check=True).stdout.strip()

    def api(self, method, path, body=None, headers=None):
        """Call `/api/v1/PATH` as the administrator."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json", **(headers or {})}
        data = None if body is None else json.dumps(body).encode()
        return self.request(method, f"/api/v1/{path.lstrip('/')}", data, headers)

    def request(self, method, path, data=None, headers=None):
        try:
            answer = _direct.open(
                urllib.request.Request(self.url + path, data, headers or {}, method=method), timeout=60
            )
        except urllib.error.HTTPError as refusal:
            answer = refusal
        with answer:
            return Reply(answer.status, answer.read().decode(), answer.headers)

    def _await(self, process, answers):
        def ready():
            assert process.poll() is None, process.output
            with suppress(OSError):
                return answers()

        wait_for(ready, 120, f"`{process.args[1]}` to answer")


@cache
def _set_up_database():
    """The data folder of a stopped server. Copying it is far quicker than `initdb` and the migrations."""
    folder = tempfile.mkdtemp(prefix="hyperdrive-test-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with Installation(folder) as first:
        first.home.create()
        first._start_servers(migrate=True)
    return first.postgres.folder
