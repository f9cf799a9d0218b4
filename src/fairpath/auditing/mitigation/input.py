"""The people from whom a rule is learnt, read and counted as an audit does."""

import math
from dataclasses import dataclass, fields, replace

import narwhals as nw
import numpy as np

from fairpath.auditing.decisions.counts import Counts, columns, count, refuse_many_values
from fairpath.auditing.decisions.groups import read_groups
from fairpath.auditing.decisions.input import Source, open_source
from fairpath.auditing.decisions.options import AuditOptions
from fairpath.auditing.decisions.thresholds import find_threshold
from fairpath.auditing.mitigation.options import MitigateOptions
from fairpath.auditing.mitigation.rule import GroupColumn, group_codes, id_keys
from fairpath.core.arrays import Floats
from fairpath.core.scores import CHANCE, Scored, auc
from fairpath.core.thresholds.counts import ScoreCounts
from fairpath.core.thresholds.lots import Keys, by_lot
from fairpath.core.thresholds.rule import ThresholdRule
from fairpath.errors import InputError
from fairpath.tables.engines import collect
from fairpath.tables.groups import read_group_labels
from fairpath.tables.labels import counted
from fairpath.tables.outcomes import read_outcome
from fairpath.tables.repeats import later_rows, names_people
from fairpath.tables.table import Table

_MOST_FOR_AUC = 100_000  # rows


@dataclass(frozen=True, eq=False)
class People:
    """Those with a score and a true outcome. Sampling weights are scaled to average 1."""

    source: Source
    counts: ScoreCounts  # of those whose group is known
    heads: Floats  # the people behind each of its rows
    unknown: ScoreCounts  # the rest, as one group
    labels: list[tuple[str, ...]]  # by group code
    columns: tuple[GroupColumn, ...]
    id: str | None  # the column that tells them apart
    threshold: float | None  # today's
    positive_values: list[str]  # in the column of true outcomes
    negative_values: list[str]
    weight_scale: float
    positive_means: str
    doubts: tuple[str, ...]

    @property
    def score(self) -> str:
        return self.source.request.decision

    @property
    def names(self) -> list[str]:
        return [" × ".join(label) for label in self.labels]

    def drawn(self, thresholds: ThresholdRule) -> tuple[ScoreCounts, Keys] | None:
        """Those whom the rule decides by lot, one a row, if all have an id. An unknown group is -1."""
        request = self.source.request
        if self.id is None or request.truth is None:
            return None
        lowest, certain = np.transpose([at.by_lot for at in thresholds.steps if at.draws_lots])
        is_near = nw.col(self.score).is_between(float(lowest.min()), float(certain.max()))
        table = Table(self.source.name, collect(self.source.frame.filter(is_near)))
        counts_for = table.text(request.truth).is_in(self.positive_values + self.negative_values)
        if request.sampling_weight:
            counts_for &= table.numbers(request.sampling_weight) > 0
        table = replace(table, frame=table.frame.filter(counts_for))
        weights = table.numbers(request.sampling_weight) if request.sampling_weight else None
        near = ScoreCounts(
            group_codes(table, self.columns, self.labels),
            table.numbers(self.score).to_numpy(),
            table.text(request.truth).is_in(self.positive_values).to_numpy(),
            None if weights is None else weights.to_numpy() * self.weight_scale,
            self.counts.groups,
        )
        rows = by_lot(thresholds, near.group, near.score)
        ids = table.text(self.id).gather(rows)
        if ids.has_nulls():
            return None
        return near.take(rows), id_keys(ids, f"{table.name}: column '{self.id}'")


