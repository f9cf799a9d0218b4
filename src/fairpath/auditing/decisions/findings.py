"""What each test of an audit found, in plain words.

A sentence gives a gap a direction only if its interval, which allows for every comparison in the
report, excludes zero.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from fairpath.auditing.decisions import charts
from fairpath.auditing.decisions.criteria import Criterion, Evidence, Verdict
from fairpath.auditing.decisions.groups import AuditTable
from fairpath.auditing.decisions.local_law_144 import Category, LocalLawTable, outside_the_law
from fairpath.auditing.decisions.request import Request
from fairpath.auditing.decisions.result import Audit
from fairpath.auditing.decisions.scores import GroupScores, RangeGap, Scores, ScoreTable
from fairpath.auditing.decisions.strata import Conditional, Stratum
from fairpath.core.criteria import CRITERIA, RATES, SELECTION, judged_rates
from fairpath.core.intervals import Estimate, difference
from fairpath.report.document import (
    Finding,
    Standing,
    amount,
    capitalized,
    interval,
    p_value,
    points,
    quoted,
)
from fairpath.report.findings import caution
from fairpath.tables.labels import counted, some

# Degrees of harm, which order the findings of one standing.
_UNPROVEN, _INDIRECT, _DIRECT, _ASKED_FOR, _SOLID = range(5)
_WORST_FIRST: tuple[Verdict, ...] = ("not met", "flagged", "too little data", "met")
_RATIO = "four_fifths"


def findings(audit: Audit) -> list[Finding]:
    found = [finding for model in audit.models for finding in _of_model(model, audit)]
    if audit.scores:
        found += score_findings(audit.scores, audit.request)
    if all(len(table.compared) < 2 for table in audit.tables):
        nothing = "There is nothing to compare: fewer than two groups have decisions."
        found = [Finding(nothing, standing=Standing.LEAD)]
    elif all(finding.standing >= Standing.MET for finding in found):
        overall = " overall" if audit.conditional else ""
        found.append(Finding(f"Every criterion is met{overall}.", standing=Standing.LEAD))
    return [*found, *_changes(audit), *_stray_labels(audit), *map(caution, _cautions(audit))]


def _of_model(model: Audit, first: Audit) -> Iterator[Finding]:
    rates, name = judged_rates(with_truth=bool(model.request.truth)), model.request.decision
    for finding in (*rate_findings(model, rates), *_local_law(model)):
        if not first.other_models:
            yield finding
            continue
        yield replace(
            finding,
            text=f"For {name}: {finding.text}",
            what=f"{finding.what}, for {name}",
            harm=finding.harm - (model is not first) * _SOLID,
            topics=finding.topics if model is first else frozenset([name]),
        )


def rate_findings(audit: Audit, rates: list[str]) -> Iterator[Finding]:
    """One for each rate in each table, and one for each stratum where its gap is clear."""
    for index, table in enumerate(audit.tables):
        if len(table.compared) < 2:
            continue
        for rate in rates:
            test = _Test(table, rate, audit.request)
            if not audit.conditional:
                yield test.finding()
                continue
            conditional = audit.conditional[index]
            yield _pooled(test, conditional)
            for stratum in conditional.strata:
                yield from _in_stratum(test, conditional, stratum)


@dataclass(frozen=True)
class _Test:
    """One rate in one table."""

    table: AuditTable
    rate: str
    request: Request
    where: str = ""  # names a stratum

    @property
    def criteria(self) -> dict[str, Criterion]:
        own = (name for name in self.table.criteria if CRITERIA[name].rates == (self.rate,))
        return {name: self.table.criteria[name] for name in own}

    @property
    def verdict(self) -> Verdict:
        return min((found.verdict for found in self.criteria.values()), key=_WORST_FIRST.index)

    @property
    def what(self) -> str:
        name = "selection" if self.rate == SELECTION else RATES[self.rate].title.lower()
        return f"{name} by {self.table.name}{self.where}"

    @property
    def clear_pair(self) -> Evidence | None:
        """The largest pair that fails a criterion, or else the clearest, if chance is ruled out."""
        failing = (found.evidence for found in self.criteria.values() if found.verdict == "not met")
        pair = next(failing, self.table.clearest_gaps.get(self.rate))
        return pair if pair and pair.is_clear and self.verdict != "met" else None

    def finding(self) -> Finding:
        if pair := self.clear_pair:
            return self._clear(pair)
        if self.verdict == "flagged":
            return self._flagged(self.criteria[_RATIO])
        return self._not_shown(next(iter(self.criteria.values())))

    def sides(self, pair: Evidence) -> tuple[str, str]:
        """The pair, with the one that stands out from the other groups first."""
        values = {
            group.name: value
            for group in self.table.compared
            if (value := group.rate(self.rate).value) is not None
        }
        lower, higher = sorted((pair.lower, pair.higher), key=values.__getitem__)
        more_harms = self.rate == "false_positive_rate" or (
            self.request.adverse and self.rate != "precision"
        )
        return _outlier_first(values, *((higher, lower) if more_harms else (lower, higher)))

    def _clear(self, pair: Evidence) -> Finding:
        opening = "Selection differs" if self.rate == SELECTION else "Errors differ"
        if self.rate == SELECTION and self.request.adverse:
            opening = "The harm of being selected falls unequally"
        text = (
            f"{opening} by {self.table.name}{self.where}: {self._contrast(pair)}, "
            f"a gap of {points(pair.gap)}.{self._doubt(pair)}"
        )
        found = self._about(pair, text, Standing.CLEAR, points(pair.gap))
        # A part leads the whole only if its gap is clearly the larger.
        is_part = self.where or len(self.table.by) > 1
        return replace(
            found,
            more=" ".join(self._further(pair)),
            harm=found.harm if self.verdict == "not met" else _UNPROVEN,
            size=pair.gap.low if is_part else pair.gap.value,
        )

    def _doubt(self, pair: Evidence) -> str:
        if self.verdict == "not met":
            return ""
        ratio = self.criteria.get(_RATIO)
        if ratio and ratio.verdict == "flagged" and _same_groups(pair, ratio.widest):
            return (
                f" The gap is real; only whether the ratio, {interval(ratio.measure)}, is under "
                f"{ratio.margin:.3g} is uncertain."
            )
        return " The gap is real; only whether it is beyond the margin is uncertain."

    def _further(self, pair: Evidence) -> Iterator[str]:
        worst = self.table.clearest_gaps[self.rate]
        if worst.gap.low > pair.gap.value:
            yield f"Another gap is wider still: {self._contrast(worst)}."
        ratio = self.criteria.get(_RATIO)
        if ratio is None or ratio.widest is None or self.where:
            return
        of = " of those spared" if self.request.adverse else ""
        if not _same_groups(pair, ratio.widest):
            of += f" for {quoted(ratio.widest.lower)} against {quoted(ratio.widest.higher)}"
        if ratio.verdict == "not met":
            yield f"The 80% rule is not met: the ratio{of} is {ratio.measure.value:.3f}."
        elif ratio.verdict == "flagged" and (
            self.verdict == "not met" or not _same_groups(pair, ratio.widest)
        ):
            yield f"The 80% rule flags the ratio{of}, {interval(ratio.measure)}."

    def _flagged(self, ratio: Criterion) -> Finding:
        pair = ratio.widest
        assert pair is not None
        of = " of those spared" if self.request.adverse else ""
        text = (
            f"The 80% rule flags {self.table.name}: {self._contrast(pair)}, a ratio{of} of "
            f"{interval(ratio.measure)}. {_may_be_chance(pair.exact_p)}"
        )
        found = self._about(
            pair, text, Standing.FLAGGED, _ratio_figure(interval(ratio.measure), pair.exact_p)
        )
        also = [
            quoted(group.name)
            for group in self.table.compared
            if group.name != pair.lower and self.table.reference == pair.higher
            if group.impact_ratio.value is not None and group.impact_ratio.value < ratio.margin
        ]
        more = f"The ratio is also under {ratio.margin:.3g} for {some(also, 3)}." if also else ""
        return replace(found, more=more, size=pair.gap.low)

    def _not_shown(self, criterion: Criterion) -> Finding:
        pair, gap = criterion.widest, criterion.measure
        if pair is None or not isinstance(gap, Estimate):
            text = f"{capitalized(self.what)} cannot be judged: too few groups have this rate."
            return Finding(text, self.verdict, standing=Standing.UNSURE, what=self.what, harm=-1)
        if self.verdict == "met":
            opening, standing, shown = (
                f"{capitalized(self.what)} is within the margin",
                Standing.MET,
                gap,
            )
        else:
            opening = f"There is too little data to show or rule out a gap in {self.what}"
            standing, shown = Standing.UNSURE, pair.gap
        size = points(shown)
        text = f"{opening}: {self._contrast(pair)}, a difference of {size}."
        return self._about(pair, text, standing, size)

    def _about(self, pair: Evidence, text: str, standing: Standing, figure: str) -> Finding:
        sides = self.sides(pair)
        is_indirect = self.rate == "precision" or (
            self.request.adverse and self.rate == "true_positive_rate"
        )
        kind = "selection" if self.rate == SELECTION else "errors"
        title = f"{RATES[self.rate].title}, by {self.table.name}"
        return Finding(
            text,
            self.verdict,
            standing=standing,
            what=self.what,
            who=sides[0],
            against=sides[1],
            figure=figure,
            people=sum(self.table.group(name).n for name in sides),
            harm=_INDIRECT if is_indirect else _DIRECT,
            topics=frozenset((kind, column) for column in self.table.by),
            chart=charts.rates(title, self.table, [self.rate], sides),
        )

    def _contrast(self, pair: Evidence) -> str:
        rate = RATES[self.rate]
        first, second = (
            f"{self.table.group(name).rate(self.rate).value:.1%} of {quoted(name)}"
            for name in self.sides(pair)
        )
        among = "" if self.rate == SELECTION else f"of {rate.base.name}, "
        return f"{among}{first} were {rate.event}, against {second}"


def _pooled(test: _Test, conditional: Conditional) -> Finding:
    """The finding with every stratum taken together, and what the strata make of a clear gap."""
    found, given = test.finding(), " × ".join(conditional.given)
    if found.standing != Standing.CLEAR:
        return found
    found = replace(found, topics=found.topics | _against_whom(found))
    if test.rate != SELECTION:
        return found
    sides = found.who, found.against
    adjusted = {entry.group: entry for entry in conditional.adjusted}
    first, second = (adjusted[name].adjusted_rate for name in sides)
    if not (isinstance(first, Estimate) and isinstance(second, Estimate)):
        return found
    gap = difference(first, second)
    pooled = adjusted[found.who].selection_rate - adjusted[found.against].selection_rate
    if not gap.excludes_zero:
        outcome = f"But at the same mix of {given} no gap is clear"
    elif gap.value * pooled < 0:
        outcome = f"But at the same mix of {given} the gap reverses"
    else:
        outcome = f"At the same mix of {given} a gap remains"
    rates = f"{first.value:.1%} of {quoted(found.who)} against {second.value:.1%}"
    return replace(
        found,
        text=f"{found.text} {outcome}: {rates}.",
        more="",
        harm=_ASKED_FOR if conditional.reversal else found.harm,
        chart=charts.within_strata(test.table, conditional, focus=sides),
    )


def _in_stratum(overall: _Test, conditional: Conditional, stratum: Stratum) -> Iterator[Finding]:
    where = f" in {' × '.join(conditional.given)} {quoted(stratum.name)}"
    test = replace(overall, table=stratum.table, where=where)
    if not test.clear_pair:
        return
    found = test.finding()
    sides = found.who, found.against
    yield replace(
        found,
        topics=_against_whom(found),
        chart=charts.within_strata(overall.table, conditional, test.rate, sides, stratum.name),
    )


def _against_whom(found: Finding) -> frozenset[object]:
    """Topics for strata: one that only repeats the overall gap, or another stratum's, is no news."""
    return frozenset((topic, found.who) for topic in found.topics)


