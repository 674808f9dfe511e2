from datetime import UTC, datetime
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from workflows.spec.cron import moments, phrases
from workflows.spec.cron.calendars import Calendar
from workflows.spec.cron.schedule import EPOCH, Rule, Schedule
from workflows.spec.fields import Name, Text
from workflows.spec.sensors.base import BaseSensor


def _comes(text: str, info: ValidationInfo) -> str:
    rule = phrases.read(text)
    if not (info.context or {}).get("stored") and Schedule(rule, UTC).after(datetime.now(UTC)) is None:
        raise ValueError(f"the date of {text!r} never comes")
    return text


def _interval(text: str) -> str:
    phrases.interval(text)
    return text


def _moment(text: str) -> str:
    moments.first(text, UTC)
    return text


Moment = Annotated[Text, AfterValidator(_moment)]


class TimeSensor(BaseSensor):
    """Starts a run at each instant of a schedule."""

    kind: Literal["time"]
    cron: Annotated[Text, AfterValidator(_comes)] | None = Field(
        None, description="Unix cron (5 fields), Quartz (6 or 7), or a phrase such as `daily at 03:30`"
    )
    every: Annotated[Text, AfterValidator(_interval)] | None = Field(
        None, description="An interval such as 90m or 3mo, instead of `cron`"
    )
    zone: Annotated[Text, AfterValidator(lambda name: moments.zone(name).key)] | None = Field(
        None, validate_default=True, description="Such as Europe/Prague; by default the installation's"
    )
    start: Moment | None = Field(None, description="The first date or time at which it may fire")
    end: Moment | None = Field(None, description="The last date or time at which it may fire")
    calendar: Name | None = Field(None, description="Fire only on the days of this calendar of the project")
    misfire: Literal["latest", "all", "none"] = Field(
        "latest", description="Which of the instants that passed while no scheduler ran get a run"
    )

    @field_validator("zone")
    @classmethod
    def _default_zone(cls, zone: str | None, info: ValidationInfo) -> str | None:
        return zone or (info.context or {}).get("zone")

    @model_validator(mode="after")
    def _has_instants(self) -> Self:
        if (self.cron is None) == (self.every is None):
            raise ValueError("a time sensor needs either `cron` or `every`")
        if (self.start or self.end) and self.schedule().after(EPOCH) is None:
            raise ValueError("the schedule never fires between its `start` and `end`")
        return self

    @property
    def rule(self) -> Rule:
        return phrases.interval(self.every) if self.every else phrases.read(self.cron or "")

    def schedule(self, calendar: Calendar | None = None) -> Schedule:
        zone = ZoneInfo(self.zone or "UTC")
        start = moments.first(self.start, zone) if self.start else None
        end = moments.last(self.end, zone) if self.end else None
        return Schedule(self.rule, zone, start, end, calendar.first_day if calendar else None)

    def describe(self) -> str:
        limits = {"on days of": self.calendar, "from": self.start, "until": self.end}
        words = phrases.words(self.rule) + (f" ({self.zone})" if self.zone else "")
        return ", ".join([words, *(f"{label} {value}" for label, value in limits.items() if value)])
