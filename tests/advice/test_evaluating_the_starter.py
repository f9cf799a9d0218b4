"""`evaluate --method starter` on a table like a study's export. The people are synthetic."""

import numpy as np
import polars as pl
import pytest

import fairpath
from fairpath import InputError
from fairpath.advice.starter.subjects import LEVELS, SUBJECTS

PEOPLE = 120


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    table = pl.DataFrame(
        {
            "id": [f"p{number}" for number in range(PEOPLE)],
            "gender": rng.choice(["female", "male"], PEOPLE),
            "loves": ["; ".join(rng.choice(list(SUBJECTS), 3)) for _ in range(PEOPLE)],
            "level": rng.choice(list(LEVELS), PEOPLE),
        }
    )
    lists = fairpath.load().recommend(table, k=8).table["major"].to_numpy().reshape(PEOPLE, 8)
    majors = lists[np.arange(PEOPLE), rng.integers(8, size=PEOPLE)]
    majors[:3] = "Wizardry", "none", "Nursing"
    return table.with_columns(major=pl.Series(majors.tolist())).with_columns(
        loves=pl.when(pl.col("id") != "p2").then("loves")
    )


@pytest.mark.parametrize(("method", "k"), [("starter", 3), ("starter-app", 5)])
def test_hits_are_those_of_the_lists_that_people_get(people, method, k):
    report = fairpath.evaluate(people, method="starter")
    hits = len(fairpath.load().recommend(people, k=k).table.join(people, on=["id", "major"]))
    with_a_major = PEOPLE - 1
    found = report.result.methods[method].accuracy[k].hit_rate.value
    assert 0 < hits < with_a_major and found == pytest.approx(hits / with_a_major)
    assert "Wizardry" in str(report) and "1 person with too few" in str(report)


def test_a_pilot_is_too_small_for_a_verdict_and_counts_only_those_with_a_major(people):
    pilot = people.head(10).with_columns(pl.col("major").reverse())
    report = fairpath.evaluate(pilot, method="starter")
    assert "too few people were tested to tell" in report.document.summary
    assert "No major was found hidden" not in report.document.summary
    groups = report.result.methods["starter"].tables[0].groups
    assert (sum(group.n for group in groups), sum(group.n_scored for group in groups)) == (10, 9)


@pytest.mark.parametrize("options", [{"method": ["starter", "fair"]}, {"folds": 5}])
def test_options_for_training_are_refused(people, options):
    with pytest.raises(InputError, match="starter"):
        fairpath.evaluate(people, **{"method": "starter"} | options)
