"""Answers that a browser saves as files, from the pages and the API alike."""

from collections.abc import Iterable
from typing import IO, TypeVar

from django.http import FileResponse, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from hyperdrive import sheets

R = TypeVar("R", bound=HttpResponseBase)

# What users stored never comes as its own type, or a page among their files would run as the console's.
OPAQUE = "application/octet-stream"


def named(response: R, name: str) -> R:
    printable = "".join(each if each.isprintable() else "_" for each in name)
    response["Content-Disposition"] = content_disposition_header(True, printable) or ""
    return response


def whole(content: bytes | str, name: str, media_type: str = OPAQUE) -> HttpResponse:
    return named(HttpResponse(content, media_type), name)


def text(lines: Iterable[str], name: str, media_type: str = "text/plain") -> StreamingHttpResponse:
    return named(StreamingHttpResponse(lines, f"{media_type}; charset=utf-8"), name)


def sheet(content: Iterable[bytes], stem: str, form: str) -> StreamingHttpResponse:
    return named(StreamingHttpResponse(content, sheets.FORMATS[form].media_type), f"{stem}.{form}")


def file(opened: IO[bytes], path: str) -> FileResponse:
    response = FileResponse(opened, content_type=OPAQUE)
    response.block_size = 2**18
    return named(response, path.rstrip("/").rpartition("/")[2])
