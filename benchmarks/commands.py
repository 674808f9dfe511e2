"""Every command, and every action that writes, in each way that offers it: python -m benchmarks.commands [--only STORY]

Seconds from asking to the answer, on small and large inputs. Beside a command stand its REST calls alone, and its
form. A story is played once in each way, so one figure is one sample, except that of a command without a server.
"""

import argparse
import json
import shlex
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from urllib.parse import urlencode

from benchmarks import nifi, rehearsal, rig
from benchmarks.sensors import column
from benchmarks.ways import LOCAL, OFFLINE, PAGE, REMOTE, REST, WAYS, Bench, Form, User
from hyperdrive import usage
from workflows.formats import archives

GOAL = 0.5  # seconds, for a command that needs no server
TRIES = 3


def workflow(name: str, jobs: int, word: str = "load") -> str:
    lines = [f"name: {name}", "params: {region: eu}", "sensors: [{kind: time, cron: '0 3 29 2 *'}]", "jobs:"]
    for number in range(jobs):
        needs = f", needs: [j{number // 2}]" if number else ""
        lines.append(f"  - {{name: j{number}, command: 'echo {word} ${{region}} {name} {number}'{needs}}}")
    return "\n".join(lines) + "\n"


def workflows(count: int) -> str:
    return "---\n".join(workflow(f"w{number}", 5) for number in range(count))


def exports(bench: Bench, count: int) -> str:
    files = {f"w{number}.json": rehearsal.export(number, "127.0.0.1:9") for number in range(count)}
    (file := bench.site.folder / f"exports-{count}.zip").write_bytes(archives.pack(files))
    return str(file)


def flows_xml(jobs: int) -> str:
    first = '<job name="j0"><command>true</command></job>'
    job = '<job name="j{}"><command>true</command><dependency>j{}</dependency></job>'
    return f'<flows><flow name="f">{first}{"".join(job.format(n, n - 1) for n in range(1, jobs))}</flow></flows>'


