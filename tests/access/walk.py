"""Every route of the URL table, as a request that can be sent."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import quote

from django.db import connection, transaction
from django.test import Client, RequestFactory
from django.urls import URLResolver, get_resolver

from console.api import assembly, health
from hyperdrive.workspaces import tokens
from hyperdrive.workspaces.models import AuditEntry
from tests.access import rules
from tests.access.world import AROUND, FOLDER, INSIDE, PATH, PLACE

PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>|\(\?P<(\w+)>[^)]*\)")
ADMIN_PAGE = re.compile(r"admin/\w+/(\w+)/(.*)")


@dataclass(frozen=True)
class Visit:
    method: str
    route: str  # with * for each parameter
    path: str
    query: dict = field(default_factory=dict)
    body: str = ""
    htmx: bool = False

    @property
    def line(self):
        return f"{self.method} {self.route}"

    @property
    def is_api(self):
        return self.route.startswith("api/")

    def __str__(self):
        return f"{self.line} {self.query or ''}{' (htmx)' * self.htmx}"


@dataclass(frozen=True)
class Answer:
    status: int
    text: str  # with the address that it redirects to
    recorded: tuple  # the workspace and project of each audit entry that the request wrote


class Visitor:
    """Uses a token for the API and a session for pages. Inside a transaction, it undoes what each request changes."""

    def __init__(self, user=None):
        client = Client()
        # Its handler alone: the client also copies the context of every template, and keeps each answer's cookies.
        self.handle, self.pages, self.calls = client.handler, RequestFactory(), RequestFactory()
        if user:
            client.force_login(user)
            self.pages.cookies = client.cookies
            self.calls.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens.issue(user, user, 'walk')}"
            user.tokens.update(created_at="2020-01-01T00:00Z")  # "5 s ago" would differ between two answers
        self.last_entry = AuditEntry.objects.latest("pk").pk
        self.start = transaction.savepoint()

    def send(self, visit):
        requests = self.calls if visit.is_api else self.pages
        kind = "application/json" if visit.is_api else "application/x-www-form-urlencoded"
        headers = {"HX-Request": "true"} if visit.htmx else {}
        request = requests.generic(
            visit.method, quote(visit.path), visit.body, kind, query_params=visit.query, headers=headers
        )
        response = self.handle(request.environ)
        leads_to = response.get("Location") or response.get("HX-Redirect", "")
        text = leads_to + b"".join(response).decode()
        with connection.cursor() as cursor:  # one round trip, since there are thousands of requests
            cursor.execute(
                f"SELECT workspace_id, project_id FROM workspaces_auditentry WHERE id > {self.last_entry};"
                f'ROLLBACK TO SAVEPOINT "{self.start}"'
            )
            recorded = tuple(cursor.fetchall())
        return Answer(302 if leads_to else response.status_code, text, recorded)


def patterns(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        pattern = prefix + str(entry.pattern).strip("^$")
        if isinstance(entry, URLResolver):
            yield from patterns(entry, pattern)
        else:
            yield pattern
    if not resolver:
        yield from (path[1:] for path in health.PROBES)
        yield from (f"api/v1/{call}" for call in [*(call.pattern for call in assembly.whole()[1]), "openapi.json", ""])


def visits(world):
    """A page is asked with GET and POST, since a view may take either. The API says which methods it has."""
    methods = {}
    for path, operations in assembly.whole()[0].get_openapi_schema(path_prefix="/api/v1/")["paths"].items():
        methods[re.sub(r"\{\w+\}", "*", path[1:])] = [method.upper() for method in operations]
    seen = set()
    for pattern in patterns():
        route = PARAMETER.sub("*", pattern)
        if route in seen:
            continue
        seen.add(route)
        path = "/" + PARAMETER.sub(lambda match, at=pattern: str(_sample(world, at, match)), pattern)
        for method in methods.get(route, ["GET"] if route.startswith("api/") else ["GET", "POST"]):
            visit = Visit(method, route, path)
            body = rules.body(visit.line) if visit.is_api and method not in ("GET", "DELETE") else ""
            yield replace(visit, query=_query(world, visit), body=body)


def _query(world, visit):
    """Pages take jobs, and the workflows of a bulk action, in the query."""
    if re.fullmatch(r"runs/\*/(job|log)/.*", visit.route):
        return {"job": INSIDE}
    if re.fullmatch(r"workflows/(run|pause|resume)/", visit.route):
        return {"workflow": world.rows["workflow"].pk}
    if re.fullmatch(r"runs/(rerun|cancel)/", visit.route):
        return {"workflow": PATH}
    return rules.QUERIES.get(visit.line, {})


def _sample(world, pattern, parameter):
    """What names the world's own row in this place of this route."""
    kind, name = parameter[1], parameter[2] or parameter[3]
    section = pattern.removeprefix("api/v1/").partition("/")[0]
    if page := ADMIN_PAGE.match(pattern):
        return world.rows[page[1]].pk
    if name == "name" and "folders/" in pattern:
        return FOLDER
    if kind == "workflow":
        return PATH
    if section in ("pools", "workspaces"):
        return f"{AROUND}/{AROUND}" if kind == "pair" else AROUND
    if section == "backfills":
        return "pause" if name == "action" else world.rows["backfill"].pk
    if name.endswith("_id"):
        return world.rows[name.replace("member_", "membership_").removesuffix("_id")].pk
    return {"workspace": AROUND, "path": PLACE, "number": 1, "app_label": "workspaces"}.get(name, INSIDE)
