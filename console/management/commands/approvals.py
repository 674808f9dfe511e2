from argparse import Namespace
from typing import Any

from console.management.arguments import positive, single_name
from console.management.base import VerbCommand
from console.management.client import route
from console.management.terminal import when

JOB = (("run", positive, "RUN"), ("job", single_name, "JOB"))


class Command(VerbCommand):
    help = "List the jobs that wait for a person, or decide one."

    def add_verbs(self) -> None:
        self.verb(self.list)
        for verb in (self.approve, self.reject):
            parser = self.verb(verb, *JOB)
            parser.add_argument("--reason", default="", required=verb == self.reject, help="why; kept with your name")
            parser.add_argument("--item", type=positive, default=0, help="the item's number, in a job with for_each")

    def list(self, args: Namespace) -> None:
        """List what waits in your projects."""
        columns: dict[str, Any] = {name: name for name in ("run", "workflow", "job")}
        columns |= {"item": lambda asked: asked["item"] or None, "role": "role"}
        columns |= {"asked": lambda asked: when(asked["asked_at"]), "question": "question"}
        self.out.table(self.client.items("approvals"), columns, "Nothing waits for an approval.")

    def approve(self, args: Namespace) -> None:
        """Let a job go on."""
        self._decide(args, "approve", "Approved")

    def reject(self, args: Namespace) -> None:
        """Make a job fail."""
        self._decide(args, "reject", "Rejected")

    def _decide(self, args: Namespace, verb: str, done: str) -> None:
        body = {"reason": args.reason, "item": args.item}
        answer = self.client.post(route("runs", args.run, "jobs", args.job, verb), body)
        self.out.say(f"{done} {args.job} of run {args.run}.", answer)
