"""A project's job templates and components, as a workflow that uses them is read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from hyperdrive.errors import Refused
from hyperdrive.workspaces.models import Project
from workflows.models import Component, Template, Version
from workflows.spec import components, expanding, parsing, reading
from workflows.spec.fields import quote, suggest


class Stored(Mapping[str, expanding.Component]):
    """Each is fetched when it is asked for."""

    def __init__(self, rows: QuerySet[Component]) -> None:
        self._versions = dict(rows.values_list("name", Coalesce("version", "draft")))
        self._fetched: dict[str, expanding.Component] = {}

    def __getitem__(self, name: str) -> expanding.Component:
        if name not in self._fetched:
            version = Version.objects.values_list("number", "source").get(pk=self._versions[name])
            self._fetched[name] = _parsed(name, *version)
        return self._fetched[name]

    def __contains__(self, name: object) -> bool:
        return name in self._versions

    def __iter__(self) -> Iterator[str]:
        return iter(self._versions)

    def __len__(self) -> int:
        return len(self._versions)


@lru_cache(maxsize=32)
def _parsed(name: str, number: int, source: str) -> expanding.Component:
    return reading.usable(parsing.parse_one(source, f"the component {name} (version {number})"))


def released(project: Project) -> QuerySet[Component]:
    return Component.objects.filter(project=project, deleted_at=None, version__isnull=False)


@dataclass
class Shelf:
    """Each part is fetched once, so one shelf serves many workflows while no template or component changes.

    A `draft` may also use those that await their first release, so that both can be reviewed together, and
    connections that are yet to be made.
    """

    project: Project
    draft: bool = False

    @cached_property
    def templates(self) -> dict[str, Any]:
        return dict(Template.objects.filter(**self._usable).values_list("name", "job"))

    def expansion(self) -> expanding.Expansion:
        return expanding.Expansion(self._components, self._connections)

    @property
    def _usable(self) -> dict[str, Any]:
        return {"project": self.project, "deleted_at": None} | ({} if self.draft else {"version__isnull": False})

    @cached_property
    def _components(self) -> Stored:
        return Stored(Component.objects.filter(**self._usable))

    @cached_property
    def _connections(self) -> dict[str, str] | None:
        from hyperdrive.workspaces import connections  # with every connector, which few commands need

        if self.draft:
            return None
        return {name: row.kind for name, row in connections.store.reachable(self.project.pk).items()}


def require_sound(component: Component) -> None:
    """Those that it includes exist, and none of them leads back to it."""
    nested = dict(released(component.project).values_list("name", "nested"))
    for name in component.nested:
        if name not in nested:
            lack = f"includes {quote(name)}, which the project does not have{suggest(name, nested)}"
            raise Refused(f"The component {component.path} {lack}")
    if cause := components.loop_from(component.name, nested):
        raise Refused(f"In {component.project.path}, {cause}")
