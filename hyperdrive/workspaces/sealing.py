"""Encryption at rest: Fernet, under a key derived from the secret key. Older secret keys still decrypt."""

import base64
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from hyperdrive.errors import Conflict
from hyperdrive.workspaces import access, audit
from hyperdrive.workspaces.models import Connection, Sealed, Secret, Variable

if TYPE_CHECKING:  # it is loaded with the first value, which many processes never meet
    from cryptography.fernet import Fernet, MultiFernet


class Unreadable(Conflict):
    pass


def seal(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def unseal(row: Sealed) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(row.sealed).decode()
    except InvalidToken:
        raise Unreadable(
            f"The {row._meta.verbose_name} {row.path} was encrypted under another secret key. "
            "Put that key in HYPERDRIVE_OLD_SECRET_KEYS, or save the value again."
        ) from None


@transaction.atomic
def reseal(user: User) -> int:
    """Encrypts everything anew under the current key, or nothing if any value cannot be read. Returns how many."""
    access.require_administrator(user, "rotate the key")
    count = 0
    for model in (Secret, Variable, Connection):
        for row in model.objects.select_for_update().order_by("pk"):
            count += model.objects.filter(pk=row.pk).update(sealed=seal(unseal(row)))
    audit.record(user, "key.rotate", "secret key", detail={"values": count})
    return count


def _cipher() -> "MultiFernet":
    from cryptography.fernet import MultiFernet

    return MultiFernet([_fernet(key) for key in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)])


@cache
def _fernet(secret_key: str) -> "Fernet":
    from cryptography.fernet import Fernet
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    key = HKDF(SHA256(), length=32, salt=None, info=b"hyperdrive values at rest").derive(secret_key.encode())
    return Fernet(base64.urlsafe_b64encode(key))
