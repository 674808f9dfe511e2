"""Waking a worker's threads for what is no job. They look now and then anyway, so a lost ring costs only time."""

import contextlib
import time

from runs.engine import wakeups

RECONNECT_SECONDS = 5


class Ear:
    """Waits for one queue's ring, for `seconds` at most."""

    def __init__(self, queue: str, seconds: int) -> None:
        self._key, self._seconds = wakeups.queue(queue).key, seconds
        self._redis = wakeups.connect(timeout=seconds + 2)

    def wait(self) -> None:
        from redis import RedisError

        try:
            self._redis.blpop([self._key], self._seconds)
        except RedisError:
            time.sleep(min(self._seconds, RECONNECT_SECONDS))


def ring(queue: str) -> None:
    from redis import RedisError

    key = wakeups.queue(queue).key
    with contextlib.suppress(RedisError):
        wakeups.client().rpush(key, queue)
        wakeups.client().ltrim(key, -1, -1)
