import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fairpath
from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.reasons import explain
from fairpath.advice.model.catalogue import Catalogue, Entry
from fairpath.advice.model.formats import TwinBlend
from fairpath.advice.starter.activities import ACTIVITIES
from fairpath.advice.starter.colleges import college_by_id
from fairpath.core.interests import Ratings

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("FAIRPATH_DATA", ROOT.parent / "shared/data"))
AMHERST = 164465
BASES = {
    "Performing Arts": "Music; Theater",
    "Earth and Ledger": "Geology; Accounting",
    "Nursing BSN": "Nursing",
    "Nursing, evenings": "Nursing",
    "Nursing, online": "Nursing",
    **dict.fromkeys(["Biology", "psych", "English", "Business", "Computer Science", "Education"]),
    **dict.fromkeys(["Mechanical Engineering", "History"]),
}
FOUR = ["Biology", "English", "Music", "Nursing"]


@pytest.fixture(scope="module")
def tailored(tmp_path_factory):
    path = tmp_path_factory.mktemp("tailored") / "ours.fairpath"
    urls = ["arts@example.edu", "https://example.edu/a?b=c", *[None] * (len(BASES) - 2)]
    majors = {"major": list(BASES), "based_on": list(BASES.values()), "url": urls}
    fairpath.tailor("starter", pl.DataFrame(majors).with_columns(college_id=AMHERST)).save(path)
    return path


@pytest.fixture(scope="module")
def people():
    steps, grouping = fairpath.load().model.population.draw(seed=7)
    frame = pl.DataFrame(steps[:, : len(ACTIVITIES)] + 1, schema=list(ACTIVITIES), orient="row")
    return frame.with_columns(gender=np.array(grouping.names)[grouping.codes]).gather_every(15)


def test_a_colleges_table_accounts_for_every_degree():
    found = fairpath.catalogue(college="amherst college")
    awarded = sum(programme.degrees for programme in college_by_id(AMHERST).programmes)
    assert found.table["degrees"].sum() + found.unmatched["degrees"].sum() == awarded
    assert all(title in repr(found) for title in found.unmatched["programme"])
    assert "Nursing" not in found.table["major"]
    assert found.table.equals(fairpath.catalogue(college=AMHERST).table)


@pytest.mark.parametrize(
    ("college", "message"),
    [("Ohio State", "204796"), ("Amhurst College", "164465"), (1, "federal id 1"), ("", "full")],
)
def test_an_unclear_college_gets_candidates_or_a_remedy(college, message):
    with pytest.raises(fairpath.InputError, match=message):
        fairpath.catalogue(college=college)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"based_on": ["", "Musk", "", ""]}, "row 2.*'Musk'. Did you mean Music"),
        ({"major": [*FOUR, " music"]}, "row 5.*also in row 3. Rename"),
        ({"major": FOUR[:3]}, "3 majors to rank.*at least 4. Add rows"),
        ({"url": ["", "", "javascript:alert(1)", ""]}, "row 3.*not a web or mail address"),
        ({"based_on": ["", "", "Music; General Studies", ""]}, "row 3.*never ranked"),
        ({"url": ["https://", "", "", ""]}, "row 1.*not a web or mail address"),
        ({"subjects": ["", "qwxz", "", ""]}, "row 2.*'qwxz' in subjects"),
        ({"major": [f"Major {number}" for number in range(5001)]}, "limit is 1,000"),
        ({"college_id": ["164465", "", "204796", ""]}, "row 3.*one college"),
    ],
)
def test_a_bad_table_gets_its_row_and_a_remedy(columns, message):
    with pytest.raises(fairpath.InputError, match=message):
        fairpath.tailor("starter", {"major": FOUR, **columns})


def test_the_file_keeps_the_catalogue_and_credit(tailored):
    model = fairpath.load(tailored).model
    assert model.majors == tuple(BASES)
    assert model.catalogue.college_name == "Amherst College"
    assert model.catalogue.entry("psych").based_on == ("Psychology",)
    assert model.catalogue.entry("Performing Arts").url == "mailto:arts@example.edu"
    assert model.provenance.credit == fairpath.load().model.provenance.credit
    assert model.provenance.changes


def test_whoever_loves_one_source_meets_the_major_first(tailored, people):
    before = fairpath.load().recommend(people, k=1, level="any").table["major"]
    after = fairpath.load(tailored).recommend(people, k=1).table["major"]
    for source in ("Geology", "Accounting"):
        assert set(after.filter(before == source)) == {"Earth and Ledger"}
    assert set(after.filter(before == "Nursing")) == {"Nursing BSN"}


def test_general_studies_is_offered_to_the_undecided_and_never_ranked():
    majors = {"major": [*FOUR, "Transfer Path"], "based_on": [*FOUR, "General Studies"]}
    adviser = Adviser(fairpath.tailor("starter", majors).model)
    advice = adviser.advise(dict.fromkeys(ACTIVITIES, 3), k=9)
    assert advice.undecided == "Transfer Path"
    assert {card.major for card in advice.recommendations} == set(FOUR)
    assert adviser.advise({}, loves="music").undecided is None


