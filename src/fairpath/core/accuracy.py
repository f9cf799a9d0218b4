"""How high people's own majors, or their relevant items, stand in their lists."""

from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats, Ints
from fairpath.core.intervals import Measure, Undefined, bounded_mean, mean_of

_NOBODY = "nobody here has a known major"
_SEVERAL = "people have several relevant items"


@dataclass(frozen=True)
class Accuracy:
    ndcg: Measure
    hit_rate: Measure
    ndcg_over_majors: Measure  # every major counts equally, however few hold it
    hit_rate_over_majors: Measure
    precision: Measure
    recall: Measure


def tie_credit(fits: Floats, lists: Ints, own: Ints) -> Floats:
    """The chance that each place in a list holds the person's own major, were equal fits put in
    random order.

    So ties are averaged, never won. `own` is -1 where the model does not know the major, which is a
    miss.
    """
    own_fit = np.take_along_axis(fits, own[:, None], axis=1)
    tied = np.take_along_axis(fits, lists, axis=1) == own_fit
    return tied * (own >= 0)[:, None] / (fits == own_fit).sum(axis=1, keepdims=True)


def accuracy(credit: Floats, majors: Ints, k: int, relevant: Ints | None = None) -> Accuracy:
    """The measures at k, each a mean over the people who have a right answer.

    That answer is their own major, unless `relevant` counts several for each person. NDCG has
    binary gains, and its ideal list opens with all the relevant items that fit in k places.
    """
    counts = (majors >= 0).astype(int) if relevant is None else relevant
    judged = counts > 0
    credit, majors, counts = credit[judged, :k], majors[judged], counts[judged]
    discounts = 1 / np.log2(np.arange(k) + 2)
    ideal = discounts.cumsum()[counts.clip(max=k) - 1]
    gains = credit @ discounts[: credit.shape[1]] / ideal
    found = credit.sum(axis=1).clip(max=counts)
    hits = found.clip(max=1)

    def over_majors(values: Floats) -> Measure:
        return _over_majors(values, majors) if relevant is None else Undefined(_SEVERAL)

    return Accuracy(
        ndcg=mean_of(gains, _NOBODY),
        hit_rate=mean_of(hits, _NOBODY),
        ndcg_over_majors=over_majors(gains),
        hit_rate_over_majors=over_majors(hits),
        precision=mean_of(found / k, _NOBODY),
        recall=mean_of(found / counts, _NOBODY),
    )


def _over_majors(values: Floats, majors: Ints) -> Measure:
    if not len(values):
        return Undefined(_NOBODY)
    _, majors, sizes = np.unique(majors, return_inverse=True, return_counts=True)
    means = np.bincount(majors, values) / sizes
    # One extra person's worth of everyone's spread keeps a major with a single holder from looking
    # certain.
    variances = (np.bincount(majors, (values - means[majors]) ** 2) + values.var()) / sizes
    count = len(sizes)
    return bounded_mean(
        float(means.mean()),
        float((variances / sizes).sum()) / count**2,
        count**2 / (1 / sizes).sum(),
    )
