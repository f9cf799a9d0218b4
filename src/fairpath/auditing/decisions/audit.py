"""Auditing anyone's decisions."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Protocol, cast, overload

import polars as pl

from fairpath.auditing.decisions.arguments import Gathered, gather
from fairpath.auditing.decisions.assembly import audit_counts
from fairpath.auditing.decisions.by_group import by_group_frame
from fairpath.auditing.decisions.counting import count
from fairpath.auditing.decisions.options import AuditOptions
from fairpath.auditing.decisions.report import audit_document
from fairpath.auditing.decisions.request import make_request
from fairpath.auditing.decisions.result import Audit
from fairpath.auditing.decisions.source import Source, open_source
from fairpath.auditing.lists.options import ListOptions
from fairpath.auditing.scores.adding import with_other_models, with_scores
from fairpath.auditing.scores.numeric import has_numeric_outcome
from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.report.report import Report

if TYPE_CHECKING:
    from fairpath.auditing.lists.audit import ListAuditReport

_TOLERATED_WITH_LISTS = ("margin", "tolerance", "truth_positive")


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
    gathered = gather(options, options)
    source = _open(options, gathered)
    counts = count(source)
    result = audit_counts(counts, source.request, synthetic=source.synthetic, notes=source.doubts)
    if source.request.score:
        result = with_scores(result, source, counts, source.request.score)
    if source.request.other_decisions:
        result = with_other_models(result, source, counts)
    return AuditReport(result, audit_document(result, source.read))


def _open(options: AuditOptions, gathered: Gathered) -> Source:
    uncut = not gathered.names["decision"] and options.threshold is None
    rules = replace(options, threshold="median") if uncut else options
    source = open_source(gathered.table, make_request(rules, gathered.names), gathered.reading)
    request = source.request
    if request.score and has_numeric_outcome(source):  # which has to be read again, as numbers
        request = replace(request, truth=None, numeric_outcome=request.truth)
        source = open_source(gathered.table, request, gathered.reading)
    if uncut:
        advice = "The scores are cut at their median: give the real cut with --threshold."
        source = replace(source, doubts=(advice, *source.doubts))
    return source


def _as_lists(options: AuditOptions) -> Report[Any]:
    for_lists = {field.name: getattr(options, field.name) for field in fields(ListOptions)}
    stated = {
        field.name for field in fields(options) if getattr(options, field.name) is not field.default
    }
    if options.table is None or stated - {*for_lists, *_TOLERATED_WITH_LISTS}:
        raise InputError("Name the column of decisions with --decision.")

    # Lists need SciPy, which an audit of decisions need not wait for.
    from fairpath.auditing.lists.audit import audit_lists

    return audit_lists(**for_lists)
