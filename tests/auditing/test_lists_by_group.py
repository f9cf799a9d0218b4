import numpy as np
import polars as pl
import pytest
from sklearn.metrics import ndcg_score

import fairpath

LISTS = pl.DataFrame(
    [
        {"id": person, "sex": sex, "own": own, "rank": rank, "major": major}
        for person, (sex, own) in enumerate([("F", "Art"), ("F", "Music"), ("M", "Maths")])
        for rank, major in enumerate(["Art", "Law", "Maths"], 1)
    ]
)


def test_each_group_has_a_row_of_its_own_accuracy():
    frame = fairpath.audit_lists(LISTS, group="sex", truth="own").by_group.sort("group")
    assert frame.select("by", "group", "n").rows() == [("sex", "F", 2), ("sex", "M", 1)]
    assert frame["hit_rate_at_3"].to_list() == [0.5, 1]
    assert frame["ndcg_at_3"].to_list() == pytest.approx([0.5, 0.5])  # third place earns a half


def test_without_true_majors_the_measures_are_null_numbers():
    measure = fairpath.audit_lists(LISTS, group="sex").by_group["ndcg_at_3"]
    assert measure.dtype == pl.Float64 and measure.null_count() == 2


@pytest.fixture(scope="module")
def several():
    """Lists of 10 out of 30 items, for people with anything from no relevant item to a dozen."""
    rng = np.random.default_rng(0)
    scores = rng.random((120, 30))
    relevant = rng.random(scores.shape) < scores * np.linspace(0, 0.8, 120)[:, None]
    top = np.argsort(-scores)[:, :10]
    lists = {"id": np.arange(120).repeat(10), "rank": np.tile(np.arange(1, 11), 120)}
    people = pl.DataFrame(
        {"id": person, "sex": "FM"[person >= 60], "liked": item}
        for person, row in enumerate(relevant)
        for item in np.flatnonzero(row).tolist() or [None]
    )
    return scores, relevant, lists | {"major": top.ravel()}, people


@pytest.mark.parametrize("k", [3, 10])
def test_several_relevant_items_get_the_usual_measures(several, k):
    scores, relevant, lists, people = several
    repeated = pl.concat([people, people.tail(20)]).sample(fraction=1, shuffle=True, seed=0)
    report = fairpath.audit_lists(lists, people=repeated, group="sex", truth="liked")
    women = np.flatnonzero(relevant[:60].any(axis=1))
    scores, relevant = scores[women], relevant[women]
    found = np.take_along_axis(relevant, np.argsort(-scores)[:, :k], axis=1).sum(axis=1)
    row = report.by_group.filter(group="F").row(0, named=True)
    assert row["n"] == 60 > len(women)
    assert row[f"ndcg_at_{k}"] == pytest.approx(ndcg_score(relevant, scores, k=k))
    assert row[f"hit_rate_at_{k}"] == pytest.approx((found > 0).mean())
    assert row[f"precision_at_{k}"] == pytest.approx(found.mean() / k)
    assert row[f"recall_at_{k}"] == pytest.approx((found / relevant.sum(axis=1)).mean())
    assert "a relevant item" in str(report) and "own major" not in str(report)


def test_a_persons_rows_must_agree_on_their_group(several):
    *_, lists, people = several
    people = pl.concat([people, people.tail(1).with_columns(sex=pl.lit("F"))])
    with pytest.raises(fairpath.InputError, match=f"row {len(people)}.*another group"):
        fairpath.audit_lists(lists, people=people, group="sex", truth="liked")
