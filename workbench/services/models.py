from functools import lru_cache
from typing import TYPE_CHECKING

from django.contrib.auth.models import Group, User
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from hyperdrive.workspaces.models import Project
from runs.models import LOOSE

if TYPE_CHECKING:
    from workbench.services.definition import Definition


@lru_cache(maxsize=256)
def _read(text: str) -> "Definition":
    from workbench.services.definition import Definition  # every process loads the models

    return Definition.model_validate_json(text)


class Defined(models.Model):
    number = models.IntegerField()
    text = models.TextField(help_text="A `Definition`, as JSON")
    author = models.TextField()
    published_at = models.DateTimeField()

    class Meta:
        abstract = True

    @property
    def definition(self) -> "Definition":
        return _read(self.text)


class Service(Defined):
    """With a copy of its newest edition, so that a call reads one row."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="services", db_index=False)
    name = models.CharField(max_length=100)
    enabled = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="service_name")]

    def __str__(self) -> str:
        return self.path

    @property
    def path(self) -> str:
        return f"{self.project.path}/{self.name}"


class Edition(Defined):
    service = models.ForeignKey(Service, models.CASCADE, related_name="editions", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["service", "number"], name="edition_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"


class Pass(models.Model):
    """Leave to call one service: for a user, for a group, or for whoever has a token."""

    service = models.ForeignKey(Service, models.CASCADE, related_name="passes")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    group = models.ForeignKey(Group, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, null=True, unique=True, help_text="Of a token")  # noqa: DJ001
    name = models.CharField(max_length=100, blank=True, help_text="Of a token")
    expires_at = models.DateTimeField(null=True, blank=True)
    given_by = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["service", "user"], name="pass_of_user"),
            models.UniqueConstraint(fields=["service", "group"], name="pass_of_group"),
            models.CheckConstraint(
                condition=Q(digest=None) | Q(expires_at__isnull=False), name="service_token_expires"
            ),
        ]

    def __str__(self) -> str:
        if self.digest:
            return f"token {self.name} ({self.pk})"
        return self.user.username if self.user else f"group {self.group}"

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class Quota(models.Model):
    """How many calls one caller has made in the minute that began with the first of them."""

    service = models.ForeignKey(Service, models.CASCADE, related_name="+", db_index=False)
    caller = models.TextField()
    since = models.DateTimeField()
    calls = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["service", "caller"], name="quota_once")]

    def __str__(self) -> str:
        return self.caller


class Use(models.Model):
    """The record of one call. It goes by name, so that deleting a service does not delete who read what."""

    project = models.ForeignKey(Project, models.DO_NOTHING, related_name="+", **LOOSE)
    service = models.TextField()
    version = models.IntegerField()
    caller = models.TextField()
    params = models.JSONField()
    at = models.DateTimeField(db_default=Now())
    milliseconds = models.IntegerField()
    rows = models.IntegerField(null=True)
    cached = models.BooleanField()
    error = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["project", "service", "id"], name="use_by_service")]

    def __str__(self) -> str:
        return f"Call {self.pk}"
