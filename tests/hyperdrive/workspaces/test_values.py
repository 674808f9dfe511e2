import pytest
from django.core.management import call_command

from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces import connections, places, sealing, secrets, variables
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Connection, Secret, Variable

DATABASE = {"kind": "sql", "url": "postgresql://etl:s3cr%40t@db.invalid/sales"}


def test_a_project_gets_its_own_secrets_over_its_workspaces_and_no_others(admin, project, sibling, elsewhere):
    for place, name in (project, "a"), (project.workspace, "a"), (project.workspace, "b"), (sibling, "c"):
        secrets.save(admin, place, name, f"of {place.path}")
    assert secrets.reveal(project.pk, "abc") == {"a": "of default/default", "b": "of default"}
    assert secrets.reveal(elsewhere.pk, "abc") == {}


def test_writing_takes_an_editor_of_that_very_place(member, project, sibling):
    editor = member(Role.EDITOR, project)
    row = secrets.save(editor, project, "key", "value").row
    with pytest.raises(Forbidden):
        secrets.save(editor, project.workspace, "key", "value")
    with pytest.raises(Forbidden):
        secrets.delete(member(Role.OPERATOR, project), row)
    neighbour = member(Role.ADMIN, sibling)
    with pytest.raises(NotFound):
        secrets.find(neighbour, project, "key")
    assert not secrets.visible(neighbour)


@pytest.mark.parametrize(
    ("name", "value"),
    [("a b", "v"), ("", "v"), ("a\x00", "v"), ("k", ""), ("k", "a\x00"), ("k", "\ud800"), ("k", "x" * 70_000)],
    ids=range(7),
)
def test_a_bad_secret_is_refused(admin, project, name, value):
    with pytest.raises(Refused):
        secrets.save(admin, project, name, value)
    assert not Secret.objects.exists()


def test_in_a_project_from_git_only_secrets_are_set_by_hand(admin, project):
    project = places.change_project(admin, project, managed_from_git=True)
    secrets.save(admin, project, "key", "value")
    with pytest.raises(Conflict, match="managed from git"):
        variables.save(admin, project, "env", "prod")
    assert variables.save(admin, project, "env", "prod", deployed=True).changed
    assert not variables.save(admin, project, "env", "prod", deployed=True).changed
    assert variables.for_project(project.pk) == {"env": "prod"}


def test_rotation_moves_every_value_to_the_new_key_or_none(admin, project, settings, monkeypatch):
    secrets.save(admin, project, "key", "value")
    variables.save(admin, project, "env", "production")
    connections.save(admin, project, "db", DATABASE)
    assert "production" not in str(list(Variable.objects.values()))
    old, settings.SECRET_KEY = settings.SECRET_KEY, "the new key"
    with pytest.raises(Refused, match="only one key"):
        call_command("rotatekey", "finish")
    settings.SECRET_KEY_FALLBACKS = ["a key that was never used"]
    with pytest.raises(sealing.Unreadable, match="default/default/key"):
        call_command("rotatekey", "finish")
    settings.SECRET_KEY_FALLBACKS = [old]
    call_command("rotatekey", "finish")
    settings.SECRET_KEY_FALLBACKS = []
    assert secrets.reveal(project.pk, ["key"]) == {"key": "value"}
    assert variables.for_project(project.pk) == {"env": "production"}
    assert connections.reveal(project.pk, "db", "sql").password == "s3cr@t"


def test_the_homes_key_is_rotated_around_a_restart(installation):
    running, key_file = installation.seeded().up(), installation.home.key_file
    assert installation.api("PUT", "variables/default/default/env", {"value": "prod"}).status == 201
    installation.cli("rotatekey", "start", check=True)
    assert key_file.stat().st_mode & 0o077 == 0
    assert "not been restarted" in installation.cli("rotatekey", "finish").stderr
    running.stop()
    installation.up()
    installation.cli("rotatekey", "finish", check=True)
    key_file.write_text(installation.home.secret_keys()[0])
    assert "prod" in installation.cli("export", "default/default", "--everything", check=True).stdout


def test_a_connection_never_gives_its_password_back_and_keeps_it_only_for_the_same_address(admin, project):
    row = connections.save(admin, project, "db", DATABASE).row
    shown = connections.shown(row)
    assert shown == {"kind": "sql", "url": "postgresql://etl@db.invalid/sales", "password": "***"}
    assert "s3cr" not in str(list(Connection.objects.values())) + repr(connections.reveal(project.pk, "db", "sql"))
    assert not connections.save(admin, project, "db", shown).changed
    with pytest.raises(Refused, match="password: give it again"):
        connections.save(admin, project, "db", shown | {"url": "postgresql://etl@other.invalid/sales"})


