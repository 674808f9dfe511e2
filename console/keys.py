"""Lists page by key, so that a far page costs what the first does, and a new row shifts nothing."""

from typing import TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


def by_key(order: str, rows: QuerySet[M], after: int | None, size: int) -> tuple[list[M], int | None]:
    """One page, and the `after` of the next. `order` names a unique whole-number field, with `-` for highest first."""
    key = order.removeprefix("-")
    if after is not None:
        rows = rows.filter(**{f"{key}__{'gt' if key == order else 'lt'}": after})
    found = list(rows.order_by(order)[: size + 1])
    return found[:size], getattr(found[size - 1], key) if len(found) > size else None
