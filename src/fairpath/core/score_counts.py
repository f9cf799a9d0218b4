"""People counted by group, score and true outcome, and what each threshold would select."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fairpath.core.arrays import Floats, Ints
from fairpath.core.threads import side_by_side

_WORTH_THREADS = 100_000  # rows


@dataclass(frozen=True, eq=False)
class Ladder:
    """Thresholds from the strictest, which selects nobody, to one that selects everyone."""

    thresholds: Floats  # (steps,), from inf down to -inf
    positives: Floats  # (steps,) people selected whose outcome is positive
    negatives: Floats  # (steps,)
    scores: Floats  # (steps - 1,), the score that each further step lets in

    @property
    def gain(self) -> Floats:
        """How many more decisions are right than if nobody were selected."""
        return self.positives - self.negatives


@dataclass(frozen=True, eq=False)
class ScoreCounts:
    """Rows that each stand for one person or many. A score may occur in several rows."""

    group: Ints  # (rows,), from 0 to groups - 1
    score: Floats  # (rows,), finite
    positives: Floats  # (rows,) people whose true outcome is positive
    negatives: Floats  # (rows,)
    groups: int

    @classmethod
    def of(
        cls, group: ArrayLike, score: ArrayLike, truth: ArrayLike, weight: ArrayLike = 1.0
    ) -> ScoreCounts:
        """From group codes, scores, outcomes of 0 or 1, and how many people each row stands for."""
        codes, people = np.asarray(group, dtype=np.int64), np.asarray(weight, dtype=float)
        positives = np.asarray(truth, dtype=float) * people
        scores = np.asarray(score, dtype=float)
        return cls(codes, scores, positives, people - positives, int(codes.max()) + 1)

    def by_group(self, values: Floats) -> Floats:
        return np.bincount(self.group, values, self.groups).astype(float)

    @cached_property
    def ladders(self) -> list[Ladder]:
        """One for each group."""

        def of_group(group: int) -> Ladder:
            rows = np.flatnonzero(self.group == group)
            return _ladder(self.score[rows], self.positives[rows], self.negatives[rows])

        if len(self.score) < _WORTH_THREADS:
            return [of_group(group) for group in range(self.groups)]
        return list(side_by_side(of_group, range(self.groups)))

    @cached_property
    def shared_ladder(self) -> Ladder:
        """For everyone together."""
        return _ladder(self.score, self.positives, self.negatives)

    @property
    def best_threshold(self) -> float:
        """The most accurate single threshold."""
        return float(self.shared_ladder.thresholds[self.shared_ladder.gain.argmax()])

    def at(self, thresholds: Floats, people: Floats) -> Floats:
        """(groups, thresholds): how many of `people` each descending threshold selects."""
        first = np.searchsorted(-thresholds, -self.score)
        width = len(thresholds) + 1  # the last column is for people whom none selects
        joining = np.bincount(self.group * width + first, people, self.groups * width)
        return joining.reshape(self.groups, width).cumsum(axis=1, dtype=float)[:, :-1]


def _ladder(score: Floats, positives: Floats, negatives: Floats) -> Ladder:
    if not len(score):
        return Ladder(np.array([np.inf]), np.zeros(1), np.zeros(1), score)
    order = np.argsort(-score)
    score = score[order]
    above, below, halves = score[:-1], score[1:], score / 2
    # Halfway suits new scores best. Neighbouring floats have no halfway.
    thresholds = np.concatenate([[np.inf], halves[:-1] + halves[1:], [-np.inf]])
    np.copyto(thresholds[1:-1], above, where=thresholds[1:-1] <= below)
    splits_no_tie = np.concatenate([[True], above != below, [True]])
    return Ladder(
        thresholds=thresholds[splits_no_tie],
        positives=_running_total(positives[order])[splits_no_tie],
        negatives=_running_total(negatives[order])[splits_no_tie],
        scores=score[splits_no_tie[1:]],
    )


def _running_total(people: Floats) -> Floats:
    """From 0, before anyone is counted."""
    total = np.zeros(len(people) + 1)
    np.cumsum(people, out=total[1:])
    return total
