"""What a data service adds to its query, and a long download's memory: `python -m benchmarks.services`."""

import argparse
import http.client
import statistics
import threading
import time
from collections.abc import Callable

import psutil

from benchmarks import rig
from tests.support.databases import postgresql_server

SERVICES = "services/default/default"


def median_ms(act: Callable[[], object], times: int) -> float:
    samples = []
    for _ in range(times):
        began = time.perf_counter()
        act()
        samples.append((time.perf_counter() - began) * 1000)
    return statistics.median(samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with rig.installation() as site, postgresql_server(site.home) as database:
        up, client = site.up(), rig.Client(site)
        database.run("CREATE TABLE t (id int PRIMARY KEY, name text)", "INSERT INTO t VALUES (7, 'seven')")
        client.call("PUT", "connections/default/default/db", database.settings)
        query = "SELECT * FROM t WHERE id = ${n}"
        long = "SELECT n, md5(n::text), n / 7.0, now() FROM generate_series(1, ${n}) n"
        limits = {"max_rows": 1_000_000, "timeout": "5m", "per_minute": 1_000_000}
        for name, sql in (("one", query), ("long", long)):
            client.call(
                "PUT",
                f"{SERVICES}/{name}",
                {"connection": "db", "sql": sql, "params": {"n": {"type": "integer"}}, **limits},
            )
        token = client.call("POST", f"{SERVICES}/one/tokens", {"name": "benchmark"})["token"]
        web = http.client.HTTPConnection("127.0.0.1", site.port, timeout=300)

        def get(path: str, token: str) -> int:
            web.request("GET", f"/api/v1/{SERVICES}/{path}", headers={"Authorization": f"Bearer {token}"})
            answer = web.getresponse()
            if answer.status != 200:
                raise RuntimeError(answer.read())
            return sum(map(len, iter(lambda: answer.read(2**16), b"")))

        with database.connect() as session:
            bare = median_ms(lambda: session.run(query.replace("${n}", "7")), options.calls)
        process = up.child("hyperdrive serve")
        get("one/rows?n=7", token)
        used = sum(process.cpu_times()[:2])
        served = median_ms(lambda: get("one/rows?n=7", token), options.calls)
        used = (sum(process.cpu_times()[:2]) - used) / options.calls * 1000
        print(rig.machine())
        print(
            f"the query alone: {bare:.2f} ms; as a service, over HTTP: {served:.2f} ms ({used:.2f} in the web process)"
        )
        for form in ("csv", "json"):
            _download(process, form, lambda form=form: get(f"long/rows?n={options.rows}&format={form}", site.token))


def _download(process: psutil.Process, form: str, get: Callable[[], int]) -> None:
    sizes: list[int] = []
    call, began, memory = threading.Thread(target=lambda: sizes.append(get())), time.monotonic(), []
    call.start()
    while call.is_alive():
        memory.append(process.memory_info().rss / 2**20)
        call.join(0.05)
    seconds = time.monotonic() - began
    print(
        f"{form}: {sizes[0] / 2**20:.0f} MiB in {seconds:.1f} s; the process grew by {max(memory) - memory[0]:.0f} MiB"
    )


if __name__ == "__main__":
    main()
