"""What the commands `backfill`, `replay`, `backfills` and `evidence` share."""

import time
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from django.core.management.base import CommandError

from console.management.arguments import as_mapping, pair, positive, single_name, workflow_path
from console.management.base import ClientCommand
from console.management.client import route
from console.management.terminal import counted, when
from console.management.watching import patiently

POLL_SECONDS = 0.25


def add_span(parser: ArgumentParser) -> None:
    parser.add_argument("workflow", type=workflow_path, metavar="WS/PROJECT/NAME")
    parser.add_argument("--from", dest="first", required=True, metavar="T", help="a date or a time")
    parser.add_argument("--to", dest="last", required=True, metavar="T", help="included; a date is its whole day")
    parser.add_argument("--every", help="an interval such as 1d, or a cron expression, in place of the schedule")
    parser.add_argument("--zone", help="the time zone of --every")
    parser.add_argument("--sensor", type=single_name, help="only this time sensor's schedule")
    parser.add_argument("--param", type=pair, action="append", metavar="K=V", help="may be repeated")


def span(args: Namespace) -> dict[str, object]:
    given = {name: getattr(args, name) for name in ("every", "zone", "sensor")}
    return given | {"from": args.first, "to": args.last, "params": as_mapping(args.param)}


def add_pace(parser: ArgumentParser) -> None:
    parser.add_argument("--at-once", type=positive, metavar="N", help="the most runs at once (default: 4)")
    parser.add_argument("--downstream", action="store_true", help="let its runs start workflows that wait for this one")
    parser.add_argument("--force", action="store_true", help="run jobs even if their evidence exists")
    parser.add_argument("--dry-run", action="store_true", help="show what would run, and start nothing")
    parser.add_argument("--wait", action="store_true", help="show progress, and exit with 1 unless all succeed")


def tally(backfill: dict[str, Any]) -> str:
    runs = backfill["runs"]
    return ", ".join(f"{count:,} {state}" for state, count in runs.items() if count and state != "total") or "none"


def launch(command: ClientCommand, args: Namespace, path: str, body: dict[str, object]) -> None:
    body |= {"from": args.first, "to": args.last} | {
        name: getattr(args, name) for name in ("at_once", "downstream", "force")
    }
    if args.dry_run:
        _show_preview(command, command.client.post(f"{path}/preview", body))
        return
    with command.err.busy("Making the runs"):
        backfill = command.client.post(path, body)
    made = f"Backfill {backfill['id']} has {counted(backfill['runs']['total'], 'run')} of {backfill['workflow']}."
    command.out.say(made, None if args.wait else backfill)
    if args.wait:
        follow(command, backfill["id"])


def follow(command: ClientCommand, number: int) -> None:
    look = partial(command.client.get, route("backfills", number))
    with command.err.busy("Waiting") as spinner:
        while not (backfill := patiently(look, command.err))["finished_at"]:
            if spinner:
                spinner.update(f"Backfill {number} is {backfill['state']}: {tally(backfill)}")  # type: ignore[attr-defined]
            time.sleep(POLL_SECONDS)
    command.out.say(f"Backfill {number} is {backfill['state']}: {tally(backfill)}.", backfill)
    if missing := backfill["runs"]["total"] - backfill["runs"]["succeeded"]:
        raise CommandError(f"{counted(missing, 'run')} did not succeed.")


def _show_preview(command: ClientCommand, preview: dict[str, Any]) -> None:
    lines = [f"{when(item['logical_time'])} {item['reason']}".strip() for item in preview["first"]]
    if preview["count"] > len(lines):
        lines.append(f"... to {when(preview['last']['logical_time'])}")
    for line in lines:
        command.out.say(line)
    left_out = f", leaving out {preview['left_out']:,}" if preview["left_out"] else ""
    command.out.say(f"It would make {counted(preview['count'], 'run')}{left_out}.", preview)
