"""FairRanker on large catalogues, excluded items and top candidates. All scores are synthetic."""

import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import fairpath

ignore_shortfall = pytest.mark.filterwarnings("ignore:FairRanker closes less")


def tastes(people, items, shift=0.6, seed=0):
    """Logits of a factor model, in which the two groups' tastes are shifted apart."""
    rng = np.random.default_rng(seed)
    group = rng.integers(2, size=people)
    factors = rng.normal(size=(people, 16)) + np.outer(group - 0.5, rng.normal(size=16)) * shift
    logits = factors @ rng.normal(size=(16, items)) / 4 + rng.normal(size=items) / 2
    return logits.astype(np.float32), group, factors


def best(scores, k):
    return np.argsort(-scores, axis=1, kind="stable")[:, :k]


def candidates(scores, k):
    items = best(scores, k)
    return np.take_along_axis(scores, items, axis=1), items


def gap(lists, group):
    counts = [np.bincount(lists[group == one].ravel(), minlength=lists.max() + 1) for one in (0, 1)]
    return np.abs(counts[0] / counts[0].sum() - counts[1] / counts[1].sum()).sum() / 2


def beyond_chance(lists, group):
    rng = np.random.default_rng(0)
    return gap(lists, group) - np.mean([gap(lists, rng.permutation(group)) for _ in range(30)])


def closed(scores, lists, group):
    return 1 - beyond_chance(lists, group) / beyond_chance(best(scores, lists.shape[1]), group)


def ranker(**options):
    return fairpath.FairRanker(scores="logits", **options)


@pytest.fixture(scope="module")
def small():
    return tastes(3000, 40)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", ["matrix", "candidates"])
def test_two_thirds_of_the_gap_closes_on_2000_items_and_the_summary_foresees_it(form):
    scores, group, _ = tastes(6000, 2000)
    given, items = (scores, None) if form == "matrix" else candidates(scores, 100)
    old, new = (None, None) if items is None else (items[:4000], items[4000:])
    fitted = ranker().fit(given[:4000], group[:4000], items=old)
    lists = fitted.rank(given[4000:], items=new)
    achieved = closed(scores[4000:], lists, group[4000:])
    assert achieved > 2 / 3
    assert fitted.summary.closed == pytest.approx(achieved, abs=0.12)
    assert fitted.summary.after.value == pytest.approx(gap(lists, group[4000:]), abs=0.03)
    changed = (lists != best(scores[4000:], 3)).any(axis=1).mean()
    assert fitted.summary.changed == pytest.approx(changed, abs=0.05)


def test_the_summary_is_not_flattered_by_features_that_only_memorise(small):
    scores, group, _ = small
    noise = np.random.default_rng(0).normal(size=(3000, 200))
    with pytest.warns(UserWarning, match="less than two thirds"):
        fitted = ranker().fit(scores[:600], group[:600], noise[:600])
    lists = fitted.rank(scores, noise)
    own, new = (closed(scores[at], lists[at], group[at]) for at in (slice(600), slice(600, None)))
    assert fitted.summary.closed == pytest.approx(new, abs=0.1) and own > new + 0.1


def test_a_floor_that_forbids_every_lift_is_warned_of(small):
    scores, group, _ = small
    with pytest.warns(UserWarning, match="close none of it"):
        summary = ranker(fit_floor=1).fit(scores, group).summary
    assert summary.left_alone and not summary.within_chance


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("items", "groups"), [(4, 2), (40, 5), (500, 2)])
def test_lists_of_random_groups_are_left_alone(items, groups):
    for seed in range(5):
        scores, *_ = tastes(1000, items, seed=seed)
        fitted = ranker().fit(scores, np.random.default_rng(seed + 99).integers(groups, size=1000))
        assert (fitted.rank(scores, k=10) == best(scores, 10)).all()
        assert fitted.summary.left_alone and "within chance" in str(fitted.summary)


@ignore_shortfall
@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    items=st.integers(2, 14),
    keep=st.integers(0, 3),
    open_places=st.integers(1, 3),
    k=st.integers(1, 16),
    floor=st.sampled_from([0, 0.2, 0.7]),
    kind=st.sampled_from(["fits", "logits"]),
    form=st.sampled_from(["masked", "masked rows", "-inf", "candidates"]),
)
def test_every_list_keeps_the_rules(items, keep, open_places, k, floor, kind, form):
    logits, group, _ = tastes(4100, items, shift=1.5)
    logits = logits.round(1)  # with ties
    excluded = (
        np.random.default_rng(1).random(logits.shape)
        < np.r_[[0.02] * 4000, np.linspace(0, 1, 100)][:, None]
    )
    scores, ids = logits if kind == "logits" else np.exp(logits), None
    if form == "-inf":
        scores = np.where(excluded, -np.inf, scores)
    elif form == "candidates":
        ids = np.where(excluded, -1, np.arange(items))
    else:
        scores = np.ma.array(np.where(excluded, 99, scores), mask=excluded)
        scores = list(scores) if form == "masked rows" else scores
    places = keep + open_places
    fitted = fairpath.FairRanker(scores=kind, keep=keep, places=places, fit_floor=floor)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        lists = fitted.fit(scores, group, items=ids).rank(scores, k=k, items=ids)

    assert lists.shape == (4100, min(k, items))
    for row, gone, found in zip(logits[3900:], excluded[3900:], lists[3900:].tolist(), strict=True):
        left = [item for item in np.argsort(-row, kind="stable") if not gone[item]]
        shown, padding = found[: len(left)], found[len(left) :]
        assert set(padding) <= {-1} and set(shown) <= set(left) and len(set(shown)) == len(shown)
        assert shown[:keep] == left[: min(keep, k)]
        assert all(
            np.exp(row[at] - row[left[:places][-1]]) >= floor - 1e-6 for at in shown[:places]
        )
        assert (
            shown[places:] == [at for at in left if at not in shown[:places]][: max(k - places, 0)]
        )
    assert len(fitted.lists(scores, k=k, items=ids)) == (lists >= 0).sum()


