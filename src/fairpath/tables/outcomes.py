"""Decisions and true outcomes as people record them, and which value is the positive one."""

import math
from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Ints
from fairpath.errors import InputError
from fairpath.options import Names
from fairpath.tables.labels import some, tidy_labels
from fairpath.tables.options import listed
from fairpath.tables.table import NO_NUMBER, Table, fold

NO_OUTCOME = (*NO_NUMBER, "?")
MOST_CLASSES = 50
_MOST_NUMBERED_CLASSES = 5  # more whole numbers than this are likelier to be a score
POLARITY = dict.fromkeys(("1", "true", "yes", "y"), True) | dict.fromkeys(
    ("0", "false", "no", "n"), False
)


@dataclass(frozen=True, eq=False)
class Outcome:
    where: str  # the table and column, for messages
    names: tuple[str, ...]
    codes: Ints  # positions in `names`; -1 where there is none

    @property
    def is_yes_or_no(self) -> bool:
        return all(_key(name) in POLARITY for name in self.names)

    @property
    def looks_like_scores(self) -> bool:
        numbers = [_number(name) for name in self.names]
        whole = [number is not None and number.is_integer() for number in numbers]
        return None not in numbers and (not all(whole) or len(numbers) > _MOST_NUMBERED_CLASSES)

    def has(self, value: str) -> bool:
        return _key(value) in map(_key, self.names)

    def equals(self, value: str) -> Ints:
        """1, 0, or -1 where there is no value."""
        return np.array([*(_key(name) == _key(value) for name in self.names), -1])[self.codes]

    def meaning_yes(self, value: str) -> Ints:
        """Like `equals`, but `yes`, `Y`, `true` and `1` are one value, as are their opposites."""
        if (side := POLARITY.get(_key(value))) is None:
            return self.equals(value)
        agrees = [POLARITY.get(_key(name)) == side for name in self.names]
        return np.array([*agrees, -1])[self.codes]

    def in_words(self, sides: Ints) -> str:
        yes, no = (
            [self.names[code] for code in np.unique(self.codes[sides == side])] for side in (1, 0)
        )
        return f"{some(yes) or 'yes'}" + (f", not {some(no)}" if no else "")

    def positives(self, named: Names | None, option: str, truth: Outcome | None = None) -> Ints:
        """`truth` is the column that a value missing from this one may have been meant for."""
        if named is None and not self.is_yes_or_no:
            raise InputError(
                f"{self.where} holds {some(self.names)}. Name the positive value with {option}."
            )
        if named is None:
            return self.meaning_yes("yes")
        found = {value: self.meaning_yes(value) for value in listed(named)}
        for value, sides in found.items():
            if not (sides == 1).any():
                remedy = f"Correct {option}."
                if truth is not None and truth.has(value):
                    remedy = f"It is a true outcome: name it with --truth-positive, not {option}."
                raise InputError(
                    f"{self.where} never holds '{value}', only {some(self.names)}. {remedy}"
                )
        return np.maximum.reduce(list(found.values()))

    def true_positives(self, positive: Names | None, truth_positive: Names | None) -> Ints:
        """`positive` serves for the truth too, unless only the column is in yes-or-no words."""
        if self.looks_like_scores and truth_positive is None:
            raise InputError(
                f"{self.where} holds measurements ({some(self.names, 4)}). Turn them into 0 and 1 "
                "first."
            )
        if truth_positive is None and positive is not None and self.is_yes_or_no:
            first, *others = listed(positive)
            return self.meaning_yes(first if _key(first) in POLARITY and not others else "yes")
        return self.positives(
            positive if truth_positive is None else truth_positive, "--truth-positive"
        )


def read_outcome(table: Table, column: str) -> Outcome:
    labels = tidy_labels(table.text(column), _tidied)
    if not labels.names:
        raise InputError(f"{table.name}: column '{column}' is empty. Name another column.")
    return Outcome(f"{table.name}: column '{column}'", labels.names, labels.codes)


def _tidied(text: str) -> str | None:
    """`NA` or `?` is no decision, and `1.0` is `1`."""
    if fold(text) in NO_OUTCOME:
        return None
    number = _number(text)
    return str(int(number)) if number is not None and number.is_integer() else text


def _key(value: str) -> str:
    return fold(_tidied(value) or value)


def _number(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
