from argparse import Namespace
from typing import Any

from console.management.arguments import positive, project_path, text_in
from console.management.base import VerbCommand
from console.management.client import route
from console.management.terminal import when
from console.management.watching import follow
from hyperdrive.errors import Refused

PROJECT = ("project", project_path, "WS/PROJECT")
PATH = ("path", str, "PATH")


class Command(VerbCommand):
    help = "List the workbench's scripts, or save, show or run one."

    def add_verbs(self) -> None:
        self.verb(self.list, PROJECT).add_argument("--search", metavar="TEXT", help="a part of the path or the text")
        saving = self.verb(self.save, PROJECT, PATH, ("file", str, "FILE"))
        saving.add_argument("--language", help="by default as it was, or by the ending of PATH")
        saving.add_argument("--connection", metavar="NAME", help="what it runs on")
        running = self.verb(self.run, PROJECT, PATH)
        running.add_argument("--max-rows", type=positive, metavar="N", help="of a query; by default 5,000")
        running.add_argument("--wait", action="store_true", help="show progress, and exit with the result")
        moving = self.verb(self.move, PROJECT, PATH, ("to", str, "TO"))
        moving.add_argument("--into", choices=("private", "shared"), help="by default where it is")
        others = (self.verb(action, PROJECT, PATH) for action in (self.show, self.delete))
        for parser in (saving, running, moving, *others):
            parser.add_argument("--shared", action="store_true", help="PATH is under Shared, not Private")

    def list(self, args: Namespace) -> None:
        """List the project's shared scripts, and your own."""
        columns: dict[str, Any] = {"script": "path"} | {name: name for name in ("shared", "language", "connection")}
        columns |= {"changed": lambda script: when(script["updated_at"]), "by": "updated_by"}
        found = self.client.get(route("projects", args.project, "scripts"), q=args.search)["items"]
        self.out.table(found, columns, "No script matches.")

    def show(self, args: Namespace) -> None:
        """Print its text."""
        script = self.client.get(self._address(args))
        self.out.data(script)
        self.out.text(script["text"])

    def save(self, args: Namespace) -> None:
        """Make a script from FILE (- is standard input), or replace its text."""
        body = {"text": text_in(args.file), "language": args.language, "connection": args.connection}
        if old := self._namesakes(args).get(args.shared):
            script = self.client.call("PATCH", route("scripts", old["id"]), body | {"revision": old["revision"]})
        else:
            new = body | {"path": args.path, "shared": args.shared}
            script = self.client.post(route("projects", args.project, "scripts"), new)
        self.out.say(f"Saved {script['path']}, as {script['language']}.", script)

    def run(self, args: Namespace) -> None:
        """Run it. Its one job is called `script`, for `logs` and `result`."""
        run = self.client.post(f"{self._address(args)}/runs", {"max_rows": args.max_rows})
        follow(self.client, [run], self.out, self.err, waiting=args.wait)

    def move(self, args: Namespace) -> None:
        """Rename it, share it or take it back."""
        body = {"path": args.to, "shared": args.into == "shared" if args.into else args.shared}
        script = self.client.post(f"{self._address(args)}/move", body)
        self.out.say(f"It is {script['path']}, {'shared' if script['shared'] else 'private'}.", script)

    def delete(self, args: Namespace) -> None:
        """Delete it for good."""
        self.client.delete(self._address(args))
        self.out.say(f"Deleted {args.path}.")

    def _namesakes(self, args: Namespace) -> dict[bool, Any]:
        """The scripts at this path, by whether they are shared."""
        found = self.client.get(route("projects", args.project, "scripts"), q=args.path[-200:])["items"]
        return {script["shared"]: script for script in found if script["path"] == args.path}

    def _address(self, args: Namespace) -> str:
        if args.shared not in (found := self._namesakes(args)):
            other = f" For the other one, {'leave out' if args.shared else 'add'} --shared." if found else ""
            raise Refused(f"{args.project} has no {'shared' if args.shared else 'private'} script {args.path}.{other}")
        return route("scripts", found[args.shared]["id"])
