"""The one way from a column's cells to groups, for every command that takes a group.

Spellings of a gender or an EEO-1 race are merged, other look-alikes reported, numbers cut into
bands, and labels such as "Prefer not to say" read as unknown.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise, permutations, product

import numpy as np

from fairpath.core.arrays import Floats
from fairpath.core.groups import Grouping
from fairpath.errors import InputError
from fairpath.options import Names
from fairpath.tables.genders import genders_of, is_about_gender, plain
from fairpath.tables.labels import Labels, some, tidy_labels
from fairpath.tables.layout import means_total
from fairpath.tables.options import listed
from fairpath.tables.races import race_of
from fairpath.tables.table import Table, fold

MOST_GROUPS = 100  # in one column
MOST_CELLS = 2_000  # in an intersection
_MOST_LONE_PEOPLE = 20  # past this, a label for each person is an id
_TYPO_LIKENESS = 0.75
_TYPO_SHARE = 0.2  # of the people under the right spelling, at most
_SHORTEST_TYPO = 4

# Not NA or None, which may be North America or no religion.
_UNKNOWN_MARKS = ("?", "n/a", "#n/a", "nan", "null")
_SUBJECT = "(sex|gender|race|ethnicity|and|or|age|data|information|status)*"
_TELL = "(say|state|answer|respond|reply|disclose|declare|specify|provide|share|(self)?identify)"
_UNKNOWN_WORDS = re.compile(  # matched as `plain` writes a label
    rf"{_SUBJECT}("
    r"un(known|specified|disclosed|reported|declared|available|answered|identified|stated)"
    r"|missing|refused|withheld|declined?|opt(ed)?out|no(answer|response|data)|(donot|dont)know"
    r"|not(known|specified|stated|disclosed|reported|provided|given|recorded|answered|declared"
    r"|available|indicated|collected|(self)?identified)"
    r"|i?(would|d)?((prefer(red|s)?|rather|ch(o|oo)ses?|wish|did)not|declined?|refused?"
    rf"|(do|does|did)(not|nt)(wish|want))(to)?{_TELL}.*"
    r"|desconocid[oa]|prefierono(decir|responder|contestar).*|keineangabe"
    rf"){_SUBJECT}"
)


@dataclass(frozen=True)
class Bands:
    """Cuts a column of numbers, such as ages, into groups."""

    column: str
    edges: tuple[float, ...]  # rising; each is the least number in its band

    @property
    def names(self) -> tuple[str, ...]:
        edges = [f"{edge:.12g}" for edge in self.edges]
        between = [f"{low} to under {high}" for low, high in pairwise(edges)]
        return f"under {edges[0]}", *between, f"{edges[-1]} or more"

    def labels(self, table: Table) -> Labels:
        numbers = table.numbers(self.column).to_numpy()
        codes = np.where(np.isnan(numbers), -1, np.searchsorted(self.edges, numbers, "right"))
        return Labels(self.names, codes, {name: name for name in self.names})


@dataclass(frozen=True, eq=False)
class GroupLabels(Labels):
    notes: tuple[str, ...]  # what was merged or read as unknown, and what perhaps should be


def read_bands(table: Table, stated: Sequence[Bands], groups: Sequence[str]) -> tuple[Bands, ...]:
    """The bands under the table's own headers, as `groups` are."""
    found: dict[str, Bands] = {}
    for bands in stated:
        column = table.find(bands.column, option="--bands")
        if column not in groups:
            raise InputError(f"--bands cuts '{column}': name it in --group too.")
        if column in found:
            raise InputError("Give --bands once for each column.")
        found[column] = replace(bands, column=column)
    return tuple(found.values())


def parse_bands(stated: Names | None) -> tuple[Bands, ...]:
    return tuple(map(_parsed_bands, listed(stated)))


def _parsed_bands(stated: str) -> Bands:
    column, _, numbers = stated.rpartition("=")
    try:
        edges = tuple(map(float, numbers.split(",")))
    except ValueError:
        edges = (math.nan,)
    rising = all(low < high for low, high in pairwise(edges))
    if not (column.strip() and rising and all(map(math.isfinite, edges))):
        raise InputError(
            f"--bands takes a column and rising numbers, such as age=25,40,65, not '{stated}'."
        )
    return Bands(column.strip(), edges)


def read_groupings(
    table: Table,
    columns: Sequence[str],
    *,
    unknown: Names | None = None,
    bands: Sequence[Bands] = (),
    people: Floats | None = None,
    keep_empty: bool = False,
) -> tuple[Grouping, ...]:
    """One grouping for each column and, with several, a last one for their intersection.

    Each column's notes are on its own grouping alone. A row may be many `people`. `keep_empty`
    keeps the combinations of labels that nobody has.
    """
    groupings = []
    for column in dict.fromkeys(table.find(name, option="--group") for name in columns):
        labels = read_group_labels(table, column, people, unknown=unknown, bands=bands)
        names = tuple((name,) for name in labels.names)
        groupings.append(Grouping((column,), names, labels.codes, notes=labels.notes).at_least(1))
    if len(groupings) < 2:
        return tuple(groupings)
    crossed = _intersection(groupings, table.name)
    return *groupings, crossed if keep_empty else crossed.at_least(1)


def read_group_labels(
    table: Table,
    column: str,
    people: Floats | None = None,
    *,
    unknown: Names | None = None,
    bands: Sequence[Bands] = (),
) -> GroupLabels:
    for cut in bands:
        if cut.column == column:
            return GroupLabels(**vars(cut.labels(table)), notes=())
    labels = tidy_labels(table.text(column), people=people)
    everyone = len(table) if people is None else people.sum()
    check_group_count(table.name, column, len(labels.names), float(everyone))
    if total := next(filter(means_total, labels.names), None):
        raise InputError(
            f"{table.name}: '{total}' in column '{column}' looks like a row of totals, whose people "
            "would be counted twice. Delete such rows."
        )
    return _without_unknown(column, _merge_spellings(column, labels, people), listed(unknown))


