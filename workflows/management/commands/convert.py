import sys
from argparse import ArgumentParser
from typing import Any

from hyperdrive.errors import Refused
from hyperdrive.offline import OfflineCommand, remark
from workflows.formats import archives, converting, report, sources
from workflows.formats.sources import Source
from workflows.management import importing
from workflows.spec import bundle
from workflows.spec.problems import Invalid


class Command(OfflineCommand):
    help = "Print hyperdrive-trigger exports or an Azkaban project as Hyperdrive YAML, with no server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        what = "an export, its application.properties, an Azkaban project or a flows.xml: a file, a folder, a zip or -"
        parser.add_argument("paths", nargs="+", metavar="PATH", help=what)
        parser.add_argument("--project", metavar="WS/PROJECT", help="in place of the project labels")
        parser.add_argument("--everything", action="store_true", help="also job templates and project files")
        importing.add_arguments(parser)

    def handle(self, paths: list[str], project: str | None, **given: Any) -> None:
        found, others = sources.collect(paths)
        for path in others:
            try:
                with sys.stdin.buffer if path == "-" else open(path, "rb") as file:
                    found.append(Source.of(path, file.read(archives.MAX_BYTES)))
            except IsADirectoryError:
                raise Refused(f"{path}: holds no hyperdrive-trigger export, Azkaban project or flows.xml") from None
            except OSError as error:
                raise Refused(f"{path}: cannot be read: {error.strerror}") from None
        names = ("zone", "workspace", "active", "group_prefix", "everything")
        conversion = converting.convert(found, report.Options(project=project, **{name: given[name] for name in names}))
        if conversion.report.scheduled and not given["zone"]:
            raise Refused("A schedule needs --zone, such as --zone Europe/Prague: these formats store no time zone.")
        if (texts := converting.texts(conversion)) and (problems := bundle.check(bundle.load(texts))):
            raise Invalid(problems)
        sys.stdout.buffer.write(converting.as_yaml(conversion).encode())
        remark("\n".join(report.lines(conversion.report.notes)))
