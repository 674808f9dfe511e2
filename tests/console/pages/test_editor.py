import json

import pytest

from console.editor import schema
from hyperdrive.workspaces import places
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from runs.models import Run
from workflows import job_templates
from workflows.models import Workflow
from workflows.spec.jobs import KINDS

NEW, EDIT = "/workflows/new/", "/workflows/default/default/sales/edit/"
SOURCE = "name: sales\njobs:\n  - {name: only, kind: noop}\n"


def ask(client, path, action, source="", status=200, base=1, **more):
    fields = {"action": action, "project": "default/default", "source": source, "base": base, **more}
    response = client.post(path, fields)
    assert response.status_code == status, response.text
    return response.json()


@pytest.mark.parametrize("kind", ["template", "component", "rule"])
def test_a_starter_is_released_as_it_is(client, project, kind):
    starter = client.get(f"/{kind}s/new/").context["facts"]["source"]
    assert "Release" in ask(client, f"/{kind}s/new/", "review", starter)["dialog"]
    page = client.get(ask(client, f"/{kind}s/new/", "save", starter, release="")["go"])
    assert page.context["definition"].version.source == starter


def test_every_kind_of_job_reaches_the_palette_with_all_its_fields():
    facts = schema.of("workflow")
    for kind, job in KINDS.items():
        fields = facts["schema"]["$defs"][facts["jobs"][kind].rpartition("/")[2]]["properties"]
        assert fields.keys() == {field.alias or name for name, field in job.model_fields.items()}


def test_a_problem_names_its_field_and_its_line(client, project):
    wrong = SOURCE + "  - {name: next, needs: [onyl]}\nparams: {n: {type: integer, default: x}}\n"
    found = {tuple(problem["at"]): problem["line"] for problem in ask(client, NEW, "check", wrong)["problems"]}
    assert found == {("jobs", 1, "needs", 0): 4, ("jobs", 1, "command"): 4, ("params", "n", "default"): 5}
    ask(client, NEW, "save", wrong, 422)
    assert not Workflow.objects.exists()


@pytest.mark.parametrize("source", ["", "[", "- a", "name: \0", 'name: "\\0"', "name: [a]\njobs: 3\nsensors: [3, {}]"])
def test_a_text_that_is_no_document_is_a_problem_and_no_error(client, define, source):
    define()
    for path in NEW, EDIT:
        assert ask(client, path, "check", source)["problems"]
        assert ask(client, path, "debug", source, 422)["refusal"]
    assert ask(client, EDIT, "merge", source)["pieces"]


def test_a_new_workflow_never_replaces_one_of_its_name(client, define):
    define()
    assert ask(client, NEW, "check", SOURCE)["problems"][0]["at"] == ["name"]
    ask(client, NEW, "save", SOURCE, 409)
    assert Workflow.objects.get().versions.count() == 1


def test_each_sensor_is_previewed_while_others_are_wrong(client, project):
    client.post("/sensors/calendars/new/", {"project": project.path, "name": "once", "days": "dates: 2090-05-06"})
    sensors = "[{kind: time, cron: daily at 7, calendar: once}, {kind: time, cron: '* 25 * * *'}, {kind: recurring}]"
    timed, wrong, recurring = ask(client, NEW, "check", f"sensors: {sensors}")["previews"]
    assert "Sat 2090-05-06 07:00:00 UTC" in timed["fires"]
    assert wrong is None
    assert recurring["words"]


def test_what_a_sensor_matches_now_is_shown_as_text(client, project, tmp_path):
    (tmp_path / "<b>.csv").touch()
    source = f"sensors: [{{kind: recurring}}, {{kind: file, path: '{tmp_path}'}}]"
    assert [each["sampled"] for each in ask(client, NEW, "check", source)["previews"]] == [False, True]
    assert "/&lt;b&gt;.csv" in ask(client, NEW, "sample", source, at=1)["html"]
    for at in (0, 2):
        ask(client, NEW, "sample", source, 422, at=at)


def test_a_save_over_someone_elses_is_refused_until_it_is_merged(client, define):
    mine = define().version.source + "  - {name: mine, kind: noop}\n"
    define(more="  - {name: theirs, kind: noop}  # keep\n")
    assert ask(client, EDIT, "check", mine)["newer"] == {"number": 2, "author": "admin"}
    assert ask(client, EDIT, "save", mine, 409)["stale"]
    merged = ask(client, EDIT, "merge", mine)
    ask(client, EDIT, "save", "".join(merged["pieces"]), base=merged["base"])
    assert Workflow.objects.get().draft.source.endswith("theirs, kind: noop}  # keep\n  - {name: mine, kind: noop}\n")


