"""A table that can find its columns and say where a bad cell is."""

import difflib
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from fairpath.errors import InputError

NO_NUMBER = ["na", "n/a", "nan", "null", "#n/a"]
_DECIMAL_COMMA = r"^[+-]?\d*,\d+([eE][+-]?\d+)?$"
_MAYBE_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_UNCLEAR = (
    "could be thousands or a fraction. "
    "Save the table with decimal points and no thousands separators."
)
_TWIN = re.compile(r"(.+) \(column \d+\)")  # as `clean_headers` tells repeated names apart
_ROWS_IN_A_RUN = 8  # on average, for runs to be worth finding
_COLUMNS_LISTED = 12
_LONGEST_QUOTE = 60
_ROWS_SEARCHED = 1000  # for decimal commas in other columns
_LEAST_LIKENESS = 0.7  # of a header that is suggested


def fold(name: str) -> str:
    """The key under which names match, whatever their case, padding or Unicode form."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold().replace("’", "'")


def shorten(value: str) -> str:
    """A cell as a message quotes it."""
    if len(value) > _LONGEST_QUOTE:
        value = value[: _LONGEST_QUOTE - len("...")] + "..."
    return repr(value)


class DistinctText(NamedTuple):
    values: pl.Series  # the stored values, tidied
    positions: pl.Series  # (rows,) in `values`


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of a file or data frame. Cells are converted only when a column is asked for."""

    name: str
    frame: pl.DataFrame
    source_rows: pl.Series | None = None  # each row's number in its file; None counts from 1
    notes: tuple[str, ...] = ()  # sentences that say what was read, and what was left out
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column, then label
    wording: Mapping[str, str] = field(default_factory=dict)  # the question behind a column's id
    semicolons: bool = False  # they separate cells where the decimal mark is a comma

    def noting(self, sentence: str) -> Table:
        return replace(self, notes=(*self.notes, sentence))

    @property
    def columns(self) -> list[str]:
        return self.frame.columns

    def __len__(self) -> int:
        return self.frame.height

    def row(self, index: int) -> int:
        """The row number that the user sees in their file."""
        return int(index) + 1 if self.source_rows is None else int(self.source_rows[int(index)])

    def has(self, name: str) -> bool:
        return bool(self._matches(name))

    def is_synthetic(self) -> bool:
        """The simulators mark every row, and the mark follows the data into models and reports."""
        marks = self.text("synthetic").drop_nulls().unique() if self.has("synthetic") else ()
        return any(fold(mark) in ("yes", "true", "1") for mark in marks)

    def find(self, name: str, *, option: str | None = None) -> str:
        """The real header for `name`. `option` is how the user can name another column."""
        matches = self._matches(name)
        if len(matches) > 1:
            raise InputError(
                f"{self.name}: the columns {matches[0]!r} and {matches[1]!r} both match {name!r}. "
                "Rename one of them, or give its name in full."
            )
        if not matches:
            remedy = (
                f"If it has another name, name it with {option}."
                if option
                else "Add or rename the column."
            )
            raise InputError(
                f"{self.name} has no column {name!r}. {self._alternatives(name)} {remedy}"
            )
        return matches[0]

    def text(self, name: str) -> pl.Series:
        """A column as trimmed text, in which only an empty cell is null."""
        column = self.frame[self.find(name)]
        if column.dtype.is_float():
            return _floats_as_text(column)
        try:
            text = (
                pl.first()
                .cast(pl.String)
                .str.strip_chars()
                .str.replace_all("\xa0", " ", literal=True)
            )
            # The streaming engine spreads one long column over the cores.
            return (
                column.to_frame()
                .lazy()
                .select(text.replace("", None))
                .collect(engine="streaming")
                .to_series()
            )
        except pl.exceptions.PolarsError:
            raise InputError(
                f"{self.name}: column {column.name!r} holds {column.dtype} values. Give one text "
                "or number a cell."
            ) from None

    def distinct_text(self, name: str) -> DistinctText:
        """`text` for a long column of few values."""
        column = self.frame[self.find(name)]
        column = column if column.dtype == pl.String else self.text(name)
        top = column.head(_ROWS_SEARCHED)
        if len(top.rle()) * _ROWS_IN_A_RUN < len(top):  # as when a person's rows are together
            runs = column.rle().struct.unnest()
            coded = _coded(runs["value"].alias(column.name))
            positions = np.repeat(coded.to_physical().to_numpy(), runs["len"].to_numpy())
        else:
            coded = _coded(column)
            positions = coded.to_physical().to_numpy()
        values = coded.unique()
        in_code_order = values.gather(values.to_physical().arg_sort())
        tidied = Table(self.name, in_code_order.to_frame()).text(name)
        return DistinctText(tidied, pl.Series(positions))

    def numbers(self, name: str) -> pl.Series:
        """A column as finite Float64 values, null where a cell is empty or marked as missing."""
        column = self.frame[self.find(name)]
        if column.dtype == pl.Float32:  # through its digits, or 0.7 would become 0.69999999
            values = column.cast(pl.String).cast(pl.Float64)
        elif column.dtype.is_numeric() or column.dtype == pl.Boolean:
            values = column.cast(pl.Float64)
        else:
            column = self.text(name)
            if codes := self.codes.get(column.name):
                column = column.replace(codes)
            values = column.cast(pl.Float64, strict=False)
            if values.null_count() > column.null_count():
                values = self._written_numbers(column)
            self._refuse_thousands_points(column)
        self._refuse(
            column,
            values.is_infinite(),
            "is not a finite number. Correct it or leave the cell empty.",
        )
        return values.fill_nan(None)

    def _written_numbers(self, text: pl.Series) -> pl.Series:
        """Numbers with decimal commas, typographic minus signs or markers for a missing value."""
        cells = text.str.replace("−", "-", literal=True)
        comma = cells.str.contains(_DECIMAL_COMMA)
        if comma.any():
            # 1,234 is a fraction only if other cells show that commas are the decimal mark.
            unclear = cells.str.contains(_MAYBE_THOUSANDS)
            if not (comma & ~unclear).any() or cells.str.contains(".", literal=True).any():
                self._refuse(text, unclear, _UNCLEAR)
        values = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        self._refuse(
            text,
            values.is_null() & ~cells.str.to_lowercase().is_in(NO_NUMBER),
            "is not a number. Write one like 4 or 1234.5, without units or thousands separators, "
            "or leave it empty. If it means no answer, name it with --missing.",
        )
        return values

    def _refuse_thousands_points(self, text: pl.Series) -> None:
        """1.200 may be over a thousand in a table that has semicolons or decimal commas."""
        points = text.str.contains(".", literal=True)
        if points.any() and text.filter(points).str.contains(_MAYBE_THOUSANDS).all():
            others = (
                column.head(_ROWS_SEARCHED).drop_nulls()
                for column in self.frame
                if column.dtype == pl.String
            )
            if self.semicolons or any(
                _has_decimal_commas(column.str.strip_chars()) for column in others
            ):
                self._refuse(text, points, _UNCLEAR)

    def refuse_rows(self, wrong: pl.Series, problem: str) -> None:
        """Name the first row for which `wrong` holds, if there is one."""
        if wrong.any():
            raise InputError(f"{self.name}, row {self.row(wrong.arg_true()[0])}: {problem}.")

    def _refuse(self, column: pl.Series, bad: pl.Series, problem: str) -> None:
        if bad.any():
            index = bad.arg_true()[0]
            cell = shorten(str(column[index]))
            raise InputError(
                f"{self.name}, row {self.row(index)}, column {column.name!r}: {cell} {problem}"
                + self._others(column, bad)
            )

    def _others(self, column: pl.Series, bad: pl.Series) -> str:
        """The further cells with the same problem, each value at its first row."""
        rest = bad.arg_true().slice(1)
        if rest.is_empty():
            return ""
        firsts = rest.filter(column.gather(rest).is_first_distinct()).head(_COLUMNS_LISTED)
        cells = (f"{shorten(str(column[index]))} in row {self.row(index)}" for index in firsts)
        return f" The same holds for {len(rest):,} more: {', '.join(cells)}."

    def _matches(self, name: str) -> list[str]:
        key = fold(name)
        return self._headers.get(key) or self._headers.get(key.replace("_", " "), [])

    @cached_property
    def _headers(self) -> dict[str, list[str]]:
        headers: dict[str, list[str]] = {}
        for column in self.columns:
            headers.setdefault(fold(column), []).append(column)
        twins: dict[str, list[str]] = {}
        for twin in filter(None, map(_TWIN.fullmatch, self.columns)):
            twins.setdefault(fold(twin[1]), []).append(twin[0])
        return twins | headers

    def _alternatives(self, name: str) -> str:
        headers = {fold(column): column for column in self.columns}
        near = [
            shorten(headers[key])
            for key in difflib.get_close_matches(fold(name), headers, cutoff=_LEAST_LIKENESS)
        ]
        listed = [shorten(column) for column in self.columns]
        if len(listed) > _COLUMNS_LISTED:  # wide tables keep ids and labels at either end
            half = _COLUMNS_LISTED // 2
            listed = [*listed[:half], f"({len(listed) - 2 * half} more)", *listed[-half:]]
        guess = f"Did you mean {' or '.join(near)}? " if near else ""
        return f"{guess}Its columns are {', '.join(listed)}."


def _coded(text: pl.Series) -> pl.Series:
    categories = pl.first().fill_null("").cast(pl.Categorical(pl.Categories.random()))
    return text.to_frame().lazy().select(categories).collect(engine="streaming").to_series()


def _has_decimal_commas(text: pl.Series) -> bool:
    return text.str.contains(_DECIMAL_COMMA).any() and not text.str.contains(",.*,").any()


def _floats_as_text(column: pl.Series) -> pl.Series:
    """Whole numbers lose their ".0": Excel and pandas turn the id 7 into a float."""
    value = pl.first().fill_nan(None)
    whole = value.cast(pl.Int64, strict=False)
    text = pl.when(whole == value).then(whole.cast(pl.String)).otherwise(value.cast(pl.String))
    return column.to_frame().select(text).to_series().alias(column.name)
