"""What needs no token: the OpenAPI description, and /healthz."""

import json
import re

import pytest
from ninja.openapi.schema import OpenAPISchema

from console.api import assembly
from tests.console.api.conftest import Caller


@pytest.fixture
def description(client):
    return client.get("/api/v1/openapi.json").json()


def operations(description):
    return [(method, path, call) for path, calls in description["paths"].items() for method, call in calls.items()]


def test_every_reference_leads_to_a_schema(description):
    named = set(re.findall(r'"\$ref": "#/components/schemas/([^"]+)"', json.dumps(description)))
    assert "spec.Document" in named
    assert named <= description["components"]["schemas"].keys()
    assert "retries" in description["components"]["schemas"]["spec.ShellJob"]["properties"]


def test_every_call_is_described_as_it_would_be_alone(description):
    """Classes of one name in two modules must not take each other's place."""

    def fields(call, schemas):
        named = re.findall(r'"#/components/schemas/((?!error\.|spec\.|connection\.)[^"]+)"', json.dumps(call))
        return [(schemas[name].get("properties", {}).keys(), fields(schemas[name], schemas)) for name in named]

    api, _ = assembly.whole()
    alone, whole = OpenAPISchema(api, "/api/v1/"), description["components"]["schemas"]
    alone.all_operation_ids.clear()
    described = {call["operationId"]: call for _, _, call in operations(description)}
    for router in api._get_bound_routers():
        for view in router.path_operations.values():
            for operation in view.operations:
                call = alone.operation_details(operation)
                assert fields(described[call["operationId"]], whole) == fields(call, alone.schemas), operation.path


def test_every_call_has_an_id_of_its_own(description):
    ids = [call["operationId"] for _, _, call in operations(description)]
    assert len(set(ids)) == len(ids)


def test_every_call_that_asks_for_a_token_refuses_a_stranger(description):
    guarded = [(method, path) for method, path, call in operations(description) if call.get("security")]
    assert len(guarded) > 60
    for method, path in guarded:
        Caller(None).call(method.upper(), re.sub(r"\{\w+\}", "1", path).removeprefix("/api/v1/"), status=401)


def test_health_names_what_is_missing(client, transactional_db):
    response = client.get("/healthz")
    assert response.status_code == 503
    assert response.json()["checks"] == {
        "database": "ok",
        "redis": "ok",
        "scheduler": "none is running",
        "worker": "none is running",
    }
    assert client.post("/healthz").json() == {"detail": "POST is not allowed here. Use GET, HEAD."}


def test_health_is_good_once_a_run_could_be_served(stack):
    reply = stack.request("GET", "/healthz")
    assert (reply.status, reply.json["ok"]) == (200, True)
