"""Multinomial logistic regression that chooses its own regularisation."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairpath.core.arrays import Floats, Ints
from fairpath.core.coarse import coarse_shares, coarsen
from fairpath.core.lbfgs import minimise
from fairpath.core.threads import blocks, side_by_side

_BLOCK_CELLS = 400_000  # a block of logits this large stays in the processor's cache
# Stop when a pass removes less than this share of the loss. A stated penalty asks for that
# problem's exact answer; an estimated one is itself uncertain, and the last digits would double the
# time for nothing.
_EXACT, _CLOSE = 1e-7, 1e-4
_NOISE_FITTED = 4e-4
_ROUNDING = 0.5  # the stored weights' step, in sampling errors; a whole one starts to cost accuracy


@dataclass(frozen=True, eq=False)
class Head:
    weights: Floats  # (dimensions, classes)
    intercepts: Floats  # (classes,)

    def logits(self, vectors: Floats) -> Floats:
        return vectors @ self.weights + self.intercepts

    def for_classes(self, kept: Ints) -> Head:
        return Head(self.weights[:, kept], self.intercepts[kept])


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def fit_head(vectors: Floats, labels: Ints, classes: int, *, l2: float | None = None) -> Head:
    """Minimise mean log loss plus `l2 / 2` times the squared weights; without `l2`, estimate the
    penalty from the data.

    An estimated head is rounded, so that it does not give away any one person.
    A class that nobody holds keeps zero weights and the share of half a person.
    """
    held, labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
    weights = np.zeros((vectors.shape[1], classes))
    intercepts = np.full(classes, np.log(0.5 / len(labels)))
    intercepts[held] = np.log(coarse_shares(counts))

    mean = vectors.mean(axis=0, dtype=np.float64)
    centred = vectors - mean
    variance, axes = np.linalg.eigh(centred.T @ centred / len(labels))
    varies = variance > max(1e-9 * variance.max(initial=0), 1e-20)
    if len(held) > 1 and varies.any():
        variance, whitening = variance[varies], axes[:, varies] / np.sqrt(variance[varies])
        whitened = centred @ whitening
        prior, start = _estimate_prior(whitened, labels, counts, variance)
        if l2 is not None:
            prior = variance / (l2 * len(labels))
        # With many weights to a person, the last of the loss is won only by fitting noise.
        close = max(_CLOSE, _NOISE_FITTED * start.size / len(labels))
        solved = _solve(whitened, labels, counts, prior, start, close if l2 is None else _EXACT)
        weights[:, held] = whitening @ solved[:-1]
        if l2 is None:
            weights[:, held] = coarsen(
                weights[:, held], _ROUNDING * _sampling_errors(centred, prior, counts)
            )
        intercepts[held] = solved[-1] - mean @ weights[:, held]
        if l2 is None:
            intercepts[held] = coarsen(intercepts[held], _ROUNDING / np.sqrt(counts))
    return Head(weights, intercepts)


def _sampling_errors(centred: Floats, prior: Floats, counts: Ints) -> Floats:
    """Roughly how far each weight would move in another cohort, (dimensions, classes).

    A tight prior holds it still.
    """
    whitened_errors = np.sqrt(counts) / (counts + 1 / prior[:, None])
    spreads = centred.std(axis=0)
    return np.sqrt((whitened_errors**2).mean(axis=0)) / np.where(spreads > 0, spreads, 1)[:, None]


def _estimate_prior(
    whitened: Floats, labels: Ints, counts: Ints, variance: Floats
) -> tuple[Floats, Floats]:
    """Empirical Bayes: the prior variance of the weights along each axis, and the weights that it
    suggests.

    Linear discriminant analysis estimates each weight with a known sampling noise. The prior is
    size × variance^power, for the size and power under which those estimates are likeliest, so no
    person has to be held out for tuning.
    """
    people, classes = len(labels), len(counts)
    membership = sparse.csr_array((1 / counts[labels], (labels, np.arange(people))))
    means = (membership @ whitened).T
    between = means**2 @ counts / people
    within = np.clip((1 - between) * people / max(people - classes, 1), 0.05, 1)[:, None]
    estimates = means / within

    # Classes of one size share their noise, which makes the search cheap however many there are.
    sizes, size_of, repeats = np.unique(counts, return_inverse=True, return_counts=True)
    noise = (1 / sizes - 1 / people) / within
    squares = estimates**2 @ np.eye(len(sizes))[size_of]
    signal = (1 - sizes / people) ** 2 + (counts**2).sum() / people**2 - (sizes / people) ** 2

    def surprise(prior: Floats) -> float:
        spread = prior[:, None] * signal + noise
        return float((repeats * np.log(spread) + squares / spread).sum())

    relative = variance / variance.max()
    prior = min(
        (
            size * relative**power
            for size in np.geomspace(1e-4, 30, 25)
            for power in (0, 0.5, 1, 1.5)
        ),
        key=surprise,
    )
    return prior, estimates * prior[:, None] / (prior[:, None] + noise[:, size_of])


def _solve(
    whitened: Floats, labels: Ints, counts: Ints, prior: Floats, start: Floats, tolerance: float
) -> Floats:
    """L-BFGS on weights scaled by their curvature.

    The last row of the result holds the intercepts.
    """
    people = len(labels)
    features = np.column_stack([whitened, np.ones(people)]).astype(np.float32)
    shares = counts / people
    penalty = np.append(1 / (prior * people), 0)[:, None]
    scale = 1 / np.sqrt(shares + penalty)
    observed = (
        sparse.csr_array((np.ones(people), (labels, np.arange(people)))) @ features
    ).T / people
    pieces = blocks(people, max(_BLOCK_CELLS // len(counts), 64))

    def loss_and_gradient(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled * scale
        narrow = weights.astype(np.float32)

        def expected(rows: slice) -> tuple[float, Floats]:
            odds = features[rows] @ narrow
            peak = odds.max(axis=1, keepdims=True)
            odds -= peak
            np.exp(np.maximum(odds, -50, out=odds), out=odds)  # subnormal numbers are very slow
            total = odds.sum(axis=1, keepdims=True)
            normaliser = (np.log(total) + peak).sum(dtype=np.float64)
            return float(normaliser), (features[rows] / total).T @ odds

        normaliser, moments = 0.0, np.zeros_like(narrow)
        for block_normaliser, block_moments in side_by_side(expected, pieces):
            normaliser += block_normaliser
            moments += block_moments
        loss = normaliser / people + float((weights * (penalty * weights / 2 - observed)).sum())
        return loss, (moments / people - observed + penalty * weights) * scale

    first = np.vstack([start, np.log(shares) - (start**2).sum(axis=0) / 2])
    return minimise(loss_and_gradient, first / scale, tolerance) * scale
