"""The people from whom a rule is learnt, read and counted as an audit does."""

from dataclasses import dataclass, fields, replace

import narwhals as nw
import numpy as np

from fairpath.auditing.decisions.counts import Counts, columns, count, refuse_many_values
from fairpath.auditing.decisions.groups import read_groups
from fairpath.auditing.decisions.input import Source, open_source
from fairpath.auditing.decisions.options import AuditOptions
from fairpath.auditing.mitigation.options import MitigateOptions
from fairpath.auditing.mitigation.rule import GroupColumn
from fairpath.core.score_counts import ScoreCounts
from fairpath.errors import InputError
from fairpath.tables.engines import collect
from fairpath.tables.groups import read_group_labels
from fairpath.tables.labels import counted
from fairpath.tables.outcomes import read_outcome
from fairpath.tables.repeats import later_rows


@dataclass(frozen=True, eq=False)
class People:
    """Those with a known group, a score and a true outcome."""

    source: str
    counts: ScoreCounts
    labels: list[tuple[str, ...]]  # by group code
    columns: tuple[GroupColumn, ...]
    score: str
    positive_means: str
    synthetic: bool
    read: tuple[str, ...]
    doubts: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [" × ".join(label) for label in self.labels]


def read_people(options: MitigateOptions) -> People:
    source, repeats = _one_row_each(_open(options))
    request = source.request
    if request.truth is None:
        raise InputError(
            f"{source.name}: column '{request.numeric_outcome}' holds measurements. Turn them into "
            "0 and 1 first, or name the positive values with --truth-positive."
        )
    refuse_many_values(source)
    counts = count(source, columns(request.truth), score=nw.col(request.decision))
    if not np.isfinite(counts.scores).any():
        raise InputError(f"{source.name}: column '{request.decision}' holds no finite score.")

    groupings = read_groups(counts, request.groups)
    groups = groupings[-1]
    outcome = read_outcome(counts.labels, request.truth)
    truth = outcome.true_positives(None, request.truth_positive)
    complete = ~np.isnan(counts.scores) & (truth >= 0)
    unknown = groups.unknown[groups.codes]
    used = complete & ~unknown & (counts.people > 0)
    present, codes = np.unique(groups.codes[used], return_inverse=True)
    if len(present) < 2:
        raise InputError(
            f"{source.name} has fewer than two groups with scores and true outcomes, so there is "
            "no gap to close. Check --group."
        )
    left_out = {
        "without a score or a true outcome": counts.people[~complete].sum(),
        "of unknown group": counts.people[complete & unknown].sum(),
    }
    notes = [
        f"Left out {counted(round(people), 'person', 'people')} {reason}."
        for reason, people in left_out.items()
        if people
    ]
    return People(
        source=source.name,
        counts=ScoreCounts.of(codes, counts.scores[used], truth[used], counts.people[used]),
        labels=[groups.labels[group] for group in present],
        columns=tuple(_group_column(counts, column) for column in request.groups),
        score=request.decision,
        positive_means=f"{request.truth} is {outcome.in_words(truth)}",
        synthetic=source.synthetic,
        read=source.read,
        doubts=(*repeats, *(note for grouping in groupings for note in grouping.notes), *notes),
    )


def _open(options: MitigateOptions) -> Source:
    if options.positive is not None and options.truth_positive is not None:
        raise InputError("Give either --truth-positive or --positive: both name the true outcome.")
    shared = {field.name for field in fields(AuditOptions)} & vars(options).keys()
    stated = {name: getattr(options, name) for name in shared - {"positive", "margin"}}
    if options.positive is not None:
        stated["truth_positive"] = options.positive
    return open_source(AuditOptions(**stated))


def _one_row_each(source: Source) -> tuple[Source, list[str]]:
    """A person who helped to choose a rule could not also test it."""
    if (column := source.request.id) is None:
        return source, []
    rows = collect(source.frame)
    later = later_rows(rows[column])
    first_rows = nw.from_native(rows.filter(~later).lazy())
    note = f"Left out {counted(int(later.sum()), 'row')} whose person has an earlier row, by column '{column}'."
    kept = replace(source, frame=first_rows, request=replace(source.request, id=None))
    return kept, [note] if later.any() else []


def _group_column(counts: Counts, column: str) -> GroupColumn:
    bands, unknown = counts.request.bands, counts.request.unknown
    labels = read_group_labels(counts.labels, column, counts.people, unknown=unknown, bands=bands)
    edges = {cut.column: cut.edges for cut in bands}
    return GroupColumn(column, dict(labels.spellings), edges.get(column, ()))
