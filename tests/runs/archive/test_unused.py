from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from django.db import connection

from runs import control
from runs.archive import unused
from runs.engine import starting
from runs.models import PRIVATE_SCRIPT
from tests.runs.archive.conftest import move
from workflows.models import Plan
from workflows.spec.document import Document


def script(bench, text):
    document = Document(name="script", jobs=[{"name": "job", "command": text}])
    return control.start_detached(bench.user, bench.project, document, title="", trigger=PRIVATE_SCRIPT)


def kept(text):
    return Plan.objects.filter(document__contains=text).exists()


def purge(bench):
    bench.drain()
    move(bench.user)
    move(bench.user, "delete")


def test_the_text_of_a_script_goes_with_its_last_run_and_can_be_run_again(bench):
    for text in ("echo once", "echo twice", "echo twice"):
        script(bench, text)
    bench.drain()
    move(bench.user)
    move(bench.user, "delete", max_records=2)
    assert (kept("echo once"), kept("echo twice")) == (False, True)
    script(bench, "echo once")
    assert kept("echo once"), "although this process has it cached"
    purge(bench)
    assert not kept("echo")


def test_a_plan_that_was_debugged_and_then_released_stays(bench):
    document = bench.define().document.model_copy(update={"description": "second"})
    debugged = control.start_detached(bench.user, bench.project, document, title="")
    assert bench.define(description="second").plan_id == debugged.plan_id
    bench.define(description="third")
    purge(bench)
    assert Plan.objects.filter(pk=debugged.plan_id).exists()


def test_a_purge_spares_the_plan_of_a_run_that_is_just_starting(bench, monkeypatch):
    script(bench, "echo again")
    with monkeypatch.context() as patch:
        patch.setattr(unused, "delete_plans", lambda: None)
        purge(bench)
    start = starting.start_detached

    def overtaken(*arguments):
        arguments[0].send()
        with ThreadPoolExecutor(1) as other:
            other.submit(unused.delete_plans).result()
            other.submit(lambda: connection.close()).result()
        return start(*arguments)

    monkeypatch.setattr(starting, "start_detached", overtaken)
    script(bench, "echo again")
    assert kept("echo again")


def test_an_upgrade_tells_the_plans_of_scripts_from_those_of_workflows(bench):
    bench.start(bench.define(description="ran"))
    bench.define(description="live")
    run = script(bench, "echo old")
    Plan.objects.update(released=True)
    with connection.cursor() as cursor:
        cursor.execute(import_module("runs.archive.migrations.0003_unreleased_plans").MARK)
    assert [plan.pk for plan in Plan.objects.filter(released=False)] == [run.plan_id]
