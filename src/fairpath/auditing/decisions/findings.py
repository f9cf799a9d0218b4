"""What each test of an audit's rates found, in plain words.

A sentence gives a gap a direction only if its interval, which allows for every comparison in the
report, excludes zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from fairpath.auditing.decisions import charts
from fairpath.auditing.decisions.criteria import Criterion, Evidence, Verdict
from fairpath.auditing.decisions.groups import AuditTable, selection_rates
from fairpath.auditing.decisions.local_law_144 import LocalLawTable, law_cautions, law_findings
from fairpath.auditing.decisions.request import Request
from fairpath.auditing.decisions.result import Audit
from fairpath.auditing.decisions.score_report import score_findings
from fairpath.auditing.decisions.strata import Conditional, Stratum
from fairpath.auditing.decisions.wording import (
    ASKED_FOR,
    DIRECT,
    INDIRECT,
    SOLID,
    UNPROVEN,
    also_under,
    may_be_chance,
    outlier_first,
    with_exact_p,
    with_size,
)
from fairpath.core.criteria import CRITERIA, RATES, SELECTION, judged_rates
from fairpath.core.intervals import FALSE_ALARMS, Estimate, bonferroni_z, difference
from fairpath.report.document import (
    Finding,
    Standing,
    capitalized,
    points,
    quoted,
    ratio_interval,
    ratio_value,
    signed_points,
)
from fairpath.report.findings import caution
from fairpath.tables.labels import counted, some

_WORST_FIRST: tuple[Verdict, ...] = ("not met", "flagged", "too little data", "met")
_RATIO, _LOG_RATIO = "four_fifths", "differential_fairness"
_FAILS = {
    "difference": "is beyond the margin",
    "ratio": "fails the 80% rule",
    "log ratio": "fails differential fairness",
}


def findings(audit: Audit) -> list[Finding]:
    found = [finding for model in audit.models for finding in _of_model(model, audit)]
    if audit.scores:
        found += score_findings(audit.scores, audit.request)
    if all(len(table.compared) < 2 for table in audit.tables):
        nothing = "There is nothing to compare: fewer than two groups have decisions."
        found = [Finding(nothing, standing=Standing.LEAD)]
    elif all(finding.standing >= Standing.MET for finding in found):
        overall = " overall" if audit.conditional else ""
        large = f" among groups of {audit.request.min_group:,} or more"
        aside = large if any(map(_has_small, audit.tables)) else ""
        found.append(Finding(f"Every criterion is met{overall}{aside}.", standing=Standing.LEAD))
    if audit.local_law_144:
        found += law_cautions(audit.tables)
    return [*found, *_changes(audit), *map(caution, _cautions(audit))]


def _has_small(table: AuditTable) -> bool:
    return any(group.small for group in table.compared)


def _by_column(audit: Audit) -> list[AuditTable]:
    """One table for each group column, however many classes there are."""
    return list({table.by: table for table in audit.tables if len(table.by) == 1}.values())


def _of_model(model: Audit, first: Audit) -> Iterator[Finding]:
    name = model.request.decision
    of_law = law_findings(model.tables, model.local_law_144, model.request)
    for finding in (*_rate_findings(model), *of_law):
        if not first.other_models:
            yield finding
            continue
        yield replace(
            finding,
            text=f"For {name}: {finding.text}",
            what=f"{finding.what}, for {name}",
            harm=finding.harm - (model is not first) * SOLID,
            topics=finding.topics if model is first else frozenset([name]),
        )


def _rate_findings(audit: Audit) -> Iterator[Finding]:
    """One for each rate in each table, and one for each stratum where its gap is clear."""
    request = audit.request
    for table, conditional, law in zip_longest(
        audit.tables, audit.conditional, audit.local_law_144
    ):
        if len(table.compared) < 2:
            continue
        for rate in judged_rates(with_truth=bool(request.truth)):
            test = _Test(table, rate, request, _whole_gap(audit, table, rate))
            if conditional:
                yield _pooled(test, conditional)
                for stratum in conditional.strata:
                    yield from _in_stratum(test, conditional, stratum)
            elif not (law and _law_says_it(law, test)):
                yield test.finding()
        if not law:
            yield from _Test(table, SELECTION, request).unjudged()


def _whole_gap(audit: Audit, table: AuditTable, rate: str) -> float:
    pairs = (
        whole.clearest_gaps.get(rate)
        for whole in audit.tables
        if len(whole.by) == 1 and whole.by[0] in table.by and whole.decision == table.decision
    )
    return max((pair.gap.value for pair in pairs if pair and pair.is_clear), default=0.0)


@dataclass(frozen=True)
class _Test:
    """One rate in one table."""

    table: AuditTable
    rate: str
    request: Request
    whole_gap: float = 0.0  # the widest clear gap in this rate by any one of its columns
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
    def is_part(self) -> bool:
        """Whether the table is a stratum or an intersection."""
        return bool(self.where) or len(self.table.by) > 1

    @property
    def clear_pair(self) -> Evidence | None:
        """The clearest pair, if chance is ruled out. For a whole column, the largest that fails."""
        pair = self.table.clearest_gaps.get(self.rate)
        if not self.is_part:
            failed = (found for found in self.criteria.values() if found.verdict == "not met")
            pair = next((found.evidence for found in failed), pair)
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
        return outlier_first(values, *((higher, lower) if more_harms else (lower, higher)))

    def direction(self, found: Finding) -> frozenset[object]:
        """Topics for strata: a gap that runs as an earlier one does is no news."""
        own, other = (
            self.table.group(at).rate(self.rate).value for at in (found.who, found.against)
        )
        is_higher = (own or 0) > (other or 0)
        return frozenset((topic, found.who, is_higher) for topic in found.topics)

    def _clear(self, pair: Evidence) -> Finding:
        opening = "Selection differs" if self.rate == SELECTION else "Errors differ"
        if self.rate == SELECTION and self.request.adverse:
            opening = "The harm of being selected falls unequally"
        text = (
            f"{opening} by {self.table.name}{self.where}: {self._contrast(self.sides(pair))}, "
            f"a gap of {points(pair.gap)}.{self._doubt(pair)}"
        )
        text = " ".join([text, *self._ratio_verdicts(pair)])
        found = self._about(pair, text, Standing.CLEAR, points(pair.gap))
        harm = found.harm if self.verdict == "not met" else UNPROVEN
        if self.is_part and pair.gap.low <= self.whole_gap:
            harm = min(harm, INDIRECT)  # a part leads only if its gap is clearly the larger
        return replace(
            found,
            verdict="differs" if self.verdict == "too little data" else self.verdict,
            more=self._wider_gap(pair),
            harm=harm,
            size=pair.gap.low if self.is_part else pair.gap.value,
        )

    def _doubt(self, pair: Evidence) -> str:
        if self.verdict == "not met":
            return ""
        ratio = self.criteria.get(_RATIO)
        if ratio and ratio.verdict == "flagged" and _same_groups(pair, ratio.widest):
            return (
                f" The gap is real; only whether the ratio, {ratio_interval(ratio.measure, ratio.margin)}, is under "
                f"{ratio.margin:.3g} is uncertain."
            )
        return f" The gap is real; only whether it {self._open_question} is uncertain."

    @property
    def _open_question(self) -> str:
        """The first criterion that is not met, as what the gap may do."""
        name = next(name for name, found in self.criteria.items() if found.verdict != "met")
        return _FAILS[CRITERIA[name].kind]

    @property
    def _ratio_name(self) -> str:
        return "ratio of those spared" if self.request.adverse else "ratio"

    def _wider_gap(self, pair: Evidence) -> str:
        clearest = self.table.clearest_gaps[self.rate]
        if clearest.gap.low <= pair.gap.value:
            return ""
        return f"Another gap is wider still: {self._contrast(self.sides(clearest))}."

    def _ratio_verdicts(self, pair: Evidence) -> Iterator[str]:
        failed = [name for name, found in self.criteria.items() if found.verdict == "not met"]
        if failed == [_LOG_RATIO]:
            yield "That fails differential fairness: the rarer outcome is far likelier for one group."
        ratio = self.criteria.get(_RATIO)
        if ratio is None or ratio.widest is None or self.where or self.request.ll144:
            return
        name = self._ratio_name
        if not _same_groups(pair, ratio.widest):
            name += f" for {quoted(ratio.widest.lower)} against {quoted(ratio.widest.higher)}"
        if ratio.verdict == "not met":
            yield f"The 80% rule is not met: the {name} is {ratio_value(ratio.measure, ratio.margin)}."
        elif ratio.verdict == "flagged" and (
            self.verdict == "not met" or not _same_groups(pair, ratio.widest)
        ):
            yield f"The 80% rule flags the {name}, {ratio_interval(ratio.measure, ratio.margin)}."

    def _flagged(self, ratio: Criterion) -> Finding:
        pair = ratio.widest
        assert pair is not None
        is_small = any(self.table.group(name).small for name in (pair.lower, pair.higher))
        chance = ("The numbers are small. " if is_small else "") + may_be_chance(pair.exact_p)
        text = (
            f"The 80% rule flags {self.table.name}: {self._contrast((pair.lower, pair.higher))}, "
            f"a {self._ratio_name} of {ratio_interval(ratio.measure, ratio.margin)}. {chance}"
        )
        found = self._about(
            pair,
            text,
            Standing.FLAGGED,
            with_exact_p(f"ratio {ratio_interval(ratio.measure, ratio.margin)}", pair.exact_p),
        )
        also = [group for group in self.table.low_ratios if group.name != pair.lower]
        if self.table.reference != pair.higher:  # the table's ratios are against another group
            also = []
        more = also_under(ratio.margin, [group for group in also if not group.small])
        return replace(found, who=pair.lower, against=pair.higher, more=more, size=pair.gap.low)

    def unjudged(self) -> Iterator[Finding]:
        """The small groups that the verdicts leave aside, though their ratios are too low."""
        table, ratio = self.table, self.criteria[_RATIO]
        fails = ratio.verdict in ("not met", "flagged")
        judged = ratio.widest.lower if fails and ratio.widest else None
        small = [group for group in table.low_ratios if group.small and group.name != judged]
        if not small or table.reference is None or (fails and self.is_part):
            return
        group, *others = small
        reference = table.group(table.reference)
        sides = group.name, reference.name
        text, exact_p = also_under(ratio.margin, small), None
        if not fails:
            exact_p = selection_rates(group, reference).exact_p(0, 1)
            text = (
                f"{with_size(group)} is too small to judge: {self._contrast(sides)}, a "
                f"{self._ratio_name} of {ratio_value(group.impact_ratio, ratio.margin)}. "
                f"{may_be_chance(exact_p)} {also_under(ratio.margin, others)}"
            )
        yield Finding(
            text.strip(),
            "flagged" if fails else "too little data",
            standing=Standing.CAUTION if self.is_part else Standing.CONTEXT,
            what=f"small groups of {table.name}",
            who=group.name,
            against=reference.name,
            figure=with_exact_p(
                f"ratio {ratio_interval(group.impact_ratio, ratio.margin)}", exact_p
            ),
            people=group.n + reference.n,
            topics=frozenset([("small", table.by)]),
        )

    def _not_shown(self, criterion: Criterion) -> Finding:
        pair, gap = criterion.widest, criterion.measure
        if pair is None or not isinstance(gap, Estimate):
            text = f"{capitalized(self.what)} cannot be judged: too few groups have this rate."
            return Finding(text, self.verdict, standing=Standing.UNSURE, what=self.what, harm=-1)
        among = " among larger groups" if _has_small(self.table) else ""
        opening, size = f"{capitalized(self.what)} is within the margin{among}", points(gap)
        if criterion.verdict != "met":
            opening = f"There is too little data to show or rule out a gap in {self.what}"
            size = points(pair.gap)
        text = f"{opening}: {self._contrast(self.sides(pair))}, a difference of {size}."
        if self.verdict == "met":
            return self._about(pair, text, Standing.MET, size)
        if criterion.verdict == "met":
            text += f" There is too little data to tell whether that {self._open_question}."
        return self._about(pair, text, Standing.UNSURE, size)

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
            harm=INDIRECT if is_indirect else DIRECT,
            topics=frozenset((kind, column) for column in self.table.by),
            chart=charts.rates(title, self.table, [self.rate], sides),
        )

    def _contrast(self, sides: tuple[str, str]) -> str:
        rate = RATES[self.rate]
        first, second = (
            f"{self.table.group(name).rate(self.rate).value:.1%} of {quoted(name)}"
            for name in sides
        )
        among = "" if self.rate == SELECTION else f"of {rate.base.name}, "
        return f"{among}{first} were {rate.event}, against {second}"


def _law_says_it(law: LocalLawTable, test: _Test) -> bool:
    """Unless the clearest gap is of a category that the law does not flag."""
    flagged, pair = {row.name for row in law.categories if row.flagged}, test.clear_pair
    return test.rate == SELECTION and bool(flagged) and (not pair or pair.lower in flagged)


def _pooled(test: _Test, conditional: Conditional) -> Finding:
    """The finding with every stratum taken together, and what the strata make of a clear gap."""
    found, given = test.finding(), " × ".join(conditional.given)
    if found.standing != Standing.CLEAR or test.rate != SELECTION:
        return found
    sides = found.who, found.against
    adjusted = {entry.group: entry for entry in conditional.adjusted}
    first, second = (adjusted[name].adjusted_rate for name in sides)
    if not (isinstance(first, Estimate) and isinstance(second, Estimate)):
        return found
    gap, topics = difference(first, second), found.topics
    pooled = adjusted[found.who].selection_rate - adjusted[found.against].selection_rate
    common = conditional.common_difference
    if not (gap.excludes_zero and common and common.p < FALSE_ALARMS):
        outcome = f"But at the same mix of {given} no gap is clear"
    elif gap.value * pooled < 0:
        outcome = f"But at the same mix of {given} the gap reverses"
    else:
        outcome = f"At the same mix of {given} a gap remains"
        topics |= test.direction(found)
    rates = f"{first.value:.1%} of {quoted(found.who)} against {second.value:.1%}"
    return replace(
        found,
        text=f"{found.text} {outcome}: {rates}.",
        more="",
        harm=ASKED_FOR if conditional.reversal else found.harm,
        topics=topics,
        chart=charts.within_strata(test.table, conditional, focus=sides),
    )


def _in_stratum(overall: _Test, conditional: Conditional, stratum: Stratum) -> Iterator[Finding]:
    where = f" in {' × '.join(conditional.given)} {quoted(stratum.name)}"
    test = replace(overall, table=stratum.table, where=where)
    if not (pair := test.clear_pair):
        return
    whole = overall.clear_pair
    only_repeats = whole and whole.higher == pair.higher and pair.gap.low <= test.whole_gap
    if only_repeats and test.rate != SELECTION:  # for selection, `_pooled` settles that
        return
    found = test.finding()
    sides = found.who, found.against
    yield replace(
        found,
        topics=test.direction(found),
        chart=charts.within_strata(overall.table, conditional, test.rate, sides, stratum.name),
    )


def _changes(audit: Audit) -> Iterator[Finding]:
    """Each other model's clearest change in a group's selection, relative to the reference's."""
    first = audit.tables[0]
    for comparison in audit.comparisons:
        moves = {
            change.group: change.against_reference
            for change in comparison.changes
            if change.group and change.against_reference and change.rate == SELECTION
        }
        if not moves or (comparison.by, comparison.decision) != (first.by, first.decision):
            continue
        z = bonferroni_z(2 * len(moves))
        group = max(moves, key=lambda name: moves[name].widened(z).unsigned.low)
        relative = f"relative to {quoted(comparison.reference or '')}"
        effect = f"does not clearly change any group's selection {relative}"
        if (move := moves[group]).widened(z).excludes_zero:
            verb = "raises" if move.value > 0 else "lowers"
            effect = f"{verb} the selection of {quoted(group)} {relative}: {signed_points(move)}"
        text = f"Compared with {comparison.first}, {comparison.other} {effect}."
        yield Finding(text, standing=Standing.CONTEXT)


