"""The workbench's browsers of databases and files. Names go in the query, since they may hold any character."""

import io
from datetime import datetime
from typing import Annotated, Literal

from django.http import HttpResponseBase
from ninja import Query, Router, Status
from pydantic import Field

from console import downloads
from console.api import intake
from console.api.shapes import Answer, Body, Call, Items, Page, text_schema
from hyperdrive import cells
from hyperdrive.workspaces import access
from hyperdrive.workspaces.models import Project
from workbench.browsing import databases
from workbench.browsing.files import Files

router = Router(tags=["workbench"])

DATABASE = "/databases/{workspace}/{project}/{name}"
FILES = "/folders/{workspace}/{project}/{name}"
LARGEST_UPLOAD = 64 * intake.MIB

Schema = Annotated[str, Query(alias="schema")]
Text = Annotated[str, Query()]


class TableEntry(Answer):
    name: str
    view: bool


class Column(Answer):
    name: str
    type: str
    nullable: bool
    comment: str


class Table(Answer):
    view: bool
    columns: list[Column]
    partitions: list[str]
    statements: dict[str, str] = Field(description="To `query`, `create` and `drop` it")


class Rows(Answer):
    columns: list[str]
    rows: list[list[bool | int | float | str | None]]


class FileEntry(Answer):
    name: str
    kind: Literal["folder", "file", "other"]
    size: int
    modified: datetime | None


class NewFolder(Body):
    path: str


class Rename(NewFolder):
    to: str


def _project(request: Call, workspace: str, project: str) -> Project:
    return access.find_project(request.auth, f"{workspace}/{project}")


def _files(request: Call, workspace: str, project: str, name: str) -> Files:
    return Files(request.auth, _project(request, workspace, project), name)


@router.get(f"{DATABASE}/schemas", response=Items[str])
def list_schemas(request: Call, workspace: str, project: str, name: str) -> Items[str]:
    return Items[str](items=databases.schemas(request.auth, _project(request, workspace, project), name))


@router.get(f"{DATABASE}/tables", response=Page[TableEntry])
def list_tables(
    request: Call, workspace: str, project: str, name: str, within: Schema, search: Text = "", cursor: Text = ""
) -> Page[TableEntry]:
    found, after = databases.tables(request.auth, _project(request, workspace, project), name, within, search, cursor)
    return Page[TableEntry](items=list(map(TableEntry.model_validate, found)), next=after)


@router.get(f"{DATABASE}/table", response=Table)
def describe_table(request: Call, workspace: str, project: str, name: str, within: Schema, table: Text) -> Table:
    place = _project(request, workspace, project)
    return Table.model_validate(databases.describe(request.auth, place, name, within, table))


@router.get(f"{DATABASE}/rows", response=Rows)
def preview_table(request: Call, workspace: str, project: str, name: str, within: Schema, table: Text) -> Rows:
    """Its first 100."""
    columns, rows = databases.preview(request.auth, _project(request, workspace, project), name, within, table)
    return Rows(columns=columns, rows=[list(map(cells.plain, row)) for row in rows])


@router.get(FILES, response=Page[FileEntry])
def list_files(
    request: Call, workspace: str, project: str, name: str, path: Text = "", start: Text = "", cursor: Text = ""
) -> Page[FileEntry]:
    """One folder, by name. `start` keeps those whose names begin with it."""
    found, following = _files(request, workspace, project, name).page(path, start, cursor)
    return Page[FileEntry](items=list(map(FileEntry.model_validate, found)), next=following)


@router.get(f"{FILES}/file", openapi_extra=text_schema("application/octet-stream"))
def download_file(request: Call, workspace: str, project: str, name: str, path: Text) -> HttpResponseBase:
    return downloads.file(_files(request, workspace, project, name).download(path), path)


@router.put(f"{FILES}/file", response={204: None}, auth=intake.Token(LARGEST_UPLOAD))
def upload_file(
    request: Call, workspace: str, project: str, name: str, path: Text, replace: Annotated[bool, Query()] = False
) -> Status[None]:
    """The body is the file, of up to 64 MiB."""
    _files(request, workspace, project, name).upload(path, io.BytesIO(request.body), replace=replace)
    return Status(204, None)


@router.delete(f"{FILES}/file", response={204: None})
def delete_file(request: Call, workspace: str, project: str, name: str, path: Text) -> Status[None]:
    """A file, or an empty folder."""
    _files(request, workspace, project, name).delete(path)
    return Status(204, None)


@router.post(f"{FILES}/folder", response={204: None})
def make_folder(request: Call, workspace: str, project: str, name: str, body: NewFolder) -> Status[None]:
    _files(request, workspace, project, name).make_folder(body.path)
    return Status(204, None)


@router.post(f"{FILES}/rename", response={204: None})
def rename_file(request: Call, workspace: str, project: str, name: str, body: Rename) -> Status[None]:
    _files(request, workspace, project, name).rename(body.path, body.to)
    return Status(204, None)