def _local_law(audit: Audit) -> Iterator[Finding]:
    """Each flagged category, and the lowest ratio of all."""
    rows = [
        (table, law, row)
        for table, law in zip(audit.tables, audit.local_law_144, strict=False)
        for row in law.categories
        if row.impact_ratio is not None and len(table.compared) > 1
    ]
    least = 1 - audit.request.tolerance
    yield from (
        _flagged_category(table, law, row, least) for table, law, row in rows if row.flagged
    )
    if rows:
        _, law, row = min(rows, key=lambda entry: entry[2].impact_ratio or 0)
        text = f"The lowest impact ratio is {row.impact_ratio:.3f}, for {quoted(row.name)}."
        topics = frozenset([(law.by, row.name)])
        yield Finding(text + _few_people(law, row), standing=Standing.CONTEXT, topics=topics)


def _flagged_category(
    table: AuditTable, law: LocalLawTable, row: Category, least: float
) -> Finding:
    assert table.reference is not None and row.shortfall is not None
    highest, is_clear = table.group(table.reference), row.shortfall.low > 0
    text = (
        f"By {table.name}, {quoted(row.name)} has an impact ratio of {row.impact_ratio:.3f}: "
        f"{row.rate:.1%} were selected, against {highest.selection_rate.value:.1%} of "
        f"{quoted(highest.name)}, the highest category.{_few_people(law, row)} "
    )
    sides = row.name, highest.name
    return Finding(
        text + ("Chance does not explain the gap." if is_clear else _may_be_chance(row.exact_p)),
        "flagged",
        standing=Standing.CLEAR if is_clear else Standing.FLAGGED,
        what=f"the impact ratio by {table.name}",
        who=row.name,
        against=highest.name,
        figure=_ratio_figure(interval(table.group(row.name).impact_ratio), row.exact_p),
        people=row.applicants + highest.n,
        harm=_ASKED_FOR if row.small or highest.small else _SOLID,
        size=row.shortfall.value if len(table.by) == 1 else row.shortfall.low,
        topics=frozenset([(law.by, row.name), *(("selection", column) for column in table.by)]),
        chart=charts.impact_ratios(table, least, sides),
    )


