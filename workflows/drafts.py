"""A text that is still being edited, read just as saving it would, with nothing stored."""

import json
from dataclasses import dataclass
from typing import Any

from hyperdrive.workspaces.models import Project
from workflows import project_files, saving
from workflows.catalog import Catalog
from workflows.library import Shelf
from workflows.models import Definition, Version
from workflows.spec import writing
from workflows.spec.parsing import Entry
from workflows.spec.reading import Reading


@dataclass(frozen=True)
class Draft:
    read: Reading
    version: Version  # the saved draft or the live version, if one says the same; otherwise one that is not stored

    def author(self, otherwise: str) -> str:
        return self.version.author if self.version.pk else otherwise


def check(catalog: Catalog[Any], project: Project, entry: Entry, row: Definition | None, *, release: bool) -> Draft:
    """`row` is what the text is an edition of. The caller has checked the user's role."""
    current = [version for version in (row.draft, row.version) if version] if row else []
    files = project_files.of(row.head if row else None)
    read, same = saving.checked(catalog.model, Shelf(project, draft=not release), entry, current, files)
    unsaved = Version(source=entry.source or writing.dump(entry.data), meaning=json.dumps(read.meaning))
    return Draft(read, same or unsaved)
