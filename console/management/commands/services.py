import sys
from argparse import Namespace
from typing import Any

from console.management.arguments import pair, positive, text_in, workflow_path
from console.management.base import VerbCommand
from console.management.client import route
from console.management.terminal import when

SERVICE = ("service", workflow_path, "WS/PROJECT/NAME")
UNTIL = "a date, a time, or a delay such as 30d"


def _at(args: Namespace, *more: object) -> str:
    return route("services", args.service, *more)


class Command(VerbCommand):
    help = "List data services, or publish, grant or call one."

    def add_verbs(self) -> None:
        self.verb(self.list)
        self.verb(self.publish, SERVICE, ("file", str, "FILE"))
        call = self.verb(self.call, SERVICE)
        call.add_argument("--param", type=pair, action="append", default=[], metavar="K=V")
        call.add_argument("--format", choices=["csv", "xlsx"], help="write this to standard output")
        grant = self.verb(self.grant, SERVICE)
        holder = grant.add_mutually_exclusive_group(required=True)
        holder.add_argument("--user")
        holder.add_argument("--group")
        grant.add_argument("--until", metavar="T", help=UNTIL)
        self.verb(self.token, SERVICE, ("name", str, "NAME")).add_argument("--until", metavar="T", help=UNTIL)
        self.verb(self.revoke, SERVICE, ("id", positive, "ID"))
        self.verb(self.calls, SERVICE).add_argument("--limit", type=positive, default=20, metavar="N")
        for action in (self.show, self.grants, self.enable, self.disable, self.delete):
            self.verb(action, SERVICE)

    def list(self, args: Namespace) -> None:
        """List those that you can see."""
        self.out.table(self.client.items("services"), ["path", "version", "enabled", "description"], "There is none.")

    def show(self, args: Namespace) -> None:
        """Print its definition, as `publish` takes it."""
        self.out.as_json = True
        self.out.data(self.client.get(_at(args))["definition"])

    def publish(self, args: Namespace) -> None:
        """Publish a definition from a YAML or JSON file."""
        from workflows.spec import parsing

        service = self.client.put(_at(args), parsing.parse_one(text_in(args.file), args.file).data)
        self.out.say(f"{args.service} is at version {service['version']}.", service)

    def call(self, args: Namespace) -> None:
        """Print its rows. Repeat --param for a parameter that takes several values."""
        query: dict[str, Any] = {name: [value for key, value in args.param if key == name] for name, _ in args.param}
        reply = self.client.send("GET", _at(args, "rows"), query=query | {"format": args.format})
        if args.format:
            sys.stdout.buffer.write(reply.body)
            return
        answer = reply.json
        self.out.data(answer)
        columns = {name: lambda row, at=at: row[at] for at, name in enumerate(answer["columns"])}
        self.out.rows(answer["rows"], columns, "No rows.")

    def grant(self, args: Namespace) -> None:
        """Let a user or a group call it."""
        given = self.client.post(
            _at(args, "grants"), {"user": args.user, "group": args.group, "expires_at": args.until}
        )
        self.out.say(f"Granted it to {given['holder']}.", given)

    def token(self, args: Namespace) -> None:
        """Print a new token that can call only this service, by default for 90 days."""
        given = self.client.post(_at(args, "tokens"), {"name": args.name, "expires_at": args.until})
        self.out.say(given["token"], given)

    def grants(self, args: Namespace) -> None:
        """List its grants and tokens."""
        columns = {"id": "id", "who": "holder", "until": lambda given: when(given["expires_at"]), "by": "given_by"}
        self.out.table(self.client.get(_at(args, "grants"))["items"], columns, "There is none.")

    def revoke(self, args: Namespace) -> None:
        """End a grant or a token."""
        self.client.delete(_at(args, "grants", args.id))
        self.out.say("Revoked.")

    def calls(self, args: Namespace) -> None:
        """List its calls, newest first."""
        columns = {"id": "id", "at": lambda call: when(call["at"]), "ms": "milliseconds"}
        columns |= {name: name for name in ("caller", "params", "rows", "error")}
        self.out.table(self.client.items(_at(args, "calls"), args.limit), columns, "There is none.")

    def enable(self, args: Namespace) -> None:
        """Switch it on."""
        self.out.say(f"{args.service} is on.", self.client.post(_at(args, "enable")))

    def disable(self, args: Namespace) -> None:
        """Switch it off. Its grants and tokens stay."""
        self.out.say(f"{args.service} is off.", self.client.post(_at(args, "disable")))

    def delete(self, args: Namespace) -> None:
        """Delete it with its versions, grants and tokens."""
        self.client.delete(_at(args))
        self.out.say(f"Deleted {args.service}.")
