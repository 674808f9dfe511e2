import io
import json
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from django.contrib.auth.models import Group, User
from django.db.models.functions import Now

from hyperdrive.errors import Refused
from tests.console.api.conftest import Caller, api, api_as
from tests.console.management.conftest import command, local
from tests.support import wait_for
from tests.support.databases import mariadb, postgresql, sqlite
from workbench.services.definition import Definition
from workbench.services.models import Pass, Quota

__all__ = ["api", "api_as", "command", "local", "mariadb", "postgresql", "sqlite"]  # fixtures

PATH = "services/default/default/people"
ROWS = f"{PATH}/rows"
BY_ID = {"sql": "SELECT id, name FROM served WHERE id = ${id}", "params": {"id": {"type": "integer"}}}


def connect(api, database):
    database.run(
        "DROP TABLE IF EXISTS served",
        "CREATE TABLE served (id integer, name varchar(20), pay decimal(6, 2))",
        "INSERT INTO served VALUES (1, 'Ada', 10.5), (2, 'O''Neil', 20), (3, '=SUM(A1)', NULL)",
    )
    api.put("connections/default/default/db", database.settings, 201)
    return database


@pytest.fixture
def database(api, postgresql):
    return connect(api, postgresql)


def publish(api, status=201, **definition):
    return api.put(PATH, {"connection": "db", **definition}, status)


def rows(api, **query):
    return api.get(ROWS, **query)["rows"]


@pytest.mark.parametrize("kind", ["postgresql", "mariadb", "sqlite"])
def test_values_are_typed_and_stay_values(api, request, kind):
    connect(api, request.getfixturevalue(kind))
    params = {
        "ids": {"type": "integer", "many": True, "default": 1},
        "name": {"default": "nobody"},
        "part": {"default": "zzz"},
        "over": {"type": "number", "optional": True},
    }
    sql = "SELECT id FROM served WHERE id IN (${ids}) OR name = ${name} OR name LIKE '%${part}%' OR pay > ${over}"
    publish(api, sql=f"-- Who?\n{sql} ORDER BY id;", params=params)
    assert api.get(ROWS) == {"columns": ["id"], "rows": [[1]]}
    assert rows(api, ids=["2", "3"]) == rows(api, ids="2, 3") == [[2], [3]]
    assert rows(api, name="O'Neil") == rows(api, part="'N") == rows(api, over="10.50") == [[1], [2]]
    for text in ("' OR '1'='1", "\\' OR 1=1 -- ", "x'; DELETE FROM served; --", "${ids}", "\N{SNOWMAN}"):
        assert rows(api, name=text, part=text) == [[1]]
    assert "ids: '1 OR 1=1' is not a whole number" in api.get(ROWS, status=422, ids="1 OR 1=1")
    assert "takes one value" in api.get(ROWS, status=422, name=["a", "b"])
    assert "Unknown parameter 'idz'" in api.get(ROWS, status=422, idz=1)


def test_hive_gets_lists_nulls_and_escaped_text():
    params = {"ids": {"type": "number", "many": True}, "name": {}, "day": {"type": "date", "optional": True}}
    definition = Definition(
        connection="db", sql="SELECT 1 WHERE a IN (${ids}) AND b = '${name}' OR ${day}", params=params
    )
    definition.check("hive")
    (text,) = definition.statement("hive", definition.bind({"ids": ["1,2.50"], "name": ["it's"]}), datetime.now(UTC))
    assert " ".join(text.split()) == "SELECT 1 WHERE a IN ( 1 , 2.50 ) AND b = 'it\\u0027s' OR NULL"
    with pytest.raises(Refused, match="cannot hold INSERT"):
        Definition(connection="db", sql="WITH a AS (SELECT 'x') insert INTO t SELECT * FROM a").check("hive")


def test_what_is_not_one_query_of_values_is_not_published(api, database):
    refused = {
        "DELETE FROM served WHERE name = ${name}": "begins with SELECT",
        "SELECT ${name}; COMMIT; DELETE FROM served": "exactly one statement",
        "SELECT * FROM served_${name}": "could choose the table",
        'SELECT "${name}" FROM served': "could choose the table",
        "SELECT ${name}, ${secrets.word}": "not among its params",
        "SELECT 1": "does not use the parameter name",
        "SELECT '${name}": "never closed",
    }
    for sql, cause in refused.items():
        assert cause in publish(api, 422, sql=sql, params={"name": {}}), sql
    assert "inside quotes" in publish(api, 422, sql="SELECT '${name}'", params={"name": {"optional": True}})
    assert "no connection" in publish(api, 422, connection="other", sql="SELECT 1")


