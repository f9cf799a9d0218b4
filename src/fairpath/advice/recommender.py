"""Training a recommender, keeping it and using it."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import polars as pl

from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.people import read_people
from fairpath.advice.advising.recommendations import Recommendations, recommend
from fairpath.advice.methods import method_named
from fairpath.advice.model.file import load_model, save_model
from fairpath.advice.model.model import Model
from fairpath.advice.options import CalibrateOptions, RecommendOptions, TrainOptions
from fairpath.advice.starter import STARTER_MODEL
from fairpath.advice.starter.subjects import LEVEL_QUESTION, LEVELS, QUESTIONS
from fairpath.advice.training.balance_notes import balance_statement, describe_balance
from fairpath.advice.training.balancing import Sample
from fairpath.advice.training.calibration import calibrate
from fairpath.advice.training.cohort import cohort_from, optional_table
from fairpath.advice.training.questions import Vocabulary, read_questions
from fairpath.advice.training.spellings import TypedMajors
from fairpath.advice.training.trainer import Trainer
from fairpath.core.threads import repeatable
from fairpath.errors import InputError
from fairpath.options import method_takes, takes
from fairpath.tables.groups import read_groupings
from fairpath.tables.labels import as_list, counted
from fairpath.tables.reading import read_table


@dataclass(frozen=True, repr=False)
class Recommender:
    """A fitted recommender, from `train` or `load`.

    Attributes:
        model: Everything that its file holds.
        notes: What training merged, dropped and balanced. They may name rare answers, so they are
            never saved.
    """

    model: Model
    notes: tuple[str, ...] = ()
    _typed_majors: TypedMajors | None = None

    @method_takes(RecommendOptions)
    def recommend(self, options: RecommendOptions) -> Recommendations:
        """The top `k` majors for everyone with enough known interests."""
        with repeatable():
            return recommend(self.model, options)

    @method_takes(CalibrateOptions)
    def calibrate(self, options: CalibrateOptions) -> Recommender:
        """The same fits, balanced for these people. It takes answers and groups, but no majors."""
        table = read_table(options.people, options, name="the people table")
        likes = optional_table(options.likes, "the likes table", options)
        people = read_people(self.model, table, likes, options)
        columns = as_list(options.group) or self.model.group_columns or ["gender"]
        groupings = read_groupings(table, columns)
        sample = Sample(people.interests, people.marked.marks, groupings)
        calibration = calibrate(self.model, sample, options.method)
        model = replace(calibration.model, synthetic=self.model.synthetic or table.is_synthetic())
        merged = [note for grouping in groupings for note in grouping.notes]
        return Recommender(model, (*people.notes, *people.unmatched, *merged, *calibration.notes))

    def questions(self) -> pl.DataFrame:
        """What to ask in a form, in order, so that `recommend` reads its export.

        The columns are item, text, choices, and the shortest form that asks each question.
        """
        adviser, rows = Adviser(self.model), []
        if self.model.subjects and self.model.takes_subjects:
            labels = "; ".join(self.model.subjects.labels)
            rows += [(item, text, labels, "subjects") for item, text in QUESTIONS.items()]
        if self.model.levels:
            rows.append(("level", LEVEL_QUESTION, "; ".join(LEVELS.values()), "subjects"))
        choices = "; ".join(choice.label for choice in adviser.choices)
        for at, question in enumerate(adviser.questions):
            length = next(length for length in adviser.form_lengths if at < length)
            rows.append((question.item, question.text, choices, f"{length} questions"))
        return pl.DataFrame(rows, schema=["item", "text", "choices", "form"], orient="row")

    def spellings(self) -> pl.DataFrame:
        """Each spelling of a major that `train` met, as a table to edit and give as `aliases`.

        Its columns are alias, a suggested major, count, and the source of the suggestion.
        """
        if self._typed_majors is None:
            raise InputError("A model file keeps no spellings. Ask the result of `train` for them.")
        return self._typed_majors.as_aliases()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which holds nobody's row."""
        save_model(self.model, Path(path))

    def __repr__(self) -> str:
        model = self.model
        asked = counted(len(model.items), "liked item")
        if model.scale:
            questions = counted(len(model.items), "question")
            asked = f"{questions} answered {model.scale.low:g} to {model.scale.high:g}"
        if model.subjects and model.takes_subjects:
            asked = f"{counted(len(model.subjects.names), 'subject')} and {asked}"
        origin = ", trained on synthetic data" if model.synthetic else ""
        return "\n".join(
            [
                f"The {model.method} method: {len(model.majors):,} majors from {asked}{origin}.",
                *self.notes,
            ]
        )


@takes(TrainOptions)
def train(options: TrainOptions) -> Recommender:
    """Fit a recommender to past students' interests and majors."""
    method = options.method
    needs_groups = method_named(method).needs_groups
    sheet = optional_table(options.questions, "the questions table", options)
    cohort = cohort_from(
        read_table(options.people, options, name="the people table"), options, needs_groups, sheet
    )
    asked = None if sheet is None else read_questions(sheet, Vocabulary(cohort.interests.items))
    trainer = Trainer(cohort, options, options.progress, asked)
    model = trainer.fit(method)
    balance = trainer.balances.get(method)
    provenance = replace(model.provenance, balance=balance_statement(model, [balance]))
    balance_notes = describe_balance(balance, aware=bool(model.group_heads))
    notes = (*trainer.notes, *cohort.notes, *balance_notes)
    return Recommender(replace(model, provenance=provenance), notes, cohort.typed_majors)


def load(path: str | PathLike[str] | None = None) -> Recommender:
    """Open a model file.

    Args:
        path: The file. Without one, or given the word `starter`, the model that fairpath ships.
    """
    return Recommender(
        load_model(STARTER_MODEL if path is None or str(path) == "starter" else Path(path))
    )


def load_adviser(path: str | PathLike[str] | None = None) -> Adviser:
    return Adviser(load(path).model)
