"""A flow, whichever of the three formats it was written in."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from workflows.formats.report import problem
from workflows.spec import cycles
from workflows.spec.fields import MAX_SUGGESTIONS, quote, suggest
from workflows.spec.problems import Problem

MAX_DEPTH = 10
STRUCTURE = ("type", "dependencies", "condition", "root.node", "flow.name")
MAILS = ("failure.emails", "success.emails", "notify.emails")


@dataclass
class Node:
    name: str
    type: str
    file: str
    folder: str = ""  # in the project
    needs: list[str] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)  # its own
    defaults: dict[str, str] = field(default_factory=dict)  # of its folder, or of its .flow file
    condition: str = ""
    nodes: "dict[str, Node] | None" = None  # of an embedded flow
    line: int | None = None

    def problem(self, cause: str) -> Problem:
        return problem(self.file, f"job {quote(self.name)} {cause}", self.line)


Nodes = dict[str, Node]


@dataclass
class Flow:
    name: str
    file: str
    nodes: Nodes
    settings: Mapping[str, str]  # where its mail lists and failure action are read
    cron: str | None = None
    awaited: list[str] = field(default_factory=list)  # the dependencies of its trigger


def faults(nodes: Mapping[str, Node]) -> Iterator[Problem]:
    """Unknown dependencies, and a cycle."""
    unknown = [(node, need) for node in nodes.values() for need in node.needs if need not in nodes]
    for number, (node, need) in enumerate(unknown):
        hint = suggest(need, nodes) if number < MAX_SUGGESTIONS else ""
        yield node.problem(f"depends on {quote(need)}, but there is no such job{hint}")
    if path := cycles.find({name: node.needs for name, node in nodes.items()}):
        yield nodes[path[0]].problem(f"is in a cycle, where each depends on the next: {cycles.arrows(path)}")


def in_order(nodes: Nodes) -> list[Node]:
    return [nodes[name] for name in TopologicalSorter({n: node.needs for n, node in nodes.items()}).static_order()]


def width(nodes: Nodes) -> int:
    """The most jobs that would run at once, if each took as long as any other."""
    steps: dict[str, int] = {}
    running = Counter[int]()
    for node in in_order(nodes):
        steps[node.name] = step = 1 + max((steps[need] for need in node.needs), default=0)
        running[step] += width(node.nodes) if node.nodes is not None else node.type != "noop"
    return max(running.values(), default=0)


def ends(nodes: Mapping[str, Node]) -> list[str]:
    needed = {need for node in nodes.values() for need in node.needs}
    return [name for name in nodes if name not in needed]


def reach(start: str, edges: Mapping[str, list[str]]) -> dict[str, None]:
    """`start` and all that the edges lead to from it."""
    found, unvisited = {start: None}, [start]
    while unvisited:
        for name in edges.get(unvisited.pop(), ()):
            if name not in found:
                found[name] = None
                unvisited.append(name)
    return found
