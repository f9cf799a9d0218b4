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


@dataclass(frozen=True, eq=False)
class Candidates:
    ids: pl.Series  # row after row; null for an empty place
    shape: tuple[int, ...]

    def distinct(self) -> pl.Series:
        return self.ids.unique().drop_nulls().sort()

    def codes(self, known: pl.Series) -> Ints:
        """Positions in the sorted `known`. The next stands for any new item, and -1 for none."""
        distinct = self.distinct()
        if not len(distinct) or not len(known):
            return np.full(self.shape, -1)
        if distinct.dtype.is_numeric() != known.dtype.is_numeric():
            raise InputError(f"`items` holds {distinct.dtype} ids, and `fit` had {known.dtype}.")
        numbers = pl.int_range(len(distinct), dtype=pl.Int32, eager=True)
        numbered = self.ids.replace_strict(distinct, numbers, default=-1, return_dtype=pl.Int32)
        own = numbered.to_numpy().reshape(self.shape)
        in_order = np.sort(own, axis=1)
        _refuse_rows(
            (in_order[:, 1:] == in_order[:, :-1]) & (in_order[:, 1:] >= 0),
            "`items` has the same item twice in row {}. Keep one.",
        )
        nearest = known.search_sorted(distinct.cast(known.dtype, strict=False))
        nearest = nearest.clip(upper_bound=len(known) - 1)
        found = known.gather(nearest).eq_missing(distinct).to_numpy()
        positions = np.where(found, nearest.to_numpy(), len(known))
        return np.append(positions, -1).astype(np.int32)[own]


def column_names(matrix: object) -> list[str] | None:
    columns = getattr(matrix, "columns", None)
    return None if columns is None else [str(column) for column in columns]


def read_candidates(items: ArrayLike) -> Candidates:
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
    if not ids.dtype.is_numeric():
        ids = ids.cast(pl.String).replace("-1", None)
    elif not ids.dtype.is_unsigned_integer():
        ids = ids.replace(-1, None)
    return Candidates(ids, array.shape)


def read_scores(given: ArrayLike, codes: Ints | None, known: int, *, are_fits: bool) -> Scores:
    """`codes` are those of the top candidates, among `known` items."""
    if sparse.issparse(given):
        raise InputError(
            "`scores` is a sparse matrix. Give each person's top candidates as two dense ones: "
            "their scores, and `items`."
        )
    values, masked = _matrix(given, "scores")
    excluded = masked | (values <= _FILTERED)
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
    values, masked = _matrix(given, "features")
    _refuse_rows(
        masked | ~np.isfinite(values),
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


def _matrix(given: ArrayLike, name: str) -> tuple[Floats, Mask | np.bool_]:
    """The numbers, and which of them are masked."""
    wanted = f"`{name}` must be a matrix of numbers with one row a person"
    try:
        if isinstance(given, list | tuple):  # its rows may be masked arrays
            given = np.ma.asarray(given)
        values = np.asarray(given)
        if values.dtype != np.float32:  # which is kept, to spare a large matrix its copy
            values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted}: {error}.") from None
    if values.ndim != 2 or not values.size:
        raise InputError(f"{wanted}, and its shape is {values.shape}.")
    return values, np.ma.getmask(given)


def _refuse_rows(bad: Mask, message: str) -> None:
    if bad.any():
        raise InputError(message.format(bad.any(axis=1).argmax()))
