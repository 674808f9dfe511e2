from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from functools import partial
from typing import Any

from console.management.arguments import add_item, add_run, positive, single_name
from console.management.base import ClientCommand
from console.management.client import route
from console.management.watching import UNFINISHED, patiently, pauses


@dataclass
class Position:
    attempt: int
    start: int = 0
    complete: bool = False


class Command(ClientCommand):
    help = "Print the log of a job's latest attempt, or of every job of a run."
    prints_json = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_run(parser)
        parser.add_argument("job", nargs="?", type=single_name, metavar="JOB")
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--attempt", type=positive, metavar="N", help="an earlier attempt of JOB")
        which.add_argument("-f", "--follow", action="store_true", help="go on, through retries, until it ends")
        add_item(parser)

    def act(self, args: Namespace) -> None:
        if args.item and args.job is None:
            self.parser.error("--item goes with a job")
        if args.attempt:
            if args.job is None:
                self.parser.error("--attempt goes with a job")
            self.print_text(route("runs", args.run, "jobs", args.job, "log"), attempt=args.attempt, item=args.item)
            return
        self.positions: dict[str, Position] = {}
        self.source: tuple[str, int] | None = None
        self.line_open = False
        watched = route("runs", args.run) if args.job is None else route("runs", args.run, "jobs", args.job)
        look = partial(self.client.get, watched, item=args.item)
        state = look()
        for _ in pauses():
            # The log is read after the status, so that nothing printed before the end is missed.
            for job in state.get("jobs", [state]):
                items = route("runs", args.run, "jobs", job["name"], "items")
                for each in patiently(partial(self.client.items, items), self.err) if job["item_count"] else [job]:
                    self.catch_up(args, each)
            if not args.follow or state["status"] not in UNFINISHED:
                return
            state = patiently(look, self.err)

    def catch_up(self, args: Namespace, job: dict[str, Any]) -> None:
        if not job["attempts"]:
            return
        name = f"{job['name']} [{job['item']}: {job['value']}]" if job.get("item") else job["name"]
        at = self.positions.setdefault(name, Position(job["attempts"]))
        if at.complete and at.attempt == job["attempts"]:
            return
        path = route("runs", args.run, "jobs", job["name"], "log")
        while True:
            query = {"item": job.get("item") or None, "attempt": at.attempt, "start": at.start}
            ask = partial(self.client.send, "GET", path, query=query)
            reply = patiently(ask, self.err) if args.follow else ask()
            self.print_piece(args, (name, at.attempt), reply.text)
            at.start = int(reply.headers["X-Log-End"])
            if at.attempt >= job["attempts"]:
                at.complete = job["status"] not in UNFINISHED
                return
            at.attempt, at.start = at.attempt + 1, 0

    def print_piece(self, args: Namespace, source: tuple[str, int], text: str) -> None:
        if not text:
            return
        # One attempt of one job is printed bare, so that it can be piped.
        if source != self.source and (args.job is None or self.source or (source[0] != args.job and not args.item)):
            name, attempt = source
            self.out.text("\n" if self.line_open else "")
            self.out.say(f"==> {name}{f', attempt {attempt}' if attempt > 1 else ''} <==")
        self.out.text(text)
        self.source, self.line_open = source, not text.endswith("\n")
