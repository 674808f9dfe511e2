import json

import pytest
from django.db.models import F
from django.db.models.functions import Now

from hyperdrive.workspaces import connections
from runs import upkeep
from runs.engine import finishing
from runs.logs import Log
from runs.notifications import channels, delivery, retries
from runs.notifications.models import Channel, Notification
from runs.outcomes import Done, Failed
from tests.support.receiver import Receiver
from tests.support.smtp import Mailbox
from workflows import notification_rules

SECRET_PATH = "/services/T0/never-shown"
INCIDENT = '{"routing_key": "${token}", "event_action": "${action}", "dedup_key": "${key}", "payload": ["${cause}"]}'


@pytest.fixture
def mailbox(settings):
    """It is down until `start`."""
    box = Mailbox()
    settings.SMTP_URL, settings.PUBLIC_URL = f"smtp://127.0.0.1:{box.port}", "https://flows.example.com"
    yield box
    box.stop()


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


class Post:
    """Stands in for the scheduler and the courier's thread. What they call is real, and so is the delivery."""

    def __init__(self, bench):
        self.bench = bench

    def run(self, workflow, failure=None, log=b"", announce=True):
        run = self.bench.start(workflow)
        while claim := self.bench.claim():
            printed = Log(run.pk, claim.row.id, claim.row.attempts)
            printed.write(log)
            finishing.finish(claim, Failed(failure) if failure else Done(), printed.store)
        if announce:
            self.announce()
        return run

    def announce(self):
        upkeep.announce()
        retries.announce()

    def deliver(self):
        """One try on each channel that fails, and all that is due on the others."""
        while hold := channels.claim(self.bench.claimer.worker):
            rows, error, final = delivery.attempt(hold)
            channels.settle(hold, rows, error, final=final)
            if error and not final:
                Channel.objects.filter(key=hold.key).update(not_before="2100-01-01T00:00Z")

    def later(self):
        """As if every backoff and window had run out just now."""
        Channel.objects.update(not_before=Now(), window_ends=Now())
        Channel.objects.filter(due_at__isnull=False).update(due_at=Now())
        Notification.objects.filter(due_at__gt=F("created_at")).update(due_at=F("created_at"))
        self.deliver()

    def rule(self, name="rule", user=None, project=None, **fields):
        source = json.dumps({"kind": "rule", "name": name, "to": ["ops@example.com"], **fields})
        return notification_rules.save(user or self.bench.user, project or self.bench.project, source).definition

    def webhook(self, receiver, name="chat", user=None, **fields):
        settings = {"kind": "webhook", "url": receiver.url + SECRET_PATH, **fields}
        return connections.save(user or self.bench.user, self.bench.project, name, settings).row

    def told(self, *fields):
        return list(Notification.objects.order_by("pk").values_list(*(fields or ("event", "recipient"))))


@pytest.fixture
def post(bench):
    return Post(bench)
