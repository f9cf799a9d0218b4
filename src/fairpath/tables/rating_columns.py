"""Which columns hold ratings: those that the user names, or that are headed by a question."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from fairpath.errors import InputError
from fairpath.tables.labels import some
from fairpath.tables.table import Table, fold, shorten

# Google Forms heads a grid's row `Question [Row]`, and Qualtrics `Question - Row`.
_GRID_ROW = re.compile(r".*\[(?P<bracketed>.+)\]|.* - (?P<dashed>.+)")
_WORDS_A_CHANGE = 4  # a question takes this many words for each that may be changed
_OPTION = "--interests (or give --likes or --likes-in)"


@dataclass(frozen=True)
class Asking:
    columns: dict[str, str]  # by item
    notes: tuple[str, ...] = ()  # on headers that were matched though their words differ
    unmatched: tuple[str, ...] = ()  # a sentence on the columns among them that match nothing


def columns_asking(table: Table, wordings: Mapping[str, Collection[str]]) -> Asking:
    """The column that one of each item's texts heads, for items with no column of their name."""
    wanted = {item: texts for item, texts in wordings.items() if not table.has(item)}
    items = {_wording(text): item for item, texts in wanted.items() for text in texts}
    found: dict[str, str] = {}
    for column in table.columns:
        asked = table.wording.get(column, column)
        item = items.get(_wording(asked)) or items.get(_wording(_grid_row(asked)))
        if item and found.setdefault(item, column) != column:
            raise InputError(
                f"{table.name}: the columns {shorten(found[item])} and {shorten(column)} both ask "
                f"{shorten(min(wanted[item]))}. Remove or rename one of them."
            )
    if not found or len(found) == len(wanted):
        return Asking({item: found[item] for item in wanted if item in found})

    others = {name: _question(table, name) for name in table.columns if name not in found.values()}
    near = _reworded(others, [item for item in wanted if item not in found], wordings)
    found |= near
    notes = tuple(
        f"Read the column {shorten(others[column])} as {item}, whose words differ a little."
        for item, column in near.items()
    )
    left = _among(table, set(found.values()), wordings) if len(found) < len(wanted) else []
    unmatched = (
        f"These columns match no question, so their answers are left out: {some(left)}. "
        "`fairpath questions` writes the words to use."
    )
    columns = {item: found[item] for item in wanted if item in found}
    return Asking(columns, notes, (unmatched,) if left else ())


def _reworded(
    questions: Mapping[str, str], items: Sequence[str], wordings: Mapping[str, Collection[str]]
) -> dict[str, str]:
    """The one column, if any, that has a word or two changed from each item's text.

    Where two questions are as close as that, one word is what tells them apart, so neither counts.
    """

    def is_near(text: str, item: str) -> bool:
        words = _wording(text).split()
        return any(
            Levenshtein.distance(words, own) <= len(own) // _WORDS_A_CHANGE
            for own in (_wording(known).split() for known in wordings[item])
        )

    found = {}
    for item in items:
        near = [column for column, text in questions.items() if is_near(text, item)]
        rivals = (text for other, texts in wordings.items() if other != item for text in texts)
        if len(near) == 1 and not any(is_near(text, item) for text in rivals):
            found[item] = near[0]
    taken = Counter(found.values())
    return {item: column for item, column in found.items() if taken[column] == 1}


def _among(table: Table, matched: Collection[str], items: Collection[str]) -> list[str]:
    """The other columns that hold nothing but the answers that the matched ones do."""
    answers = {answer for column in matched for answer in table.text(column).drop_nulls().unique()}
    named = {fold(item) for item in items}

    def holds_answers(column: str) -> bool:
        if (
            column in matched
            or fold(column) in named
            or " " not in table.wording.get(column, column)
        ):
            return False
        given = table.text(column).drop_nulls().unique()
        return 0 < len(given) <= len(answers) and answers.issuperset(given)

    return [shorten(_question(table, name)) for name in table.columns if holds_answers(name)]


def _question(table: Table, column: str) -> str:
    return _grid_row(table.wording.get(column, column))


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
