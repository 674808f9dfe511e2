"""A call of the REST API, answered in the command's own process."""

import io
from urllib.parse import unquote, urlsplit

from django import db
from django.core.handlers.wsgi import WSGIRequest

from console.api.assembly import resolve
from console.api.intake import LOCAL_USER
from console.management.client import Reply, Unavailable
from hyperdrive.middleware import DATABASE_DOWN
from hyperdrive.stack import faults
from hyperdrive.workspaces import access


def answer(method: str, path: str, body: bytes, headers: dict[str, str]) -> Reply:
    address = urlsplit("/" + path)
    request = WSGIRequest(
        {
            "REQUEST_METHOD": method,
            "PATH_INFO": unquote(address.path, "latin-1"),
            "QUERY_STRING": address.query,
            "CONTENT_LENGTH": len(body),
            "wsgi.input": io.BytesIO(body),
            LOCAL_USER: access.local_user(),
            **{f"HTTP_{name.upper().replace('-', '_')}": value for name, value in headers.items()},
        }
    )
    match = resolve(request.path_info)
    try:
        response = match.func(request, **match.kwargs)
        return Reply(response.status_code, response.headers, b"".join(response))
    except DATABASE_DOWN as error:
        db.close_old_connections()  # so that a command which waits can ask again
        raise Unavailable(faults.explain(error) or "The database is unavailable.") from error
