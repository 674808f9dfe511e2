import re
import shutil
from functools import lru_cache

from runs.executors import Context
from runs.outcomes import Done, Failed
from runs.processes.child import child
from runs.processes.standby import SHELL
from workflows.spec import names, shell
from workflows.spec.jobs import ShellJob

LONGEST_ARGUMENT = 30_000  # characters; Linux takes 128 KiB in one argument
ONE_COMMAND = re.compile(r"([\w/][\w./-]*)(?:[ \t](?:>&|[^;&|()`\n])*)?\s*")
# Names that a shell handles itself, although a program of that name may exist.
BUILT_IN = re.compile(
    "alias|bg|cd|command|echo|false|fc|fg|getopts|hash|jobs|kill|printf|pwd|read|test|time|true|type|ulimit|umask"
    "|unalias|wait"
)

prepare = lru_cache(maxsize=4096)(shell.prepare)


def step(job: ShellJob, context: Context) -> Done | Failed:
    values = context.values
    script = prepare(job.command, frozenset(values.params))
    environment = {name: names.substitute(value, values, values.params) for name, value in job.env.items()}
    environment |= script.environment(values)
    with child(context) as program:
        if script.interpreter or len(script.text) > LONGEST_ARGUMENT:
            path = program.write(".hyperdrive-script", script.text)
            return program.run([*(script.interpreter or SHELL), path], environment)
        lone = _is_lone(script.text)
        # The shell becomes a lone program instead of forking it and waiting, as bash does and Debian's sh does not.
        return program.run([*SHELL, "-c", "--", f"exec {script.text}" if lone else script.text], environment, lone=lone)


@lru_cache(maxsize=4096)
def _is_lone(text: str) -> bool:
    found = None if "setsid" in text else ONE_COMMAND.fullmatch(text)  # which, as a session's leader, would not wait
    return bool(found and not BUILT_IN.fullmatch(found[1]) and shutil.which(found[1]))