def read_people(options: MitigateOptions) -> People:
    opened = _open(options)
    source, repeats = _one_row_each(opened)
    request = source.request
    if request.truth is None:
        raise InputError(
            f"{source.name}: column '{request.numeric_outcome}' holds measurements. Turn them into "
            "0 and 1 first, or name the positive values with --truth-positive."
        )
    refuse_many_values(source)
    cells = count(source, columns(request.truth), score=nw.col(request.decision))
    if not np.isfinite(cells.scores).any():
        raise InputError(f"{source.name}: column '{request.decision}' holds no finite score.")

    groupings = read_groups(cells, request.groups)
    groups = groupings[-1]
    outcome = read_outcome(cells.labels, request.truth)
    truth = outcome.true_positives(None, request.truth_positive)
    complete = ~np.isnan(cells.scores) & (truth >= 0)
    counts_for = complete & (cells.weight > 0)
    known = counts_for & ~groups.unknown[groups.codes]
    present, codes = np.unique(groups.codes[known], return_inverse=True)
    if len(present) < 2:
        raise InputError(
            f"{source.name} has fewer than two groups with scores and true outcomes, so there is "
            "no gap to close. Check --group."
        )
    notes = [note for grouping in groupings for note in grouping.notes]
    if left_out := round(cells.people[~complete].sum()):
        without = counted(left_out, "person", "people")
        notes.append(f"Left out {without} without a score or a true outcome.")

    scale = float(cells.people[counts_for].sum() / cells.weight[counts_for].sum())
    weight = None if (cells.weight == 1).all() else cells.weight * scale
    everyone = ScoreCounts(np.zeros(len(truth), dtype=int), cells.scores, truth == 1, weight, 1)
    values = cells.labels.text(request.truth)
    people = People(
        source=source,
        counts=replace(everyone.take(known), group=codes, groups=len(present)),
        heads=cells.people[known],
        unknown=everyone.take(counts_for & ~known),
        labels=[groups.labels[group] for group in present],
        columns=tuple(_group_column(cells, column) for column in request.groups),
        id=opened.request.id or _id_column(source),
        threshold=None if options.threshold is None else _threshold(source, cells.scores),
        positive_values=values.filter(truth == 1).unique().to_list(),
        negative_values=values.filter(truth == 0).unique().to_list(),
        weight_scale=scale,
        positive_means=f"{request.truth} is {outcome.in_words(truth)}",
        doubts=(*repeats, *notes),
    )
    _refuse_inverted(
        people, Scored(cells.scores, truth == 1, cells.weight, cells.squares).take(known)
    )
    return people


def _open(options: MitigateOptions) -> Source:
    """Weights count people if all are whole, and are otherwise sampling weights."""
    if options.positive is not None and options.truth_positive is not None:
        raise InputError("Give either --truth-positive or --positive: both name the true outcome.")
    shared = {field.name for field in fields(AuditOptions)} & vars(options).keys()
    stated = {name: getattr(options, name) for name in shared - {"positive", "margin", "tolerance"}}
    if options.positive is not None:
        stated["truth_positive"] = options.positive
    audit = AuditOptions(**stated)
    if audit.weight is None or audit.sampling_weight is not None:
        return open_source(audit)
    sampled = open_source(replace(audit, weight=None, sampling_weight=audit.weight))
    weight = nw.col(sampled.request.sampling_weight or "")
    is_whole = collect(sampled.frame.select((weight == weight.floor()).all())).item()
    return open_source(audit) if is_whole and options.id is None else sampled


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


def _id_column(source: Source) -> str | None:
    """A row that counts several people has no one lot."""
    request = source.request
    used = {*request.label_columns, *request.number_columns}
    named = (name for name in source.frame.columns if name not in used and names_people(name))
    return None if request.weight else next(named, None)


def _threshold(source: Source, scores: Floats) -> float:
    stated = source.request.threshold
    assert stated is not None
    found = find_threshold(source, stated)
    if stated == "median":  # which selects only the scores above it
        found = float(scores[scores > found].min(initial=math.inf))
    lowest, highest = np.nanmin(scores), np.nanmax(scores)
    if not lowest < found <= highest:
        raise InputError(
            f"--threshold selects {'everyone' if found <= lowest else 'nobody'}: "
            f"'{source.request.decision}' runs from {lowest:g} to {highest:g}. Give today's cut-off."
        )
    return found


def _refuse_inverted(people: People, cells: Scored) -> None:
    rows = np.random.default_rng(0).permutation(len(cells.scores))[:_MOST_FOR_AUC]
    cells = cells.take(rows)
    if np.isfinite(cells.scores).all() and 0 < cells.positive.sum() < len(rows):
        found = auc(cells)
        if found.high < CHANCE:
            raise InputError(
                f"'{people.score}' runs the wrong way: a higher score makes it less likely that "
                f"{people.positive_means} (AUC {found.value:.2f}). Reverse the scores, or name the "
                "outcome that they predict with --truth-positive."
            )


def _group_column(counts: Counts, column: str) -> GroupColumn:
    bands, unknown = counts.request.bands, counts.request.unknown
    labels = read_group_labels(counts.labels, column, counts.people, unknown=unknown, bands=bands)
    edges = {cut.column: cut.edges for cut in bands}
    return GroupColumn(column, dict(labels.spellings), edges.get(column, ()))
