from argparse import ArgumentParser
from typing import Any

from hyperdrive.errors import Refused
from hyperdrive.offline import OfflineCommand
from workflows.spec import problems, reference


class Command(OfflineCommand):
    help = "List the installed kinds of job and sensor, or print their fields as Markdown. It needs no server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="KIND")
        parser.add_argument("--common", action="store_true", help="also the fields that every job or sensor has")

    def handle(self, names: list[str], common: bool, **options: Any) -> None:
        installed, pages = reference.kinds(), []
        for name in names:
            if not (found := [kind for kind in installed if kind.name.lower() == name.lower()]):
                raise Refused(problems.unknown("kind", name, [kind.name for kind in installed]))
            pages += [reference.page(kind, common=common) for kind in found]
        print("\n\n".join(pages) or reference.overview())
