"""The starter as it ships, measured on people's own majors. It is fitted on none of them."""

from dataclasses import replace

import numpy as np

from fairpath.advice.advising.people import Audience, read_audience
from fairpath.advice.evaluation.comparison import FIT_ALONE, POPULAR, Evaluation, gain_over
from fairpath.advice.model.file import load_model
from fairpath.advice.model.model import Model
from fairpath.advice.options import STARTER, EvaluateOptions, RecommendOptions
from fairpath.advice.starter import STARTER_MODEL
from fairpath.advice.starter.suggestions import STARTER_ALIASES
from fairpath.advice.training.cohort import optional_table
from fairpath.auditing.lists.measures import ACCURACY_CUTS, Lists, measure_lists
from fairpath.core.arrays import Ints
from fairpath.core.gaps import SHOWN
from fairpath.core.threads import repeatable
from fairpath.errors import InputError
from fairpath.tables.groups import read_groupings
from fairpath.tables.labels import as_list, counted, some
from fairpath.tables.majors import describe_tidying, read_aliases, tidy_majors
from fairpath.tables.options import ReadingOptions
from fairpath.tables.reading import read_table
from fairpath.tables.table import Table, fold

IN_THE_APP = "starter-app"
_DEPTH = max(ACCURACY_CUTS)
_FOLDS = 5  # for the commonest majors, which are counted among other people
_FOR_FITTING = ("interests", "likes", "likes_in", "scale", "folds", "split", "questions", "size")


def evaluate_starter(options: EvaluateOptions) -> tuple[Evaluation, str]:
    """The evaluation, and the table's name."""
    _check(options)
    model = load_model(STARTER_MODEL)
    reading = {name: getattr(options, name) for name in ReadingOptions.__dataclass_fields__}
    audience = read_audience(model, RecommendOptions(options.people, id=options.id, **reading))
    table = audience.table
    assert table
    majors, own, notes = _own_majors(model, table, options)
    tested = np.union1d(audience.rows, np.flatnonzero(own >= 0))
    groups = as_list(options.group) or (["gender"] if table.has("gender") else [])
    groupings = read_groupings(table, groups)

    def lists(top: Ints) -> Lists:
        credit = (top == own[:, None]) & (top >= 0)
        of_tested = tuple(grouping.take(tested) for grouping in groupings)
        return Lists(majors, top[tested], own[tested], credit[tested].astype(float), of_tested)

    tops = _rank(model, audience, len(table)) | {
        POPULAR: _commonest(own, len(majors), options.seed)
    }
    found = {name: lists(top) for name, top in tops.items()}
    unknown = [majors[at] for at in own[own >= len(model.majors)]]
    misses = []
    if unlisted := len(tested) - len(audience.rows):
        people = counted(unlisted, "person", "people")
        misses.append(f"Counted as misses: {people} with too few known interests.")
    if unknown:
        misses.append(
            f"Counted as misses: {counted(len(unknown), 'person', 'people')} whose major the "
            f"starter lacks: {some(dict.fromkeys(unknown))}. --aliases can rename them."
        )
    notes += [note for grouping in groupings for note in grouping.notes]
    notes.append(
        f"Accuracy rests on the {counted(int((own >= 0).sum()), 'person', 'people')} with a major."
    )
    evaluation = Evaluation(
        people=len(table),
        tested=len(tested),
        split="all who gave interests or a major",
        settings=replace(options.settings, popularity=model.popularity),
        synthetic=table.is_synthetic(),
        notes=(*audience.notes, *audience.unmatched, *notes, *misses),
        methods={name: measure_lists(one.against(found[FIT_ALONE])) for name, one in found.items()},
        judged=STARTER,
        gain_over_popular=gain_over(found[STARTER], found[POPULAR]),
        balanced=True,
        major_not_learned=len(unknown),
        cautions=(*audience.unmatched, *misses),
    )
    return evaluation, table.name


def _check(options: EvaluateOptions) -> None:
    if len(as_list(options.method)) > 1:
        raise InputError(f"Give --method {STARTER} alone: the other methods need a split.")
    if given := [name for name in _FOR_FITTING if getattr(options, name) is not None]:
        flags = some(f"--{name.replace('_', '-')}" for name in given)
        raise InputError(
            f"--method {STARTER} reads the starter's own questions and tests everyone. "
            f"Leave out {flags}."
        )


def _own_majors(
    model: Model, table: Table, options: EvaluateOptions
) -> tuple[tuple[str, ...], Ints, list[str]]:
    """The starter's majors and then any others, each person's among them, and notes."""
    aliases = read_aliases(read_table(STARTER_ALIASES))
    aliases |= {fold(major): major for major in model.majors}
    if own_aliases := optional_table(options.aliases, "the alias table", options):
        aliases |= read_aliases(own_aliases)
    typed = tidy_majors(table.text(table.find(options.major, option="--major")), aliases)
    named = [name for name in typed.names if name != model.undecided]
    position = {major: at for at, major in enumerate(dict.fromkeys([*model.majors, *named]))}
    positions = np.array([*(position.get(name, -1) for name in typed.names), -1])
    return tuple(position), positions[np.asarray(typed.codes)], describe_tidying(typed)


def _rank(model: Model, audience: Audience, rows: int) -> dict[str, Ints]:
    """Each row's list at their own level, as positions in the model's majors; -1 for no list."""
    tops = {name: np.full((rows, _DEPTH), -1) for name in (STARTER, IN_THE_APP, FIT_ALONE)}
    for level in audience.levels.unique():
        narrow, people = model.at_level(level), np.flatnonzero(audience.levels == level)
        assert narrow.subjects and model.subjects
        marks = None if audience.marks is None else audience.marks[people]
        marks = narrow.subjects.marks_from(model.subjects, marks)
        profiles = narrow.profile(audience.interests.take(people), marks=marks)
        positions = np.array([model.majors.index(major) for major in narrow.majors])
        by_fit = replace(narrow, forms=tuple(replace(form, offsets=()) for form in narrow.forms))
        rankers = {STARTER: narrow.for_lists_of(SHOWN), IN_THE_APP: narrow, FIT_ALONE: by_fit}
        for name, ranker in rankers.items():
            with repeatable():
                tops[name][audience.rows[people]] = positions[ranker.rank(profiles, _DEPTH).majors]
    return tops


def _commonest(own: Ints, majors: int, seed: int) -> Ints:
    fold_of = np.random.default_rng(seed).permutation(len(own)) % _FOLDS
    others = [own[(fold_of != number) & (own >= 0)] for number in range(_FOLDS)]
    counts = np.array([np.bincount(theirs, minlength=majors) for theirs in others])
    return np.argsort(-counts, axis=1, kind="stable")[fold_of, :_DEPTH]
