import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import AuditEntry
from runs import control, filters
from runs.engine import graph
from runs.functions import library as functions
from runs.functions import using
from workbench.scripts import library, promoting, running, variables
from workbench.scripts.running import Draft
from workflows import definitions
from workflows.spec import parsing
from workflows.spec.jobs import SparkJob

QUERY = Draft("SELECT 1", "sql", "warehouse")
REDACT = {"name": "Redact", "kind": "python", "code": "def redact(text): return 'shared'"}


def paths(user, project, search=""):
    return [(script.path, script.shared) for script in library.visible(user, project, search)]


def test_a_folder_moves_is_shared_and_is_deleted_with_all_that_is_in_it(member, project):
    ann, bob = member(Role.RELEASER, name="ann"), member(Role.RELEASER, name="bob")
    library.create(ann, project, " a / b/q.sql", "select 'needle'", shared=False)
    library.create(ann, project, "ab.sh", shared=False)
    assert (paths(ann, project, "NEEDLE"), paths(bob, project)) == ([("a/b/q.sql", False)], [])
    folder = library.visible(ann, project).get(path="a")
    assert [each.path for each in library.children(library.visible(ann, project), folder)] == ["a/b"]
    library.move(ann, folder, "team/x", shared=True)
    assert [path for path, _ in paths(bob, project)] == ["team", "team/x", "team/x/b", "team/x/b/q.sql"]
    library.delete(bob, library.visible(bob, project).get(path="team"))
    assert paths(ann, project) == [("ab.sh", False)]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("q.sql", "already exists"), ("q.sql/a", "not a folder"), ("a/b", "into itself"), ("../a", "cannot be a name")],
)
def test_a_move_that_would_lose_something_is_refused(admin, project, path, cause):
    library.create(admin, project, "q.sql", shared=False)
    with pytest.raises(Refused, match=cause):
        library.move(admin, library.create(admin, project, "a", None, shared=False), path, shared=False)
    assert paths(admin, project) == [("a", False), ("q.sql", False)]


def test_a_save_over_someone_elses_is_refused(member, project):
    ann, bob = member(Role.RELEASER, name="ann"), member(Role.RELEASER, name="bob")
    script = library.create(ann, project, "q.sql", shared=True)
    library.save(bob, script, "bob's", "sql", "", revision=1)
    with pytest.raises(Conflict, match=r"bob has saved q\.sql"):
        library.save(ann, script, "ann's", "sql", "", revision=1)


def test_a_private_script_and_its_run_stay_private(member, project, client):
    ann, boss = member(Role.RELEASER, name="ann"), member(Role.ADMIN, name="boss")
    variables.replace(ann, "who=hidden-value")
    script = library.create(ann, project, "hidden-name.sql", shared=False)
    run = running.start(ann, script, Draft("SELECT ${who}", "sql", "warehouse"))
    assert (filters.page(ann, filters.RunFilter()).items, filters.page(boss, filters.RunFilter()).items) == ([run], [])
    for find, key in ((control.find, run.pk), (library.find, script.pk)):
        with pytest.raises(NotFound):
            find(boss, key)
    assert "hidden" not in str(list(AuditEntry.objects.values()))
    client.force_login(boss)
    for page in ("/", "/runs/", f"/search/?q={run.pk}"):
        assert f"/runs/{run.pk}/" not in client.get(page, follow=True).text

    script = library.move(ann, script, script.path, shared=True)
    later = running.start(ann, script, QUERY)
    assert (running.history(boss, script), running.history(ann, script)) == ([later], [later, run])


def test_a_private_run_does_not_pass_to_a_later_account_of_the_same_name(member, admin, project):
    ann = member(Role.RELEASER, name="ann")
    run = running.start(ann, library.create(ann, project, "q.sql", shared=False), QUERY)
    ann.delete()
    namesake = member(Role.RELEASER, name="ann")
    assert filters.page(namesake, filters.RunFilter()).items == []
    with pytest.raises(NotFound):
        control.find(namesake, run.pk)
    assert control.find(admin, run.pk) == run


def test_running_takes_what_releasing_takes(member, project):
    editor, releaser = member(Role.EDITOR, name="editor"), member(Role.RELEASER, name="releaser")
    script = library.create(editor, project, "q.sql", shared=True)
    with pytest.raises(Forbidden, match="releaser role"):
        running.start(editor, script, QUERY)
    with pytest.raises(Forbidden, match="Only an administrator"):
        running.start(releaser, script, Draft("id", "shell"))
    with pytest.raises(Forbidden, match="Only an administrator"):
        functions.save(releaser, project, REDACT, shared=False)
    project.separate_releaser = True
    with pytest.raises(Forbidden, match="author's word alone"):
        running.start(releaser, script, QUERY)


