import json

import pytest

from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces import places, variables
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import AuditEntry
from workflows import activation, definitions, deploy, exporting, history, job_templates
from workflows.models import Version, Workflow

TEMPLATE = """\
kind: template
name: careful
job: {command: load, retries: 3, env: {A: a, B: b}}
"""
SALES = """\
# Loads the day's sales.
name: sales
vars: {bucket: dev, tries: 1}
jobs:
  - {name: load, template: careful, retries: 0, env: {B: "{{ bucket }}"}}  # first
  - name: tell
    pool: db
    retries: "{{ tries }}"
    command: docker ps --format '{{.Names}}'
"""
OTHERS = """\
{kind: pool, name: db, slots: 2}
---
{kind: variable, name: region, value: 010}
---
kind: connection
name: mail
settings: {kind: smtp, host: mail.example.com, username: me, password: "${secrets.mail}"}
"""
TREE = {"sales.yaml": SALES, "template.yaml": TEMPLATE, "others.yaml": OTHERS}
SMALL = "name: small\njobs: [{name: a, kind: noop}]\n"


def actions(changes):
    return {change.path.rpartition("/")[2]: change.action for change in changes}


def job(admin, name="load"):
    return job_templates.resolved(definitions.find(admin, "default/default/sales"), name)


@pytest.fixture
def deployed(admin, project):
    return deploy.apply(admin, TREE, commit="abc123")


def test_a_tree_is_deployed_in_the_order_that_it_relies_on(admin, project, deployed):
    assert list(actions(deployed).items()) == [
        (name, "created") for name in ("region", "mail", "db", "careful", "sales")
    ]
    assert job(admin) == {
        "name": "load",
        "kind": "shell",
        "template": "careful",
        "command": "load",
        "env": {"A": "a", "B": "dev"},
    }
    assert variables.for_project(project.pk) == {"region": "010"}
    assert {version.commit for version in Version.objects.all()} == {"abc123"}
    assert set(actions(deploy.apply(admin, TREE)).values()) == {"unchanged"}


def test_a_values_file_sets_vars_and_cannot_change_the_shape(admin, deployed):
    deploy.apply(admin, TREE, values="bucket: 'x}, command: {{ tries }}'\ntries: 4\nunused: 1")
    assert job(admin)["env"]["B"] == "x}, command: {{ tries }}"
    assert (job(admin, "tell")["retries"], job(admin, "tell")["command"]) == (4, "docker ps --format '{{.Names}}'")
    exported = exporting.export(admin, "default/default/sales")
    assert "# first" in exported
    assert actions(deploy.apply(admin, {"f": exported})) == {"careful": "unchanged", "sales": "unchanged"}
    with pytest.raises(Refused, match="did you mean 'bucket'"):
        deploy.apply(admin, TREE, values="bukcet: prod")
    with pytest.raises(Refused, match=r"f:3: vars.bucket: has no value"):
        deploy.apply(admin, {"f": SALES.replace("dev", "~")})


def test_one_fault_saves_nothing_and_all_are_reported(admin, project):
    bad = {
        "a.yaml": SMALL.replace("noop", "noop, pool: missing"),
        "b.yaml": "name: b\njobs: [{name: a, template: carful}]",
    }
    with pytest.raises(Refused, match=r"a.yaml:1: .*no pool 'missing'\nb.yaml:2: .*did you mean 'careful'"):
        deploy.apply(admin, TREE | bad)
    assert not (Workflow.objects.exists() or variables.for_project(project.pk) or project.workspace.pools.exists())


def test_a_dry_run_shows_the_diff_and_leaves_no_trace(admin, deployed):
    entries = AuditEntry.objects.count()
    tree = TREE | {"sales.yaml": SALES.replace("retries: 0", "retries: 1"), "others.yaml": OTHERS.replace("2}", "5}")}
    pool, workflow = (change.diff for change in deploy.apply(admin, tree, dry_run=True) if change.diff)
    assert list(map(str, pool.differences + workflow.differences)) == [
        "slots changed from 2 to 5",
        "job load: retries changed from 0 to 1",
    ]
    assert "+   - {name: load, template: careful, retries: 1" in workflow.text
    assert (Version.objects.count(), AuditEntry.objects.count()) == (2, entries)


