"""Reading a college's table of majors."""

import difflib
import re
from dataclasses import replace

from fairpath.advice.colleges.finding import MajorNames
from fairpath.advice.model.catalogue import Catalogue, Entry
from fairpath.advice.model.model import Model
from fairpath.advice.starter.colleges import directory
from fairpath.advice.starter.facts import all_facts
from fairpath.advice.starter.lexicon import lexicon, pieces
from fairpath.advice.starter.subjects import SUBJECTS
from fairpath.core.gaps import SHOWN
from fairpath.errors import InputError
from fairpath.tables.labels import counted, some
from fairpath.tables.table import Table, fold, shorten

FEWEST_MAJORS = SHOWN + 1
SEPARATOR = ";"
COLUMNS = (
    *("major", "based_on", "description", "url", "same_as"),
    *("subjects", "credential", "length", "jobs", "pay", "was"),
)
_OTHER_COLUMNS = ("college", "college_id", "degrees", "programmes")
_MOST_MAJORS = 1_000
_LEAST_LIKENESS = 0.8  # of a misspelt header
_MOST_HOURLY = 1_000  # dollars; an hour's pay is shown with its cents
_THE_LIST = "`fairpath catalogue -o all.csv`, without --college, lists them"
_LINK = re.compile(r"https?://\w[\w.-]*(:\d+)?([/?#][^\s<>\"]*)?", re.IGNORECASE)
_MAIL = re.compile(r"(mailto:)?(?P<to>[\w.+'-]+@[\w-]+(\.[\w-]+)+(\?[^\s<>\"]*)?)", re.IGNORECASE)


def read_sheet(table: Table, model: Model) -> tuple[Catalogue, list[str]]:
    """Each entry is based on majors of `model`, as it spells them. The notes are on the headers."""
    most = max(_MOST_MAJORS, len(model.programmes))
    if len(table) > most:
        raise InputError(f"{table.name} has {len(table):,} rows, and the limit is {most:,} majors.")
    table, notes = with_our_headers(table)
    names, entries, row_of = MajorNames(model.programmes), list[Entry](), dict[str, int]()
    for index, cells in enumerate(rows_of(table)):
        if not any(cells.values()):
            continue
        major, place = " ".join(cells["major"].split()), f"{table.name}, row {table.row(index)}"
        if not major:
            raise InputError(f"{place}: the major has no name. Name it, or delete the row.")
        if fold(major) in row_of:
            raise InputError(
                f"{place}: {shorten(major)} is also in row {row_of[fold(major)]}. Rename one, or "
                "keep one row and list all its majors in based_on, separated by semicolons."
            )
        row_of[fold(major)] = table.row(index)
        entry = _entry(major, cells, model, names, place)
        is_undecided = model.undecided in entry.based_on
        if is_undecided and (
            len(entry.based_on) > 1
            or entry.subjects
            or any(model.undecided in other.based_on for other in entries)
        ):
            raise InputError(
                f"{place}: {model.undecided} is offered to the undecided and never ranked, so only "
                "one row can be based on it, and on nothing else. Merge such rows, or base this "
                "one on the majors whose interests it shares."
            )
        entries.append(entry)
    ranked = [entry for entry in entries if entry.based_on != (model.undecided,)]
    if len(ranked) < min(FEWEST_MAJORS, len(model.majors)):
        raise InputError(
            f"{table.name} has {counted(len(ranked), 'major')} to rank, and choosing a top {SHOWN} "
            f"takes at least {FEWEST_MAJORS}. Add rows."
        )
    return of_its_college(table, tuple(entries)), notes


def with_our_headers(table: Table) -> tuple[Table, list[str]]:
    """Headers are matched in spite of spaces and slips. The notes name those, and unused ones."""
    known = (*COLUMNS, *_OTHER_COLUMNS)
    keys = {header: re.sub(r"[\s-]+", "_", fold(header)) for header in table.columns}
    ours, notes, unused = dict[str, str](), [], []
    for header, key in keys.items():
        free = [name for name in known if name not in (*keys.values(), *ours.values())]
        near = difflib.get_close_matches(key, free, n=1, cutoff=_LEAST_LIKENESS)
        if key in ours.values():
            raise InputError(f"{table.name} has two columns for {key}. Keep one.")
        if key in known or near:
            ours[header] = key if key in known else near[0]
            notes += (
                [f"Read the column {shorten(header)} as {near[0]}."] if key not in known else []
            )
        else:
            unused.append(shorten(header))
    if unused:
        notes.append(f"These columns are not used: {some(unused)}.")
    table = replace(table, frame=table.frame.rename(ours))
    table.find("major")
    return table, notes


def rows_of(table: Table) -> list[dict[str, str]]:
    columns = zip(*(_cells(table, column) for column in COLUMNS), strict=True)
    return [dict(zip(COLUMNS, cells, strict=True)) for cells in columns]


def parts_of(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, cell.split(SEPARATOR)))))


