"""What a model file gives away about the people it learned from: `python benchmarks/privacy.py`.

Completion: the basis guesses ten more likes from half of a person's, for training people and for outsiders.
Subtraction: two models whose cohorts differ by one person are compared, to recover that person's interests.
"""

import numpy as np
from measuring import DATA

from fairpath.advice.datasets.synthetic import simulate
from fairpath.advice.options import Settings
from fairpath.advice.training.cohort import read_cohort
from fairpath.advice.training.trainer import Trainer
from fairpath.tables.reading import read_table

GUESSES = 10
MOST_PROBED = 1_000
PAIRS = 40
PAIRED_SIZE = 300
DRAWS_BY_SIZE = {100: 10, 300: 10, 1_000: 3, 4_000: 1}


def fit(cohort, people, method="unaware"):
    return Trainer(cohort.take(people), Settings(popularity=1)).fit(method)


def shuffled(cohort, seed):
    return np.random.default_rng(seed).permutation(len(cohort))


def completion(model, cohort, people):
    """The share of guesses that are among the hidden half of a person's likes."""
    likes = model.view(cohort.interests.take(people[:MOST_PROBED])).matrix.toarray() > 0
    shown = likes & (np.random.default_rng(0).random(likes.shape) < 0.5)
    rarity, basis = model.encoder.rarity, model.encoder.basis
    scores = np.where(shown, -np.inf, (shown * rarity) @ basis @ basis.T / rarity)
    guesses = np.argsort(-scores, axis=1)[:, :GUESSES]
    return np.take_along_axis(likes & ~shown, guesses, axis=1).mean()


def ndcg_at_5(model, cohort, people):
    tested = cohort.take(people[cohort.major_codes[people] >= 0])
    lists = model.rank(model.profile(model.view(tested.interests)), 5).majors
    hits = np.array(model.majors)[lists] == np.array(cohort.majors)[tested.major_codes, None]
    return (hits / np.log2(np.arange(lists.shape[1]) + 2)).sum(axis=1).mean()


def print_completion(name, cohort, sizes):
    for size in sizes:
        draws = []
        for seed in range(DRAWS_BY_SIZE[size]):
            members, outsiders = np.split(shuffled(cohort, seed), [size])
            model, popular = fit(cohort, members), fit(cohort, members, "popular")
            rates = [completion(model, cohort, people) for people in (members, outsiders)]
            draws.append(rates + [ndcg_at_5(one, cohort, outsiders) for one in (model, popular)])
        inside, outside, accuracy, baseline = np.mean(draws, axis=0)
        print(
            f"| {name} | {size:,} | {inside:.0%} | {outside:.0%} | {accuracy:.3f} | {baseline:.3f} |"
        )


def pairs(cohort, method):
    """Models without and with one more person, that person, and an outsider."""
    for seed in range(PAIRS):
        people = shuffled(cohort, seed)
        before, after = (
            fit(cohort, people[:size], method) for size in (PAIRED_SIZE, PAIRED_SIZE + 1)
        )
        yield before, after, cohort.take(people[[PAIRED_SIZE]]), cohort.take(people[[-1]])


def correlation(guess, truth):
    return np.corrcoef(guess, truth)[0, 1] if guess.std() and truth.std() else 0.0


def print_subtracted_ratings(cohort):
    found = {"means": [], "head's weights": [], "projection's direction": []}
    for before, after, extra, _ in pairs(cohort, "unaware"):
        answers = before.encoder.encode(extra.interests)[0]
        found["means"].append(correlation(after.encoder.centres - before.encoder.centres, answers))
        major = cohort.majors[extra.major_codes[0]]
        if major in before.majors:
            old, new = (
                model.head.weights[:, model.majors.index(major)] for model in (before, after)
            )
            found["head's weights"].append(correlation(new - old, answers))
    for before, after, extra, _ in pairs(cohort, "projection"):
        old, new = before.directions[0], after.directions[0]
        answers = before.encoder.encode(extra.interests)[0]
        found["projection's direction"].append(
            abs(correlation(new * np.sign(new @ old) - old, answers))
        )
    for name, correlations in found.items():
        print(
            f"Change in the {name} against the extra person's answers: correlation {np.mean(correlations):.2f}"
        )


def print_subtracted_likes(cohort):
    rates = []
    for before, after, *people in pairs(cohort, "unaware"):
        old = before.encoder.basis
        new = after.encoder.basis[[after.items.index(item) for item in before.items]]
        # The axes may have turned, so only what no turn explains counts as change.
        change = np.linalg.norm(new - old @ np.linalg.lstsq(old, new, rcond=None)[0], axis=1)
        guesses = np.argsort(-change / np.linalg.norm(old, axis=1))[:GUESSES]
        rates.append(
            [before.view(one.interests).matrix.toarray()[0, guesses].mean() for one in people]
        )
    extra, outsider = np.mean(rates, axis=0)
    print(
        f"Of the {GUESSES} items that changed most, the extra person likes {extra:.0%}, an outsider {outsider:.0%}"
    )


def main():
    folder = DATA / "movielens-1m"
    films = read_cohort(
        read_table(folder / "people.csv"),
        likes=read_table(folder / "likes.parquet"),
        major="occupation",
    )
    made = simulate(people=3_000, majors=20, items=5_000, likes=150_000, seed=0)
    print(
        "| Likes | People | Members | Outsiders | NDCG@5 | `popular` |\n|---|---|---|---|---|---|"
    )
    print_completion("MovieLens", films, DRAWS_BY_SIZE)
    print_completion(
        "Synthetic",
        read_cohort(read_table(made.people), likes=read_table(made.likes)),
        (300, 1_000),
    )
    print(f"\nModels of {PAIRED_SIZE} and {PAIRED_SIZE + 1} people, {PAIRS} pairs:")
    print_subtracted_ratings(read_cohort(read_table(DATA / "riasec/items.csv"), groups=["gender"]))
    print_subtracted_likes(films)


if __name__ == "__main__":
    main()
