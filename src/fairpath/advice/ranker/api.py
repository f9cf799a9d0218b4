"""Balancing the lists of any recommender."""

import warnings
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from fairpath.advice.ranker.input import (
    Candidates,
    Columns,
    column_names,
    read_candidates,
    read_features,
    read_group,
    read_scores,
)
from fairpath.advice.ranker.summary import ENOUGH_CLOSED, RankerSummary
from fairpath.core.arrays import Floats, Ints
from fairpath.core.gaps import SHOWN
from fairpath.core.groups import LARGE_GROUP, Grouping
from fairpath.core.reranking.balance import (
    Balance,
    beyond_chance,
    cross_validate,
    listed_items,
    widest_gap,
)
from fairpath.core.reranking.lifts import Terms
from fairpath.core.reranking.reranker import Reranker, fit_reranker, rank
from fairpath.core.reranking.scores import Scores
from fairpath.core.reranking.shortlist import FIT_FLOOR
from fairpath.core.threads import repeatable
from fairpath.errors import InputError
from fairpath.tables.arrays import as_column, check_indexes
from fairpath.tables.labels import some

_LEAST_REACH = 100  # of a person's best items, from which one may be lifted
_REACH_A_PLACE = 20


@dataclass(frozen=True, eq=False)
class _Fitted:
    reranker: Reranker | None  # None if lists are left alone
    summary: RankerSummary
    scores: Columns
    features: Columns | None
    items: pl.Series | None  # the distinct ids, if scores came as top candidates


