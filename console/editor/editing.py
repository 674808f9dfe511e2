"""Checking, saving, releasing and merging the editor's text."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.template.loader import render_to_string
from django.urls import reverse

from console import fields
from console.editor import layouts, schema
from console.pages import Request, done
from hyperdrive.errors import Conflict, Forbidden
from hyperdrive.workspaces import access, rules
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from sensors import previews, samples
from workflows import drafts, history, releasing
from workflows.catalog import Catalog
from workflows.models import Definition, Workflow
from workflows.spec import merging, parsing, reading
from workflows.spec.document import Document
from workflows.spec.parsing import Entry
from workflows.spec.problems import Invalid, Problem

Answer = dict[str, Any]


@dataclass
class Edition:
    """One call from the editor of someone who may edit in `project`. `row` is None until the first save."""

    request: Request
    catalog: Catalog[Any]
    project: Project
    row: Definition | None

    @property
    def source(self) -> str:
        return self.request.POST.get("source", "")

    @property
    def name(self) -> str | None:
        return self.row.name if self.row else None

    @property
    def base(self) -> int:
        return fields.whole(self.request.POST.get("base", ""), "The version that was edited") if self.row else 0

    @cached_property
    def entry(self) -> Entry:
        return self.catalog.entry(self.project, self.source, self.name)

    def draft(self, *, release: bool = False) -> drafts.Draft:
        return drafts.check(self.catalog, self.project, self.entry, self.row, release=release)

    def dialog(self, template: str, **context: Any) -> str:
        return render_to_string(f"console/editor/{template}.html", context | {"definition": self.row}, self.request)


def state(row: Definition | None) -> Answer:
    """The version that the editor goes on from."""
    return {"base": row.head.number if row else 0, "live": row.version.number if row and row.version else None}


def about_project(edition: Edition) -> Answer:
    user, project = edition.request.user, edition.project
    return {"names": schema.names(user, project), "may_release": access.allows(user, project, Role.RELEASER)}


def check(edition: Edition) -> Answer:
    user, project, row = edition.request.user, edition.project, edition.row
    problems: list[Problem] = []
    previewed: list[previews.Preview | None] = []
    try:
        previewed = previews.of_sensors(user, project, edition.entry.data.get("sensors"))
        if not row and (taken := _taken(edition)):
            problems.append(taken)
        draft = edition.draft()
        if not draft.version.pk:
            releasing.require_host_access(user, project, draft.read)
    except Invalid as invalid:
        problems += invalid.problems
    except Forbidden as refusal:
        problems.append(Problem("", None, "", str(refusal)))
    newer = row.head if row and row.head.number != edition.base else None
    return {
        "problems": list(map(_placed, problems)),
        "previews": [preview and _shown(preview) for preview in previewed],
        "newer": newer and {"number": newer.number, "author": newer.author},
    }


def _taken(edition: Edition) -> Problem | None:
    name, model = reading.name_of(edition.entry), edition.catalog.model
    if name and model.objects.filter(project=edition.project, name=name, deleted_at=None).exists():
        return edition.entry.problem(("name",), f"there is already a {model.kind} {edition.project.path}/{name}")
    return None


def _placed(problem: Problem) -> Answer:
    """A field that is missing has no line, but it has a place in its form."""
    missing = re.fullmatch(r"(\w+) is missing", problem.cause)
    at = [*problem.at, *(missing.groups() if missing else ())]
    return {"at": at, "line": problem.line, "path": problem.path, "cause": problem.cause}


def _shown(preview: previews.Preview) -> Answer:
    fires = render_to_string("sensors/fires.html", {"fires": preview.fires}) if preview.zone else ""
    return {"words": preview.words, "fires": fires, "sampled": preview.kind in samples.KINDS}


def sample(edition: Edition) -> Answer:
    """What one of its sensors matches now."""
    sensors, at = edition.entry.data.get("sensors"), fields.whole(edition.request.POST.get("at", ""), "The sensor")
    written = sensors[at] if isinstance(sensors, list) and 0 <= at < len(sensors) else None
    found = samples.take(edition.request.user, edition.project, written)
    return {"html": render_to_string("sensors/sample.html", {"sample": found})}


def save(edition: Edition) -> Answer:
    request, release = edition.request, "release" in edition.request.POST
    moved = layouts.parse(request.POST.get("places", "{}"))
    message = request.POST.get("message", "")
    saved = edition.catalog.save(
        request.user, edition.project, edition.source, message, name=edition.name, base=edition.base, release=release
    )
    row = saved.definition
    layouts.store(row, moved, edition.entry.data.get("jobs"))
    if saved.changed:
        said = f"{'Released' if release else 'Saved as a draft:'} version {saved.version.number}."
    else:
        said = "Saved the layout." if moved else "Nothing has changed in what it says."
    if release:
        return {"go": done(request, said, reverse(row.kind, args=[row.path]))}
    return state(row) | {"said": said, "address": reverse(f"{row.kind}_edit", args=[row.path]), "name": row.name}


def review(edition: Edition) -> Answer:
    """What releasing the text would change, for the releaser to confirm."""
    user, project, row = edition.request.user, edition.project, edition.row
    access.require(user, project, Role.RELEASER)
    draft = edition.draft(release=True)
    live = row.version if row else None
    if row and draft.version == live and not row.draft:
        raise Conflict(f"There is nothing to release: this says the same as version {row.head.number}, which is live.")
    if draft.version != live:
        rules.require_other_releaser(user, project, draft.author(user.get_username()))
    document = draft.read.document
    sensors = []
    if isinstance(document, Document) and (row if isinstance(row, Workflow) else document).active:
        sensors = [sensor.describe() for sensor in document.sensors]
    diff = history.compare(live, draft.version)
    return {"dialog": edition.dialog("release", name=document.name, diff=diff, version=draft.version, sensors=sensors)}


def merge(edition: Edition) -> Answer:
    """The text joined with what someone else has saved since it was opened. Nothing is stored."""
    if not (row := edition.row):
        raise Conflict("Nobody else can have changed what has never been saved.")
    base = history.find(edition.request.user, row, edition.base)
    parsing.check_size(edition.source, "", None)
    pieces = merging.merge(base.source, edition.source, row.head.source)
    clashes = [(at, piece) for at, piece in enumerate(pieces) if isinstance(piece, merging.Clash)]
    dialog = edition.dialog("merge", latest=row.head, diff=history.compare(base, row.head), clashes=clashes)
    return state(row) | {"dialog": dialog, "pieces": pieces, "theirs": row.head.source, "places": layouts.load(row)}
