"""The part of a worker that delivers notifications, on threads of its own so that a slow server delays no job."""

import math
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from hyperdrive import sql
from runs import bells
from runs.engine import wakeups
from runs.heartbeat import Heartbeat
from runs.notifications import channels
from runs.worker.task import RETRY_SECONDS, UNREACHABLE

AT_ONCE = 8
T = TypeVar("T")


class Courier:
    def __init__(self, heartbeat: Heartbeat) -> None:
        self._heartbeat = heartbeat
        self._free = threading.Semaphore(AT_ONCE)
        self._stopping = False

    def start(self) -> None:
        threading.Thread(target=self._listen, name="courier", daemon=True).start()

    def stop(self, seconds: float = 3) -> None:
        """Waits a little for what is on its way, which another worker would otherwise send again."""
        self._stopping, end = True, time.monotonic() + seconds
        for _ in range(AT_ONCE):
            self._free.acquire(timeout=max(end - time.monotonic(), 0))

    def _listen(self) -> None:
        ear = bells.Ear(channels.QUEUE, math.ceil(wakeups.beat_seconds()))
        while not self._stopping:
            while self._free.acquire() and (hold := self._claim()):
                threading.Thread(target=self._deliver, args=[hold], name="delivery", daemon=True).start()
            self._free.release()
            ear.wait()

    def _claim(self) -> channels.Hold | None:
        with self._heartbeat.surviving():
            return None if self._stopping else channels.claim(self._heartbeat.id)
        return None

    def _deliver(self, hold: channels.Hold | None) -> None:
        from runs.notifications import delivery

        def carry(hold: channels.Hold) -> None:
            rows, error, final = _patiently(lambda: delivery.attempt(hold))
            _patiently(lambda: channels.settle(hold, rows, error, final=final))

        while hold:
            with self._heartbeat.surviving():
                carry(hold)
            hold = self._claim()
        self._free.release()


def _patiently(action: Callable[[], T]) -> T:
    while True:
        try:
            return action()
        except UNREACHABLE:
            time.sleep(RETRY_SECONDS)
        finally:
            sql.release_connection()
