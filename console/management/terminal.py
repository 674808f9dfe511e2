"""What commands print. Names, reasons and logs are users' text: they never become markup or control codes."""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from django.core.management.base import OutputWrapper

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# C0 and C1 codes, what breaks a line, what reorders it, and bytes of the command line that were not UTF-8
CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
COLOUR = re.compile(r"(\x1b\[[0-9;]*m|\r)")
LINE_SECONDS = 5
WIDEST = 80  # a longer cell pushes the rest of its own row aside
STYLES = {
    "succeeded": "green",
    "failed": "bold red",
    "upstream_failed": "red",
    "running": "cyan",
    "queued": "yellow",
    "waiting": "yellow",
    "paused": "yellow",
    "cancelled": "magenta",
    "skipped": "dim",
    "pending": "dim",
}


def printable(text: str, *, lines: bool = False) -> str:
    """Spell out control characters, the way JSON does."""
    kept = "\n\t" if lines else ""
    return CONTROL.sub(lambda found: found[0] if found[0] in kept else f"\\u{ord(found[0]):04x}", text)


def when(moment: str | None) -> str:
    return f"{datetime.fromisoformat(moment).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment else ""


def took(item: Mapping[str, Any]) -> str:
    """How long a run, a job or an attempt ran, once it has ended."""
    if not (item["started_at"] and item["finished_at"]):
        return ""
    seconds = (datetime.fromisoformat(item["finished_at"]) - datetime.fromisoformat(item["started_at"])).total_seconds()
    if seconds < 60:
        return f"{seconds:.2f}s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes}m {seconds:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(map(_cell, value))
        case dict():
            return ", ".join(f"{key}={_cell(part)}" for key, part in value.items())
    return printable(" ".join(str(value).splitlines()))


def grid(columns: Iterable[str], rows: Iterable[Iterable[object]]) -> "Text":
    """Aligned lines. rich's Table would fold or cut names, and takes seconds over thousands of rows."""
    from rich.cells import cell_len
    from rich.text import Text

    names = list(columns)
    lines = [[name.upper() for name in names], *([_cell(value) for value in row] for row in rows)]
    widths = [min(max(map(cell_len, column)), WIDEST) for column in zip(*lines, strict=True)]
    text = Text(no_wrap=True, overflow="ellipsis")
    for number, line in enumerate(lines):
        gap = "\n" if number else ""
        for name, cell, width in zip(names, line, widths, strict=True):
            if cell:
                text.append(gap).append(cell, "dim" if not number else STYLES.get(cell) if name == "status" else None)
                gap = ""
            gap += " " * (max(width - cell_len(cell), 0) + 2)
    return text


class Terminal:
    """One output stream. With --json it prints only what is passed as `data`."""

    def __init__(self, stream: OutputWrapper, *, as_json: bool = False) -> None:
        self.stream = stream
        self.as_json = as_json

    @property
    def live(self) -> bool:
        return self.stream.isatty()

    def console(self) -> "Console":
        from rich.console import Console

        return Console(file=self.stream._out)  # type: ignore[arg-type]

    def busy(self, doing: str) -> AbstractContextManager[object]:
        """A spinner, on a terminal, for as long as one long call takes."""
        return self.console().status(doing) if self.live else nullcontext()

    @contextmanager
    def meter(self, doing: str, words: Callable[[int], str]) -> Iterator[Callable[[int], object]]:
        """The spinner of `busy`, with an amount that the caller keeps up to date."""
        with self.busy(doing) as spinner:
            yield lambda amount: spinner and spinner.update(f"{doing}: {words(amount)}")  # type: ignore[attr-defined]

    @contextmanager
    def bar(self, what: str, total: int) -> Iterator[Callable[[int], None]]:
        """Shows how many are done: on a terminal as a bar, and in a log as a line now and then."""
        if self.live:
            from rich.progress import MofNCompleteColumn, Progress

            columns = *Progress.get_default_columns(), MofNCompleteColumn()
            with Progress(*columns, console=self.console(), transient=True) as progress:
                task = progress.add_task(what, total=total)
                yield lambda done: progress.update(task, completed=done)
            return
        said_at = time.monotonic()

        def say(done: int) -> None:
            nonlocal said_at
            if time.monotonic() - said_at > LINE_SECONDS:
                said_at = time.monotonic()
                self.say(f"{done:,} of {total:,}")

        yield say

    def write(self, text: str) -> None:
        self.stream.write(text, style_func=str, ending="")
        self.stream.flush()

    def data(self, data: object) -> None:
        if self.as_json:
            self.write(printable(json.dumps(data, indent=2, ensure_ascii=False), lines=True) + "\n")

    def say(self, line: str, data: object = None) -> None:
        if data is not None:
            self.data(data)
        if not self.as_json:
            self.write(printable(line) + "\n")

    def text(self, text: str) -> None:
        """A log, a diff or a document: exact in a pipe; on a terminal, colours are the only codes that pass."""
        if self.as_json:
            return
        if self.live:
            parts = COLOUR.split(text)
            text = "".join(part if index % 2 else printable(part, lines=True) for index, part in enumerate(parts))
            text += "\x1b[0m" if len(parts) > 1 else ""
        self.write(text)

    def diff(self, text: str) -> None:
        if self.as_json:
            return
        from rich.text import Text

        lines = printable(text, lines=True).split("\n")
        styled = (Text(line, {"+": "green", "-": "red"}.get(line[:1], "dim")) for line in lines)
        self._styled(Text("\n").join(styled))

    def facts(self, facts: Mapping[str, object]) -> None:
        cells = {name: cell for name, value in facts.items() if (cell := _cell(value))}
        width = max(map(len, cells)) + 1
        for name, cell in cells.items():
            self.say(f"{name + ':':{width}} {cell}")

    def table(self, items: list[Any], columns: Mapping[str, Any] | Iterable[str], empty: str) -> None:
        """List `items`. A column is a key of theirs, or a title with a function of the item."""
        self.data(items)
        self.rows(items, columns, empty)

    def rows(self, items: list[Any], columns: Mapping[str, Any] | Iterable[str], empty: str = "") -> None:
        if self.as_json:
            return
        if not items:
            self.say(empty)
            return
        getters = columns if isinstance(columns, Mapping) else {name.replace("_", " "): name for name in columns}
        rows = ([item[get] if isinstance(get, str) else get(item) for get in getters.values()] for item in items)
        self.grid(getters, rows)

    def grid(self, columns: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
        self._styled(grid(columns, rows))

    def _styled(self, text: "Text") -> None:
        if self.live:
            self.console().print(text, soft_wrap=True)
        else:
            self.write(text.plain + "\n")
