"""A job is named in an address's query, where any name is safe."""

from console import fields
from console.pages import Request
from runs import control
from runs.models import JobRun, Run


def job_in(request: Request, run: Run) -> JobRun:
    """The job, or the item of it, that the address names."""
    return control.find_job(run, request.GET.get("job", ""), fields.number(request, "item") or 0)
