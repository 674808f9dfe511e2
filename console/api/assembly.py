"""The REST API is one module per subject, each with a `router`. Each is loaded when it is first called."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, ResolverMatch, URLPattern, URLResolver
from django.urls.resolvers import RoutePattern
from django.views.decorators.http import require_safe
from ninja import NinjaAPI
from ninja.operation import Operation
from ninja.renderers import JSONRenderer
from pydantic_core import to_json

from console.api import intake, refusals

# Each with the words that its paths begin with. They are tried in this order, so the call that starts a run is first.
SUBJECTS = {
    "runs": "runs workflows",
    "jobs": "runs",
    "tables": "runs",
    "scripts": "functions projects scripts",
    "bulk": "runs",
    "debugging": "workflows",
    "failures": "failures runs",
    "workflows": "workflows",
    "project_files": "workflows",
    "templates": "templates",
    "components": "components",
    "deploys": "apply export",
    "moving": "import projects",
    "pools": "pools",
    "instances": "instances",
    "places": "projects workspaces",
    "stores": "secrets variables",
    "connections": "connections",
    "members": "members service-accounts",
    "tokens": "tokens",
    "audit": "access access.csv audit audit.csv",
    "sensors": "hooks schedule sensors",
    "backfills": "backfills sensors workflows",
    "evidence": "workflows",
    "calendars": "calendars",
    "approvals": "approvals runs",
    "topics": "topics",
    "backlog": "workflows",
    "rules": "rules",
    "notifications": "late mutes notifications rules workflows",
    "health": "health",
    "archive": "archivals retention runs",
    "maintenance": "scheduling",
    "services": "services",
    "browsing": "databases folders",
}

_loading = threading.Lock()
_resolvers: dict[str, URLResolver] = {}


class Renderer(JSONRenderer):
    def render(self, request: HttpRequest, data: object, *, response_status: int) -> bytes:
        return to_json(data, inf_nan_mode="null")


class Api(NinjaAPI):
    def on_exception(self, request: HttpRequest, exc: Exception | type[Exception]) -> HttpResponse:
        assert isinstance(exc, Exception)
        return refusals.answer(request, exc)

    def get_openapi_operation_id(self, operation: Operation) -> str:
        return f"{operation.path.split('/')[1]}.{operation.view_func.__name__}"


def assemble(subjects: Iterable[str]) -> tuple[Api, list[URLPattern]]:
    api = Api(
        title="Hyperdrive",
        version="1",
        urls_namespace="api",
        auth=intake.Token(),
        parser=intake.ObjectParser(),
        renderer=Renderer(),
        openapi_url=None,
    )
    api.add_decorator(intake.known_query)
    for subject in subjects:
        api.add_router("", f"console.api.{subject}.router")
    # Left out: ninja's root, whose 404 is HTML.
    calls = [call for call in api.urls[0] if isinstance(call, URLPattern) and call.name != "api-root"]
    for call in calls:
        call.callback = refusals.guarded(call.callback)
    return api, calls


@cache
def whole() -> tuple[Api, list[URLPattern]]:
    with _loading:
        return assemble(SUBJECTS)


def resolve(path: str) -> ResolverMatch:
    """The call at this path below /api/v1. No subject is loaded that cannot have it."""
    word = path.split("/")[1]
    for subject, beginnings in SUBJECTS.items():
        if word in beginnings.split():
            with suppress(Resolver404):
                return _resolver(subject).resolve(path)
    return ResolverMatch(refusals.guarded(_openapi if path == "/openapi.json" else refusals.unknown_path), (), {})


def _resolver(subject: str) -> URLResolver:
    if subject not in _resolvers:
        with _loading:
            _resolvers[subject] = URLResolver(RoutePattern("/"), assemble([subject])[1])
    return _resolvers[subject]


@require_safe
def _openapi(request: HttpRequest) -> HttpResponse:
    from console.api.openapi import describe

    return HttpResponse(describe(whole()[0]), content_type="application/json")
