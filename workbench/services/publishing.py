"""Publishing data services, and saying who may call them."""

import re
import secrets
from datetime import datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces import access, accounts, audit, rules, tokens, validation
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Connection, Project, Sealed
from workbench import querying
from workbench.services import finding
from workbench.services.definition import Definition
from workbench.services.models import Edition, Pass, Service, Use
from workflows import dependants

PUBLISHER = Role.RELEASER
TOKEN_PREFIX = "hds_"
TOKEN_LIFE, LONGEST_TOKEN_LIFE = timedelta(days=90), timedelta(days=366)
UNEXPIRED = Q(expires_at=None) | Q(expires_at__gt=Now())


def passes_of(user: User) -> QuerySet[Pass]:
    if user.pk is None:
        return Pass.objects.none()
    return Pass.objects.filter(UNEXPIRED, Q(user=user) | Q(group__in=user.groups.values("pk")))


def visible(user: User) -> QuerySet[Service]:
    """Those of the user's projects, and those that the user was granted."""
    seen = Q(project__in=access.projects(user)) | Q(pk__in=passes_of(user).values("service"))
    return Service.objects.filter(seen).select_related("project__workspace")


def missing(path: str) -> NotFound:
    return NotFound(f"There is no service {path}, or it is not open to you.")


def find(user: User, path: str, role: Role = Role.VIEWER) -> Service:
    """For the members of its project. Its query is no business of those who were only granted it."""
    if not (service := finding.by_path(path)) or not access.role_of(user, service.project):
        raise missing(path)
    access.require(user, service.project, role)
    return service


def require_publisher(user: User, project: Project) -> None:
    access.require(user, project, PUBLISHER)
    rules.require_open(project)
    if project.separate_releaser:
        raise Forbidden(f"In {project.path} nothing goes live on its author's word alone, so it has no services.")


@transaction.atomic
def publish(user: User, project: Project, name: str, definition: Definition) -> tuple[Service, bool]:
    """Also says whether it is new. A definition that has not changed makes no version."""
    require_publisher(user, project)
    if not re.fullmatch(r"[^/\x00-\x1f\x7f]{1,100}", name) or name != name.strip() or name in (".", ".."):
        raise Refused("A service's name has 1 to 100 characters, with no / and no space at either end.")
    validation.storable(name + definition.sql + definition.description, "The service")
    try:
        definition.check(querying.connector(project, definition.connection).dialect)
    except NotFound as error:
        raise Refused(str(error)) from None
    text = definition.model_dump_json(exclude_none=True)
    edition = {"text": text, "author": user.get_username(), "published_at": timezone.now()}
    service, created = Service.objects.select_for_update(no_key=True).get_or_create(
        project=project, name=name, defaults=edition | {"number": 1}
    )
    if created or service.text != text:
        edition["number"] = service.number + (not created)
        Service.objects.filter(pk=service.pk).update(**edition)
        service.refresh_from_db()
        Edition.objects.create(service=service, **edition)
        _record(user, "publish", service, version=service.number)
    return service, created


@transaction.atomic
def switch(user: User, service: Service, *, enabled: bool) -> None:
    access.require(user, service.project, PUBLISHER)
    if Service.objects.filter(pk=service.pk).exclude(enabled=enabled).update(enabled=enabled):
        _record(user, "enable" if enabled else "disable", service)
    service.enabled = enabled


@transaction.atomic
def delete(user: User, service: Service) -> None:
    """With its versions, grants and tokens."""
    access.require(user, service.project, PUBLISHER)
    _record(user, "delete", service)
    service.delete()


def passes(user: User, service: Service) -> list[Pass]:
    access.require(user, service.project, PUBLISHER)
    return list(service.passes.select_related("user", "group").order_by("pk"))


@transaction.atomic
def grant(user: User, service: Service, username: str = "", group: str = "", until: datetime | None = None) -> Pass:
    """Granting again changes when it ends."""
    _may_open(user, service, until)
    if bool(username) == bool(group):
        raise Refused("Give a user or a group, not both.")
    try:
        whose: dict[str, Any] = {"user": accounts.find(username)} if username else {"group": accounts.find_group(group)}
    except NotFound as error:
        raise Refused(str(error)) from None
    terms = {"expires_at": until, "given_by": user.get_username()}
    given, _ = Pass.objects.update_or_create(service=service, **whose, defaults=terms)
    _record(user, "grant", service, to=str(given), until=until)
    return given


@transaction.atomic
def issue(user: User, service: Service, name: str, until: datetime | None = None) -> tuple[Pass, str]:
    """The token's text is returned once and kept nowhere."""
    until = until or timezone.now() + TOKEN_LIFE
    _may_open(user, service, until)
    if until > timezone.now() + LONGEST_TOKEN_LIFE:
        raise Refused("A service's token lasts at most a year.")
    if not name.strip():
        raise Refused("Name the token after whoever will use it.")
    text = TOKEN_PREFIX + secrets.token_urlsafe(32)
    given = Pass(
        service=service, name=name.strip(), digest=tokens.digest(text), expires_at=until, given_by=user.username
    )
    validation.save(given)
    _record(user, "grant", service, to=str(given), until=until)
    return given, text


def find_pass(user: User, service: Service, number: int) -> Pass:
    if not (given := next((each for each in passes(user, service) if each.pk == number), None)):
        raise NotFound(f"The service {service.path} has no grant or token {number}.")
    return given


@transaction.atomic
def revoke(user: User, service: Service, number: int) -> None:
    given = find_pass(user, service, number)
    _record(user, "revoke", service, of=str(given))
    given.delete()


def uses(user: User, project: Project, name: str) -> QuerySet[Use]:
    """Also of a service that has been deleted."""
    access.require(user, project, PUBLISHER)
    return Use.objects.filter(project=project, service=validation.storable(name, "The name"))


def on_deleting(row: Sealed, **_: object) -> None:
    if isinstance(row, Connection):
        for service in Service.objects.filter(project__in=dependants.bereft(row), enabled=True):
            if service.definition.connection == row.name:
                raise Conflict(f"The connection {row.path} is used by the data service {service.path}.")


def _may_open(user: User, service: Service, until: datetime | None) -> None:
    require_publisher(user, service.project)
    if until and until <= timezone.now():
        raise Refused("It would have expired already.")


def _record(user: User, action: str, service: Service, **detail: object) -> None:
    audit.record(user, f"service.{action}", service.path, project=service.project, detail=detail)