def _few_people(law: LocalLawTable, row: Category) -> str:
    """Names whichever side of a ratio is small."""
    sides = (at for at in law.categories if at.small and at.name in (row.name, law.reference))
    return "".join(
        f" {quoted(side.name)} has only {counted(side.applicants, 'person', 'people')}."
        for side in sides
    )


def _stray_labels(audit: Audit) -> Iterator[Finding]:
    """A stray label among the law's categories can be the highest, and so change every ratio."""
    for table in {table.by: table for table in audit.tables if len(table.by) == 1}.values():
        labels = [group.name for group in table.compared]
        if audit.local_law_144 and (stray := outside_the_law(labels)):
            yield Finding(
                f"In {table.by[0]}, the law has no category {some(map(quoted, stray))}. Every "
                "label is compared unless --unknown names it.",
                standing=Standing.LEAD if len(stray) < len(labels) else Standing.CAUTION,
                harm=_DIRECT,
            )


def score_findings(scores: Scores, request: Request) -> Iterator[Finding]:
    for table in scores.tables:
        for group in table.groups:
            if isinstance(group.mean_error_gap, Estimate):
                yield _error_gap(scores, table, group, group.mean_error_gap)
            for at in group.calibration_gaps:
                found = _calibration_gap(scores, table, group, at, request)
                is_main = at is group.calibration_gaps[0] and len(table.by) == 1
                if is_main or found.standing == Standing.CLEAR:
                    yield found


