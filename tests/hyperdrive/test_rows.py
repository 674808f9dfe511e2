from django.db import transaction

from hyperdrive import rows
from workflows.models import Template, Version


def test_in_bulk_the_orm_sees_what_was_put_off_and_a_savepoint_undoes_only_its_own(project):
    with transaction.atomic(), rows.in_bulk():
        kept = rows.save(Template(project=project, name="kept", job={"a": 1}))
        with transaction.atomic():
            rows.save(Template(project=project, name="undone"))
            assert Template.objects.count() == 2
            transaction.set_rollback(True)
        version = rows.save(Version(template=kept, number=1))
        assert version.created_at.year > 2000
        kept.description = "changed"
        rows.save(kept, ["description"])
    assert list(Template.objects.values_list("pk", "job", "description")) == [(kept.pk, {"a": 1}, "changed")]
    assert Template.objects.create(project=project, name="later").pk > kept.pk
