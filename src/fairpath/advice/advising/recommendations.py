"""From tables of people to a table of recommendations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fairpath.advice.advising.class_balance import class_balance, verdict
from fairpath.advice.advising.class_report import ClassReport, class_report
from fairpath.advice.advising.handouts import student_pages
from fairpath.advice.advising.people import Audience, Skipped, read_audience
from fairpath.advice.advising.reasons import (
    MOST_REASONS,
    NO_REASON,
    ROLES,
    SAYS_LITTLE,
    WHY,
    Reasons,
    find_reasons,
    is_explainable,
    roles,
    say_little,
)
from fairpath.advice.model.forms import suits_any
from fairpath.advice.model.model import Model, Profiles, Ranking
from fairpath.advice.options import RecommendOptions
from fairpath.advice.training.calibration import with_forms_for
from fairpath.advice.wording import question_texts
from fairpath.core.arrays import Floats, Ints
from fairpath.core.interests import Interests, Ratings
from fairpath.core.reranking.lifts import PLACES
from fairpath.tables.groups import read_groupings
from fairpath.tables.labels import as_list, counted, some

_TYPICALLY_ANSWERED = 0.75  # of a model's items, for them to count as one questionnaire


@dataclass(frozen=True, eq=False)
class Recommendations:
    """Everyone's list.

    Attributes:
        table: One row a recommendation: id, rank, major and score. With `explain` also fit_rank,
            reasons, because, role and why; remark and synthetic where they apply.
        skipped: The people with too few known interests for a list, or no link that opens.
        notes: What was left out, and cautions about the lists.
        report: With `report=True`, a summary of the class and a page for each student.
    """

    table: pl.DataFrame
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
    report: ClassReport | None = None

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


def recommend(model: Model, options: RecommendOptions) -> Recommendations:
    everyone = read_audience(model, options)
    people, notes = everyone.table, list(everyone.notes)
    ids, interests = everyone.ids, everyone.interests

    grouping = None
    # A link must give the list that the app gave, which knew no group and fitted no new form.
    if model.group_heads and options.links is None:
        if people and all(map(people.has, model.group_columns)):
            groupings = read_groupings(people, model.group_columns)
            notes += [note for column in groupings for note in column.notes]
            grouping = groupings[-1].take(everyone.rows)
        else:
            columns = some(model.group_columns)
            notes.append(f"Without a column for {columns}, everyone gets the debiased list.")
    if isinstance(interests, Ratings) and options.links is None:
        model = with_forms_for(model, interests)
        notes += _unbalanced_sets(model, interests)

    profiles = model.profile(interests, grouping)
    most_put_aside = max(map(len, everyone.not_for_me.values()), default=0)
    ranking = model.rank(profiles, max(options.k, PLACES) + most_put_aside)
    ranks = _ranks_shown(model, ranking, everyone)
    table = _lists(model, ids, ranking, ranks)
    if options.explain:
        table = table.hstack(_explanations(model, interests, profiles, ranking))
        if not is_explainable(model):
            notes.append(
                f"The {model.method} method's scores do not split over answers, "
                "so there are no reasons."
            )
    flat = say_little(interests) if isinstance(interests, Ratings) else np.zeros(len(ids), bool)
    if flat.any():
        flat_rows = pl.Series(np.repeat(flat, ranking.majors.shape[1]))
        table = table.with_columns(remark=pl.when(flat_rows).then(pl.lit(SAYS_LITTLE)))
        notes.append(
            f"Answers that are all alike, so that the list says little: {some(ids.filter(flat))}."
        )
    synthetic = model.synthetic or bool(people and people.is_synthetic())
    if synthetic:
        table = table.with_columns(synthetic=pl.lit("yes"))
        notes.append("These lists rest on synthetic data.")

    places = _places_shown(ranks)
    balances = []
    if people and options.group is not None:
        lists = np.where(places >= 0, np.take_along_axis(ranking.majors, places, axis=1), -1)
        for column in read_groupings(people, as_list(options.group)):
            notes += column.notes
            balances.append(class_balance(lists, column.take(everyone.rows)))
    report = None
    if options.report:
        students = student_pages(model, everyone, profiles, ranking, places, flat)
        report = class_report(model, everyone, students, balances, synthetic)
    return Recommendations(
        table.filter(pl.col("rank").is_between(1, options.k)),
        everyone.skipped,
        (*notes, *everyone.repeats, *map(verdict, balances)),
        report,
    )


def _ranks_shown(model: Model, ranking: Ranking, everyone: Audience) -> Ints:
    """Each place's rank once the majors put aside have given way. Theirs is 0."""
    kept = np.ones(ranking.majors.shape, dtype=bool)
    for person, majors in everyone.not_for_me.items():
        kept[person] = ~np.isin(ranking.majors[person], list(map(model.majors.index, majors)))
    return np.where(kept, kept.cumsum(axis=1), 0)


