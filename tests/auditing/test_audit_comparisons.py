"""Whom an audit compares, and what it says first."""

import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairpath
from fairpath import InputError
from fairpath.auditing.decisions.result import failures


def audit(selected_of, **options):
    """`selected_of` gives each group, or each group and month, as (selected, people)."""
    rows = []
    for key, (selected, people) in selected_of.items():
        group, month = key if isinstance(key, tuple) else (key, "")
        rows += [(group, month, 1, selected), (group, month, 0, people - selected)]
    table = pl.DataFrame(rows, schema=["g", "month", "d", "n"], orient="row")
    return fairpath.audit(table, group="g", decision="d", weight="n", **options)


def ratios(report):
    return {group.name: group.impact_ratio.value for group in report.result.tables[0].groups}


def verdicts(report):
    return {name: found.verdict for name, found in report.result.tables[0].criteria.items()}


def test_every_positive_value_counts():
    table = {
        "g": list("AAABBB"),
        "risk": ["High", "Medium", "Low"] * 2,
        "n": [1200, 400, 400, 200, 400, 1400],
    }
    options = {"group": "g", "decision": "risk", "weight": "n"}
    found = fairpath.audit(table, positive=["High", "Medium"], **options).result
    assert [group.selection_rate.value for group in found.tables[0].groups] == [0.8, 0.3]
    with pytest.raises(InputError, match="never holds 'Mid'"):
        fairpath.audit(table, positive=["High", "Mid"], **options)


def test_a_small_group_is_not_the_reference_and_holds_up_no_verdict():
    groups = {"F": (3750, 5000), "M": (3750, 5000), "X": (1, 1)}
    found = audit(groups)
    assert ratios(found) == pytest.approx({"F": 1, "M": 1, "X": 4 / 3})
    assert set(verdicts(found).values()) == {"met"}
    assert audit(groups, min_group=1).result.tables[0].reference == "X"


def test_a_small_group_that_clearly_differs_fails_the_audit():
    found = audit({"F": (3750, 5000), "M": (3750, 5000), "X": (2, 20), "Y": (0, 1)})
    assert set(verdicts(found).values()) == {"not met"}
    assert found.result.tables[0].criteria["four_fifths"].measure.value == pytest.approx(0.1 / 0.75)


def test_the_four_fifths_rule_flags_the_observed_ratio():
    found = audit({"a": (42, 100), "b": (60, 100)})
    assert failures(found.result, ["four-fifths"], strict=False) == ["four-fifths by g: flagged"]
    assert "the ratio, 0.700 (0.5" in found.document.summary
    assert verdicts(audit({"a": (48, 100), "b": (60, 100)}))["four_fifths"] == "too little data"


@pytest.mark.parametrize("ll144", [False, True])
def test_labels_that_mean_unknown_are_counted_and_not_compared(ll144):
    groups = {"F": (50, 100), "M": (50, 100), "Unknown": (40, 40), "Declined to state": (30, 30)}
    found = audit(groups | {"ZZ": (35, 35)}, unknown="zz", ll144=ll144)
    assert ratios(found) == {"F": 1, "M": 1, "unknown": None}
    assert found.result.tables[0].groups[-1].n == 105
    assert [law.unknown for law in found.result.local_law_144] == ([105] if ll144 else [])


@pytest.mark.parametrize("stated", ["b", "G=B"])
def test_a_named_reference_sets_the_ratios_and_cannot_hide_a_failure(stated):
    found = audit({"a": (600, 1000), "b": (300, 1000)}, reference=stated)
    assert ratios(found) == {"a": 2, "b": 1}
    assert verdicts(found)["four_fifths"] == "not met"
    assert "by that of “b”" in repr(found)


def test_an_adverse_outcome_compares_those_who_are_spared():
    found = audit({"a": (600, 1000), "b": (200, 1000)}, adverse=True)
    assert ratios(found) == pytest.approx({"a": 0.5, "b": 1})
    assert found.result.tables[0].criteria["four_fifths"].measure.value == pytest.approx(0.5)


counts = st.tuples(st.integers(0, 60), st.integers(1, 60)).map(lambda pair: tuple(sorted(pair)))


