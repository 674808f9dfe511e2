"""The way into the REST API: a middleware, as the API has no use for the sessions and static files of those after it."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from console.api import assembly

PREFIX = "/api/v1"


def middleware(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    assembly.resolve("/runs")  # so that the first run does not wait for its subject to load

    def answer(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(f"{PREFIX}/"):
            return respond(request)
        route = assembly.resolve(request.path_info.removeprefix(PREFIX))
        response: HttpResponseBase = route.func(request, **route.kwargs)
        response["Content-Security-Policy"] = "default-src 'none'; frame-ancestors 'none'"
        if isinstance(response, HttpResponse):
            response["Content-Length"] = len(response.content)
        return response

    return answer
