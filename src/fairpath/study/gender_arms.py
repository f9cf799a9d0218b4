"""The starter with other uses of gender, for a study's comparison arms."""

from dataclasses import dataclass, fields, replace

import numpy as np

from fairpath.advice.model.forms import Form
from fairpath.advice.model.model import SHARED_HEAD, GroupHead, Model, Profiles, Ranking, encode
from fairpath.advice.starter.outlook import outlook_of
from fairpath.advice.training.calibration import balance_for
from fairpath.core.arrays import Floats
from fairpath.core.head import Head, softmax
from fairpath.core.interests import Ratings
from fairpath.core.reranking.lifts import PLACES, eligible
from fairpath.core.reranking.parity import Parity
from fairpath.core.reranking.shortlist import CANDIDATES
from fairpath.core.threads import repeatable

_STEERED = "steered"  # the method under which a `Steered` model is stored
_MOST_LOPSIDED = 0.95  # so that no major is all but closed to one gender
_DECIMALS = 4  # of a tilt, so that every machine stores the same model


@dataclass(frozen=True, eq=False)
class Steered(Model):
    """The fair rule's first place, candidates and order, with the two open places chosen by the
    group's head."""

    def rank(self, profiles: Profiles, k: int) -> Ranking:
        blind = replace(profiles, heads=np.full(len(profiles), SHARED_HEAD))
        shortlist, totals = self.shortlist(blind, max(k, CANDIDATES))
        tilted = np.take_along_axis(self.fits(profiles), shortlist.majors, axis=1)
        merits = eligible(shortlist, tilted, self.terms.fit_floor)
        merits[:, 0] = np.inf
        chosen = np.sort(np.argsort(-merits, axis=1, kind="stable")[:, :PLACES], axis=1)

        balanced_order = super().rank(blind, k).fit_ranks - 1
        has_head = profiles.heads[:, None] != SHARED_HEAD
        order = np.where(has_head, shortlist.continued(chosen, k), balanced_order)
        rows = np.arange(len(order))[:, None]
        return Ranking(
            shortlist.majors[rows, order], shortlist.fits[rows, order] / totals[:, None], order + 1
        )


def as_served(stored: Model) -> Model:
    """A stored arm, with the way of ranking that its method names."""
    if stored.method != _STEERED:
        return stored
    return Steered(**{field.name: getattr(stored, field.name) for field in fields(Model)})


def tilted_by_gender(starter: Model, strength: float = 1) -> Model:
    """The aware arm, to be stored and then ranked `as_served`.

    People of neither gender keep the balanced list.
    """
    women = published_share_of_women(starter)
    if (
        starter.population is None
    ):  # a starter of format 1 balances every place, so its counterpart tilts every place
        return replace(
            starter, method="aware", group_heads=_heads(starter, np.log(women), np.log(1 - women))
        )
    # Interests already carry gender. Only the part of a major's lean that they leave unexplained is
    # added.
    expected = _share_of_women_by_interests(starter)
    ratios = np.array([women / expected, (1 - women) / (1 - expected)])
    tilts = (strength * np.log(ratios)).round(_DECIMALS)
    return replace(starter, method=_STEERED, group_heads=_heads(starter, *tilts))


def by_fit_alone(starter: Model) -> Model:
    return replace(
        starter, method="unaware", forms=tuple(Form(form.items, None) for form in starter.forms)
    )


def starter_behind(arm: Model) -> Model:
    """The starter from which an arm was derived."""
    starter = replace(arm, method="fair", group_heads=())
    if isinstance(arm.forms[0].offsets, Parity):
        return replace(starter, method="parity")
    forms = (
        Form(form.items, form.offsets or balance_for(starter, form.items).offsets)
        for form in arm.forms
    )
    return replace(starter, forms=tuple(forms))


def published_share_of_women(starter: Model) -> Floats:
    """Of each major's degrees in 2024. One without a published share gets the average."""
    outlooks = map(outlook_of, starter.majors)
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
    assert starter.population and starter.scale
    scale = starter.scale
    with repeatable():
        steps, grouping = starter.population.draw()
        vectors = encode(
            starter.encoder, Ratings(starter.items, scale.low + steps, (scale.low, scale.high))
        )
        chances = softmax(starter.head.logits(vectors))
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
