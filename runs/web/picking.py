"""A job's outputs, picked from a JSON answer."""

import json
import re
from typing import Any

from workflows.spec.fields import quote, suggest
from workflows.spec.jobs.web import HttpJob
from workflows.spec.params import MAX_VALUE_BYTES


class _Number(float):
    """Keeps its spelling, so that an amount such as 10.10 is an output as it was sent."""

    written: str

    def __new__(cls, written: str) -> "_Number":
        number = super().__new__(cls, written)
        number.written = written
        return number


def outputs(job: HttpJob, body: bytes) -> dict[str, str]:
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
