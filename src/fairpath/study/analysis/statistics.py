"""The statistical tests: their result, clustered errors, and a comparison for each kind of answer."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.stats import chi2, fisher_exact, mannwhitneyu, random_table, t, ttest_ind
from statsmodels.stats.nonparametric import rank_compare_2indep
from statsmodels.stats.proportion import confint_proportions_2indep

from fairpath.core.arrays import Floats

LEVEL = 0.05
FEWEST_COMPARED = 5  # in each arm
TOO_FEW = f"it takes at least {FEWEST_COMPARED} people in each arm"
_NARROWEST_INTERVAL = 1e-9
_SMALLEST_EIGENVALUE = 1e-10
_FEWEST_DEGREES = 4  # below this the approximation loses its level (Tipton, 2015)
_LEAST_EXPECTED = 5  # Cochran's rule, for the chi-squared approximation
_PERMUTATIONS = 9999
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Effect:
    """An estimate with its 95% interval. A test of several terms has only a p.

    Attributes:
        estimate: The difference, coefficient or odds ratio.
        low: The interval's lower end.
        high: The interval's upper end.
        p: The two-sided p-value.
        p_holm: That p-value after Holm's correction, for a test that is one of a family.
        n: How many people it rests on, or ratings for the paper's t-test of acceptance.
        reason: Why figures are None, where they could not be estimated.
    """

    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_holm: float | None = None
    n: int = 0
    reason: str | None = None


@dataclass(frozen=True)
class Contrast(Effect):
    """An outcome in `arm` against that in `reference`, with the fields of an `Effect`.

    Attributes:
        arm: The arm that is compared.
        reference: The arm that it is compared with.
        effect_size: Hedges' g, for acceptance.
    """

    arm: str | None = None
    reference: str | None = None
    effect_size: float | None = None


class NotEstimable(Exception):
    pass


def need(holds: Any, reason: str) -> None:
    if not holds:
        raise NotEstimable(reason)


def attempt(test: Callable[[], Effect], fallback: float | None = None) -> Effect:
    """`fallback` is an estimate that stands even when no interval can be had."""
    try:
        with warnings.catch_warnings():
            # The checks here and in each test say the same in plainer words.
            warnings.simplefilter("ignore")
            found = test()
        figures = [
            value for value in (found.estimate, found.low, found.high, found.p) if value is not None
        ]
        need(np.isfinite(figures).all(), "the data are too few or too regular for a standard error")
    except NotEstimable as error:
        return Effect(fallback, reason=str(error))
    except np.linalg.LinAlgError:
        return Effect(fallback, reason="the model's equations have no single solution")
    return found


def coefficient(fit: Any, column: int, people: int) -> Effect:
    low, high = fit.conf_int()[column]
    need(
        not high - low < _NARROWEST_INTERVAL,
        "the model fits the answers exactly, which leaves no standard error",
    )
    return Effect(
        float(fit.params[column]), float(low), float(high), float(fit.pvalues[column]), n=people
    )


def dummies(values: pl.Series) -> list[Floats]:
    """A column for each level but the first. Missing is a level."""
    return [
        values.eq_missing(level).cast(pl.Float64).to_numpy() for level in values.unique().sort()[1:]
    ]


def design(terms: Sequence[Floats], controls: Sequence[Floats]) -> Floats:
    """The terms first, then a constant, then the controls that add anything."""
    kept: Floats = np.ones((len(terms[0]), 1))
    for control in controls:
        wider = np.column_stack([kept, control])
        kept = wider if _is_full_rank(wider) else kept
    matrix = np.column_stack([*terms, kept])
    need(_is_full_rank(matrix), "it does not vary apart from the controls")
    return matrix


def holm[Tested: Effect](effects: Sequence[Tested]) -> list[Tested]:
    tested = [effect.p for effect in effects if effect.p is not None]
    # statsmodels gives the same, but collects the garbage on every call, which is slow.
    order = np.argsort(tested)
    stepped = np.maximum.accumulate(np.sort(tested) * np.arange(len(tested), 0, -1)).clip(max=1)
    adjusted = iter(stepped[np.argsort(order)].tolist())
    return [
        effect if effect.p is None else replace(effect, p_holm=next(adjusted)) for effect in effects
    ]


def _is_full_rank(matrix: Floats) -> bool:
    gram = matrix.T @ matrix
    scale = np.sqrt(np.diag(gram)).clip(min=1e-12)
    return bool(np.linalg.eigvalsh(gram / np.outer(scale, scale))[0] > _SMALLEST_EIGENVALUE)


def clustered_coefficient(matrix: Floats, scores: Floats, person: NDArray[np.int64]) -> Effect:
    """The first column's, with Bell and McCaffrey's (2002) CR2 error and degrees of freedom.

    `person` numbers each row's person from 0. Plain clustered errors are too small when a few
    people decide the coefficient.
    """
    basis, triangle = np.linalg.qr(matrix)
    weights = basis @ np.linalg.inv(triangle)[0]
    residuals = scores - basis @ (basis.T @ scores)
    adjusted = _adjusted_for_leverage(weights, basis, person)
    degrees = _degrees_of_freedom(adjusted, basis, person)
    need(degrees >= _FEWEST_DEGREES, "too few people differ on it to compare")
    error = float(np.linalg.norm(np.bincount(person, adjusted * residuals)))
    need(error > _ROUNDING, "the model fits the answers exactly, which leaves no standard error")
    estimate = float(weights @ scores)
    reach = float(t.isf(LEVEL / 2, degrees)) * error
    p = float(2 * t.sf(abs(estimate) / error, degrees))
    return Effect(estimate, estimate - reach, estimate + reach, p, n=int(person.max()) + 1)


def _adjusted_for_leverage(weights: Floats, basis: Floats, person: NDArray[np.int64]) -> Floats:
    """Each person's weights times (I − H)^(−1/2), where H is their block of the hat matrix."""
    adjusted = np.empty_like(weights)
    in_order = np.argsort(person, kind="stable")
    sizes = np.bincount(person)[person[in_order]]
    for size in np.unique(sizes):
        rows = in_order[sizes == size].reshape(-1, size)
        directions, singular, _ = np.linalg.svd(basis[rows], full_matrices=False)
        left = 1 - singular**2
        stretch = np.where(left > _ROUNDING, left.clip(min=_ROUNDING) ** -0.5, 0)
        along = np.einsum("prd,pr->pd", directions, weights[rows])
        adjusted[rows] = weights[rows] + np.einsum("prd,pd->pr", directions, (stretch - 1) * along)
    return adjusted


