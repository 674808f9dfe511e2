"""One step of one job, from its claim to its outcome."""

import json
import logging
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError

from hyperdrive import sql
from hyperdrive.errors import Refused
from hyperdrive.stack import logs
from hyperdrive.workspaces.masking import Masker
from runs import executors, values
from runs.engine import waiting
from runs.engine.claiming import Claim
from runs.engine.wakeups import beat_seconds
from runs.logs import Log
from runs.outcomes import AnyOutcome, Done, Expanded, Failed, Surveyed, Wait
from runs.processes.guardian import Guardian
from runs.worker import evidence
from workflows import project_files
from workflows.spec import durations
from workflows.spec.attachments import File
from workflows.spec.fields import UNSTORABLE
from workflows.spec.jobs import Job
from workflows.spec.names import Values

logger = logging.getLogger(__name__)

UNREACHABLE = (OperationalError, InterfaceError)
PAST_A_LIMIT = "54"  # a class of SQLSTATE that the driver counts among those, but that no waiting mends
RETRY_SECONDS = 0.25

T = TypeVar("T")


class Task:
    """The step's `executors.Context`, which says what its public parts are for."""

    values: Values

    def __init__(self, claim: Claim, guardian: Guardian, slot: int) -> None:
        row = claim.row
        self.claim = claim
        self.job_id, self.project_id, self.name, self.attempt = row.id, row.project_id, row.name, row.attempts
        self.marker = claim.token.hex
        self.state = json.loads(row.state) if row.state else None
        self.details: dict[str, Any] = json.loads(row.details) if row.details else {}
        self.log = Log(row.run_id, row.id, row.attempts, row.printed or 0)
        self.os_user, self.work_folder = row.os_user, guardian.work_folder
        self.deadline = math.inf

        self.confirmed = False  # a heartbeat has seen that the job is still this worker's
        self.told_to_stop = bool(row.stop)
        self.given_up: str | None = None  # why this worker must leave the job
        self._began = time.monotonic() - row.elapsed.total_seconds()
        self._guardian, self._slot = guardian, slot
        self._outside = row.outside
        self._hidden: list[str] = []

    @property
    def followed(self) -> bool:
        return bool(self.claim.node.children and not self.claim.row.more)

    def ending(self) -> str | None:
        if self.told_to_stop:
            return "Stopped on request"
        if time.monotonic() >= self.deadline and (timeout := self.claim.node.job.timeout):
            return f"Timed out after {durations.format(timeout)}"
        return None

    def interruption(self) -> str | None:
        return self.given_up or self.ending()

    def keep(self, state: dict[str, Any]) -> None:
        def write() -> bool:
            with sql.transaction() as batch:
                waiting.show(batch, self.claim, self.shown() or "{}")
                return waiting.keep(batch, self.claim, state)

        if not self.patiently(write):
            raise ValueError("It was stopped before its work began")
        self.state, self._outside = state, True

    def files(self) -> dict[str, File]:
        attached = self.claim.node.document.attached
        return self.patiently(lambda: project_files.load(attached)) if attached else {}

    def gather(self, job: Job) -> None:
        claim = self.claim
        node = replace(claim.node, job=job)
        self.values = self.patiently(lambda: values.gather(claim.row.run_id, claim.row, node, claim.row.value))
        self.hide(self.values.secrets.values())

    def hide(self, values: Iterable[str]) -> None:
        if new := set(values) - set(self._hidden):
            self._hidden += new
            self.log.close()
            self.log.masker = Masker(self._hidden)

    def guard(self, pid: int | None) -> None:
        self._guardian.note(self._slot, "" if pid is None else self.marker, pid or 0)

    def shown(self) -> str | None:
        """The details as they may be stored, or None if there are none."""
        return json.dumps(self._clean(self.details)) if self.details else None

    def perform(self) -> AnyOutcome:
        """Never raises: a job that had begun and then left no outcome would be taken for one that had not."""
        with logs.about(run=self.claim.row.run_id, job=self.name, attempt=self.attempt):
            outcome = self._outcome()
            if isinstance(outcome, Failed):
                logger.info("The attempt failed: %s", outcome.reason)
            else:
                logger.debug("The step %s", "is done" if isinstance(outcome, Done) else "waits")
        return outcome

    def _outcome(self) -> AnyOutcome:
        try:
            return self._conclude(self._attempt())
        except Exception as error:
            logger.exception("The worker met an error of its own")
            reason = self._clean(f"The worker met an error of its own: {error!r}")
            return Failed(reason, final=self._outside)

    def _attempt(self) -> AnyOutcome:
        try:
            return self._step()
        except (ValueError, Refused) as error:
            return Failed(str(error), final=self._outside)
        except OSError as error:
            return Failed(f"The worker could not run it: {error}", final=self._outside)
        finally:
            sql.release_connection()
            self.log.close()

    def _conclude(self, outcome: AnyOutcome) -> AnyOutcome:
        if isinstance(outcome, Done):
            return Done(self._clean(outcome.outputs), self._clean(outcome.skipped))
        if isinstance(outcome, Expanded | Surveyed):
            return outcome
        if isinstance(outcome, Failed) and self.given_up:
            return Failed(self.given_up, lost=True)
        if isinstance(outcome, Wait) and (left := self.deadline - time.monotonic()) < outcome.delay.total_seconds():
            # Past its deadline, a job with work outside waits for that work to stop.
            outcome = outcome if left <= 0 and self._outside else replace(outcome, delay=timedelta(seconds=left))
        return replace(outcome, reason=self._clean(outcome.reason))

    def _step(self) -> AnyOutcome:
        claim = self.claim
        self.values = self.patiently(lambda: values.gather(claim.row.run_id, claim.row, claim.node, claim.row.value))
        self.hide(self.values.secrets.values())
        job = claim.node.job
        if job.timeout:
            self.deadline = self._began + job.timeout.total_seconds()
        # A worker that was frozen since the claim may have lost the job, and must not begin it beside its retry.
        while time.monotonic() - claim.asked_at > beat_seconds() and not (self.confirmed or self.given_up):
            time.sleep(0.02)
        if reason := self.given_up if self._outside else self.interruption():
            return Failed(reason)
        if claim.row.item < 0:
            return evidence.survey(self)
        if job.for_each and not claim.row.item:
            return Expanded(job.for_each.expand(self.values))
        step = executors.find(job.kind)
        return evidence.around(step, self) if job.evidence else step(job, self)

    def patiently(self, action: Callable[[], T]) -> T:
        """Wait out a database outage, which is no reason for a job to fail."""
        while True:
            try:
                return action()
            except UNREACHABLE as error:
                if (getattr(error.__cause__, "sqlstate", None) or "").startswith(PAST_A_LIMIT):
                    raise ValueError(f"The database refused: {str(error).splitlines()[0]}") from None
                if self.given_up:
                    raise ValueError(self.given_up) from None
                time.sleep(RETRY_SECONDS)
            finally:
                sql.release_connection()

    def _clean(self, value: Any) -> Any:
        """Without secrets, and without characters that PostgreSQL refuses."""
        if isinstance(value, dict):
            return {self._clean(key): self._clean(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._clean(item) for item in value]
        return UNSTORABLE.sub("\ufffd", self.log.masker.text(value)) if isinstance(value, str) else value
