"""How often the 95% intervals of an audit's scores cover the truth, on synthetic people.

The first argument is the number of simulations for each setting.
"""

import sys
from collections import defaultdict
from statistics import NormalDist

import numpy as np

from fairpath.core import scores as maths
from fairpath.core.intervals import paired_difference, proportion


def cells(scores, positive, weight):
    return maths.Scored(scores, positive, weight, weight**2)


def trial(rng, weight, area):
    """Each interval, with the value that it should cover."""
    people = len(weight)
    positive = rng.random(people) < 0.4
    shift = 2**0.5 * NormalDist().inv_cdf(area)
    yield "AUC", maths.auc(cells(rng.normal(shift * positive), positive, weight)), area

    member = rng.random(people) < 0.5
    risk = rng.beta(2 + member, 3 - member)
    scored = cells(risk, rng.random(people) < 0.1 + 0.7 * risk + 0.05 * member, weight)
    bands = maths.band_scores(risk, weight)
    yield "calibration gap", maths.SameScore(scored, member, bands).difference(), 0.05

    band = cells(risk, rng.random(people) < 0.3, weight)
    yield "rate in a band", proportion(band.mean(band.positive), band.size), 0.3

    changes = rng.choice([-1.0, 0.0, 1.0], people, p=[0.05, 0.85, 0.1])
    yield "two models", paired_difference(changes, weight, weight**2), 0.05

    errors = rng.normal(2, 5, people)
    mean = np.average(errors, weights=weight)
    spread = weight**2 @ (errors - mean) ** 2
    yield "mean error", maths.mean(mean, spread, weight.sum(), band.size), 2


def coverage(people, area, *, weighted, simulations):
    rng, covered = np.random.default_rng(0), defaultdict(list)
    for _ in range(simulations):
        weight = rng.uniform(0.3, 3, people) if weighted else np.ones(people)
        for name, found, truth in trial(rng, weight, area):
            covered[name].append(found.low <= truth <= found.high)
    return {name: np.mean(hits) for name, hits in covered.items()}


if __name__ == "__main__":
    simulations = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    for people, area in [(100, 0.7), (300, 0.9), (1_000, 0.7)]:
        for weighted in (False, True):
            found = coverage(people, area, weighted=weighted, simulations=simulations)
            shares = ", ".join(f"{name} {share:.1%}" for name, share in found.items())
            print(f"{people:,} people, AUC {area}, {weighted=}: {shares}", flush=True)
