"""Keeps child processes running, and stops them in order."""

import gc
import logging
import math
import os
import queue
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from hyperdrive.stack.processes import end_with

log = logging.getLogger(__name__)

FIRST_DELAY, LONGEST_DELAY = 0.1, 5.0
STEADY_SECONDS = 10  # a child that lived this long is started again with the first delay
ECHO_SECONDS = 0.1  # make and `uv run` pass on a signal that the whole process group has had already


def stop_signals() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])]


@dataclass
class Child:
    name: str
    launch: Callable[[], int]  # returns the new process's id
    pid: int | None = None
    stop_signal: signal.Signals = signal.SIGTERM
    hurry_signal: signal.Signals | None = None
    patience: float = math.inf  # how long a stop may take before SIGKILL
    waits_for: str = ""
    last_words: Callable[[], str] = str
    wanted: bool = True
    started_at: float = 0.0
    start_at: float = 0.0
    delay: float = FIRST_DELAY

    def send(self, number: signal.Signals | None) -> None:
        if self.pid and number:
            os.kill(self.pid, number)  # still ours: only this thread reaps


class Supervisor:
    def __init__(self, stages: list[list[Child]]) -> None:
        """The children of a stage are stopped together, once those of the stage before have ended."""
        self.stages = stages
        self.children = [child for stage in stages for child in stage]
        self.signals: queue.SimpleQueue[int] = queue.SimpleQueue()
        self.asked = 0
        self.asked_at = -math.inf

    def run(self, started: Callable[[], None]) -> None:
        for number in (*stop_signals(), signal.SIGCHLD):
            signal.signal(number, lambda number, _: self.signals.put(number))
        gc.freeze()  # a collection in a fork would write to, and so copy, every page of objects
        try:
            self._tend()
            started()
            while not self.asked:
                self._wait(3600)
            log.info("Stopping.")
        finally:
            for stage in self.stages:
                self._stop(stage)
        log.info("Stopped.")

    def _stop(self, stage: list[Child]) -> None:
        began, told, hurried = time.monotonic(), False, False
        for child in stage:
            child.wanted = False
            child.send(child.stop_signal)
        while running := [child for child in stage if child.pid]:
            self._wait(0.1)
            waited = time.monotonic() - began
            if not told and waited > 1:
                told = True
                advice = " Interrupt again to stop sooner." if self.asked < 2 and running[-1].hurry_signal else ""
                awaited = dict.fromkeys(child.waits_for or child.name for child in running)
                log.info("Waiting for %s.%s", " and ".join(awaited), advice)
            if not hurried and self.asked > 1:
                hurried = True
                for child in running:
                    child.send(child.hurry_signal)
            for child in running:
                if child.pid and (waited > child.patience or (self.asked > 2 and child.hurry_signal)):
                    log.warning("Killing %s.", child.name)
                    child.send(signal.SIGKILL)

    def _wait(self, longest: float) -> None:
        due = [child.start_at - time.monotonic() for child in self.children if child.wanted and not child.pid]
        with suppress(queue.Empty):
            number = self.signals.get(timeout=max(0, min([longest, *due])))
            if number != signal.SIGCHLD and time.monotonic() - self.asked_at > ECHO_SECONDS:
                self.asked += 1
                self.asked_at = time.monotonic()
        self._tend()

    def _tend(self) -> None:
        # Any process, not only those launched here: as a container's first process this one inherits orphans.
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                for child in self.children:
                    if child.pid == ended[0]:
                        code = os.waitstatus_to_exitcode(ended[1])
                        how = f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"
                        self._lost(child, f"{how} ({words})" if code > 0 and (words := child.last_words()) else how)
        for child in self.children:
            if child.wanted and not child.pid and child.start_at <= time.monotonic():
                child.started_at = time.monotonic()
                try:
                    child.pid = child.launch()
                except OSError as error:
                    self._lost(child, f"could not be started ({error})")

    def _lost(self, child: Child, how: str) -> None:
        child.pid = None
        if child.wanted:
            steady = time.monotonic() - child.started_at > STEADY_SECONDS
            child.delay = FIRST_DELAY if steady else min(child.delay * 2, LONGEST_DELAY)
            child.start_at = time.monotonic() + child.delay
            log.warning("%s %s. Starting it again in %.1f s.", child.name[0].upper() + child.name[1:], how, child.delay)


def fork(work: Callable[[], None], orphaned: signal.Signals) -> int:
    """Do the work in a copy of this process, which must hold no thread and no connection."""
    parent, handled = os.getpid(), [*stop_signals(), signal.SIGCHLD]
    sys.stdout.flush()
    signal.pthread_sigmask(signal.SIG_BLOCK, handled)
    try:
        if pid := os.fork():
            return pid
        os.setsid()  # Ctrl-C must reach the supervisor alone, which stops things in order
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, handled)
    status = 1
    try:
        end_with(parent, orphaned)
        work()
        status = 0
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)  # never back into the supervisor's own code
