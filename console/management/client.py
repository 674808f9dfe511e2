"""The commands' one way to Hyperdrive: its REST API, over HTTP or called in this process."""

import http.client
import json
import os
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from email.message import Message
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import django
from django.apps import apps

from console.management.terminal import printable
from hyperdrive.errors import Refused

PREFIX = "/api/v1/"
PAGE = 1000
TIMEOUT = 300  # seconds; applying thousands of workflows is one call


class Unavailable(Refused):
    """No answer for now: the same call may work in a moment."""

    status = 503


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str] | Message
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    @property
    def json(self) -> Any:
        try:
            return json.loads(self.body or "null")
        except ValueError:
            raise Refused("The answer is not JSON. Is HYPERDRIVE_URL the address of a Hyperdrive server?") from None


Transport = Callable[[str, str, bytes | None, dict[str, str]], Reply]


def route(*parts: object) -> str:
    """A call's path, from fixed words and from names or paths that may hold any character."""
    return quote("/".join(map(str, parts)), errors="surrogateescape")


class Client:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport

    def send(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        query: Mapping[str, object] | None = None,
        headers: dict[str, str] | None = None,
    ) -> Reply:
        if given := _given(query or {}):
            path += "?" + urlencode(given, doseq=True, errors="surrogateescape")
        reply = self.transport(method, path, body, headers or {})
        if reply.status >= 300:
            raise (Unavailable if reply.status in (502, 503, 504) else Refused)(_cause(reply))
        return reply

    def call(self, method: str, path: str, body: Mapping[str, object] | None = None, **more: Any) -> Any:
        data = None if body is None else json.dumps(_given(body)).encode()
        return self.send(method, path, data, **more).json

    def get(self, path: str, /, **query: object) -> Any:
        return self.call("GET", path, query=query)

    def post(self, path: str, body: Mapping[str, object] | None = None) -> Any:
        return self.call("POST", path, body)

    def put(self, path: str, body: Mapping[str, object]) -> Any:
        return self.call("PUT", path, body)

    def delete(self, path: str) -> None:
        self.call("DELETE", path)

    def items(self, path: str, /, limit: int | None = None, **query: object) -> list[Any]:
        """The first `limit` items of a paged list, or all of them."""
        return list(islice(self._walk(path, query | {"limit": min(limit or PAGE, PAGE)}), limit))

    def every(self, path: str, /, **query: object) -> list[Any]:
        """All of a list whose pages have a fixed size."""
        return list(self._walk(path, query))

    def _walk(self, path: str, query: dict[str, object]) -> Iterator[Any]:
        cursor = None
        while True:
            page = self.get(path, **query, cursor=cursor)
            yield from page["items"]
            if not (cursor := page["next"]):
                return


def _given(values: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _cause(reply: Reply) -> str:
    try:
        return printable(json.loads(reply.body)["detail"], lines=True)
    except (ValueError, LookupError, TypeError):
        moved = f", pointing to {reply.headers['Location']}" if "Location" in reply.headers else ""
        said = reply.text[:300].strip() if reply.headers.get("Content-Type", "").startswith("text/plain") else ""
        return printable(
            f"The server answered with HTTP status {reply.status}{moved}. {said or 'Check HYPERDRIVE_URL.'}"
        )


def connect() -> Client:
    url, token = (os.environ.get(name, "").strip() for name in ("HYPERDRIVE_URL", "HYPERDRIVE_TOKEN"))
    if not url and not token:
        return Client(in_process)
    # With half of the pair, acting on the local database could deploy to the wrong installation.
    if not url:
        raise Refused("HYPERDRIVE_TOKEN is set, but HYPERDRIVE_URL is not. Set both, or neither to act locally.")
    if not token:
        raise Refused("HYPERDRIVE_URL is set, but HYPERDRIVE_TOKEN is not. `hyperdrive token USER` makes one.")
    return Client(over_http(url, token))


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Following one would hand the token to another host, and turn a POST into a GET."""

    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


def over_http(url: str, token: str) -> Transport:
    if not url.lower().startswith(("http://", "https://")) or "@" in url:
        raise Refused("HYPERDRIVE_URL must start with http:// or https://, and hold no user or password.")
    if not (token.isascii() and token.isprintable()):
        raise Refused("HYPERDRIVE_TOKEN holds a character that no token has.")
    base = url.rstrip("/").removesuffix(PREFIX.rstrip("/")) + PREFIX
    opener = urllib.request.build_opener(_NoRedirects)

    def send(method: str, path: str, body: bytes | None, headers: dict[str, str]) -> Reply:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", **headers}
        try:
            try:
                response = opener.open(urllib.request.Request(base + path, body, headers, method=method), None, TIMEOUT)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                return Reply(response.status, response.headers, response.read())
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Unavailable(f"Cannot reach {url}: {getattr(error, 'reason', error)}") from None

    return send


def in_process(method: str, path: str, body: bytes | None, headers: dict[str, str]) -> Reply:
    """Django starts only now, so that a command which calls a server never pays for it."""
    if not apps.ready:
        django.setup()
    from console.management import serving

    return serving.answer(method, path, body or b"", headers)
