"""What to tell a person about each major in their list: its role, and the interests behind it.

A major's logit splits exactly over the person's answers and marks. Reasons are chosen from those
parts.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from fairpath.advice.model.model import Model, Profiles, Ranking
from fairpath.advice.model.subjects import CURIOUS, LOVE, NAMED, STRONG, Subjects
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.completing_encoder import CompletingEncoder, alike
from fairpath.core.gaps import SHOWN
from fairpath.core.head import Head
from fairpath.core.interests import Interests, Likes, Ratings
from fairpath.core.linear_encoders import LikesEncoder, RatingsEncoder
from fairpath.core.threads import blocks
from fairpath.translatable import gettext_noop as _

MOST_REASONS = 3
_WORTH_TELLING = 0.3  # of the effect of the major's strongest reason
_TIE = 1e-5  # effects this close are equal, so that rounding chooses no reason
_MANY_ANSWERS = 10
_FAINT = 0.1  # on a logit; such an effect is mostly noise
_BLOCK_CELLS = 200_000  # parts worked out at a time
_BLOCK_LIKERS = 32

Role = Literal["closest", "close", "lifted"]
ROLES: tuple[Role, ...] = get_args(Role)
WHY: dict[Role, str] = {
    "closest": _("This is the closest fit to your answers."),
    "close": _("This is one of your next closest fits."),
    "lifted": _("This fits you too, and we moved it up to widen your list."),
}
Mark = Literal["love", "curious"]
MARKS: dict[float, Mark] = {LOVE: "love", CURIOUS: "curious"}
NO_REASON = _("No one thing that you enjoy points here. It comes from your answers as a whole.")
SAYS_LITTLE = (
    "These answers are all, or nearly all, the same, so they say little about what would fit."
)


@dataclass(frozen=True, eq=False)
class Explanation:
    """For some people and k majors each. The parts and `Model.base_logits` add up to the logit."""

    people: Ints  # (people,) positions among those explained
    items: Ints  # (people, answers) positions in `interest_names`; the padding has parts of 0
    answers: Floats  # (people, answers) the ratings and marks given; 1 for a like
    # (people, answers) a mark, a like, or a rating above the scale's middle and the usual answer
    enjoyed: Mask
    parts: Floats  # (people, k, answers)
    links: Ints | None = None  # (people, k, answers) in a model with subjects


@dataclass(frozen=True, eq=False)
class Reasons:
    """Each array is (people, k, MOST_REASONS), best first."""

    items: Ints  # positions in `interest_names`; -1 where there is no further reason
    answers: Floats
    effects: Floats  # on the major's logit


# How much each answer deserves to be told, (people, k, answers); only what is above 0 is told.
type Merit = Callable[[Explanation], Floats]


def interest_names(model: Model) -> tuple[str, ...]:
    """All that can be a reason: the items, then the topics."""
    return model.items + (model.subjects.topics if model.subjects else ())


def interest_texts(model: Model) -> tuple[str, ...]:
    """The same, in the words that a person knows them by."""
    return (*model.instrument.wording.values(), *topic_texts(model))


def topic_texts(model: Model) -> tuple[str, ...]:
    """Subjects by their labels, and majors by the college's names for them."""
    if not model.subjects:
        return ()
    own, sources = model.catalogue.own_names, model.subjects.sources
    return (*model.subjects.labels, *([own.get(one, one) for one in sources] if own else sources))


def roles(ranking: Ranking) -> Ints:
    """Positions in ROLES.

    A major is lifted if it stands above the closest fit, or if fit alone would have put it
    neither among the balanced places nor this high.
    """
    fit_ranks = ranking.fit_ranks
    ranks = np.arange(1, fit_ranks.shape[1] + 1)
    found = np.full(fit_ranks.shape, ROLES.index("close"))
    found[fit_ranks == 1] = ROLES.index("closest")
    above_closest = np.cumsum(fit_ranks == 1, axis=1) == 0
    found[above_closest | (fit_ranks > np.maximum(ranks, ranking.places))] = ROLES.index("lifted")
    return found


def best_reasons(explanation: Explanation) -> Floats:
    """Of the things enjoyed, those that are linked to the major, or else that set it apart."""
    if explanation.links is None:
        return _distinctive(explanation)
    links = explanation.links * explanation.enjoyed[:, None, :]
    # A weak link is told only for want of a strong one.
    needed = links.max(axis=2, keepdims=True).clip(1, STRONG)
    # Subjects say more than the major's own name does, so they come first.
    order = np.where(links == NAMED, 1, links)
    return np.where(links >= needed, order + np.tanh(explanation.parts) / 2, 0)


def _distinctive(explanation: Explanation) -> Floats:
    """The answer that raised a major most, then those that raised it more than the top three."""
    effects = explanation.parts * explanation.enjoyed[:, None, :]
    usual = effects[:, :SHOWN].mean(axis=1, keepdims=True)
    strongest = effects.max(axis=2, keepdims=True)
    sets_apart = (effects > usual + _TIE) & (effects >= _WORTH_TELLING * strongest - _TIE)
    return np.where(sets_apart | (effects >= strongest - _TIE), effects, 0)


