import io
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from hyperdrive.errors import Forbidden, NotFound, Refused
from hyperdrive.workspaces import accounts, tokens, users
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import AuditEntry, Token


def test_a_token_names_its_user_and_is_kept_nowhere(admin):
    text = tokens.issue(admin, admin, "script")
    assert tokens.authenticate(text) == admin
    assert Token.objects.get().last_used_at
    assert text[8:] not in str([*Token.objects.values(), *AuditEntry.objects.values()])


@pytest.mark.parametrize("text", ["", "hd_", "\x00", "\ud800", "' OR 1=1 --"])
def test_anything_else_names_nobody(admin, text):
    tokens.issue(admin, admin, "script")
    assert tokens.authenticate(text) is None


def test_a_token_stops_when_it_expires_or_is_revoked_or_its_user_is_disabled(admin):
    expired, revoked, other = (tokens.issue(admin, admin, name) for name in "abc")
    Token.objects.filter(name="a").update(expires_at=timezone.now() - timedelta(hours=1))
    tokens.revoke(admin, Token.objects.get(name="b"))
    assert [tokens.authenticate(text) for text in (expired, revoked, other)] == [None, None, admin]
    users.set_active(admin, admin, False)
    assert tokens.authenticate(other) is None


def test_a_token_cannot_make_one_that_outlives_it(admin):
    tomorrow = timezone.now() + timedelta(days=1)
    bearer = tokens.authenticate(tokens.issue(admin, admin, "short", tomorrow))
    with pytest.raises(Forbidden, match="outlives"):
        tokens.issue(bearer, bearer, "for ever")
    assert tokens.issue(bearer, bearer, "as short", tomorrow)


def test_a_projects_admin_manages_the_tokens_of_its_service_accounts_and_of_no_person(admin, member, project):
    boss, editor = member(Role.ADMIN, project), member(Role.EDITOR, project)
    robot = accounts.create_service_account(boss, project, "ci").user
    text = tokens.issue(boss, robot, "deploy")
    tokens.issue(editor, editor, "own")
    for actor, holder in (boss, editor), (editor, robot), (robot, robot):
        with pytest.raises(Forbidden):
            tokens.issue(actor, holder, "borrowed")
    with pytest.raises(NotFound):
        tokens.revoke(boss, editor.tokens.get())
    boss.delete()
    assert tokens.authenticate(text) == robot


def test_the_command_prints_only_the_token(admin):
    def run(*args):
        call_command("token", *args, stdout=(out := io.StringIO()))
        return out.getvalue()

    text = run("Admin", "--days", "30").removesuffix("\n")
    assert tokens.authenticate(text) == admin
    assert (Token.objects.get().expires_at - timezone.now()).days == 29
    with pytest.raises(Refused, match="no user nobody"):
        run("nobody")
