"""Tables as survey tools, statistics packages and publishers write them."""

import io
import subprocess
import sys
import tempfile
import zipfile

import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from fairpath.errors import InputError
from fairpath.tables.listed_likes import gather_likes
from fairpath.tables.options import ReadingOptions
from fairpath.tables.rating_columns import columns_asking
from fairpath.tables.ratings import Scale, read_ratings
from fairpath.tables.reading import read_table
from fairpath.tables.writing import write_table


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(name, ReadingOptions(**options))

    return read


def workbook(stray=None, **sheets):
    output = io.BytesIO()
    with xlsxwriter.Workbook(output) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
            if stray:
                sheet.write("XFD1048576", stray)
    return output.getvalue()


def zipped(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def test_twin_sheets_need_a_choice(read):
    content = workbook(Q1=[["sex", "ok"], ["F", 1]], Q2=[["Sex", "ok"], ["M", 0]])
    with pytest.raises(InputError, match=r"'Q1' and 'Q2'.*`worksheet`"):
        read(content, "t.xlsx")
    with pytest.raises(InputError, match="no sheet 'Q3'"):
        read(content, "t.xlsx", worksheet="Q3")
    table = read(content, "t.xlsx", worksheet="q2")
    assert table.frame.rows() == [("M", "0")]
    assert table.notes == ("Read the sheet 'Q2' of t.xlsx.", "Read 1 row of t.xlsx.")


def test_a_space_in_the_last_cell_of_a_sheet(read):
    rows = [["id", "sex"], *([number, "F"] for number in range(40))]
    table = read(workbook(" ", People=rows), "t.xlsx")
    assert table.frame.rows() == [(str(number), "F") for number in range(40)]
    with pytest.raises(InputError, match="stray cell in row 1048576"):
        read(workbook("x", People=rows), "t.xlsx")


def test_repeated_names_matter_only_if_used_and_different(read):
    table = read("sex,decile_score,note,decile_score,note\nF,3,a,3,b\nM,9,c,9,d\n")
    assert table.numbers("decile_score").to_list() == [3, 9]
    assert table.text("note (column 5)").to_list() == ["b", "d"]
    with pytest.raises(InputError, match=r"'note \(column 3\)' and 'note \(column 5\)' both"):
        table.text("note")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("adult.data", "39, Male, <=50K\n50, Female, >50K\n38, Male, <=50K\n\n"),
        ("adult.test", "|1x3 Cross validator\n39, Male, a\n50, Female, b\n38, Male, a\n"),
        ("german.data", "39 Male 1\n50 Female 2\n38 Male 1\n"),
        ("aligned.data", "  39   Male 1 \n  50 Female 2 \n  38   Male 1 \n"),
        ("t.xlsx", workbook(A=[[39, "Male", 1], [50, "Female", 2], [38, "Male", 1]])),
    ],
    ids=["commas", "title", "spaces", "aligned", "workbook"],
)
def test_no_header(read, name, content):
    with pytest.raises(InputError, match=r"`columns`|has 1 cell"):
        read(content, name)
    with pytest.raises(InputError, match="names 5"):
        read(content, name, columns="a,b,c,d,e")
    table = read(content, name, columns="age,sex,outcome")
    assert table.text("sex").to_list() == ["Male", "Female", "Male"]
    assert table.numbers("age").to_list() == [39, 50, 38]


def test_a_header_is_not_taken_for_a_person(read):
    with pytest.raises(InputError, match="seems to have a header already"):
        read("sex,age\nF,30\nM,40\n", columns=["a", "b"])


def test_a_header_that_names_only_some_columns(read):
    table = read("id,sex,,\na1,F,1,x\na2,M,0,y\n")
    assert table.text("id").to_list() == ["a1", "a2"]


IMPORT_IDS = ",".join(['"{""ImportId"":""x""}"'] * 4) + "\n"
HEADER = "ResponseId,Status,Finished,Q1\n"
ENGLISH = (
    "R_1,Survey Preview,True,1\nR_2,Spam,True,2\nR_3,IP Address,True,3\nR_4,IP Address,False,4\n"
)
GERMAN = (
    "R_1,Umfragevorschau,Wahr,1\nR_2,Spam,Wahr,2\nR_3,IP-Adresse,Wahr,3\nR_4,IP-Adresse,Falsch,4\n"
)
CODED = "R_1,1,1,1\nR_2,8,1,2\nR_3,0,1,3\nR_4,0,0,4\n"
EXPORTS = {
    "english.csv": HEADER + "Response ID,Response Type,Finished,Art?\n" + IMPORT_IDS + ENGLISH,
    "german.csv": HEADER + "Beantwortungs-ID,Beantwortungstyp,Beendet,Kunst?\n" + GERMAN,
    "legacy.csv": "V1,V7,V10,Q1\nResponseID,Status,Finished,Art?\n" + CODED,
}
EXPORTS["export.zip"] = zipped({"a.csv": EXPORTS["english.csv"], "__MACOSX/._a.csv": "x"})


