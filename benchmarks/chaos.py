"""The engine on a bad night: `python -m benchmarks.chaos [--jobs N] [--seed N]`.

Two schedulers and two workers run random graphs while each is killed and frozen, Redis is flushed and restarted,
and PostgreSQL is restarted and crashed. The promises are then checked against what the jobs themselves wrote down.
"""

import argparse
import contextlib
import itertools
import random
import signal
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from http.client import HTTPException

import psutil
import psycopg
import redis

from benchmarks import rig
from tests.support.installation import Installation

LEASE = 2.5
SETTINGS = {"HYPERDRIVE_LEASE_SECONDS": str(LEASE), "HYPERDRIVE_KILL_GRACE_SECONDS": "0.3"}
ROLES = [("runscheduler",), ("runscheduler",), ("runworker", "--workers", 6), ("runworker", "--workers", 6)]
WORKFLOWS, JOBS_EACH, MOST_RUNS, POOL_SLOTS = 5, 10, 2, 4

NOTE = 'echo "{} $HYPERDRIVE_RUN_ID $HYPERDRIVE_JOB $HYPERDRIVE_ATTEMPT $(date +%s.%N)" >> "$MARKS"'
BODIES = ["sleep 0.02", "sleep 0.1", "sleep 0.3", "setsid sleep 0.2 & wait", '[ "$HYPERDRIVE_ATTEMPT" -gt 1 ]']

Key = tuple[int, str, int]  # run, job, attempt


@dataclass
class Report:
    faults: Counter[str] = field(default_factory=Counter)
    attempts: Counter[str] = field(default_factory=Counter)
    jobs: int = 0
    violations: list[str] = field(default_factory=list)


