import os
import sys
from argparse import ArgumentParser
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from hyperdrive.errors import Refused
from hyperdrive.offline import OfflineCommand, remark
from workflows.spec.cron import moments, phrases
from workflows.spec.cron.schedule import Schedule

MAX_COUNT = 100_000


class Command(OfflineCommand):
    help = "Print the next fire times of a Unix or Quartz cron expression, or of a phrase such as 'daily at 03:30'."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("expression", metavar="EXPR")
        parser.add_argument("--zone", help="the schedule's time zone (default: HYPERDRIVE_ZONE, or UTC)")
        parser.add_argument("--after", metavar="ISO", help="start after this time (default: now)")
        parser.add_argument("--count", type=int, default=5, metavar="N", help="how many (default: 5)")

    def handle(self, *, expression: str, zone: str | None, after: str | None, count: int, **_: Any) -> None:
        if not 1 <= count <= MAX_COUNT:
            raise Refused(f"--count is between 1 and {MAX_COUNT:,}.")
        try:
            place = moments.zone(zone or os.environ.get("HYPERDRIVE_ZONE") or "UTC")
            schedule = Schedule(phrases.read(expression), place)
        except ValueError as error:
            raise Refused(f"Not a schedule: {error}") from None
        start = moments.first(after, place) if after else datetime.now(UTC)
        instants = [moments.iso(instant) for instant in islice(schedule.following(start), count)]
        if not instants:
            raise Refused(f"The date of {expression!r} never comes after {moments.iso(start)}.")
        if sys.stdout.isatty():
            remark(f"{phrases.words(schedule.rule)} ({place})")
        print("\n".join(instants))
