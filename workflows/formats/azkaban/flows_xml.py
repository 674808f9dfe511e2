"""The flows.xml of the Maven plugin azkaban-job-generation."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from posixpath import basename
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from workflows.formats import properties
from workflows.formats.azkaban import conditions, flows
from workflows.formats.azkaban.flows import MAILS, Flow, Node, Nodes
from workflows.formats.report import Report, invalid, problem
from workflows.spec import cycles
from workflows.spec.fields import CONTROL, quote, suggest
from workflows.spec.problems import Invalid, Problem
from workflows.spec.yaml_tree import MAX_DEPTH

MAX_BYTES = 16 * 1024 * 1024
OPTIONAL = ("working.dir", "retries", "retry.backoff", *MAILS)
NEEDS = ("dependency", "dependencies")  # the plugin read the first up to 1.0.5, and the second since
OF_COMMANDS = ("command", "arguments", *OPTIONAL, *NEEDS)

Finder = Callable[[str], bytes | None]  # gives a property file by the name that the XML has for it


@dataclass
class Project:
    flows: list[Flow]
    files: dict[str, bytes]  # the property files, by their paths in the zip


def property_files(file: str, data: bytes) -> list[str]:
    return [_text(element).replace("\\", "/") for element in _parse(file, data).iterfind(".//propertyFiles/file")]


def read(file: str, data: bytes, find: Finder, report: Report) -> Project:
    root = _parse(file, data)
    project = Project([], {})

    def shared(parent: Element, folder: str) -> dict[str, str]:
        found = {}
        for name in filter(None, map(_text, parent.iterfind("propertyFiles/file"))):
            path = folder + basename(name := name.replace("\\", "/"))
            if (content := find(name)) is None:
                report.person(file, f"The property file {name} was not found, so its properties are missing.")
            elif project.files.setdefault(path, content) != content:
                raise invalid(file, f"two property files would both be {path}")
            elif path.endswith(".properties"):
                found[path] = properties.read(name, content, report)
        return {key: value for path in sorted(found) for key, value in found[path].items()}  # in Azkaban's order

    of_all = shared(root, "")
    problems: list[Problem] = []
    named: dict[str, Element] = {}
    for element in root.iter("flow"):
        name = _name(file, element)
        if named.setdefault(name, element) is not element:
            problems.append(problem(file, f"two flows are named {quote(name)}"))
        defaults = of_all | shared(element, f"{name}/")
        nodes = _nodes(file, element, defaults, problems)
        if not nodes:
            problems.append(problem(file, f"the flow {quote(name)} has no job"))
        project.flows.append(Flow(name, file, nodes, defaults | _mails(nodes, defaults)))
    if problems or not project.flows:
        raise Invalid(problems or [problem(file, "there is no <flow> in it")])
    _embed(project.flows)
    return project


def _parse(file: str, data: bytes) -> Element:
    if len(data) > MAX_BYTES:
        raise invalid(file, f"a flows.xml has at most {MAX_BYTES >> 20} MiB")
    try:
        root: Element = ElementTree.fromstring(data.lstrip(b" \t\r\n") if b"\0" not in data[:4] else data)
    except DefusedXmlException:
        raise invalid(file, "declares an entity, which is not allowed; write the text in its place") from None
    except (ParseError, ValueError, LookupError) as error:
        raise invalid(file, f"is not valid XML in UTF-8: {error}") from None
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise invalid(file, f"a flows.xml is nested at most {MAX_DEPTH} deep")
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]  # the plugin pays no heed to namespaces
    if root.tag != "flows":
        raise invalid(file, f"expected <flows>, but found <{root.tag}>")
    return root


def _name(file: str, element: Element) -> str:
    name = element.get("name", "").strip()
    if not name:
        raise invalid(file, f"a <{element.tag}> has no name")
    if name.startswith(".") or re.search(r"[/\\,]", name) or CONTROL.search(name) or name == "ROOT":
        raise invalid(file, f"{quote(name)} cannot be the name of a {element.tag} and of its file")
    return name


def _text(element: Element) -> str:
    """A value that was wrapped over several lines is one line."""
    return " ".join(filter(None, map(str.strip, "".join(element.itertext()).split("\n"))))


def _nodes(file: str, flow: Element, defaults: dict[str, str], problems: list[Problem]) -> Nodes:
    nodes: Nodes = {}
    for element in flow.iter("job"):
        node = Node(_name(file, element), "command", file, defaults=defaults)
        given = [(child.tag, text) for child in element if (text := _text(child))]
        node.needs = properties.items(",".join(text for tag, text in given if tag in NEEDS))
        values = {tag: text for tag, text in given if tag not in NEEDS}
        tags = [tag for tag, _ in given if tag not in NEEDS]
        if len(tags) > len(values):
            problems.append(node.problem(f"has <{max(values, key=tags.count)}> more than once"))
        if any((text or "").strip() for text in (element.text, *(child.tail for child in element))):
            problems.append(node.problem("holds text outside its elements"))
        if values.pop("customJob", "").lower() == "true":
            node.type, node.condition = values.pop("type", defaults.get("type", "")), values.pop("condition", "")
            node.properties = values
            if not node.type:
                problems.append(node.problem("is a custom job with no <type>"))
        elif stray := [tag for tag in values if tag not in OF_COMMANDS]:
            hint = suggest(stray[0], OF_COMMANDS) or "; with <customJob>true</customJob> it may have any"
            problems.append(node.problem(f"cannot have <{stray[0]}>{hint}"))
        elif "command" not in values:
            problems.append(node.problem("has no <command>"))
        else:
            command = f"{values['command']} {values.get('arguments', '')}".rstrip()
            node.properties = {"command": command} | {key: values[key] for key in OPTIONAL if key in values}
        if nodes.setdefault(node.name, node) is not node:
            problems.append(node.problem(f"is a duplicate in the flow {quote(flow.get('name'))}"))
    problems += list(flows.faults(nodes)) or conditions.faults(nodes)
    return nodes


def _mails(nodes: Nodes, defaults: dict[str, str]) -> dict[str, str]:
    """Azkaban reads a flow's lists only, so those of its jobs join them."""
    layers = [defaults, *(node.properties for node in nodes.values())]
    return {
        key: ",".join(properties.items(",".join(layer.get(key, "") for layer in layers)))
        for key in MAILS
        if any(key in layer for layer in layers[1:])
    }


def _embed(found: list[Flow]) -> None:
    by_name = {flow.name: flow for flow in found}
    embeds: dict[str, list[str]] = {}
    for flow in found:
        for node in flow.nodes.values():
            if node.type == "flow":
                if (target := node.properties.get("flow.name", "")) not in by_name:
                    raise Invalid([node.problem(f"has the flow.name {quote(target)}, but there is no such flow")])
                node.nodes = by_name[target].nodes
                embeds.setdefault(flow.name, []).append(target)
    if path := cycles.find(embeds):
        raise invalid(found[0].file, f"these flows form a cycle, each embedding the next: {cycles.arrows(path)}")
