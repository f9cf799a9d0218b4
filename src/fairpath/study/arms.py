"""The models behind a study's arms: the starter with each use of gender, as a study stores it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

import numpy as np

from fairpath.advice.advising.reasons import Explanation, Merit, best_reasons
from fairpath.advice.model.file import load_model, model_bytes, model_from_bytes
from fairpath.advice.model.formats import FormByLength
from fairpath.advice.model.forms import Form
from fairpath.advice.model.model import SHARED_HEAD, GroupHead, Model, Profiles, Ranking, encode
from fairpath.advice.starter import STARTER_MODEL
from fairpath.advice.starter.outlook import outlook_of
from fairpath.advice.training.balancing import balanced_on_population, draw_people
from fairpath.core.arrays import Floats, Ints
from fairpath.core.head import Head, softmax
from fairpath.core.reranking.lifts import Terms, eligible
from fairpath.core.reranking.parity import Parity
from fairpath.core.reranking.shortlist import Shortlist
from fairpath.core.threads import repeatable
from fairpath.study.codes import RECOMMENDATIONS
from fairpath.tables.ratings import YES_OR_NO

_STARTER = "starter"
_STEERED = "steered"  # the method under which a `Steered` model is stored
_MATCHED = "matched"  # and a `Matched` one
FIT_TOLERANCE = 0.02  # of the three best fits' sum
_MOST_LOPSIDED = 0.95  # so that no major is all but closed to one gender
_DECIMALS = 4  # of a tilt, so that every machine stores the same model


def arm_content(name: str, folder: Path, pinned: Mapping[str, bytes]) -> bytes:
    """`pinned` holds the built-in models that a study must keep, by name.

    A file is taken byte for byte: written anew in a later format, it would make a new version of
    the study.
    """
    if name not in BUILT_IN:
        load_model(folder / name)  # so that a fault is reported with the file's name
        return (folder / name).read_bytes()
    if name in pinned:
        return pinned[name]
    starter = _starter_content(pinned)
    return starter if name == _STARTER else model_bytes(_DERIVED[name](model_from_bytes(starter)))


def arm_model(content: bytes, level: str | None = None) -> Model:
    """At a level, or its default one, and with its shortest list."""
    return as_served(model_from_bytes(content).at_level(level).for_lists_of(RECOMMENDATIONS))


def merit_for(models: Iterable[Model]) -> Merit:
    """One way of picking reasons for all arms.

    Models of format 1 keep theirs, so that no treatment changes midway.
    """
    for model in models:
        if isinstance(model.forms[0], FormByLength):
            return partial(_raising_most, middle=(model.scale or YES_OR_NO).middle)
    return best_reasons


def _starter_content(pinned: Mapping[str, bytes]) -> bytes:
    if _STARTER in pinned:
        return pinned[_STARTER]
    for name in _DERIVED:
        if name in pinned:
            return model_bytes(starter_behind(model_from_bytes(pinned[name])))
    return STARTER_MODEL.read_bytes()


def _raising_most(explanation: Explanation, middle: float) -> Floats:
    """The answers that raised a major most, with those above the scale's middle first."""
    parts = explanation.parts.astype(np.float64)
    head_start = np.where(
        explanation.answers[:, None, :] > middle, parts.max(axis=2, keepdims=True), 0
    )
    return np.where(parts > 0, parts + head_start, 0)


@dataclass(frozen=True, eq=False)
class Steered(Model):
    """The fair rule's first place, candidates and order, with the two open places chosen by the
    group's head."""

    def rank(self, profiles: Profiles, k: int) -> Ranking:
        terms = self.terms[0]
        blind = replace(profiles, heads=np.full(len(profiles), SHARED_HEAD))
        shortlist, totals = self.shortlist(blind, terms, k)
        tilted = np.take_along_axis(self.fits(profiles), shortlist.majors, axis=1)
        merits = eligible(shortlist, tilted, terms)
        merits[:, : terms.keep] = np.inf
        chosen = np.sort(np.argsort(-merits, axis=1, kind="stable")[:, : terms.places], axis=1)

        balanced_order = super().rank(blind, k).fit_ranks - 1
        has_head = profiles.heads[:, None] != SHARED_HEAD
        order = np.where(has_head, shortlist.continued(chosen, k), balanced_order)
        return Ranking.of(shortlist, totals, order, terms.places)


@dataclass(frozen=True, eq=False)
class Matched(Model):
    """The list most typical of a person's gender, among those that fit as well as their balanced one.

    The balanced list is always a candidate, so nobody's fit differs from it by more than the
    tolerance. A group head's intercepts hold each major's share of that gender, and change no fit.
    """

    def source_head_at(self, index: int) -> Head:
        return super().source_head_at(SHARED_HEAD)

    def rank(self, profiles: Profiles, k: int) -> Ranking:
        terms = self.terms[0]
        blind = replace(profiles, heads=np.full(len(profiles), SHARED_HEAD))
        shortlist, totals = self.shortlist(blind, terms, k)
        chosen = super().rank(blind, terms.places).fit_ranks - 1
        for index, group in enumerate(self.group_heads):
            members = np.flatnonzero(profiles.heads == index)
            for batch in self.batches(len(members)) if len(members) else ():
                people = members[batch]
                own = shortlist.take(people)
                shares = group.head.intercepts[own.majors]
                chosen[people] = _most_typical(own, shares, chosen[people], terms)
        return Ranking.of(shortlist, totals, shortlist.continued(chosen, k), terms.places)


