import json
from argparse import Namespace
from typing import Any

from console.management.arguments import as_mapping, pair, text_in
from console.management.storing import STORED, StoreCommand
from console.management.terminal import printable
from hyperdrive.errors import Refused


def _from_file(path: str) -> dict[str, Any]:
    try:
        settings = json.loads(text_in(path))
    except ValueError as error:
        raise Refused(f"{path}: not valid JSON: {error}") from None
    if not isinstance(settings, dict):
        raise Refused(f"{path}: must hold a JSON object")
    return settings


class Command(StoreCommand):
    help = "List connections, or show, set, test or delete one."
    noun = "connection"
    columns = {"kind": "kind", "target": "target"}

    def add_verbs(self) -> None:
        super().add_verbs()
        self.verb(self.show, STORED)
        setting = self.verb(self.set, STORED)
        setting.add_argument("fields", nargs="*", type=pair, metavar="FIELD=VALUE", help="kind=sql url=...")
        setting.add_argument("--file", help="the fields as a JSON object; - is standard input")
        setting.add_argument("--description")
        self.verb(self.test, STORED)

    def show(self, args: Namespace) -> None:
        """Print its settings, with credentials hidden."""
        connection = self.client.get(self.route(args.path))
        self.out.data(connection)
        self.out.facts(connection["settings"])

    def set(self, args: Namespace) -> None:
        """Make a connection, or replace its settings. `ps` shows arguments: give a credential as ${secrets.NAME}."""
        self.save(args, (_from_file(args.file) if args.file else {}) | as_mapping(args.fields))

    def test(self, args: Namespace) -> None:
        """Connect and sign in; exit with the result."""
        outcome = self.client.post(self.route(args.path, "test"))
        self.out.data(outcome)
        if not outcome["ok"]:
            raise Refused(printable(outcome["message"]))
        self.out.say(outcome["message"])
