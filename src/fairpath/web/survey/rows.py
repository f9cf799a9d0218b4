"""Reading and writing one participant's row, which nearly every request does.

The SQL is written out because the ORM takes several times longer to compose it than the database
takes to run it. Values are still converted by the model's fields.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

from fairpath.web.survey.models import Participant

_TABLE = Participant._meta.db_table
_FIELDS = Participant._meta.concrete_fields
_FIXED_AT_CONSENT = (
    "id",
    "withdrawal_code",  # only the console replaces it
    "version",
    "pilot",
    "external_id",
    "link_parameters",
    "started",
)
_CHANGING = [field for field in _FIELDS if field.name not in _FIXED_AT_CONSENT]
_COLUMNS = ", ".join(f'"{field.column}"' for field in _FIELDS)
_ASSIGNMENTS = ", ".join(f'"{field.column}" = %s' for field in _CHANGING)


def read(person_id: str, *, lock: bool = False) -> Participant | None:
    """A lock lasts until the transaction ends. On SQLite, the transaction is itself the lock."""
    database = connections[DEFAULT_DB_ALIAS]
    query = f"SELECT {_COLUMNS} FROM {_TABLE} WHERE id = %s"
    if lock and database.features.has_select_for_update:
        query += " FOR UPDATE"
    with database.cursor() as cursor:
        cursor.execute(query, [person_id])
        row = cursor.fetchone()
    if row is None:
        return None
    values = list(row)
    for place, converters in enumerate(_converters()):
        for convert in converters:
            values[place] = convert(values[place], _FIELDS[place].cached_col, database)
    return Participant.from_db(DEFAULT_DB_ALIAS, [field.attname for field in _FIELDS], values)


def write(person: Participant) -> None:
    """Store the progress of someone whose row is locked."""
    database = connections[DEFAULT_DB_ALIAS]
    values = [
        field.get_db_prep_save(getattr(person, field.attname), database) for field in _CHANGING
    ]
    with database.cursor() as cursor:
        cursor.execute(f"UPDATE {_TABLE} SET {_ASSIGNMENTS} WHERE id = %s", [*values, person.id])


@cache
def _converters() -> list[list[Callable[..., Any]]]:
    """For each field, what turns the database's value into Python's."""
    database = connections[DEFAULT_DB_ALIAS]
    columns = [field.cached_col for field in _FIELDS]
    return [
        database.ops.get_db_converters(column) + column.get_db_converters(database)
        for column in columns
    ]
