"""Each group's mean score, AUC and calibration."""

import math
from dataclasses import dataclass, replace

import narwhals as nw
import numpy as np

from fairpath.auditing.decisions.counting import Counts
from fairpath.auditing.decisions.figures import AuditTable
from fairpath.auditing.decisions.narrowing import collect
from fairpath.auditing.decisions.result import Audit
from fairpath.auditing.decisions.source import Source
from fairpath.auditing.scores.cells import count_cells, groups_of, reference_of
from fairpath.auditing.scores.result import Band, GroupScores, Scores, ScoreTable
from fairpath.core import scores as maths
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.intervals import Measure, Undefined, proportion
from fairpath.errors import InputError
from fairpath.tables.outcomes import read_outcome

MOST_EXACT_SCORES = 1_000_000  # more are rounded, so that the counts stay smaller than the rows
NOBODY = Undefined("nobody in this group has the values that this needs")
_NO_TRUTH = Undefined("no yes-or-no truth column was given")
_NOT_NUMERIC = Undefined("no numeric outcome was given")


@dataclass(frozen=True, eq=False)
class _Usable:
    """The cells that have a score, an outcome and some weight."""

    cells: maths.Scored
    people: Floats
    bands: Ints


def unmeasured(group: tuple[str, ...], people: float) -> GroupScores:
    return GroupScores(
        group=group,
        n=round(people),
        mean_score=NOBODY,
        auc=_NO_TRUTH,
        calibration=(),
        calibration_gap=_NO_TRUTH,
        mean_outcome=_NOT_NUMERIC,
        mean_error=_NOT_NUMERIC,
        mean_absolute_error=_NOT_NUMERIC,
    )


def check_finite(source: Source, column: str) -> float:
    """The column's range."""
    number = nw.col(column)
    low, high = collect(source.frame.select(low=number.min(), high=number.max())).row(0)
    if low is None:
        raise InputError(f"{source.name}: column '{column}' is empty. Name another column.")
    if not math.isfinite(high - low):
        raise InputError(f"{source.name}: column '{column}' must hold finite numbers.")
    return float(high - low)


def left_out(people: float) -> list[str]:
    note = (
        f"Left out of the figures on scores for having no score or no true outcome: {people:,.0f}."
    )
    return [note] if people else []


def measure_scores(source: Source, audited: Counts, audit: Audit, column: str) -> Scores:
    request, score, notes = source.request, nw.col(column), []
    span = check_finite(source, column)
    if collect(source.frame.select(score.n_unique())).item() > MOST_EXACT_SCORES:
        step = 10.0 ** math.floor(math.log10(span / MOST_EXACT_SCORES * 10))
        score = (score / step).round() * step
        notes.append(f"There are so many different scores that they were rounded to {step:g}.")
    if not span:
        notes.append(
            f"Everyone has the same {column}, so it ranks nobody: "
            "AUC is 0.5, and any threshold selects everyone or no one."
        )
    labels = {request.truth: nw.col(request.truth)} if request.truth else {}
    counts = count_cells(source, audited, labels, score=score).counts
    assert counts.scores is not None
    actual: Ints = np.zeros(len(counts.people), dtype=np.int64)
    if request.truth:
        truth = read_outcome(counts.labels, request.truth)
        actual = truth.true_positives(request.positive, request.truth_positive)
    known = ~np.isnan(counts.scores) & (actual >= 0)
    kept = known & (counts.weight > 0)
    cells = maths.Scored(counts.scores, actual == 1, counts.weight, counts.squares).take(kept)
    usable = _Usable(cells, counts.people[kept], maths.band_scores(cells.scores, cells.weight))
    tables = tuple(
        _table(usable, groups_of(counts, table)[kept], table, audit)
        for table in one_for_each_grouping(audit)
    )
    notes += left_out(float(counts.people[~known].sum()))
    return Scores(column, None, maths.are_probabilities(cells.scores), tables, tuple(notes))


def one_for_each_grouping(audit: Audit) -> list[AuditTable]:
    """Several classes repeat the groups."""
    return list({table.by: table for table in audit.tables}.values())


def _table(usable: _Usable, codes: Ints, table: AuditTable, audit: Audit) -> ScoreTable:
    reference = reference_of(table, audit.request)
    limits = {band: usable.cells.scores[usable.bands == band] for band in np.unique(usable.bands)}
    limits = {band: np.array([scores.min(), scores.max()]) for band, scores in limits.items()}
    groups = []
    for at, group in enumerate(table.groups):
        member = codes == at
        cells = usable.cells.take(member)
        found = unmeasured(group.group, usable.people[member].sum())
        if member.any():
            mean = cells.mean(cells.scores)
            spread = float(cells.squares @ (cells.scores - mean) ** 2)
            found = replace(
                found, mean_score=maths.mean(mean, spread, float(cells.weight.sum()), cells.size)
            )
        if audit.request.truth:
            gap: Measure = Undefined("this is the reference, or a group that is not compared")
            if reference not in (at, None) and not group.unknown:
                gap = _gap(usable, member, codes == reference, audit.request.min_group)
            bands = _calibration(usable, member, limits)
            found = replace(found, auc=_auc(cells), calibration=bands, calibration_gap=gap)
        groups.append(found)
    name = None if reference is None else table.groups[reference].name
    return ScoreTable(table.by, name, tuple(groups))


def _auc(cells: maths.Scored) -> Measure:
    if not cells.size:
        return NOBODY
    if cells.positive.all() or not cells.positive.any():
        outcome = "positive" if cells.positive.all() else "negative"
        return Undefined(f"everyone in this group is truly {outcome}, and AUC needs both outcomes")
    return maths.auc(cells)


def _calibration(usable: _Usable, member: Mask, limits: dict[int, Floats]) -> tuple[Band, ...]:
    own, people, bands = usable.cells.take(member), usable.people[member], usable.bands[member]
    found = []
    for band in np.unique(bands).tolist():
        cells = own.take(bands == band)
        lowest, highest = limits[band].tolist()
        rate = proportion(cells.mean(cells.positive), cells.size)
        n = round(people[bands == band].sum())
        found.append(Band(lowest, highest, n, cells.mean(cells.scores), rate))
    return tuple(found)


def _gap(usable: _Usable, member: Mask, reference: Mask, min_group: int) -> Measure:
    if min(usable.cells.take(side).size for side in (member, reference)) < min_group:
        return Undefined(f"this group or the reference has fewer than {min_group} people")
    both = member | reference
    gap = maths.difference_at_same_score(usable.cells.take(both), member[both], usable.bands[both])
    return gap or Undefined("this group's scores do not overlap the reference's")
