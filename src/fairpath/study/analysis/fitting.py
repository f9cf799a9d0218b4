"""What the tests share: their result, design matrices, and giving up with a reason.

Matrices are built here and not from formulas, so that no label is ever parsed as code.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from fairpath.core.arrays import Floats

LEVEL = 0.05
FEWEST_COMPARED = 5  # in each arm
TOO_FEW = f"it takes at least {FEWEST_COMPARED} people in each arm"
_NARROWEST_INTERVAL = 1e-9
_SMALLEST_EIGENVALUE = 1e-10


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
