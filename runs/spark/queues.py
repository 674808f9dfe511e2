"""How full a cluster's queues are."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from hyperdrive.connectors.base import Unreachable
from hyperdrive.connectors.spark import Spark, items
from runs.spark.managers import Managers, body, master_state


class Queue(NamedTuple):
    name: str
    share: float  # in percent: what it uses of the most that it may use
    cores: int
    megabytes: int
    running: int
    waiting: int


def of(connector: Spark) -> list[Queue]:
    """YARN's leaf queues, or a standalone cluster as one. Raises Unreachable."""
    if not connector.web_url:
        raise Unreachable("The connection has no web_url to ask.")
    with connector.http() as http:

        def ask(address: str) -> list[Queue]:
            if connector.backend == "standalone":
                return [_standalone(master_state(http, address))]
            root = body(http.get(f"{address}/ws/v1/cluster/scheduler"))["scheduler"]["schedulerInfo"]
            return list(_leaves(root.get("rootQueue", root)))

        return Managers(items(connector.web_url)).ask(ask)


def _standalone(state: dict[str, Any]) -> Queue:
    share = max(_percent(state["coresused"], state["cores"]), _percent(state["memoryused"], state["memory"]))
    states = Counter(application["state"] for application in state["activeapps"])
    return Queue("All workers", share, state["coresused"], state["memoryused"], states["RUNNING"], states["WAITING"])


def _leaves(queue: dict[str, Any]) -> Iterator[Queue]:
    """The capacity scheduler's names for things come first, then the fair scheduler's."""
    below = queue.get("queues") or queue.get("childQueues") or []
    if children := below.get("queue", []) if isinstance(below, dict) else below:
        for child in children:
            yield from _leaves(child)
        return
    used = queue.get("resourcesUsed") or queue["usedResources"]
    if "absoluteUsedCapacity" in queue:
        share = _percent(queue["absoluteUsedCapacity"], queue["absoluteMaxCapacity"])
    else:
        share = _percent(used["memory"], queue["maxResources"]["memory"])
    running = queue.get("numActiveApplications", queue.get("numActiveApps", 0))
    waiting = queue.get("numPendingApplications", queue.get("numPendingApps", 0))
    yield Queue(queue.get("queuePath") or queue["queueName"], share, used["vCores"], used["memory"], running, waiting)


def _percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 1) if whole else 0
