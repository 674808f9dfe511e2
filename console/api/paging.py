"""The `limit` and `cursor` of a list."""

import re
from typing import Annotated, Any

from django.db.models import QuerySet
from pydantic import AfterValidator, Field

from console.api.shapes import Body
from console.keys import by_key


def _check_cursor(cursor: str) -> str:
    if not re.fullmatch("[0-9]{0,18}", cursor):
        raise ValueError("is not one that an earlier page gave")
    return cursor


class Paging(Body):
    limit: int = Field(50, ge=1, le=1000)
    cursor: Annotated[str, AfterValidator(_check_cursor)] | None = Field(None, description="The page before's `next`")


def page_by(order: str, rows: QuerySet[Any], paging: Paging) -> tuple[list[Any], str | None]:
    items, last = by_key(order, rows, int(paging.cursor) if paging.cursor else None, paging.limit)
    return items, None if last is None else str(last)
