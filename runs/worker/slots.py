"""A worker's slots: threads that claim a job, run it, and claim the next in the transaction that ends it."""

import logging
import threading
import time
from collections.abc import Iterable
from queue import SimpleQueue
from uuid import UUID, uuid4

from hyperdrive import sql
from hyperdrive.stack import logs
from runs.engine import finishing, wakeups
from runs.engine.claiming import Asked, Claim, Claimer
from runs.outcomes import AnyOutcome, Failed
from runs.processes.guardian import Guardian
from runs.worker.task import RETRY_SECONDS, UNREACHABLE, Task

logger = logging.getLogger(__name__)


class Slots:
    def __init__(self, numbers: range, claimer: Claimer, guardian: Guardian) -> None:
        self.count = len(numbers)
        self.claimer = claimer
        self._guardian = guardian
        self.draining = False
        self.tasks: dict[UUID, Task] = {}
        # A token is here from before its claim is sent until its outcome is stored. So a running job whose token
        # is not here was claimed by a commit whose reply was lost, and has not begun.
        self.tokens: set[UUID] = set()
        self._free = list(numbers)
        self._changed = threading.Condition()
        self._sent: SimpleQueue[int] = SimpleQueue()
        self._threads = 0

    def offer(self) -> bool:
        """Send a free slot to look for work. False if there is none."""
        with self._changed:
            if self.draining or not self._free:
                return False
            self._sent.put(self._free.pop())
            if self._threads < self.count - len(self._free):
                # A daemon, so that a worker can exit while a slot still waits for the database.
                threading.Thread(target=self._live, name="slot", daemon=True).start()
                self._threads += 1
        return True

    def wait_for_free(self, seconds: float) -> bool:
        with self._changed:
            return bool(self._changed.wait_for(lambda: self._free, seconds))

    def wait_for_idle(self, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: len(self._free) == self.count, seconds)

    def _live(self) -> None:
        while True:
            self._serve(self._sent.get())

    def _serve(self, number: int) -> None:
        token = self._new_token()
        try:
            claim = self.claimer.claim(token)
            if claim:
                self._spread(claim, released=claim.row.more)
            while claim:
                finished, token = token, self._new_token()
                try:
                    task = self.tasks[finished] = Task(claim, self._guardian, number)
                    claim = self._finish(task, task.perform(), token)
                finally:
                    self.tasks.pop(finished, None)
                    self.tokens.discard(finished)
        except UNREACHABLE:
            pass  # the heartbeat reports the outage, and sends a slot again when it is over
        except Exception:
            logger.exception("A slot could not claim a job")
        finally:
            self.tokens.discard(token)
            sql.release_connection()
            with self._changed:
                self._free.append(number)
                self._changed.notify_all()

    def _new_token(self) -> UUID:
        token = uuid4()
        self.tokens.add(token)
        return token

    def _finish(self, task: Task, outcome: AnyOutcome, token: UUID) -> Claim | None:
        def also(batch: sql.Batch) -> Asked | None:
            task.log.store(batch)
            return None if self.draining else self.claimer.ask(batch, token)

        try:
            asked, released = finishing.finish(task.claim, outcome, also, task.shown())
        except Exception:
            sql.release_connection()
            self._insist(task, outcome)
            wakeups.wake(self.claimer.queues)
            return None
        claim = asked and self.claimer.collect(asked)
        sql.release_connection()
        self._spread(claim, released)
        return claim

    def _insist(self, task: Task, outcome: AnyOutcome) -> None:
        """Store the outcome, however long the database is away."""
        while True:
            try:
                finishing.finish(task.claim, outcome, task.log.store, task.shown())
                return
            except UNREACHABLE:
                pass
            except Exception as error:
                with logs.about(run=task.claim.row.run_id, job=task.name, attempt=task.attempt):
                    logger.exception("Its outcome could not be stored")
                outcome = Failed(f"The worker could not store its outcome: {type(error).__name__}", final=True)
                task.details = {}
            finally:
                sql.release_connection()
            time.sleep(RETRY_SECONDS)

    def _spread(self, claim: Claim | None, released: Iterable[str]) -> None:
        """Find slots for ready jobs other than `claim`: here if one is free, else on other workers."""
        more = set(claim.row.more) if claim else set()
        if more and self.offer():
            more = set()
        served = () if self.draining else self.claimer.queues
        wakeups.wake({queue for queue in released if queue in more or queue not in served})
