"""Judging the fairness criteria, each a worst case over pairs of groups, by its interval.

Searching many pairs finds a large gap by luck. So the end of each interval that can show a failure
is widened, by Bonferroni's rule, for every comparison in the report. The other end needs no
widening: the truly worst pair is among those tried.

A small group counts in a verdict only where it clearly differs from another group.
"""

import math
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

import numpy as np

from fairpath.auditing.decisions.counts import Tally
from fairpath.auditing.decisions.request import Request
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.criteria import CRITERIA, REJECTED, SELECTED, SELECTION, judged_rates
from fairpath.core.intervals import (
    Estimate,
    Measure,
    Shares,
    Undefined,
    least_of_pairs,
)

Verdict = Literal["met", "not met", "flagged", "too little data"]
SPARED = "rejection_rate"  # the good outcome's rate, where being selected is the harm
RARE_SHARE = 0.02  # of the people whose category is known: 6 RCNY § 5-301(d)
ROUNDING = 1e-9
EXCLUDED = Undefined("excluded as a rare category")
_TOO_FEW = Undefined("fewer than two groups have this rate")


@dataclass(frozen=True)
class Evidence:
    """A pair of groups, and their rates."""

    rate: str
    higher: str
    lower: str
    rates: tuple[float, float]
    gap: Estimate  # the lower end allows for every comparison in the report
    exact_p: float | None = None  # Fisher's, for this pair alone, where a small one is flagged

    @property
    def is_clear(self) -> bool:
        return self.gap.low > 0


@dataclass(frozen=True)
class Criterion:
    """One fairness criterion, judged across a table's groups.

    Attributes:
        measure: The worst case over pairs of groups, with its interval.
        margin: The most that `measure` may be; for `four_fifths`, the least.
        verdict: "met", "not met" or "too little data". `four_fifths` is "flagged" where the
            observed ratio is too low, but its interval reaches above the margin.
        evidence: The largest pair of groups that shows a failure; without one, the pair whose
            difference is hardest to put down to chance.
        widest: The pair that gives `measure` its value. Differential fairness has none.
    """

    measure: Measure
    margin: float
    verdict: Verdict
    evidence: Evidence | None
    widest: Evidence | None = None


