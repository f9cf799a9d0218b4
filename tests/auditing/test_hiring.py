"""Hiring audits as they come: tables of counts, small groups and Local Law 144."""

from itertools import pairwise

import pytest
from scipy.stats import fisher_exact

import fairpath
from fairpath import InputError
from fairpath.auditing.decisions.result import failures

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
    assert "“C” has only 25 people" in report.document.summary
    assert failures(report.result, ["four_fifths"], strict=False)


def test_solid_ratios_come_first():
    first, lowest = audit(EEOC, ll144=True).document.summary.split("The lowest impact ratio")
    assert "Black" in first and "Hawaiian" not in first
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
        "selected": [300, 20, 1, 400, 200, 2],
        "applicants": [1000, 500, 12] * 2,
    }
    report = fairpath.audit(
        table, group=["sex", "race"], decision="selected", out_of="applicants", ll144=True
    )
    figure = report.document.lead.draw()
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
    assert len(boxes) == 6 and not any(a.overlaps(b) for a, b in pairwise(boxes))
