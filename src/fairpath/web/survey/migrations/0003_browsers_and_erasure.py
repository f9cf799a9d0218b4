"""Runs learn which browser wrote them, and the raffle's addresses leave the database."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from fairpath.web.survey import raffle


def move_addresses(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    database = editor.connection.alias
    earlier: Any = apps.get_model("survey", "Raffle")  # as it was, with its addresses
    stored = earlier.objects.using(database).first()
    if stored and stored.addresses:
        raffle.write([*raffle.read(), *map(raffle.Entry, stored.addresses)])
    # Copies of the addresses, and of people who withdrew earlier, are still to be overwritten.
    apps.get_model("survey", "Study").objects.using(database).update(erasures=1)


class Migration(migrations.Migration):
    dependencies = (("survey", "0002_console_account"),)

    operations = (
        migrations.AddField("study", "erasures", models.IntegerField(default=0)),
        migrations.AddField("study", "erasures_scrubbed", models.IntegerField(default=0)),
        migrations.AddField("participant", "screened_out", models.BooleanField(default=False)),
        migrations.AddField("participant", "browser", models.CharField(default="", max_length=64)),
        migrations.AddField("participant", "browser_since", models.IntegerField(default=0)),
        migrations.AddField("participant", "drafts", models.JSONField(default=dict)),
        migrations.AddField("participant", "order", models.JSONField(default=dict)),
        migrations.CreateModel(
            name="Spent",
            fields=[
                ("id", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("debriefing", models.CharField(default="", max_length=12)),
            ],
        ),
        migrations.RunPython(move_addresses),
        migrations.RemoveField("raffle", "addresses"),
        migrations.RemoveField("participant", "past_raffle"),
    )
