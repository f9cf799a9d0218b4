"""Finding the table in a grid of cells, as a spreadsheet or a text file holds it."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from fairpath.errors import InputError
from fairpath.tables.qualtrics import without_survey_extras
from fairpath.tables.table import NO_NUMBER, Table, fold, shorten

MAX_COLUMNS = 20_000
SAMPLE_ROWS = 100  # the header must be among these

_NUMBER = re.compile(r"\s*[+-]?\d[\d.,]*\s*")

Rows = Sequence[Sequence[str | None]]


def filled(row: Sequence[str | None]) -> list[int]:
    """The positions of the cells that hold something."""
    return [position for position, cell in enumerate(row) if cell and not cell.isspace()]


def find_start(rows: Rows, name: str, columns: list[str]) -> int:
    """The index of the header, or of the first person if `columns` stands in for one."""
    if columns:
        least = min(2, len(columns))  # a title has one cell
        return next((index for index, row in enumerate(rows) if len(filled(row)) >= least), 0)
    start = find_header(rows, name)
    if _is_plainly_data(rows[start:]):
        raise InputError(
            f"{name}, row {start + 1} looks like data, not column names. "
            "Name the columns with --columns a,b,c, or add a header."
        )
    return start


def _is_number(cell: str | None) -> bool:
    return bool(_NUMBER.fullmatch(cell or ""))


def _recurring(rows: Rows) -> list[int]:
    """Where the first row holds a word that its column holds again."""
    top = rows[0]
    below = [row for row in rows[1:] if len(row) == len(top)]
    return [
        position
        for position in filled(top)
        if not _is_number(top[position]) and any(row[position] == top[position] for row in below)
    ]


def _heads_numbers(rows: Rows) -> bool:
    """Whether the first row has a word above a column of numbers."""
    top = rows[0]
    below = [row for row in rows[1:] if len(row) == len(top) and row != top]
    return bool(below) and any(
        any(map(str.isalpha, top[position] or ""))
        and fold(top[position] or "") not in NO_NUMBER
        and all(_is_number(row[position]) for row in below)
        for position in filled(top)
    )


def _is_plainly_data(rows: Rows) -> bool:
    cells = [rows[0][position] or "" for position in filled(rows[0])]
    numbers = sum(map(_is_number, cells))
    if numbers == len(cells):  # but pandas numbers its columns from 0
        return cells != [str(position) for position in range(len(cells))]
    recurring = len(_recurring(rows))
    return recurring > 0 and 2 * (recurring + numbers) > len(cells) > 1 and not _heads_numbers(rows)


def find_header(rows: Rows, name: str) -> int:
    """The index of the header among a file's first rows, past any titles and notes."""
    used = {index: positions for index, row in enumerate(rows) if (positions := filled(row))}
    if not used:
        raise InputError(
            f"{name} is empty, or starts with {SAMPLE_ROWS} empty rows. Put the column names in "
            "row 1."
        )
    first, last = min(used), max(used)
    fullest = max(len(positions) for positions in used.values())
    rightmost = max(positions[-1] for positions in used.values())
    for index, positions in used.items():
        set_apart = index + 1 not in used and index < last and len(positions) < fullest
        if positions[-1] == rightmost or (2 * len(positions) > fullest and not set_apart):
            # A row that starts with a number is data, so what came before was no title.
            if _is_number(rows[index][positions[0]]):
                return first
            below = rows[index:]
            has_values = _recurring(below) or any(map(_is_number, rows[index]))
            if len(used.get(index - 1, [])) > 1 and has_values and not _heads_numbers(below):
                return index - 1  # a header that names only some columns
            return index
    return first


def check_width(width: int, name: str) -> None:
    if width > MAX_COLUMNS:
        raise InputError(
            f"{name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Remove columns, or give likes as a table with the two columns id and item."
        )


