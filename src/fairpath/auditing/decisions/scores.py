"""Each group's mean score, AUC and calibration; or, for a numeric outcome, its errors."""

import math
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np

from fairpath.auditing.decisions.counts import Counts, columns, count
from fairpath.auditing.decisions.groups import AuditTable
from fairpath.auditing.decisions.input import Source
from fairpath.auditing.decisions.request import Request
from fairpath.core import scores as maths
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.intervals import (
    Estimate,
    Measure,
    Undefined,
    bonferroni_z,
    difference,
    proportion,
)
from fairpath.errors import InputError
from fairpath.tables.engines import collect
from fairpath.tables.outcomes import read_outcome

MOST_EXACT_SCORES = 1_000_000  # more are rounded, so that the counts stay smaller than the rows
_NOBODY = Undefined("nobody in this group has the values that this needs")
_NO_TRUTH = Undefined("no yes-or-no truth column was given")
_NOT_NUMERIC = Undefined("no numeric outcome was given")
_NOT_COMPARED = Undefined("this is the reference, or a group that is not compared")


@dataclass(frozen=True)
class Band:
    """A group's people within one band of scores, which is the same for every group.

    Attributes:
        lowest: The band's lowest score in any group.
        highest: Its highest.
        n: The group's people in it.
        mean_score: Their mean score.
        outcome_rate: The share of them who are truly positive.
    """

    lowest: float
    highest: float
    n: int
    mean_score: float
    outcome_rate: Estimate


@dataclass(frozen=True)
class RangeGap:
    """A group's calibration gap within a range of scores.

    Attributes:
        lowest: The range's lowest score.
        highest: Its highest.
        n: The people in it, of this group and the reference.
        gap: Its interval allows for every comparison in the report.
    """

    lowest: float
    highest: float
    n: int
    gap: Estimate


@dataclass(frozen=True)
class GroupScores:
    """One group's scores. What needs another kind of outcome is undefined, with the reason.

    Attributes:
        group: Its label in each group column.
        n: People with a score, and with an outcome if there is a column of them.
        mean_score: Their mean score, or prediction.
        auc: The chance that a truly positive person outscores a truly negative one.
        calibration: The outcome rate in each band of scores.
        calibration_gap: The outcome rate minus the reference group's at the same score.
        calibration_gaps: The same over all scores, over each half of them, and in each band.
        mean_outcome: The mean of a numeric outcome.
        mean_error: The mean of prediction minus outcome.
        mean_absolute_error: The mean size of that error.
        mean_error_gap: `mean_error` minus the reference group's, allowing for every comparison.
    """

    group: tuple[str, ...]
    n: int
    mean_score: Measure = _NOBODY
    auc: Measure = _NO_TRUTH
    calibration: tuple[Band, ...] = ()
    calibration_gap: Measure = _NO_TRUTH
    calibration_gaps: tuple[RangeGap, ...] = ()
    mean_outcome: Measure = _NOT_NUMERIC
    mean_error: Measure = _NOT_NUMERIC
    mean_absolute_error: Measure = _NOT_NUMERIC
    mean_error_gap: Measure = _NOT_NUMERIC

    @property
    def name(self) -> str:
        return " × ".join(self.group)


@dataclass(frozen=True)
class ScoreTable:
    """The scores by one group column, or by the intersection of several."""

    by: tuple[str, ...]
    reference: str | None  # the group that the gaps are measured from
    groups: tuple[GroupScores, ...]

    @property
    def name(self) -> str:
        return " × ".join(self.by)

    def group(self, name: str | None) -> GroupScores:
        return next(group for group in self.groups if group.name == name)


