"""The rows and cells that the user asked to leave out: `--where` and `--missing`."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from fairpath.errors import InputError
from fairpath.tables.labels import counted, some
from fairpath.tables.outcomes import POLARITY
from fairpath.tables.table import Table, fold, shorten


def keep_where(table: Table, conditions: list[str]) -> Table:
    """A row must meet the condition on every column. Values for one column are alternatives."""
    wanted: dict[str, list[str]] = {}
    for condition in conditions:
        column, equals, value = condition.partition("=")
        if not equals:
            raise InputError(f"--where takes COLUMN=VALUE, not {shorten(condition)}.")
        wanted.setdefault(table.find(column, option="--where"), []).append(value)
    absent = [
        f"no row has {shorten(value)} in column {column!r}, which holds {_examples(table, column)}"
        for column, values in wanted.items()
        for value in values
        if not _among(table, column, [value]).any()
    ]
    if absent:
        raise InputError(f"{table.name}: {'; '.join(absent)}. Correct --where.")
    for column, values in wanted.items():
        reason = f"whose {column} is not {' or '.join(map(shorten, values))}"
        table = leave_out(table, ~_among(table, column, values), reason)
    if wanted and not len(table):
        raise InputError(f"{table.name}: no row meets all the conditions of --where.")
    return table


def marked_column(marker: str) -> str | None:
    """The column in `sex=0`. A marker such as `<=50K` names none."""
    column, equals, _ = marker.partition("=")
    return column.strip() if equals and any(map(str.isalnum, column)) else None


def markers_by_column(table: Table, markers: list[str], id_column: str) -> dict[str, list[str]]:
    """A bare marker holds for every column but the id: person 8 has skipped no question."""
    bare = [marker for marker in markers if marked_column(marker) is None]
    values = {column: [*bare] for column in table.columns if fold(column) != fold(id_column)}
    for marker in markers:
        if column := marked_column(marker):
            header = table.find(column, option="--missing")
            values.setdefault(header, []).append(marker.partition("=")[2])
    return {column: listed for column, listed in values.items() if listed}


def missing_cells(
    table: Table, column: str, values: list[str], markers: list[str], *, is_outcome: bool
) -> pl.Series:
    """Which cells hold one of the column's `values`, which come from the user's `markers`."""
    marked = _among(table, column, values) & table.frame[column].is_not_null()
    if not is_outcome or not marked.any():
        return marked
    text = table.text(column)
    kept = text.filter(~marked).drop_nulls().unique()
    numbers = kept.cast(pl.Float64, strict=False)
    for value in values:
        if not _among(table, column, [value]).any():
            continue
        number = pl.Series([value]).cast(pl.Float64, strict=False)
        within_range = (numbers < number).any() and (numbers > number).any()
        may_be_real = value in markers and (_key(value) in POLARITY or within_range)
        if len(kept) < 2 or may_be_real:
            raise InputError(
                f"{table.name}: --missing would erase the outcome {shorten(value)} from column "
                f"{column!r}. Name the column in which it means no answer, as COLUMN={value}."
            )
    return marked


def blank_missing(
    table: Table, markers: list[str], id_column: str, outcomes: Sequence[str] = ()
) -> Table:
    """Empty the cells that hold a marker, unless that would erase a value of the `outcomes`."""
    if not markers:
        return table
    protected = [table.find(column) for column in outcomes if table.has(column)]
    blanked, cells = {}, 0
    for column, values in markers_by_column(table, markers, id_column).items():
        if table.frame[column].dtype.is_nested():
            continue
        marked = missing_cells(table, column, values, markers, is_outcome=column in protected)
        if marked.any():
            blanked[column] = pl.when(~marked).then(table.frame[column])
            cells += int(marked.sum())
    note = f"Took {' and '.join(map(shorten, markers))} as missing in {counted(cells, 'cell')}"
    if blanked:
        note += f", in {_some(list(blanked))}"
    return replace(table, frame=table.frame.with_columns(**blanked)).noting(f"{note}.")


def leave_out(table: Table, unwanted: pl.Series, reason: str) -> Table:
    """Drop rows and say so. The others keep their numbers."""
    if not unwanted.any():
        return table
    rows = table.source_rows
    if rows is None:
        rows = pl.int_range(1, len(table) + 1, eager=True)
    kept = replace(table, frame=table.frame.filter(~unwanted), source_rows=rows.filter(~unwanted))
    return kept.noting(f"Left out {counted(int(unwanted.sum()), 'row')} of {table.name} {reason}.")


def _among(table: Table, column: str, values: list[str]) -> pl.Series:
    """Text matches whatever its case, 8 matches 8.0, and a value label matches its code."""
    text = Table(table.name, table.frame[column].to_frame()).text(column).fill_null("")
    keys, codes = set(map(_key, values)), table.codes.get(column, {})
    matches = [
        cell for cell in text.unique() if _key(cell) in keys or _key(codes.get(cell, cell)) in keys
    ]
    return text.is_in(matches)


def _key(cell: str) -> str:
    whole, _, fraction = cell.replace(",", ".").partition(".")
    return whole if whole.lstrip("-").isdigit() and fraction in ("0", "00") else fold(cell)


def _examples(table: Table, column: str) -> str:
    return _some(table.text(column).drop_nulls().unique().sort().to_list()) or "nothing"


def _some(names: list[str]) -> str:
    return some(map(shorten, names))
