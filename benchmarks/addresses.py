"""The addresses that `benchmarks.pages` fetches. They come from the routes, so a new page need not be named here."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from urllib.parse import quote, urlencode

import psycopg

from benchmarks import rig
from benchmarks.furniture import NAME, PLACE, PROJECT, WORKFLOW, WORKSPACE, newest_run
from tests.support.installation import Installation

LONG_AGO = f"{datetime.now(UTC) - timedelta(days=300):%Y-%m-%d}"
TODAY = f"{datetime.now(UTC):%Y-%m-%d}"

ROUTES = """
from django.urls import get_resolver
from console.api import assembly
def walk(patterns, before):
    for each in patterns:
        route = before + str(each.pattern)
        walk(each.url_patterns, route) if hasattr(each, "url_patterns") else print(route)
walk(get_resolver().url_patterns, "/")
walk(assembly.whole()[1], "/api/v1/")
print("/healthz /metrics /api/v1/openapi.json")
"""
LEFT_OUT = re.compile(
    r"outside|clusters|job/nifi"  # they need another system
    r"|^/audit/export|audit\.csv|^/projects/.*/export/$|/export/<workspace>/<project>$"  # as long as what they hold
    r"|log(in|out)/|object_id>/$|<url>"  # they only send the visitor elsewhere
    r"|(auditentry|version)/(add|.*/delete)|(token|archival)/.*/delete"  # closed to all
    r"|^/workbench/scripts/.*/(save|run)/"  # these act, and show nothing
)
# What stands for the parameters of a route; the first that fits.
SAMPLES = {
    r"(?<=topics/)(<pair:path>|<workspace>/<name>)": f"{WORKSPACE}/sales",
    r"(?<=pools/)(<pair:path>|<workspace>/<name>)": f"{WORKSPACE}/sample",
    r"(?<=projects/)<workspace>/<name>": PLACE,
    r"(secrets|variables|connections|services|service-accounts|databases)/"
    r"(<workflow:path>|<workspace>/<project>/<name>)": rf"\1/{PLACE}/sample",
    r"(?<=folders/)<workspace>/<project>/<name>": f"{PLACE}/files",
    r"(<workflow:path>|<workspace>/<project>/<name>)(?=/files)": f"{PLACE}/report",
    r"<workflow:path>|<workspace>/<project>/<name>": WORKFLOW,
    r"<(pair|place):path>|<workspace>/<project>": PLACE,
    r"(?<=workspaces/)<str:name>": WORKSPACE,
    r"(?<=sensors/)<str:name>|<sensor>": "time",
    r"(?<=databases/)<str:name>": "sample",
    r"(?<=folders/)<str:name>": "files",
    r"(?<=jobs/)<(name|job)>": "j4",
    r"<path:file>": "report.sql",
    r"<slug:action>": "retry",
    r"<int:run_id>(?=/job/(approve|reject))": "{waiting}",
    r"<int:run_id>(?=/.*(result|table))|(?<=output/)<int:run_id>": "{report}",
    r"<int:run_id>": "{run}",
    r"<int:(\w+)_id>": r"{\1}",
    r"(\w+)/<path:object_id>": r"\1/{\1}",
    r"<(int:number|id)>": "1",
    r"\^\(\?P<app_label>.*": "workflows/",
}
# The query without which a route refuses.
QUERIES = {
    r"^/runs/.*/(job|log)/": {"job": "j4", "find": "table"},
    r"^/runs/rerun/": {"group": "{cause}"},
    r"^/workflows/(run|pause|resume)/": {"workflow": "{workflow}"},
    r"^/workflows/.*/export/": {"format": "yaml"},
    r"schedule/?$": {"cron": "0 3 * * *"},
    r"databases/.*/tables$": {"schema": "main"},
    r"databases/.*/(table|rows/?|script/)$|databases/$": {"schema": "main", "table": "sales"},
    r"folders/.*/(file|download/|rename/|delete/)$": {"path": "1.csv"},
    r"topics/.*/revoke/": {"project": PLACE, "right": "hear"},
    r"autocomplete/": {"app_label": "workspaces", "model_name": "serviceaccount", "field_name": "project"},
}
# The tables of the rows that routes name by id.
TABLES = """
    archive_archival auth_group deadlines_lateness functions_function notifications_notification
    scripts_script services_pass workflows_component workflows_rule workflows_template workflows_version
    workflows_workflow workspaces_auditentry workspaces_connection workspaces_membership workspaces_project
    workspaces_secret workspaces_serviceaccount workspaces_token workspaces_variable workspaces_workspace
