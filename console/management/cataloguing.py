"""The verbs that `workflows` and `templates` have alike."""

from argparse import ArgumentParser, Namespace
from typing import Any

from console.management.arguments import add_project_filter, positive, text_in, whole, workflow_path
from console.management.base import VerbCommand
from console.management.client import route
from console.management.terminal import Terminal, when

PATH = ("path", workflow_path, "WS/PROJECT/NAME")
TO = ("to", workflow_path, "TO")


def print_diff(out: Terminal, diff: dict[str, Any]) -> None:
    for change in diff["changes"]:
        out.say(f"  {change}")
    if diff["text"]:
        out.diff(diff["text"])


class CatalogCommand(VerbCommand):
    noun: str
    columns: dict[str, Any] = {}
    filters: tuple[str, ...] = ()  # the options of `list` that are its own

    def add_verbs(self) -> None:
        self.listing = self.verb(self.list)
        add_project_filter(self.listing)
        self.listing.add_argument("--search", metavar="TEXT", help="a part of the name")
        self.listing.add_argument("--deleted", action="store_true", help="list the deleted ones instead")
        self.verb(self.show, PATH).add_argument("number", nargs="?", type=positive, metavar="VERSION")
        self.verb(self.versions, PATH).add_argument("--limit", type=positive, default=20, metavar="N")
        comparing = self.verb(self.diff, PATH)
        comparing.add_argument("old", nargs="?", type=positive, metavar="OLD")
        comparing.add_argument("new", nargs="?", type=positive, metavar="NEW")
        saving = _editing(self.verb(self.save, PATH, ("file", str, "FILE")))
        saving.add_argument("-m", "--message")
        self.verb(self.release, PATH).add_argument(
            "number", nargs="?", type=positive, metavar="VERSION", help="refuse unless this is the draft"
        )
        self.verb(self.discard, PATH)
        _editing(self.verb(self.restore, PATH, ("number", positive, "VERSION")))
        self.verb(self.copy, PATH, TO).add_argument("--draft", action="store_true", help="do not release the copy")
        self.verb(self.delete, PATH)
        self.verb(self.undelete, PATH)

    def route(self, *parts: object) -> str:
        return route(f"{self.noun}s", *parts)

    def report(self, row: dict[str, Any]) -> None:
        states = [
            f"version {row[key]} is {state}" for key, state in (("version", "live"), ("draft", "the draft")) if row[key]
        ]
        paused = ["it is paused"] if row.get("active") is False else []
        self.out.say(f"{row['path']}: {'; '.join(states + paused)}.", row)

    def list(self, args: Namespace) -> None:
        """List them."""
        query = {name: getattr(args, name) for name in ("project", "search", "deleted", *self.filters)}
        rows = sorted(self.client.items(self.route(), **query), key=lambda row: row["path"])
        columns = {
            self.noun: "path",
            "version": "version",
            "draft": "draft",
            **self.columns,
            "description": "description",
        }
        self.out.table(rows, columns, f"No {self.noun} matches.")

    def show(self, args: Namespace) -> None:
        """Print a version's text; by default the latest, which an edit starts from."""
        number = args.number
        if number is None:
            row = self.client.get(self.route(args.path))
            number = row["draft"] or row["version"]
        version = self.client.get(self.route(args.path, "versions", number))
        self.out.data(version)
        self.out.text(version["source"])

    def versions(self, args: Namespace) -> None:
        """List its versions, newest first."""
        columns = {
            "version": "number",
            "saved": lambda version: when(version["created_at"]),
            "by": "author",
            "released by": "released_by",
            "commit": "commit",
            "message": "message",
        }
        self.out.table(self.client.items(self.route(args.path, "versions"), args.limit), columns, "It has no version.")

    def diff(self, args: Namespace) -> None:
        """Compare two versions; by default, show what the latest one changes."""
        found = self.client.get(self.route(args.path, "diff"), old=args.old, new=args.new)
        old = f"version {found['old']}" if found["old"] else "nothing"
        self.out.say(
            f"From {old} to version {found['new']}{':' if found['diff']['text'] else ', nothing changed.'}", found
        )
        print_diff(self.out, found["diff"])

    def save(self, args: Namespace) -> None:
        """Save one document from FILE (- is standard input), and release it unless --draft."""
        query = {"message": args.message, "base": args.base, "draft": args.draft}
        self.report(self.client.send("PUT", self.route(args.path), text_in(args.file).encode(), query).json)

    def release(self, args: Namespace) -> None:
        """Make the draft live."""
        self.report(self.client.post(self.route(args.path, "release"), {"version": args.number}))

    def discard(self, args: Namespace) -> None:
        """Give the draft up."""
        self.report(self.client.post(self.route(args.path, "discard")))

    def restore(self, args: Namespace) -> None:
        """Save an earlier version's text as a new version."""
        body = {"version": args.number, "base": args.base, "draft": args.draft}
        self.report(self.client.post(self.route(args.path, "restore"), body))

    def copy(self, args: Namespace) -> None:
        """Make a new one with the same text."""
        self.report(self.client.post(self.route(args.path, "copy"), {"to": args.to, "draft": args.draft}))

    def delete(self, args: Namespace) -> None:
        """Delete it, keeping its history."""
        self.client.delete(self.route(args.path))
        self.out.say(f"Deleted {args.path}. `hyperdrive {self.noun}s undelete` brings it back.")

    def undelete(self, args: Namespace) -> None:
        """Bring it back as it was."""
        self.report(self.client.post(self.route(args.path, "undelete")))


class SharedCommand(CatalogCommand):
    """For what workflows use."""

    def add_verbs(self) -> None:
        super().add_verbs()
        self.verb(self.users, PATH)

    def users(self, args: Namespace) -> None:
        """List the workflows that use it."""
        rows = self.client.items("workflows", None, **{self.noun: args.path})
        self.out.table(rows, {"workflow": "path"}, "No workflow uses it.")


def _editing(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("--draft", action="store_true", help="do not release it")
    parser.add_argument("--base", type=whole, metavar="N", help="refuse unless N is still the latest version")
    return parser