class Judge:
    """Compares the groups of one table. `z` is for the end of an interval that shows a failure."""

    def __init__(
        self, tally: Tally, names: list[str], unknown: Mask, request: Request, z: float
    ) -> None:
        self._names, self._request, self._z = names, request, z
        self._least_ratio = 1 - request.tolerance
        selection = tally.rates[SELECTION]
        self._rates = tally.rates | {SPARED: selection.complement()}
        self._good = SPARED if request.adverse else SELECTION
        self._least_gaps = {
            rate: tally.rates[rate].confirmed_differences(z)
            for rate in judged_rates(with_truth=bool(request.truth))
        }
        self._least_gaps[SPARED] = self._least_gaps[SELECTION].T

        people = np.rint(tally.people_in(SELECTED + REJECTED))
        self.small = people < request.min_group
        self._compared = np.flatnonzero(~unknown & selection.defined)
        least = RARE_SHARE * people[self._compared].sum() if request.exclude_rare else 0
        included = self._compared[people[self._compared] >= least]
        self._included = included
        self._large = included[~self.small[included]]
        # Local Law 144 divides by the highest category, however small.
        self._may_be_reference = included if request.ll144 or len(self._large) < 2 else self._large

    def reference(self, named: int | None) -> int | None:
        """The group that was named, if it is large here, or else the most favoured."""
        if named in self._large.tolist():
            return named
        if not len(candidates := self._may_be_reference):
            return None
        return int(candidates[self._rates[self._good].values[candidates].argmax()])

    def impact_ratios(self, named: int | None) -> dict[int, Measure]:
        """Each compared group's chance of the good outcome over the reference's."""
        compared, reference, good = self._included, self.reference(named), self._rates[self._good]
        excluded: dict[int, Measure] = dict.fromkeys(self._compared.tolist(), EXCLUDED)
        if reference is None or not good.values[reference]:
            return excluded | dict.fromkeys(compared.tolist(), self._why_no_ratio())
        rates = good.take(compared)
        values = rates.values / good.values[reference]
        # Unless one is named, the interval allows for whichever group is truly highest.
        is_named = named in self._large.tolist()
        rivals = np.isin(compared, reference if is_named else self._may_be_reference)
        over_each = rates.least_ratios()
        each_over = self._confirmed(self._good, compared, rates.least_ratios(self._z))
        np.fill_diagonal(over_each, 1)
        np.fill_diagonal(each_over, 1)
        lows, highs = over_each[:, rivals].min(axis=1), 1 / each_over[rivals].max(axis=0)
        ratios = map(Estimate, values.tolist(), lows.tolist(), highs.tolist(), strict=True)
        own = {reference: Estimate(1.0, 1.0, 1.0)}
        return excluded | dict(zip(compared.tolist(), ratios, strict=True)) | own

    def criteria(self) -> dict[str, Criterion]:
        wanted = {
            name: [(criterion.kind, rate) for rate in criterion.rates]
            for name, criterion in CRITERIA.items()
            if self._request.truth or not criterion.needs_truth
        }
        tests = {test: self._judged(*test) for test in set().union(*wanted.values())}
        return {name: reduce(_worse, (tests[test] for test in own)) for name, own in wanted.items()}

    def clearest_gaps(self) -> dict[str, Evidence]:
        """For each judged rate that two groups have, the pair with the highest lower bound."""
        gaps = {}
        for rate in judged_rates(with_truth=bool(self._request.truth)):
            if len(groups := self._having(rate, self._compared)) > 1:
                gaps[rate] = self._evidence(rate, groups, self._gap_bounds(rate, groups), np.inf)
        return gaps

    def pair(self, rate: str, higher: int, lower: int, *, exact: bool = False) -> Evidence:
        """With `exact`, a pair that has a small group gets Fisher's test."""
        rates = self._rates[rate]
        high, low = rates.values[[higher, lower]].tolist()
        gap = rates.gap(higher, lower, self._z)
        tested = (
            exact and self.small[[higher, lower]].any() and rates.sizes[[higher, lower]].min() > 1
        )
        p = rates.exact_p(higher, lower) if tested else None
        return Evidence(rate, self._names[higher], self._names[lower], (high, low), gap, p)

    def _judged(self, kind: str, rate: str) -> Criterion:
        """The large groups' verdict if they fail, or else theirs with the small that differ."""
        test = {"difference": self._difference, "ratio": self._ratio, "log ratio": self._log_ratio}[
            kind
        ]
        if kind == "ratio" and self._request.ll144:
            return test(rate, self._may_be_reference)
        if len(self._large) < 2:
            return test(rate, self._compared)
        among_large = test(rate, self._large)
        is_clear = self._least_gaps[rate][np.ix_(self._compared, self._compared)] > 0
        judged = np.union1d(self._large, self._compared[(is_clear | is_clear.T).any(axis=0)])
        if among_large.verdict == "not met" or len(judged) == len(self._large):
            return among_large
        return test(rate, judged)

    def _difference(self, rate: str, judged: Ints) -> Criterion:
        """The highest group's rate minus the lowest's."""
        groups, margin = self._having(rate, judged), self._request.margin
        if len(groups) < 2:
            return _within(_TOO_FEW, margin, None)
        gap = self._rates[rate].take(groups).widest_gap(self._z)
        if len(groups) < len(judged):  # a group without this rate could have any
            gap = replace(gap, high=1.0)
        evidence = self._evidence(rate, groups, self._gap_bounds(rate, groups), margin)
        return _within(gap, margin, evidence, self.pair(rate, *self._ends(rate, groups)))

    def _ratio(self, _: str, groups: Ints) -> Criterion:
        """The lowest chance of the good outcome over the highest."""
        rates, least = self._rates[self._good].take(groups), self._least_ratio
        if len(groups) < 2:
            return _within(_TOO_FEW, least, None)
        if not rates.values.any():
            return _within(self._why_no_ratio(), least, None)
        bounds = self._ratio_bounds(self._good, groups, rates.least_ratios(self._z))
        ratio = Estimate(
            value=float(rates.values.min() / rates.values.max()),
            low=least_of_pairs(rates.least_ratios()),
            high=1 / max(float(bounds.max()), 1),
        )
        verdict = _verdict(within=ratio.low >= least, beyond=ratio.high < least)
        # 29 CFR 1607.4(D) is about the observed ratio.
        if verdict == "too little data" and ratio.value < least - ROUNDING:
            verdict = "flagged"
        evidence = self._evidence(self._good, groups, bounds, 1 / least)
        widest = self.pair(self._good, *self._ends(self._good, groups), exact=verdict == "flagged")
        return Criterion(ratio, least, verdict, evidence, widest)

    def _log_ratio(self, rate: str, groups: Ints) -> Criterion:
        """Foulds et al.'s ε: the largest log ratio of either outcome's smoothed chance."""
        margin = -math.log(self._least_ratio)
        if len(groups) < 2:
            return _within(_TOO_FEW, margin, None)
        yes = self._rates[rate].take(groups).smoothed()
        no = yes.complement()
        either = np.maximum(yes.least_ratios(self._z), no.least_ratios(self._z).T)
        bounds = self._ratio_bounds(rate, groups, either)
        epsilon = Estimate(
            value=max(float(np.ptp(np.log(outcome.values))) for outcome in (yes, no)),
            low=math.log(max(float(bounds.max()), 1)),
            high=-math.log(min(least_of_pairs(outcome.least_ratios()) for outcome in (yes, no))),
        )
        return _within(epsilon, margin, self._evidence(rate, groups, bounds, math.exp(margin)))

    def _having(self, rate: str, groups: Ints) -> Ints:
        return groups[self._rates[rate].defined[groups]]

    def _ends(self, rate: str, groups: Ints) -> tuple[int, int]:
        """The highest group and the lowest."""
        lowest, *_, highest = groups[self._rates[rate].values[groups].argsort(kind="stable")]
        return highest, lowest

    def _gap_bounds(self, rate: str, groups: Ints) -> Floats:
        return _higher_first(
            self._least_gaps[rate][np.ix_(groups, groups)], self._rates[rate].take(groups)
        )

    def _ratio_bounds(self, rate: str, groups: Ints, least_ratios: Floats) -> Floats:
        bounds = self._confirmed(rate, groups, least_ratios)
        return _higher_first(bounds, self._rates[rate].take(groups))

    def _confirmed(self, rate: str, groups: Ints, least_ratios: Floats) -> Floats:
        """A ratio is clearly above 1 only if the gap is clear."""
        is_clear = self._least_gaps[rate][np.ix_(groups, groups)] > 0
        return np.where(is_clear, least_ratios, np.minimum(least_ratios, 1))

    def _evidence(self, rate: str, groups: Ints, bounds: Floats, margin: float) -> Evidence:
        """The largest pair whose bound is beyond the margin, or else the highest bound."""
        merit = bounds
        if (fails := bounds > margin).any():
            sizes = self._rates[SELECTION].sizes[groups]
            merit = np.where(fails, np.outer(sizes, sizes), 0)
        higher, lower = divmod(int(merit.argmax()), len(groups))
        return self.pair(rate, groups[higher], groups[lower])

    def _why_no_ratio(self) -> Undefined:
        anybody = self._rates[self._good].values[self._compared].any()
        whom = " in the reference group" if anybody else ""
        return Undefined(f"nobody{whom} was {'spared' if self._request.adverse else 'selected'}")


