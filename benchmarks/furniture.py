"""One of everything in one project of a long history, so that each route has a row to show."""

import json
import sqlite3
from contextlib import closing
from urllib.parse import quote, urlencode

import psycopg

from benchmarks import rig
from tests.support.installation import Installation

WORKSPACE, PROJECT, NAME = "default", "team2", "load 1"
PLACE = f"{WORKSPACE}/{PROJECT}"
WORKFLOW = f"{PLACE}/{NAME}"

OTHERS = f"""
{{kind: template, name: {NAME}, job: {{retries: 1}}}}
---
{{kind: component, name: {NAME}, jobs: [{{name: a, kind: noop}}]}}
---
{{kind: calendar, name: {NAME}, weekdays: mon-fri}}
---
{{kind: rule, name: {NAME}, events: [cancel], to: [team@example.com]}}
---
{{kind: file, name: report.sql, text: SELECT * FROM sales}}
---
name: report
jobs: [{{name: j4, kind: sql, connection: sample, file: report.sql}}]
---
name: waiting
overlap: parallel
jobs: [{{name: j4, kind: approval}}, {{name: tell, kind: send_event, topic: sales, event: ready}}]
"""
ROWS = 1000  # of a table, and files in a folder
WAITING_RUNS = 100
NEEDS = {
    "wide": lambda n: [0],
    "chain": lambda n: [n - 1],
    "mesh": lambda n: sorted({max(n - 25, 0), max(n - n % 25 - 1 - n * 7 % 25, 0)}),
}
GRAPH_JOBS = 1000


def furnish(site: Installation) -> None:
    site.cli("user", "add", "member", input=site.password, check=True)
    site.cli("members", "set", PLACE, "member", "editor", check=True)
    _make_workbench(site)
    _make_workflows(rig.Client(site))


def _make_workbench(site: Installation) -> None:
    database, folder, client = site.folder / "sample.db", site.folder / "files", rig.Client(site)
    with closing(sqlite3.connect(database)) as sample, sample:
        sample.execute("CREATE TABLE sales (id, day, region, product, amount)")
        sample.executemany("INSERT INTO sales VALUES (?, '2020-02-29', 'north', 'tea', 9.5)", zip(range(ROWS)))
    folder.mkdir()
    for number in range(ROWS):
        (folder / f"{number}.csv").write_text("region,amount\n" + "north,9.5\n" * 100)
    with psycopg.connect(site.home.database_url) as own:
        own.execute("INSERT INTO auth_group (name) VALUES ('sample')")
    query = {"connection": "sample", "sql": "SELECT * FROM sales"}
    script = {"path": "sales.sql", "text": query["sql"], "connection": "sample", "shared": True}
    for method, path, body in [
        ("PUT", f"connections/{PLACE}/sample", {"kind": "sql", "url": f"sqlite:///{database}"}),
        ("PUT", f"connections/{PLACE}/files", {"kind": "folder", "path": str(folder)}),
        ("PUT", f"secrets/{PLACE}/sample", {"value": "a sample secret"}),
        ("PUT", f"variables/{PLACE}/sample", {"value": "a sample"}),
        ("PUT", f"pools/{WORKSPACE}/sample", {"slots": 2}),
        ("PUT", f"services/{PLACE}/sample", query),
        ("POST", f"services/{PLACE}/sample/tokens", {"name": "sample"}),
        ("POST", "service-accounts", {"project": PLACE, "name": "sample"}),
        ("POST", f"projects/{PLACE}/scripts", script),
        ("PUT", f"projects/{PLACE}/functions", {"name": "sample", "code": "def sample(): pass", "shared": True}),
    ]:
        client.call(method, path, body)


def _make_workflows(client: rig.Client) -> None:
    graphs = [
        {
            "name": shape,
            "jobs": [
                {"name": f"j{n}", "kind": "noop", "needs": [f"j{need}" for need in needs(n) if n]}
                for n in range(GRAPH_JOBS)
            ],
        }
        for shape, needs in NEEDS.items()
    ]
    files = {f"{at}.yaml": text for at, text in enumerate([OTHERS, *map(json.dumps, graphs)])}
    client.call("POST", "apply", {"files": files, "project": PLACE})
    for kind in "workflows", "templates", "components", "rules":
        path = f"{kind}/{quote(WORKFLOW)}"
        document = client.call("GET", path)["document"] | {"name": NAME, "description": "A draft"}
        client.call("PUT", f"{path}?draft=true", document)
    for name in *NEEDS, "report":
        client.call("POST", f"workflows/{PLACE}/{name}/runs", {})
    day = {"from": "2020-02-29", "to": "2020-02-29"}
    client.call("POST", f"workflows/{quote(WORKFLOW)}/backfills", day)
    rig.until(lambda: not client.any_run("queued", "running"), every=0.5)
    for _ in range(WAITING_RUNS):
        client.call("POST", f"workflows/{PLACE}/waiting/runs", {})


def newest_run(site: Installation, name: str, **wanted: str) -> int:
    query = urlencode({"workflow": f"{PLACE}/{name}", "limit": 1, **wanted})
    return int(rig.Client(site).call("GET", f"runs?{query}")["items"][0]["id"])
