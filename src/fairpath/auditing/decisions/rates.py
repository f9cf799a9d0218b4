"""Each group's confusion matrix, its rates, and bounds on how two groups' rates compare."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fairpath.auditing.decisions.counting import Counts
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.intervals import Z95, Estimate, Measure, Undefined, least_differences, wilson

NO, YES, MISSING = _ANSWERS = range(3)
_CELLS = len(_ANSWERS) ** 2


class Cell(NamedTuple):
    decision: int
    truth: int


TP, FP, FN, TN = Cell(YES, YES), Cell(YES, NO), Cell(NO, YES), Cell(NO, NO)
SELECTED = [Cell(YES, truth) for truth in _ANSWERS]
REJECTED = [Cell(NO, truth) for truth in _ANSWERS]
UNDECIDED = [Cell(MISSING, truth) for truth in _ANSWERS]


@dataclass(frozen=True)
class Definition:
    """A rate is `part` over `part` and `rest`."""

    part: list[Cell]
    rest: list[Cell]
    nobody: str  # completes the reason why the rate is undefined

    @property
    def why_undefined(self) -> str:
        return f"nobody in this group {self.nobody}"


RATES = {
    "selection_rate": Definition(SELECTED, REJECTED, "has a decision"),
    "true_positive_rate": Definition([TP], [FN], "is truly positive"),
    "false_negative_rate": Definition([FN], [TP], "is truly positive"),
    "false_positive_rate": Definition([FP], [TN], "is truly negative"),
    "true_negative_rate": Definition([TN], [FP], "is truly negative"),
    "precision": Definition([TP], [FP], "with a known outcome was selected"),
    "negative_predictive_value": Definition([TN], [FN], "with a known outcome was rejected"),
    "accuracy": Definition([TP, TN], [FP, FN], "has a known outcome"),
    "base_rate": Definition([TP, FN], [FP, TN], "has a known outcome"),
}


def smoothed(shares: Floats, sizes: Floats) -> Floats:
    """With half a person added to each outcome."""
    return (shares * sizes + 0.5) / (sizes + 1)


@dataclass(frozen=True, eq=False)
class Rates:
    shares: Floats  # (groups,) NaN where undefined
    sizes: Floats  # (groups,) the effective number of people behind each share

    @property
    def defined(self) -> Mask:
        return self.sizes > 0

    def take(self, groups: Ints) -> Rates:
        return Rates(self.shares[groups], self.sizes[groups])

    def measures(self, reason: str) -> list[Measure]:
        low, high = wilson(self.shares, np.where(self.defined, self.sizes, np.nan))
        rows = zip(
            self.defined.tolist(), self.shares.tolist(), low.tolist(), high.tolist(), strict=True
        )
        return [Estimate(*figures) if defined else Undefined(reason) for defined, *figures in rows]

    def least_differences(self, z: float = Z95) -> Floats:
        return least_differences(self.shares, self.sizes, z)

    def least_ratios(self, z: float = Z95) -> Floats:
        """[a, b] is a lower bound on a's rate over b's, by Newcombe's method.

        One over [b, a] is the upper bound.
        """
        low, high = wilson(self.shares, self.sizes, z)
        first = (low * (2 * self.shares - low))[:, None]
        both = self.shares[:, None] * self.shares
        below = both + np.sqrt(np.maximum(both**2 - first * high * (2 * self.shares - high), 0))
        return np.divide(first, below, out=np.zeros_like(below), where=below > 0)


@dataclass(frozen=True, eq=False)
class Tally:
    people: Floats  # (groups, 3, 3) by cell
    weight: Floats
    squares: Floats

    def people_in(self, cells: list[Cell]) -> Floats:
        return _total(self.people, cells)

    def weight_in(self, cells: list[Cell]) -> Floats:
        return _total(self.weight, cells)

    def rates(self, name: str) -> Rates:
        return self._every_rate[name]

    @cached_property
    def _every_rate(self) -> dict[str, Rates]:
        return {name: self._rates(rate) for name, rate in RATES.items()}

    def _rates(self, rate: Definition) -> Rates:
        """Sizes are Kish's (Σw)² / Σw²: the number of people, unless there are sampling weights."""
        whole = self.weight_in(rate.part + rate.rest)
        squares = _total(self.squares, rate.part + rate.rest)
        with np.errstate(invalid="ignore"):
            return Rates(self.weight_in(rate.part) / whole, np.nan_to_num(whole**2 / squares))


def tally(counts: Counts, groups: Ints, group_count: int, decided: Ints, actual: Ints) -> Tally:
    """Rows whose group is -1 are left out. `decided` and `actual` are 1, 0, or -1 for missing."""
    rows = groups >= 0
    shape = (group_count, len(_ANSWERS), len(_ANSWERS))
    answers = [np.where(column < 0, MISSING, column)[rows] for column in (decided, actual)]
    cells = np.ravel_multi_index([groups[rows], *answers], shape)

    def summed(values: Floats) -> Floats:
        totals = np.bincount(cells, values[rows], group_count * _CELLS)
        return totals.astype(np.float64).reshape(shape)

    return Tally(summed(counts.people), summed(counts.weight), summed(counts.squares))


def _total(values: Floats, cells: list[Cell]) -> Floats:
    decisions, truths = zip(*cells, strict=True)
    return values[:, decisions, truths].sum(axis=1)
