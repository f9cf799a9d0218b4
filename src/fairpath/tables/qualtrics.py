"""Qualtrics exports: extra header rows, and responses that are not people."""

import re
from dataclasses import replace

import polars as pl

from fairpath.tables.labels import counted
from fairpath.tables.selecting import leave_out
from fairpath.tables.table import Table, fold

_IMPORT_ID = re.compile(r"""\{["']ImportId""")
_GRID_ID = re.compile(r"Q\d+_\d+")
_ID_WORDING = re.compile(r"responseid|.*\bid\b.*")  # also Antwort-ID and ID de respuesta
# An export holds either the codes or their wording, in the account's language.
_TRIAL = r"(?i)^(1|2|17)$|preview|vorschau|vista previa|aperçu|test"
_SPAM = r"(?i)^(8|9|12)$|spam"
_UNFINISHED = r"(?i)^(0|false|falsch|falso|faux)$"


def without_survey_extras(table: Table) -> Table:
    """Any other table comes back as it is."""
    extra = _extra_header_rows(table)
    if not extra:
        return table
    first_row = zip(table.columns, table.frame.row(0), strict=True)
    wording = {column: text for column, text in first_row if text}
    rows = None if table.source_rows is None else table.source_rows.slice(extra)
    table = replace(table, frame=table.frame.slice(extra), source_rows=rows, wording=wording)
    note = f"Skipped {counted(extra, 'row')} of Qualtrics headings in {table.name}."
    return only_responses(table.noting(note))


def only_responses(table: Table) -> Table:
    """A Qualtrics export without its previews and spam."""
    # The legacy form heads its own columns V1 to V10, and names them in the second row.
    headers = {
        fold(table.wording.get(column, "") if re.fullmatch(r"V\d+", column) else column): column
        for column in table.columns
    }

    def marked(header: str, pattern: str) -> pl.Series:
        if header not in headers:
            return pl.repeat(False, len(table), eager=True)
        return table.text(headers[header]).str.contains(pattern).fill_null(False)

    trials = marked("status", _TRIAL) | marked("distributionchannel", "^(preview|test)$")
    table = leave_out(table, trials, "that Qualtrics marks as a preview or test")
    table = leave_out(table, marked("status", _SPAM), "that Qualtrics marks as spam")
    unfinished = marked("finished", _UNFINISHED)
    if not unfinished.any():
        return table
    column = headers["finished"]
    finished = next(iter(table.text(column).filter(~unfinished).drop_nulls()), "True")
    return table.noting(
        f"Found {counted(int(unfinished.sum()), 'unfinished response')}, which count unless you "
        f"give --where {column}={finished}."
    )


def _extra_header_rows(table: Table) -> int:
    """Under its header come each question's wording and, in most exports, its import id."""
    if len(table) > 1 and any(_IMPORT_ID.match(cell or "") for cell in table.frame.row(1)):
        return 2
    if not len(table):
        return 0
    first_row = dict(zip(table.columns, table.frame.row(0), strict=True))
    for column, cell in first_row.items():
        wording = fold(cell or "")
        if fold(column) == "responseid" and _ID_WORDING.fullmatch(wording):
            return 1
        if column == "V1" and wording == "responseid":
            return 1
    # With Qualtrics' own columns deleted, a grid's rows still read `Question - Row`, each its own.
    grid = [cell or "" for column, cell in first_row.items() if _GRID_ID.fullmatch(column)]
    return int(len(set(grid)) == len(grid) > 2 and all(" - " in cell for cell in grid))
