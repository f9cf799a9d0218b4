"""From users' arguments to tables and cohorts."""

from dataclasses import dataclass

import numpy as np

from fairpath.advice.cohort import Cohort, activity_columns, read_cohort
from fairpath.advice.options import CohortOptions, SplitOptions
from fairpath.advice.questionnaire.texts import Vocabulary, read_questions
from fairpath.core.arrays import Ints
from fairpath.core.splits import hold_out, k_folds
from fairpath.errors import InputError
from fairpath.options import TableSource
from fairpath.tables.labels import as_list, tidy_labels
from fairpath.tables.options import ReadingOptions
from fairpath.tables.ratings import Scale
from fairpath.tables.reading import read_table
from fairpath.tables.table import Table, fold

_TEST_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Split:
    tests: list[Ints]  # the test people of each fold
    name: str


def optional_table(source: TableSource | None, name: str, reading: ReadingOptions) -> Table | None:
    """A table beside the main one, which `reading` describes."""
    return None if source is None else read_table(source, reading.for_other_tables(), name=name)


def cohort_from(
    table: Table, options: CohortOptions, needs_groups: bool, questions: Table | None = None
) -> Cohort:
    """Groups default to `gender`, which may be absent only where no method needs it."""
    interests, has_likes = options.interests, options.likes is not None
    if questions is not None and interests is None and not (options.likes_in or has_likes):
        on_offer = Vocabulary([*table.columns, *activity_columns(table)])
        interests = list(read_questions(questions, on_offer))
    return read_cohort(
        table,
        interests=interests,
        likes=optional_table(options.likes, "the likes table", options),
        likes_in=options.likes_in,
        id_column=options.id,
        major=options.major,
        groups=as_list(options.group)
        or (["gender"] if needs_groups or table.has("gender") else []),
        aliases=optional_table(options.aliases, "the alias table", options),
        scale=Scale.parse(options.scale) if options.scale else None,
    )


def choose_split(table: Table, cohort: Cohort, options: SplitOptions, seed: int) -> Split:
    folds, split = options.folds, options.split
    if folds is not None and split is not None:
        raise InputError("Give either --folds or --split, not both.")
    if split is not None:
        return Split(given_split(table, split), f"the split in column '{split}'")
    if folds is not None:
        return Split(k_folds(cohort.major_codes, folds, seed), f"{folds} folds, pooled")
    tests = hold_out(cohort.major_codes, _TEST_SHARE, seed)
    return Split(tests, f"a {1 - _TEST_SHARE:.0%} / {_TEST_SHARE:.0%} split")


def given_split(table: Table, column: str) -> list[Ints]:
    column = table.find(column, option="--split")
    labels = tidy_labels(table.text(column))
    if [fold(name) for name in labels.names] != ["test", "train"] or (labels.codes < 0).any():
        raise InputError(
            f"{table.name}: column '{column}' must say train or test in every row, and hold both."
        )
    return [np.flatnonzero(labels.codes == 0)]
