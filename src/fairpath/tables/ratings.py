"""The ratings in a table, and the scale that they are answered on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fairpath.core.arrays import Floats, Ints
from fairpath.core.interests import Ratings
from fairpath.errors import InputError
from fairpath.options import StatedScale
from fairpath.tables.labels import some
from fairpath.tables.table import NO_NUMBER, Table, fold, shorten

_FEWEST_TO_SHOW_WIDTH = 3  # different answers
_LONGEST_SHORT_SCALE = 12
_MOST_CODES = 3  # for skipped answers, such as 0, 8 and 9
_CELLS_LISTED = 20
_USUAL_SHARE = 0.98  # of the answers; what lies outside is rare


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    words: tuple[str, ...] = ()  # where answers may be typed as words: those for low, low + 1...

    @property
    def middle(self) -> float:
        """An answer above it is something enjoyed."""
        return (self.low + self.high) / 2

    @staticmethod
    def parse(stated: StatedScale) -> Scale:
        """Read `1:5`, or rising words such as `Dislike,Neutral,Like`; or either as a list."""
        if not isinstance(stated, str):
            stated = ("," if isinstance(stated[0], str) else ":").join(map(str, stated))
        words = tuple(word.strip() for word in stated.split(","))
        if len({fold(word) for word in words if word[:1].isalpha()}) == len(words) > 1:
            return Scale(1, len(words), words)
        try:
            low, high = map(float, stated.split(":"))
        except ValueError:
            low = high = 0
        if not (math.isfinite(high - low) and low < high):
            raise InputError(
                f"--scale '{stated}' is no scale. Write its ends, as in 1:5, or its words, as in "
                "No,Yes."
            )
        return Scale(low, high)


YES_OR_NO = Scale(0, 1, ("No", "Yes"))
# 0 to 4 is not among them: it cannot be told from 1 to 4 with 0 for a skipped answer.
_USUAL_SCALES = (
    *(Scale(1, high) for high in (10, 9, 7, 6, 5, 4, 3)),
    Scale(0, 2),
    *(Scale(-high, high) for high in (5, 4, 3, 2, 1)),
)


def read_ratings(table: Table, columns: Sequence[str], scale: Scale | None) -> Ratings:
    """Without a stated scale, take the one that the answers span."""
    if scale and scale.words:
        table = _words_to_numbers(table, columns, scale)
    values = np.column_stack([table.numbers(column).to_numpy() for column in columns])
    problem = "outside the scale of" if scale else "far from the other answers, which run from"
    bounds = scale or _apparent_scale(table, values)
    wrong = (values < bounds.low) | (values > bounds.high)
    if scale is None and bounds.low == 1 and np.unique(values[wrong]).tolist() == [0]:
        raise InputError(
            f"{table.name} has answers of 1 to {bounds.high:g}, and also 0. If 0 marks a skipped "
            f"answer, name it with --missing (0). If it is the lowest answer, give "
            f"--scale 0:{bounds.high:g}."
        )
    if wrong.any():
        cells = [
            f"row {table.row(row)}, column '{columns[column]}': {values[row, column]:g}"
            for row, column in np.argwhere(wrong)[: _CELLS_LISTED + 1]
        ]
        raise InputError(
            f"{table.name}, {cells[0]} is {problem} {bounds.low:g} to {bounds.high:g}. "
            + _other_cells(cells[1:], int(wrong.sum()) - 1)
            + _remedy(np.unique(values[wrong]))
        )
    scale = scale or Scale(math.floor(bounds.low), math.ceil(bounds.high))
    return Ratings(tuple(columns), values, (scale.low, scale.high))


def holds_words(table: Table, column: str) -> bool:
    cells = table.frame[table.find(column)]
    if cells.dtype.is_numeric() or (cells.dtype == pl.String and _are_numbers(cells)):
        return False
    typed = table.text(column).unique().str.to_lowercase()
    return typed.filter(~typed.is_in(NO_NUMBER)).str.contains(r"\p{L}").any()


def _are_numbers(cells: pl.Series) -> bool:
    return cells.cast(pl.Float64, strict=False).null_count() == cells.null_count()


def _other_cells(listed: Sequence[str], count: int) -> str:
    if not count:
        return ""
    unlisted = f"; and {count - len(listed):,} more" if count > len(listed) else ""
    return f"So {'is' if count == 1 else 'are'} {'; '.join(listed)}{unlisted}. "


def _remedy(codes: Floats) -> str:
    return (
        f"Name each code for a skipped answer with --missing ({some(f'{code:g}' for code in codes)}"
        "), correct the cells, or train with the full scale in --scale."
    )


def _apparent_scale(table: Table, values: Floats) -> Scale:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 2:
        raise InputError(
            f"{table.name}: the interest columns hold no answers that differ. Check --interests."
        )
    span = _without_codes(distinct, counts)
    answers = distinct[(distinct >= span.low) & (distinct <= span.high)]
    return _usual_scale_within(set(answers.tolist())) or span


def _usual_scale_within(answers: set[float]) -> Scale | None:
    """The longest usual scale whose every point is used, if the few other values can be codes."""
    if not all(answer.is_integer() for answer in answers):
        return None
    fitting = [
        scale
        for scale in _USUAL_SCALES
        if _points(scale) <= answers and len(answers - _points(scale)) <= _MOST_CODES
    ]
    return max(fitting, key=lambda scale: scale.high - scale.low, default=None)


def _points(scale: Scale) -> set[float]:
    return set(range(int(scale.low), int(scale.high) + 1))


def _without_codes(distinct: Floats, counts: Ints) -> Scale:
    """The range of the answers, less codes such as 99 or -1.

    A code is further from the answers than they are wide, or is rare and cut off from a short,
    unbroken scale.
    """
    span = Scale(float(distinct[0]), float(distinct[-1]))
    if len(distinct) <= 2:
        return span
    steps = np.diff(distinct)
    gap, cut = steps.max(), int(steps.argmax()) + 1
    larger_side = max(slice(cut), slice(cut, None), key=lambda side: counts[side].sum())
    answers, answer_counts = distinct[larger_side], counts[larger_side]

    is_far = len(answers) >= _FEWEST_TO_SHOW_WIDTH and gap >= np.ptp(answers)
    is_rare = answer_counts.sum() > _USUAL_SHARE * counts.sum()
    is_cut_off = gap > 1 and _is_short_scale(answers)
    if is_far or (is_rare and is_cut_off):
        return _without_codes(answers, answer_counts)
    return span


def _is_short_scale(answers: Floats) -> bool:
    return 2 <= len(answers) <= _LONGEST_SHORT_SCALE and bool(np.diff(answers).min() <= 1)


def _words_to_numbers(table: Table, columns: Sequence[str], scale: Scale) -> Table:
    number = {
        fold(word): str(position) for position, word in enumerate(scale.words, start=int(scale.low))
    }

    def translated(column: str) -> pl.Series:
        typed = table.text(column)
        known = {
            text: number[fold(text)] for text in typed.drop_nulls().unique() if fold(text) in number
        }
        return typed.replace(known)

    worded = [
        translated(column)
        for column in columns
        if holds_words(table, column) and not _codes_are_ratings(table, column, number)
    ]
    left = {text for column in worded for text in column.drop_nulls().unique()}
    if unknown := sorted(
        text for text in left if text[0].isalpha() and fold(text) not in NO_NUMBER
    ):
        raise InputError(
            f"{table.name} has the answers {some(map(shorten, unknown))}, and the scale's words are "
            f"{', '.join(scale.words)}. Replace each with one of those or with its number. Name a "
            "word that means no answer with --missing."
        )
    return replace(table, frame=table.frame.with_columns(worded))


def _codes_are_ratings(table: Table, column: str, number: Mapping[str, str]) -> bool:
    """Whether a column has value labels, and none of the scale's words is on another code."""
    codes = table.codes.get(table.find(column))
    if not codes:
        return False
    if all(number.get(fold(label), code) == code for label, code in codes.items()):
        return True
    if not table.text(column).drop_nulls().is_in(list(codes)).all():
        raise InputError(
            f"{table.name}: column '{column}' codes its words in another order than the scale, "
            "and has values without a label. Label every value, or recode the column."
        )
    return False
