from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("workflows", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="plan",
            name="released",
            field=models.BooleanField(
                db_default=True, help_text="It is or was a workflow's. Any other goes with its last run"
            ),
        ),
    ]
