import json
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces import places
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import AuditEntry
from workflows import activation, definitions, exporting, history, plans
from workflows.models import Version, Workflow

SALES = """\
# Loads the day's sales.
name: sales
params: {zone: eu, a: "1"}
jobs:
  - {name: extract, kind: noop}  # first
  - {name: load, kind: noop, needs: [extract]}
"""
CHANGED = SALES.replace("needs: [extract]", "retries: 2")


@pytest.fixture
def sales(admin, project):
    return definitions.save(admin, project, SALES).workflow


def now(workflow):
    return Workflow.objects.get(pk=workflow.pk)


def test_a_save_makes_a_version_and_a_plan_and_leaves_the_old_ones_alone(admin, project, sales):
    saved = definitions.save(admin, project, CHANGED, "Retry")
    assert (saved.created, saved.changed, saved.version.number, saved.version.message) == (False, True, 2, "Retry")
    assert now(sales).document.jobs[1].retries == 2
    assert plans.load(sales.plan_id).jobs[1].retries == 0
    assert list(sales.document.params) == ["zone", "a"]
    assert [version.source for version in history.versions(admin, sales)] == [CHANGED, SALES]
    assert AuditEntry.objects.filter(action="workflow.release", target=sales.path, actor="admin").count() == 2


def test_the_same_document_in_other_words_makes_no_version(admin, project, sales):
    spelled_out = SALES.replace("zone: eu", "zone: {default: 'eu'}") + "overlap: queue\nactive: false\n"
    for text in (SALES, SALES.replace("\n", "\r\n"), spelled_out, json.dumps(history.written(sales.version))):
        assert not definitions.save(admin, project, text).changed
    assert definitions.save(admin, project, SALES.replace("# first", "# at first")).changed


def test_a_document_must_agree_with_where_it_is_put(admin, project):
    assert definitions.save(admin, project, '{"jobs": [{"name": 1, "kind": "noop"}]}', name="a").workflow.name == "a"
    with pytest.raises(Refused, match="line 2: name: must stay 'other'"):
        definitions.save(admin, project, SALES, name="other")
    with pytest.raises(Refused, match="being saved in default/default"):
        definitions.save(admin, project, SALES + "project: a/b")


def test_a_schedule_keeps_the_zone_that_it_was_saved_under(admin, project, settings):
    text = SALES + "sensors: [{kind: time, cron: 0 6 * * *}]"
    settings.DEFAULT_ZONE = "Europe/Prague"
    workflow = definitions.save(admin, project, text).workflow
    settings.DEFAULT_ZONE = "UTC"
    assert not definitions.save(admin, project, text).changed
    assert now(workflow).document.sensors[0].zone == "Europe/Prague"


def test_an_outsider_cannot_tell_a_workflow_from_a_missing_one(member, sibling, sales):
    outsider = member(Role.ADMIN, sibling)
    for path in (sales.path, "default/default/missing"):
        with pytest.raises(NotFound, match=f"^There is no workflow {path}, or you have no role on its project.$"):
            definitions.find(outsider, path)
    assert not definitions.visible(outsider).exists()
    for act in (
        lambda: history.versions(outsider, sales),
        lambda: exporting.export(outsider, sales.path),
        lambda: definitions.copy(outsider, sales, sibling, "mine"),
        lambda: definitions.move(outsider, sales, sibling),
        lambda: activation.pause(outsider, [sales]),
    ):
        with pytest.raises(NotFound):
            act()


def test_an_editor_drafts_and_a_releaser_releases(member, project, sales):
    editor, releaser = member(Role.EDITOR, project), member(Role.RELEASER, project)
    with pytest.raises(Forbidden):
        definitions.save(editor, project, CHANGED)
    definitions.save(editor, project, CHANGED, release=False)
    assert (now(sales).plan_id, now(sales).draft.number) == (sales.plan_id, 2)
    for act in (definitions.release, definitions.delete):
        with pytest.raises(Forbidden):
            act(editor, sales)
    with pytest.raises(history.Stale):
        definitions.release(releaser, sales, 1)
    live = definitions.release(releaser, sales, 2)
    assert (live.draft, live.version.author, live.version.released_by) == (None, editor.username, releaser.username)
    assert now(sales).document.jobs[1].retries == 2


