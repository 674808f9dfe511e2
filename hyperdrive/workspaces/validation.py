"""Turns bad input into a refusal before it reaches the database."""

import re

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import IntegrityError, models, transaction

from hyperdrive.errors import Conflict, Refused

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
MAX_REASON = 2000
MAX_KEY = 255


def storable(text: str, what: str) -> str:
    if UNSTORABLE.search(text):
        raise Refused(f"{what} holds a NUL or an invalid character.")
    return text


def check_reason(reason: str) -> str:
    if len(storable(reason, "The reason")) > MAX_REASON:
        raise Refused(f"A reason has at most {MAX_REASON:,} characters.")
    return reason.strip()


def check_key(key: str | None) -> None:
    if key is not None and not 0 < len(storable(key, "The idempotency key")) <= MAX_KEY:
        raise Refused(f"An idempotency key has 1 to {MAX_KEY} characters.")


def save(row: models.Model) -> None:
    """Checks the row's own fields and saves it."""
    for field in row._meta.fields:
        value = getattr(row, field.attname)
        if isinstance(value, str):
            storable(value, f"The {field.verbose_name}")
            if field.max_length and len(value) > field.max_length:
                raise Refused(f"The {field.verbose_name} is longer than {field.max_length} characters.")
    try:
        row.clean_fields(exclude=[field.name for field in row._meta.fields if field.is_relation or not field.editable])
    except ValidationError as error:
        raise Refused(describe(error)) from None
    try:
        with transaction.atomic():
            row.save()
    except IntegrityError as error:
        raise Conflict(f"The {row._meta.verbose_name} {row} already exists.") from error


def describe(error: ValidationError) -> str:
    return " ".join(
        message if field == NON_FIELD_ERRORS else f"{field}: {message}"
        for field, messages in error.message_dict.items()
        for message in messages
    )
