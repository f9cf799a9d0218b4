"""Reading and checking the arrays and frames that `FairRanker` is given."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from scipy import sparse

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.groups import Grouping
from fairpath.core.reranking.scores import Scores
from fairpath.errors import InputError
from fairpath.tables.arrays import as_column
from fairpath.tables.groups import read_group_labels
from fairpath.tables.labels import some
from fairpath.tables.table import Table

# Libraries that cannot return −∞, such as implicit and Faiss, mark a filtered item with this.
_FILTERED = np.finfo(np.float32).min


@dataclass(frozen=True)
class Columns:
    """Those that a matrix had in `fit`."""

    count: int
    names: list[str] | None  # if it came as a frame


def column_names(matrix: object) -> list[str] | None:
    columns = getattr(matrix, "columns", None)
    return None if columns is None else [str(column) for column in columns]


def read_candidates(items: ArrayLike) -> tuple[pl.Series, tuple[int, ...]]:
    """The ids row after row, with null for an empty place, and the shape that they came in."""
    is_array = hasattr(items, "__array__")
    array = np.asanyarray(items) if is_array else np.array(items, dtype=object)
    if array.ndim != 2:
        raise InputError(
            f"`items` must be a matrix with one row a person, and its shape is {array.shape}. "
            "Pad short rows with -1 or None."
        )
    ids = as_column(array.ravel(), "major", "`items`")
    if ids.dtype.is_float() and (ids % 1 == 0).all():  # as pandas holds whole numbers with gaps
        ids = ids.cast(pl.Int64)
    padding = ids == -1 if ids.dtype.is_numeric() else ids.cast(pl.String) == "-1"
    return ids.set(padding.fill_null(False), None), array.shape


def item_codes(ids: pl.Series, shape: tuple[int, ...], known: pl.Series) -> Ints:
    """Positions in `known`. The next stands for every new item, and -1 for an empty place."""
    if ids.count() and ids.dtype.is_numeric() != known.dtype.is_numeric():
        raise InputError(f"`items` holds {ids.dtype} ids, and those of `fit` were {known.dtype}.")
    ranks = np.sort(ids.to_physical().rank("dense").fill_null(0).to_numpy().reshape(shape), axis=1)
    repeated = (ranks[:, 1:] == ranks[:, :-1]) & (ranks[:, 1:] > 0)
    _refuse_rows(repeated, "`items` has the same item twice in row {}. Keep one.")
    codes = ids.cast(known.dtype, strict=False).replace_strict(
        known, pl.int_range(len(known), eager=True), default=len(known), return_dtype=pl.Int32
    )
    return np.where(ids.is_null().to_numpy(), -1, codes.to_numpy()).reshape(shape)


def read_scores(given: ArrayLike, codes: Ints | None, known: int, *, are_fits: bool) -> Scores:
    """`codes` are those of the top candidates, among `known` items."""
    if sparse.issparse(given):
        raise InputError(
            "`scores` is a sparse matrix. Give each person's top candidates as two dense ones: "
            "their scores, and `items`."
        )
    values = _matrix(given, "scores")
    excluded = np.ma.getmask(given) | (values == _FILTERED)
    if codes is not None:
        if codes.shape != values.shape:
            raise InputError(f"`items` has the shape {codes.shape}, and `scores` {values.shape}.")
        excluded |= codes < 0
    if excluded.any():
        values = np.where(excluded, -np.inf, values)
    _refuse_rows(
        ~(values < np.inf),
        "`scores` has a missing or infinite value in row {}. Fill it in, or give -inf to exclude "
        "the item.",
    )
    if are_fits and ((values < 0) & (values > -np.inf)).any():
        raise InputError(
            "`scores` has negative values, which are no fits. Use FairRanker(scores='logits')."
        )
    if codes is None:
        return Scores(values, None, values.shape[1], are_fits)
    return Scores(values, np.where(codes < 0, known, codes), known + 1, are_fits)


def read_features(given: ArrayLike, people: int, fitted: Columns | None = None) -> Floats:
    """A frame's columns are matched by name to those of `fit`."""
    names = column_names(given)
    if fitted and fitted.names and names not in (None, fitted.names):
        if missing := [name for name in fitted.names if name not in names]:
            raise InputError(f"`features` lacks columns that `fit` had: {some(missing)}.")
        if twice := [name for name in fitted.names if (names + fitted.names).count(name) > 2]:
            raise InputError(f"`features` has two columns named '{twice[0]}'. Rename one.")
        given = np.asarray(given)[:, [names.index(name) for name in fitted.names]]
    values = _matrix(given, "features")
    _refuse_rows(
        np.ma.getmask(given) | ~np.isfinite(values),
        "`features` has a missing or infinite value in row {}. Fill it in.",
    )
    if len(values) != people:
        raise InputError(f"`features` has {len(values):,} rows, and `scores` has {people:,}.")
    if fitted and values.shape[1] != fitted.count:
        raise InputError(f"`features` has {values.shape[1]} columns, and `fit` had {fitted.count}.")
    return values


def read_group(group: ArrayLike, people: int) -> Grouping:
    column = as_column(group, "group", "`group`")
    if len(column) != people:
        raise InputError(
            f"`group` needs one label for each of {people:,} rows, not {len(column):,}."
        )
    labels = read_group_labels(Table("FairRanker", column.to_frame()), "group")
    return Grouping(("group",), tuple((name,) for name in labels.names), labels.codes)


def _matrix(given: ArrayLike, name: str) -> Floats:
    wanted = f"`{name}` must be a matrix of numbers with one row a person"
    try:
        values = np.asarray(given)
        if values.dtype != np.float32:  # which is kept, to spare a large matrix its copy
            values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted}: {error}.") from None
    if values.ndim != 2 or not values.size:
        raise InputError(f"{wanted}, and its shape is {values.shape}.")
    return values


def _refuse_rows(bad: Mask, message: str) -> None:
    if bad.any():
        raise InputError(message.format(bad.any(axis=1).argmax()))