def test_the_database_itself_refuses_to_write_on_a_new_session_and_on_a_kept_one(api, database):
    database.run("CREATE OR REPLACE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM served; SELECT 1'")
    publish(api, sql="SELECT 1")
    for sql in (
        "SELECT wipe()",
        "WITH gone AS (DELETE FROM served RETURNING id) SELECT * FROM gone",
        "SELECT set_config('transaction_read_only', 'off', false), wipe()",
    ):
        publish(api, 200, sql="SELECT set_config('default_transaction_read_only', 'off', false)")
        api.get(ROWS)
        publish(api, 200, sql=sql)
        assert all("read-" in api.get(ROWS, status=422) for _ in range(2))
    assert database.run("SELECT count(*) FROM served") == [(3,)]


def test_a_session_is_kept_between_calls_and_replaced_when_it_is_lost(api, database, monkeypatch):
    monkeypatch.setattr("workbench.querying.LIFE_SECONDS", 600)
    publish(api, sql="SELECT pg_backend_pid()")
    ((first,),) = rows(api)
    assert rows(api) == [[first]]
    assert database.run(f"SELECT state FROM pg_stat_activity WHERE pid = {first}") == [("idle",)]
    database.run(f"SELECT pg_terminate_backend({first}, 30000)")
    assert rows(api) != [[first]]


def test_a_grant_opens_one_service_and_nothing_else(api, api_as, database):
    publish(api, sql="SELECT name::int FROM served WHERE id > ${id}", params={"id": {"type": "integer"}})
    api.put("services/default/default/other", {"connection": "db", "sql": "SELECT 1"}, 201)
    outsider = api_as(None)
    assert outsider.get(ROWS, status=404, id=9) == outsider.get(f"{PATH}x/rows", status=404).replace(
        "peoplex", "people"
    )
    assert "needs a grant" in api_as("viewer").get(ROWS, status=403, id=9)

    User.objects.get(username="outsider").groups.add(Group.objects.create(name="readers"))
    granted = api.post(f"{PATH}/grants", {"group": "readers"}, 201)
    assert rows(outsider, id=9) == []
    assert [each["path"] for each in outsider.get("services")["items"]] == ["default/default/people"]
    described = outsider.get(f"{PATH}/openapi.json")
    assert described["paths"][f"/api/v1/{ROWS}"]["get"]["parameters"][0]["schema"] == {"type": "integer"}
    assert "served" not in json.dumps(described)
    for closed in (PATH, f"{PATH}/versions", f"{PATH}/calls", "services/default/default/other/rows"):
        outsider.get(closed, status=404)
    # The database's own words would give a name away.
    assert "Ada" in api.get(ROWS, status=422, id=0)
    assert "Ada" not in outsider.get(ROWS, status=422, id=0)
    calls = api.get(f"{PATH}/calls")["items"]
    assert [(call["caller"], call["params"], call["rows"]) for call in calls[::2]] == [
        ("outsider", {"id": 0}, None),
        ("outsider", {"id": 9}, 0),
    ]
    assert "Ada" in calls[0]["error"]

    api.delete(f"{PATH}/grants/{granted['id']}")
    outsider.get(ROWS, status=404, id=9)
    api.post(f"{PATH}/grants", {"user": "Outsider", "expires_at": "1h"}, 201)
    assert rows(outsider, id=9) == []
    Pass.objects.update(expires_at=Now())
    outsider.get(ROWS, status=404, id=9)


