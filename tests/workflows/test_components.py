import json

import pytest

from hyperdrive.errors import Conflict, Forbidden, Refused
from hyperdrive.workspaces.access import Role
from workflows import components, definitions, deploy, exporting, history, plans
from workflows.spec import bundle

LOAD = """\
kind: component
name: load
required_vars: [table]
defaults: {mode: full, parts: [a, b]}
required_connections: {source: sql}
jobs:
  - {name: count, kind: sql, connection: source, sql: "select count(*) as n from {{ table }}"}
  - name: copy
    needs: count
    condition: jobs.count.n > 0 and 'jobs.count.n' != ''
    for_each: "{{ parts }}"
    command: copy {{ table | upper }} {{ mode }} ${jobs.count.n}
"""
BOTH = """\
kind: component
name: both
required_vars: [since]
required_connections: {db: sql}
jobs:
  - {name: count, command: "echo {{ since }}"}
  - {name: one, component: load, needs: count, vars: {table: a, mode: "${jobs.count.x}"}, connections: {source: db}}
  - {name: two, component: load, needs: one, vars: {table: b}, connections: {source: db}}
"""
NIGHTLY = """\
name: nightly
jobs:
  - {name: count, command: "true"}
  - {name: all, component: both, needs: count, vars: {since: "${jobs.count.day}"}, connections: {db: dwh}}
  - {name: last, needs: all, command: "echo ${jobs.all.two.count.n}"}
"""
DWH = "{kind: connection, name: dwh, settings: {kind: sql, url: 'postgresql://db.invalid/x'}}"
TREE = {"load": LOAD, "both": BOTH, "nightly": NIGHTLY, "dwh": DWH}


@pytest.fixture
def deployed(admin, project):
    deploy.apply(admin, TREE)


def nightly(user):
    return definitions.find(user, "default/default/nightly")


def jobs(user):
    return {job.name: job for job in nightly(user).document.jobs}


def test_nested_components_become_jobs_that_name_their_own_siblings(admin, deployed):
    made = jobs(admin)
    assert {name: set(job.needs) for name, job in made.items()} == {
        "count": set(),
        "all.count": {"count"},
        "all.one.count": {"all.count"},
        "all.one.copy": {"all.one.count"},
        "all.one": {"all.one.copy"},
        "all.two.count": {"all.one"},
        "all.two.copy": {"all.two.count"},
        "all.two": {"all.two.copy"},
        "all": {"all.two"},
        "last": {"all"},
    }
    # Each of these three jobs is called count where it is written.
    assert made["all.count"].command == "echo ${jobs.count.day}"
    assert made["all.one.copy"].command == "copy A ${jobs.all.count.x} ${jobs.all.one.count.n}"
    assert made["all.two.copy"].condition == "jobs.all.two.count.n > 0 and 'jobs.count.n' != ''"
    assert (made["all.two.count"].connection, list(made["all.two.copy"].for_each.texts())) == ("dwh", ["a", "b"])


def test_a_use_may_stand_in_a_subflow_and_hands_its_condition_to_each_job(admin, project):
    pair = "{kind: component, name: pair, jobs: [{name: a, template: t}, {name: b, template: t, condition: '1 < 2'}]}"
    inner = '{name: p, component: pair, condition: "${dt} > 0"}'
    flow = f"{{name: nightly, jobs: [{{name: sub, kind: subflow, jobs: [{inner}]}}]}}"
    deploy.apply(admin, {"t": "{kind: template, name: t, job: {command: work}}", "pair": pair, "flow": flow})
    assert [(job.name, getattr(job, "command", ""), job.condition) for job in jobs(admin)["sub"].jobs] == [
        ("p.a", "work", "${dt} > 0"),
        ("p.b", "work", "(${dt} > 0) and (1 < 2)"),
        ("p", "", "${dt} > 0"),
    ]
    assert [template.name for template in nightly(admin).templates.all()] == ["t"]


def test_a_use_fails_though_a_job_of_its_own_has_cleared_up_after_the_failure(admin, project):
    inner = "{name: work, kind: noop}, {name: tidy, kind: noop, needs: work, when: all_done}"
    flow = "{name: nightly, jobs: [{name: use, component: c}]}"
    deploy.apply(admin, {"c": f"{{kind: component, name: c, jobs: [{inner}]}}", "flow": flow})
    assert jobs(admin)["use"].needs == ("use.work", "use.tidy")


def test_saving_a_component_rebuilds_its_users_but_gives_them_no_version(admin, project, deployed):
    before = nightly(admin).plan_id
    components.catalog.save(admin, project, LOAD.replace("mode: full", "mode: delta"))
    assert "B delta" in jobs(admin)["all.two.copy"].command
    assert "B full" in plans.load(before).jobs[-4].command
    assert {change.action for change in deploy.apply(admin, {"nightly": NIGHTLY})} == {"unchanged"}
    load = components.find(admin, "default/default/load")
    [change] = history.compare(*load.versions.order_by("number")).differences
    assert str(change) == "defaults.mode changed from full to delta"


