"""What bounds a burst of runs: `python -m benchmarks.floor`.

Hyperdrive takes turns with a skeleton that has its shape and none of its logic: a bare WSGI function under gunicorn
commits a row and rings Redis, and a worker's thread commits the start, spawns the job and commits the end. It checks no
token, parses nothing and keeps no log. The processor time is that of the whole machine, so run nothing else.
"""

import argparse
import os
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import cache

import psutil
import psycopg
import redis

from benchmarks import engine, rig
from tests.support import free_port
from tests.support.installation import Installation, Process

RUNS = 500
TABLE = "CREATE TABLE skeleton (id bigserial PRIMARY KEY, status text)"


@cache
def _database(thread: int) -> psycopg.Connection:
    return psycopg.connect(os.environ["DATABASE_URL"], autocommit=True, prepare_threshold=0)


@cache
def _bell() -> redis.Redis:
    return redis.Redis.from_url(os.environ["REDIS_URL"])


def application(environ: dict, start_response: Callable[..., object]) -> list[bytes]:
    environ["wsgi.input"].read()
    (row,) = _database(threading.get_ident()).execute("INSERT INTO skeleton (status) VALUES ('queued') RETURNING id")
    _bell().rpush("skeleton", row[0])
    body = b'{"id": %d}' % row
    start_response("201 Created", [("Content-Length", str(len(body)))])
    return [body]


def work() -> None:
    def slot(number: int) -> None:
        while True:
            run = int(_bell().blpop(["skeleton"])[1])
            _database(number).execute("UPDATE skeleton SET status = 'running' WHERE id = %s", [run])
            subprocess.run(engine.COMMAND, shell=True, check=True)
            _database(number).execute("UPDATE skeleton SET status = 'succeeded' WHERE id = %s", [run])

    for number in range(engine.SLOTS):
        threading.Thread(target=slot, args=[number]).start()


class Skeleton:
    def __init__(self, site: Installation) -> None:
        self.token, self.port, self._marks = "unread", free_port(), site.folder / "skeleton-marks"
        with psycopg.connect(site.home.database_url) as database:
            database.execute(TABLE)
        env = os.environ | {"DATABASE_URL": site.home.database_url, "REDIS_URL": site.home.redis_url}
        env["MARKS_FILE"] = str(self._marks)
        serve = f"-m gunicorn --threads 16 --bind 127.0.0.1:{self.port} benchmarks.floor:application".split()
        self.web = Process([sys.executable, *serve], site.folder / "skeleton-web.log", env=env)
        run = ["-c", "from benchmarks import floor; floor.work()"]
        self.worker = Process([sys.executable, *run], site.folder / "skeleton-worker.log", env=env)
        site.processes += self.web, self.worker
        rig.until(lambda: "Booting worker" in self.web.output, 60)

    def burst(self) -> engine.Figures:
        client = rig.Client(self)
        self._marks.write_text("")
        called = time.time()
        for _ in range(RUNS):
            client.start("single")
        rig.until(lambda: self._marks.stat().st_size >= RUNS * engine.MARK_BYTES)
        return {"burst (runs/s)": RUNS / (max(map(float, self._marks.read_text().split())) - called)}


def spent(web: psutil.Process, worker: psutil.Process, up: Process) -> Counter[str]:
    """Seconds of processor time so far."""

    def family(parent: psutil.Process) -> float:
        return sum(sum(each.cpu_times()[:4]) for each in (parent, *parent.children()))

    own = sum(worker.cpu_times()[:2])
    shares = Counter(
        {
            "the client": time.process_time(),
            "the web process": family(web),
            "PostgreSQL": family(up.child("postgres")),
            "Redis": family(up.child("redis-server")),
            "the worker": own,
            "the job": family(worker) - own,
        }
    )
    machine = psutil.cpu_times()
    shares["all, with the kernel's own"] = machine.user + machine.system + machine.irq + machine.softirq
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    repeats = parser.parse_args().repeats
    print(rig.machine())
    with rig.installation() as site:
        up = site.up("--workers", engine.SLOTS)
        skeleton = Skeleton(site)
        sides = [
            (engine.Workloads(site, runs=RUNS).burst, up.child("hyperdrive serve"), up.child("hyperdrive runworker")),
            (skeleton.burst, psutil.Process(skeleton.web.pid), psutil.Process(skeleton.worker.pid)),
        ]

        def measure(burst: Callable[[], engine.Figures], web: psutil.Process, worker: psutil.Process) -> engine.Figures:
            before = spent(web, worker, up)
            figures = burst()
            after = spent(web, worker, up)
            return figures | {f"ms a run: {who}": (after[who] - before[who]) / RUNS * 1000 for who in after}

        turns = [[measure(*side) for side in sides] for _ in range(repeats + 1)][1:]
    print(f"{'':38}{'Hyperdrive':>12}{'skeleton':>12}")
    for label in turns[0][0]:
        print(f"{label:38}", *(f"{statistics.median(turn[side][label] for turn in turns):12.2f}" for side in (0, 1)))


if __name__ == "__main__":
    main()