def _degrees_of_freedom(adjusted: Floats, basis: Floats, person: NDArray[np.int64]) -> float:
    """Satterthwaite's, from traces, so that no matrix of people by people is formed."""
    own = np.bincount(person, adjusted**2)
    shared = np.column_stack([np.bincount(person, adjusted * column) for column in basis.T])
    fitted = (shared**2).sum(axis=1)
    trace_of_square = own @ own - 2 * own @ fitted + ((shared.T @ shared) ** 2).sum()
    return float((own - fitted).sum() ** 2 / trace_of_square)


@dataclass(frozen=True)
class Method:
    name: str
    estimates: str
    test: Callable[[Floats, Floats], Effect]

    def compare(self, first: Floats, second: Floats) -> Effect:
        def checked() -> Effect:
            need(min(len(first), len(second)) >= FEWEST_COMPARED, TOO_FEW)
            need(np.ptp(np.concatenate([first, second])) > 0, "everyone gave the same answer")
            return self.test(first, second)

        return attempt(checked)


def _means(first: Floats, second: Floats) -> Effect:
    need(np.ptp(first) + np.ptp(second) > 0, "the answers do not vary within either arm")
    found = ttest_ind(first, second, equal_var=False)
    low, high = found.confidence_interval()
    difference = float(first.mean() - second.mean())
    people = len(first) + len(second)
    return Effect(difference, float(low), float(high), float(found.pvalue), n=people)


def _ranks(first: Floats, second: Floats) -> Effect:
    """Cliff's delta, P(higher) − P(lower), with Brunner and Munzel's (2000) interval."""
    found = mannwhitneyu(first, second)
    delta = float(2 * found.statistic / (len(first) * len(second)) - 1)
    people = len(first) + len(second)
    if abs(delta) == 1:  # arms that do not overlap give no standard error
        return Effect(delta, p=float(found.pvalue), n=people)
    chance_higher = np.array(rank_compare_2indep(first, second).conf_int())
    low, high = (2 * chance_higher - 1).clip(-1, 1).tolist()
    return Effect(delta, low, high, float(found.pvalue), n=people)


def _shares(first: Floats, second: Floats) -> Effect:
    """For answers of 0 or 1, with Newcombe's (1998) interval."""
    low, high = confint_proportions_2indep(
        first.sum(), len(first), second.sum(), len(second), method="newcomb"
    )
    p = float(fisher_exact(_counts(first, second)).pvalue)
    difference = float(first.mean() - second.mean())
    return Effect(difference, float(low), float(high), p, n=len(first) + len(second))


def _categories(first: Floats, second: Floats) -> Effect:
    """Pearson's statistic. For a sparse table, p comes from tables with the same margins."""
    counts = _counts(first, second)
    by_arm, by_answer, people = counts.sum(axis=1), counts.sum(axis=0), int(counts.sum())
    expected = np.outer(by_arm, by_answer) / people

    def pearson(tables: Floats) -> Floats:
        return np.sum((tables - expected) ** 2 / expected, axis=(-2, -1))

    observed = pearson(counts)
    if expected.min() >= _LEAST_EXPECTED:
        p = chi2.sf(observed, len(by_answer) - 1)
    else:
        shuffled = random_table(by_arm, by_answer, seed=0).rvs(_PERMUTATIONS)
        as_extreme = np.sum(pearson(shuffled) >= observed - _ROUNDING)
        p = (1 + as_extreme) / (1 + _PERMUTATIONS)
    return Effect(float(np.sqrt(observed / people)), p=float(p), n=people)


def _counts(first: Floats, second: Floats) -> Floats:
    answers = np.union1d(first, second)
    return np.array([(arm[:, None] == answers).sum(axis=0) for arm in (first, second)])


MEANS = Method("Welch's t-test", "difference in means", _means)
RANKS = Method("Mann–Whitney test", "Cliff's delta", _ranks)
SHARES = Method("Fisher's exact test", "difference in shares", _shares)
CATEGORIES = Method("Chi-squared test", "Cramér's V", _categories)


def reliability(items: Floats) -> float | None:
    """Cronbach's (1951) alpha of people by items. None where their totals cannot or do not vary."""
    people, count = items.shape
    if people < FEWEST_COMPARED or not np.ptp(items.sum(axis=1)):
        return None
    unshared = items.var(axis=0).sum() / items.sum(axis=1).var()
    return float(count / (count - 1) * (1 - unshared))
