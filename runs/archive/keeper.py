"""A worker's thread for archivals and retention. It takes no slot from the jobs."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, connection

from hyperdrive.stack import schema
from runs import bells
from runs.archive import archivals, retention
from runs.archive.models import Archival

logger = logging.getLogger(__name__)

LOOK_SECONDS = 30


def keep(draining: Callable[[], bool]) -> None:
    ear = bells.Ear(archivals.QUEUE, LOOK_SECONDS)
    known: set[schema.Migration] = set()
    while not draining():
        try:
            if schema.applied() != (known := known or schema.applied()):
                return  # it would pack and unpack runs without the columns and tables that it does not know
            retention.apply_if_due()
            while not draining() and (archival := Archival.objects.filter(finished_at=None).order_by("pk").first()):
                archivals.step(archival.pk)
        except (OperationalError, InterfaceError):
            pass  # the heartbeat reports the outage
        except Exception:
            logger.exception("Retention could not be applied")
        connection.close()
        ear.wait()
