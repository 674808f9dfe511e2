import json

import pytest

from hyperdrive import sql
from runs import upkeep
from runs.engine import admission
from runs.models import Trigger
from sensors import due
from tests.support.kafka import Cluster
from workflows import definitions


@pytest.fixture
def define(transactional_db, admin, project):
    """Save a workflow with these sensors. No worker runs here, so its runs stay open until `finish`."""

    def save(*sensors, name="flow", user=admin, place=project, **fields):
        document = {"name": name, "sensors": sensors, "jobs": [{"name": "job", "command": "true"}], **fields}
        return definitions.save(user, place, json.dumps(document)).workflow

    return save


@pytest.fixture(scope="session")
def cluster():
    return Cluster()


def tick():
    """All that a scheduler would do right now."""
    upkeep.announce()
    while due.step():
        pass


def finish(run, status="succeeded"):
    with sql.transaction() as batch, admission.changing(batch, run.pk) as locked:
        locked.stop(status, "Ended by the test")
    tick()


def runs_of(workflow, **filters):
    return list(workflow.runs.filter(**filters).order_by("id"))


def triggers_of(workflow, **filters):
    sources = [sensor.source for sensor in workflow.sensors.all()]
    return list(Trigger.objects.filter(source__in=sources, **filters).order_by("id"))
