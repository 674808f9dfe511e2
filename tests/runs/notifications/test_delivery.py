"""What arrives at a real mail server and at real webhooks."""

import json
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db.models import F
from django.utils import timezone

from hyperdrive import mailing
from hyperdrive.errors import Refused
from hyperdrive.workspaces import connections, places, secrets
from hyperdrive.workspaces.models import AuditEntry
from runs.models import Run
from runs.notifications import channels, control
from runs.notifications.models import Channel, Notification
from tests.runs.archive.conftest import move
from tests.runs.notifications.conftest import INCIDENT, SECRET_PATH

A = "a@example.com"
ODD_NAME = 'Žluť =?utf-8?q?x?= <!channel> & "${link}"'
ODD_LOG = b'first\n\x1b[31m<b>"quoted"</b> ${token} <!here>\x00\r\n.\r\nBcc: b@example.com\nlast \xff'


def test_mail_waits_for_a_server_that_is_down_and_carries_all_as_text(bench, post, mailbox, settings):
    settings.ENVIRONMENT = "staging"
    workflow = bench.define(
        name=ODD_NAME, owner="Data team", runbook="https://wiki.example.com/x", notify={"failure": A}
    )
    run = post.run(workflow, "No such table\r\nBcc: b@example.com", ODD_LOG)
    post.deliver()
    ((state, tries, error),) = post.told("state", "tries", "error")
    assert (state, tries, "Connection refused" in error) == ("pending", 1, True)
    mailbox.start()
    post.later()
    post.later()

    (letter,) = mailbox.messages
    assert (letter.recipients, letter["Bcc"], letter.get_content_type()) == ([A], None, "text/plain")
    assert letter["Subject"].replace("\u200b", "") == f"[Hyperdrive staging] default/default/{ODD_NAME} failed"
    lines = letter.get_content().splitlines()
    assert {
        "Cause: a: No such table Bcc: b@example.com",
        "Owner: Data team",
        "Runbook: https://wiki.example.com/x",
        f"Link: https://flows.example.com/runs/{run.pk}/",
        '    <b>"quoted"</b> ${token} <!here>',
    } <= set(lines)
    assert lines[-3:] == ["    .", "    Bcc: b@example.com", "    last \ufffd"]
    assert post.told("state", "tries", "error") == [("sent", 2, "")]


def test_a_message_keeps_its_job_and_log_though_its_run_was_archived_while_it_waited(bench, post, mailbox, admin):
    post.run(bench.define(notify={"failure": A}), "broke", b"the last line")
    assert move(admin).done == 1
    mailbox.start()
    post.deliver()
    (letter,) = mailbox.messages
    assert {"Job: a", "    the last line"} <= set(letter.get_content().splitlines())
    assert "Finished: " in letter.get_content()


def test_an_unknown_address_fails_at_once_and_a_dead_server_after_a_day(bench, post, mailbox, admin, settings):
    post.run(bench.define(notify={"failure": ["nobody@example.com", A]}), "broke")
    settings.SMTP_URL = ""
    Notification.objects.filter(recipient=A).update(due_at=F("due_at") - timedelta(days=1))
    post.deliver()
    assert post.told("state") == [("pending",), ("failed",)]
    assert "HYPERDRIVE_SMTP_URL is not set" in post.told("error")[1][0]
    mailbox.start()
    settings.SMTP_URL = f"smtp://127.0.0.1:{mailbox.port}"
    control.resend(admin, Notification.objects.get(recipient=A))
    post.later()
    assert post.told("state") == [("failed",), ("sent",)]
    assert "550 No such user" in post.told("error")[0][0]


def test_a_storm_is_folded_and_loses_nothing(bench, post, mailbox):
    mailbox.start()
    post.rule(to=[A])
    workflows = [bench.define(name=f"w{number}") for number in range(3)]
    for wave in (range(12), range(6)):
        for number in wave:
            post.run(workflows[number % 3], "broke")
            post.deliver()
        assert len(mailbox.messages) == (5 if len(wave) == 12 else 6)
        post.later()
    digest = mailbox.messages[5]
    assert digest["Subject"] == "[Hyperdrive] Digest of 3 workflows: 7 failure"
    assert "- default/default/w2 failed (3 times): a: broke" in digest.get_content()
    assert post.told("state", "folded") == [("sent", 0)] * 5 + [("sent", 7)] * 7 + [("sent", 6)] * 6


