"""Moving in from another system: importing its files, running in shadow, and the cut-over."""

import base64
from datetime import datetime
from typing import Annotated

from ninja import Query, Router
from pydantic import Field

from console.api import deploys, paging
from console.api.intake import Token
from console.api.paging import Paging
from console.api.places import PROJECT, Project
from console.api.shapes import Answer, Body, Call, Page
from hyperdrive.errors import Refused
from hyperdrive.workspaces import access, places
from sensors import shadow
from workflows import importing
from workflows.deploy import MAX_FILES_BYTES
from workflows.formats.report import Level
from workflows.formats.sources import Source

router = Router(tags=["moving in"])


class Import(deploys.Deployment):
    sources: dict[str, str] = Field(min_length=1, description="Each file or zip in Base64, by its name")
    files: dict[str, str] = Field({}, description="Hyperdrive's own documents, to be applied with them")
    workspace: str = Field("default", description="Where project labels become projects")
    zone: str | None = Field(None, description="Of schedules; by default the installation's")
    active: bool = Field(False, description="What was active is active here")
    shadow: bool = Field(False, description="The same, with the projects in shadow")
    group_prefix: str | None = Field(None, description="Of the Kafka consumer groups, up to the sensor's id")


class Note(Answer):
    level: Level
    text: str
    subjects: list[str]


class Imported(deploys.Applied):
    report: list[Note]


class CutOver(Body):
    force: bool = Field(False, description="A Kafka sensor whose group gives no offsets keeps its own")


class Live(Answer):
    offsets_taken: int = Field(description="How many Kafka sensors go on from their old group's offsets")


class Record(Answer):
    workflow: str
    sensor: str
    key: str
    created_at: datetime


@router.post("/import", response=Imported, auth=Token(MAX_FILES_BYTES))
def import_files(request: Call, body: Import) -> object:
    """hyperdrive-trigger exports, Azkaban projects and flows.xml, told by their content. All or none."""
    sources = (Source.of(name, _decoded(name, text)) for name, text in body.sources.items())
    given = body.model_dump(exclude={"sources", "draft"})
    imported = importing.apply(request.auth, sources, **given, release=not body.draft)
    return {"changes": deploys.shown(imported.changes), "report": imported.notes}


def _decoded(name: str, text: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise Refused(f"The source {name} is not valid Base64.") from None


@router.post(f"{PROJECT}/shadow", response=Project)
def start_shadow(request: Call, workspace: str, name: str, body: Body) -> object:
    """Its sensors record what they would start, and nothing runs."""
    return places.set_shadow(request.auth, access.find_project(request.auth, f"{workspace}/{name}"), True)


@router.get(f"{PROJECT}/shadow", response=Page[Record])
def list_shadow(request: Call, workspace: str, name: str, query: Annotated[Paging, Query()]) -> object:
    """What its sensors would have started, newest first."""
    project = access.find_project(request.auth, f"{workspace}/{name}")
    triggers, cursor = paging.page_by("-id", shadow.triggers(request.auth, project), query)
    records = [
        Record(workflow=sensor.workflow.path, sensor=sensor.name, key=trigger.key, created_at=trigger.created_at)
        for trigger, sensor in shadow.with_sensors(triggers)
    ]
    return {"items": records, "next": cursor}


@router.post(f"{PROJECT}/cut-over", response=Live)
def cut_over(request: Call, workspace: str, name: str, body: CutOver) -> object:
    """Ends the shadow, once the old system has stopped."""
    project = access.find_project(request.auth, f"{workspace}/{name}")
    return {"offsets_taken": shadow.cut_over(request.auth, project, force=body.force)}
