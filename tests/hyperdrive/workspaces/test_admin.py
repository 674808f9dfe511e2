import re
import sqlite3

import pytest
from django.contrib.auth.models import Group, User
from django.urls import reverse

from hyperdrive.connectors.kinds import KINDS
from hyperdrive.workspaces import access, connections, members, places, secrets, tokens, variables
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import AuditEntry, Project, Secret, ServiceAccount, Token


def url(model, page="changelist", row=None):
    app = "auth" if model in ("user", "group") else "workspaces"
    return reverse(f"admin:{app}_{model}_{page}", args=[row.pk] if row else [])


@pytest.fixture
def boss(client, member, project):
    client.force_login(user := member(Role.ADMIN, project))
    return user


@pytest.fixture
def root(client, admin):
    client.force_login(admin)
    return admin


def test_roles_open_the_site_and_signing_in_is_the_consoles(client, member, project):
    assert client.get("/admin/login/?next=/admin/x/").url == "/login/?next=/admin/x/"
    client.force_login(member(Role.OPERATOR, project))
    assert client.get("/admin/", follow=True).status_code == 403
    client.force_login(member(Role.EDITOR, project))
    assert {model["name"] for app in client.get("/admin/").context["app_list"] for model in app["models"]} & {
        "Secrets",
        "Users",
        "Roles",
    } == {"Secrets"}


def test_a_secret_is_saved_kept_and_never_shown_again(client, boss, project):
    form = {"place": "default/default", "name": "key", "value": "line one\r\nhunter2"}
    assert "hunter2" not in client.post(url("secret", "add"), form | {"name": "bad name"}).text
    assert "hunter2" not in client.post(url("secret", "add"), form, follow=True).text
    assert "already exists" in client.post(url("secret", "add"), form | {"value": "other"}).text
    page = url("secret", "change", Secret.objects.get())
    assert "hunter2" not in client.get(page).text
    assert client.post(page, {"description": "kept"}).status_code == 302
    assert secrets.reveal(project.pk, ["key"]) == {"key": "line one\nhunter2"}


def test_a_place_that_is_not_the_users_cannot_be_chosen(client, boss, sibling):
    for place in "default/sibling", "default":
        assert client.post(url("variable", "add"), {"place": place, "name": "a", "value": "b"}).context["errors"]
    assert variables.for_project(sibling.pk) == {}


def test_a_refusal_comes_back_on_the_form_with_what_was_typed(client, admin, boss, project):
    places.change_project(admin, project, managed_from_git=True)
    page = client.post(url("variable", "add"), {"place": "default/default", "name": "env", "value": "typed text"})
    assert "managed from git" in page.text
    assert "typed text" in page.text


def test_a_token_is_shown_once_and_can_be_revoked(client, admin, boss):
    assert client.post(url("token", "add"), {"user": admin.pk, "name": "borrowed"}).context["errors"]
    page = client.post(url("token", "add"), {"user": boss.pk, "name": "script"})
    text = re.search(r"hd_[\w-]{43}", page.text)[0]
    assert "no-store" in page["Cache-Control"]
    assert tokens.authenticate(text) == boss
    assert text not in client.get(url("token", "change", Token.objects.get())).text
    client.post(url("token"), {"action": "revoke", "_selected_action": Token.objects.get().pk})
    assert tokens.authenticate(text) is None


def test_an_admin_adds_changes_and_removes_a_member_and_a_service_account(client, boss, project):
    user = User.objects.create_user("new")
    client.post(url("membership", "add"), {"place": "default/default", "username": "new", "role": Role.VIEWER})
    client.post(url("membership", "change", user.memberships.get()), {"role": Role.EDITOR})
    assert access.role_of(user, project) == Role.EDITOR
    client.post(url("membership", "delete", user.memberships.get()), {"post": "yes"})
    assert access.role_of(user, project) is None
    client.post(url("serviceaccount", "add"), {"project": project.pk, "name": "ci", "role": Role.RELEASER})
    account = ServiceAccount.objects.get()
    assert access.role_of(account.user, project) == Role.RELEASER
    assert client.get(url("serviceaccount", "change", account)).status_code == 200
    client.post(url("serviceaccount", "delete", account), {"post": "yes"})
    assert not User.objects.filter(pk=account.user_id)


def test_only_an_administrator_sets_the_os_user(client, boss, project):
    client.post(url("project", "change", project), {"description": "ours", "trusted": "on", "os_user": "root"})
    project.refresh_from_db()
    assert (project.description, project.trusted, project.os_user) == ("ours", False, "")
    assert client.get(url("project", "add")).status_code == 403


def test_projects_are_made_retired_and_deleted(client, root, project):
    client.post(url("project", "add"), {"workspace": project.workspace_id, "name": "new", "os_user": "etl"})
    new = Project.objects.get(name="new", os_user="etl")
    client.post(url("project"), {"action": "retire", "_selected_action": new.pk})
    assert Project.objects.get(name="new").retired_at
    client.post(url("project", "delete", new), {"post": "yes"})
    assert [entry.action for entry in AuditEntry.objects.order_by("pk")] == [
        "project.create",
        "project.retire",
        "project.delete",
    ]
    assert "Its projects" in client.get(url("workspace", "delete", project.workspace)).text


