"""Waking a worker's threads for what is no job. They look now and then anyway, so a lost ring costs only time."""

import contextlib

from runs.engine import wakeups


def ring(queue: str) -> None:
    from redis import RedisError

    key = wakeups.queue(queue).key
    with contextlib.suppress(RedisError):
        wakeups.client().rpush(key, queue)
        wakeups.client().ltrim(key, -1, -1)