def test_a_draft_outlasts_a_deploy_of_the_live_text_and_can_be_discarded(admin, project, sales):
    definitions.save(admin, project, CHANGED, release=False)
    assert not definitions.save(admin, project, SALES).changed
    assert now(sales).draft.number == 2
    assert definitions.discard(admin, sales).draft is None
    assert sales.versions.count() == 2


def test_a_first_draft_has_nothing_to_run(admin, project):
    workflow = definitions.save(admin, project, SALES, release=False).workflow
    assert (workflow.version, workflow.document.jobs) == (None, ())
    assert len(definitions.release(admin, workflow).document.jobs) == 2


def test_a_project_can_require_another_releaser(admin, member, project, sales):
    project = places.change_project(admin, project, separate_releaser=True)
    author, other = member(Role.RELEASER, project), member(Role.RELEASER, project)
    with pytest.raises(Forbidden, match="other than its author"):
        definitions.save(author, project, CHANGED)
    assert sales.versions.count() == 1
    definitions.save(author, project, CHANGED, release=False)
    assert definitions.save(other, project, CHANGED).version.author == author.username
    assert now(sales).version.number == 2


def test_commands_need_an_administrator_until_the_project_is_trusted(admin, member, project):
    editor, text = member(Role.EDITOR, project), "name: a\njobs: [{name: a, command: id}]"
    with pytest.raises(Forbidden, match="OS user"):
        definitions.save(editor, project, text, release=False)
    assert not Workflow.objects.exists()
    assert definitions.save(editor, places.change_project(admin, project, trusted=True), text, release=False).created


def test_a_stale_save_is_a_conflict_that_carries_the_diff(admin, project, sales):
    definitions.save(admin, project, CHANGED, base=1)
    with pytest.raises(history.Stale) as stale:
        definitions.save(admin, project, SALES + "owner: me", base=1)
    assert list(map(str, stale.value.diff.differences)) == [
        "job load: need removed: extract",
        "job load: retries added: 2",
    ]
    with pytest.raises(Conflict, match="already a workflow"):
        definitions.save(admin, project, CHANGED, base=0)


