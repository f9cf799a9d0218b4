"""Hiring audits as they come: tables of counts, small groups and Local Law 144."""

from itertools import pairwise

import pytest
from scipy.stats import fisher_exact

import fairpath
from fairpath import InputError
from fairpath.auditing.decisions.result import failures
from fairpath.report.document import Grid

EEOC = {
    "White (Not Hispanic or Latino)": (400, 1000),
    "Black or African American (Not Hispanic or Latino)": (100, 500),
    "Native Hawaiian or Other Pacific Islander (Not Hispanic or Latino)": (1, 12),
}


def audit(selected_of, **options):
    selected, applicants = zip(*selected_of.values(), strict=True)
    table = {"race": list(selected_of), "applicants": applicants, "selected": selected}
    options = {"group": "race", "decision": "selected", "out_of": "applicants"} | options
    return fairpath.audit(table, **options)


@pytest.mark.parametrize(
    ("passed", "rates"),
    [
        ({"White": (16, 25), "Black": (3, 8), "Hispanic": (3, 8)}, [37.5, 37.5, 64.0]),
        ({"White": (25, 43), "Black": (6, 19), "Hispanic": (3, 15)}, [31.6, 20.0, 58.1]),
    ],
    ids=["captains", "lieutenants"],
)
def test_ricci_v_destefano_is_flagged_with_an_exact_test(passed, rates):
    report = audit(passed)
    assert (100 * report.by_group["selection_rate"]).round(1).to_list() == rates
    assert failures(report.result, ["four-fifths"], strict=False) == [
        "four-fifths by race: flagged"
    ]
    pair = report.result.tables[0].criteria["four_fifths"].widest
    cells = [
        (passed[name][0], passed[name][1] - passed[name][0]) for name in (pair.higher, pair.lower)
    ]
    assert pair.exact_p == pytest.approx(fisher_exact(cells).pvalue)
    for words in (
        "80% rule flags",
        f"p = {pair.exact_p:.3f}",
        "are small",
        "“Black”",
        "“Hispanic”",
    ):
        assert words in report.document.summary


def test_counts_give_the_audit_of_their_rows():
    rows = fairpath.audit(group={"race": list("aaabb")}, decision=[1, 1, 0, 1, 0]).result
    assert audit({"a": (2, 3), "b": (1, 2)}).result.tables == rows.tables


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ({"a": (5, 3), "b": (1, 2)}, {}, "'selected' is more than 'applicants'"),
        ({"a": (0.5, 3), "b": (0.2, 2)}, {}, "whole count"),
        ({"a": (None, 3), "b": (1, 2)}, {}, "whole count"),
        ({"a": (2, 3), "b": (1, 2)}, {"threshold": 2}, "Leave out"),
        ({"a": (25, 43), "b": (6, 19), "c": (3, 15)}, {"out_of": None}, "`out_of`"),
        ({"a": (25, 43), "b": (6, 19)}, {"out_of": None, "weight": "applicants"}, "`out_of`"),
    ],
)
def test_counts_that_cannot_be_right_are_refused(counts, options, message):
    with pytest.raises(InputError, match=message):
        audit(counts, **options)


def test_a_real_gap_is_not_put_down_to_chance():
    summary = audit({"a": (700, 3000), "b": (900, 3000)}).document.summary
    assert "The gap is real; only whether the ratio, 0.778" in summary and "chance" not in summary


def test_one_person_out_of_one_is_no_clear_gap():
    [table] = audit({"a": (200, 10_000), "b": (200, 10_000), "c": (1, 1)}).result.tables
    assert table.criteria["independence"].verdict == "met"


def test_the_law_divides_by_the_highest_category_however_small():
    report = audit({"A": (100, 200), "B": (90, 200), "C": (20, 25)}, ll144=True)
    [law] = report.result.local_law_144
    assert [row.impact_ratio for row in law.categories] == pytest.approx([0.625, 0.5625, 1])
    assert [row.small for row in law.categories] == [False, False, True]
    assert report.document.summary.startswith("By race, “B” has an impact ratio of 0.562")
    assert "“C” (only 25 people)" in report.document.summary
    assert failures(report.result, ["four_fifths"], strict=False)


def test_solid_ratios_come_first():
    first, lowest = audit(EEOC, ll144=True).document.summary.split("The lowest impact ratio")
    assert first.startswith("By race, “Black")
    assert "0.208" in lowest and "only 12 people" in lowest


def test_a_label_outside_the_laws_categories_is_named_first():
    report = audit(EEOC | {"Opt Out": (90, 100), "Code 7": (80, 100)}, ll144=True)
    assert report.document.summary.startswith("In race, the law has no category “Code 7”.")
    assert report.result.local_law_144[0].unknown == 100


def test_an_intersection_has_one_row_of_unknowns():
    groups = {"sex": ["F", None, "M", None], "race": [None, "a", "b", "b"]}
    *_, crossed = fairpath.audit(group=groups, decision=[1, 0, 1, 0]).result.tables
    assert [(group.name, group.n) for group in crossed.groups if group.unknown] == [("unknown", 3)]


