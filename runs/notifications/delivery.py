"""Sends a channel's next message. A worker that dies between sending and saying so leaves it to be sent again."""

import logging
import re
import socket

from django.contrib.auth.models import User

from hyperdrive import mailing, sql
from hyperdrive.connectors import mail
from hyperdrive.connectors.base import Unreachable
from hyperdrive.connectors.webhook import Webhook
from hyperdrive.errors import Refused
from hyperdrive.stack import logs
from hyperdrive.workspaces import access, connections, rules
from hyperdrive.workspaces.masking import Masker
from hyperdrive.workspaces.models import Connection
from hyperdrive.workspaces.validation import UNSTORABLE
from runs.notifications import bodies, channels, messages
from runs.notifications.channels import Hold
from runs.notifications.models import Notification
from runs.worker.task import UNREACHABLE

logger = logging.getLogger(__name__)

REJECTED_POST = (400, 404, 410, 413, 422)
REJECTED_MAIL = re.compile(r"the message: (\S+: )?55\d ")


class Rejected(Unreachable):
    """Trying again would not help."""


def attempt(hold: Hold) -> tuple[list[Notification], str, bool]:
    """What was tried, the error if it failed, and whether that is final."""
    rows = channels.next_message(hold)
    if not rows:
        return [], "", False
    with logs.about(run=rows[0].run_id if len(rows) == 1 else None):
        try:
            if not rows[0].connection_id:
                _mail(rows)
            elif not (connection := Connection.objects.filter(pk=rows[0].connection_id).first()):
                raise Rejected(f"The connection {rows[0].recipient} has been deleted.")
            elif barred := _barred(connection, rows):
                return (
                    barred,
                    f"Whoever last set up {connection.name} may not see this project, so it is not sent.",
                    True,
                )
            else:
                _post(connection, rows)
        except (Unreachable, Refused) as error:
            logger.warning("A notification to %s was not delivered: %s", rows[0].recipient, error)
            final = isinstance(error, Rejected) or hold.key.endswith(channels.TEST)
            return rows, UNSTORABLE.sub("", str(error))[:1000], final
        except UNREACHABLE:
            raise
        except Exception as error:
            logger.exception("A notification to %s could not be made", rows[0].recipient)
            return rows, f"The worker met an error of its own: {type(error).__name__}", False
    return rows, "", False


def _mail(rows: list[Notification]) -> None:
    if not (server := mailing.server()):
        raise Refused(f"HYPERDRIVE_SMTP_URL is not set for the worker on {socket.gethostname()}.")
    first, message = rows[0], messages.compose(rows)
    letter = mail.compose(message.subject, message.text, to=[first.recipient])
    # The same at each try, so that a mailbox can drop a second copy.
    letter.replace_header("Message-ID", f"<{first.pk}.{len(rows)}.{first.created_at.timestamp()}@hyperdrive.invalid>")
    sql.release_connection()
    try:
        server.send(letter, [first.recipient])
    except Unreachable as error:
        cause = Masker([server.password]).text(str(error))
        raise (Rejected if REJECTED_MAIL.search(cause) else Unreachable)(cause) from None


def _post(connection: Connection, rows: list[Notification]) -> None:
    webhook = connections.resolved(connection)
    if not isinstance(webhook, Webhook):
        raise Rejected(f"The connection {connection.name} is no longer a webhook.")
    if (use := webhook.host_use()) and not connections.stored(connection).host_use():  # a secret hid it at the save
        for author in _authors(connection):
            rules.require_host_access(author, connection.place, f"set up a webhook that uses {use}")
    body = bodies.body(webhook, messages.compose(rows))
    sql.release_connection()
    if not 200 <= (status := webhook.post(body)) < 300:
        raise (Rejected if status in REJECTED_POST else Unreachable)(f"The webhook answered with status {status}.")


def _barred(connection: Connection, rows: list[Notification]) -> list[Notification]:
    """A rule may watch other projects than its own, whose editors could otherwise point its webhook at themselves."""
    foreign = {
        row.project
        for row in rows
        if row.project.workspace_id != connection.workspace_id or connection.project_id not in (None, row.project_id)
    }
    authors = _authors(connection) if foreign else []
    closed = {project for project in foreign if not all(access.role_of(user, project) for user in authors)}
    return [row for row in rows if row.project in closed]


def _authors(connection: Connection) -> list[User]:
    """An account that is gone stands as one with no rights."""
    return [
        access.system_user(name)
        if name.endswith(access.LOCAL)
        else User.objects.filter(username=name).first() or User()
        for name in connections.authors(connection)
    ]
