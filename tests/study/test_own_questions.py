"""A researcher's own questions, the plan and the versions, from an export of synthetic people."""

import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import fairpath
from fairpath import InputError
from fairpath.report.files import as_html
from fairpath.study.analysis.statistics import CATEGORIES
from fairpath.study.export import Record, Wording, export_documents, export_tables, write_export
from fairpath.study.folder import DEFAULT_STUDY
from fairpath.study.protocol import Protocol

PAGE = """
[[pages]]
title = "Ours"
questions = [
  { id = "reliable", kind = "agreement", text = "<b>Reliable</b>", labels = ["No", "b", "c", "d", "e", "f", "Yes"] },
  { id = "odd", kind = "agreement", text = "It is odd.", labels = ["No", "b", "c", "d", "e", "f", "Yes"] },
  { id = "hours", kind = "decimal", text = "Hours?" },
  { id = "next", text = "What next?", choices = { ask = "Ask", read = "Read", wait = "Wait" } },
  { id = "told", kind = "checkboxes", text = "Whom?", choices = { kin = "Family", pal = "Friends" }, required = false },
  { id = "why", kind = "text", text = "Why?" },
  { id = "check", kind = "agreement", text = "Choose Disagree.", expect = 2 },
]
[[item_scales]]
name = "trust"
items = ["reliable", "odd"]
reversed = ["odd"]
"""
PLAN = """
[plan]
primary_outcome = "trust"
contrast = ["aware", "debiased"]
exclusions = ["attention_failed"]
target_size = 180
effect = 0.5
sd = 1.0
"""
EARLY = '[[pages.questions]]\nid = "jobs"\nkind = "number"\ntext = "Jobs?"\n'
AGE = '[[pages.questions]]\nid = "age"'
STUDY = DEFAULT_STUDY.read_text(encoding="utf-8").replace(AGE, EARLY + AGE) + PAGE
PEOPLE = 200
IS_DEBIASED = np.arange(PEOPLE) % 2 == 0


def drawn_answers():
    """`reliable`, `odd`, `jobs` and the box `kin` differ by arm. One person in ten fails the check."""
    rng = np.random.default_rng(0)
    trust = rng.normal(4 + IS_DEBIASED, 1)
    return {
        "reliable": np.rint(rng.normal(trust, 0.7)).clip(1, 7).astype(int),
        "odd": np.rint(rng.normal(8 - trust, 0.7)).clip(1, 7).astype(int),
        "hours": rng.gamma(2, size=PEOPLE).round(1),
        "jobs": rng.poisson(1 + 2 * IS_DEBIASED),
        "next": rng.choice(["ask", "read", "wait"], PEOPLE),
        "kin": rng.random(PEOPLE) < 0.2 + 0.4 * IS_DEBIASED,
        "check": np.where(np.arange(PEOPLE) < 20, 5, 2),
    }


ANSWERS = drawn_answers()


def export(folder, *studies, models=("m", "m")):
    """People are shared equally between the versions v0, v1..., in order."""
    rng, start, records = np.random.default_rng(1), datetime(2025, 1, 1, tzinfo=UTC), []
    for at in range(PEOPLE):
        version = at * len(studies) // PEOPLE
        answers = {name: values[at].item() for name, values in ANSWERS.items()}
        answers |= {"gender": "female", "open": "yes", "told": ["kin"] if answers["kin"] else []}
        accepts = rng.choice(["yes", "no"], 3).tolist()
        records.append(
            Record(
                id=f"p{at}",
                version=f"v{version}",
                started=start,
                last_seen=start + timedelta(minutes=5),
                stopped_at=None,
                arm="debiased" if IS_DEBIASED[at] else "aware",
                randomised=True,
                model_version=models[version],
                external_id=None,
                link_parameters={},
                answers=answers | {"why": "Private words"},
                interests={},
                shown=[{"major": major, "score": 0.1, "reasons": []} for major in "ABC"],
                ratings=[{"accept": accept, "perceived": "unsure"} for accept in accepts],
                seconds={},
            )
        )
    versions = {f"v{at}": Wording(protocol(text), {}, "") for at, text in enumerate(studies)}
    write_export(export_tables(records, versions), export_documents(versions), folder)
    return folder


def protocol(text):
    settings = tomllib.loads(text)
    del settings["recruitment"]
    return Protocol.model_validate(settings)


