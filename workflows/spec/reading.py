"""Checks a parsed document, and reports everything that is wrong with it at once."""

import contextlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from workflows.spec import checks, component_checks, components, problems, templates, variables
from workflows.spec.attachments import Offer
from workflows.spec.components import ComponentDocument
from workflows.spec.document import MAX_JOBS, Document
from workflows.spec.expanding import Component, Expanded, Expansion, TooLarge
from workflows.spec.fields import MAX_SUGGESTIONS, Spec, as_text, is_null, quote, suggest
from workflows.spec.jobs import AnyJob, Job
from workflows.spec.notifying import RuleDocument
from workflows.spec.parsing import MAX_FILE_BYTES, Entry
from workflows.spec.problems import MAX_PROBLEMS, Fault, Invalid, Oversized, Path
from workflows.spec.templates import TemplateDocument

S = TypeVar("S", bound=Spec)

# The `job` of each template, by name. None stands for one that may exist, but cannot be seen from here.
Templates = Mapping[str, Mapping[str, Any] | None]
STATE = {"project", "active"}


@dataclass(frozen=True)
class Reading:
    # With variables filled in and templates merged.
    document: Document | ComponentDocument | TemplateDocument | RuleDocument
    written: dict[str, Any]  # the fields that the author gave, as JSON
    meaning: dict[str, Any]  # equal for documents that say the same thing in different ways
    templates: frozenset[str] = frozenset()
    components: frozenset[str] = frozenset()


def workflow(
    entry: Entry,
    known: Templates,
    zone: str = "UTC",
    *,
    stored: bool = False,
    expansion: Expansion | None = None,
    files: Offer | None = None,
) -> Reading:
    """`stored` leaves out the checks that time alone can make fail, for a document that passed them once.

    `expansion` has the project's components. Without `files`, the workflow gets none and is not asked for any.
    """
    data = _rendered(entry)
    if data.get("kind") == "workflow":
        del data["kind"]
    faults: list[Fault] = []
    if data.pop("attached", None) is not None:
        faults.append((("attached",), "is filled in by Hyperdrive; list the workflow's files under files"))
    authored = data["jobs"] if isinstance(data.get("jobs"), list) else []
    expansion = expansion or Expansion({})
    unexpanded: list[Fault] = []
    own = jobs = _expanded(entry, authored, expansion, unexpanded)
    if len(jobs) > MAX_JOBS:
        raise Oversized([entry.problem(("jobs",), f"a workflow has at most {MAX_JOBS:,} jobs")])
    uses = Counter(filter(None, map(template_of, components.family(jobs))))
    if sum(count * len(str(known.get(name) or "")) for name, count in uses.items()) > MAX_FILE_BYTES:
        raise Oversized([entry.problem(("jobs",), f"templates add at most {MAX_FILE_BYTES >> 20} MiB to a workflow")])
    if jobs:
        data["jobs"] = jobs = _all_merged(jobs, known, faults)
    elif data.get("jobs") == []:
        faults.append((("jobs",), "a workflow needs at least one job"))

    document = None
    try:
        document = Document.model_validate(data, context={"zone": zone, "stored": stored})
        sound: Mapping[int, Job] = dict(enumerate(document.jobs))
        faults += [*checks.of_sensors(document), *checks.of_overlap(document)]
    except ValidationError as error:
        faults += problems.faults(error, Document, data)
        sound = _sound_jobs(jobs) if len(faults) < MAX_PROBLEMS else {}
    graph = checks.Graph(jobs)
    params = data["params"] if isinstance(data.get("params"), dict) else ()
    faults += [*graph.faults, *islice(checks.of_jobs(graph, sound, params), MAX_PROBLEMS)]
    _refuse(entry, [*unexpanded, *expansion.as_written({"jobs": own}, faults)])
    assert document

    written = document.model_dump(mode="json", exclude_unset=True, exclude=STATE)
    meaning = document.model_dump(mode="json", exclude_defaults=True, exclude=STATE)
    for name in written.get("params", ()):
        if not isinstance(data["params"][name], dict):
            written["params"][name] = written["params"][name]["default"]
    for at, job in enumerate(document.jobs):
        if job.template:
            written["jobs"][at] = meaning["jobs"][at] = _own_part(own[at], job)
        elif any(inner.template for inner in job.family()):
            written["jobs"][at] = meaning["jobs"][at] = plain(_given(own[at]))
        elif job.kind != "shell":
            meaning["jobs"][at]["kind"] = job.kind
    if isinstance(own, Expanded):  # so that a change to a component is no change to the document
        kept = {origin.at: at for at, origin in enumerate(own.origins)}
        for fields in (written, meaning):
            fields["jobs"] = [
                plain(_given(job)) if components.named_in([job]) else fields["jobs"][kept[at]]
                for at, job in enumerate(authored)
            ]
    if files and (document := _attached(entry, document, jobs, files)).attached:
        meaning["attached"] = {path: file.model_dump() for path, file in document.attached.items()}
    used = frozenset(job.template for job in document.all_jobs if job.template)
    return replace(_reading(entry, document, written, meaning, used), components=frozenset(expansion.used))


