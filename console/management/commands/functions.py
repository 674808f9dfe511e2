from argparse import Namespace
from typing import Any

from console.management.arguments import project_path, text_in
from console.management.base import VerbCommand
from console.management.client import route
from hyperdrive.errors import Refused

PROJECT = ("project", project_path, "WS/PROJECT")
NAME = ("name", str, "NAME")


class Command(VerbCommand):
    help = "List a project's functions for Spark, or set or delete one."

    def add_verbs(self) -> None:
        self.verb(self.list, PROJECT)
        setting = self.verb(self.set, PROJECT, NAME)
        setting.add_argument("--kind", choices=("python", "java", "hive"), help="by default python")
        setting.add_argument("--file", help="the Python code; - is standard input")
        setting.add_argument("--returns", metavar="TYPE", help="by default string")
        setting.add_argument("--jar", metavar="URI")
        setting.add_argument("--class", dest="class_name", metavar="CLASS", help="in the jar")
        setting.add_argument("--description")
        for parser in (setting, self.verb(self.delete, PROJECT, NAME)):
            parser.add_argument("--shared", action="store_true", help="the project's, not your own")

    def list(self, args: Namespace) -> None:
        """List the shared ones, and your own."""
        self.out.table(self._all(args), ["name", "kind", "shared", "description"], "There is none.")

    def set(self, args: Namespace) -> None:
        """Make one, or replace it."""
        given = ("name", "kind", "shared", "description", "returns", "jar", "class_name")
        body = {name: getattr(args, name) for name in given} | {"code": args.file and text_in(args.file)}
        function = self.client.put(route("projects", args.project, "functions"), body)
        self.out.say(f"Saved {function['name']}.", function)

    def delete(self, args: Namespace) -> None:
        """Delete it."""
        ids = {(function["name"], function["shared"]): function["id"] for function in self._all(args)}
        if not (found := ids.get((args.name.lower(), args.shared))):
            raise Refused(f"{args.project} has no {'shared' if args.shared else 'private'} function {args.name}.")
        self.client.delete(route("functions", found))
        self.out.say(f"Deleted {args.name}.")

    def _all(self, args: Namespace) -> Any:
        return self.client.get(route("projects", args.project, "functions"))["items"]
