"""From rows to counts of people, and from those to each group's confusion matrix and rates.

The counting runs where the rows live: in Polars, DuckDB or Spark.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from fairpath.auditing.decisions.input import Source
from fairpath.auditing.decisions.request import Request
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.criteria import ANSWERS, MISSING, RATES, Cells
from fairpath.core.intervals import Shares
from fairpath.errors import InputError
from fairpath.tables.engines import collect
from fairpath.tables.groups import MOST_GROUPS, check_group_count
from fairpath.tables.labels import some
from fairpath.tables.outcomes import MOST_CLASSES, NO_OUTCOME, Outcome, read_outcome
from fairpath.tables.table import Table

_SAMPLE_ROWS = 5_000
_MOST_SPELLINGS = 10 * MOST_GROUPS  # in the sample; exact limits apply once spellings are merged
_PLACES = 9
_PART = "part of a person"
_COUNTS_REMEDY = "If it counts the people selected, name the column of applicants with --out-of."


@dataclass(frozen=True, eq=False)
class Counts:
    """One row for each combination of values that occurs. Every array has shape (rows,)."""

    request: Request
    labels: Table  # the group columns, and any others that were counted by
    scores: Floats  # NaN where there is none
    people: Floats
    weight: Floats  # the same as `people`, except with sampling weights
    squares: Floats  # the sum of squared weights, one term for each person
    sums: dict[str, Floats]  # of weight × value
    square_sums: dict[str, Floats]  # of squared weight × value


def count(
    source: Source,
    labels: Mapping[str, nw.Expr],
    *,
    score: nw.Expr | None = None,
    values: Mapping[str, nw.Expr] | None = None,
    within: Sequence[str] = (),
) -> Counts:
    """People by group, `labels` and `score`, with the sums of any `values`.

    A person on several rows counts once, or once for each value of the columns `within`.
    """
    request, values = source.request, values or {}
    named = columns(*request.groups) | dict(labels)
    keys = {f"key{index}": label for index, label in enumerate(named.values())}
    if score is not None:
        keys["score"] = score
    frame, sums = _weights(source, within)
    weight = sums.get("weight", nw.lit(1.0))
    for name, value in values.items():
        sums[f"sum {name}"] = value * weight
        sums[f"square {name}"] = value * sums.get("square", weight)
    totals = [nw.len().alias("rows"), *(nw.col(name).sum() for name in sums)]
    cells = collect(frame.select(**keys, **sums).group_by(list(keys)).agg(totals))
    cells = cells.sort(list(keys))  # engines return any order, and sums of floats depend on it

    def total(*preferred: str) -> Floats:
        name = next(name for name in (*preferred, "rows") if name in cells.columns)
        return cells[name].cast(pl.Float64).fill_null(0).to_numpy()

    scores = pl.lit(None) if score is None else pl.col("score")
    renamed = (pl.col(f"key{index}").alias(name) for index, name in enumerate(named))
    return Counts(
        request=request,
        labels=Table(source.name, cells.select(renamed)),
        scores=cells.with_columns(score=scores.cast(pl.Float64))["score"].to_numpy(),
        people=total("person") if request.sampling_weight else total("weight"),
        weight=total("weight"),
        squares=total("square", "weight"),
        sums={name: total(f"sum {name}") for name in values},
        square_sums={name: total(f"square {name}") for name in values},
    )


def columns(*names: str | None) -> dict[str, nw.Expr]:
    return {name: nw.col(name) for name in names if name}


def _weights(source: Source, within: Sequence[str]) -> tuple[nw.LazyFrame[Any], dict[str, nw.Expr]]:
    """Each row's weight, and its parts of a person and of their squared weight, if not 1."""
    request, frame = source.request, source.frame
    weight = nw.col(request.weight_column) if request.weight_column else nw.lit(1.0)
    if not (person := request.id):
        sums = {"weight": weight} if request.weight_column else {}
        return frame, sums | ({"square": weight * weight} if request.sampling_weight else {})

    def of_person(value: nw.Expr) -> nw.Expr:
        total = value.sum().over(person, *within)
        return nw.when(nw.col(person).is_null()).then(value).otherwise(total)

    # A person's decided rows share one vote. They may all be alike, so it is worth one person.
    decision = nw.col(request.decision).cast(nw.String).str.strip_chars().str.to_lowercase()
    is_decided = ~decision.fill_null("").is_in(["", *NO_OUTCOME])
    part, frame = nw.col(_PART), frame.with_columns(is_decided.cast(nw.Float64).alias(_PART))
    frame = frame.with_columns(nw.when(of_person(part) > 0).then(part).otherwise(1.0).alias(_PART))
    if not request.sampling_weight:
        frame = frame.with_columns(part * weight)
    shared = nw.when(part > 0).then(part / of_person(part)).otherwise(0.0)
    if not request.sampling_weight:  # a row without an id keeps its own count of people
        return frame, {"weight": nw.when(nw.col(person).is_null()).then(part).otherwise(shared)}
    own = part * weight
    square = own * of_person(own)
    return frame.with_columns(shared.alias(_PART)), {
        "person": part,
        "weight": own,
        "square": square,
    }


