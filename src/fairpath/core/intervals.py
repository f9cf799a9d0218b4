"""A figure with its 95% interval, or the reason that there is none."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from fairpath.core.arrays import Floats, Ints, Mask

Z95 = NormalDist().inv_cdf(0.975)
FALSE_ALARMS = 0.05  # how often a report on a fair system may find a disparity anywhere
_FEW_PEOPLE = 5


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    @property
    def unsigned(self) -> Estimate:
        """A difference, taken the way round that makes it positive."""
        return self if self.value >= 0 else Estimate(-self.value, -self.high, -self.low)

    def widened(self, z: float) -> Estimate:
        """A normal 95% interval, at `z` standard errors."""
        low, high = (self.value + (end - self.value) * z / Z95 for end in (self.low, self.high))
        return replace(self, low=low, high=high)


@dataclass(frozen=True)
class Undefined:
    reason: str
    value: None = None


Measure = Estimate | Undefined


def bonferroni_z(directions: int, false_alarms: float = FALSE_ALARMS) -> float:
    """The standard errors that a difference must reach, among this many one-sided tests."""
    return NormalDist().inv_cdf(1 - false_alarms / max(directions, 2))


def wilson(share: Floats, size: Floats, z: float = Z95) -> tuple[Floats, Floats]:
    """Wilson's score interval, which stays honest for few people and for shares near 0 or 1."""
    weight = z**2 / size
    centre = (share + weight / 2) / (1 + weight)
    reach = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)


def proportion(share: float, size: float, z: float = Z95) -> Estimate:
    low, high = wilson(np.asarray(share), np.asarray(size), z)
    return Estimate(share, float(low), float(high))


def share_of(marked: Mask) -> Measure:
    return (
        proportion(float(marked.mean()), len(marked))
        if len(marked)
        else Undefined("there is nobody to count")
    )


def bounded_mean(mean: float, variance: float, size: float) -> Estimate:
    """Wilson's interval for a mean of values from 0 to 1, at the sample size that gives the mean's
    `variance`.

    Values that do not vary say nothing about their spread, so they are taken to be as uncertain as
    `size` coin flips.
    """
    return proportion(
        mean, mean * (1 - mean) / variance if variance > 1e-15 and size >= 10 else size
    )


def mean_of(values: Floats, nobody: str) -> Measure:
    if not len(values):
        return Undefined(nobody)
    return bounded_mean(float(values.mean()), float(values.var()) / len(values), len(values))


def _least_differences(values: Floats, lows: Floats, highs: Floats) -> Floats:
    """[a, b] is a lower bound on a minus b, measured on different people (Zou and Donner, 2008).

    From two Wilson intervals, this is Newcombe's method.
    """
    return values[:, None] - values - np.hypot((values - lows)[:, None], highs - values)


def difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` minus `second`, measured on different people."""
    least = _least_differences(*np.array([(at.value, at.low, at.high) for at in (first, second)]).T)
    return Estimate(first.value - second.value, float(least[0, 1]), -float(least[1, 0]))


def paired_difference(changes: Floats, weight: Floats, squares: Floats) -> Estimate:
    """The change in a rate on the same people, whose own `changes` are -1, 0 or 1.

    Agresti and Min's (2005) interval, which adds half a person to each of the four pairs of
    answers, so that two models that never disagreed still might.
    """
    change = float(np.average(changes, weights=weight))
    usual_weight = squares.sum() / weight.sum()
    added = np.array([-1.0, 0.0, 0.0, 1.0])
    changes = np.append(changes, added)
    weight = np.append(weight, np.full(len(added), usual_weight / 2))
    squares = np.append(squares, np.full(len(added), usual_weight**2 / 2))
    centre = float(np.average(changes, weights=weight))
    reach = Z95 * float(np.sqrt(squares @ (changes - centre) ** 2) / weight.sum())
    low, high = max(centre - reach, -1.0), min(centre + reach, 1.0)
    return Estimate(change, min(low, change), max(high, change))


@dataclass(frozen=True, eq=False)
class Shares:
    """One rate in several groups, and bounds on how each two of them compare."""

    values: Floats  # (groups,) NaN where undefined
    sizes: Floats  # (groups,) the effective number of people behind each

    @property
    def defined(self) -> Mask:
        return self.sizes > 0

    def take(self, groups: Ints | Mask) -> Shares:
        return Shares(self.values[groups], self.sizes[groups])

    def complement(self) -> Shares:
        return Shares(1 - self.values, self.sizes)

    def smoothed(self) -> Shares:
        """With half a person added to each outcome."""
        return Shares((self.values * self.sizes + 0.5) / (self.sizes + 1), self.sizes + 1)

    def measures(self, why_undefined: str) -> list[Measure]:
        rows = zip(self.values.tolist(), *(end.tolist() for end in self._wilson(Z95)), strict=True)
        return [
            Estimate(*figures) if defined else Undefined(why_undefined)
            for defined, figures in zip(self.defined, rows, strict=True)
        ]

    def least_differences(self, z: float = Z95) -> Floats:
        """[a, b] is a lower bound on a's rate minus b's; NaN if either is undefined."""
        return _least_differences(self.values, *self._wilson(z))

    def confirmed_differences(self, z: float) -> Floats:
        """`least_differences`, where one that rests on a few people must pass Fisher's exact test.

        Wilson's interval is too narrow far out in its tails, as for one person out of one.
        """
        least = self.least_differences(z)
        a, b = np.nonzero(least > 0)
        doubtful = least[a, b] < _FEW_PEOPLE * (1 / self.sizes[a] + 1 / self.sizes[b])
        if doubtful.any():
            from scipy.stats import hypergeom  # slow to import

            a, b = a[doubtful], b[doubtful]
            yes, people = self._counts()
            p = hypergeom.sf(yes[a] - 1, people[a] + people[b], yes[a] + yes[b], people[a])
            refuted = p > NormalDist().cdf(-z)
            least[a[refuted], b[refuted]] = 0
        return least

    def least_ratios(self, z: float = Z95) -> Floats:
        """[a, b] is a lower bound on a's rate over b's, by Newcombe's method.

        One over [b, a] is the upper bound.
        """
        low, high = self._wilson(z)
        first = (low * (2 * self.values - low))[:, None]
        both = self.values[:, None] * self.values
        below = both + np.sqrt(np.maximum(both**2 - first * high * (2 * self.values - high), 0))
        return np.divide(first, below, out=np.zeros_like(below), where=below > 0)

    def gap(self, a: int, b: int, z: float) -> Estimate:
        """a's rate minus b's. As in `widest_gap`, only the lower end is at `z` standard errors."""
        pair = self.take(np.array([a, b]))
        low, high = pair.confirmed_differences(z)[0, 1], -pair.least_differences()[1, 0]
        return Estimate(float(self.values[a] - self.values[b]), float(low), float(high))

    def widest_gap(self, z: float) -> Estimate:
        """The highest rate minus the lowest, of two or more that are all defined.

        Searching many pairs finds a large gap by luck, so the lower end is at `z` standard errors.
        The upper end needs no widening: the truly widest pair is among those tried.
        """
        low = max(float(self.confirmed_differences(z).max()), 0.0)
        return Estimate(float(np.ptp(self.values)), low, -least_of_pairs(self.least_differences()))

    def exact_p(self, a: int, b: int) -> float | None:
        """Fisher's two-sided test of one pair; None unless both rates count whole people."""
        pair = self.take(np.array([a, b]))
        yes, people = counts = pair._counts()
        if not np.allclose(counts, [pair.values * pair.sizes, pair.sizes], rtol=0, atol=1e-6):
            return None

        from scipy.stats import fisher_exact  # slow to import

        return float(fisher_exact([yes, people - yes]).pvalue)

    def _wilson(self, z: float) -> tuple[Floats, Floats]:
        return wilson(self.values, np.where(self.defined, self.sizes, np.nan), z)

    def _counts(self) -> Ints:
        """How many are counted in each rate, and out of how many."""
        people = np.rint(self.sizes)
        return np.rint([np.nan_to_num(self.values) * people, people]).astype(np.int64)


def least_of_pairs(bounds: Floats) -> float:
    """The least of a (groups, groups) matrix, apart from each group's bound against itself."""
    return float(bounds[~np.eye(len(bounds), dtype=bool)].min())
