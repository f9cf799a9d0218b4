"""Acceptance: between arms, with what goes with it, and under other choices of whom to count."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.stats import ttest_ind
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.regression.linear_model import OLS

from fairpath.core.arrays import Floats
from fairpath.study.analysis.data import Sample
from fairpath.study.analysis.questions import Variable
from fairpath.study.analysis.statistics import (
    FEWEST_COMPARED,
    TOO_FEW,
    Effect,
    attempt,
    clustered_coefficient,
    coefficient,
    design,
    dummies,
    need,
)
from fairpath.study.codes import RECOMMENDATIONS
from fairpath.study.plan import ACCEPTANCE

_IMPLAUSIBLE_LOG_ODDS = 10
BELIEFS = ("stereotype", "disparity_personal")
_CONTROLS = ("age", "gender", "standing")
_FEWEST_CLUSTERS = 10
Comparison = Callable[[pl.DataFrame], Effect]


def t_test(rows: pl.DataFrame, outcome: str, arm: str, reference: str) -> Effect:
    """Student's test, as published: every row counts as an independent observation."""
    first, second = _both(rows, outcome, arm, reference)

    def test() -> Effect:
        _need_both(first, second)
        if "participant" in rows:
            _need_both(
                *_both(rows.drop_nulls(outcome).unique("participant"), outcome, arm, reference)
            )
        need(first.var() + second.var() > 0, "the answers do not vary within either arm")
        found = ttest_ind(first, second)
        low, high = found.confidence_interval()
        difference = float(first.mean() - second.mean())
        return Effect(
            difference, float(low), float(high), float(found.pvalue), n=len(first) + len(second)
        )

    return attempt(test, _difference(first, second))


def adjusted_difference(people: pl.DataFrame, arm: str, reference: str) -> Effect:
    """Each person's mean acceptance on arm and stratum, by least squares with HC2 errors.

    Only the two arms' people take part, so that a comparison does not change when another arm is
    added.
    """
    first, second = _both(people, "score", arm, reference)

    def test() -> Effect:
        _need_both(first, second)
        matrix, scores = _by_arm_and_stratum(people, "score", arm, reference)
        return coefficient(OLS(scores, matrix).fit(cov_type="HC2", use_t=True), 0, len(scores))

    return attempt(test, _difference(first, second))


def standardised(
    people: pl.DataFrame, difference: Effect, arm: str, reference: str
) -> float | None:
    """Hedges' g: the difference in units of the pooled standard deviation of people's means."""
    if difference.p is None or difference.estimate is None:
        return None
    first, second = _both(people, "score", arm, reference)
    df = len(first) + len(second) - 2
    spread = np.sqrt((first.var() * len(first) + second.var() * len(second)) / df)
    return float(difference.estimate / spread * (1 - 3 / (4 * df - 1)))


def odds_ratio(people: pl.DataFrame, outcome: str, arm: str, reference: str) -> Effect:
    """Proportional odds of a higher answer, adjusted for the strata, with a t-test for
    few people.
    """

    def test() -> Effect:
        first, second = _both(people, outcome, arm, reference)
        _need_both(first, second)
        need(
            first.max() > second.min() and second.max() > first.min(),
            "the arms' answers do not overlap, so the model cannot converge",
        )
        matrix, answers = _by_arm_and_stratum(people, outcome, arm, reference)
        fit = OrderedModel(answers, np.delete(matrix, 1, axis=1), distr="logit").fit(
            method="bfgs", maxiter=300, disp=False, use_t=True
        )
        need(
            fit.mle_retvals["converged"] and fit.bse[0] < _IMPLAUSIBLE_LOG_ODDS,
            "the model did not converge",
        )
        found = coefficient(fit, 0, len(answers))
        estimate, low, high = np.exp(
            np.array([found.estimate, found.low, found.high], float)
        ).tolist()
        return replace(found, estimate=estimate, low=low, high=high)

    return attempt(test)


def comparable(people: pl.DataFrame, outcome: str, arm: str, reference: str) -> pl.DataFrame:
    """The two arms' people who share a stratum with someone in the other arm."""
    stratum = pl.concat_str(pl.col("gender", "open").fill_null("?"), separator="/")
    rows = people.filter(
        pl.col("arm").is_in([arm, reference]), pl.col(outcome).is_not_null()
    ).with_columns(stratum=stratum)
    # A stratum with one arm says nothing about the difference, and a person alone in one would
    # break the errors.
    return rows.filter(pl.col("arm").n_unique().over("stratum") == 2)