def test_a_selection_runs_with_the_variables_that_it_names(admin, project):
    variables.replace(admin, "day = personal\r\nregion=eu\n\nunused=x")
    text = "--@set day=20270131\nDROP TABLE t;\nSELECT ${day}, ${region}"
    script = library.create(admin, project, "q.sql", shared=False)
    run = running.start(admin, script, Draft(text, "sql", "warehouse", "SELECT ${day}, ${region}"))
    assert (run.params, running.source(run)) == ({"day": "20270131", "region": "eu"}, "SELECT ${day}, ${region}")
    with pytest.raises(Refused, match=r"^Cannot run: \$\{dya\} is not a parameter"):
        running.start(admin, script, Draft("SELECT ${dya}", "sql", "warehouse"))


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("a.hql", "show tables", "sql"),
        ("a.sparksql", "select 1", "spark"),
        ("a.py", "spark.range(1).show()", "spark"),
        ("a.scala", "println(1)", "spark"),
        ("a.PY", "print('{{ 🐎')", "python"),
        ("a.sh", "true", "shell"),
    ],
)
def test_each_language_becomes_its_kind_of_job(admin, project, name, text, kind):
    script = library.create(admin, project, name, text, shared=False)
    run = running.start(admin, script, Draft(text, script.language, "hive" * (kind == "sql")))
    assert (graph.load(run.plan_id).nodes["script"].job.kind, running.source(run)) == (kind, text)


@pytest.mark.parametrize(
    "jobs",
    [
        "jobs:\n  - name: first  # kept\n    command: |\n      true\n",
        "jobs:\n- {name: first, kind: noop}  # kept\ntimeout: 1h\n",
        "jobs:\n  - {name: first, kind: noop}  # kept",
        "jobs: [{name: first, kind: noop}]\n",
    ],
)
def test_a_script_joins_a_workflows_draft(admin, project, jobs):
    definitions.save(admin, project, f"name: w\nparams: {{day: theirs}}\n{jobs}")
    text = "--@set day=mine\n--@set n=2\n\n  SELECT ${day}, ${n}\n"
    workflow = promoting.add(admin, project, Draft(text, "sql", "warehouse"), "w", "query", ["first"])
    data = parsing.parse_one(workflow.draft.source).data
    assert data["jobs"][1] == {
        "name": "query",
        "needs": ["first"],
        "kind": "sql",
        "connection": "warehouse",
        "sql": text,
    }
    assert (data["params"], "# kept" in workflow.draft.source) == ({"day": "theirs", "n": "2"}, "# kept" in jobs)
    assert promoting.add(admin, project, QUERY, "new", "query", []).version is None


def test_uploads_are_taken_all_or_none(admin, project, client):
    def upload(*files):
        files = [SimpleUploadedFile(name, content) for name, content in files]
        return client.post(f"/workbench/projects/{project.path}/upload/", {"path": "in", "files": files})

    client.force_login(admin)
    assert "b.sql is not UTF-8" in upload(("a.sql", b"a"), ("b.sql", b"\xff")).text
    assert upload(("a.hql", b"\xef\xbb\xbfselect\r\n1")).status_code == 302
    script = library.visible(admin, project).get(path="in/a.hql")
    answer = client.get(f"/workbench/scripts/{script.pk}/download/")
    assert (len(paths(admin, project)), script.language, b"".join(answer)) == (2, "hive", b"select\n1")


def test_a_private_function_serves_only_its_owners_scripts(admin, member, project):
    project.trusted = True
    project.save()
    ann = member(Role.RELEASER, name="ann")
    shared, own = (functions.save(ann, project, REDACT, shared=shared) for shared in (True, False))
    functions.save(ann, project, {"name": "unnamed", "kind": "hive", "jar": "/a.jar", "class_name": "A"}, shared=True)
    script, job = library.create(ann, project, "q", shared=True), SparkJob(name="a", sql="SELECT REDACT(a) FROM t")
    scheduled = control.start(ann, definitions.save(admin, project, "name: w\njobs: [{name: a, kind: noop}]").workflow)
    runs = running.start(ann, script, QUERY), running.start(admin, script, QUERY), scheduled.run
    assert [using.of_job(job, project.pk, run.pk) for run in runs] == [[own], [shared], [shared]]
    assert set(functions.visible(admin)) & {own, shared} == {shared}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"code": "def other(): pass"}, "must define"), ({"code": "def ("}, "not Python"), ({"kind": "java"}, "The jar")],
)
def test_a_function_that_could_not_be_registered_is_refused(admin, project, fields, cause):
    with pytest.raises(Refused, match=cause):
        functions.save(admin, project, REDACT | fields, shared=True)


def test_a_name_of_sparks_own_is_refused(admin, project):
    pytest.importorskip("pyspark", reason="the extra `spark` is not installed")
    with pytest.raises(Refused, match="Spark has a function mask"):
        functions.save(admin, project, {"name": "mask", "kind": "python", "code": "def mask(): pass"}, shared=True)
