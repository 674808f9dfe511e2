"""The result tables of a job."""

from typing import Annotated, Literal

from django.http import HttpResponseBase
from ninja import Query, Router
from pydantic import Field

from console import downloads
from console.api.jobs import JOB
from console.api.shapes import Answer, Call, text_schema
from hyperdrive import cells
from runs import control
from runs.tables import reading

router = Router(tags=["jobs"])

Item = Annotated[int, Query(ge=0, lt=2**31, description="Of a job with for_each, from 1")]
Which = Annotated[int | None, Query(ge=1, lt=2**31, description="Default: the last that gave rows")]


class Table(Answer):
    statement: int
    statements: list[int] = Field(description="All those of the job that have a table")
    columns: list[str]
    rows: list[list[bool | int | float | str | None]]
    kept: int = Field(description="How many rows can be read here")
    total: int | None = Field(description="How many the statement gave, if it was read to its end")


@router.get(f"{JOB}/table", response=Table)
def get_table(
    request: Call,
    run_id: int,
    name: str,
    item: Item = 0,
    statement: Which = None,
    start: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    sort: Annotated[int | None, Query(description="A column's number from 1; negative for descending")] = None,
) -> Table:
    """Decimals, whole numbers past 2^53, dates and binary values (`\\x` and hex) are strings."""
    tables = reading.of_job(control.find_job(control.find(request.auth, run_id), name, item=item))
    table = reading.choose(tables, statement)
    return Table(
        statement=table.number,
        statements=[each.number for each in tables],
        columns=table.columns,
        rows=[list(map(cells.plain, row)) for row in reading.page(table, start, limit, sort)],
        kept=table.kept,
        total=table.total,
    )


@router.get(f"{JOB}/table/download", openapi_extra=text_schema("text/csv"))
def download_table(
    request: Call,
    run_id: int,
    name: str,
    item: Item = 0,
    statement: Which = None,
    format: Literal["csv", "xlsx"] = "csv",
) -> HttpResponseBase:
    run = control.find(request.auth, run_id)
    job = control.find_job(run, name, item=item)
    table = reading.find(job, statement)
    return downloads.sheet(reading.download(request.auth, run, job, table, format), f"run-{run_id}-{name}", format)
