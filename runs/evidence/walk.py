"""Going from a workflow's last jobs backwards, to find the jobs that need not run."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import islice

from runs.engine.graph import Graph, Node
from runs.evidence.looking import Finder, fill
from workflows.spec.fanout import ITEM
from workflows.spec.jobs import Job
from workflows.spec.names import Values

ITEMS_AT_A_TIME = 100
NAMED = 3


def _holds_approval(job: Job) -> bool:
    return any(member.kind == "approval" for member in job.family())


def needless(
    plan: Graph,
    satisfied: Callable[[Node], str | None],
    settled: Collection[str] = (),
    forced: Collection[str] = (),
    guards: Callable[[Job], bool] = _holds_approval,
) -> dict[str, str]:
    """Why each can be skipped. `satisfied` says why a job's own evidence is enough, if it is.

    It is not asked about a job that nothing needs any more. `settled` jobs will not run in any case.
    `guards` says whether a job is or holds an approval; by default no called workflow is looked into.
    """
    found: dict[str, str] = {}
    read: set[str] = set()  # jobs whose outputs a job that runs will want
    leading: set[str] = set()  # jobs with one that runs somewhere below them
    for name in TopologicalSorter({name: node.children for name, node in plan.nodes.items()}).static_order():
        if name in settled:
            continue
        node = plan.nodes[name]
        # A job that only reports a failure makes no use of what its needs produce.
        users = [each for each in node.children if each not in settled and plan.nodes[each].job.when != "any_failed"]
        if any(user not in found or user in leading for user in users):
            leading.add(name)
        unused = users and name not in read and all(user in found for user in users)
        if name in forced:
            why = None
        # An approval guards all that is below it, also past jobs that are skipped.
        elif unused and not (name in leading and guards(node.job)):
            why = f"Not needed, since {listed(users)} can be skipped"
        else:
            why = satisfied(node) if node.job.evidence else None
        if why:
            found[name] = why
        else:
            read |= node.uses.jobs
    return found


def lacking(node: Node, values: Values, finder: Finder) -> list[str]:
    """What is missing of a job's evidence. Of a job with items, only the first that is found missing."""
    job = node.job
    if not job.for_each:
        return finder.missing(job.evidence, values)
    each = of_items(node, values)
    while some := list(islice(each, ITEMS_AT_A_TIME)):
        if missing := finder.missing(job.evidence, *some):
            return missing
    return []


def of_items(node: Node, values: Values) -> Iterator[Values]:
    if not (items := node.job.for_each and node.job.for_each.expand(values)):
        raise ValueError("its for_each has no items")
    return (replace(values, params={**values.params, ITEM: item}) for item in items)


def sought(node: Node, values: Values) -> list[str]:
    return [str(fill(dataset, values)) for dataset in node.job.evidence]


def listed(names: list[str]) -> str:
    return ", ".join(names[:NAMED]) + (f" and {len(names) - NAMED:,} more" if len(names) > NAMED else "")
