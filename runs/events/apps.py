from django.apps import AppConfig

from hyperdrive.receivers import connect
from workflows.signals import released


class EventsConfig(AppConfig):
    name = "runs.events"

    def ready(self) -> None:
        connect(released, "runs.events.topics.register_uses")
