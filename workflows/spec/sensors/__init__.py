"""What starts a workflow by itself. A new kind is a class in this union and a module in `sensors.kinds`."""

from typing import TYPE_CHECKING, Annotated, get_args

from pydantic import AfterValidator, Field

from workflows.spec import extensions
from workflows.spec.lazily import Lazily
from workflows.spec.sensors.base import PollingSensor
from workflows.spec.sensors.files import FileSensor
from workflows.spec.sensors.messages import KafkaSensor, WebhookSensor
from workflows.spec.sensors.runs import EventSensor, RecurringSensor, WorkflowSensor
from workflows.spec.sensors.time import TimeSensor

MAX_SENSORS = 100

Kinds = TimeSensor | KafkaSensor | RecurringSensor | WebhookSensor | WorkflowSensor | EventSensor | FileSensor
if not TYPE_CHECKING:
    Kinds = extensions.widened(Kinds, extensions.SENSORS, PollingSensor)
_Whole = Annotated[Kinds, Field(discriminator="kind")]
Sensor = Annotated[_Whole, Lazily(_Whole)]
KINDS = [get_args(spec.model_fields["kind"].annotation)[0] for spec in get_args(Kinds)]


def _named(sensors: tuple[Sensor, ...]) -> tuple[Sensor, ...]:
    """The ordinal counts within a kind, so that adding a sensor of another kind renames nothing."""
    named: dict[str, Sensor] = {}
    for sensor in sensors:
        name = sensor.name or f"{sensor.kind}-{1 + sum(other.kind == sensor.kind for other in named.values())}"
        if name in named:
            raise ValueError(f"two sensors are named {name!r}")
        named[name] = sensor.model_copy(update={"name": name}) if not sensor.name else sensor
    return tuple(named.values())


Sensors = Annotated[tuple[Sensor, ...], Field(max_length=MAX_SENSORS), AfterValidator(_named)]
