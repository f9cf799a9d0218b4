"""`mitigate` and `decide`, on synthetic people."""

import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import fairpath
from fairpath import InputError
from fairpath.auditing.mitigation.decide import decide_to_file
from fairpath.auditing.mitigation.options import DecideOptions
from fairpath.tables import reading, streaming
from fairpath.tables.writing import write_table

COLUMNS = {"group": "sex", "score": "score", "truth": "repaid"}
IS_MAN = pl.col("sex") == "M"


def loans(seed=0, people=6_000, digits=3):
    random = np.random.default_rng(seed)
    sex = random.choice(["F", "M"], people)
    score = random.beta(np.where(sex == "F", 2, 3), 3).round(digits)
    columns = {"sex": sex, "score": score, "repaid": random.binomial(1, score)}
    return pl.DataFrame(columns).with_row_index("id")


def shares(decided):
    return dict(decided.group_by("sex").agg(pl.col("decision").mean()).rows())


@pytest.fixture(scope="module")
def report():
    return fairpath.mitigate(loans(), **COLUMNS)


def test_the_report_says_what_the_decisions_do(report):
    decided = fairpath.decide(loans(), rule=report.rule).table
    assert abs(shares(decided)["F"] - shares(decided)["M"]) <= 0.01
    right = (decided["decision"] == decided["repaid"]).mean()
    assert report.result.fitted.accuracy == pytest.approx(right)
    before = pl.col("score") >= report.result.single_threshold[0].at_least
    for group in report.result.groups:
        own = decided.filter(sex=group.name)
        assert group.gain == len(own.filter(~before, decision=1))
        assert group.lose == len(own.filter(before, decision=0))


def test_held_out_figures_foretell_new_people(report):
    new = fairpath.decide(loans(1, 50_000), rule=report.rule).table
    right = (new["decision"] == new["repaid"]).mean()
    assert report.result.after.accuracy == pytest.approx(right, abs=0.015)


def test_held_out_figures_are_not_fooled_by_noise():
    random = np.random.default_rng(0)
    noise = {"score": random.random(800), "truth": random.integers(0, 2, 800)}
    result = fairpath.mitigate(group=np.arange(800) % 10, margin=1, **noise).result
    assert result.fitted.accuracy > result.after.accuracy + 0.03


@pytest.mark.parametrize("adverse", [False, True])
def test_levelling_up_costs_no_group_the_good_outcome(adverse):
    def least_change(**more):
        found = fairpath.mitigate(loans(), **COLUMNS, threshold=0.5, adverse=adverse, **more)
        steps = {group.group[0]: group.steps for group in found.rule.groups}
        chances = [
            next((step.chance for step in steps[sex] if score >= step.threshold), 0.0)
            for sex, score in loans().select("sex", "score").rows()
        ]
        now = shares(loans().with_columns(decision=pl.Series(chances)))
        was = shares(loans().with_columns(decision=pl.col("score") >= 0.5))
        return min((now[sex] - was[sex]) * (-1 if adverse else 1) for sex in now)

    assert least_change(level_up=True) >= -1e-9 > least_change()


def test_a_blind_rule_needs_no_group():
    rule = fairpath.mitigate(loans(), **COLUMNS, criterion="four-fifths", blind=True).rule
    decided = fairpath.decide(loans().drop("sex"), rule=rule).table.with_columns(loans()["sex"])
    assert shares(decided)["F"] / shares(decided)["M"] >= 0.8


def test_lots_do_not_depend_on_the_order_of_rows():
    table = loans(digits=1)
    found = fairpath.mitigate(table, **COLUMNS, margin=0)
    assert "draws lots" in repr(found)
    decided = fairpath.decide(table, rule=found.rule).table
    assert fairpath.decide(table.reverse(), rule=found.rule).table.reverse().equals(decided)
    assert shares(decided)["F"] == pytest.approx(shares(decided)["M"], abs=1 / 3000)


@pytest.fixture(scope="module")
def by_lot():
    return fairpath.mitigate(loans(digits=1), **COLUMNS, threshold=0.5).rule


