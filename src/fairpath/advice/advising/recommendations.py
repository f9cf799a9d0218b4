"""From tables of people to a table of recommendations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from fairpath.advice.advising.class_balance import class_balance, verdict
from fairpath.advice.advising.class_report import ClassReport, class_report
from fairpath.advice.advising.handouts import student_pages
from fairpath.advice.advising.marks import Words
from fairpath.advice.advising.people import Audience, Skipped, read_audience
from fairpath.advice.advising.reasons import (
    MARKS,
    MOST_REASONS,
    NO_REASON,
    ROLES,
    SAYS_LITTLE,
    WHY,
    Reasons,
    find_reasons,
    interest_names,
    interest_texts,
    is_explainable,
    roles,
    say_little,
)
from fairpath.advice.model.forms import suits_any
from fairpath.advice.model.model import Model, Ranking
from fairpath.advice.options import RecommendOptions
from fairpath.advice.training.balancing import with_forms_for
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.groups import Grouping
from fairpath.core.interests import Ratings
from fairpath.tables.groups import read_groupings
from fairpath.tables.labels import as_list, counted, some

_TYPICALLY_ANSWERED = 0.75  # of a model's items, for them to count as one questionnaire
_TOO_FEW_TO_COUNT = (
    "The activities count only from {0.fewest_answers} answers, so this list leaves them out."
)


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
    k = options.k or model.places
    everyone = read_audience(model, options)
    people, notes = everyone.table, [*everyone.notes, *everyone.unmatched]
    ids, interests, marks = everyone.ids, everyone.interests, everyone.marks

    grouping = None
    if model.group_heads and options.links is None:  # the app knew no group
        if people and all(map(people.has, model.group_columns)):
            groupings = read_groupings(people, model.group_columns)
            notes += [note for column in groupings for note in column.notes]
            grouping = groupings[-1].take(everyone.rows)
        else:
            columns = some(model.group_columns)
            notes.append(f"Without a column for {columns}, everyone gets the debiased list.")
    ranking, unbalanced = _rank(
        model, everyone, grouping, k, as_in_the_app=options.links is not None
    )
    notes += unbalanced
    ranks = _ranks_shown(model, ranking, everyone)
    table = _lists(model, ids, ranking, ranks)
    if everyone.levels.n_unique() > 1:
        table = table.with_columns(everyone.levels.gather(_each_repeated(ranking)))
    reasons = None
    if (options.explain or options.report) and is_explainable(model):
        profiles = model.profile(interests, grouping, marks)
        reasons = find_reasons(model, interests, profiles, ranking.majors)
    if options.explain:
        table = table.hstack(_explanations(model, reasons, ranking))
        if reasons is None:
            notes.append(
                f"The {model.method} method's scores do not split over answers, "
                "so there are no reasons."
            )
    flat = np.zeros(len(ids), bool)
    if isinstance(interests, Ratings):
        flat = say_little(interests, marks)
    remarks = _remarks(model, everyone, flat)
    if remarks.count():
        table = table.with_columns(remarks.gather(_each_repeated(ranking)))
        notes += _remarks_in_brief(model, everyone, flat)
    synthetic = model.synthetic or bool(people and people.is_synthetic())
    if synthetic:
        table = table.with_columns(synthetic=pl.lit("yes"))
        notes.append("These lists rest on synthetic data.")

    places = _places_shown(ranks, ranking.places)
    balances = []
    if people and options.group is not None:
        lists = np.where(places >= 0, np.take_along_axis(ranking.majors, places, axis=1), -1)
        for column in read_groupings(people, as_list(options.group)):
            notes += column.notes
            balances.append(class_balance(lists, column.take(everyone.rows)))
    report = None
    if options.report:
        students = student_pages(model, everyone, reasons, ranking, places, flat, remarks)
        report = class_report(model, everyone, students, balances, synthetic)
    return Recommendations(
        table.filter(pl.col("rank").is_between(1, k)),
        everyone.skipped,
        (*notes, *everyone.repeats, *everyone.about_foreign_links, *map(verdict, balances)),
        report,
    )


def _rank(
    model: Model, everyone: Audience, grouping: Grouping | None, k: int, *, as_in_the_app: bool
) -> tuple[Ranking, list[str]]:
    """Each person's list at their own level, and any warning about its balance.

    A link must give the list that the app gave, which had the usual length and fitted no new form.
    """
    length = model.places if as_in_the_app else k
    levels = [model.at_level(name).for_lists_of(length) for name in everyone.levels.unique().sort()]
    most_put_aside = max(map(len, everyone.not_for_me.values()), default=0)
    depth = min(max(k, levels[0].places) + most_put_aside, *(len(own.majors) for own in levels))
    shape, notes = (len(everyone.ids), depth), []
    found = Ranking(np.empty(shape, int), np.empty(shape), np.empty(shape, int), levels[0].places)
    position = {major: at for at, major in enumerate(model.majors)}
    for own in levels:
        people = np.flatnonzero(everyone.levels == own.level)
        interests, marks = everyone.interests.take(people), None
        if own.subjects and model.subjects and everyone.marks is not None:
            marks = own.subjects.marks_from(model.subjects, everyone.marks[people])
        if isinstance(interests, Ratings) and not as_in_the_app:
            # Beside subjects, the activities matter too little for their set to move the balance.
            unmarked = (
                interests.take(np.flatnonzero(~marks.any(axis=1)))
                if marks is not None
                else interests
            )
            own = with_forms_for(own, unmarked)
            notes += _unbalanced_sets(own, unmarked)
        ranking = own.rank(own.profile(interests, grouping and grouping.take(people), marks), depth)
        found.majors[people] = np.array([position[major] for major in own.majors])[ranking.majors]
        found.scores[people], found.fit_ranks[people] = ranking.scores, ranking.fit_ranks
    return found, notes


def _remarks(model: Model, everyone: Audience, flat: Mask) -> pl.Series:
    """What each person should know about their own list; null for most."""
    said = {person: words.sentences() for person, words in everyone.words.items()}
    undecided = [f"{model.undecided} leaves time to decide."] if model.undecided else []
    for person in np.flatnonzero(flat).tolist():
        said.setdefault(person, []).extend([SAYS_LITTLE, *undecided])
    for person in np.flatnonzero(_too_few_to_count(model, everyone)).tolist():
        said.setdefault(person, []).append(_TOO_FEW_TO_COUNT.format(model.instrument))
    texts = [" ".join(said[at]) if at in said else None for at in range(len(flat))]
    return pl.Series("remark", texts, dtype=pl.String)


def _too_few_to_count(model: Model, everyone: Audience) -> Mask:
    """Who answered some questions, and has a list from their subjects alone."""
    return (everyone.interests.per_person() > 0) & ~model.can_rank(everyone.interests)


def _remarks_in_brief(model: Model, everyone: Audience, flat: Mask) -> list[str]:
    words = Words.joined(everyone.words.values())
    notes = words.sentences()
    if words.not_offered and model.levels:
        notes.append("Those majors are at another level: see --level, or add a column level.")
    if (uncounted := _too_few_to_count(model, everyone)).any():
        sentence = _TOO_FEW_TO_COUNT.format(model.instrument)
        notes.append(f"{sentence} That holds for {some(everyone.ids.filter(uncounted))}.")
    if flat.any():
        who = some(everyone.ids.filter(flat))
        notes.append(f"Answers that are all alike, so that the list says little: {who}.")
    return notes


def _each_repeated(ranking: Ranking) -> Ints:
    """The person of each row of the table."""
    people, length = ranking.majors.shape
    return np.repeat(np.arange(people), length)


def _ranks_shown(model: Model, ranking: Ranking, everyone: Audience) -> Ints:
    """Each place's rank once the majors put aside have given way. Theirs is 0."""
    kept = np.ones(ranking.majors.shape, dtype=bool)
    for person, majors in everyone.not_for_me.items():
        kept[person] = ~np.isin(ranking.majors[person], list(map(model.majors.index, majors)))
    return np.where(kept, kept.cumsum(axis=1), 0)


