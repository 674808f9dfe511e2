"""The base of the commands that need no server. Importing Django's own would be a fifth of their time."""

import sys
from argparse import SUPPRESS, ArgumentParser
from typing import Any


class OfflineCommand:
    """It has as much of a Django command as `hyperdrive.cli` uses."""

    help: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        raise NotImplementedError

    def create_parser(self, program: str, name: str) -> ArgumentParser:
        parser = ArgumentParser(f"{program} {name}", description=self.help)
        parser.add_argument("--traceback", action="store_true", help=SUPPRESS)
        self.add_arguments(parser)
        return parser

    def execute(self, **options: Any) -> None:
        self.handle(**options)


def remark(line: str) -> None:
    """Beside the result, which alone goes to standard output."""
    print(line, file=sys.stderr)
