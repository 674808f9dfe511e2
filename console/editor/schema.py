"""What the browser draws its palette and forms from: the JSON Schema of the spec classes, with a few hints added."""

import re
from datetime import timedelta
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from pydantic import TypeAdapter
from pydantic.json_schema import models_json_schema

from console.templatetags.console import KIND_ICONS
from hyperdrive.workspaces import connections, secrets, variables
from hyperdrive.workspaces.models import Project
from runs.models import Pool
from workflows.spec import durations
from workflows.spec.components import ComponentDocument, Use
from workflows.spec.cron import phrases
from workflows.spec.document import Document
from workflows.spec.fields import Spec
from workflows.spec.jobs import KINDS, Job
from workflows.spec.notifying import RuleDocument
from workflows.spec.templates import TemplateDocument

DOCUMENTS: dict[str, type[Spec]] = {
    "workflow": Document,
    "template": TemplateDocument,
    "component": ComponentDocument,
    "rule": RuleDocument,
}
MAX_NAMES = 1000
# For a field whose class gives no `language` of its own.
LANGUAGES = {"command": "shell", "script": "shell", "code": "python", "sql": "sql", "query": "sql", "scala": "scala"}
LANGUAGES |= dict.fromkeys(("description", "body", "message", "text"), "text")
NOUNS = {"params": "Parameter", "sensors": "Sensor", "jobs": "Job"}
# What may be written in place of a class's fields, which its schema does not say.
SHORT_FORMS: dict[str, list[dict[str, Any]]] = {
    "ForEach": [
        {"type": "array", "items": {"type": "string"}, "given": "a list"},
        {"type": "string", "given": "text, such as an output", "examples": ["${jobs.JOB.KEY}"]},
    ],
    "Dataset": [{"type": "string", "given": "a path", "stands_for": "path"}],
    "Approvers": [{"type": "boolean", "given": "yes or no"}],
}
LONG_FORMS = {"ForEach": "a range of dates", "Dataset": "a table, or with a connection", "Approvers": "who may"}
SENSOR_ICONS = {"time": "calendar-clock", "webhook": "webhook", "workflow": "workflow", "file": "folder"}


@cache
def of(kind: str) -> dict[str, Any]:
    classes: list[type[Spec]] = [DOCUMENTS[kind], Use, *KINDS.values()]
    refs, whole = models_json_schema([(each, "validation") for each in classes])
    ref = {each: refs[each, "validation"]["$ref"] for each in classes}
    defined = {each: whole["$defs"][ref[each].rpartition("/")[2]] for each in classes}
    for schema in whole["$defs"].values():
        _hint(schema)
    for name in SHORT_FORMS.keys() & whole["$defs"].keys():
        whole["$defs"][name] = {"anyOf": [*SHORT_FORMS[name], whole["$defs"][name] | {"given": LONG_FORMS[name]}]}
    for name, job in KINDS.items():
        defined[job]["icon"] = KIND_ICONS.get(name, "file-code")
        defined[job]["job_fields"] = ["needs", *getattr(job, "job_fields", ())]
    defined[Use]["icon"] = "layers"
    return {
        "schema": whole | {"$ref": ref[DOCUMENTS[kind]]},
        "jobs": {name: ref[job] for name, job in KINDS.items()} | {"component": ref[Use]},
        "groups": _groups(),
    }


def _hint(schema: dict[str, Any]) -> None:
    for name, field in schema.get("properties", {}).items():
        if name in LANGUAGES:
            field.setdefault("language", LANGUAGES[name])
        if re.fullmatch(r"P[\dYDTHMS.]+", str(field.get("default"))):  # pydantic's spelling of a duration
            field["default"] = durations.format(TypeAdapter(timedelta).validate_python(field["default"]))
        if name == "cron":
            field["examples"] = list(phrases.EXAMPLES)
        if name in NOUNS:
            field["noun"] = NOUNS[name]
        if name == "jobs":
            field["items"] = {"jobs": True}
        if name == "kind" and "const" in field:
            schema["icon"] = SENSOR_ICONS.get(field["const"], "radar")
            schema.setdefault("description", field.get("description"))


def _groups() -> dict[str, dict[str, Any]]:
    """A kind's own fields come after `first`. A field that all jobs get later falls under More."""
    first, last = ["name", "kind"], ["needs"]
    folded = {
        "When it runs": ["when", "condition", "evidence"],
        "For each": ["for_each", "at_once", "in_order"],
        "Retries and time limit": [*(name for name in Job.model_fields if name.startswith("retr")), "timeout"],
    }
    named = {*first, *last, *(name for names in folded.values() for name in names)}
    folded["More"] = [name for name in Job.model_fields if name not in named]
    return {
        "job": {"first": first, "last": last, "folded": folded},
        "sensor": {"first": ["kind", "topic"], "last": ["name", "params"]},
    }


def names(user: User, project: Project) -> dict[str, Any]:
    """What the project has, by the name of the field that takes it."""
    templates = project.templates.filter(deleted_at=None).order_by("name").values_list("name", "job__kind")
    kinds = dict(templates[:MAX_NAMES])
    rows: dict[str, QuerySet[Any]] = {
        "component": project.components.filter(deleted_at=None),
        "workflow": project.workflows.filter(deleted_at=None),
        "calendar": project.calendars.all(),
        "pools": Pool.objects.filter(workspace=project.workspace_id),
        "connection": connections.visible(user, project),
        "secret": secrets.visible(user, project),
        "variable": variables.visible(user, project),
    }
    found = {
        field: list(each.order_by("name").values_list("name", flat=True).distinct()[:MAX_NAMES])
        for field, each in rows.items()
    }
    return found | {"template": list(kinds), "template_kinds": kinds}
