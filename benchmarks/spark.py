"""Many Spark applications followed at once on 4 slots: `python -m benchmarks.spark`.

The cluster is the tests' fake ResourceManager, in this process, and spark-submit is a shell script. So this measures
Hyperdrive's share alone. It counts only if each job submitted exactly one application, and all succeeded.
"""

import argparse
import time

from benchmarks import engine, rig
from tests.runs.spark.fakes import ResourceManager

SLOTS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--applications", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=30, help="for how long the cost of following is measured")
    options = parser.parse_args()
    count = options.applications
    print(rig.machine())
    with rig.installation() as site, ResourceManager() as yarn:
        up = site.up("--workers", SLOTS)
        client, chain = rig.Client(site), engine.Workloads(site, length=100).chain
        chain()  # to warm up
        print("With no application:")
        engine.report(chain, options.repeats)

        cluster = {"master": "yarn", "web_url": yarn.url, "spark_home": yarn.spark_home(site.folder / "spark")}
        client.call("PUT", "connections/default/default/yarn", {"kind": "spark", **cluster})
        job = {"name": "job", "kind": "spark", "connection": "yarn", "jar": "hdfs:///a.jar", "main_class": "A"}
        client.define("spark", overlap="parallel", jobs=[job])
        began = time.monotonic()
        for _ in range(count):
            client.start("spark")
        rig.until(lambda: len(yarn.apps) >= count)
        print(f"With {count} applications, submitted in {time.monotonic() - began:.1f} s:")
        time.sleep(5)
        engine.report(chain, options.repeats)

        asked = len(yarn.requests)
        engine.report(lambda: engine.idle(rig.own_processes(up), options.seconds), 1)
        print(f"{'status requests a second':28}{(len(yarn.requests) - asked) / (options.seconds + 0.5):9.2f}")

        began = time.monotonic()
        for app in yarn.apps:
            app.end("SUCCEEDED")
        rig.until(lambda: not client.any_run("queued", "running"))
        print(f"{'all end, to last run (s)':28}{time.monotonic() - began:9.2f}")
        if len(yarn.apps) != count or client.any_run("failed"):
            raise RuntimeError(f"{len(yarn.apps)} applications for {count} jobs, or a run failed")


if __name__ == "__main__":
    main()
