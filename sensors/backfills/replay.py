"""Which runs a replay of past Kafka messages would make. It reads with a consumer of its own, and moves no offset."""

from collections.abc import Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from django.conf import settings
from pydantic import ConfigDict, Field

from hyperdrive.errors import Refused
from sensors import messages
from sensors.backfills.planning import MAX_RUNS, Pace, Plan
from sensors.kafka.marks import milliseconds
from sensors.models import Item, Sensor
from workflows.spec.cron import moments
from workflows.spec.fields import Text

if TYPE_CHECKING:
    from sensors.kafka.topic import Message, Topic

PATIENCE = 25
MAX_BYTES = 32 * 1024 * 1024


class Ask(Pace):
    model_config = ConfigDict(populate_by_name=True)

    first: Text | None = Field(None, alias="from", description="The earliest message time")
    last: Text | None = Field(None, alias="to", description="The latest message time")
    partition: int | None = Field(None, ge=0)
    from_offset: int | None = Field(None, ge=0)
    to_offset: int | None = Field(None, ge=0, description="Included")


def matches(sensor: Sensor, ask: Ask) -> Plan:
    from sensors.kafka.topic import Topic, config_of

    if sensor.kind != "kafka":
        raise Refused(f"Only a Kafka sensor can replay, and {sensor.name} is a {sensor.kind} sensor.")
    if ask.first is None and ask.from_offset is None:
        raise Refused("Say where the replay begins: at a time, or at an offset of a partition.")
    if ask.partition is None and (ask.from_offset, ask.to_offset) != (None, None):
        raise Refused("Offsets need a partition.")
    zone = moments.zone(settings.DEFAULT_ZONE)
    since = milliseconds(moments.first(ask.first, zone)) if ask.first else None
    until = milliseconds(moments.last(ask.last, zone)) if ask.last else None
    conditions = sensor.spec.conditions
    items, size, left_out = [], 0, 0
    with closing(Topic(config_of(sensor), sensor.spec.topic)) as topic:
        for message in _read(topic, ask, since):
            if (since is not None and message.time < since) or (until is not None and message.time > until):
                continue
            if (item := _item(sensor, conditions, message)) is None:
                left_out += 1
                continue
            items.append(item)
            size += len(message.value or b"")
            if len(items) > MAX_RUNS or size > MAX_BYTES:
                raise Refused(
                    f"A replay covers at most {MAX_RUNS:,} matches and {MAX_BYTES >> 20} MiB. Split the range."
                )
    bounds = ask.model_dump(by_alias=True, exclude_none=True, exclude=set(Pace.model_fields))
    where = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in bounds.items())
    return Plan("replay", f"{sensor.spec.topic}, {where}", sorted(items, key=lambda item: item.logical_time), left_out)


def _read(topic: "Topic", ask: Ask, since: int | None) -> Iterator["Message"]:
    from sensors.kafka.topic import TooSlow

    survey = topic.survey()
    if ask.partition is not None and ask.partition not in survey.low:
        raise Refused(f"{topic.name} has no partition {ask.partition}.")
    starts = survey.low if since is None else topic.first_since(survey, since)
    starts = {n: max(offset, ask.from_offset or 0) for n, offset in starts.items() if ask.partition in (None, n)}
    ends = {n: survey.high[n] if ask.to_offset is None else min(survey.high[n], ask.to_offset + 1) for n in starts}
    try:
        yield from topic.between(starts, ends, PATIENCE)
    except TooSlow as slow:
        raise Refused(f"{slow} Narrow the range by partition and offsets.") from None


def _item(sensor: Sensor, conditions: messages.Conditions, message: "Message") -> Item | None:
    with suppress(Refused):
        content = messages.read(message.value)
        if messages.matches(content, conditions):
            messages.require_storable(content)
            return Item(
                logical_time=message.moment,
                zone="",
                params=sensor.spec.params,
                event=content,
                reason=f"Partition {message.partition} offset {message.offset}",
            )
    return None
