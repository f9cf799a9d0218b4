"""Tables as survey tools write them. All the people here are synthetic."""

import zipfile

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

import fairpath
from fairpath import InputError
from fairpath.advice.datasets.synthetic import simulate
from fairpath.advice.starter.activities import ACTIVITIES, ANSWERS, BY_NUMBER
from fairpath.cli import app
from fairpath.tables.writing import write_table

QUESTIONS = "Q1:Q16"


@pytest.fixture(scope="module")
def people():
    return simulate(people=300, majors=5, items=16, seed=2).people


@pytest.fixture(scope="module")
def expected(people):
    return fairpath.train(people, interests=QUESTIONS).recommend(people).table


def with_code(people, code, rows):
    first = pl.int_range(pl.len()) < rows
    return people.with_columns(Q2=pl.when(first).then(code).otherwise("Q2"))


@pytest.mark.parametrize("code", [0, -1, 7, 8, 9])
@pytest.mark.parametrize("rows", [1, 200])
def test_a_code_for_a_skip_is_refused_until_it_is_named(people, code, rows):
    coded, blank = with_code(people, code, rows), with_code(people, None, rows)
    with pytest.raises(InputError, match=rf"1 to 5.*`missing` \({code}\).*`scale`"):
        fairpath.train(coded, interests=QUESTIONS)
    named = fairpath.train(coded, interests=QUESTIONS, missing=str(code))
    assert_frame_equal(
        named.recommend(coded, missing=str(code)).table,
        fairpath.train(blank, interests=QUESTIONS).recommend(blank).table,
    )


def test_a_usual_scale_is_taken_as_it_is(people):
    scale = fairpath.train(
        people.with_columns(pl.col("^Q.*$") - 3), interests=QUESTIONS
    ).model.scale
    assert (scale.low, scale.high) == (-2, 2)


def test_a_lowest_answer_of_zero_may_be_a_skip(people):
    shifted = people.with_columns(pl.col("^Q.*$") - 1)
    with pytest.raises(InputError, match=r"`missing` \(0\).*`scale` 0:4"):
        fairpath.train(shifted, interests=QUESTIONS)
    assert fairpath.train(shifted, interests=QUESTIONS, scale="0:4").model.scale.low == 0
    assert fairpath.train(shifted, interests=QUESTIONS, missing="0").model.scale.low == 1


def test_every_cell_out_of_range_is_named_at_once(people):
    with pytest.raises(InputError) as refusal:
        fairpath.train(with_code(people, 44, 8), interests=QUESTIONS, scale="1:5")
    assert all(f"row {row}, column 'Q2': 44" in str(refusal.value) for row in range(1, 9))


@pytest.mark.parametrize("separator", [";", ", ", "|"])
def test_likes_listed_in_a_cell_give_the_same_lists(separator):
    made = simulate(people=300, majors=4, items=12, likes=900, seed=3)
    cells = made.likes.group_by("id").agg(pl.col("item").str.join(separator))
    listed = made.people.join(cells, on="id", how="left", maintain_order="left")
    tidy = fairpath.train(made.people, likes=made.likes)
    model = fairpath.train(listed, likes_in="item")
    assert_frame_equal(
        model.calibrate(listed, likes_in="item").recommend(listed, likes_in="item").table,
        tidy.calibrate(made.people, likes=made.likes)
        .recommend(made.people, likes=made.likes)
        .table,
    )
    for job in (fairpath.train, model.recommend, model.calibrate):
        for likes in (listed, None):
            with pytest.raises(InputError, match="`likes_in`"):
                job(listed, likes=likes)


def test_a_title_with_punctuation_is_one_item():
    made = simulate(people=300, majors=4, items=12, likes=900, seed=3)
    titled = made.likes.with_columns(pl.col("item") + "; or, The Sequel")
    assert set(fairpath.train(made.people, likes=titled).model.items) == set(titled["item"])


@pytest.mark.parametrize(
    "stated",
    [
        "Rate: [Art],Rate: [Sport],Hiking, camping",
        'Rate: [Art], Rate: [Sport], "Hiking, camping"',
        "Rate: [Art]:Hiking, camping",
        ["Rate: [Art]:Rate: [Sport]", "Hiking, camping"],
    ],
)
def test_headers_with_colons_and_commas_can_be_named(people, stated):
    headers = {"Q1": "Rate: [Art]", "Q2": "Rate: [Sport]", "Q3": "Hiking, camping"}
    model = fairpath.train(people.rename(headers), interests=stated).model
    assert model.items == tuple(headers.values())


@pytest.mark.parametrize("header", ["{}", "How much would you enjoy this? [{}]", "Rate - {}"])
def test_the_starters_wording_is_read(header):
    made = simulate(people=300, majors=4, items=48, seed=4).people
    coded = made.rename({f"Q{number}": item for number, item in enumerate(ACTIVITIES, 1)})
    worded = coded.select(
        pl.exclude(*ACTIVITIES),
        *(
            pl.col(item).replace_strict(range(1, 6), ANSWERS).alias(header.format(ACTIVITIES[item]))
            for item in BY_NUMBER
        ),
    )
    starter = fairpath.load()
    assert_frame_equal(starter.recommend(worded).table, starter.recommend(coded).table)
    jobs = [fairpath.train, starter.calibrate] if header == "{}" else [fairpath.train]
    for job in jobs:
        assert_frame_equal(job(worded).recommend(worded).table, job(coded).recommend(coded).table)


