"""Two checks on single people: are similar people treated alike, and does the group alone change a decision?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from fairpath.data.arrays import Ints, Mask
from fairpath.data.groups import Grouping
from fairpath.fairness.intervals import Measure, Undefined, mean_of
from fairpath.fairness.proxies.models import coordinates, fit_model, take
from fairpath.fairness.proxies.people import People, known
from fairpath.fairness.proxies.shares import share_of
from fairpath.fairness.proxies.unawareness import Decider

NEIGHBOURS = 5
_MOST_ASKED = 2000

Predict = Callable[[pl.DataFrame], Mask]
AsGroup = Callable[[Grouping, int], Mask]  # the test people's decisions if all were in this group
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
    """`decisions` are the test people's. Neighbours come from a separate part of them, so nobody is their own."""
    from sklearn.neighbors import NearestNeighbors

    decided = decisions[decisions >= 0]
    if len(decided) < 4 * NEIGHBOURS:
        return Undefined(f"fewer than {4 * NEIGHBOURS} held-out people have a decision")
    places = coordinates(take(people.columns, people.test[decisions >= 0]))
    asked = min(len(decided) // 2, _MOST_ASKED)
    search = NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="brute").fit(places[asked:])
    nearest = search.kneighbors(places[:asked], return_distance=False)
    agreement = (decided[asked:][nearest] == decided[:asked, None]).mean(axis=1)
    rate = float(decided.mean())
    return Consistency(whose, mean_of(agreement, "nobody has a decision"), rate**2 + (1 - rate) ** 2)


def flip_trained(people: People, decide: Decider) -> FlipTest:
    return FlipTest("trained", _flips(people, _in_columns(people, decide)))


def flip_stand_in(people: People, decisions: Ints, seed: int) -> FlipTest:
    """Recorded decisions cannot be made again, so a model that imitates them is asked instead."""
    columns = (*people.group_columns, *people.columns)
    train, test = known(people.train, decisions), known(people.test, decisions)
    model = fit_model(take(columns, train), decisions[train], seed=seed)
    rate = float(decisions[test].mean())
    fidelity = Fidelity(share_of(model(take(columns, test)).argmax(axis=1) == decisions[test]), max(rate, 1 - rate))
    return FlipTest("stand-in", _flips(people, _in_columns(people, lambda rows: model(rows)[:, 1] > 0.5)), fidelity)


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
        codes = np.full(len(people.test), code)
        return decide([replace(column, codes=codes) if column.name in grouping.by else column for column in columns])

    return as_group


def _flips(people: People, as_group: AsGroup) -> dict[str, Flip]:
    flips = {}
    for grouping in people.groupings:
        decisions = np.array([as_group(grouping, code) for code in range(len(grouping.labels))])
        changed = np.ptp(decisions.astype(int), axis=0) > 0
        rates = dict(zip(grouping.names, map(share_of, decisions), strict=True))
        flips[grouping.by[0]] = Flip(share_of(changed), rates)
    return flips
