"""A New York City Local Law 144 bias audit (6 RCNY § 5-301): its tables, findings and section."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fairpath.auditing.decisions import charts
from fairpath.auditing.decisions.criteria import RARE_SHARE, ROUNDING
from fairpath.auditing.decisions.groups import AuditTable, GroupFigures, selection_rates
from fairpath.auditing.decisions.request import Request
from fairpath.auditing.decisions.wording import (
    DIRECT,
    INDIRECT,
    SOLID,
    also_under,
    may_be_chance,
    ratio_figure,
    row_label,
    small_note,
    with_size,
)
from fairpath.core.intervals import Estimate
from fairpath.report.document import (
    Finding,
    Grid,
    Part,
    Section,
    Standing,
    figure,
    first_few,
    interval,
    quoted,
)
from fairpath.tables.genders import genders_of, plain

# Words of the EEO-1 report's race and ethnicity categories, as `plain` writes them.
_RACES = re.compile(
    "hispanic|latin|white|caucasian|black|african|hawaiian|pacific|asian|american?indian"
    "|amerindian|alaska|nativeamerican|(two|2)(ormore)?races|twoormore|multiracial"
)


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
    # If flagged, the reference's rate minus its own, allowing for every comparison in the report.
    shortfall: Estimate | None
    exact_p: float | None  # Fisher's test of that pair alone, if either is small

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


def local_law_table(table: AuditTable, request: Request, z: float) -> LocalLawTable:
    """The ratios are the audit's own, so that no group has two."""
    known = [group for group in table.groups if not group.unknown]
    least = RARE_SHARE * sum(group.n for group in known) if request.exclude_rare else 0

    def category(group: GroupFigures) -> Category:
        ratio = None if group.n < least else group.impact_ratio.value
        flagged = ratio is not None and ratio < 1 - request.tolerance - ROUNDING
        shortfall = exact_p = None
        if flagged and table.reference:
            pair = table.group(table.reference), group
            rates = selection_rates(*pair)
            shortfall = rates.gap(0, 1, z)
            exact_p = rates.exact_p(0, 1) if any(at.small for at in pair) else None
        return Category(
            group=group.group,
            applicants=group.n,
            selected=group.selected,
            rate=group.selection_rate.value,
            impact_ratio=ratio,
            excluded=group.n < least,
            flagged=flagged,
            small=group.small,
            shortfall=shortfall,
            exact_p=exact_p,
        )

    unknown = sum(group.n for group in table.groups if group.unknown)
    categories = tuple(map(category, known))
    return LocalLawTable(table.by, table.decision, categories, unknown, table.reference)


def law_findings(
    tables: Sequence[AuditTable], laws: Sequence[LocalLawTable], request: Request
) -> Iterator[Finding]:
    """Each flagged category, and the lowest ratio of all."""
    rows = [
        (table, law, row)
        for table, law in zip(tables, laws, strict=False)
        for row in law.categories
        if row.impact_ratio is not None and len(table.compared) > 1
    ]
    least = 1 - request.tolerance
    yield from (_flagged(table, law, row, least) for table, law, row in rows if row.flagged)
    if rows:
        table, _, row = min(rows, key=lambda entry: entry[2].impact_ratio or 0)
        whose = with_size(table.group(row.name))
        yield Finding(
            f"The lowest impact ratio is {row.impact_ratio:.3f}, for {whose}.",
            standing=Standing.CONTEXT,
            topics=frozenset([(table.name, row.name)]),
        )


def _flagged(table: AuditTable, law: LocalLawTable, row: Category, least: float) -> Finding:
    assert table.reference is not None and row.shortfall is not None
    own, highest = table.group(row.name), table.group(table.reference)
    is_clear = row.shortfall.low > 0
    text = (
        f"By {table.name}, {with_size(own)} has an impact ratio of {row.impact_ratio:.3f}: "
        f"{row.rate:.1%} were selected, against {highest.selection_rate.value:.1%} of the highest "
        f"category, {with_size(highest)}. "
    )
    text += "Chance does not explain the gap." if is_clear else may_be_chance(row.exact_p)
    others = [table.group(at.name) for at in law.categories if at.flagged and at is not row]
    if others and len(table.by) == 1:
        text += f" {also_under(least, others)}"
    sides = row.name, highest.name
    # A column leads the intersection, which only divides the same people further.
    harm = DIRECT if len(table.by) > 1 else SOLID
    return Finding(
        text,
        "flagged",
        standing=Standing.CLEAR if is_clear else Standing.FLAGGED,
        what=f"the impact ratio by {table.name}",
        who=row.name,
        against=highest.name,
        figure=ratio_figure(interval(own.impact_ratio), row.exact_p),
        people=own.n + highest.n,
        harm=INDIRECT if own.small or highest.small else harm,
        size=row.shortfall.value,
        topics=frozenset([table.name, (table.name, row.name)]),
        chart=charts.impact_ratios(table, least, sides),
    )


def stray_labels(table: AuditTable) -> Iterator[Finding]:
    """A label that names neither a sex nor a race can be the highest, and so change every ratio."""
    labels = [group.name for group in table.compared]
    stray = [
        label
        for label, gender in zip(labels, genders_of(labels), strict=True)
        if gender not in ("female", "male") and not _RACES.search(plain(label))
    ]
    if stray:
        yield Finding(
            f"In {table.by[0]}, the law has no category {first_few(map(quoted, stray))}. Every label is compared "
            "unless --unknown names it.",
            standing=Standing.LEAD if len(stray) < len(labels) else Standing.CAUTION,
            harm=DIRECT,
        )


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
    of_class = f", class {table.decision}" if table.decision else ""
    return Grid(
        f"Local Law 144: {' × '.join(table.by)}{of_class}",
        ["Category", "Applicants", *rates, "Impact ratio"],
        [
            [
                row_label(row.name, small=row.small and row.applicants > 0),
                f"{row.applicants:,}",
                f"{row.selected:,}",
                figure(row.rate, ".1%"),
                _law_ratio(row),
            ]
            for row in table.categories
        ],
        _law_note(table, request),
    )


def _law_note(table: LocalLawTable, request: Request) -> str:
    sentences = [f"Ratios are against “{table.reference}”."] if table.reference else []
    sentences.append(f"{table.unknown:,} assessed in an unknown category are left out.")
    if any(row.flagged for row in table.categories):
        sentences.append(
            f"Ratios under {1 - request.tolerance:.3g} are flagged; this law sets no pass mark."
        )
    if any(row.excluded for row in table.categories):
        sentences.append(
            "Categories under 2% of the people of known category are excluded from the ratios, "
            f"as 6 RCNY § 5-301(d) allows. The auditor's reason: {request.exclude_rare}"
        )
    if any(row.small and row.applicants for row in table.categories):
        sentences.append(small_note(request.min_group))
    return " ".join(sentences)


def _law_ratio(row: Category) -> str:
    if row.excluded:
        return "excluded"
    return ("flagged: " if row.flagged else "") + figure(row.impact_ratio)
