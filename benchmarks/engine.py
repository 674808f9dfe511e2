"""The engine's speed: `python -m benchmarks.engine`.

Every job appends the time to a file, at most 8 at once, and all figures come from those marks. A measurement counts
only if there is exactly one mark for each job and every run succeeded.
"""

import argparse
import itertools
import statistics
import subprocess
import time
from collections.abc import Callable

import psutil

from benchmarks import rig
from tests.support.installation import Installation

COMMAND = "date +%s.%N >> $MARKS_FILE"
MARK_BYTES = len("1700000000.000000000\n")
SLOTS = 8
HOP = "hop, median (ms)"

Figures = dict[str, float]


class Workloads:
    def __init__(self, site: Installation, length: int = 20, width: int = 200, runs: int = 100) -> None:
        self._client = rig.Client(site)
        self._marks = site.folder / "marks"
        self._length, self._width, self._runs = length, width, runs
        middle = [f"m{index}" for index in range(self._width)]
        self._define("chain", {f"j{index}": [f"j{index - 1}"] * bool(index) for index in range(self._length)})
        self._define("fan", {"first": [], **{name: ["first"] for name in middle}, "last": middle})
        self._define("single", {"only": []})

    def chain(self) -> Figures:
        """Jobs in a line. A hop is the time from one job's mark to the next one's."""
        called, marks = self._execute("chain", 1, self._length)
        hops = [(later - earlier) * 1000 for earlier, later in itertools.pairwise(marks)]
        return {
            HOP: statistics.median(hops),
            "hop, 95th percentile (ms)": statistics.quantiles(hops, n=20, method="inclusive")[-1],
            "call to first job (ms)": (marks[0] - called) * 1000,
        }

    def fan(self) -> Figures:
        """One job, then many, then one."""
        _, marks = self._execute("fan", 1, self._width + 2)
        return {"fan (jobs/s)": len(marks) / (marks[-1] - marks[0])}

    def burst(self) -> Figures:
        """One client starts one-job runs over HTTP, one after another."""
        called, marks = self._execute("single", self._runs, self._runs)
        return {"burst (runs/s)": len(marks) / (marks[-1] - called)}

    def per_job(self) -> Figures:
        """From the call to the last job, so with the making of the run."""
        figures = {}
        for name, jobs in (("chain", self._length), ("fan", self._width + 2)):
            called, marks = self._execute(name, 1, jobs)
            figures[f"a job of a {name} (ms)"] = (marks[-1] - called) / jobs * 1000
        return figures

    def floor(self) -> Figures:
        """The same command in a loop, with no scheduler at all."""
        began = time.perf_counter()
        for _ in range(50):
            subprocess.run(COMMAND, shell=True, check=True, env={"MARKS_FILE": str(self._marks)})
        return {"bare spawn (ms)": (time.perf_counter() - began) / 50 * 1000}

    def _define(self, name: str, needs: dict[str, list[str]]) -> None:
        env = {"MARKS_FILE": str(self._marks)}
        jobs = [{"name": job, "needs": before, "command": COMMAND, "env": env} for job, before in needs.items()]
        self._client.define(name, overlap="parallel", jobs=jobs)

    def _execute(self, name: str, runs: int, jobs: int) -> tuple[float, list[float]]:
        self._marks.write_text("")
        called = time.time()
        for _ in range(runs):
            self._client.start(name)
        rig.until(lambda: self._marks.stat().st_size >= jobs * MARK_BYTES)
        own = f"runs?limit=1&workflow=default/default/{name}&status="
        rig.until(lambda: not any(self._client.call("GET", own + status)["items"] for status in ("queued", "running")))
        marks = sorted(map(float, self._marks.read_text().split()))
        failed = self._client.call("GET", own + "failed")["items"]
        if len(marks) != jobs or failed:
            raise RuntimeError(f"{name}: {len(marks)} marks for {jobs} jobs, or a run failed")
        return called, marks


def idle(processes: list[psutil.Process], seconds: float = 15) -> Figures:
    def used() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    before = used()
    time.sleep(seconds)
    return {"idle CPU (% of a core)": (used() - before) / seconds * 100, "idle memory (MiB)": rig.memory_mib(processes)}


def report(measure: Callable[[], Figures], repeats: int) -> None:
    samples = []
    for _ in range(repeats):
        time.sleep(0.5)
        samples.append(measure())
    for label in samples[0]:
        values = [sample[label] for sample in samples]
        print(f"{label:28}{statistics.median(values):9.2f}   ({min(values):.2f} to {max(values):.2f})", flush=True)


def main() -> None:
    names = ["idle", "floor", "chain", "fan", "burst"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    print(rig.machine())
    with rig.installation() as site:
        up = site.up("--workers", SLOTS)
        workloads = Workloads(site)
        workloads.chain()  # to warm up
        for name in options.only:
            if name == "idle":
                report(lambda: idle(rig.own_processes(up)), 1)
            else:
                report(getattr(workloads, name), options.repeats)


if __name__ == "__main__":
    main()
