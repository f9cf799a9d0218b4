"""Columns held in memory: lists, arrays, series and dicts of them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from fairpath.errors import InputError

if TYPE_CHECKING:
    import narwhals as nw

_PANDAS_MISSING = ("NAType", "NaTType")  # by name, since pandas may not be installed


def dict_columns(source: Mapping[Any, Any], name: str) -> list[pl.Series]:
    called = {key: f"column {key!r} of {name}" for key in source}
    columns = {
        called[key]: as_column(cells, str(key), called[key]) for key, cells in source.items()
    }
    check_lengths({label: len(column) for label, column in columns.items()})
    check_indexes({called[key]: cells for key, cells in source.items()})
    return list(columns.values())


def as_column(values: Any, name: str, called: str) -> pl.Series:
    """A list, array or series as the column `name`. Messages refer to it as `called`."""
    import narwhals as nw

    if isinstance(values, pl.Series):
        return values.alias(name)
    if nw.dependencies.is_pandas_like_series(values):
        return from_pandas(nw.from_native(values, series_only=True)).alias(name)
    is_list = isinstance(values, Sequence) and not isinstance(values, str | bytes)
    if not is_list and not hasattr(values, "__array__"):
        raise InputError(
            f"{called} must be a list, an array or a series, not {type(values).__name__}."
        )
    array = np.array(values, dtype=object) if is_list else np.asanyarray(values)
    if array.ndim == 2 and array.shape[1] == 1:  # as many models give their predictions
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"{called} must hold one value for each row, but its shape is {array.shape}."
        )
    if array.dtype.kind in "biuf" and array.dtype.isnative and type(array) is np.ndarray:
        return pl.Series(name, array, nan_to_null=True)
    return _from_cells(name, [None if _is_missing(cell) else cell for cell in array.tolist()])


def check_lengths(lengths: Mapping[str, int]) -> None:
    for one, other in pairwise(lengths):
        if lengths[one] != lengths[other]:
            raise InputError(
                f"The lengths differ: {one} has {lengths[one]:,} rows, and {other} has "
                f"{lengths[other]:,}. Give each one value for every row."
            )


def check_indexes(columns: Mapping[str, Any]) -> None:
    """Rows are paired by position, which is wrong for pandas objects that are in another order."""
    indexes = {
        called: column.index
        for called, column in columns.items()
        if hasattr(getattr(column, "index", None), "equals")
    }
    for one, other in pairwise(indexes):
        if not indexes[one].equals(indexes[other]):
            raise InputError(
                f"The pandas indexes of {one} and {other} differ, so their rows may not be the "
                "same people. Align them with `.reindex()`, or pair by position with `.to_numpy()`."
            )


def _is_missing(cell: object) -> bool:
    if isinstance(cell, float | np.floating):
        return bool(cell != cell)  # only NaN differs from itself
    return type(cell).__name__ in _PANDAS_MISSING


def from_pandas(column: nw.Series[Any]) -> pl.Series:
    """Polars' own conversion needs PyArrow, and fails on a mix of text and numbers."""
    name, native = str(column.name), column.to_native()
    if getattr(native.dtype, "isnative", False) and native.dtype.kind in "biuf":
        return pl.Series(name, native.to_numpy(), nan_to_null=True)
    if getattr(native.dtype, "storage", None) == "pyarrow":
        return column.alias(name).to_polars()
    if native.dtype.name == "category":
        labels = from_pandas(
            type(column).from_iterable(name, native.cat.categories, backend="pandas")
        )
        return labels.gather(pl.Series(native.cat.codes.to_numpy()).replace(-1, None))
    if native.dtype.name in ("object", "str"):
        # The usual case, all text, needs no pass in Python.
        with suppress(TypeError, pl.exceptions.ComputeError):
            return pl.Series(name, native.to_numpy(), dtype=pl.String)
    cells = native.to_numpy(dtype=object, copy=True)
    cells[native.isna().to_numpy()] = None
    return _from_cells(name, cells.tolist())


def _from_cells(name: str, cells: list[Any]) -> pl.Series:
    if len(set(map(type, cells)) - {type(None)}) == 1:
        column = pl.Series(name, cells, strict=False)
        if column.dtype != pl.Object:
            return column
    # A mix, or such labels as pandas' intervals and periods.
    return pl.Series(name, [_cell_text(cell) for cell in cells], dtype=pl.String)


def _cell_text(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return None if value is None else str(value)
