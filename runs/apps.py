from django.apps import AppConfig

from hyperdrive.receivers import connect
from workflows.signals import released


class RunsConfig(AppConfig):
    name = "runs"


# Here and not in `ready`, so that it comes before the sensors' check for loops, which reads the calls.
connect(released, "runs.releases.on_release")