def _most_typical(shortlist: Shortlist, shares: Floats, balanced: Ints, terms: Terms) -> Ints:
    """Lists of three, as positions in the shortlist. The first place is the balanced list's."""
    rows, fits = np.arange(len(balanced))[:, None], shortlist.fits.astype(np.float64)
    allowed = eligible(shortlist, np.zeros(fits.shape), terms) > -np.inf
    allowed[rows, balanced] = True
    allowed[rows, balanced[:, :1]] = False
    second, third = np.triu_indices(allowed.shape[1], 1)  # every pair, the better fit first

    difference = fits[:, second] + fits[:, third] - fits[rows, balanced[:, 1:]].sum(1)[:, None]
    tolerance = FIT_TOLERANCE * fits[:, : terms.places].sum(axis=1, keepdims=True)
    matches = allowed[:, second] & allowed[:, third] & (np.abs(difference) <= tolerance)
    pair = np.where(matches, shares[:, second] + shares[:, third], -np.inf).argmax(axis=1)
    return np.column_stack([balanced[:, 0], second[pair], third[pair]])


def as_served(stored: Model) -> Model:
    """A stored arm, with the way of ranking that its method names."""
    if (ranker := {_STEERED: Steered, _MATCHED: Matched}.get(stored.method)) is None:
        return stored
    return ranker(**{field.name: getattr(stored, field.name) for field in fields(Model)})


def matched_by_gender(starter: Model) -> Model:
    """The arm that steers at the balanced arm's cost in fit, to be ranked `as_served`."""
    women = published_share_of_women(starter).round(_DECIMALS)
    heads = tuple(
        GroupHead((gender,), Head(starter.head.weights, shares))
        for gender, shares in (("female", women), ("male", 1 - women))
    )
    return replace(starter, method=_MATCHED, group_heads=heads)


def tilted_by_gender(starter: Model) -> Model:
    """The aware arm, to be stored and then ranked `as_served`.

    People of neither gender keep the balanced list.
    """
    starter = starter.at_level().for_lists_of(RECOMMENDATIONS)
    women = published_share_of_women(starter)
    if starter.population is None:
        # A starter of format 1 balances every place, so its counterpart tilts every place.
        return replace(
            starter, method="aware", group_heads=_heads(starter, np.log(women), np.log(1 - women))
        )
    # Interests already carry gender. Only the part of a major's lean that they leave unexplained is
    # added.
    expected = _share_of_women_by_interests(starter)
    ratios = np.array([women / expected, (1 - women) / (1 - expected)])
    tilts = np.log(ratios).round(_DECIMALS)
    return replace(starter, method=_STEERED, group_heads=_heads(starter, *tilts))


def by_fit_alone(starter: Model) -> Model:
    def unbalanced(forms: tuple[Form, ...]) -> tuple[Form, ...]:
        return tuple(replace(form, offsets=()) for form in forms)

    levels = tuple(replace(level, forms=unbalanced(level.forms)) for level in starter.levels)
    return replace(starter, method="unaware", forms=unbalanced(starter.forms), levels=levels)


def starter_behind(arm: Model) -> Model:
    """The starter from which an arm was derived."""
    starter = replace(arm, method="fair", group_heads=())
    if any(isinstance(offsets, Parity) for offsets in arm.forms[0].offsets):
        return replace(starter, method="parity")
    if all(form.offsets for form in arm.forms):
        return starter
    starter = starter.at_level().for_lists_of(RECOMMENDATIONS)
    return replace(starter, forms=balanced_on_population(starter, starter.forms))


def published_share_of_women(starter: Model) -> Floats:
    """Of each major's degrees in 2024. One without a published share gets the average."""
    outlooks = (outlook_of(major, starter.level) for major in starter.majors)
    published = np.array(
        [outlook.degrees.share_women if outlook else None for outlook in outlooks],
        float,
    )
    known = ~np.isnan(published)
    average = np.average(published[known], weights=starter.shares[known])
    return np.where(known, published, average).clip(1 - _MOST_LOPSIDED, _MOST_LOPSIDED)


def _share_of_women_by_interests(starter: Model) -> Floats:
    """Each major's share of women if people chose by interests alone, among as many women as
    earned the degrees."""
    drawn = draw_people(starter)
    [grouping] = drawn.groupings
    with repeatable():
        chances = softmax(starter.head.logits(encode(starter.encoder, drawn.interests)))
    of_women, of_men = (
        chances[grouping.codes == grouping.labels.index((gender,))].mean(axis=0)
        for gender in ("female", "male")
    )
    overall = np.average(published_share_of_women(starter), weights=starter.shares)
    return overall * of_women / (overall * of_women + (1 - overall) * of_men)


def _heads(starter: Model, for_women: Floats, for_men: Floats) -> tuple[GroupHead, ...]:
    return tuple(
        GroupHead((gender,), Head(starter.head.weights, starter.head.intercepts + tilt))
        for gender, tilt in (("female", for_women), ("male", for_men))
    )


_DERIVED = {
    "starter-matched": matched_by_gender,
    "starter-aware": tilted_by_gender,
    "starter-unaware": by_fit_alone,
}
BUILT_IN = (_STARTER, *_DERIVED)
