"""Each field of each document has a description, and is named on its page."""

import pytest

from hyperdrive.connectors import kinds, webhook
from tests.manual.pages import PAGES
from workbench.services.definition import Definition, Parameter
from workflows.spec import jobs
from workflows.spec.attachments import FileDocument
from workflows.spec.components import ComponentDocument, Use
from workflows.spec.cron.calendars import Calendar
from workflows.spec.document import Document
from workflows.spec.notifying import Deadlines, Notify, RuleDocument
from workflows.spec.params import Param
from workflows.spec.resources import ConnectionDocument, PoolDocument, VariableDocument
from workflows.spec.sensors import Kinds
from workflows.spec.templates import TemplateDocument

DOCUMENTS = {
    "components": [ComponentDocument, Use],
    "data-services": [Definition, Parameter],
    "deadlines": [Deadlines],
    "deploying": [TemplateDocument, PoolDocument, VariableDocument, ConnectionDocument],
    "deploying schedules": [Calendar],
    "events schedules sensors": Kinds.__args__,
    "notifications": [Notify, RuleDocument],
    "notifications secrets spark": kinds.KINDS.values(),
    "project-files": [FileDocument],
    "workflows": [Document, Param, *jobs.KINDS.values()],
}


def fields(pages):
    # What `apply` fills in is nobody's to write, and a kind is named by its value.
    found = [field for model in DOCUMENTS[pages] for field in model.model_fields.items()]
    return [(name, field) for name, field in found if name not in ("attached", "kind")]


@pytest.mark.parametrize("pages", DOCUMENTS)
def test_every_field_is_in_the_manual(pages):
    text = "".join(PAGES[f"docs/{page}.md"] for page in pages.split())
    assert [name for name, _ in fields(pages) if f"`{name}`" not in text] == []


@pytest.mark.parametrize("pages", ["components", "deploying", "project-files", "workflows"])
def test_every_field_has_help_for_its_form(pages):
    assert [name for name, field in fields(pages) if not field.description] == []


def test_every_name_of_a_webhook_s_body_is_in_the_manual():
    assert [name for name in webhook.NAMES if f"`${{{name}}}`" not in PAGES["docs/notifications.md"]] == []
