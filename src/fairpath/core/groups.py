"""Who belongs to which group."""

from dataclasses import dataclass, field, replace

import numpy as np

from fairpath.core.arrays import Ints

LARGE_GROUP = 100  # people; smaller groups are neither balanced nor allowed to set a headline gap


@dataclass(frozen=True, eq=False)
class Grouping:
    by: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]  # for each group, its label in each column of `by`
    codes: Ints  # (people,) positions in `labels`; -1 where the group is unknown
    notes: tuple[str, ...] = field(default=(), kw_only=True)  # on labels merged or alike

    @property
    def names(self) -> list[str]:
        return [" × ".join(label) for label in self.labels]

    def sizes(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.labels))

    def take(self, people: Ints | slice) -> Grouping:
        return replace(self, codes=self.codes[people])

    def at_least(self, size: int) -> Grouping:
        """Only the groups of `size` people or more; everyone else becomes unknown."""
        kept = np.flatnonzero(self.sizes() >= size)
        new_code = np.full(len(self.labels) + 1, -1)
        new_code[kept] = np.arange(len(kept))
        labels = tuple(self.labels[group] for group in kept)
        return Grouping(self.by, labels, new_code[self.codes], notes=self.notes)