def test_of_several_saves_at_once_one_wins(transactional_db, admin, project, sales):
    outcomes = []

    def save(owner):
        try:
            outcomes.append(definitions.save(admin, project, f"{SALES}owner: {owner}", base=1).changed)
        except history.Stale:
            outcomes.append(False)
        connection.close()

    threads = [threading.Thread(target=save, args=[owner]) for owner in "abcd"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(outcomes) == [False, False, False, True]


def test_versions_are_compared_by_meaning(admin, project, sales):
    text = "name: sales\nparams: {zone: us}\ntags: [x]\njobs: [{name: load, kind: noop}, {name: new, command: x}]"
    diff = history.compare(sales.version, definitions.save(admin, project, text).version)
    assert list(map(str, diff.differences)) == [
        "parameter zone: default changed from eu to us",
        "parameter a removed",
        "job extract removed",
        "job load: need removed: extract",
        "job new added",
        "tag added: x",
    ]


def test_no_save_restore_or_deletion_lifts_a_pause(admin, project, sales):
    activation.pause(admin, [sales], "Incident")
    definitions.save(admin, project, CHANGED + "active: true")
    restored = definitions.restore(admin, sales, 1)
    assert (restored.version.number, restored.version.source, restored.workflow.plan_id) == (3, SALES, sales.plan_id)
    definitions.delete(admin, sales)
    assert definitions.save(admin, project, SALES).created
    assert (now(sales).active, now(sales).paused_by, now(sales).pause_reason) == (False, "admin", "Incident")


def test_a_pause_ends_by_itself_when_its_time_comes(admin, sales):
    until = timezone.now() + timedelta(hours=1)
    activation.pause(admin, [sales], until=until)
    assert (activation.resume_due(), now(sales).active) == (until, False)
    Workflow.objects.update(paused_until=timezone.now() - timedelta(seconds=1))
    assert (activation.resume_due(), now(sales).active) == (None, True)
    with pytest.raises(Refused, match="has passed"):
        activation.pause(admin, [sales], until=timezone.now())


def test_retiring_a_project_pauses_its_workflows_for_good(admin, project, sales):
    places.retire(admin, project)
    assert not now(sales).active
    with pytest.raises(Conflict, match="retired"):
        activation.resume(admin, [sales])


def test_a_deleted_workflow_keeps_its_history_and_comes_back(admin, sales):
    definitions.delete(admin, sales)
    with pytest.raises(NotFound):
        definitions.find(admin, sales.path)
    assert list(definitions.visible(admin, deleted=True)) == [sales]
    definitions.undelete(admin, definitions.find(admin, sales.path, deleted=True))
    assert definitions.find(admin, sales.path).version == sales.version


def test_a_copy_starts_paused_with_a_history_of_its_own(admin, sibling, sales):
    copy = definitions.copy(admin, sales, sibling, "no").workflow
    assert (copy.path, copy.active, copy.version.number) == ("default/sibling/no", False, 1)
    assert "# first" in copy.version.source
    with pytest.raises(Conflict, match="already"):
        definitions.copy(admin, sales, sibling, "no")


def test_a_move_takes_the_history_along(admin, project, sibling):
    workflow = definitions.save(admin, project, SALES + "project: default/default\n").workflow
    moved = definitions.move(admin, workflow, sibling, "revenue")
    assert (moved.pk, moved.document.name, moved.document.project) == (workflow.pk, "revenue", sibling.path)
    assert not definitions.save(admin, sibling, moved.head.source).changed
    assert not definitions.restore(admin, moved, 1).changed
    with pytest.raises(Conflict, match="already"):
        definitions.move(admin, definitions.save(admin, project, SALES).workflow, sibling, "revenue")


def test_the_admin_shows_problems_keeps_the_text_and_never_overwrites(admin, client, project, sales):
    client.force_login(admin)
    url = f"/admin/workflows/workflow/{sales.pk}/change/"
    assert "# first" in client.get(url).text
    page = client.post(url, {"source": SALES.replace("[extract]", "[extrct]"), "base": 1, "release": "on"}).text
    assert "line 6: jobs[load].needs[0]" in page and "[extrct]" in page
    assert client.post(url, {"source": CHANGED, "base": 1, "release": "on"}).status_code == 302
    assert "in the meantime" in client.post(url, {"source": SALES + "owner: me", "base": 1, "release": "on"}).text
    assert now(sales).version.source == CHANGED

    new = {"project": project.pk, "source": SALES.replace("sales", "new"), "base": 0}
    assert client.post("/admin/workflows/workflow/add/", new).status_code == 302
    assert definitions.find(admin, "default/default/new").version is None
    version = f"/admin/workflows/version/{sales.version_id}"
    assert "# first" in client.get(f"{version}/change/").text
    assert client.post(f"{version}/delete/", {"post": "yes"}).status_code == 403
    client.post(f"/admin/workflows/workflow/{sales.pk}/delete/", {"post": "yes"})
    assert now(sales).deleted_at and Version.objects.count() == 3


def test_the_admin_hides_other_projects(client, member, sibling, sales):
    client.force_login(member(Role.ADMIN, sibling))
    for page in ("workflow/", f"workflow/{sales.pk}/change/", "version/", f"version/{sales.version_id}/change/"):
        assert "sales" not in client.get(f"/admin/workflows/{page}", follow=True).text