def test_a_shared_connection_takes_the_workspaces_secret_and_never_a_projects(admin, project):
    settings = {"kind": "http", "url": "https://api.invalid", "headers": {"X-Key": "Key ${secrets.key}"}}
    connections.save(admin, project.workspace, "api", settings)
    secrets.save(admin, project, "key", "of the project")
    with pytest.raises(Refused, match="secret key, which does not exist"):
        connections.reveal(project.pk, "api", "http")
    secrets.save(admin, project.workspace, "key", "shared")
    assert connections.reveal(project.pk, "api", "http").headers == {"X-Key": "Key shared"}
    with pytest.raises(Refused, match="of kind http, not kafka"):
        connections.reveal(project.pk, "api", "kafka")


@pytest.mark.parametrize(
    "settings",
    [
        {"kind": "sql", "url": "sqlite:////data/a.db"},
        {"kind": "sql", "url": "postgresql:///sales"},
        {"kind": "sql", "url": "postgresql://etl@%2Fdata%2Fsockets/sales"},
        {"kind": "sql", "url": "postgresql://db.invalid/sales?host=/data/sockets"},
        {"kind": "sql", "url": "postgresql://db.invalid/sales?sslkey=/data/key"},
        {"kind": "s3", "machine_identity": True},
    ],
)
def test_a_connection_that_uses_the_machine_is_saved_under_the_os_user_rule(admin, member, project, settings):
    editor = member(Role.EDITOR, project.workspace)
    for place in project, project.workspace:
        with pytest.raises(Forbidden):
            connections.save(editor, place, "local", settings)
    assert connections.save(editor, places.change_project(admin, project, os_user="etl"), "local", settings).created


def test_an_os_user_does_not_cover_what_the_scheduler_would_open(admin, member, project):
    project = places.change_project(admin, project, os_user="etl")
    editor = member(Role.EDITOR, project)
    kafka = {"kind": "kafka", "servers": "broker.invalid:9092"}
    connections.save(editor, project, "bus", kafka | {"options": {"session.timeout.ms": 6000}})
    with pytest.raises(Forbidden, match=r"ssl\.ca\.location"):
        connections.save(editor, project, "bus", kafka | {"options": {"ssl.ca.location": "/data/ca.pem"}})


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"kind": "ftp"}, "kind: must be one of"),
        ({"kind": "sql", "url": "hunter2"}, "must look like"),
        ({"kind": "sql", "url": "postgresql://u:hunter2@x@db.invalid/a"}, "%40"),
        ({"kind": "sql", "url": "mssql://db.invalid/a?PWD=hunter2"}, "goes in `password`"),
        ({"kind": "sql", "url": "mssql://db.invalid;user=a;Password=hunter2"}, "goes in `password`"),
        ({"kind": "sql", "url": "mssql://db.invalid/a; pwd=hunter2"}, "goes in `password`"),
        ({"kind": "sql", "url": "mssql://db.invalid/a?user=a;password=hunter2"}, "goes in `password`"),
        ({"kind": "sql", "url": "postgresql://${secrets.who}@db.invalid/a"}, "url: .* only in a credential"),
        ({"kind": "s3", "access_key": "${secrets.id}", "secret_key": "hunter2"}, "access_key: .* only in a cred"),
        ({"kind": "http", "url": "https://api.invalid", "token": "${secret.key}"}, "token: .* fills in only"),
        ({"kind": "http", "url": "https://api.invalid", "username": "${vars.who}"}, "username: .* fills in only"),
        ({"kind": "sql", "url": "postgresql://db.invalid/a", "pasword": "hunter2"}, "did you mean password"),
        ({"kind": "sql", "url": "postgresql://db.invalid/a", "password": "hunter2\x00"}, "NUL"),
        ({"kind": "http", "url": "https://u:hunter2@api.invalid"}, "cannot hold a user"),
        ({"kind": "http", "url": "https://u:hunter2/x@api.invalid"}, "url: "),
        ({"kind": "kafka", "servers": "b.invalid:9092", "password": "hunter2"}, "SASL"),
        ({"kind": "s3", "secret_key": "hunter2"}, "access_key and secret_key"),
    ],
)
def test_a_bad_connection_is_refused_without_repeating_a_credential(admin, project, settings, cause):
    with pytest.raises(Refused, match=cause) as caught:
        connections.save(admin, project, "bad", settings)
    assert "hunter2" not in str(caught.value)