def refuse_many_values(source: Source) -> None:
    """Grouping by an id or a score would make the counts as large as the data, so look first."""
    request = source.request
    if not request.label_columns:
        return
    sample = source.frame.head(_SAMPLE_ROWS).select(nw.col(request.label_columns).n_unique())
    for column, distinct in collect(sample).row(0, named=True).items():
        if distinct <= _MOST_SPELLINGS:
            continue
        if column in (*request.groups, *request.given):
            check_group_count(source.name, column, distinct, math.inf)
        remedy = "Turn them into 0 and 1 first."
        if column in request.decisions:
            remedy = "Select scores with --threshold."
        raise InputError(
            f"{source.name}: column '{column}' has over {_MOST_SPELLINGS:,} different values. "
            f"{remedy}"
        )


@dataclass(frozen=True, eq=False)
class Reading:
    """One yes-or-no reading of the counts' decisions and truths: 1, 0, or -1 for missing."""

    decision: str | None  # the class, if there are several
    decided: Ints
    actual: Ints

    def is_in(self, cells: Cells) -> Mask:
        return np.isin(
            self.cell_codes(), [cell.decision * len(ANSWERS) + cell.truth for cell in cells]
        )

    def cell_codes(self) -> Ints:
        """Each row's place in a flattened confusion matrix."""
        decided, actual = (
            np.where(side < 0, MISSING, side) for side in (self.decided, self.actual)
        )
        return decided * len(ANSWERS) + actual


def read_decisions(counts: Counts, request: Request) -> list[Reading]:
    """One reading, or one for each class. Scores have been cut into 1 and 0."""
    decision = read_outcome(counts.labels, request.decision)
    truth = read_outcome(counts.labels, request.truth) if request.truth else None
    if request.threshold is None and request.positive is None:
        if not request.classes:
            _refuse_numbers(decision, counts)
        if request.classes or not (decision.is_yes_or_no or len(decision.names) <= 2):
            return _each_class(decision, truth, request)
    positive = request.positive if request.threshold is None else None
    decided = decision.positives(positive, "--positive", truth)
    actual = np.full(len(decided), -1)
    if truth:
        actual = truth.true_positives(request.positive, request.truth_positive)
    return [Reading(None, decided, actual)]


def _refuse_numbers(decision: Outcome, counts: Counts) -> None:
    groups = counts.labels.frame.select(*counts.request.groups, *counts.request.given)
    are_whole = all(map(str.isdecimal, decision.names)) and not decision.is_yes_or_no
    if are_whole and groups.is_unique().all():
        raise InputError(
            f"{decision.where} has one number for each group ({some(decision.names, 4)}). "
            f"{_COUNTS_REMEDY} If those are decisions, name one with --positive."
        )
    if decision.looks_like_scores:
        raise InputError(
            f"{decision.where} looks like scores ({some(decision.names, 4)}). Select those at or "
            f"above a value with --threshold, or use --classes if they are classes. {_COUNTS_REMEDY}"
        )


def _each_class(decision: Outcome, truth: Outcome | None, request: Request) -> list[Reading]:
    if len(decision.names) > MOST_CLASSES:
        raise InputError(
            f"{decision.where} has over {MOST_CLASSES} classes. "
            "Name the one to audit with --positive."
        )
    if truth and (request.truth_positive is not None or sum(map(truth.has, decision.names)) < 2):
        raise InputError(
            f"{decision.where} has the classes {some(decision.names)}, but the truth has "
            f"{some(truth.names)}. Name the positive decision with --positive, "
            "or give the truth the same classes."
        )
    unknown = np.full(len(decision.codes), -1)
    return [
        Reading(name, decision.equals(name), truth.equals(name) if truth else unknown)
        for name in decision.names
    ]


@dataclass(frozen=True, eq=False)
class Tally:
    """Each group's confusion matrix. Every array has shape (groups, decisions, truths)."""

    people: Floats
    weight: Floats
    squares: Floats

    def people_in(self, cells: Cells) -> Floats:
        return _total(self.people, cells)

    def weight_in(self, cells: Cells) -> Floats:
        return _total(self.weight, cells)

    @cached_property
    def rates(self) -> dict[str, Shares]:
        """Sizes are Kish's (Σw)² / Σw²: the number of people, unless their weights differ."""
        rates = {}
        with np.errstate(invalid="ignore"):
            for name, rate in RATES.items():
                whole = self.weight_in(rate.base.cells)
                sizes = np.nan_to_num(whole**2 / _total(self.squares, rate.base.cells))
                rates[name] = Shares(self.weight_in(rate.cells) / whole, sizes)
        return rates


def tally(counts: Counts, reading: Reading, groups: Ints, group_count: int) -> Tally:
    """Rows whose group is -1 are left out."""
    rows, shape = groups >= 0, (group_count, len(ANSWERS), len(ANSWERS))
    cells = (groups * len(ANSWERS) ** 2 + reading.cell_codes())[rows]

    def summed(values: Floats) -> Floats:
        sums = np.bincount(cells, values[rows], math.prod(shape)).astype(float).reshape(shape)
        # Thirds of a person add up to whole people, in whatever order an engine adds them.
        return sums if counts.request.sampling_weight else sums.round(_PLACES)

    return Tally(summed(counts.people), summed(counts.weight), summed(counts.squares))


def _total(values: Floats, cells: Cells) -> Floats:
    decisions, truths = zip(*cells, strict=True)
    return values[:, decisions, truths].sum(axis=1)
