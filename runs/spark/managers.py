"""Asking whichever of a service's servers is the active one."""

from collections.abc import Callable
from typing import Any, TypeVar

import httpx

from hyperdrive.connectors import web
from hyperdrive.connectors.base import Unreachable

T = TypeVar("T")


class Managers:
    """A cluster's managers, of which one is active at a time."""

    def __init__(self, addresses: list[str]) -> None:
        self.addresses = addresses
        self.active = addresses[0]

    def ask(self, question: Callable[[str], T]) -> T:
        """The first answer, beginning with the manager that gave the last one."""
        faults = []
        for address in sorted(self.addresses, key=lambda address: address != self.active):
            try:
                answer = question(address)
            except Unreachable as error:
                faults.append(str(error))
            except httpx.HTTPError as error:
                faults.append(f"{address}: {error or type(error).__name__}.")
            except (ValueError, LookupError, TypeError, AttributeError):
                faults.append(f"{address} gave an answer of the wrong form.")
            else:
                self.active = address
                return answer
        raise Unreachable(" ".join(faults))


def body(response: httpx.Response) -> Any:
    """A standby's redirect counts as a fault, so that credentials go only to addresses that the connection names."""
    if not response.is_success:
        raise Unreachable(web.status(response).replace(str(response.url), str(response.url.copy_with(query=None))))
    return response.json()


def master_state(http: httpx.Client, address: str) -> Any:
    """All that a standalone cluster's master tells, if it is the active one."""
    state = body(http.get(f"{address}/json/"))
    if state["status"] != "ALIVE":
        raise Unreachable(f"The master {address} is {state['status'].lower()}.")
    return state
