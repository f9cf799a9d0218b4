"""The groups of an audit: every combination of labels, even an empty one, and the unknown."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from fairpath.auditing.decisions.counting import Counts
from fairpath.core.arrays import Mask
from fairpath.core.groups import Grouping
from fairpath.errors import InputError
from fairpath.tables.genders import group_key
from fairpath.tables.groups import MOST_CELLS, GroupLabels, read_group_labels
from fairpath.tables.labels import some
from fairpath.tables.table import fold


@dataclass(frozen=True, eq=False)
class Groups(Grouping):
    """Nobody's code is -1: people without a label have groups that are shown but not compared."""

    unknown: Mask  # (groups,)
    reference: int | None = None  # the group that `--reference` names


def groups_by(counts: Counts, columns: Sequence[str]) -> Groups:
    by_column = [_labels_then_unknown(counts, column) for column in columns]
    shape = [len(labels.names) for labels in by_column]
    known_cells = math.prod(max(size - 1, 2) for size in shape)
    if known_cells > MOST_CELLS:
        raise InputError(
            f"That makes {known_cells:,} combinations, and the limit is {MOST_CELLS:,}."
        )

    cell_labels = list(product(*(labels.names for labels in by_column)))
    cell_of_row = np.ravel_multi_index([labels.codes for labels in by_column], shape)
    occupied = np.bincount(cell_of_row, minlength=len(cell_labels)) > 0
    unknown = _lacks_a_label(shape)
    shown = np.concatenate([np.flatnonzero(~unknown), np.flatnonzero(unknown & occupied)])

    group_of_cell = np.zeros(len(cell_labels), dtype=np.int64)
    group_of_cell[shown] = np.arange(len(shown))
    labels = tuple(cell_labels[cell] for cell in shown)
    notes = tuple(note for column in by_column for note in column.notes)
    named = _references(counts, columns)
    wanted = tuple(named.get(column, "") for column in columns)
    return Groups(
        tuple(columns),
        labels,
        group_of_cell[cell_of_row],
        unknown[shown],
        reference=labels.index(wanted) if wanted in labels else None,
        notes=notes,
    )


def _references(counts: Counts, columns: Sequence[str]) -> dict[str, str]:
    """The label that `--reference` names in each group column that has one."""
    request = counts.request
    if not request.reference or columns[0] not in request.groups:
        return {}
    known = {column: _labels_then_unknown(counts, column).names[:-1] for column in request.groups}
    named: dict[str, str] = {}
    for stated in request.reference:
        matches = {
            column: label
            for column, labels in known.items()
            if (label := _named_label(stated, column, labels))
        }
        if not matches:
            choices = some((label for labels in known.values() for label in labels), 20)
            raise InputError(f"--reference '{stated}' is not a group. Choose from {choices}.")
        if len(matches) > 1:
            raise InputError(
                f"--reference '{stated}' is a group in {some(matches)}. Write it as COLUMN=LABEL."
            )
        if twice := matches.keys() & named.keys():
            raise InputError(f"--reference names two groups of {some(twice)}. Name one.")
        named |= matches
    return named


def _named_label(stated: str, column: str, labels: Sequence[str]) -> str | None:
    prefix, equals, rest = stated.partition("=")
    wanted = rest.strip() if equals and fold(prefix) == fold(column) else stated
    alike = [label for label in labels if fold(label) == fold(wanted)]
    same_gender = [label for label in labels if group_key(label) == group_key(wanted)]
    return next(iter(alike + same_gender), None)


def _labels_then_unknown(counts: Counts, column: str) -> GroupLabels:
    """A column's labels, and a last one for its empty cells and the labels that mean unknown."""
    request = counts.request
    labels = read_group_labels(counts.labels, column, counts.people, unknown=request.unknown)
    known = list(labels.names)
    for bands in request.bands:
        if bands.column == column:
            known = [name for name in bands.names if name in known]

    position = {name: code for code, name in enumerate(known)}
    new_code = np.array([*(position.get(name, len(known)) for name in labels.names), len(known)])
    return replace(labels, names=(*known, "unknown"), codes=new_code[labels.codes])


def _lacks_a_label(shape: Sequence[int]) -> Mask:
    """For each combination of labels, whether any of them is its column's last."""
    lacks = np.ones(shape, dtype=bool)
    all_but_last = tuple(slice(-1) for _ in shape)
    lacks[all_but_last] = False
    return lacks.ravel()
