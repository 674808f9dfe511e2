"""The REST calls and the console's addresses that the manual gives, against the real routes."""

import json
import re
import shlex
from itertools import pairwise
from urllib.parse import parse_qs

import pytest
from django.urls import is_valid_path

from console.api import assembly
from console.api.openapi import describe
from tests.manual.pages import PAGES, PROSE, SPANS, shell_lines

METHOD = "(?:GET|POST|PUT|PATCH|DELETE)"
# One or more methods, an address, and the siblings that may follow: `GET`, `PUT /a/b`, `…/c`.
MENTION = re.compile(rf"((?:`{METHOD}`, )*`{METHOD}) ([^` ]+)`((?:(?:,| or| and) `…?/[^` ]+`)*)")
SHORT = {"W": "/workflows/{}/{}/{}", "S": "{}/{}/{}/{}", "P": "{}/{}"}
OUTSIDE = {("GET", "/healthz")}


@pytest.fixture(scope="module")
def calls():
    """By method and path, the names that its query and its body take."""
    description = json.loads(describe(assembly.whole()[0]))

    def body(call):
        schema = json.dumps(call.get("requestBody", {}))
        named = re.findall(r'"#/components/schemas/([^"]+)"', schema)
        return {field for name in named for field in description["components"]["schemas"][name].get("properties", ())}

    return {
        (method.upper(), re.sub(r"\{\w+\}", "{}", path.removeprefix("/api/v1"))): body(call)
        | {parameter["name"] for parameter in call.get("parameters", ()) if parameter["in"] == "query"}
        for path, methods in description["paths"].items()
        for method, call in methods.items()
    }


def fits(path, route, typed):
    """A leading … stands for any segments. A variable one is a placeholder, except in what is typed."""
    first, *parts = path.split("/")
    segments = route.split("/")[1:]
    if first == "…":
        segments = segments[len(segments) - len(parts) :]
    return len(parts) == len(segments) and all(
        part == segment or (segment == "{}" and (typed or not part.islower() or part[0] == "{"))
        for part, segment in zip(parts, segments, strict=True)
    )


def routes(calls, method, address, typed=False):
    parts = re.sub(r"\[.*?\]|\?.*", "", address).removeprefix("/api/v1").split("/")
    path = "/".join(SHORT.get(part, part) for part in parts)
    return [(verb, route) for verb, route in calls if verb == method and fits(path, route, typed)]


def mentioned(text):
    for methods, address, siblings in MENTION.findall(text):
        for method in re.findall(METHOD, methods):
            yield from ((method, each) for each in [address, *re.findall("`(.+?)`", siblings)])


def test_every_call_in_the_prose_is_a_route(calls):
    named = [(str(prose), *call) for prose in PROSE for call in mentioned(prose.text) if call not in OUTSIDE]
    assert len(named) > 150
    assert not any(routes(calls, *wrong) for wrong in [("PUT", "/runs"), ("GET", "W/verions"), ("POST", "…/pase")])
    assert [(where, *call) for where, *call in named if not routes(calls, *call)] == []


def test_every_route_is_in_the_manual(calls):
    named = {route for prose in PROSE for call in mentioned(prose.text) for route in routes(calls, *call)}

    def as_a_workflow_s(route):
        return re.sub("^/(templates|components|rules)", "/workflows", route)

    assert [(verb, route) for verb, route in calls if not {(verb, route), (verb, as_a_workflow_s(route))} & named] == []


def test_the_calls_take_the_fields_that_their_rows_give(calls):
    rows = re.findall(rf"^\| (`{METHOD}.*?) \|(.*?)\|.*\|$", PAGES["docs/api.md"], re.MULTILINE)
    assert len(rows) > 50
    wrong = []
    for call, takes in rows:
        taken = {name for each in mentioned(call) for route in routes(calls, *each) for name in calls[route]}
        fields = re.findall(r"`(\w+)`", takes.partition(":")[0])  # after a colon come values
        wrong += [(call, field) for field in fields if field not in taken]
    assert wrong == []


CURLS = [line for line in shell_lines() if re.match(r"(curl .*/api/v1/|api )", line.text)]


@pytest.mark.parametrize("line", CURLS, ids=str)
def test_a_call_with_curl_is_a_route(calls, line):
    program, *words = shlex.split(line.text)
    given = dict(pairwise(words))
    address = "/" + (words[0] if program == "api" else re.search(r"/api/v1/([^\s\"]+)", line.text)[1])
    method = given.get("-X", "POST" if given.keys() & {"-d", "--data-binary"} else "GET")
    (route,) = routes(calls, method, address, typed=True)
    sent = {*parse_qs(address.partition("?")[2]), *json.loads(given.get("-d", "{}"))}
    # A data service, a webhook and a connection take the names that their users choose.
    assert sent <= calls[route] or route[1].startswith(("/services", "/hooks", "/connections"))


def test_every_address_of_the_console_is_a_page():
    named = {span.text for span in SPANS if re.fullmatch(r"(/[a-z]+)+/", span.text)} - {"/hyperdrive/"}
    assert "/pools/" in named
    assert [address for address in named if not is_valid_path(address)] == []
