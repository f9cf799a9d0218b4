"""Auditing anyone's decisions: the public function, and the steps from a table to its result."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Protocol, cast, overload

import numpy as np
import polars as pl

from fairpath.auditing.decisions import thresholds
from fairpath.auditing.decisions.counts import (
    Counts,
    Reading,
    columns,
    count,
    read_decisions,
    refuse_many_values,
    tally,
)
from fairpath.auditing.decisions.groups import AuditTable, Groups, audit_table, read_groups
from fairpath.auditing.decisions.input import Source, open_source
from fairpath.auditing.decisions.local_law_144 import local_law_table
from fairpath.auditing.decisions.models import compare_models
from fairpath.auditing.decisions.options import AuditOptions
from fairpath.auditing.decisions.report import audit_document
from fairpath.auditing.decisions.request import Request
from fairpath.auditing.decisions.result import Audit, by_group_frame
from fairpath.auditing.decisions.scores import measure_scores
from fairpath.auditing.decisions.strata import compare_within
from fairpath.auditing.lists.options import ListOptions
from fairpath.core.criteria import judged_rates
from fairpath.core.intervals import FALSE_ALARMS, bonferroni_z
from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.report.report import Report
from fairpath.tables.outcomes import read_outcome

if TYPE_CHECKING:
    from fairpath.auditing.lists.api import ListAuditReport

_TOLERATED_WITH_LISTS = ("margin", "tolerance", "truth_positive")
_MOST_ROWS = 20_000  # groups × classes × strata
_UNCUT = "The scores are cut at their median: give the real cut with --threshold."


class AuditReport(Report[Audit]):
    """The `Report` of an audit of decisions. Its `result` is an `Audit`."""

    @property
    def by_group(self) -> pl.DataFrame:
        """A Polars frame with a row for each group of each table.

        `by` names the group column or intersection, `group` the group, and `decision` the class
        if there are several. The counts and rates are those of `GroupFigures`. A rate is null
        where it is undefined, and its 95% interval is in the columns `_low` and `_high`.
        With `score` there is `auc`, and with several models `model` names each one's column.
        """
        return by_group_frame(self.result)


class _Audit[**OfLists, **OfDecisions](Protocol):
    """Tells a type checker which one result each call gives."""

    @overload
    def __call__(self, *args: OfLists.args, **named: OfLists.kwargs) -> ListAuditReport: ...
    @overload
    def __call__(self, *args: OfDecisions.args, **named: OfDecisions.kwargs) -> AuditReport: ...


def _also_takes[**OfLists, **OfDecisions](
    lists: Callable[OfLists, ListOptions],
) -> Callable[[Callable[OfDecisions, AuditReport]], _Audit[OfLists, OfDecisions]]:
    return lambda function: cast(Any, function)


@_also_takes(ListOptions)
@takes(AuditOptions)
def audit(options: AuditOptions) -> AuditReport:
    """Measure whether a classifier's decisions treat groups alike.

    The table is a file, a dict of columns, or a pandas, Polars, DuckDB or Spark frame. Each
    column is a name in it, or else the values: an array, a list, a series or a dict of them.
    Without `decision` or `score`, the call is one to `audit_lists`, as on the command line.
    """
    if options.decision is None and options.score is None:
        return cast(AuditReport, _as_lists(options))
    source = open_source(options)
    refuse_many_values(source)
    result = _audit_every_model(source)
    if options.decision is None and options.threshold is None:
        result = replace(result, notes=(_UNCUT, *result.notes))
    return AuditReport(result, audit_document(result, source.read))


def _as_lists(options: AuditOptions) -> Report[Any]:
    for_lists = {field.name: getattr(options, field.name) for field in fields(ListOptions)}
    stated = {
        field.name for field in fields(options) if getattr(options, field.name) is not field.default
    }
    if options.table is None or stated - {*for_lists, *_TOLERATED_WITH_LISTS}:
        raise InputError("Name the column of decisions with --decision.")

    # Lists need SciPy, which an audit of decisions need not wait for.
    from fairpath.auditing.lists.api import audit_lists

    return audit_lists(**for_lists)


def _audit_every_model(source: Source) -> Audit:
    request = source.request
    # Each model's rates share the false alarms equally, and the scores count as one more rate.
    rates = len(judged_rates(with_truth=bool(request.truth))) * len(request.decisions)
    compares_scores = bool(request.score and (request.truth or request.numeric_outcome))
    false_alarms = FALSE_ALARMS / (rates + compares_scores)

    first = _audit_model(source, false_alarms)
    if request.score:
        first = _with_scores(first, source, request.score, false_alarms)
    for column in request.other_decisions:
        own = replace(request, decision=column, other_decisions=(), score=None)
        other = _audit_model(replace(source, request=own), false_alarms)
        both = {
            model.request.decision: thresholds.decided(model.request, model.threshold)
            for model in (first, other)
        }
        counts = count(source, both | columns(*request.given, request.truth))
        first = replace(
            first,
            other_models=(*first.other_models, other),
            comparisons=(*first.comparisons, *compare_models(counts, request, own, first.tables)),
        )
    return first


def _audit_model(source: Source, false_alarms: float) -> Audit:
    """`false_alarms` is how often any gap in one rate of a fair model may be found clear."""
    request = source.request
    threshold = banded = None
    if request.threshold is not None:
        threshold = thresholds.find_threshold(source, request.threshold)
        banded = thresholds.banded_scores(source)
    decided = {request.decision: thresholds.decided(request, threshold)}
    labels = columns(*request.given) | decided | columns(request.truth)
    counts = per_stratum = count(source, labels, score=banded)
    if request.id and request.given:
        per_stratum = count(source, labels, score=banded, within=request.given)

    readings = read_decisions(counts, request)
    groupings = read_groups(counts, request.groups, request.reference)
    givens = read_groups(counts, request.given)
    strata = givens[-1] if givens else None
    _check_size(groupings, len(readings), strata)
    subjects = [(reading, groups) for reading in readings for groups in groupings]
    z = bonferroni_z(sum(_ordered_pairs(counts, *pair, strata) for pair in subjects), false_alarms)

    tables, conditional, sweeps = [], [], []
    for reading, groups in subjects:
        counted = tally(counts, reading, groups.codes, len(groups.labels))
        table = audit_table(counted, groups, reading.decision, request, z)
        _check_reference(groups, table, request)
        tables.append(table)
        if strata:
            conditional.append(
                compare_within(counts, per_stratum, reading, groups, strata, table, z)
            )
        if threshold is not None:
            sweeps.append(thresholds.sweep(counts, reading, groups, table, threshold))

    notes = [note for groups in (*groupings, *givens) for note in groups.notes]
    if request.id:
        notes.append(
            f"Each person in column '{request.id}' counts once, shared equally among their rows."
        )
    undecided = readings[0].decided < 0
    lacks_truth = ~undecided & (readings[0].actual < 0)
    return Audit(
        request=request,
        synthetic=source.synthetic,
        selected_means=". ".join(_meanings(counts, readings, threshold)),
        people=round(counts.people.sum()),
        without_decision=round(counts.people[undecided].sum()),
        without_truth=round(counts.people[lacks_truth].sum()) if request.truth else 0,
        tables=tuple(tables),
        conditional=tuple(conditional),
        thresholds=tuple(sweeps),
        threshold=threshold,
        local_law_144=tuple(local_law_table(table, z) for table in tables if request.ll144),
        notes=tuple(notes),
    )


def _with_scores(audit: Audit, source: Source, column: str, false_alarms: float) -> Audit:
    scores = measure_scores(source, column, audit.tables, false_alarms)
    scored = {table.by: table.groups for table in scores.tables}
    tables = []
    for table in audit.tables:
        pairs = zip(table.groups, scored[table.by], strict=True)
        groups = tuple(replace(group, auc=found.auc) for group, found in pairs)
        tables.append(replace(table, groups=groups))
    return replace(audit, tables=tuple(tables), scores=scores)


def _ordered_pairs(counts: Counts, reading: Reading, groups: Groups, strata: Groups | None) -> int:
    """The comparisons that one table makes in each rate, overall and within its strata."""
    rows = (reading.decided >= 0) & (counts.weight > 0) & ~groups.unknown[groups.codes]
    sizes = [len(np.unique(groups.codes[rows]))]
    if strata:
        occupied = np.unique([strata.codes[rows], groups.codes[rows]], axis=1)
        sizes += np.bincount(occupied[0]).tolist()
    return sum(size * (size - 1) for size in sizes)


def _meanings(
    counts: Counts, readings: Sequence[Reading], threshold: float | None
) -> Iterator[str]:
    """How the decisions and outcomes were read. The first completes "Selected means that"."""
    request, reading = counts.request, readings[0]
    if reading.decision is not None:
        yield f"{request.decision} is each of its {len(readings)} classes in turn"
        return
    if request.out_of:
        yield f"a person is counted in '{request.decision}', out of '{request.out_of}'"
    elif request.threshold is not None and threshold is not None:
        yield f"{request.decision} is {thresholds.in_words(request.threshold, threshold)}"
    else:
        selected = read_outcome(counts.labels, request.decision).in_words(reading.decided)
        yield f"{request.decision} is {selected}"
    if request.truth:
        positive = read_outcome(counts.labels, request.truth).in_words(reading.actual)
        yield f"Truly positive means that {request.truth} is {positive}"


def _check_size(groupings: Sequence[Groups], classes: int, strata: Groups | None) -> None:
    tables = classes * (1 + (len(np.unique(strata.codes)) if strata else 0))
    rows = sum(len(groups.labels) for groups in groupings) * tables
    if rows > _MOST_ROWS:
        raise InputError(
            f"This audit would have {rows:,} rows of groups, classes and strata, "
            f"and the limit is {_MOST_ROWS:,}. "
            "Name fewer --group or --given columns, or one class with --positive."
        )


def _check_reference(groups: Groups, table: AuditTable, request: Request) -> None:
    """An intersection or a stratum may lack the reference, and then names another."""
    if len(groups.by) > 1 or groups.reference is None:
        return
    if (named := table.groups[groups.reference]).small:
        raise InputError(
            f"--reference '{named.name}' has fewer than {request.min_group:,} people. "
            "Name a larger group, or lower --min-group."
        )
