import pytest

from hyperdrive.workspaces.models import Project, Workspace


@pytest.fixture
def elsewhere(db):
    return Project.objects.create(workspace=Workspace.objects.create(name="faraway"), name="elsewhere")
