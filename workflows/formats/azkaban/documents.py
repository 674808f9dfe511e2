"""Flows as workflows."""

import contextlib
import re
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from hyperdrive.connectors import mail
from hyperdrive.connectors.base import CREDENTIAL
from workflows.formats.azkaban import commands, conditions, expansion, expressions, flows, parameters, spark
from workflows.formats.azkaban.flows import MAILS, Flow, Node, Nodes
from workflows.formats.azkaban.parameters import Leaf, Outputs
from workflows.formats.properties import items
from workflows.formats.report import Options, Report, invalid
from workflows.formats.trigger.sensors import schedule
from workflows.spec import attachments, durations
from workflows.spec.document import MAX_JOBS
from workflows.spec.fields import quote
from workflows.spec.jobs.azkaban import LAYERS
from workflows.spec.yaml_tree import MAX_VALUES

Fields = dict[str, Any]
RETRIES = {"retries": 10_000, "retry.backoff": 365 * 86_400_000}  # the most of each
THREADS, USUAL_THREADS = "flow.num.job.threads", 10
NOW_FIELDS = {*RETRIES, *MAILS, *flows.STRUCTURE, "failure.action"}


class Converter:
    def __init__(self, outputs: Outputs, paths: Collection[str], options: Options, report: Report) -> None:
        self.outputs, self.paths, self.options, self.report = outputs, paths, options, report
        self._values = 0

    def workflow(self, flow: Flow, files: bool) -> Fields:
        self.flow, self.name = flow, self.report.name(flow.name, flow.file)
        self._leaves: list[tuple[Leaf, Fields]] = []
        self._jobs = 0
        document: Fields = {"name": self.name, "project": self.options.home, "active": self.options.active}
        sensors, jobs = self._sensors(), self._level(flow.nodes, {}, [], 1)
        leaves = [leaf for leaf, _ in self._leaves]
        params = parameters.choose(leaves, self.outputs, bool(sensors), self.name, self.report)
        for leaf, job in self._leaves:
            job |= self._work(leaf, params)
        self._review_threads(leaves)
        document |= {"params": params, "on_failure": self._failure_action(), "notify": self._notify()}
        document |= {"sensors": sensors, "files": ["."] if files else [], "jobs": jobs}
        return {key: value for key, value in document.items() if value or value is False}

    def _level(self, nodes: Nodes, inherited: dict[str, str], givers: list[Node], depth: int) -> list[Fields]:
        self._jobs += len(nodes)
        if depth > flows.MAX_DEPTH or self._jobs > MAX_JOBS:
            cause = f"a flow has at most {MAX_JOBS:,} jobs with those that it embeds, at most {flows.MAX_DEPTH} deep"
            raise invalid(self.flow.file, cause)
        jobs: list[Fields] = []
        skippable: set[str] = set()
        needs = {name: node.needs for name, node in nodes.items()}
        for node in flows.in_order(nodes):
            job: Fields = {"name": node.name} | ({"needs": node.needs} if node.needs else {})
            job |= self._condition(node, needs, skippable)
            if "condition" in job:
                skippable.add(node.name)
            own_givers = [*givers, *(nodes[need] for need in node.needs)]
            if node.nodes is not None:
                given = {key: value for key, value in node.properties.items() if key not in flows.STRUCTURE}
                job |= {"kind": "subflow", "jobs": self._level(node.nodes, inherited | given, own_givers, depth + 1)}
            elif node.type == "noop":
                job["kind"] = "noop"
            else:
                self._leaves.append((Leaf(node, inherited, own_givers), job))
                self._values += len(node.defaults) + len(inherited) + len(node.properties) + 10
                if self._values > 2 * MAX_VALUES:
                    raise invalid(self.flow.file, f"a project's jobs see at most {2 * MAX_VALUES:,} properties in all")
            jobs.append(job)
        return jobs

    def _condition(self, node: Node, needs: Mapping[str, list[str]], skippable: set[str]) -> dict[str, str]:
        subject, condition = f"{self.name}/{node.name}", conditions.parse(node.condition)
        far = set(condition.jobs) - set(node.needs)
        if unseen := far and far - (flows.reach(node.name, needs).keys() - {node.name}):
            condition = conditions.parse(node.condition, unseen)
            self.report.person(subject, f"Its condition reads {min(unseen)}, which does not come before it, as null.")
        fields = conditions.fields(node, condition, skippable)
        if node.condition and "condition" in fields:
            self.report.changed(
                subject, "Where its condition is false it is skipped, not cancelled, as is what follows."
            )
        if "when" in fields:
            self.report.changed(subject, "It still runs after a failure, but the run then ends as failed.")
        return fields

    def _work(self, leaf: Leaf, params: Mapping[str, Any]) -> Fields:
        node, subject = leaf.node, f"{self.name}/{leaf.node.name}"
        retrying = self._retrying(leaf.seen, subject)
        self._review(leaf, subject)
        if why := commands.obstacle(node.type, leaf.seen):
            self.report.person(subject, why)
        elif node.type == "spark":
            try:
                return spark.convert(leaf, params, self.paths, subject, self.report) | retrying
            except ValueError as error:
                self.report.person(subject, f"It runs the worker's own spark-submit, and no connection, since {error}.")
        elif node.type in ("hive", "javaprocess"):
            self.report.changed(subject, f"It runs the `{node.type.removesuffix('process')}` on the worker's PATH.")
        job: Fields = {"kind": "azkaban", "type": None if node.type == "command" else node.type}
        with contextlib.suppress(ValueError):  # a hidden folder brings no files
            job["folder"] = node.folder and attachments.check_path(node.folder)
        used = "\n".join(leaf.seen.values())
        for name, layer in zip(LAYERS, leaf.layers, strict=True):
            job[name] = {
                key: value
                for key, value in layer.items()
                if (key not in NOW_FIELDS or f"${{{key}}}" in used) and (name != "defaults" or params.get(key) != value)
            }
        return {key: value for key, value in (job | {"expects": leaf.expects}).items() if value} | retrying

    def _retrying(self, seen: Mapping[str, str], subject: str) -> Fields:
        found = {}
        for key, most in RETRIES.items():
            text = seen.get(key, "").strip() or "0"
            if re.fullmatch(r"\+?[0-9]{1,15}", text) and int(text) <= most:
                found[key] = int(text)
            else:
                self.report.person(subject, f"{key} is {quote(text)}, not a number up to {most:,}, and was left out.")
        if not found.get("retries"):
            return {}
        delay = timedelta(milliseconds=found.get("retry.backoff", 0))
        return {"retries": found["retries"]} | ({"retry_delay": durations.format(delay)} if delay else {})

    def _review(self, leaf: Leaf, subject: str) -> None:
        seen, report = leaf.seen, self.report
        run = commands.command_keys(seen)
        for key, value in seen.items():
            if CREDENTIAL.search(key) and value and "${" not in value:
                report.person(
                    self.name, f"Every viewer can read {key}. If it is secret, write ${{secrets.NAME}} there."
                )
            elif re.fullmatch(r"command\.?\d+", key) and key not in run:
                report.person(
                    subject, f"{key} never runs, as in Azkaban: commands count on from command.1, with no gap."
                )
        if user := seen.get("user.to.proxy"):
            report.person(self.name, f"user.to.proxy is {quote(user)}. Here jobs run as the project's OS user.")
        unknown = dict.fromkeys((*expansion.RUN_TIME, *leaf.open_names), "\0")
        unknown |= {
            name: "\0" for text in seen.values() for name in re.findall(r"\$\{((?:secrets|vars)\.[\w.]+)\}", text)
        }
        try:
            # An expression that takes a value of the run can only be tried then.
            given = expansion.substitute(unknown | seen)
            for text in (given[key] for key in seen if "\0" not in given[key]):
                expressions.evaluate(text, datetime.now(UTC))
        except ValueError as error:
            report.person(subject, f"{error}, so the job fails.")

    def _review_threads(self, leaves: list[Leaf]) -> None:
        cure = "Here as many run at once as workers have slots. To limit them, give its jobs a pool."
        layers = (self.flow.settings, *(leaf.seen for leaf in leaves))
        if given := next((layer[THREADS] for layer in layers if THREADS in layer), None):
            self.report.person(self.name, f"{THREADS} is {quote(given)}, and has no effect. {cure}")
        elif flows.width(self.flow.nodes) > USUAL_THREADS:
            self.report.changed(self.name, f"By default Azkaban ran at most {USUAL_THREADS} jobs at once. {cure}")

    def _sensors(self) -> list[Fields]:
        if not self.flow.cron:
            return []
        try:
            sensor = schedule(self.flow.cron, self.options, self.name, self.report)
        except ValueError as error:
            raise invalid(self.flow.file, f"the schedule of its trigger is not valid: {error}") from None
        if self.flow.awaited:
            waits = ", ".join(self.flow.awaited)
            self.report.person(self.name, f"Its trigger also waited for {waits}. Add a data_check job for that.")
        return [sensor]

    def _failure_action(self) -> str | None:
        action = self.flow.settings.get("failure.action", "").lower()
        if action == "cancel_all":
            return "cancel"
        needs = [need for node in self.flow.nodes.values() for need in node.needs or [""]]
        if action != "finish_all_possible" and len(set(needs)) < len(needs):
            self.report.changed(self.name, "After a failure, branches that do not depend on it go on to their end.")
        return None

    def _notify(self) -> Fields:
        found: dict[str, list[str]] = {}
        for event in ("failure", "success"):
            written = ",".join(self.flow.settings.get(f"{key}.emails", "") for key in (event, "notify"))
            listed = items(re.sub(r"[;\s]", ",", written.lower()))
            for address in listed:
                try:
                    mail.address(address)
                    found.setdefault(event, []).append(address)
                except ValueError:
                    self.report.person(self.name, f"{quote(address)} is not an e-mail address, and was left out.")
        for node in self.flow.nodes.values():
            for key in MAILS:
                if set(items(node.properties.get(key, ""))) - set(items(self.flow.settings.get(key, ""))):
                    self.report.changed(f"{self.name}/{node.name}", f"Its {key} was left out: Azkaban read the flow's.")
        return found
