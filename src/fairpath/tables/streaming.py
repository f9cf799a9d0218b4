"""A few columns of a large CSV file, read a block at a time and kept compressed.

Each block goes through the whole-file reader's own steps. Where a cell's meaning could depend on
another block, or anything is wrong, the answer is None: `read_table` has the care and the messages.
"""

import io
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import polars as pl

from fairpath.errors import InputError
from fairpath.options import TableSource
from fairpath.tables.delimited import HEAD_BYTES, Layout, find_layout, read_cells
from fairpath.tables.layout import SAMPLE_ROWS
from fairpath.tables.reading import is_text_file, rows_used
from fairpath.tables.repeats import id_columns
from fairpath.tables.table import Table

BLOCK_BYTES = 8_000_000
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
        for block in _blocks(file, path.stat().st_size):
            _check_plain(block, layout)
            table = read_cells(header + block, layout, path.name)
            # A survey tool's export has notes, and one row is too few to notice a row of totals.
            if table.notes or len(table) < 2:
                raise _NeedsWholeFile
            yield table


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
