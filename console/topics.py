"""Topics: their events, and who may send and hear them."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from console import fields, paging, scope
from console.pages import Request, ask, done, page
from hyperdrive.errors import Refused
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from runs.events import messages, topics
from runs.events.models import Right, Topic

USES_SHOWN = 200


@page
def listing(request: Request) -> HttpResponse:
    visible = topics.visible(request.user)
    if workspace := scope.workspace(request):
        visible = visible.filter(workspace=workspace)
    rows, cursor = paging.by_name(request, visible)
    return render(request, "console/topics/list.html", {"topics": rows, "next": cursor})


@page
def detail(request: Request, path: str) -> HttpResponse:
    user = request.user
    topic = topics.find(user, path)
    rows, cursor = paging.newest(request, messages.history(user, topic))
    context = {
        "topic": topic,
        "events": messages.conceal(rows, access.projects(user)),
        "next": cursor,
        "grants": topics.grants(user, topic),
        "uses": topics.uses(user, topic)[:USES_SHOWN],
        "owns": access.allows(user, topic.project, Role.ADMIN),
        "may_send": topics.holders(user, topic, Right.SEND, Role.OPERATOR).exists(),
    }
    return render(request, "console/topics/topic.html", context)


@page
def send(request: Request, path: str) -> HttpResponse:
    topic = topics.find(request.user, path)
    messages.sending_project(request.user, topic)

    def act(values: dict[str, Any]) -> str:
        sent = messages.send_by_hand(request.user, topic, **values)
        return _back(request, topic, f"Sent {sent.event}, as event {sent.pk}.")

    form: dict[str, forms.Field] = {
        "event": fields.text("Event", required=True),
        "body": forms.CharField(label="Body", required=False, strip=False, widget=forms.Textarea({"rows": 3})),
        "day": forms.DateField(
            label="Logical date", required=False, help_text="Empty: today", widget=forms.DateInput({"type": "date"})
        ),
    }
    text = "It wakes the jobs that wait for it, and starts the workflows whose sensors hear it."
    return ask(request, act, title=f"Send an event on {topic}", text=text, button="Send", fields=form)


@page
def grant(request: Request, path: str) -> HttpResponse:
    topic = _owned(request, path)

    def act(values: dict[str, Any]) -> str:
        topics.grant(request.user, topic, values["project"], Right(values["right"]))
        return _back(request, topic, f"{values['project']} may {values['right']} {topic}.")

    form = {
        "project": fields.text("Project", required=True, hint="WORKSPACE/PROJECT"),
        "right": fields.choice("May", Right.values),
    }
    return ask(request, act, title=f"Grant a right on {topic}", button="Grant", fields=form)


@page
def revoke(request: Request, path: str) -> HttpResponse:
    topic, project, right = _owned(request, path), request.GET.get("project", ""), request.GET.get("right", "")
    if right not in Right.values:
        raise Refused("The right is send or hear.")

    def act(_: dict[str, Any]) -> str:
        topics.revoke(request.user, topic, project, Right(right))
        return _back(request, topic, f"{project} may no longer {right} {topic}.")

    text = "Its jobs that need this right will fail, and its sensors will start nothing."
    title = f"Stop {project} from {right}ing {topic}?"
    return ask(request, act, title=title, text=text, button="Revoke", danger=True)


@page
def delete(request: Request, path: str) -> HttpResponse:
    topic = _owned(request, path)

    def act(_: dict[str, Any]) -> str:
        topics.delete(request.user, topic)
        return done(request, f"Deleted the topic {path}.", reverse("topics"))

    text = "Its events and grants go with it. A topic that a workflow names cannot be deleted."
    return ask(request, act, title=f"Delete {topic}?", text=text, button="Delete", danger=True)


def _owned(request: Request, path: str) -> Topic:
    topic = topics.find(request.user, path)
    topics.require_owner(request.user, topic)
    return topic


def _back(request: Request, topic: Topic, message: str) -> str:
    return done(request, message, reverse("topic", args=[topic.path]))


urlpatterns = [
    path("topics/", listing, name="topics"),
    path("topics/<pair:path>/", detail, name="topic"),
    path("topics/<pair:path>/send/", send, name="send_event"),
    path("topics/<pair:path>/grant/", grant, name="grant_topic"),
    path("topics/<pair:path>/revoke/", revoke, name="revoke_topic"),
    path("topics/<pair:path>/delete/", delete, name="delete_topic"),
]
