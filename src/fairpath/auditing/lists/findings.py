"""What the measures of ranked lists amount to, in words that every report on lists shares."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from itertools import permutations

from fairpath.auditing.lists.charts import (
    exposure_chart,
    hit_rate_chart,
    in_top,
    least_shown_chart,
    right_answer,
)
from fairpath.auditing.lists.measures import GroupingMeasures, GroupMeasures, ListMeasures
from fairpath.core.gaps import NOTICEABLE_GAP, SHOWN, Gap
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.intervals import FALSE_ALARMS, Estimate, bonferroni_z, difference
from fairpath.core.levelling import KeptExposure
from fairpath.report.document import Finding, Standing, first_few, points, quoted
from fairpath.report.findings import caution
from fairpath.tables.labels import counted, some

NAME = "These lists"
# Degrees of harm, which order the findings of one standing.
_MINORITY_UNEVEN, _UNEVEN, _HIDING, _STEERING = range(4)
_MARGIN = 0.05  # between two groups' hit rates
_FEWEST_COMPARED = 30  # people, for a group's hit rate
_NOTICEABLE_FALL = 0.01  # in a minority's hit rate
_MOST_NAMED = 3  # hidden majors in one finding
_TOO_NOISY = 0.15  # a chance level that could hide a large gap
SHARE = ".1%"
TERMS = {
    "NDCG": "how high people's own majors stand in their lists, from 0 (absent) to 1 (first).",
    "U_PAR": "the mean difference between two groups' average scores. It ignores the lists.",
    "Fit alone": "majors in the order of their fit to a person, before any balancing.",
}


class Likeness(Enum):
    """Each value follows "Groups"."""

    ALIKE = "see much the same majors"
    UNSURE = "cannot be called alike or different, since too few people were tested"
    DIFFERENT = "see different majors"


def likeness(gap: Gap) -> Likeness:
    if gap.value <= gap.chance + NOTICEABLE_GAP:
        return Likeness.ALIKE if gap.chance <= _TOO_NOISY else Likeness.UNSURE
    return Likeness.DIFFERENT if gap.value > gap.high else Likeness.UNSURE


def overall_likeness(measures: ListMeasures, gap: Gap) -> Likeness:
    """Small groups can be shown to differ, but not to be alike."""
    only_small = all(pair.small for table in measures.tables for pair in table.pairs)
    found = likeness(gap)
    return Likeness.UNSURE if only_small and found is Likeness.ALIKE else found


def shown_length(measures: ListMeasures) -> int:
    """The usual length of a list, unless these are shorter."""
    return min(SHOWN, max(measures.accuracy))


def hidden_majors(measures: ListMeasures) -> set[str]:
    entries = (entry for table in measures.tables for entry in table.kept_exposure or ())
    return {entry.major for entry in entries if entry.hidden}


def list_findings(measures: ListMeasures, method: str = NAME) -> list[Finding]:
    found = [*_gap(measures, method), *_hiding(measures, method), *_small_groups(measures)]
    if not measures.gap:
        found.append(Finding("There are no two groups to compare.", standing=Standing.CONTEXT))
    compared = [
        (table, [group for group in table.groups if group.n >= _FEWEST_COMPARED])
        for table in measures.tables
    ]
    # Each ordered pair of groups is two tests, and each group is one against fit alone.
    tests = sum(len(groups) * (2 * len(groups) - 1) for _, groups in compared)
    z = bonferroni_z(tests, FALSE_ALARMS / 2)
    for table, groups in compared:
        found += _hit_rates(table, groups, shown_length(measures), z)
        found += _between_minorities(table, groups, shown_length(measures), z)
        found += _minorities(table, groups, shown_length(measures), z)
        found += _majors_minorities(table, shown_length(measures))
    return found


def _clearest_gap(measures: ListMeasures, length: int) -> Gap:
    """The widest gap may be noise between small groups, and must not hide one between large."""
    gaps = (pair.gap[length] for table in measures.tables for pair in table.pairs if not pair.small)
    return max(
        (gap for gap in gaps if likeness(gap) is Likeness.DIFFERENT),
        key=lambda gap: gap.value - gap.high,
        default=measures.gap[length],
    )


def _gap(measures: ListMeasures, method: str) -> Iterator[Finding]:
    if not measures.gap:
        return
    length = max(cut for cut in measures.gap if cut <= SHOWN)
    gap = _clearest_gap(measures, length)
    table = next(at for at in measures.tables if any(pair.gap[length] is gap for pair in at.pairs))
    found = overall_likeness(measures, gap)
    standing, verdict = {
        Likeness.DIFFERENT: (Standing.CLEAR, "differs"),
        Likeness.UNSURE: (Standing.UNSURE, "too little data"),
        Likeness.ALIKE: (Standing.MET, "alike"),
    }[found]
    places = "first places" if length == 1 else f"top-{length} places"
    figures = (
        f"{gap.value:{SHARE}} of {places} would have to change for "
        f"{' and '.join(map(quoted, gap.groups))} to match, and chance alone gives {gap.chance:{SHARE}}."
    )
    topics = frozenset(["gap"])
    leaning = list(_leaning_majors(table, gap)) if standing == Standing.CLEAR else []
    yield from leaning
    yield Finding(
        " ".join([f"Groups {found.value}: {figures}", *(major.text for major in leaning)]),
        verdict,
        standing=standing,
        what=f"the majors shown, by {table.name}",
        who=gap.groups[1],
        against=gap.groups[0],
        figure=f"{gap.value:{SHARE}} (chance {gap.chance:{SHARE}})",
        people=sum(group.n for group in table.groups if group.name in gap.groups),
        harm=_STEERING,
        topics=topics,
        chart=exposure_chart({method: table}, shown_length(measures)),
    )
    if found is Likeness.ALIKE:  # beside a failure, the figures stand without their verdict
        yield Finding(f"Of the majors shown, {figures}", standing=Standing.CONTEXT, topics=topics)


def whole_list_findings(measures: ListMeasures) -> Iterator[Finding]:
    """Someone else's lists may be shown, and balanced, at more than the usual length."""
    if not measures.gap or (longest := max(measures.gap)) <= SHOWN:
        return
    gap = measures.gap[longest]
    figures = f"the gap is {gap.value:{SHARE}}, and chance gives {gap.chance:{SHARE}}"
    if overall_likeness(measures, gap) is Likeness.DIFFERENT:
        text = f"In the top {longest}, groups {Likeness.DIFFERENT.value}: {figures}."
        yield Finding(text, "differs", standing=Standing.CLEAR, harm=_HIDING)
    else:
        yield Finding(f"In the top {longest}, {figures}.", standing=Standing.CONTEXT)


