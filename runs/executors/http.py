import contextlib
import json
import re
import socket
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
from runs.worker.stoppable import Stoppable
from workflows.spec import names
from workflows.spec.fields import quote, suggest
from workflows.spec.jobs.web import HttpJob
from workflows.spec.params import MAX_VALUE_BYTES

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
    return task.run(lambda: _call(job, connector, context, _Line(task, local)))


class _Line:
    """Sees the request's socket as it opens: to check where it really leads, and to shut it on a cancel."""

    def __init__(self, task: Stoppable[Any], local: bool) -> None:
        self._task, self._local = task, local
        self._socket: socket.socket | None = None
        self.host = self._dialled = ""

    def trace(self, event: str, facts: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.started":
            self._dialled = facts["host"]
        elif event == "connection.connect_tcp.complete":
            opened = facts["return_value"].get_extra_info("socket")
            self._socket = opened.dup()  # TLS takes the first one over
            try:
                # Through a proxy, only the name can be judged.
                self._check(opened.getpeername()[0] if self._dialled == self.host else self.host)
                self._task.watch(self._shut)
            except ValueError:
                opened.close()
                raise

    def _check(self, host: str) -> None:
        if not self._local and web.is_local(host):
            raise ValueError(
                f"{self.host} is an address of the worker's own machine. A job reaches one only if an administrator "
                "wrote it as such, or its project has an OS user or trusted editors"
            )

    def _shut(self) -> None:
        with contextlib.suppress(OSError):
            cast(socket.socket, self._socket).shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        if self._socket:
            self._socket.close()


def _call(job: HttpJob, connector: web.Http | None, context: Context, line: _Line) -> Done | Failed:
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
    return Done({"status": code} | _outputs(job, body))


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


class _Number(float):
    """Keeps its spelling, so that an amount such as 10.10 is an output as it was sent."""

    written: str

    def __new__(cls, written: str) -> "_Number":
        number = super().__new__(cls, written)
        number.written = written
        return number


def _outputs(job: HttpJob, body: bytes) -> dict[str, str]:
    if not job.outputs:
        return {}
    try:
        answer = json.loads(body, parse_float=_Number)
    except (ValueError, RecursionError):
        raise ValueError("The answer is not JSON, so it gives no outputs") from None
    return {key: _pick(answer, key, path) for key, path in job.outputs.items()}


def _pick(value: Any, key: str, path: str) -> str:
    rest = re.sub(r"\[(\d+)\]", r".\1", path.strip().removeprefix("$")).lstrip(".")
    while rest:
        fields = {str(at): item for at, item in enumerate(value)} if isinstance(value, list) else value
        fields = fields if isinstance(fields, dict) else {}
        name, _, rest = (rest, "", "") if rest in fields else rest.partition(".")  # a key may hold dots itself
        if name not in fields:
            hint = "" if isinstance(value, list) or len(fields) > 1000 else suggest(name, fields)
            raise ValueError(f"The answer has no {quote(name)} for the output {key}{hint}")
        value = fields[name]
    text = value if isinstance(value, str) else getattr(value, "written", None) or json.dumps(value, ensure_ascii=False)
    if len(text.encode(errors="replace")) > MAX_VALUE_BYTES:
        raise ValueError(f"The output {key} is longer than {MAX_VALUE_BYTES:,} bytes")
    return text
