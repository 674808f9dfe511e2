import shlex
from argparse import ArgumentParser
from typing import Any

from hyperdrive.offline import OfflineCommand
from workflows.spec import unpacking


class Command(OfflineCommand):
    help = "Make a starter project, which runs as it is."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", metavar="DIR", help="a new or empty folder")

    def handle(self, folder: str, **options: Any) -> None:
        unpacking.write(folder, unpacking.starter("starter"))
        print(f"Made a project in {folder}. With `hyperdrive up` running:")
        print(f"  hyperdrive apply {shlex.quote(folder)}")
        print("  hyperdrive run default/default/daily-sales --wait")
