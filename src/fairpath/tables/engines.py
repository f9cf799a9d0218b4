"""`--where` and `--missing` for rows that stay in Polars, DuckDB or Spark.

Only a column's distinct values come back, so that they are matched as the reader matches them.
"""

from collections.abc import Collection, Sequence
from typing import Any

import narwhals as nw
import polars as pl

from fairpath.tables.labels import counted
from fairpath.tables.options import ReadingOptions, listed
from fairpath.tables.reading import collect_frame, read_table
from fairpath.tables.selecting import keep_where, marked_column, markers_by_column, missing_cells
from fairpath.tables.table import Table

_ROWS = "fairpath_rows"


def collect(frame: nw.LazyFrame[Any]) -> pl.DataFrame:
    """Run a query in its own engine, and bring back its small result."""
    if frame.implementation.is_polars():
        return frame.collect(engine="streaming").to_native()
    return read_table(collect_frame(frame, "the table").to_native()).frame


def headers_only(name: str, columns: Sequence[str]) -> Table:
    """A table without rows, in which to find columns."""
    return Table(name, pl.DataFrame(schema=dict.fromkeys(columns, pl.String)))


def columns_to_choose_by(reading: ReadingOptions) -> dict[str, str]:
    """The columns that `choose_rows` needs, each with the option that names it."""
    marked = filter(None, map(marked_column, listed(reading.missing)))
    return dict.fromkeys(marked, "--missing") | dict.fromkeys(_where_columns(reading), "--where")


def choose_rows(
    frame: nw.LazyFrame[Any], name: str, reading: ReadingOptions, ids: Collection[str]
) -> tuple[nw.LazyFrame[Any], tuple[str, ...]]:
    """The rows that are kept, with their missing cells emptied, and notes that say so.

    The columns of `ids` have too many values to bring back, and are never emptied.
    """
    headers, notes = headers_only(name, frame.columns), []
    if conditions := listed(reading.where):
        columns = list(dict.fromkeys(map(headers.find, _where_columns(reading))))
        cells = collect(frame.group_by(columns).agg(nw.len().alias(_ROWS)))
        kept = keep_where(Table(name, cells), conditions).frame
        frame = frame.filter(*(_is_among(kept[column]) for column in columns))
        others = counted(int(cells[_ROWS].sum()) - int(kept[_ROWS].sum()), "other")
        notes.append(f"Kept the rows with {' and '.join(conditions)}, and left out {others}.")
    if markers := listed(reading.missing):
        outcomes = [headers.find(column) for column in reading.outcome_columns()]
        for column, values in markers_by_column(headers, markers, reading.id_column()).items():
            if column in ids:
                continue
            seen = Table(name, _values_to_match(frame, column, values))
            marked = missing_cells(seen, column, values, markers, is_outcome=column in outcomes)
            if marked.any():
                is_kept = ~_is_among(seen.frame[column].filter(marked))
                frame = frame.with_columns(nw.when(is_kept).then(nw.col(column)).alias(column))
        notes.append(f"Read as no answer: {', '.join(markers)}.")
    return frame, tuple(notes)


def _where_columns(reading: ReadingOptions) -> list[str]:
    return [condition.partition("=")[0].strip() for condition in listed(reading.where)]


def _values_to_match(frame: nw.LazyFrame[Any], column: str, values: list[str]) -> pl.DataFrame:
    """A column's distinct values. Scores are too many, so there: the marked, and the others' ends."""
    cells, number = frame.select(column).drop_nulls(), nw.col(column)
    if not frame.collect_schema()[column].is_numeric():
        return collect(cells.unique())
    numbers = pl.Series(values).cast(pl.Float64, strict=False).drop_nulls().to_list()
    if not numbers:
        return collect(cells.head(0))
    is_marked = number.cast(nw.Float64).is_in(numbers)
    ends = (cells.filter(~is_marked).select(end) for end in (number.min(), number.max()))
    return pl.concat(map(collect, [cells.filter(is_marked).unique(), *ends]))


def _is_among(values: pl.Series) -> nw.Expr:
    column = nw.col(values.name)
    among = column.is_in(values.drop_nulls().unique().to_list())
    return column.is_null() | among if values.has_nulls() else among
