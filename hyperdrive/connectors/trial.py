"""Tests a connection in a process of its own, as the project's OS user where local files are named."""

import json
import site
import sys
from dataclasses import dataclass

from hyperdrive import aside
from hyperdrive.connectors import kinds
from hyperdrive.connectors.base import Connector

TIMEOUT = 20


@dataclass(frozen=True)
class Outcome:
    ok: bool
    message: str


def run(connector: Connector, os_user: str = "") -> Outcome:
    """The message may hold whatever the other side said, so mask it."""
    environment = aside.environment()
    # Clients look for passwords and keys under HOME, and only a connection allowed to use the machine may find them.
    if not connector.host_use():
        environment |= {"HOME": "/nonexistent", "PYTHONUSERBASE": site.getuserbase()}
    try:
        answer = aside.ask(__name__, os_user, json.dumps(connector.dump()).encode(), TIMEOUT, environment)
    except aside.NoAnswer as silence:
        return Outcome(False, f"{silence}.")
    return Outcome(*json.loads(answer))


def attempt(connector: Connector, os_user: str = "") -> Outcome:
    try:
        if os_user:
            connector.load_client()  # now, as that user may be unable to read where Python is installed
            aside.become(os_user)
        return Outcome(True, connector.probe())
    except Exception as error:  # each client has its own family, and any of them is the answer
        return Outcome(False, str(error) or type(error).__name__)


if __name__ == "__main__":
    outcome = attempt(kinds.load(json.load(sys.stdin)), sys.argv[1])
    print("\n" + json.dumps([outcome.ok, outcome.message]))
