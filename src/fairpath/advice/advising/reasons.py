"""Why a major fits: its logit, split exactly over a person's answers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from fairpath.advice.model.model import Model, Profiles
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.completing_encoder import CompletingEncoder, alike
from fairpath.core.head import Head
from fairpath.core.interests import Interests, Likes, Ratings
from fairpath.core.linear_encoders import LikesEncoder, RatingsEncoder
from fairpath.core.reranking.lifts import PLACES
from fairpath.core.threads import blocks
from fairpath.translatable import gettext_noop as _

_BLOCK_CELLS = 200_000  # parts worked out at a time
_BLOCK_LIKERS = 32


@dataclass(frozen=True, eq=False)
class Explanation:
    """For some people and k majors each: `base + parts.sum(axis=2)` is each major's logit."""

    people: Ints  # (people,) positions among those explained
    items: Ints  # (people, answers) positions in the model's items; the padding has parts of 0
    answers: Floats  # (people, answers) the ratings given; 1 for a like
    # (people, answers) a like, or a rating above both the scale's middle and the usual answer
    enjoyed: Mask
    parts: Floats  # (people, k, answers)
    base: Floats  # (people, k)


def is_explainable(model: Model) -> bool:
    """The NCF's vector is no sum over answers, and popularity uses none."""
    return isinstance(model.encoder, RatingsEncoder | CompletingEncoder | LikesEncoder)


def explain(
    model: Model, interests: Interests, profiles: Profiles, majors: Ints
) -> Iterator[Explanation]:
    """Explanations of the majors in each person's row of `majors`.

    Everyone is in one of them, in no set order. A major that draws on several sources is
    explained by the one that gave its fit.
    """
    sources = model.sources_behind(profiles, majors)
    for index in set(profiles.heads.tolist()):
        people, head = np.flatnonzero(profiles.heads == index), model.source_head_at(index)
        if isinstance(interests, Ratings):
            yield from _explain_ratings(
                model, head, interests.take(people), people, sources[people]
            )
        else:
            yield from _explain_likes(model, head, interests.take(people), people, sources[people])


def _explain_ratings(
    model: Model, head: Head, ratings: Ratings, people: Ints, majors: Ints
) -> Iterator[Explanation]:
    encoder = model.encoder
    assert isinstance(encoder, RatingsEncoder | CompletingEncoder) and model.scale
    weighed, every_item = encoder.weigh(ratings), np.arange(len(ratings.items))
    enjoyed = (ratings.values > model.scale.middle) & (weighed > 0)
    block = max(_BLOCK_CELLS // (majors.shape[1] * len(every_item)), 1)
    for basis, sharing in _bases(encoder, ratings):
        effects = head.weights.T @ basis.T  # (majors, items) of one unit of each answer
        for piece in blocks(len(sharing), block):
            rows = sharing[piece]
            parts = effects[majors[rows]] * weighed[rows, None, :]
            items = np.broadcast_to(every_item, (len(rows), len(every_item)))
            base = head.intercepts[majors[rows]]
            yield Explanation(people[rows], items, ratings.values[rows], enjoyed[rows], parts, base)


def _bases(
    encoder: RatingsEncoder | CompletingEncoder, ratings: Ratings
) -> Iterator[tuple[Floats, Ints]]:
    """What each answer adds to the vector, and the people for whom that holds."""
    if isinstance(encoder, RatingsEncoder):
        yield encoder.basis, np.arange(len(ratings))
    else:
        for answered, people in alike(ratings):
            yield encoder.basis(answered), people


def _explain_likes(
    model: Model, head: Head, likes: Likes, people: Ints, majors: Ints
) -> Iterator[Explanation]:
    encoder = model.encoder
    assert isinstance(encoder, LikesEncoder)
    matrix, counts = encoder.weigh(likes), likes.per_person()
    weights = head.weights.T.astype(encoder.basis.dtype)
    by_count = np.argsort(counts, kind="stable")  # so that a block needs little padding
    for piece in blocks(len(by_count), _BLOCK_LIKERS):
        rows = by_count[piece]
        places = np.arange(counts[rows].max())
        liked = places < counts[rows, None]
        cells = np.where(liked, matrix.indptr[rows, None] + places, 0)
        items, weighed = matrix.indices[cells], np.where(liked, matrix.data[cells], 0)
        parts = (
            weights[majors[rows]] @ encoder.basis[items].transpose(0, 2, 1) * weighed[:, None, :]
        )
        yield Explanation(
            people[rows], items, liked.astype(float), liked, parts, head.intercepts[majors[rows]]
        )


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
