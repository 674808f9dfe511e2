"""Who is told of what."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from hyperdrive.errors import Forbidden, Refused
from hyperdrive.workspaces import places
from hyperdrive.workspaces.access import Role
from runs import upkeep
from runs.models import Outbox, Watch
from runs.notifications import control
from runs.notifications.models import Retry, Standing
from workflows import deploy, exporting, history, notification_rules

A, B, OPS = "a@example.com", "b@example.com", "ops@example.com"


def test_a_block_tells_of_retry_failure_recovery_and_success(bench, post):
    notify = {"failure": A, "retry": B, "recovery": A, "success": f"{A}; Bea <{B}>"}
    workflow = bench.define({"job": {"retries": 1}}, notify=notify)
    post.run(workflow, "broke")
    assert post.told() == [("retry", B), ("failure", A)]
    post.run(workflow)
    post.run(workflow)
    assert post.told()[2:] == [("recovery", A), ("success", B), ("success", A), ("success", B)]


def test_a_workflow_that_nobody_watches_leaves_nothing_to_announce(bench, post):
    post.rule(prefix="other")
    post.run(bench.define({"job": {"retries": 1}}), "broke", announce=False)
    assert [model.objects.count() for model in (Watch, Standing, Outbox, Retry)] == [0] * 4


def test_the_fact_is_stored_with_the_status_and_outlives_an_announcement_that_is_undone(bench, post):
    post.run(bench.define({"job": {"retries": 1}}, notify={"failure": A, "retry": A}), "broke", announce=False)
    assert (Outbox.objects.count(), Retry.objects.count()) == (1, 1)
    with transaction.atomic():
        upkeep.announce()
        transaction.set_rollback(True)
    assert post.told() == []
    post.announce()
    post.announce()
    assert post.told() == [("retry", A), ("failure", A)]


def test_a_rule_goes_by_a_literal_prefix_in_any_case_for_workflows_saved_before_or_after_it(bench, post):
    before = [bench.define(name=name) for name in ("A_B1", "axb1")]
    rule = post.rule(prefix="a_b", events=["Failed"])
    for workflow in (*before, bench.define(name="a_b2")):
        post.run(workflow, "broke")
        post.run(workflow)
    assert post.told("event", "workflow__name") == [("failure", "A_B1"), ("failure", "a_b2")]
    assert {row.name for row in notification_rules.watched(bench.user, rule)} == {"A_B1", "a_b2"}


def test_a_failure_soon_after_a_success_can_be_left_out(bench, post):
    workflow = bench.define()
    post.run(workflow)  # before anything watches it
    post.rule(min_since_success="1h")
    post.run(workflow, "broke")
    assert post.told() == []
    Standing.objects.update(succeeded_at=timezone.now() - timedelta(minutes=61))
    post.run(workflow, "broke")
    post.run(bench.define(name="never succeeded"), "broke")
    assert post.told() == [("failure", OPS)] * 2


def test_one_who_is_named_twice_is_told_once_and_a_rule_that_is_off_or_deleted_tells_nobody(bench, post):
    post.rule(to=[OPS.upper()])
    post.rule("off", to=[A], enabled=False)
    notification_rules.delete(bench.user, post.rule("deleted", to=[B]))
    post.run(bench.define(notify={"failure": OPS}), "broke")
    assert post.told() == [("failure", OPS)]


def test_a_rule_sees_only_what_its_owner_may_see_now(bench, post, member, admin, project):
    own = places.create_project(admin, project.workspace, "own")
    owner = member("releaser", own, name="owner")
    with pytest.raises(Refused, match="no project default/default, or you have no role"):
        post.rule(user=owner, project=own, projects=["default/default"])
    rule = post.rule(user=owner, project=own, projects="*")
    workflow = bench.define()
    post.run(workflow, "broke")
    assert post.told() == []
    assert not notification_rules.watched(admin, rule)

    grant = owner.memberships.create(workspace=project.workspace, project=project, role=Role.VIEWER)
    post.run(workflow, "broke")
    assert post.told() == [("failure", OPS)]
    (shown,) = control.as_seen(reader := member("viewer", project, name="reader"), list(control.visible(reader)))
    assert shown.source is None
    grant.delete()
    post.run(workflow, "broke")
    assert len(post.told()) == 1

    owner.delete()
    member("admin", project.workspace, name="owner")  # somebody else
    post.run(workflow, "broke")
    assert len(post.told()) == 1
    assert notification_rules.is_orphan(rule)


def test_a_rule_is_flagged_when_its_owner_loses_only_the_project_that_it_watches(post, member, admin, project):
    own = places.create_project(admin, project.workspace, "own")
    owner = member("admin", own, project, name="owner")
    rule = post.rule(user=owner, project=own, projects=project.path)
    assert not notification_rules.is_orphan(rule)
    owner.memberships.filter(project=project).delete()
    assert notification_rules.is_orphan(rule)


def test_a_mute_records_what_it_holds_back_and_ends_by_itself(bench, post, member, admin, project):
    workflow, rule = bench.define(notify={"failure": A}), post.rule()
    soon = timezone.now() + timedelta(hours=1)
    with pytest.raises(Forbidden):
        control.mute(member("viewer", project, name="viewer"), workflow, soon)
    with pytest.raises(Refused, match="has passed"):
        control.mute(admin, workflow, timezone.now())
    control.mute(admin, rule, soon)
    post.run(workflow, "broke")
    mute = control.mute(admin, workflow, soon)
    post.run(workflow, "broke")
    type(mute).objects.update(until=timezone.now())
    post.run(workflow, "broke")
    assert [state for (state,) in post.told("state")] == ["pending", "muted", "muted", "muted", "pending", "pending"]


@pytest.mark.parametrize(
    ("recipient", "cause"),
    [
        ("ops.example.com", "neither an e-mail address nor a webhook"),
        ("a@example.com\nBcc: b@example.com", "is not an e-mail address"),
        ("https://hooks.invalid/never-shown", "save it as a connection"),
    ],
)
def test_a_recipient_that_could_never_be_reached_is_refused_at_the_save(bench, post, recipient, cause):
    for save in (lambda: bench.define(notify={"failure": [recipient]}), lambda: post.rule(to=[recipient])):
        with pytest.raises(Refused, match=cause) as refusal:
            save()
        assert "never-shown" not in str(refusal.value)


def test_rules_are_deployed_exported_compared_restored_and_pruned(admin, project):
    def apply(text, **options):
        return [(change.kind, change.action) for change in deploy.apply(admin, {"f": text}, project, **options)]

    assert apply(f"kind: rule\nname: r\nto: {A}\n") == [("rule", "created")]
    assert apply(f"kind: rule\nname: r\nto: [{A}]\nevents: [failed, late]\n") == [("rule", "unchanged")]
    assert apply(f"kind: rule\nname: r\nto: [{A}]\nprefix: x\n") == [("rule", "changed")]
    assert apply(exporting.export(admin, project.path)) == [("rule", "unchanged")]
    rule = notification_rules.find(admin, "default/default/r")
    diff = history.compare(history.find(admin, rule, 1), rule.version)
    assert [str(each) for each in diff.differences] == ["prefix added: x"]
    assert notification_rules.catalog.restore(admin, rule, 1).definition.document.prefix == ""
    assert ("rule", "deleted") in apply("name: w\njobs: [{name: a, kind: noop}]", prune=True)
