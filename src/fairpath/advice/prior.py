"""Synthetic people from a model's population. They steady offsets fitted on a small cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairpath.advice.model.model import Model, encode
from fairpath.core.arrays import Floats, Ints
from fairpath.core.groups import LARGE_GROUP, Grouping
from fairpath.core.interests import Ratings
from fairpath.tables.genders import group_key, is_about_gender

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
