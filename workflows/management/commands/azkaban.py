import shutil
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from hyperdrive.errors import Refused
from hyperdrive.offline import OfflineCommand, remark
from workflows.formats import archives, report
from workflows.formats.azkaban import building, flows_xml
from workflows.spec.fields import check_name


class Command(OfflineCommand):
    help = "Build an Azkaban project from a flows.xml, with no server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(metavar="VERB", title="verbs", required=True)
        build = verbs.add_parser("build", help="write DIR/azkaban.zip and its unpacked folder")
        xml = "src/main/resources/flows.xml"
        build.add_argument("xml", nargs="?", type=Path, default=xml, metavar="FLOWS_XML", help=f"by default {xml}")
        build.add_argument("--output", type=Path, default="target", metavar="DIR", help="by default target")
        build.add_argument("--properties", type=Path, metavar="DIR", help="by default the folder of FLOWS_XML")
        build.add_argument("--name", type=check_name, default="azkaban", help="of the zip and the folder")
        build.add_argument("--no-zip", action="store_true", help="write only the folder")

    def handle(self, xml: Path, output: Path, properties: Path | None, name: str, **given: Any) -> None:
        xml = xml / "flows.xml" if xml.is_dir() else xml
        properties, folder, notes = properties or xml.parent, output / name, report.Report()

        def find(file: str) -> bytes | None:
            return (properties / file).read_bytes() if (properties / file).is_file() else None

        try:
            files = building.build(flows_xml.read(str(xml), xml.read_bytes(), find, notes))
            _require_built(folder, files, [xml, properties])
            _replace(folder, files)
            (output / f"{name}.zip").unlink(missing_ok=True)
            if not given["no_zip"]:
                (output / f"{name}.zip").write_bytes(archives.pack(files))
        except OSError as error:
            raise Refused(f"{error.filename}: {error.strerror}") from None
        for line in report.lines(notes.notes):
            remark(line)
        print(str(folder) if given["no_zip"] else f"{folder}.zip")


def _require_built(folder: Path, files: dict[str, bytes], inputs: list[Path]) -> None:
    """The folder is replaced, so it must hold nothing but an earlier build."""
    if any(path.resolve().is_relative_to(folder.resolve()) for path in inputs):
        raise Refused(f"{folder} would be replaced, and holds the input. Give another --output or --name.")
    for path in folder.rglob("*"):
        built = path.suffix in (".job", ".properties") or path.relative_to(folder).as_posix() in files
        if not (built or path.is_dir() or archives.is_clutter(path.name)):
            raise Refused(f"{folder} would be replaced, and holds {path}, which no build wrote. Move that first.")


def _replace(folder: Path, files: dict[str, bytes]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        for path, data in files.items():
            (file := Path(scratch, "new", path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        if folder.exists():
            shutil.rmtree(folder)
        Path(scratch, "new").rename(folder)