@dataclass(frozen=True)
class Scores:
    """What `score` adds to an audit.

    Attributes:
        column: The column of scores.
        numeric_outcome: The column of outcomes, if they are measurements.
        probabilities: Whether every score is from 0 to 1.
        tables: One for each group column, then their intersection.
        notes: Who was left out, and what could not be measured.
    """

    column: str
    numeric_outcome: str | None
    probabilities: bool
    tables: tuple[ScoreTable, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Usable:
    """The cells that have a score, an outcome and some weight."""

    cells: maths.Scored
    people: Floats
    bands: Ints

    def take(self, cells: Mask) -> _Usable:
        return _Usable(self.cells.take(cells), self.people[cells], self.bands[cells])


def measure_scores(
    source: Source, column: str, tables: tuple[AuditTable, ...], false_alarms: float
) -> Scores:
    """`false_alarms` is how often any gap between fair scores may be found clear."""
    by_grouping = list({table.by: table for table in tables}.values())  # classes repeat the groups
    rivals = sum(max(len(table.compared) - 1, 0) for table in by_grouping)
    if outcome := source.request.numeric_outcome:
        return _errors(source, column, outcome, by_grouping, bonferroni_z(2 * rivals, false_alarms))
    return _calibrations(source, column, by_grouping, false_alarms / max(rivals, 1))


def _calibrations(
    source: Source, column: str, tables: list[AuditTable], false_alarms_each: float
) -> Scores:
    request, score, notes = source.request, nw.col(column), []
    span = _finite_range(source, column)
    if collect(source.frame.select(score.n_unique())).item() > MOST_EXACT_SCORES:
        step = 10.0 ** math.floor(math.log10(span / MOST_EXACT_SCORES * 10))
        score = (score / step).round() * step
        notes.append(f"There are so many different scores that they were rounded to {step:g}.")
    if not span:
        notes.append(
            f"Everyone has the same {column}, so it ranks nobody: "
            "AUC is 0.5, and any threshold selects everyone or no one."
        )
    counts = count(source, columns(request.truth), score=score)
    actual: Ints = np.zeros(len(counts.people), dtype=np.int64)
    if request.truth:
        truth = read_outcome(counts.labels, request.truth)
        actual = truth.true_positives(request.positive, request.truth_positive)
    known = ~np.isnan(counts.scores) & (actual >= 0)
    kept = known & (counts.weight > 0)
    cells = maths.Scored(counts.scores, actual == 1, counts.weight, counts.squares).take(kept)
    usable = _Usable(cells, counts.people[kept], maths.band_scores(cells.scores, cells.weight))
    found = tuple(
        _score_table(usable, table.positions(counts)[kept], table, request, false_alarms_each)
        for table in tables
    )
    notes += _left_out(counts.people[~known])
    return Scores(column, None, maths.are_probabilities(cells.scores), found, tuple(notes))


def _score_table(
    usable: _Usable, codes: Ints, table: AuditTable, request: Request, false_alarms_each: float
) -> ScoreTable:
    reference = table.baseline(request)
    in_band = {band: usable.cells.scores[usable.bands == band] for band in np.unique(usable.bands)}
    limits = {band: (float(scores.min()), float(scores.max())) for band, scores in in_band.items()}
    groups = []
    for at, group in enumerate(table.groups):
        own = usable.take(codes == at)
        found = GroupScores(group.group, round(own.people.sum()), _mean_score(own.cells))
        if request.truth:
            found = replace(found, auc=_auc(own.cells), calibration=_calibration(own, limits))
            found = replace(found, calibration_gap=_NOT_COMPARED)
        if request.truth and reference not in (at, None) and not group.unknown:
            both = (codes == at) | (codes == reference)
            gap, gaps = _gaps(
                usable.take(both), codes[both] == at, limits, request.min_group, false_alarms_each
            )
            found = replace(found, calibration_gap=gap, calibration_gaps=gaps)
        groups.append(found)
    name = None if reference is None else table.groups[reference].name
    return ScoreTable(table.by, name, tuple(groups))


def _mean_score(cells: maths.Scored) -> Measure:
    if not cells.size:
        return _NOBODY
    mean = cells.mean(cells.scores)
    spread = float(cells.squares @ (cells.scores - mean) ** 2)
    return maths.mean(mean, spread, float(cells.weight.sum()), cells.size)


def _auc(cells: maths.Scored) -> Measure:
    if not cells.size:
        return _NOBODY
    if cells.positive.all() or not cells.positive.any():
        outcome = "positive" if cells.positive.all() else "negative"
        return Undefined(f"everyone in this group is truly {outcome}, and AUC needs both outcomes")
    return maths.auc(cells)


def _calibration(own: _Usable, limits: dict[int, tuple[float, float]]) -> tuple[Band, ...]:
    bands = []
    for band in np.unique(own.bands).tolist():
        part = own.take(own.bands == band)
        cells, people = part.cells, round(part.people.sum())
        rate = proportion(cells.mean(cells.positive), cells.size)
        bands.append(Band(*limits[band], people, cells.mean(cells.scores), rate))
    return tuple(bands)


def _gaps(
    pair: _Usable,
    member: Mask,
    limits: dict[int, tuple[float, float]],
    min_group: int,
    false_alarms: float,
) -> tuple[Measure, tuple[RangeGap, ...]]:
    """Over all scores, and within ranges of them, since curves that cross cancel in an average."""

    def has_enough(within: Mask) -> bool:
        return min(pair.cells.take(within & side).size for side in (member, ~member)) >= min_group

    if not has_enough(np.ones_like(member)):
        return Undefined(f"this group or the reference has fewer than {min_group} people"), ()
    at_same_score = maths.SameScore(pair.cells, member, pair.bands)
    if (overall := at_same_score.difference()) is None:
        return Undefined("this group's scores do not overlap the reference's"), ()

    bands = np.unique(pair.bands).tolist()
    middle = len(bands) // 2
    halves = [bands[:middle], bands[middle:]] if middle > 1 else []
    parts = [*halves, *([band] for band in bands if middle)]
    gaps = []
    # The whole range may raise half of the false alarms, and its parts share the other half.
    for part, sharing in [(bands, 1), *((part, len(parts)) for part in parts)]:
        within = (pair.bands >= part[0]) & (pair.bands <= part[-1])
        if has_enough(within) and (gap := at_same_score.difference(within)):
            gap = gap.widened(bonferroni_z(2 * sharing, false_alarms / 2))
            people = round(pair.people[within].sum())
            gaps.append(RangeGap(limits[part[0]][0], limits[part[-1]][1], people, gap))
    return overall, tuple(gaps)


def _errors(
    source: Source, column: str, outcome: str, tables: list[AuditTable], z: float
) -> Scores:
    for name in (column, outcome):
        _finite_range(source, name)
    error = nw.col(column) - nw.col(outcome)
    known = ~error.is_null()
    means = {
        "mean_score": nw.when(known).then(nw.col(column)),
        "mean_outcome": nw.when(known).then(nw.col(outcome)),
        "mean_error": error,
        "mean_absolute_error": error.abs(),
    }
    squared = {f"{name}_squared": value * value for name, value in means.items()}
    counts = count(source, {column: known}, values=means | squared)
    complete = counts.labels.frame[column].to_numpy().astype(bool)

    def measured(label: tuple[str, ...], rows: Mask) -> GroupScores:
        figures: dict[str, Any] = {name: _mean(counts, rows, name) for name in means}
        return GroupScores(label, round(counts.people[rows].sum()), **figures)

    found = []
    for table in tables:
        codes = table.positions(counts)
        groups = [
            measured(group.group, complete & (codes == at)) for at, group in enumerate(table.groups)
        ]
        found.append(_with_error_gaps(groups, table, source.request, z))
    notes = tuple(_left_out(counts.people[~complete]))
    return Scores(column, outcome, probabilities=False, tables=tuple(found), notes=notes)


def _mean(counts: Counts, rows: Mask, name: str) -> Measure:
    weight, squares = float(counts.weight[rows].sum()), float(counts.squares[rows].sum())
    if not weight:
        return _NOBODY
    mean = float(counts.sums[name][rows].sum() / weight)
    first, second = (counts.square_sums[key][rows].sum() for key in (name, f"{name}_squared"))
    spread = max(float(second - 2 * mean * first + mean**2 * squares), 0)
    return maths.mean(mean, spread, weight, weight**2 / squares)


def _with_error_gaps(
    groups: list[GroupScores], table: AuditTable, request: Request, z: float
) -> ScoreTable:
    if (reference := table.baseline(request)) is None:
        return ScoreTable(table.by, None, tuple(groups))
    theirs = groups[reference].mean_error

    def gap(at: int) -> Measure:
        own, figures = groups[at].mean_error, table.groups[at]
        is_compared = at != reference and not (figures.small or figures.unknown)
        if is_compared and isinstance(own, Estimate) and isinstance(theirs, Estimate):
            return difference(own, theirs).widened(z)
        return _NOT_COMPARED

    compared = (replace(group, mean_error_gap=gap(at)) for at, group in enumerate(groups))
    return ScoreTable(table.by, groups[reference].name, tuple(compared))


def _finite_range(source: Source, column: str) -> float:
    number = nw.col(column)
    low, high = collect(source.frame.select(low=number.min(), high=number.max())).row(0)
    if low is None:
        raise InputError(f"{source.name}: column '{column}' is empty. Name another column.")
    if not math.isfinite(high - low):
        raise InputError(f"{source.name}: column '{column}' must hold finite numbers.")
    return float(high - low)


def _left_out(people: Floats) -> list[str]:
    if not people.any():
        return []
    return [
        f"Left out of the figures on scores for having no score or no true outcome: {people.sum():,.0f}."
    ]
