"""Who each row of a class's table is. A form's export has names or addresses, and often no ids."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from fairpath.errors import InputError
from fairpath.tables.labels import some
from fairpath.tables.table import Table, fold

_NAME = re.compile(r"(\b|_|first|last|full|sur|student)name\b|\bnombre\b|\bapellidos?\b")
_PERSON = re.compile(r"^(student|pupil|learner|estudiante|alumn[oa])s?$")
_FIRST_NAME = re.compile(r"first|given|^nombre$")
_LAST_NAME = re.compile(r"last|family|surname|apellido")
_EMAIL = re.compile(r"e-?mail|username|correo")
_SOMEONE_ELSES = re.compile(r"school|college|class|course|teacher|counsel|advis|parent|guardian")


@dataclass(frozen=True)
class Roster:
    """Each list has an entry for every row."""

    ids: list[str]  # all different
    names: list[str]  # to head a page; the id where there is no name
    repeats: list[str]  # sentences about students who may appear twice


def read_roster(table: Table, id_column: str) -> Roster:
    """Students go by the id column, or else by name, e-mail address or row."""
    if not len(table):
        raise InputError(f"{table.name} has a header but no people. Add one row for each person.")
    own_ids = [""] * len(table)
    if id_column != "id" or table.has(id_column):
        own_ids = _cells(table, table.find(id_column, option="--id"))
    names, emails = _names(table), _emails(table)
    rows = [table.row(index) for index in range(len(table))]
    ids = [
        own_id or name or email or f"Row {row}"
        for own_id, name, email, row in zip(own_ids, names, emails, rows, strict=True)
    ]
    headings = [name or email or id_ for name, email, id_ in zip(names, emails, ids, strict=True)]
    twins = {
        places: None
        for column in (own_ids, emails, names)
        for places in places_alike([fold(cell) for cell in column])
    }
    repeats = [
        f"{some(dict.fromkeys(headings[at] for at in places))} may appear more than once, in rows "
        f"{some(str(rows[at]) for at in places)}. Each row is counted: delete any that is a repeat."
        for places in twins
    ]
    return Roster(_told_apart(ids, rows), _told_apart(headings, rows), repeats)


def places_alike(cells: Sequence[str]) -> list[tuple[int, ...]]:
    """The positions of each value that occurs more than once. Empty cells are not alike."""
    places: dict[str, list[int]] = {}
    for at, cell in enumerate(cells):
        places.setdefault(cell, []).append(at)
    return [tuple(found) for cell, found in places.items() if cell and len(found) > 1]


def _told_apart(labels: list[str], rows: list[int]) -> list[str]:
    counts = Counter(map(fold, labels))
    return [
        f"{label} (row {row})" if counts[fold(label)] > 1 else label
        for label, row in zip(labels, rows, strict=True)
    ]


def _names(table: Table) -> list[str]:
    columns = _columns_like(table, _NAME) or _columns_like(table, _PERSON)
    first = [column for column in columns if _FIRST_NAME.search(fold(column))]
    last = [column for column in columns if _LAST_NAME.search(fold(column))]
    parts = dict.fromkeys([first[0], last[0]] if first and last else columns[:1])
    cells = [_cells(table, column) for column in parts] or [[""] * len(table)]
    return [" ".join(filter(None, name)) for name in zip(*cells, strict=True)]


def _emails(table: Table) -> list[str]:
    for column in _columns_like(table, _EMAIL):
        # Some forms write "anonymous" in every row.
        addresses = [cell if "@" in cell else "" for cell in _cells(table, column)]
        if any(addresses):
            return addresses
    return [""] * len(table)


def _columns_like(table: Table, header: re.Pattern[str]) -> list[str]:
    """The students' own columns of this kind that hold anything, fullest first."""
    own = [
        column
        for column in table.columns
        if header.search(fold(column)) and not _SOMEONE_ELSES.search(fold(column))
    ]
    filled = {column: table.text(column).count() for column in own}
    return sorted(filter(filled.get, own), key=lambda column: -filled[column])


def _cells(table: Table, column: str) -> list[str]:
    return [" ".join(cell.split()) for cell in table.text(column).fill_null("")]