def test_places_are_shared_and_make_no_version(client, define):
    source = define().version.source
    for moved in {"first": [1, 2], "second": [3, 4], "gone": [0, 0]}, {"second": [5, 6]}:
        ask(client, EDIT, "save", source, places=json.dumps(moved))
    ask(client, EDIT, "save", source, 422, places='{"first": [1, "x"]}')
    assert client.get(EDIT).context["facts"]["places"] == {"first": [1, 2], "second": [5, 6]}
    assert Workflow.objects.get().versions.count() == 1


def test_a_review_shows_the_difference_from_the_live_version_and_saves_nothing(client, define):
    live = define().version.source
    assert "nothing to release" in ask(client, EDIT, "review", live, 409)["refusal"]
    dialog = ask(client, EDIT, "review", SOURCE + "sensors: [{kind: time, cron: daily at 7}]\n")["dialog"]
    assert all(part in dialog for part in ("job only", "job first", "From now on it is started by"))
    assert Workflow.objects.get().versions.count() == 1


def test_an_editor_neither_releases_nor_debugs(client_as, define):
    define()
    editor = client_as(Role.EDITOR)
    assert not editor.get(EDIT).context["facts"]["may_release"]
    for action in "review", "debug", "options":
        ask(editor, EDIT, action, SOURCE, 403)
    ask(editor, EDIT, "save", SOURCE, 403, release="")
    ask(client_as(Role.OPERATOR), EDIT, "check", SOURCE, 403)
    ask(client_as(None), NEW, "project", status=404)
    assert not Run.objects.exists()


def test_a_debug_run_needs_the_host_access_that_releasing_would(client_as, admin, project):
    releaser = client_as(Role.RELEASER)
    nested = "name: a\njobs: [{name: outer, kind: subflow, jobs: [{name: inner, command: id}]}]"
    assert "Only an administrator" in ask(releaser, NEW, "check", nested)["problems"][0]["cause"]
    ask(releaser, NEW, "debug", nested, 403)
    places.change_project(admin, project, trusted=True)
    assert Run.objects.get(pk=ask(releaser, NEW, "debug", nested)["run"]).workflow is None


def test_where_two_must_agree_nobody_debugs_their_own_text(client, client_as, admin, project, define):
    define()
    places.change_project(admin, project, separate_releaser=True)
    ask(client, EDIT, "debug", SOURCE, 403)
    ask(client, EDIT, "save", SOURCE)
    ask(client, EDIT, "debug", SOURCE, 403)
    ask(client, EDIT, "review", SOURCE, 403)
    other = client_as(Role.RELEASER)
    ask(other, EDIT, "debug", SOURCE + "owner: me\n", 403)
    assert ask(other, EDIT, "debug", SOURCE)["run"]


def test_a_debug_run_takes_no_template_that_awaits_release(client, admin, project):
    job_templates.save(admin, project, "{kind: template, name: new, job: {command: id}}", release=False)
    assert "no template" in ask(client, NEW, "debug", "name: a\njobs: [{name: a, template: new}]", 422)["refusal"]


def test_a_debug_run_is_refused_where_no_run_could_go_on(client, project):
    assert "no pool" in ask(client, NEW, "debug", SOURCE.replace("noop", "noop, pool: db"), 422)["refusal"]
    Project.objects.update(shadow=True)
    assert "in shadow" in ask(client, NEW, "debug", SOURCE, 409)["refusal"]


def test_a_debug_run_gets_its_values_and_can_be_stopped(client, client_as, project):
    source = "name: a\nparams: {n: {type: integer}}\njobs: [{name: a, kind: wait, duration: 1h}]"
    assert 'name="param:n"' in ask(client, NEW, "options", source)["dialog"]
    for wrong in {}, {"param:n": "x"}, {"param:n": 1, "event": "{"}, {"param:n": 1, "event": '{"a": "\\u0000"}'}:
        ask(client, NEW, "debug", source, 422, **wrong)
    given = {"param:n": "7", "at": "2024-02-03", "event": '{"id": 1}'}
    run = Run.objects.get(pk=ask(client, NEW, "debug", source, **given)["run"])
    assert (run.params, run.logical_time.day, run.event) == ({"n": 7}, 3, {"id": 1})
    ask(client, NEW, "stop", run=run.pk)
    assert ask(client, NEW, "watch", run=run.pk)["statuses"] == [["a", "cancelled"]]
