import subprocess
import sys

IDLE_WORKER = """
import sys, django
django.setup()
from runs import executors, worker
executors.find("shell")
print(*sys.modules)
"""


def test_a_worker_loads_no_library_of_a_job_kind_until_a_job_needs_it(installation):
    installation.home.create()
    env = installation.env | {"DJANGO_SETTINGS_MODULE": "hyperdrive.settings"}
    loaded = set(subprocess.check_output([sys.executable, "-c", IDLE_WORKER], env=env, text=True).split())
    # The client of Redis imports the bare package `cryptography`, which holds nothing.
    heavy = "botocore confluent_kafka croniter cryptography.hazmat httpx jinja2 sqlalchemy sqlglot"
    assert "runs.worker.slots" in loaded
    assert loaded & set(heavy.split()) == set()
