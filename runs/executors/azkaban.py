import json
import os
import shlex
from functools import partial

from runs.azkaban import folders, surroundings
from runs.azkaban.surroundings import Surroundings
from runs.executors import Context, say
from runs.outcomes import Done, Failed
from runs.processes import outputs
from runs.processes.child import Child, child
from workflows.formats import properties as syntax
from workflows.formats.azkaban import commands, expansion
from workflows.formats.azkaban.expansion import as_data, plain
from workflows.spec.jobs.azkaban import AzkabanJob

# The job's own account makes its folder, if no file has, and enters it. The worker would do so with its own rights.
ENTER = ["/bin/sh", "-c", '[ -d "$0" ] || mkdir -p -- "$0"; cd -- "$1" && shift && exec "$@"']


def step(job: AzkabanJob, context: Context) -> Done | Failed:
    written = job.defaults | job.inherited | job.properties
    if why := commands.obstacle(job.type, written):
        return Failed(why, final=True)
    around = context.patiently(lambda: surroundings.of(context))
    home = os.path.normpath(os.path.join(folders.shared(around.run.pk, context), job.folder))
    given = expansion.expand(_layers(job, context, around, home), context.values.logical_time)
    lines = [list(map(plain, argv)) for argv in commands.lines(job.type, given)]
    context.details["commands"] = list(map(shlex.join, lines))
    with child(context, with_files=False) as program:
        outcome = _run(program, lines, {key: plain(value) for key, value in given.items()}, home, context)
    tolerated = given.get("job.succeed.on.failure", "").lower() == "true" and context.attempt > job.retries
    if isinstance(outcome, Failed) and tolerated and not context.interruption():
        say(context, f"{outcome.reason}. It counts as a success: job.succeed.on.failure is true.")
        return Done()
    return outcome


def _layers(job: AzkabanJob, context: Context, around: Surroundings, home: str) -> dict[str, str]:
    values = context.values
    params = {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.params.items()}
    # A parameter that is left empty stands back.
    params = {name: value for name, value in params.items() if value or name not in (*job.defaults, *job.expects)}
    stored = {
        name: values.get(name) for name in job.references(values.params) if name.startswith(("secrets.", "vars."))
    }
    layers = job.defaults | as_data(around.facts | params | around.enclosing) | job.inherited
    layers |= as_data(around.outputs | stored) | job.properties
    if missing := [name for name in job.expects if name not in layers]:
        raise ValueError(f"${{{missing[0]}}} has no value: no job that it needs gave that output, and no parameter did")
    # Among the properties `${working.dir}` is where the job starts, and in its own value where it would have.
    own = layers.get("working.dir", "").replace("${working.dir}", ".")
    return layers | {"working.dir": own if own.startswith("${") else os.path.join(home, own) if own else home}


def _run(program: Child, lines: list[list[str]], given: dict[str, str], home: str, context: Context) -> Done | Failed:
    folder = os.path.join(home, given["working.dir"])
    files = {
        "JOB_PROP_FILE": program.write("job.properties", syntax.write(given) + "\n"),
        "JOB_OUTPUT_PROP_FILE": program.write("output.json", ""),
    }
    environment = commands.prefixed(given, "env.") | {"JOB_NAME": context.name} | files
    owner = os.stat(program.folder).st_uid
    outcome: Done | Failed = Done()
    for argv in lines:
        if reason := context.interruption():
            return Failed(reason)
        if isinstance(outcome := program.run([*ENTER, home, folder, *argv], environment), Failed):
            return outcome
    written = outputs.read(files["JOB_OUTPUT_PROP_FILE"], owner, partial(_parse, context))
    if isinstance(written, Failed):
        return Failed(written.reason.replace("$HYPERDRIVE_OUTPUT", "$JOB_OUTPUT_PROP_FILE"))
    assert isinstance(outcome, Done)
    return Done(outcome.outputs | written.outputs)


def _parse(context: Context, text: str) -> Done:
    try:
        given = json.loads(text.strip() or "{}", parse_float=str)
        return Done({key: value if isinstance(value, str) else json.dumps(value) for key, value in given.items()})
    except (ValueError, AttributeError, RecursionError):
        say(context, "$JOB_OUTPUT_PROP_FILE does not hold one JSON object, so the job gives no outputs.")
        return Done()
