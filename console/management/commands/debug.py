import json
from argparse import ArgumentParser, Namespace

from console.management.arguments import as_mapping, pair, text_in, whole, workflow_path
from console.management.base import ClientCommand
from console.management.client import route
from console.management.watching import follow


class Command(ClientCommand):
    help = "Run a workflow's draft, or a file, without releasing it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("workflow", type=workflow_path, metavar="WS/PROJECT/NAME")
        parser.add_argument("--file", metavar="PATH", help="run this document, or - for standard input; saves nothing")
        parser.add_argument("--param", action="append", type=pair, metavar="K=V", help="may be repeated")
        parser.add_argument("--at", metavar="T", help="the logical time: a date or a time")
        parser.add_argument("--only", action="append", metavar="JOB", help="run only this job; may be repeated")
        parser.add_argument("--outputs-of", type=whole, metavar="RUN", help="the run that gives the others' outputs")
        parser.add_argument("--event", metavar="JSON", help="what ${event.FIELD} reads")
        parser.add_argument("--force", action="store_true", help="also run jobs whose evidence exists")
        parser.add_argument("--wait", action="store_true", help="show progress, and exit with the result")

    def act(self, args: Namespace) -> None:
        body = {name: getattr(args, name) for name in ("at", "only", "outputs_of", "force")}
        try:
            body["event"] = None if args.event is None else json.loads(args.event)
        except ValueError as error:
            self.parser.error(f"--event is not JSON: {error}")
        body |= {"params": as_mapping(args.param), "source": None if args.file is None else text_in(args.file)}
        run = self.client.post(route("workflows", args.workflow, "debug"), body)
        follow(self.client, [run], self.out, self.err, waiting=args.wait)
