"""A Spark job as it is submitted: its values filled in, and its cluster's defaults merged."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import resources

from hyperdrive.connectors.spark import Spark, items
from runs.functions.models import Function
from workflows.spec import names, spark_sql
from workflows.spec.fields import quote
from workflows.spec.jobs.spark import OWNED, TAGS, SparkProgram, merge_conf, one_item

# Spark splits Java options as a shell would, and on YARN a shell does read them.
ONE_OPTION = re.compile(r"""[^\s'"\\$`]*""")


@dataclass(frozen=True)
class Application:
    resource: str  # the jar or Python file, unless the job holds the program itself
    main_class: str
    python: str
    scala: str
    args: tuple[str, ...]
    jars: tuple[str, ...]
    files: tuple[str, ...]
    py_files: tuple[str, ...]
    packages: tuple[str, ...]
    conf: dict[str, str]
    deploy_mode: str | None

    def tagged(self, *tags: str) -> "Application":
        return replace(self, conf=merge_conf(self.conf, {TAGS: ",".join(tags)}))

    def having(self, functions: Sequence[Function]) -> "Application":
        return replace(
            self,
            python=self.python and python_with(self.python, functions),
            scala=self.scala and "".join(map(_scala_for, functions)) + self.scala,
            jars=tuple(dict.fromkeys([*self.jars, *(each.jar for each in functions if each.jar)])),
        )

    def options(self) -> list[str]:
        """For spark-submit, but for the properties."""
        lists = {"--jars": self.jars, "--files": self.files, "--py-files": self.py_files, "--packages": self.packages}
        given = {"--class": self.main_class} | {option: ",".join(paths) for option, paths in lists.items()}
        return [word for option, value in given.items() if value for word in (option, value)]


def resolve(job: SparkProgram, name: str, connector: Spark, values: names.Values) -> Application:
    def fill(text: str | None) -> str:
        return values.fill(text or "")

    def listed(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(one_item(fill(text)) for text in texts)

    resource, main_class = fill(job.jar or job.file), fill(job.main_class)
    if resource.startswith("-") or not (resource or job.code or job.sql or job.scala):
        raise ValueError(f"{quote(resource)} cannot be the path of a program")
    if job.file and not resource.endswith(".py"):
        raise ValueError(f"Spark runs {quote(resource)} as Python only if its name ends in .py")
    if job.jar and not re.fullmatch(r"[\w.$]+", main_class):
        raise ValueError(f"{quote(main_class)} cannot be the name of a class")
    for key, text in job.conf.items():
        for used in names.in_text(text, values.params) if key.endswith("JavaOptions") else ():
            if not ONE_OPTION.fullmatch(values.get(used)):
                raise ValueError(f"${{{used}}} cannot be part of {key}: it holds a space, a quote, \\ or $")

    own = {key: fill(text) for key, text in job.conf.items()}
    defaults = {key: value for key, value in connector.conf.items() if key not in (*OWNED, TAGS)}
    python = {"spark.pyspark.python": connector.python} if connector.python else {}
    return Application(
        resource=resource,
        main_class=main_class,
        python=sql_program(spark_sql.statements(job.sql, values), {}, job.max_rows) if job.sql else job.code or "",
        scala=job.scala or "",
        args=tuple(map(fill, job.arguments(values.params))),
        jars=listed(job.jars),
        files=(*items(connector.files), *listed(job.files)),
        py_files=listed(job.py_files),
        packages=listed(job.packages),
        conf=merge_conf({"spark.app.name": name}, python, defaults, own),
        deploy_mode=job.deploy_mode,
    )


def sql_program(statements: list[str], conf: dict[str, str], most: int) -> str:
    return _program("sql_runner.py", statements, conf, most)


def _program(module: str, *given: object) -> str:
    runner = resources.files(__package__).joinpath(module).read_text()
    # On a line of their own, which no traceback shows.
    return f"{runner}\n\ngiven = {given!a}\nrun(*given)\n"


def python_with(program: str, functions: Sequence[Function]) -> str:
    given = [
        {field: getattr(each, field) for field in ("name", "kind", "code", "returns", "class_name")}
        for each in functions
    ]
    return _program("function_runner.py", program, given) if given else program


def _scala_for(function: Function) -> str:
    """With no line break, so that the script's lines keep their numbers."""
    name, kind = function.name, function.class_name
    if function.kind == Function.Kind.HIVE:
        return f"""spark.sql("CREATE OR REPLACE TEMPORARY FUNCTION `{name}` AS '{kind}'"); """
    returns = (
        f"org.apache.spark.sql.types.DataType.fromDDL({json.dumps(function.returns)})" if function.returns else "null"
    )
    method = 'spark.udf.getClass.getMethods.find(_.getName == "registerJava").get'
    return f'{method}.invoke(spark.udf, "{name}", "{kind}", {returns}); '


def spaced_braces(argument: str) -> str:
    """YARN reads `{{NAME}}` as an environment variable and drops the braces. Spaced, JSON still means the same."""
    return re.sub(r"([{}])(?=\1)", r"\1 ", argument)
