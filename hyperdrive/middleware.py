"""What a request meets before the pages' own middleware."""

import logging
from collections.abc import Callable

import psycopg
from django import db
from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBase

log = logging.getLogger(__name__)

TEXT = "text/plain; charset=utf-8"
DATABASE_DOWN = (db.OperationalError, db.InterfaceError, psycopg.OperationalError, psycopg.InterfaceError)


class Gate:
    """Plain answers for the two faults that no page can handle itself."""

    def __init__(self, respond: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if settings.PATH_PREFIX and f"{request.path_info}/".startswith(f"{settings.PATH_PREFIX}/"):
            # A proxy passes the path on whole. One without the prefix is served too, for probes and local clients.
            request.path, request.path_info = request.path_info, request.path_info[len(settings.PATH_PREFIX) :] or "/"
        if request.path_info == "/healthz":
            request.META["HTTP_HOST"] = "localhost"  # a load balancer's probe names whatever address it found
        try:
            request.get_host()
        except DisallowedHost:
            cause = "This is not one of Hyperdrive's names. Set HYPERDRIVE_PUBLIC_URL or HYPERDRIVE_ALLOWED_HOSTS.\n"
            return HttpResponse(cause, TEXT, 400)
        return self.respond(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, DATABASE_DOWN):
            return None
        log.warning("%s %r: the database is unavailable: %s", request.method, request.path, error)
        return HttpResponse(
            "The database is unavailable. Try again shortly.\n", TEXT, 503, headers={"Retry-After": "2"}
        )
