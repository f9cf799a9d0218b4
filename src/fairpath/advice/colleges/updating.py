"""Bringing a table of majors up to date, and keeping all that an adviser wrote in it."""

import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import polars as pl

from fairpath.advice.colleges.programmes import same_majors
from fairpath.advice.colleges.sheet import of_its_college, parts_of, rows_of, with_our_headers
from fairpath.advice.model.catalogue import Entry
from fairpath.errors import InputError
from fairpath.tables.labels import some
from fairpath.tables.reading import read_table
from fairpath.tables.table import Table, fold
from fairpath.tables.writing import replacing, write_table

_REFRESHED = ("degrees", "programmes")  # federal figures, which nobody edits


@dataclass(frozen=True, eq=False)
class Edited:
    """A table as an adviser left it."""

    as_written: Table
    table: Table  # the same rows, under our headers

    @staticmethod
    def read(path: Path) -> Edited:
        try:
            as_written = read_table(path)
            return Edited(as_written, with_our_headers(as_written)[0])
        except InputError as error:
            raise InputError(
                f"{path} is there already, and cannot be updated as a table of majors. "
                f"{error.message} Or choose another -o."
            ) from None

    @property
    def college_id(self) -> int | None:
        return of_its_college(self.table, ()).college_id


def update(path: Path, current: pl.DataFrame, *, add: bool) -> list[str]:
    """Says what is new or gone. A row that is missing may have been deleted, so only `add` adds it."""
    edited = Edited.read(path)
    table, ours = edited.table, current.get_column("college_id", default=pl.Series([None]))[0]
    if None not in (ours, edited.college_id) and ours != edited.college_id:
        raise InputError(f"{path} lists another college's majors. Choose another -o.")
    matches = _matches(table, current)
    frame, notes = _refreshed(edited, current, matches), []

    new = current.filter(
        ~pl.int_range(len(current)).is_in([at for at in matches if at is not None])
    )
    if len(new):
        names = some(new["major"], len(new))
        remedy = "To offer one, add a row with its name, or run this again with --add for all."
        notes.append(
            f"New, and added: {names}." if add else f"New, or deleted by you: {names}. {remedy}"
        )
    if "programmes" in current.columns and table.has("programmes"):
        was_awarded = table.text("programmes").is_not_null()
        gone = table.text("major").filter(was_awarded & pl.Series([at is None for at in matches]))
        if len(gone):
            notes.append(
                f"Gone, with no award in the latest figures: {some(gone.drop_nulls(), len(gone))}. "
                "Their rows stay until you delete them."
            )
    if add:
        headers = dict(zip(table.columns, edited.as_written.columns, strict=True))
        frame = pl.concat([frame, new.rename(headers, strict=False)], how="diagonal_relaxed")
    if frame.cast(pl.String).equals(edited.as_written.frame.cast(pl.String)):
        return [*notes, f"{path} is unchanged."]
    copy = _kept_aside(path)
    write_table(frame, path)
    return [*notes, f"Updated {path}, with your edits. It was saved first as {copy}."]


def _matches(table: Table, current: pl.DataFrame) -> list[int | None]:
    """For each row, the position in `current` of the major that it stands for."""
    rows, majors = rows_of(table), current["major"].to_list()
    entries = [Entry(row["major"], same_as=row["same_as"]) for row in rows]
    found = {row: majors.index(major) for row, major in same_majors(entries, majors).items()}
    titles = table.text("programmes") if table.has("programmes") else [None] * len(rows)
    current_titles = current.get_column("programmes", default=pl.Series([None] * len(current)))
    for row, (cells, own_titles) in enumerate(zip(rows, titles, strict=True)):
        free = [at for at in range(len(majors)) if at not in found.values()]
        # A renamed row keeps its federal titles, and the major that it is based on.
        titled = (
            at
            for at in free
            if {*parts_of(own_titles or "")} & {*parts_of(current_titles[at] or "")}
        )
        based = (at for at in free if fold(cells["based_on"]) == fold(majors[at]))
        if row not in found and (match := next(titled, next(based, None))) is not None:
            found[row] = match
    return [found.get(row) for row in range(len(rows))]


def _refreshed(edited: Edited, current: pl.DataFrame, matches: list[int | None]) -> pl.DataFrame:
    """Columns that the table lacks are added, so that a table of an earlier release gains them."""
    frame, positions = edited.as_written.frame, pl.Series(matches, dtype=pl.UInt32)
    headers = dict(zip(edited.table.columns, frame.columns, strict=True))
    for column in current:
        values = column.gather(positions)
        if column.name not in headers and column.name != "based_on":
            frame = frame.with_columns(values)
        elif column.name in _REFRESHED:
            header = headers[column.name]
            own = frame[header].cast(pl.String)
            if column.name == "degrees":
                own = own.zip_with(own.is_null(), pl.Series(["0"] * len(own)))
            frame = frame.with_columns(values.cast(pl.String).fill_null(own).alias(header))
    return frame


def _kept_aside(path: Path) -> Path:
    """Writing a table again keeps its cells, but not its formatting, formulas or other sheets."""
    names = (path.with_stem(f"{path.stem}-before-{number}") for number in count(1))
    copy = next(name for name in names if not name.exists())
    with replacing(copy) as temporary:
        shutil.copy(path, temporary)
    return copy
