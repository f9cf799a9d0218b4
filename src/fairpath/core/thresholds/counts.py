"""People by group, score and true outcome, and what any threshold does to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.criteria import NO, RATES, YES, Cell, Cells
from fairpath.core.threads import side_by_side

_WORTH_THREADS = 100_000  # rows
_EVEN_STEPS = 2_000  # among the scores that are tried as thresholds
_END_STEP = 1.005  # towards either end, where a rare decision needs finer steps


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Numbers of people, by group on the first axis. A rate of nobody is NaN."""

    positives: Floats
    negatives: Floats
    true_positives: Floats
    false_positives: Floats

    @property
    def people(self) -> Floats:
        return self.positives + self.negatives

    @property
    def selected(self) -> Floats:
        return self.true_positives + self.false_positives

    def take(self, groups: Ints | Mask | slice) -> Outcomes:
        return Outcomes(*(people[groups] for people in vars(self).values()))

    def pooled(self) -> Outcomes:
        """Everyone as one group."""
        return Outcomes(*(people.sum(axis=0, keepdims=True) for people in vars(self).values()))

    def base(self, rate: str) -> Floats:
        """The people whom a rate is a share of."""
        return self._people_in(RATES[rate].base.cells)

    def rate(self, name: str) -> Floats:
        base = self.base(name)
        return self._people_in(RATES[name].cells) / np.where(base > 0, base, np.nan)

    def _people_in(self, cells: Cells) -> Floats:
        sides = (
            (YES, self.positives, self.true_positives),
            (NO, self.negatives, self.false_positives),
        )
        parts = []
        for truth, everyone, selected in sides:
            if Cell(YES, truth) in cells:
                parts.append(everyone if Cell(NO, truth) in cells else selected)
            elif Cell(NO, truth) in cells:
                parts.append(everyone - selected)
        return sum(parts[1:], parts[0])


@dataclass(frozen=True, eq=False)
class _Sorted:
    """One group's people of one outcome."""

    scores: Floats  # rising
    below: Floats | None  # (scores + 1,) the weight before each position; None if all weigh 1

    def reaching(self, thresholds: Floats) -> Floats:
        passed_over = np.searchsorted(self.scores, thresholds)
        if self.below is None:
            return (len(self.scores) - passed_over).astype(float)
        reached: Floats = self.below[-1] - self.below[passed_over]
        return reached


