"""Cutting scores into decisions, and how gaps and accuracy would change with the threshold."""

import math
from dataclasses import dataclass, replace

import narwhals as nw
import numpy as np

from fairpath.auditing.decisions.counts import Counts, Reading, Tally, tally
from fairpath.auditing.decisions.groups import AuditTable, Groups
from fairpath.auditing.decisions.input import Source
from fairpath.auditing.decisions.request import Request, Threshold, Top
from fairpath.core.arrays import Ints
from fairpath.core.criteria import CRITERIA, RATES
from fairpath.errors import InputError
from fairpath.tables.engines import collect

_SCORE_BANDS = 40
_BAND_EDGE_SLACK = 1e-9  # 0.3 / 0.1 falls just short of 3


@dataclass(frozen=True)
class AtThreshold:
    threshold: float
    selection_gap: float | None
    separation_gap: float | None
    accuracy: float | None


@dataclass(frozen=True)
class Sweep:
    by: tuple[str, ...]
    points: tuple[AtThreshold, ...]
    audited: float  # where the audit stands among the points


def decided(request: Request, threshold: float | None) -> nw.Expr:
    """The column of decisions; for scores, 1 or 0."""
    column = nw.col(request.decision)
    if threshold is None:
        return column
    selected = column > threshold if request.threshold == "median" else column >= threshold
    return nw.when(~column.is_null()).then(selected.cast(nw.Float64))


def in_words(stated: Threshold, threshold: float) -> str:
    if stated == "median":
        return f"above its median, {threshold:g}"
    if isinstance(stated, Top):
        top = f"{stated.amount:,.12g}{'%' if stated.percent else ''}"
        return f"{threshold:g} or more: the top {top}, and anyone tied with them"
    return f"{threshold:g} or more"


def find_threshold(source: Source, stated: Threshold) -> float:
    """Exact, with weights, in every engine; Spark's own median is an approximation."""
    if not isinstance(stated, str | Top):
        return stated
    request = source.request
    weight = nw.col(request.weight_column) if request.weight_column else nw.lit(1.0)
    frame = source.frame.select(score=nw.col(request.decision), weight=weight).drop_nulls("score")
    by_score = collect(frame.group_by("score").agg(nw.col("weight").sum())).sort("score")
    reached = by_score["weight"].cum_sum().to_numpy()
    if not len(reached) or reached[-1] <= 0:
        return math.nan
    scores, everyone = by_score["score"].to_numpy(), reached[-1]
    if isinstance(stated, Top):  # whoever ties with the last of them is selected too
        wanted = everyone * stated.amount / 100 if stated.percent else stated.amount
        last = np.searchsorted(reached, everyone - wanted, "right")
        return float(scores[min(int(last), len(scores) - 1)])
    middle = [int(np.searchsorted(reached, everyone / 2, side)) for side in ("left", "right")]
    return float(scores[middle].mean())


def banded_scores(source: Source) -> nw.Expr:
    """Each score rounded down to one of a few dozen round numbers, for `sweep`."""
    score = nw.col(source.request.decision)
    summary = source.frame.select(
        low=score.min(), high=score.max(), fraction=(score - score.floor()).max()
    )
    low, high, fraction = collect(summary).row(0)
    if low is None or not math.isfinite(high - low):
        raise InputError(
            f"{source.name}: column '{source.request.decision}' must hold finite scores "
            "for --threshold."
        )
    narrowest = 0 if fraction else 1  # whole scores get whole bands
    rough = max((high - low) / _SCORE_BANDS, narrowest) or 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = min(power * digit for digit in (1, 2, 5, 10) if power * digit >= rough)
    return (score / step + _BAND_EDGE_SLACK).floor() * step


def sweep(
    counts: Counts, reading: Reading, groups: Groups, table: AuditTable, threshold: float
) -> Sweep:
    """Small groups are left out of the gaps, where their noise would hide the trend."""
    bands, points = counts.scores, []
    large = np.flatnonzero([not (group.small or group.unknown) for group in table.groups])
    for lowest in np.unique(bands[~np.isnan(bands)]).tolist():
        cut = replace(reading, decided=np.where(np.isnan(bands), -1, bands >= lowest))
        found = tally(counts, cut, groups.codes, len(groups.labels))
        right, known = (
            found.weight_in(cells).sum()
            for cells in (RATES["accuracy"].cells, RATES["accuracy"].base.cells)
        )
        points.append(
            AtThreshold(
                threshold=float(f"{lowest:.12g}"),
                selection_gap=_gap(found, "independence", large),
                separation_gap=_gap(found, "separation", large),
                accuracy=float(right / known) if known else None,
            )
        )
    if counts.request.threshold == "median" and (reading.decided == 1).any():
        # Above a median of 4, whole scores are selected from 5.
        threshold = max(threshold, float(bands[reading.decided == 1].min()))
    return Sweep(groups.by, tuple(points), threshold)


def _gap(found: Tally, criterion: str, groups: Ints) -> float | None:
    rates = [found.rates[rate].take(groups) for rate in CRITERIA[criterion].rates]
    if any(rate.defined.sum() < 2 for rate in rates):
        return None
    return max(float(np.ptp(rate.values[rate.defined])) for rate in rates)
