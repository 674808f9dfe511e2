"""Asking what may never answer."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from django.db import connection

T = TypeVar("T")

_asked: dict[str, tuple[Future[Any], float]] = {}
_lock = threading.Lock()


def ask(name: str, question: Callable[[], T], fresh_for: float = 0) -> Future[T]:
    """Callers share one that is under way, so a frozen server costs one thread in all."""
    with _lock:
        if name not in _asked or (_asked[name][0].done() and time.monotonic() >= _asked[name][1]):
            _asked[name] = begin(name, question), time.monotonic() + fresh_for
        return _asked[name][0]


def begin(name: str, question: Callable[[], T]) -> Future[T]:
    """On a thread of its own."""
    future: Future[T] = Future()

    def answer() -> None:
        try:
            future.set_result(question())
        except Exception as error:
            future.set_exception(error)
        finally:
            connection.close()

    # A daemon, which an executor's threads are not: a command must be able to exit without its answer.
    threading.Thread(target=answer, name=f"ask {name}", daemon=True).start()
    return future
