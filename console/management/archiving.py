"""What the commands `archive`, `unarchive` and `purge` share."""

import time
from argparse import ArgumentParser, Namespace
from typing import Any

from django.core.management.base import CommandError

from console.management.arguments import add_run_filter, positive, run_filter
from console.management.base import ClientCommand
from console.management.client import route
from console.management.terminal import counted, when

POLL_SECONDS = 0.1
STALLED_SECONDS = 3  # a worker that has just died still counts as alive
PAST = {"archive": "Archived", "restore": "Restored", "delete": "Deleted"}


class ArchivalCommand(ClientCommand):
    action: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--older-than",
            required=self.action != "restore",
            metavar="AGE",
            help="runs that finished longer ago than this: 90d, 3mo (months), 3m (minutes), or 0s for all",
        )
        parser.add_argument("--max-records", type=positive, metavar="N", help="only so many runs, the oldest")
        parser.add_argument("--chunk-size", type=positive, metavar="N", help="runs in one transaction (default: 1000)")
        parser.add_argument("--dry-run", action="store_true", help="count the runs, and change nothing")
        add_run_filter(parser)

    def act(self, args: Namespace) -> None:
        if args.dry_run:
            preview = self.ask(args, "archivals/preview")
            self.out.say(f"Would {self.action} {counted(preview['total'], 'run')}.", preview)
            return
        archival = self._follow(self.ask(args, "archivals"))
        self.out.say(f"{PAST[self.action]} {counted(archival['done'], 'run')}.", archival)
        if archival["state"] != "succeeded":
            raise CommandError(f"It stopped short of {archival['total']:,}: {archival['reason']}")

    def ask(self, args: Namespace, path: str) -> Any:
        body = {name: getattr(args, name) for name in ("older_than", "max_records", "chunk_size")}
        with self.err.busy("Counting"):
            answer = self.client.post(path, body | {"action": self.action, "filter": run_filter(args)})
        if answer["cut_off"]:
            self.out.say(f"The cut-off is {when(answer['cut_off'])}: runs that finished before then.")
        return answer

    def _follow(self, archival: Any) -> Any:
        """Watch the workers, or do the chunks where they do not. Ctrl-C cancels it."""
        path, moved_at = route("archivals", archival["id"]), time.monotonic()
        try:
            with self.err.bar("Runs", archival["total"]) as show:
                while not archival["finished_at"]:
                    if not archival["workers"] or time.monotonic() - moved_at > STALLED_SECONDS:
                        archival = self.client.post(f"{path}/advance")
                    else:
                        time.sleep(POLL_SECONDS)
                        before, archival = archival["done"], self.client.get(path)
                        moved_at = moved_at if archival["done"] == before else time.monotonic()
                    show(archival["done"])
        except KeyboardInterrupt:
            self.err.say(f"Cancelled after {counted(self.client.post(f'{path}/cancel')['done'], 'run')}.")
            raise
        return archival
