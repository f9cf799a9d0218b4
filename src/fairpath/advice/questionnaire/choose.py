"""Turning a cohort's many items into a short questionnaire."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from fairpath.advice.options import QuestionnaireOptions, Settings
from fairpath.advice.questionnaire.sheets import agreed_items, marking_sheet
from fairpath.advice.starter.activities import ACTIVITIES, are_activities
from fairpath.advice.training.cohort import Cohort, Split, choose_split, cohort_from
from fairpath.advice.training.questions import Vocabulary, read_texts
from fairpath.advice.training.selection import Selection, choose_items
from fairpath.advice.training.topics import find_topics
from fairpath.options import Names, takes
from fairpath.report.report import Report
from fairpath.tables.labels import as_list
from fairpath.tables.reading import read_table
from fairpath.tables.table import Table
from fairpath.tables.writing import write_table

if TYPE_CHECKING:
    from fairpath.advice.questionnaire.lengths import Lengths


@dataclass(frozen=True, eq=False)
class Questionnaire:
    """The chosen questions.

    Attributes:
        table: item, text; best first.
        sheet: With `way="topics"`: topic, item, text, keep, for people to mark.
        lengths: With `compare=True`: accuracy and gap against the number of questions.
        notes: What reading merged or dropped.
    """

    table: pl.DataFrame
    sheet: pl.DataFrame | None
    lengths: Report[Lengths] | None
    notes: tuple[str, ...]

    def save(self, path: str | PathLike[str]) -> None:
        write_table(self.table, Path(path))

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


@takes(QuestionnaireOptions)
def choose_questions(options: QuestionnaireOptions) -> Questionnaire:
    """Choose a short questionnaire from many items."""
    settings, progress = (
        Settings(popularity=options.popularity, seed=options.seed),
        options.progress,
    )
    progress("Reading")
    table = read_table(options.people, options, name="the people table")
    cohort = cohort_from(table, options, needs_groups=False)
    vocabulary = Vocabulary(cohort.interests.items)
    included = _items_named(options.include, vocabulary, "--include")
    excluded = _items_named(options.exclude, vocabulary, "--exclude")
    selection = Selection(options.size, options.way, included, excluded, settings)
    sheets = _marked_sheets(options)
    agreed = agreed_items(sheets, vocabulary, options.agree) if sheets else []
    texts = _texts(options, cohort, vocabulary, sheets)
    split = choose_split(table, cohort, options, options.seed)
    # With a given split, the test people stay out of the choice, so that they can test it.
    choosers = cohort if options.split is None else cohort.without(split.tests[0])

    topics = None
    if sheets:
        chosen = selection.fill(agreed, len({*agreed, *included} - {*excluded}))
    else:
        if options.way == "topics":
            selection.size_among(len(cohort.interests.items))  # refuse before the long part
            topics = find_topics(choosers.interests.liked(), options.seed, progress)
        chosen = choose_items(choosers, selection, progress, topics)

    notes = list(cohort.notes)
    if cohort.synthetic:
        notes.append("These questions were chosen on synthetic data.")
    return Questionnaire(
        table=pl.DataFrame({"item": chosen, "text": [texts.get(item, item) for item in chosen]}),
        sheet=marking_sheet(topics, texts) if topics else None,
        lengths=_lengths_report(cohort, selection, split, table.name, options)
        if options.compare
        else None,
        notes=tuple(notes),
    )


def _items_named(names: Names | None, vocabulary: Vocabulary, flag: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(vocabulary.find(name, flag) for name in as_list(names)))


def _marked_sheets(options: QuestionnaireOptions) -> list[Table]:
    if options.marked is None:
        return []
    sources: Any = options.marked if isinstance(options.marked, list | tuple) else [options.marked]
    return [
        read_table(source, options.for_other_tables(), name="a marked sheet") for source in sources
    ]


def _texts(
    options: QuestionnaireOptions, cohort: Cohort, vocabulary: Vocabulary, sheets: Sequence[Table]
) -> dict[str, str]:
    """From the items table, or else from a marked sheet and the starter's wording."""
    if options.items is not None:
        return read_texts(
            read_table(options.items, options.for_other_tables(), name="the items table"),
            options.text,
            vocabulary,
        )
    texts = dict(ACTIVITIES) if are_activities(cohort.interests.items) else {}
    if sheets and sheets[0].has("text"):
        texts |= read_texts(sheets[0], "text", vocabulary)
    return texts


def _lengths_report(
    cohort: Cohort, selection: Selection, split: Split, source: str, options: QuestionnaireOptions
) -> Report[Lengths]:
    from fairpath.advice.questionnaire.lengths import compare_lengths
    from fairpath.advice.questionnaire.report import lengths_document

    found = compare_lengths(cohort, selection, split.tests, split.name, options.progress)
    cautions = []
    if selection.include or options.marked is not None:
        cautions.append(
            "These figures are for questions chosen without --include or --marked. "
            "Measure your own with evaluate --questions."
        )
    return Report(found, lengths_document(found, source, cautions))