@dataclass(frozen=True, eq=False)
class ScoreCounts:
    """Rows that each stand for one person or many. A score may occur in several rows."""

    group: Ints  # (rows,), from 0 to groups - 1
    score: Floats  # (rows,), finite
    positive: Mask  # (rows,) the true outcome
    weight: Floats | None  # (rows,); None if each row is one person
    groups: int

    @classmethod
    def of(
        cls, group: ArrayLike, score: ArrayLike, truth: ArrayLike, weight: ArrayLike | None = None
    ) -> ScoreCounts:
        codes = np.asarray(group)
        weights = None if weight is None else np.asarray(weight, dtype=float)
        scores, positive = np.asarray(score, dtype=float), np.asarray(truth, dtype=bool)
        return cls(codes, scores, positive, weights, int(codes.max()) + 1)

    def take(self, rows: Ints | Mask) -> ScoreCounts:
        weight = None if self.weight is None else self.weight[rows]
        return ScoreCounts(
            self.group[rows], self.score[rows], self.positive[rows], weight, self.groups
        )

    def joined(self, other: ScoreCounts) -> ScoreCounts:
        columns = (
            [
                at.group,
                at.score,
                at.positive,
                np.ones(len(at.score)) if at.weight is None else at.weight,
            ]
            for at in (self, other)
        )
        group, score, positive, weight = map(np.concatenate, zip(*columns, strict=True))
        return ScoreCounts(group, score, positive, weight, self.groups)

    def by_group(self, shares: Floats | Mask) -> Floats:
        """How many people that makes, given a share of each row."""
        people = shares if self.weight is None else shares * self.weight
        return np.bincount(self.group, people, self.groups).astype(float)

    def outcomes(self, chances: Floats | Mask) -> Outcomes:
        """What is expected, given each row's chance of being selected."""
        sides = self.positive, ~self.positive
        return Outcomes(*map(self.by_group, (*sides, *(side * chances for side in sides))))

    def at(self, thresholds: Floats, groups: Iterable[int] | None = None) -> Outcomes:
        """Totals are (groups, 1), and the selected (groups, thresholds)."""
        cuts = np.append(-np.inf, thresholds)
        groups = range(self.groups) if groups is None else groups
        reached = np.array([[side.reaching(cuts) for side in self._sides[at]] for at in groups])
        negatives, positives = reached.swapaxes(0, 1)
        return Outcomes(positives[:, :1], negatives[:, :1], positives[:, 1:], negatives[:, 1:])

    def candidates(self, groups: Iterable[int] | None = None) -> Floats:
        """Falling thresholds, from one that selects nobody to one that selects everyone.

        They are the scores themselves: all of them, or a few thousand where there are more.
        """
        groups = range(self.groups) if groups is None else groups
        scores = [_thinned(side.scores) for at in groups for side in self._sides[at]]
        distinct = np.unique_counts(np.concatenate(scores)).values  # sorts, which beats hashing
        return np.append(np.inf, (distinct if len(scores) == 2 else _thinned(distinct))[::-1])

    def next_below(self, values: Floats, groups: Iterable[int] | None = None) -> Floats:
        """The highest score under each value, or −∞."""
        found = np.full(len(values), -np.inf)
        for scores in self._scores_of(groups):
            at = np.searchsorted(scores, values)
            np.maximum(found, scores[at - 1], out=found, where=at > 0)
        return found

    def next_above(self, values: Floats) -> Floats:
        """Anyone's lowest score over each value, or ∞."""
        found = np.full(len(values), np.inf)
        for scores in self._scores_of(None):
            at = np.searchsorted(scores, values, side="right")
            np.minimum(found, scores.take(at, mode="clip"), out=found, where=at < len(scores))
        return found

    def _scores_of(self, groups: Iterable[int] | None) -> list[Floats]:
        groups = range(self.groups) if groups is None else groups
        return [side.scores for at in groups for side in self._sides[at] if len(side.scores)]

    @cached_property
    def _sides(self) -> list[tuple[_Sorted, _Sorted]]:
        """Each group's negatives and positives."""
        cells = self.group.astype(np.min_scalar_type(2 * self.groups)) * 2 + self.positive
        order = np.argsort(cells, kind="stable")  # a radix sort, for so small a type
        ends = np.searchsorted(
            cells, np.arange(1, 2 * self.groups, dtype=cells.dtype), sorter=order
        )

        def sort(rows: Ints) -> _Sorted:
            scores = self.score.take(rows)
            if self.weight is None:  # then the values alone will do, which sort far faster
                scores.sort()
                return _Sorted(scores, None)
            rising = np.argsort(scores)
            return _Sorted(scores[rising], np.append(0, self.weight[rows[rising]].cumsum()))

        each = map if len(cells) < _WORTH_THREADS else side_by_side
        sides = list(each(sort, np.split(order, ends)))
        return list(zip(sides[::2], sides[1::2], strict=True))


def _thinned(rising: Floats) -> Floats:
    count = len(rising)
    if count <= 2 * _EVEN_STEPS:
        return rising
    step = count / _EVEN_STEPS
    near_end = (_END_STEP ** np.arange(np.log(step / (_END_STEP - 1)) / np.log(_END_STEP))).astype(
        int
    )
    even = (np.arange(_EVEN_STEPS) * step).astype(int)
    return rising[np.unique_counts(np.concatenate([even, near_end - 1, count - near_end])).values]