def test_long_labels_do_not_overprint():
    table = {
        "sex": ["Female"] * 3 + ["Male"] * 3,
        "race": [*EEOC] * 2,
        "selected": [400, 100, 1, 400, 200, 2],
        "applicants": [1000, 500, 12] * 2,
    }
    report = fairpath.audit(
        table, group=["sex", "race"], decision="selected", out_of="applicants", ll144=True
    )
    charts = {finding.what: finding.chart for finding in report.document.findings}
    for by, rows in {"race": 3, "sex × race": 6}.items():
        figure = charts[f"the impact ratio by {by}"].draw()
        figure.draw_without_rendering()
        boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
        assert len(boxes) == rows and not any(a.overlaps(b) for a, b in pairwise(boxes))


def test_the_answer_names_every_flagged_category_and_each_column():
    assert "2 are flagged for a ratio under 0.8, including “Hispanic”" in (
        audit({"White": (16, 25), "Black": (3, 8), "Hispanic": (3, 8)}, ll144=True).document.summary
    )
    table = {
        "sex": ["Female", "Female", "Male", "Male"],
        "race": ["Black", "White"] * 2,
        "selected": [100, 200, 300, 600],
        "applicants": [1000] * 4,
    }
    options = {"group": ["sex", "race"], "decision": "selected", "out_of": "applicants"}
    summary = fairpath.audit(table, ll144=True, **options).document.summary
    assert summary.startswith("By sex, “Female” has an impact ratio of 0.333")
    assert "By race, “Black” has an impact ratio of 0.500" in summary


def test_a_tiny_highest_category_does_not_hide_a_clear_gap():
    counts = {"White": (800, 2000), "Black": (400, 2000), "Asian": (1, 1)}
    summary = audit(counts, ll144=True).document.summary
    assert summary.startswith("By race, 20.0% of “Black” were selected, against 40.0% of “White”")
    assert "impact ratio of 0.200" in summary and "“Asian” (only 1 person)" in summary


def test_a_small_group_with_a_low_ratio_is_not_covered_by_the_others_verdict():
    large = {"A": (2400, 4000), "B": (2380, 4000)}
    summary = audit(large | {"C": (6, 19)}).document.summary
    assert summary.startswith("Every criterion is met among groups of 30 or more.")
    assert "“C” (only 19 people) is too small to judge" in summary
    assert f"p = {fisher_exact([[6, 13], [2400, 1600]]).pvalue:.3f}" in summary
    assert "“C”" not in audit(large | {"C": (11, 19)}).document.summary


def test_strict_fails_a_small_group_that_is_too_small_to_judge():
    result = audit({"a": (300, 1000), "b": (295, 1000), "c": (3, 25)}).result
    assert not failures(result, ["any"], strict=False)
    assert failures(result, ["any"], strict=True) == ["four-fifths by race, for c: too little data"]


def test_a_small_groups_low_ratio_is_stated_beside_a_failure():
    summary = audit({"a": (2400, 4000), "b": (1200, 4000), "c": (8, 20)}).document.summary
    assert "also under 0.8 for “c” (only 20 people) at 0.667" in summary


@pytest.mark.parametrize("label", ["Total", "All applicants"])
def test_a_row_of_totals_is_no_group(label):
    with pytest.raises(InputError, match="row of totals"):
        audit({"a": (2, 3), label: (3, 5), "b": (1, 2)})
    assert audit({"a": (2, 3), "b": (2, 3)}).result.people == 6


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ({"a": (200, 200), "b": (200, 200)}, "whether that fails differential fairness"),
        ({"a": (19_900, 20_000), "b": (19_700, 20_000)}, "That fails differential fairness"),
        ({"a": (1000, 200_000), "b": (1200, 200_000)}, "only whether it fails the 80% rule"),
    ],
)
def test_a_gap_within_the_margin_names_the_criterion_that_is_at_issue(counts, words):
    report = audit(counts)
    assert report.result.tables[0].criteria["independence"].verdict == "met"
    assert words in report.document.summary


def test_twenty_four_of_forty_two_is_flagged():
    report = audit({"a": (24, 42), "b": (6, 19), "c": (3, 15)})
    assert report.result.tables[0].criteria["four_fifths"].verdict == "flagged"
    assert "Fisher's exact test" in report.document.summary


def grids(report):
    return {part.title: part for part in report.document.parts() if isinstance(part, Grid)}


def test_one_comparison_has_one_verdict_and_an_excluded_category_no_ratio():
    counts = {"White": (230, 780), "Black": (54, 310), "Asian": (22, 72), "Pacific": (4, 9)}
    report = audit(counts, ll144=True, exclude_rare="Too few")
    summary = report.document.summary
    assert summary.count("0.570") == summary.count("Chance") == 1
    assert "against 29.5% of “White”. Chance does not explain the gap." in summary
    assert report.by_group.filter(group="Pacific")["impact_ratio"].item() is None
    assert "reason: “Too few”. *" in grids(report)["Local Law 144: race"].note
    assert "Not drawn: “Pacific”" in report.document.lead.description


