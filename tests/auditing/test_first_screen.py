"""What a reader of an audit sees first: the answer, its chart and the cautions."""

import re

import numpy as np
import pytest

import fairpath
from fairpath.auditing.decisions.result import failures
from fairpath.auditing.proxies.unawareness import UNAWARE
from fairpath.report.files import as_html


def people(**columns):
    """The same score means the same for A and B, but A's scores are higher."""
    cells = {
        "group": ["A"] * 4 + ["B"] * 4,
        "score": [2, 2, 1, 1] * 2,
        "truth": [1, 0, 1, 0] * 2,
        "people": [2400, 600, 200, 800, 800, 200, 600, 2400],
    }
    return cells | columns


def audit_score(table, **options):
    return fairpath.audit(
        table, group="group", score="score", threshold=2, truth="truth", weight="people", **options
    )


def test_a_risk_score_opens_with_the_harm_and_the_errors_and_does_not_reassure():
    document = audit_score(people(), adverse=True).document
    assert document.summary.startswith(
        "The harm of being selected falls unequally by group: 75.0% of “A”"
    )
    assert (
        f"{600 / 1400:.1%} of “A” were wrongly selected, against {200 / 2600:.1%}"
        in document.summary
    )
    assert "much the same" not in document.summary
    assert any("much the same" in finding.text for finding in document.findings)
    assert [panel.get_xlabel() for panel in document.lead.draw().axes] == ["Selected, of everyone"]


def test_a_clear_gap_leads_a_wider_one_that_may_be_luck():
    cells = {"A": (500, 500, 2000, 8000), "B": (500, 500, 500, 9500), "C": (12, 23, 100, 900)}
    table = {"g": np.repeat(list(cells), 4), "d": [1, 0, 1, 0] * 3, "t": [1, 1, 0, 0] * 3}
    table["n"] = np.ravel(list(cells.values()))
    summary = fairpath.audit(table, group="g", decision="d", truth="t", weight="n").document.summary
    assert "against 5.0% of “B”, a gap of 15.0 points" in summary
    assert "of the truly positive" not in summary


def test_a_score_that_means_less_for_one_group_is_not_called_the_same():
    table = people(people=[2400, 600, 200, 800, 400, 600, 150, 2850])
    assert "does not mean the same" in audit_score(table).document.summary


@pytest.mark.parametrize(("min_group", "measured"), [(10, True), (30, False)])
def test_min_group_decides_who_gets_a_calibration_gap(min_group, measured):
    report = audit_score(people(people=[24, 6, 2, 8, 4, 1, 3, 12]), min_group=min_group)
    assert (report.result.scores.tables[0].groups[1].calibration_gap.value is not None) == measured
    assert any("“B” (20)" in caution for caution in report.document.cautions) != measured


def test_one_group_is_not_a_comparison_and_unknowns_are_counted():
    document = fairpath.audit(group={"sex": ["F", "F", "F", None]}, decision=[1, 0, 1, 1]).document
    assert document.summary.startswith("There is nothing to compare")
    assert any("1 person of unknown sex" in caution for caution in document.cautions)
    assert "Quality-of-service" not in as_html(document)


def test_a_second_model_is_in_the_answer():
    table = people(old=[1, 1, 0, 0] * 2, new=[1, 1, 0, 0, 1, 1, 1, 0])
    report = fairpath.audit(table, group="group", decision=["old", "new"], weight="people")
    assert report.document.summary.startswith("For old: ")
    assert (
        "new raises the selection of “B” relative to “A”: +15.0 points" in report.document.summary
    )


def test_local_law_144_leads_with_its_lowest_ratio():
    document = audit_score(people(), ll144=True).document
    assert "Local Law 144" in document.title
    assert document.summary.startswith("By group, “B” has an impact ratio of 0.333")


def test_a_rule_fitted_to_noise_is_not_said_to_work():
    random = np.random.default_rng(0)
    noise = {"group": ["A", "B"] * 20, "score": random.random(40), "truth": [0, 0, 1, 1] * 10}
    fitted = fairpath.mitigate(noise, group="group", score="score", truth="truth")
    assert re.search("chance can explain|does not hold", fitted.document.summary)
    real = fairpath.mitigate(
        people(), group="group", score="score", truth="truth", weight="people", margin=0.6
    )
    assert "meets the target" in real.document.summary


def test_compas_claims_no_direction_for_a_gap_within_chance(shared):
    def summary(group):
        options = {"score": "decile_score", "threshold": 5, "truth": "two_year_recid"}
        return fairpath.audit(shared / "audit/compas.csv", group=group, **options).document.summary

    assert "44.8% of “African-American” were wrongly selected" in summary("race")
    assert "understates" not in summary("race") and "overstates" not in summary("race")
    assert summary("sex").startswith("A given decile_score does not mean the same for “Female”")