def _places_shown(ranks: Ints) -> Ints:
    """Where in the ranking each person's top 3 are; -1 once they have no majors left."""
    holds = ranks[:, :, None] == np.arange(1, PLACES + 1)
    return np.where(holds.any(axis=1), holds.argmax(axis=1), -1)


def _lists(model: Model, ids: pl.Series, ranking: Ranking, ranks: Ints) -> pl.DataFrame:
    people, length = ranking.majors.shape
    return pl.DataFrame(
        {
            "id": ids.gather(np.repeat(np.arange(people), length)),
            "rank": ranks.ravel(),
            "major": pl.Series(model.majors).gather(ranking.majors.ravel()),
            "score": ranking.scores.ravel(),
        }
    )


def _explanations(
    model: Model, interests: Interests, profiles: Profiles, ranking: Ranking
) -> pl.DataFrame:
    columns = {"fit_rank": pl.Series(ranking.fit_ranks.ravel())}
    if is_explainable(model):
        reasons = find_reasons(model, interests, profiles, ranking.majors)
        columns["reasons"] = _in_figures(model, reasons)
        columns["because"] = _in_words(model, reasons)
    role = roles(ranking.fit_ranks).ravel()
    columns["role"] = pl.Series(ROLES).gather(role)
    columns["why"] = pl.Series([WHY[name] for name in ROLES]).gather(role)
    return pl.DataFrame(columns)


def _unbalanced_sets(model: Model, ratings: Ratings) -> list[str]:
    """A warning, if people answered other questions than any that the lists were balanced for."""
    balanced = [form for form in model.forms if form.offsets]
    # Where training people each rated a few of many items, no set of items is the expected one.
    typical_answers = 2 * model.fewest_answers
    is_questionnaire = len(model.forms) > 1 or typical_answers >= _TYPICALLY_ANSWERED * len(
        model.items
    )
    if not balanced or not is_questionnaire:
        return []
    unsuited = int((~suits_any(balanced, ~np.isnan(ratings.values))).sum())
    if not unsuited:
        return []
    remedy = (
        ""
        if model.population
        else " To balance those, train with --questions, or calibrate on such answers."
    )
    return [
        f"{counted(unsuited, 'person', 'people')} of {len(ratings):,} answered a set of "
        "questions that the lists "
        f"were not balanced for, so theirs may be less balanced.{remedy}"
    ]


def _in_figures(model: Model, reasons: Reasons) -> pl.Series:
    """Such as `R4 = 5 (+0.82); C6 = 4 (+0.31)`, or for likes without the answer."""
    told = []
    for slot in range(MOST_REASONS):
        item = _named(reasons.items[:, :, slot], model.items)
        answer = _formatted(reasons.answers[:, :, slot], " = {:g}" if model.scale else "")
        effect = _formatted(reasons.effects[:, :, slot].round(2), " (+{:.2f})")
        told.append(item + answer + effect)
    return _joined(told)


def _in_words(model: Model, reasons: Reasons) -> pl.Series:
    """The same things enjoyed, in the questions' own words."""
    texts = list(question_texts(model).values())
    return _joined([_named(reasons.items[:, :, slot], texts) for slot in range(MOST_REASONS)])


def _named(items: Ints, names: Sequence[str]) -> pl.Series:
    """Null where there is no item."""
    return pl.Series([None, *names], dtype=pl.String).gather(items.ravel() + 1)


def _joined(told: list[pl.Series]) -> pl.Series:
    joined = pl.select(pl.concat_str(told, separator="; ", ignore_nulls=True)).to_series()
    return joined.replace("", NO_REASON)


def _formatted(values: Floats, pattern: str) -> pl.Series:
    """Each distinct value is formatted once."""
    numbers = pl.Series(values.ravel())
    texts = {value: pattern.format(value) for value in numbers.unique()}
    return numbers.replace_strict(texts, return_dtype=pl.String)
