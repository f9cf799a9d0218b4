"""Methods side by side, each fitted afresh in every fold and measured on the people left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fairpath.advice.methods import METHODS
from fairpath.advice.model.model import Model
from fairpath.advice.options import Settings
from fairpath.advice.training.balance_notes import describe_balance
from fairpath.advice.training.cohort import Cohort
from fairpath.advice.training.questions import Questions
from fairpath.advice.training.trainer import Trainer
from fairpath.auditing.lists.measures import (
    ACCURACY_CUTS,
    ListMeasures,
    Lists,
    measure_lists,
    paired_hits,
)
from fairpath.auditing.proxies.leakage import Probe, probe_group
from fairpath.core.accuracy import tie_credit
from fairpath.core.arrays import Floats, Ints
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.intervals import Measure, Undefined
from fairpath.core.projection import project
from fairpath.errors import InputError
from fairpath.options import Progress, silent
from fairpath.tables.labels import counted

FIT_ALONE, POPULAR = "unaware", "popular"
_DEFAULT = "fair"


@dataclass(frozen=True)
class Evaluation:
    """Methods compared on held-out people.

    Attributes:
        people: How many people the table holds.
        tested: How many of them were held out and tested.
        split: How they were held out, in words.
        settings: How every model was fitted.
        synthetic: Whether the people are synthetic.
        notes: What reading and training merged, dropped and balanced.
        methods: Each method's accuracy, gaps and exposure, by its name.
        judged: The method that the report advises on: `fair`, or else the first asked for.
        gain_over_popular: Its hit rate at 3 minus that of `popular`, on the same people.
        balanced: False if its rule could balance no group column in some fold.
        major_not_learned: Test people whose major was too rare in training to be recommended.
        cautions: Whatever undermines its figures.
    """

    people: int
    tested: int
    split: str
    settings: Settings
    synthetic: bool
    notes: tuple[str, ...]
    methods: dict[str, ListMeasures]
    judged: str
    gain_over_popular: Measure
    balanced: bool
    major_not_learned: int
    cautions: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Probed:
    vectors: Floats
    groups: Ints


class HeldOutLists:
    """Gathers one method's lists for the test people of every fold."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self.probed: _Probed | None = None  # from one fold, as each has its own space
        self.tested = np.zeros(len(cohort), dtype=bool)
        self.major_not_learned = 0
        self.top = np.full((len(cohort), max(ACCURACY_CUTS)), -1)
        self.credit = np.zeros(self.top.shape)
        self.score_sums = [
            np.zeros((len(grouping.labels), len(cohort.majors))) for grouping in cohort.groupings
        ]

    def add(self, model: Model, test: Ints) -> None:
        self.tested[test] = True
        interests = model.view(self.cohort.interests.take(test))
        usable = np.flatnonzero(model.can_rank(interests))
        if not len(usable):
            return
        people, groupings = test[usable], self.cohort.groupings
        profiles = model.profile(
            interests.take(usable), groupings[-1].take(people) if groupings else None
        )
        lists = model.rank(profiles, self.top.shape[1]).majors

        if groupings and self.probed is None:
            vectors = project(profiles.vectors, model.directions)
            self.probed = _Probed(vectors, groupings[0].codes[people])

        position = {major: index for index, major in enumerate(self.cohort.majors)}
        to_cohort = np.array([position[major] for major in model.majors])
        to_model = np.full(len(position) + 1, -1)
        to_model[to_cohort] = np.arange(len(to_cohort))
        own, depth = to_model[self.cohort.major_codes[people]], lists.shape[1]
        has_major = self.cohort.major_codes[people] >= 0
        self.major_not_learned += int((has_major & (own < 0)).sum())
        self.top[people, :depth] = to_cohort[lists]
        for batch in model.batches(len(people)):
            fits = model.fits(profiles.take(batch))
            self.credit[people[batch], :depth] = tie_credit(fits, lists[batch], own[batch])
            scores = fits / fits.sum(axis=1, keepdims=True, dtype=np.float64)
            for sums, grouping in zip(self.score_sums, groupings, strict=True):
                sums[:, to_cohort] += (
                    np.arange(len(sums))[:, None] == grouping.codes[people[batch]]
                ) @ scores

    def lists(self) -> Lists:
        people, listed = np.flatnonzero(self.tested), np.flatnonzero(self.top[:, 0] >= 0)
        if not len(listed):
            raise InputError(
                "No test person has enough known interests for a list. Evaluate on more people."
            )
        groupings = self.cohort.groupings
        return Lists(
            majors=self.cohort.majors,
            top=self.top[people],
            own=self.cohort.major_codes[people],
            credit=self.credit[people],
            groupings=tuple(grouping.take(people) for grouping in groupings),
            mean_scores=tuple(
                sums / grouping.take(listed).sizes().clip(min=1)[:, None]
                for sums, grouping in zip(self.score_sums, groupings, strict=True)
            ),
        )


