"""Rating columns of a table, and the scale that they are answered on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fairpath.data.arrays import Floats, Mask
from fairpath.data.interests import Ratings
from fairpath.data.table import Table, fold
from fairpath.errors import InputError


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    words: tuple[str, ...] = ()  # where answers may be typed as words: those for 1, 2, 3...

    @property
    def is_yes_or_no(self) -> bool:
        return (self.low, self.high) == (0, 1)

    @staticmethod
    def parse(stated: str) -> "Scale":
        """Read `1:5`, or the words from lowest to highest, as in `Dislike,Neutral,Like`."""
        words = tuple(word.strip() for word in stated.split(","))
        if len({fold(word) for word in words if word[:1].isalpha()}) == len(words) > 1:
            return Scale(1, len(words), words)
        try:
            low, high = map(float, stated.split(":"))
        except ValueError:
            low = high = 0
        if not (math.isfinite(high - low) and low < high):
            raise InputError(f"--scale '{stated}' is no scale. Write its ends, as in 1:5, or its words, as in No,Yes.")
        return Scale(low, high)


def rating_columns(table: Table, stated: str | Sequence[str]) -> list[str]:
    """The headers meant by a list of columns and `FIRST:LAST` ranges."""
    columns: list[str] = []
    for part in stated.split(",") if isinstance(stated, str) and not table.has(stated) else np.atleast_1d(stated):
        ends = [part] if table.has(part) else part.split(":", 1)
        positions = [table.columns.index(table.find(end, option="--interests (or give --likes)")) for end in ends]
        if positions[0] > positions[-1]:
            raise InputError(f"{table.name}: column '{ends[0]}' comes after '{ends[1]}'. Swap them in --interests.")
        columns += table.columns[positions[0] : positions[-1] + 1]
    if not columns:
        raise InputError("No interests were named. Name the rating columns with --interests, or give --likes.")
    return list(dict.fromkeys(columns))


def read_ratings(table: Table, columns: Sequence[str], scale: Scale | None) -> Ratings:
    """Without a stated scale, take the one that the answers span."""
    if scale and scale.words:
        table = _words_to_numbers(table, columns, scale.words)
    values = np.column_stack([table.numbers(column).to_numpy() for column in columns])

    def refuse(wrong: Mask, problem: str) -> None:
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            raise InputError(
                f"{table.name}, row {table.row(int(row))}, column '{columns[column]}': {values[row, column]:g} is "
                f"{problem}. Correct it, leave a skipped answer empty, or train with the full scale in --scale."
            )

    if scale is None:
        distinct = np.unique(values[~np.isnan(values)])
        if len(distinct) < 2:
            raise InputError(f"{table.name}: the interest columns hold no answers that differ. Check --interests.")
        low, high = _without_codes(distinct)
        refuse((values < low) | (values > high), f"far from the other answers ({low:g} to {high:g})")
        scale = Scale(math.floor(low), math.ceil(high))
    refuse((values < scale.low) | (values > scale.high), f"outside the scale of {scale.low:g} to {scale.high:g}")
    return Ratings(tuple(columns), values, (scale.low, scale.high))


def _without_codes(distinct: Floats) -> tuple[float, float]:
    """The range of the answers, less codes such as 99 or -9: values further from the rest than the rest are wide."""
    widest = int(np.diff(distinct).argmax())
    rest = max(distinct[: widest + 1], distinct[widest + 1 :], key=len)
    if len(rest) >= 3 and distinct[widest + 1] - distinct[widest] >= rest[-1] - rest[0]:
        return _without_codes(rest)
    return float(distinct[0]), float(distinct[-1])


def _words_to_numbers(table: Table, columns: Sequence[str], words: Sequence[str]) -> Table:
    number = {fold(word): str(position) for position, word in enumerate(words, start=1)}

    def translated(column: str) -> pl.Series:
        typed = table.text(column)
        known = {text: number[fold(text)] for text in typed.drop_nulls().unique() if fold(text) in number}
        return typed.replace(known)

    return replace(table, frame=table.frame.with_columns(translated(column) for column in columns))
