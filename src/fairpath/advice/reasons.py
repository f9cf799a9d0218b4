"""What to tell a person about each major in their list: its role, and the answers behind it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from fairpath.advice.explanation import Explanation, explain
from fairpath.advice.model.model import Model, Profiles
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.interests import Interests, Ratings
from fairpath.core.reranking.lifts import PLACES
from fairpath.translatable import gettext_noop as _

MOST_REASONS = 3
_WORTH_TELLING = 0.3  # of the effect of the major's strongest reason
_MANY_ANSWERS = 10
_FAINT = 0.1  # on a logit; such an effect is mostly noise

Role = Literal["closest", "close", "lifted"]
ROLES: tuple[Role, ...] = get_args(Role)
WHY: dict[Role, str] = {
    "closest": _("This is the closest fit to your answers."),
    "close": _("This is one of your next closest fits."),
    "lifted": _("This fits you too, and we moved it up to widen your list."),
}
NO_REASON = _("No one thing that you enjoy points here. It comes from your answers as a whole.")
SAYS_LITTLE = (
    "These answers are all, or nearly all, the same, so they say little about what would fit."
)

# How much each answer deserves to be told, (people, k, answers); only what is above 0 is told.
type Merit = Callable[[Explanation], Floats]


@dataclass(frozen=True, eq=False)
class Reasons:
    """Each array is (people, k, MOST_REASONS), best first."""

    items: Ints  # positions in the model's items; -1 where there is no further reason
    answers: Floats
    effects: Floats  # on the major's logit


def roles(fit_ranks: Ints) -> Ints:
    """Positions in ROLES.

    A major is lifted if it stands above the closest fit, or if fit alone would have put it
    neither in the top 3 nor this high.
    """
    ranks = np.arange(1, fit_ranks.shape[1] + 1)
    found = np.full(fit_ranks.shape, ROLES.index("close"))
    found[fit_ranks == 1] = ROLES.index("closest")
    above_closest = np.cumsum(fit_ranks == 1, axis=1) == 0
    found[above_closest | (fit_ranks > np.maximum(ranks, PLACES))] = ROLES.index("lifted")
    return found


def telling(explanation: Explanation) -> Floats:
    """Of the things enjoyed: the one that raised a major most, then those that set it apart from
    the top three.
    """
    effects = explanation.parts * explanation.enjoyed[:, None, :]
    usual = effects[:, :PLACES].mean(axis=1, keepdims=True)
    strongest = effects.max(axis=2, keepdims=True)
    sets_apart = (effects > usual) & (effects >= _WORTH_TELLING * strongest)
    return np.where(sets_apart | (effects == strongest), effects, 0)


def find_reasons(
    model: Model, interests: Interests, profiles: Profiles, majors: Ints, merit: Merit = telling
) -> Reasons:
    """`majors` holds each person's list.

    Give the whole top 3, so that no reason depends on the list's length.
    """
    shape = (*majors.shape, MOST_REASONS)
    found = Reasons(np.full(shape, -1), np.zeros(shape), np.zeros(shape))
    for explanation in explain(model, interests, profiles, majors):
        merits, people = merit(explanation), explanation.people
        if model.support_yields:  # the strongest reason for an unsupported major may be no reason
            merits = np.where(np.abs(explanation.parts) < _FAINT, 0, merits)
        rows, places = np.arange(len(people))[:, None], np.arange(majors.shape[1])
        for slot in range(MOST_REASONS):
            best = merits.argmax(axis=2)
            found.items[people, :, slot] = np.where(
                merits[rows, places, best] > 0, explanation.items[rows, best], -1
            )
            found.answers[people, :, slot] = explanation.answers[rows, best]
            found.effects[people, :, slot] = explanation.parts[rows, places, best]
            merits[rows, places, best] = 0
    return found


def say_little(ratings: Ratings) -> Mask:
    """Who gave the same answer throughout.

    One yes among noes is telling; one odd rating among many is not.
    """
    values, answered = ratings.values, ratings.per_person()
    lowest, highest = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    commonest = np.maximum(
        (values == lowest[:, None]).sum(axis=1), (values == highest[:, None]).sum(axis=1)
    )
    has_degrees = ratings.scale[1] - ratings.scale[0] > 1
    odd_ones_allowed = np.where(has_degrees & (answered > _MANY_ANSWERS), 1, 0)
    return answered - commonest <= odd_ones_allowed