def clean_headers(headers: Sequence[str | None], name: str) -> list[str]:
    """Trimmed, distinct headers. A missing or repeated one is told by its position."""
    check_width(len(headers), name)
    trimmed = [(raw or "").strip() or f"column {at}" for at, raw in enumerate(headers, start=1)]
    uses = Counter(trimmed)
    distinct = [
        header if uses[header] == 1 else f"{header} (column {at})"
        for at, header in enumerate(trimmed, start=1)
    ]
    if clashes := [header for header, count in Counter(distinct).items() if count > 1]:
        raise InputError(f"{name}: two columns are named {shorten(clashes[0])}. Rename one.")
    return distinct


def _name_copies(body: pl.DataFrame, headers: Sequence[str | None]) -> pl.DataFrame:
    """Where columns of one name hold the same cells, the name means the first."""
    twins: dict[str, list[pl.Series]] = {}
    for header, column in zip(headers, body, strict=True):
        twins.setdefault((header or "").strip(), []).append(column)
    return body.rename(
        {
            first.name: header
            for header, (first, *others) in twins.items()
            if header and others and all(map(first.equals, others))
        }
    )


def _given_headers(grid: pl.DataFrame, name: str, columns: list[str]) -> list[str | None]:
    surplus = grid.get_columns()[len(columns) :]
    if len(columns) > grid.width or not all(_blank(column).all() for column in surplus):
        raise InputError(f"{name} has {grid.width} column(s), but --columns names {len(columns)}.")
    top = grid.head(SAMPLE_ROWS).rows()
    repeats_names = any(
        fold(cell or "") == fold(given) for cell, given in zip(top[0], columns, strict=False)
    )
    if _heads_numbers(top) or (repeats_names and not _is_plainly_data(top)):
        raise InputError(
            f"{name} seems to have a header already. Delete it, or leave out --columns."
        )
    return [*columns, *[None] * len(surplus)]


def table_from_grid(
    grid: pl.DataFrame, name: str, *, first_row: int, columns: Sequence[str] = ()
) -> Table:
    """The table in an all-text grid from row `first_row` of a file: its header, unless given."""
    headers = _given_headers(grid, name, list(columns)) if columns else list(grid.row(0))
    grid.columns = clean_headers(headers, name)
    skipped = 0 if columns else 1
    body = _name_copies(grid.slice(skipped), headers)
    named = set(filled(headers))
    body = pl.DataFrame(
        [
            column
            for position, column in enumerate(body)
            if position in named or not _blank(column).all()
        ]
    )
    rows = pl.int_range(first_row + skipped, first_row + grid.height, dtype=pl.UInt32, eager=True)
    empty = _blank(body.to_series(0))
    for column in body.get_columns()[1:]:
        if not empty.any():  # the usual case, known from one column
            break
        empty &= _blank(column)
    if empty.any():
        body, rows = body.filter(~empty), rows.filter(~empty)
    table = Table(name, body, rows)
    if first_row > 1:
        table = table.noting(f"Skipped what stands above row {first_row} of {name}.")
    table = without_survey_extras(table)
    _refuse_rows_that_are_not_data(table)
    return table


def means_total(label: str) -> bool:
    return fold(label).rstrip(":") in ("total", "totals", "grand total", "subtotal")


def _refuse_rows_that_are_not_data(table: Table) -> None:
    """A repeated header or a row of totals would otherwise count as one more person."""
    if len(table) < 2 or table.frame.width < 2:
        return
    suspects = (table.frame.to_series(0) == table.columns[0]).arg_true()
    repeats = suspects.filter(table.frame.to_series(1).gather(suspects) == table.columns[1])
    if len(repeats) and list(table.frame.row(repeats[0])) == table.columns:
        raise InputError(
            f"{table.name}, row {table.row(repeats[0])} repeats the header. Delete that row."
        )
    label = next((cell for cell in table.frame.row(-1) if cell), "")
    if means_total(label):
        raise InputError(
            f"{table.name}, row {table.row(len(table) - 1)} looks like a row of totals. Delete "
            "that row."
        )


def _blank(column: pl.Series) -> pl.Series:
    return column.to_frame().select(pl.first().str.strip_chars().fill_null("") == "").to_series()