@pytest.mark.parametrize("name", EXPORTS)
def test_qualtrics(read, name):
    table = read(EXPORTS[name], name)
    assert table.numbers("Q1").to_list() == [3, 4]
    said = " ".join(table.notes)
    assert "preview" in said and "spam" in said and "1 unfinished response" in said
    condition = said.split("--where ")[1].split(".")[0]
    assert read(EXPORTS[name], name, where=condition).numbers("Q1").to_list() == [3]


def test_a_zip_of_several_tables_needs_a_choice(read):
    content = zipped({"a.csv": "x\n1\n", "b.csv": "x\n2\n"})
    with pytest.raises(InputError, match=r"'a\.csv', 'b\.csv'.*`worksheet`"):
        read(content, "t.zip")
    assert read(content, "t.zip", worksheet="b.csv").frame.rows() == [("2",)]


def test_a_point_among_semicolons_may_mark_thousands(read):
    with pytest.raises(InputError, match=r"'1\.000' could be thousands.*'2\.500' in row 4"):
        read("sex;n\nF;1.000\nM;20\nX;2.500\n").numbers("n")


def test_other_encodings_are_named_or_refused(read):
    russian = "id,sex\n1,Жен\n2,Муж\n".encode("cp1251")
    for content in (b"id,m\n1,\x81\x8d\n", "id,m\n1,a\n".encode("utf-16-le")):
        with pytest.raises(InputError, match="`encoding`"):
            read(content)
    assert read(russian, encoding="windows-1251").text("sex").to_list() == ["Жен", "Муж"]
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(InputError, match="`encoding`"):
            read(russian, encoding=wrong)
    assert "Read t.csv as windows-1252 text." in read("m\nÉconomie\n".encode("cp1252")).notes


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels(tmp_path, suffix):
    path = tmp_path / f"t.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(
        pd.DataFrame({"sex": [1, 2, 1], "art": [1, 3, 8]}),
        str(path),
        variable_value_labels={"sex": {1: "Female", 2: "Male"}, "art": {1: "No", 8: "Skipped"}},
    )
    table = read_table(path, ReadingOptions(missing="8"))
    assert table.text("sex").to_list() == ["Female", "Male", "Female"]
    assert table.numbers("art").to_list() == [1, 3, None]


def test_where_and_missing(read):
    content = "id,year,art\n7,2023,1\n8,2024,8.0\n9,2025, ?\n10,2025,4\n"
    table = read(content, where=["year=2024", "Year=2025"], missing=["8", "?"])
    assert table.text("id").to_list() == ["8", "9", "10"]
    assert table.numbers("art").to_list() == [None, None, 4]
    assert table.row(0) == 3
    assert table.notes == (
        "Left out 1 row of t.csv whose year is not '2024' or '2025'.",
        "Took '8' and '?' as missing in 2 cells, in 'art'.",
        "Read 3 rows of t.csv.",
    )
    with pytest.raises(InputError, match=r"no row has '1999'.*no row has 'x'"):
        read(content, where=["year=1999", "art=x"])


def test_pandas_intervals_and_periods():
    months = pd.period_range("2025-01", periods=2, freq="M")
    table = read_table(pd.DataFrame({"age": pd.cut([20, 50], [0, 30, 60]), "month": months}))
    assert table.frame.rows() == [("(0, 30]", "2025-01"), ("(30, 60]", "2025-02")]


