from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("sensors", "0001_initial")]

    operations = [
        migrations.AddIndex(
            "sensor", models.Index(fields=["id"], name="sensor_failing", condition=models.Q(failures__gt=0))
        )
    ]