def _expanded(entry: Entry, jobs: list[Any], expansion: Expansion, faults: list[Fault]) -> list[Any]:
    if not components.named_in(jobs):
        return jobs
    found: list[Fault] = []
    try:
        jobs = expansion.of(jobs, found)
    except TooLarge as error:
        raise Oversized([entry.problem(("jobs",), str(error))]) from None
    faults += [(("jobs", *path), cause) for path, cause in found]
    return jobs


def _attached(entry: Entry, document: Document, jobs: list[Any], files: Offer) -> Document:
    try:
        attached = files.taken(document.files, jobs)
    except ValueError as error:
        raise Invalid([entry.problem(("files",), str(error))]) from None
    return document.model_copy(update={"attached": attached}) if attached else document


def usable(entry: Entry) -> Component:
    declared = entry.data.get("vars")
    return Component(other(entry, ComponentDocument), entry, declared if isinstance(declared, dict) else {})


def component(entry: Entry) -> Reading:
    """All that can be told before it is used."""
    found = usable(entry)
    _refuse(entry, list(islice(component_checks.faults(found), MAX_PROBLEMS + 1)))
    document = found.document
    written = plain(_given(document.model_dump(exclude_defaults=True, exclude=STATE) | {"jobs": list(document.jobs)}))
    return _reading(entry, document, {"kind": "component", **written}, written)


def template(entry: Entry) -> Reading:
    document = other(entry, TemplateDocument)
    _refuse(entry, list(templates.faults(document)))
    written = document.model_dump(mode="json", exclude_defaults=True, exclude=STATE)
    written["job"] = plain(templates.own_fields(document.job))
    return _reading(entry, document, {"kind": "template", **written}, written)


def rule(entry: Entry) -> Reading:
    document = other(entry, RuleDocument)
    written = document.model_dump(mode="json", exclude_defaults=True, exclude=STATE)
    return _reading(entry, document, {"kind": "rule", **written}, written)


def other(entry: Entry, model: type[S]) -> S:
    data = _rendered(entry)
    try:
        document = model.model_validate(data)
    except ValidationError as error:
        _refuse(entry, list(problems.faults(error, model, data)))
        raise
    _refuse(entry, [])
    return document


def text_of(entry: Entry, key: str) -> str | None:
    """A top-level field of a document that is not yet checked, if it has one that can be text."""
    value = entry.data.get(key)
    if isinstance(value, str) and "{" in value:
        value = variables.render({"vars": entry.data.get("vars"), key: value})[0][key]
    absent = key not in entry.data if key == "name" else is_null(value)
    return None if absent or not variables.is_scalar(value) else str(as_text(value))