def test_an_export_is_taken_back_unchanged_here_and_whole_elsewhere(admin, project, sibling, deployed):
    paused = definitions.save(admin, project, json.dumps({"name": 1, "jobs": [{"name": "é", "command": "a\nb\n\n"}]}))
    activation.pause(admin, [paused.workflow])
    text = exporting.export(admin, project.path, everything=True)
    assert set(actions(deploy.apply(admin, {"f": text})).values()) == {"unchanged"}
    assert exporting.export(admin, project.path, everything=True) == text

    assert actions(deploy.apply(admin, {"f": text}, sibling)).keys() == {"region", "mail", "careful", "sales", "1"}
    assert exporting.export(admin, sibling.path, everything=True) == text.replace(project.path, sibling.path)


def test_a_large_workflow_is_saved_and_exported(admin, project):
    jobs = [{"name": f"j{i}", "needs": [f"j{i - 1}"] * bool(i), "command": "true"} for i in range(10_000)]
    workflow = definitions.save(admin, project, json.dumps({"name": "long", "jobs": jobs})).workflow
    assert len(workflow.document.jobs) == 10_000
    assert actions(deploy.apply(admin, {"f": exporting.export(admin, workflow.path)})) == {"long": "unchanged"}


def test_pruning_deletes_what_the_files_lack_in_their_projects_only(admin, project, sibling, deployed):
    deploy.apply(admin, {"f": SMALL}, sibling)
    pruned = deploy.apply(admin, {"f": SMALL}, prune=True)
    assert actions(pruned) == {"small": "created", "sales": "deleted", "careful": "deleted"}
    assert definitions.visible(admin).count() == 2
    places.change_project(admin, project, managed_from_git=True)
    pruned = deploy.apply(admin, {"f": SMALL}, prune=True)
    assert actions(pruned) == {"small": "unchanged", "region": "deleted", "mail": "deleted"}
    with pytest.raises(Refused, match="no document"):
        deploy.apply(admin, {"f": ""}, project.path, prune=True)


def test_a_project_managed_from_git_takes_only_deploys_and_pauses(admin, project, deployed):
    project = places.change_project(admin, project, managed_from_git=True)
    sales = definitions.find(admin, "default/default/sales")
    for edit in (
        lambda: definitions.save(admin, project, SMALL),
        lambda: definitions.delete(admin, sales),
        lambda: definitions.restore(admin, sales, 1),
        lambda: definitions.move(admin, sales, project, "other"),
        lambda: job_templates.save(admin, project, TEMPLATE),
    ):
        with pytest.raises(Conflict, match="managed from git"):
            edit()
    assert activation.pause(admin, [sales]) == [sales]
    assert actions(deploy.apply(admin, {"f": SMALL})) == {"small": "created"}


def test_a_deploy_that_only_deletes_is_recorded_with_its_commit(admin, project, deployed):
    deploy.apply(admin, {"f": SMALL}, commit="one")
    for label in "two", "changes nothing":
        deploy.apply(admin, {"f": SMALL}, prune=True, commit=label)
    entry = AuditEntry.objects.filter(action="deploy.apply").latest("pk")
    assert (entry.project, entry.detail) == (project, {"commit": "two", "deleted": 2})


def test_a_draft_from_git_is_released_or_discarded_by_a_second_person(admin, member, project):
    project = places.change_project(admin, project, managed_from_git=True, separate_releaser=True)
    author, reviewer = member(Role.RELEASER, project), member(Role.RELEASER, project.workspace)
    deploy.apply(author, {"f": SMALL}, release=False)
    small = definitions.find(admin, "default/default/small")
    with pytest.raises(Forbidden, match="other than its author"):
        definitions.release(author, small)
    assert definitions.release(reviewer, small, 1).version.number == 1
    deploy.apply(author, {"f": SMALL + "description: Unwanted"}, release=False)
    assert definitions.discard(reviewer, small).head.number == 1


