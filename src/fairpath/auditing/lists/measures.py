"""Every measure of a set of ranked lists, overall and group by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from fairpath.auditing.proxies.leakage import Probe, probe_group
from fairpath.core.accuracy import Accuracy, accuracy
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.gaps import SHOWN, Gap, Variety, gap, non_parity, variety, viewers
from fairpath.core.groups import LARGE_GROUP, Grouping
from fairpath.core.intervals import FALSE_ALARMS, Estimate, Measure, mean_of, paired_difference
from fairpath.core.levelling import (
    ClosestFit,
    KeptExposure,
    MinorityHits,
    closest_fit,
    in_minority,
    kept_exposure,
    minority_hits,
)

FitSource = Literal["baseline", "fit_rank", "score"]
ACCURACY_CUTS = (3, 5, 10, 20)
GAP_CUTS = (1, 3, 5, 10)
_MOST_COMPARED = 20  # pairs grow with the square of the number of groups
_MOST_PROBED = 100  # majors
_NO_MINORITY = "nobody here is in the minority in their major"


@dataclass(frozen=True, eq=False)
class Lists:
    majors: tuple[str, ...]
    top: Ints  # (people, depth) positions in `majors`; -1 for an empty place
    own: Ints  # (people,) each person's own major; -1 if unknown
    credit: Floats  # (people, depth) see `tie_credit`
    groupings: tuple[Grouping, ...]
    mean_scores: tuple[Floats, ...] | None = None  # for each grouping, (groups, majors)
    by_fit: Lists | None = None  # the same people's lists by fit alone
    closest: Ints | None = None  # (people,) see `closest_fit`; may be known where `by_fit` is not
    # (people,) each person's number of relevant items, if anyone has several. `own` is then unknown.
    relevant: Ints | None = None

    def against(self, by_fit: Lists) -> Lists:
        return replace(self, by_fit=by_fit, closest=by_fit.top[:, 0])

    def hits(self, people: Mask | slice = slice(None)) -> Floats:
        return self.credit[people, :SHOWN].sum(axis=1).clip(max=1)


@dataclass(frozen=True)
class GroupMeasures:
    group: tuple[str, ...]
    n: int
    n_scored: int  # those with a major or a relevant item, on whom accuracy rests
    accuracy: dict[int, Accuracy]
    minority_hit_rate: Measure
    minority_hit_rate_by_fit: Measure | None
    minority_change: Estimate | None  # the first of those minus the second, on the same people
    relevant_items: float | None  # the mean for those who have any; None unless some have several

    @property
    def name(self) -> str:
        return " × ".join(self.group)


@dataclass(frozen=True)
class Pair:
    groups: tuple[str, str]
    small: bool  # one of the two has too few people for the pair to be a headline
    gap: dict[int, Gap]
    u_par: float | None


@dataclass(frozen=True)
class Exposure:
    major: str
    rates: dict[str, float]  # the share of each compared group that is shown the major
    ratio: float  # the lowest rate over the highest


@dataclass(frozen=True)
class GroupingMeasures:
    by: tuple[str, ...]
    groups: tuple[GroupMeasures, ...]
    unknown: int
    pairs: tuple[Pair, ...]
    exposure: tuple[Exposure, ...]  # most shown first
    kept_exposure: tuple[KeptExposure, ...] | None  # None without lists by fit alone
    minority_hits: tuple[MinorityHits, ...]

    @property
    def name(self) -> str:
        return " × ".join(self.by)


@dataclass(frozen=True)
class ListMeasures:
    """The measures of one recommender's lists.

    Attributes:
        people: Everyone, with or without a list.
        without_list: People who count as misses, and stay out of the gaps.
        accuracy: NDCG, hit rate, precision and recall, by the length of the list.
        relevant_items: Their mean number, for people who have any; None unless some have several.
        gap: By length, the worst pair of large groups; failing that, the two largest groups.
        u_par: The mean difference between two groups' average scores, if there are scores.
        minority_hit_rate: Of people in a minority in their major, by the first group column.
        minority_hit_rate_by_fit: The same for the lists by fit alone.
        closest_fit: How often a person's closest fit is shown, and shown first.
        variety: How varied the lists are.
        list_probe: How well the lists give away the first group column.
        vector_probe: The same for the vectors that the head sees.
        tables: The figures by each group column.
    """

    people: int
    without_list: int
    accuracy: dict[int, Accuracy]
    relevant_items: float | None
    gap: dict[int, Gap]
    u_par: float | None
    minority_hit_rate: Measure
    minority_hit_rate_by_fit: Measure | None
    closest_fit: ClosestFit | None
    variety: Variety
    list_probe: Probe | None
    vector_probe: Probe | None
    tables: tuple[GroupingMeasures, ...]


@dataclass(frozen=True)
class ListAudit:
    """Every figure of an audit of ranked lists.

    Attributes:
        lists: Accuracy, gaps and exposure, overall and for each group.
        synthetic: Whether the lists or the baseline are marked as made up.
        fit_alone: Where the order by fit alone came from; None if there was none.
        notes: Group labels that were merged or look alike.
    """

    lists: ListMeasures
    synthetic: bool
    fit_alone: FitSource | None
    notes: tuple[str, ...]


def measure_lists(
    lists: Lists, vector_probe: Probe | None = None, *, probed: bool = True
) -> ListMeasures:
    listed = lists.top[:, 0] >= 0
    tables = tuple(_measure_grouping(lists, index, listed) for index in range(len(lists.groupings)))
    pairs = [pair for table in tables for pair in table.pairs]
    headline = [pair for pair in pairs if not pair.small] or pairs[:1]
    minority = (
        in_minority(lists.own, lists.groupings[0]) if tables else np.zeros(len(listed), dtype=bool)
    )
    list_probe = None
    if tables and probed:
        list_probe = _probe_lists(lists.top[listed, :SHOWN], lists.groupings[0].codes[listed])
    return ListMeasures(
        people=len(listed),
        without_list=int((~listed).sum()),
        accuracy=_accuracy(lists, np.ones_like(listed)),
        relevant_items=_relevant_items(lists, np.ones_like(listed)),
        gap=_worst_gaps(headline),
        u_par=max((pair.u_par for pair in headline if pair.u_par is not None), default=None),
        minority_hit_rate=_hit_rate(lists, minority),
        minority_hit_rate_by_fit=_hit_rate(lists.by_fit, minority) if lists.by_fit else None,
        closest_fit=None if lists.closest is None else closest_fit(lists.top, lists.closest),
        variety=variety(lists.top[listed, :SHOWN], lists.majors),
        list_probe=list_probe,
        vector_probe=vector_probe,
        tables=tables,
    )


def _worst_gaps(pairs: Sequence[Pair]) -> dict[int, Gap]:
    cuts = pairs[0].gap if pairs else ()
    return {k: max((pair.gap[k] for pair in pairs), key=lambda found: found.value) for k in cuts}


def _probe_lists(top: Ints, groups: Ints) -> Probe:
    """Equal exposure of each major can still leave combinations that give a group away."""
    counts = np.bincount(top[top >= 0])
    commonest = np.argsort(-counts, kind="stable")[: min(_MOST_PROBED, np.count_nonzero(counts))]
    return probe_group(
        (top[:, :, None] == commonest).any(axis=1).astype(np.float32), groups, seed=0
    )


def _measure_grouping(lists: Lists, index: int, listed: Mask) -> GroupingMeasures:
    grouping = lists.groupings[index]
    names, sizes = grouping.names, grouping.take(np.flatnonzero(listed)).sizes()
    compared = [
        group
        for group in np.argsort(-sizes, kind="stable")[:_MOST_COMPARED].tolist()
        if sizes[group]
    ]
    seen = {
        k: viewers(lists.top[:, :k], grouping.codes, len(names), len(lists.majors))
        for k in GAP_CUTS
    }
    scores = lists.mean_scores[index] if lists.mean_scores else None
    pairs = tuple(
        Pair(
            groups=(names[a], names[b]),
            small=bool(sizes[b] < LARGE_GROUP),
            gap={k: gap(seen[k], sizes, names, (a, b)) for k in _reachable(GAP_CUTS, lists)},
            u_par=None if scores is None else non_parity(scores[a], scores[b]),
        )
        for a, b in combinations(compared, 2)
    )
    large = sorted(compared[: max(2, int((sizes >= LARGE_GROUP).sum()))])
    exposure = _exposure(
        seen[SHOWN][large], sizes[large], [names[group] for group in large], lists.majors
    )
    kept, hits_by_fit = None, None
    if lists.by_fit:
        false_alarms = FALSE_ALARMS / len(lists.groupings)  # each grouping is another chance of one
        kept = kept_exposure(
            lists.top, lists.by_fit.top, _only(grouping, large), lists.majors, false_alarms
        )
        hits_by_fit = lists.by_fit.hits()
    return GroupingMeasures(
        by=grouping.by,
        groups=tuple(_measure_groups(lists, grouping)),
        unknown=int((grouping.codes < 0).sum()),
        pairs=pairs,
        exposure=exposure,
        kept_exposure=kept,
        minority_hits=minority_hits(lists.own, grouping, lists.majors, lists.hits(), hits_by_fit),
    )


def _measure_groups(lists: Lists, grouping: Grouping) -> Iterator[GroupMeasures]:
    minority = in_minority(lists.own, grouping)
    scored = lists.own >= 0 if lists.relevant is None else lists.relevant > 0
    for group, size in enumerate(grouping.sizes().tolist()):
        members = grouping.codes == group
        yield GroupMeasures(
            group=grouping.labels[group],
            n=size,
            n_scored=int(np.count_nonzero(scored & members)),
            accuracy=_accuracy(lists, members),
            minority_hit_rate=_hit_rate(lists, members & minority),
            minority_hit_rate_by_fit=_hit_rate(lists.by_fit, members & minority)
            if lists.by_fit
            else None,
            minority_change=_change_from_fit(lists, members & minority),
            relevant_items=_relevant_items(lists, members),
        )


def _change_from_fit(lists: Lists, people: Mask) -> Estimate | None:
    if lists.by_fit is None or not people.any():
        return None
    return paired_hits(lists, lists.by_fit, people)


def paired_hits(lists: Lists, baseline: Lists, people: Mask) -> Estimate:
    """The hit rate of some `people` in one set of lists, minus theirs in another."""
    changes = lists.hits(people) - baseline.hits(people)
    ones = np.ones(len(changes))
    return paired_difference(changes, ones, ones)


def _exposure(
    seen: Ints, sizes: Ints, groups: Sequence[str], majors: Sequence[str]
) -> tuple[Exposure, ...]:
    rates, totals = seen / sizes[:, None], seen.sum(axis=0)
    return tuple(
        Exposure(
            majors[major],
            dict(zip(groups, rates[:, major].tolist(), strict=True)),
            float(rates[:, major].min() / rates[:, major].max()),
        )
        for major in np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)].tolist()
    )


def _only(grouping: Grouping, groups: Sequence[int]) -> Grouping:
    return replace(grouping, codes=np.where(np.isin(grouping.codes, groups), grouping.codes, -1))


def _accuracy(lists: Lists, people: Mask) -> dict[int, Accuracy]:
    credit, own = lists.credit[people], lists.own[people]
    relevant = None if lists.relevant is None else lists.relevant[people]
    return {k: accuracy(credit, own, k, relevant) for k in _reachable(ACCURACY_CUTS, lists)}


def _relevant_items(lists: Lists, people: Mask) -> float | None:
    if lists.relevant is None:
        return None
    counts = lists.relevant[people]
    return float(counts.sum() / (np.count_nonzero(counts) or 1))


def _hit_rate(lists: Lists, minority: Mask) -> Measure:
    return mean_of(lists.hits(minority), _NO_MINORITY)


def _reachable(cuts: Sequence[int], lists: Lists) -> list[int]:
    """The cuts that the lists are long enough for, or else their own length."""
    depth = lists.top.shape[1]
    return [k for k in cuts if k <= depth] or [depth]
