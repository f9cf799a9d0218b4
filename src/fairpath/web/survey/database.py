"""Opening a study's database, and copying it."""

import pickle
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.db import DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from fairpath.errors import InputError
from fairpath.study.folder import check_is_study
from fairpath.web.site import Site, configure
from fairpath.web.survey.settings import SQLITE_FILE, sqlite

_ENGINE_FILE, _LOCK_FILE = "database.txt", ".lock"


def has_database(folder: Path) -> bool:
    return (folder / _ENGINE_FILE).exists() or (folder / SQLITE_FILE).exists()


@contextmanager
def opened(folder: Path, public_url: str | None = None) -> Iterator[None]:
    """Make the study's models usable, migrating its database if it is new or from an earlier
    release."""
    check_is_study(folder)
    try:
        # Two first commands at once would each make a secret key, and the same tables.
        with FileLock(folder / _LOCK_FILE):
            configure(Site(study=str(folder), public_url=public_url))
            _prepare(folder)
        yield
    except (DatabaseError, OSError) as error:
        raise InputError(
            f"Cannot use the study in {folder}: {' '.join(str(error).split())}"
        ) from None
    finally:
        if settings.configured:
            connections.close_all()


def _prepare(folder: Path) -> None:
    from fairpath.web.survey.models import Raffle, Study

    marker = folder / _ENGINE_FILE
    if marker.exists() and (used := marker.read_text().strip()) != connection.vendor:
        remedy = "Set DATABASE_URL as before" if used == "postgresql" else "Unset DATABASE_URL"
        raise InputError(
            f"{folder} keeps its answers in {used}. {remedy}, "
            f"or delete {marker} to begin in an empty database."
        )
    if marker.exists() and _is_lost(folder):
        raise InputError(
            f"The database of {folder} is missing or empty. Restore it from a backup, "
            f"or delete {marker} to begin in an empty database."
        )
    if connection.vendor == "sqlite":
        (folder / SQLITE_FILE).touch(mode=0o600)
    _migrate(folder)
    if Study.objects.exclude(id=settings.STUDY_ID).exists():
        raise InputError(
            f"This database belongs to another study, or {folder} has lost its secret.key. "
            "Restore the key, or use another database."
        )
    Study.objects.get_or_create(id=settings.STUDY_ID)
    Raffle.objects.get_or_create(id=1)
    if not marker.exists():
        marker.write_text(connection.vendor)


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads that agree with each other while people go on answering."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    with transaction.atomic():
        if connection.vendor == "postgresql":
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield


def back_up(folder: Path, target: Path) -> None:
    """Copy the study into a new folder that can be served as it is.

    The copy is SQLite, whatever the original.
    """
    if (
        target.exists()
        or not target.parent.is_dir()
        or folder.resolve() in target.resolve().parents
    ):
        raise InputError(
            f"Cannot back up to {target}. Name a new folder, outside the study, "
            "in a folder that exists."
        )
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fairpath-") as scratch:
        copy = Path(scratch, "study")
        shutil.copytree(
            folder, copy, ignore=shutil.ignore_patterns(f"{SQLITE_FILE}*", _ENGINE_FILE, _LOCK_FILE)
        )
        (copy / SQLITE_FILE).touch(mode=0o600)
        (copy / _ENGINE_FILE).write_text("sqlite")
        connections.settings["copy"] = connections.settings["default"] | sqlite(copy / SQLITE_FILE)
        call_command("migrate", database="copy", verbosity=0)
        with snapshot(), transaction.atomic("copy"):
            for model in (get_user_model(), *apps.get_app_config("survey").get_models()):
                model._default_manager.using("copy").bulk_create(model._default_manager.all())
        connections["copy"].close()
        copy.rename(target)


def send_export(folder: str) -> None:
    """Write the study's tables and documents to the process that started this one."""
    try:
        with opened(Path(folder)):
            from fairpath.web.survey.records import read_export

            export = read_export()
    except InputError as error:
        sys.exit(error.message)
    pickle.dump((export.tables, export.documents), sys.stdout.buffer)


def _is_lost(folder: Path) -> bool:
    if connection.vendor == "sqlite" and not (folder / SQLITE_FILE).exists():
        return True  # connecting would make it anew
    return not connection.introspection.table_names()


def _migrate(folder: Path) -> None:
    executor = MigrationExecutor(connection)
    if any(
        key[0] == "survey" and key not in executor.loader.graph.nodes
        for key in executor.loader.applied_migrations
    ):
        raise InputError(f"The database of {folder} is from a newer fairpath. Upgrade fairpath.")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)
