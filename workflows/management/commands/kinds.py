from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from hyperdrive.errors import Refused
from workflows.spec import problems, reference


class Command(BaseCommand):
    help = "List the installed kinds of job and sensor, or print their fields as Markdown. It needs no server."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="KIND")
        parser.add_argument("--common", action="store_true", help="also the fields that every job or sensor has")

    def handle(self, *args: Any, names: list[str], common: bool, **options: Any) -> None:
        installed, pages = reference.kinds(), []
        for name in names:
            if not (found := [kind for kind in installed if kind.name.lower() == name.lower()]):
                raise Refused(problems.unknown("kind", name, [kind.name for kind in installed]))
            pages += [reference.page(kind, common=common) for kind in found]
        self.stdout.write("\n\n".join(pages) or reference.overview())