def test_a_real_gap_is_never_headed_too_little_data():
    report = audit({"a": (4240, 10_000), "b": (4680, 10_000)})
    assert "The gap is real" in report.document.findings[0].text
    assert report.document.findings[0].verdict == "differs"
    assert grids(report)["Criteria"].rows[0][2] == "real gap; may be within the margin"
    assert "5 points" in report.document.terms["Margin"]


def test_large_categories_lead_though_one_person_is_the_highest():
    counts = {"White": (243, 606), "Black": (69, 238), "Asian": (1, 1), "Hispanic": (0, 2)}
    summary = audit(
        counts | {f"Pacific {n}": (1, 3) for n in range(6)}, ll144=True
    ).document.summary
    assert summary.startswith("By race, 29.0% of “Black” were selected, against 40.1% of “White”")
    assert f"p = {fisher_exact([[69, 169], [243, 363]]).pvalue:.3f}" in summary
    assert "9 are flagged" in summary and "--exclude-rare" in summary


def test_the_eeocs_spellings_of_one_category_are_one():
    report = audit(EEOC | {"White": (4, 10), "Black": (2, 10), "White (Hispanic)": (1, 5)})
    assert report.by_group["n"].sort().to_list() == [5, 12, 510, 1010]
    assert sum("read as one group" in note for note in report.result.notes) == 2


def test_the_law_wants_both_columns():
    cautions = audit({"Female": (30, 100), "Male": (35, 100)}, ll144=True).document.cautions
    assert any("also wants race, and the intersection" in caution for caution in cautions)


@pytest.mark.parametrize("ll144", [False, True])
def test_a_ratio_is_not_rounded_up_to_its_threshold(ll144):
    report = audit({"a": (5000, 10_000), "b": (3998, 10_000)}, ll144=ll144)
    assert "0.7996" in report.document.summary and "0.800" not in str(report)


def test_one_gap_has_one_interval():
    report = audit({"White": (25, 43), "Black": (6, 19), "Hispanic": (3, 15)})
    tables = grids(report)
    ratios = {row[0]: row[2] for row in tables["Rates with 95% intervals, by race"].rows}
    assert ratios["Hispanic *"] in report.document.summary and ratios["White"] == "reference"
    assert tables["Findings, in order"].rows[0][1:3] == ["Hispanic", "White"]
    two = audit({"a": (200, 1000), "b": (400, 1000)})
    assert grids(two)["Criteria"].rows[0][4] in two.document.summary


def test_a_value_is_written_at_its_mark():
    [axes] = audit(EEOC, ll144=True).document.lead.draw().axes
    assert {text.get_text(): round(text.xy[0], 3) for text in axes.texts} == {
        "0.500": 0.5,
        "0.208": 0.208,
        "1.000": 1,
    }


def repeated(rows, **options):
    """100 women of whom 29 are hired, and 100 men of whom 49 are. The last of each has `rows`."""
    people = [
        (f"{sex}{number}", sex, None if hired is None else str(hired))
        for sex, hires in {"F": 29, "M": 49}.items()
        for number in range(100)
        for hired in (rows if number == 99 else [int(number < hires)])
    ]
    table = dict(zip(["applicant_id", "sex", "hired"], zip(*people, strict=True), strict=True))
    return fairpath.audit(table, group="sex", decision="hired", **options)


@pytest.mark.parametrize("rows", [[0] * 40, [0, None, None], [0, "NA"]])
def test_a_person_on_many_rows_counts_once(rows):
    report = repeated(rows)
    assert report.result.people == 200
    assert report.by_group.select("n", "selected", "small").rows() == [
        (100, 29, False),
        (100, 49, False),
    ]
    assert report.document.summary == repeated([0]).document.summary
    assert any("counts once" in caution for caution in report.document.cautions)


def test_parts_of_people_get_no_exact_test():
    report = repeated([0, 0, 1], min_group=200, tolerance=0.3)
    assert report.by_group["selection_rate"][0] == pytest.approx((29 + 1 / 3) / 100)
    ratio = report.result.tables[0].criteria["four_fifths"]
    assert ratio.verdict == "flagged" and ratio.widest.exact_p is None


def test_survey_weights_do_not_make_a_group_small():
    table = {"sex": ["F", "M"] * 40, "hired": [1, 1, 0, 0] * 20, "w": [50.0] * 2 + [1.0] * 78}
    report = fairpath.audit(table, group="sex", decision="hired", sampling_weight="w")
    assert report.by_group["effective_n"].max() < 30 and not report.by_group["small"].any()


def test_the_laws_answer_names_each_large_category_that_is_flagged():
    races = ["White", "Asian", "Black or African American", "Two or More Races"]
    counts = {
        "race": [*(f"{race} (Not Hispanic or Latino)" for race in races), "Hispanic or Latino"],
        "applicants": [1000, 600, 500, 12, 420],
        "selected": [450, 260, 130, 1, 139],
    }
    report = fairpath.audit(
        counts, group="race", decision="selected", out_of="applicants", ll144=True
    )
    assert "“Black or African American” has" in report.document.summary
    assert "“Hispanic or Latino” at 0.735" in report.document.summary