def means_unknown(label: str) -> bool:
    """Forms often add a remark in brackets, as in "Not Declared (United States of America)"."""
    words = plain(label.partition("(")[0]) or plain(label)
    return fold(label) in _UNKNOWN_MARKS or bool(_UNKNOWN_WORDS.fullmatch(words))


def check_group_count(source: str, column: str, groups: int, people: float) -> None:
    if groups > MOST_GROUPS or groups == people > _MOST_LONE_PEOPLE:
        raise InputError(
            f"{source}: column '{column}' has {groups:,} different values, so it looks like an id "
            f"or a measurement. A group column may have up to {MOST_GROUPS} labels, shared "
            "between people: choose another, or band it."
        )


def _intersection(groupings: Sequence[Grouping], source: str) -> Grouping:
    """Every combination of labels. Whoever lacks one of them is unknown."""
    by = tuple(grouping.by[0] for grouping in groupings)
    if (cells := math.prod(len(grouping.labels) for grouping in groupings)) > MOST_CELLS:
        raise InputError(
            f"{source}: {' × '.join(by)} makes {cells:,} combinations, and the limit is "
            f"{MOST_CELLS:,}. Name fewer columns at a time, or merge labels."
        )
    codes = groupings[0].codes
    for grouping in groupings[1:]:
        known = (codes >= 0) & (grouping.codes >= 0)
        codes = np.where(known, codes * len(grouping.labels) + grouping.codes, -1)
    return Grouping(by, tuple(product(*(grouping.names for grouping in groupings))), codes)


def _without_unknown(column: str, labels: GroupLabels, stated: Sequence[str]) -> GroupLabels:
    keys = set(map(fold, stated))
    named = {name for text, name in labels.spellings.items() if fold(text) in keys}
    unknown = [name for name in labels.names if name in named or means_unknown(name)]
    if not unknown:
        return labels
    note = f"In {column}, counted as unknown and not compared: {_quoted(unknown)}."
    name_of = {name: None if name in unknown else name for name in labels.names}
    return _renamed(labels, name_of, (*labels.notes, note))


def _renamed(
    labels: Labels, name_of: Mapping[str, str | None], notes: Sequence[str]
) -> GroupLabels:
    """Each label becomes the one that `name_of` gives, or unknown."""
    names = tuple(label for label in labels.names if name_of[label] == label)
    position: dict[str | None, int] = {name: code for code, name in enumerate(names)}
    new_code = np.array([*(position.get(name_of[label], -1) for label in labels.names), -1])
    spellings = {text: name and name_of[name] for text, name in labels.spellings.items()}
    return GroupLabels(names, new_code[labels.codes], spellings, tuple(notes))


def _merge_spellings(column: str, labels: Labels, people: Floats | None) -> GroupLabels:
    """A merged group takes its commonest spelling. A row may be many `people`."""
    typed = labels.names
    sizes = np.bincount(labels.codes + 1, people, len(typed) + 1)[1:]
    size_of = dict(zip(typed, sizes.tolist(), strict=True))
    genders = genders_of(typed) if is_about_gender(column, typed) else [None] * len(typed)
    meaning_of = {
        at: gender or race_of(plain(at)) for at, gender in zip(typed, genders, strict=True)
    }

    name_of, notes = {label: label for label in typed}, []
    for meaning in dict.fromkeys(filter(None, meaning_of.values())):
        spellings = [label for label in typed if meaning_of[label] == meaning]
        name = max(spellings, key=lambda label: (size_of[label], len(label)))
        name_of |= dict.fromkeys(spellings, name)
        if len(spellings) > 1:
            notes.append(f"In {column}, {_quoted(spellings)} are read as one group, '{name}'.")

    doubts = [
        _quoted([odd, usual])
        for odd, usual in permutations(typed, 2)
        if not (meaning_of[odd] and meaning_of[usual])
        and _may_stand_for(odd, usual, size_of[odd], size_of[usual])
    ]
    codes_among_words = [label for label in typed if label.isdecimal()] if any(genders) else []
    if codes_among_words:
        doubts.append(f"{_quoted(codes_among_words)} beside words for a gender")
    if doubts:
        notes.append(
            f"In {column}, these look alike but are kept as separate groups: {some(doubts)}. "
            "If they mean the same, spell them alike."
        )
    return _renamed(labels, name_of, notes)


def _may_stand_for(odd: str, usual: str, odd_people: float, usual_people: float) -> bool:
    """The same letters, an initial, or a rare slip. Numbers and signs tell bands apart."""
    short, full = plain(odd), plain(usual)
    if not (short.isalpha() and full.isalpha() and short[0] == full[0]):
        return False
    if short == full:
        return len(short) >= _SHORTEST_TYPO and (odd_people, odd) < (usual_people, usual)
    if len(short) == 1:
        return len(full) >= _SHORTEST_TYPO
    return (
        odd_people <= _TYPO_SHARE * usual_people
        and len(full) >= _SHORTEST_TYPO
        and abs(len(short) - len(full)) <= 1
        and SequenceMatcher(None, short, full).ratio() >= _TYPO_LIKENESS
    )


def _quoted(labels: Sequence[str]) -> str:
    *others, last = (f"'{label}'" for label in labels)
    return f"{', '.join(others)} and {last}" if others else last