"""

RUN_FILTERS = [
    {"status": "failed"},
    {"status": "cancelled"},
    {"workflow": WORKFLOW},
    {"workflow": WORKFLOW, "status": "failed"},
    {"workflow": WORKFLOW, "status": "cancelled"},
    {"project": PLACE},
    {"project": PLACE, "status": "failed"},
    {"workspace": WORKSPACE, "status": "failed"},
    {"trigger": "kafka"},
    {"trigger": "time", "status": "running"},
    {"since": TODAY},
    {"since": TODAY, "status": "failed"},
    {"since": LONG_AGO, "until": TODAY},
    {"until": LONG_AGO},
    {"reason": "no such thing"},
    {"group": "{cause}"},
    {"archived": "true"},
    {"archived": "true", "status": "failed"},
]
FILTERS = {
    "/runs/": RUN_FILTERS,
    "/api/v1/runs": RUN_FILTERS,
    "/runs/rerun/": [{"status": "failed", "since": TODAY}],
    "/runs/acknowledge/": [{"group": "{cause}"}],
    "/runs/{run}/": [{"view": "timeline"}],
    "/runs/{mesh}/": [{}, {"view": "timeline"}],
    "/runs/1/": [{}],  # archived
    **{f"/workflows/{PLACE}/mesh/{tab}": [{}] for tab in ("", "grid/", "trends/")},
    "/workflows/": [
        *({"state": state} for state in ("active", "paused", "failing", "draft", "deleted")),
        *({"sort": sort} for sort in ("run", "next", "changed")),
        *({"q": words} for words in ("load 99", "nothing")),
        {"project": PLACE},
        {"workspace": WORKSPACE},
        {"owner": "owner 7"},
        {"tag": "daily"},
    ],
    "/search/": [{"q": words, "suggest": ""} for words in ("l", "load 99", "nothing", "{run}")],
    "/sensors/": [{"state": "failing"}, {"kind": "kafka"}, {"project": PLACE}],
    "/notifications/": [{"state": "failed"}],
    "/audit/": [{"actor": "nobody"}, {"action": "run.cancel"}, {"until": LONG_AGO}],
    "/admin/workflows/workflow/": [{"q": "load 99"}, {"p": "400"}, {"active__exact": "0"}],
    "/admin/workspaces/auditentry/": [{"q": "nobody"}, {"q": "run.start"}],
}


def of(site: Installation) -> Iterator[str]:
    known = _ids(site) | {name: newest_run(site, name) for name in ("mesh", "report", "waiting")}
    known["run"] = newest_run(site, NAME, status="failed")
    known["cause"] = rig.Client(site).call("GET", f"failures?project={PLACE}")["items"][0]["group"]

    def address(route: str, query: dict[str, str]) -> str:
        if re.match("/workbench/(?!projects/)", route):
            query = {"project": PLACE} | query
        filled = urlencode({name: value.format(**known) for name, value in query.items()})
        return f"{quote(route.format(**known))}?{filled}".rstrip("?")

    routes = site.cli("shell", "-v0", "-c", f"exec({ROUTES!r}, {{}})", check=True).stdout.split()
    for route in dict.fromkeys(routes):
        if not LEFT_OUT.search(route):
            for pattern, sample in SAMPLES.items():
                route = re.sub(pattern, sample, route)
            yield address(route, next((query for pattern, query in QUERIES.items() if re.search(pattern, route)), {}))
    for route, queries in FILTERS.items():
        for query in queries:
            yield address(route, query)


def _ids(site: Installation) -> dict[str, object]:
    """By the name of its model, the first row of the member's project, or else of the table."""
    found = {}
    with psycopg.connect(site.home.database_url) as database:
        [(project,)] = database.execute("SELECT id FROM workspaces_project WHERE name = %s", [PROJECT])
        [(workflow,)] = database.execute("SELECT id FROM workflows_workflow WHERE name = %s", [NAME])
        [(member,)] = database.execute("SELECT id FROM auth_user WHERE username = 'member'")
        for table in TABLES.split():
            columns = {column.name for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description}
            conditions = {"workflow_id": f"workflow_id = {workflow}", "project_id": f"project_id = {project}"}
            within = next((condition for column, condition in conditions.items() if column in columns), "true")
            [(found[table.partition("_")[2]],)] = database.execute(f"SELECT min(id) FROM {table} WHERE {within}")
    return found | {"project": project, "workflow": workflow, "member": found["membership"], "user": member}
