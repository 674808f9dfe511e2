from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Func, Q
from django.db.models.functions import Now
from django.db.models.lookups import Exact

from hyperdrive.workspaces.models import Project

if TYPE_CHECKING:
    from workflows.spec.document import Document
    from workflows.spec.notifying import RuleDocument

OWNERS = ("workflow", "template", "component", "rule")  # of a version


class Plan(models.Model):
    """A document as runs execute it, stored once under its content hash and never changed."""

    id = models.UUIDField(primary_key=True)
    document = models.TextField(help_text="JSON, but not jsonb, which would lose the order of the parameters")
    released = models.BooleanField(
        db_default=True, help_text="It is or was a workflow's. Any other goes with its last run"
    )

    def __str__(self) -> str:
        return str(self.id)


class Content(models.Model):
    """The bytes of a project file, stored once however many versions have it."""

    sha256 = models.CharField(primary_key=True, max_length=64)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.sha256


class Definition(models.Model):
    """Something that a document defines, and whose every version is kept."""

    kind: ClassVar[str]
    versions: "models.Manager[Version]"

    project = models.ForeignKey(Project, models.PROTECT, related_name="%(class)ss")
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True, default="")
    version = models.ForeignKey(
        "Version", models.PROTECT, null=True, related_name="+", db_index=False, help_text="The released version"
    )
    draft = models.ForeignKey(
        "Version", models.PROTECT, null=True, related_name="+", db_index=False, help_text="One that awaits release"
    )
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.path

    @property
    def path(self) -> str:
        return f"{self.project.path}/{self.name}"

    @property
    def head(self) -> "Version":
        """The version that an edit starts from."""
        head = self.draft or self.version
        assert head
        return head


class Template(Definition):
    kind = "template"

    job = models.JSONField(default=dict, help_text="The fields that it gives a job")

    class Meta:
        verbose_name = "job template"
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="template_name")]


class Component(Definition):
    kind = "component"

    nested = ArrayField(models.TextField(), blank=True, default=list, help_text="The components that it includes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="component_name")]


class Rule(Definition):
    kind = "rule"

    text = models.TextField(default="", help_text="Its released document, as JSON")

    class Meta:
        verbose_name = "notification rule"
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="rule_name")]

    @property
    def document(self) -> "RuleDocument":
        return parse_rule(self.text)


@lru_cache(maxsize=4096)
def parse_rule(text: str) -> "RuleDocument":
    from workflows.spec.notifying import RuleDocument

    return RuleDocument.model_validate_json(text)


class Workflow(Definition):
    """Until its first release it has no `version`, and a plan with no jobs."""

    kind = "workflow"

    plan = models.ForeignKey(Plan, models.PROTECT, related_name="+", db_index=False)
    templates = models.ManyToManyField(Template, related_name="users")
    components = models.ManyToManyField(Component, related_name="users")
    owner = models.CharField(max_length=200, blank=True, default="")
    tags = ArrayField(models.CharField(max_length=200), blank=True, default=list)

    active = models.BooleanField(default=True)
    paused_by = models.CharField(max_length=200, blank=True, default="")
    pause_reason = models.TextField(blank=True, default="")
    paused_at = models.DateTimeField(null=True)
    paused_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="workflow_name")]
        indexes = [
            models.Index(fields=["name", "id"], name="workflow_by_name"),
            models.Index(fields=["paused_until"], name="workflow_resumes", condition=Q(paused_until__isnull=False)),
            models.Index(fields=["name", "id"], name="workflow_paused", condition=Q(active=False)),
            GinIndex(fields=["tags"], name="workflow_tags"),
        ]

    @property
    def document(self) -> "Document":
        from workflows import plans

        return plans.load(self.plan_id)


class Version(models.Model):
    """What was saved never changes. Only who released it, and when, is added later."""

    workflow = models.ForeignKey(Workflow, models.PROTECT, null=True, related_name="versions", db_index=False)
    template = models.ForeignKey(Template, models.PROTECT, null=True, related_name="versions", db_index=False)
    component = models.ForeignKey(Component, models.PROTECT, null=True, related_name="versions", db_index=False)
    rule = models.ForeignKey(Rule, models.PROTECT, null=True, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    source = models.TextField(help_text="YAML, as its author wrote it")
    written = models.TextField(help_text="The fields that its author gave, as JSON")
    meaning = models.TextField(help_text="JSON that is equal for documents that say the same")
    zone = models.CharField(max_length=100, help_text="The installation's, which schedules that name none took")
    author = models.CharField(max_length=200)
    message = models.TextField(blank=True)
    commit = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(db_default=Now())
    released_by = models.CharField(max_length=200, blank=True)
    released_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workflow", "number"], name="workflow_version"),
            models.UniqueConstraint(fields=["template", "number"], name="template_version"),
            models.UniqueConstraint(fields=["component", "number"], name="component_version"),
            models.UniqueConstraint(fields=["rule", "number"], name="rule_version"),
            models.CheckConstraint(
                condition=Exact(Func(*OWNERS, function="num_nonnulls", output_field=models.IntegerField()), 1),
                name="version_has_one_owner",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.definition} v{self.number}"

    @property
    def definition(self) -> Definition:
        definition = self.workflow or self.template or self.component or self.rule
        assert definition
        return definition
