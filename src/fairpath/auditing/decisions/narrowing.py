"""`--where` and `--missing` for rows that stay in their engine.

Only a column's distinct values come back, so that they are matched as the reader matches them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import polars as pl

from fairpath.tables.labels import counted
from fairpath.tables.options import ReadingOptions, listed
from fairpath.tables.reading import collect_frame, read_table
from fairpath.tables.selecting import blank_missing, keep_where
from fairpath.tables.table import Table

_ROWS = "fairpath_rows"


@dataclass(frozen=True, eq=False)
class Narrowed:
    frame: nw.LazyFrame[Any]
    notes: tuple[str, ...]


def collect(frame: nw.LazyFrame[Any]) -> pl.DataFrame:
    """Run a query in its own engine, and bring back its small result."""
    if frame.implementation.is_polars():
        return frame.collect(engine="streaming").to_native()
    return read_table(collect_frame(frame, "the table").to_native()).frame


def where_columns(reading: ReadingOptions) -> list[str]:
    return [condition.partition("=")[0].strip() for condition in listed(reading.where)]


def narrow(frame: nw.LazyFrame[Any], name: str, reading: ReadingOptions) -> Narrowed:
    notes = []
    if conditions := listed(reading.where):
        headers = Table(name, pl.DataFrame(schema=frame.columns))
        found = (headers.find(column, option="--where") for column in where_columns(reading))
        columns = list(dict.fromkeys(found))
        cells = collect(frame.group_by(columns).agg(nw.len().alias(_ROWS)))
        kept = keep_where(Table(name, cells), conditions).frame
        frame = frame.filter(*(_is_among(kept[column]) for column in columns))
        used, everyone = int(kept[_ROWS].sum()), int(cells[_ROWS].sum())
        notes.append(
            f"Kept the rows with {' and '.join(conditions)}, "
            f"and left out {counted(everyone - used, 'other')}."
        )
    if marks := listed(reading.missing):
        for column in frame.columns:
            if len(marked := _marked(frame, column, marks, name)):
                emptied = nw.when(~_is_among(marked)).then(nw.col(column))
                frame = frame.with_columns(emptied.alias(column))
        notes.append(f"Read as no answer: {', '.join(marks)}.")
    return Narrowed(frame, tuple(notes))


def _marked(frame: nw.LazyFrame[Any], column: str, marks: Sequence[str], name: str) -> pl.Series:
    """The column's values that stand for no answer."""
    values = frame.select(column).drop_nulls()
    if frame.collect_schema()[column].is_numeric():  # scores are too many to bring back
        numbers = pl.Series(marks).cast(pl.Float64, strict=False).drop_nulls()
        if numbers.is_empty():
            return numbers
        values = values.filter(nw.col(column).cast(nw.Float64).is_in(numbers.to_list()))
    distinct = collect(values.unique())
    blanked = blank_missing(Table(name, distinct), list(marks), id_column="").frame
    return distinct[column].filter(blanked[column].is_null())


def _is_among(values: pl.Series) -> nw.Expr:
    column = nw.col(values.name)
    among = column.is_in(values.drop_nulls().unique().to_list())
    return column.is_null() | among if values.has_nulls() else among