def test_twins_do_not_crowd_the_top_three(tailored, people):
    lists = fairpath.load(tailored).recommend(people, k=3).table["major"]
    twins = lists.str.starts_with("Nursing").to_numpy().reshape(-1, 3).sum(axis=1)
    assert (twins > 1).sum() < 0.1 * (twins > 0).sum()


def test_a_borrower_never_ranks_above_a_major_that_it_borrows_from(people):
    lenders = ["Nursing", "Criminal Justice"]
    others = [*FOUR[:3], "Welding", "Business", "Computer Science", "History"]
    table = {"major": ["Campus Safety", *lenders, *others]}
    table["based_on"] = ["; ".join(lenders), *[None] * 9]
    lists = fairpath.tailor("starter", table).recommend(people, k=10, explain=True).table
    ranks = lists.pivot("major", index="id", values="fit_rank")
    assert (ranks["Campus Safety"] > ranks.select(lenders).max_horizontal()).all()
    shown = lists.filter(pl.col("rank") <= 5)
    assert not (shown.filter(major="Campus Safety")["role"] == "lifted").any()


@pytest.fixture(scope="module")
def with_own():
    rows = [
        {"major": "Welding", "based on": "Mechanical Engineering"},
        {"major": "Paramedic", "based on": "Nursing; Criminal Justice"},
        {"major": "Boat Building", "Subjects": "building; the ocean", "descripton": "Hulls."},
        *({"major": name} for name in ("Nursing", "Criminal Justice", "Mechanical Engineering")),
        *({"major": name} for name in ("Music", "Business", "Biology", "History", "English")),
        *({"major": f"Business {number}", "based on": "Business; Music"} for number in range(5)),
    ]
    return fairpath.tailor("starter", pl.DataFrame(rows))


@pytest.mark.parametrize(
    ("loves", "first"),
    [
        ("welding", "Welding"),
        ("nursing", "Nursing"),
        ("paramedic", "Paramedic"),
        ("building things; the ocean", "Boat Building"),
        ("mechanical engineering", "Mechanical Engineering"),
    ],
)
def test_a_colleges_own_programmes_reach_their_students(with_own, loves, first):
    assert Adviser(with_own.model).advise({}, loves=loves).recommendations[0].major == first


def test_tailor_names_what_nobody_is_shown_and_the_headers_that_it_guessed(with_own):
    [never] = (note for note in with_own.notes if note.startswith("Nobody would be shown"))
    assert "Business 4" in never and "Business 0" not in never and "Boat" not in never
    assert "Read the column 'descripton' as description." in with_own.notes
    assert with_own.model.catalogue.entry("Boat Building").description == "Hulls."


def test_a_student_is_told_what_the_college_does_not_teach(with_own):
    lists = with_own.recommend({"loves": ["cooking", "music"]}, k=1).table
    assert "No major here is mainly about: Cooking" in lists["remark"][0]
    assert lists["remark"][1] is None


def test_an_update_keeps_every_edit_and_says_what_is_new_or_gone(cli, tmp_path):
    path, awarded = tmp_path / "majors.csv", fairpath.catalogue(college=AMHERST).table
    named = pl.col("major").replace("Biology", "Living Things")
    gone = {"major": "Welding", "based_on": "Welding", "programmes": "Welding", "degrees": 9}
    own = {"major": "Boats", "subjects": "building", "notes": "ask the dean"}
    kept = awarded.filter(pl.col("major") != "Music").with_columns(
        named, degrees=1, url=pl.lit("a@b.edu")
    )
    edited = pl.concat([kept.reverse(), pl.DataFrame([gone, own])], how="diagonal_relaxed")
    edited.write_csv(path)
    before = path.read_bytes()

    said = " ".join(cli("catalogue", "-o", "majors.csv").stdout.split())
    assert "New, or deleted by you: Music." in said and "latest figures: Welding." in said
    updated = pl.read_csv(path, schema=edited.schema)
    assert updated.drop("degrees").equals(edited.drop("degrees"))
    assert updated.filter(major="Living Things")["degrees"].equals(
        awarded.filter(major="Biology")["degrees"]
    )
    assert (tmp_path / "majors-before-1.csv").read_bytes() == before

    found = fairpath.catalogue(college=AMHERST)
    assert "unchanged" in found.save(path)[-1]
    found.save(path, add=True)
    assert pl.read_csv(path)["major"].to_list() == [*edited["major"], "Music"]
    with pytest.raises(fairpath.InputError, match="another college"):
        fairpath.catalogue(college=204796).save(path)
    path.write_text("name,grade\nA,1\n")
    with pytest.raises(fairpath.InputError, match="cannot be updated"):
        found.save(path)


