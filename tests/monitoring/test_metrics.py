import re

import yaml
from prometheus_client.parser import text_string_to_metric_families

from hyperdrive import usage
from hyperdrive.workspaces import places, tokens
from sensors.deadlines.models import Lateness


def scrape(client, user):
    answer = client.get("/metrics", headers={"Authorization": f"Bearer {tokens.issue(user, user, 'scraper')}"})
    assert answer["Content-Type"].startswith("text/plain; version=0.0.4")
    return {family.name: family.samples for family in text_string_to_metric_families(answer.text)}


def test_metrics_need_a_token_and_show_only_its_projects(bench, post, client, admin, project, member):
    odd = 'a "quoted" \\ name'
    workflow = bench.define(name=odd, notify={"failure": "a@example.com"})
    post.run(workflow)
    post.run(workflow, "broke")
    bench.start(workflow)
    Lateness.objects.create(workflow=workflow, kind="finish_by", told=True)
    client.force_login(admin)
    assert client.get("/metrics").status_code == 401

    found = scrape(client, admin)

    def values(name):
        return {tuple(sample.labels.values()): sample.value for sample in found[f"hyperdrive_{name}"]}

    assert values("processes") == {("scheduler",): 0, ("worker",): 1}
    assert values("runs") == values("jobs") == {(project.path, "queued"): 1}
    assert values("runs_finished_recently") == {(project.path, "succeeded"): 1, (project.path, "failed"): 1}
    assert values("late") == {("finish_by", project.path, odd): 1}
    assert values("notifications") == {(project.path, "pending"): 1}
    assert list(values("last_success_timestamp_seconds")) == [(project.path, odd)]

    other = scrape(client, member("viewer", places.create_project(admin, project.workspace, "other"), name="other"))
    assert other.keys() == found.keys() and project.path not in str(other)


def test_the_alert_rules_and_the_manual_name_only_metrics_that_exist(client, admin, servers):
    given = scrape(client, admin).keys()
    rules = yaml.safe_load((usage.ROOT / "deploy/alerts.yml").read_text())["groups"][0]["rules"]
    assert set() < {name for rule in rules for name in re.findall(r"hyperdrive_\w+", rule["expr"])} <= given
    assert set(re.findall(r"`(hyperdrive_\w+)`", (usage.ROOT / "docs/monitoring.md").read_text())) == given
