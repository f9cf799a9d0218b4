"""The primary test's error rate, coverage and power over many simulated studies, and the
rate of false findings among a researcher's own questions."""

import numpy as np
import polars as pl

import fairpath
from fairpath.study.analysis.acceptance import adjusted_difference, t_test
from fairpath.study.analysis.questions import Variable, outcomes
from fairpath.study.analysis.statistics import CATEGORIES, MEANS, RANKS, SHARES
from fairpath.study.codes import RANDOMISED_GENDERS
from fairpath.study.power import Scenario
from fairpath.study.simulation import calibrated, draw_people, own_liking

STUDIES = 10_000
NULL_STUDIES = 1000


def trials(studies, people, effect, seed, **liking):
    """The real assignment and the simulator's ratings.

    Which majors are shown does not bear on the test.
    """
    rng, raters, results = np.random.default_rng(seed), calibrated(0.372, Scenario(effect)), []
    for _ in range(studies):
        drawn = draw_people(people, ["debiased", "aware"], "debiased", rng)
        treated = (drawn["arm"] == "debiased").to_numpy().astype(int)
        scores = raters.rate(
            treated, own_liking(drawn, rng, **liking), rng.standard_normal((people, 3))
        )
        randomised = drawn.with_columns(score=scores.mean(axis=1)).filter(
            pl.col("gender").is_in(RANDOMISED_GENDERS)
        )
        found = adjusted_difference(randomised, "debiased", "aware")
        single = pl.DataFrame(
            {"arm": drawn["arm"].gather(np.repeat(range(people), 3)), "score": scores.ravel()}
        )
        results.append(
            (
                found.p < 0.05,
                t_test(single, "score", "debiased", "aware").p < 0.05,
                found.low <= effect <= found.high,
            )
        )
    return dict(
        zip(
            ("rejected", "rejected_as_published", "covered"),
            np.mean(results, axis=0).tolist(),
            strict=True,
        )
    )


def ten_questions(people, rng):
    """Answers of every kind, skewed and sparse ones too, with a tenth missing.

    None knows the arm.
    """
    drawn = [
        (CATEGORIES, rng.choice(3, people)),
        (CATEGORIES, rng.choice(5, people, p=[0.6, 0.25, 0.1, 0.04, 0.01])),
        (SHARES, rng.random(people) < 0.5),
        (SHARES, rng.random(people) < 0.15),
        (MEANS, rng.poisson(3, people)),
        (MEANS, rng.lognormal(size=people)),
        (MEANS, rng.normal(size=people)),
        (RANKS, rng.binomial(2, 0.5, people)),
        (RANKS, rng.binomial(4, 0.8, people)),
        (RANKS, rng.binomial(6, 0.5, people)),
    ]
    return [
        Variable(f"q{at}", "", "", np.where(rng.random(people) < 0.1, np.nan, answers), method)
        for at, (method, answers) in enumerate(drawn)
    ]


def false_findings(studies, people, seed):
    """The share of studies with no effect that find one, with and without the correction."""
    rng, arms, results = np.random.default_rng(seed), ["aware", "debiased"], []
    for _ in range(studies):
        assigned = pl.Series(rng.permutation(arms * (people // 2)))
        tests = [
            entry.contrasts[0] for entry in outcomes(ten_questions(people, rng), assigned, arms)
        ]
        tests = [test for test in tests if test.p is not None]
        results.append((any(t.p_holm < 0.05 for t in tests), any(t.p < 0.05 for t in tests)))
    return dict(zip(("corrected", "uncorrected"), np.mean(results, axis=0).tolist(), strict=True))


if __name__ == "__main__":
    false = false_findings(NULL_STUDIES, 202, seed=0)
    print(
        f"No effect, 202 people, ten questions of their own: a false finding in "
        f"{false['corrected']:.1%} of studies ({false['uncorrected']:.1%} uncorrected)"
    )
    null = trials(STUDIES, 202, 0, seed=0)
    print(
        f"No effect, 202 people: primary rejects {null['rejected']:.1%}, the paper's test "
        f"{null['rejected_as_published']:.1%}"
    )
    plan = fairpath.power()
    # `study power` counts the randomised, and takes no credit for what the strata explain.
    planted = trials(STUDIES, round(plan.people / 0.975), Scenario().effect, seed=1, openness=0)
    print(
        f"The paper's effect, {plan.people} randomised: coverage {planted['covered']:.1%}, power "
        f"{planted['rejected']:.1%} (planned {plan.power:.1%})"
    )
