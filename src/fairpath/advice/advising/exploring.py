"""Any major, on a person's list or not: how well it fits, why, and the majors most like it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fairpath.advice.advising.adviser import Adviser, Because
from fairpath.advice.advising.reasons import (
    Explanation,
    Merit,
    explain,
    find_reasons,
    is_explainable,
    telling,
)
from fairpath.advice.model.model import SHARED_HEAD, Model
from fairpath.core.arrays import Floats
from fairpath.core.reranking.lifts import PLACES

MOST_NEIGHBOURS = 5
_WORTH_TELLING = 0.2  # of the strongest effect either way; weaker ones are mostly noise


@dataclass(frozen=True)
class Fit:
    rank: int  # by fit alone, from 1; balancing may place it higher in a list
    towards: list[Because]  # things enjoyed that raise it
    away: list[Because]  # things disliked that lower it


def fit_ranks(adviser: Adviser, answers: Mapping[str, float]) -> dict[str, int]:
    """Every major's rank by fit alone, closest first."""
    model = adviser.model
    fits = model.fits(model.profile(adviser.check(answers)))[0]
    order = np.argsort(-fits, kind="stable").tolist()
    return {model.majors[position]: rank for rank, position in enumerate(order, start=1)}


def fit_of(adviser: Adviser, answers: Mapping[str, float], major: str) -> Fit:
    model, rank = adviser.model, fit_ranks(adviser, answers)[major]
    if not is_explainable(model):
        return Fit(rank, [], [])
    interests = adviser.check(answers)
    profiles = model.profile(interests)
    # Reasons set a major apart from the top three, so these come along, as they do for a card.
    majors = np.append(model.rank(profiles, PLACES).majors, [[model.majors.index(major)]], axis=1)

    def told(merit: Merit) -> list[Because]:
        found = find_reasons(model, interests, profiles, majors, merit)
        return [
            Because(model.items[at], adviser.texts[model.items[at]], float(answer), float(effect))
            for at, answer, effect in zip(
                found.items[0, -1], found.answers[0, -1], found.effects[0, -1], strict=True
            )
            if at >= 0
        ]

    def lowering(explanation: Explanation) -> Floats:
        disliked = explanation.answers < adviser.scale.middle
        return np.where(disliked[:, None, :], -explanation.parts, 0)

    towards, away = told(telling), told(lowering)
    least = _WORTH_TELLING * max((abs(reason.effect) for reason in towards + away), default=0)
    return Fit(
        rank,
        [reason for reason in towards if reason.effect >= least],
        [reason for reason in away if -reason.effect >= least],
    )


def neighbours(model: Model, major: str) -> list[str]:
    """The majors that the same interests point to, most alike first.

    A model that reads no interests has none.
    """
    weights = model.head_at(SHARED_HEAD).weights
    # Adding one vector to every major's weights changes no fit, so it must change no likeness.
    centred = weights - weights.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=0)
    directions = centred / np.where(lengths > 0, lengths, 1)
    own = model.majors.index(major)
    likeness = directions[:, own] @ directions
    order = np.argsort(-likeness, kind="stable").tolist()
    alike = [model.majors[other] for other in order if other != own and likeness[other] > 0]
    return alike[:MOST_NEIGHBOURS]


_LEAST_SHARE = 0.25  # of what the answer does for the major that it raises most


def really_pointing(
    adviser: Adviser, answers: Mapping[str, float], reasons: list[Because]
) -> list[Because]:
    """Enjoying metalwork raises Law a little, but engineering ten times as much."""
    if not reasons:
        return []
    model, interests = adviser.model, adviser.check(answers)
    every_major = np.arange(len(model.majors))[None, :]
    explanation = next(explain(model, interests, model.profile(interests), every_major))
    items, effects = explanation.items[0].tolist(), explanation.parts[0]

    def points(reason: Because) -> bool:
        on_majors = effects[:, items.index(model.items.index(reason.item))]
        # Raising every major alike would change no fit.
        usual = on_majors.mean()
        return bool(reason.effect - usual >= _LEAST_SHARE * (on_majors.max() - usual))

    return [reason for reason in reasons if points(reason)]
