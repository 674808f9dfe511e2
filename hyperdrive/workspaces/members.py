"""Who holds which role. The admins of a workspace or a project manage its members themselves."""

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import Q, QuerySet

from hyperdrive.errors import Conflict, NotFound, Refused
from hyperdrive.workspaces import access, accounts, audit
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Membership, Project
from hyperdrive.workspaces.models.places import Place, columns


def parse_role(text: str) -> Role:
    try:
        return Role[text.strip().upper()]
    except KeyError:
        raise Refused(f"{text!r} is not a role. The roles are {', '.join(map(str, Role.labels))}.") from None


def visible(user: User, place: Place | None = None) -> QuerySet[Membership]:
    """The roles that this user manages. A workspace's include those on its projects."""
    found = Membership.objects.filter(
        Q(project__in=access.projects(user, Role.ADMIN)) | Q(workspace__in=access.workspaces(user, Role.ADMIN))
    )
    if place:
        access.require(user, place, Role.ADMIN)
        found = found.filter(project=place) if isinstance(place, Project) else found.filter(workspace=place)
    return found.select_related("user", "group", "workspace", "project__workspace").order_by("-role", "pk")


def find(user: User, membership_id: int) -> Membership:
    membership = visible(user).filter(pk=membership_id).first()
    if membership is None:
        raise NotFound("There is no such member.")
    return membership


def grant(user: User, place: Place, role: Role, *, username: str = "", group: str = "") -> Membership:
    """Gives a user or a group this role here, in place of the one that they had."""
    access.require(user, place, Role.ADMIN)
    holder = _holder(place, username, group)
    with transaction.atomic():
        membership, created = Membership.objects.select_for_update().get_or_create(
            **columns(place), **holder, from_directory=False, defaults={"role": role}
        )
        if created or membership.role != role:
            detail = {"role": role.label} | ({} if created else {"was": membership.get_role_display()})
            membership.role = role
            membership.save(update_fields=["role"])
            audit.record_at(user, "member.grant", membership.holder, place, detail)
    return membership


@transaction.atomic
def revoke(user: User, membership: Membership) -> None:
    access.require(user, membership.place, Role.ADMIN)
    if membership.from_directory:
        raise Conflict(f"{membership.holder} has this role from a directory group: take them out of it there.")
    record_revocation(user, membership)
    membership.delete()


def record_revocation(user: User, membership: Membership) -> None:
    audit.record_at(user, "member.revoke", membership.holder, membership.place, {"role": membership.get_role_display()})


def remove(user: User, place: Place, *, username: str = "", group: str = "") -> None:
    """`revoke`, by name."""
    access.require(user, place, Role.ADMIN)
    held = Membership.objects.filter(**columns(place), **_holder(place, username, group))
    membership = held.order_by("from_directory").first()
    if membership is None:
        raise NotFound(f"{username or group} has no role on {place.path}.")
    revoke(user, membership)


def _holder(place: Place, username: str, group: str) -> dict[str, User | Group]:
    if bool(username.strip()) == bool(group.strip()):
        raise Refused("Give either a user or a group.")
    if group.strip():
        return {"group": accounts.find_group(group)}
    member = accounts.find(username)
    # A service account holds roles on its own project only, and its name tells nobody else that the project exists.
    if hasattr(member, "service_account") and member.service_account.project != place:
        raise accounts.missing(username)
    return {"user": member}
