"""Applies a set of files: all of it, or none."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

from django.contrib.auth.models import User
from django.db import connection, transaction

from hyperdrive import rows
from hyperdrive.errors import Refused
from hyperdrive.workspaces import access, audit
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from hyperdrive.workspaces.models.places import Place
from workflows import (
    components,
    definitions,
    history,
    job_templates,
    kinds,
    library,
    locks,
    notification_rules,
    releasing,
    saving,
)
from workflows.catalog import Catalog
from workflows.models import Component, Definition, Template
from workflows.saving import Options
from workflows.spec import bundle, diffs, reading, writing
from workflows.spec.bundle import Item
from workflows.spec.diffs import Diff
from workflows.spec.problems import MAX_PROBLEMS, Invalid, Problem

CATALOGS: dict[str, Catalog[Any]] = {
    "workflow": definitions.catalog,
    "component": components.catalog,
    "template": job_templates.catalog,
    "rule": notification_rules.catalog,
}
HELD_AT_ONCE = 200

Action = Literal["created", "changed", "unchanged", "deleted"]
MAX_FILES_BYTES = 64 * 2**20  # of one request that applies or imports files


@dataclass(frozen=True)
class Change:
    kind: str
    path: str
    action: Action
    version: int | None = None  # of a workflow or a template
    diff: Diff | None = None  # in a dry run


def apply(
    user: User,
    files: Mapping[str, str],
    project: Project | str | None = None,
    dry_run: bool = False,
    *,
    prune: bool = False,
    values: str | None = None,
    message: str = "",
    commit: str = "",
    release: bool = True,
) -> list[Change]:
    """`files` has the text of each file by its name, and `values` is the text of a values file.

    A dry run does everything and rolls it back, so it meets exactly the refusals that the real one would.
    Without `release`, workflows and templates become drafts, and other documents are only checked.
    """
    if prune and not release:
        raise Refused("Pruning deletes what is live, so it cannot go with drafts.")
    if isinstance(project, str):
        project = access.find_project(user, project)
    items = bundle.load(files, project.path if project else None, values)
    deployment = Deployment(user, Options(message, commit, release, deployed=True), dry_run)
    deployment.find_places(items)
    with locks.editing(each.pk for each in deployment.projects):
        with rows.in_bulk():
            deployment.save(items)
        if prune:
            deployment.prune(items)
        releasing.rebuild(user, deployment.shared, deployment.released if deployment.shared else ())
        if prune:  # only now is it known what the workflows still use
            deployment.prune_others(items)
        deployment.record()
        transaction.set_rollback(dry_run)
    return deployment.changes


@dataclass
class Deployment:
    user: User
    options: Options
    dry_run: bool
    places: dict[str, Place] = field(default_factory=dict)
    savers: dict[tuple[str, Project], saving.Saver[Any]] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    shared: list[Definition] = field(default_factory=list)  # the templates and components that have changed
    released: list[int] = field(default_factory=list)  # workflows, which come after those

    @property
    def projects(self) -> list[Project]:
        return [place for place in self.places.values() if isinstance(place, Project)]

    def find_places(self, items: list[Item]) -> None:
        for item in items:
            if item.place not in self.places:
                if not item.place:
                    raise Invalid(bundle.check(items))
                with self._blaming(item, "project"):
                    self.places[item.place] = access.find_place(self.user, item.place)
        self._stop_at_problems(items)

    def save(self, items: list[Item]) -> None:
        for (kind, place), group in groupby(items, lambda item: (item.kind, item.place)):
            if kind in CATALOGS:
                self._save_definitions(kind, self.places[place], list(group))
            else:
                self._save_others(kind, self.places[place], list(group))
            if kind != "workflow":  # what relies on a refused document would only add noise
                self._stop_at_problems(items)
        self._stop_at_problems([])

    def prune(self, items: list[Item]) -> None:
        kept = {(item.kind, item.place, item.name) for item in items}
        for project in self.projects:
            for kind, catalog in CATALOGS.items():
                for row in catalog.visible(self.user).filter(project=project).order_by("name"):
                    if (kind, project.path, row.name) not in kept:
                        catalog.delete(self.user, row, deployed=True)
                        diff = history.compare(row.head, None) if self.dry_run else None
                        self.changes.append(Change(kind, row.path, "deleted", diff=diff))
            for component in library.released(project).exclude(nested=[]):
                library.require_sound(component)

    def prune_others(self, items: list[Item]) -> None:
        kept = {(item.kind, item.place, item.name) for item in items}
        for project in self.projects:
            # They have no history to come back from, so they go only where files are their one source.
            if project.managed_from_git:
                self._prune_others(project, kept)

    def record(self) -> None:
        """One entry for each place that changed, since a deletion or a variable has no version to carry the label."""
        labels = {"commit": self.options.commit, "message": self.options.message, "draft": not self.options.release}
        for path, place in self.places.items():
            own = (change for change in self.changes if change.path.rpartition("/")[0] == path)
            if counts := Counter(change.action for change in own if change.action != "unchanged"):
                detail = {key: value for key, value in (labels | counts).items() if value}
                audit.record_at(self.user, "deploy.apply", path, place, detail)

    def _save_definitions(self, kind: str, project: Place, items: list[Item]) -> None:
        assert isinstance(project, Project)
        if (kind, project) not in self.savers:
            with self._blaming(items[0]):  # a refusal here is one of rights or state, and so ends the deployment
                self.savers[kind, project] = saving.Saver(self.user, CATALOGS[kind].model, project, self.options)
        saver = self.savers[kind, project]
        for start in range(0, len(items), HELD_AT_ONCE):
            saver.hold(item.entry for item in items[start : start + HELD_AT_ONCE])
            for item in items[start : start + HELD_AT_ONCE]:
                with self._blaming(item):
                    self._note_saved(item, saver.save(item.entry, item.files))

    def _note_saved(self, item: Item, saved: saving.Saved[Any]) -> None:
        if saved.changed and self.options.release and isinstance(saved.definition, Template | Component):
            self.shared.append(saved.definition)
        elif saved.changed and self.options.release and item.kind == "workflow":
            self.released.append(saved.definition.pk)
        action: Action = "created" if saved.created else "changed" if saved.changed else "unchanged"
        diff = history.compare(saved.previous, saved.version) if self.dry_run and saved.changed else None
        self.changes.append(Change(item.kind, saved.definition.path, action, saved.version.number, diff))

    def _save_others(self, kind: str, place: Place, items: list[Item]) -> None:
        keeper = kinds.keepers()[kind]
        before = keeper.documents(self.user, place)
        for item in items:
            with self._blaming(item):
                document = reading.other(item.entry, bundle.KINDS[kind])
                if self.options.release:
                    keeper.save(self.user, place, document)
        if self.options.release and not self.problems:
            after = keeper.documents(self.user, place)
            for name in (str(item.name) for item in items):
                self._note(kind, f"{place.path}/{name}", before.get(name), after[name])

    def _prune_others(self, project: Project, kept: set[tuple[str, str, str | None]]) -> None:
        access.require(self.user, project, Role.RELEASER)
        for kind, keeper in kinds.keepers().items():
            if not keeper.delete:
                continue
            for name, fields in keeper.documents(self.user, project).items():
                if (kind, project.path, name) not in kept:
                    keeper.delete(self.user, project, name)
                    self._note(kind, f"{project.path}/{name}", fields, None)

    def _note(self, kind: str, path: str, old: dict[str, Any] | None, new: dict[str, Any] | None) -> None:
        action: Action = "created" if old is None else "deleted" if new is None else "changed"
        if old == new:
            self.changes.append(Change(kind, path, "unchanged"))
        elif self.dry_run:
            texts = (writing.dump(fields) if fields else "" for fields in (old, new))
            diff = Diff(diffs.by_meaning(old or {}, new or {}), diffs.side_by_side(next(texts), next(texts)))
            self.changes.append(Change(kind, path, action, diff=diff))
        else:
            self.changes.append(Change(kind, path, action))

    @contextmanager
    def _blaming(self, item: Item, *path: str) -> Iterator[None]:
        """Gathers what is wrong with a document and goes on. A refusal of rights or state ends the deployment."""
        try:
            yield
        except Refused as refusal:
            found = refusal.problems if isinstance(refusal, Invalid) else [item.entry.problem(path, str(refusal))]
            if refusal.status != Invalid.status:
                refusal.args = ("\n".join(map(str, found)),)
                raise
            self.problems += found
            if len(self.problems) > MAX_PROBLEMS or connection.needs_rollback:
                self._stop_at_problems([])

    def _stop_at_problems(self, unchecked: list[Item]) -> None:
        if self.problems:
            raise Invalid([*self.problems, *bundle.check(unchecked)])
