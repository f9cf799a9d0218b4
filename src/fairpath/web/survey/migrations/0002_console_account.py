"""The console's password moves to a Django account. Its hash is Django's, so it is copied."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def move_password(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    earlier: Any = apps.get_model("survey", "Study")  # as it was, with its password
    studies = earlier.objects.using(editor.connection.alias)
    users = apps.get_model("auth", "User").objects.using(editor.connection.alias)
    if study := studies.exclude(password="").first():
        users.create(username="researcher", password=study.password)


class Migration(migrations.Migration):
    dependencies = (
        ("survey", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
    )

    operations = (
        migrations.RunPython(move_password),
        migrations.RemoveField("study", "password"),
        migrations.RemoveField("study", "console_key"),
        migrations.RemoveField("study", "guesses"),
        migrations.CreateModel(
            name="Guess",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("browser", models.CharField(max_length=12)),
                ("known", models.BooleanField()),
                ("made", models.DateTimeField()),
            ],
        ),
    )
