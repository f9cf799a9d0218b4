"""Scores, numeric outcomes, several models and time, against scikit-learn and SciPy."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import fairpath
from fairpath.auditing.decisions import scores
from fairpath.auditing.decisions.charts import in_order
from fairpath.cli import app
from fairpath.errors import InputError
from fairpath.tables import streaming
from tests.auditing.test_audit_engines import in_spark

RNG = np.random.default_rng(0)
RISK = RNG.random(900).round(3)
ROWS = pl.DataFrame(
    {
        "sex": RNG.choice(["F", "M"], 900),
        "risk": RISK,
        "good": (RNG.random(900) < RISK).astype(int),
        "pay": (100 * RISK + RNG.normal(0, 9, 900)).round(1),
        "old": (RISK > 0.5).astype(int),
        "new": (RISK + RNG.normal(0, 0.2, 900) > 0.4).astype(int),
        "count": RNG.integers(4, size=900),
    }
)
WOMEN = ROWS.filter(sex="F")
SCORED = {"group": "sex", "score": "risk", "truth": "good"}


def words(report):
    return " ".join(repr(report).split())


@pytest.mark.parametrize("weights", [{}, {"weight": "count"}, {"sampling_weight": "count"}])
def test_auc_matches_scikit_learn(weights):
    report = fairpath.audit(ROWS, **SCORED, **weights)
    weight = WOMEN["count"] if weights else None
    expected = pytest.approx(roc_auc_score(WOMEN["good"], WOMEN["risk"], sample_weight=weight))
    assert report.to_dict()["tables"][0]["groups"][0]["auc"]["value"] == expected
    assert report.by_group["auc"][0] == expected


def test_calibration_matches_scikit_learn():
    bands = fairpath.audit(ROWS, **SCORED).result.scores.tables[0].groups[0].calibration
    rates, means = calibration_curve(WOMEN["good"], WOMEN["risk"], n_bins=10)
    assert [band.outcome_rate.value for band in bands] == pytest.approx(rates)
    assert [band.mean_score for band in bands] == pytest.approx(means)


def test_counts_give_the_intervals_of_repeated_rows():
    repeated = ROWS[np.repeat(np.arange(len(ROWS)), ROWS["count"])]
    options = SCORED | {"decision": ["old", "new"]}
    assert figures(ROWS, **options, weight="count") == figures(repeated, **options)


def test_intervals_cover_the_truth():
    coverage = runpy.run_path(Path(__file__).parents[2] / "benchmarks/scores.py")["coverage"]
    for name, share in coverage(300, 0.75, weighted=False, simulations=1_500).items():
        assert 0.935 <= share <= 0.97, name  # 95% less 2.7 standard errors of the simulation


def test_a_group_with_one_outcome_says_so():
    rows = ROWS.with_columns(good=pl.when(sex="F").then(1).otherwise("good"))
    report = fairpath.audit(rows, **SCORED)
    assert "F: everyone in this group is truly positive, and AUC needs both" in words(report)
    assert report.by_group["auc"][0] is None


def test_equal_scores_say_so(tmp_path):
    report = fairpath.audit(ROWS.with_columns(risk=0.3), **SCORED)
    assert "Everyone has the same risk, so it ranks nobody" in words(report)
    assert report.by_group["auc"].to_list() == [0.5, 0.5]
    report.save_html(tmp_path / "audit.html")


def test_infinite_scores_are_refused():
    with pytest.raises(InputError, match="'risk' must hold finite numbers"):
        fairpath.audit(ROWS.with_columns(risk=np.inf), **SCORED, decision="old")


def test_very_many_scores_are_rounded(monkeypatch):
    monkeypatch.setattr(scores, "MOST_EXACT_SCORES", 99)
    report = fairpath.audit(ROWS, **SCORED)
    assert "were rounded to 0.1" in words(report)
    exact = roc_auc_score(WOMEN["good"], WOMEN["risk"])
    assert report.by_group["auc"][0] == pytest.approx(exact, abs=0.01)


def test_the_top_takes_in_ties():
    report = fairpath.audit(group=list("ababa"), score=[9, 7, 7, 3, 1], threshold="top:2")
    assert report.by_group["selected"].sum() == 3
    assert "anyone tied" in words(report)


def test_errors_of_a_numeric_outcome_match_scipy():
    report = fairpath.audit(ROWS, **SCORED | {"truth": "pay"})
    women, errors = report.result.scores.tables[0].groups[0], WOMEN["risk"] - WOMEN["pay"]
    expected = stats.ttest_1samp(errors.to_numpy(), 0).confidence_interval()
    assert (women.mean_error.low, women.mean_error.high) == pytest.approx(expected)
    assert women.mean_absolute_error.value == pytest.approx(errors.abs().mean())
    assert "no truth column" not in words(report)


def test_models_are_compared_on_people_whom_both_decided():
    rows = ROWS.with_columns(new=pl.when(pl.col("count") > 0).then("new"))
    report = fairpath.audit(rows, group="sex", decision=["old", "new"], truth="good")
    both, (comparison,) = rows.drop_nulls(), report.result.comparisons
    everyone = comparison.changes[0]
    assert comparison.people == len(both)
    assert everyone.difference.value == pytest.approx(both["new"].mean() - both["old"].mean())
    assert report.by_group["model"].to_list() == ["old", "old", "new", "new"]


def test_fail_on_judges_every_model(tmp_path):
    ROWS.with_columns(old=1, new=pl.col("sex") == "F").write_csv(path := tmp_path / "rows.csv")
    flags = ["--group", "sex", "--decision", "old", "--decision", "new", "--fail-on", "any"]
    ran = CliRunner().invoke(app, ["audit", str(path), *flags])
    assert ran.exit_code == 3
    assert "Failed: new: independence" in ran.output


@pytest.mark.parametrize(
    "periods", [["9", "10", "11"], ["Q4 2023", "Q1 2024", "Q2 2024"], ["Jan", "Feb", "Apr"], []]
)
def test_periods_are_put_in_order(periods):
    given = np.resize(periods or ["law", "art", "maths"], len(ROWS))
    report = fairpath.audit(ROWS, group="sex", decision="old", given=given)
    ordered = in_order(report.result.conditional[0].strata)
    assert [entry.stratum[0] for entry in ordered] == periods
    assert ("Over given" in [entry.title for entry in report.document.sections]) == bool(periods)


def figures(table, **options):
    found = fairpath.audit(table, **options).to_dict()
    text = json.dumps([found["scores"], found["comparisons"]])
    return json.loads(text, parse_float=lambda number: round(float(number), 7))


@pytest.mark.parametrize("engine", ["streamed", "pandas", "duckdb", "spark"])
def test_every_engine_agrees(engine, tmp_path, request, monkeypatch):
    rows = ROWS.with_columns(risk=pl.when(pl.col("pay") > 5).then("risk"))
    rows.write_parquet(table := tmp_path / "rows.parquet")
    if engine == "streamed":
        monkeypatch.setattr(streaming, "BLOCK_BYTES", 8_000)
        rows.write_csv(table := tmp_path / "rows.csv")
    elif engine == "pandas":
        table = pd.DataFrame(rows.to_dict(as_series=False))
    elif engine == "duckdb":
        table = pytest.importorskip("duckdb", reason="DuckDB is absent").read_parquet(str(table))
    else:
        table = in_spark(table, request)
    for more in [{"decision": ["old", "new"]}, {"truth": "pay", "sampling_weight": "count"}]:
        assert figures(table, **SCORED | more) == figures(rows, **SCORED | more)


def test_compas_shows_both_halves(shared):
    options = {"score": "decile_score", "threshold": 5, "truth": "two_year_recid"}
    text = words(fairpath.audit(shared / "audit/compas.csv", group="race", **options))
    for half in ["means much the same for “Caucasian”", "Errors differ", "the base rates differ"]:
        assert half in text