def _higher_first(bounds: Floats, rates: Shares) -> Floats:
    """Only the pairs of different groups in which the first has the higher rate."""
    ordered = np.where(rates.values[:, None] >= rates.values, bounds, -np.inf)
    np.fill_diagonal(ordered, -np.inf)
    return ordered


def _verdict(*, within: bool, beyond: bool) -> Verdict:
    if within:
        return "met"
    return "not met" if beyond else "too little data"


def _within(
    measure: Measure, margin: float, evidence: Evidence | None, widest: Evidence | None = None
) -> Criterion:
    verdict: Verdict = "too little data"
    if isinstance(measure, Estimate):
        verdict = _verdict(within=measure.high <= margin, beyond=measure.low > margin)
    return Criterion(measure, margin, verdict, evidence, widest)


def _worse(first: Criterion, second: Criterion) -> Criterion:
    """The larger of two gaps, so that opposite gaps cannot cancel."""
    a, b = first.measure, second.measure
    if isinstance(a, Estimate) and isinstance(b, Estimate):
        larger = Estimate(max(a.value, b.value), max(a.low, b.low), max(a.high, b.high))
        clearer = first if (a.low, a.value) >= (b.low, b.value) else second
        wider = first if a.value >= b.value else second
        shown = wider if wider.verdict == "not met" else clearer
        return _within(larger, first.margin, shown.evidence, wider.widest)
    for one in (first, second):
        if isinstance(one.measure, Estimate) and one.verdict == "not met":
            return replace(one, measure=replace(one.measure, high=1.0))
    return _within(_TOO_FEW, first.margin, None)
