"""A run has one owner. For runs under way, that is the browser that consented."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def note_changed_browsers(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    earlier: Any = apps.get_model("survey", "Participant")  # as it was, with browser_since
    people = earlier.objects.using(editor.connection.alias)
    people.filter(browser_since__gt=0).update(changed_browser=True)


class Migration(migrations.Migration):
    dependencies = (("survey", "0003_browsers_and_erasure"),)

    operations = (
        migrations.AddField("spent", "arm", models.CharField(default="", max_length=40)),
        migrations.AddField("participant", "owner", models.CharField(default="", max_length=64)),
        migrations.AddField("participant", "claimed", models.DateTimeField(null=True)),
        migrations.AddField("participant", "changed_browser", models.BooleanField(default=False)),
        migrations.RunPython(note_changed_browsers),
        migrations.RemoveField("participant", "browser_since"),
    )
