"""A worker's heartbeat, which also squares what its slots hold with what the database says they hold."""

import logging
import threading
import time
from typing import Any

import psycopg

from hyperdrive import sql
from hyperdrive.listening import Listener
from runs.engine import finishing, lanes, wakeups
from runs.heartbeat import Heartbeat
from runs.logs import HEAD_BYTES
from runs.processes.child import provide_standby
from runs.worker.crew import Crew
from runs.worker.task import UNREACHABLE

logger = logging.getLogger(__name__)

FLUSH_SECONDS = 0.25
HELD = "SELECT token, run_id, name, item, stop FROM runs_jobrun WHERE worker_id = %s AND status = 'running'"


class Lease:
    def __init__(self, heartbeat: Heartbeat, crew: Crew) -> None:
        self._heartbeat = heartbeat
        self._crew = crew
        self._listener = Listener(wakeups.WORKERS)
        self._ended = threading.Event()
        self._threads = [
            threading.Thread(target=self._renew, name="lease", daemon=True),
            threading.Thread(target=self._stream_logs, name="logs", daemon=True),
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def renew_now(self) -> None:
        self._listener.interrupt()

    def end(self) -> None:
        self._ended.set()
        self._listener.interrupt()
        self._threads[0].join(5)

    def _renew(self) -> None:
        crew, listener = self._crew, self._listener
        while not self._ended.is_set():
            with self._heartbeat.surviving():
                crew.guardian.revive()
                provide_standby()
                self._heartbeat.beat(listener.connection, busy=len(crew.jobs.tasks), draining=crew.draining)
                self._square(listener.connection)
                self._look_for_work()
            sql.release_connection()
            listener.wait(wakeups.beat_seconds())
        with self._heartbeat.surviving():
            self._heartbeat.sign_off(listener.connection)
        listener.close()

    def _square(self, connection: psycopg.Connection[Any]) -> None:
        tasks = self._crew.tasks()  # first, so that each was claimed before the query
        held = {row.token: row for row in connection.execute(HELD, [self._heartbeat.id])}
        for token, task in tasks.items():
            if token not in held:
                task.given_up = "Its worker's lease had expired"
            elif held[token].stop:
                task.told_to_stop = True
            task.confirmed = True
        for token, job in held.items():
            if not self._crew.holds(token):
                with sql.transaction() as batch:
                    finishing.give_back(batch, job)

    def _look_for_work(self) -> None:
        """In case a wake-up was lost, or Redis is away."""
        queues = {head.queue for head in sql.query(lanes.HEADS, least="")}
        for slots in self._crew.groups:
            for queue in queues:
                slots.claimer.learn(queue)
            if queues.intersection(slots.claimer.queues):
                slots.offer()

    def _stream_logs(self) -> None:
        """One transaction for all running jobs. A log that is past its cap only replaces its tail, so less often."""
        slow_at = 0.0
        while not self._ended.wait(FLUSH_SECONDS):
            slow = time.monotonic() >= slow_at
            if slow:
                slow_at = time.monotonic() + 8 * FLUSH_SECONDS
            logs = [task.log for task in self._crew.tasks().values() if task.log.unstored]
            if logs := [log for log in logs if slow or log.size <= HEAD_BYTES]:
                try:
                    with sql.transaction() as batch:
                        for log in logs:
                            log.store(batch)
                            batch.send()
                except UNREACHABLE:
                    pass
                except Exception:
                    logger.exception("Logs could not be stored")
