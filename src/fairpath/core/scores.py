"""AUC, calibration and means, from counts of people and not from their rows."""

from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.intervals import Z95, Estimate, Measure, Undefined, bounded_mean

CHANCE = 0.5  # the AUC of a coin toss
BANDS = 10
_MOST_UNBANDED = 12  # so few different scores are each a band
_ROUNDING = 1e-12
_LEAST_FOR_SPREAD = 1.5  # effective people; two of unequal weight count as under 2
_UPPER_QUANTILE = 0.975


@dataclass(frozen=True, eq=False)
class Scored:
    """Cells of people who share a score and an outcome. Every array has shape (cells,)."""

    scores: Floats
    positive: Mask
    weight: Floats  # above 0
    squares: Floats  # the sum of each person's squared weight

    def take(self, cells: Mask | Ints | slice) -> Scored:
        return Scored(
            self.scores[cells], self.positive[cells], self.weight[cells], self.squares[cells]
        )

    @property
    def size(self) -> float:
        """Kish's effective number of people."""
        return float(self.weight.sum() ** 2 / self.squares.sum()) if len(self.weight) else 0.0

    def mean(self, values: Floats | Mask) -> float:
        return float(np.average(values, weights=self.weight))


def auc(cells: Scored) -> Estimate:
    """The chance that a positive person outscores a negative one, where a tie counts half.

    The variance is that of DeLong, DeLong and Clarke-Pearson (1988), with weights, and the
    interval is Wilson's at that variance. Both outcomes must occur.
    """
    area, influence = _area(cells)
    rarer = min(cells.take(side).size for side in (cells.positive, ~cells.positive))
    return bounded_mean(area, float(cells.squares @ influence**2), rarer)


def group_auc(scores: Floats, codes: Ints) -> Estimate:
    """The mean one-against-rest AUC of (people, groups) `scores`. Every group must occur."""
    area, influence = _mean_area(scores, codes)
    return bounded_mean(area, float(influence @ influence), int(np.bincount(codes).min()))


def auc_lost(before: Floats, after: Floats, codes: Ints) -> Estimate:
    """The difference between two of `group_auc` on the same people."""
    first, first_influence = _mean_area(before, codes)
    second, second_influence = _mean_area(after, codes)
    lost, reach = first - second, Z95 * float(np.linalg.norm(first_influence - second_influence))
    return Estimate(lost, lost - reach, lost + reach)


def chance_error(codes: Ints) -> float:
    """Mann and Whitney's standard error of an AUC by chance; approximate past two groups."""
    sizes = np.bincount(codes)
    variances = (len(codes) + 1) / (12 * sizes * (len(codes) - sizes))
    return float(np.sqrt(variances.mean() / (len(sizes) - 1)))


def _area(cells: Scored) -> tuple[float, Floats]:
    """The AUC, and each cell's influence on it. Weighted squares of those sum to its variance."""
    positives, negatives = cells.take(cells.positive), cells.take(~cells.positive)
    wins = _share_below(positives.scores, negatives)
    losses = 1 - _share_below(negatives.scores, positives)
    area = min(positives.mean(wins), 1.0)

    def influence_of(placements: Floats, side: Scored) -> Floats:
        return (placements - area) / side.weight.sum() * np.sqrt(side.size / max(side.size - 1, 1))

    influence = np.empty(len(cells.scores))
    influence[cells.positive] = influence_of(wins, positives)
    influence[~cells.positive] = influence_of(losses, negatives)
    return area, influence


def _mean_area(scores: Floats, codes: Ints) -> tuple[float, Floats]:
    groups = range(scores.shape[1]) if scores.shape[1] > 2 else [1]  # two groups have the same AUC
    ones = np.ones(len(codes))
    each = [_area(Scored(scores[:, group], codes == group, ones, ones)) for group in groups]
    areas, influences = zip(*each, strict=True)
    return float(np.mean(areas)), np.mean(influences, axis=0)


