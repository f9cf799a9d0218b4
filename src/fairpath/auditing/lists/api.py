"""Auditing anyone's ranked lists."""

from dataclasses import replace

import polars as pl

from fairpath.auditing.lists.input import read_lists, with_a_list
from fairpath.auditing.lists.measures import GroupMeasures, ListAudit, measure_lists
from fairpath.auditing.lists.options import ListOptions
from fairpath.auditing.lists.report import list_audit_document
from fairpath.core.intervals import Measure
from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.report.frames import measure_columns, tidy_frame
from fairpath.report.report import Report
from fairpath.tables.options import listed
from fairpath.tables.reading import read_table
from fairpath.tables.selecting import blank_missing, marked_column
from fairpath.tables.table import Table


class ListAuditReport(Report[ListAudit]):
    """The `Report` of an audit of ranked lists. Its `result` is a `ListAudit`."""

    @property
    def by_group(self) -> pl.DataFrame:
        """A Polars frame with a row for each group of each group column or intersection, `by`.

        It has the size `n`, the measures at each length (`ndcg_at_3`, `hit_rate_at_3`,
        `precision_at_3`, `recall_at_3`) and `minority_hit_rate`. A measure is null where it is
        undefined, as without `truth`, and its 95% interval is in the columns `_low` and `_high`.
        """
        return tidy_frame(
            [
                {"by": table.name, "group": group.name, "n": group.n}
                | measure_columns(_measures(group))
                for table in self.result.lists.tables
                for group in table.groups
            ]
        )


@takes(ListOptions)
def audit_lists(options: ListOptions) -> ListAuditReport:
    """Measure whether a recommender's ranked lists treat groups alike, or hide majors."""
    table = read_table(options.table, replace(options, missing=None))
    if not _has_lists(table):
        raise InputError(
            f"{table.name} has no lists of id, rank, major. Give its columns those names or, to "
            "audit decisions instead, give `audit` their column with --decision."
        )
    baseline = people = None
    if options.baseline is not None:
        baseline = read_table(
            options.baseline, options.for_other_tables(), name="the baseline table"
        )
        if not _has_lists(baseline):
            raise InputError(
                "--baseline takes lists by fit alone, "
                f"and {baseline.name} has no lists of id, rank, major."
            )
    if options.people is not None:
        people = read_table(options.people, options.for_other_tables(), name="the people table")
        if options.where:  # those whose lists it leaves out are not misses
            people = with_a_list(people, table)
    if options.where and baseline is not None:
        baseline = with_a_list(baseline, table)
    # The groups are among the people, and so are the values that stand for none.
    markers = listed(options.missing)
    if people is not None:
        own = [marker for marker in markers if people.has(marked_column(marker) or "id")]
        people = blank_missing(people, own, "id")
        markers = [marker for marker in markers if marker not in own or not marked_column(marker)]
    table = blank_missing(table, markers, "id")

    found = read_lists(table, people, baseline, options)
    synthetic = table.is_synthetic() or (baseline is not None and baseline.is_synthetic())
    read = [note for one in (table, people, baseline) if one is not None for note in one.notes]
    notes = [note for grouping in found.lists.groupings for note in grouping.notes]
    result = ListAudit(measure_lists(found.lists), synthetic, found.fit_alone, tuple(notes))
    return ListAuditReport(result, list_audit_document(result, table.name, read))


def _has_lists(table: Table) -> bool:
    return len(table) > 0 and all(map(table.has, ("id", "rank", "major")))


def _measures(group: GroupMeasures) -> dict[str, Measure]:
    measures: dict[str, Measure] = {}
    for length, accuracy in group.accuracy.items():
        measures[f"ndcg_at_{length}"] = accuracy.ndcg
        measures[f"hit_rate_at_{length}"] = accuracy.hit_rate
    measures["minority_hit_rate"] = group.minority_hit_rate
    if group.minority_hit_rate_by_fit is not None:
        measures["minority_hit_rate_by_fit"] = group.minority_hit_rate_by_fit
    for length, accuracy in group.accuracy.items():
        measures[f"precision_at_{length}"] = accuracy.precision
        measures[f"recall_at_{length}"] = accuracy.recall
    return measures
