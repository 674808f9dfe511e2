"""Jobs that tell other workflows that something has happened, and that wait to be told."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from workflows.spec.fields import Name, Text, Timeout, check_name, quote
from workflows.spec.jobs.base import Job, Texts, shown


def _topic(path: str) -> str:
    if path.count("/") > 1:
        raise ValueError(f"a topic is written NAME, or WORKSPACE/NAME in another workspace, not {quote(path)}")
    for part in path.split("/"):
        check_name(part)
    return path


TopicPath = Annotated[Text, AfterValidator(_topic), Field(description="NAME, or WORKSPACE/NAME in another workspace.")]


class SendEventJob(Job):
    """Sends an event, for receivers and sensors in any workflow."""

    kind: Literal["send_event"] = Field("send_event", description="Sends an event to other workflows.")
    topic: TopicPath
    event: Name = Field(description="The event's name within the topic.")
    body: Text = Field("", description="What its receivers get. It may hold run-time names.")

    def texts(self) -> Texts:
        yield from super().texts()
        yield ("body",), self.body, shown


class ReceiveEventJob(Job):
    """Waits for an event, and holds no slot meanwhile."""

    kind: Literal["receive_event"] = Field("receive_event", description="Waits for an event from another workflow.")
    topic: TopicPath
    event: Name = Field(description="The event's name within the topic.")
    only: Literal["today", "logical_date", "any"] = Field(
        "today",
        description="Which events count: those sent since the day on which the job began, those that a run of the "
        "same logical date sent, or any that is kept.",
    )
    save_as: Text = Field(
        "body", pattern=r"^[\w-]+$", max_length=100, description="The output that holds the event's body."
    )
    timeout: Timeout | None = Field(timedelta(hours=12), description="How long to wait before failing.")
