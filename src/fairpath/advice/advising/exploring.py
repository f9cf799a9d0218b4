"""Any major, on a person's list or not: how well it fits, why, and the majors most like it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fairpath.advice.advising.adviser import Adviser, Because, reasons_at
from fairpath.advice.advising.reasons import (
    Explanation,
    Merit,
    best_reasons,
    find_reasons,
    is_explainable,
)
from fairpath.advice.model.model import SHARED_HEAD, Model
from fairpath.core.arrays import Floats
from fairpath.core.gaps import SHOWN

MOST_NEIGHBOURS = 5
_WORTH_TELLING = 0.2  # of the strongest effect either way; weaker ones are mostly noise


@dataclass(frozen=True)
class Fit:
    rank: int  # by fit alone, from 1; balancing may place it higher in a list
    among: int  # majors
    towards: list[Because]  # as on its card
    away: list[Because]  # things disliked that lower it


def fit_ranks(
    adviser: Adviser, answers: Mapping[str, float], level: str | None = None
) -> dict[str, int]:
    """The rank of every major of a level by fit alone, closest first."""
    model = adviser.ranker(level)
    fits = model.fits(model.profile(adviser.check(answers)))[0]
    order = np.argsort(-fits, kind="stable").tolist()
    return {model.majors[position]: rank for rank, position in enumerate(order, start=1)}


def fit_of(adviser: Adviser, answers: Mapping[str, float], major: str) -> Fit:
    """At the first level that offers the major."""
    level = next(name for name, own in adviser.levels.items() if major in own.majors)
    model, ranks = adviser.ranker(level), fit_ranks(adviser, answers, level)
    if not is_explainable(model):
        return Fit(ranks[major], len(ranks), [], [])
    interests = adviser.check(answers)
    profiles = model.profile(interests)
    # Reasons may set a major apart from the top three, so these come along, as for a card.
    majors = np.append(model.rank(profiles, SHOWN).majors, [[model.majors.index(major)]], axis=1)

    def told(merit: Merit) -> list[Because]:
        return reasons_at(model, find_reasons(model, interests, profiles, majors, merit), 0, -1)

    def lowering(explanation: Explanation) -> Floats:
        disliked = explanation.answers < adviser.scale.middle
        return np.where(disliked[:, None, :], -explanation.parts, 0)

    towards, away = told(best_reasons), told(lowering)
    least = _WORTH_TELLING * max((abs(reason.effect) for reason in towards + away), default=0)
    return Fit(ranks[major], len(ranks), towards, [one for one in away if -one.effect >= least])


def neighbours(model: Model, major: str) -> list[str]:
    """The majors that the same interests point to, most alike first.

    A model that reads no interests has none.
    """
    head = model.subjects.head if model.subjects else model.source_head_at(SHARED_HEAD)
    weights = (model.blend.averaged(head) if model.blend else head).weights
    # Adding one vector to every major's weights changes no fit, so it must change no likeness.
    centred = weights - weights.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=0)
    directions = centred / np.where(lengths > 0, lengths, 1)
    own = model.majors.index(major)
    likeness = directions[:, own] @ directions
    order = np.argsort(-likeness, kind="stable").tolist()
    alike = [model.majors[other] for other in order if other != own and likeness[other] > 0]
    return alike[:MOST_NEIGHBOURS]
