"""FairRanker on the scores of a model that is not ours."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import fairpath
from fairpath.advice.datasets.synthetic import simulate

FITTED = 4000


@pytest.fixture(scope="module")
def scored():
    people = simulate(people=9000, majors=14, items=20, seed=3).people
    answers = people.select(f"Q{number}" for number in range(1, 21)).fill_null(3).to_numpy()
    model = LogisticRegression(max_iter=300).fit(answers[:FITTED], people["major"][:FITTED])
    return model, answers, people["gender"].to_numpy()


def gap(lists, genders):
    female, male = (lists[genders == gender].ravel() for gender in ("female", "male"))
    return (
        sum(abs((female == item).mean() - (male == item).mean()) for item in np.unique(lists)) / 2
    )


@pytest.mark.parametrize("kind", ["fits", "logits", "features", "many items"])
def test_new_people_keep_their_best_item_and_get_balanced_lists(scored, kind):
    model, answers, genders = scored
    scores = model.decision_function(answers) if kind == "logits" else model.predict_proba(answers)
    if kind == "many items":
        scores = np.hstack([scores, np.zeros((len(scores), 120))])
    features = (answers[:FITTED], answers[FITTED:]) if kind == "features" else (None, None)
    ranker = fairpath.FairRanker(scores="logits" if kind == "logits" else "fits")
    ranker.fit(pd.DataFrame(scores[:FITTED]), pd.Series(genders[:FITTED]), features[0])
    lists = ranker.rank(scores[FITTED:], features[1], k=5)
    by_score = np.argsort(-scores[FITTED:], axis=1)
    assert (lists[:, 0] == by_score[:, 0]).all() and lists.shape == (5000, 5)
    assert gap(lists[:, :3], genders[FITTED:]) < gap(by_score[:, :3], genders[FITTED:]) / 3


@pytest.mark.parametrize(
    ("scores", "group", "message"),
    [
        (-np.ones((300, 4)), ["a", "b"] * 150, "logits"),
        (np.full((300, 4), np.nan), ["a", "b"] * 150, "row 0"),
        (np.ones(300), ["a", "b"] * 150, "matrix"),
        (np.ones((300, 4)), ["a", "b"], "one label for each of 300"),
        (np.ones((300, 4)), ["a", None] * 150, "two groups of at least 100"),
    ],
)
def test_bad_input_names_its_argument(scores, group, message):
    with pytest.raises(fairpath.InputError, match=message):
        fairpath.FairRanker().fit(scores, group)


def test_pandas_labels_are_kept_and_a_different_order_is_refused(scored):
    model, answers, genders = scored
    scores = pd.DataFrame(model.predict_proba(answers), columns=model.classes_)[::-1]
    group = pd.Series(genders)
    with pytest.raises(fairpath.InputError, match="indexes"):
        fairpath.FairRanker().fit(scores, group)
    ranker = fairpath.FairRanker().fit(scores, group[::-1])
    with pytest.raises(fairpath.InputError, match="in order"):
        ranker.rank(scores[model.classes_[::-1]])
    first = ranker.lists(scores).filter(rank=1)
    assert first["id"].to_list() == list(scores.index)
    assert first["major"].to_list() == list(scores.idxmax(axis=1))

    people = {"id": group.index, "gender": genders, "major": model.predict(answers)}
    with pytest.raises(fairpath.InputError, match="is in any list"):
        fairpath.audit_lists(
            ranker.lists(scores.to_numpy()), people=people, group="gender", truth="major"
        )
    with pytest.raises(fairpath.InputError, match="name of a column"):
        fairpath.audit_lists(ranker.lists(scores), group=group.rename("gender"))
