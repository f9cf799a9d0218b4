import json
import re

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import fairpath
from fairpath.auditing.proxies.features import categories
from fairpath.auditing.proxies.leakage import probe_group
from fairpath.auditing.proxies.models import fit_encoding
from fairpath.auditing.proxies.options import ProxyOptions
from fairpath.auditing.proxies.people import draw_people
from fairpath.auditing.proxies.report import proxies_document
from fairpath.auditing.proxies.unawareness import AWARE, NO_PROXIES, UNAWARE
from fairpath.core.intervals import Undefined
from fairpath.core.scores import group_auc
from fairpath.tables.reading import read_table


def applicants(count=2000, seed=0):
    """`club` gives sex away, and hiring favours men. Nothing else is related to sex."""
    random = np.random.default_rng(seed)
    man, skill = random.random(count) < 0.5, random.normal(size=count)
    return pl.DataFrame(
        {
            "sex": np.where(man, "man", "woman"),
            "club": np.where(man ^ (random.random(count) < 0.05), "rugby", "netball"),
            "skill": skill,
            "town": random.choice(["north", "south", "east"], count),
            "hired": skill + 1.5 * man > 1,
        }
    )


@pytest.fixture(scope="module")
def planted():
    return fairpath.proxies(applicants(), group="sex", truth="hired").result


@pytest.mark.parametrize("groups", [2, 4])
def test_auc_matches_scikit_learn_and_its_interval_matches_the_spread(groups):
    random = np.random.default_rng(0)
    codes = np.arange(400) % groups
    draws = [
        np.round(random.normal(size=(400, groups)) + np.eye(groups)[codes]) for _ in range(200)
    ]
    found = [group_auc(scores, codes) for scores in draws]
    each = [roc_auc_score(codes == group, draws[0][:, group]) for group in range(groups)]
    assert found[0].value == pytest.approx(each[1] if groups == 2 else np.mean(each))
    assert (found[0].high - found[0].low) / 3.92 == pytest.approx(
        np.std([one.value for one in found]), rel=0.2
    )


def test_only_the_nonlinear_probe_sees_xor():
    features = np.random.default_rng(0).normal(size=(2000, 4))
    codes = ((features[:, 0] > 0) ^ (features[:, 1] > 0)).astype(int)
    codes[:100] = -1
    probe = probe_group(features, codes, seed=0)
    assert probe.linear.value < 0.56 and probe.nonlinear.low > 0.9


@pytest.mark.parametrize(
    ("people", "columns", "groups"), [(0, 3, 2), (10, 3, 2), (200, 3, 1), (200, 0, 2)]
)
def test_a_probe_without_enough_to_go_on_is_undefined(people, columns, groups):
    probe = probe_group(np.ones((people, columns)), np.arange(people) % groups, seed=0)
    assert isinstance(probe.linear, Undefined) and isinstance(probe.nonlinear, Undefined)


def test_a_planted_proxy_is_found_with_its_values(planted):
    [leak] = planted.leaks
    assert planted.proxies == ("club",)
    assert {(tell.value, tell.group) for tell in leak.columns[0].tells} == {
        ("rugby", "man"),
        ("netball", "woman"),
    }
    assert leak.all_columns.linear.low > 0.9 and leak.without_proxies.nonlinear.value < 0.56


def test_the_gap_and_the_audience_stay_skewed_until_the_proxy_goes(planted):
    gaps = {name: model.selection["sex"].gap for name, model in planted.unawareness.models.items()}
    assert gaps[AWARE].low > 0.4 and gaps[UNAWARE].low > 0.35 and gaps[NO_PROXIES].value < 0.1
    men = {
        name: audience["sex"]["man"].value
        for name, audience in planted.look_alike.audiences.items()
    }
    assert men[UNAWARE] > men[NO_PROXIES] + 0.1
    assert planted.flip_test.whose == planted.consistency.whose == "trained"
    assert planted.consistency.agreement.low > planted.consistency.chance + 0.3