def test_keep_and_places_choose_what_is_balanced(small):
    scores, group, _ = small
    lists = ranker(keep=2, places=8).fit(scores[:2000], group[:2000]).rank(scores[2000:])
    assert lists.shape == (1000, 8) and (lists[:, :2] == best(scores[2000:], 2)).all()
    assert closed(scores[2000:], lists, group[2000:]) > 2 / 3


@ignore_shortfall
@pytest.mark.parametrize("scale", [0.01, 1e4])
def test_flat_scores_are_balanced_and_steep_ones_keep_their_order(small, scale):
    scores, group, _ = small
    scores = scores.astype(float) * scale + 1e9
    lists = ranker().fit(scores[:2000], group[:2000]).rank(scores[2000:])
    if scale < 1:
        assert closed(scores[2000:], lists, group[2000:]) > 2 / 3
    else:
        assert (lists == best(scores[2000:], 3)).mean() > 0.99


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_features_are_matched_by_name(small, frame):
    scores, group, factors = small
    columns = {f"taste {number}": column for number, column in enumerate(factors.T)}
    fitted = ranker().fit(scores, group, frame(columns))
    shuffled = frame({"name": ["x"] * len(scores)} | dict(reversed(columns.items())))
    assert (fitted.rank(scores, shuffled) == fitted.rank(scores, factors)).all()
    del columns["taste 3"]
    with pytest.raises(fairpath.InputError, match=r"lacks.*taste 3"):
        fitted.rank(scores, frame(columns))


@ignore_shortfall
def test_candidates_may_be_named_unsorted_new_or_missing(small):
    scores, group, _ = small
    top, items = candidates(scores, 20)
    names = np.array([f"film {item:02}" for item in range(40)], dtype=object)
    by_number = ranker().fit(top, group, items=items).rank(top, items=items)
    fitted = pickle.loads(pickle.dumps(ranker().fit(top, group, items=names[items])))
    assert (fitted.rank(top[:, ::-1], items=names[items][:, ::-1]) == names[by_number]).all()
    assert (fitted.rank(top[7:8], items=names[items[7:8]]) == names[by_number[7]]).all()
    assert (by_number != items[:, :3]).any()

    new = [["new", "film 03", *[None] * 18], [f"z{place}" for place in range(20)], [None] * 20]
    assert fitted.rank(top[:3], items=new).tolist() == [
        ["new", "film 03", None],
        ["z0", "z1", "z2"],
        [None] * 3,
    ]
    assert fitted.lists(top[:1], items=new[:1]).rows() == [(0, 1, "new"), (0, 2, "film 03")]
    assert fitted.lists(top[:1], items=new[2:]).is_empty()


@ignore_shortfall
def test_bad_input_is_refused_with_its_cause(small):
    scores, group, _ = small
    top, items = candidates(scores, 10)
    fitted = ranker().fit(top, group, items=items)
    for call, message in [
        (lambda: ranker(keep=3), "no place to balance"),
        (lambda: ranker(places=2.5), "`places` must be"),
        (lambda: ranker().summary, "Call `fit`"),
        (lambda: ranker().fit(sparse.csr_array(scores), group), "sparse"),
        (lambda: ranker().fit(np.full(scores.shape, -np.inf), group), "3 items to rank"),
        (lambda: fitted.rank(top), "Give `items` to both"),
        (lambda: fitted.rank(top, items=items[:, :5]), "shape"),
        (lambda: fitted.rank(top, items=items.astype(str)), "String ids"),
        (lambda: fitted.rank(top, items=items.clip(max=5)), "twice in row 0"),
        (lambda: fitted.rank(top + np.inf, items=items), "infinite value in row 0"),
    ]:
        with pytest.raises(fairpath.InputError, match=message):
            call()


@pytest.mark.filterwarnings("error")
def test_many_people_are_balanced_when_their_groups_alternate():
    scores, group, _ = tastes(30_000, 12)
    rows = np.column_stack([np.flatnonzero(group == one)[:12_000] for one in (0, 1)]).ravel()
    new = np.setdiff1d(np.arange(30_000), rows)
    lists = ranker().fit(scores[rows], group[rows]).rank(scores[new])
    assert closed(scores[new], lists, group[new]) > 2 / 3
