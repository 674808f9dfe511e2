"""The kinds of job that work on data: Python, SQL, and waiting for data to be there."""

from collections.abc import Collection
from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator
from pydantic_core import PydanticCustomError

from workflows.spec import names
from workflows.spec.datasets import Dataset, Datasets, split_table
from workflows.spec.fields import Name, Text, Timeout, one_or_more
from workflows.spec.jobs.base import Job, Texts, shown
from workflows.spec.jobs.basic import Environment
from workflows.spec.jobs.spark import MAX_ROWS, Source, Word, refuse_names

Several = Annotated[tuple[Word, ...], BeforeValidator(one_or_more), Field(max_length=1000)]


def _in_sql(sql: str, params: Collection[str]) -> Collection[str]:
    from workflows.spec import sql_script  # with the database connector, which most documents have no use for

    return sql_script.references(sql, params)


def _one_of(job: Job, *fields: str) -> None:
    given = [field for field in fields if getattr(job, field)]
    if len(given) > 1:
        raise ValueError(f"give only one of {' and '.join(given)}")
    if not given:
        raise PydanticCustomError("incomplete", f"give {' or '.join(fields)}")


def _settled(text: str, params: Collection[str]) -> list[str]:
    found = names.in_text(text, params)
    if loose := [name for name in found if not name.startswith("vars.")]:
        raise ValueError(f"{names.written(loose[0])} would choose the program; only ${{vars.NAME}} can be used here")
    return found


class PythonJob(Job):
    """Runs Python."""

    runs_code = True

    kind: Literal["python"] = Field("python", description="Runs Python.")
    code: Source | None = Field(None, description="The program. Values reach it through args and env.")
    file: Word | None = Field(None, description="The program as a file of the project, or a full path on the worker.")
    interpreter: Word | None = Field(None, description="The Python to run it with. By default python3.")
    args: tuple[Text, ...] = Field((), max_length=10_000, description="Its arguments, in sys.argv.")
    env: Environment = Field({}, description="Environment variables. Their values may hold run-time names.")

    @model_validator(mode="after")
    def _have_one_program(self) -> Self:
        _one_of(self, "code", "file")
        return self

    def texts(self) -> Texts:
        yield from super().texts()
        if self.code:
            yield ("code",), self.code, refuse_names
        for field in ("file", "interpreter"):
            if text := getattr(self, field):
                yield (field,), text, _settled
        for at, text in enumerate(self.args):
            yield ("args", at), text, names.in_text
        for variable, text in self.env.items():
            yield ("env", variable), text, names.in_text


class SqlJob(Job):
    """Runs SQL statements on a database."""

    kind: Literal["sql"] = Field("sql", description="Runs SQL statements on a database.")
    connection: Name = Field(description="The database: a SQL connection.")
    sql: Source | None = Field(None, description="Statements, with semicolons between them.")
    file: Word | None = Field(None, description="The statements as a file of the project.")
    transaction: bool = Field(True, description="Whether all the statements take effect or none, where that can be.")
    max_rows: int = Field(1000, ge=0, le=MAX_ROWS, description="How many rows of each result are kept.")
    read_all: bool = Field(True, description="Whether a query runs on past max_rows, to count its rows.")

    @model_validator(mode="after")
    def _have_one_script(self) -> Self:
        _one_of(self, "sql", "file")
        return self

    def texts(self) -> Texts:
        yield from super().texts()
        if self.sql:
            yield ("sql",), self.sql, _in_sql


class DataCheckJob(Job):
    """Waits until data is there, and holds no slot meanwhile."""

    runs_code = True  # for a template, whose paths may be local; a whole job says so in `uses_host`

    kind: Literal["data_check"] = Field("data_check", description="Waits until data is there.")
    connection: Name | None = Field(None, description="The SQL connection for tables and sql.")
    tables: Several = Field((), description="Tables, or partitions of them: db.sales{dt=${dt}/region=eu}.")
    paths: Datasets = Field((), description="Files or folders: /local/path, or s3:// and hdfs:// with a connection.")
    sql: Source | None = Field(None, description="A query whose first value must be true, or a number other than 0.")
    interval: Timeout = Field(timedelta(seconds=30), ge=timedelta(seconds=0.1), description="The time between looks.")
    timeout: Timeout | None = Field(timedelta(hours=1), description="How long to wait before it fails.")

    @model_validator(mode="after")
    def _name_something(self) -> Self:
        if not (self.tables or self.paths or self.sql):
            raise PydanticCustomError("incomplete", "give tables, paths or sql")
        if (self.tables or self.sql) and not self.connection:
            raise PydanticCustomError("incomplete", "tables and sql need a connection")
        for table in self.tables:
            split_table(table)
        return self

    @property
    def datasets(self) -> list[Dataset]:
        return [*(Dataset(table=table, connection=self.connection) for table in self.tables), *self.paths]

    @property
    def uses_host(self) -> bool:
        return any(dataset.local for dataset in (*self.paths, *self.evidence))

    def texts(self) -> Texts:
        yield from super().texts()
        places = [(field, at) for field in ("tables", "paths") for at in range(len(getattr(self, field)))]
        for place, dataset in zip(places, self.datasets, strict=True):
            for text in dataset.texts():
                yield place, text, shown
        if self.sql:
            yield ("sql",), self.sql, _in_sql
