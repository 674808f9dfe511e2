"""Work that blocks on another machine, yet must end when its job is cancelled or times out."""

import contextlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import Generic, TypeVar

from django.conf import settings

from hyperdrive import timeouts
from runs.executors import Context
from runs.outcomes import Failed

LOOK_SECONDS = 0.1
AGAIN_SECONDS = 0.5

T = TypeVar("T")


class Stoppable(Generic[T]):
    """The work runs in a thread of its own, and sets `stop` to whatever makes it return."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.stop: Callable[[], object] | None = None

    def watch(self, stop: Callable[[], object]) -> None:
        """Raises if it is too late to begin, so that work which was given up for lost does nothing."""
        self.stop = stop
        if reason := self._context.interruption():
            raise ValueError(reason)

    def run(self, work: Callable[[], T]) -> T | Failed:
        """Work that got done despite a stop counts as done, since it has had its effect."""
        result = timeouts.begin("stoppable", work)
        while not (reason := self._context.interruption()):
            if wait([result], LOOK_SECONDS).done:
                return result.result()
        until = time.monotonic() + settings.KILL_GRACE_SECONDS
        while self.stop and not result.done():
            if time.monotonic() > until:
                return Failed(f"{reason}. The other side did not confirm that it has stopped")
            threading.Thread(target=self.stop, name="stop", daemon=True).start()  # which may block too
            wait([result], AGAIN_SECONDS)
        with contextlib.suppress(Exception):
            return result.result(0)
        return Failed(reason)
