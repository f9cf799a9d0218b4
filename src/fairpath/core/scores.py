"""AUC, calibration and paired differences, from counts of people and not from their rows."""

from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.intervals import Z95, Estimate, Measure, Undefined, bounded_mean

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

    def take(self, cells: Mask | Ints) -> Scored:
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
    positives, negatives = cells.take(cells.positive), cells.take(~cells.positive)
    wins = _share_below(positives.scores, negatives)
    losses = 1 - _share_below(negatives.scores, positives)
    area = min(positives.mean(wins), 1.0)
    variance = _variance_of_mean(wins, positives) + _variance_of_mean(losses, negatives)
    return bounded_mean(area, variance, min(positives.size, negatives.size))


def _share_below(scores: Floats, others: Scored) -> Floats:
    order = np.argsort(others.scores)
    ordered, reached = others.scores[order], np.append(0, others.weight[order].cumsum())
    below = reached[np.searchsorted(ordered, scores, "left")]
    below_or_tied = reached[np.searchsorted(ordered, scores, "right")]
    return (below + below_or_tied) / (2 * reached[-1])


def _variance_of_mean(values: Floats, cells: Scored) -> float:
    spread = cells.squares @ (values - cells.mean(values)) ** 2 / cells.weight.sum() ** 2
    return float(spread * cells.size / max(cells.size - 1, 1))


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


def difference_at_same_score(cells: Scored, member: Mask, bands: Ints) -> Estimate | None:
    """How much more often members are positive than the others who have the same score.

    It is membership's coefficient in a regression with a line for each band: within a band one
    group's scores can still be higher. None if the two share no band.
    """
    membership = _beyond_score(member.astype(float), cells, bands)
    overlap = cells.weight @ membership**2
    if overlap <= _ROUNDING * cells.weight.sum():
        return None
    outcome = _beyond_score(cells.positive.astype(float), cells, bands)
    difference = float(cells.weight @ (membership * outcome) / overlap)
    unexplained = outcome - difference * membership
    fitted = 1 + sum(min(len(np.unique(cells.scores[bands == at])), 2) for at in np.unique(bands))
    correction = cells.size / max(cells.size - fitted, 1)
    variance = correction * (cells.squares @ (membership * unexplained) ** 2) / overlap**2
    # Outcomes that the score explains wholly still leave one person's worth of doubt.
    one_person = cells.squares @ membership**2 / overlap**2
    reach = Z95 * float(np.sqrt(max(variance, one_person**2)))
    return Estimate(difference, difference - reach, difference + reach)


def _beyond_score(values: Floats, cells: Scored, bands: Ints) -> Floats:
    """What is left of `values` after a weighted line on the score within each band."""

    def band_mean(of: Floats) -> Floats:
        return (
            np.bincount(bands, cells.weight * of)[bands] / np.bincount(bands, cells.weight)[bands]
        )

    ranks = np.unique(cells.scores, return_inverse=True)[1].astype(float)
    varies = band_mean((ranks - band_mean(ranks)) ** 2) > _ROUNDING
    scores, centred = cells.scores - band_mean(cells.scores), values - band_mean(values)
    slope = np.divide(
        band_mean(scores * centred), band_mean(scores**2), out=np.zeros_like(scores), where=varies
    )
    return centred - slope * scores


def paired_difference(changes: Floats, weight: Floats, squares: Floats) -> Estimate:
    """The change in a rate on the same people, whose own `changes` are -1, 0 or 1.

    Agresti and Min's (2005) interval, which adds half a person to each of the four pairs of
    answers, so that two models that never disagreed still might.
    """
    difference = float(np.average(changes, weights=weight))
    usual_weight = squares.sum() / weight.sum()
    added = np.array([-1.0, 0.0, 0.0, 1.0])
    changes = np.append(changes, added)
    weight = np.append(weight, np.full(len(added), usual_weight / 2))
    squares = np.append(squares, np.full(len(added), usual_weight**2 / 2))
    centre = float(np.average(changes, weights=weight))
    reach = Z95 * float(np.sqrt(squares @ (changes - centre) ** 2) / weight.sum())
    low, high = max(centre - reach, -1.0), min(centre + reach, 1.0)
    return Estimate(difference, min(low, difference), max(high, difference))


def independent_difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` minus `second`, measured on different people (Zou and Donner, 2008)."""
    difference = first.value - second.value
    below = float(np.hypot(first.value - first.low, second.high - second.value))
    above = float(np.hypot(first.high - first.value, second.value - second.low))
    return Estimate(difference, difference - below, difference + above)


def mean(value: float, spread: float, weight: float, size: float) -> Measure:
    """Student's interval. `spread` is Σ weight² (x − value)², and `size` is the effective one."""
    from scipy.special import stdtrit  # slow to import

    if size < _LEAST_FOR_SPREAD:
        return Undefined("a mean's interval needs two people")
    error = np.sqrt(spread * size / (size - 1)) / weight
    reach = float(stdtrit(size - 1, _UPPER_QUANTILE) * error)
    return Estimate(value, value - reach, value + reach)
