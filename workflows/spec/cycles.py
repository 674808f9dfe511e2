"""Cycles among things that need each other."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

MAX_SHOWN = 30


def find(needs: Mapping[str, Iterable[str]]) -> list[str]:
    """One in which each needs the next, and the last is the first again. Empty if there is none."""
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return list(error.args[1][::-1])
    return []


def arrows(path: list[str]) -> str:
    return " -> ".join(path if len(path) <= MAX_SHOWN else [*path[:20], f"({len(path) - 25} more)", *path[-5:]])
