"""An editable table of a model's majors, or of those that a college awards."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import polars as pl

from fairpath.advice.colleges.finding import MajorNames, find_college
from fairpath.advice.colleges.sheet import COLUMNS, FEWEST_MAJORS, SEPARATOR
from fairpath.advice.colleges.updating import update
from fairpath.advice.model.catalogue import Entry
from fairpath.advice.model.model import Model
from fairpath.advice.options import CatalogueOptions
from fairpath.advice.recommender import load
from fairpath.advice.starter.colleges import (
    College,
    Programme,
    major_of_its_field,
    own_name,
    supporting,
)
from fairpath.advice.starter.outlook import LEVEL_NAMES
from fairpath.options import takes
from fairpath.tables.labels import counted
from fairpath.tables.writing import write_table

_UNMATCHED = pl.Schema({"programme": pl.String, "degrees": pl.Int64, "suggestion": pl.String})


@dataclass(frozen=True, repr=False)
class MajorList:
    """The result of `catalogue`.

    Attributes:
        table: A row for each major, to edit and give to `tailor`.
        unmatched: The college's programmes that count as none of the model's majors, as
            programme, degrees and, where a major is close, a suggestion for `based_on`.
        college: The college's name, if one was asked for.
    """

    table: pl.DataFrame
    unmatched: pl.DataFrame
    college: str | None = None

    def save(self, path: str | PathLike[str], *, add: bool = False) -> list[str]:
        """Write the table, in the format that the name's ending gives, and say what was done.

        A table that is there already is updated, and keeps its edits. Majors that it lacks are
        named, and with `add` they are added.
        """
        if Path(path).is_file() and Path(path).stat().st_size:
            return update(Path(path), self.table, add=add)
        write_table(self.table, Path(path))
        return [f"Wrote {path}"]

    def __repr__(self) -> str:
        where = f" that {self.college} awarded in 2024" if self.college else ""
        lines = [f"{counted(len(self.table), 'major')}{where}."]
        if len(self.table) < FEWEST_MAJORS:
            lines.append(f"Tailoring takes at least {FEWEST_MAJORS}, so add rows.")
        if len(self.unmatched):
            lines.append(
                "These programmes match none of the model's majors, and are not in the table. "
                "To offer one, add a row with its name, and its subjects or a based_on:"
            )
        for programme, degrees, suggestion in self.unmatched.iter_rows():
            advice = f"try {suggestion}" if suggestion else "no suggestion"
            lines.append(f"  {programme} ({counted(degrees, 'degree')}): {advice}")
        return "\n".join(lines)


@takes(CatalogueOptions)
def catalogue(options: CatalogueOptions) -> MajorList:
    """A table of majors to edit and give to `tailor`."""
    model = load(options.model).model
    if options.college is not None:
        return _awarded(model, find_college(options.college))
    entries = [_entry(model, major) for major in model.programmes]
    table = _rows(entries, model.catalogue.college_name, model.catalogue.college_id)
    return MajorList(table, _UNMATCHED.to_frame())


def _awarded(model: Model, college: College) -> MajorList:
    entries: dict[str, Entry] = {}
    awarded: dict[str, list[Programme]] = {}
    for major in model.programmes:
        basis = MajorNames(model.catalogue.entry(major).based_on)
        for programme in college.programmes:
            if programme.major and basis.find(programme.major):
                name = own_name(programme) or major
                entry = _entry(model, name if name in model.programmes else major)
                if name not in model.programmes and (about := supporting(programme)):
                    entry = Entry(name, (major,), about.description, jobs=(about.job,))
                entries.setdefault(name, entry)
                if programme not in awarded.setdefault(name, []):
                    awarded[name].append(programme)
    table = _rows(list(entries.values()), college.name, college.id).with_columns(
        credential=pl.Series([_credentials(found) for found in awarded.values()], dtype=pl.String),
        degrees=pl.Series([sum(one.degrees for one in found) for found in awarded.values()]),
        programmes=pl.Series([_titles(found) for found in awarded.values()], dtype=pl.String),
    )
    matched = {programme for found in awarded.values() for programme in found}
    left: Counter[str] = Counter()
    suggestions = {}
    for programme in college.programmes:
        if programme not in matched:
            left[programme.title] += programme.degrees
            suggestions[programme.title] = _suggestion(programme, model.majors)
    rows = [(title, degrees, suggestions[title]) for title, degrees in left.most_common()]
    return MajorList(table, pl.DataFrame(rows, _UNMATCHED, orient="row"), college.name)


def _entry(model: Model, major: str) -> Entry:
    return replace(model.catalogue.entry(major), based_on=(major,))


def _rows(entries: Sequence[Entry], name: str, federal_id: int | None) -> pl.DataFrame:
    def cell(value: str | tuple[str, ...]) -> str | None:
        return (value if isinstance(value, str) else f"{SEPARATOR} ".join(value)) or None

    rows = [[cell(getattr(entry, column)) for column in COLUMNS] for entry in entries]
    table = pl.DataFrame(rows, dict.fromkeys(COLUMNS, pl.String), orient="row")
    if not name:
        return table
    return table.with_columns(college=pl.lit(name), college_id=pl.lit(federal_id, pl.Int64))


def _credentials(programmes: Sequence[Programme]) -> str:
    levels = {programme.level for programme in programmes}
    return f"{SEPARATOR} ".join(name for level, name in LEVEL_NAMES.items() if level in levels)


def _titles(programmes: Sequence[Programme]) -> str:
    return f"{SEPARATOR} ".join(dict.fromkeys(programme.title for programme in programmes))


def _suggestion(programme: Programme, majors: Sequence[str]) -> str | None:
    """The major of its federal field, or else one whose whole name begins its title."""
    of_field = major_of_its_field(programme)
    leading = (major for major in majors if programme.title.startswith(f"{major} "))
    return (of_field and MajorNames(majors).find(of_field)) or max(leading, key=len, default=None)
