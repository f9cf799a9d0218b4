"""Group columns, and their intersection."""

import math
from collections.abc import Sequence

import numpy as np

from fairpath.core.arrays import Floats
from fairpath.core.groups import Grouping
from fairpath.errors import InputError
from fairpath.tables.group_labels import GroupLabels, merge_group_labels
from fairpath.tables.labels import tidy_labels
from fairpath.tables.table import Table

MOST_GROUPS = 100  # in one column
MOST_CELLS = 2_000  # in an intersection
_MOST_LONE_PEOPLE = 20  # past this, a label for each person is an id


def check_group_count(source: str, column: str, groups: int, people: float) -> None:
    if groups > MOST_GROUPS or groups == people > _MOST_LONE_PEOPLE:
        raise InputError(
            f"{source}: column '{column}' has {groups:,} different values, so it looks like an id "
            f"or a measurement. A group column may have up to {MOST_GROUPS} labels, shared "
            "between people: choose another, or band it."
        )


def check_cell_count(source: str, columns: Sequence[str], cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"{source}: {' × '.join(columns)} makes {cells:,} combinations, and the limit is "
            f"{MOST_CELLS:,}. Name fewer columns at a time, or merge labels."
        )


def read_group_labels(table: Table, column: str, people: Floats | None = None) -> GroupLabels:
    """A row may be many `people`."""
    labels = tidy_labels(table.text(column), people=people)
    everyone = len(table) if people is None else people.sum()
    check_group_count(table.name, column, len(labels.names), float(everyone))
    return merge_group_labels(column, labels, people)


def read_groupings(table: Table, columns: Sequence[str]) -> tuple[Grouping, ...]:
    """One grouping for each column and, with several, a last one for their intersection.

    Each column's notes are on its own grouping alone.
    """
    groupings = []
    for column in dict.fromkeys(table.find(name, option="--group") for name in columns):
        labels = read_group_labels(table, column)
        names = tuple((name,) for name in labels.names)
        groupings.append(Grouping((column,), names, labels.codes, notes=labels.notes))
    cells = math.prod(max(len(grouping.labels), 1) for grouping in groupings)
    check_cell_count(table.name, [grouping.by[0] for grouping in groupings], cells)
    return (*groupings, _intersection(groupings)) if len(groupings) > 1 else tuple(groupings)


def _intersection(groupings: Sequence[Grouping]) -> Grouping:
    by_column = np.column_stack([grouping.codes for grouping in groupings])
    known = (by_column >= 0).all(axis=1)
    codes = np.full(len(by_column), -1)
    cells, codes[known] = np.unique(by_column[known], axis=0, return_inverse=True)
    labels = tuple(
        tuple(grouping.labels[code][0] for grouping, code in zip(groupings, cell, strict=True))
        for cell in cells
    )
    return Grouping(tuple(grouping.by[0] for grouping in groupings), labels, codes)
