"""Reading one sheet of a workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import fastexcel
import polars as pl

from fairpath.errors import InputError
from fairpath.tables.layout import (
    SAMPLE_ROWS,
    check_width,
    filled,
    find_header,
    find_start,
    table_from_grid,
)
from fairpath.tables.table import Table, fold

_COVER_ROWS = 10  # one column of this many rows is a note, if a larger sheet follows
_EXTENT = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_EXTENT_WITHIN_BYTES = 4_000
_HARMLESS_CELLS = 2_000_000
_LETTERS = 26


@dataclass(frozen=True, eq=False)
class _Sheet:
    name: str
    grid: pl.DataFrame

    @property
    def is_note(self) -> bool:
        return self.grid.width == 1 and self.grid.height <= _COVER_ROWS

    @property
    def headers(self) -> set[str]:
        rows = self.grid.head(SAMPLE_ROWS).rows()
        if not any(map(filled, rows)):
            return set()
        return {fold(cell) for cell in rows[find_header(rows, self.name)] if cell}


def read_workbook(content: bytes, name: str, worksheet: str | None, columns: list[str]) -> Table:
    sheets = [sheet for sheet in _sheets(content, name, worksheet) if sheet.grid.width]
    if not sheets:
        raise InputError(f"{name} is empty. It needs a row of column names, then the data.")
    sheet = next((sheet for sheet in sheets if not sheet.is_note), sheets[0])
    twins = [
        repr(other.name)
        for other in sheets
        if (other.grid.width == sheet.grid.width if columns else other.headers == sheet.headers)
    ]
    if len(twins) > 1:
        raise InputError(
            f"{name}: the sheets {' and '.join(twins)} have the same columns. "
            "Choose one with --worksheet, or put all the rows on one sheet."
        )
    check_width(sheet.grid.width, name)
    start = find_start(sheet.grid.head(SAMPLE_ROWS).rows(), name, columns)
    table = table_from_grid(sheet.grid.slice(start), name, first_row=start + 1, columns=columns)
    return table.noting(f"Read the sheet {sheet.name!r} of {name}.")


def _sheets(content: bytes, name: str, worksheet: str | None) -> Iterator[_Sheet]:
    """The sheet asked for, or else every visible one."""
    workbook = fastexcel.read_excel(content)
    titles = workbook.sheet_names
    chosen = [title for title in titles if worksheet is None or fold(title) == fold(worksheet)]
    if worksheet is not None and not chosen:
        raise InputError(
            f"{name} has no sheet {worksheet!r}. "
            f"Give --worksheet one of {', '.join(map(repr, titles))}."
        )
    if _is_mostly_empty(content):
        yield from _sparse_sheets(content, name, chosen, hidden_too=worksheet is not None)
        return
    for title in chosen:
        text = workbook.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        if text.width and (text.visible == "visible" or worksheet is not None):
            numbers = workbook.load_sheet(title, header_row=None, skip_rows=0, dtypes="float")
            cells = map(_unrounded, text.to_polars(), numbers.to_polars(), strict=False)
            yield _Sheet(title, pl.DataFrame(list(cells)))


def _unrounded(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """Restore the digits past the ninth decimal, which fastexcel drops from numbers as text."""
    differs = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    rounded = differs & numbers.is_finite()
    return numbers.cast(pl.String).zip_with(rounded, text) if rounded.any() else text


def _is_mostly_empty(content: bytes) -> bool:
    """fastexcel sets memory aside for every cell up to the farthest, and aborts if it cannot."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for entry in archive.infolist():
            with archive.open(entry) as part:
                extent = _EXTENT.search(part.read(_EXTENT_WITHIN_BYTES))
            if extent:
                width = 0
                for letter in extent[1]:
                    width = width * _LETTERS + letter - ord("A") + 1
                if width * int(extent[2]) > max(entry.file_size, _HARMLESS_CELLS):
                    return True
    return False


def _sparse_sheets(
    content: bytes, name: str, titles: list[str], *, hidden_too: bool
) -> Iterator[_Sheet]:
    """Slower, but only cells that hold something take memory."""
    import openpyxl

    workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    with closing(workbook):
        for sheet in workbook.worksheets:
            if sheet.title not in titles or not (hidden_too or sheet.sheet_state == "visible"):
                continue
            sheet.reset_dimensions()
            cells = {
                (cell.row, cell.column): str(cell.value)
                for row in sheet.iter_rows()
                for cell in row
                if cell.value is not None and cell.data_type != "e" and str(cell.value).strip()
            }
            height = max((row for row, _ in cells), default=0)
            columns = sorted({column for _, column in cells})
            if height * len(columns) > len(cells) + _HARMLESS_CELLS:
                raise InputError(
                    f"{name}: the sheet {sheet.title!r} has a stray cell in row {height}. "
                    "Delete it, or choose another sheet with --worksheet."
                )
            grid = {
                str(column): [cells.get((row, column)) for row in range(1, height + 1)]
                for column in columns
            }
            yield _Sheet(sheet.title, pl.DataFrame(grid, schema=dict.fromkeys(grid, pl.String)))
