"""Following a run from the command line until it ends."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from console.management.client import Client, Unavailable, route
from console.management.terminal import Terminal, grid, printable, took
from hyperdrive.errors import Refused

Result = TypeVar("Result")
Run = dict[str, Any]

UNFINISHED = ("pending", "queued", "waiting", "running")  # as the API has them; `runs.statuses` would load the ORM
PATIENCE = 600  # seconds without an answer, after which waiting is given up
TAIL_BYTES = 4000
TAIL_LINES = 20
FAILURES_SHOWN = 3
LIVE_ROWS = 15


def pauses() -> Iterator[None]:
    """Look again soon, as most runs are short, and then once a second; less often at a run that is dear to read."""
    delay = 0.02
    while True:
        began = time.monotonic()
        yield
        time.sleep(max(delay, min(2 * (time.monotonic() - began), 3)))
        delay = min(delay * 1.3, 1)


def patiently(ask: Callable[[], Result], err: Terminal) -> Result:
    """Repeat a question while the server or the database restarts. The run goes on without us."""
    deadline = None
    while True:
        try:
            return ask()
        except Unavailable as error:
            if deadline is None:
                deadline = time.monotonic() + PATIENCE
                err.say(f"{str(error).rstrip('.')}. Still waiting, for up to {PATIENCE // 60} minutes.")
            elif time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def describe(job: dict[str, Any]) -> str:
    notes = [took(job), f"attempt {job['attempts']}" if job["attempts"] > 1 else ""]
    note = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    return f"{job['status']}{note}" + (f": {job['reason']}" if job["reason"] else "")


def wait(client: Client, run_ids: list[int], out: Terminal, err: Terminal) -> list[Run]:
    """Show the progress of each run, and return them once all have ended."""
    show = _live if out.live and not out.as_json else _lines
    ended = []
    for run_id in run_ids:
        try:
            ended.append(show(_states(client, run_id, err), out))
        except KeyboardInterrupt:
            err.say(f"Run {run_id} goes on. `hyperdrive cancel {run_id}` ends it.")
            raise SystemExit(130) from None
    return ended


def _states(client: Client, run_id: int, err: Terminal) -> Iterator[Run]:
    for _ in pauses():
        run = patiently(lambda: client.get(route("runs", run_id)), err)
        yield run
        if run["status"] not in UNFINISHED:
            return


def _lines(states: Iterator[Run], out: Terminal) -> Run:
    said: dict[str | None, tuple[object, ...]] = {}

    def is_news(name: str | None, *state: object) -> bool:
        old, said[name] = said.get(name), state
        return old != state

    for run in states:
        if run["status"] == "queued" and run["reason"] and is_news(None, run["reason"]):
            out.say(f"Run {run['id']} is queued: {run['reason']}")
        moved = [job for job in run["jobs"] if job["status"] != "pending"]
        for job in sorted(moved, key=lambda job: job["finished_at"] or "~"):
            if is_news(job["name"], job["status"], job["attempts"]):
                out.say(f"  {job['name']}: {describe(job)}")
    return run


def _live(states: Iterator[Run], out: Terminal) -> Run:
    from rich.console import Group
    from rich.live import Live
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    order = ["failed", "running", "waiting", "queued"]
    bar = Progress(
        BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    )
    task = bar.add_task("")
    with Live(console=out.console(), refresh_per_second=4) as live:
        for run in states:
            jobs = run["jobs"]
            counts = Counter(job["status"] for job in jobs)
            summary = ", ".join(f"{count} {status}" for status, count in counts.items())
            bar.update(
                task,
                total=len(jobs),
                completed=sum(count for status, count in counts.items() if status not in UNFINISHED),
                description=printable(run["reason"]) if run["status"] == "queued" and run["reason"] else summary,
            )
            if len(jobs) > LIVE_ROWS:
                jobs = [job for status in order for job in jobs if job["status"] == status][:LIVE_ROWS]
            rows = [(job["name"], job["status"], took(job), job["reason"]) for job in jobs]
            live.update(Group(grid(("job", "status", "took", "reason"), rows), bar) if rows else bar)
    return run


def conclude(client: Client, runs: list[Run], out: Terminal, err: Terminal) -> None:
    """Say how the runs ended, and refuse unless all succeeded."""
    failures = []
    for run in runs:
        outcome = f"Run {run['id']} of {run['workflow'] or run['title']} {describe(run | {'attempts': 0})}"
        if run["status"] == "succeeded":
            out.say(outcome)
            continue
        failures.append(printable(outcome))
        failed = [job for job in run["jobs"] if job["status"] == "failed"]
        for job in sorted(failed, key=lambda job: job["finished_at"] or "")[:FAILURES_SHOWN]:
            _explain(client, run, job, err)
    if failures:
        raise Refused("\n".join(failures))


def _explain(client: Client, run: Run, job: dict[str, Any], err: Terminal) -> None:
    err.say(f"Job {job['name']} {describe(job)}")
    path = route("runs", run["id"], "jobs", job["name"], "log")
    tail = patiently(lambda: client.send("GET", path, query={"start": -TAIL_BYTES}).text, err)
    err.text("".join(f"  | {line}\n" for line in tail.splitlines()[-TAIL_LINES:]))


def follow(client: Client, started: list[Run], out: Terminal, err: Terminal, *, waiting: bool) -> None:
    """Report the runs that a command started and, with --wait, their results."""
    for run in started:
        why = f": {run['reason']}" if run["reason"] and not waiting else "."
        out.say(f"Run {run['id']} of {run['workflow'] or run['title']} is {run['status']}{why}")
    runs = wait(client, [run["id"] for run in started], out, err) if waiting else started
    out.data(runs[0] if len(runs) == 1 else runs)
    if waiting:
        conclude(client, runs, out, err)
