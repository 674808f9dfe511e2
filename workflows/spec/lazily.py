"""A union of kinds whose validators are built one by one, as documents use them.

pydantic builds a union whole. That would be a fifth of the time of `validate`, and memory in every process.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from pydantic import BaseModel, GetCoreSchemaHandler, GetJsonSchemaHandler, TypeAdapter
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema


@dataclass(frozen=True)
class Lazily:
    """The last annotation of `whole`, which is a union of classes told apart by their field `kind`."""

    whole: Any

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        choices: dict[str, CoreSchema] = {
            get_args(kind.model_fields["kind"].annotation)[0]: core_schema.with_info_plain_validator_function(
                partial(_validate, kind)
            )
            for kind in get_args(source)
        }
        return core_schema.tagged_union_schema(choices, "kind", serialization=core_schema.simple_ser_schema("any"))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        return handler(TypeAdapter(self.whole).core_schema)


def _validate(kind: type[BaseModel], data: Any, info: core_schema.ValidationInfo) -> BaseModel:
    return kind.model_validate(data, context=info.context)