def test_a_lot_does_not_depend_on_the_batch_or_on_how_an_id_is_written(by_lot):
    table = loans(digits=1).head(400)
    decided = fairpath.decide(table, rule=by_lot).table["decision"]
    alone = [
        fairpath.decide(row, rule=by_lot).table["decision"].item() for row in table.iter_slices(1)
    ]
    assert alone == decided.to_list()
    number = pl.col("id")
    for spelt in (number.cast(float), number.cast(float).cast(str), number.cast(str).str.zfill(5)):
        again = fairpath.decide(table.with_columns(spelt), rule=by_lot).table["decision"]
        assert again.equals(decided)


def test_lots_need_ids(by_lot):
    with pytest.raises(InputError, match="draws lots, and the table has no column 'id'"):
        fairpath.decide(loans(digits=1).drop("id"), rule=by_lot)
    unnamed = fairpath.mitigate(loans(digits=1).drop("id"), **COLUMNS, threshold=0.5)
    assert any("needs an id" in caution for caution in unnamed.document.cautions)


@pytest.mark.parametrize("seed", range(8))
def test_a_rule_with_lots_meets_its_criterion_on_the_people_who_chose_it(seed):
    table = loans(seed, 3000, digits=1).rename({"id": "Applicant ID"})
    options = {"criterion": "four-fifths", "threshold": 0.5, "seed": seed}
    found = fairpath.mitigate(table, **COLUMNS, **options)
    decided = fairpath.decide(table, rule=found.rule)
    women, men = (shares(decided.table)[sex] for sex in "FM")
    ratio = min(women, men) / max(women, men)
    assert (women > men) == any("reverses" in caution for caution in found.document.cautions)
    assert found.rule.draws_lots and ratio >= 0.8
    assert 1 - found.result.fitted.gap == pytest.approx(ratio)
    assert any("which meets the target" in note for note in decided.notes)
    assert decided.table["decision"].sum() == sum(at.after.selected for at in found.result.groups)


@pytest.mark.parametrize("threshold", [0.25, 0.8, "top:10%", "top:500", "median"])
def test_todays_threshold_keeps_its_number(threshold):
    table = loans()
    audited = fairpath.audit(table, group="sex", decision="score", threshold=threshold)
    today = sum(group.selected for group in audited.result.tables[0].groups)
    found = fairpath.mitigate(table, **COLUMNS, threshold=threshold)
    decided = fairpath.decide(table, rule=found.rule).table
    assert decided["decision"].sum() == pytest.approx(today, rel=0.01)
    assert np.ptp(list(shares(decided).values())) <= 0.01
    assert f"against {today:,}." in found.document.summary


@pytest.mark.parametrize("objective", [None, "accuracy"])
def test_people_of_unknown_group_fare_like_the_rest(objective):
    declined = pl.when(pl.col("id") % 10 == 0).then(pl.lit("Prefer not to say")).otherwise("sex")
    table = loans().with_columns(sex=declined)
    found = fairpath.mitigate(table, **COLUMNS, threshold=0.8, objective=objective)
    selected = shares(fairpath.decide(table, rule=found.rule).table)
    assert selected["Prefer not to say"] == pytest.approx(selected["F"], rel=0.25)
    assert found.result.unknown.after.good_outcome == pytest.approx(selected["Prefer not to say"])
    assert "600 people of unknown group" in found.document.summary


def test_a_fair_system_is_left_alone():
    table = loans().with_columns(sex=pl.col("sex").shuffle(0))
    found = fairpath.mitigate(table, **COLUMNS, threshold=0.3, criterion="four-fifths")
    decided = fairpath.decide(table, rule=found.rule).table
    assert (decided["decision"] == (table["score"] >= 0.3)).all()
    assert found.document.summary.startswith("Nobody gains or loses")


