"""An hour of mixed work, to find what grows: `python -m benchmarks.soak`.

The machine's speed drifts, so the hop is set against that of a second installation, which does no other work.
"""

import argparse
import itertools
import statistics
import time

import psutil

from benchmarks import engine, rig
from tests.support.installation import Installation

SAMPLES = 12
PAGES = ["/login/", "/healthz"]


def mixed(turn: int) -> list[dict[str, object]]:
    """Its text differs at each turn, so that each makes a new version and a new plan."""
    return [
        {"name": "talk", "command": f'seq 20000; echo "turn={turn}" >> "$HYPERDRIVE_OUTPUT"'},
        {"name": "stumble", "command": "test $HYPERDRIVE_ATTEMPT -gt 1", "retries": 1, "retry_delay": "100ms"},
        {"name": "each", "needs": ["talk"], "for_each": list("abcde"), "command": "echo ${item} ${secrets.soak}"},
        {
            "name": "tell",
            "kind": "send_event",
            "topic": "soak",
            "event": "done",
            "body": "${jobs.talk.turn}",
            "needs": ["talk"],
        },
        {"name": "hang", "command": "sleep 60", "timeout": "200ms"},
    ]


def work(site: Installation, workloads: engine.Workloads, turn: int) -> None:
    client = rig.Client(site)
    client.define("mixed", overlap="parallel", jobs=mixed(turn))
    run = client.start("mixed")
    workloads.chain()
    if turn % 20 == 0:
        workloads.fan()
        workloads.burst()
    for path in (f"runs/{run}", "runs?limit=50", "workflows", "failures"):
        client.call("GET", path)
    for path in PAGES:
        site.request("GET", path)


def standing(processes: list[psutil.Process]) -> str:
    """Memory as the sum of resident sets, which other programs' sharing of libraries does not move."""
    memory = sum(process.memory_info().rss for process in processes) / 2**20
    threads, files = (sum(map(count, processes)) for count in (psutil.Process.num_threads, psutil.Process.num_fds))
    return f"{memory:11.1f}{threads:9}{files:7}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    minutes = parser.parse_args().minutes
    print(rig.machine())
    with rig.installation() as site, rig.installation() as rested:
        up = site.up("--workers", engine.SLOTS)
        rested.up("--workers", engine.SLOTS)
        client = rig.Client(site)
        client.call("PUT", "secrets/default/default/soak", {"value": "a secret to mask"})
        every_second = [{"kind": "time", "cron": "* * * * * ?"}]
        client.define("ticking", sensors=every_second, jobs=[{"name": "tick", "command": "true"}])
        sides = engine.Workloads(site), engine.Workloads(rested)
        processes = [up.child(f"hyperdrive {role}") for role in ("serve", "runscheduler", "runworker")]
        print("minute    runs  hop (ms)  rested  ratio  RSS (MiB)  threads  files")
        began, turns = time.monotonic(), itertools.count()
        for sample in range(1, SAMPLES + 1):
            while time.monotonic() - began < minutes * 60 * sample / SAMPLES:
                work(site, sides[0], next(turns))
                time.sleep(1)
            hops = [[side.chain()[engine.HOP] for side in sides] for _ in range(15)]
            worked, fresh = map(statistics.median, zip(*hops, strict=True))
            runs, minute = client.call("GET", "runs?limit=1")["items"][0]["id"], (time.monotonic() - began) / 60
            print(
                f"{minute:6.0f}{runs:8}{worked:10.2f}{fresh:8.2f}{worked / fresh:7.2f}{standing(processes)}", flush=True
            )


if __name__ == "__main__":
    main()