def _entry(major: str, cells: dict[str, str], model: Model, names: MajorNames, place: str) -> Entry:
    subjects, based_on = (
        _subjects(cells["subjects"], model, place),
        cells["based_on"] or cells["same_as"],
    )
    needs_basis = based_on or not subjects or names.find(major)
    return Entry(
        major,
        _basis(major, based_on, names, place) if needs_basis else (),
        cells["description"],
        _link(cells["url"], place),
        _same(cells["same_as"], place),
        subjects,
        cells["credential"],
        cells["length"],
        parts_of(cells["jobs"]),
        _pay(cells["pay"]),
        parts_of(cells["was"]),
    )


def _subjects(cell: str, model: Model, place: str) -> tuple[str, ...]:
    """Subjects' names, their labels, or any word of the lexicon's that plainly means some."""
    if cell and not model.takes_subjects:
        raise InputError(
            f"{place}: this model takes no subjects. Empty that column and use based_on, or tailor "
            "the starter."
        )
    found: list[str] = []
    for piece in (one for part in parts_of(cell) for one in _labels_or_pieces(part)):
        reading = lexicon().read(piece)
        meant = [topic for topic in reading.topics if topic in SUBJECTS]
        if not meant or reading.unknown or reading.disliked:
            raise InputError(
                f"{place}: {shorten(piece)} in subjects is none of ours. Separate them by "
                f"semicolons, and choose from: {'; '.join(SUBJECTS)}."
            )
        found += meant
    return tuple(dict.fromkeys(found))


def _labels_or_pieces(part: str) -> list[str]:
    """A label may hold a comma."""
    return [part] if fold(part) in map(fold, SUBJECTS.values()) else pieces(part)


def _pay(cell: str) -> str:
    """A spreadsheet keeps only the number of a cell that shows dollars."""
    if not re.fullmatch(r"\d+(\.\d+)?", cell):
        return cell
    return f"${float(cell):,.0f}" if float(cell) >= _MOST_HOURLY else f"${float(cell):.2f}"


def _cells(table: Table, column: str) -> list[str]:
    return table.text(column).fill_null("").to_list() if table.has(column) else [""] * len(table)


def _basis(major: str, based_on: str, names: MajorNames, place: str) -> tuple[str, ...]:
    listed = parts_of(based_on)
    if not listed and names.find(major) is None:
        raise InputError(
            f"{place}: the model has no major {shorten(major)}, and subjects and based_on are empty. "
            "One must say which students to suggest it to: the subjects that it suits, such as "
            f"'cars; fixing things', or the model's majors that draw on similar interests. {_THE_LIST}."
        )
    basis = []
    for name in listed or [major]:
        found = names.find(name)
        if found is None:
            near = names.nearest(name)
            guess = f" Did you mean {' or '.join(near)}?" if near else ""
            raise InputError(
                f"{place}: the model has no major {shorten(name)}.{guess} In based_on, name one "
                f"or more of its majors, separated by semicolons. {_THE_LIST}."
            )
        basis.append(found)
    return tuple(dict.fromkeys(basis))


def _same(same_as: str, place: str) -> str:
    found = MajorNames(list(all_facts())).find(same_as) if same_as else ""
    if found is None:
        raise InputError(
            f"{place}: same_as is {shorten(same_as)}, which is not one of the starter's majors. "
            f"Name one, or leave it empty. {_THE_LIST}."
        )
    return found


def _link(url: str, place: str) -> str:
    if not url or (url.isprintable() and _LINK.fullmatch(url)):
        return url
    if url.isprintable() and (mail := _MAIL.fullmatch(url)):
        return f"mailto:{mail['to']}"
    raise InputError(
        f"{place}: the url {shorten(url)} is not a web or mail address. "
        "Begin it with https:// or mailto:, with no spaces, or leave it empty."
    )


def of_its_college(table: Table, entries: tuple[Entry, ...]) -> Catalogue:
    name, typed_id = _one_value(table, "college"), _one_value(table, "college_id")
    if not typed_id:
        return Catalogue(entries, None, name)
    listing = directory().get(int(typed_id)) if typed_id.isdecimal() else None
    if listing is None:
        row = table.row(_cells(table, "college_id").index(typed_id))
        raise InputError(
            f"{table.name}, row {row}: no college has the college_id {shorten(typed_id)}. "
            "Use the one that `fairpath catalogue` wrote, or delete the column."
        )
    return Catalogue(entries, listing.id, name or listing.name)


def _one_value(table: Table, column: str) -> str:
    """Rows that were added by hand may leave it empty."""
    cells = _cells(table, column)
    first, *others = list(dict.fromkeys(filter(None, cells))) or [""]
    if others:
        raise InputError(
            f"{table.name}, row {table.row(cells.index(others[0]))}: {column} is "
            f"{shorten(others[0])}, and above it is {shorten(first)}. A table is for one college, "
            "so make them the same, or delete the column."
        )
    return first
