from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import date
from uuid import uuid4

import pytest
from django.db import connection

from hyperdrive import sql
from hyperdrive.errors import Conflict, Forbidden, NotFound
from hyperdrive.workspaces import access, members, places
from hyperdrive.workspaces.access import Role
from runs import nesting
from runs.events import messages, receiving, topics
from runs.events.models import Message, Right
from runs.models import JobRun
from tests.runs.conftest import Bench
from tests.support import wait_for


@pytest.fixture
def topic():
    return uuid4().hex


def sender(topic, body="${dt}", **more):
    return [{"name": "job", "kind": "send_event", "topic": topic, "event": "ready", "body": body, **more}]


def receiver(topic, **more):
    return [{"name": "job", "kind": "receive_event", "topic": topic, "event": "ready", **more}]


def waiting(live, run):
    return wait_for(lambda: (job := live.get(run)["jobs"][0])["status"] == "waiting" and job)


def heard(live, run):
    return live.finish(run)["jobs"][0]["outputs"]


def at(live, path, day):
    return live.site.api("POST", f"{path}/runs", {"at": f"{day}T05:00:00Z"}).json


def test_a_later_sender_wakes_every_receiver_and_each_consumes_a_message_once(live, topic):
    one, other = live.define(receiver(topic)), live.define(receiver(topic, save_as="news"))
    runs = [live.again(one), live.again(other)]
    assert f"waits for the event ready on {topic} sent since" in waiting(live, runs[0])["reason"]
    live.finish(live.start(sender(topic, "first")))
    assert [heard(live, run) for run in runs] == [{"body": "first"}, {"news": "first"}]
    waiting(live, again := live.again(one))
    live.site.cli("topics", "send", f"default/{topic}", "ready", "--body", "second", check=True)
    assert heard(live, again) == {"body": "second"}
    assert heard(live, live.again(other)) == {"news": "second"}
    assert "second" in live.site.cli("topics", "events", f"default/{topic}", check=True).stdout


def test_runs_of_one_receiver_at_once_never_share_a_message(live, topic):
    path = live.define(receiver(topic), overlap="parallel")
    runs = [live.again(path) for _ in range(8)]
    live.finish(live.start(sender(topic, "${item}", for_each=list("abcdefgh"))))
    assert sorted(heard(live, run)["body"] for run in runs) == list("abcdefgh")


def test_a_logical_date_takes_only_its_own_message_in_any_order(live, topic):
    hears, sends = live.define(receiver(topic, only="logical_date"), overlap="parallel"), live.define(sender(topic))
    early = at(live, hears, "2024-03-01")
    live.finish(at(live, sends, "2024-03-02"))
    assert heard(live, at(live, hears, "2024-03-02")) == {"body": "20240302"}
    assert "2024-03-01" in waiting(live, early)["reason"]
    live.finish(at(live, sends, "2024-03-01"))
    assert heard(live, early) == {"body": "20240301"}


def test_a_receiver_times_out_and_can_be_cancelled_and_consumes_nothing_then(live, topic):
    assert live.finish(live.start(receiver(topic, timeout="300ms")))["jobs"][0]["reason"].startswith("Timed out")
    path = live.define(receiver(topic))
    waiting(live, run := live.again(path))
    live.site.api("POST", f"runs/{run['id']}/cancel", {})
    assert live.finish(run)["status"] == "cancelled"
    live.finish(live.start(sender(topic, "kept")))
    assert heard(live, live.again(path)) == {"body": "kept"}


