"""What a script can be written in, and the job that each becomes."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

from hyperdrive.errors import Refused


class Language(NamedTuple):
    label: str
    syntax: str  # the editor's
    ending: str
    connection: str = ""  # the kind that it runs on


LANGUAGES = {
    "sql": Language("SQL", "sql", ".sql", "sql"),
    "hive": Language("Hive", "sql", ".hql", "sql"),
    "spark_sql": Language("Spark SQL", "sql", ".sparksql", "spark"),
    "pyspark": Language("PySpark", "python", ".pyspark", "spark"),
    "scala": Language("Scala", "scala", ".scala", "spark"),
    "python": Language("Python", "python", ".py"),
    "shell": Language("Shell", "shell", ".sh"),
}
ENDINGS = {language.ending: name for name, language in LANGUAGES.items()} | {".python": "python", ".jdbc": "sql"}
SESSION = "from pyspark.sql import SparkSession; spark = SparkSession.builder.enableHiveSupport().getOrCreate()\n"
DECLARATION = re.compile(r"^[ \t]*(?:--|#|//)[ \t]*@set[ \t]+([A-Za-z_][\w.]*)[ \t]*=(.*)$", re.MULTILINE)


def known(name: str) -> str:
    if name not in LANGUAGES:
        raise Refused(f"The language is one of {', '.join(LANGUAGES)}.")
    return name


def guess(path: str, text: str) -> str:
    name = ENDINGS.get("." + path.rpartition(".")[2].lower(), "sql")
    return "pyspark" if name == "python" and re.search(r"\bpyspark\b|\bspark\.", text) else name


def declared(text: str) -> dict[str, str]:
    """A script's own variables: `--@set day=20270131`, after the comment sign of its language."""
    return {name: value.strip() for name, value in DECLARATION.findall(text)}


def job(language: str, text: str, connection: str, variables: Collection[str]) -> dict[str, Any]:
    """Its fields, but for the name. Code gets its variables as data: in the environment, or as arguments."""
    on = {"connection": connection} if connection else {}
    args = {"args": [f"{name}=${{{name}}}" for name in variables]} if variables else {}
    match language:
        case "sql" | "hive":
            return {"kind": "sql", **on, "sql": text}
        case "spark_sql":
            return {"kind": "spark", **on, "sql": text}
        case "pyspark":
            return {"kind": "spark", **on, **args, "code": text if "SparkSession" in text else SESSION + text}
        case "scala":
            return {"kind": "spark", **on, **args, "scala": text}
        case "python":
            env = {"env": {name: f"${{{name}}}" for name in variables}} if variables else {}
            return {"kind": "python", **env, "code": text}
    return {"command": text}
