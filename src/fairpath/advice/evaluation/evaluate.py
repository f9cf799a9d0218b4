"""Comparing methods on people whom they never saw."""

from dataclasses import replace

from fairpath.advice.evaluation.comparison import Evaluation, compare_methods
from fairpath.advice.evaluation.report import evaluation_document
from fairpath.advice.evaluation.starter import evaluate_starter
from fairpath.advice.methods import method_named
from fairpath.advice.options import STARTER, USUAL_METHODS, EvaluateOptions
from fairpath.advice.training.cohort import Cohort, choose_split, cohort_from, optional_table
from fairpath.advice.training.questions import Questions, Vocabulary, read_questions
from fairpath.advice.training.selection import Selection, choose_items
from fairpath.options import takes
from fairpath.report.report import Report
from fairpath.tables.labels import as_list
from fairpath.tables.reading import read_table

_FLATTERING_QUESTIONS = (
    "If these questions were chosen with the test people's help, the figures flatter them; "
    "--size avoids that."
)


@takes(EvaluateOptions)
def evaluate(options: EvaluateOptions) -> Report[Evaluation]:
    """Measure accuracy and fairness on held-out people."""
    methods, settings, progress = (
        as_list(options.method) or USUAL_METHODS,
        options.settings,
        options.progress,
    )
    if STARTER in methods:
        evaluation, name = evaluate_starter(options)
        return Report(evaluation, evaluation_document(evaluation, name))
    stages = [method_named(name) for name in methods]
    progress("Reading")
    sheet = optional_table(options.questions, "the questions table", options)
    table = read_table(options.people, options, name="the people table")
    cohort = cohort_from(table, options, any(stage.needs_groups for stage in stages), sheet)
    given = None if sheet is None else read_questions(sheet, Vocabulary(cohort.interests.items))

    def questions_for(training: Cohort) -> Questions | None:
        if options.size is None:
            return given
        selection = Selection(options.size, options.way, settings=settings)
        return {item: item for item in choose_items(training, selection, progress)}

    notes = list(cohort.notes)
    if given:
        notes.append(_FLATTERING_QUESTIONS)
    elif options.size is not None:
        notes.append(
            f"{options.size} questions ({options.way}) were chosen from the training people alone."
        )
    cohort = replace(cohort, notes=tuple(notes))
    split = choose_split(table, cohort, options, options.seed)
    evaluation = compare_methods(
        cohort, methods, split.tests, split.name, settings, progress, questions_for
    )
    if given:
        evaluation = replace(evaluation, cautions=(*evaluation.cautions, _FLATTERING_QUESTIONS))
    return Report(evaluation, evaluation_document(evaluation, table.name))
