from datetime import timedelta
from typing import cast

from hyperdrive.connectors.nifi import Nifi
from hyperdrive.connectors.nifi_api import Api, NifiError
from hyperdrive.errors import Refused
from hyperdrive.workspaces import connections
from runs.executors import Context, say
from runs.outcomes import Done, Failed, Outcome, Wait
from workflows.nifi import canvas, planning, record, running, sketch, sources
from workflows.nifi.canvas import Live
from workflows.nifi.deploying import MOST_FAULTS, Deploy, Options
from workflows.spec.jobs.nifi import NifiJob

FIRST_LOOK, LONGEST_LOOK = 0.5, 10.0  # seconds
LONGEST_SILENCE = 600


def step(job: NifiJob, context: Context) -> Outcome:
    connector = cast(Nifi, context.patiently(lambda: connections.reveal(context.project_id, job.connection, "nifi")))
    context.hide(connector.credentials().values())

    def check() -> None:
        if reason := context.interruption():
            raise Refused(reason)

    try:
        with Api(connector) as api:
            api.check = check
            if context.state:
                return _look(job, api, context, context.state["group"])
            return _deploy(job, api, context) if job.action == "deploy" else _begin(job, api, context)
    except NifiError as error:
        # A wait outlasts a restart of NiFi.
        if (state := context.state) and error.passing and (silent := state["silent"] + LONGEST_LOOK) < LONGEST_SILENCE:
            return Wait(timedelta(seconds=LONGEST_LOOK), str(error), state | {"silent": silent})
        return Failed(str(error))


def _deploy(job: NifiJob, api: Api, context: Context) -> Done:
    values = context.values
    environment = {name: values.fill(text) for name, text in job.env.items()}
    design = sources.of_job(job, context.files(), environment)
    # So that a job without force can run every day, and a retry of one that got through succeeds.
    if not job.force and (group := record.find(api, design.name, canvas.groups(api))):
        flow = canvas.read(api, group)
        if not (design.unset or planning.differences(api, design, flow)):
            say(context, f"{design.name} is deployed as it is written. Sensitive values cannot be compared.")
            if job.start:
                running.switch_all(api, flow, on=True)
            return _done(api, context, group.id)
    options = Options(job.force, job.start, job.drain.total_seconds(), job.drop_queued, job.lose_state)
    deploy = Deploy(api, design, options, lambda line: say(context, line), owner=f"job {context.job_id}")
    return _done(api, context, deploy.run().id)


def _begin(job: NifiJob, api: Api, context: Context) -> Outcome:
    group = canvas.find(api, context.values.fill(job.group or ""))
    flow = _shown(api, context, group)
    if job.action == "start" and (faults := running.invalid(api, flow)):
        return Failed("NiFi cannot run it: " + "; ".join(f"{path}: {fault}" for path, fault in faults[:MOST_FAULTS]))
    if job.action != "wait":
        running.switch_all(api, flow, on=job.action == "start")
    return _look(job, api, context, group.id)


def _look(job: NifiJob, api: Api, context: Context, group_id: str) -> Outcome:
    if job.action == "wait" and (count := running.queued(api, group_id)):
        reason = f"Flowfiles queued in {context.details['group']}: {count:,}"
    elif job.action == "stop" and (count := running.threads(api, group_id)):
        reason = f"Threads still at work in {context.details['group']}: {count:,}"
    else:
        return _done(api, context, group_id)
    pause = min(context.state["pause"] * 1.5, LONGEST_LOOK) if context.state else FIRST_LOOK
    return Wait(timedelta(seconds=pause), reason, {"group": group_id, "pause": pause, "silent": 0})


def _done(api: Api, context: Context, group_id: str) -> Done:
    try:
        _shown(api, context, canvas.group(api, group_id))
    except NifiError as error:  # the work is done, and must not be done again for the sake of a picture
        say(context, f"The flow could not be drawn: {error}")
    return Done({"group_id": group_id})


def _shown(api: Api, context: Context, group: Live) -> canvas.Canvas:
    flow = canvas.read(api, group)
    context.details |= {"nifi": api.connector.url, "group": group.component["name"], "flow": sketch.of_canvas(flow)}
    return flow
