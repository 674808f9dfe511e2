"""The run's page."""

import re

import pytest

from runs import control
from workflows import definitions


@pytest.mark.parametrize(("url", "linked"), [("http://rm/cluster/app/application_1_7", True), ("javascript:x", False)])
def test_the_runs_page_shows_the_application_and_its_cause_above_the_trace(client, admin, project, url, linked):
    source = "name: w\njobs: [{name: a, kind: spark, sql: select 1}]"
    run = control.start(admin, definitions.save(admin, project, source).workflow).run
    shown = {
        "application_id": "application_1_7",
        "state": "ACCEPTED",
        "queue": "etl",
        "cause": "<b>root",
        "trace": "at A",
    }
    run.jobs.update(details=shown | {"url": url})
    client.force_login(admin)
    page = client.get(f"/runs/{run.pk}/?job=a").text
    assert re.search("application_1_7.*ACCEPTED.*in the queue etl.*&lt;b&gt;root.*at A", page, re.DOTALL)
    assert (f'href="{url}"' in page) == linked
