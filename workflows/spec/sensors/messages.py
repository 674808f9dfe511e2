"""Sensors that receive JSON messages."""

import re
from datetime import timedelta
from itertools import chain
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from workflows.spec.fields import Duration, Name, Text
from workflows.spec.sensors.base import BaseSensor, Several

MAX_MESSAGE_BYTES = 256 * 1024


def _topic(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name) or name in (".", ".."):
        raise ValueError("a topic's name has up to 249 letters, digits, dots, dashes and underscores")
    return name


def _servers(servers: tuple[str, ...]) -> tuple[str, ...]:
    listed = tuple(server.strip() for entry in servers for server in entry.split(","))
    for server in listed:
        if not re.fullmatch(r"(\w+://)?([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?", server):
            raise ValueError(f"{server!r} is not HOST:PORT")
    return listed


def _as_json(value: str) -> tuple[str, ...]:
    """YAML also spells these with capitals, and JSON never does."""
    return (value, value.lower()) if value in ("True", "TRUE", "False", "FALSE", "Null", "NULL") else (value,)


Header = Annotated[Text, Field(pattern=r"^[A-Za-z0-9-]+$")]


class MessageSensor(BaseSensor):
    match: dict[Annotated[Text, Field(max_length=500)], Several[Text]] = Field(
        {}, description="Fields (dots go deeper), each with the value or values that it must have"
    )

    @property
    def written(self) -> dict[str, tuple[str, ...]]:
        return self.match

    @property
    def conditions(self) -> dict[str, frozenset[str]]:
        return {path: frozenset(chain.from_iterable(map(_as_json, values))) for path, values in self.written.items()}

    def _where(self) -> str:
        tests = " and ".join(f"{path} is {' or '.join(values)}" for path, values in self.written.items())
        return f" where {tests}" if tests else ""


class KafkaSensor(MessageSensor):
    """Starts a run for each matching message of a Kafka topic."""

    kind: Literal["kafka"]
    topic: Annotated[Text, AfterValidator(_topic)] = Field(description="The topic to read")
    servers: Annotated[Several[Text], AfterValidator(_servers)] | None = Field(
        None, description="Brokers, as HOST:PORT"
    )
    connection: Name | None = Field(None, description="A Kafka connection of the project, instead of `servers`")
    ingestion_token: Text | None = Field(None, description="Short for a `match` on the field `ingestionToken`")
    start: Literal["latest", "earliest"] = Field("latest", description="Where a new sensor begins")
    group: Text | None = Field(None, description="Begin at this consumer group's offsets, where it has them")
    catch_up: bool = Field(False, description="After a pause, also take the messages that came during it")
    window: Annotated[Duration, Field(gt=timedelta(0), le=timedelta(days=7))] | None = Field(
        None, description="Gather the matches of this long, from the first, into one run"
    )

    @model_validator(mode="after")
    def _has_brokers(self) -> Self:
        if (self.servers is None) == (self.connection is None):
            raise ValueError("a Kafka sensor needs either `servers` or `connection`")
        return self

    @property
    def written(self) -> dict[str, tuple[str, ...]]:
        return self.match if self.ingestion_token is None else {"ingestionToken": (self.ingestion_token,), **self.match}

    def describe(self) -> str:
        return f"A message on {self.topic}{self._where()}"


class WebhookSensor(MessageSensor):
    """Starts a run for each matching delivery over HTTP."""

    kind: Literal["webhook"]
    secret: Name = Field(description="The name of the project's secret that the sender knows")
    verify: Literal["token", "hmac"] = Field(
        "token", description="The sender gives the secret as a bearer token, or signs the body with HMAC-SHA256"
    )
    header: Header | None = Field(
        None, description="Where the proof is; by default Authorization, or X-Hub-Signature-256 for `hmac`"
    )
    id_header: Header | None = Field(
        None, description="Where the delivery id is; by default Idempotency-Key, X-Delivery-Id or X-GitHub-Delivery"
    )
    max_bytes: int = Field(MAX_MESSAGE_BYTES, ge=1, le=MAX_MESSAGE_BYTES, description="The largest body that it takes")
    per_minute: int = Field(600, ge=1, le=1_000_000, description="The most deliveries that it takes in a minute")

    def describe(self) -> str:
        return f"A webhook delivery{self._where()}"
