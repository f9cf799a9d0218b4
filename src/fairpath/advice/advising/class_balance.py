"""How differently a class's groups were advised, beside what chance does to a class of its size."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from fairpath.core.arrays import Ints
from fairpath.core.gaps import viewers
from fairpath.core.groups import LARGE_GROUP, Grouping

FEWEST_COMPARED = 5  # students in a group
_SHUFFLES = 1000
_USUAL = 0.95  # of shuffles
_ROUNDING = 1e-9


@dataclass(frozen=True)
class ClassGap:
    value: float  # the largest gap at 3 between two groups
    chance: float  # its mean when the students are shuffled between the groups
    chance_high: float  # 19 shuffles in 20 stay within this

    @property
    def beyond_chance(self) -> bool:
        return self.value > self.chance_high + _ROUNDING


@dataclass(frozen=True)
class ClassBalance:
    column: str
    sizes: dict[str, int]  # of the groups compared
    left_out: int  # students whose group is unknown, or too small
    gap: ClassGap | None  # None without two groups to compare

    @property
    def is_small(self) -> bool:
        return min(self.sizes.values(), default=0) < LARGE_GROUP


def class_balance(lists: Ints, grouping: Grouping) -> ClassBalance:
    """`lists` is (students, places), with -1 for an empty place."""
    compared = grouping.take(np.flatnonzero(lists[:, 0] >= 0)).at_least(FEWEST_COMPARED)
    sizes = dict(zip(compared.names, compared.sizes().tolist(), strict=True))
    column, left_out = " × ".join(grouping.by), len(lists) - sum(sizes.values())
    if len(sizes) < 2:
        return ClassBalance(column, sizes, left_out, None)
    known = compared.codes >= 0
    lists, codes = lists[lists[:, 0] >= 0][known], compared.codes[known]

    def largest_gap(groups: Ints) -> float:
        seen = viewers(lists, groups, len(sizes), lists.max() + 1)
        return float(pdist(seen / seen.sum(axis=1, keepdims=True), "cityblock").max() / 2)

    random = np.random.default_rng(0)
    shuffled = [largest_gap(random.permutation(codes)) for _ in range(_SHUFFLES)]
    high = float(np.quantile(shuffled, _USUAL, method="higher"))
    gap = ClassGap(largest_gap(codes), float(np.mean(shuffled)), high)
    return ClassBalance(column, sizes, left_out, gap)


def verdict(balance: ClassBalance) -> str:
    column, gap = balance.column, balance.gap
    if gap is None:
        return (
            f"Balance by {column} cannot be judged: that takes two groups of at least "
            f"{FEWEST_COMPARED} students."
        )
    figures = (
        f"{gap.value:.1%} of places would have to change for the groups to match, and chance "
        f"alone gives up to {gap.chance_high:.1%}"
    )
    if gap.beyond_chance:
        return (
            f"The lists differ by {column} more than chance explains: {figures}. Before you hand "
            "them out, check the model on past students with fairpath evaluate."
        )
    within = f"The lists differ by {column} no more than chance explains ({figures})"
    if balance.is_small:
        return f"{within}, but groups this small could hide a real difference."
    return f"{within}."
