"""Topics, and who may send and hear them. What takes a user checks their rights and writes the audit log."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from hyperdrive import sql
from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces import access, audit
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from hyperdrive.workspaces.validation import storable
from runs.events.models import Grant, Right, Topic, Use
from workflows.models import Workflow
from workflows.spec.document import Document
from workflows.spec.jobs.events import ReceiveEventJob, SendEventJob
from workflows.spec.sensors.runs import EventSensor

FORGET_USES = sql.Statement("DELETE FROM events_use WHERE workflow_id = %(id)s")


def visible(user: User) -> QuerySet[Topic]:
    projects = access.projects(user)
    granted = Grant.objects.filter(project__in=projects).values("topic")
    topics = Topic.objects.filter(Q(project__in=projects) | Q(pk__in=granted))
    return topics.select_related("workspace", "project__workspace")


def find(user: User, path: str) -> Topic:
    workspace, _, name = storable(path, "The topic's name").partition("/")
    if not (topic := visible(user).filter(workspace__name=workspace, name=name).first()):
        raise NotFound(f"There is no topic {path}, or none of your projects has a right on it.")
    return topic


def holders(user: User, topic: Topic, right: Right, role: Role = Role.VIEWER) -> QuerySet[Project]:
    """The projects where the user has this role, and that have this right."""
    granted = topic.grants.filter(right=right).values("project")
    return access.projects(user, role).filter(Q(pk=topic.project_id) | Q(pk__in=granted))


def grants(user: User, topic: Topic) -> QuerySet[Grant]:
    """Its owners see them all, and the others their own."""
    rows = topic.grants.select_related("project__workspace").order_by("project__workspace__name", "project__name", "id")
    return rows if access.allows(user, topic.project, Role.VIEWER) else rows.filter(project__in=access.projects(user))


def uses(user: User, topic: Topic) -> QuerySet[Use]:
    rows = topic.uses.filter(workflow__project__in=access.projects(user), workflow__deleted_at=None)
    return rows.select_related("workflow__project__workspace").order_by("event", "-sends", "workflow__name")


def reach(project: Project, path: str, right: Right, user: User | None = None) -> Topic:
    """The topic that a job or sensor of this project names. One that is new becomes the project's.

    A `user` who could grant a missing right does so here, by releasing the workflow.
    """
    workspace, _, name = path.rpartition("/")
    topics = Topic.objects.select_related("workspace", "project")
    if workspace in ("", project.workspace.name):
        topic: Topic | None = topics.get_or_create(
            workspace=project.workspace, name=name, defaults={"project": project}
        )[0]
    else:
        topic = topics.filter(workspace__name=workspace, name=name).first()
    if topic and permits(topic, project.pk, right):
        return topic
    if topic and user and access.allows(user, topic.project, Role.ADMIN):
        _grant(user, topic, project, right)
        return topic
    unless = ", or there is no such topic" if workspace else ""
    raise Forbidden(
        f"{project.path} may not {right} the topic {path}{unless}. An admin of the project that owns it can grant that."
    )


def permits(topic: Topic, project_id: int, right: Right) -> bool:
    return topic.project_id == project_id or topic.grants.filter(project=project_id, right=right).exists()


def grant(user: User, topic: Topic, project_path: str, right: Right) -> None:
    """The other project is named in full, and need not be one that the user can see."""
    require_owner(user, topic)
    workspace, _, name = storable(project_path, "The project's name").partition("/")
    if not (project := Project.objects.filter(workspace__name=workspace, name=name).first()):
        raise Refused(f"There is no project {project_path}. A project is written WORKSPACE/PROJECT.")
    if project == topic.project:
        raise Refused(f"{project.path} owns the topic, and needs no grant.")
    _grant(user, topic, project, right)


@transaction.atomic
def revoke(user: User, topic: Topic, project_path: str, right: Right) -> None:
    require_owner(user, topic)
    workspace, _, name = storable(project_path, "The project's name").partition("/")
    if not topic.grants.filter(project__workspace__name=workspace, project__name=name, right=right).delete()[0]:
        raise NotFound(f"{project_path} has no grant to {right} {topic.path}.")
    detail = {"project": project_path, "right": right}
    audit.record(user, "topic.revoke", topic.path, project=topic.project, detail=detail)


@transaction.atomic
def delete(user: User, topic: Topic) -> None:
    """With its events and grants."""
    require_owner(user, topic)
    if count := topic.uses.filter(workflow__deleted_at=None).values("workflow").distinct().count():
        raise Conflict(f"The topic {topic.path} is still named by {count} workflow{'s' * (count > 1)}.")
    audit.record(user, "topic.delete", topic.path, project=topic.project)
    topic.delete()


def require_owner(user: User, topic: Topic) -> None:
    if not access.allows(user, topic.project, Role.ADMIN):
        raise Forbidden(f"This needs the admin role on the project that owns {topic.path}.")


def register_uses(workflow: Workflow, document: Document, user: User, first: bool = False, **_: Any) -> None:
    if not first:
        sql.write(FORGET_USES, id=workflow.pk)
    parts = [*document.all_jobs, *document.sensors]
    named = {
        (part.topic, part.event, isinstance(part, SendEventJob))
        for part in parts
        if isinstance(part, SendEventJob | ReceiveEventJob | EventSensor)
    }
    if not named:
        return
    Use.objects.bulk_create(
        Use(
            workflow=workflow,
            topic=reach(workflow.project, path, Right.SEND if sends else Right.HEAR, user),
            event=event,
            sends=sends,
        )
        for path, event, sends in sorted(named)
    )


@transaction.atomic
def _grant(user: User, topic: Topic, project: Project, right: Right) -> None:
    if topic.grants.get_or_create(project=project, right=right, defaults={"granted_by": user.get_username()})[1]:
        detail = {"project": project.path, "right": right}
        audit.record(user, "topic.grant", topic.path, project=topic.project, detail=detail)