def test_a_backfill_waits_for_a_digest_is_overtaken_by_news_and_recovers_nothing(bench, post, mailbox):
    mailbox.start()
    workflow = bench.define(notify={"failure": A, "success": A, "recovery": A})
    for failure in ("broke", None, None):
        post.run(workflow, failure, announce=False)
    Run.objects.update(backlog=True, trigger="backfill")
    post.run(workflow, "now")
    post.deliver()
    post.later()
    assert [letter["Subject"] for letter in mailbox.messages] == [
        "[Hyperdrive] default/default/flow failed",
        "[Hyperdrive] Digest of default/default/flow: 2 success, 1 failure",
    ]


def texts(node, kind):
    """The text of every element of a type."""
    if isinstance(node, dict):
        own = [node["text"]] if node.get("type") == kind else []
        return own + texts(list(node.values()), kind)
    return [text for item in node for text in texts(item, kind)] if isinstance(node, list) else []


def test_each_format_puts_names_and_logs_only_where_no_markup_is_read(bench, post, receiver):
    forms = {"slack": {"format": "slack"}, "teams": {"format": "teams"}, "json": {"headers": {"X-Key": "k"}}}
    forms["own"] = {"format": "slack", "body": '{"text": "${workflow}: ${log}", "n": 1}', "token": "hidden-token"}
    for name, fields in forms.items():
        post.webhook(receiver, name, **fields)
    post.run(
        bench.define(name=ODD_NAME, runbook="https://x.example/a|b>", notify={"failure": list(forms)}), "x", ODD_LOG
    )
    post.deliver()
    by_shape = {next(iter(body)) + str(len(body)): body for body in receiver.taken}
    slack, teams, own = by_shape["text3"], by_shape["type2"], by_shape["text2"]
    (plain,) = (call for call in receiver.calls if call.headers["X-Key"])

    assert ODD_NAME in texts(slack, "text")[0] and "<!here>" in texts(slack, "text")[-1]
    (links,) = texts(slack, "mrkdwn")
    assert links.endswith("<https://x.example/a%7Cb%3E|Runbook>") and "<!" not in links + slack["text"]
    assert ODD_NAME in texts(teams, "TextRun")[0] and not texts(teams, "TextBlock")
    assert (plain.json["workflow"], plain.json["action"]) == (f"default/default/{ODD_NAME}", "trigger")
    assert own["n"] == 1 and '&lt;!channel&gt; &amp; "${link}"' in own["text"] and "${token}" in own["text"]


def test_an_incident_is_resolved_by_its_key_after_it_was_opened_even_under_a_mute(bench, post, receiver, admin):
    secrets.save(admin, bench.project, "routing", "the-routing-key")
    post.webhook(receiver, body=INCIDENT, token="${secrets.routing}")
    workflow, other = (bench.define(name=name, notify={"failure": "chat"}) for name in "ab")
    post.run(workflow)
    receiver.status = 503
    post.run(workflow, 'a "cause"')
    post.deliver()
    control.mute(admin, workflow, timezone.now() + timedelta(hours=1))
    post.run(workflow)
    post.run(workflow)
    receiver.status = 200
    post.later()
    post.run(other, "broke")
    post.deliver()
    opened, resolved, another = receiver.taken
    assert [body["event_action"] for body in receiver.taken] == ["trigger", "resolve", "trigger"]
    assert opened["dedup_key"] == resolved["dedup_key"] != another["dedup_key"]
    assert (opened["routing_key"], opened["payload"]) == ("the-routing-key", ['a: a "cause"'])


