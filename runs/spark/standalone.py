"""Spark's own cluster manager. Submitting and killing go through the master's REST server, so they start no JVM."""

import contextlib
import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

import httpx

from hyperdrive.connectors import web
from hyperdrive.connectors.base import Unreachable
from hyperdrive.connectors.spark import Spark, items
from runs.executors import Context
from runs.spark.application import Application, spaced_braces
from runs.spark.causes import TAIL_BYTES
from runs.spark.cluster import Absent, NotSent, Rejected, Report, Result, Sought, Status, Unknown
from runs.spark.managers import Managers, body, master_state

TAG = "spark.hyperdrive.tag"
REST_PORT = 6066
CLOCK_SKEW = 600  # seconds by which the master's clock may be behind the database's
RESULTS: dict[str, Result] = {"FINISHED": "succeeded", "FAILED": "failed", "ERROR": "failed", "KILLED": "killed"}


class Standalone:
    def __init__(self, connector: Spark) -> None:
        self._connector = connector
        self._http = connector.http()
        self._masters = Managers(pages := items(connector.web_url))
        rest = items(connector.rest_url) or [f"http://{httpx.URL(page).host}:{REST_PORT}" for page in pages]
        self._rest = dict(zip(pages, rest, strict=True))
        self._tag_of = lru_cache(maxsize=10_000)(self._read_tag)

    def takes(self, application: Application) -> bool:
        able = bool(application.main_class) and not any("#" in file for file in application.files)
        if application.deploy_mode == "cluster" and not able:
            raise ValueError("A standalone cluster runs a driver only for a jar, and one with no PATH#ALIAS files")
        return able and application.deploy_mode != "client"

    def submit(self, application: Application, tag: str, context: Context) -> str:
        try:
            self._masters.ask(self._state)
        except Unreachable as error:
            raise NotSent(str(error)) from None
        url = self._url("create")
        try:
            answer = self._http.post(url, json=self._request(application, tag))
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise NotSent(f"{url}: {error}. The master needs spark.master.rest.enabled=true.") from None
        if answer.is_client_error or not body(answer)["success"]:
            said = answer.json().get("message", "") if "json" in answer.headers.get("Content-Type", "") else ""
            raise Rejected(f"{web.status(answer)} {said}".strip())
        return str(answer.json()["submissionId"])

    def look(self, sought: Collection[Sought]) -> dict[str, Report]:
        state = self._masters.ask(self._state)
        pages = {worker["id"]: worker["webuiaddress"] for worker in state["workers"]}
        drivers = {
            driver["id"]: driver | {"page": pages.get(driver["worker"])}
            for driver in (*state["completeddrivers"], *state["activedrivers"])
        }
        known = {each.id for each in sought}
        others = [driver for driver in drivers.values() if driver["id"] not in known]
        return {
            each.tag: self._status(drivers.get(each.id)) if each.id else self._find(each, others) for each in sought
        }

    def kill(self, sought: Sought, status: Status) -> None:
        if not (answer := body(self._http.post(self._url(f"kill/{status.id}"))))["success"]:
            raise Unreachable(answer["message"])

    def logs(self, sought: Sought, status: Status) -> str:
        if status.state == "ERROR":  # it never started, so only the master knows why
            return str(body(self._http.get(self._url(f"status/{status.id}"))).get("message", "")).partition("\n")[2]
        if not status.log_url:
            return ""
        out, err = (self._log(status.log_url, status.id, name, byteLength=TAIL_BYTES) for name in ("stdout", "stderr"))
        return out + re.sub(r"\ALaunch Command: .*\n=+\n+", "", err)

    def _request(self, application: Application, tag: str) -> dict[str, Any]:
        lists = {
            "spark.jars": (application.resource, *application.jars),
            "spark.files": application.files,
            "spark.jars.packages": application.packages,
        }
        conf = application.conf
        conf = conf | {key: ",".join((*paths, *items(conf.get(key, "")))) for key, paths in lists.items() if paths}
        return {
            "action": "CreateSubmissionRequest",
            "clientSparkVersion": "",
            "appResource": application.resource,
            "mainClass": application.main_class,
            # The master would put its own environment variable in place of an argument {{NAME}}.
            "appArgs": [spaced_braces(arg) if re.fullmatch(r"\{\{\w+\}\}", arg) else arg for arg in application.args],
            "environmentVariables": {},
            "sparkProperties": conf
            | {
                "spark.master": self._connector.master,
                "spark.submit.deployMode": "cluster",
                "spark.driver.supervise": "false",  # a driver that is started again has a new id, and would be lost
                TAG: tag,
            },
        }

    def _state(self, address: str) -> Any:
        return master_state(self._http, address)

    def _url(self, action: str) -> str:
        return f"{self._rest[self._masters.active]}/v1/submissions/{action}"

    def _status(self, driver: dict[str, Any] | None) -> Report:
        if driver is None:
            return Absent()
        page = driver["page"]
        url = f"{page}/logPage/?driverId={driver['id']}&logType=stderr" if page else self._masters.active
        return Status(driver["id"], driver["state"], RESULTS.get(driver["state"]), url, log_url=page or "")

    def _find(self, sought: Sought, drivers: list[dict[str, Any]]) -> Report:
        """The master lists no properties, but a driver's log begins with its command line, which has the tag."""
        report: Report = Absent()
        for driver in drivers:
            if driver["mainclass"] != sought.main_class or int(driver["starttime"]) / 1000 < sought.since - CLOCK_SKEW:
                continue
            with contextlib.suppress(httpx.HTTPError, Unreachable):
                if driver["page"]:
                    if self._tag_of(driver["page"], driver["id"]) == sought.tag:
                        return self._status(driver)
                    continue
            if driver["state"] not in RESULTS:
                report = Unknown(f"The driver {driver['id']} may be this job's; its log will tell, once it has one.")
        return report

    def _read_tag(self, page: str, driver: str) -> str:
        head = self._log(page, driver, "stderr", offset=0, byteLength=TAIL_BYTES)
        if not (command := re.match(r"Launch Command: (.*?)\n={40}\n", head, re.DOTALL)):
            raise Unreachable("It has not started.")
        return found[1] if (found := re.search(rf'"-D{TAG}=([\w-]+)"', command[1])) else ""

    def _log(self, page: str, driver: str, name: str, **span: int) -> str:
        answer = self._http.get(f"{page}/log/", params={"driverId": driver, "logType": name, **span})
        return web.succeeded(answer).text.partition("\n")[2]  # after a line that says which bytes these are
