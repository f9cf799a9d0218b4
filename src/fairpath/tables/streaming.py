"""Large files, read a block at a time: whole rows to pass on, or a few columns to keep compressed.

Each block goes through the whole-file reader's own steps. Where a cell's meaning could depend on
another block, the file is left to `read_table`.
"""

import io
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import polars as pl

from fairpath.errors import InputError
from fairpath.options import TableSource
from fairpath.tables.delimited import HEAD_BYTES, Layout, find_layout, read_cells
from fairpath.tables.layout import SAMPLE_ROWS
from fairpath.tables.options import ReadingOptions
from fairpath.tables.reading import is_text_file, read_table, rows_used, scan_parquet
from fairpath.tables.repeats import id_columns
from fairpath.tables.table import Table

BLOCK_BYTES = 8_000_000
_BLOCK_CELLS = 2_000_000  # of a Parquet file
_MOST_LINES_IN_CELL = 1_000
_ROWS_THAT_SHOW_DECIMAL_MARK = 1_000  # as in `Table.numbers`
_ENDS_LIKE_DECIMAL_COMMA = r"^\s*[+-]?\d*,\d+([eE][+-]?\d+)?\s*$"


class _NeedsWholeFile(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Streamed:
    frame: pl.LazyFrame  # under the file's own headers
    synthetic: bool
    notes: tuple[str, ...]  # as `Table.notes`


def in_blocks[Result](
    source: TableSource, reading: ReadingOptions, work: Callable[[Iterable[Table]], Result]
) -> Result:
    """`work` on a table's blocks. If they will not do, it starts again on the table as one block."""
    asks_more = reading.worksheet or reading.columns or reading.encoding or reading.where
    if isinstance(source, str | os.PathLike) and not (asks_more or reading.missing):
        with suppress(_NeedsWholeFile):
            return work(_all_blocks(source))
    return work([read_table(source, reading)])


def _all_blocks(source: str | os.PathLike[str]) -> Iterator[Table]:
    name, path = os.fspath(source), Path(os.path.expanduser(source))  # noqa: PTH111
    try:
        if (frame := scan_parquet(source)) is not None:
            yield from _parquet_tables(frame, name)
        elif is_text_file(path) and path.stat().st_size > BLOCK_BYTES:
            yield from (replace(table, name=name) for table in _tables(path))
        else:
            raise _NeedsWholeFile
    except InputError, UnicodeError, OSError, pl.exceptions.PolarsError:
        raise _NeedsWholeFile from None


def _parquet_tables(frame: pl.LazyFrame, name: str) -> Iterator[Table]:
    rows, step = (
        frame.select(pl.len()).collect().item(),
        _BLOCK_CELLS // len(frame.collect_schema()),
    )
    for first in range(0, max(rows, 1), max(step, 1)):
        table = read_table(frame.slice(first, max(step, 1)), name=name)
        yield replace(
            table, source_rows=pl.int_range(first + 1, first + len(table) + 1, eager=True)
        )


def stream_columns(
    source: TableSource,
    texts: Sequence[str],
    numbers: Sequence[str],
) -> Streamed | None:
    """The columns as `Table.text` and `Table.numbers` give them, if the file is large and plain.

    Columns of ids are kept too, since they show who has several rows.
    """
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser can raise)
    packed, synthetic = [], False
    rows = 0
    try:
        if not is_text_file(path) or path.stat().st_size <= BLOCK_BYTES:
            return None
        for table in _tables(path):
            packed.append(_pack(table, texts, numbers))
            rows += len(table)
            synthetic = synthetic or table.is_synthetic()
    except _NeedsWholeFile, InputError, UnicodeError, OSError, pl.exceptions.PolarsError:
        return None
    notes = (rows_used(rows, os.fspath(source)),)
    return Streamed(pl.scan_parquet(packed), synthetic, notes) if packed else None


def _pack(table: Table, texts: Sequence[str], numbers: Sequence[str]) -> bytes:
    """As Parquet in memory, where a label takes a few bits."""
    if numbers and _may_have_decimal_commas(table, numbers):
        raise _NeedsWholeFile
    columns = {table.find(name): table.text(name) for name in (*id_columns(table.columns), *texts)}
    columns |= {table.find(name): table.numbers(name) for name in numbers}
    packed = io.BytesIO()
    pl.DataFrame(columns).write_parquet(packed, compression="lz4", statistics=False)
    return packed.getvalue()


def _may_have_decimal_commas(table: Table, numbers: Sequence[str]) -> bool:
    """What 1,200 or 1.200 means then depends on the whole column."""
    first_rows = table.frame.head(_ROWS_THAT_SHOW_DECIMAL_MARK)
    if any(column.str.contains(_ENDS_LIKE_DECIMAL_COMMA).any() for column in first_rows):
        return True
    columns = (table.frame[table.find(name)] for name in numbers)
    return any(column.str.contains(",", literal=True).any() for column in columns)


def _tables(path: Path) -> Iterator[Table]:
    with path.open("rb") as file:
        head = file.read(2 * HEAD_BYTES).removeprefix(BOM_UTF8)
        layout = find_layout(head.decode(errors="ignore").encode(), path.name)
        if layout.skipped_bytes or layout.start or head.count(b"\n") <= SAMPLE_ROWS:
            raise _NeedsWholeFile
        file.seek(0)
        header = file.readline(HEAD_BYTES).removeprefix(BOM_UTF8)
        if b"\r" in header.removesuffix(b"\r\n") or not header.endswith(b"\n"):
            raise _NeedsWholeFile
        _check_plain(header, layout)
        earlier_rows = 0
        for block in _blocks(file, path.stat().st_size):
            _check_plain(block, layout)
            table = read_cells(header + block, layout, path.name)
            # A survey tool's export has notes, and one row is too few to notice a row of totals.
            if table.notes or len(table) < 2:
                raise _NeedsWholeFile
            assert table.source_rows is not None
            yield replace(table, source_rows=table.source_rows + earlier_rows)
            earlier_rows += block.count(b"\n")
            if b'"' in block:  # a line break in a cell starts no row
                in_cells = table.frame.select(pl.all().str.count_matches("\n", literal=True).sum())
                earlier_rows -= sum(in_cells.row(0))


def _blocks(file: BinaryIO, size: int) -> Iterator[bytes]:
    """Whole rows. The last block takes in a short remainder."""
    while block := file.read(BLOCK_BYTES):
        block += file.read() if size - file.tell() < BLOCK_BYTES else file.readline()
        quotes = block.count(b'"') if b'"' in block else 0
        rest_of_cell: list[bytes] = []
        while quotes % 2:
            if len(rest_of_cell) == _MOST_LINES_IN_CELL:
                raise _NeedsWholeFile
            rest_of_cell.append(file.readline())
            quotes += rest_of_cell[-1].count(b'"')
        yield b"".join([block, *rest_of_cell])


def _check_plain(rows: bytes, layout: Layout) -> None:
    """UTF-8, with quotes only around whole cells, so that counting them finds where rows end."""
    text = rows.decode()
    if "\0" in text:
        raise _NeedsWholeFile
    if '"' in text:
        separator = re.escape(layout.separator).replace("\\\t", r"\t")
        cell = rf'(?:"(?:[^"]|"")*"|[^"{separator}\r\n]*)'
        well_quoted = rf"\A(?:{cell}[{separator}\r\n])*{cell}\z"
        if not pl.Series([text]).str.contains(well_quoted).item():
            raise _NeedsWholeFile
