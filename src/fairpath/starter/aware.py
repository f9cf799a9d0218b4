"""The starter as a gender-aware system would have it, for a study's comparison arm."""

from dataclasses import replace

import numpy as np

from fairpath.model.head import Head
from fairpath.model.model import GroupHead, Model
from fairpath.starter.facts import facts_about

_MOST_LOPSIDED = 0.95  # the survey's extreme shares rest on few people


def tilted_by_gender(starter: Model) -> Model:
    """Multiply each major's fit by P(gender | major), from its published share of women, and rank by fit.

    That is Bayes' rule if gender and interests are independent within a major. A major without a published share gets
    the average one. People of neither gender keep the balanced list.
    """
    published = np.array(
        [facts.share_women if (facts := facts_about(major)) else None for major in starter.majors], float
    )
    known = ~np.isnan(published)
    average = np.average(published[known], weights=starter.shares[known])
    women = np.where(known, published, average).clip(1 - _MOST_LOPSIDED, _MOST_LOPSIDED)
    heads = tuple(
        GroupHead((gender,), Head(starter.head.weights, starter.head.intercepts + np.log(share)))
        for gender, share in (("female", women), ("male", 1 - women))
    )
    return replace(starter, method="aware", group_heads=heads)
