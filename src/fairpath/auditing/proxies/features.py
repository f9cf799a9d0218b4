"""Any table's columns as numbers or categories that a model can read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from fairpath.core.arrays import Floats, Ints
from fairpath.errors import InputError
from fairpath.tables.labels import tidy_labels
from fairpath.tables.table import NO_NUMBER, Table, fold, shorten

_BANDS = 16
_MOSTLY = 0.9
_WRITTEN_WHOLE_FROM, _WRITTEN_WHOLE_BELOW = 1e4, 1e15
_ID_NAME = re.compile(r"(^|[ _.-])id$")
# These only recognise a number, however it is written. The table's reader decides what it means.
_DIGITS = r"((\d+|\d{1,3}([.,'’\s]\d{2,3})*[.,'’\s]\d{3})([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?"
_NUMBER = rf"^[+−-]?{_DIGITS}$"
_AMOUNT = (
    rf"^[+−-]?(\p{{Sc}}\s?|[A-Z]{{3}}\s)?[+−-]?{_DIGITS}\s?[\p{{L}}\p{{Sc}}%°/+]{{0,10}}(m[23])?$"
)
_EPOCH_YEAR, _DAYS_A_YEAR = 1970, 365.25
_TIME_OF_DAY = r",?[T ]\d{1,2}:\d\d.*$"
# Each shape, once its parts are joined by hyphens, and the orders that it may be in.
_FORMATS = {
    r"^\d{4}-\d\d?-\d\d?$": ("%Y-%m-%d",),
    r"^\d\d?-\d\d?-\d{4}$": ("%d-%m-%Y", "%m-%d-%Y"),
    r"^\d\d?-\d\d?-\d\d$": ("%d-%m-%y", "%m-%d-%y"),
    r"^\d\d?-[A-Za-z]+-\d{4}$": ("%d-%B-%Y",),
    r"^\d\d?-[A-Za-z]+-\d\d$": ("%d-%B-%y",),
    r"^[A-Za-z]+-\d\d?-\d{4}$": ("%B-%d-%Y",),
}


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    # Categories, commonest first, or bands of numbers and then words. The last is for missing
    # cells.
    levels: tuple[str, ...]
    codes: Ints  # (people,) positions in `levels`
    numbers: Floats | None = None  # (people,) NaN where missing; None for categories
    words: int = 0  # how many levels are words among the numbers

    def take(self, people: Ints) -> Column:
        return replace(
            self,
            codes=self.codes[people],
            numbers=None if self.numbers is None else self.numbers[people],
        )

    def only_words(self) -> Column:
        """The words among numbers as categories, with every other cell missing."""
        first = len(self.levels) - 1 - self.words
        return categories(self.name, self.levels[first:-1], self.codes - first)


@dataclass(frozen=True)
class LeftOut:
    column: str
    reason: str


@dataclass(frozen=True)
class ReadColumn:
    """What models may read of a column, and why they may not read the rest."""

    column: Column | None = None
    left_out: LeftOut | None = None


def categories(name: str, labels: tuple[str, ...], codes: Ints) -> Column:
    return Column(name, (*labels, "(missing)"), np.where(codes < 0, len(labels), codes))


def take(columns: Sequence[Column], people: Ints) -> list[Column]:
    return [column.take(people) for column in columns]


def read_column(sample: Table, name: str, table_rows: int) -> ReadColumn:
    try:
        text = sample.text(name)
    except InputError:
        return ReadColumn(left_out=LeftOut(name, "holds neither text nor numbers"))
    filled, distinct = text.count(), text.drop_nulls().n_unique()
    if text.n_unique() == 1:
        return ReadColumn(left_out=LeftOut(name, "has only one value" if filled else "is empty"))
    nearly_unique = distinct > max(_MOSTLY * filled, _BANDS)
    named_as_id = nearly_unique and _ID_NAME.search(fold(name))
    numbers = None if named_as_id else _numbers(sample, name, text)
    if nearly_unique and (numbers is None or _counts_rows(numbers, table_rows)):
        if not text.has_nulls():
            return ReadColumn(left_out=LeftOut(name, "looks like an id"))
        # Having a maiden name gives sex away, although no one name does.
        presence = categories(name, ("(filled)",), np.where(text.is_null().to_numpy(), -1, 0))
        reason = "looks like an id, so only whether it is filled counts"
        return ReadColumn(presence, LeftOut(name, reason))
    if numbers is not None:
        return ReadColumn(
            _with_words(_banded(name, numbers), text.set(pl.Series(~np.isnan(numbers)), None))
        )
    labels = tidy_labels(text)
    order = np.argsort(-np.bincount(labels.codes[labels.codes >= 0]), kind="stable")
    names = tuple(labels.names[code] for code in order)
    rank_of_code = np.append(np.argsort(order), -1)
    return ReadColumn(categories(name, names, rank_of_code[labels.codes]))


def _numbers(sample: Table, name: str, text: pl.Series) -> Floats | None:
    """Numbers, or dates as years. Codes such as the postcode 02139 stay text."""
    if (
        sample.frame[name].dtype in (pl.Categorical, pl.Enum, pl.Boolean)
        or text.str.contains(r"^0\d+$").any()
    ):
        return None
    # A few values with units, such as "1st" or "36 months", work well as categories.
    numeric = text.str.normalize("NFKC").str.contains(
        _AMOUNT if text.n_unique() > _BANDS else _NUMBER
    )
    if sample.frame[name].dtype.is_numeric():
        values = sample.frame[name].cast(pl.Float64)
    elif _mostly(text, numeric):
        # Words are no numbers, and get levels of their own.
        cells = text.set(~numeric.fill_null(False), None).alias(name)
        try:
            values = replace(sample, frame=sample.frame.with_columns(cells)).numbers(name)
        except InputError as error:
            raise InputError(f"{error.message} Or leave the column out with --ignore.") from None
    else:
        values = _as_years(text, sample.name)
        if not _mostly(text, values.is_not_null()):
            return None
    numbers = values.to_numpy()
    finite = np.isfinite(numbers)
    return np.where(finite, numbers, np.nan) if finite.any() else None


def _mostly(text: pl.Series, matches: pl.Series) -> bool:
    """Most cells match, or most of many different values: one marker can fill many cells."""
    matching = text.filter(matches)
    most_cells = len(matching) >= _MOSTLY * text.count()
    return most_cells or matching.n_unique() > max(_MOSTLY * text.n_unique(), _BANDS)


def _counts_rows(numbers: Floats, table_rows: int) -> bool:
    """Whole numbers that never repeat although they have hardly room to differ."""
    known = numbers[~np.isnan(numbers)]
    return bool(
        (known % 1 == 0).all()
        and len(np.unique(known)) == len(known)
        and np.ptp(known) < 2 * table_rows
    )


def _banded(name: str, numbers: Floats) -> Column:
    missing = np.isnan(numbers)
    known = numbers[~missing]
    tops = np.unique(known)
    if len(tops) > _BANDS:
        tops = np.unique(np.quantile(known, np.arange(1, _BANDS + 1) / _BANDS, method="lower"))
    bands = np.where(missing, -1, np.searchsorted(tops, numbers))
    ends = [
        (_written(numbers[bands == band].min()), _written(top)) for band, top in enumerate(tops)
    ]
    labels = tuple(low if low == high else f"{low} to {high}" for low, high in ends)
    return replace(categories(name, labels, bands), numbers=numbers)


def _with_words(banded: Column, others: pl.Series) -> Column:
    """`maternity` among numbers says something that an empty cell or `?` does not."""
    words = tidy_labels(others, lambda text: None if fold(text) in (*NO_NUMBER, "?") else text)
    bands = len(banded.levels) - 1
    codes = np.where(banded.codes < bands, banded.codes, -1)
    codes = np.where(words.codes < 0, codes, bands + words.codes)
    column = categories(banded.name, (*banded.levels[:-1], *words.names), codes)
    return replace(column, numbers=banded.numbers, words=len(words.names))


def _written(number: float) -> str:
    return (
        f"{number:.0f}"
        if _WRITTEN_WHOLE_FROM <= abs(number) < _WRITTEN_WHOLE_BELOW
        else f"{number:.4g}"
    )


def _as_years(text: pl.Series, source: str) -> pl.Series:
    """Null where a cell is no date. The column as a whole settles whether days come first."""
    cells = text.str.replace(_TIME_OF_DAY, "").str.replace_all(r"[/., ]+", "-")
    dates = pl.Series([None] * len(text), dtype=pl.Date)
    for shape, formats in _FORMATS.items():
        shaped = cells.set(~cells.str.contains(shape).fill_null(False), None)
        readings = [shaped.str.to_date(written, strict=False) for written in formats]
        best, *others = sorted(readings, key=pl.Series.null_count)
        for other in others:
            differs = best != other
            if other.count() == best.count() > text.count() / 2 and differs.any():
                raise InputError(
                    f"{source}, column '{text.name}': {shorten(text.filter(differs)[0])} may have "
                    "the day or the month first. Write dates as 2025-01-31, or leave the column "
                    "out with --ignore."
                )
        dates = dates.fill_null(best)
    return _EPOCH_YEAR + dates.cast(pl.Float64) / _DAYS_A_YEAR