@pytest.mark.parametrize(
    ("typed", "major"),
    [
        ("psych", "Psychology"),
        ("B.S. in Computer Sciense", "Computer Science"),
        (" NURSING ", "Nursing"),
        ("Alchemy", None),
        ("", None),
    ],
)
def test_a_starter_major_is_suggested(typed, major):
    assert fairpath.suggest_major(typed) == major


@pytest.mark.parametrize("name", ["aliases.csv", "aliases.xlsx"])
def test_spellings_are_written_and_read_back(people, tmp_path, name):
    typed = ["psych", "Psych", "psycology", "Alchemy", "n/a", "nursing"] * 50
    people.with_columns(major=pl.Series(typed)).write_csv(source := tmp_path / "people.csv")
    arguments = [source, "--interests", QUESTIONS, "--spellings", tmp_path / name]
    done = CliRunner().invoke(app, ["train", *map(str, arguments), "-o", str(tmp_path / "m")])
    assert done.exit_code == 0, done.output
    assert fairpath.train(source, interests=QUESTIONS).spellings().rows() == [
        ("psych", "Psychology", 100, "suggested"),
        ("psycology", "Psychology", 50, "suggested"),
        ("Alchemy", "Alchemy", 50, "as typed"),
        ("n/a", None, 50, "no major"),
        ("nursing", "Nursing", 50, "suggested"),
    ]
    again = fairpath.train(source, interests=QUESTIONS, aliases=tmp_path / name)
    assert again.model.majors == ("Alchemy", "Nursing", "Psychology")


def as_qualtrics(people, path):
    rows = people.cast(pl.String).select(
        StartDate=pl.lit("2025-01-31 09:00:00"),
        Status=pl.lit("IP Address"),
        Finished=pl.lit("True"),
        ResponseId="R_" + pl.col("id"),
        **{column: column for column in people.columns},
    )
    wording = ["Start Date", "Response Type", "Finished", "Response ID"]
    wording += [f"About {column}" for column in people.columns]
    import_ids = [f'{{"ImportId":"{column}"}}' for column in rows.columns]
    top = pl.DataFrame([wording, import_ids], schema=rows.schema, orient="row")
    preview = rows.head(1).with_columns(Status=pl.lit("Survey Preview"), id=pl.lit("preview"))
    pl.concat([top, preview, rows]).write_csv(path)


def as_zip(people, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("people.csv", people.write_csv())


def with_value_labels(writer):
    def write(people, path):
        pyreadstat = pytest.importorskip("pyreadstat")
        coded = people.with_columns(pl.col("gender").replace_strict({"female": 1, "male": 2}))
        labels = {"gender": {1: "female", 2: "male"}}
        getattr(pyreadstat, writer)(
            pd.DataFrame(coded.to_dict(as_series=False)), str(path), variable_value_labels=labels
        )

    return write


FORMS = {
    "semicolons.csv": lambda people, path: people.write_csv(
        path, separator=";", line_terminator="\r\n", include_bom=True
    ),
    "tabs.tsv": lambda people, path: people.write_csv(path, separator="\t"),
    "utf-16.csv": lambda people, path: path.write_text(people.write_csv(), encoding="utf-16"),
    "workbook.xlsx": write_table,
    "headerless.data": lambda people, path: people.write_csv(path, include_header=False),
    "qualtrics.csv": as_qualtrics,
    "spss.sav": with_value_labels("write_sav"),
    "stata.dta": with_value_labels("write_dta"),
    "people.zip": as_zip,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_lists(people, expected, tmp_path, name):
    FORMS[name](people, path := tmp_path / name)
    reading = {"columns": people.columns} if name == "headerless.data" else {}
    found = fairpath.train(path, interests=QUESTIONS, **reading).recommend(path, **reading)
    assert_frame_equal(found.table, expected)


def test_every_job_says_what_it_read_and_merged(people, tmp_path):
    spelled = pl.when(pl.int_range(pl.len()) < 20).then(pl.col("gender").str.head(1))
    kept = people.with_columns(gender=spelled.otherwise("gender"), year=pl.lit("new"))
    path = tmp_path / "people.csv"
    pl.concat([kept, kept.head(37).with_columns(year=pl.lit("old"))]).write_csv(path)
    asked = {"interests": QUESTIONS, "where": "year=new"}
    model = fairpath.train(path, **asked)
    for notes in (
        model.notes,
        fairpath.evaluate(path, method="popular", **asked).result.notes,
        fairpath.choose_questions(path, size=8, **asked).notes,
        model.calibrate(path, where="year=new").notes,
    ):
        assert all(told in " ".join(notes) for told in ("300", "37", "'f'"))
    told = " ".join(model.recommend(path, where="year=new").notes)
    assert "300" in told and "37" in told


def test_a_studys_analysis_takes_the_reading_options(tmp_path):
    CliRunner().invoke(app, ["study", "simulate", "--people", "60", "-o", str(tmp_path / "r.csv")])
    ratings = pl.read_csv(tmp_path / "r.csv", infer_schema=False).with_columns(wave=pl.lit("main"))
    pilot = ratings.head(37).with_columns(wave=pl.lit("pilot"))
    pl.concat([pilot, ratings]).write_csv(tmp_path / "waves.csv")
    report = fairpath.analyze(tmp_path / "waves.csv", where="wave=main")
    assert report.result.primary == fairpath.analyze(ratings).result.primary
    assert "37" in " ".join(report.result.read)
    assert "What was read" in repr(report)
