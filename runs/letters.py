"""The message of an `email` job: its texts filled in, and its tables, files and pictures gathered."""

import mimetypes
import os
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from email.message import EmailMessage
from email.utils import make_msgid
from itertools import islice
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from hyperdrive import cells, sheets
from hyperdrive.connectors import mail
from runs.executors import Context
from runs.models import JobRun
from runs.processes.child import identity
from runs.tables import reading
from workflows.spec import names
from workflows.spec.fields import CONTROL
from workflows.spec.jobs.people import MAX_RECIPIENTS, EmailJob

MAX_BYTES = 20 * 2**20
ROWS_SHOWN = 50
LONGEST_CELL = 200
READ_SECONDS = 60


@dataclass(frozen=True)
class Letter:
    to: list[str]
    cc: list[str]
    bcc: list[str]
    subject: str
    text: str
    links: dict[str, str]
    tables: tuple[str, ...]
    files: list[str]
    pictures: list[str]

    @property
    def recipients(self) -> list[str]:
        return list(dict.fromkeys([*self.to, *self.cc, *self.bcc]))

    def summary(self) -> str:
        """What an approver reads."""
        lists = {
            "To": self.to, "Cc": self.cc, "Bcc": self.bcc, "Tables of": self.tables, "Files": self.files,
            "Pictures": self.pictures, "Links": list(self.links.values()), "Subject": [self.subject],
        }  # fmt: skip
        lines = (CONTROL.sub(" ", f"{label}: {', '.join(values)}") for label, values in lists.items() if values)
        return "\n".join([*lines, "", self.text]).rstrip()


class Part(NamedTuple):
    name: str
    data: bytes


def fill(job: EmailJob, values: names.Values) -> Letter:
    def listed(texts: Iterable[str]) -> list[str]:
        return [address for text in texts for address in mail.addresses(values.fill(text))]

    letter = Letter(
        listed(job.to),
        listed(job.cc),
        listed(job.bcc),
        values.fill(job.subject),
        values.fill(job.text),
        {label: values.fill(url) for label, url in job.links.items()},
        job.tables,
        [_path(text, values.fill(text), job) for text in job.files],
        [_path(text, values.fill(text), job) for text in job.pictures],
    )
    if not 0 < len(letter.recipients) <= MAX_RECIPIENTS:
        raise ValueError(f"An e-mail has 1 to {MAX_RECIPIENTS} recipients, and this one has {len(letter.recipients)}")
    return letter


def build(letter: Letter, context: Context) -> EmailMessage:
    budget = _Budget()
    tables, sheets_of_tables = context.patiently(lambda: _tables(letter, context))
    files = [*map(budget.spend, sheets_of_tables), *(budget.spend(_read(path, context)) for path in letter.files)]
    pictures = {make_msgid(domain="hyperdrive.invalid"): budget.spend(_read(path, context)) for path in letter.pictures}

    shown = {"letter": letter, "links": list(letter.links.items()), "tables": tables}
    shown |= {"pictures": [(key.strip("<>"), picture.name) for key, picture in pictures.items()]}
    text = "\n\n".join(filter(None, [letter.text, *(f"{label}: {url}" for label, url in letter.links.items())]))
    text += "".join(f"\n\nThe result of {table['job']} is attached as {table['file']}." for table in tables)
    html = render_to_string("mail/letter.html", shown) if tables or pictures or letter.links else ""
    message = mail.compose(letter.subject, text, html, letter.to, letter.cc)
    for key, picture in pictures.items():
        if (kind := _type(picture.name))[0] != "image":
            raise ValueError(f"{picture.name} is not a picture, by its name; attach it under files")
        body: Any = message.get_body(("related", "html"))
        body.add_related(picture.data, *kind, cid=key, filename=picture.name, disposition="inline")
    for file in files:
        maintype, subtype = _type(file.name)
        message.add_attachment(file.data, maintype=maintype, subtype=subtype, filename=file.name)
    return message


class _Budget:
    left = MAX_BYTES

    def spend(self, part: Part) -> Part:
        self.left -= len(part.data)
        if self.left < 0:
            raise ValueError(f"With {part.name}, the attachments pass {MAX_BYTES >> 20} MiB, the most for an e-mail")
        return Part(CONTROL.sub(" ", part.name).replace("=?", "=_"), part.data)


def _path(written: str, path: str, job: EmailJob) -> str:
    """A value may complete a path, but not lead out of the folder that its author wrote."""
    if ".." in PurePosixPath(path).parts:
        raise ValueError(f"The path {path!r} cannot hold '..'")
    if path.startswith("/") and not (written.startswith("/") or names.REFERENCE.match(written)):
        raise ValueError(f"The path {path!r} was written as that of a project file")
    return path


def _read(path: str, context: Context) -> Part:
    name = PurePosixPath(path).name
    if not path.startswith("/"):
        if not (file := context.files().get(os.path.normpath(path))):
            raise ValueError(f"The workflow has no project file {path!r}. A file on the host needs an absolute path")
        return Part(name, file.content)
    try:
        # As the project's OS user, so that a job attaches only what it could read.
        done = subprocess.run(
            ["head", "-c", str(MAX_BYTES + 1), "--", path],
            stdin=subprocess.DEVNULL, capture_output=True, timeout=READ_SECONDS, env={"PATH": os.defpath},
            check=False, **identity(context.os_user),
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        raise ValueError(f"{path} could not be read within {READ_SECONDS} s") from None
    if done.returncode:
        raise ValueError(f"{path} cannot be read: {done.stderr.decode(errors='replace').rpartition(': ')[2].strip()}")
    return Part(name, done.stdout)


def _tables(letter: Letter, context: Context) -> tuple[list[dict[str, Any]], list[Part]]:
    shown, parts = [], []
    for name in letter.tables:
        job = JobRun.objects.get(run=int(context.values.run_id), name=name, item=0)
        if not (found := reading.of_job(job)):
            raise ValueError(f"The job {name}, whose status is {job.status}, has left no result table to send")
        table = found[-1]
        rows = [[cells.text(cell)[:LONGEST_CELL] for cell in row] for row in islice(reading.rows(table), ROWS_SHOWN)]
        shown.append({"job": name, "file": f"{name}.csv", "table": table, "rows": rows})
        parts.append(
            Part(f"{name}.csv", b"".join(_capped(sheets.FORMATS["csv"].write(table.columns, reading.rows(table)))))
        )
    return shown, parts


def _capped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Enough to tell that it is too large."""
    size = 0
    for piece in pieces:
        yield piece
        if (size := size + len(piece)) > MAX_BYTES:
            return


def _type(name: str) -> tuple[str, str]:
    kind, packing = mimetypes.guess_type(name)
    known = kind and not packing and not kind.startswith(("message/", "multipart/"))
    maintype, _, subtype = (kind if kind and known else "application/octet-stream").partition("/")
    return maintype, subtype
