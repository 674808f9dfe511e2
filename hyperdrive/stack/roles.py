"""What each long-running process does as it starts."""

import gc
import logging
from argparse import ArgumentParser, ArgumentTypeError

import redis
from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string
from setproctitle import setproctitle

from hyperdrive.errors import Refused
from hyperdrive.stack import faults, logs, schema

log = logging.getLogger(__name__)

MOST_SLOTS = 1000


def add_workers_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--workers", type=_slots, default=16, metavar="N", help="the most jobs at once (default: 16)")


def _slots(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MOST_SLOTS:
        raise ArgumentTypeError(f"must be a whole number from 1 to {MOST_SLOTS}")
    return int(text)


def assume(role: str) -> None:
    """Show the role in `ps` and in the log."""
    setproctitle(f"hyperdrive {role}")
    logs.role = role


def preload() -> None:
    """Validators are built on first use, which must not be the first run."""
    for model in ("document.Document", "jobs.ShellJob"):
        import_string(f"workflows.spec.{model}").model_rebuild()
    # What is loaded stays. Old garbage is collected about as often as by default, but with fewer young collections.
    gc.freeze()
    gc.set_threshold(10_000, 1, 1)


def begin_alone(role: str) -> None:
    """Refuse to start against servers that could not serve."""
    assume(role)
    schema.require_known()
    if not schema.is_current():
        raise Refused(faults.UNMIGRATED)
    settings.SECRET_KEY  # noqa: B018  # Django raises if there is none
    connection.close()
    if fault := redis_fault():
        # Without Redis the others still record every trigger, so its outage must not keep them from restarting.
        if role == "runworker":
            raise Refused(fault)
        log.warning(fault)
    preload()


def redis_fault() -> str | None:
    try:
        with redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=5, socket_timeout=5) as client:
            client.ping()
    except ValueError:
        raise Refused("REDIS_URL should read redis://:PASSWORD@HOST:PORT/NUMBER, with %XX for signs.") from None
    except redis.RedisError as error:
        if settings.PRIVATE_REDIS:
            return f"No Redis is running in {settings.HYPERDRIVE_HOME}. Set REDIS_URL, or use `hyperdrive up`."
        return f"Cannot reach Redis: {error}"
    return None
