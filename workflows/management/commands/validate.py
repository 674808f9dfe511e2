from argparse import ArgumentParser
from typing import Any

from hyperdrive.offline import OfflineCommand, remark
from workflows.formats import report, sources
from workflows.management import importing
from workflows.spec import bundle, files
from workflows.spec.problems import Invalid


class Command(OfflineCommand):
    help = "Check documents, with no server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help=importing.PATHS)
        parser.add_argument("--values", metavar="FILE", help="the values of the documents' vars")
        importing.add_zone(parser)

    def handle(self, paths: list[str], values: str | None, **options: Any) -> None:
        foreign, own = sources.collect(paths)
        texts, notes = files.collect(own, but=values), []
        if foreign:
            from workflows.formats import converting

            conversion = converting.convert(foreign, report.Options(zone=options["zone"]))
            texts, notes = texts | converting.texts(conversion), conversion.report.notes
        items = bundle.load(texts, values=files.read(values) if values else None)
        if problems := bundle.check(items):
            raise Invalid(problems)
        for item in items:
            print(f"{item.entry.file}: the {item.kind} {item.name} is valid")
        for line in report.lines([note for note in notes if note.level != "converted"]):
            remark(line)
