"""One consumer of one topic, which joins no group and is told where to read."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from time import monotonic
from typing import Any, NamedTuple

from confluent_kafka import OFFSET_BEGINNING, OFFSET_END, Consumer, KafkaError, KafkaException, TopicPartition

from hyperdrive.connectors.kafka import Kafka
from hyperdrive.errors import Refused
from hyperdrive.workspaces import connections
from sensors.models import Sensor

PATIENCE = 3
BATCH = 500
TUNING = {
    "client.id": "hyperdrive",
    "fetch.wait.max.ms": "30",  # a seek or a question to the broker waits for the fetch in flight
    "fetch.queue.backoff.ms": "10",
    "queued.max.messages.kbytes": "8192",
    "reconnect.backoff.max.ms": "2000",
}
FIXED = {
    "enable.auto.commit": False,
    "enable.auto.offset.store": False,
    "auto.offset.reset": "error",
    "enable.partition.eof": True,
    "allow.auto.create.topics": False,
    "log_level": 0,
}


class Unavailable(Refused):
    """The brokers or the topic cannot be read for now."""


class Absent(Unavailable):
    """The brokers answer, and have no such topic."""

    def __init__(self, topic: str, cluster: str) -> None:
        super().__init__(f"The topic {topic} does not exist.")
        self.cluster = cluster


class TooSlow(Refused):
    pass


class Message(NamedTuple):
    partition: int
    offset: int
    time: int
    value: bytes | None

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(max(self.time, 0) / 1000, UTC)


class Survey(NamedTuple):
    cluster: str
    low: dict[int, int]
    high: dict[int, int]


def config_of(sensor: Sensor) -> dict[str, str]:
    return config_for(sensor.workflow.project_id, sensor.spec)


def config_for(project_id: int, spec: Any) -> dict[str, str]:
    if not spec.connection:
        return {"bootstrap.servers": ",".join(spec.servers)}
    connector = connections.reveal(project_id, spec.connection, "kafka")
    assert isinstance(connector, Kafka)
    return connector.config()


class Topic:
    def __init__(self, config: dict[str, str], name: str, group: str = "hyperdrive") -> None:
        self.config, self.name = config, name
        self.position: dict[int, int] = {}
        self.at_end: set[int] = set()
        self._cause, self._down = "", False
        try:
            self._consumer = Consumer({**TUNING, **config, **FIXED, "group.id": group, "error_cb": self._on_error})
        except KafkaException as error:
            raise Unavailable(error.args[0].str()) from None

    def close(self) -> None:
        self._consumer.close()

    def connect(self) -> None:
        """Gives up as soon as every broker has refused, where a question would wait out its patience."""
        for _ in range(PATIENCE * 10):
            try:
                self._consumer.list_topics(self.name, timeout=0.1)
                return
            except KafkaException as error:
                self._consumer.poll(0)
                if self._down:
                    raise Unavailable(self._cause) from None
                if error.args[0].code() == KafkaError._TIMED_OUT:  # a broker has the question, and is only slow
                    return
        raise Unavailable(f"No broker answered within {PATIENCE} s.")

    def survey(self) -> Survey:
        cluster = self._ask(self._consumer.list_topics, self.name)
        topic = cluster.topics[self.name]
        if topic.error and topic.error.code() == KafkaError.UNKNOWN_TOPIC_OR_PART:
            raise Absent(self.name, cluster.cluster_id or "")
        if topic.error or not topic.partitions:
            raise Unavailable(f"The topic {self.name} cannot be read: {topic.error.str() if topic.error else 'empty'}")
        low, high = (self._offsets(topic.partitions, end) for end in (OFFSET_BEGINNING, OFFSET_END))
        if min(*low.values(), *high.values()) < 0:
            raise Unavailable(f"A partition of {self.name} has no leader.")
        return Survey(cluster.cluster_id or "", low, high)

    def first_since(self, survey: Survey, time: int) -> dict[int, int]:
        """In each partition, an offset at or before the first message of that time or later."""
        found = self._offsets(survey.low, max(time, 0))
        # No answer means that there is no such message, unless the broker cannot even find its oldest one.
        oldest = self._offsets(survey.low, 0)
        return {
            number: offset if offset >= 0 else survey.high[number] if oldest[number] >= 0 else survey.low[number]
            for number, offset in found.items()
        }

    def committed(self, group: str, partitions: Iterable[int]) -> dict[int, int]:
        """It asks through a consumer of its own, so any thread may call it."""
        other = Topic(self.config, self.name, group)
        try:
            found = other._ask(other._consumer.committed, [TopicPartition(self.name, number) for number in partitions])
        finally:
            other.close()
        if error := next(filter(None, (part.error for part in found)), None):
            raise Unavailable(f"The offsets of the group {group} cannot be read: {error.str()}")
        return {part.partition: part.offset for part in found if part.offset >= 0}

    def seek(self, position: Mapping[int, int]) -> None:
        if position != self.position:
            self.position, self.at_end = dict(position), set()
            self._consumer.assign([TopicPartition(self.name, *place) for place in position.items()])

    def read(self, seconds: float) -> list[Message]:
        """Waits for one message, and takes those behind it too. After Unavailable, `seek` again."""
        if (first := self._consumer.poll(seconds)) is None:
            return []
        messages = []
        for each in (first, *self._consumer.consume(BATCH, 0)):
            error, partition, offset = each.error(), each.partition() or 0, each.offset() or 0
            if error is None:
                messages.append(Message(partition, offset, each.timestamp()[1], each.value()))
                self.position[partition] = offset + 1
            elif error.code() == KafkaError._PARTITION_EOF:
                self.position[partition] = max(offset, self.position[partition])  # past any transaction markers
                self.at_end.add(partition)
            elif error.code() != KafkaError.GROUP_AUTHORIZATION_FAILED:  # no group is ever joined
                self.seek({})
                raise Unavailable(error.str())
        return messages

    def between(self, starts: Mapping[int, int], ends: Mapping[int, int], seconds: float) -> Iterator[Message]:
        """In each partition, from its start to just before its end."""
        deadline = monotonic() + seconds
        while unread := {number: offset for number, offset in starts.items() if offset < ends[number]}:
            if monotonic() > deadline:
                raise TooSlow(f"The messages could not be read within {seconds:g} s.")
            self.seek(unread)
            yield from (message for message in self.read(0.2) if message.offset < ends[message.partition])
            starts = self.position

    def message_at(self, partition: int, offset: int) -> Message | None:
        """None if compaction has removed it."""
        self.seek({})
        self.seek({partition: offset})
        messages = self.read(PATIENCE)
        ended = partition in self.at_end
        self.seek({})
        if not messages and not ended:
            raise Unavailable(f"Partition {partition} of {self.name} did not answer within {PATIENCE} s.")
        return next((message for message in messages if message.offset == offset), None)

    def _offsets(self, partitions: Iterable[int], time: int) -> dict[int, int]:
        asked = [TopicPartition(self.name, number, time) for number in partitions]
        found = self._ask(self._consumer.offsets_for_times, asked)
        if error := next(filter(None, (part.error for part in found)), None):
            raise Unavailable(f"The topic {self.name} cannot be read: {error.str()}")
        return {part.partition: part.offset for part in found}

    def _ask(self, question: Any, about: Any) -> Any:
        try:
            return question(about, timeout=PATIENCE)
        except KafkaException as error:
            # The call only says "transport failure"; the cause goes to the callback, which runs in `poll`.
            self.seek({})
            self._consumer.poll(0)
            raise Unavailable(self._cause or error.args[0].str()) from None

    def _on_error(self, error: KafkaError) -> None:
        if error.code() == KafkaError._ALL_BROKERS_DOWN:
            self._down = True
        else:
            self._cause = error.str()