def test_a_rare_outcome_asks_for_an_objective():
    table = loans().with_columns(repaid=(pl.col("id") % 12 == 0) & (pl.col("repaid") == 1))
    with pytest.raises(InputError, match="`objective` balanced-accuracy"):
        fairpath.mitigate(table, **COLUMNS)
    for aim in ({"objective": "balanced_accuracy"}, {"costs": "1:25"}):
        assert fairpath.mitigate(table, **COLUMNS, **aim).result.fitted.true_positive_rate > 0.4


def test_scores_on_another_scale_are_refused(report):
    with pytest.raises(InputError, match="row 2: 'score' is outside the rule's range, 0 to 1"):
        fairpath.decide({"sex": ["F", "M"], "score": [0.5, 45]}, rule=report.rule)
    percent = fairpath.mitigate(loans().with_columns(pl.col("score") * 100), **COLUMNS).rule
    with pytest.raises(InputError, match="far larger scores"):
        fairpath.decide(loans(), rule=percent)


@pytest.mark.parametrize("source", ["in.csv", "in.parquet"])
@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_a_table_read_in_blocks_gets_the_same_file(by_lot, tmp_path, monkeypatch, source, output):
    monkeypatch.setattr(streaming, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr(streaming, "_BLOCK_CELLS", 5_000)
    notes = pl.col("id").replace_strict({10: "two\nlines", 4000: "=é"}, default="x")
    table, path = loans(digits=1).with_columns(note=notes), tmp_path / source
    write_table(table, path)
    options, whole = DecideOptions(path, rule=by_lot), tmp_path / f"whole-{output}"
    expected = fairpath.decide(path, rule=by_lot)
    expected.save(whole)
    monkeypatch.setattr(reading, "_read_file", None)  # so that it cannot read the file whole
    assert decide_to_file(options, tmp_path / output) == list(expected.notes)
    content = pl.read_parquet if output.endswith("parquet") else Path.read_bytes
    assert np.all(content(tmp_path / output) == content(whole))

    before = (tmp_path / output).read_bytes()
    write_table(table.with_columns(pl.col("score") + 7 * (pl.col("id") == 5000)), path)
    with pytest.raises(InputError, match=f"row {5002 if source == 'in.csv' else 5001}: 'score' is"):
        decide_to_file(options, tmp_path / output)
    assert (tmp_path / output).read_bytes() == before
    assert len(list(tmp_path.iterdir())) == 3


def test_counted_rows_give_the_same_rule(report):
    counted = loans().group_by("sex", "score", "repaid").len()
    assert fairpath.mitigate(counted, **COLUMNS, weight="len").rule.groups == report.rule.groups


def test_fractional_weights_give_the_rule_of_whole_ones():
    table = (
        loans().with_columns(w=1 + pl.col("id") % 3).with_columns(part=pl.col("w") / 7).drop("id")
    )
    options = COLUMNS | {"threshold": 0.5}
    counted = fairpath.mitigate(table, **options, weight="w")
    for weights in ({"weight": "part"}, {"sampling_weight": "w"}):
        weighted = fairpath.mitigate(table, **options, **weights)
        assert weighted.result.fitted.true_positive_rate == pytest.approx(
            counted.result.fitted.true_positive_rate, abs=0.002
        )
        assert sum(group.people for group in weighted.result.groups) == pytest.approx(
            len(table), abs=1
        )


def test_bands_and_intersections_reach_the_decisions():
    table = loans().with_columns(age=18 + pl.col("id") % 50)
    found = fairpath.mitigate(table, **COLUMNS | {"group": ["sex", "age"]}, bands="age=40")
    decided = fairpath.decide(table, rule=found.rule).table
    rates = decided.group_by("sex", pl.col("age") < 40).agg(pl.col("decision").mean())
    assert len(found.rule.groups) == 4
    assert np.ptp(rates["decision"].to_numpy()) < 0.02


def test_other_spellings_are_known_and_new_groups_are_refused(report):
    def decide(sexes, **more):
        table = {"sex": sexes, "score": [0.47] * len(sexes)}
        return fairpath.decide(table, rule=report.rule, **more)

    assert decide(["female", "m"]).table["decision"].to_list() == [1, 0]
    with pytest.raises(InputError, match="row 2: the rule never saw the group 'X'"):
        decide(["F", "X"])
    unknown = decide(["F", "X"], missing="X")
    assert unknown.table["sex"].to_list() == ["F", "X"]
    assert "1 person of unknown group" in unknown.notes[-1]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"repaid": pl.col("repaid") * (pl.col("sex") == "M")}, {}, "'F' has one outcome only"),
        ({"score": 0.5}, {}, "Every score is 0.5"),
        ({"sex": pl.lit("F")}, {}, "fewer than two groups"),
        ({"score": 1 - pl.col("repaid")}, {}, "runs the wrong way"),
        (
            {"score": IS_MAN, "repaid": IS_MAN ^ (pl.col("id") < 600)},
            {"blind": True, "margin": 0},
            "cannot be met",
        ),
        ({}, {"criterion": "parity"}, "must be one of"),
        ({}, {"criterion": "predictive-parity"}, "precision is bounded"),
        ({"score": -pl.col("score")}, {"threshold": -0.5}, "runs the wrong way"),
        ({}, {"threshold": 50}, "selects nobody"),
        ({}, {"objective": "same-number"}, "today's `threshold`"),
        ({}, {"objective": "recall"}, "must be one of"),
        ({}, {"objective": "accuracy", "costs": "1:2"}, "either"),
        ({}, {"costs": "5"}, "such as 1:5"),
        ({}, {"costs": (0, 1)}, "each above 0"),
        ({}, {"score": "risk"}, "name it with `score`"),
    ],
)
def test_what_cannot_be_mended_is_explained(change, options, message):
    with pytest.raises(InputError, match=message):
        fairpath.mitigate(loans().with_columns(**change), **COLUMNS | options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "Upgrade"),
        ({"format": "other"}, "not a rule"),
        ({"groups": 3}, "damaged at groups"),
        ({"others": [{"at_least": 1, "chance": 2}]}, "chance from 0 to 1"),
    ],
)
def test_a_wrong_file_is_explained(report, tmp_path, change, message):
    (tmp_path / "rule.json").write_text(json.dumps(report.to_dict()["rule"] | change))
    with pytest.raises(InputError, match=message):
        fairpath.decide(loans(), rule=tmp_path / "rule.json")