class FairRanker:
    """Balances what groups of people see in anyone's lists, by lifting items and hiding none.

    It does not balance the exposure of groups of items. Only `fit` needs people's groups.

    Args:
        scores: `fits` for scores of 0 or more whose ratios mean something, such as probabilities.
            `logits` for scores of any sign, whose exponentials are the fits.
        fit_floor: A lifted item has at least this share of the fit that held the last place.
        keep: How many of each person's best items stay in place.
        places: The length of the list that is balanced.
    """

    def __init__(
        self,
        *,
        scores: Literal["fits", "logits"] = "fits",
        fit_floor: float = FIT_FLOOR,
        keep: int = 1,
        places: int = SHOWN,
    ) -> None:
        if scores not in ("fits", "logits"):
            raise InputError(f"`scores` must be 'fits' or 'logits', not {scores!r}.")
        if not 0 <= fit_floor <= 1:
            raise InputError(f"`fit_floor` must be from 0 to 1, not {fit_floor}.")
        _check_count("keep", keep, least=0)
        _check_count("places", places, least=1)
        if keep >= places:
            raise InputError(
                f"`keep` is {keep} and `places` is {places}, which leaves no place to balance. "
                "Keep fewer, or give more places."
            )
        self.scores, self.fit_floor, self.keep, self.places = scores, fit_floor, keep, places
        self._fitted: _Fitted | None = None

    @property
    def summary(self) -> RankerSummary:
        """What `fit` achieved, measured on held-out people."""
        return self._require_fit("summary").summary

    def fit(
        self,
        scores: ArrayLike,
        group: ArrayLike,
        features: ArrayLike | None = None,
        *,
        items: ArrayLike | None = None,
    ) -> Self:
        """Learn the lifts from people whose groups are known.

        Lists are left alone if their gap is within chance, or if lifts would not narrow it. A
        warning says if less than two thirds of the gap beyond chance is closed.

        Args:
            scores: One row a person and one column an item; higher is better. An item that is
                masked or `-inf` is excluded for that person.
            group: Each person's group. Groups of under 100, and people without one, are not
                balanced.
            features: Numbers that describe each person, from which to infer how they lean towards
                each group. By default the scores themselves serve.
            items: If `scores` holds only each person's top candidates, their ids, in the same
                shape. -1 or a missing value is an empty place.
        """
        candidates = None if items is None else read_candidates(items)
        known = None if candidates is None else candidates.distinct()
        read = self._read(scores, candidates, known)
        check_indexes(
            {"`scores`": scores, "`group`": group, "`features`": features, "`items`": items}
        )
        vectors = None if features is None else read_features(features, len(read))
        with repeatable():
            reranker, summary = self._balance(read, vectors, read_group(group, len(read)))
        self._fitted = _Fitted(
            reranker,
            summary,
            Columns(read.values.shape[1], column_names(scores) if items is None else None),
            None if vectors is None else Columns(vectors.shape[1], column_names(features)),
            known,
        )
        if not summary.within_chance and summary.closed < ENOUGH_CLOSED:
            warnings.warn(
                f"FairRanker closes less than two thirds of the gap. {summary} Fit on more people, "
                "give more candidates or `features`, or lower `keep` or `fit_floor`.",
                stacklevel=2,
            )
        return self

    def rank(
        self,
        scores: ArrayLike,
        features: ArrayLike | None = None,
        *,
        k: int | None = None,
        items: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Each person's `k` items, best first, as column numbers of `scores` or ids from `items`.

        The list of someone with fewer than `k` items left ends in -1, or in None if ids are text.

        Args:
            scores: As for `fit`, with the same columns, for any people.
            features: As for `fit`, if it was given them. A frame's columns are matched by name.
            k: The length of each list, by default `places`. Later places go by score.
            items: As for `fit`, if it was given them. An item that `fit` never saw is not lifted.
        """
        columns, ids = self._rank(scores, features, k, items)
        if ids is None:
            return columns
        ids = ids.cast(pl.Int64) if ids.dtype.is_unsigned_integer() and ids.has_nulls() else ids
        padded = ids.fill_null(-1) if ids.dtype.is_numeric() else ids
        return padded.to_numpy(writable=True).reshape(columns.shape)

    def lists(
        self,
        scores: ArrayLike,
        features: ArrayLike | None = None,
        *,
        k: int | None = None,
        items: ArrayLike | None = None,
    ) -> pl.DataFrame:
        """`rank` as a table of `id, rank, major`, which `audit_lists` reads.

        Ids are a pandas index, or else row numbers from 0. Majors are the ids of `items`, a frame's
        column names, or else column numbers. An empty place has no row.

        Args:
            scores: As for `rank`.
            features: As for `rank`.
            k: As for `rank`.
            items: As for `rank`.
        """
        columns, majors = self._rank(scores, features, k, items)
        people, length = columns.shape
        index = getattr(scores, "index", None)
        ids = np.arange(people) if index is None or callable(index) else index
        if majors is None:
            names = column_names(scores)
            majors = pl.Series(columns.ravel())
            majors = majors if names is None else pl.Series(names).gather(majors)
        return pl.DataFrame(
            {
                "id": as_column(ids, "id", "The index").gather(np.arange(people).repeat(length)),
                "rank": np.tile(np.arange(1, length + 1), people),
                "major": majors,
            }
        ).filter(columns.ravel() >= 0)

    def _balance(
        self, scores: Scores, features: Floats | None, everyone: Grouping
    ) -> tuple[Reranker | None, RankerSummary]:
        places = min(self.places, scores.values.shape[1])
        columns = rank(None, scores, None, places)
        # Shorter lists hold all that is left, so no lift could change them.
        codes = np.where(columns[:, -1] >= 0, everyone.codes, -1)
        grouping = replace(everyone, codes=codes).at_least(LARGE_GROUP)
        if len(grouping.labels) < 2:
            raise InputError(
                f"`group` needs two groups of at least {LARGE_GROUP} people who each have "
                f"{places} items to rank."
            )
        small = tuple(name for name in everyone.at_least(1).names if name not in grouping.names)
        by_score = listed_items(scores, columns)
        if len(people := np.flatnonzero(grouping.codes >= 0)) < len(scores):
            scores, grouping, by_score = (
                scores.take(people),
                grouping.take(people),
                by_score[people],
            )
            features = None if features is None else features[people]

        reach = max(_LEAST_REACH, _REACH_A_PLACE * places)
        terms = Terms(min(self.keep, places), places, self.fit_floor, reach)
        differs = beyond_chance(by_score, grouping)
        balance = cross_validate(scores, features, grouping, by_score, terms) if differs else None
        if balance and balance.closed > 0:
            reranker = fit_reranker(scores, features, grouping, terms)
        else:
            gap = widest_gap((by_score, grouping))
            reranker, balance = None, Balance(gap, gap, changed=0)
        return reranker, RankerSummary(
            people=len(scores),
            places=places,
            within_chance=not differs,
            left_alone=reranker is None,
            before=balance.before,
            after=balance.after,
            closed=balance.closed,
            changed=balance.changed,
            small_groups=small,
        )

    def _rank(
        self, scores: ArrayLike, features: ArrayLike | None, k: int | None, items: ArrayLike | None
    ) -> tuple[Ints, pl.Series | None]:
        """The lists as columns of `scores` and, for top candidates, as ids row after row."""
        fitted = self._require_fit("rank")
        k = self.places if k is None else k
        _check_count("k", k, least=1)
        for name, given, had in (
            ("features", features, fitted.features),
            ("items", items, fitted.items),
        ):
            if (given is None) != (had is None):
                raise InputError(f"Give `{name}` to both `fit` and `rank`, or to neither.")
        candidates = None if items is None else read_candidates(items)
        read = self._read(scores, candidates, fitted.items)
        width, names = read.values.shape[1], fitted.scores.names
        if width != fitted.scores.count:
            raise InputError(f"`scores` has {width} columns, and `fit` had {fitted.scores.count}.")
        if names and column_names(scores) not in (None, names):
            raise InputError(f"`scores` needs the columns of `fit`, in order: {some(names)}.")
        check_indexes({"`scores`": scores, "`features`": features, "`items`": items})
        vectors = None if features is None else read_features(features, len(read), fitted.features)
        columns = rank(fitted.reranker, read, vectors, k)
        if candidates is None:
            return columns, None
        cells = np.where(columns >= 0, np.arange(len(read))[:, None] * width + columns, -1)
        return columns, candidates.ids.gather(pl.Series(cells.ravel()).replace(-1, None))

    def _read(
        self,
        scores: ArrayLike,
        candidates: Candidates | None,
        known: pl.Series | None,
    ) -> Scores:
        are_fits = self.scores == "fits"
        if candidates is None or known is None:
            return read_scores(scores, None, 0, are_fits=are_fits)
        return read_scores(scores, candidates.codes(known), len(known), are_fits=are_fits)

    def _require_fit(self, wanted: str) -> _Fitted:
        if self._fitted is None:
            raise InputError(f"Call `fit` before `{wanted}`.")
        return self._fitted


def _check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"`{name}` must be at least {least}, and a whole number, not {value!r}.")
