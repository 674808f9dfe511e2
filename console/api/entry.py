"""The way into the REST API and the probes: a middleware, as they have no use for the sessions and pages after it."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from console.api import assembly, health

PREFIX = "/api/v1"


def middleware(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    assembly.resolve("/runs")  # so that the first run does not wait for its subject to load

    def answer(request: HttpRequest) -> HttpResponseBase:
        if request.path_info.startswith(f"{PREFIX}/"):
            route = assembly.resolve(request.path_info.removeprefix(PREFIX))
            response: HttpResponseBase = route.func(request, **route.kwargs)
        elif probe := health.PROBES.get(request.path_info):
            response = probe(request)
        else:
            return respond(request)
        response["Content-Security-Policy"] = "default-src 'none'; frame-ancestors 'none'"
        if isinstance(response, HttpResponse):
            response["Content-Length"] = len(response.content)
        return response

    return answer
