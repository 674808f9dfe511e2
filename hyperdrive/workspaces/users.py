"""What administrators do to people's accounts."""

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from hyperdrive.errors import Conflict, Refused
from hyperdrive.workspaces import access, accounts, audit, throttle, validation


@transaction.atomic
def create(actor: User, username: str, password: str, *, administrator: bool = False) -> User:
    access.require_administrator(actor, "add a user")
    if taken := accounts.named(username):
        raise Conflict(f"The user {taken} already exists.")
    user = User(username=username, is_superuser=administrator)
    _choose_password(user, password)
    validation.save(user)
    audit.record(actor, "user.create", username, detail={"is_superuser": administrator})
    return user


@transaction.atomic
def set_password(actor: User, user: User, password: str) -> None:
    """Also ends the user's sessions."""
    access.require_administrator(actor, "set a password")
    if (kind := accounts.kind_of(user)) != "local":
        raise Refused(f"{user} is a {kind} account, which has no password here.")
    _choose_password(user, password)
    user.save(update_fields=["password"])
    throttle.forgive(user.username)
    audit.record(actor, "user.password", user.username)


@transaction.atomic
def set_active(actor: User, user: User, active: bool) -> None:
    access.require_administrator(actor, "disable or enable a user")
    user.is_active = active
    user.save(update_fields=["is_active"])
    audit.record(actor, "user.change", user.username, detail={"is_active": active})


@transaction.atomic
def unlock(actor: User, user: User) -> None:
    access.require_administrator(actor, "unlock a user")
    throttle.forgive(user.username)
    audit.record(actor, "user.unlock", user.username)


def _choose_password(user: User, password: str) -> None:
    try:
        validate_password(validation.storable(password, "The password"), user)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None
    user.set_password(password)
