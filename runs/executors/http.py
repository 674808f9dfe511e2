import contextlib
import re
import time
from typing import Any, cast
from urllib.parse import urlencode

import httpx

from hyperdrive.connectors import web
from hyperdrive.connectors.base import PATIENCE
from hyperdrive.workspaces import connections
from hyperdrive.workspaces.models import Project
from runs.executors import Context, say
from runs.outcomes import Done, Failed
from runs.web import picking
from runs.web.line import Line
from runs.worker.stoppable import Stoppable
from workflows.spec import names
from workflows.spec.jobs.web import HttpJob

MAX_ANSWER = 16 * 2**20
LOGGED = 64 * 1024
SILENCE = 300  # seconds, for a job with no time-out of its own
TYPES = {"json": "application/json", "xml": "application/xml", "text": "text/plain; charset=utf-8"}
PUBLIC_HEADERS = ("headers.accept", "headers.content-type", "headers.user-agent")


def step(job: HttpJob, context: Context) -> Done | Failed:
    connector = None
    if name := job.connection:
        connector = cast(web.Http, context.patiently(lambda: connections.reveal(context.project_id, name, "http")))
        found = connector.credentials().items()
        # A header such as `Version: 2` is no secret, and masking it would garble the answer.
        context.hide(v for key, v in found if key.lower() not in PUBLIC_HEADERS and ("." not in key or len(v) > 7))
    project = context.patiently(lambda: Project.objects.get(pk=context.project_id))
    # An address that is written as a local one took the right to use the machine when it was saved.
    local = bool(project.trusted or project.os_user or job.local or (connector and connector.host_use()))
    task: Stoppable[Done | Failed] = Stoppable(context)
    return task.run(lambda: _call(job, connector, context, Line(task, local)))


def _call(job: HttpJob, connector: web.Http | None, context: Context, line: Line) -> Done | Failed:
    values = context.values
    signing = connector.signing() if connector else {}
    kind, content = _content(job, values)
    given = {name: values.fill(text) for name, text in job.headers.items()}
    headers = {name.lower(): _header(name, text) for name, text in (kind | given | signing.get("headers", {})).items()}
    method = (job.method or ("get" if content is None else "post")).upper()
    began = time.monotonic()
    try:
        url = httpx.URL(job.address(connector.url if connector else "", values.get))
        line.host = url.raw_host.decode()
        context.details["request"] = said = f"{method} {url.copy_with(userinfo=b'')}"[:2000]
        say(context, said)
        options: dict[str, Any] = {
            "timeout": httpx.Timeout(None if job.timeout else SILENCE, connect=PATIENCE),
            "auth": signing.get("auth") or httpx.USE_CLIENT_DEFAULT,
            "extensions": {"trace": line.trace},
        }
        with (
            contextlib.closing(line),
            web.client(connector.ca_pem if connector else "") as client,
            client.stream(method, url, headers=headers, content=content, **options) as response,
        ):
            body = _read(response)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return Failed(context.interruption() or f"The request failed: {str(error) or type(error).__name__}")
    status = f"{response.status_code} {response.reason_phrase}".strip()
    context.details |= {"answer": status, "bytes": len(body), "ms": round((time.monotonic() - began) * 1000)}
    # Masked before it is cut, or half a secret could remain.
    shown = context.log.masker.text(body[: 2 * LOGGED].decode(errors="replace"))
    say(context, f"{status}\n{shown[:LOGGED]}{' [...]' * (len(shown) > LOGGED)}")
    if not {(code := str(response.status_code)), f"{code[0]}xx"} & set(job.expect):
        detail = response.headers.get("location") or " ".join(shown.split())[:200]
        return Failed(f"It answered {status}, not {' or '.join(job.expect)}{f': {detail}' if detail else ''}")
    return Done({"status": code} | picking.outputs(job, body))


def _content(job: HttpJob, values: names.Values) -> tuple[dict[str, str], bytes | None]:
    if job.form:
        fields = {key: values.fill(text) for key, text in job.form.items()}
        return {"Content-Type": "application/x-www-form-urlencoded"}, urlencode(fields).encode()
    if job.body is None:
        return {}, None
    return {"Content-Type": TYPES[job.format]}, job.content(values.get).encode()


def _header(name: str, text: str) -> bytes:
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f]", text.strip()):
        raise ValueError(f"The header {name} cannot hold a line break or another control character")
    return text.strip().encode()


def _read(response: httpx.Response) -> bytes:
    body = bytearray()
    for piece in response.iter_bytes():
        body += piece
        if len(body) > MAX_ANSWER:
            raise ValueError(f"The answer is longer than the limit of {MAX_ANSWER >> 20} MiB")
    return bytes(body)
