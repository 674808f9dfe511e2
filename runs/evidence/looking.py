"""Which of some datasets are missing, for one project and one set of run-time values."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from hyperdrive import timeouts
from hyperdrive.connectors import presence
from hyperdrive.connectors.base import Connector
from hyperdrive.connectors.presence import ANY, Sought
from hyperdrive.errors import Refused
from hyperdrive.workspaces import connections
from hyperdrive.workspaces.masking import Masker
from workflows.spec import names
from workflows.spec.datasets import Dataset, split_table

LONGEST_CAUSE = 500
Reveal = Callable[[int, str, str], Connector]


class Unknown(Refused):
    """The place could not be asked, so the data may or may not be there."""


class Finder:
    """It reads each connection once, so it is for one step or one page."""

    def __init__(self, project_id: int, os_user: str, reveal: Reveal = connections.reveal) -> None:
        self._project_id, self._os_user, self._reveal = project_id, os_user, reveal
        self._connectors: dict[tuple[str, str], Connector] = {}

    def missing(self, datasets: Iterable[Dataset], *values: names.Values) -> list[str]:
        """Each as text, with its values filled in. Raises Refused if it cannot tell, and ValueError for a bad name."""
        by_place: dict[tuple[str, str], list[Sought]] = defaultdict(list)
        for dataset in datasets:
            by_place[dataset.connection or "", dataset.through or ""] += [fill(dataset, each) for each in values]
        return [
            str(each)
            for place, sought in by_place.items()
            for each, found in zip(sought, self._ask(sought, self._connector(*place)), strict=True)
            if not found
        ]

    def _connector(self, name: str, kind: str) -> Connector | None:
        if name and (name, kind) not in self._connectors:
            self._connectors[name, kind] = self._reveal(self._project_id, name, kind)
        return self._connectors.get((name, kind))

    def _ask(self, sought: list[Sought], connector: Connector | None) -> list[bool]:
        """In a thread, since a locked table or a dead mount would hold the caller for ever."""
        answer = timeouts.begin("presence", lambda: presence.exist(sought, connector, self._os_user))
        try:
            return answer.result(presence.TIMEOUT)
        except Exception as error:  # each client has its own family
            said = (str(error) or repr(error)) if answer.done() else f"no answer within {presence.TIMEOUT} s"
            cause = " ".join(Masker(connector.credentials().values() if connector else ()).text(said).split())
            raise Unknown(f"Cannot tell whether {sought[0]} exists: {cause[:LONGEST_CAUSE]}") from None


def fill(dataset: Dataset, values: names.Values) -> Sought:
    if dataset.table is None:
        return Sought(ANY.join(map(values.fill, dataset.text.split("*"))), {})
    name, partition = split_table(dataset.table)
    return Sought(values.fill(name), {column: values.fill(value) for column, value in partition.items()})