def test_stored_twins_are_told_apart_by_their_other_sources():
    members = np.array([[1, 1, 0], [1, 0, 1]], dtype=bool)
    blend = TwinBlend(members, np.zeros_like(members))
    fits = blend.of(np.array([[8, 1, 0], [8, 0, 1], [8, 4, 5]], dtype=np.float32)).fits
    assert fits.tolist() == [[8, 2], [2, 8], [4, 8]]


def test_a_blended_major_is_explained_by_the_source_that_fits(tailored):
    model, starter = fairpath.load(tailored).model, fairpath.load().model
    answers = np.array([[5.0 if item[0] == "C" else 2.0 for item in model.items]])
    ratings = Ratings(model.items, answers, (1, 5))

    def parts(of, major):
        return next(explain(of, ratings, of.profile(ratings), np.array([[of.majors.index(major)]])))

    assert np.allclose(parts(model, "Earth and Ledger").parts, parts(starter, "Accounting").parts)
    advice = Adviser(model).advise(dict(zip(model.items, answers[0], strict=True)))
    assert advice.recommendations[0].major == "Earth and Ledger"


def test_a_major_that_nothing_enjoyed_points_to_is_given_no_reason():
    majors = ["Mathematics", "Civil Engineering", "Chemistry", "Accounting", "Physics"]
    model = fairpath.tailor("starter", {"major": majors}).model
    singer = {item: 5 if item in ("A1", "A4") else 2 for item in model.items}
    cards = Adviser(model).advise(singer, k=5).recommendations
    assert next(card for card in cards if card.major == "Civil Engineering").no_reason


def test_a_tailored_model_can_be_calibrated_and_tailored_again(tailored, people):
    own = fairpath.load(tailored)
    assert own.calibrate(people).model.catalogue == own.model.catalogue
    again = fairpath.tailor(tailored, fairpath.catalogue(model=tailored).table)
    assert again.model.catalogue == own.model.catalogue
    assert again.recommend(people).table.equals(own.recommend(people).table)


@pytest.mark.parametrize("method", ["fair", "parity", "aware", "unaware"])
def test_a_trained_model_keeps_its_lists_until_majors_are_removed(method, people, tmp_path):
    path = tmp_path / "trained.fairpath"
    past = people.with_columns(fairpath.load().recommend(people, k=1).table["major"])
    trained = fairpath.train(past, interests="R1:C8", method=method)
    trained.save(path)
    majors = fairpath.catalogue(model=path).table.reverse().with_columns(description=pl.lit("Ours"))
    lists = trained.recommend(people).table["major"]
    assert fairpath.tailor(path, majors).recommend(people).table["major"].equals(lists)

    some = majors.head(12)
    if method != "unaware":
        with pytest.raises(fairpath.InputError, match="`people`"):
            fairpath.tailor(path, some)
    fewer = fairpath.tailor(path, some, people=None if method == "unaware" else past)
    lists = fewer.recommend(people).table
    assert set(lists["major"]) <= set(some["major"])
    if method in ("fair", "parity"):
        genders = people.select("gender").with_row_index("id", offset=1)
        gap = fairpath.audit_lists(lists, people=genders, group="gender").result.lists.gap[3]
        assert gap.value < gap.chance + 0.05


@pytest.mark.skipif(not (DATA / "riasec").exists(), reason="needs the RIASEC data in FAIRPATH_DATA")
def test_a_small_college_is_balanced_on_visitors_whom_no_stage_has_seen():
    command = [sys.executable, ROOT / "benchmarks/colleges.py", "Rose-Hulman"]
    run = subprocess.run(command, env=os.environ | {"FAIRPATH_DATA": str(DATA)}, check=False)
    assert run.returncode == 0


def test_students_find_a_programme_by_the_colleges_own_words():
    rows = [{"major": name} for name in (*FOUR, "Diesel Technology", "Environmental Science")]
    rows += [{"major": "Truck Driving (CDL)", "based_on": "Diesel Technology"}]
    rows += [{"major": "Wind Turbine Technology", "subjects": "fixing things", "jobs": "Rigger"}]
    adviser = Adviser(fairpath.tailor("starter", pl.DataFrame(rows)).model)
    wind, truck = "Wind Turbine Technology", "Truck Driving (CDL)"
    for typed, first in {
        wind: wind,
        "wind turbines": wind,
        "rigger": wind,
        "truck driver": truck,
    }.items():
        advice = adviser.advise({}, loves=typed)
        assert (advice.recommendations[0].major, advice.words.not_offered) == (first, ())


def test_a_renamed_row_that_borrows_keeps_a_name_for_links():
    def names(major):
        entries = (
            Entry("Nursing", ("Nursing",)),
            Entry("Days", ("Nursing",)),
            Entry(major, ("Nursing",)),
        )
        return Catalogue(entries).other_names

    assert names("Evenings")["Evenings"] == names("Nights")["Nights"] != names("Nights")["Days"]