def test_the_commands_leave_other_cells_as_they_were(cli, tmp_path):
    table = loans().with_columns(code=pl.lit("007"), pay=pl.lit("1.50"), note=pl.lit(" NA "))
    table.write_csv(tmp_path / "in.csv")
    flags = [part for name, column in COLUMNS.items() for part in (f"--{name}", column)]
    cli("mitigate", "in.csv", *flags, "-o", "rule.json", "--report", "rule.html")
    cli("decide", "in.csv", "--rule", "rule.json", "-o", "out.csv")
    written = [line.rsplit(",", 1) for line in (tmp_path / "out.csv").read_text().splitlines()]
    assert [line for line, _ in written] == (tmp_path / "in.csv").read_text().splitlines()
    assert {decision for _, decision in written} == {"decision", "0", "1"}
    assert "unlawful" in (tmp_path / "rule.html").read_text("utf-8")


def test_the_positive_truth_is_named_as_in_an_audit(report):
    table = loans().with_columns(repaid=pl.col("repaid").replace_strict({1: "paid", 0: "lost"}))
    for option in ("truth_positive", "positive"):
        assert fairpath.mitigate(table, **COLUMNS, **{option: "paid"}).rule == report.rule
    with pytest.raises(InputError, match="either"):
        fairpath.mitigate(table, **COLUMNS, positive="paid", truth_positive="lost")
    decided = table.with_columns(lent=pl.col("score") > 0.5)
    for value, remedy in {"paid": "with --truth-positive", "other": "Correct --positive"}.items():
        with pytest.raises(InputError) as refusal:
            fairpath.audit(decided, group="sex", decision="lent", truth="repaid", positive=value)
        assert remedy in refusal.value.message


