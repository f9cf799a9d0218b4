"""The starter's two heads.

The activities' is a logit from the six theme means, plus one from the activities that each major
favours. The subjects' is naive Bayes on the links.
"""

import numpy as np
import polars as pl
from links import ITEM_SUBJECTS, LINKS, MAJORS, onet_interests, read
from people import THEME_COLUMNS, answers_of
from scipy.special import logsumexp

from fairpath.advice.starter.activities import ACTIVITIES, THEMES
from fairpath.core.head import Head, fit_head

LABELS = read("activities.toml")
TAKEN = tuple(major for major in MAJORS if major in LABELS)  # by enough of the test takers
_IS_TAKEN = np.isin(MAJORS, TAKEN)
_USUAL_RANGE = 0.02, 0.98  # of the known majors' weights; predicted ones stay within it
_OFFSET_TRUSTED = 0.5  # it rests on a few hundred visitors
# (items, themes)
THEME_MEANS = np.array([[item[0] == letter for letter in THEMES] for item in ACTIVITIES]) / 8


def shares_of(graduates):
    """Of each of MAJORS among the test takers; 0 for those outside TAKEN."""
    counts = dict(graduates["major"].value_counts().iter_rows())
    held = np.array([counts[major] if major in TAKEN else 0 for major in MAJORS])
    return held / held.sum()


def subject_head(shares, recipe):
    """The log likelihood of the subjects that a person loves."""
    weights = recipe.weights(LINKS, LINKS)
    weights -= (weights @ shares)[:, None]
    return Head(weights, recipe.intercepts(weights, shares))


def activity_head(people, centres, covariance, recipe):
    """The log likelihood ratio of each major, as a head on answers less `centres`.

    With r the answers' residuals given the theme means, Σ their covariance and w a major's weights,
    the activities add r·w − w'Σw / 2: the log likelihood ratio of normal residuals whose mean in
    that major is Σw.
    """
    sampled, on_themes = shares_of(people.graduates), _theme_head(people)
    theme_weights = THEME_MEANS @ on_themes.weights
    intercepts = on_themes.intercepts + centres @ theme_weights
    theme_weights -= recipe.level_discount * theme_weights.mean(axis=0)

    slopes = np.linalg.solve(THEME_MEANS.T @ covariance @ THEME_MEANS, THEME_MEANS.T @ covariance)
    to_residuals = np.eye(len(ACTIVITIES)) - THEME_MEANS @ slopes
    spread = to_residuals.T @ covariance @ to_residuals
    labels, beside = recipe.link_as_label * LINKS[ITEM_SUBJECTS], recipe.link_beside_label
    own = np.array([[LABELS[major].get(item, 0) for major in TAKEN] for item in ACTIVITIES])
    labels[:, _IS_TAKEN] = (1 - beside) * own + beside * LINKS[ITEM_SUBJECTS][:, _IS_TAKEN]
    favoured = recipe.label_weight * (labels - (labels @ sampled)[:, None])
    if recipe.label_doubt:
        offset = _OFFSET_TRUSTED * _sample_offset(people)
        residuals = (answers_of(people.raters) - offset - centres) @ to_residuals
        favoured = _corrected(favoured, people, residuals, spread, recipe.label_doubt)

    offsets = np.einsum("im,ij,jm->m", favoured, spread, favoured) / 2
    return Head(theme_weights + to_residuals @ favoured, intercepts - offsets)


def _theme_head(people):
    """Log likelihood ratios on the six theme means.

    A major that few test takers named takes each theme's weight from its occupations' O*NET
    interest in that theme and its links to the theme's activities, by a regression over the others.
    One regression on all six interests would extrapolate badly to the trades. Its intercept makes
    its ratio average 1.
    """
    graduates = people.graduates.filter(pl.col("major").is_in(TAKEN))
    themes = graduates.select(THEME_COLUMNS).to_numpy()
    codes = graduates["major"].replace_strict(TAKEN, range(len(TAKEN))).to_numpy()
    fitted, sampled = fit_head(themes, codes, len(TAKEN)), shares_of(graduates)[_IS_TAKEN]

    interests, linked = onet_interests(), (THEME_MEANS.T @ LINKS[ITEM_SUBJECTS]).T
    trust, weights = sampled**0.25, np.empty((len(THEMES), len(MAJORS)))
    for theme, known in enumerate(fitted.weights):
        relative = (scores[:, theme] - scores.mean(axis=1) for scores in (interests, linked))
        predictors = np.column_stack([*relative, np.ones(len(MAJORS))])
        slopes = np.linalg.lstsq(trust[:, None] * predictors[_IS_TAKEN], trust * known)[0]
        weights[theme] = (predictors @ slopes).clip(*np.quantile(known, _USUAL_RANGE))
    normalisers = logsumexp(fitted.logits(themes), axis=1, keepdims=True)
    intercepts = np.log(len(themes)) - logsumexp(themes @ weights - normalisers, axis=0)
    weights[:, _IS_TAKEN] = fitted.weights
    intercepts[_IS_TAKEN] = fitted.intercepts - np.log(sampled)
    return Head(weights, intercepts)


def _sample_offset(people):
    """How the raters differ from visitors with the same majors.

    That comes of the sampling, not of the majors.
    """
    counts = people.raters["major"].value_counts()
    peers = people.visitors.join(counts, on="major", maintain_order="left")
    weights = peers.select(pl.col("count") / pl.len().over("major")).to_series()
    return answers_of(people.raters).mean(axis=0) - np.average(
        answers_of(peers), axis=0, weights=weights
    )


def _corrected(favoured, people, residuals, spread, doubt):
    """Bayes' rule for the majors whose students' single answers are known, with the labels as the
    prior.

    Gender is held equal, so that a major does not learn to favour what its larger gender happens to
    like.
    """
    known = sorted(set(people.raters["major"]))
    holds = people.raters["major"].to_numpy()[:, None] == np.array(known)
    is_male = (people.raters["gender"] == "male").to_numpy() - (
        people.visitors["gender"] == "male"
    ).mean()
    means = np.linalg.lstsq(np.column_stack([holds, is_male]), residuals)[0]
    corrected = favoured.copy()
    for major, mean, holders in zip(known, means, holds.sum(axis=0), strict=False):
        column = MAJORS.index(major)
        noise = np.eye(len(spread)) / (holders * doubt**2)
        corrected[:, column] += np.linalg.solve(spread + noise, mean - spread @ favoured[:, column])
    return corrected