def compare_methods(
    cohort: Cohort,
    methods: Sequence[str],
    folds: Sequence[Ints],
    split: str,
    settings: Settings,
    progress: Progress = silent,
    choose: Callable[[Cohort], Questions | None] | None = None,
) -> Evaluation:
    """Popularity is always among the methods, as the least that a recommender has to beat.

    Each is also measured against fit alone, the unaware model of the same fold, whether or not that
    was asked for.

    With `choose`, every method sees only the questions that it picks from each fold's training
    people.
    """
    reported = dict.fromkeys([*methods, POPULAR])
    judged = _DEFAULT if _DEFAULT in reported else methods[0]
    balanced = True
    shortfalls: dict[str, str] = {}  # the first of each kind, from whichever fold
    gathered = {method: HeldOutLists(cohort) for method in (*reported, FIT_ALONE)}
    notes = list(cohort.notes)
    for number, test in enumerate(folds, start=1):
        prefix = f"Fold {number} of {len(folds)}: " if len(folds) > 1 else ""
        training = cohort.without(test)
        trainer = Trainer(
            training,
            settings,
            partial(_prefixed, progress, prefix),
            choose(training) if choose else None,
        )
        for method, lists in gathered.items():
            lists.add(trainer.fit(method), test)
        if number == 1:
            notes += [prefix + note for note in _training_notes(trainer)]
        balanced = balanced and _could_balance(trainer, judged)
        for note in _shortfalls(trainer, judged):
            shortfalls.setdefault(note.partition(":")[0], prefix + _in_training(judged, note))
    progress("Measuring")
    probes: dict[tuple[str, bool], Probe] = {}
    measures, by_fit = {}, gathered[FIT_ALONE].lists()
    for method in reported:
        lists = gathered[method]
        stages = METHODS[method].encoder, METHODS[method].project
        if lists.probed and stages not in probes:
            probes[stages] = probe_group(
                lists.probed.vectors, lists.probed.groups, seed=settings.seed
            )
        measures[method] = measure_lists(lists.lists().against(by_fit), probes.get(stages))
    misses = _misses(measures[judged].without_list, gathered[judged].major_not_learned, settings)
    return Evaluation(
        people=len(cohort),
        tested=sum(map(len, folds)),
        split=split,
        settings=settings,
        synthetic=cohort.synthetic,
        notes=(*notes, *misses),
        methods=measures,
        judged=judged,
        gain_over_popular=gain_over(gathered[judged].lists(), gathered[POPULAR].lists()),
        balanced=balanced,
        major_not_learned=gathered[judged].major_not_learned,
        cautions=(*shortfalls.values(), *misses),
    )


def gain_over(lists: Lists, baseline: Lists) -> Measure:
    if not (lists.own >= 0).any():
        return Undefined("no test person has a major")
    return paired_hits(lists, baseline, lists.own >= 0)


def _misses(unlisted: int, not_learned: int, settings: Settings) -> list[str]:
    rare = f"whose major fewer than {settings.min_major} training people hold (--min-major)"
    return [
        f"Counted as misses: {counted(count, 'test person', 'test people')} {reason}."
        for count, reason in ((unlisted, "with too few known interests"), (not_learned, rare))
        if count
    ]


def _could_balance(trainer: Trainer, method: str) -> bool:
    groupings = trainer.cohort.groupings
    return METHODS[method].rule is None or any(
        len(grouping.at_least(LARGE_GROUP).labels) > 1 for grouping in groupings
    )


def _shortfalls(trainer: Trainer, method: str) -> list[str]:
    """Where training could not do what the method promises."""
    if METHODS[method].group_heads:
        return []
    notes = describe_balance(trainer.balances.get(method))
    if METHODS[method].project:
        notes += [note for note in trainer.notes if note.startswith("NOT projected")]
    return [note for note in notes if not note.startswith("Balanced")]


def _in_training(method: str, note: str) -> str:
    return f"{method}: In training (not held out): {note}"


def _training_notes(trainer: Trainer) -> list[str]:
    notes = list(trainer.notes)
    for method, balance in trainer.balances.items():
        # An aware model's offsets serve only the people without a head of their own.
        if not METHODS[method].group_heads:
            notes += [_in_training(method, note) for note in describe_balance(balance)]
    return list(dict.fromkeys(notes))


def _prefixed(progress: Progress, prefix: str, step: str) -> None:
    progress(prefix + step)