def test_a_component_cannot_break_or_leave_its_users(admin, project, deployed):
    with pytest.raises(Refused, match=r"the workflow nightly .* requires the variable 'more'"):
        components.catalog.save(admin, project, LOAD.replace("[table]", "[table, more]"))
    loop = "{kind: component, name: load, jobs: [{name: again, component: both}]}"
    with pytest.raises(Refused, match="includes itself: load -> both -> load"):
        components.catalog.save(admin, project, loop)
    with pytest.raises(Refused, match="includes 'lod', which the project does not have; did you mean 'load'"):
        components.catalog.save(admin, project, BOTH.replace("component: load", "component: lod"))
    with pytest.raises(Conflict, match="used by nightly, the component both"):
        components.catalog.delete(admin, components.find(admin, "default/default/load"))
    with pytest.raises(Refused, match="includes 'load'"):
        deploy.apply(admin, {"both": BOTH}, prune=True)
    assert len(deploy.apply(admin, {"dwh": DWH}, prune=True)) == 4


def test_an_export_and_the_json_of_a_version_are_taken_back_unchanged(admin, project, deployed):
    exported = exporting.export(admin, "default/default/nightly")
    assert [change.action for change in deploy.apply(admin, {"all": exported})] == ["unchanged"] * 3
    for catalog, name in ((definitions.catalog, "nightly"), (components.catalog, "load")):
        written = history.written(catalog.find(admin, f"default/default/{name}").version)
        assert not catalog.save(admin, project, json.dumps(written)).changed


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (
            "nightly",
            "since:",
            "sinse:",
            r"nightly:4: jobs\[all\].vars: the component both requires the variable 'since'",
        ),
        ("nightly", "vars: {", "vars: {sinse: 1, ", "no such variable; did you mean 'since'"),
        ("nightly", ", connections: {db: dwh}", "", "requires the connection 'db'"),
        ("nightly", "needs: count,", "needs: count, retries: 1,", r"nightly:4: jobs\[all\].retries: unknown field"),
        ("nightly", "needs: all,", "needs: al,", r"nightly:5: jobs\[last\].needs\[0\]: there is no job 'al'"),
        ("load", "{{ mode }}", "{{ mod }}", r"load:12: jobs\[copy\].command: mod is in neither .* 'mode'"),
        ("load", "needs: count", "needs: cont", r"load:9: jobs\[copy\].needs\[0\]: there is no job 'cont'"),
        ("load", "needs: count", "retries: x", r"load:9: jobs\[copy\].retries: expected a whole number"),
        ("load", "{source: sql}", "{source: sqll}", "did you mean 'sql'"),
        ("both", "component: load", "component: both", "includes itself: both -> both"),
        (
            "both",
            "table: b",
            "table: '${nope}'",
            r"nightly:4: jobs\[all\]: in .*both.*:8: jobs\[two\]: in .*load.*:7: ",
        ),
    ],
)
def test_a_fault_is_told_with_its_file_and_line_with_or_without_a_server(admin, project, file, old, new, cause):
    tree = TREE | {file: TREE[file].replace(old, new)}
    with pytest.raises(Refused, match=cause):
        raise bundle.Invalid(bundle.check(bundle.load(tree)))
    with pytest.raises(Refused, match=cause):
        deploy.apply(admin, tree)


def test_only_a_server_can_tell_that_a_component_or_a_connection_is_missing(admin, project):
    assert bundle.check(bundle.load({"nightly": NIGHTLY})) == []
    with pytest.raises(Refused, match=r"^nightly:4: jobs\[all\].component: the project has no component 'both'$"):
        deploy.apply(admin, {"nightly": NIGHTLY})
    with pytest.raises(Refused, match="the project has no connection 'dwh'"):
        deploy.apply(admin, TREE | {"dwh": DWH.replace("dwh", "other")})
    with pytest.raises(Refused, match="'dwh' is of the kind http, not sql"):
        deploy.apply(
            admin, TREE | {"dwh": "{kind: connection, name: dwh, settings: {kind: http, url: 'http://a.invalid'}}"}
        )


def test_components_that_multiply_are_stopped_at_the_limit():
    level = "{{kind: component, name: c{0}, jobs: [{{name: a, component: c{1}}}, {{name: b, component: c{1}}}]}}"
    tree = {f"c{depth}": level.format(depth, depth + 1) for depth in range(18)}
    [problem] = bundle.check(bundle.load(tree | {"w": "{name: w, jobs: [{name: a, component: c0}]}"}))
    assert "components add at most 20,000 jobs" in problem.cause


def test_a_component_that_runs_commands_falls_under_the_os_user_rule(project, member):
    releaser = member(Role.RELEASER, project)
    components.catalog.save(releaser, project, "{kind: component, name: c, jobs: [{name: a, kind: noop}]}")
    for job in ("command: x", "kind: '{{ k }}'", "template: t"):
        with pytest.raises(Forbidden):
            text = f"{{kind: component, name: c, defaults: {{k: shell}}, jobs: [{{name: a, {job}}}]}}"
            components.catalog.save(releaser, project, text)


def test_an_outer_item_is_not_quietly_taken_for_that_of_the_components_own_for_each():
    def faults(variable, value):
        given = {"table": "t", variable: value}
        use = {"name": "u", "component": "load", "vars": given, "connections": {"source": "dwh"}}
        loop = {"name": "loop", "kind": "subflow", "for_each": ["a"], "params": {"outer": "${item}"}, "jobs": [use]}
        return bundle.check(bundle.load({"load": LOAD, "flow": json.dumps({"name": "flow", "jobs": [loop]})}))

    (fault,) = faults("table", "${item}")
    assert "job 'copy', ${item} would be that job's own item" in fault.cause
    assert faults("table", "${outer}") == []