def test_a_deploy_needs_the_rights_in_each_project(member, project, sibling):
    editor = member(Role.EDITOR, project)
    with pytest.raises(Forbidden, match=r"f:1: .*releaser"):
        deploy.apply(editor, {"f": SMALL})
    with pytest.raises(NotFound, match="f:3: project: There is no project default/sibling"):
        deploy.apply(editor, {"f": SMALL + "project: default/sibling"}, release=False)
    with pytest.raises(Refused, match="not WORKSPACE/PROJECT"):
        deploy.apply(editor, {"f": SMALL + "project: default"}, release=False)
    assert actions(deploy.apply(editor, {"f": SMALL}, release=False)) == {"small": "created"}


def test_saving_a_template_rebuilds_the_plans_of_its_users(admin, project, deployed):
    template = job_templates.save(admin, project, TEMPLATE.replace("load", "reload")).definition
    [sales] = definitions.users(admin, template)
    assert (job(admin)["command"], sales.version.number) == ("reload", 1)
    assert not definitions.save(admin, project, json.dumps(history.written(sales.version))).changed
    job_templates.restore(admin, template, 1)
    assert job(admin)["command"] == "load"


def test_a_template_cannot_break_or_leave_its_users(admin, project, deployed):
    needy = TEMPLATE.replace("A: a", "A: '${region}'")
    with pytest.raises(Refused, match=r"the workflow sales .*\$\{region\} is not a parameter"):
        job_templates.save(admin, project, needy)
    template = job_templates.find(admin, "default/default/careful")
    with pytest.raises(Conflict, match="used by sales"):
        job_templates.delete(admin, template)
    deploy.apply(admin, {"t": needy, "s": SALES + "params: {region: eu}"})
    definitions.delete(admin, definitions.find(admin, "default/default/sales"))
    job_templates.delete(admin, template)


def test_a_template_of_commands_falls_under_the_os_user_rule(member, project):
    with pytest.raises(Forbidden, match="OS user"):
        job_templates.save(member(Role.RELEASER, project), project, TEMPLATE)


def test_one_person_drafts_a_tree_and_another_releases_it(admin, member, project):
    places.change_project(admin, project, separate_releaser=True, trusted=True)
    author, releaser = member(Role.EDITOR, project), member(Role.RELEASER, project.workspace)
    assert actions(deploy.apply(author, TREE, release=False)) == {"careful": "created", "sales": "created"}
    with pytest.raises(Refused, match="no template 'careful'"):
        definitions.release(releaser, definitions.find(releaser, "default/default/sales"))
    deploy.apply(releaser, TREE)
    assert set(Version.objects.values_list("author", "released_by")) == {(author.username, releaser.username)}
    assert job(admin)["command"] == "load"


def test_finding_by_path_gives_what_the_orm_would(admin, django_assert_num_queries, deployed):
    for catalog, name in ((definitions, "sales"), (job_templates, "careful")):
        found, expected = catalog.find(admin, f"default/default/{name}"), catalog.visible(admin).get()
        with django_assert_num_queries(0):
            for row in (lambda row: row, lambda row: row.project, lambda row: row.project.workspace):
                assert vars(row(found)) | {"_state": None} == vars(row(expected)) | {"_state": None}


def test_a_large_deploy_asks_for_little_more_than_a_small_one(admin, project, django_assert_max_num_queries):
    template = "{kind: template, name: t, job: {kind: noop}}"
    component = "{kind: component, name: c, jobs: [{name: a, template: t}]}"
    uses = "jobs: [{name: a, template: t}, {name: b, component: c}]"
    count = deploy.HELD_AT_ONCE + 1
    files = {"all": "\n---\n".join([template, component, *(f"name: w{number}\n{uses}" for number in range(count))])}
    with django_assert_max_num_queries(40):
        deploy.apply(admin, files)
    assert {change.action for change in deploy.apply(admin, files)} == {"unchanged"}
    assert Workflow.objects.filter(templates__name="t", components__name="c", version__number=1).count() == count
