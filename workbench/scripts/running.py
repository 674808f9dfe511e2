"""A script's run is an ordinary run, of one job and of no workflow."""

import json
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from hyperdrive import sql
from hyperdrive.connectors.spark import Spark
from hyperdrive.errors import Forbidden, Refused
from hyperdrive.workspaces import access, connections, validation
from hyperdrive.workspaces.access import Role
from runs import control
from runs.archive import reading as archive
from runs.engine import graph
from runs.models import PRIVATE_SCRIPT, SHARED_SCRIPT, Run
from workbench.scripts import languages, variables
from workbench.scripts.models import Execution, Script
from workflows import releasing
from workflows.spec import parsing, reading
from workflows.spec.document import Document
from workflows.spec.problems import Invalid

JOB = "script"
ROWS = (5000, 100_000, 1_000_000)
HISTORY = 50


@dataclass(frozen=True)
class Draft:
    """A script as it stands in the editor, saved or not."""

    text: str
    language: str
    connection: str = ""
    selection: str = ""


def as_job(user: User, draft: Draft) -> tuple[dict[str, Any], dict[str, str]]:
    """The job's fields but for its name, and the parameters that it needs."""
    language = languages.LANGUAGES[languages.known(draft.language)]
    part = draft.selection if draft.selection.strip() else draft.text
    if not validation.storable(part, "The script").strip():
        raise Refused("The script is empty.")
    if language.connection == "sql" and not draft.connection:
        raise Refused("Choose the connection to run it on.")
    params = variables.of_script(user, draft.text, part)
    return languages.job(draft.language, part, draft.connection, params), params


def start(user: User, script: Script, draft: Draft, max_rows: int = ROWS[0]) -> Run:
    """It gets the project's secrets and connections with no review, so it takes all that releasing it would take."""
    project = script.project
    access.require(user, project, Role.RELEASER)
    if project.separate_releaser:
        raise Forbidden(f"In {project.path} nothing runs on its author's word alone. Add it to a workflow.")
    job, params = as_job(user, draft)
    if "sql" in job:
        job["max_rows"] = max_rows
    if job.get("kind") == "sql":  # as in any other console: each statement commits, and a long query is cut short
        job |= {"transaction": False, "read_all": False}
    elif job.get("kind") == "spark" and draft.connection:
        cluster = connections.reveal(project.pk, draft.connection, "spark")
        if isinstance(cluster, Spark) and cluster.backend == "yarn" and not cluster.connect_url:
            job["deploy_mode"] = "client"  # or neither the log nor the result would come back
    # The values are the run's, not the plan's, so that one plan serves them all.
    source = json.dumps({"name": JOB, "params": dict.fromkeys(params, ""), "jobs": [{"name": JOB, **job}]})
    try:
        read = reading.workflow(parsing.parse_one(source), {}, settings.DEFAULT_ZONE)
    except Invalid as invalid:
        raise Refused("\n".join(f"Cannot run: {problem.cause}" for problem in invalid.problems)) from None
    releasing.require_host_access(user, project, read)
    assert isinstance(read.document, Document)
    title, trigger = (script.path, SHARED_SCRIPT) if script.shared else ("Private script", PRIVATE_SCRIPT)
    with sql.atomic():
        run = control.start_detached(user, project, read.document, title=title, trigger=trigger, params=params)
        Execution.objects.create(run_id=run.pk, script=script)
    return run


def history(user: User, script: Script, most: int = HISTORY) -> list[Run]:
    """Its latest runs, newest first. Those from when it was another's private script stay theirs."""
    ids = Execution.objects.filter(script=script).order_by("-run_id").values_list("run_id", flat=True)[:most]
    runs = sorted(archive.runs(ids).values(), key=lambda run: -run.pk)
    return [run for run in runs if not control.withheld(user, run)]


def source(run: Run) -> str:
    """The text that ran."""
    job = graph.load(run.plan_id).nodes[JOB].job
    text: str = next(filter(None, (getattr(job, field, None) for field in ("sql", "code", "scala", "command"))))
    return text.removeprefix(languages.SESSION)
