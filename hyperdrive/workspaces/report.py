"""Who can do what: each user's role on each workspace and project, and where it comes from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Count, Q
from django.utils import timezone

from hyperdrive import sheets
from hyperdrive.errors import Forbidden
from hyperdrive.workspaces import access, accounts, audit
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Membership, Project, Workspace
from hyperdrive.workspaces.models.places import Place

EVERYWHERE = "*"


@dataclass(frozen=True)
class Right:
    place: str  # "ws", "ws/project", or "*" for an administrator
    username: str
    kind: str  # local, directory or service
    role: Role
    through: tuple[str, ...]  # each grant that applies, the highest first
    tokens: int  # how many of the user's API tokens work


def rights(user: User, place: Place | None = None) -> list[Right]:
    """For the places that the user administers. Inactive users hold nothing and are left out."""
    places = _places(user, place)
    now = timezone.now()
    working = Q(tokens__revoked_at=None) & (Q(tokens__expires_at=None) | Q(tokens__expires_at__gt=now))
    people = {
        person.pk: person
        for person in User.objects.filter(is_active=True)
        .exclude(directory_account__present=False)
        .select_related("directory_account", "service_account")
        .annotate(working_tokens=Count("tokens", filter=working))
    }
    in_group: dict[int | None, list[int]] = defaultdict(list)
    for group_id, user_id in User.groups.through.objects.values_list("group_id", "user_id"):
        in_group[group_id].append(user_id)
    granted: dict[Place, list[Membership]] = defaultdict(list)
    for membership in Membership.objects.select_related("group", "workspace", "project__workspace"):
        granted[membership.place].append(membership)

    def right(path: str, user_id: int, role: Role, through: tuple[str, ...]) -> Right:
        person = people[user_id]
        return Right(path, person.username, accounts.kind_of(person), role, through, person.working_tokens)

    found = [right(EVERYWHERE, pk, Role.ADMIN, ("administrator",)) for pk in people if people[pk].is_superuser]
    for each in places:
        applying = granted[each] + (granted[each.workspace] if isinstance(each, Project) else [])
        held: dict[int, list[Membership]] = defaultdict(list)
        for membership in sorted(applying, key=lambda membership: -membership.role):
            for user_id in [membership.user_id] if membership.user_id else in_group[membership.group_id]:
                held[user_id].append(membership)
        found += [
            right(each.path, pk, Role(grants[0].role), tuple(map(_describe, grants)))
            for pk, grants in held.items()
            if pk in people
        ]
    return sorted(found, key=lambda right: (right.place, -right.role, right.username))


def export(user: User, place: Place | None = None) -> Iterator[str]:
    """CSV, in pieces."""
    found = rights(user, place)
    audit.record_at(user, "report.export", "access report", place)
    rows = ([r.place, r.username, r.kind, str(r.role.label), "; ".join(r.through), str(r.tokens)] for r in found)
    return map(bytes.decode, sheets.csv(["place", "user", "kind", "role", "through", "tokens"], rows))


def _places(user: User, place: Place | None) -> list[Place]:
    projects = access.projects(user, Role.ADMIN).select_related("workspace")
    if place:
        access.require(user, place, Role.ADMIN)
        return [place, *projects.filter(workspace=place)] if isinstance(place, Workspace) else [place]
    places: list[Place] = [*access.workspaces(user, Role.ADMIN), *projects]
    if not places and not access.is_administrator(user):
        raise Forbidden("The access report is for the admins of a workspace or a project.")
    return places


def _describe(membership: Membership) -> str:
    how = f" through {membership.holder}" if membership.group_id else ""
    if membership.from_directory:
        how = " through the directory"
    return f"{membership.get_role_display()} of {membership.place}{how}"
