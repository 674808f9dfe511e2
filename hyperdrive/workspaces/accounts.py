"""Finding a user or a group by name, and the service accounts of projects."""

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import QuerySet

from hyperdrive.errors import Conflict, NotFound, Refused
from hyperdrive.workspaces import access, audit, rules, validation
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Membership, Project, ServiceAccount

LONGEST_USERNAME = 150


def named(username: str) -> User | None:
    """Letter case counts only where two accounts differ by nothing else."""
    users = list(User.objects.filter(username__iexact=validation.storable(username, "The user's name")))
    exact = [user for user in users if user.username == username]
    return (exact or users)[0] if exact or len(users) == 1 else None


def find(username: str) -> User:
    """The account of that name. Someone in the directory gets one now, so that roles can precede a first sign-in."""
    username = username.strip()
    user = named(username)
    if user is None and settings.LDAP and "/" not in username:
        from hyperdrive.workspaces.directory import sync

        user = sync.enrol(username)
    if user is None:
        raise missing(username)
    return user


def missing(username: str) -> NotFound:
    return NotFound(f"There is no user {username.strip()}.")


def kind_of(user: User) -> str:
    if hasattr(user, "service_account"):
        return "service"
    return "directory" if hasattr(user, "directory_account") else "local"


def find_group(name: str) -> Group:
    name = validation.storable(name.strip(), "The group's name")
    if not (found := Group.objects.filter(name=name).first() or Group.objects.filter(name__iexact=name).first()):
        raise NotFound(f"There is no group {name}. The directory's appear as ldap:NAME once a member signs in.")
    return found


def service_accounts(user: User, project: Project | None = None) -> QuerySet[ServiceAccount]:
    found = ServiceAccount.objects.filter(project__in=access.projects(user, Role.ADMIN))
    if project:
        access.require(user, project, Role.ADMIN)
        found = found.filter(project=project)
    return found.select_related("user", "project__workspace").order_by("user__username")


def find_service_account(user: User, project: Project, name: str) -> ServiceAccount:
    account = service_accounts(user, project).filter(name=validation.storable(name, "The name")).first()
    if account is None:
        raise NotFound(f"There is no service account {project.path}/{name}.")
    return account


@transaction.atomic
def create_service_account(
    user: User, project: Project, name: str, role: Role = Role.OPERATOR, description: str = ""
) -> ServiceAccount:
    access.require(user, project, Role.ADMIN)
    rules.require_open(project)
    # No person's name can hold a slash, so this one is never taken.
    username = validation.storable(f"{project.path}/{name}", "The name")
    if len(username) > LONGEST_USERNAME:
        raise Refused(f"The name {username} is longer than {LONGEST_USERNAME} characters.")
    holder, created = User.objects.get_or_create(username=username, defaults={"password": "!"})
    if not created:
        raise Conflict(f"The service account {username} already exists.")
    account = ServiceAccount(user=holder, project=project, name=name, description=description)
    validation.save(account)
    Membership.objects.create(workspace_id=project.workspace_id, project=project, user=holder, role=role)
    audit.record(user, "service_account.create", username, project=project, detail={"role": role.label})
    return account


@transaction.atomic
def delete_service_account(user: User, account: ServiceAccount) -> None:
    """Its tokens and roles go with it. What it did stays in the audit log, under its name."""
    access.require(user, account.project, Role.ADMIN)
    audit.record(user, "service_account.delete", str(account), project=account.project)
    account.user.delete()
