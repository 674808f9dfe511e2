"""The job that makes an HTTP request."""

import json
import re
from collections.abc import Callable, Collection
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote as percent_encode
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic_core import PydanticCustomError

from workflows.spec import names
from workflows.spec.fields import Name, Text, one_or_more, quote
from workflows.spec.jobs.base import Job, Texts

# A whole address, or its beginning, may come from a secret or a variable. No other value chooses the server.
BASE = re.compile(r"\$\{((?:secrets|vars)\.[\w.-]+)\}(?=[/?]|$)")
ORIGIN = re.compile(r"https?://[^/?#]*", re.IGNORECASE)
JSON_PART = re.compile(rf'"(?:{names.PLACE}|[^"\\]|\\.)*+"|\$?{names.PLACE}', re.DOTALL)
XML_SPECIAL = re.compile(r"""[<>&"'\]\t\r\n]""")

Fill = Callable[[str], str]


def _matching(pattern: str, what: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{quote(text)} is not {what}")
        return text

    return AfterValidator(check)


Header = Annotated[Text, _matching(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+", "the name of a header")]
Key = Annotated[Text, _matching(r"[\w-]+", "the key of an output, which has letters, digits, _ and -")]
Status = Annotated[Text, AfterValidator(str.lower), _matching(r"[1-5](\d\d|xx)", "a status such as 200 or 2xx")]


class HttpJob(Job):
    """Makes an HTTP request."""

    runs_code = True  # for a template, whose address may be local; a whole job says so in `uses_host`

    kind: Literal["http"] = Field("http", description="Makes an HTTP request.")
    connection: Name | None = Field(None, description="An HTTP connection, for its address and its credentials.")
    url: Annotated[Text, AfterValidator(str.strip)] = Field(
        "", max_length=8000, description="The address; with a connection, the path that follows its address."
    )
    method: Literal["get", "post", "put", "patch", "delete", "head"] | None = Field(
        None, description="By default post with a body or a form, and otherwise get."
    )
    headers: dict[Header, Text] = Field({}, max_length=100, description="The request's headers.")
    form: dict[Text, Text] = Field({}, max_length=1000, description="Fields to send as a browser sends a form.")
    body: Text | None = Field(None, max_length=1_000_000, description="What to send. It may hold run-time names.")
    format: Literal["json", "xml", "text"] = Field("json", description="What the body is, so that values are escaped.")
    expect: Annotated[tuple[Status, ...], BeforeValidator(one_or_more)] = Field(
        ("2xx",), min_length=1, description="The statuses that count as success, such as 200 or 2xx."
    )
    outputs: dict[Key, Text] = Field(
        {}, max_length=100, description="For each output, its place in the JSON answer, such as items.0.id."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.url or self.connection):
            raise PydanticCustomError("incomplete", "give a url or a connection")
        origin = ORIGIN.match(self.url)
        if self.connection and (origin or self.url.startswith("//")):
            raise ValueError("with a connection, url is only the path that follows the connection's address")
        if not (self.connection or origin or BASE.match(self.url)):
            raise ValueError("url must start with http://, https://, ${vars.NAME} or ${secrets.NAME}")
        if origin and not re.fullmatch(r"\w+://([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d{1,5})?", origin[0]):
            raise ValueError("url needs a plain host, with no password or run-time name; a connection can hold those")
        if self.form and self.body is not None:
            raise ValueError("give only one of body and form")
        return self

    @property
    def local(self) -> bool:
        """Whether its address is written as one of the worker's own."""
        from hyperdrive.connectors.web import is_local

        return bool((origin := ORIGIN.match(self.url)) and is_local(urlsplit(origin[0]).hostname or ""))

    @property
    def uses_host(self) -> bool:
        return self.local or any(dataset.local for dataset in self.evidence)

    def texts(self) -> Texts:
        yield from super().texts()
        yield ("url",), self.url, names.in_text
        for field in ("headers", "form"):
            for key, text in getattr(self, field).items():
                yield (field, key), text, names.in_text
        if self.body is not None:
            yield ("body",), self.body, self._names_in_body

    def _names_in_body(self, body: str, params: Collection[str]) -> list[str]:
        found = names.in_text(body, params)
        if self.format == "json":
            try:
                json.loads(self.content(lambda name: "x"))
            except (ValueError, RecursionError) as error:
                raise ValueError(f"is not JSON ({getattr(error, 'msg', 'too deep')}); or set format") from None
        return found

    def address(self, base: str, fill: Fill) -> str:
        """`base` is the connection's address, if there is one."""
        rest = self.url
        if not base and (found := BASE.match(rest)):
            base, rest = fill(found[1]).strip(), rest[found.end() :]
        filled = _replace(rest, fill, lambda value: percent_encode(value, safe=""))
        if _climbs(filled) != _climbs(_replace(rest, lambda name: "x", str)):
            raise ValueError("A value of . or .. cannot be a part of the address's path")
        if not (base and filled) or filled.startswith("?"):
            return base + filled
        return f"{base.rstrip('/')}/{filled.removeprefix('/')}"

    def content(self, fill: Fill) -> str:
        def part(found: re.Match[str]) -> str:
            quoted = found[0].startswith('"')
            return _replace(found[0], fill, (lambda value: json.dumps(value)[1:-1]) if quoted else _json_value)

        if self.format == "json":
            return JSON_PART.sub(part, self.body or "")
        return _replace(self.body or "", fill, _xml_text if self.format == "xml" else str)


def _replace(text: str, fill: Fill, write: Callable[[str], str]) -> str:
    return names.ESCAPABLE.sub(lambda found: found[0][1:] if found[1] else write(fill(found[2])), text)


def _climbs(url: str) -> int:
    return sum(part in (".", "..") for part in url.partition("?")[0].split("/"))


def _json_value(value: str) -> str:
    """One whole JSON value goes as it is, and anything else as a string."""

    def refuse(constant: str) -> Any:
        raise ValueError(constant)

    try:
        json.loads(value, parse_constant=refuse)
    except (ValueError, RecursionError):
        return json.dumps(value)
    return value


def _xml_text(value: str) -> str:
    return XML_SPECIAL.sub(lambda found: f"&#{ord(found[0])};", value)
