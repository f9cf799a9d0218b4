"""Which columns hold ratings: those that the user names, or that are headed by a question."""

import re
from collections.abc import Mapping, Sequence

from fairpath.errors import InputError
from fairpath.tables.table import Table, fold, shorten

# Google Forms heads a grid's row `Question [Row]`, and Qualtrics `Question - Row`.
_GRID_ROW = re.compile(r".*\[(?P<bracketed>.+)\]|.* - (?P<dashed>.+)")
_OPTION = "--interests (or give --likes or --likes-in)"


def columns_asking(table: Table, texts: Mapping[str, str]) -> dict[str, str]:
    """The column that each item's text heads, for the items with no column of their own name."""
    items = {_wording(text): item for item, text in texts.items() if not table.has(item)}
    found: dict[str, str] = {}
    for column in table.columns:
        asked = table.wording.get(column, column)
        item = items.get(_wording(asked)) or items.get(_wording(_grid_row(asked)))
        if item and found.setdefault(item, column) != column:
            raise InputError(
                f"{table.name}: the columns {shorten(found[item])} and {shorten(column)} both ask "
                f"{shorten(texts[item])}. Remove or rename one of them."
            )
    return {item: found[item] for item in texts if item in found}


def _wording(text: str) -> str:
    return fold(text).rstrip(".?")


def _grid_row(header: str) -> str:
    match = _GRID_ROW.fullmatch(fold(header))
    return match["bracketed"] or match["dashed"] if match else header


def rating_columns(
    table: Table, stated: str | Sequence[str], known_as: Mapping[str, str] | None = None
) -> list[str]:
    """The headers meant by a list of columns and `FIRST:LAST` ranges.

    Headers may themselves hold commas and colons. `known_as` gives columns further names.
    """
    headers = _Headers(table, known_as or {})
    columns: list[str] = []
    for part in headers.split(stated) if isinstance(stated, str) else stated:
        ends = headers.ends(part) or part.split(":", 1)
        positions = [headers.position(end) for end in ends]
        if positions[0] > positions[-1]:
            raise InputError(
                f"{table.name}: column '{ends[0]}' comes after '{ends[1]}'. Swap them in "
                "--interests."
            )
        columns += table.columns[positions[0] : positions[-1] + 1]
    if not columns:
        raise InputError(
            "No interests were named. Name the rating columns with --interests, or give --likes."
        )
    return list(dict.fromkeys(columns))


class _Headers:
    def __init__(self, table: Table, known_as: Mapping[str, str]) -> None:
        self._table = table
        self._known_as = {fold(name): column for name, column in known_as.items()}

    def split(self, stated: str) -> list[str]:
        """Cut a list at the commas that are not part of a header."""
        most_pieces = 1 + 2 * max(column.count(",") for column in self._table.columns)
        pieces, parts = stated.split(","), []
        while pieces:
            lengths = range(min(most_pieces, len(pieces)), 0, -1)
            taken = next((count for count in lengths if self.ends(",".join(pieces[:count]))), 1)
            parts.append(",".join(pieces[:taken]))
            pieces = pieces[taken:]
        return parts

    def ends(self, part: str) -> list[str]:
        """The one column that `part` names, the two ends of its range, or nothing."""
        ranges = [[part[: colon.start()], part[colon.end() :]] for colon in re.finditer(":", part)]
        for ends in [[part], *ranges]:
            if all(self._table.has(self._header(end)) for end in ends):
                return ends
        return []

    def position(self, name: str) -> int:
        return self._table.columns.index(self._table.find(self._header(name), option=_OPTION))

    def _header(self, name: str) -> str:
        if self._table.has(name):
            return name
        unquoted = name.strip().strip('"')
        return self._known_as.get(fold(unquoted), unquoted)
