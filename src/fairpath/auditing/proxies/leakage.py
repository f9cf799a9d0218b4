"""How well columns give a group away, for people whom the model never saw, and which of them do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairpath.auditing.proxies.features import Column, take
from fairpath.auditing.proxies.models import (
    fit_boosted,
    fit_linear,
    fit_model,
    level_shares,
    one_thread,
)
from fairpath.auditing.proxies.people import SMALLEST_GROUP, People, known
from fairpath.core.arrays import Floats, Ints
from fairpath.core.groups import Grouping
from fairpath.core.intervals import Z95, Estimate, Measure, Undefined, proportion
from fairpath.core.scores import CHANCE, auc_lost, chance_error, group_auc
from fairpath.core.splits import hold_out

PROXY_AUC, PROXY_IMPORTANCE = 0.6, 0.02
STANDARD_ERRORS = 3  # more than the usual two, because every column gets a try
_GIVEAWAY_AUC = 0.9
_TELLS = 3
_MOST_LEARNERS = 5000  # people to fit a probe on
_TREES = 30
_ROUNDING_ERROR = 1e-12  # all that a projection leaves of a column, which must not be magnified


@dataclass(frozen=True)
class Probe:
    """Held-out AUC; past two groups, the mean of one against the rest. Chance is 0.5."""

    linear: Measure
    nonlinear: Measure

    @property
    def best(self) -> Measure:
        return max(self.linear, self.nonlinear, key=lambda measure: measure.value or 0)


@dataclass(frozen=True)
class Tell:
    """Of the `people` with `value`, `share` are in `group`. Of everyone, `overall` are."""

    value: str
    people: int
    group: str
    share: Estimate
    overall: float


@dataclass(frozen=True)
class Clue:
    column: str
    alone: Estimate  # AUC
    importance: Estimate  # the AUC that a model of all columns loses when this one is shuffled
    proxy: bool
    tells: tuple[Tell, ...]


@dataclass(frozen=True)
class Giveaway:
    """A column that all but states the outcome, as one recorded after it does."""

    column: str
    alone: Estimate  # the AUC with which it predicts the outcome, for held-out people


def probe_columns(
    people: People, columns: Sequence[Column], grouping: Grouping, seed: int
) -> Probe:
    if not columns:
        return _undefined("no column is left")
    codes = grouping.codes
    train, test = known(people.train, codes), known(people.test, codes)
    models = (
        fit_model(take(columns, train), codes[train], seed=seed, linear=linear)
        for linear in (True, False)
    )
    return Probe(*(group_auc(model(take(columns, test)), codes[test]) for model in models))


def rank_columns(people: People, grouping: Grouping, seed: int) -> tuple[Clue, ...]:
    """Proxies first, then the strongest of the rest. The test people play no part."""
    codes = grouping.codes
    fit, rank, train = (known(part, codes) for part in (people.fit, people.rank, people.train))
    model = fit_model(take(people.columns, fit), codes[fit], seed=seed)
    columns, groups = take(people.columns, rank), codes[rank]
    scores = model(columns)
    beyond_chance = CHANCE + STANDARD_ERRORS * chance_error(groups)
    model_knows = group_auc(scores, groups).value > beyond_chance

    clues, random = [], np.random.default_rng(seed)
    for index, column in enumerate(people.columns):
        shares = level_shares(column.take(fit), codes[fit])
        alone = group_auc(shares[column.codes[rank]], groups)
        shuffled = [*columns[:index], column.take(random.permutation(rank)), *columns[index + 1 :]]
        importance = auc_lost(scores, model(shuffled), groups)
        error = (importance.high - importance.value) / Z95
        least_loss = max(PROXY_IMPORTANCE, STANDARD_ERRORS * error)
        tells_alone = alone.value >= max(PROXY_AUC, beyond_chance)
        is_missed = model_knows and importance.value >= least_loss
        proxy = tells_alone or is_missed
        tells = _tells(column.take(train), grouping.take(train)) if proxy else ()
        clues.append(Clue(column.name, alone, importance, proxy, tells))
    return tuple(sorted(clues, key=lambda clue: (clue.proxy, _strength(clue)), reverse=True))


def _strength(clue: Clue) -> float:
    return max(clue.alone.value - CHANCE, clue.importance.value)


def _tells(column: Column, grouping: Grouping) -> tuple[Tell, ...]:
    """The values with the clearest excess of a group. A proxy that needs a partner may lack any."""
    counts = np.zeros((len(column.levels), len(grouping.labels)), int)
    np.add.at(counts, (column.codes, grouping.codes), 1)
    sizes, overall = counts.sum(axis=1), grouping.sizes() / len(grouping.codes)
    expected = np.outer(np.maximum(sizes, 1), overall)
    excess = (counts - expected) / np.sqrt(expected * (1 - overall))
    tells = []
    for level in np.argsort(-excess.max(axis=1), kind="stable"):
        group, size = excess[level].argmax(), int(sizes[level])
        if size >= SMALLEST_GROUP and excess[level, group] > STANDARD_ERRORS:
            share = proportion(float(counts[level, group] / size), size)
            tells.append(
                Tell(
                    column.levels[level], size, grouping.names[group], share, float(overall[group])
                )
            )
    return tuple(tells[:_TELLS])


def find_giveaways(people: People, outcome: Ints) -> tuple[Giveaway, ...]:
    """Strongest first. Both outcomes must occur among the training and the test people."""
    train, test = known(people.train, outcome), known(people.test, outcome)
    least = max(_GIVEAWAY_AUC, CHANCE + STANDARD_ERRORS * chance_error(outcome[test]))
    found = []
    for column in people.columns:
        shares = level_shares(column.take(train), outcome[train])
        alone = group_auc(shares[column.codes[test]], outcome[test])
        if alone.value >= least:
            found.append(Giveaway(column.name, alone))
    return tuple(sorted(found, key=lambda giveaway: -giveaway.alone.value))


def probe_group(features: Floats, codes: Ints, *, seed: int) -> Probe:
    """People of unknown group (-1) or in a group of fewer than `SMALLEST_GROUP` take no part."""
    large = np.flatnonzero(np.bincount(codes[codes >= 0]) >= SMALLEST_GROUP)
    if len(large) < 2:
        return _undefined(f"fewer than two groups have {SMALLEST_GROUP} people")
    if features.shape[1] == 0:
        return _undefined("there are no columns to predict the group from")
    people = np.flatnonzero(np.isin(codes, large))
    features, codes = _standardised(features[people]), np.searchsorted(large, codes[people])
    [test] = hold_out(codes, 0.5, seed)
    train = np.setdiff1d(np.arange(len(codes)), test)
    train = train[_thinned(codes[train], _MOST_LEARNERS, seed)]
    with one_thread():
        linear = fit_linear(features[train], codes[train])
        boosted = fit_boosted(features[train], codes[train], seed=seed, trees=_TREES)
        return Probe(
            group_auc(linear(features[test]), codes[test]),
            group_auc(boosted(features[test]), codes[test]),
        )


def _thinned(codes: Ints, most: int, seed: int) -> Ints:
    """The positions of about `most` people. Groups keep their shares, but none becomes tiny."""
    order = np.random.default_rng(seed).permutation(len(codes))
    kept = []
    for code in np.unique(codes):
        members = order[codes[order] == code]
        kept.append(members[: max(len(members) * most // len(codes), SMALLEST_GROUP)])
    return np.sort(np.concatenate(kept))


def _standardised(features: Floats) -> Floats:
    from sklearn.preprocessing import StandardScaler

    values = np.nan_to_num(features.astype(np.float64), nan=0, posinf=0, neginf=0)
    scaler = StandardScaler().fit(values)
    scaler.scale_[scaler.scale_ < _ROUNDING_ERROR] = 1
    return scaler.transform(values)


def _undefined(reason: str) -> Probe:
    return Probe(Undefined(reason), Undefined(reason))