def test_changes_to_users_and_groups_are_audited_with_their_values(client, root):
    password = {"password1": "a long password", "password2": "a long password"}
    client.post(url("user", "add"), {"username": "new"} | password)
    user = User.objects.get(username="new")
    client.post(url("user", "change", user), {"is_active": "on", "is_superuser": "on"})
    client.post(f"/admin/auth/user/{user.pk}/password/", password | {"usable_password": "true"})
    client.post(url("group", "add"), {"name": "ops", "members": [user.pk]})
    entries = list(AuditEntry.objects.order_by("pk"))
    assert [entry.action for entry in entries] == ["user.create", "user.change", "user.change", "group.create"]
    assert entries[1].detail["is_superuser"] is True
    assert entries[3].detail["members"] == ["new"]
    assert "a long password" not in str([entry.detail for entry in entries])
    assert list(Group.objects.get().user_set.all()) == [user]
    assert "Another administrator" in client.post(url("user", "change", root), {"is_active": "on"}).text


def test_recent_actions_and_history_go_with_the_role(client, admin, boss, project, sibling):
    members.grant(admin, sibling, Role.EDITOR, username=boss.username)
    client.post(url("secret", "add"), {"place": "default/sibling", "name": "theirs", "value": "v"}, follow=True)
    assert "theirs" in client.get("/admin/").text
    members.remove(admin, sibling, username=boss.username)
    assert "theirs" not in client.get("/admin/").text
    assert "theirs" not in client.get(url("secret", "history", Secret.objects.get()), follow=True).text


def test_the_autocomplete_offers_only_the_users_projects(client, boss, sibling):
    query = {"app_label": "workspaces", "model_name": "serviceaccount", "field_name": "project", "term": "default"}
    assert [row["text"] for row in client.get("/admin/autocomplete/", query).json()["results"]] == ["default/default"]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_connection_has_its_own_form(client, root, project, kind):
    assert f"?kind={kind}" in client.get(url("connection", "add")).text
    form = client.get(url("connection", "add"), {"kind": kind}).context["adminform"].form
    assert form.fields.keys() >= KINDS[kind].model_fields.keys() - {"kind"}


def test_a_connections_form_hides_credentials_and_keeps_them(client, boss, project):
    form = {"url": "https://api.invalid", "token": "hunter2", "headers": "X-Key=hunter3", "name": "api"}
    add = url("connection", "add") + "?kind=http"
    assert "hunter" not in client.post(add, form | {"url": "https://u:hunter4@api.invalid"}).text
    page = client.post(add, form | {"place": "default/default"}, follow=True)
    assert "hunter" not in page.text
    assert "X-Key=***" in page.text
    client.post(page.request["PATH_INFO"], form | {"token": "***", "headers": "X-Key=***\r\nAccept=text/csv"})
    saved = connections.reveal(project.pk, "api", "http")
    assert (saved.token, saved.headers) == ("hunter2", {"X-Key": "hunter3", "Accept": "text/csv"})


def test_the_test_button_reports_what_it_found(client, root, project, tmp_path):
    row = connections.save(root, project, "db", {"kind": "sql", "url": f"sqlite:///{tmp_path}/a.db"}).row
    assert "There is no file" in client.post(url("connection", "change", row), {"_test": "1"}, follow=True).text
    sqlite3.connect(tmp_path / "a.db").close()
    assert "Connected to sqlite" in client.post(url("connection", "change", row), {"_test": "1"}, follow=True).text


def test_the_audit_log_is_read_only_even_for_an_administrator(client, root, project):
    secrets.save(root, project, "key", "value")
    entry = AuditEntry.objects.get()
    assert "secret.create" in client.get(url("auditentry"), {"q": "admin"}).text
    for page in "change", "delete":
        assert client.post(url("auditentry", page, entry), {"post": "yes"}).status_code == 403


@pytest.mark.parametrize("model", ["user", "group"])
def test_deleting_a_holder_shows_in_the_log_of_each_place_where_it_had_a_role(client, root, project, model):
    holder = User.objects.create_user("gone") if model == "user" else Group.objects.create(name="gone")
    members.grant(root, project, Role.EDITOR, **{"username" if model == "user" else "group": "gone"})
    client.post(url(model, "delete", holder), {"post": "yes"})
    assert AuditEntry.objects.get(action="member.revoke", project=project).detail == {"role": "editor"}


def test_a_secret_that_looks_like_a_reference_is_tested_as_it_is(root, project, tmp_path):
    secrets.save(root, project, "odd", "${var.x}")
    settings = {"kind": "sql", "url": f"postgresql:///a?host={tmp_path}", "password": "${secrets.odd}"}
    assert "No such file" in connections.test(root, connections.save(root, project, "db", settings).row).message