def _calibration_gap(
    scores: Scores, table: ScoreTable, group: GroupScores, within: RangeGap, request: Request
) -> Finding:
    assert table.reference is not None and isinstance(group.calibration_gap, Estimate)
    is_whole, gap, margin = within is group.calibration_gaps[0], within.gap.unsigned, request.margin
    values = {table.reference: 0.0} | {
        other.name: at.gap.value
        for other in table.groups
        for at in other.calibration_gaps
        if (at.lowest, at.highest) == (within.lowest, within.highest)
    }
    sides = _outlier_first(values | {group.name: within.gap.value}, group.name, table.reference)
    where = "" if is_whole else f" of {score_range(within.lowest, within.highest)}"
    both = " and ".join(map(quoted, sides))
    is_higher = (within.gap.value > 0) == (sides[0] == group.name)
    topics = [("calibration", column) for column in table.by]

    plain = group.calibration_gap.unsigned if is_whole else gap
    if -margin <= plain.low and plain.high <= margin:
        standing, verdict, gap = Standing.MET, "met", plain
        text = (
            f"On average, a given {scores.column} means much the same for {both}: at equal scores, "
            f"the shares who are truly positive are {points(gap)} apart."
        )
    elif gap.low <= 0:
        standing, verdict = Standing.UNSURE, "too little data"
        text = (
            f"There is too little data to tell whether a given {scores.column} means the same for "
            f"{both}: at equal scores, the shares who are truly positive are {points(gap)} apart."
        )
    else:
        standing, verdict = Standing.CLEAR, "not met" if gap.low > margin else "differs"
        text = (
            f"A given {scores.column} does not mean the same for {both}: at equal scores{where}, "
            f"{quoted(sides[0])} are truly positive {'more' if is_higher else 'less'} often, by "
            f"{points(gap)}, so the score {'understates' if is_higher else 'overstates'} them."
        )
        topics = [(label, str(is_higher)) for label in table.group(sides[0]).group]
    return Finding(
        text,
        verdict,
        standing=standing,
        what=f"calibration by {table.name}" + (f" at scores{where}" if where else ""),
        who=sides[0],
        against=sides[1],
        figure=points(gap),
        people=within.n,
        harm=_DIRECT if verdict == "not met" else _UNPROVEN,
        size=gap.value if is_whole and len(table.by) == 1 else gap.low,
        topics=frozenset(topics),
        chart=charts.calibration(scores, table, request.min_group, sides),
    )