def _places_shown(ranks: Ints, length: int) -> Ints:
    """Where in the ranking each person's first majors are; -1 once they have no majors left."""
    holds = ranks[:, :, None] == np.arange(1, length + 1)
    return np.where(holds.any(axis=1), holds.argmax(axis=1), -1)


def _lists(model: Model, ids: pl.Series, ranking: Ranking, ranks: Ints) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "id": ids.gather(_each_repeated(ranking)),
            "rank": ranks.ravel(),
            "major": pl.Series(model.majors).gather(ranking.majors.ravel()),
            "score": ranking.scores.ravel(),
        }
    )


def _explanations(model: Model, reasons: Reasons | None, ranking: Ranking) -> pl.DataFrame:
    columns = {"fit_rank": pl.Series(ranking.fit_ranks.ravel())}
    if reasons is not None:
        columns["reasons"] = _in_figures(model, reasons)
        columns["because"] = _in_words(model, reasons)
    role = roles(ranking).ravel()
    columns["role"] = pl.Series(ROLES).gather(role)
    columns["why"] = pl.Series([WHY[name] for name in ROLES]).gather(role)
    return pl.DataFrame(columns)


def _unbalanced_sets(model: Model, ratings: Ratings) -> list[str]:
    """A warning, if people answered other questions than any that the lists were balanced for."""
    balanced = [form for form in model.question_forms if form.offsets]
    # Where training people each rated a few of many items, no set of items is the expected one.
    typical_answers = 2 * model.instrument.fewest_answers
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
    """Such as `animals = love (+2.10); R4 = 5 (+0.82)`, or for likes without the answer."""
    told = []
    for slot in range(MOST_REASONS):
        items, answers = reasons.items[:, :, slot], reasons.answers[:, :, slot]
        answer = _formatted(answers, " = {:g}" if model.scale else "")
        of_topics = pl.Series(np.where(items >= len(model.items), answers, 0).ravel())
        marks = " = " + of_topics.replace_strict(MARKS, default=None, return_dtype=pl.String)
        effect = _formatted(reasons.effects[:, :, slot].round(2), " ({:+.2f})")
        told.append(_named(items, interest_names(model)) + marks.fill_null(answer) + effect)
    return _joined(told)


def _in_words(model: Model, reasons: Reasons) -> pl.Series:
    """The same interests, in the words that the person knows them by."""
    texts = interest_texts(model)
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