@pytest.mark.parametrize("count", [100, 300, 2000])
def test_unrelated_columns_are_not_proxies(count):
    noise = pl.DataFrame(np.random.default_rng(9).normal(size=(count, 10)))
    report = fairpath.proxies(applicants(count).drop("club", "hired").hstack(noise), group="sex")
    assert report.result.proxies == ()
    assert "no clear sign" in repr(report)


def test_columns_that_only_work_together_are_proxies():
    table = (
        applicants()
        .with_columns(partner=(pl.col("skill") > 0) ^ (pl.col("sex") == "man"))
        .drop("club", "hired")
    )
    result = fairpath.proxies(table, group="sex").result
    assert set(result.proxies) == {"skill", "partner"}
    assert all(clue.alone.value < 0.6 for clue in result.leaks[0].columns)


def test_hundreds_of_postcodes_stay_text_and_give_the_group_away():
    table = applicants(4000)
    codes = (
        2 * np.random.default_rng(1).integers(200, size=4000) + (table["sex"] == "man").to_numpy()
    )
    table = table.select("sex", postcode=pl.Series([f"{code:05}" for code in codes]))
    [leak] = fairpath.proxies(table, group="sex").result.leaks
    assert (
        leak.columns[0].proxy
        and min(leak.all_columns.linear.low, leak.all_columns.nonlinear.low) > 0.95
    )


def test_held_out_rows_do_not_choose_the_proxies():
    table = applicants()
    people = draw_people(read_table(table), ProxyOptions(table, group="sex"))
    held_out = pl.Series(np.isin(np.arange(len(table)), people.source_rows[people.test]))
    changed = table.with_columns(town=pl.when(held_out).then(pl.col("sex")).otherwise("town"))
    before, after = (
        fairpath.proxies(rows, group="sex").result.leaks[0].columns for rows in (table, changed)
    )
    assert before == after


def test_the_flip_test_tells_a_rule_that_reads_the_group_from_one_that_does_not():
    table = applicants().with_columns(blind=pl.col("skill") > 0)
    biased = fairpath.proxies(table, group="sex", decision="hired", ignore="blind").result
    blind = fairpath.proxies(table, group="sex", decision="blind", ignore="hired").result
    assert (biased.flip_test.whose, biased.consistency.whose) == ("stand-in", "recorded")
    assert biased.flip_test.fidelity.agreement.low > 0.95
    assert biased.flip_test.flips["sex"].changed.value == pytest.approx(
        0.53, abs=0.06
    )  # -0.5 < skill < 1
    assert blind.flip_test.flips["sex"].changed.value < 0.01


def noisy_decisions(seed, bias=0.0, tie=0.0, count=3000):
    """`bias` is the direct effect of sex on the log odds, and `tie` its effect on skill."""
    random = np.random.default_rng(seed)
    sign = random.choice([-1, 1], count)
    skill = random.normal(size=count) + tie * sign
    hired = random.random(count) < 1 / (1 + np.exp(-skill - bias * sign))
    return pl.DataFrame(
        {"sex": sign, "skill": skill, "age": random.normal(size=count), "hired": hired}
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("bias", "tie"), [(0, 0), (0, 1), (0.6, 0)])
def test_only_an_unfair_rule_gives_evidence_through_a_stand_in(seed, bias, tie):
    report = fairpath.proxies(noisy_decisions(seed, bias, tie), group="sex", decision="hired")
    flip = report.result.flip_test.flips["sex"]
    assert flip.changed.value > 0.02 and flip.chance > 0.02  # noise alone flips people
    assert flip.evidence == ("evidence" in repr(report)) == (bias > 0)


def heights(write):
    man = np.arange(400) % 2
    drawn = np.random.default_rng(0).normal(160 + 20 * man, 5)
    return pl.DataFrame(
        {"sex": man, "height": [write(row, height) for row, height in enumerate(drawn)]}
    )