def by_arm(values):
    return values[IS_DEBIASED], values[~IS_DEBIASED]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return fairpath.analyze(export(tmp_path_factory.mktemp("export"), STUDY))


def test_planted_effects_are_findings_and_nothing_else_is(report):
    findings = [part.text for part in report.document.sections[0].parts]
    found = [
        text.split()[5].strip("“”") for text in findings if text.startswith("There is a difference")
    ]
    assert found == ["trust", "reliable", "odd", "told.kin"]
    assert any("before assignment on jobs" in text for text in report.document.cautions)
    page = as_html(report.document)
    assert "Private words" not in page and "<b>" not in page


def test_each_kind_matches_a_direct_call_and_all_are_corrected_together(report):
    found = {outcome.name: outcome for outcome in report.result.outcomes}
    items = np.array([ANSWERS["reliable"], 8 - ANSWERS["odd"]])

    def table(name):
        return stats.contingency.crosstab(IS_DEBIASED, ANSWERS[name]).count

    expected = {
        "trust": stats.ttest_ind(*by_arm(items.mean(axis=0)), equal_var=False).pvalue,
        "reliable": stats.mannwhitneyu(*by_arm(ANSWERS["reliable"])).pvalue,
        "odd": stats.mannwhitneyu(*by_arm(ANSWERS["odd"])).pvalue,
        "hours": stats.ttest_ind(*by_arm(ANSWERS["hours"]), equal_var=False).pvalue,
        "next": stats.chi2_contingency(table("next")).pvalue,
        "told.kin": stats.fisher_exact(table("kin")).pvalue,
    }
    tests = [found[name].contrasts[0] for name in expected]
    direct = list(expected.values())
    assert [test.p for test in tests] == pytest.approx(direct, abs=0)
    corrected = multipletests(direct, method="holm")[1]
    assert [test.p_holm for test in tests] == pytest.approx(corrected, rel=1e-6, abs=0)
    covariance = np.cov(items)
    assert found["trust"].reliability == pytest.approx(4 * covariance[0, 1] / covariance.sum())
    assert found["why"].answers[""].people == PEOPLE
    assert not found["why"].contrasts and not found["check"].contrasts


def test_a_sparse_table_gets_about_the_exact_p():
    first, second = np.array([0.0] * 7 + [1]), np.array([0.0] * 2 + [1] * 6)
    exact = stats.fisher_exact([[7, 1], [2, 6]]).pvalue
    assert CATEGORIES.compare(first, second).p == pytest.approx(exact, abs=0.006)


