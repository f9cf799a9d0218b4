"""A rule that turns scores into chances of being selected."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fairpath.core.arrays import Floats, Ints
from fairpath.core.thresholds.counts import Outcomes, ScoreCounts


@dataclass(frozen=True)
class Steps:
    """A score at or above `thresholds[i]`, and below the one before, has the chance `chances[i]`.

    Thresholds fall, and so do chances. A score below every threshold is never selected.
    """

    thresholds: tuple[float, ...]
    chances: tuple[float, ...] = (1.0,)
    draw: int = 0  # which draw of the lots is used

    @property
    def draws_lots(self) -> bool:
        return any(chance < 1 for chance in self.chances)

    @property
    def by_lot(self) -> tuple[float, float]:
        """Scores from the first of these to under the second are decided by lot."""
        certain = self.thresholds[0] if self.chances[:1] == (1,) else np.inf
        return min(self.thresholds, default=np.inf), certain

    def chance(self, score: Floats) -> Floats:
        step = np.searchsorted(-np.array(self.thresholds), -score)
        return np.append(self.chances, 0.0)[step]


@dataclass(frozen=True)
class ThresholdRule:
    steps: tuple[Steps, ...]  # by group code; a blind rule has one for everyone
    blind: bool = False
    others: Steps = Steps((), ())  # for the code -1, an unknown group; unused if blind

    @classmethod
    def single(cls, threshold: float) -> Self:
        return cls((Steps((threshold,)),), blind=True)

    @property
    def draws_lots(self) -> bool:
        return any(steps.draws_lots for steps in self.steps)

    def steps_of(self, group: int) -> Steps:
        return self.steps[0] if self.blind else (*self.steps, self.others)[group]

    def chances(self, group: Ints | None, score: Floats) -> Floats:
        """Each person's chance of being selected. A blind rule needs no `group`."""
        if self.blind:
            return self.steps[0].chance(score)
        assert group is not None
        every = (*self.steps, self.others)
        # A table of steps, padded with ones that nobody reaches, and read from the lowest up.
        table = np.full((max(len(own.chances) for own in every), 2, len(every)), np.inf)
        for code, own in enumerate(every):
            table[: len(own.chances), :, code] = np.transpose([own.thresholds, own.chances])
        found = np.zeros(len(score))
        for thresholds, chances in table[::-1]:
            np.copyto(found, chances[group], where=score >= thresholds[group])
        return found

    def outcomes(self, counts: ScoreCounts) -> Outcomes:
        """What is expected in each group."""
        columns = []
        for group in range(counts.groups):
            steps = self.steps_of(group)
            reached = counts.at(np.array(steps.thresholds), [group])
            mix = -np.diff([*steps.chances, 0])  # the chance that each threshold is the one used
            selected = reached.true_positives[0] @ mix, reached.false_positives[0] @ mix
            columns.append([reached.positives.item(), reached.negatives.item(), *selected])
        return Outcomes(*np.transpose(columns))
