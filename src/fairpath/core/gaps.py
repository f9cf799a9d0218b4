"""How differently groups are served by ranked lists, whichever recommender made them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from fairpath.core.arrays import Floats, Ints

SHOWN = 3  # the usual length of a list
NOTICEABLE_GAP = 0.03  # beyond the chance level
# Shuffled gaps vary most with two majors, and then pass 2.5 times their mean once in twenty.
_MOST_TIMES_CHANCE = 2.5
_SELDOM = 0.005


@dataclass(frozen=True)
class Gap:
    value: float
    chance: float  # the mean value when the two groups' people are shuffled
    groups: tuple[str, str]
    high: float  # a value that shuffling seldom passes


@dataclass(frozen=True)
class Variety:
    majors_shown: int
    effective_majors: float  # as many equally common majors would be as varied: exp(entropy)
    distinct_lists: int
    most_shown: str
    most_shown_share: float  # of people


def viewers(lists: Ints, groups: Ints, group_count: int, majors: int) -> Ints:
    """How many people of each group have each major in their list.

    Both inputs use -1 for nothing.
    """
    cells = (groups[:, None] * majors + lists)[(groups[:, None] >= 0) & (lists >= 0)]
    return np.bincount(cells, minlength=group_count * majors).reshape(group_count, majors)


def gap(seen: Ints, sizes: Ints, names: Sequence[str], pair: tuple[int, int]) -> Gap:
    """The total variation distance between a pair of groups' lists, from every group's `viewers`
    and size.

    It is the share of places that would have to change for both to see the same majors: 0 for the
    same mix, 1 for no major in common. Under shuffling a major's viewers in one group are
    hypergeometric, so the chance level is exact for lists of equal length.
    """
    (first, second), sizes = seen[list(pair)], sizes[list(pair)]
    value = np.abs(first / first.sum() - second / second.sum()).sum() / 2
    shown = first + second
    length = shown.sum() / sizes.sum()
    deviation = _mean_deviation(int(sizes.sum()), shown, int(sizes[0])).sum()
    chance = float(deviation * (1 / sizes).sum() / (2 * length))
    # No one list moves the gap by more than its share of its group, so however many majors there
    # are, McDiarmid's inequality bounds the noise.
    noise = float(np.sqrt(-np.log(_SELDOM) / 2 * (1 / sizes).sum()))
    high = min(_MOST_TIMES_CHANCE * chance, chance + noise)
    return Gap(float(value), chance, (names[pair[0]], names[pair[1]]), high)


def _mean_deviation(people: int, marked: Ints, drawn: int) -> Floats:
    """E|X − E X| of hypergeometric counts, in closed form."""
    marked = marked[(marked > 0) & (marked < people)]
    above = marked * drawn // people + 1
    log_chance = (
        _log_choose(marked, above)
        + _log_choose(people - marked, drawn - above)
        - _log_choose(people, drawn)
    )
    return 2 * above * (people - marked - drawn + above) / people * np.exp(log_chance)


def _log_choose(n: Ints | int, k: Ints | int) -> Floats:
    log_factorial = _log_factorials(int(np.max(n, initial=0)).bit_length())
    return log_factorial[n] - log_factorial[k] - log_factorial[n - k]


@cache
def _log_factorials(bits: int) -> Floats:
    """Of every number with that many bits.

    A table is quicker than importing SciPy's gamma function.
    """
    logs = np.log(np.arange(1, 2**bits), dtype=np.longdouble)
    return np.concatenate([[0], logs.cumsum()]).astype(np.float64)


def non_parity(first: Floats, second: Floats) -> float:
    """U_PAR (Yao and Huang 2017): the mean, over majors, of the difference between two groups' mean
    scores.
    """
    return float(np.abs(first - second).mean())


def variety(lists: Ints, majors: Sequence[str]) -> Variety:
    counts = np.bincount(lists[lists >= 0], minlength=len(majors))
    shares = counts[counts > 0] / counts.sum()
    return Variety(
        majors_shown=len(shares),
        effective_majors=float(np.exp(-(shares * np.log(shares)).sum())),
        distinct_lists=len(np.unique(lists, axis=0)),
        most_shown=majors[int(counts.argmax())],
        most_shown_share=float(counts.max() / len(lists)),
    )
