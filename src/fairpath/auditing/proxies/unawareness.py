"""What leaving out the group, and then its proxies, does to a model's decisions, and to who is
reached by an audience grown from a seed list.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairpath.auditing.proxies.features import Column, take
from fairpath.auditing.proxies.leakage import Giveaway, find_giveaways
from fairpath.auditing.proxies.models import fit_model
from fairpath.auditing.proxies.people import MOST_SEEDS, People, known
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.groups import LARGE_GROUP, Grouping
from fairpath.core.intervals import Measure, Shares, Undefined, bonferroni_z, share_of

AWARE, UNAWARE, NO_PROXIES = "with the group", "without the group", "without its proxies too"
AUDIENCE_SHARE = 0.1
Variants = Mapping[str, Sequence[Column]]  # the columns that each model may read
Decider = Callable[[Sequence[Column]], Mask]  # from the test people's columns to their decisions
MakeUp = dict[str, dict[str, Measure]]  # by group column, each group's share of some people

_FEWEST_OF_EACH = 5
_TIE_BREAK = 1e-9  # too small to reorder scores that differ
_FEWEST = 10  # on a seed list, and off it
_MOST_SEEDED = 0.25  # of the training people


@dataclass(frozen=True)
class Selection:
    rates: dict[str, Measure]  # by group
    gap: Measure  # the highest rate minus the lowest


@dataclass(frozen=True)
class TrainedModel:
    accuracy: Measure
    selection: dict[str, Selection]  # by group column


@dataclass(frozen=True)
class Unawareness:
    outcome: str
    positive_share: float  # every model selects this share
    recorded: dict[str, Selection]  # the outcome itself, by group column
    models: dict[str, TrainedModel]
    giveaways: tuple[Giveaway, ...]  # columns that all but state the outcome


def can_learn(people: People, outcome: Ints) -> bool:
    return all(
        (outcome[part] == value).sum() >= _FEWEST_OF_EACH
        for part in (people.train, people.test)
        for value in (0, 1)
    )


def train_decider(people: People, columns: Sequence[Column], outcome: Ints, seed: int) -> Decider:
    """Selects as many as have the positive outcome, so that no gap shrinks by selecting fewer."""
    train, test = known(people.train, outcome), known(people.test, outcome)
    model = fit_model(take(columns, train), outcome[train], seed=seed) if columns else None
    tie_break = np.random.default_rng([seed, 1]).random(len(people.test)) * _TIE_BREAK

    def scores(tested: Sequence[Column]) -> Floats:
        return tie_break + (model(tested)[:, 1] if model else 0)

    cutoff = np.quantile(
        scores(take(columns, people.test))[outcome[people.test] >= 0], 1 - outcome[test].mean()
    )
    return lambda tested: scores(tested) > cutoff


def compare_models(
    people: People, decisions: Mapping[str, Mask], outcome: Ints, column: str
) -> Unawareness:
    """`decisions` holds each model's decisions on the test people."""
    recorded = outcome[people.test] >= 0
    test = people.test[recorded]
    positive = outcome[test] == 1

    def by_group(selected: Mask) -> dict[str, Selection]:
        return {
            grouping.by[0]: _selection(selected, grouping.take(test))
            for grouping in people.groupings
        }

    models = {
        name: TrainedModel(share_of(selected[recorded] == positive), by_group(selected[recorded]))
        for name, selected in decisions.items()
    }
    giveaways = find_giveaways(people, outcome)
    return Unawareness(column, float(positive.mean()), by_group(positive), models, giveaways)


def _selection(selected: Mask, grouping: Grouping) -> Selection:
    sizes = grouping.sizes().astype(float)
    chosen = grouping.take(np.flatnonzero(selected)).sizes()
    rates = Shares(chosen / np.where(sizes > 0, sizes, np.nan), sizes)
    large = sizes >= LARGE_GROUP
    compared = rates.take(large if large.sum() > 1 else rates.defined)
    gap: Measure = Undefined("fewer than two groups have an outcome")
    if (count := len(compared.sizes)) > 1:
        gap = compared.widest_gap(bonferroni_z(count * (count - 1)))
    measures = rates.measures("there is nobody to count")
    return Selection(dict(zip(grouping.names, measures, strict=True)), gap)


@dataclass(frozen=True, eq=False)
class _SeedList:
    source: str  # in words
    members: Ints
    taken: Ints  # people whom an audience cannot add


@dataclass(frozen=True)
class LookAlike:
    source: str
    seeds: int
    reached: int
    population: MakeUp
    seed_list: MakeUp
    audiences: dict[str, MakeUp]


def _seed_list(people: People) -> _SeedList:
    """The user's; or else people with the positive outcome, or from the second largest group."""
    if given := people.seed_list:
        members = np.flatnonzero(given.values == 1)
        return _SeedList(f"people marked in {given.column}", members[:MOST_SEEDS], members)
    if outcome := people.outcome:
        eligible = outcome.values == 1
        source = f"people with a positive outcome in {outcome.column}"
    else:
        grouping = people.groupings[0]
        code = np.argsort(-grouping.sizes(), kind="stable")[1]
        eligible = grouping.codes == code
        source = f"people whose {grouping.by[0]} is {grouping.names[code]}"
    most = min(MOST_SEEDS, int(_MOST_SEEDED * len(people.train)))
    members = people.train[eligible[people.train]][:most]  # rows are shuffled
    return _SeedList(source, members, members)


def grow_audiences(people: People, variants: Variants, seed: int) -> LookAlike | Undefined:
    """A model learns to tell the seed list from others, and reaches those it rates highest."""
    seeds = _seed_list(people)
    others = np.setdiff1d(people.train, seeds.taken)
    population = np.setdiff1d(people.test, seeds.taken)
    if min(len(seeds.members), len(others), len(population)) < _FEWEST:
        return Undefined(
            f"it needs {_FEWEST} people on the seed list, and as many held-out people who are not "
            "on it"
        )
    learners = np.union1d(seeds.members, others)
    listed = np.isin(learners, seeds.members).astype(int)
    reached = round(AUDIENCE_SHARE * len(population))

    def described(members: Ints) -> MakeUp:
        return {grouping.by[0]: _make_up(grouping.take(members)) for grouping in people.groupings}

    audiences = {}
    for name, columns in variants.items():
        likeness: Floats = np.zeros(len(population))
        if columns:
            model = fit_model(take(columns, learners), listed, seed=seed)
            likeness = model(take(columns, population))[:, 1]
        audiences[name] = described(population[np.argsort(-likeness, kind="stable")[:reached]])
    return LookAlike(
        seeds.source,
        len(seeds.members),
        reached,
        described(population),
        described(seeds.members),
        audiences,
    )


def _make_up(grouping: Grouping) -> dict[str, Measure]:
    codes = grouping.codes[grouping.codes >= 0]
    return {name: share_of(codes == code) for code, name in enumerate(grouping.names)}
