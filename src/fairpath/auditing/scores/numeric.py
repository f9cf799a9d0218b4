"""Predictions of a numeric outcome: each group's mean prediction and error."""

from dataclasses import replace

import narwhals as nw

from fairpath.auditing.decisions.counting import Counts
from fairpath.auditing.decisions.narrowing import collect
from fairpath.auditing.decisions.result import Audit
from fairpath.auditing.decisions.source import Source
from fairpath.auditing.scores import measuring
from fairpath.auditing.scores.cells import Cells, count_cells, groups_of
from fairpath.auditing.scores.result import GroupScores, Scores, ScoreTable
from fairpath.core import scores as maths
from fairpath.core.arrays import Mask
from fairpath.core.intervals import Measure
from fairpath.tables.outcomes import read_outcome
from fairpath.tables.table import Table

_VALUES_SEEN = 1_000


def has_numeric_outcome(source: Source) -> bool:
    """Whether the truth is measurements that no option turns into yes or no."""
    request = source.request
    if request.truth is None or request.truth_positive or request.classes:
        return False
    values = collect(source.frame.select(request.truth).unique().head(_VALUES_SEEN))
    truth = read_outcome(Table(source.name, values), request.truth)
    if truth.looks_like_scores:
        return True
    whole = all(name.removeprefix("-").isdecimal() for name in truth.names)
    return whole and len(truth.names) > 2 and not request.positive


def measure_errors(
    source: Source, audited: Counts, audit: Audit, column: str, outcome: str
) -> Scores:
    for name in (column, outcome):
        measuring.check_finite(source, name)
    error = nw.col(column) - nw.col(outcome)
    known = ~error.is_null()
    means = {
        "mean_score": nw.when(known).then(nw.col(column)),
        "mean_outcome": nw.when(known).then(nw.col(outcome)),
        "mean_error": error,
        "mean_absolute_error": error.abs(),
    }
    squared = {f"{name}_squared": value * value for name, value in means.items()}
    cells = count_cells(source, audited, {column: known}, values=means | squared)
    complete = cells.counts.labels.frame[column].to_numpy().astype(bool)
    tables = []
    for table in measuring.one_for_each_grouping(audit):
        codes = groups_of(cells.counts, table)
        groups = tuple(
            _group(cells, complete & (codes == at), group.group, list(means))
            for at, group in enumerate(table.groups)
        )
        tables.append(ScoreTable(table.by, None, groups))
    notes = measuring.left_out(cells.counts.people[~complete].sum())
    return Scores(column, outcome, probabilities=False, tables=tuple(tables), notes=tuple(notes))


def _group(cells: Cells, member: Mask, label: tuple[str, ...], means: list[str]) -> GroupScores:
    found = measuring.unmeasured(label, float(cells.counts.people[member].sum()))
    weight = float(cells.counts.weight[member].sum())
    squares = float(cells.counts.squares[member].sum())
    for name in means:
        measure: Measure = measuring.NOBODY
        if weight:
            mean = float(cells.sums[name][member].sum() / weight)
            first = cells.squared_sums[name][member].sum()
            second = cells.squared_sums[f"{name}_squared"][member].sum()
            spread = max(float(second - 2 * mean * first + mean**2 * squares), 0)
            measure = maths.mean(mean, spread, weight, weight**2 / squares)
        found = replace(found, **{name: measure})  # type: ignore[arg-type]
    return found
