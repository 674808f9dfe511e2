from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("workflows", "0002_plan_released")]

    operations = [
        migrations.AddIndex(
            "workflow", models.Index(fields=["name", "id"], name="workflow_paused", condition=models.Q(active=False))
        )
    ]
