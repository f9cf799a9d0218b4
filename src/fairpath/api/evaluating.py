"""Comparing methods on people whom they never saw."""

from __future__ import annotations

from fairpath.api.inputs import cohort_from
from fairpath.api.results import Report
from fairpath.data.arrays import Ints
from fairpath.data.cohort import Cohort
from fairpath.data.labels import Names, as_list
from fairpath.data.reading import TableSource, read_table
from fairpath.data.splits import given_split, hold_out, k_folds
from fairpath.data.table import Table
from fairpath.errors import InputError
from fairpath.evaluation.comparing import Evaluation, compare_methods
from fairpath.model.methods import Settings, method_named
from fairpath.model.training import Progress, silent
from fairpath.report.evaluation import evaluation_document

_USUAL_METHODS = ("fair", "projection", "unaware", "aware")
_TEST_SHARE = 0.3


def evaluate(
    people: TableSource,
    *,
    interests: Names | None = None,
    likes: TableSource | None = None,
    id: str = "id",
    major: str = "major",
    group: Names | None = None,
    method: Names | None = None,
    popularity: float = Settings.popularity,
    aliases: TableSource | None = None,
    scale: str | None = None,
    min_major: int = Settings.min_major,
    negatives: int = Settings.negatives,
    folds: int | None = None,
    split: str | None = None,
    seed: int = Settings.seed,
    progress: Progress = silent,
) -> Report[Evaluation]:
    """Measure accuracy and fairness on held-out people. The arguments are those of `fairpath evaluate`."""
    methods, settings = as_list(method) or _USUAL_METHODS, Settings(popularity, min_major, negatives, seed)
    stages = [method_named(name) for name in methods]
    progress("Reading")
    table = read_table(people, name="the people table")
    cohort = cohort_from(
        table,
        interests=interests,
        likes=likes,
        id=id,
        major=major,
        group=group,
        aliases=aliases,
        scale=scale,
        needs_groups=any(chosen.needs_groups for chosen in stages),
    )
    evaluation = compare_methods(cohort, methods, *choose_split(table, cohort, folds, split, seed), settings, progress)
    return Report(evaluation, evaluation_document(evaluation))


def choose_split(
    table: Table, cohort: Cohort, folds: int | None, split: str | None, seed: int
) -> tuple[list[Ints], str]:
    """The test people of each fold, and the split in words."""
    if folds is not None and split is not None:
        raise InputError("Give either --folds or --split, not both.")
    if split is not None:
        return given_split(table, split), f"the split in column '{split}'"
    if folds is not None:
        return k_folds(cohort.major_codes, folds, seed), f"{folds} folds, pooled"
    return hold_out(cohort.major_codes, _TEST_SHARE, seed), f"a {1 - _TEST_SHARE:.0%} / {_TEST_SHARE:.0%} split"
