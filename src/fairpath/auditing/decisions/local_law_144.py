"""A New York City Local Law 144 bias audit (6 RCNY § 5-301): its tables, findings and section."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairpath.auditing.decisions import charts
from fairpath.auditing.decisions.criteria import EXCLUDED, RARE_SHARE, ROUNDING
from fairpath.auditing.decisions.groups import AuditTable, GroupFigures, selection_rates
from fairpath.auditing.decisions.request import Request
from fairpath.auditing.decisions.wording import (
    DIRECT,
    INDIRECT,
    NOT_RULED_OUT,
    SOLID,
    may_be_chance,
    row_label,
    small_note,
    with_exact_p,
    with_size,
)
from fairpath.core.arrays import Floats
from fairpath.core.intervals import Z95, Estimate
from fairpath.report.document import (
    Finding,
    Grid,
    Part,
    Section,
    Standing,
    figure,
    first_few,
    points,
    quoted,
    ratio_interval,
    ratio_value,
    style_beside,
)
from fairpath.report.findings import caution, ranked
from fairpath.tables.genders import genders_of, plain
from fairpath.tables.races import names_a_race

_SAID_OF_MOST = re.compile(r"(?<=\S) \(not hispanic or latino\)$", re.IGNORECASE)


@dataclass(frozen=True)
class Category:
    group: tuple[str, ...]
    applicants: int
    selected: int
    rate: float | None  # the selection rate; for scores cut at their median, the scoring rate
    impact_ratio: float | None
    excluded: bool  # from the impact ratios; its count and rate are still published
    flagged: bool  # its ratio is under four fifths, or what `tolerance` makes of that
    small: bool
    against: str | None  # if flagged, the category that shows best whether its gap is real
    shortfall: Estimate | None  # that one's rate minus its own, allowing for every comparison
    exact_p: float | None  # Fisher's test of that pair alone, if chance is not ruled out

    @property
    def name(self) -> str:
        return " × ".join(self.group)


@dataclass(frozen=True)
class LocalLawTable:
    by: tuple[str, ...]
    decision: str | None
    categories: tuple[Category, ...]
    unknown: int  # people assessed but left out, for want of a category
    reference: str | None


def local_law_table(table: AuditTable, z: float) -> LocalLawTable:
    """The ratios are the audit's own, so that no group has two."""
    known = [group for group in table.groups if not group.unknown]
    rated = [group for group in known if group.impact_ratio.value is not None]
    least_gaps = selection_rates(*rated).confirmed_differences(z) if rated else np.empty((0, 0))
    gaps_to = dict(zip((group.name for group in rated), least_gaps.T, strict=True))
    flagged = {group.name for group in table.low_ratios}

    def category(group: GroupFigures) -> Category:
        against = shortfall = exact_p = None
        if group.name in flagged:
            against = _rival(group, table, rated, gaps_to[group.name])
            rates = selection_rates(against, group)
            shortfall = rates.gap(0, 1, z)
            exact_p = None if shortfall.low > 0 else rates.exact_p(0, 1)
        return Category(
            group=group.group,
            applicants=group.n,
            selected=group.selected,
            rate=group.selection_rate.value,
            impact_ratio=group.impact_ratio.value,
            excluded=group.impact_ratio == EXCLUDED,
            flagged=group.name in flagged,
            small=group.small,
            against=against.name if against else None,
            shortfall=shortfall,
            exact_p=exact_p,
        )

    unknown = sum(group.n for group in table.groups if group.unknown)
    categories = tuple(map(category, known))
    return LocalLawTable(table.by, table.decision, categories, unknown, table.reference)


def _rival(
    own: GroupFigures, table: AuditTable, rated: Sequence[GroupFigures], least_gaps: Floats
) -> GroupFigures:
    """The highest category, unless another shows the gap more solidly."""
    least, ratio = table.criteria["four_fifths"].margin, own.impact_ratio.value or 0

    def merit(entry: tuple[GroupFigures, float]) -> tuple[bool, bool, bool, float]:
        other, gap = entry
        is_clear, is_highest = gap > 0, other.name == table.reference
        is_far_above = ratio < least * (other.impact_ratio.value or 0) - ROUNDING
        is_solid = not other.small and (is_clear or is_far_above)
        return is_clear, is_solid, is_highest and (is_clear or not is_solid), gap

    return max(zip(rated, least_gaps.tolist(), strict=True), key=merit)[0]


