from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("survey", "0004_one_owner"),)

    operations = (migrations.AddField("participant", "subjects", models.JSONField(default=dict)),)
