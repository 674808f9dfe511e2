from argparse import ArgumentParser, Namespace
from pathlib import Path

from console.management.arguments import project_or_workflow_path, save_as
from console.management.base import ClientCommand
from console.management.client import route
from console.management.terminal import counted


class Command(ClientCommand):
    help = "Print a project or one workflow as YAML that `apply` takes back unchanged."
    prints_json = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=project_or_workflow_path, metavar="WS/PROJECT[/NAME]")
        parser.add_argument("--everything", action="store_true", help="also its variables, connections and the like")
        parser.add_argument("--to", metavar="DIR", help="write a new folder of documents and project files instead")
        formats = ("zip", "azkaban", "hyperdrive-trigger")
        parser.add_argument("--format", choices=formats, help="write one file in this format instead, to --output")
        parser.add_argument(
            "--output", type=Path, metavar="FILE", help="a zip; JSON for one hyperdrive-trigger workflow"
        )

    def act(self, args: Namespace) -> None:
        if bool(args.format) != bool(args.output) or (args.format and args.to):
            self.parser.error("--format and --output go together, and without --to")
        if args.format:
            query = {"everything": args.everything, "format": args.format}
            save_as(args.output, self.client.send("GET", route("export", args.path), query=query).body)
            self.out.say(f"Wrote {args.output}.")
            return
        if args.to:
            from workflows.spec import unpacking

            text = self.client.send("GET", route("export", args.path), query={"everything": args.everything}).text
            unpacking.write(args.to, files := unpacking.of_export(text) if text else {})
            self.out.say(f"Wrote {counted(len(files), 'file')} to {args.to}.")
            return
        self.print_text(route("export", args.path), everything=args.everything)
