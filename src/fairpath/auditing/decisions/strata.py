"""Comparing groups within strata, where a gap can shrink, vanish or reverse (Simpson's paradox)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairpath.auditing.decisions.counts import Counts, Reading, Tally, tally
from fairpath.auditing.decisions.groups import AuditTable, Groups, audit_table
from fairpath.core.arrays import Ints
from fairpath.core.criteria import REJECTED, SELECTED, SELECTION
from fairpath.core.intervals import Estimate, Measure, Shares, Undefined, bounded_mean

_LEAST_COVERED = 0.9  # of everyone, by the strata that a group has people in
_ROUNDING = 1e-12
_NO_VARIANCE = 1e-10  # as a share of the largest


@dataclass(frozen=True)
class ChiSquared:
    statistic: float
    df: int
    p: float


@dataclass(frozen=True)
class Stratum:
    stratum: tuple[str, ...]
    table: AuditTable

    @property
    def name(self) -> str:
        return " × ".join(self.stratum)


@dataclass(frozen=True)
class Adjusted:
    group: str
    selection_rate: float
    adjusted_rate: Measure  # were the group spread over the strata as everyone is


@dataclass(frozen=True)
class Conditional:
    by: tuple[str, ...]
    decision: str | None
    given: tuple[str, ...]
    strata: tuple[Stratum, ...]
    adjusted: tuple[Adjusted, ...]
    reversal: bool  # the group selected most is behind the one selected least, once adjusted
    common_difference: ChiSquared | None  # Cochran–Mantel–Haenszel: it runs one way across strata
    any_difference: ChiSquared | None  # conditional independence: in any stratum, either way


def compare_within(
    counts: Counts,
    per_stratum: Counts,
    reading: Reading,
    groups: Groups,
    strata: Groups,
    overall: AuditTable,
    z: float,
) -> Conditional:
    """`overall` is the table of the same groups, with every stratum taken together.

    A person with a row in each stratum counts fully in each, in `per_stratum`, but only once
    across them, in `counts`.
    """
    occupied = np.unique(strata.codes).tolist()

    def tallies(of: Counts) -> list[Tally]:
        in_each = (np.where(strata.codes == code, groups.codes, -1) for code in occupied)
        return [tally(of, reading, codes, len(groups.labels)) for codes in in_each]

    across = tallies(counts)
    within = across if per_stratum is counts else tallies(per_stratum)
    compared = np.flatnonzero([group.effective_n and not group.unknown for group in overall.groups])
    adjusted = _adjust(overall, across, compared)
    common_difference, any_difference = _independence_tests(across, compared)
    return Conditional(
        by=groups.by,
        decision=reading.decision,
        given=strata.by,
        strata=tuple(
            Stratum(
                strata.labels[code], audit_table(own, groups, reading.decision, counts.request, z)
            )
            for code, own in zip(occupied, within, strict=True)
        ),
        adjusted=adjusted,
        reversal=_is_reversed(adjusted, overall),
        common_difference=common_difference,
        any_difference=any_difference,
    )


def _adjust(overall: AuditTable, within: Sequence[Tally], compared: Ints) -> tuple[Adjusted, ...]:
    """Direct standardisation, over the strata that each group has people in."""
    rates = _by_stratum(within, compared)
    totals = np.array([tally.weight_in(SELECTED + REJECTED)[compared].sum() for tally in within])
    adjusted = []
    for column, group in enumerate(compared.tolist()):
        present = rates.sizes[:, column] > 0
        rate: Measure = Undefined(
            "this group is absent from strata that hold over a tenth of the people"
        )
        if totals[present].sum() > _LEAST_COVERED * totals.sum():
            weights = totals[present] / totals[present].sum()
            share, size = rates.values[present, column], rates.sizes[present, column]
            smooth = Shares(share, size).smoothed().values  # a stratum of one is not certain
            mean = min(float(weights @ share), 1.0)
            variance = float(weights**2 @ (smooth * (1 - smooth) / size)) if 0 < mean < 1 else 0
            rate = bounded_mean(mean, variance, float(size.sum()))
        figures = overall.groups[group]
        adjusted.append(Adjusted(figures.name, figures.selection_rate.value or 0.0, rate))
    return tuple(adjusted)


def _is_reversed(adjusted: Sequence[Adjusted], overall: AuditTable) -> bool:
    gap = overall.criteria["independence"].measure
    if not isinstance(gap, Estimate) or gap.low <= 0:
        return False  # a gap that may be noise has no direction to reverse
    known = [entry for entry in adjusted if entry.adjusted_rate.value is not None]
    if len(known) < 2:
        return False

    def once_adjusted(entry: Adjusted) -> float:
        return entry.adjusted_rate.value or 0.0

    least, *_, most = sorted(known, key=lambda entry: (entry.selection_rate, once_adjusted(entry)))
    overtakes = once_adjusted(least) > once_adjusted(most) + _ROUNDING
    return least.selection_rate < most.selection_rate and overtakes


def _independence_tests(
    within: Sequence[Tally], compared: Ints
) -> tuple[ChiSquared | None, ChiSquared | None]:
    """Both compare selected counts with what each stratum predicts; one adds before squaring."""
    excess, covariance = np.zeros(len(compared)), np.zeros((len(compared), len(compared)))
    statistic, df = 0.0, 0
    rates = _by_stratum(within, compared)
    for shares, sizes in zip(rates.values, rates.sizes, strict=True):
        people, present = sizes.sum(), sizes > 0
        rate = shares @ sizes / max(people, 1)
        if present.sum() < 2 or not _ROUNDING < rate < 1 - _ROUNDING:
            continue
        spread = rate * (1 - rate) * people / max(people - 1, 1)
        excess += sizes * (shares - rate)
        covariance += spread * (np.diag(sizes) - np.outer(sizes, sizes) / people)
        statistic += float(sizes @ (shares - rate) ** 2 / spread)
        df += int(present.sum()) - 1
    if not df:
        return None, None
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > _NO_VARIANCE * variances[-1]
    common = float(((excess @ axes[:, kept]) ** 2 / variances[kept]).sum())
    return _chi_squared(common, int(kept.sum())), _chi_squared(statistic, df)


def _by_stratum(within: Sequence[Tally], compared: Ints) -> Shares:
    """Selection rates of shape (strata, groups); 0 where a group is absent."""
    rates = [tally.rates[SELECTION].take(compared) for tally in within]
    shares = np.nan_to_num([entry.values for entry in rates])
    return Shares(shares, np.array([entry.sizes for entry in rates]))


def _chi_squared(statistic: float, df: int) -> ChiSquared:
    from scipy.special import chdtrc  # slow to import, and only --given needs it

    return ChiSquared(statistic, df, float(chdtrc(df, statistic)))
