"""The page of a list that an address's `cursor` asks for."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from console import fields
from console.keys import by_key
from console.pages import Request

M = TypeVar("M", bound=Model)
PAGE = 50


def newest(request: Request, rows: QuerySet[M], size: int | None = None) -> tuple[list[M], int | None]:
    """One page, newest first, and the cursor of the next."""
    return by_key("-pk", rows, fields.number(request, "cursor") or None, size or PAGE)


def oldest(request: Request, rows: QuerySet[M]) -> tuple[list[M], int | None]:
    return by_key("pk", rows, fields.number(request, "cursor"), PAGE)


def by_name(request: Request, rows: QuerySet[M], size: int | None = None) -> tuple[list[M], str | None]:
    """One page in order of name, and the cursor of the next."""
    size = size or PAGE
    if cursor := request.GET.get("cursor"):
        pk, _, name = cursor.partition("/")
        rows = rows.filter(name__gte=name).exclude(name=name, pk__lte=fields.whole(pk, "The cursor"))
    found: list[Any] = list(rows.order_by("name", "pk")[: size + 1])
    return found[:size], f"{found[size - 1].pk}/{found[size - 1].name}" if len(found) > size else None