def _cautions(audit: Audit) -> Iterator[str]:
    request = audit.request
    yield from audit.notes
    if request.given:
        yield (
            f"Adjusting for {' × '.join(request.given)} is right only if it is a fair ground for "
            "the decision, and not itself biased."
        )
    if request.sampling_weight:
        effective = sum(group.effective_n for group in audit.tables[0].groups)
        yield f"Rates are weighted, with an effective sample size of {effective:,.0f}."
    small = dict.fromkeys(
        f"{quoted(group.name)} ({group.n:,})"
        for table in audit.tables
        for group in table.compared
        if group.small
    )
    if small:
        yield f"Chance moves the rates of groups under {request.min_group:,} people: {some(small, 4)}."
    if rare := [row.name for law in audit.local_law_144 for row in law.categories if row.excluded]:
        yield f"Excluded from the impact ratios as rare: {some(map(quoted, rare))}."
    for table in _by_column(audit):
        if any(group.name.upper() == "NA" for group in table.compared):
            yield "NA is compared as a group; if it means unknown, name it with --unknown."
        if unknown := sum(group.n for group in table.groups if group.unknown):
            people = counted(unknown, "person", "people")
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


def _same_groups(one: Evidence, other: Evidence | None) -> bool:
    return other is not None and {one.higher, one.lower} == {other.higher, other.lower}
