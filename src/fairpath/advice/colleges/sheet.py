"""Reading a college's table of majors."""

import re

from fairpath.advice.colleges.finding import MajorNames
from fairpath.advice.model.catalogue import Catalogue, Entry
from fairpath.advice.model.model import Model
from fairpath.advice.starter.colleges import directory
from fairpath.advice.starter.facts import all_facts
from fairpath.core.reranking.lifts import PLACES
from fairpath.errors import InputError
from fairpath.tables.labels import counted
from fairpath.tables.table import Table, fold, shorten

FEWEST_MAJORS = PLACES + 1
SEPARATOR = ";"
COLUMNS = ("major", "based_on", "description", "url", "same_as")
_THE_LIST = "`fairpath catalogue -o all.csv`, without --college, lists them"
_LINK = re.compile(r"https?://\w[\w.-]*(:\d+)?([/?#][^\s<>\"]*)?", re.IGNORECASE)
_MAIL = re.compile(r"(mailto:)?(?P<to>[\w.+'-]+@[\w-]+(\.[\w-]+)+(\?[^\s<>\"]*)?)", re.IGNORECASE)


def read_sheet(table: Table, model: Model) -> Catalogue:
    """Each entry is based on majors of `model`, as it spells them."""
    table.find("major")
    names = MajorNames(model.majors)
    columns = (_cells(table, column) for column in COLUMNS)
    entries, row_of = [], dict[str, int]()
    for index, cells in enumerate(zip(*columns, strict=True)):
        if not any(cells):
            continue
        major, based_on, description, url, same_as = cells
        major, place = " ".join(major.split()), f"{table.name}, row {table.row(index)}"
        if not major:
            raise InputError(f"{place}: the major has no name. Name it, or delete the row.")
        if fold(major) in row_of:
            raise InputError(
                f"{place}: {shorten(major)} is also in row {row_of[fold(major)]}. Rename one, or "
                "keep one row and list all its majors in based_on, separated by semicolons."
            )
        row_of[fold(major)] = table.row(index)
        basis = _basis(major, based_on or same_as, names, place)
        entries.append(Entry(major, basis, description, _link(url, place), _same(same_as, place)))
    if len(entries) < min(FEWEST_MAJORS, len(model.majors)):
        raise InputError(
            f"{table.name} has {counted(len(entries), 'major')}, and choosing a top {PLACES} "
            f"takes at least {FEWEST_MAJORS}. Add rows."
        )
    return _of_its_college(table, tuple(entries))


def _cells(table: Table, column: str) -> list[str]:
    return table.text(column).fill_null("").to_list() if table.has(column) else [""] * len(table)


def _basis(major: str, based_on: str, names: MajorNames, place: str) -> tuple[str, ...]:
    listed = [name.strip() for name in based_on.split(SEPARATOR) if name.strip()]
    if not listed and names.find(major) is None:
        raise InputError(
            f"{place}: the model has no major {shorten(major)}, and based_on is empty. It says "
            "which students to suggest this major to: name one or more of the model's majors "
            f"that draw on similar interests, separated by semicolons. {_THE_LIST}."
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


def _of_its_college(table: Table, entries: tuple[Entry, ...]) -> Catalogue:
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