def _error_gap(scores: Scores, table: ScoreTable, group: GroupScores, gap: Estimate) -> Finding:
    assert table.reference is not None
    values = {
        at.name: at.mean_error.value for at in table.groups if at.mean_error.value is not None
    }
    larger_first = sorted((group.name, table.reference), key=lambda name: -abs(values[name]))
    sides = _outlier_first(values, *larger_first)
    means = " and ".join(f"{amount(table.group(at).mean_error)} for {quoted(at)}" for at in sides)
    opening = f"There is too little data to show a gap in errors by {table.name}"
    if gap.excludes_zero:
        direction = "higher" if values[sides[0]] > values[sides[1]] else "lower"
        opening = f"Against their outcomes, {scores.column} runs {direction} for {quoted(sides[0])}"
    return Finding(
        f"{opening}: the mean error is {means}.",
        "differs" if gap.excludes_zero else "too little data",
        standing=Standing.CLEAR if gap.excludes_zero else Standing.UNSURE,
        what=f"the mean error by {table.name}",
        who=sides[0],
        against=sides[1],
        figure=amount(gap.unsigned),
        people=sum(table.group(name).n for name in sides),
        harm=_ASKED_FOR,
        size=abs(gap.value) if len(table.by) == 1 else gap.unsigned.low,
        topics=frozenset(("errors", column) for column in table.by),
        chart=charts.mean_errors(scores, table, sides),
    )