def test_levelling_up_says_where_it_holds_only_a_rate():
    # Today's threshold selects all of A's negatives, so B could match it only by selecting all.
    rows = [("A", 3, 1, 10), ("A", 2, 0, 20), ("B", 3, 1, 40), ("B", 1, 0, 60)]
    rows += [("A", 1, 1, 20)]
    table = pl.DataFrame(rows, schema=["sex", "score", "repaid", "n"], orient="row")
    options = COLUMNS | {"weight": "n", "threshold": 2, "level_up": True}
    found = fairpath.mitigate(table, **options, criterion="separation", margin=0)
    losing = tuple(group.name for group in found.result.groups if group.lose > 0)
    assert found.result.only_rate_held == losing == ("A", "B")
    assert "only the group's rate" in " ".join(repr(found).split())
    assert all(
        one.after.good_outcome >= one.before.good_outcome - 1e-9 for one in found.result.groups
    )
    assert not fairpath.mitigate(loans(), **COLUMNS, level_up=True).result.only_rate_held


def test_a_ratio_missed_within_chance_asks_for_more_rows():
    table = loans(people=600).with_columns(sex=pl.col("sex") + (pl.col("id") % 4).cast(str))
    found = fairpath.mitigate(table, **COLUMNS, criterion="four-fifths")
    said = " ".join(repr(found).split())
    assert 0.2 < found.result.after.gap <= found.result.chance_gap
    assert "which chance can explain" in said and "does not hold" not in said
    assert "unlawful" in found.document.cautions[0]
    assert "wider bands" in said


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.integers(4, 14), st.sampled_from(["independence", "separation"]))
@example(0, 4, "independence")
def test_a_tiny_table_gets_a_rule_or_a_message(seed, rows, criterion):
    table = {
        "g": np.arange(rows) // 2 % 2,
        "s": np.random.default_rng(seed).random(rows).round(1),
        "y": np.arange(rows) % 2,
    }
    try:
        report = fairpath.mitigate(table, group="g", score="s", truth="y", criterion=criterion)
    except fairpath.InputError as error:
        assert re.search("too few people|same decision|Every score|wrong way", str(error))
    else:
        assert "nan" not in repr(report)


def test_a_tiny_group_does_not_move_groups_that_are_treated_alike():
    table = loans().with_columns(sex=pl.col("sex").shuffle(0))
    is_low = (pl.col("id") < 60) & (pl.col("score") < 0.45)
    table = table.with_columns(sex=pl.when(is_low).then(pl.lit("X")).otherwise("sex"))
    found = fairpath.mitigate(table, **COLUMNS, threshold=0.4, criterion="four-fifths").result
    assert [group.name for group in found.groups if group.gain or group.lose] == ["X"]


@pytest.mark.parametrize("placeholder", ["NA", "1.23457E+11", "0"])
def test_a_placeholder_is_no_id(by_lot, placeholder):
    ids = pl.when(pl.col("id") % 4 == 0).then(pl.lit(placeholder)).otherwise(pl.col("id").cast(str))
    with pytest.raises(InputError, match="does not tell people apart"):
        fairpath.decide(loans(digits=1).with_columns(id=ids), rule=by_lot)


def test_a_blind_rules_lots_are_counted_for_people_of_unknown_group_too():
    table = loans().with_columns(sex=pl.when(pl.col("id") % 10 > 0).then("sex"))
    found = fairpath.mitigate(table, **COLUMNS, threshold=0.5, blind=True, criterion="four-fifths")
    decided = fairpath.decide(table, rule=found.rule).table.filter(pl.col("sex").is_null())
    assert found.result.unknown.gain == len(decided.filter(pl.col("score") < 0.5, decision=1)) > 0


def test_decide_tells_a_miss_by_chance_from_a_clear_one(by_lot):
    def said(table):
        return " ".join(fairpath.decide(table, rule=by_lot).notes)

    assert not any("clearly misses" in said(loans(seed, digits=1)) for seed in (1, 2, 3))
    lower = (pl.col("score") - 0.1 * IS_MAN).clip(0)
    assert "clearly misses" in said(loans(1, digits=1).with_columns(score=lower))
