"""Each stage against an independent answer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import fairpath
from fairpath.advice.advising.people import read_people
from fairpath.advice.advising.reasons import explain
from fairpath.advice.options import PeopleOptions
from fairpath.core.groups import Grouping
from fairpath.core.head import fit_head, softmax
from fairpath.core.projection import group_directions, project
from fairpath.core.reranking.shortlist import best_fits
from fairpath.core.svd import principal_axes
from fairpath.tables.reading import read_table


def logistic_people(count, dimensions, strength, seed=0):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(count, dimensions))
    logits = vectors @ rng.normal(scale=strength, size=(dimensions, 5))
    return vectors * 3 + 1, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def test_the_head_solves_the_same_problem_as_scikit_learn():
    vectors, labels = logistic_people(800, 6, 0.7)
    theirs = (
        LogisticRegression(alpha=0.05 * 800, tol=1e-8).fit(vectors, labels).predict_proba(vectors)
    )
    assert (
        np.abs(softmax(fit_head(vectors, labels, 5, l2=0.05).logits(vectors)) - theirs).max() < 0.01
    )


@pytest.mark.parametrize(
    ("people", "dimensions", "strength"), [(150, 60, 0.1), (400, 40, 0.3), (3000, 10, 1.0)]
)
def test_chosen_regularisation_is_near_the_best_in_hindsight(people, dimensions, strength):
    vectors, labels = logistic_people(people + 4000, dimensions, strength)

    def held_out_loss(l2):
        head = fit_head(vectors[:people], labels[:people], 5, l2=l2)
        return log_loss(labels[people:], softmax(head.logits(vectors[people:])))

    assert held_out_loss(None) < 1.03 * min(held_out_loss(l2) for l2 in np.geomspace(1e-4, 100, 13))


def test_projection_is_the_papers_formula_and_equalises_means():
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=500)
    vectors = rng.normal(size=(500, 8)) + codes[:, None]
    bias = vectors[codes == 0].mean(axis=0) - vectors[codes == 1].mean(axis=0)
    bias /= np.linalg.norm(bias)
    projected = project(
        vectors, group_directions(vectors, [Grouping(("g",), (("a",), ("b",)), codes)])
    )
    assert np.allclose(projected, vectors - np.outer(vectors @ bias, bias))
    assert np.allclose(projected[codes == 0].mean(axis=0), projected[codes == 1].mean(axis=0))


def test_the_svd_captures_nearly_as_much_as_an_exact_one():
    rng = np.random.default_rng(0)
    dense = (rng.random((300, 8)) ** 4 @ rng.random((8, 900)) ** 4 > rng.random((300, 900))).astype(
        np.float32
    )
    axes = principal_axes(sparse.csr_array(dense), 10, seed=0)
    assert np.allclose(axes.T @ axes, np.eye(10), atol=1e-4)
    assert np.linalg.norm(dense @ axes) > 0.99 * np.linalg.norm(
        np.linalg.svd(dense, compute_uv=False)[:10]
    )


@given(
    st.lists(st.sampled_from([0, 1e-30, 0.1, 0.5, 7]), min_size=1, max_size=50), st.integers(1, 60)
)
def test_best_fits_is_a_stable_sort(fits, depth):
    row = np.array([fits], dtype=np.float32)
    assert (
        best_fits(row, depth).majors.tolist() == np.argsort(-row, kind="stable")[:, :depth].tolist()
    )


@pytest.mark.parametrize("method", ["fair", "projection"])
@pytest.mark.parametrize("kind", ["ratings", "likes"])
def test_an_explanations_parts_add_up_to_the_logit(raters, likers, kind, method):
    people, likes = (
        (raters, None) if kind == "ratings" else (likers.people, read_table(likers.likes))
    )
    model = fairpath.train(
        people, likes=likes, interests=None if likes else "Q1:Q16", method=method, popularity=1
    ).model
    interests = read_people(model, read_table(people.head(5)), likes, PeopleOptions()).interests
    profiles = model.profile(interests)
    ranking = model.rank(profiles, 100)
    logits = model.source_head_at(-1).intercepts[ranking.majors]
    for explanation in explain(model, interests, profiles, ranking.majors):
        logits[explanation.people] += explanation.parts.sum(axis=2)
    assert np.allclose(softmax(logits), ranking.scores, atol=1e-5)