class Night:
    def __init__(self, site: Installation, seed: int) -> None:
        self.site, self.chance, self.report = site, random.Random(seed), Report()
        self.marks = site.folder / "marks"
        site.env |= SETTINGS
        site.servers().serve()
        self.client = rig.Client(site)
        self.client.call("PUT", "pools/default/shared", {"slots": POOL_SLOTS})
        self.graphs = {f"flow{index}": self._graph() for index in range(WORKFLOWS)}
        for name, graph in self.graphs.items():
            self.client.define(name, max_active_runs=MOST_RUNS, jobs=list(graph.values()))
        self.processes = [site.start(*role) for role in ROLES]
        self.asked: dict[int, str] = {}

    def _graph(self) -> dict[str, dict]:
        graph: dict[str, dict] = {}
        for index in range(JOBS_EACH):
            graph[f"j{index}"] = {
                "name": f"j{index}",
                "needs": self.chance.sample(list(graph), min(index, self.chance.randint(0, 2))),
                "command": "\n".join([NOTE.format("start"), self.chance.choice(BODIES), NOTE.format("end")]),
                "env": {"MARKS": str(self.marks)},
                "pools": {"shared": self.chance.randint(1, 2)} if self.chance.random() < 0.2 else {},
                "retries": 100,
                "retry_delay": self.chance.choice(["0s", "100ms"]),
            }
        return graph

    def play(self, jobs: int) -> Report:
        """Each fault happens at least once, with work under way."""
        calm = threading.Event()
        asker = threading.Thread(target=self._ask, args=[jobs // JOBS_EACH, calm])
        asker.start()
        rig.until(self.marks.exists)
        try:
            while not self.report.faults or len(self.asked) * JOBS_EACH < jobs:
                faults = list(self._faults().items())
                for name, fault in self.chance.sample(faults, len(faults)):
                    time.sleep(self.chance.uniform(0.1, 0.8))
                    fault()
                    self.report.faults[name] += 1
        finally:
            calm.set()
            asker.join()
        self._drain()
        for process in self.processes:
            if process.poll() is not None:
                self.report.violations.append(f"{process.args[1]} died by itself: {process.output}")
            elif "Traceback" in process.output:
                self.report.violations.append(f"{process.args[1]} met an error: {process.output}")
            process.stop()
        self.report.violations += self._check()
        return self.report

    def _drain(self) -> None:
        """For as long as jobs still run: a slow machine has a long backlog."""
        marked = None
        while marked != (marked := self.marks.stat().st_size):
            with contextlib.suppress(TimeoutError):
                return rig.until(lambda: not self.client.any_run("queued", "running"), 120, every=0.2)
        return None

    def _ask(self, least: int, calm: threading.Event) -> None:
        """A client that repeats each call, with its idempotency key, until it gets an answer."""
        for number, name in enumerate(itertools.cycle(self.graphs)):
            if calm.is_set() and number >= least:
                return
            path, key = f"workflows/default/default/{name}/runs", {"Idempotency-Key": str(number)}
            while True:
                with contextlib.suppress(OSError, HTTPException):
                    if (reply := self.site.api("POST", path, {}, key)).status < 300:
                        self.asked[reply.json["id"]] = name
                        break
                time.sleep(0.1)
            time.sleep(0.02 if calm.is_set() else 0.2)

    def _faults(self) -> dict[str, Callable[[], object]]:
        site = self.site
        faults: dict[str, Callable[[], object]] = {
            "flush Redis": lambda: redis.Redis.from_url(site.home.redis_url).flushall(),
            "restart Redis": lambda: self._restart(site.redis, signal.SIGKILL),
            "restart PostgreSQL": lambda: self._restart(site.postgres, signal.SIGINT),
            "crash PostgreSQL": lambda: self._restart(site.postgres, signal.SIGQUIT),
        }
        for index, (role, *_) in enumerate(ROLES):
            faults[f"kill {role} {index % 2}"] = lambda index=index: self._kill(index)
            faults[f"freeze {role} {index % 2}"] = lambda index=index: self._freeze(index)
        return faults

    def _restart(self, server, by: signal.Signals) -> None:
        server.process.send_signal(by)
        server.process.wait()
        time.sleep(self.chance.uniform(0, 1))
        server.start()

    def _kill(self, index: int) -> None:
        self.processes[index].kill()
        self.processes[index].wait()
        self.processes[index] = process = self.site.start(*ROLES[index])
        rig.until(lambda: process.output, 60)

    def _freeze(self, index: int) -> None:
        """One of the workers stays frozen for longer than its lease."""
        self.processes[index].send_signal(signal.SIGSTOP)
        time.sleep(LEASE * 1.5 if index == len(ROLES) - 1 else self.chance.uniform(0.2, 1))
        self.processes[index].send_signal(signal.SIGCONT)

    def _check(self) -> Iterable[str]:
        with psycopg.connect(self.site.home.database_url) as database:
            runs = dict(database.execute("SELECT id, status FROM runs_run").fetchall())
            tried = "SELECT a.run_id, name, number, a.status FROM runs_attempt a JOIN runs_jobrun j ON j.id = job_id"
            recorded: dict[Key, str] = {row[:3]: row[3] for row in database.execute(tried)}
        self.report.attempts.update(recorded.values())
        starts: dict[Key, float] = {}
        ends: dict[Key, float] = {}
        for what, run, job, attempt, at in map(str.split, self.marks.read_text().splitlines()):
            key, seen = (int(run), job, int(attempt)), starts if what == "start" else ends
            if key in seen:
                yield f"attempt {key} did its {what} twice"
            if key not in recorded:
                yield f"attempt {key} ran without a record"
            seen[key] = float(at)

        if runs != dict.fromkeys(self.asked, "succeeded"):
            yield f"{len(self.asked)} runs were asked for, and there are {dict(Counter(runs.values()))}"
            return
        done = {key[:2]: key for key, status in recorded.items() if status == "succeeded"}
        self.report.jobs = len(done)
        if len(done) != len(runs) * JOBS_EACH or self.report.attempts["succeeded"] != len(done):
            yield "not every job has exactly one attempt that succeeded"
            return
        yield from (
            f"attempt {key} is recorded as succeeded but did not end" for key in done.values() if key not in ends
        )
        for key, began in starts.items():
            if key[2] > done[key[:2]][2]:
                yield f"attempt {key} came after its job had succeeded"
            for need in self._job(key)["needs"]:
                if began < ends.get(done[key[0], need], began):
                    yield f"attempt {key} started before {need} had ended"

        leased = {key: (at, ends.get(key, at)) for key, at in starts.items() if recorded.get(key) != "lost"}
        if (
            most := _peak((*span, self._job(key)["pools"].get("shared", 0)) for key, span in leased.items())
        ) > POOL_SLOTS:
            yield f"{most} slots of the pool were in use at once"
        moments = defaultdict(list)
        for key, span in leased.items():
            moments[key[0]] += span
        for name in self.graphs:
            spans = ((min(times), max(times), 1) for run, times in moments.items() if self.asked[run] == name)
            if (most := _peak(spans)) > MOST_RUNS:
                yield f"{most} runs of {name} were active at once"
        for process in psutil.process_iter(["environ", "cmdline"]):
            if (process.info["environ"] or {}).get("MARKS") == str(self.marks):
                yield f"a process was left behind: {process.info['cmdline']}"

    def _job(self, key: Key) -> dict:
        return self.graphs[self.asked[key[0]]][key[1]]


def _peak(spans: Iterable[tuple[float, float, int]]) -> int:
    """The most weight that was held at one moment."""
    changes = sorted(change for start, end, weight in spans for change in ((start, weight), (end + 1e-6, -weight)))
    return max(itertools.accumulate(weight for _, weight in changes), default=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=10_000, help="at least so many")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with rig.installation() as site:
        report = Night(site, options.seed).play(options.jobs)
    print(f"{report.jobs} jobs, {report.faults.total()} faults, attempts: {dict(report.attempts)}")
    print(*report.violations or ["Every promise held."], sep="\n")
    raise SystemExit(bool(report.violations))


if __name__ == "__main__":
    main()