def _by_arm_and_stratum(
    people: pl.DataFrame, outcome: str, arm: str, reference: str
) -> tuple[Floats, Floats]:
    rows = comparable(people, outcome, arm, reference)
    treated, values = (rows["arm"] == arm).cast(pl.Float64).to_numpy(), rows[outcome].to_numpy()
    need(
        min(treated.sum(), (1 - treated).sum()) >= FEWEST_COMPARED,
        f"{TOO_FEW} who share a stratum with someone in the other",
    )
    need(np.ptp(values) > 0, "everyone gave the same answers")
    return design([treated], dummies(rows["stratum"])), values


def _both(rows: pl.DataFrame, outcome: str, arm: str, reference: str) -> tuple[Floats, Floats]:
    first, second = (
        rows[outcome].filter(rows["arm"] == name).drop_nulls().to_numpy()
        for name in (arm, reference)
    )
    return first, second


def _need_both(first: Floats, second: Floats) -> None:
    need(min(len(first), len(second)) >= FEWEST_COMPARED, TOO_FEW)


def _difference(first: Floats, second: Floats) -> float | None:
    return float(first.mean() - second.mean()) if len(first) and len(second) else None


@dataclass(frozen=True)
class Term:
    name: str
    columns: tuple[str, ...]  # one, or the two of an interaction
    title: str


TERMS = (
    Term("stereotype", ("stereotype",), "Belief: stereotypes (5 = most biased)"),
    Term("disparity_personal", ("disparity_personal",), "Belief: own career (5 = most biased)"),
    Term("pgc", ("pgc",), "Perceived gender conformity (PGC)"),
    Term("stereotype_x_pgc", ("stereotype", "pgc"), "Stereotypes × PGC"),
    Term("disparity_personal_x_pgc", ("disparity_personal", "pgc"), "Own career × PGC"),
    Term("gender", ("gender",), "Men, against women"),
    Term("age", ("age",), "Age, a year"),
    Term("standing", ("standing",), "Class standing (any difference)"),
    Term("open", ("open",), "Open to suggestions"),
)


def association(ratings: pl.DataFrame, term: Term, *, sound: bool) -> Effect:
    """The sound version counts people and not ratings, and scores a belief by its rank, which
    assumes no spacing."""

    def test() -> Effect:
        controls = [
            name for name in _CONTROLS if name not in term.columns and ratings[name].count()
        ]
        rows = ratings.drop_nulls(
            ["score", *term.columns, *(name for name in controls if name == "age")]
        )
        need(len(rows), f"nobody has answers for {' and '.join(term.columns)}")
        need(rows["score"].n_unique() > 1, "everyone gave the same answers")
        factors = [_columns(rows, name, sound) for name in term.columns]
        tested = factors[0]
        others = [column for name in controls for column in _columns(rows, name, sound)]
        if len(factors) == 2:
            tested, others = [factors[0][0] * factors[1][0]], [*factors[0], *factors[1], *others]
        elif term.name == "gender":
            tested, others = tested[:1], [*tested[1:], *others]
        need(tested, "it does not vary")
        matrix, people = design(tested, others), rows["participant"].n_unique()
        need(
            people >= max(_FEWEST_CLUSTERS, matrix.shape[1] + 2),
            "there are too few people for this many terms",
        )

        scores = rows["score"].to_numpy()
        if not sound:
            return _as_published(matrix, scores, len(tested), people)
        person = rows["participant"].rank("dense").to_numpy().astype(np.int64) - 1
        if len(tested) == 1:
            return clustered_coefficient(matrix, scores, person)
        return _any_difference(matrix, scores, len(tested), person)

    return attempt(test)


def _as_published(matrix: Floats, scores: Floats, tested: int, people: int) -> Effect:
    fit = OLS(scores, matrix).fit(use_t=False)  # a Gaussian GLM, with its z tests
    if tested == 1:
        return coefficient(fit, 0, people)
    found = fit.wald_test(np.eye(matrix.shape[1])[:tested], scalar=True)
    return Effect(p=float(found.pvalue), n=people)


