"""What every page shares: sign-in, refusals, and the dialog that asks before an action."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any, cast

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from hyperdrive.errors import Refused


class Request(HttpRequest):
    """A request as a `page` receives it."""

    user: User
    htmx: HtmxDetails


def page(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Let only those who are signed in reach a view, and show its refusals."""

    @wraps(view)
    def guarded(plain: HttpRequest, **route: Any) -> HttpResponseBase:
        request = cast(Request, plain)
        if not plain.user.is_authenticated:
            return leave(request, redirect_to_login(here(request)).url)
        try:
            if "%00" in request.get_full_path():
                raise Refused("An address cannot hold the NUL character.")
            response = view(request, **route)
        except Refused as error:
            response = _refusal(request, error)
        # One address gives both a page and its live part, and neither may outlast a sign-out.
        add_never_cache_headers(response)
        return response

    return guarded


def _refusal(request: Request, error: Refused) -> HttpResponse:
    if request.htmx:
        return HttpResponse(str(error), "text/plain; charset=utf-8", error.status)
    title = {403: "Not allowed", 404: "Not found"}.get(error.status, HTTPStatus(error.status).phrase.capitalize())
    return render(request, "console/error.html", {"title": title, "cause": str(error)}, status=error.status)


def here(request: Request) -> str:
    """The address that the browser shows."""
    return request.htmx.current_url_abs_path or request.get_full_path()


def back(request: Request, otherwise: str) -> str:
    """The page that a dialog was opened over."""
    return request.htmx.current_url_abs_path or otherwise


def leave(request: Request, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if request.htmx else HttpResponseRedirect(url)


def ask(
    request: Request,
    act: Callable[[dict[str, Any]], str | HttpResponse],
    *,
    title: str,
    button: str,
    text: str = "",
    danger: bool = False,
    fields: dict[str, forms.Field] | None = None,
    template: str = "console/dialog.html",
    **context: Any,
) -> HttpResponse:
    """Show a form, in a dialog or as a page. Once it is sent, `act` gets its values and says where to go next.

    If `act` refuses, the form comes back with the cause and with what was typed.
    """
    form = forms.Form(request.POST if request.method == "POST" else None, auto_id="ask_%s")
    form.fields.update(fields or {})
    status = 422 if form.is_bound else 200
    if form.is_valid():
        try:
            outcome = act(form.cleaned_data)
            return leave(request, outcome) if isinstance(outcome, str) else outcome
        except Refused as error:
            form.add_error(None, str(error))
            status = error.status
    context |= {"form": form, "title": title, "button": button, "text": text, "danger": danger}
    response = render(request, template, context, status=status)
    response["X-Form"] = "1"
    return response


def done(request: Request, message: str, url: str) -> str:
    """Say on the next page what an action did."""
    messages.success(request, message)
    return url


def absolute(request: Request, route: str) -> str:
    """The address to give a program elsewhere."""
    return (settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")) + route
