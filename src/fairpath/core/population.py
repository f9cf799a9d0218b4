"""How each group answers, in summary.

Offsets can be refitted on people drawn from it, without anyone's row.
"""

from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats
from fairpath.core.groups import Grouping

_DRAWN = 30_000


@dataclass(frozen=True, eq=False)
class Crowd:
    """People whose answers are correlated normal variables, cut into the steps of the scale."""

    group: str
    share: float  # of the population
    correlation: Floats  # (items, items)
    cuts: Floats  # (items, steps − 1); an item with fewer steps has cuts that nobody passes

    def draw(self, people: int, rng: np.random.Generator) -> Floats:
        """Answers as steps above the lowest one."""
        hidden = (
            rng.standard_normal((people, len(self.cuts))) @ np.linalg.cholesky(self.correlation).T
        )
        return np.sum([hidden > cut for cut in self.cuts.T], axis=0, dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Population:
    column: str  # what the groups are groups of
    crowds: tuple[Crowd, ...]  # a group may have several

    def draw(self, seed: int = 0) -> tuple[Floats, Grouping]:
        """Synthetic people's answers, as steps above the lowest one, and their groups."""
        rng = np.random.default_rng(seed)
        sizes = [round(crowd.share * _DRAWN) for crowd in self.crowds]
        answers = np.vstack(
            [crowd.draw(size, rng) for crowd, size in zip(self.crowds, sizes, strict=True)]
        )
        groups = sorted({crowd.group for crowd in self.crowds})
        codes = np.repeat([groups.index(crowd.group) for crowd in self.crowds], sizes)
        return answers, Grouping((self.column,), tuple((group,) for group in groups), codes)