def test_the_event_sensor_starts_a_run_for_the_senders_instant_and_once_for_a_key(live, topic):
    path = live.define('printf %s "${event.body}"', sensors=[{"kind": "event", "topic": topic, "event": "ready"}])

    def runs():
        return live.site.api("GET", f"runs?workflow={path.removeprefix('workflows/')}").json["items"]

    live.finish(at(live, live.define(sender(topic)), "2024-03-01"))
    (run,) = wait_for(runs)
    assert (live.finish(run)["logical_time"][:10], run["trigger"], live.log(run)) == ("2024-03-01", "event", "20240301")
    send = ("POST", f"topics/default/{topic}/events")
    first, second = (
        live.site.api(*send, {"event": "ready", "day": "2024-05-06"}, {"Idempotency-Key": "k"}).json for _ in range(2)
    )
    assert first == second
    assert live.site.api(*send, {"event": "ready", "body": "other"}, {"Idempotency-Key": "k"}).status == 409
    wait_for(lambda: len(runs()) == 2)
    assert runs()[0]["logical_time"][:10] == "2024-05-06"


def test_a_workflow_that_starts_itself_by_an_event_is_stopped(live, topic):
    path = live.define(sender(topic), sensors=[{"kind": "event", "topic": topic, "event": "ready"}])
    live.again(path)
    events = f"sensors/{path.removeprefix('workflows/')}/event-1/events"
    wait_for(lambda: "taken for a loop" in live.site.api("GET", events).text, 120)


def test_a_secret_cannot_be_sent(live, topic):
    reply = live.site.api("PUT", "workflows/default/default/leak", {"jobs": sender(topic, "${secrets.key}")})
    assert reply.status == 422 and "secrets.key" in reply.text


def listening(topic, **more):
    return {"job": {"kind": "receive_event", "topic": topic, "event": "ready", **more}}


def receive(job, topic, since, day):
    message = receiving.receive(nesting.chain(job.pk), topic.pk, "ready", since, day)
    return message and message.id


def test_today_leaves_out_older_messages_and_one_that_a_failed_job_took_is_offered_again(bench, admin):
    workflow = bench.define(listening("sales"), overlap="parallel")
    topic = topics.find(admin, "default/sales")
    old = messages.send_by_hand(admin, topic, "ready", "old")
    topic.messages.update(sent_at="2020-01-01T00:00Z")
    first, second = (bench.start(workflow).jobs.get() for _ in range(2))
    assert receive(first, topic, first.run.created_at, None) is None
    assert receive(first, topic, None, None) == old.pk
    assert receive(first, topic, None, None) == old.pk, "a step that is repeated gets the same"
    assert receive(second, topic, None, None) is None
    JobRun.objects.filter(pk=first.pk).update(status="failed")
    assert receive(second, topic, None, None) == old.pk


def test_what_a_backfill_sends_is_heard_for_its_logical_date_but_is_not_todays_news(bench, admin):
    workflow = bench.define(listening("sales"), overlap="parallel")
    topic, job, past = topics.find(admin, "default/sales"), bench.start(workflow).jobs.get(), bench.start(workflow)
    past.quiet = True
    message = messages.send(Message(topic=topic, event="ready", body="", day=date(2024, 3, 1)), past)
    assert receive(job, topic, job.run.created_at, None) is None
    assert receive(job, topic, None, date(2024, 3, 1)) == message.pk


def test_sending_and_hearing_are_rights_that_the_owner_grants(bench, admin, project, django_user_model):
    bench.define(listening("sales"))
    other = places.create_project(admin, project.workspace, "other")
    user = django_user_model.objects.create_user("releaser")
    members.grant(admin, other, Role.RELEASER, username=user.username)
    theirs = Bench(user, other)
    with pytest.raises(Forbidden, match="default/other may not hear the topic sales"):
        theirs.define(listening("sales"))
    with pytest.raises(Forbidden, match="may not hear"):
        theirs.define({"job": {"kind": "subflow", "jobs": receiver("sales")}})
    with pytest.raises(NotFound):
        topics.find(user, "default/sales")

    topic = topics.find(admin, "default/sales")
    messages.send_by_hand(admin, topic, "ready", "private")
    topics.grant(admin, topic, other.path, Right.SEND)
    messages.send_by_hand(user, topic, "ready", "theirs")
    assert [each.body for each in messages.history(user, topic)] == ["theirs"]
    with pytest.raises(Forbidden):
        topics.grant(user, topic, other.path, Right.HEAR)

    topics.grant(admin, topic, other.path, Right.HEAR)
    theirs.define(listening("sales"))
    shown = messages.conceal([*messages.history(user, topic).order_by("id")], access.projects(user))
    assert [each.sender for each in shown] == ["another project", "releaser"]
    topics.revoke(admin, topic, other.path, Right.HEAR)
    with pytest.raises(Forbidden):
        topics.reach(other, "sales", Right.HEAR)
    with pytest.raises(Conflict, match="named by 2 workflows"):
        topics.delete(admin, topic)


