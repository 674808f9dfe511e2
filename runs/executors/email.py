import contextlib
import socket
from smtplib import SMTP

from hyperdrive import mailing
from hyperdrive.connectors import mail
from hyperdrive.connectors.base import Unreachable
from hyperdrive.connectors.mail import Smtp
from hyperdrive.workspaces import connections
from runs import letters
from runs.approvals import asking
from runs.executors import Context, say
from runs.outcomes import Done, Failed, Outcome, Wait
from runs.worker.stoppable import Stoppable
from workflows.spec.jobs.people import EmailJob


def step(job: EmailJob, context: Context) -> Outcome:
    letter, server = letters.fill(job, context.values), _server(job, context)
    outputs = {}
    if job.approval:
        answer = asking.ask(context, job.approval, letter.summary())
        if isinstance(answer, Wait):
            return Wait(answer.delay, answer.reason, answer.state, heavy=True)
        if isinstance(answer, Failed):
            return answer
        outputs = answer.outputs
    message = letters.build(letter, context)
    sending = Stoppable[dict[str, str]](context)

    def opened(client: SMTP) -> None:
        sending.watch(lambda: _hang_up(client))

    try:
        refused = sending.run(lambda: server.send(message, letter.recipients, opened))
    except Unreachable as error:
        return Failed(str(error))
    if isinstance(refused, Failed):
        return refused
    reached = [each for each in letter.recipients if each not in refused]
    say(context, f"Sent {letter.subject!r} to {', '.join(reached)}")
    if refused:
        causes = "; ".join(f"{name}: {why}" for name, why in refused.items())
        return Failed(f"It went to the others, and so is not retried, but the server refused {causes}", final=True)
    return Done(outputs | {"message_id": message["Message-ID"].strip()})


def _server(job: EmailJob, context: Context) -> Smtp:
    name = job.connection
    server = (
        context.patiently(lambda: connections.reveal(context.project_id, name, "smtp")) if name else mailing.server()
    )
    if not isinstance(server, mail.Smtp):
        raise ValueError("There is no mail server: name an smtp connection, or set HYPERDRIVE_SMTP_URL")
    context.hide(server.credentials().values())
    return server


def _hang_up(client: SMTP) -> None:
    """A server drops a message whose end it has not seen."""
    if open_socket := client.sock:
        with contextlib.suppress(OSError):
            socket.socket.shutdown(open_socket, socket.SHUT_RDWR)  # beneath TLS, which is the other thread's
