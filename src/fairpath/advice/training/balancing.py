"""Fitting a model's offsets to a set of people, by either rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairpath.advice.methods import Rule
from fairpath.advice.model.forms import Offsets
from fairpath.advice.model.model import Model, Profiles, encode
from fairpath.core.arrays import Floats, Ints
from fairpath.core.groups import LARGE_GROUP, Grouping
from fairpath.core.interests import Ratings
from fairpath.core.reranking.leaning import fit_leaning
from fairpath.core.reranking.lifts import PLACES, fit_lifts
from fairpath.core.reranking.parity import fit_parity
from fairpath.tables.genders import group_key, is_about_gender


@dataclass(frozen=True, eq=False)
class Balance:
    offsets: Offsets | None  # None unless some grouping has two large groups
    groupings: Sequence[Grouping]  # of the people that the offsets were fitted on
    lists: Ints  # (people, places) what those people are then shown
    drawn: int | None = None  # synthetic people fitted on beside those; None if there is no prior


def comparable(groupings: Sequence[Grouping], size: int) -> list[Grouping]:
    """The groupings that have two or more groups of `size` people, without their smaller groups."""
    large = (grouping.at_least(size) for grouping in groupings)
    return [grouping for grouping in large if len(grouping.labels) > 1]


def balance(model: Model, vectors: Floats, groupings: Sequence[Grouping], rule: Rule) -> Balance:
    """Offsets for the model's shared head and first form. They need groups but no majors."""
    shortlist, _ = model.shortlist(Profiles.plain(vectors))
    large = comparable(groupings, LARGE_GROUP)
    if not large:
        return Balance(None, groupings, shortlist.majors[:, :PLACES])

    people = np.flatnonzero(np.any([grouping.codes >= 0 for grouping in large], axis=0))
    large = [grouping.take(people) for grouping in large]
    leaning, majors = fit_leaning(vectors[people], large), len(model.majors)
    offsets: Offsets
    if rule == "lifts":
        offsets = fit_lifts(shortlist.take(people), leaning, large, majors, model.terms)
    else:
        offsets = fit_parity(shortlist.take(people), leaning, majors)
    order = offsets.order(shortlist, vectors, min(PLACES, majors))
    return Balance(offsets, groupings, np.take_along_axis(shortlist.majors, order, axis=1))


_SMALL_COHORT = 1_000  # people; up to here the whole prior is used
_HALVING = 400  # people; each so many more halve the prior


@dataclass(frozen=True, eq=False)
class Drawn:
    vectors: Floats
    grouping: Grouping


def draw_people(model: Model, items: Ints, seed: int = 0) -> Drawn:
    """People who answer just `items`."""
    assert model.population and model.scale
    steps, grouping = model.population.draw(seed)
    answers = np.full(steps.shape, np.nan)
    answers[:, items] = model.scale.low + steps[:, items]
    ratings = Ratings(model.items, answers, (model.scale.low, model.scale.high))
    return Drawn(encode(model.encoder, ratings), grouping)


def prior_for(model: Model, items: Ints, groupings: Sequence[Grouping]) -> Drawn | None:
    """People to fit on beside a cohort, coded as its large groups; None if the groups differ.

    Their number falls quickly as the cohort grows, so that a large cohort decides for itself.
    """
    population = model.population
    if population is None or len(groupings) > 1:
        return None
    own = groupings[0].at_least(LARGE_GROUP)
    code_of = {group_key(name): code for code, name in enumerate(own.names)}
    if not is_about_gender(own.by[0], own.names):
        return None
    if any(group_key(crowd.group) not in code_of for crowd in population.crowds):
        return None

    drawn = draw_people(model, items)
    share = 0.5 ** (max(int(own.sizes().sum()) - _SMALL_COHORT, 0) / _HALVING)
    available = len(drawn.vectors)
    kept = np.linspace(0, available - 1, round(share * available), dtype=int)  # from every crowd
    codes = np.array([code_of[group_key(name)] for name in drawn.grouping.names])
    return Drawn(drawn.vectors[kept], replace(own, codes=codes[drawn.grouping.codes[kept]]))