def test_a_token_calls_one_service_through_its_versions_until_it_expires(api, database):
    publish(api, **BY_ID)
    api.put("services/default/default/other", {"connection": "db", "sql": "SELECT 1"}, 201)
    assert "at most a year" in api.post(f"{PATH}/tokens", {"name": "shop", "expires_at": "2y"}, 422)
    issued = api.post(f"{PATH}/tokens", {"name": "shop"}, 201)
    shop = Caller(issued["token"])
    assert rows(shop, id=1) == [[1, "Ada"]]
    shop.get("services/default/default/other/rows", status=404)
    shop.get("runs", status=401)
    assert issued["token"] not in json.dumps([api.get(f"{PATH}/grants"), api.get("audit")])

    assert publish(api, 200, **BY_ID)["version"] == 1
    assert publish(api, 200, **BY_ID | {"sql": "SELECT pay FROM served WHERE id = ${id}"})["version"] == 2
    assert rows(shop, id=1) == [["10.50"]]
    assert [each["number"] for each in api.get(f"{PATH}/versions")["items"]] == [2, 1]
    assert "used by the data service" in api.call("DELETE", "connections/default/default/db", status=409)
    api.post(f"{PATH}/disable")
    shop.get(ROWS, status=409, id=1)
    api.post(f"{PATH}/enable")
    Pass.objects.update(expires_at=Now())
    shop.get(ROWS, status=401, id=1)
    api.delete(PATH)
    assert len(api.get(f"{PATH}/calls")["items"]) == 2


def test_the_limits_on_rows_time_and_rate_hold(api, api_as, database):
    publish(api, sql="SELECT generate_series(1, ${n})", params={"n": {"type": "integer"}}, max_rows=3, per_minute=2)
    assert len(rows(api, n=3)) == 3
    assert "more than 3 rows" in api.get(ROWS, status=422, n=10**9, format="csv")
    assert "Try again in" in api.get(ROWS, status=429, n=1)
    assert rows(api_as("operator"), n=1) == [[1]]
    Quota.objects.update(since=Now() - timedelta(seconds=61))
    assert rows(api, n=1) == [[1]]
    publish(api, 200, sql="SELECT pg_sleep(600)", timeout="100ms")
    assert "stopped after 0.1 s" in api.get(ROWS, status=422)
    wait_for(lambda: not database.run("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))


def test_the_cache_is_for_one_version_and_one_set_of_values(api, database):
    publish(api, **BY_ID, cache="1h")
    assert rows(api, id=1) == [[1, "Ada"]]
    database.run("UPDATE served SET name = 'changed'")
    assert (rows(api, id=1), rows(api, id=2)) == ([[1, "Ada"]], [[2, "changed"]])
    assert [call["cached"] for call in api.get(f"{PATH}/calls")["items"]] == [False, True, False]
    publish(api, 200, **BY_ID, cache="2h")
    assert rows(api, id=1) == [[1, "changed"]]


def test_each_format_keeps_its_values_however_long_the_answer(api, database):
    sql = "SELECT name, pay, 9007199254740993 AS big, date '2024-02-29' AS day, '\\xff00'::bytea AS raw FROM served"
    publish(api, sql=f"{sql} WHERE id = 3")
    assert rows(api) == [["=SUM(A1)", None, "9007199254740993", "2024-02-29", "\\xff00"]]
    assert api.get(ROWS, format="csv").splitlines()[1].startswith('"\'=SUM(A1)",,9007199254740993,')
    cell = openpyxl.load_workbook(io.BytesIO(api.send("GET", ROWS, query={"format": "xlsx"}).content)).active["A2"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")
    publish(api, 200, sql="SELECT n, repeat('x', 300) FROM generate_series(1, 5000) n")
    long = api.send("GET", ROWS)
    assert long.streaming
    assert [row[0] for row in json.loads(b"".join(long))["rows"]] == list(range(1, 5001))


def test_the_command_line_publishes_grants_and_calls(api, database, local, tmp_path):
    (file := tmp_path / "people.yaml").write_text(
        "connection: db\nsql: SELECT name FROM served WHERE id IN (${id})\n"
        "params: {id: {type: integer, many: true}}\nmax_rows: 5"
    )
    local("services", "publish", "people", file)
    file.write_text(local("services", "show", "people").out)
    assert "at version 1" in local("services", "publish", "people", file).out
    assert local("services", "call", "people", "--param", "id=1", "--param", "id=2").out.split() == [
        "NAME",
        "Ada",
        "O'Neil",
    ]
    assert rows(Caller(local("services", "token", "people", "shop").out.strip()), id=1) == [["Ada"]]
    assert "token shop" in local("services", "calls", "people").out
    local("services", "revoke", "people", local("services", "grants", "people", "--json").json[0]["id"])
    assert not Pass.objects.exists()