def _any_difference(
    matrix: Floats, scores: Floats, tested: int, person: NDArray[np.int64]
) -> Effect:
    """An F-test on people's means, of the first columns, which are a person's own.

    A Wald test on clustered errors finds differences that are not there when a level has few
    people.
    """
    _, first_rows, rated = np.unique(person, return_index=True, return_counts=True)
    means = np.bincount(person, scores) / rated
    need(np.ptp(means) > 0, "everyone gave the same answers")
    fit = OLS(means, matrix[first_rows]).fit()
    return Effect(p=float(fit.f_test(np.eye(matrix.shape[1])[:tested]).pvalue), n=len(means))


def _columns(rows: pl.DataFrame, name: str, sound: bool) -> list[Floats]:
    values = rows[name]
    if name == "gender":
        levels = (
            values.eq_missing("male"),
            values.eq_missing("non-binary"),
            values.fill_null("undisclosed") == "undisclosed",
        )
        return [level.cast(pl.Float64).to_numpy() for level in levels]
    if name in ("standing", "open"):
        return dummies(values)
    if name in BELIEFS and sound:
        values = (values.rank() - 0.5) / len(values)
    return [values.to_numpy()]


@dataclass(frozen=True)
class Exclusion:
    """The primary comparison with other people counted.

    Attributes:
        who: Who is added or left out.
        people: How many they are.
        effect: The comparison that results.
        outcome: What is compared: "accept", or the plan's primary outcome.
    """

    who: str
    people: int
    effect: Effect
    outcome: str


def of_acceptance(sample: Sample, arm: str, reference: str) -> Iterator[Exclusion]:
    took_part = pl.col("arm").is_in([arm, reference]) & (pl.col("rated") > 0)
    return _exclusions(
        sample,
        ACCEPTANCE,
        sample.before_exclusions.people.filter(took_part),
        lambda people: adjusted_difference(people, arm, reference),
        # Those not randomised are all in one arm, so adjusting for gender would drop them again.
        lambda people: t_test(people, "score", arm, reference),
    )


def of_variable(
    sample: Sample, variable: Variable, arm: str, reference: str
) -> Iterator[Exclusion]:
    """`variable` has a value for every participant, excluded or not."""
    participants, method = sample.participants, variable.method
    if participants is None or method is None:
        return iter(())

    def compare(people: pl.DataFrame) -> Effect:
        first, second = (people.filter(arm=name)["value"].to_numpy() for name in (arm, reference))
        return method.compare(first, second)

    rated = sample.before_exclusions.people.select("participant", "rated", "use_again")
    answered = (
        pl.DataFrame(
            {
                "participant": participants.text("id"),
                "arm": participants.text("arm"),
                "randomised": participants.text("randomised").eq_missing("yes"),
                "attention_failed": participants.numbers("attention_failed"),
                "value": variable.values,
            }
        )
        .filter(pl.col("arm").is_in([arm, reference]), pl.col("value").is_not_nan())
        .join(rated, on="participant", how="left", maintain_order="left")
        .with_columns(pl.col("rated").fill_null(0))
    )
    return _exclusions(sample, variable.name, answered, compare, compare)


def _exclusions(
    sample: Sample,
    outcome: str,
    everyone: pl.DataFrame,
    compare: Comparison,
    compare_unadjusted: Comparison,
) -> Iterator[Exclusion]:
    people = everyone.remove(pl.col("participant").is_in(sample.excluded_ids))
    randomised = people.filter("randomised")

    def counting(who: str, counted: pl.DataFrame, test: Comparison = compare) -> Exclusion:
        return Exclusion(who, len(counted) - len(randomised), test(counted), outcome)

    first = "As planned" if sample.plan else "Everyone randomised (the primary result)"
    yield counting(first, randomised)
    if sample.excluded:
        yield counting("With those whom the plan excludes", everyone.filter("randomised"))
    yield counting("With those not randomised, unadjusted", people, compare_unadjusted)
    for who, excluded in {
        "Without failed attention checks": pl.col("attention_failed") > 0,
        f"Without those who rated fewer than {RECOMMENDATIONS}": pl.col("rated") < RECOMMENDATIONS,
        "Without those who skipped the last questions": pl.col("use_again").is_null(),
    }.items():
        yield counting(who, randomised.remove(excluded))
