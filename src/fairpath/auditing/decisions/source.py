"""The columns that an audit needs, in whichever engine holds them."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from fairpath.auditing.decisions.narrowing import collect, narrow, where_columns
from fairpath.auditing.decisions.request import Request
from fairpath.auditing.repeats import find_repeats, id_columns
from fairpath.errors import InputError
from fairpath.options import TableSource
from fairpath.tables.arrays import as_column
from fairpath.tables.delimited import read_delimited
from fairpath.tables.labels import counted
from fairpath.tables.layout import clean_headers
from fairpath.tables.options import ReadingOptions, listed
from fairpath.tables.reading import read_table, scan_parquet
from fairpath.tables.selecting import keep_where
from fairpath.tables.streaming import stream_columns
from fairpath.tables.table import Table

_UNNAMED = "the table"
_ROWS_SEARCHED = 50_000  # for repeated ids; searching them all would take longer than the audit
_ROWS_FOR_HEADER = 100


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    frame: nw.LazyFrame[Any]  # labels as stored; scores and weights as numbers
    request: Request  # with the table's own spelling of each column
    synthetic: bool
    read: tuple[str, ...]  # what was read and left out
    doubts: tuple[str, ...]  # about what a row stands for
    row_number: Callable[[int], int] | None = None  # as the user sees it, where that is known


def open_source(source: TableSource, request: Request, reading: ReadingOptions) -> Source:
    opened = _open(source, request, reading)
    banded = [bands.labels() for bands in opened.request.bands]
    return replace(opened, frame=opened.frame.with_columns(banded)) if banded else opened


def _open(source: TableSource, request: Request, reading: ReadingOptions) -> Source:
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else _UNNAMED
    if not (reading.worksheet or reading.columns or reading.encoding):
        scanned = scan_parquet(source)
        native: Any = nw.from_native(source if scanned is None else scanned, pass_through=True)
        if isinstance(native, nw.DataFrame | nw.LazyFrame) and _has_plain_headers(native):
            return _in_engine(native.lazy(), name, request, reading)
        texts = [*request.label_columns, *where_columns(reading)]
        if streamed := stream_columns(source, texts, request.number_columns):
            request = request.spelled_as_in(_headers(name, streamed.frame.collect_schema().names()))
            narrowed = narrow(nw.from_native(streamed.frame), name, reading)
            return Source(
                name,
                narrowed.frame,
                request,
                streamed.synthetic,
                (*streamed.notes, *narrowed.notes),
                _repeats_note(_first_rows(name), request, reading),
                row_number=lambda index: read_table(source, reading).row(index),  # for an error
            )
    table = read_table(source, reading, name=name)
    return _in_table(table, request, synthetic=table.is_synthetic())


def _in_engine(
    frame: nw.LazyFrame[Any], name: str, request: Request, reading: ReadingOptions
) -> Source:
    stored_as = dict(zip(clean_headers(frame.columns, name), frame.columns, strict=True))
    headers = _headers(name, list(stored_as))
    request = request.spelled_as_in(headers)

    def only(*columns: str, rows: int | None = None) -> nw.LazyFrame[Any]:
        part = frame if rows is None else frame.head(rows)
        if not frame.implementation.is_pandas():
            return part.select(nw.col(stored_as[column]).alias(column) for column in columns)
        # Polars groups text several times as fast, and selecting in pandas would copy.
        pandas = part.to_native()
        converted = [as_column(pandas[stored_as[column]], column, name) for column in columns]
        return nw.from_native(pl.LazyFrame(converted))

    synthetic = False
    if headers.has("synthetic"):
        first_mark = collect(only(headers.find("synthetic"), rows=1))
        synthetic = Table(name, first_mark).is_synthetic()

    used = [*request.label_columns, *request.number_columns]
    chosen_by = [headers.find(column, option="--where") for column in where_columns(reading)]
    ids = id_columns(headers.columns)
    narrowed = narrow(only(*dict.fromkeys([*used, *chosen_by])), name, reading)
    needed, notes = narrowed.frame.select(used), narrowed.notes
    doubts: tuple[str, ...] = ()
    if ids:
        first_rows = only(*dict.fromkeys([*ids, *request.groups, *chosen_by]), rows=_ROWS_SEARCHED)
        with suppress(InputError):  # an unused column may hold cells that cannot be read
            doubts = _repeats_note(Table(name, collect(first_rows)), request, reading)

    schema = needed.collect_schema()
    numbers_as_text = not all(schema[column].is_numeric() for column in request.number_columns)
    odd_cells = any(dtype.is_nested() or dtype == nw.Object for dtype in schema.values())
    if numbers_as_text or odd_cells:  # these need the reader's care
        table = replace(read_table(needed.to_native(), name=name), notes=notes)
        return replace(_in_table(table, request, synthetic=synthetic), doubts=doubts)
    return Source(name, _without_nan(needed, request), request, synthetic, notes, doubts)


def _in_table(table: Table, request: Request, *, synthetic: bool) -> Source:
    request = request.spelled_as_in(table)
    columns = {column: table.text(column) for column in request.label_columns}
    columns |= {column: table.numbers(column) for column in request.number_columns}
    frame = nw.from_native(pl.LazyFrame(columns))
    doubts = _repeats_note(table, request)
    return Source(table.name, frame, request, synthetic, table.notes, doubts, row_number=table.row)


def _headers(name: str, columns: list[str]) -> Table:
    return Table(name, pl.DataFrame(schema=dict.fromkeys(columns, pl.String)))


def _first_rows(name: str) -> Table:
    """Of a file that was streamed, and so is plain UTF-8 under one header line."""
    with Path(name).expanduser().open("rb") as file:
        lines = list(islice(file, _ROWS_SEARCHED + 1))
    with suppress(InputError):  # the last line may end within a quoted cell
        if id_columns(read_delimited(b"".join(lines[:_ROWS_FOR_HEADER]), name, None, []).columns):
            return read_delimited(b"".join(lines), name, None, [])
    return _headers(name, [])


def _repeats_note(
    table: Table, request: Request, reading: ReadingOptions | None = None
) -> tuple[str, ...]:
    """`reading` is given where it has yet to choose among the rows."""
    first_rows = replace(table, frame=table.frame.head(_ROWS_SEARCHED), source_rows=None)
    try:
        first_rows = keep_where(first_rows, listed(reading.where) if reading else [])
    except InputError:  # it keeps none of these
        return ()
    if request.weight or (repeats := find_repeats(first_rows, request.groups)) is None:
        return ()
    within = f" of the first {_ROWS_SEARCHED:,}" if len(table) >= _ROWS_SEARCHED else ""
    return (
        f"Column '{repeats.column}' shows {counted(repeats.people, 'person', 'people')} on several "
        f"rows{within}. Each row is counted as a person, so the intervals are too narrow: keep "
        "one row a person.",
    )


def _without_nan(frame: nw.LazyFrame[Any], request: Request) -> nw.LazyFrame[Any]:
    """Most engines order NaN above every threshold, so it becomes null."""
    changes, schema = [], frame.collect_schema()
    for column in request.number_columns:
        number = nw.col(column)
        if schema[column] == nw.Float32:
            # Through its digits, or a score of 0.7 would fall short of a threshold of 0.7.
            number = number.cast(nw.String)
        number = number.cast(nw.Float64)
        # DuckDB trusts Parquet statistics that leave NaN out, unless a function hides the column.
        is_nan = (number.exp() if frame.implementation.is_duckdb() else number).is_nan()
        changes.append(nw.when(~is_nan).then(number).alias(column))
    return frame.with_columns(changes) if changes else frame


def _has_plain_headers(frame: nw.DataFrame[Any] | nw.LazyFrame[Any]) -> bool:
    """pandas also allows numbers as headers, and data in its index."""
    if not frame.implementation.is_pandas_like():
        return True
    return all(isinstance(column, str) for column in frame.columns) and not any(
        frame.to_native().index.names
    )
