"""Definitions as files: applying a set of them, and exporting a project."""

from typing import Annotated

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field

from console import downloads
from console.api.intake import Token
from console.api.shapes import Answer, Body, Call, text_schema
from console.api.versions import Diff
from workflows import deploy, downloading
from workflows.deploy import MAX_FILES_BYTES

router = Router(tags=["deploys"])

YAML = "application/yaml"

Everything = Annotated[bool, Query(description="Also the project's variables, connections and the like")]
Format = Annotated[downloading.Format, Query(description="A zip of the documents, or another system's format")]


class Deployment(Body):
    files: dict[str, str] = Field(
        description="The text of each file, by its name. A project file is a document of the kind `file`"
    )
    project: str | None = Field(None, min_length=1, description="WS/PROJECT, in place of the documents' own")
    values: str | None = Field(None, description="The text of a values file")
    message: str = ""
    commit: str = Field("", description="A label, such as a git commit")
    prune: bool = Field(False, description="Delete what the projects have and the files do not")
    draft: bool = Field(False, description="Save drafts, and release nothing")
    dry_run: bool = Field(False, description="Change nothing, and give each change's diff")


class Change(Answer):
    kind: str
    path: str
    action: deploy.Action
    version: int | None
    diff: Diff | None


class Applied(Answer):
    changes: list[Change]


@router.post("/apply", response=Applied, auth=Token(MAX_FILES_BYTES))
def apply(request: Call, body: Deployment) -> object:
    """All or none."""
    changes = deploy.apply(request.auth, **body.model_dump(exclude={"draft"}), release=not body.draft)
    return {"changes": shown(changes)}


def shown(changes: list[deploy.Change]) -> list[dict[str, object]]:
    return [vars(change) | {"diff": change.diff and Diff.of(change.diff)} for change in changes]


@router.get("/export/{workspace}/{project}", openapi_extra=text_schema(YAML))
def export_project(
    request: Call, workspace: str, project: str, everything: Everything = False, format: Format = "yaml"
) -> HttpResponse:
    """YAML that `apply` takes back unchanged."""
    return _attachment(downloading.export(request.auth, f"{workspace}/{project}", format, everything=everything))


@router.get("/export/{workspace}/{project}/{name}", openapi_extra=text_schema(YAML))
def export_workflow(
    request: Call, workspace: str, project: str, name: str, everything: Everything = False, format: Format = "yaml"
) -> HttpResponse:
    """One workflow, with its project files and the templates and components that it uses."""
    return _attachment(downloading.export(request.auth, f"{workspace}/{project}/{name}", format, everything=everything))


def _attachment(download: downloading.Download) -> HttpResponse:
    return downloads.whole(download.content, download.name, download.media_type)