@pytest.mark.parametrize("every", [400, 5])
def test_markers_among_decimal_commas_are_missing_values(every):
    table = heights(lambda row, height: f"{height:.2f}".replace(".", ",") if row % every else "?")
    plain = heights(lambda row, height: round(height, 2) if row % every else None)
    found, expected = (fairpath.proxies(rows, group="sex").result for rows in (table, plain))
    assert found.proxies == ("height",) and found.leaks == expected.leaks


@pytest.mark.parametrize("form", ["{:.2f} cm", "${:.2f}", "{:.0f},500", "1 {:.0f}", "1.{:.0f},5"])
def test_units_and_thousands_separators_are_refused_with_their_row(form):
    table = heights(lambda row, height: form.format(height))
    with pytest.raises(fairpath.InputError, match=r"thousands.*`ignore`") as refusal:
        fairpath.proxies(table, group="sex")
    row = int(re.search(r"row (\d+)", str(refusal.value))[1])
    assert repr(table["height"][row - 1]) in str(refusal.value)


def test_an_id_counts_by_being_filled_and_is_named_in_the_headline():
    name = pl.format("name{}", pl.int_range(pl.len()))
    table = applicants(600).select(
        "sex", "skill", login=name, maiden_name=pl.when(sex="woman").then(name)
    )
    result = fairpath.proxies(table, group="sex").result
    assert result.proxies == ("maiden_name",) and result.leaks[0].all_columns.linear.value == 1
    assert "leaves out login, maiden_name" in proxies_document(result, "people").summary


def test_the_users_own_model_is_flipped_with_its_own_types():
    table = applicants(500).with_columns(sex=(pl.col("sex") == "man").cast(pl.Int8))
    test = fairpath.proxies(
        table, group="sex", predict=lambda rows: rows["sex"] == 1
    ).result.flip_test
    assert (
        test.whose,
        test.flips["sex"].changed.value,
        test.flips["sex"].selected_as["1"].value,
    ) == ("predict", 1, 1)
    with pytest.raises(fairpath.InputError, match="scores"):
        fairpath.proxies(table, group="sex", predict=lambda rows: rows["skill"])


def test_a_large_table_is_sampled_without_losing_a_short_seed_list():
    table = applicants(100_000).with_columns(
        customer=(pl.int_range(pl.len()) < 200) & (pl.col("sex") == "woman")
    )
    report = fairpath.proxies(table, group="sex", seed_list="customer", ignore="hired")
    assert report.result.look_alike.seeds == table["customer"].sum()
    assert report.result.look_alike.audiences[UNAWARE]["sex"]["woman"].low > 0.85
    assert "sample of 20,000 of 100,000" in repr(report)


def test_a_messy_table_gives_the_same_report_twice(cli, tmp_path):
    row = pl.int_range(pl.len())
    applicants(600).with_columns(
        sex=pl.when(row < 3).then(pl.lit("other")).when(row > 9).then("sex"),
        skill=pl.when(row % 50 == 0)
        .then(pl.lit("?"))
        .when(row % 7 > 0)
        .then(pl.col("skill").cast(pl.String)),
        hired=pl.when(row % 11 > 0).then("hired"),
        club=pl.col("club").replace("rugby", "<b>$x$"),
        number=row,
        email=pl.format("{}@example.org", row),
        year=2020,
    ).write_csv(tmp_path / "t.csv")
    arguments = ("proxies", "t.csv", "--group", "SEX", "--group", "town", "--decision", "hired")
    shown = cli(*arguments, "--json", "a.json", "--report", "a.html").stdout
    written = json.loads((tmp_path / "a.json").read_text(encoding="utf-8"))
    assert (
        written
        == fairpath.proxies(tmp_path / "t.csv", group=["sex", "town"], decision="hired").to_dict()
    )
    assert [entry["column"] for entry in written["left_out"]] == ["number", "email", "year"]
    assert "leaves out other" in shown
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;$x$" in page and "<b>" not in page and "<svg" in page


