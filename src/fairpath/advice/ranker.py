"""The fair rule, for the scores of any recommender."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from fairpath.core.arrays import Floats
from fairpath.core.gaps import SHOWN
from fairpath.core.groups import LARGE_GROUP, Grouping
from fairpath.core.head import softmax
from fairpath.core.reranking.leaning import fit_leaning
from fairpath.core.reranking.lifts import Lifts, Terms, fit_lifts
from fairpath.core.reranking.shortlist import CANDIDATES, FIT_FLOOR, Shortlist, best_fits
from fairpath.core.svd import principal_axes
from fairpath.core.threads import repeatable
from fairpath.errors import InputError
from fairpath.tables.arrays import as_column, check_indexes
from fairpath.tables.groups import read_group_labels
from fairpath.tables.labels import some
from fairpath.tables.table import Table

_MOST_DIMENSIONS = 100  # of the scores, from which leanings are read
_SMALLEST_FIT = 1e-4  # of a person's best; a logarithm would make smaller ones loom large


@dataclass(frozen=True, eq=False)
class _Fitted:
    lifts: Lifts
    items: int
    names: list[str] | None  # of the columns, if the scores came as a frame
    features: int | None  # how many were given; None if leanings are read from the scores
    axes: Floats | None  # (items, dimensions) that reduce the scores of many items


class FairRanker:
    """Balances the top 3 of anyone's scores across groups, by lifting items and hiding none.

    Each person's best item stays first. Only `fit` needs people's groups.

    Args:
        scores: `fits` for scores of 0 or more whose ratios mean something, such as probabilities.
            `logits` for scores of any sign, which a softmax turns into fits.
        fit_floor: A lifted item has at least this share of the person's third-best fit.
    """

    def __init__(
        self, *, scores: Literal["fits", "logits"] = "fits", fit_floor: float = FIT_FLOOR
    ) -> None:
        if scores not in ("fits", "logits"):
            raise InputError(f"`scores` must be 'fits' or 'logits', not {scores!r}.")
        if not 0 <= fit_floor <= 1:
            raise InputError(f"`fit_floor` must be from 0 to 1, not {fit_floor}.")
        self.scores, self.fit_floor = scores, fit_floor
        self._fitted: _Fitted | None = None

    def fit(self, scores: ArrayLike, group: ArrayLike, features: ArrayLike | None = None) -> Self:
        """Learn the lifts from people whose groups are known.

        Args:
            scores: One row a person and one column an item; higher is better.
            group: Each person's group. Groups of under 100, and people without one, are not
                balanced.
            features: Numbers that describe each person, from which to infer how they lean towards
                each group. By default the scores themselves serve.
        """
        fits = self._as_fits(scores)
        check_indexes({"`scores`": scores, "`group`": group, "`features`": features})
        grouping = _large_groups(group, len(fits))
        known = np.flatnonzero(grouping.codes >= 0)
        groupings, items = [grouping.take(known)], fits.shape[1]
        with repeatable():
            axes = None
            if features is None and items > _MOST_DIMENSIONS:
                axes = principal_axes(_profiles(fits), _MOST_DIMENSIONS, seed=0)
            vectors = _vectors(fits, features, axes)
            leaning = fit_leaning(vectors[known], groupings)
            shortlist = _shortlist(fits[known], CANDIDATES)
            lifts = fit_lifts(shortlist, leaning, groupings, items, Terms(fit_floor=self.fit_floor))
        feature_count = None if features is None else vectors.shape[1]
        self._fitted = _Fitted(lifts, items, _column_names(scores), feature_count, axes)
        return self

    def rank(
        self, scores: ArrayLike, features: ArrayLike | None = None, *, k: int = SHOWN
    ) -> NDArray[np.integer]:
        """Each person's `k` items, best first, as column numbers of `scores`.

        Args:
            scores: As for `fit`, with the same columns, for any people.
            features: As for `fit`, if it was given them.
            k: The length of each list. Places after the third go by score.
        """
        fitted = self._fitted
        if fitted is None:
            raise InputError("Call `fit` before `rank`.")
        if k < 1:
            raise InputError(f"`k` must be at least 1, not {k}.")
        fits = self._as_fits(scores)
        if fits.shape[1] != fitted.items:
            raise InputError(f"`scores` has {fits.shape[1]} columns, and `fit` had {fitted.items}.")
        if fitted.names and _column_names(scores) not in (None, fitted.names):
            raise InputError(
                f"`scores` needs the columns of `fit`, in order: {some(fitted.names)}."
            )
        check_indexes({"`scores`": scores, "`features`": features})
        vectors = _vectors(fits, features, fitted.axes)
        if fitted.features != (None if features is None else vectors.shape[1]):
            raise InputError(
                "Give `rank` the same columns of `features` as `fit`, or none to both."
            )
        shortlist = _shortlist(fits, max(k, CANDIDATES))
        order = fitted.lifts.order(shortlist, vectors, min(k, fitted.items))
        return np.take_along_axis(shortlist.majors, order, axis=1)

    def lists(
        self, scores: ArrayLike, features: ArrayLike | None = None, *, k: int = SHOWN
    ) -> pl.DataFrame:
        """`rank` as a table of `id, rank, major`, which `audit_lists` reads.

        Ids are a pandas index, or else row numbers from 0. Majors are a frame's column names, or
        else column numbers.

        Args:
            scores: As for `rank`.
            features: As for `rank`.
            k: As for `rank`.
        """
        ranked = self.rank(scores, features, k=k)
        people, length = ranked.shape
        index = getattr(scores, "index", None)
        ids = np.arange(people) if index is None or callable(index) else index
        names = _column_names(scores)
        majors = ranked.ravel() if names is None else pl.Series(names).gather(ranked.ravel())
        return pl.DataFrame(
            {
                "id": as_column(ids, "id", "The index").gather(np.arange(people).repeat(length)),
                "rank": np.tile(np.arange(1, length + 1), people),
                "major": majors,
            }
        )

    def _as_fits(self, scores: ArrayLike) -> Floats:
        """Scaled to sum to 1, so that no person's scores weigh more than another's."""
        values = _matrix(scores, "scores")
        if self.scores == "logits":
            return softmax(values)
        if (values < 0).any():
            raise InputError(
                "`scores` has negative values, which are no fits. Use FairRanker(scores='logits')."
            )
        totals = values.sum(axis=1, keepdims=True)
        return np.abs(values) / np.where(totals > 0, totals, 1)  # −0.0 would sort first


def _column_names(scores: object) -> list[str] | None:
    columns = getattr(scores, "columns", None)
    return None if columns is None else [str(column) for column in columns]


def _matrix(given: ArrayLike, name: str) -> Floats:
    wanted = f"`{name}` must be a matrix of numbers with one row a person"
    try:
        values = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted}: {error}.") from None
    if values.ndim != 2 or not values.size:
        raise InputError(f"{wanted}, and its shape is {values.shape}.")
    if len(bad := np.flatnonzero(~np.isfinite(values).all(axis=1))):
        raise InputError(f"`{name}` has a missing or infinite value in row {bad[0]}. Fill it in.")
    return values


def _large_groups(group: ArrayLike, people: int) -> Grouping:
    column = as_column(group, "group", "`group`")
    if len(column) != people:
        raise InputError(
            f"`group` needs one label for each of {people:,} rows, not {len(column):,}."
        )
    labels = read_group_labels(Table("FairRanker", column.to_frame()), "group")
    everyone = Grouping(("group",), tuple((name,) for name in labels.names), labels.codes)
    large = everyone.at_least(LARGE_GROUP)
    if len(large.labels) < 2:
        raise InputError(f"`group` needs two groups of at least {LARGE_GROUP} people.")
    return large


def _shortlist(fits: Floats, depth: int) -> Shortlist:
    return best_fits(np.ascontiguousarray(fits, dtype=np.float32), depth)


def _profiles(fits: Floats) -> Floats:
    """Centred log fits. For a softmax model these are linear in whatever it read of the person."""
    best = fits.max(axis=1, keepdims=True)
    logs = np.log((fits / np.where(best > 0, best, 1)).clip(min=_SMALLEST_FIT))
    return logs - logs.mean(axis=1, keepdims=True)


def _vectors(fits: Floats, features: ArrayLike | None, axes: Floats | None) -> Floats:
    if features is None:
        return _profiles(fits) if axes is None else _profiles(fits) @ axes
    vectors = _matrix(features, "features")
    if len(vectors) != len(fits):
        raise InputError(f"`features` has {len(vectors):,} rows, and `scores` has {len(fits):,}.")
    return vectors
