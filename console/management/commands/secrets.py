import sys
from argparse import Namespace
from getpass import getpass

from console.management.arguments import text_in
from console.management.storing import STORED, StoreCommand


class Command(StoreCommand):
    help = "List secrets, or set or delete one. Nothing gives a value back."
    noun = "secret"

    def add_verbs(self) -> None:
        super().add_verbs()
        setting = self.verb(self.set, STORED)
        setting.add_argument("--file", help="take this file's exact text")
        setting.add_argument("--description")

    def set(self, args: Namespace) -> None:
        """Ask for the value, or read it from standard input. It is no argument, which `ps` would show."""
        if args.file:
            value = text_in(args.file)
        elif sys.stdin.isatty():
            value = getpass("Value: ")
        else:
            value = text_in("-").removesuffix("\n").removesuffix("\r")  # the line end that `echo` adds
        self.save(args, {"value": value})
