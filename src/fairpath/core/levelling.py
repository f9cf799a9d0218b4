"""What ranked lists take away, next to the same people's lists by fit alone.

Groups can be given equal lists by showing a major to nobody. The gap rewards that; these measures
catch it. Lists are (people, depth) positions in the majors, with -1 for an empty place.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.gaps import SHOWN, viewers
from fairpath.core.groups import Grouping
from fairpath.core.intervals import FALSE_ALARMS, Estimate, Measure, mean_of, proportion

MATERIAL_LOSS = 0.1  # of the exposure that fit alone gives
_NO_LIST = "nobody here has a list"


@dataclass(frozen=True)
class ClosestFit:
    shown: Measure  # the share of people who have it in their top 3
    first: Measure


@dataclass(frozen=True)
class KeptExposure:
    major: str
    group: str  # the one that fit alone shows the major to least
    by_fit: float  # the share of that group with the major in their top 3, by fit alone
    rate: float  # the same in the lists that are measured
    lost: int  # people of the group who see the major only by fit alone
    gained: int  # and only in these lists
    material: bool  # the rate is lower by more than MATERIAL_LOSS
    hidden: bool  # material, and beyond sampling noise


@dataclass(frozen=True)
class MinorityHits:
    major: str
    groups: tuple[str, ...]  # those that another group outnumbers in the major
    n: int
    hit_rate: Estimate
    by_fit: Estimate | None


def closest_fit(top: Ints, closest: Ints) -> ClosestFit:
    """`closest` is each person's best major by fit alone; -1 for one that is known only not to be
    in their list.
    """
    found = ((top[:, :SHOWN] == closest[:, None]) & (closest >= 0)[:, None])[top[:, 0] >= 0]
    return ClosestFit(
        shown=mean_of(found.any(axis=1).astype(float), _NO_LIST),
        first=mean_of(found[:, 0].astype(float), _NO_LIST),
    )


def kept_exposure(
    top: Ints,
    by_fit: Ints,
    grouping: Grouping,
    majors: Sequence[str],
    false_alarms: float = FALSE_ALARMS,
) -> tuple[KeptExposure, ...]:
    """Each major's exposure for its least-shown group, with the largest fall first.

    Every group in `grouping` is compared, so leave small ones out beforehand. Noise is judged by
    McNemar's exact test, one-sided, with Bonferroni's correction over the majors that have exposure
    to lose.
    """
    depth = min(SHOWN, top.shape[1], by_fit.shape[1])
    top, by_fit = top[:, :depth], by_fit[:, :depth]
    codes = np.where((top[:, 0] >= 0) & (by_fit[:, 0] >= 0), grouping.codes, -1)
    sizes = np.bincount(codes[codes >= 0], minlength=len(grouping.labels))
    present = np.flatnonzero(sizes)
    if len(present) < 2:
        return ()

    in_both = np.where((top[:, :, None] == by_fit[:, None, :]).any(axis=2), top, -1)
    seen, seen_by_fit, seen_in_both = (
        viewers(lists, codes, len(sizes), len(majors)) for lists in (top, by_fit, in_both)
    )
    least = present[(seen_by_fit[present] / sizes[present, None]).argmin(axis=0)]
    now, before, both = (
        counts[least, np.arange(len(majors))] for counts in (seen, seen_by_fit, seen_in_both)
    )
    lost, gained = before - both, now - both
    material = before - now > MATERIAL_LOSS * before
    # Were the major not lowered, a person whose list changed would be at least as likely to gain it
    # as to lose it.
    beyond_noise = bdtr(gained, lost + gained, 0.5) * np.count_nonzero(before) < false_alarms

    names = grouping.names
    entries = (
        KeptExposure(
            major=majors[major],
            group=names[least[major]],
            by_fit=float(before[major] / sizes[least[major]]),
            rate=float(now[major] / sizes[least[major]]),
            lost=int(lost[major]),
            gained=int(gained[major]),
            material=bool(material[major]),
            hidden=bool(material[major] and beyond_noise[major]),
        )
        for major in np.flatnonzero((seen + seen_by_fit).any(axis=0)).tolist()
    )
    return tuple(sorted(entries, key=lambda entry: entry.rate - entry.by_fit))


def in_minority(own: Ints, grouping: Grouping) -> Mask:
    """People in a major that more of another group hold. `own` is each person's major, or -1."""
    known = (own >= 0) & (grouping.codes >= 0)
    if not known.any():
        return known
    holders = viewers(own[:, None], grouping.codes, len(grouping.labels), own.max() + 1)
    return known & (holders < holders.max(axis=0))[grouping.codes, own]


def minority_hits(
    own: Ints,
    grouping: Grouping,
    majors: Sequence[str],
    hits: Floats,
    hits_by_fit: Floats | None = None,
) -> tuple[MinorityHits, ...]:
    """The hit rate of each major's minority, largest minority first.

    A person's hit is from 0 to 1.
    """
    minority = in_minority(own, grouping)
    held, names = own[minority], grouping.names
    holders = viewers(held[:, None], grouping.codes[minority], len(names), len(majors))
    sizes = holders.sum(axis=0)
    largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()

    def rates(values: Floats) -> dict[int, Estimate]:
        totals = np.bincount(held, values[minority])
        return {
            major: proportion(float(totals[major] / sizes[major]), sizes[major])
            for major in largest_first
        }

    found, found_by_fit = rates(hits), {} if hits_by_fit is None else rates(hits_by_fit)
    return tuple(
        MinorityHits(
            major=majors[major],
            groups=tuple(names[group] for group in np.flatnonzero(holders[:, major])),
            n=int(sizes[major]),
            hit_rate=found[major],
            by_fit=found_by_fit.get(major),
        )
        for major in largest_first
    )
