"""Comparing methods on people whom they never saw."""

from __future__ import annotations

from dataclasses import replace

from fairpath.api.inputs import choose_split, cohort_from, optional_table
from fairpath.api.results import Report
from fairpath.data.cohort import Cohort
from fairpath.data.labels import Names, as_list
from fairpath.data.questions import Questions, Vocabulary, read_questions
from fairpath.data.ratings import StatedScale
from fairpath.data.reading import TableSource, read_table
from fairpath.errors import InputError
from fairpath.evaluation.comparing import Evaluation, compare_methods
from fairpath.model.methods import Settings, method_named
from fairpath.model.training import Progress, silent
from fairpath.questionnaire.choosing import Brief, choose_items
from fairpath.report.evaluation import evaluation_document

_USUAL_METHODS = ("fair", "projection", "unaware", "aware")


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
    questions: TableSource | None = None,
    size: int | None = None,
    way: str = "informative",
    aliases: TableSource | None = None,
    scale: StatedScale | None = None,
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
    if questions is not None and size is not None:
        raise InputError("Give either --questions or --size, not both.")
    progress("Reading")
    sheet = optional_table(questions, "the questions table")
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
        questions=sheet,
    )

    def choose(training: Cohort) -> Questions:
        if sheet is not None:
            return read_questions(sheet, Vocabulary(cohort.interests.items))
        return {item: item for item in choose_items(training, Brief(size, way, settings=settings), progress)}

    if sheet is not None:
        caution = (
            "If these questions were chosen with the test people's help, the figures flatter them; --size avoids that."
        )
        cohort = replace(cohort, notes=(*cohort.notes, caution))
    elif size is not None:
        cohort = replace(
            cohort, notes=(*cohort.notes, f"{size} questions ({way}) were chosen from the training people alone.")
        )
    tests, split_name = choose_split(table, cohort, folds, split, seed)
    chooser = None if sheet is None and size is None else choose
    evaluation = compare_methods(cohort, methods, tests, split_name, settings, progress, chooser)
    return Report(evaluation, evaluation_document(evaluation))