def find_reasons(
    model: Model,
    interests: Interests,
    profiles: Profiles,
    majors: Ints,
    merit: Merit = best_reasons,
) -> Reasons:
    """`majors` holds each person's list.

    Give the whole top 3, so that no reason depends on the list's length.
    """
    shape = (*majors.shape, MOST_REASONS)
    found = Reasons(np.full(shape, -1), np.zeros(shape), np.zeros(shape))
    for explanation in explain(model, interests, profiles, majors):
        merits, people = merit(explanation), explanation.people
        if model.support and model.terms[0].lifts_unsupported:
            # The strongest reason for an unsupported major may be no reason.
            merits = np.where(np.abs(explanation.parts) < _FAINT, 0, merits)
        rows, places = np.arange(len(people))[:, None], np.arange(majors.shape[1])
        for slot in range(MOST_REASONS):
            best = (merits >= merits.max(axis=2, keepdims=True) - _TIE).argmax(axis=2)
            found.items[people, :, slot] = np.where(
                merits[rows, places, best] > _TIE, explanation.items[rows, best], -1
            )
            found.answers[people, :, slot] = explanation.answers[rows, best]
            found.effects[people, :, slot] = explanation.parts[rows, places, best]
            merits[rows, places, best] = 0
    return found


def say_little(ratings: Ratings, marks: Ints | None = None) -> Mask:
    """Who marked nothing, and gave the same answer throughout.

    One yes among noes says something; one odd rating among many does not.
    """
    values, answered = ratings.values, ratings.per_person()
    lowest, highest = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    commonest = np.maximum(
        (values == lowest[:, None]).sum(axis=1), (values == highest[:, None]).sum(axis=1)
    )
    has_degrees = ratings.scale[1] - ratings.scale[0] > 1
    odd_ones_allowed = np.where(has_degrees & (answered > _MANY_ANSWERS), 1, 0)
    flat = answered - commonest <= odd_ones_allowed
    return flat if marks is None else flat & ~marks.any(axis=1)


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
            own = interests.take(people), profiles.take(people).marks, sources[people]
            found = _explain_ratings(model, head, *own)
        else:
            found = _explain_likes(model, head, interests.take(people), sources[people])
        for explanation in found:
            yield replace(explanation, people=people[explanation.people])


def _explain_ratings(
    model: Model, head: Head, ratings: Ratings, marks: Ints | None, sources: Ints
) -> Iterator[Explanation]:
    encoder, subjects = model.encoder, model.subjects
    counted = model.counted(ratings, marks)
    assert isinstance(encoder, RatingsEncoder | CompletingEncoder) and isinstance(counted, Ratings)
    weighed, enjoyed = encoder.weigh(counted), model.enjoyed(counted)
    block = max(_BLOCK_CELLS // (sources.shape[1] * len(ratings.items)), 1)
    for asked, basis, sharing in _bases(encoder, counted):
        effects = head.weights.T @ basis[asked].T  # (sources, asked) of one unit of each answer
        for piece in blocks(len(sharing), block):
            rows = sharing[piece]
            cells = np.ix_(rows, asked)
            explanation = Explanation(
                people=rows,
                items=np.broadcast_to(asked, (len(rows), len(asked))),
                answers=ratings.values[cells],
                enjoyed=enjoyed[cells],
                parts=effects[sources[rows]] * weighed[cells][:, None, :],
                links=subjects.item_links[asked].T[sources[rows]] if subjects else None,
            )
            if subjects and marks is not None:
                explanation = _with_marks(explanation, subjects, marks[rows], sources[rows])
            yield explanation


def _bases(
    encoder: RatingsEncoder | CompletingEncoder, ratings: Ratings
) -> Iterator[tuple[Ints, Floats, Ints]]:
    """Some items, what each answer adds to the vector, and the people for whom that holds."""
    if isinstance(encoder, RatingsEncoder):
        yield np.arange(len(ratings.items)), encoder.basis, np.arange(len(ratings))
    else:
        for answered, people in alike(ratings):
            yield np.flatnonzero(answered), encoder.basis(answered), people


def _with_marks(rated: Explanation, subjects: Subjects, marks: Ints, sources: Ints) -> Explanation:
    assert rated.links is not None
    most = int(np.count_nonzero(marks, axis=1).max())
    topics = np.argsort(-marks, axis=1, kind="stable")[:, :most]  # (people, most)
    given = np.take_along_axis(marks, topics, axis=1)
    cells = topics[:, None, :], sources[:, :, None]
    return replace(
        rated,
        items=np.hstack([rated.items, len(subjects.item_subjects) + topics]),
        answers=np.hstack([rated.answers, given]),
        enjoyed=np.hstack([rated.enjoyed, given > 0]),
        parts=np.dstack([rated.parts, subjects.topic_head.weights[cells] * given[:, None, :]]),
        links=np.dstack([rated.links, subjects.topic_links[cells]]),
    )


def _explain_likes(model: Model, head: Head, likes: Likes, sources: Ints) -> Iterator[Explanation]:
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
            weights[sources[rows]] @ encoder.basis[items].transpose(0, 2, 1) * weighed[:, None, :]
        )
        yield Explanation(rows, items, liked.astype(float), liked, parts)
