"""What a run and a job cost PostgreSQL, and so the most that one server can take: `python -m benchmarks.sizing`."""

import argparse
from collections.abc import Callable

import psutil
import psycopg

from benchmarks import engine, rig

USED = "SELECT pg_current_wal_insert_lsn() - '0/0', (SELECT count(*) FROM runs_jobrun)"
LABELS = "processor (ms)", "write-ahead log (bytes)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=int, default=20, help="multiplies the 200 jobs and the 100 runs")
    options = parser.parse_args()
    with rig.installation() as site:
        server: psutil.Process = site.up("--workers", engine.SLOTS).child("postgres")
        workloads = engine.Workloads(site, width=200 * options.scale, runs=100 * options.scale)
        workloads.chain()  # to warm up
        with psycopg.connect(site.home.database_url, autocommit=True) as database:

            def used() -> list[float]:
                seconds = sum(sum(each.cpu_times()[:4]) for each in (server, *server.children()))
                return [seconds * 1000, *map(float, database.execute(USED).fetchall()[0])]

            def cost(workload: Callable[[], object]) -> list[float]:
                before = used()
                workload()
                *amounts, jobs = (new - old for new, old in zip(used(), before, strict=True))
                return [amount / jobs for amount in amounts]

            job, single = cost(workloads.fan), cost(workloads.burst)
            (connections,) = database.execute(
                "SELECT numbackends - 1 FROM pg_stat_database WHERE datname = 'hyperdrive'"
            )
    print(rig.machine())
    for label, of_job, of_single in zip(LABELS, job, single, strict=True):
        print(f"{label:26}{of_job:10,.2f} a job{of_single - of_job:10,.2f} more for its run")
    print(f"one core of PostgreSQL: {1000 / job[0]:,.0f} jobs, or {1000 / single[0]:,.0f} one-job runs, a second")
    print(f"connections of one web process, scheduler and worker: {connections[0]}")


if __name__ == "__main__":
    main()
