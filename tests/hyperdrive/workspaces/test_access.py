import pytest
from django.contrib.auth.models import AnonymousUser, Group, User

from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces import access, accounts, bootstrap, members, places, report, rules, secrets
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project, Workspace


def refusal(action):
    with pytest.raises(Refused) as caught:
        action()
    return type(caught.value), str(caught.value)


@pytest.mark.parametrize("held", Role)
@pytest.mark.parametrize("on_workspace", [False, True])
def test_lists_and_checks_follow_one_rule(member, project, sibling, elsewhere, held, on_workspace):
    user = member(held, project.workspace if on_workspace else project)
    for asked in Role:
        expected = {project, sibling} if on_workspace else {project}
        assert set(access.projects(user, asked)) == (expected if asked <= held else set())
        for each in Project.objects.all():
            assert access.allows(user, each, asked) == (each in access.projects(user, asked))
        for each in Workspace.objects.all():
            assert access.allows(user, each, asked) == (each in access.workspaces(user, asked))
    assert access.role_of(user, project.workspace) == (held if on_workspace else Role.VIEWER)


def test_the_highest_of_a_users_and_their_groups_roles_counts_and_goes_at_once(admin, member, project):
    user = member(Role.VIEWER, project)
    user.groups.add(Group.objects.create(name="Ops"))
    members.grant(admin, project.workspace, Role.OPERATOR, group="ops")
    assert access.role_of(user, project) == Role.OPERATOR
    user.groups.clear()
    assert access.role_of(user, project) == Role.VIEWER


def test_inactive_and_anonymous_users_hold_nothing(admin, member, project):
    editor = member(Role.EDITOR, project)
    editor.is_active = admin.is_active = False
    for user in editor, admin, AnonymousUser():
        assert not access.projects(user)
        assert access.role_of(user, project) is None


def test_a_hidden_project_reads_like_a_missing_one(member, project, sibling):
    user = member(Role.VIEWER, project)
    hidden = refusal(lambda: access.find_project(user, "default/sibling"))
    sibling.delete()
    assert hidden == refusal(lambda: access.find_project(user, "default/sibling"))
    assert hidden[0] is NotFound
    with pytest.raises(Forbidden, match="needs the editor role"):
        access.find_project(user, "default/default", Role.EDITOR)


def test_an_admin_manages_members_only_of_their_own_place(member, project, sibling):
    boss, colleague = member(Role.ADMIN, project), member(Role.EDITOR, sibling)
    members.grant(boss, project, Role.VIEWER, username=colleague.username.upper())
    granted = members.grant(boss, project, Role.RELEASER, username=colleague.username)
    assert {each.place for each in members.visible(boss)} == {project}
    assert access.role_of(colleague, project) == Role.RELEASER
    assert refusal(lambda: members.grant(boss, project.workspace, Role.ADMIN, username=boss.username))[0] is Forbidden
    assert refusal(lambda: members.grant(colleague, project, Role.ADMIN, username=colleague.username))[0] is Forbidden
    assert refusal(lambda: members.revoke(boss, colleague.memberships.get(project=sibling)))[0] is NotFound
    members.revoke(boss, granted)
    assert access.role_of(colleague, project) is None


def test_a_service_account_stays_in_its_project_and_its_name_tells_nothing(admin, member, project, elsewhere):
    boss = member(Role.ADMIN, project)
    account = accounts.create_service_account(admin, elsewhere, "deploy", Role.RELEASER)
    assert list(access.projects(account.user, Role.RELEASER)) == [elsewhere]
    assert refusal(lambda: accounts.create_service_account(admin, elsewhere, "deploy"))[0] is Conflict
    hidden = refusal(lambda: members.grant(boss, project, Role.VIEWER, username="faraway/elsewhere/deploy"))
    accounts.delete_service_account(admin, account)
    assert hidden == refusal(lambda: members.grant(boss, project, Role.VIEWER, username="faraway/elsewhere/deploy"))


def test_editors_use_the_host_only_where_an_administrator_allowed_it(admin, member, project):
    boss = member(Role.ADMIN, project.workspace)
    assert "OS user" in refusal(lambda: rules.require_host_access(boss, project))[1]
    for setting in {"trusted": True}, {"os_user": "etl"}:
        with pytest.raises(Forbidden):
            places.change_project(boss, project, **setting)
        with pytest.raises(Forbidden):
            places.create_project(boss, project.workspace, "new", **setting)
        allowed = places.create_project(admin, project.workspace, str(*setting), **setting)
        rules.require_host_access(boss, allowed)


def test_a_retired_project_takes_no_change_until_reopened(admin, project):
    retired = places.retire(admin, project)
    assert "retired" in refusal(lambda: secrets.save(admin, retired, "key", "value"))[1]
    assert secrets.save(admin, places.reopen(admin, retired), "key", "value").created


def test_an_author_may_not_release_where_the_project_says_so(admin, project):
    rules.require_other_releaser(admin, project, "admin")
    project = places.change_project(admin, project, separate_releaser=True)
    rules.require_other_releaser(admin, project, "someone")
    assert refusal(lambda: rules.require_other_releaser(admin, project, "admin"))[0] is Forbidden


@pytest.mark.parametrize("name", ["", "a/b", "-", "..", " a", "a\n", "a\x00", "\ud800", "x" * 101, "default"])
def test_a_bad_or_taken_name_is_refused(admin, project, name):
    with pytest.raises(Refused):
        places.create_project(admin, project.workspace, name)
    assert Project.objects.count() == 1


def test_the_report_shows_each_right_with_its_source_and_only_the_admins_own_places(admin, member, project, elsewhere):
    boss, user = member(Role.ADMIN, project.workspace), member(Role.VIEWER, project)
    member(Role.EDITOR, elsewhere)
    user.groups.add(Group.objects.create(name="ops"))
    members.grant(admin, project.workspace, Role.OPERATOR, group="ops")
    rights = {(right.place, right.username): right for right in report.rights(boss)}
    assert {place for place, _ in rights} == {"*", "default", "default/default"}
    assert rights["default/default", user.username].through == (
        "operator of default through group ops",
        "viewer of default/default",
    )
    assert refusal(lambda: report.rights(user))[0] is Forbidden


def test_the_first_start_makes_the_defaults_once(db):
    password = bootstrap.ensure_defaults()
    assert User.objects.get(username="admin").check_password(password)
    assert bootstrap.ensure_defaults() is None
    assert Project.objects.get().path == "default/default"
