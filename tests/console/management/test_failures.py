from itertools import pairwise

from django.utils import timezone

from console.management import selecting
from runs import control
from runs.models import Run
from workflows import definitions


def test_failures_are_listed_by_cause_and_acknowledged_or_rerun_by_group(local, admin, project):
    workflow = definitions.save(admin, project, "{name: w, overlap: parallel, jobs: [{name: a, kind: noop}]}").workflow
    ids = []
    for reason in "disk 1 full", "disk 2 full", "no table", "no table", "refused":
        run = control.cancel(admin, control.start(admin, workflow).run)
        Run.objects.filter(pk=run.pk).update(status="failed", reason=f"a: {reason}", finished_at=timezone.now())
        ids.append(run.pk)
    refused, table, disk = local("failures", "--in", "default", "--json").json
    assert (disk["count"], disk["reason"]) == (2, "a: disk 2 full")
    assert [run["id"] for run in local("runs", "--group", disk["group"], "--json").json] == ids[1::-1]

    assert "Add --yes" in local("acknowledge", "--group", disk["group"], "--note", "known", code=1).err
    assert "Acknowledged 2 runs" in local("acknowledge", "--group", disk["group"], "--note", "known", "--yes").out
    assert "Made reruns of 2 runs" in local("rerun", "--group", table["group"], "--yes").out
    assert refused["group"] in local("failures").out
    assert "Write a note" in local("acknowledge", ids[4], "--note", " ", code=1).err
    local("acknowledge", ids[4], "--note", "known")
    assert local("failures", "--json").json == []


def test_many_runs_are_cancelled_and_rerun_in_parts_at_one_pace(local, admin, project, monkeypatch):
    monkeypatch.setattr(selecting, "AT_A_TIME", 2)
    workflow = definitions.save(admin, project, "{name: w, jobs: [{name: a, command: 'true'}]}").definition
    ids = [control.start(admin, workflow).run.pk for _ in range(5)]
    assert sorted(local("cancel", "--workflow", "w", "--yes", "--json").json["runs"]) == ids
    made = local("rerun", "--workflow", "w", "--per-minute", 1, "--yes", "--json").json["runs"]
    reruns = Run.objects.filter(pk__in=made).order_by("pk")
    assert [run.rerun_of_id for run in reruns] == ids
    assert [(b.not_before - a.not_before).seconds for a, b in pairwise(list(reruns)[1:])] == [60, 60, 60]
