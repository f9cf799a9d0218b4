"""Applying a rule to a table."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from fairpath.auditing.mitigation.options import DecideOptions
from fairpath.auditing.mitigation.rule import GroupColumn, Rule, as_steps
from fairpath.core.arrays import Ints
from fairpath.core.threshold_rule import ThresholdRule, lots_by_id
from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.tables.genders import group_key, is_about_gender, label_key
from fairpath.tables.groups import Bands, means_unknown
from fairpath.tables.ids import read_ids
from fairpath.tables.labels import counted, some
from fairpath.tables.options import listed
from fairpath.tables.reading import read_table
from fairpath.tables.selecting import blank_missing
from fairpath.tables.table import Table
from fairpath.tables.writing import write_table

DECISION = "decision"


@dataclass(frozen=True, eq=False)
class Decisions:
    """The result of `decide`.

    Attributes:
        table: A Polars frame of the table, with one more column, `decision`, of 0 or 1.
        notes: How many were selected, decided by lot or of unknown group.
    """

    table: pl.DataFrame
    notes: tuple[str, ...]

    def save(self, path: str | PathLike[str]) -> None:
        write_table(self.table, Path(path))


@takes(DecideOptions)
def decide(options: DecideOptions) -> Decisions:
    """Decide for each row of a table, by a rule that `mitigate` made."""
    rule = options.rule if isinstance(options.rule, Rule) else Rule.load(str(options.rule))
    as_given = read_table(options.table, replace(options, missing=None))
    table = blank_missing(as_given, listed(options.missing), options.id, [rule.score])
    if table.has(DECISION):
        raise InputError(f"{table.name} already has a column '{DECISION}'. Rename it first.")
    if not len(table):
        raise InputError(f"{table.name} has a header but no rows. Add one row for each person.")
    scores = table.numbers(rule.score)
    table.refuse_rows(
        scores.is_null(), f"column '{rule.score}' has no score. Give one, or remove the row"
    )

    groups = _group_codes(table, rule)
    steps = [*(group.steps for group in rule.groups), rule.others]
    chances = ThresholdRule(tuple(map(as_steps, steps))).chances(groups, scores.to_numpy())
    selected, notes = chances == 1, []
    if len(by_lot := np.flatnonzero((chances > 0) & (chances < 1))):
        ids = read_ids(table, options.id, required=False).gather(by_lot)
        selected[by_lot] = lots_by_id(ids, rule.seed) < chances[by_lot]
        drawn_from = (
            "their ids, so the order of the rows does not matter"
            if table.has(options.id)
            else "their row numbers. Name a column with --id, so that moving a row keeps its lot"
        )
        notes.append(f"Drew lots for {_people(len(by_lot))}, from {drawn_from}.")
    if rule.groups and (unknown := int((groups == len(rule.groups)).sum())):
        notes.append(f"Used the single threshold for {_people(unknown)} of unknown group.")
    return Decisions(
        as_given.frame.with_columns(pl.Series(DECISION, selected, dtype=pl.Int8)),
        (f"Selected {selected.sum():,} of {_people(len(table))}.", *notes),
    )


def _people(count: int) -> str:
    return counted(count, "person", "people")


def _group_codes(table: Table, rule: Rule) -> Ints:
    """Positions in the rule's groups; the one after the last is for everyone else."""
    codes = np.full(len(table), len(rule.groups))
    if not rule.columns:
        return codes
    known = {group.group: code for code, group in enumerate(rule.groups)}
    labels = pl.DataFrame([_labels(table, column) for column in rule.columns])
    for row, label in enumerate(labels.iter_rows()):
        if None in label:
            continue
        if label not in known:
            raise InputError(
                f"{table.name}, row {table.row(row)}: the rule never saw the group "
                f"'{' × '.join(label)}'. It knows {some(' × '.join(name) for name in known)}. "
                "Fit it again with this group, or name the label with --missing to use the "
                "single threshold."
            )
        codes[row] = known[label]
    return codes


def _labels(table: Table, column: GroupColumn) -> pl.Series:
    """In the rule's spelling, and null if unknown. A label that is new stays as it is."""
    if column.bands:
        banded = Bands(column.name, column.bands).labels(table)
        return pl.Series(column.name, [*banded.names, None]).gather(banded.codes)
    key = group_key if is_about_gender(column.name, list(column.labels)) else label_key
    label_of = {key(spelling): label for spelling, label in column.labels.items()}

    def respelt(cell: str) -> str | None:
        if cell in column.labels:
            return column.labels[cell]
        return label_of.get(key(cell), None if means_unknown(cell) else cell)

    text = table.text(column.name)
    return text.replace({cell: respelt(cell) for cell in text.drop_nulls().unique()})
