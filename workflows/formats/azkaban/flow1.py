"""Flow 1.0: a .job file for each job, and .properties files that reach down through the folders."""

from collections import ChainMap
from collections.abc import Mapping
from functools import cache
from posixpath import basename, dirname

from workflows.formats import properties
from workflows.formats.azkaban import conditions, flows
from workflows.formats.azkaban.flows import Flow, Node, Nodes
from workflows.formats.report import Report, invalid, problem
from workflows.formats.telling import has_suffix
from workflows.spec import cycles
from workflows.spec.fields import quote
from workflows.spec.problems import Invalid, Problem

MAX_JOBS = 200_000  # in all flows, where a job counts once for each flow that it is in


def read(files: Mapping[str, bytes], report: Report) -> list[Flow]:
    problems: list[Problem] = []
    nodes = _nodes(files, report, problems)
    seen = {name: ChainMap(node.properties, node.defaults) for name, node in nodes.items()}
    roots = {*flows.ends(nodes), *(name for name in nodes if seen[name].get("root.node", "").lower() == "true")}
    needs = {name: node.needs for name, node in nodes.items()}
    # A cycle with nothing after it has no last job, so Azkaban finds no flow in it and takes the rest.
    reached = flows.reach("", needs | {"": list(roots)})
    if roots and (lost := [name for name in nodes if name not in reached]):
        for name in lost:
            report.person(name, "The job is in a cycle or leads only to one, so it is in no flow, as in Azkaban.")
        nodes = {name: node for name, node in nodes.items() if name in reached or name in node.needs}
    if problems := problems or [*flows.faults(nodes), *conditions.faults(nodes)]:
        raise Invalid(problems)

    found, total = {}, 0
    for name, node in nodes.items():
        if name in roots:
            members = {member: nodes[member] for member in sorted(flows.reach(name, needs))}
            if (total := total + len(members)) > MAX_JOBS:
                raise invalid(node.file, f"the flows of a project have at most {MAX_JOBS:,} jobs together")
            found[name] = Flow(name, node.file, members, seen[name])
    _embed(nodes, found, {name: seen[name].get("flow.name", "") for name in nodes if nodes[name].type == "flow"})
    return list(found.values())


def _nodes(files: Mapping[str, bytes], report: Report, problems: list[Problem]) -> Nodes:
    def load(path: str) -> dict[str, str]:
        try:
            return properties.read(path, files[path], report)
        except Invalid as error:
            problems.extend(error.problems)
            return {"type": "noop"}

    shared: dict[str, dict[str, str]] = {}
    for path in sorted(files):
        if has_suffix(path, ".properties"):
            shared.setdefault(dirname(path), {}).update(load(path))

    @cache
    def stack(folder: str) -> dict[str, str]:
        return (stack(dirname(folder)) if folder else {}) | shared.get(folder, {})

    nodes: Nodes = {}
    for path in sorted(path for path in files if has_suffix(path, ".job")):
        name, own, defaults = basename(path).removesuffix(".job"), load(path), stack(dirname(path))
        seen = ChainMap(own, defaults)
        needs = properties.items(seen.get("dependencies", ""))
        node = Node(name, seen.get("type", ""), path, dirname(path), needs, own, defaults, seen.get("condition", ""))
        if name in nodes:
            problems.append(node.problem(f"is also defined in {nodes[name].file}, and a name is one job's alone"))
        elif name == "ROOT":
            problems.append(node.problem("has a name that Azkaban keeps for itself"))
        elif not node.type:
            problems.append(node.problem("has no type, such as type=command"))
        if stray := [key for key in own if key.lower() in ("dependency", "dependencies") and key != "dependencies"]:
            report.person(path, f"Azkaban ignores the key {stray[0]}, and so did the import. It reads `dependencies`.")
        nodes.setdefault(name, node)
    return nodes


def _embed(nodes: Nodes, found: Mapping[str, Flow], targets: Mapping[str, str]) -> None:
    if wrong := [name for name, target in targets.items() if target not in found]:
        why = "is not a flow: a job that no other depends on, or one with root.node=true"
        raise Invalid(nodes[name].problem(f"has the flow.name {quote(targets[name])}, which {why}") for name in wrong)
    embeds = {name: [targets[job] for job in flow.nodes if job in targets] for name, flow in found.items()}
    if path := cycles.find(embeds):
        cause = f"these flows form a cycle, each embedding the next: {cycles.arrows(path)}"
        raise Invalid([problem(found[path[0]].file, cause)])
    for name, target in targets.items():
        nodes[name].nodes = found[target].nodes