def _share_below(scores: Floats, others: Scored) -> Floats:
    order = np.argsort(others.scores)
    ordered, reached = others.scores[order], np.append(0, others.weight[order].cumsum())
    below = reached[np.searchsorted(ordered, scores, "left")]
    below_or_tied = reached[np.searchsorted(ordered, scores, "right")]
    return (below + below_or_tied) / (2 * reached[-1])


def are_probabilities(scores: Floats) -> bool:
    return bool(np.all((scores >= 0) & (scores <= 1)))


def band_scores(scores: Floats, weight: Floats) -> Ints:
    """Each score's band: itself if there are few, a tenth of 0 to 1, or a tenth of the people.

    A band holds its upper edge, as in scikit-learn's `calibration_curve`.
    """
    distinct, codes = np.unique(scores, return_inverse=True)
    if len(distinct) <= _MOST_UNBANDED:
        return codes
    edges = np.linspace(0, 1, BANDS + 1)[1:-1]
    if not are_probabilities(distinct):
        reached = np.bincount(codes, weight).cumsum()
        edges = distinct[np.searchsorted(reached, edges * reached[-1])]
    return np.searchsorted(edges, scores)


class SameScore:
    """How much more often members are positive than the others who have the same score.

    It is membership's coefficient in a regression with a line for each band: within a band one
    group's scores can still be higher.
    """

    def __init__(self, cells: Scored, member: Mask, bands: Ints) -> None:
        self._cells, self._bands = cells, bands
        ranks = np.unique(cells.scores, return_inverse=True)[1].astype(float)
        self._varies = self._band_mean((ranks - self._band_mean(ranks)) ** 2) > _ROUNDING
        self._membership = self._beyond_score(member.astype(float))
        self._outcome = self._beyond_score(cells.positive.astype(float))
        self._spread = self._band_mean(self._outcome**2)

    def difference(self, within: Mask | slice = slice(None)) -> Estimate | None:
        """Among the cells `within` some whole bands. None if the two sides share no band there."""
        cells, bands = self._cells.take(within), self._bands[within]
        membership, outcome = self._membership[within], self._outcome[within]
        overlap = cells.weight @ membership**2
        if overlap <= _ROUNDING * cells.weight.sum():
            return None
        gap = float(cells.weight @ (membership * outcome) / overlap)
        levels, slopes = np.bincount(bands), np.bincount(bands[self._varies[within]])
        fitted = 1 + np.count_nonzero(levels) + np.count_nonzero(slopes)
        correction = cells.size / max(cells.size - fitted, 1)
        leverage = cells.squares * (membership / overlap) ** 2
        robust = correction * (leverage @ (outcome - gap * membership) ** 2)
        # A group without one rare outcome varies too little for the robust variance.
        pooled = leverage @ self._spread[within]
        # Outcomes that the score explains wholly still leave one person's worth of doubt.
        reach = Z95 * float(np.sqrt(max(robust, pooled, leverage.sum() ** 2)))
        return Estimate(gap, gap - reach, gap + reach)

    def _band_mean(self, values: Floats) -> Floats:
        bands, weight = self._bands, self._cells.weight
        return np.bincount(bands, weight * values)[bands] / np.bincount(bands, weight)[bands]

    def _beyond_score(self, values: Floats) -> Floats:
        """What is left of `values` after a weighted line on the score within each band."""
        scores = self._cells.scores - self._band_mean(self._cells.scores)
        centred = values - self._band_mean(values)
        covariance, variance = self._band_mean(scores * centred), self._band_mean(scores**2)
        slope = np.divide(covariance, variance, out=np.zeros_like(scores), where=self._varies)
        return centred - slope * scores


def mean(value: float, spread: float, weight: float, size: float) -> Measure:
    """Student's interval. `spread` is Σ weight² (x − value)², and `size` is the effective one."""
    from scipy.special import stdtrit  # slow to import

    if size < _LEAST_FOR_SPREAD:
        return Undefined("a mean's interval needs two people")
    error = np.sqrt(spread * size / (size - 1)) / weight
    reach = float(stdtrit(size - 1, _UPPER_QUANTILE) * error)
    return Estimate(value, value - reach, value + reach)
