"""Synthetic participants, who go through the real assignment and the real recommender.

Never a replication.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit, ndtr, ndtri

from fairpath.advice.model.model import Model
from fairpath.advice.starter.activities import NAME, THEMES
from fairpath.advice.starter.facts import facts_about
from fairpath.core.arrays import Floats, Ints, Texts
from fairpath.core.groups import Grouping
from fairpath.core.interests import Interests, Likes, Ratings
from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.study.assignment import deal, group_for, stratum_of
from fairpath.study.codes import CHOICES, RANDOMISED_GENDERS, RATINGS_COLUMNS, RECOMMENDATIONS
from fairpath.study.folder import DEFAULT_STUDY, STUDY_FILE, read_design
from fairpath.study.options import PAPER_EFFECT, SimulateOptions
from fairpath.study.power import Scenario


@dataclass(frozen=True)
class _PublishedMeans:
    aware: float
    debiased: float


# Shares from Wang et al. (2021). It reports only the top two answers on beliefs; the split of the
# rest is ours.
_SHARES: dict[str, dict[str | int, float]] = {
    "gender": {"female": 0.48, "male": 0.495, "non-binary": 0.02, "undisclosed": 0.005},
    "standing": {
        "freshman": 0.144,
        "sophomore": 0.168,
        "junior": 0.233,
        "senior": 0.198,
        "graduate": 0.257,
    },
    "open": {"yes": 0.183, "no": 0.817},
    "stereotype": {5: 0.5, 4: 0.3, 3: 0.145, 2: 0.04, 1: 0.015},
    "disparity_personal": {1: 0.48, 2: 0.3, 3: 0.2, 4: 0.02},
}
_USABILITY = {
    "use_again": _PublishedMeans(aware=3.47, debiased=3.20),
    "recommend_to_others": _PublishedMeans(aware=3.52, debiased=3.27),
}
_AGREEMENT_STEPS = 4  # from 1 to 5
_ATTITUDE_WEIGHT = 0.1  # makes one person's two usability answers alike
_MOST_PAPER_EFFECTS = 3
_TYPICAL_AGE = {"freshman": 18, "sophomore": 19, "junior": 20, "senior": 21, "graduate": 24}
_OPENNESS = 0.35  # its correlation with a person's own liking
_PGC_LIKING = {
    0.0: -0.36,
    0.5: 0.0,
    1.0: 0.06,
}  # gives about the paper's gaps between 0.23, 0.342 and 0.364
_THEME_MEANS = {"R": 2.1, "I": 3.0, "A": 3.0, "S": 3.4, "E": 2.6, "C": 2.4}
_WOMEN_MINUS_MEN = {"R": -0.6, "S": 0.4}


def draw_people(
    count: int, arms: Sequence[str], fallback: str, rng: np.random.Generator
) -> pl.DataFrame:
    people = pl.DataFrame(
        {
            name: rng.choice(list(shares), count, p=list(shares.values()))
            for name, shares in _SHARES.items()
        }
    )
    blocks, chance, assigned = (
        defaultdict[str, list[str]](list),
        Random(int(rng.integers(2**32))),
        [],
    )
    for gender, is_open in people.select("gender", "open").iter_rows():
        arm = fallback
        if stratum := stratum_of(gender, is_open):
            arm, blocks[stratum] = deal(blocks[stratum], arms, chance)
        assigned.append(arm)
    return people.with_columns(arm=pl.Series(assigned))


def own_liking(
    people: pl.DataFrame, rng: np.random.Generator, openness: float = _OPENNESS
) -> Floats:
    """Standard normal, and higher for those open to suggestions."""
    is_open, share = (people["open"] == "yes").to_numpy(), _SHARES["open"]["yes"]
    # Openness is the top slice of a normal trait, so that the sum stays exactly normal.
    trait = -ndtri(
        np.where(
            is_open, rng.uniform(1e-12, share, len(people)), rng.uniform(share, 1, len(people))
        )
    )
    return openness * trait + np.sqrt(1 - openness**2) * rng.standard_normal(len(people))


@takes(SimulateOptions)
def simulate_study(options: SimulateOptions) -> pl.DataFrame:
    """A synthetic ratings table, for the default study's arms or those of the study in a folder.

    Arms with an aware model accept at `baseline`, and the others at that plus `effect`.
    """
    study_file = DEFAULT_STUDY if options.study is None else Path(options.study, STUDY_FILE)
    design = read_design(study_file, options.pinned)
    scenario = Scenario(options.effect, options.sd, options.correlation)
    raters = calibrated(options.baseline, scenario)
    rng = np.random.default_rng(options.seed)
    count = options.people
    people = draw_people(count, list(design.models), design.protocol.fallback_arm, rng)
    gender, arm = people["gender"].to_numpy(), people["arm"].to_numpy()
    is_binary = np.isin(gender, RANDOMISED_GENDERS)
    treated = np.isin(
        arm, [name for name, model in design.models.items() if not model.group_heads]
    ).astype(int)

    majors = _recommended(design.models, gender, arm, rng)
    perceived = _perceived(majors, rng)
    pgc = np.where(is_binary[:, None] & (perceived != "unsure"), perceived == gender[:, None], 0.5)
    conformity = np.vectorize(_PGC_LIKING.get)(pgc)
    # The stated effect is the whole difference between arms, PGC's part included.
    for name in np.unique(arm):
        conformity[arm == name] -= conformity[arm == name].mean()
    particular = (conformity + rng.standard_normal(majors.shape)) / np.sqrt(1 + conformity.var())
    scores = raters.rate(treated, own_liking(people, rng), particular)

    usability = _usability(treated, scenario.effect, rng)
    people = people.with_columns(
        participant=pl.format("synthetic-{}", pl.int_range(1, count + 1)),
        age=pl.col("standing").replace_strict(_TYPICAL_AGE) + rng.geometric(0.55, count) - 1,
        disparity_personal=pl.when(pl.Series(is_binary)).then("disparity_personal"),
        **{name: pl.Series(answers) for name, answers in usability.items()},
    )
    return (
        people[np.repeat(np.arange(count), RECOMMENDATIONS)]
        .with_columns(
            rank=np.tile(np.arange(1, RECOMMENDATIONS + 1), count),
            major=majors.ravel().astype(str),
            accept=np.array(["no", "unsure", "yes"])[(2 * scores).astype(int).ravel()],
            perceived=perceived.ravel(),
        )
        .select(*RATINGS_COLUMNS, synthetic=pl.lit("yes"))
    )


def _usability(treated: Ints, effect: float, rng: np.random.Generator) -> dict[str, Ints]:
    """Answers from 1 to 5, whose gap between arms grows with the effect on acceptance."""
    attitude = rng.standard_normal(len(treated))
    paper_effects = np.clip(effect / PAPER_EFFECT, -_MOST_PAPER_EFFECTS, _MOST_PAPER_EFFECTS)
    answers = {}
    for name, published in _USABILITY.items():
        mean = published.aware + treated * paper_effects * (published.debiased - published.aware)
        chance = (mean - 1) / _AGREEMENT_STEPS + _ATTITUDE_WEIGHT * attitude
        answers[name] = 1 + rng.binomial(_AGREEMENT_STEPS, np.clip(chance, 0, 1))
    return answers


def _recommended(
    models: Mapping[str, Model], gender: Texts, arm: Texts, rng: np.random.Generator
) -> Texts:
    interests = _interests(next(iter(models.values())), gender, rng)
    genders = CHOICES["gender"]
    codes: Ints = (gender[:, None] == np.array(genders)).argmax(axis=1)
    majors = np.empty((len(arm), RECOMMENDATIONS), dtype=object)
    for name, model in models.items():
        if len(people := np.flatnonzero(arm == name)):
            grouping = Grouping(
                (), tuple((group_for(model, one) or "",) for one in genders), codes[people]
            )
            ranking = model.rank(model.profile(interests.take(people), grouping), RECOMMENDATIONS)
            majors[people] = np.array(model.majors, dtype=object)[ranking.majors]
    return majors


def _interests(model: Model, gender: Texts, rng: np.random.Generator) -> Interests:
    shape = len(gender), len(model.items)
    if model.scale is None:
        return Likes(model.items, sparse.csr_array(rng.random(shape) < 0.3, dtype=np.float32))
    answers = np.rint(rng.uniform(model.scale.low, model.scale.high, shape))
    if model.instrument.name == NAME:
        lean = ((gender == "female").astype(float) - (gender == "male")) / 2
        themes = {
            letter: rng.normal(_THEME_MEANS[letter], 0.8, len(gender))
            + lean * _WOMEN_MINUS_MEN.get(letter, 0)
            for letter in THEMES
        }
        answers = np.rint(
            np.column_stack([themes[item[0]] for item in model.items]) + rng.normal(0, 0.9, shape)
        )
    asked = np.isin(np.arange(shape[1]), model.forms[0].items)
    ends = model.scale.low, model.scale.high
    return Ratings(model.items, np.where(asked, answers.clip(*ends), np.nan), ends)


def _perceived(majors: Texts, rng: np.random.Generator) -> Texts:
    """Three in ten are unsure.

    The rest lean towards the gender that the major's published share favours.
    """
    women = {
        major: (facts and facts.share_women) or 0.5
        for major in set(majors.ravel())
        for facts in [facts_about(major)]
    }
    sees_women = rng.random(majors.shape) < expit(10 * (np.vectorize(women.get)(majors) - 0.5))
    return np.where(
        rng.random(majors.shape) < 0.3, "unsure", np.where(sees_women, "female", "male")
    )


@dataclass(frozen=True, eq=False)
class Raters:
    """A rating is a normal liking, part the person's own and part the major's, cut into no, unsure
    and yes."""

    cuts: Floats  # (2 arms, 2 cuts); the reference arm first
    personal: float  # the share of the liking's variance that is the person's own

    def rate(self, treated: Ints, own: Floats, particular: Floats) -> Floats:
        """Scores of 0, 0.5 or 1 from standard normal `own` (people,) and `particular` (people,
        ratings)."""
        liking = np.sqrt(self.personal) * own[:, None] + np.sqrt(1 - self.personal) * particular
        return (liking[:, :, None] > self.cuts[treated][:, None, :]).mean(axis=2)


@cache
def calibrated(baseline: float, scenario: Scenario) -> Raters:
    means = np.array([baseline, baseline + scenario.effect])
    # With scores of 0, 0.5 and 1, the variance is mean × (1 − mean) less a quarter of the share of
    # 0.5s.
    unsure = 4 * (np.mean(means * (1 - means)) - scenario.sd**2)
    at_least = means[:, None] + [unsure / 2, -unsure / 2]
    if unsure < 0 or not ((at_least > 0) & (at_least < 1)).all():
        raise InputError(
            f"No yes, unsure and no answers have means of {means[0]:g} and {means[1]:g} "
            "with an SD of "
            f"{scenario.sd:g}. Change --sd."
        )
    cuts = -ndtri(at_least)
    nodes, weights = np.polynomial.hermite_e.hermegauss(150)

    def correlation(personal: float) -> float:
        expected = ndtr(
            (np.sqrt(personal) * nodes - cuts[:, :, None]) / np.sqrt(1 - personal)
        ).mean(axis=1)
        return float(
            np.mean((expected - means[:, None]) ** 2 @ weights) / weights.sum() / scenario.sd**2
        )

    if correlation(0.99) < scenario.correlation:
        raise InputError(
            f"The simulation reaches a --correlation of {correlation(0.99):.2f} at most."
        )
    return Raters(
        cuts,
        brentq(lambda personal: correlation(personal) - scenario.correlation, 0, 0.99)
        if scenario.correlation > 1e-9
        else 0.0,
    )