def law_findings(
    tables: Sequence[AuditTable], laws: Sequence[LocalLawTable], request: Request
) -> Iterator[Finding]:
    """The flagged categories of each table, and the lowest ratio of all."""
    least = 1 - request.tolerance
    for table, law in zip(tables, laws, strict=False):
        found = ranked(_flagged(table, row, least) for row in law.categories if row.flagged)
        if not found:
            continue
        first, *others = found
        yield replace(first, text=first.text + _more_flagged(table, others, least))
        # Doubtful gaps from one small category would all say the same.
        yield from (
            at
            for at in others
            if at.standing == Standing.CLEAR or not table.group(at.against).small
        )
    rated = [
        (table, group)
        for table in tables[: len(laws)]
        for group in table.compared
        if group.impact_ratio.value is not None and len(table.compared) > 1
    ]
    if rated:
        table, group = min(rated, key=lambda entry: entry[1].impact_ratio.value or 0)
        ratio = ratio_value(group.impact_ratio, least)
        yield Finding(
            f"The lowest impact ratio is {ratio}, for {_briefly(group)}.",
            standing=Standing.CONTEXT,
            topics=frozenset([(table.name, group.name)]),
        )


def _flagged(table: AuditTable, row: Category, least: float) -> Finding:
    assert table.reference and row.against and row.shortfall
    own, other, highest = map(table.group, (row.name, row.against, table.reference))
    is_clear, ratio = row.shortfall.low > 0, ratio_value(own.impact_ratio, least)
    chance = "Chance does not explain the gap." if is_clear else may_be_chance(row.exact_p)
    if not is_clear and row.exact_p is None and selection_rates(other, own).gap(0, 1, Z95).low > 0:
        chance = f"Taken alone, this pair differs; {NOT_RULED_OUT}"
    against = f"were selected, against {other.selection_rate.value:.1%} of"
    if other is highest:
        text = (
            f"{_briefly(own)} has an impact ratio of {ratio}: {row.rate:.1%} {against} the "
            f"highest category, {_briefly(highest)}. {chance}"
        )
        size = with_exact_p(f"ratio {ratio_interval(own.impact_ratio, least)}", row.exact_p)
    else:
        text = (
            f"{row.rate:.1%} of {_briefly(own)} {against} {_briefly(other)}. {chance} The law "
            f"divides by {_briefly(highest)}, for an impact ratio of {ratio}."
        )
        size = with_exact_p(points(row.shortfall), row.exact_p)
    # A column leads the intersection, which only divides the same people further.
    harm = DIRECT if len(table.by) > 1 else SOLID
    sides = row.name, other.name
    return Finding(
        f"By {table.name}, {text}",
        "flagged",
        standing=Standing.CLEAR if is_clear else Standing.FLAGGED,
        what=f"the impact ratio by {table.name}",
        who=row.name,
        against=other.name,
        figure=size,
        people=own.n + other.n,
        harm=INDIRECT if own.small or other.small else harm,
        size=-(row.impact_ratio or 0) if is_clear else row.shortfall.low,
        topics=frozenset([table.name, (table.name, row.name)]),
        chart=charts.impact_ratios(table, least, sides),
    )


def _more_flagged(table: AuditTable, others: Sequence[Finding], least: float) -> str:
    """How many, and those that are not small."""
    if not others:
        return ""
    groups = [table.group(found.who) for found in others]
    named = [group for group in groups if not group.small] or groups[:1]
    ratios = first_few(f"{_briefly(at)} at {ratio_value(at.impact_ratio, least)}" for at in named)
    return (
        f" In all, {len(others) + 1} are flagged for a ratio under {least:.3g}, including {ratios}."
    )


def _briefly(group: GroupFigures) -> str:
    """For a sentence: without the words that end all but one of the EEOC's names."""
    labels = tuple(_SAID_OF_MOST.sub("", label) for label in group.group)
    return with_size(replace(group, group=labels))