def test_every_column_may_be_a_proxy():
    result = fairpath.proxies(
        applicants().select("sex", "club", "hired"), group="sex", truth="hired"
    ).result
    assert isinstance(result.leaks[0].without_proxies.linear, Undefined)
    assert result.unawareness.models[NO_PROXIES].selection["sex"].gap.value < 0.12  # a lottery


@pytest.mark.parametrize(
    ("table", "arguments", "message"),
    [
        (applicants(30), {}, "at least 100"),
        (applicants().select("sex"), {}, "no other column"),
        (applicants().filter(sex="man"), {}, "two groups"),
        (applicants(), {"truth": "sex"}, "is a group"),
        (applicants(), {"seed_list": "town"}, "yes and no"),
        (applicants(), {"ignore": "clubs"}, "Did you mean"),
    ],
)
def test_bad_input_is_explained(table, arguments, message):
    with pytest.raises(fairpath.InputError, match=message):
        fairpath.proxies(table, group="sex", **arguments)


@pytest.mark.parametrize("outcome", [{}, {"truth": "income", "positive": ">50K"}])
def test_relationship_gives_sex_away_in_adult(shared, outcome):
    [leak] = fairpath.proxies(shared / "audit/adult.csv", group="sex", **outcome).result.leaks
    assert leak.columns[0].column == "relationship" and leak.all_columns.nonlinear.low > 0.9


@pytest.mark.parametrize("groups", [2, 3])
def test_nobodys_own_class_reaches_the_shares_that_they_are_trained_on(groups):
    people = np.arange(300)
    own_level = categories("postcode", tuple(map(str, people)), people)
    encoding = fit_encoding([own_level], people % groups, linear=False)
    np.testing.assert_allclose(encoding.learned, 1 / groups)
    assert np.ptp(encoding.apply([own_level])) > 0.1  # the shares of everyone do know it


def test_a_column_that_gives_the_outcome_away_is_named_first():
    table = applicants().with_columns(
        start_date=pl.when("hired").then(pl.lit("spring")),
        skill=pl.col("skill").shuffle(0),
    )
    result = fairpath.proxies(table, group="sex", truth="hired").result
    assert [found.column for found in result.unawareness.giveaways] == ["start_date"]
    assert (
        proxies_document(result, "people")
        .cautions[0]
        .startswith("start_date (AUC 1.00) gives hired away.")
    )
    mended = fairpath.proxies(table, group="sex", truth="hired", ignore="start_date").result
    assert not any("hired away" in text for text in proxies_document(mended, "people").cautions)


def test_columns_that_give_the_outcome_away_only_together_are_remarked():
    table = applicants().with_columns(hired=(pl.col("town") == "north") ^ (pl.col("skill") > 0))
    table = table.with_columns(pl.col("skill") > 0)
    result = fairpath.proxies(table, group="sex", truth="hired").result
    assert not result.unawareness.giveaways
    assert (
        proxies_document(result, "people")
        .cautions[0]
        .startswith("Together the columns give hired away")
    )


def test_each_group_column_is_charged_only_with_its_own_proxies():
    """Hiring leans on sex's proxy and not on race's. Nothing gives the shift away."""
    random = np.random.default_rng(1)
    table = applicants().with_columns(
        race=pl.when(pl.col("town") == "north").then(pl.lit("a")).otherwise(pl.lit("b")),
        shift=pl.Series(random.choice(["day", "night"], 2000)),
    )
    report = fairpath.proxies(table, group=["sex", "race", "shift"], truth="hired")
    sex, race, shift = report.result.leaks
    accuracy = {name: one.accuracy.value for name, one in report.result.unawareness.models.items()}
    assert accuracy[race.proxy_free_model] == pytest.approx(accuracy[UNAWARE], abs=0.02)
    assert accuracy[sex.proxy_free_model] < accuracy[UNAWARE] - 0.1
    assert shift.proxy_free_model is None and shift.without_proxies is None
    texts = [getattr(part, "text", "") for part in report.document.parts()]
    [said] = [text for text in texts if "never reads race" in text]
    assert said.endswith(f"to {accuracy[race.proxy_free_model]:.1%}.")