def _changes(audit: Audit) -> Iterator[Finding]:
    """Each other model's change in the selection of the largest group but the reference."""
    first = audit.tables[0]
    for comparison in audit.comparisons:
        moves = {
            change.group: change.against_reference
            for change in comparison.changes
            if change.group and change.against_reference and change.rate == SELECTION
        }
        if not moves or (comparison.by, comparison.decision) != (first.by, first.decision):
            continue
        group = max(moves, key=lambda name: first.group(name).n)
        effect = "raises" if moves[group].value > 0 else "lowers"
        yield Finding(
            f"Compared with {comparison.first}, {comparison.other} "
            f"{effect if moves[group].excludes_zero else 'does not clearly change'} the selection "
            f"of {quoted(group)} relative to {quoted(comparison.reference or '')}: "
            f"{points(moves[group], '+.1f')}.",
            standing=Standing.CONTEXT,
        )


def _cautions(audit: Audit) -> Iterator[str]:
    request = audit.request
    yield from audit.notes
    if request.sampling_weight:
        effective = sum(group.effective_n for group in audit.tables[0].groups)
        yield f"Rates are weighted, with intervals as for about {effective:,.0f} people."
    small = dict.fromkeys(
        f"{quoted(group.name)} ({group.effective_n:,.0f})"
        for table in audit.tables
        for group in table.compared
        if group.small
    )
    if small:
        yield f"Chance moves the rates of groups under {request.min_group:,} people: {some(small, 4)}."
    for table in {table.by: table for table in audit.tables if len(table.by) == 1}.values():
        if any(group.name.upper() == "NA" for group in table.compared):
            yield "NA is compared as a group; if it means unknown, name it with --unknown."
        if unknown := sum(group.n for group in table.groups if group.unknown):
            people = counted(unknown, "row") if request.id else counted(unknown, "person", "people")
            yield f"Shown but never compared: {people} of unknown {table.by[0]}."
    if audit.without_decision:
        yield f"Left out for having no decision: {audit.without_decision:,}."
    if audit.without_truth:
        yield f"Left out of the error rates for having no true outcome: {audit.without_truth:,}."
    yield from audit.scores.notes if audit.scores else ()
    if request.numeric_outcome:
        yield (
            f"{request.numeric_outcome} is read as a measurement. "
            "If it stands for yes or no, name the positive values with --truth-positive."
        )
    elif request.truth:
        yield f"Errors are measured against {request.truth}. If that record is itself biased, so are they."
    else:
        yield "Errors are not measured: name a column of true outcomes with --truth."


def score_range(lowest: float, highest: float) -> str:
    return " to ".join(dict.fromkeys(f"{end:.4g}" for end in (lowest, highest)))


def _outlier_first(values: Mapping[str, float], first: str, second: str) -> tuple[str, str]:
    """The two as they are, unless it is the second that stands apart from all other groups."""
    others = [value for name, value in values.items() if name != second]
    apart = min(abs(values[second] - value) for value in others)
    is_second = len(others) > 1 and apart > max(others) - min(others)
    return (second, first) if is_second else (first, second)


def _same_groups(one: Evidence, other: Evidence | None) -> bool:
    return other is not None and {one.higher, one.lower} == {other.higher, other.lower}


def _may_be_chance(exact_p: float | None) -> str:
    if exact_p is None:
        return "Chance could explain the gap."
    return (
        f"The numbers are small. Fisher's exact test of this pair alone gives {p_value(exact_p)}; "
        "allowing for every comparison here, chance is not ruled out."
    )


def _ratio_figure(ratio: str, exact_p: float | None) -> str:
    return f"ratio {ratio}" + ("" if exact_p is None else f", exact {p_value(exact_p)}")
