"""Tries sales.yaml with no Kafka installed: start `hyperdrive up`, then run this with the same Python.

It is the broker (librdkafka's mock cluster), applies the workflow, and lands a day of sales at each Enter.
"""

import itertools
import json
import random
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

from confluent_kafka import Producer

WORKFLOW = "default/default/landed-sales"


def hyperdrive(*args: object) -> None:
    subprocess.run([Path(sys.executable).with_name("hyperdrive"), *map(str, args)], check=True)


def main(folder: Path) -> None:
    kafka = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    (broker,) = kafka.list_topics("landed", timeout=30).brokers.values()
    (values := folder / "values.yaml").write_text(f"servers: {broker.host}:{broker.port}")
    hyperdrive("apply", Path(__file__).with_name("sales.yaml"), "--values", values)
    hyperdrive("resume", WORKFLOW)
    try:
        for day in (date(2024, 3, 1) + timedelta(days) for days in itertools.count()):
            path = folder / f"{day}.csv"
            path.write_text("shop,amount\n" + "".join(f"shop{at},{random.randint(1, 99)}\n" for at in range(100)))
            kafka.produce("landed", json.dumps({"table": "sales", "day": str(day), "path": str(path)}))
            kafka.flush()
            input(f"{day} has landed; watch {WORKFLOW} in the console. Enter lands the next day, Ctrl-C ends.")
    except (KeyboardInterrupt, EOFError):
        hyperdrive("pause", WORKFLOW)


if __name__ == "__main__":
    main(Path(tempfile.mkdtemp(prefix="landed-")))  # not removed: runs that are still to read it outlive this script
