"""A rule that turns scores into decisions, and what it does to each group."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from fairpath.core.arrays import Floats, Ints
from fairpath.core.criteria import NO, RATES, YES, Cell, Cells
from fairpath.core.score_counts import ScoreCounts

_LOT_BYTES = 6  # few enough for a float to hold exactly


@dataclass(frozen=True)
class Steps:
    """A score at or above `thresholds[i]`, and below the one before, has the chance `chances[i]`.

    Thresholds fall, and so do chances. A score below every threshold is never selected.
    """

    thresholds: tuple[float, ...]
    chances: tuple[float, ...] = (1.0,)

    @property
    def draws_lots(self) -> bool:
        return any(chance < 1 for chance in self.chances)

    def chance(self, score: Floats) -> Floats:
        step = np.searchsorted(-np.array(self.thresholds), -score)
        return np.append(self.chances, 0.0)[step]


@dataclass(frozen=True)
class ThresholdRule:
    steps: tuple[Steps, ...]  # by group code; a blind rule has one for everyone
    blind: bool = False

    @classmethod
    def single(cls, threshold: float) -> ThresholdRule:
        return cls((Steps((threshold,)),), blind=True)

    @property
    def draws_lots(self) -> bool:
        return any(steps.draws_lots for steps in self.steps)

    def chances(self, group: Ints | None, score: Floats) -> Floats:
        """Each person's chance of being selected. A blind rule needs no `group`."""
        if self.blind:
            return self.steps[0].chance(score)
        if group is None or not np.isin(group, range(len(self.steps))).all():
            raise ValueError("This rule needs everyone's group, among those that it was fitted to.")
        chances = np.zeros(len(score))
        for code, steps in enumerate(self.steps):
            members = group == code
            chances[members] = steps.chance(score[members])
        return chances

    def decide(self, group: Ints | None, score: Floats, lots: Floats) -> NDArray[np.bool_]:
        """Who is selected. `lots` are uniform on [0, 1), and matter only if the rule draws lots."""
        return lots < self.chances(group, score)


def lots_by_id(ids: Iterable[object], seed: int) -> Floats:
    """A lot for each person that depends on nothing but the id and the seed."""
    digests = (blake2b(f"{seed}:{one}".encode(), digest_size=_LOT_BYTES).digest() for one in ids)
    return np.array([int.from_bytes(digest, "big") / 256**_LOT_BYTES for digest in digests])


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Expected numbers of people, by group. A rate of nobody is NaN."""

    positives: Floats
    negatives: Floats
    true_positives: Floats
    false_positives: Floats

    @classmethod
    def of(cls, counts: ScoreCounts, chances: Floats) -> Outcomes:
        return cls(
            positives=counts.by_group(counts.positives),
            negatives=counts.by_group(counts.negatives),
            true_positives=counts.by_group(counts.positives * chances),
            false_positives=counts.by_group(counts.negatives * chances),
        )

    @property
    def people(self) -> Floats:
        return self.positives + self.negatives

    @property
    def accuracy(self) -> float:
        return float(self._people_in(RATES["accuracy"].cells).sum() / self.people.sum())

    def rate(self, name: str) -> Floats:
        base = self._people_in(RATES[name].base.cells)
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
