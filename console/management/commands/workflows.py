import sys
from argparse import Namespace
from typing import Any

from console.management.arguments import positive, single_name
from console.management.cataloguing import PATH, TO, CatalogCommand
from console.management.terminal import when


def _pause(workflow: dict[str, Any]) -> str:
    by = f"by {workflow['paused_by']}" if workflow["paused_by"] else ""
    until = f"until {when(workflow['paused_until'])}" if workflow["paused_until"] else ""
    return ": ".join(filter(None, (f"{by} {until}".strip(), workflow["pause_reason"])))


class Command(CatalogCommand):
    help = "List workflows, or work with the versions of one."
    noun = "workflow"
    columns = {"status": lambda workflow: "active" if workflow["active"] else "paused", "pause": _pause}
    filters = ("active", "tag")

    def add_verbs(self) -> None:
        super().add_verbs()
        self.listing.add_argument("--tag")
        state = self.listing.add_mutually_exclusive_group()
        state.add_argument("--active", action="store_const", const=True)
        state.add_argument("--paused", action="store_const", const=False, dest="active")
        self.verb(self.move, PATH, TO)
        self.verb(self.job, PATH, ("job", single_name, "JOB"))
        files = self.verb(self.files, PATH)
        files.add_argument("file", nargs="?", metavar="FILE")
        files.add_argument("--of", type=positive, metavar="VERSION", help="by default the live one")

    def files(self, args: Namespace) -> None:
        """List its project files, or print one."""
        if args.file:
            reply = self.client.send("GET", self.route(args.path, "files", args.file), query={"version": args.of})
            sys.stdout.buffer.write(reply.body)
            return
        rows = self.client.get(self.route(args.path, "files"), version=args.of)["items"]
        columns = {"file": "path", "bytes": "size", "executable": lambda row: "yes" if row["executable"] else ""}
        self.out.table(rows, columns, "It has no project files.")

    def move(self, args: Namespace) -> None:
        """Give it another project, another name or both."""
        self.report(self.client.post(self.route(args.path, "move"), {"to": args.to}))

    def job(self, args: Namespace) -> None:
        """Print a job as it runs, with its template merged in."""
        from workflows.spec.writing import dump

        job = self.client.get(self.route(args.path, "jobs", args.job))
        self.out.data(job)
        self.out.text(dump(job))
