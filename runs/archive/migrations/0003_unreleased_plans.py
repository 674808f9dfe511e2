from django.db import migrations

MARK = """
    UPDATE workflows_plan plan SET released = false
    WHERE NOT EXISTS (SELECT FROM workflows_workflow WHERE plan_id = plan.id)
        AND NOT EXISTS (SELECT FROM archive_anyrun WHERE workflow_id IS NOT NULL AND plan_id = plan.id)
"""


class Migration(migrations.Migration):
    dependencies = [("archive", "0002_storage"), ("workflows", "0002_plan_released")]

    operations = [migrations.RunSQL(MARK, migrations.RunSQL.noop)]
