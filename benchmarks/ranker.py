"""FairRanker on real ALS scores, and its speed: `python benchmarks/ranker.py [movielens | catalogue | speed]`.

MovieLens needs the `implicit` library. For each seed, a fifth of all ratings is held out and ALS is trained on the
rest. The ranker is fitted on the people with odd ids, who also served to choose its constants. Every figure is from
those with even ids, whose seen films are excluded and whose held-out films are the relevant ones.
"""

import sys
import warnings

import numpy as np
import polars as pl
from measuring import DATA, median_seconds
from scipy import sparse
from threadpoolctl import threadpool_limits

import fairpath

SEEDS = range(5)
FITTED, TESTED = slice(0, None, 2), slice(1, None, 2)  # ids count from 1
CANDIDATES = 100


def top(scores, count):
    items = np.argsort(-scores, axis=1, kind="stable")[:, :count].copy()
    return np.take_along_axis(scores, items, axis=1), items


def als_scores(likes, seed):
    """Scores with seen films excluded, and each person's held-out films."""
    from implicit.als import AlternatingLeastSquares

    held_out = np.random.default_rng(seed).random(len(likes)) < 0.2
    seen = likes.filter(~held_out)
    shape = (likes["id"].max() + 1, likes["item"].max() + 1)
    matrix = sparse.csr_matrix((np.ones(len(seen), np.float32), (seen["id"], seen["item"])), shape)
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors=64, regularization=0.05, random_state=seed)
        model.fit(matrix, show_progress=False)
    scores = model.user_factors @ model.item_factors.T
    scores[matrix.nonzero()] = -np.inf
    return scores, likes.filter(held_out)


def audited(lists, people, truth=None):
    """The gap, its chance level and any precision, as `audit_lists` measures them."""
    count, k = lists.shape
    table = {
        "id": np.arange(count).repeat(k),
        "rank": np.tile(np.arange(1, k + 1), count),
        "major": lists.ravel(),
    }
    found = fairpath.audit_lists(table, people=people, group="group", truth=truth).result.lists
    groups = {group.name: group.accuracy[k].precision.value for group in found.tables[0].groups}
    return found.gap[k].value, found.gap[k].chance, found.accuracy[k].precision.value, groups


def trial(scores, group, people, places, as_candidates, truth=None):
    """One row of figures, from the people in `TESTED`."""
    ranker = fairpath.FairRanker(scores="logits", places=places)
    if as_candidates:
        given, items = top(scores, CANDIDATES)
        ranker.fit(given[FITTED], group[FITTED], items=items[FITTED])
        lists = ranker.rank(given[TESTED], items=items[TESTED])
    else:
        lists = ranker.fit(scores[FITTED], group[FITTED]).rank(scores[TESTED])
    assert np.isfinite(np.take_along_axis(scores[TESTED], lists, axis=1)).all()
    by_score = top(scores[TESTED], places)[1]
    gap, chance, precision, groups = audited(by_score, people, truth)
    new_gap, new_chance, new_precision, new_groups = audited(lists, people, truth)
    row = {
        "places": places,
        "input": f"top {CANDIDATES}" if as_candidates else "matrix",
        "gap": gap,
        "chance": chance,
        "new gap": new_gap,
        "new chance": new_chance,
        "closed": 1 - (new_gap - new_chance) / (gap - chance),
        "summary says": ranker.summary.closed,
        "lists changed": (lists != by_score).any(axis=1).mean(),
    }
    if truth:
        row |= {"precision": precision, "new precision": new_precision}
        row |= {f"cost to {name}": 1 - new_groups[name] / groups[name] for name in sorted(groups)}
    return row


def show(rows):
    for (places, form), runs in pl.DataFrame(rows).group_by("places", "input", maintain_order=True):
        print(f"{places} places, {form}: mean (range) over {len(runs)} seeds")
        for column in runs.drop("places", "input"):
            print(
                f"  {column.name:14} {column.mean():.3f} ({column.min():.3f} to {column.max():.3f})"
            )


def movielens():
    folder = DATA / "movielens-1m"
    likes = pl.read_parquet(folder / "likes.parquet").select(pl.all().rank("dense") - 1)
    gender = pl.read_csv(folder / "people.csv").sort("id")["gender"].to_numpy()
    tested = pl.DataFrame({"group": gender[TESTED]}).with_row_index("id")
    rows = []
    for seed in SEEDS:
        scores, held_out = als_scores(likes, seed)
        relevant = held_out.filter(pl.col("id") % 2 == 1).with_columns(pl.col("id") // 2)
        people = tested.join(relevant, on="id", how="left")
        for places in (3, 10):
            rows += [trial(scores, gender, people, places, form, "item") for form in (False, True)]
    show(rows)


def synthetic(people, items, seed=0):
    """Logits of a factor model, in which the two groups' tastes are shifted apart."""
    rng = np.random.default_rng(seed)
    group = rng.integers(2, size=people)
    shift = rng.normal(size=16)
    tastes = rng.normal(size=(people, 16)) + np.outer(
        group - 0.5, 2.2 * shift / np.linalg.norm(shift)
    )
    factors, popularity = rng.normal(size=(16, items)) / 4, rng.normal(size=items) / 2
    return tastes.astype(np.float32) @ factors.astype(np.float32) + popularity.astype(
        np.float32
    ), group


def catalogue():
    rows = []
    for seed in SEEDS:
        scores, group = synthetic(16_000, 2_000, seed + 100)
        people = {"id": np.arange(8_000), "group": group[TESTED]}
        rows += [trial(scores, group, people, 3, form) for form in (False, True)]
    show(rows)


def timed(label, scores, group, items=None):
    ranker = fairpath.FairRanker(scores="logits")
    first = None if items is None else items[:1]
    fit = median_seconds(lambda: ranker.fit(scores, group, items=items), 3)
    everyone = median_seconds(lambda: ranker.rank(scores, items=items), 3)
    one = median_seconds(lambda: ranker.rank(scores[:1], items=first), 101)
    print(f"{label}: fit {fit:.2f} s, rank {everyone:.3f} s, one person {1000 * one:.1f} ms")


def speed():
    for people, items in ((1_000, 20), (200_000, 20), (20_000, 2_000), (5_000, 50_000)):
        timed(f"{people:,} people × {items:,} items", *synthetic(people, items))
    scores, group = synthetic(200_000, 2_000)
    parts = [top(part, CANDIDATES) for part in np.array_split(scores, 40)]
    given, items = (np.vstack(column) for column in zip(*parts, strict=True))
    timed(f"200,000 people × top {CANDIDATES} of 2,000", given, group, items)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "FairRanker closes less")  # the figures say so
    parts = {part.__name__: part for part in (movielens, catalogue, speed)}
    for name in sys.argv[1:] or parts:
        print(f"## {name}")
        parts[name]()
