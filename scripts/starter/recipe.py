"""From people to a starter model."""

from dataclasses import dataclass, replace

import numpy as np
from crowds import summarise
from people import answers_of
from scoring import MAJORS, fit_starter_head, shares_of
from short_form import ITEMS, asking_order

from fairpath.advice.model.forms import Form
from fairpath.advice.model.model import Model
from fairpath.advice.starter.activities import BY_NUMBER, SHORT_FORM
from fairpath.advice.starter.provenance import STARTER_PROVENANCE
from fairpath.advice.training.calibration import balance_for
from fairpath.core.completing_encoder import CompletingEncoder
from fairpath.core.reranking.lifts import Terms
from fairpath.tables.ratings import Scale


@dataclass(frozen=True)
class Recipe:
    label_weight: float = 0.2  # on the logit, for each point of a label and each step of an answer
    # the prior's standard deviation around a label's weight; 0 keeps the labels as written
    label_doubt: float = 0.06
    level_discount: float = (
        0.35  # of what answering high or low throughout says; it is mostly a habit
    )
    popularity: float = 0.45
    largest_share: float = (
        0.036  # a fifth of the test takers studied psychology, far more than of all students
    )
    fit_floor: float = 0.25
    least_support: float = 0.31
    headroom: float = 0.65


def unbalanced(people, recipe):
    """The model that ranks by fit alone."""
    centres = answers_of(people.visitors).mean(axis=0)
    covariance = np.cov(np.vstack([answers_of(people.visitors), answers_of(people.raters)]).T)
    head = fit_starter_head(people, centres, covariance, recipe)

    # The same likelihoods, under a prior in which no major is commoner than `largest_share`.
    sampled = shares_of(people.graduates)
    shares = sampled.clip(max=recipe.largest_share)
    shares /= shares.sum()
    head = replace(head, intercepts=head.intercepts + np.log(shares / sampled))

    order = asking_order(head.weights, shares, covariance)
    first_by_number = np.array([ITEMS.index(item) for item in BY_NUMBER[:SHORT_FORM]])
    return Model(
        method="unaware",
        majors=MAJORS,
        items=ITEMS,
        scale=Scale(1, 5),
        fewest_answers=SHORT_FORM // 2,
        encoder=CompletingEncoder(centres, covariance),
        directions=np.zeros((0, len(ITEMS))),
        head=head,
        shares=shares,
        popularity=recipe.popularity,
        forms=tuple(Form(items, None) for items in (order[:SHORT_FORM], first_by_number, order)),
        terms=Terms(recipe.fit_floor, recipe.least_support, recipe.headroom),
        provenance=STARTER_PROVENANCE,
    )


def build(people, recipe):
    model = replace(
        unbalanced(people, recipe),
        method="fair",
        group_columns=("gender",),
        population=summarise(people),
    )
    forms = tuple(Form(form.items, balance_for(model, form.items).offsets) for form in model.forms)
    return replace(model, forms=forms)
