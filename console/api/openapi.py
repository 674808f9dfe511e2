"""The OpenAPI description: what ninja derives from the views, the refusals, and the workflow document."""

import json
import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from django.conf import settings
from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation
from pydantic import BaseModel, Field
from pydantic.json_schema import models_json_schema

from hyperdrive.connectors.kinds import KINDS
from workflows.spec.attachments import FileDocument
from workflows.spec.components import ComponentDocument, Use
from workflows.spec.document import Document
from workflows.spec.notifying import RuleDocument
from workflows.spec.problems import Problem
from workflows.spec.templates import TemplateDocument

SCHEMAS = "#/components/schemas/"
REFUSED = {"content": {"application/json": {"schema": {"$ref": f"{SCHEMAS}error.Refusal"}}}}


class Refusal(BaseModel):
    detail: str = Field(description="The cause; one line for each problem")
    problems: list[Problem] = Field([], description="Of a document that is not valid")
    latest: int | None = Field(None, description="Of a stale save: the version to start from now")
    diff: str | None = Field(None, description="Of a stale save: what changed in the meantime")


class Description(OpenAPISchema):
    """ninja keeps one schema for each class name, so one module's `Start` would stand in for another's."""

    def operation_details(self, operation: Operation) -> dict[str, Any]:
        others, self.schemas = self.schemas, {}
        details, own = super().operation_details(operation), self.schemas
        if any(others.get(name, schema) != schema for name, schema in own.items()):
            prefix = f"{details['operationId']}."
            details, own = json.loads(re.sub(rf'{SCHEMAS}(?=\w+")', SCHEMAS + prefix, json.dumps([details, own])))
            own = {prefix + name: schema for name, schema in own.items()}
        self.schemas = others | own
        return details


def _schemas(prefix: str, models: Iterable[type[BaseModel]]) -> dict[str, object]:
    """The prefix keeps a document's Job apart from a run's."""
    template = f"{SCHEMAS}{prefix}.{{model}}"
    _, schema = models_json_schema([(model, "validation") for model in models], ref_template=template)
    return {f"{prefix}.{name}": part for name, part in schema["$defs"].items()}


@cache
def describe(api: NinjaAPI) -> str:
    description = Description(api, "/api/v1/")
    description["servers"] = [{"url": settings.PATH_PREFIX or "/"}]
    schemas = description["components"]["schemas"]
    schemas |= _schemas("error", [Refusal])
    schemas |= _schemas("spec", [Document, ComponentDocument, FileDocument, Use, TemplateDocument, RuleDocument])
    schemas |= _schemas("connection", KINDS.values())
    for operations in description["paths"].values():
        for method, operation in operations.items():
            operation["responses"]["4XX"] = {"description": "Refused", **REFUSED}
            operation["responses"]["503"] = {"description": "The database is unavailable", **REFUSED}
            if method == "post" and "requestBody" in operation:
                operation["requestBody"]["required"] = False  # an empty body means {}
    return json.dumps(description)
