"""Arguments that several commands take. A wrong one is wrong usage: exit status 2."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from hyperdrive.errors import Refused

DEFAULT = "default"
FILTERS = ("workflow", "project", "workspace", "group", "status", "trigger", "since", "until", "cause")


def _path(text: str, shape: str, *lengths: int) -> str:
    parts = text.split("/")
    if len(parts) not in lengths or not all(parts):
        raise ArgumentTypeError(f"{text!r} is not of the form {shape}")
    return text


def workflow_path(text: str) -> str:
    """WS/PROJECT/NAME, or a bare NAME in the default project."""
    return _path(text if "/" in text else f"{DEFAULT}/{DEFAULT}/{text}", "WS/PROJECT/NAME", 3)


def project_path(text: str) -> str:
    return _path(text, "WS/PROJECT", 2)


def project_or_workflow_path(text: str) -> str:
    return _path(text, "WS/PROJECT[/NAME]", 2, 3)


def pool_path(text: str) -> str:
    return _path(text if "/" in text else f"{DEFAULT}/{text}", "WS/NAME", 2)


def place_path(text: str) -> str:
    return _path(text, "WS[/PROJECT]", 1, 2)


def in_place(place: str) -> str:
    """A place as the two segments of a route."""
    return place if "/" in place else f"{place}/-"


def stored_path(text: str) -> str:
    """What a project or a whole workspace holds, as three segments. A bare NAME is in the default project."""
    path = _path(text if "/" in text else f"{DEFAULT}/{DEFAULT}/{text}", "WS[/PROJECT]/NAME", 2, 3)
    place, _, name = path.rpartition("/")
    return f"{in_place(place)}/{name}"


def single_name(text: str) -> str:
    return _path(text, "NAME, with no /", 1)


def whole(text: str, least: int = 0) -> int:
    if not text.isdecimal() or not least <= int(text) < 2**63:
        raise ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
    return int(text)


def positive(text: str) -> int:
    return whole(text, 1)


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name, value


def as_mapping(pairs: list[tuple[str, str]] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in pairs or []:
        if values.setdefault(name, value) != value:
            raise Refused(f"{name!r} is given twice, with different values.")
    return values


def text_in(path: str) -> str:
    """Of a file, or of standard input for -. The reader is slow to import, and most verbs read nothing."""
    from workflows.spec import files

    return files.read(path)


def save_as(file: Path, content: bytes) -> None:
    try:
        file.write_bytes(content)
    except OSError as error:
        raise Refused(f"{file} cannot be written: {error.strerror}") from None


def add_run(parser: ArgumentParser, *, optional: bool = False) -> None:
    parser.add_argument("run", type=positive, nargs="?" if optional else None, metavar="RUN", help="a run's id")


def add_item(parser: ArgumentParser) -> None:
    parser.add_argument("--item", type=positive, metavar="N", help="one item of a job with for_each, by its number")


def job_or_item(args: Namespace) -> str:
    return f"{args.job} (item {args.item})" if args.item else str(args.job)


def add_run_filter(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("filter")
    group.add_argument("--workflow", type=workflow_path, metavar="WS/PROJECT/NAME")
    group.add_argument("--project", "--in", type=project_path, metavar="WS/PROJECT")
    group.add_argument("--workspace", metavar="WS")
    group.add_argument("--group", metavar="KEY", help="the failures of one cause, as `failures` lists them")
    group.add_argument("--status", action="append", help="may be repeated")
    group.add_argument("--trigger", help="manual, rerun, or a sensor's kind")
    group.add_argument("--since", metavar="T", help="created at or after T: a date, a time, or an age such as 2h")
    group.add_argument("--until", metavar="T", help="created before T")
    group.add_argument("--cause", metavar="TEXT", help="the run's reason holds TEXT")


def run_filter(args: Namespace) -> dict[str, object]:
    given = {name: getattr(args, name) for name in FILTERS}
    given["reason"] = given.pop("cause")  # --reason is why one cancels
    return {name: value for name, value in given.items() if value is not None}


def add_place_filter(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--in", "--project", dest="place", type=place_path, metavar="WS[/PROJECT]", help="list only these"
    )


def add_project_filter(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--in", "--project", dest="project", type=project_path, metavar="WS/PROJECT", help="list only these"
    )