def test_null_studies_seldom_give_a_finding(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from analysis import false_findings

    rates = false_findings(200, 202, seed=0)
    assert rates["corrected"] <= 0.06 and rates["uncorrected"] > 0.25


def test_the_report_follows_the_plan_that_was_preregistered(tmp_path):
    result = fairpath.analyze(export(tmp_path / "export", STUDY + PLAN)).result
    trust = (ANSWERS["reliable"] + 8 - ANSWERS["odd"]) / 2
    kept = ANSWERS["check"] == 2
    difference = trust[kept & ~IS_DEBIASED].mean() - trust[kept & IS_DEBIASED].mean()
    assert result.primary.arm == "aware" and result.primary.estimate == pytest.approx(difference)
    assert result.primary.p_holm == result.primary.p and result.plan.departures == ()
    assert result.description.flow["Left out by the plan: failed an attention check"][""] == 20

    (tmp_path / "study.toml").write_text(STUDY + PLAN, encoding="utf-8")
    registered = fairpath.preregister(tmp_path)
    assert registered.result.fingerprint == result.plan.fingerprint
    assert registered.result.people_needed == 128  # Cohen's 64 a group, for d = 0.5
    page, asked = as_html(registered.document), protocol(STUDY)
    assert all(f">{question.id}<" in page for question in asked.questions)
    assert asked.consent.statements[0] in page and "We did not say so earlier" in page


@pytest.mark.parametrize(
    ("first", "second", "options", "departure"),
    [
        (PLAN, PLAN.replace('"trust"', '"hours"'), {}, "changed after 100 people had begun"),
        (PLAN, "", {}, "it was removed"),
        ("", PLAN, {}, "written after 100 people had begun"),
        (PLAN, PLAN, {"reference": "aware"}, "asked to compare debiased with aware"),
        (PLAN, PLAN, {"versions": "v0"}, "target is 180 people, and this report has 80"),
    ],
)
def test_departures_are_listed(tmp_path, first, second, options, departure):
    report = fairpath.analyze(export(tmp_path, STUDY + first, STUDY + second), **options)
    assert departure in " ".join(report.result.plan.departures)
    assert report.result.plan.primary_outcome == "trust"


@pytest.mark.parametrize(
    ("edited", "models", "change"),
    [
        (STUDY, ("m", "other"), "the model of debiased"),
        (STUDY.replace('"No", "b"', '"b", "No"'), ("m", "m"), "the answers to reliable"),
        (STUDY.replace("It is odd", "It is not odd"), ("m", "m"), "the wording of odd"),
    ],
    ids=["model", "labels", "wording"],
)
def test_a_material_change_is_pooled_only_on_request(tmp_path, edited, models, change):
    export(tmp_path, STUDY, edited, models=models)
    with pytest.raises(InputError, match=change):
        fairpath.analyze(tmp_path)
    with pytest.raises(InputError, match="whole export"):
        fairpath.analyze(tmp_path / "ratings.csv")
    assert fairpath.analyze(tmp_path, versions="v1").result.people == PEOPLE / 2
    assert change in fairpath.analyze(tmp_path, pool_versions=True).result.versions[0]


def test_the_planned_outcome_comes_first_and_the_exclusions_are_about_it(tmp_path):
    report = fairpath.analyze(export(tmp_path, STUDY + PLAN))
    planned, with_excluded, *_ = report.result.exclusions
    debiased, aware = by_arm((ANSWERS["reliable"] + 8 - ANSWERS["odd"]) / 2)
    assert planned.outcome == "trust" and planned.effect.p == report.result.primary.p
    assert with_excluded.people == 20
    assert with_excluded.effect.estimate == pytest.approx(aware.mean() - debiased.mean())
    table, exclusions = report.document.sections[1].parts
    assert table.rows[0][0] == "trust" and "trust" in report.document.lead.title
    assert "with lower answers in aware" in report.document.summary
    assert "Estimate for trust" in exclusions.header


@pytest.mark.parametrize("outcome", ["next", "told", "reliable", "accept"])
def test_any_kind_of_planned_outcome_is_drawn_first(tmp_path, outcome):
    report = fairpath.analyze(export(tmp_path, STUDY + PLAN.replace("trust", outcome)))
    assert report.document.lead.draw().axes[0].patches
    assert report.result.exclusions[0].effect.p == report.result.primary.p


def test_screen_outs_have_their_own_row(tmp_path):
    people = pl.read_csv(export(tmp_path, STUDY) / "participants.csv", infer_schema=False)
    unassigned = pl.DataFrame(
        {"id": ["a", "b", "c"], "status": ["screened_out", "screened_out", "unfinished"]}
    ).with_columns(protocol_version=pl.lit("v0"))
    pl.concat([people, unassigned], how="diagonal").write_csv(tmp_path / "participants.csv")
    flow = fairpath.analyze(tmp_path).result.description.flow
    assert flow["Screened out"] == {"": 2} and flow["Left before being assigned"] == {"": 1}


@pytest.mark.parametrize("raffle", ["true", "false"])
def test_the_preregistration_tells_an_ethics_board_what_happens_to_people(tmp_path, raffle):
    study = STUDY.replace("raffle = false", f"raffle = {raffle}") + PLAN
    (tmp_path / "study.toml").write_text(study, encoding="utf-8")
    registered = fairpath.preregister(tmp_path)
    page = as_html(registered.document)
    assert ("There is a raffle" in page) == (raffle == "true")
    assert "screened out if age is under 18" in page and "After withdrawal there remain" in page
    assert "contact is empty" in registered.result.concerns[0] and "contact is empty" in page


def test_a_slight_change_is_pooled(tmp_path):
    edited = STUDY.replace("It is odd.", "It is odd!").replace('"Ours"', '"More"')
    assert fairpath.analyze(export(tmp_path, STUDY, edited)).result.people == PEOPLE


def test_the_commands_work_on_a_study_folder(cli, tmp_path):
    cli("study", "init", "s")
    assert "has no plan" in cli("study", "preregister", "s", "-o", "p.md", fails=True).stderr
    (tmp_path / "s/study.toml").write_text(STUDY + PLAN, encoding="utf-8")
    cli("study", "preregister", "s", "-o", "p.md")
    assert r"\<b\>Reliable" in (tmp_path / "p.md").read_text(encoding="utf-8")
    assert "this report has 0" in cli("study", "analyze", "s").stdout
