"""The report of `fairpath audit`: the answer first, then the figures behind it."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import partial

from fairpath.auditing.decisions import charts
from fairpath.auditing.decisions.criteria import Criterion
from fairpath.auditing.decisions.findings import findings
from fairpath.auditing.decisions.groups import AuditTable, GroupFigures
from fairpath.auditing.decisions.local_law_144 import law_section
from fairpath.auditing.decisions.models import Comparison
from fairpath.auditing.decisions.request import Request
from fairpath.auditing.decisions.result import Audit
from fairpath.auditing.decisions.score_report import score_sections
from fairpath.auditing.decisions.strata import Conditional
from fairpath.auditing.decisions.wording import MOST_CHARTS, row_label, small_note
from fairpath.core.criteria import CRITERIA, RATES, SELECTION, judged_rates
from fairpath.core.intervals import FALSE_ALARMS, Estimate
from fairpath.report.document import (
    Chart,
    Document,
    Finding,
    Grid,
    Part,
    Section,
    Standing,
    figure,
    interval,
    p_value,
    points,
    quoted,
    ratio_interval,
    ratio_value,
    signed_points,
    style_beside,
)
from fairpath.report.findings import document_of, ranked
from fairpath.report.terms import CLASSIFIER_TERMS
from fairpath.tables.labels import counted, some

_TERMS = {
    "Points": "Percentage points. Brackets hold the range that chance allows.",
    "Mean error": "Prediction minus outcome, on average. Above 0, a group is over-predicted.",
}
_MOST_FINDINGS = 16
_GUIDE = Grid(
    "When each criterion is the right one",
    ["Criterion", "It asks", "Use it when", "Beware"],
    [[entry.title, entry.asks, entry.use_when, entry.beware] for entry in CRITERIA.values()],
    words=4,
)


def audit_document(audit: Audit, read: Sequence[str] = ()) -> Document:
    """`read` says how the table was read, which the result of the same rows does not depend on."""
    request, found = audit.request, ranked(findings(audit))
    size = counted(audit.people, "person", "people")
    examined = [*read, f"{size}.", f"Selected means that {audit.selected_means}."]
    if request.adverse:
        examined.append("Being selected is the harm.")
    margin = (
        f"The largest gap that counts as fair here: {100 * request.margin:.3g} points (--margin)."
    )
    kind = "Local Law 144 bias audit" if audit.local_law_144 else "Fairness audit"
    return document_of(
        f"{kind} of {some(request.decisions)} by {some(request.groups)}",
        found,
        list(_sections(audit, found)),
        synthetic=audit.synthetic,
        examined=" ".join(examined).removesuffix("."),
        terms=CLASSIFIER_TERMS | _TERMS | {"Margin": margin},
    )


def _sections(audit: Audit, found: Sequence[Finding]) -> Iterator[Section]:
    request = audit.request
    if audit.local_law_144:
        yield law_section(audit.local_law_144, request)
    groups = [_rates(table, model) for model in audit.models for table in model.tables]
    yield Section("Groups", groups, brief=True)
    tests = [finding for finding in found if finding.verdict and finding.standing <= Standing.MET]
    parts: list[Part] = [*tests[:_MOST_FINDINGS], *map(_conditional_text, audit.conditional)]
    if parts:
        yield Section("Findings", parts, brief=True)
    yield Section("Criteria", [_criteria(audit)], brief=True)
    if audit.comparisons:
        yield Section("Models side by side", list(_models(audit)), brief=True)
    if audit.scores:
        yield from score_sections(audit, audit.scores)
    if over_time := list(_over_time(audit)):
        yield Section(f"Over {request.given[0]}", over_time)
    for index, table in enumerate(audit.tables):
        yield Section(f"By {table.name}", list(_details(audit, index)))
    yield Section(_GUIDE.title, [_GUIDE])


def _row_name(group: GroupFigures) -> str:
    return row_label(group.name, small=group.small and group.n > 0)


def _compared_rates(request: Request) -> list[str]:
    return judged_rates(with_truth=bool(request.truth))


def _rates(table: AuditTable, model: Audit) -> Grid:
    request = model.request
    errors = [rate for rate in _compared_rates(request) if rate != SELECTION]
    notes = []
    if table.reference is not None:
        rate = "share not selected" if request.adverse else "selection rate"
        notes.append(f"Impact ratios divide each {rate} by that of {quoted(table.reference)}.")
    if any(group.small and group.n for group in table.groups):
        notes.append(small_note(request.min_group))
    header = ["Group", "People", "Selected (95%)", "Impact ratio"]
    return Grid(
        f"By {table.name}: {request.decision}",
        [*header, *(RATES[rate].title for rate in errors)],
        [
            [
                _row_name(group),
                f"{group.n:,}",
                interval(group.selection_rate, ".1%"),
                ratio_value(group.impact_ratio, 1 - request.tolerance),
                *(figure(group.rate(rate).value, ".1%") for rate in errors),
            ]
            for group in table.groups
        ],
        " ".join(notes),
    )


def _criteria(audit: Audit) -> Grid:
    several = bool(audit.other_models)
    return Grid(
        "Criteria",
        ["By", "Criterion", "Verdict", "Between", "Worst case", "Margin"],
        [
            [
                f"{table.name}, for {model.request.decision}" if several else table.name,
                CRITERIA[name].title,
                _verdict(found),
                _between(found),
                _worst_case(name, found),
                _margin(name, found),
            ]
            for model in audit.models
            for table in model.tables
            for name, found in table.criteria.items()
        ],
        "A criterion is met when its whole interval is within the margin, "
        "and not met when all of it is beyond. "
        "Each interval allows for every comparison here and covers the worst of all pairs "
        "and, for separation, of both rates. So it can differ from that of the pair named. "
        "The 80% rule is also flagged when its observed ratio is too low. "
        f"Groups under {audit.request.min_group:,} people count only where they clearly differ, "
        "or where there are not two larger groups.",
        words=4,
    )


def _verdict(criterion: Criterion) -> str:
    is_real = criterion.evidence and criterion.evidence.is_clear
    if is_real and criterion.verdict == "too little data":
        return "real gap; may be within the margin"
    return criterion.verdict


def _between(criterion: Criterion) -> str:
    """The worst pair, and the one that the verdict rests on if that is another."""
    worst, clearest = (
        f"{pair.lower} against {pair.higher}" if pair else "–"
        for pair in (criterion.widest, criterion.evidence)
    )
    if criterion.verdict == "not met" and clearest != worst:
        return f"{worst}; the verdict rests on {clearest}"
    return worst


def _worst_case(name: str, criterion: Criterion) -> str:
    if CRITERIA[name].kind == "difference" and isinstance(criterion.measure, Estimate):
        in_points = (100 * share for share in astuple(criterion.measure))
        return points(criterion.measure, style_beside(100 * criterion.margin, *in_points, places=1))
    return ratio_interval(criterion.measure, criterion.margin)


def _margin(name: str, criterion: Criterion) -> str:
    if CRITERIA[name].kind == "difference":
        return f"≤ {100 * criterion.margin:.3g} points"
    return f"{'≥' if CRITERIA[name].kind == 'ratio' else '≤'} {criterion.margin:.3g}"


def _ratio_in_full(group: GroupFigures, table: AuditTable, request: Request) -> str:
    if group.name == table.reference:
        return "reference"
    return ratio_interval(group.impact_ratio, 1 - request.tolerance)


def _details(audit: Audit, index: int) -> Iterator[Grid | Chart]:
    table, request, is_charted = audit.tables[index], audit.request, index < MOST_CHARTS
    only_repeats_lead = len(audit.tables) == 1 and not (request.truth or request.given)
    if is_charted and table.compared and not only_repeats_lead:
        yield charts.rates(f"Rates by {table.name}", table, _compared_rates(request))
    rates = [name for name, rate in RATES.items() if request.truth and rate.needs_truth]
    yield Grid(
        f"Rates with 95% intervals, by {table.name}",
        ["Group", "Measure", "Value"],
        [
            [_row_name(group), *cells]
            for group in table.groups
            for cells in (
                ("Impact ratio", _ratio_in_full(group, table, request)),
                *((RATES[rate].title, interval(group.rate(rate), ".1%")) for rate in rates),
            )
        ],
        "A ratio's interval allows for every comparison here. A rate's stands alone.",
        words=2,
        folded=True,
    )
    if request.truth:
        yield Grid(
            f"Confusion matrices, by {table.name}",
            ["Group", "True positive", "False positive", "False negative", "True negative"],
            [
                [_row_name(group), *(f"{cell:,.0f}" for cell in astuple(group.confusion))]
                for group in table.groups
                if group.confusion
            ],
            folded=True,
        )
    if audit.conditional:
        if is_charted and table.compared:
            yield charts.within_strata(table, audit.conditional[index])
        for model in audit.models:
            own = (
                at for at in model.conditional if (at.by, at.decision) == (table.by, table.decision)
            )
            yield from (grid for conditional in own for grid in _strata(conditional, model.request))
    sweep = audit.thresholds[index] if audit.thresholds else None
    if sweep and any(point.selection_gap is not None or point.accuracy for point in sweep.points):
        yield Chart(
            f"Other thresholds, by {table.name}",
            f"Each gap is between the highest and lowest groups of {request.min_group:,} people or more.",
            partial(charts.across_thresholds, sweep),
        )


def _strata(conditional: Conditional, request: Request) -> Iterator[Grid]:
    given, rates = " × ".join(conditional.given), _compared_rates(request)
    yield Grid(
        f"At the same mix of {given}: {request.decision}",
        ["Group", "Selected", "Adjusted (95%)"],
        [
            [entry.group, f"{entry.selection_rate:.1%}", interval(entry.adjusted_rate, ".1%")]
            for entry in conditional.adjusted
        ],
        f"Adjusted, a group is spread over {given} as everyone is.",
    )
    yield Grid(
        f"Within each {given}: {request.decision}",
        [
            given,
            "Verdict on independence",
            "Ratio of",
            "People",
            "Gap in selection",
            "Parity ratio",
        ],
        [
            [
                entry.name,
                _verdict(entry.table.criteria["independence"]),
                _between(entry.table.criteria["four_fifths"]),
                f"{sum(group.n for group in entry.table.groups):,}",
                *(
                    _worst_case(at, entry.table.criteria[at])
                    for at in ("independence", "four_fifths")
                ),
            ]
            for entry in conditional.strata
        ],
        words=3,
    )
    yield Grid(
        f"Rates within each {given}: {request.decision}",
        [given, "Group", "People", *(RATES[rate].title for rate in rates)],
        [
            [
                entry.name,
                _row_name(group),
                f"{group.n:,}",
                *(figure(group.rate(rate).value, ".1%") for rate in rates),
            ]
            for entry in conditional.strata
            for group in entry.table.compared
        ],
        words=2,
        folded=True,
    )


def _conditional_text(conditional: Conditional) -> str:
    given, by = " × ".join(conditional.given), conditional.strata[0].table.name
    opening = f"By {by}, comparing only people with the same {given}"
    common, anywhere = conditional.common_difference, conditional.any_difference
    if common is None or anywhere is None:
        return f"{opening} is impossible: no {given} has two groups and both decisions."
    if common.p < FALSE_ALARMS:
        return f"{opening}, a difference remains that mostly runs one way ({p_value(common.p)})."
    if anywhere.p < FALSE_ALARMS:
        return (
            f"{opening}, the groups differ in at least one {given} ({p_value(anywhere.p)}), "
            f"but none is clearly favoured throughout ({p_value(common.p)})."
        )
    return f"{opening}, no clear difference remains ({p_value(anywhere.p)})."


def _over_time(audit: Audit) -> Iterator[Chart]:
    rates = [rate for rate in _compared_rates(audit.request) if rate != "precision"]
    for table, conditional in zip(audit.tables[:MOST_CHARTS], audit.conditional, strict=False):
        if periods := charts.in_order(conditional.strata):
            yield charts.over_time(table, periods, rates, conditional.given[0])


def _models(audit: Audit) -> Iterator[Part]:
    yield (
        f"Each other model is compared with {audit.request.decision} on the people whom both "
        "decided. Each 95% interval here stands alone, so among many a few will miss 0 by chance."
    )
    for other in audit.other_models:
        yield f"For {other.request.decision}, selected means that {other.selected_means}."
    for index, comparison in enumerate(audit.comparisons):
        title = f"{comparison.other} minus {comparison.first}, by {' × '.join(comparison.by)}"
        if comparison.decision:
            title += f", class {comparison.decision}"
        if not comparison.changes:
            yield f"{title}: nobody has both decisions."
            continue
        if index < MOST_CHARTS:
            yield charts.changes(title, comparison)
        yield _changes(comparison, f"In figures: {title}")


def _changes(comparison: Comparison, title: str) -> Grid:
    return Grid(
        title,
        ["Rate", "Group", comparison.first, comparison.other, "Difference", "Against reference"],
        [
            [
                RATES[change.rate].title,
                change.group or "Everyone",
                figure(change.first, ".1%"),
                figure(change.other, ".1%"),
                signed_points(change.difference),
                signed_points(change.against_reference),
            ]
            for change in comparison.changes
        ],
        f"On {comparison.people:,} people. "
        f"The last column is a group's difference minus that of “{comparison.reference}”: "
        "above 0, its rate has risen relative to theirs.",
        words=2,
    )
