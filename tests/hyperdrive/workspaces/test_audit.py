import csv
import io

import pytest
from django.db import IntegrityError, connection, transaction

from hyperdrive import sql
from hyperdrive.errors import Forbidden, NotFound, Refused
from hyperdrive.workspaces import audit, audit_log, connections, places
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.audit_log import AuditFilter
from hyperdrive.workspaces.models import AuditEntry


def targets(user, **filter):
    return [entry.target for entry in audit_log.page(user, AuditFilter(**filter)).items]


def test_the_database_refuses_to_change_an_entry_and_it_outlives_its_project(admin, project):
    audit.record(admin, "run.start", "one", project=project)
    for change in lambda: AuditEntry.objects.update(actor="other"), AuditEntry.objects.all().delete:
        with pytest.raises(IntegrityError, match="cannot be changed"), transaction.atomic():
            change()
    places.delete_project(admin, project)
    assert "".join(audit_log.export(admin, AuditFilter(action="run"))).count("\n") == 2


def test_the_database_refuses_to_empty_the_log(db):
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE workspaces_auditentry ENABLE TRIGGER never_emptied")  # undone with the test
        with pytest.raises(IntegrityError, match="cannot be changed"), transaction.atomic():
            cursor.execute("TRUNCATE workspaces_auditentry")


def test_an_entry_in_a_batch_shares_its_fate(transactional_db, admin):
    with pytest.raises(Refused), sql.transaction() as batch:
        audit.record(admin, "run.start", "undone", batch=batch)
        raise Refused
    with sql.transaction() as batch:
        audit.record(admin, "run.start", "done", batch=batch)
    assert targets(admin) == ["done"]


def test_no_character_keeps_an_entry_out(admin):
    audit.record(admin, "run.start", "a\x00\ud800", detail={"k\x00": ["\\u0000", "\\\x00", "\ud800"]})
    entry = AuditEntry.objects.get()
    assert (entry.target, entry.detail) == ("a\ufffd\ufffd", {"k\ufffd": ["\\u0000", "\\\ufffd", "\ufffd"]})


def test_admins_see_the_entries_of_their_own_places(admin, member, project, sibling, elsewhere):
    for place in project, sibling, elsewhere, project.workspace, None:
        audit.record_at(admin, "run.start", place.path if place else "everywhere", place)
    of_project, of_workspace = member(Role.ADMIN, project), member(Role.ADMIN, project.workspace)
    assert targets(of_project, action="run") == ["default/default"]
    assert targets(of_workspace, action="run.start") == ["default", "default/sibling", "default/default"]
    assert targets(admin, target="EVERY") == ["everywhere"]
    with pytest.raises(NotFound):
        targets(of_project, place="default/sibling")
    with pytest.raises(Forbidden):
        targets(member(Role.RELEASER, project))


def test_an_actor_is_found_in_any_letter_case(admin):
    audit.record(admin, "run.start", "one")
    assert targets(admin, actor="ADMIN") == ["one"]


def test_an_entry_says_where_a_connection_leads_and_holds_no_credential(admin, project):
    connections.save(admin, project, "db", {"kind": "sql", "url": "postgresql://etl:hunter2@db.invalid/sales"})
    assert AuditEntry.objects.get().detail == {"kind": "sql", "target": "postgresql://etl@db.invalid/sales"}


def test_an_export_holds_every_page_keeps_cells_text_and_is_recorded(admin, monkeypatch):
    monkeypatch.setattr(audit_log, "LONGEST_PAGE", 2)
    for target in "=1+1", " @SUM(A1)", "-2", 'a,"b"\n', "plain":
        audit.record(admin, "run.start", target)
    rows = csv.DictReader(io.StringIO("".join(audit_log.export(admin, AuditFilter(action="run")))))
    assert [row["target"] for row in rows] == ["plain", 'a,"b"\n', "'-2", "' @SUM(A1)", "'=1+1"]
    assert AuditEntry.objects.get(action="audit.export").detail == {"action": "run"}
