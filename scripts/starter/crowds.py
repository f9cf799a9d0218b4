"""Each gender's answers and marks in summary, so that the shipped model can be rebalanced without
anyone's row.

A crowd is correlated normal variables, one for each activity and then one for each subject, cut
into answers and marks.
"""

import numpy as np
import polars as pl
from links import ABOUT, ITEM_SUBJECTS, LINKS, MAJORS
from people import GENDERS, answers_of
from scipy.optimize import brentq
from scipy.stats import norm

from fairpath.advice.starter.outlook import outlook_of
from fairpath.advice.starter.subjects import SUBJECTS
from fairpath.core.population import Crowd, Population

_STEPS = np.arange(1, 5) + 0.5  # between the answers 1 to 5
_NEVER = 9  # a cut that nobody passes
_TRIAL_PEOPLE = 100_000
_DECIMALS = 3
_COUPLING = 0.6  # the correlation of a subject with its own activities; assumed
_CUT_RATINGS_KEEP = 0.93  # of a difference in a normal variable, once it is cut into five steps
_LEAST_VARIANCE = 0.15  # in any direction, for estimated correlations to be possible together
SURVEYED = {
    at: ABOUT[name]["survey"] for at, name in enumerate(SUBJECTS) if "survey" in ABOUT[name]
}
_RATED = np.unique(ITEM_SUBJECTS)
_BELONGS = ITEM_SUBJECTS[:, None] == _RATED  # (items, rated subjects)
# How many subjects people mark, and how many of those they love; assumed.
_TYPING, _TICKING = (4, 2.5), (11, 6)


def summarise(people):
    """Half answer like the visitors, and half like graduates, whose genders differ in other ways.

    Half mark only the survey's subjects, as its people did. The others type a few of all the
    subjects, or tick many.
    """
    known = people.visitors.filter(pl.col("gender").is_in(GENDERS))
    women = (known["gender"] == "female").mean()
    among_subjects, crowds = _subject_correlation(people.young), []
    for gender, share in zip(GENDERS, (women, 1 - women), strict=True):
        tables = people.visitors, people.raters
        sources = [answers_of(table.filter(gender=gender)) for table in tables]
        observed = np.corrcoef(np.vstack([answers - answers.mean(axis=0) for answers in sources]).T)
        for answers, habit in zip(sources, (_TYPING, _TICKING), strict=True):
            cuts = _cuts(answers, _STEPS)
            correlation = _coupled(_hidden_correlation(observed, cuts), among_subjects)
            for marking in (_as_surveyed(people.young, gender), _marking(people, gender, habit)):
                every_cut = np.vstack(
                    [cuts, np.pad(marking, [(0, 0), (0, 2)], constant_values=_NEVER)]
                )
                crowds.append(Crowd(gender, share / 4, _rounded(correlation), _rounded(every_cut)))
    return Population("gender", tuple(crowds))


def _rounded(values):
    return values.round(_DECIMALS).astype(np.float32)


def _cuts(answers, steps):
    return norm.ppf((answers[:, :, None] < steps).mean(axis=0).clip(1e-4, 1 - 1e-4))


def _hidden_correlation(observed, cuts):
    """Cutting into five steps weakens correlations, so strengthen them by what a trial loses."""
    trial = Crowd("", 1, observed, cuts).draw(_TRIAL_PEOPLE, np.random.default_rng(0))
    hidden = 2 * observed - np.corrcoef(trial.T)
    return (hidden + hidden.T) / 2


def _surveyed(young):
    return young.select(pl.col(list(SURVEYED.values())).fill_null(strategy="mean")).to_numpy()


def _as_surveyed(young, gender):
    """A rating of 4 is curious, and 5 is love.

    The genders share their cuts but for one shift a subject, which comes from whole ratings. Each
    gender's own rates, from a few hundred people, would carry twice the noise into the offsets.
    """
    women, men = (_surveyed(young.filter(gender=each)) for each in GENDERS)
    spread = np.sqrt((women.var(axis=0) + men.var(axis=0)) / 2)
    lean = (women.mean(axis=0) - men.mean(axis=0)) / spread / _CUT_RATINGS_KEEP
    shared = (_cuts(women, _STEPS[2:]) + _cuts(men, _STEPS[2:])) / 2
    cuts = np.full((len(SUBJECTS), 2), float(_NEVER))
    cuts[list(SURVEYED)] = shared - lean[:, None] * (0.5 if gender == "female" else -0.5)
    return cuts


def _marking(people, gender, habit):
    """Cuts for every subject, at which people mark and love as many as `habit` says."""
    liking, lean = _liking(people)
    own = liking + lean * (0.5 if gender == "female" else -0.5)
    shifts = [brentq(lambda x, n=count: norm.cdf(own - x).sum() - n, -9, 9) for count in habit]
    return np.array(shifts) - own[:, None]


def _liking(people):
    """On the normal scale: how much each subject is liked, and how much more by women.

    From the survey, or else from the subject's activities. The rest are liked as usual, and lean as
    the share of women in their majors predicts.
    """
    by_gender = np.full((len(GENDERS), len(SUBJECTS)), np.nan)
    for liked, gender in zip(by_gender, GENDERS, strict=True):
        enjoyed = -_cuts(answers_of(people.visitors.filter(gender=gender)), _STEPS[2:3])[:, 0]
        liked[_RATED] = enjoyed @ _BELONGS / _BELONGS.sum(axis=0)
        liked[list(SURVEYED)] = -_as_surveyed(people.young, gender)[list(SURVEYED), 0]
    liking, lean = by_gender.mean(axis=0), by_gender[0] - by_gender[1]

    degrees = [outlook_of(major).degrees for major in MAJORS]
    weights = LINKS**2 * np.sqrt([one.total if one.share_women else 0 for one in degrees])
    women = norm.ppf(weights @ [one.share_women or 0 for one in degrees] / weights.sum(axis=1))
    known = ~np.isnan(lean)
    predicted = np.polyval(np.polyfit(women[known], lean[known], 1), women)
    return np.where(known, liking, np.nanmedian(liking)), np.where(known, lean, predicted)


def _subject_correlation(young):
    """Within a gender. Outside the survey, it is predicted from how alike two subjects' links are."""
    each = [_surveyed(young.filter(gender=gender)) for gender in GENDERS]
    observed = np.corrcoef(np.vstack([ratings - ratings.mean(axis=0) for ratings in each]).T)
    likeness, surveyed = np.corrcoef(LINKS), np.ix_(list(SURVEYED), list(SURVEYED))
    pairs = np.triu_indices(len(SURVEYED), 1)
    correlation = np.polyval(np.polyfit(likeness[surveyed][pairs], observed[pairs], 1), likeness)
    correlation[surveyed] = observed
    np.fill_diagonal(correlation, 1)
    variances, axes = np.linalg.eigh(correlation)
    possible = axes * variances.clip(_LEAST_VARIANCE) @ axes.T
    return possible / np.sqrt(np.outer(possible.diagonal(), possible.diagonal()))


def _coupled(among_items, among_subjects):
    """One correlation matrix with these two blocks, in which subjects go with their activities."""
    whitened = _BELONGS @ _power(_BELONGS.T @ among_items @ _BELONGS, -0.5)
    across = _COUPLING * among_items @ whitened @ _power(among_subjects, 0.5)[_RATED]
    return np.block([[among_items, across], [across.T, among_subjects]])


def _power(symmetric, exponent):
    values, axes = np.linalg.eigh(symmetric)
    return axes * values**exponent @ axes.T
