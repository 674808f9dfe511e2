"""Archiving beside a live engine: `python -m benchmarks.archive`, and again with `--runs 1000000`.

Each run has 5 jobs and 5 attempts. The rate is that of the whole command, its start-up and counting included.
"""

import argparse
import contextlib
import statistics
import subprocess
import time

import psutil
import psycopg

from benchmarks import engine, history, rig
from tests.support.installation import Process

SIZES = """
    SELECT (SELECT count(*) FROM runs_run), (SELECT count(*) FROM archive_archivedrun),
        pg_total_relation_size('runs_run') + pg_total_relation_size('runs_jobrun')
            + pg_total_relation_size('runs_attempt'),
        pg_total_relation_size('archive_archivedrun')
"""


def private_mib(processes: list[psutil.Process]) -> float:
    """Without shared pages, of which PostgreSQL's buffers fill up whatever is done."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            memory = process.memory_info()
            total += memory.rss - memory.shared
    return total / 2**20


def watch(command: Process, up: Process, workloads: engine.Workloads) -> tuple[list[float], dict[str, list[float]]]:
    hops: list[float] = []
    memory: dict[str, list[float]] = {"command": [], "worker": [], "PostgreSQL": []}
    groups = [psutil.Process(command.pid)], [up.child("runworker")], up.child("postgres").children()
    while command.poll() is None:
        if "cut-off" in command.output:
            hops.append(workloads.chain()[engine.HOP])
            for samples, group in zip(memory.values(), groups, strict=True):
                samples.append(private_mib(group))
        with contextlib.suppress(subprocess.TimeoutExpired):
            command.wait(0.5)
    return hops, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--chunk-size", type=int, default=1000)
    options = parser.parse_args()
    with rig.installation() as site:
        up = site.up("--workers", engine.SLOTS)
        history.fill(site, options.runs)
        workloads = engine.Workloads(site)
        idle = statistics.median(workloads.chain()[engine.HOP] for _ in range(15))
        with psycopg.connect(site.home.database_url, autocommit=True) as database:
            hot, before, hot_bytes, _ = database.execute(SIZES).fetchall()[0]
            began = time.monotonic()
            command = site.start("archive", "--older-than", "0s", "--chunk-size", options.chunk_size)
            hops, memory = watch(command, up, workloads)
            seconds = time.monotonic() - began
            _, after, _, archived_bytes = database.execute(SIZES).fetchall()[0]
        if command.returncode or after - before != hot:
            raise RuntimeError(f"{after - before} of {hot} runs were archived: {command.output}")
        print(rig.machine())
        print(f"archived {hot:,} runs in {seconds:.1f} s: {hot / seconds:,.0f} a second")
        busy = statistics.median(hops)
        print(
            f"hop: {idle:.2f} ms idle, {busy:.2f} ms meanwhile ({busy / idle:.2f} times; worst chain {max(hops):.2f})"
        )
        for name, samples in memory.items():
            print(f"private memory of the {name}: {samples[0]:.0f} MiB at first, {max(samples):.0f} at most")
        print(f"bytes for a run, with indexes: {hot_bytes / hot:,.0f} hot, {archived_bytes / after:,.0f} archived")


if __name__ == "__main__":
    main()