def test_duckdb_without_pyarrow():
    pytest.importorskip("duckdb")
    script = """
import sys
sys.modules["pyarrow"] = None
import duckdb
from fairpath.tables.ratings import Scale, read_ratings
from fairpath.tables.reading import read_table
read_table(duckdb.sql("select 1 as a"))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "InputError: Reading the table needs PyArrow" in result.stderr


def test_an_interrupted_workbook_leaves_no_file(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(xlsxwriter.worksheet.Worksheet, "write_number", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("run", [1, 50])
def test_distinct_text_is_the_text(run):
    cells = [cell for cell in ["b", " a", None, "b", "a"] for _ in range(run)]
    table = read_table({"x": cells})
    values, positions = table.distinct_text("x")
    assert values.gather(positions).to_list() == [cell and cell.strip() for cell in cells]


def test_all_cells_that_are_no_numbers_are_named_at_once(read):
    with pytest.raises(InputError, match=r"row 2.*'x'.*'y' in row 4"):
        read("id,q\n1,x\n2,3\n3,y\n").numbers("q")


def test_words_that_are_not_the_scales_are_named_beside_those_that_are(read):
    table = read("id,a,b\n1,Like,Love\n2,Meh,Dislike\n3,NA,2\n")
    with pytest.raises(InputError, match="'Love', 'Meh', and the scale's words are Dislike, Like"):
        read_ratings(table, ["a", "b"], Scale.parse("Dislike,Like"))


@pytest.mark.parametrize("label", ["Иван", "€5", "女性", "Ωμέγα"])
def test_a_small_table_of_utf8_is_read(read, label):
    assert read(f"g,ok,n\n{label},1,300\n{label},0,700\nB,1,500\n").text("g")[0] == label


def test_a_stata_float_is_the_number_that_was_typed(tmp_path):
    scores = pd.DataFrame({"score": pd.Series([0.7, 0.1], dtype="float32")})
    scores.to_stata(tmp_path / "t.dta", write_index=False)
    assert read_table(tmp_path / "t.dta").numbers("score").to_list() == [0.7, 0.1]


ASKED = {"art": "Paint a wall", "law": "Argue a case", "lab": "Test a sample"}
WORDINGS = {item: [text] for item, text in ASKED.items()}
GRID = {f"Q1_{at}": f"Would you enjoy it? - {text}" for at, text in enumerate(ASKED.values(), 1)}


@pytest.mark.parametrize("own", [{"ResponseId": "Response ID"}, {}])
def test_qualtrics_questions_are_found_by_their_wording(read, own):
    rows = [GRID | own, (GRID | own).values(), ["3"] * len(GRID | own)]
    table = read("".join(",".join(row) + "\n" for row in rows))
    assert columns_asking(table, WORDINGS).columns == dict(zip(ASKED, GRID, strict=True))
    assert table.numbers("Q1_1").to_list() == [3]


def test_qualtrics_questions_that_are_reworded_are_matched_or_named(read):
    asked = GRID | {"Q1_2": "Enjoy? - Argue a hard case in court", "Q1_3": "Enjoy? - Bake a cake"}
    table = read("".join(",".join(row) + "\n" for row in [asked, asked.values(), "333"]))
    found = columns_asking(table, WORDINGS | {"law": ["Argue a case in court"]})
    assert found.columns == {"art": "Q1_1", "law": "Q1_2"} and "bake a cake" in found.unmatched[0]


def test_qualtrics_spss_export_has_its_wording_and_no_previews(tmp_path):
    answers = {"ResponseId": ["R_1", "R_2"], "Status": [1, 0]} | {name: [1, 4] for name in GRID}
    pyreadstat.write_sav(
        pd.DataFrame(answers),
        str(tmp_path / "t.sav"),
        column_labels=GRID,
        variable_value_labels={"Status": {0: "IP Address", 1: "Survey Preview"}},
    )
    table = read_table(tmp_path / "t.sav")
    assert columns_asking(table, WORDINGS).columns == dict(zip(ASKED, GRID, strict=True))
    assert table.numbers("Q1_1").to_list() == [4]


def test_ratings_labelled_only_at_their_ends_are_their_codes(tmp_path):
    def ratings(labels):
        path, frame = tmp_path / "t.sav", pd.DataFrame({"art": [1, 2, 3]})
        pyreadstat.write_sav(frame, str(path), variable_value_labels={"art": labels})
        return read_ratings(read_table(path), ["art"], Scale.parse("No,Maybe,Yes")).values.ravel()

    assert ratings({1: "Not at all", 3: "Very much"}).tolist() == [1, 2, 3]
    assert ratings({1: "Yes", 2: "Maybe", 3: "No"}).tolist() == [3, 2, 1]
    with pytest.raises(InputError, match="another order"):
        ratings({1: "Yes", 3: "No"})


@pytest.mark.parametrize("separator", [", ", ";"])
@pytest.mark.parametrize("option", ["Hiking, camping", "Food, Drink, Travel"])
@pytest.mark.parametrize("is_known", [False, True])
def test_tick_boxes_are_read_as_ticked(separator, option, is_known):
    ticked = [["Art", option], [option, "Music"], ["Art", "Music"], [option], ["Art", "Sport"]] * 2
    ticked.append(["Music", "chess; go" if separator != ";" else "chess, go"])
    ids = pl.Series([str(at) for at in range(len(ticked))])
    table = read_table({"id": ids, "likes": list(map(separator.join, ticked))})
    known = ["Art", option] if is_known else []
    likes, _ = gather_likes(table, "id", ids, listed_in="likes", known=known)
    found = [{likes.items[at] for at in row.nonzero()[0]} for row in likes.matrix.toarray()]
    assert found == list(map(set, ticked))


def test_missing_can_name_its_column(read):
    content = "sex,hired,pay\n0,0,<=50K\nF,1,>50K\n"
    table = read(content, missing=["Sex=0", "<=50K"])
    assert table.frame.row(0) == (None, "0", None)
    with pytest.raises(InputError, match="no column 'sec'"):
        read(content, missing="sec=0")
