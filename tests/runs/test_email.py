import socket
from uuid import uuid4

import pytest

from hyperdrive.connectors import mail
from hyperdrive.errors import Forbidden, Refused
from hyperdrive.workspaces import members
from hyperdrive.workspaces.access import Role
from tests.runs.conftest import Bench
from tests.runs.test_approvals import asked
from tests.support import wait_for
from tests.support.smtp import Mailbox

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def connect(live, settings):
    name = uuid4().hex
    assert live.site.api("PUT", f"connections/default/default/{name}", settings).status == 201
    return name


@pytest.fixture
def mailbox(live):
    with Mailbox() as box:
        name = connect(live, box.connection | {"sender": "jobs@example.com"})
        box.job = {"name": "job", "kind": "email", "connection": name, "to": "a@example.com", "subject": "News"}
        yield box


def test_it_sends_text_links_tables_files_and_pictures_to_to_cc_and_bcc(live, mailbox, tmp_path):
    (tmp_path / "přehled.pdf").write_bytes(b"%PDF \x00\xff")
    (tmp_path / "chart.png").write_bytes(PNG)
    database = connect(live, {"kind": "sql", "url": f"sqlite:///{tmp_path}/a.db"})
    count = {"name": "count", "kind": "sql", "connection": database, "sql": "select '<b>eu' as region, 42 as n"}
    letter = {
        "needs": "count",
        "to": 'a@example.com; "B, Team" <b@example.com>',
        "cc": ["c@example.com"],
        "bcc": "${hidden}",
        "subject": "Sales ${p}",
        "text": "Dobrý den ${p}",
        "links": {"<The> board": "https://example.com/?a=1&b=2"},
        "tables": "count",
        "files": str(tmp_path / "přehled.pdf"),
        "pictures": str(tmp_path / "chart.png"),
    }
    params = {"p": "<i>\r\nBcc: x@example.com", "hidden": "d@example.com"}
    run = live.finish(live.start([count, mailbox.job | letter], params=params))
    assert run["status"] == "succeeded", run
    (message,) = mailbox.messages
    assert message.recipients == [f"{name}@example.com" for name in "abcd"]
    assert (message["From"], message["Cc"], message["Bcc"]) == ("jobs@example.com", "c@example.com", None)
    assert message["Subject"] == "Sales <i> Bcc: x@example.com"
    assert "Dobrý den <i>" in message.get_body("plain").get_content()
    html = message.get_body(("html",)).get_content()
    assert "&lt;b&gt;eu" in html and "&lt;i&gt;" in html and 'href="https://example.com/?a=1&amp;b=2"' in html
    parts = {part.get_filename(): part for part in message.walk() if part.get_filename()}
    assert parts["přehled.pdf"].get_content() == b"%PDF \x00\xff"
    assert "<b>eu,42" in parts["count.csv"].get_payload(decode=True).decode("utf-8-sig").replace('"', "")
    assert parts["chart.png"].get_content() == PNG and f"cid:{parts['chart.png']['Content-ID'][1:-1]}" in html


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"to": "nobody@example.com"}, "550 No such user"),
        ({"to": "${p}"}, "is not an e-mail address"),
        ({"files": "/no/such/file"}, "No such file"),
        ({"files": "/data/${p}"}, "cannot hold '..'"),
        ({"files": "/dev/zero"}, "pass 20 MiB"),
    ],
)
def test_what_cannot_be_sent_fails_with_its_cause(live, mailbox, fields, cause):
    run = live.finish(live.start([mailbox.job | fields], params={"p": "../etc/passwd"}))
    assert cause in run["jobs"][0]["reason"] and not mailbox.messages


def test_a_server_that_is_down_is_retried_but_a_message_that_reached_some_is_not(live, mailbox):
    mailbox.stop()
    fields = {"retries": 1000, "retry_delay": "100ms", "cc": "nobody@example.com"}
    run = live.start([mailbox.job | fields])
    wait_for(lambda: live.get(run)["jobs"][0]["attempts"] > 1)
    mailbox.start()
    assert "refused nobody@example.com: 550" in live.finish(run)["jobs"][0]["reason"]
    assert [message.recipients for message in mailbox.messages] == [["a@example.com"]]


def test_a_server_that_hangs_does_not_outlast_a_time_out_or_a_cancel(live, mailbox):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        job = mailbox.job | {"connection": connect(live, mailbox.connection | {"port": silent.getsockname()[1]})}
        run = live.start([job])
        with silent.accept()[0]:
            live.site.api("POST", f"runs/{run['id']}/cancel", {})
            assert live.finish(run, 45)["status"] == "cancelled"
        assert live.finish(live.start([job | {"timeout": "500ms"}]), 45)["jobs"][0]["reason"] == "Timed out after 500ms"


def test_unapproved_it_is_not_sent_nor_if_it_has_changed_since(live, mailbox):
    variable = f"variables/default/default/{(name := 'v' + uuid4().hex)}"
    live.site.api("PUT", variable, {"value": "b@example.com"})
    path = live.define([mailbox.job | {"approval": True, "cc": f"${{vars.{name}}}"}])

    def decide(verb, meanwhile=lambda: None):
        run = live.again(path)
        assert "To: a@example.com\nCc: " in asked(live, run)["question"]
        meanwhile()
        live.site.api("POST", f"runs/{run['id']}/jobs/job/{verb}", {"reason": "read"})
        return live.finish(run)["jobs"][0]

    assert decide("reject")["reason"] == "Rejected by admin: read"
    assert (
        "has changed" in decide("approve", lambda: live.site.api("PUT", variable, {"value": "c@example.com"}))["reason"]
    )
    assert not mailbox.messages
    assert decide("approve")["outputs"]["approved_by"] == "admin"
    assert [message["Cc"] for message in mailbox.messages] == ["c@example.com"]


def test_a_file_on_the_host_takes_the_right_to_the_host(bench, admin, project, django_user_model):
    user = django_user_model.objects.create_user("releaser")
    members.grant(admin, project, Role.RELEASER, username=user.username)
    job = {"kind": "email", "to": "a@example.com", "subject": "News"}
    Bench(user, project).define({"job": job})
    for path in ("/etc/hostname", "${p}"):
        with pytest.raises(Forbidden):
            Bench(user, project).define({"job": job | {"files": path}}, params={"p": "x"})


@pytest.mark.parametrize("text", ["a", "a@", "a@b\r\nBcc: c@d", "a b@c.de", "=?utf-8?q?x?=@example.com", "<a@b> <c@d>"])
def test_only_an_address_is_taken_for_one(text):
    with pytest.raises(ValueError, match="not an e-mail address"):
        mail.address(text)


@pytest.mark.parametrize(
    ("giver", "cause"),
    [
        ({"kind": "approval"}, "keeps no result table"),
        ({"kind": "sql", "connection": "db", "sql": "select 1", "for_each": ["a"]}, "each"),
    ],
)
def test_a_table_that_can_never_come_is_refused_on_saving(bench, giver, cause):
    email = {"kind": "email", "needs": "count", "to": "a@example.com", "subject": "News", "tables": "count"}
    with pytest.raises(Refused, match=cause):
        bench.define({"count": giver, "tell": email})
