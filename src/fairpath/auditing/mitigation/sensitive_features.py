"""scikit-learn's `sensitive_features`: one column of groups, or several for their intersection."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from fairpath.core.arrays import Ints
from fairpath.errors import InputError
from fairpath.tables.arrays import as_column, check_lengths
from fairpath.tables.groups import means_unknown
from fairpath.tables.labels import counted, some

CALLED = "`sensitive_features`"
_JOINT = " × "
_MOST_COUNTED = 1_000  # small whole numbers are their own positions in a table


@dataclass(frozen=True)
class Groups:
    """The groups that a classifier was fitted on. Labels are taken as written."""

    columns: tuple[str, ...] | None  # their names, if they came as a frame
    names: list[Any]  # sorted; without those that mean unknown

    @staticmethod
    def read(given: Any, rows: int) -> tuple[Groups, Ints]:
        labels, positions = _distinct(_labels(sensitive_columns(given, rows)))
        groups = Groups(_column_names(given), [name for name in labels if not _is_unknown(name)])
        if len(groups.names) < 2:
            raise InputError(f"{CALLED} holds one group only, so there are no two to compare.")
        return groups, groups._codes(labels, positions)

    def codes(self, given: Any, rows: int) -> Ints:
        """Each person's position in `names`, or -1 if their group is unknown."""
        columns, named = sensitive_columns(given, rows), _column_names(given)
        if self.columns and named and len(self.columns) > 1:
            if sorted(named) != sorted(self.columns):
                raise InputError(f"{CALLED} needs the columns of `fit`: {some(self.columns)}.")
            columns = [columns[named.index(name)] for name in self.columns]
        return self._codes(*_distinct(_labels(columns)))

    def _codes(self, labels: Sequence[Any], positions: Ints) -> Ints:
        code_of = {name: code for code, name in enumerate(self.names)}
        if unseen := [
            str(name) for name in labels if name not in code_of and not _is_unknown(name)
        ]:
            raise InputError(
                f"The classifier never saw the group {some(unseen)}, so it has no threshold for it. "
                f"It was fitted on {some(map(str, self.names))}."
            )
        codes = np.array([code_of.get(name, -1) for name in labels])
        return positions if np.array_equal(codes, np.arange(len(codes))) else codes[positions]


def sensitive_columns(given: Any, rows: int) -> list[pl.Series]:
    if given is None:
        raise InputError(
            f"Give each person's group as {CALLED}. In a pipeline, cross-validation or a search, "
            "first call sklearn.set_config(enable_metadata_routing=True), and score with "
            "fairpath.scorer, since scikit-learn's own scorers pass no groups."
        )
    columns = [as_column(cells, f"group {at}", CALLED) for at, cells in enumerate(_split(given), 1)]
    for column in columns:
        check_lengths({"X": rows, CALLED: len(column)})
    return columns


def _split(given: Any) -> list[Any]:
    if nw.dependencies.is_into_dataframe(given):
        frame = nw.from_native(given, eager_only=True)
        return [column.to_native() for column in frame.iter_columns()]
    if isinstance(given, np.ndarray | list) and len(given) and np.ndim(given[0]) == 1:
        return list(np.asarray(given).T)
    return [given]


def _column_names(given: Any) -> tuple[str, ...] | None:
    if not nw.dependencies.is_into_dataframe(given):
        return None
    return tuple(map(str, nw.from_native(given, eager_only=True).columns))


def _labels(columns: Sequence[pl.Series]) -> pl.Series:
    for column in columns:
        if blank := (column.fill_nan(None) if column.dtype.is_float() else column).null_count():
            raise InputError(
                f"{CALLED} is missing for {counted(blank, 'row')}. Label them 'unknown' to give "
                "them the single threshold."
            )
    if len(columns) > 1:
        return pl.select(pl.concat_str(columns, separator=_JOINT)).to_series()
    [column] = columns
    return column if column.dtype.is_numeric() else column.cast(pl.String)


def _distinct(labels: pl.Series) -> tuple[list[Any], Ints]:
    """The sorted labels, and each row's position among them."""
    if labels.dtype.is_integer() and labels.is_between(0, _MOST_COUNTED).all():
        numbers = labels.cast(pl.Int64).to_numpy()
        seen = np.bincount(numbers) > 0
        return np.flatnonzero(seen).tolist(), numbers if seen.all() else (seen.cumsum() - 1)[
            numbers
        ]
    present = labels.unique().sort()
    is_text = labels.dtype == pl.String
    found = (
        labels.cast(pl.Enum(present)).to_physical() if is_text else present.search_sorted(labels)
    )
    return present.to_list(), found.to_numpy().astype(np.intp)


def _is_unknown(label: Any) -> bool:
    return isinstance(label, str) and any(map(means_unknown, label.split(_JOINT)))
