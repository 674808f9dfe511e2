from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from hyperdrive.workspaces.models import Project
from runs.models import LOOSE, Run
from runs.statuses import Status
from workflows.models import Workflow

if TYPE_CHECKING:  # every process loads the models, and many never read a document
    from pydantic import TypeAdapter

    from workflows.spec.cron import calendars


@lru_cache(maxsize=1)
def spec_reader() -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    from workflows.spec import sensors as specs

    return TypeAdapter(specs.Sensor)


class Sensor(models.Model):
    """A sensor of a workflow's live version, and how far it has come."""

    workflow = models.ForeignKey(Workflow, models.CASCADE, related_name="sensors", db_index=False)
    name = models.TextField()
    kind = models.TextField()
    definition = models.TextField(help_text="Its part of the document, as JSON")
    defined_for = models.TextField(default="", help_text="The workflow's path then; empty while that is deleted")
    active = models.BooleanField(default=False)
    armed_at = models.DateTimeField(null=True, help_text="When it was last edited or resumed")
    paused_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True, help_text="When a scheduler must next look at it")
    next_fire_at = models.DateTimeField(null=True, help_text="The next instant of an active schedule")
    feed = models.TextField(default="", help_text="What it listens to. Kafka sensors of one feed share a consumer")
    calendar = models.ForeignKey("Calendar", models.PROTECT, null=True, related_name="sensors")
    state = models.JSONField(default=dict, help_text="Its kind's own progress")
    revision = models.BigIntegerField(default=0, help_text="Fences a write of `state` made without the row's lock")
    last_event_at = models.DateTimeField(null=True)
    error = models.TextField(default="", help_text="The last fault")
    error_at = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0, help_text="In a row; 0 once it works again")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["workflow", "name"], name="sensor_name", deferrable=models.Deferrable.DEFERRED
            )
        ]
        indexes = [
            models.Index(fields=["due_at"], name="sensor_due", condition=Q(due_at__isnull=False)),
            models.Index(fields=["next_fire_at"], name="sensor_next", condition=Q(next_fire_at__isnull=False)),
            models.Index(fields=["id"], name="sensor_failing", condition=Q(failures__gt=0)),
            models.Index(fields=["feed"], name="sensor_by_feed", condition=Q(active=True, kind__in=["event", "kafka"])),
        ]

    def __str__(self) -> str:
        return f"{self.workflow.path}/{self.name}"

    @cached_property
    def spec(self) -> Any:
        """An instance of the spec class of its kind."""
        return spec_reader().validate_json(self.definition, context={"stored": True})

    @property
    def source(self) -> str:
        """What its triggers' keys are unique within."""
        return f"sensor:{self.pk}"


class Calendar(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="calendars", db_index=False)
    name = models.TextField()
    definition = models.TextField()
    updated_by = models.TextField()
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="calendar_name")]

    def __str__(self) -> str:
        return self.path

    @property
    def path(self) -> str:
        return f"{self.project.path}/{self.name}"

    @property
    def spec(self) -> "calendars.Calendar":
        return _calendar(self.definition)


@lru_cache(maxsize=128)
def _calendar(definition: str) -> "calendars.Calendar":
    from workflows.spec.cron import calendars

    return calendars.Calendar.model_validate_json(definition)


class Lease(models.Model):
    """Which scheduler reads a Kafka feed. It only saves work: two readers at once would still double nothing."""

    feed = models.TextField(primary_key=True)
    owner = models.UUIDField()
    until = models.DateTimeField()

    def __str__(self) -> str:
        return self.feed


class Link(models.Model):
    """A workflow that a sensor waits for. It goes by name, as that workflow may be saved later."""

    sensor = models.ForeignKey(Sensor, models.CASCADE, related_name="links")
    project = models.ForeignKey(Project, models.PROTECT, related_name="+", db_index=False)
    name = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["project", "name"], name="link_by_source")]

    def __str__(self) -> str:
        return f"{self.project.path}/{self.name}"


class Arrival(models.Model):
    """A finished run or an event that a sensor has yet to act on."""

    sensor = models.ForeignKey(Sensor, models.CASCADE, related_name="arrivals")
    event = models.JSONField()

    def __str__(self) -> str:
        return f"Arrival {self.pk}"


class SeenFile(models.Model):
    sensor = models.ForeignKey(Sensor, models.CASCADE, related_name="files")
    path = models.TextField()
    version = models.TextField()
    since = models.DateTimeField(help_text="When this version was first seen")
    done = models.BooleanField()
    passed = models.BooleanField(help_text="It came before the sensor, or during a pause")

    def __str__(self) -> str:
        return self.path


class Backfill(models.Model):
    """Runs for past instants, or for past Kafka messages, let go a few at a time."""

    class State(models.TextChoices):
        RUNNING = "running"
        PAUSED = "paused"
        CANCELLED = "cancelled"
        FINISHED = "finished"

    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="backfills")
    project = models.ForeignKey(Project, models.PROTECT, related_name="+", help_text="It stays if its workflow moves")
    trigger = models.TextField(help_text="backfill or replay")
    description = models.TextField()
    state = models.TextField(choices=State, default=State.RUNNING)
    at_once = models.IntegerField()
    downstream = models.BooleanField(help_text="Its runs fire the sensors that wait for this workflow")
    force = models.BooleanField(default=False, help_text="Its jobs run even if their evidence exists")
    created_by = models.TextField()
    changed_by = models.TextField(default="", help_text="Who last paused, resumed or cancelled it")
    created_at = models.DateTimeField(db_default=Now())
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["id"], name="backfill_open", condition=Q(finished_at=None))]

    def __str__(self) -> str:
        return f"Backfill {self.pk}"

    @property
    def path(self) -> str:
        """Its workflow's, in the project where it ran."""
        return f"{self.project.path}/{self.workflow.name}"


class Item(models.Model):
    """One run of a backfill. It keeps the result, so that the backfill outlives the run's archival."""

    HELD = Status.PENDING
    RELEASED = Status.RUNNING

    backfill = models.ForeignKey(Backfill, models.CASCADE, related_name="items", db_index=False)
    logical_time = models.DateTimeField()
    zone = models.TextField()
    params = models.JSONField()
    event = models.JSONField(null=True)
    run = models.ForeignKey(Run, models.DO_NOTHING, null=True, related_name="+", **LOOSE)
    status = models.TextField(choices=Status, default=HELD)
    reason = models.TextField(default="", help_text="Which message it replays, or why it has no run")

    class Meta:
        indexes = [
            models.Index(fields=["backfill", "status", "id"], name="item_by_status"),
            models.Index(fields=["backfill", "id"], name="item_by_backfill"),
            models.Index(fields=["run"], name="item_by_run"),
        ]

    def __str__(self) -> str:
        return self.logical_time.isoformat()