@given(st.dictionaries(st.sampled_from("abcd"), counts, min_size=1), st.booleans())
def test_ratios_are_against_the_named_group_and_within_their_intervals(groups, adverse):
    found = audit(groups, adverse=adverse)
    good = {name: abs(adverse - chosen / people) for name, (chosen, people) in groups.items()}
    reference = good[found.result.tables[0].reference]
    expected = {name: share / reference if reference else None for name, share in good.items()}
    assert ratios(found) == pytest.approx(expected)

    def check(entry):
        if "low" in entry:
            assert entry["low"] - 1e-9 <= entry["value"] <= entry["high"] + 1e-9

    json.loads(json.dumps(found.to_dict(), allow_nan=False), object_hook=check)


def test_bands_hold_their_lower_edge_and_keep_their_order():
    table = {"age": [24.9, 25, 39, 40, 65, None], "d": [1] * 6}
    found = fairpath.audit(table, group="age", decision="d", bands="age=25,40,65").result
    assert [(group.name, group.n) for group in found.tables[0].groups] == [
        ("under 25", 1),
        ("25 to under 40", 2),
        ("40 to under 65", 1),
        ("65 or more", 1),
        ("unknown", 1),
    ]


@pytest.mark.parametrize(
    ("top", "selected"), [("top:2", 2), ("top:3", 4), ("top:10%", 1), ("top:99", 10)]
)
def test_the_top_includes_ties(top, selected):
    table = {"g": ["a"] * 10, "d": [9, 8, 7, 7, 5, 4, 3, 2, 1, 0]}
    found = fairpath.audit(table, group="g", decision="d", threshold=top).result
    assert found.tables[0].groups[0].selected == selected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": "z"}, "Choose from a, b, c"),
        ({"reference": "c"}, "fewer than 30"),
        ({"reference": ["a", "b"]}, "two groups"),
        ({"reference": "a", "ll144": True}, "most selected category"),
        ({"bands": "g=40,25"}, "rising numbers"),
        ({"bands": "n=1"}, "name it in"),
        ({"min_group": 0}, "1 or more"),
        ({"exclude_rare": "Too few"}, "goes with"),
        ({"threshold": "top:0"}, "top:100"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        audit({"a": (50, 100), "b": (50, 100), "c": (1, 2)}, **options)


def test_rare_categories_are_excluded_only_on_request_and_among_the_known():
    groups = {"a": (1000, 2000), "b": (20, 50), "c": (35, 35), "Unknown": (0, 5000)}
    (law,) = audit(groups, ll144=True).result.local_law_144
    assert [row.impact_ratio for row in law.categories] == [0.5, 0.4, 1]
    found = audit(groups, ll144=True, exclude_rare="Unreliable")
    (law,) = found.result.local_law_144
    assert [row.impact_ratio for row in law.categories] == [1, 0.8, None]
    assert law.reference == "a" and "Unreliable" in repr(found)


def test_a_ratio_just_under_four_fifths_is_not_rounded_up_to_it():
    found = audit({"a": (398, 1000), "b": (500, 1000)}, ll144=True, threshold=1)
    assert "flagged: 0.796" in repr(found) and "These are selection rates" in repr(found)


def test_strata_that_fail_are_named_and_fail_the_audit():
    months = {("a", "Jan"): 7000, ("b", "Jan"): 3000, ("a", "Feb"): 3000, ("b", "Feb"): 7000}
    found = audit({key: (selected, 10_000) for key, selected in months.items()}, given="month")
    assert set(verdicts(found).values()) == {"met"}
    assert "month “Feb”: 30.0% of “a”" in found.document.summary
    assert "month “Jan”: 30.0% of “b”" in found.document.summary
    assert "independence by g in month Jan: not met" in failures(
        found.result, ["any"], strict=False
    )


def test_compas_leads_with_its_large_groups(shared):
    found = fairpath.audit(
        shared / "audit/compas.csv",
        group="race",
        decision="decile_score",
        threshold=5,
        truth="two_year_recid",
    )
    sentence = "44.8% of “African-American” were wrongly selected, against 23.5% of “Caucasian”"
    assert sentence in found.document.summary
    gap = found.result.tables[0].criteria["predictive_equality"].measure.value
    assert f"{100 * gap:.1f} points" in repr(found)


def test_compas_has_one_ratio_for_each_group_and_charts_the_audited_threshold(shared):
    found = fairpath.audit(
        shared / "audit/compas.csv",
        group=["race", "sex"],
        decision="decile_score",
        threshold="median",
        ll144=True,
    ).result
    for table, law in zip(found.tables, found.local_law_144, strict=True):
        assert [g.impact_ratio.value for g in table.groups] == [
            c.impact_ratio for c in law.categories
        ]
    assert (found.threshold, found.thresholds[0].audited) == (4, 5)
