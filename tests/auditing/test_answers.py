"""Reports' answers against simulated truths, and against their own tables."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fairpath
from fairpath.report.document import Grid, Standing

SIMULATION = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "benchmarks/answers.py"))
REASSURES = re.compile(r"criterion is met|is within the margin|much the same|No major was|can use")
NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?(?<!,)%?")


def simulated(settings, size, count):
    return [trial for setting in settings for trial in SIMULATION.trials(setting, size, count)]


@pytest.fixture(scope="module")
def fair():
    return simulated(SIMULATION.FAIR, 0, 20)


@pytest.fixture(scope="module")
def planted():
    return simulated(SIMULATION.PLANTED, 0.2, 10)


@pytest.fixture(scope="module")
def borderline():
    return simulated(SIMULATION.FAIR, 0.045, 4)


def numbers_outside_tables(document):
    grids = [part for part in document.parts() if isinstance(part, Grid)]
    cells = " ".join(cell for grid in grids for row in (grid.header, *grid.rows) for cell in row)
    said = re.sub(r"top.\d+", "", document.summary)
    return set(NUMBER.findall(said)) - set(NUMBER.findall(cells))


def fails(audit):
    overall = {found.verdict for table in audit.tables for found in table.criteria.values()}
    within = {
        found.verdict
        for conditional in audit.conditional
        for stratum in conditional.strata
        for found in stratum.table.criteria.values()
    }
    return bool(overall & {"not met", "flagged"} or "not met" in within)


def test_a_fair_system_is_seldom_said_to_differ(fair):
    assert np.mean(list(map(SIMULATION.asserts_a_disparity, fair))) <= 0.05


def test_a_planted_disparity_is_named_first(planted):
    assert np.mean(list(map(SIMULATION.names_the_plant_first, planted))) >= 0.95


def test_no_answer_reassures_while_a_verdict_fails(fair, planted, borderline):
    reassured = failing = 0
    for trial in (*fair, *planted, *borderline):
        if not isinstance(audit := trial.report.result, fairpath.Audit):
            continue
        reassures = bool(REASSURES.search(trial.report.document.summary))
        assert not (fails(audit) and reassures), trial.report.document.summary
        reassured, failing = reassured + reassures, failing + fails(audit)
    assert reassured and failing


def test_every_number_in_an_answer_is_in_a_table(fair, planted, borderline):
    for trial in (*fair, *planted, *borderline):
        assert not numbers_outside_tables(trial.report.document), trial.report.document.summary


def test_so_it_is_for_the_other_reports(raters):
    people = raters.drop_nulls().with_columns(
        good=raters.drop_nulls()["Q1"] > 3, old=raters.drop_nulls()["Q2"] > 3
    )
    people = people.with_columns(
        score=people["Q1"] + people["Q2"] + people["Q3"], new=people["Q3"] > 2
    )
    scored = {"group": "gender", "score": "score"}
    reports = [
        fairpath.audit(people, group="gender", decision=["old", "new"], truth="good"),
        fairpath.audit(people, truth="Q4", **scored),
        fairpath.mitigate(people, truth="good", **scored),
        fairpath.mitigate(people, truth="good", criterion="four_fifths", **scored),
        fairpath.proxies(people.select("gender", "Q1", "Q2", "Q3"), group="gender"),
        fairpath.evaluate(raters, interests="Q1:Q16", method="fair"),
        fairpath.evaluate(raters, interests="Q1:Q16", method="projection"),
    ]
    for report in reports:
        assert not numbers_outside_tables(report.document), report.document.summary


def test_the_first_chart_is_that_of_the_first_finding(planted):
    for trial in planted:
        first = trial.report.document.findings[0]
        assert first.standing != Standing.CLEAR or trial.report.document.lead is first.chart


def test_curves_that_cross_do_not_mean_the_same():
    shifts = np.where(SIMULATION.SCORES <= 5, 0.15, -0.15)
    report = SIMULATION.scored(np.random.default_rng(0), shifts, "r1", 500)
    gaps = [group.calibration_gap.value for group in report.result.scores.tables[0].groups]
    assert max(abs(gap or 0) for gap in gaps) < 0.03
    assert "much the same" not in report.document.summary
    clear = [found.text for found in report.document.findings if found.standing == Standing.CLEAR]
    for words in (
        "of 1 to 5, “r1” are truly positive more",
        "of 6 to 10, “r1” are truly positive less",
    ):
        assert any(words in text for text in clear)


def by_site(shifts):
    """The answer where “r1” is shifted at each site."""
    table = SIMULATION.cells(race=["r0", "r1", "r2"], site=range(len(shifts)))
    chances = 0.5 + np.array(shifts)[table["site"]] * (table["race"] == "r1").to_numpy()
    options = {"group": "race", "given": "site"}
    report = SIMULATION.audit_counts(np.random.default_rng(0), table, 3000, chances, **options)
    return report.document.summary


def test_strata_that_cancel_are_both_named():
    summary = by_site([0.15, -0.15, 0])
    assert "in site “0”" in summary and "in site “1”" in summary


def test_strata_that_repeat_the_overall_gap_are_not_named():
    assert "in site" not in by_site([0.15, 0.15, 0.15])


def test_a_second_model_is_compared_where_it_changes_most():
    rng = np.random.default_rng(0)
    group = rng.choice(["a", "b", "c"], 9000, p=[0.5, 0.4, 0.1])
    models = {"old": rng.random(9000) < 0.5, "new": rng.random(9000) < 0.5 + 0.2 * (group == "c")}
    summary = fairpath.audit(group=group, decision=models).document.summary
    assert "new raises the selection of “c”" in summary


def test_a_stratum_that_fails_is_named_though_the_mix_explains_the_overall_gap():
    table = SIMULATION.cells(race=["r0", "r1"], site=[0, 1, 2])
    people, chances = [300, 3000, 600, 300, 600, 3000], [0.4, 0.2, 0.7, 0.6, 0.2, 0.68]
    options = {"group": "race", "given": "site"}
    report = SIMULATION.audit_counts(np.random.default_rng(1), table, people, chances, **options)
    assert "no gap is clear" in report.document.summary
    assert "in site “0”" in report.document.summary


def test_noise_between_small_groups_does_not_hide_lists_that_differ():
    rng = np.random.default_rng(0)
    group = np.repeat(["a", "b", "c", "d"], [6000, 6000, 110, 110])
    is_steered = (group == "b") & (rng.random(len(group)) < 0.12)
    majors = np.where(is_steered, 0, rng.integers(20, size=len(group)))
    lists = {"id": range(len(group)), "rank": [1] * len(group), "major": majors, "group": group}
    report = fairpath.audit_lists(lists, group="group")
    assert set(report.result.lists.gap[1].groups) != {"a", "b"}
    assert report.document.summary.startswith("Groups see different majors")
    assert "“a” and “b”" in report.document.summary


COUNTS = st.lists(st.sampled_from([0, 1, 4, 25, 300, 5000]), min_size=16, max_size=16)
OPTIONS = st.sampled_from(
    [
        {"group": "race", "truth": "good"},
        {"group": ["race", "sex"], "ll144": True},
        {"group": ["race", "sex"], "adverse": True, "truth": "good"},
        {"group": "race", "given": "sex", "truth": "good"},
        {"group": "race", "given": "sex", "ll144": True},
    ]
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(COUNTS.filter(any), OPTIONS)
def test_any_table_gets_an_answer_that_its_tables_bear_out(people, options):
    table = SIMULATION.cells(race=["a", "b"], sex=["F", "M"], good=[0, 1], hired=[0, 1])
    report = fairpath.audit(
        table.with_columns(n=np.array(people)), decision="hired", weight="n", **options
    )
    assert report.document.summary and not numbers_outside_tables(report.document)
    assert not (fails(report.result) and REASSURES.search(report.document.summary))


def test_the_majors_that_an_answer_names_have_their_figures_in_a_table():
    rng = np.random.default_rng(0)
    group = rng.choice(["a", "b"], 3000)
    majors = np.where(rng.random(3000) < 0.3, group, rng.choice(list("cdefg"), 3000))
    lists = {"id": range(3000), "rank": [1] * 3000, "major": majors, "group": group}
    document = fairpath.audit_lists(lists, group="group").document
    assert "is shown to" in document.summary
    assert not numbers_outside_tables(document)


def test_lists_that_miss_one_groups_unusual_choices_say_so():
    rng = np.random.default_rng(0)
    group = rng.choice(["F", "M"], 4000)
    is_unusual = rng.random(4000) < 0.15
    own = np.where((group == "F") == is_unusual, "Physics", "Nursing")
    # Both groups' lists are right equally often in all.
    chance = np.where(group == "M", 0.7, np.where(is_unusual, 0.3, 0.77))
    lists = {"id": range(4000), "rank": [1] * 4000}
    lists["major"] = np.where(rng.random(4000) < chance, own, "Law")
    people = {"id": range(4000), "gender": group, "major": own}
    summary = fairpath.audit_lists(
        lists, people=people, group="gender", truth="major"
    ).document.summary
    assert re.search(r"in a minority in their major, [23]\d\.\d% of “F” have it", summary)


@pytest.mark.parametrize("shifted", [0, 0.25])
def test_a_large_catalogues_gap_is_told_from_its_wide_chance_level(shifted):
    rng = np.random.default_rng(0)
    group = rng.choice(["a", "b"], 4000)
    is_steered = (group == "b") & (rng.random(4000) < shifted)
    items = rng.integers(np.where(is_steered, 40, 400))
    lists = {"id": range(4000), "rank": [1] * 4000, "major": items, "group": group}
    report = fairpath.audit_lists(lists, group="group")
    gap = report.result.lists.gap[1]
    assert gap.value < 2.5 * gap.chance
    assert report.document.summary.startswith("Groups see different") == bool(shifted)
