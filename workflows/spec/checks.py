"""The rules that span a workflow's jobs. Each takes what could be read, so one fault does not hide the others."""

from collections.abc import Collection, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any

from hyperdrive.errors import Refused
from workflows.spec import cycles, names
from workflows.spec.document import Document
from workflows.spec.fanout import ITEM
from workflows.spec.fields import MAX_SUGGESTIONS, is_null, one_or_more, quote, suggest
from workflows.spec.jobs import Job
from workflows.spec.jobs.people import EmailJob
from workflows.spec.jobs.subflow import SubflowJob
from workflows.spec.problems import Fault, Path

# Finding the nearest name costs a pass over all the names.


class Graph:
    """The names and needs of the jobs as they were written, valid or not."""

    def __init__(self, jobs: list[Any]) -> None:
        self.index: dict[str, int] = {}
        self.needs: dict[str, list[str]] = {}
        self.faults: list[Fault] = []
        self._suggestions = count()
        named = [(at, job) for at, job in enumerate(jobs) if isinstance(job, dict) and "name" in job]
        for at, job in named:
            if self.index.setdefault(_scalar(job["name"]), at) != at:
                self.faults.append((("jobs", at, "name"), f"duplicate job {quote(_scalar(job['name']))}"))
        for at, job in named:
            needs = [] if is_null(job.get("needs")) else one_or_more(job["needs"])
            known = self.needs.setdefault(_scalar(job["name"]), [])
            for position, need in enumerate(needs if isinstance(needs, list) else []):
                if isinstance(need, dict | list):
                    continue  # the field's own check reports it
                if (need := _scalar(need)) in self.index:
                    known.append(need)
                else:
                    self.faults.append((("jobs", at, "needs", position), self.no_such_job(need)))
        self.order = self._sort()

    def no_such_job(self, name: str) -> str:
        hint = suggest(name, self.index) if next(self._suggestions) < MAX_SUGGESTIONS else ""
        return f"there is no job {quote(name)}{hint}"

    def _sort(self) -> list[str] | None:
        try:
            return list(TopologicalSorter(self.needs).static_order())
        except CycleError:
            path = cycles.find(self.needs)
            cause = f"these jobs form a cycle, each needing the next: {cycles.arrows(path)}"
            self.faults.append((("jobs", self.index[path[0]], "needs"), cause))
            return None

    def ancestors(self, among: Collection[str]) -> dict[str, int]:
        """For each job, one bit for each of `among` that comes before it; bits keep a long chain cheap."""
        bits = {name: 1 << position for position, name in enumerate(among)}
        found: dict[str, int] = {}
        for name in self.order or ():
            found[name] = 0
            for need in self.needs[name]:
                found[name] |= found[need] | bits.get(need, 0)
        return found


def of_jobs(graph: Graph, jobs: Mapping[int, Job], params: Collection[str], *, inline: bool = False) -> Iterator[Fault]:
    """Every run-time name must be known and safely placed, and an output must come from an earlier job."""
    reads: list[tuple[Path, str, str]] = []
    for at, job in jobs.items():
        if job.when in ("any_failed", "any_succeeded") and not job.needs:
            yield ("jobs", at, "when"), f"a job with no needs can never meet {job.when}"
        if (job.at_once or job.in_order) and not job.for_each:
            yield ("jobs", at, "at_once" if job.at_once else "in_order"), "only a job with for_each has items to pace"
        if job.for_each and ITEM in params and not inline:
            yield ("jobs", at, "for_each"), "its ${item} would hide the parameter item; rename that"
        if isinstance(job, SubflowJob) and job.jobs:
            yield from ((("jobs", at, *path), cause) for path, cause in _of_inline(job, params))
        if isinstance(job, EmailJob):
            yield from ((("jobs", at, *path), cause) for path, cause in _of_tables(job, graph, jobs))
        scope = job.scope(params)
        for path, text, find in job.texts():
            try:
                used = find(text, scope)
            except ValueError as error:
                yield ("jobs", at, *path), str(error)
            else:
                reads += [(("jobs", at, *path), job.name, name) for name in used if name.startswith("jobs.")]

    givers = {giver: bit for bit, giver in enumerate({names.output_of(name)[0] for _, _, name in reads})}
    ancestors = graph.ancestors(givers) if givers else {}
    for place, reader, name in reads:
        giver = names.output_of(name)[0]
        if giver not in graph.index:
            yield place, f"${{{name}}}: {graph.no_such_job(giver)}"
        elif reader in ancestors and not ancestors[reader] >> givers[giver] & 1:
            yield place, f"${{{name}}}: {quote(giver)} does not come before this job; add it to needs"


def _of_tables(email: EmailJob, graph: Graph, jobs: Mapping[int, Job]) -> Iterator[Fault]:
    for at, name in enumerate(email.tables):
        giver = jobs.get(graph.index.get(name, -1))
        if not giver or giver.kind == "noop":  # which also stands in for a job whose template is not at hand
            continue
        if giver.kind == "data_check" or not (giver.kind == "sql" or getattr(giver, "sql", None)):
            yield ("tables", at), f"{quote(name)} is a {giver.kind} job that keeps no result table; name a sql job"
        elif giver.for_each:
            yield ("tables", at), f"{quote(name)} has a table for each item; put it and the e-mail in a subflow"


def _of_inline(subflow: SubflowJob, params: Collection[str]) -> Iterator[Fault]:
    graph = Graph([{"name": job.name, "needs": list(job.needs)} for job in subflow.jobs])
    yield from graph.faults
    yield from of_jobs(graph, dict(enumerate(subflow.jobs)), subflow.inner_scope(params), inline=True)
    for key, text in subflow.outputs.items():
        for name in names.in_text(text, ()):
            if (giver := names.output_of(name)[0]) not in graph.index:
                yield ("outputs", key), f"${{{name}}}: {graph.no_such_job(giver)}"


def of_sensors(document: Document) -> Iterator[Fault]:
    """A sensor has nobody to ask, so it must give every parameter that has no default."""
    for at, sensor in enumerate(document.sensors):
        try:
            document.bind(getattr(sensor, "params", {}))
        except Refused as refusal:
            yield ("sensors", at), f"cannot start a run: {'; '.join(str(refusal).splitlines())}"


def of_overlap(document: Document) -> Iterator[Fault]:
    if document.wait_for_previous and document.overlap == "replace":
        yield ("overlap",), "replace cannot go with wait_for_previous: a run would wait for the one that it cancelled"


def _scalar(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
