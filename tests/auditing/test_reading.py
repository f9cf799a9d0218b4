"""Audits and proxies of tables as people keep them."""

import datetime
import re
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

import fairpath
from fairpath.errors import InputError
from fairpath.tables import streaming

# Of each year's 200 women 60 are hired, and of its 200 men 120. Twenty people declined.
CELLS = [("F", "yes", 30), ("Female", "yes", 20), ("woman", "yes", 10), ("F", "no", 140)]
CELLS += [("M", "yes", 100), ("male", "yes", 20), ("M", "no", 80), ("Declined", "no", 20)]
HIRES = pl.DataFrame(
    [(sex, hired, year) for year in (2024, 2025) for sex, hired, n in CELLS for _ in range(n)],
    schema=["sex", "hired", "year"],
    orient="row",
)
TEXT = HIRES.write_csv()
ROWS = HIRES.write_csv(include_header=False)
QUALTRICS = (
    "sex,hired,year\nWhat is your sex?,Were you hired?,Which year?\n"
    + ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(3))
    + f"\n{ROWS}"
)


def written(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("hires.csv", TEXT)
    return path


def labelled(path, writer):
    pyreadstat = pytest.importorskip("pyreadstat", reason="pyreadstat is not installed")
    frame = pd.DataFrame(HIRES.to_dict(as_series=False))
    frame["sex"], labels = pd.factorize(frame["sex"])
    getattr(pyreadstat, writer)(frame, path, variable_value_labels={"sex": dict(enumerate(labels))})
    return path


def in_duckdb(folder):
    duckdb = pytest.importorskip("duckdb", reason="DuckDB is not installed")
    return duckdb.read_parquet(str(FORMS["parquet"](folder)))


FORMS = {
    "csv": lambda folder: written(folder / "t.csv", TEXT),
    "semicolons": lambda folder: written(folder / "t.csv", TEXT.replace(",", ";"), "utf-8-sig"),
    "title": lambda folder: written(folder / "t.csv", f"Hires\n\n{TEXT}".replace("\n", "\r\n")),
    "headerless": lambda folder: written(folder / "t.data", ROWS.replace(",", ", ")),
    "qualtrics": lambda folder: written(folder / "t.csv", QUALTRICS),
    "workbook": lambda folder: HIRES.write_excel(folder / "t.xlsx") and folder / "t.xlsx",
    "parquet": lambda folder: HIRES.write_parquet(folder / "t.parquet") or folder / "t.parquet",
    "spss": lambda folder: labelled(folder / "t.sav", "write_sav"),
    "stata": lambda folder: labelled(folder / "t.dta", "write_dta"),
    "zip": lambda folder: zipped(folder / "t.zip"),
    "polars": lambda _: HIRES,
    "pandas": lambda _: pd.DataFrame(HIRES.to_dict(as_series=False)).astype({"sex": "category"}),
    "duckdb": in_duckdb,
    "streamed": lambda folder: written(folder / "t.csv", TEXT),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_audit(form, tmp_path, monkeypatch):
    if form == "streamed":
        monkeypatch.setattr(streaming, "BLOCK_BYTES", 2_000)
    report = fairpath.audit(
        FORMS[form](tmp_path),
        group="sex",
        decision="hired",
        where="year=2025",
        missing="Declined",
        columns="sex,hired,year" if form == "headerless" else None,
    )
    assert report.by_group.select("group", "n", "selection_rate").rows() == [
        ("F", 200, 0.3),
        ("M", 200, 0.6),
        ("unknown", 20, 0.0),
    ]
    said = " ".join(str(report).split())
    assert "'F', 'Female' and 'woman' are read as one group" in said
    assert re.search("[Ll]eft out 420", said)


def test_a_table_without_rows_is_named_as_such_with_scores_too():
    with pytest.raises(InputError, match="a header but no rows"):
        fairpath.audit(HIRES.clear(), group="sex", decision="year", threshold=1)


def test_rows_are_chosen_after_values_are_paired_with_them():
    report = fairpath.audit(HIRES, group="sex", decision=HIRES["hired"], where="year=2024")
    assert report.result.people == 420


def test_lists_merge_genders_and_count_only_the_chosen_people():
    people = HIRES.with_row_index("id")
    lists = people.select("id", "year", rank=1, major="hired")
    report = fairpath.audit(lists, people=people, group="sex", where="year=2025")
    assert (report.result.lists.people, report.result.lists.without_list) == (420, 0)
    assert "'M' and 'male' are read as one group" in " ".join(str(report).split())


def noise(people):
    random = np.random.default_rng(0)
    columns = {name: random.normal(size=people) for name in "abc"}
    sexes, hired = random.choice(["F", "M"], people), random.integers(2, size=people)
    return pl.DataFrame({"id": np.arange(people), "sex": sexes, "hired": hired, **columns})


@pytest.mark.parametrize("form", ["frame", "file", "streamed"])
def test_intervals_count_people_and_not_their_rows(form, tmp_path, monkeypatch):
    if form == "streamed":
        monkeypatch.setattr(streaming, "BLOCK_BYTES", 2_000)

    def audited(table, **options):
        source = table if form == "frame" else written(tmp_path / "t.csv", table.write_csv())
        return fairpath.audit(source, group="sex", decision="hired", **options).result

    people = noise(60)
    once, repeated = audited(people), pl.concat([people] * 20)
    found = [audited(repeated.rename({"id": header})) for header in ("id", "case_id")]
    for audit in (*found, audited(repeated.rename({"id": "who"}), id="who")):
        assert audit.tables[0].criteria == once.tables[0].criteria
        assert audit.people == 60 and "counts once" in audit.notes[-1]
    assert audited(noise(900).with_columns(branch_id=pl.col("id") % 100)).request.id is None


def test_a_person_with_a_row_in_each_stratum_counts_fully_in_each():
    months = pl.concat(noise(60).with_columns(month=month) for month in range(5))
    options = {"group": "sex", "decision": "hired"}
    [conditional] = fairpath.audit(months, given="month", **options).result.conditional
    [once] = fairpath.audit(noise(60), **options).result.tables
    assert conditional.strata[0].table.groups == once.groups
    width = conditional.adjusted[0].adjusted_rate.high - conditional.adjusted[0].adjusted_rate.low
    assert width > 0.8 * (once.groups[0].selection_rate.high - once.groups[0].selection_rate.low)


@pytest.mark.parametrize("header", ["id", "case_id"])
def test_proxies_do_not_recognise_a_person_from_another_row(header):
    repeated = pl.concat([noise(300)] * 20).rename({"id": header})
    found = fairpath.proxies(repeated, group="sex").result
    assert found.rows == 300 and found.leaks[0].all_columns.nonlinear.value < 0.65
    assert "Left out 5,700 rows" in " ".join(found.notes)


def test_proxies_open_with_rows_that_may_be_copies():
    copies = pl.concat([noise(300)] * 5).drop("id")
    assert fairpath.proxies(copies, group="sex").document.summary.startswith("Many rows repeat")


def test_a_single_sex_school_is_a_proxy_and_no_person():
    school = (pl.col("id") % 15) * 2 + (pl.col("sex") == "F")
    found = fairpath.proxies(noise(900).with_columns(school_id=school), group="sex").result
    assert (found.rows, found.proxies) == (900, ("school_id",))


def test_mitigate_learns_from_each_person_once():
    options = {"group": "sex", "score": "a", "truth": "good"}
    people = noise(400).with_columns(good=pl.col("a") + pl.col("b") > 0)
    repeated = fairpath.mitigate(pl.concat([people] * 20), **options)
    assert repeated.result == fairpath.mitigate(people, **options).result


@pytest.mark.parametrize("bands", [None, "age=40"])
def test_proxies_cut_a_measurement_into_bands(bands):
    ages = np.random.default_rng(1).triangular(18, 20, 80, 2000).astype(int)
    table = noise(2000).with_columns(age=ages, senior=ages >= 40)
    assert fairpath.proxies(table, group="age", bands=bands).result.proxies == ("senior",)


def test_a_refusal_to_answer_is_unknown_in_every_command(raters):
    declines = pl.when(pl.int_range(pl.len()) % 5 == 0).then(pl.lit("Prefer not to say"))
    people = raters.with_columns(gender=declines.otherwise("gender"), good=pl.col("Q2") > 3)
    blank = people.with_columns(pl.col("gender").replace("Prefer not to say", None))

    def results(table):
        model = fairpath.train(table, interests="Q1:Q16")
        lists = model.recommend(table).table
        few = table.select("gender", "Q1", "Q2")
        return [
            lists.rows(),
            fairpath.audit_lists(lists, people=table, group="gender").result.lists,
            fairpath.proxies(few, group="gender").result.leaks,
            fairpath.decide(few.with_row_index("id"), rule=rule).table["decision"].to_list(),
        ]

    scored = people.with_columns(Q1=pl.col("Q2") + pl.col("Q1") / 10)
    rule = fairpath.mitigate(
        scored.drop_nulls().filter(pl.col("gender") != "Prefer not to say"),
        group="gender",
        score="Q1",
        truth="good",
    ).rule
    people, blank = (table.with_columns(pl.col("Q1").fill_null(3)) for table in (people, blank))
    assert results(people) == results(blank)


CODED = pl.DataFrame(
    {
        "sex": [1, 1, 2, 2, 0],
        "hired": [1, 0, 1, 0, 1],
        "score": [1, 5, 9, 10, 3],
        "n": [900, 100, 100, 900, 5],
    }
)


@pytest.mark.parametrize("form", ["frame", "file"])
def test_missing_cannot_erase_an_outcome(form, tmp_path):
    table = CODED if form == "frame" else written(tmp_path / "t.csv", CODED.write_csv())
    options = {"group": "sex", "weight": "n"}
    for wrong in ("0", "hired=0"):
        with pytest.raises(InputError, match="erase the outcome '0' from column 'hired'"):
            fairpath.audit(table, decision="hired", missing=wrong, **options)
    with pytest.raises(InputError, match="erase the outcome '9'"):
        fairpath.audit(table, score="score", missing="9", **options)
    assert (
        fairpath.audit(table, score="score", missing="score=9", **options).result.without_decision
        == 100
    )
    found = fairpath.audit(table, decision="hired", missing="sex=0", **options)
    assert found.by_group.select("group", "selection_rate").rows() == [
        ("1", 0.9),
        ("2", 0.1),
        ("unknown", 1),
    ]


def test_bands_and_a_threshold_need_no_column_of_labels():
    found = fairpath.audit(CODED, group="sex", bands="sex=2", decision="score", threshold=6)
    assert found.by_group["selection_rate"].to_list() == [0, 1]


def test_words_among_numbers_count():
    table = noise(1000)
    mark = pl.when(sex="F").then(pl.lit("maternity"))  # men's cells are empty as often
    leave = pl.when(pl.col("id") % 3 == 0).then(mark).otherwise(pl.col("a").cast(pl.String))
    found = fairpath.proxies(table.with_columns(a=leave), group="sex").result
    assert found.proxies == ("a",)
    assert found.leaks[0].all_columns.linear.value > 0.62
    assert "maternity" in [tell.value for tell in found.leaks[0].columns[0].tells]


def test_dates_count_however_they_are_written():
    table = noise(300).sort("sex")
    days = pl.Series([datetime.date(2024, 1, 1) + datetime.timedelta(day) for day in range(300)])

    def auc(dates):
        found = fairpath.proxies(table.with_columns(joined=dates), group="sex").result
        return found.leaks[0].all_columns.linear.value

    assert auc(days) > 0.99
    for shape in ("%d/%m/%Y", "%m/%d/%y 09:30", "%d %b %Y"):
        assert auc(days.dt.strftime(shape)) == auc(days)
    with pytest.raises(InputError, match="the day or the month first"):
        auc(days.dt.strftime("01/%m/%Y"))
