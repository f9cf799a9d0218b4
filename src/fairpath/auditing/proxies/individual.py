"""Whether similar people are treated alike, and whether the group alone changes a decision."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import polars as pl

from fairpath.auditing.proxies.features import Column, take
from fairpath.auditing.proxies.leakage import STANDARD_ERRORS
from fairpath.auditing.proxies.models import Model, coordinates, fit_model
from fairpath.auditing.proxies.people import People, known
from fairpath.auditing.proxies.unawareness import Decider
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.groups import Grouping
from fairpath.core.intervals import Estimate, Measure, Undefined, mean_of, share_of
from fairpath.errors import InputError
from fairpath.tables.labels import some
from fairpath.tables.outcomes import read_outcome
from fairpath.tables.table import Table

NEIGHBOURS = 5
_FEWEST_DECIDED = 4 * NEIGHBOURS
_MOST_ASKED = 2000
_SHUFFLES = 3

AsGroup = Callable[[Grouping, int], Mask]  # the test people's decisions if all were in this group
Predict = Callable[[pl.DataFrame], Mask]
Whose = Literal["recorded", "stand-in", "predict", "trained"]


@dataclass(frozen=True)
class Consistency:
    whose: Whose
    agreement: Measure  # the share of a person's nearest neighbours who get the same decision
    chance: float  # the same for people picked at random


@dataclass(frozen=True)
class Flip:
    changed: Measure  # the share of people whose decision is not the same in every group
    selected_as: dict[str, Measure]  # the selection rate if everyone were in each group
    chance: float | None = None  # `changed` for stand-ins that learn from shuffled groups
    evidence: bool | None = None  # whether a stand-in's flips bear on the recorded decisions


@dataclass(frozen=True)
class Fidelity:
    agreement: Measure  # with the recorded decisions
    baseline: float  # of always giving the commoner decision


@dataclass(frozen=True)
class FlipTest:
    whose: Whose
    flips: dict[str, Flip]  # by group column
    fidelity: Fidelity | None = None  # of a stand-in


def consistency(people: People, decisions: Ints, whose: Whose) -> Consistency | Undefined:
    """`decisions` are the test people's, split in two so that nobody is their own neighbour."""
    from sklearn.neighbors import NearestNeighbors

    decided = decisions[decisions >= 0]
    if len(decided) < _FEWEST_DECIDED:
        return Undefined(f"fewer than {_FEWEST_DECIDED} held-out people have a decision")
    places = coordinates(take(people.columns, people.test[decisions >= 0]))
    asked = min(len(decided) // 2, _MOST_ASKED)
    search = NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute").fit(places[asked:])
    nearest = search.kneighbors(places[:asked], return_distance=False)
    agreement = (decided[asked:][nearest] == decided[:asked, None]).mean(axis=1)
    rate = float(decided.mean())
    return Consistency(
        whose, mean_of(agreement, "nobody has a decision"), rate**2 + (1 - rate) ** 2
    )


def flip_trained(people: People, decide: Decider) -> FlipTest:
    return FlipTest("trained", _flips(people, _in_columns(people, decide)))


def flip_stand_in(people: People, decisions: Ints, seed: int) -> FlipTest:
    """Recorded decisions cannot be made again, so a model that imitates them is asked instead."""
    columns = (*people.group_columns, *people.columns)
    train, test = known(people.train, decisions), known(people.test, decisions)
    model = fit_model(take(columns, train), decisions[train], seed=seed)
    rate = float(decisions[test].mean())
    fidelity = Fidelity(
        share_of(model(take(columns, test)).argmax(axis=1) == decisions[test]), max(rate, 1 - rate)
    )
    flips = _flips(people, _in_columns(people, _decider(model)))
    for grouping in people.groupings:
        flip, chance = flips[grouping.by[0]], _chance_of_flips(people, grouping, decisions, seed)
        evidence = (
            _above(fidelity.agreement, fidelity.baseline)
            and _above(flip.changed, chance)
            and _borne_out(people, grouping, decisions, model, seed)
        )
        flips[grouping.by[0]] = replace(flip, chance=chance, evidence=evidence)
    return FlipTest("stand-in", flips, fidelity)


def _decider(model: Model) -> Decider:
    return lambda columns: model(columns)[:, 1] > 0.5


def _above(measure: Measure, level: float) -> bool:
    return isinstance(measure, Estimate) and measure.low > level


def _chance_of_flips(people: People, grouping: Grouping, decisions: Ints, seed: int) -> float:
    """Trees also split on a meaningless group, which flips people near the cut-off."""
    train, random = known(people.train, decisions), np.random.default_rng([seed, 2])
    columns, shares = take((*people.group_columns, *people.columns), train), []
    for _ in range(_SHUFFLES):
        shuffled = _regrouped(columns, grouping, random.permutation(grouping.codes[train]))
        as_group = _in_columns(people, _decider(fit_model(shuffled, decisions[train], seed=seed)))
        shares.append(_changed(_as_each(grouping, as_group)).mean())
    return float(np.mean(shares))


def _borne_out(
    people: People, grouping: Grouping, decisions: Ints, stand_in: Model, seed: int
) -> bool:
    """Whether the effect that the stand-in gives the group shows in the held-out decisions.

    Shuffling cannot show this, as it also cuts the group's ties to the other columns. So what those
    columns predict is taken out of both the effect and the decision, and the remainders must go
    together.
    """
    train, test = (
        known(known(part, decisions), grouping.codes) for part in (people.train, people.test)
    )
    groups = range(len(grouping.labels))
    if not len(train) or not len(test):
        return False
    columns = (*people.group_columns, *people.columns)
    others = [column for column in columns if column.name not in grouping.by]

    def expected(classes: Ints, learners: Ints) -> Floats:
        return fit_model(take(others, learners), classes[learners], seed=seed)(take(others, test))

    tested = take(columns, test)
    scores = np.column_stack(
        [stand_in(_regrouped(tested, grouping, np.full(len(test), code)))[:, 1] for code in groups]
    )
    membership = expected(grouping.codes, known(people.train, grouping.codes))
    effect = scores[np.arange(len(test)), grouping.codes[test]] - (scores * membership).sum(axis=1)
    products = effect * (decisions[test] - expected(decisions, train)[:, 1])
    return bool(products.mean() > STANDARD_ERRORS * products.std() / np.sqrt(len(test)))


def checked(predict: Callable[[pl.DataFrame], Any], positive: str | None) -> Predict:
    """The user's own model, with its answers checked and read as decisions."""

    def decide(rows: pl.DataFrame) -> Mask:
        answers = np.ravel(predict(rows)).tolist()
        if len(answers) != len(rows):
            raise InputError(
                f"predict must return one decision a row, but gave {len(answers):,} for "
                f"{len(rows):,}."
            )
        frame = pl.DataFrame(
            {"decision": [None if answer is None else str(answer) for answer in answers]}
        )
        outcome = read_outcome(Table("the result of predict", frame), "decision")
        if outcome.looks_like_scores or (outcome.codes < 0).any():
            raise InputError(
                "predict returned scores or missing values. Return a decision for every row."
            )
        if outcome.is_yes_or_no:
            return outcome.true_positives(positive, None) == 1
        if positive is None or (len(outcome.names) > 1 and not outcome.has(positive)):
            raise InputError(
                f"predict returned {some(outcome.names)}. Name the positive one with positive=."
            )
        return outcome.meaning_yes(positive) == 1

    return decide


def flip_predict(people: People, predict: Predict) -> FlipTest:
    frame = people.table.frame

    def as_group(grouping: Grouping, code: int) -> Mask:
        # One of the group's own cells, so that the model sees the type and spelling it is used to.
        cell = frame[grouping.by[0]].filter(grouping.codes == code).mode().sort().head(1)
        return predict(frame[people.test].with_columns(cell.new_from_index(0, len(people.test))))

    return FlipTest("predict", _flips(people, as_group))


def _in_columns(people: People, decide: Decider) -> AsGroup:
    columns = take((*people.group_columns, *people.columns), people.test)

    def as_group(grouping: Grouping, code: int) -> Mask:
        return decide(_regrouped(columns, grouping, np.full(len(people.test), code)))

    return as_group


def _regrouped(columns: Sequence[Column], grouping: Grouping, codes: Ints) -> list[Column]:
    """An unknown group (-1) takes the last level, as in any column."""
    return [
        replace(column, codes=codes % len(column.levels)) if column.name in grouping.by else column
        for column in columns
    ]


def _as_each(grouping: Grouping, as_group: AsGroup) -> Mask:
    return np.array([as_group(grouping, code) for code in range(len(grouping.labels))])


def _changed(decisions: Mask) -> Mask:
    return np.ptp(decisions.astype(int), axis=0) > 0


def _flips(people: People, as_group: AsGroup) -> dict[str, Flip]:
    flips = {}
    for grouping in people.groupings:
        decisions = _as_each(grouping, as_group)
        rates = dict(zip(grouping.names, map(share_of, decisions), strict=True))
        flips[grouping.by[0]] = Flip(share_of(_changed(decisions)), rates)
    return flips
