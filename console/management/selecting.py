"""Rerun or cancel by filter: show what matches, ask, and then act on nothing newer than what was shown."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from console.management.arguments import add_run, add_run_filter, run_filter
from console.management.base import ClientCommand
from console.management.terminal import counted, took, when
from hyperdrive.errors import Refused

AT_A_TIME = 250  # runs in one call, between which the bar moves
RUN_COLUMNS: dict[str, Any] = {
    "run": "id",
    "workflow": "workflow",
    "status": "status",
    "trigger": "trigger",
    "logical time": lambda run: when(run["logical_time"]),
    "took": took,
    "reason": "reason",
}


class SelectingCommand(ClientCommand):
    """Acts on one run, or on all that match a filter."""

    def add_selection(self, parser: ArgumentParser) -> None:
        add_run(parser, optional=True)
        add_run_filter(parser)
        answer = parser.add_mutually_exclusive_group()
        answer.add_argument("--dry-run", action="store_true", help="with a filter: only show what matches")
        answer.add_argument("--yes", action="store_true", help="with a filter: do not ask")

    def by_filter(self, args: Namespace, one_only: dict[str, object], many_only: dict[str, object]) -> bool:
        """Which of the two was asked for. The mappings hold the options that the other would ignore."""
        many = args.run is None
        if many != bool(run_filter(args)):
            self.parser.error("give either a run's id or a filter, such as --workflow or --status")
        for option, value in (one_only if many else {"--dry-run": args.dry_run, **many_only}).items():
            if value is not None and value is not False:
                self.parser.error(f"{option} goes with {'one run' if many else 'a filter'}")
        return many

    def act_on_matches(self, args: Namespace, action: str, past: str, options: dict[str, object]) -> None:
        selection = {"filter": run_filter(args)}
        preview = self.client.post("runs/preview", {**selection, "action": action})
        count = preview["count"]
        if not count:
            self.out.say(f"No run to {action} matches.", preview if args.dry_run else {"runs": [], "refused": []})
            return
        self.out.rows(preview["runs"], RUN_COLUMNS)
        if count > len(preview["runs"]):
            self.out.say(f"... and {count - len(preview['runs']):,} more")
        if args.dry_run:
            self.out.say(f"Would {action} {counted(count, 'run')}.", preview)
            return
        if not args.yes:
            self._confirm(f"{action} {counted(count, 'run')}")
        path, body = f"runs/{action}", {**selection, **options, "up_to": preview["up_to"]}
        # Acknowledging is one statement, however many there are.
        done = self.client.post(path, body) if action == "acknowledge" else self._in_parts(path, body, count)
        self.out.say(f"{past} {counted(len(done['runs']), 'run')}.", done)
        for refused in done["refused"]:
            self.err.say(f"Run {refused['run']}: {refused['cause']}")
        if done["refused"]:
            raise Refused(f"Could not {action} {counted(len(done['refused']), 'run')}.")

    def _in_parts(self, path: str, body: dict[str, object], count: int) -> dict[str, list[Any]]:
        runs: list[int] = []
        refused: dict[int, Any] = {}
        onward: dict[str, object] = {"most": AT_A_TIME}
        with self.err.bar("Runs", count) as show:
            while True:
                part = self.client.post(path, body | onward)
                runs += part["runs"]
                refused |= {each["run"]: each for each in part["refused"]}
                show(len(runs) + len(refused))
                if not part["past"]:
                    return {"runs": runs, "refused": list(refused.values())}
                # Runs that refuse a cancel still match, so a part of nothing else would come again and again.
                onward = {"most": AT_A_TIME if part["runs"] else None, "past": part["past"], "turn": part["turn"]}

    def _confirm(self, what: str) -> None:
        if not sys.stdin.isatty():
            raise Refused(f"Nothing was changed. Add --yes to {what}.")
        self.err.write(f"{what.capitalize()}? [y/N] ")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refused("Nothing was changed.")