def test_berkeley_claims_no_reversal_that_chance_explains(shared):
    report = fairpath.audit(
        shared / "audit/berkeley.csv",
        group="gender",
        decision="admit",
        positive="Admitted",
        weight="count",
        given="dept",
    )
    assert "no gap is clear: 43.0% of “Female” against 38.7%" in report.document.summary
    rows = [label.get_text() for label in report.document.lead.draw().axes[0].get_yticklabels()]
    assert rows[:3] == ["Everyone", "At the same mix of dept", "dept A"]
    department_b = report.result.conditional[0].strata[1].table
    assert department_b.criteria["four_fifths"].measure.value == pytest.approx(
        (353 / 560) / (17 / 25)
    )


def test_evaluate_says_for_whom_the_lists_are_right_less_often(shared):
    report = fairpath.evaluate(shared / "riasec/items.csv", interests="R1:C8", method="fair")
    women, men = report.result.methods["fair"].tables[0].groups
    for group in (women, men):
        assert (
            f"{group.accuracy[3].hit_rate.value:.1%} of “{group.name}”" in report.document.summary
        )
    assert "alike" not in report.document.summary and "much the same" not in report.document.summary
    assert (
        "“male” in business, 65.8% have it in their top 3, down from 81.6%"
        in report.document.summary
    )
    first_screen = " ".join([report.document.summary, *report.document.cautions[:1]])
    fell = women.minority_change.value <= -0.01
    assert ("Where “female” are a minority" in first_screen) == fell


def test_a_blind_rule_counts_those_who_lose_within_a_group_that_gains():
    random = np.random.default_rng(0)
    sex = random.choice(["F", "M"], 4000)
    score = random.beta(np.where(sex == "F", 2, 3), 3).round(3)
    report = fairpath.mitigate(
        group=sex, score=score, truth=random.binomial(1, score), criterion="four-fifths", blind=True
    )
    losers = round(sum(group.lose for group in report.result.groups))
    assert losers > 0 and f"{losers:,} lose" in report.document.summary


@pytest.mark.parametrize("criterion", ["equal-opportunity", "equal_opportunity"])
def test_a_criterion_has_both_spellings_everywhere(criterion):
    table = people()
    assert failures(audit_score(table).result, [criterion], strict=False)
    options = {"group": "group", "score": "score", "truth": "truth", "weight": "people"}
    mended = fairpath.mitigate(table, criterion=criterion, margin=0.6, **options)
    assert mended.result.goal.criterion == fairpath.scorer(criterion).criterion


def test_compas_says_for_whom_calibration_is_met_and_whose_rate_is_whose(shared):
    options = {"score": "decile_score", "threshold": 5, "truth": "two_year_recid", "adverse": True}
    report = fairpath.audit(shared / "audit/compas.csv", group=["race", "sex"], **options)
    assert "“Native American” (only 18 people) at 0.422" in report.document.summary
    page = as_html(report.document)
    assert "against 32.4% for “Male”" in page and "-16.7 to -7.9" not in page
    assert any("calibration by race (though met for" in text for text in report.document.cautions)


def test_a_rule_states_its_cost_and_its_lots():
    report = fairpath.mitigate(
        people(), group="group", score="score", truth="truth", weight="people"
    )
    drawn = round(sum(group.by_lot for group in report.result.groups))
    assert f"draws lots for {drawn:,} people" in report.document.cautions[1]
    now = 1 - report.result.groups[0].after.true_positive_rate
    assert f"passing over of “A”, from {200 / 2600:.1%} to {now:.1%}" in report.document.summary


def test_who_gains_and_loses_comes_first_and_tiny_groups_do_not_set_the_verdict(shared):
    options = {"score": "decile_score", "threshold": 5, "truth": "two_year_recid", "adverse": True}
    report = fairpath.mitigate(shared / "audit/compas.csv", group="race", **options)
    assert re.match(r"Compared with today's threshold, \d+ people gain", report.document.summary)
    assert set(report.result.small_groups) == {"Asian", "Native American"}
    assert report.result.after.gap < 0.15


def test_lists_that_differ_say_which_way():
    majors = ["art"] * 150 + ["law"] * 50 + ["art"] * 50 + ["law"] * 153
    sexes = ["F"] * 200 + ["M"] * 200 + ["X"] * 3
    lists = {"id": range(403), "rank": [1] * 403, "major": majors, "sex": sexes}
    document = fairpath.audit_lists(lists, group="sex").document
    assert document.lead.description.endswith("Not drawn: “X”.")
    assert "“art” is shown to 75.0% of “F”, against 25.0%" in document.summary


def test_proxies_says_what_its_blind_model_does():
    random = np.random.default_rng(0)
    sex = random.choice(["F", "M"], 1000)
    hours = random.normal(40 + 10 * (sex == "M"), 5).round(1)
    table = {"sex": sex, "hours": hours, "paid": hours + random.normal(0, 3, 1000) > 45}
    report = fairpath.proxies(table, group="sex", truth="paid")
    rates = report.result.unawareness.models[UNAWARE].selection["sex"].rates
    assert (
        f"{rates['F'].value:.1%} of “F”, against {rates['M'].value:.1%}" in report.document.summary
    )
    assert ">Against<" not in as_html(report.document)
    assert "of the seed list" not in str(fairpath.proxies(table, group="sex"))
