"""`hyperdrive up`. This process loads what the roles have in common and forks each, so that they share its memory."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.utils.module_loading import import_string

from hyperdrive.database.base import disconnect
from hyperdrive.errors import Refused
from hyperdrive.home import Home
from hyperdrive.stack import backups, demo, faults, roles, schema
from hyperdrive.stack.postgres import Postgres
from hyperdrive.stack.redis import Redis
from hyperdrive.stack.server import Server
from hyperdrive.stack.supervisor import Child, Supervisor, fork, stop_signals
from hyperdrive.stack.web import Web

log = logging.getLogger(__name__)


def up(host: str, port: int, *, slots: int, with_demo: bool, paused: bool, backup: bool) -> None:
    roles.assume("up")
    # Until the supervisor takes over, a request to stop unwinds whatever has been started.
    for number in stop_signals():
        signal.signal(number, signal.default_int_handler)
    home = Home(settings.HYPERDRIVE_HOME)
    with suppress(KeyboardInterrupt), home.claimed(), ExitStack() as started:
        web = Web(host, port)
        settings.LOCAL_URL = web.url.rstrip("/")
        settings.SECRET_KEY  # noqa: B018  # Django raises if there is none
        if not settings.PRIVATE_DATABASE:
            connection.ensure_connection()
        if not settings.PRIVATE_REDIS and (fault := roles.redis_fault()):
            raise Refused(fault)
        servers: list[Server] = []
        for kind, private in ((Postgres, settings.PRIVATE_DATABASE), (Redis, settings.PRIVATE_REDIS)):
            if private:
                servers.append(_launch(kind, home))
                started.callback(servers[-1].stop)
        for server in servers:
            server.wait_ready()
        database = next((server for server in servers if isinstance(server, Postgres)), None)
        with _meanwhile(lambda: _prepare_database(database if backup else None, with_demo, paused)):
            engine = _engine(web, slots)
            web.load()
            roles.preload()
        import_string("runs.health.check")()  # what a first connection sets up, each fork would set up again
        disconnect()
        # The web server stops after the worker, since a job may call the API until it ends.
        supervisor = Supervisor([engine, web.listen(), [_watched(server) for server in servers]])
        supervisor.run(lambda: print(f"Hyperdrive is up at {web.url} (Ctrl-C stops it)", flush=True))


def _launch(kind: type[Server], home: Home) -> Server:
    try:
        server = kind(home)
        server.launch()
    except OSError as error:
        raise Refused(f"Cannot start {kind.name} in {home.path}: {error}.") from None
    return server


@contextmanager
def _meanwhile(work: Callable[[], None]) -> Iterator[None]:
    """Do the work in a fork, and end if it fails. Migrating leaves tens of MiB behind that Python never gives back."""

    def explained() -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with suppress(KeyboardInterrupt):
                work()
        except Exception as error:
            if not (cause := str(error) if isinstance(error, Refused) else faults.explain(error)):
                raise
            print(cause, file=sys.stderr, flush=True)
            sys.exit(1)

    disconnect()
    helper = psutil.Process(fork(explained, orphaned=signal.SIGKILL))
    try:
        yield
        failed = os.waitpid(helper.pid, 0)[1]
    finally:
        with suppress(psutil.NoSuchProcess):
            helper.send_signal(signal.SIGINT)
            helper.wait()
    if failed:
        sys.exit(1)


def _prepare_database(to_back_up: Postgres | None, with_demo: bool, paused: bool) -> None:
    with schema.locked():
        schema.require_known()
        if not schema.is_current():
            if to_back_up and schema.applied():
                log.info("Backing the database up before it is migrated (--no-backup leaves this out).")
                log.info("To roll back, restore %s.", backups.write_automatic(to_back_up, "migrating"))
            log.info("Migrating the database.")
            call_command("migrate", verbosity=0)
        schema.make_defaults()
        import_string("sensors.maintenance.at_start")(paused)
        if with_demo:
            demo.load()


def _engine(web: Web, slots: int) -> list[Child]:
    schedule = import_string("sensors.scheduler.schedule")
    work = import_string("runs.worker.work")

    def forked(role: str, act: Callable[[], None]) -> Callable[[], int]:
        def begin() -> None:
            roles.assume(role)
            web.socket.close()
            act()

        return lambda: fork(begin, orphaned=signal.SIGTERM)  # not KILL: a worker still has jobs to see to their end

    scheduler = Child("the scheduler", forked("runscheduler", schedule), hurry_signal=signal.SIGTERM, patience=20)
    worker = Child(
        "the worker",
        forked("runworker", lambda: work(slots, [])),
        hurry_signal=signal.SIGTERM,
        patience=settings.DRAIN_SECONDS + settings.KILL_GRACE_SECONDS + 10,
        waits_for=f"running jobs to finish (up to {settings.DRAIN_SECONDS:g} s)",
    )
    return [scheduler, worker]


def _watched(server: Server) -> Child:
    def launch() -> int:
        server.launch()
        return server.process.pid

    return Child(server.name, launch, server.process.pid, server.stop_signal, last_words=server.last_words)
