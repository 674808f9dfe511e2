import os
import shutil
import sys

from runs.executors import Context
from runs.outcomes import Done, Failed
from runs.processes.child import child
from workflows.spec.jobs.data import PythonJob


def step(job: PythonJob, context: Context) -> Done | Failed:
    fill = context.values.fill
    # Unbuffered, so that the log is live, and an error's last line comes after what was printed before it.
    environment = {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"} | {name: fill(text) for name, text in job.env.items()}
    interpreter = fill(job.interpreter) if job.interpreter else shutil.which("python3") or sys.executable
    context.details["interpreter"] = interpreter
    with child(context) as program:
        path = program.write("hyperdrive_job.py", job.code) if job.code else fill(job.file or "")
        if not os.path.isabs(path) and not os.path.exists(os.path.join(program.folder, path)):
            return Failed(f"The workflow has no file {path}. Apply it with its files, or give a full path.")
        return program.run([interpreter, "--", path, *map(fill, job.args)], environment)