def name_of(entry: Entry) -> str | None:
    return text_of(entry, "name")


def template_names(entry: Entry) -> set[str]:
    jobs = variables.render(entry.data)[0].get("jobs")
    return {name for job in components.family(jobs) if (name := template_of(job))}


def uses_components(entry: Entry) -> bool:
    return bool(components.named_in(entry.data.get("jobs")))


def plain(node: Any) -> Any:
    """The same data with every scalar as text."""
    if isinstance(node, dict):
        return {key: plain(value) for key, value in node.items()}
    return [plain(value) for value in node] if isinstance(node, list | tuple) else as_text(node)


def _rendered(entry: Entry) -> dict[str, Any]:
    data, faults = variables.render(entry.data)
    if faults:
        _refuse(entry, faults)
    return data


def _refuse(entry: Entry, faults: list[Fault]) -> None:
    if faults or entry.problems:
        raise Invalid([*entry.problems, *(entry.problem(*fault) for fault in faults[: MAX_PROBLEMS + 1])])


def template_of(job: Any) -> str | None:
    name = job.get("template") if isinstance(job, dict) else None
    return None if is_null(name) or not variables.is_scalar(name) else str(as_text(name))


def _all_merged(jobs: list[Any], known: Templates, faults: list[Fault], path: Path = ()) -> list[Any]:
    merged = []
    for at, job in enumerate(jobs):
        if isinstance(job, dict) and isinstance(job.get("jobs"), list):
            job = job | {"jobs": _all_merged(job["jobs"], known, faults, (*path, "jobs", at))}
        merged.append(_merged((*path, "jobs", at), job, known, faults))
    return merged


def _merged(path: Path, job: Any, known: Templates, faults: list[Fault]) -> Any:
    if (name := template_of(job)) is None:
        return job
    if name not in known:
        hint = suggest(name, known) if len(faults) < MAX_SUGGESTIONS else ""
        faults.append(((*path, "template"), f"the project has no template {quote(name)}{hint}"))
    elif (base := known[name]) is not None:
        try:
            return templates.merge(base, job)
        except ValueError as error:
            faults.append((path, str(error)))
    # Without its template, a job can still take its place in the graph.
    return {"kind": "noop"} | {key: value for key, value in job.items() if key in Job.model_fields and key != "kind"}


def _sound_jobs(jobs: list[Any]) -> dict[int, Job]:
    adapter: TypeAdapter[Job] = TypeAdapter(AnyJob)
    sound = {}
    for at, job in enumerate(jobs):
        with contextlib.suppress(ValidationError):
            sound[at] = adapter.validate_python(job)
    return sound


def _own_part(own: dict[str, Any], job: Job) -> dict[str, Any]:
    """What a job adds to its template. A default counts too, since it overrides the template."""
    fields = templates.own_fields(own)
    typed = job.model_dump(mode="json", include=set(fields))
    return {
        key: plain(value) if isinstance(value, dict | list) or key not in typed else typed[key]
        for key, value in fields.items()
    }


def _given(node: Any) -> Any:
    """Without the empty fields of the document, its jobs and its sensors, which JSON would turn into text."""
    if isinstance(node, dict):
        fields = {key: value for key, value in node.items() if key == "name" or not is_null(value)}
        return {key: list(map(_given, value)) if isinstance(value, list) else value for key, value in fields.items()}
    return node


def _reading(
    entry: Entry,
    document: Document | ComponentDocument | TemplateDocument | RuleDocument,
    written: dict[str, Any],
    meaning: dict[str, Any],
    used: frozenset[str] = frozenset(),
) -> Reading:
    if isinstance(declared := entry.data.get("vars"), dict):
        written = {key: value for key, value in _given(entry.data).items() if key not in STATE}
        meaning = meaning | {"vars": plain(declared)}
    return Reading(document, written, meaning, used)