def offline(bench: Bench) -> None:
    folder = bench.site.folder
    inputs = {"10.yaml": workflow("w", 10), "10000.yaml": workflow("w", 10_000), "many.yaml": workflows(1000)}
    for name, text in (inputs | {"10.xml": flows_xml(10), "1000.xml": flows_xml(1000)}).items():
        (folder / name).write_text(text)
    for processors in 20, 1000:
        (folder / f"flow-{processors}").mkdir()
        nifi.write(folder / f"flow-{processors}", processors)
    small = {
        "--help": "--help",
        "apply --help": "apply --help",
        "cron": "cron '0 15 10 ? * 6L' --zone Europe/Prague",
        "kinds": "kinds spark",
        "scaffold": "scaffold new-{n}",
        "validate, 10 jobs": "validate 10.yaml",
        "validate, the starter project": "validate new-0",
        "convert, 10 workflows": f"convert {exports(bench, 10)} --zone UTC",
        "azkaban build, 10 jobs": "azkaban build 10.xml",
        "nifi validate, 20 processors": "nifi validate flow-20/flow.yaml --component-dir flow-20/components",
    }
    for feature, line in small.items():
        tries = []
        for number in range(TRIES):
            bench.spawn(feature, OFFLINE, line.format(n=number))
            tries.append(bench.costs[feature].pop(OFFLINE))
        bench.costs[feature][OFFLINE] = sorted(tries)[TRIES // 2]
    large = {
        "cron, 10,000 times": "cron '*/7 9-17 * * 1-5' --zone Europe/Prague --count 10000",
        "validate, 10,000 jobs": "validate 10000.yaml",
        "validate, 1,000 workflows": "validate many.yaml",
        "convert, 1,000 workflows": f"convert {exports(bench, 1000)} --zone UTC",
        "azkaban build, 1,000 jobs": "azkaban build 1000.xml",
        "nifi validate, 1,000 processors": "nifi validate flow-1000/flow.yaml --component-dir flow-1000/components",
    }
    for feature, line in large.items():
        bench.spawn(feature, OFFLINE, line)


def versions(user: User, jobs: int) -> None:
    path, size = f"{user.project}/w", f"{jobs:,} jobs"
    page, first, second = f"/workflows/{path}", workflow("w", jobs), workflow("w", jobs, "reload")
    saved = {"action": "save", "release": "", "project": user.project}
    apply = f"apply --project {user.project} {user.write('first.yaml', first)}"
    user.do(f"apply, {size}", apply, Form("/workflows/new/", saved | {"source": first}, asks=False))
    edit = Form(f"{page}/edit/", saved | {"source": second, "base": 1}, asks=False)
    user.do(f"workflows save, {size}", f"workflows save {path} {user.write('second.yaml', second)}", edit)
    user.do(f"workflows diff, {size}", f"workflows diff {path} 1 2", Form(f"{page}/history/compare/?old=1&new=2"))
    user.do(f"workflows restore, {size}", f"workflows restore {path} 1", Form(f"{page}/history/1/restore/", {}))
    if jobs > 10:
        return
    user.do("workflows copy", f"workflows copy {path} {path}2", Form(f"{page}/copy/", _to(user, "w2")))
    user.do("workflows move", f"workflows move {path} {path}3", Form(f"{page}/move/", _to(user, "w3")))
    user.do("workflows delete", f"workflows delete {path}3", Form(f"{page}3/delete/", {}))
    user.do("workflows undelete", f"workflows undelete {path}3", Form(f"{page}3/undelete/", {}))


def _to(user: User, name: str) -> dict[str, str]:
    return {"project": user.project, "name": name}


def deploys(user: User, count: int) -> None:
    size = f"{count:,} workflow{'s' * (count > 1)}"
    apply = f"apply --project {user.project} {user.write('many.yaml', workflows(count))}"
    user.do(f"apply, {size}", apply)
    if count > 1 and user.way != PAGE:
        user.do(f"apply unchanged, {size}", apply)
    user.do(f"export, {size}", f"export {user.project}", Form(f"/projects/{user.project}/export/?format=yaml"))
    found = user.get(f"workflows?project={user.project}&limit=1000")["items"]
    ids = column(user.bench.site, f"SELECT id FROM workflows_workflow ORDER BY id DESC LIMIT {len(found)}")
    ticked = urlencode({"workflow": ids}, doseq=True) if count <= 100 else None  # a page lists no more
    for verb in "pause", "resume":
        line = f"{verb} {' '.join(each['path'] for each in found)}"
        user.do(f"{verb}, {size}", line, Form(f"/workflows/{verb}/?{ticked}", {}) if ticked else None)


def importing(user: User, count: int) -> None:
    if user.way != PAGE:
        line = f"apply {exports(user.bench, count)} --project {user.project} --zone UTC"
        user.do(f"import, {count:,} workflows", line)


def _define(user: User, **document: object) -> str:
    file = user.write("one.json", json.dumps({"name": "w", "overlap": "parallel", **document}))
    user.prepare(f"apply --project {user.project} {file}")
    return f"{user.project}/w"


def _newest(user: User, query: str = "") -> int:
    return int(user.get(f"runs?project={user.project}&limit=1{query}")["items"][0]["id"])


def _await(user: User, *statuses: str) -> None:
    """Until no run of the user's has one of these."""
    rig.until(lambda: not user.get(f"runs?project={user.project}&limit=1&status={','.join(statuses)}")["items"])


def runs(user: User) -> None:
    path = _define(user, jobs=[{"name": "a", "command": "echo one"}, {"name": "b", "command": "true", "needs": "a"}])
    user.do("run", f"run {path}", Form(f"/workflows/{path}/run/", {}))
    user.do("run --wait", f"run {path} --wait")
    run = _newest(user)
    user.do("rerun", f"rerun {run} --everything", Form(f"/runs/{run}/rerun/", {"scope": "everything"}))
    for line in "runs", f"show {run}", f"logs {run}", "workflows", "sensors", "failures":
        user.do(line.split()[0], line)
    _define(user, jobs=[{"name": "ask", "kind": "approval"}, {"name": "rest", "kind": "wait", "duration": "1h"}])
    user.prepare(f"run {path}")
    run = _newest(user)
    rig.until(lambda: all(job["status"] == "waiting" for job in user.get(f"runs/{run}")["jobs"]))
    user.do("approvals approve", f"approvals approve {run} ask", Form(f"/runs/{run}/job/approve/?job=ask", {}))
    user.do("cancel", f"cancel {run}", Form(f"/runs/{run}/cancel/", {}))
    _await(user, "running")
    marked = Form(f"/runs/{run}/job/mark/?job=rest", {"status": "skipped", "reason": "late"})
    user.do("mark", f"mark {run} rest skipped --reason late", marked)


def _held(user: User) -> str:
    """A workflow whose jobs no worker takes, so that only what was asked for is timed."""
    user.prepare(f"pools set default/{user.name} 1")
    user.prepare(f"pools hold default/{user.name} --reason benchmark")
    return _define(user, max_waiting_runs=100_000, jobs=[{"name": "a", "command": "true", "pool": user.name}])


def _backfill(path: str, count: int) -> tuple[str, Form]:
    first = datetime.fromisoformat("2020-01-01T00:00")
    ends = [f"{moment:%Y-%m-%dT%H:%M}" for moment in (first, first + timedelta(hours=count - 1))]
    form = Form(f"/workflows/{path}/backfills/new/", {"first": ends[0], "last": ends[1], "every": "1h", "at_once": 4})
    return f"backfill {path} --from {ends[0]} --to {ends[1]} --every 1h", form


def backfills(user: User, count: int) -> None:
    user.do(f"backfill, {count:,} instants", *_backfill(path := _held(user), count))
    [made] = user.get(f"backfills?workflow={path}")["items"]
    # The page answers at once, and leaves the making of the runs to the scheduler.
    existing = f"SELECT count(run_id) FROM sensors_item WHERE backfill_id = {made['id']}"
    rig.until(lambda: column(user.bench.site, existing) == [count], every=0.3)
    cancel = Form(f"/backfills/{made['id']}/cancel/", {})
    user.do(f"backfills cancel, {count:,} runs", f"backfills cancel {made['id']}", cancel)
    _await(user, "queued", "running")


def bulk(user: User, count: int) -> None:
    user.prepare(_backfill(path := _held(user), count)[0])
    size, query = f"{count:,} runs", urlencode({"workflow": path})
    user.do(f"cancel, {size}", f"cancel --workflow {path} --yes", Form(f"/runs/cancel/?{query}", {}))
    _await(user, "queued", "running")
    for verb in "archive", "unarchive":
        user.do(f"{verb}, {size}", f"{verb} --older-than 0s --workflow {path}")
    again = Form(f"/runs/rerun/?{query}", {"per_minute": 1})
    user.do(f"rerun, {size}", f"rerun --workflow {path} --per-minute 1 --yes", again)


def results(user: User, rows: int) -> None:
    url = shlex.quote(f"url=sqlite:///{user.write('empty.db', '')}")
    user.prepare(f"connections set {user.project}/db kind=sql {url}")
    numbers = f"WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {rows})"
    query = f"{numbers} SELECT n, hex(randomblob(16)), n / 100.0, date('2027-01-01', n % 365 || ' days') FROM s"
    path = _define(user, jobs=[{"name": "q", "kind": "sql", "connection": "db", "sql": query, "max_rows": rows}])
    user.prepare(f"run {path} --wait")
    run = _newest(user)
    for form in "csv", "xlsx":
        line = f"result {run} q --output {user.bench.site.folder}/result.{form}"
        user.do(f"result as {form}, {rows:,} rows", line, Form(f"/runs/{run}/job/result/download/?job=q&format={form}"))


def teams(user: User) -> None:
    project, name = user.project, user.name
    pool = Form("/pools/new/", {"workspace": "default", "name": name, "slots": 4})
    user.do("pools set", f"pools set default/{name} 4", pool)
    user.do("secrets set", f"secrets set {project}/s --file {user.write('secret', 'hush')}")
    user.do("variables set", f"variables set {project}/v 1")
    user.do("connections set", f"connections set {project}/c kind=http url=https://example.com")
    made = Form("/workspaces/default/new-project/", {"name": f"{name}b"})
    user.do("projects create", f"projects create {project}b", made)
    added = Form(f"/members/add/{project}/", {"kind": "username", "name": "admin", "role": 10})
    user.do("members set", f"members set {project} admin viewer", added)
    user.do("tokens create", f"tokens create {name} --user admin", Form("/tokens/new/", {"name": name, "days": 90}))
    script = f"{project} a.sh"
    user.do("scripts save", f"scripts save {script} {user.write('a.sh', 'true')} --shared")
    user.do("scripts run", f"scripts run {script} --shared")
    user.do("audit --csv", "audit --csv", Form("/audit/export/"))
    if user.way == LOCAL:
        user.do("token", "token admin")
        user.do("backup", f"backup {user.bench.site.folder}")


def helps(bench: Bench) -> None:
    """The slowest of all the commands' `--help`, which is what each of them imports."""
    for name in usage.commands():
        bench.spawn(f"{name} --help", OFFLINE, f"{name} --help")
    costs = {name: bench.costs.pop(f"{name} --help")[OFFLINE] for name in usage.commands()}
    for name in sorted(costs, key=lambda name: costs[name].cpu)[-3:]:
        bench.costs[f"{name} --help, among the slowest"][OFFLINE] = costs[name]


def in_each_way(story: Callable[..., None], *size: int) -> Callable[[Bench], None]:
    """A large input goes through the API and the page only: a command adds its start to that, as small ones show."""

    def play(bench: Bench) -> None:
        for way in (REST, PAGE) if size and size[0] >= 1000 else (REST, PAGE, LOCAL, REMOTE):
            story(User(bench, way, "-".join([story.__name__, *map(str, size)])), *size)

    return play


SIZES = {
    versions: (10, 10_000),
    deploys: (1, 1000),
    importing: (10, 1000),
    results: (10, 100_000),
    backfills: (10, 5000),
    bulk: (10, 1000),
}
STORIES: dict[str, list[Callable[[Bench], None]]] = {
    "offline": [offline],
    "helps": [helps],
    "teams": [in_each_way(teams)],
    "runs": [in_each_way(runs)],
    **{story.__name__: list(map(partial(in_each_way, story), sizes)) for story, sizes in SIZES.items()},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=STORIES, help="may be repeated")
    chosen = parser.parse_args().only or STORIES
    print(rig.machine())
    print(f"Seconds, and in brackets the CPU time of all processes. Without a server, the goal is {GOAL} s.")
    print(f"{'':38}" + "".join(f"{way:>16}" for way in WAYS))
    with rig.installation() as site:
        bench = Bench(site)
        for name in sorted(chosen, key=list(STORIES).index):
            if name not in ("offline", "helps") and not site.processes:
                site.up()
                bench.sign_in()
            for play in STORIES[name]:
                play(bench)
                for feature, costs in bench.costs.items():
                    cells = ("{:.2f} ({:.2f})".format(*costs[way]) if way in costs else "" for way in WAYS)
                    print(f"{feature:38}" + "".join(f"{cell:>16}" for cell in cells).rstrip(), flush=True)
                bench.costs.clear()


if __name__ == "__main__":
    main()