def law_cautions(tables: Sequence[AuditTable]) -> Iterator[Finding]:
    """Where the labels or the columns are not those of the law, or one person sways every ratio."""
    covered = set()
    for table in {table.by: table for table in tables if len(table.by) == 1}.values():
        labels = [group.name for group in table.compared]
        kinds = [
            "sex"
            if gender in ("female", "male")
            else "race"
            if names_a_race(plain(label))
            else None
            for label, gender in zip(labels, genders_of(labels), strict=True)
        ]
        covered |= set(kinds)
        if stray := [label for label, kind in zip(labels, kinds, strict=True) if not kind]:
            yield Finding(
                f"In {table.by[0]}, the law has no category {first_few(map(quoted, stray))}. "
                "Every label is compared unless --unknown names it.",
                standing=Standing.LEAD if any(kinds) else Standing.CAUTION,
                harm=DIRECT,
            )
    if lacking := [kind for kind in ("sex", "race") if kind not in covered]:
        yield caution(
            f"The law also wants {' and '.join(lacking)}, and the intersection of sex and race: "
            "name both columns with --group."
        )
    if any(map(_highest_is_rare, tables)):
        yield Finding(
            "A tiny highest category sways every ratio: --exclude-rare leaves out rare ones.",
            standing=Standing.CONTEXT,
        )


def _highest_is_rare(table: AuditTable) -> bool:
    if table.reference is None:
        return False
    highest = table.group(table.reference)
    return highest.small and highest.n < RARE_SHARE * sum(group.n for group in table.compared)


def law_section(laws: Sequence[LocalLawTable], request: Request) -> Section:
    parts: list[Part] = [_law_table(table, request) for table in laws]
    if request.threshold not in (None, "median"):
        parts.append(
            "These are selection rates at your threshold. For a tool that gives scores, "
            "§ 5-301(c) asks for scoring rates above the median: use --threshold median."
        )
    parts.append("The law also requires an independent auditor and the EEOC's categories.")
    return Section("New York City Local Law 144", parts, brief=True)


def _law_table(table: LocalLawTable, request: Request) -> Grid:
    scored = request.threshold == "median"
    rates = ("Above the median", "Scoring rate") if scored else ("Selected", "Selection rate")
    flagged = sum(row.flagged for row in table.categories)
    of_class = f", class {table.decision}" if table.decision else ""
    return Grid(
        f"Local Law 144: {' × '.join(table.by)}{of_class}",
        [
            "Category",
            "Applicants",
            *rates,
            "Impact ratio" + (f", {flagged} flagged" if flagged else ""),
        ],
        [
            [
                row_label(row.name, small=row.small and row.applicants > 0),
                f"{row.applicants:,}",
                f"{round(row.applicants * (row.rate or 0), 1):,.12g}",
                figure(row.rate, ".1%"),
                _law_ratio(row, 1 - request.tolerance),
            ]
            for row in table.categories
        ],
        _law_note(table, request),
    )


def _law_note(table: LocalLawTable, request: Request) -> str:
    sentences = [f"Ratios are against “{table.reference}”."] if table.reference else []
    sentences.append(f"{table.unknown:,} assessed in an unknown category are left out.")
    if request.id:
        sentences.append("Someone selected on half of their rows counts as half selected.")
    if any(row.flagged for row in table.categories):
        sentences.append(
            f"Ratios under {1 - request.tolerance:.3g} are flagged; this law sets no pass mark."
        )
    if any(row.excluded for row in table.categories):
        sentences.append(
            "Categories under 2% of the people of known category are excluded from the ratios, "
            f"as 6 RCNY § 5-301(d) allows. The auditor's reason: {quoted(request.exclude_rare or '')}."
        )
    if any(row.small and row.applicants for row in table.categories):
        sentences.append(small_note(request.min_group))
    return " ".join(sentences)


def _law_ratio(row: Category, least: float) -> str:
    if row.excluded:
        return "excluded"
    style = style_beside(least, row.impact_ratio or 0)
    return ("flagged: " if row.flagged else "") + figure(row.impact_ratio, style)
