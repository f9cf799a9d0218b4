"""Accuracy and gap against the number of questions, for several ways of choosing them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairpath.advice.evaluation.comparison import POPULAR, HeldOutLists
from fairpath.advice.training.cohort import Cohort
from fairpath.advice.training.selection import USUAL_SIZE, Selection, choose_items, on_offer
from fairpath.advice.training.trainer import Trainer
from fairpath.auditing.lists.measures import measure_lists
from fairpath.core.accuracy import Accuracy
from fairpath.core.arrays import Ints
from fairpath.core.gaps import Gap
from fairpath.options import Progress, silent

_SIZES = (6, 12, 24, 48, 96)


@dataclass(frozen=True)
class AtLength:
    way: str
    size: int
    accuracy: dict[int, Accuracy]
    gap: dict[int, Gap]


@dataclass(frozen=True)
class Lengths:
    """Accuracy and gap against the number of questions.

    Attributes:
        method: The method that made the lists.
        split: How the test people were held out, in words.
        synthetic: Whether the people are synthetic.
        points: For each way and size, the accuracy and the gap by the length of the list.
        way: The way that was asked for.
        size: The number of questions that was asked for, if that many are on offer.
        tested: How many people were held out and tested.
        whole: The same method with every item.
        baseline: No questions: everyone is shown the commonest majors.
    """

    method: str
    split: str
    synthetic: bool
    points: tuple[AtLength, ...]
    way: str
    size: int
    tested: int
    whole: AtLength
    baseline: AtLength


def compare_lengths(
    cohort: Cohort, selection: Selection, folds: Sequence[Ints], split: str, progress: Progress
) -> Lengths:
    """Questions are chosen from each fold's training people.

    Forced items are left aside, so that the ways compare.
    """
    method, unforced = "fair" if cohort.groupings else "unaware", replace(selection, include=())
    offered = min(len(on_offer(cohort.without(test).interests, unforced)) for test in folds)
    sizes = sorted({min(size, offered) for size in (*_SIZES, selection.size or USUAL_SIZE)})
    ways = dict.fromkeys([selection.way, "informative", "popular", "random"])
    gathered = {(way, size): HeldOutLists(cohort) for way in ways for size in sizes}
    whole, baseline = HeldOutLists(cohort), HeldOutLists(cohort)
    for test in folds:
        training = cohort.without(test)
        progress("Testing all items")
        trainer = Trainer(training, selection.settings)
        whole.add(trainer.fit(method), test)
        baseline.add(trainer.fit(POPULAR), test)
        for way in ways:
            items = choose_items(training, replace(unforced, way=way, size=sizes[-1]), progress)
            for size in sizes:
                progress(f"Testing {size} {way} questions")
                trainer = Trainer(
                    training, selection.settings, silent, {item: item for item in items[:size]}
                )
                gathered[way, size].add(trainer.fit(method), test)
    return Lengths(
        method,
        split,
        cohort.synthetic,
        points=tuple(_measured(*key, lists) for key, lists in gathered.items()),
        way=selection.way,
        size=min(selection.size or USUAL_SIZE, offered),
        tested=sum(map(len, folds)),
        whole=_measured("all items", len(cohort.interests.items), whole),
        baseline=_measured("no questions", 0, baseline),
    )


def _measured(way: str, size: int, lists: HeldOutLists) -> AtLength:
    measures = measure_lists(lists.lists(), probed=False)
    return AtLength(way, size, measures.accuracy, measures.gap)
