from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from hyperdrive.workspaces.models import Connection, Project
from runs.models import LOOSE
from workflows.models import Rule, Workflow

GOOD_NEWS = ("success", "recovery")


class Standing(models.Model):
    """How a workflow has fared lately. Only one that has listeners or deadlines has a row."""

    workflow = models.OneToOneField(Workflow, models.CASCADE, primary_key=True, related_name="standing")
    succeeded_at = models.DateTimeField(null=True)
    succeeded_for = models.DateTimeField(null=True, help_text="The latest logical time that has succeeded")
    troubled = models.BooleanField(help_text="It has failed or been late since its last success")

    def __str__(self) -> str:
        return str(self.workflow)


class Retry(models.Model):
    """An attempt that failed and will be followed by another, and is still to be announced."""

    workflow = models.ForeignKey(Workflow, models.DO_NOTHING, related_name="+", **LOOSE)
    run_id = models.BigIntegerField()
    backlog = models.BooleanField()
    job_id = models.BigIntegerField()
    attempt = models.IntegerField()
    cause = models.TextField()

    def __str__(self) -> str:
        return self.cause


class Channel(models.Model):
    """The line to one recipient, which carries one message at a time, in order."""

    key = models.TextField(primary_key=True, db_collation="C")
    due_at = models.DateTimeField(null=True, help_text="When its first pending notification is due")
    not_before = models.DateTimeField(db_default=Now(), help_text="After a failure, or in a storm")
    failures = models.IntegerField(db_default=0)
    sent = models.IntegerField(db_default=0, help_text="Messages in the present window")
    window_ends = models.DateTimeField(db_default=Now())
    token = models.UUIDField(null=True, help_text="Of the delivery under way")
    worker = models.UUIDField(null=True)
    held_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["due_at"], name="channel_due", condition=Q(due_at__isnull=False))]

    def __str__(self) -> str:
        return self.key


class Incident(models.Model):
    """One that a webhook has opened, and that the workflow's next success resolves."""

    workflow = models.ForeignKey(Workflow, models.CASCADE, related_name="+", db_index=False)
    connection = models.ForeignKey(Connection, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workflow", "connection"], name="incident_once")]

    def __str__(self) -> str:
        return str(self.workflow)


class Notification(models.Model):
    """One event for one recipient. It outlives the run's archival, so it only names the run."""

    class State(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"
        MUTED = "muted"

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", **LOOSE)
    workflow = models.ForeignKey(Workflow, models.CASCADE, null=True, related_name="+", **LOOSE)
    rule = models.ForeignKey(Rule, models.CASCADE, null=True, related_name="+", **LOOSE)
    event = models.TextField()
    cause = models.TextField()
    run_id = models.BigIntegerField(null=True)
    job_id = models.BigIntegerField(null=True, help_text="Of a retry")
    attempt = models.IntegerField(null=True)
    backlog = models.BooleanField(help_text="Of a backfill or a mass rerun, so it waits for a digest")
    created_at = models.DateTimeField(db_default=Now())

    recipient = models.TextField()
    connection = models.ForeignKey(Connection, models.DO_NOTHING, null=True, related_name="+", **LOOSE)
    channel = models.TextField(db_collation="C")
    state = models.TextField(choices=State, default=State.PENDING)
    due_at = models.DateTimeField()
    tries = models.IntegerField(default=0)
    error = models.TextField(default="")
    sent_at = models.DateTimeField(null=True)
    folded = models.IntegerField(default=0, help_text="The size of the digest that it went in")

    class Meta:
        indexes = [
            models.Index(fields=["channel", "id"], name="notification_pending", condition=Q(state="pending")),
            models.Index(fields=["state", "id"], name="notification_by_state"),
            models.Index(fields=["project", "id"], name="notification_by_project"),
            models.Index(fields=["workflow", "id"], name="notification_by_workflow"),
            models.Index(fields=["rule", "id"], name="notification_by_rule"),
            models.Index(fields=["run_id"], name="notification_by_run"),
        ]

    def __str__(self) -> str:
        return f"{self.event} to {self.recipient}"

    @property
    def repeatable(self) -> bool:
        """An incident's messages mean something only in their order."""
        return self.channel.startswith(("mail", "webhook"))


class Mute(models.Model):
    workflow = models.OneToOneField(Workflow, models.CASCADE, null=True, related_name="+")
    rule = models.OneToOneField(Rule, models.CASCADE, null=True, related_name="+")
    until = models.DateTimeField()
    by = models.TextField()
    reason = models.TextField()

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(workflow=None) ^ Q(rule=None), name="mute_has_one_subject")]

    def __str__(self) -> str:
        return f"{self.subject} until {self.until}"

    @property
    def subject(self) -> Workflow | Rule:
        subject = self.workflow or self.rule
        assert subject
        return subject
