"""Whether lists need balancing, and what balancing does for people it was not fitted on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fairpath.core.arrays import Floats, Ints
from fairpath.core.gaps import Gap, gap, viewers
from fairpath.core.groups import Grouping
from fairpath.core.reranking.lifts import Terms
from fairpath.core.reranking.reranker import fit_reranker, rank
from fairpath.core.reranking.scores import Scores

_SHUFFLES = 199  # so groups drawn at random seem to differ once in 200
_MOST_SHUFFLED = 10_000  # people of each group
_MOST_COMPARED = 20  # groups; pairs grow with the square of their number
_STEADY_PEOPLE = 8_000  # fewer are halved several times, to steady the figures
_MOST_HALVINGS = 4


@dataclass(frozen=True)
class Balance:
    before: Gap  # by score
    after: Gap
    changed: float  # the share of lists

    @property
    def closed(self) -> float:
        """The share of the gap beyond chance that is closed, from 0 to 1."""
        before, after = (gap.value - gap.chance for gap in (self.before, self.after))
        return 1 - max(after, 0) / before if before > max(after, 0) else 0


def beyond_chance(lists: Ints, grouping: Grouping) -> bool:
    """A permutation test of each group's distance from everyone, by the largest z-score."""
    rng = np.random.default_rng(0)
    sample = np.concatenate([people[:_MOST_SHUFFLED] for people in _members(grouping, rng)])
    codes, sizes = grouping.codes[sample], grouping.take(sample).sizes()
    shown, lists = np.unique(lists[sample], return_inverse=True)
    everyone = np.bincount(lists.ravel()) / len(sample)

    def distances(codes: Ints) -> Floats:
        seen = viewers(lists, codes, len(sizes), len(shown))
        return np.abs(seen / sizes[:, None] - everyone).sum(axis=1)

    found = np.array(
        [distances(codes), *(distances(rng.permutation(codes)) for _ in range(_SHUFFLES))]
    )
    largest = ((found - found.mean(axis=0)) / found.std(axis=0).clip(min=1e-9)).max(axis=1)
    return bool(largest[0] > largest[1:].max())


def listed_items(scores: Scores, columns: Ints) -> Ints:
    return columns if scores.items is None else np.take_along_axis(scores.items, columns, axis=1)


def widest_gap(*samples: tuple[Ints, Grouping]) -> Gap:
    """The mean over samples of lists, for the pair of groups that is furthest beyond chance."""
    compared = np.argsort(-samples[0][1].sizes(), kind="stable")[:_MOST_COMPARED].tolist()
    by_sample = []
    for lists, grouping in samples:
        sizes, names = grouping.sizes(), grouping.names
        shown, lists = np.unique(lists, return_inverse=True)
        seen = viewers(lists, grouping.codes, len(sizes), len(shown))
        by_sample.append([gap(seen, sizes, names, pair) for pair in combinations(compared, 2)])
    means = (
        Gap(
            float(np.mean([one.value for one in gaps])),
            float(np.mean([one.chance for one in gaps])),
            gaps[0].groups,
            float(np.mean([one.high for one in gaps])),
        )
        for gaps in zip(*by_sample, strict=True)
    )
    return max(means, key=lambda mean: mean.value - mean.chance)


def cross_validate(
    scores: Scores, features: Floats | None, grouping: Grouping, by_score: Ints, terms: Terms
) -> Balance:
    """Fit on one half of the people and measure on the other, both ways round.

    Each half is measured alone. Pooled, each half's lifts would cancel the other's luck, and the
    gap would seem smaller than new people will find it.
    """
    before, after, changed = [], [], []
    for fitted, tested in _halves(grouping):
        given, held = (None, None) if features is None else (features[fitted], features[tested])
        reranker = fit_reranker(scores.take(fitted), given, grouping.take(fitted), terms)
        unseen = scores.take(tested)
        lists = listed_items(unseen, rank(reranker, unseen, held, terms.places))
        before.append((by_score[tested], grouping.take(tested)))
        after.append((lists, grouping.take(tested)))
        changed.append((lists != by_score[tested]).any(axis=1).mean())
    return Balance(widest_gap(*before), widest_gap(*after), float(np.mean(changed)))


def _halves(grouping: Grouping) -> Iterator[tuple[Ints, Ints]]:
    rng = np.random.default_rng(0)
    for _ in range(np.clip(_STEADY_PEOPLE // len(grouping.codes), 1, _MOST_HALVINGS)):
        by_group = np.concatenate(_members(grouping, rng))
        first, second = np.sort(by_group[::2]), np.sort(by_group[1::2])
        yield from ((first, second), (second, first))


def _members(grouping: Grouping, rng: np.random.Generator) -> list[Ints]:
    """Each group's people, in random order."""
    groups = range(len(grouping.labels))
    return [rng.permutation(np.flatnonzero(grouping.codes == group)) for group in groups]