def test_an_admin_of_the_owner_grants_by_releasing_and_workspaces_keep_their_own_names(bench, admin):
    bench.define(listening("sales"))
    far = Bench(admin, places.create_project(admin, places.create_workspace(admin, "far"), "away"))
    far.define(listening("sales"))
    far.define(listening("default/sales"), name="across")
    assert [topics.find(admin, path).grants.count() for path in ("default/sales", "far/sales")] == [1, 0]
    with pytest.raises(Forbidden, match="or there is no such topic"):
        far.define(listening("default/unknown"))


def test_the_longest_item_can_be_a_receiver(bench, admin):
    item = "".join(uuid4().hex for _ in range(125))
    run = bench.start(bench.define(listening("sales", for_each=[item])))
    messages.send_by_hand(admin, topics.find(admin, "default/sales"), "ready", "news")
    bench.work()
    assert run.jobs.get().outputs == {"body": '["news"]'}


def test_a_step_does_not_wait_out_a_limit_of_the_database_as_if_it_were_an_outage(bench):
    bench.start(bench.define())
    too_large = sql.Statement("SELECT repeat('xx', 1073741824)")
    with pytest.raises(ValueError, match="The database refused: requested length too large"):
        bench.task(bench.claim()).patiently(lambda: sql.query(too_large))


def test_a_receiver_parks_without_the_orm_and_is_the_same_in_each_run_of_an_inline_subflow(
    bench, admin, django_assert_num_queries
):
    workflow = bench.define({"sub": {"kind": "subflow", "jobs": receiver("sales")}}, overlap="parallel")
    messages.send_by_hand(admin, topics.find(admin, "default/sales"), "ready", "news")
    first = bench.start(workflow)
    bench.work()
    second = bench.start(workflow)
    bench.work(hold=["job"])
    with django_assert_num_queries(0):
        outcome = bench.task(bench.held["job"]).perform()
    assert outcome.reason.startswith("It waits for the event ready")
    assert (bench.status(first), bench.status(second)) == ("succeeded", "running")


@pytest.mark.parametrize("path", ["sales", "default/sales"])
def test_a_receiver_fails_once_its_grant_is_revoked(bench, admin, project, path):
    bench.define(listening("sales"))
    topic, other = topics.find(admin, "default/sales"), places.create_project(admin, project.workspace, "other")
    workflow = Bench(admin, other).define(listening(path))
    topics.grant(admin, topic, other.path, Right.SEND)
    assert receiving.topic_id(other.pk, path) == topic.pk
    topics.revoke(admin, topic, other.path, Right.HEAR)
    run = bench.start(workflow)
    bench.work()
    assert "may not hear the topic" in bench.reasons(run)[""]


def test_one_key_for_several_events_at_once_sends_one_and_refuses_the_others(bench, admin):
    bench.define(listening("sales"))
    topic = topics.find(admin, "default/sales")

    def send(event):
        with closing(connection), suppress(Conflict):
            return messages.send_by_hand(admin, topic, event, key="same")

    with ThreadPoolExecutor(4) as pool:
        assert len(list(filter(None, pool.map(send, "abcd")))) == topic.messages.count() == 1
