"""One's own password and API tokens."""

from datetime import timedelta
from typing import Any

from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from console import fields, paging
from console.pages import Request, ask, back, done, page
from hyperdrive.errors import Refused
from hyperdrive.workspaces import audit, tokens


@page
def password(request: Request) -> HttpResponse:
    user = request.user
    if not user.has_usable_password():
        raise Refused("This account has no password here. Change it in the directory.")
    form = PasswordChangeForm(user, request.POST if request.method == "POST" else None)
    form.fields["new_password1"].help_text = ""
    if form.is_valid():
        form.save()
        audit.record(user, "user.password", user.username)
        update_session_auth_hash(request, user)
        return redirect(done(request, "Your password is changed.", reverse("home")))
    return render(request, "console/dialog.html", {"form": form, "title": "Change password", "button": "Change"})


@page
def my_tokens(request: Request) -> HttpResponse:
    found, cursor = paging.newest(request, tokens.visible(request.user).filter(user=request.user))
    return render(request, "console/teams/tokens.html", {"tokens": found, "next": cursor})


@page
def new_token(request: Request) -> HttpResponse:
    return ask_for_token(request, request.user, reverse("tokens"))


def ask_for_token(request: Request, holder: User, then: str) -> HttpResponse:
    def issue(values: dict[str, Any]) -> HttpResponse:
        expires_at = timezone.now() + timedelta(days=values["days"]) if values["days"] else None
        token = tokens.issue(request.user, holder, values["name"], expires_at)
        # In the answer itself: a message would carry it through a cookie.
        return render(request, "console/teams/token_made.html", {"token": token, "then": then})

    return ask(
        request,
        issue,
        title=f"New token for {holder.username}",
        text="Whoever has the token can do all that this account can.",
        button="Make token",
        fields={
            "name": fields.text("Name", required=True, hint="What will use it"),
            "days": fields.lifetime((0, "Never")),
        },
    )


@page
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    token = tokens.find(request.user, token_id)

    def revoke(_: dict[str, Any]) -> str:
        tokens.revoke(request.user, token)
        return done(request, f"Revoked {token.name}.", back(request, reverse("tokens")))

    text = "Whatever uses it is refused from now on. This cannot be undone."
    return ask(request, revoke, title=f"Revoke {token.name}?", text=text, button="Revoke", danger=True)
