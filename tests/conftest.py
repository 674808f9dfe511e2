"""Fixtures for every test. Each pytest session has servers of its own, started when first needed."""

import itertools
import os

import pytest
from django.conf import settings
from django.db import connection

from hyperdrive.home import Home
from hyperdrive.stack import programs
from hyperdrive.stack.accounts import Account
from hyperdrive.stack.postgres import Postgres
from hyperdrive.stack.redis import Redis
from tests.runs.live import Live
from tests.support.installation import Installation
from tests.support.s3 import Bucket

ENGINE_HALF = ("access", "deployment", "runs", "sensors")


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="fail if any test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--forbid-skips") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which --forbid-skips counts as a failure.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two fixed halves, so that tests which share a server meet in the same order in every run."""
    for item in items:
        folder = item.nodeid.split("/")[1] if "/" in item.nodeid else ""
        item.add_marker(pytest.mark.xdist_group("engine" if folder in ENGINE_HALF else "console"))


@pytest.fixture(scope="session")
def server_programs():
    """On a machine without PostgreSQL or Redis, fetch them once and not for each test's home."""
    home = Home(settings.HYPERDRIVE_HOME)
    for folder in (programs.postgres(home, None, Account.for_database(home.postgres)), programs.redis(home).parent):
        if folder.parent.parent.name == "programs":
            os.environ["PATH"] += f"{os.pathsep}{folder}"


@pytest.fixture(scope="session")
def servers(server_programs):
    """The PostgreSQL and Redis that the settings point at. To break a server, use `installation`."""
    home = Home(settings.HYPERDRIVE_HOME)
    home.create()
    both = Postgres(home, durable=False), Redis(home)
    for server in both:
        server.start()
    yield both
    for server in both:
        server.stop()


@pytest.fixture(scope="session")
def django_db_modify_db_settings(servers):
    """pytest-django's hook before it makes the test database."""


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The whole server is thrown away, and dropping the database would wait for any thread still connected."""
    return True


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Django empties the tables after a test that commits, which the audit log would refuse."""
    with django_db_blocker.unblock(), connection.cursor() as cursor:
        cursor.execute("ALTER TABLE workspaces_auditentry DISABLE TRIGGER never_emptied")


@pytest.fixture
def database_env(transactional_db):
    """The variables that point a `hyperdrive` process at this test's own database."""
    server = Home(settings.HYPERDRIVE_HOME).database_url.rpartition("/")[0]
    return {
        "DATABASE_URL": f"{server}/{settings.DATABASES['default']['NAME']}",
        "REDIS_URL": settings.REDIS_URL,
        "HYPERDRIVE_SECRET_KEY": settings.SECRET_KEY,
    }


@pytest.fixture
def admin(db, django_user_model):
    return django_user_model.objects.create_superuser("admin", password=Installation.password)


@pytest.fixture
def project(db):
    from hyperdrive.workspaces.models import Project, Workspace

    workspace, _ = Workspace.objects.get_or_create(name="default")
    return Project.objects.get_or_create(workspace=workspace, name="default")[0]


@pytest.fixture
def member(admin, project, django_user_model):
    """Makes a user who holds a role, given as a `Role` or by name, on these places or else on `project`."""
    from hyperdrive.workspaces import members

    numbers = itertools.count(1)

    def make(role, *places, name=None):
        role = members.parse_role(role) if isinstance(role, str) else role
        user = django_user_model.objects.create_user(name or f"{role.label}{next(numbers)}", password="a long password")
        for place in places or [project]:
            members.grant(admin, place, role, username=user.username)
        return user

    return make


@pytest.fixture
def sibling(project):
    return project.workspace.projects.create(name="sibling")


@pytest.fixture
def installation(tmp_path, server_programs):
    """An empty home with nothing running. Whatever the test starts in it is ended afterwards."""
    with Installation(tmp_path) as fresh:
        yield fresh


@pytest.fixture(scope="session")
def stack(tmp_path_factory, server_programs):
    """A real `hyperdrive up`, shared by the session: give your workflows names of their own, and break nothing."""
    with Installation(tmp_path_factory.mktemp("stack")) as shared:
        shared.seeded().up("--workers", 8, HYPERDRIVE_KILL_GRACE_SECONDS="1")
        yield shared


@pytest.fixture
def live(stack):
    return Live(stack)


@pytest.fixture(scope="session")
def s3_endpoint():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def bucket(s3_endpoint):
    return Bucket(s3_endpoint)