def test_a_webhooks_address_shows_nowhere(bench, post, receiver, admin, client, caplog):
    connection = post.webhook(receiver, token="hidden-token")
    workflow = bench.define(notify={"failure": "chat"})
    receiver.status = 404
    post.run(workflow, "broke")
    post.deliver()
    assert post.told("state", "error") == [("failed", "The webhook answered with status 404.")]
    client.force_login(admin)
    pages = ["/notifications/", f"/workflows/{workflow.path}/notifications/", "/admin/workspaces/connection/"]
    shown = [client.get(page).text for page in (*pages, f"/admin/workspaces/connection/{connection.pk}/change/")]
    assert "status 404" in shown[0] and "chat" in shown[-1]
    shown += [caplog.text, json.dumps(connections.shown(connection)), str(list(AuditEntry.objects.values()))]
    shown.append(connections.test(admin, connection).message)
    assert not [text for text in shown if SECRET_PATH in text or "hidden-token" in text]

    with pytest.raises(Refused, match="give the token and the headers again"):
        post.webhook(receiver, url=f"{receiver.url}/mine", token="***")
    assert connections.resolved(post.webhook(receiver, url="***", token="***")).url.endswith(SECRET_PATH)


@pytest.mark.parametrize(
    ("body", "cause"), [('{"a": ${cause}}', "inside a string's quotes"), ('"${caus}"', "none of"), ("[" * 9999, "deep")]
)
def test_a_template_that_cannot_work_is_refused(post, receiver, body, cause):
    with pytest.raises(Refused, match=cause):
        post.webhook(receiver, body=body)


def test_an_editor_cannot_divert_what_a_rule_says_of_other_projects(bench, post, receiver, admin, project, member):
    project.trusted = True  # as the receiver is on this machine
    project.save()
    post.webhook(receiver)
    post.rule(projects="*", to="chat")
    bench.project = places.create_project(admin, project.workspace, "closed")
    workflow = bench.define()
    bench.project = project
    post.run(workflow, "broke")
    post.deliver()
    post.webhook(receiver, user=member("editor", project, name="editor"), url=f"{receiver.url}/mine")
    post.run(workflow, "broke")
    post.deliver()
    assert post.told("state") == [("sent",), ("failed",)]
    assert [call.path for call in receiver.calls] == [SECRET_PATH]


def test_a_webhook_on_the_workers_own_machine_takes_the_right_to_run_code(bench, post, receiver, project, member):
    editor = member("editor", project, name="editor")
    with pytest.raises(Refused, match="Only an administrator"):
        post.webhook(receiver, user=editor)
    secrets.save(editor, project, "address", receiver.url)
    post.webhook(receiver, url="${secrets.address}")
    post.run(bench.define(notify={"failure": "chat"}), "broke")
    post.deliver()
    assert (receiver.calls, post.told("error")[0][0].startswith("Only an administrator")) == ([], True)


def test_a_test_reaches_each_recipient_once_and_leaves_no_incident_open(post, receiver, mailbox, admin):
    post.webhook(receiver, body=INCIDENT)
    control.test(admin, post.rule(to=[A, "chat"]))
    post.deliver()
    assert post.told("event", "state") == [("test", "failed"), ("test", "sent"), ("recovery", "sent")]
    assert [(body["event_action"], body["dedup_key"][-4:]) for body in receiver.taken] == [
        ("trigger", "test"),
        ("resolve", "test"),
    ]


def test_a_channel_is_taken_over_only_from_a_dead_worker_whose_word_then_counts_for_nothing(bench, post, mailbox):
    mailbox.start()
    post.run(bench.define(notify={"failure": A}), "broke")
    dead = channels.claim(uuid4())
    rows = channels.next_message(dead)
    post.deliver()
    assert not mailbox.messages
    Channel.objects.update(held_at=F("held_at") - timedelta(seconds=601))
    post.deliver()
    channels.settle(dead, rows, "too late", final=True)
    assert (len(mailbox.messages), post.told("state")) == (1, [("sent",)])


@pytest.mark.parametrize(
    ("url", "target"),
    [
        ("smtp://mail", "mail:25 (none)"),
        ("SMTP://me:p%40ss@mail", "mail:587 (starttls)"),
        ("smtps://me:p%40ss@mail:1465/", "mail:1465 (tls)"),
        ("mail:25", None),
        ("smtp://me:p/ss@mail", None),
    ],
)
def test_the_mail_servers_address_is_read_and_never_repeated(settings, url, target):
    settings.SMTP_URL = url
    if target:
        assert (mailing.server().target(), mailing.server().password) == (target, "p@ss" * ("@" in url))
    else:
        with pytest.raises(Refused, match="should read") as refusal:
            mailing.server()
        assert url not in str(refusal.value)