def _leaning_majors(table: GroupingMeasures, gap: Gap) -> Iterator[Finding]:
    """For each of the two groups, the major that leans most its way."""
    for own, other in permutations(gap.groups):
        entry = max(table.exposure, key=lambda at: at.rates[own] - at.rates[other])
        more, less = (f"{entry.rates[group]:{SHARE}}" for group in (own, other))
        yield Finding(
            f"{quoted(entry.major)} is shown to {more} of {quoted(own)}, against {less}.",
            what=f"those shown {entry.major}",
            who=own,
            against=other,
            figure=f"{more} against {less}",
            people=sum(group.n for group in table.groups if group.name in gap.groups),
        )


def _hiding(measures: ListMeasures, method: str) -> Iterator[Finding]:
    count = counted(len(hidden_majors(measures)), "major")
    for table in measures.tables:
        for entry in [entry for entry in table.kept_exposure or () if entry.hidden][:1]:
            yield Finding(
                f"The lists hide {count} from a group that sees them least. {_loss(entry)}",
                "hides majors",
                standing=Standing.CLEAR,
                what=f"exposure of {entry.major}",
                who=entry.group,
                against="fit alone",
                figure=f"{entry.rate:{SHARE}} (by fit {entry.by_fit:{SHARE}})",
                people=sum(group.n for group in table.groups if group.name == entry.group),
                harm=_HIDING,
                size=entry.by_fit - entry.rate,
                topics=frozenset(["hiding"]),
                chart=least_shown_chart({method: table}, shown_length(measures)),
            )
    could_tell = any(
        table.kept_exposure and not all(pair.small for pair in table.pairs)
        for table in measures.tables
    )
    if could_tell and not hidden_majors(measures):
        yield Finding("No major was found hidden from a group.", standing=Standing.MET)


def hiding_findings(method: str, measures: ListMeasures) -> Iterator[Finding]:
    """For a report's detail: the largest falls by each group column."""
    for table in measures.tables:
        hidden = [entry for entry in table.kept_exposure or () if entry.hidden]
        if not hidden:
            continue
        count = counted(len(hidden), "major")
        sentences = [
            f"{method}: {count} hidden, by {table.name}.",
            *map(_loss, hidden[:_MOST_NAMED]),
        ]
        if len(hidden) > _MOST_NAMED:
            sentences.append(f"Those are the {_MOST_NAMED} largest falls.")
        yield Finding(" ".join(sentences), "hides majors")


def _loss(entry: KeptExposure) -> str:
    return (
        f"For {entry.group}, {entry.major} is shown to {entry.rate:.1%}, "
        f"against {entry.by_fit:.1%} by fit alone."
    )


def _hit_rates(
    table: GroupingMeasures, groups: list[GroupMeasures], length: int, z: float
) -> Iterator[Finding]:
    """The pair whose hit rates differ most clearly, unless that is within the margin."""
    hits = {
        group.name: rate
        for group in groups
        if isinstance(rate := group.accuracy[length].hit_rate, Estimate)
    }
    if len(hits) < 2:
        return
    low, high, gap = _clearest_pair(hits, z)
    if gap.high <= _MARGIN:
        return
    is_clear = gap.low > 0
    opening = f"The lists are right less often for {quoted(low)}"
    if not is_clear:
        opening = f"There is too little data to show or rule out a gap in hit rates by {table.name}"
    yield Finding(
        f"{opening}: {hits[low].value:{SHARE}} of {quoted(low)} have {right_answer(groups[0])} "
        f"{in_top(length)}, against {hits[high].value:{SHARE}} of {quoted(high)}, a gap of {points(gap)}.",
        "differs" if is_clear else "too little data",
        standing=Standing.CLEAR if is_clear else Standing.UNSURE,
        what=f"hit rates by {table.name}",
        who=low,
        against=high,
        figure=points(gap),
        people=sum(group.n for group in groups if group.name in (low, high)),
        harm=_UNEVEN,
        size=gap.value if len(table.by) == 1 else gap.low,
        topics=frozenset(("hits", column) for column in table.by),
        chart=hit_rate_chart(table, length, (low, high)),
    )


def _clearest_pair(rates: dict[str, Estimate], z: float) -> tuple[str, str, Estimate]:
    """The lower group, the higher, and their difference."""
    gaps = (
        (low, high, difference(rates[high], rates[low]).widened(z))
        for low, high in permutations(rates, 2)
    )
    return max(gaps, key=lambda entry: entry[2].low)


def _between_minorities(
    table: GroupingMeasures, groups: list[GroupMeasures], length: int, z: float
) -> Iterator[Finding]:
    """The lists may find one group's unusual choices, and miss another's."""
    hits = {at.name: rate for at in groups if isinstance(rate := at.minority_hit_rate, Estimate)}
    if len(hits) < 2:
        return
    low, high, gap = _clearest_pair(hits, z)
    if gap.low <= _MARGIN:
        return
    yield Finding(
        f"Of those in a minority in their major, {hits[low].value:{SHARE}} of {quoted(low)} have it "
        f"{in_top(length)}, against {hits[high].value:{SHARE}} of {quoted(high)}.",
        "differs",
        standing=Standing.CLEAR,
        what=f"hit rates of minorities in their majors, by {table.name}",
        who=low,
        against=high,
        figure=points(gap),
        people=sum(group.n for group in groups if group.name in (low, high)),
        harm=_MINORITY_UNEVEN,
        size=gap.low,
        topics=frozenset(("between minorities", column) for column in table.by),
        chart=hit_rate_chart(table, length, (low, high)),
    )


def _minorities(
    table: GroupingMeasures, groups: list[GroupMeasures], length: int, z: float
) -> Iterator[Finding]:
    """Balancing is meant to help people in a major that more of another group hold."""
    for group in groups:
        change, by_fit = group.minority_change, group.minority_hit_rate_by_fit
        if change is None or by_fit is None or change.value > -_NOTICEABLE_FALL:
            continue
        change = change.widened(z)
        text = (
            f"Where {quoted(group.name)} are a minority in their major, "
            f"{group.minority_hit_rate.value:{SHARE}} have it {in_top(length)}, against "
            f"{by_fit.value:{SHARE}} by fit alone"
        )
        if not change.excludes_zero:
            if len(table.by) == 1:
                yield replace(caution(f"{text}. Chance could explain that."), harm=_HIDING)
            continue
        yield Finding(
            f"{text}: a change of {points(change)}.",
            "differs",
            standing=Standing.CLEAR,
            what=f"minorities' hit rate, by {table.name}",
            who=group.name,
            against="fit alone",
            figure=points(change),
            people=group.n,
            harm=_UNEVEN,
            size=-change.high,
            topics=frozenset(("minority", column) for column in table.by),
            chart=hit_rate_chart(table, length, [group.name]),
        )


def _majors_minorities(table: GroupingMeasures, length: int) -> Iterator[Finding]:
    """A group's minorities can gain on average, while those in one major lose."""
    compared = [entry for entry in table.minority_hits if entry.n >= _FEWEST_COMPARED]
    z = bonferroni_z(2 * len(compared))
    for entry in compared:
        now, by_fit = entry.hit_rate, entry.by_fit
        if by_fit is None:
            continue
        fall = difference(by_fit, now).widened(z)  # as if unpaired, which errs on the wide side
        if fall.low <= 0:
            continue
        who = first_few(map(quoted, entry.groups))
        yield Finding(
            f"Of {who} in {entry.major}, {now.value:{SHARE}} have it {in_top(length)}, "
            f"down from {by_fit.value:{SHARE}} by fit alone.",
            "differs",
            standing=Standing.CLEAR,
            what=f"the minority's hit rate in {entry.major}",
            who=some(entry.groups),
            against="fit alone",
            figure=points(fall),
            people=entry.n,
            harm=_UNEVEN,
            size=fall.low,
            topics=frozenset(("minority", column) for column in table.by),
        )


def _small_groups(measures: ListMeasures) -> Iterator[Finding]:
    for table in measures.tables:
        small = [
            f"{group.name} ({group.n:,})" for group in table.groups if 0 < group.n < LARGE_GROUP
        ]
        if small:
            yield caution(
                f"Groups of under {LARGE_GROUP} tested people are too small to judge well. "
                f"By {table.name}: {some(small)}."
            )
