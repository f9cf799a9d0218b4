"""Lists from what people type that they love. All the people are invented."""

import tomllib
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from babel.messages.pofile import read_po
from hypothesis import given
from hypothesis import strategies as st

import fairpath
from fairpath.advice.advising.marks import read_marks
from fairpath.advice.recommender import load_adviser
from fairpath.advice.starter import STARTER_MODEL
from fairpath.advice.starter.activities import ACTIVITIES
from fairpath.advice.starter.lexicon import lexicon
from fairpath.advice.starter.outlook import outlook_of
from fairpath.advice.starter.subjects import SUBJECTS
from fairpath.web.languages.catalogues import SHIPPED

HERE = Path(__file__).parent
STARTER, ADVISER = fairpath.load(), load_adviser()


def majors(loves, **options):
    return [card.major for card in ADVISER.advise({}, loves=loves, **options).recommendations]


def subjects(text):
    return set(lexicon().read(text).topics) & set(SUBJECTS)


def test_invented_students_get_majors_that_a_counsellor_would_accept():
    """The key was written blind, and every miss counts."""
    accepted = []
    for student in tomllib.loads((HERE / "students.toml").read_text("utf-8"))["student"]:
        found = majors(student["loves"], curious=student["curious"], level=student["level"])
        accepted.append([major in student["acceptable"] for major in found[:3]])
    assert np.mean(accepted, axis=0)[0] >= 0.9 and np.mean(accepted) >= 0.8


def test_the_lexicon_knows_hobbies_that_were_listed_without_sight_of_it():
    _, *hobbies = (HERE / "hobbies.txt").read_text("utf-8").splitlines()
    assert np.mean([bool(subjects(hobby)) for hobby in hobbies]) >= 0.85


@pytest.mark.parametrize(
    ("loves", "level", "first"),
    [
        ("history", "bachelor", {"History"}),
        ("climate change; activism", "bachelor", {"Environmental Science"}),
        ("farming", "bachelor", {"Agriculture", "Animal Science"}),
        ("languages", "bachelor", {"Modern Languages", "Linguistics"}),
        ("coding", "bachelor", {"Computer Science", "Software Engineering"}),
        ("I want to be a dentist", "bachelor", {"Dentistry"}),
        ("welding", "short", {"Welding"}),
        ("la cocina", "short", {"Culinary Arts", "Baking and Pastry"}),
    ],
)
def test_one_interest_leads_to_its_own_field(loves, level, first):
    assert majors(loves, level=level)[0] in first


def test_a_subjects_name_and_its_label_in_each_language_mean_it_alone():
    with (SHIPPED / "es.po").open("rb") as file:
        spanish = read_po(file)
    for name, label in SUBJECTS.items():
        for text in (name, label.upper(), spanish[label].string):
            assert lexicon().read(text).topics == (name, name), text


def test_every_word_of_the_lexicon_marks_real_topics_and_a_subject():
    tables = tomllib.loads(STARTER_MODEL.with_name("lexicon.toml").read_text("utf-8"))
    assert list(tables["subjects"]) == list(SUBJECTS)
    assert set(tables["majors"]) == set(STARTER.model.majors)
    for languages in (*tables["subjects"].values(), *tables["majors"].values()):
        assert set(languages) == {"en", "es"}
        assert [word for words in languages.values() for word in words if not subjects(word)] == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("MATEMATICAS!!", {"math"}),
        ("x-rays", {"medicine"}),
        ("I love playing guitar with my friends", {"music"}),
        ("running", {"fitness"}),
        ("running a minecraft server", {"computers"}),
        ("not math but painting", {"art"}),
        ("odio la química", set()),
        ("anything but chemistry", set()),
        ("math is boring", set()),
        ("las matemáticas son aburridas", set()),
        ("my mom wants me to do chemistry but I like planes", {"flying"}),
        ("painting though I am scared of math", {"art"}),
    ],
)
def test_words_are_read_as_a_person_would(typed, meant):
    found = subjects(typed)
    assert meant <= found and not found & {"math", "chemistry", "fitness"} - meant


def test_what_did_not_count_as_typed_is_named_beside_the_list():
    people = {
        "id": ["a", "b", "c"],
        "loves": ["phsyics; zorblax; I hate math", "zorblax", "welder"],
    }
    found = STARTER.recommend(people)
    remarks = dict(found.table.select("id", "remark").rows())
    assert all(
        word in remarks["a"] for word in ("'zorblax'", "'phsyics' as 'physics'", "hate math")
    )
    assert "does not offer: Welding" in remarks["c"]
    assert any("zorblax" in note for note in found.notes)
    assert any("--level" in note for note in found.notes)
    [skipped] = found.skipped
    assert (
        skipped.id == "b" and "'zorblax'" in skipped.reason and "General Studies" in skipped.reason
    )


@given(st.text(max_size=60))
def test_any_text_is_either_understood_or_named(text):
    reading = lexicon().read(text)
    assert reading.topics or reading.unknown or reading.disliked


def test_curious_counts_half_and_reasons_name_the_subject():
    def reason(**typed):
        cards = ADVISER.advise({}, 171, level="any", **typed).recommendations
        return next(card for card in cards if card.major == "Music").reasons[0]

    loved, curious = reason(loves="music"), reason(curious="music")
    assert (loved.item, loved.text, loved.mark, curious.mark) == (
        "music",
        "Music",
        "love",
        "curious",
    )
    assert curious.effect == pytest.approx(loved.effect / 2)
    assert reason(loves="music, guitar", curious="music") == loved


def test_an_interest_counts_once_when_it_is_both_marked_and_rated():
    def scores(music):
        answers = dict.fromkeys(ACTIVITIES, 2) | {"A1": music, "A4": music, "A6": music, "I2": 5}
        return [card.score for card in ADVISER.advise(answers, loves="music").recommendations]

    assert scores(5) == pytest.approx(scores(4))
    assert scores(5) != pytest.approx(scores(1))


def test_each_level_offers_only_its_own_majors():
    for level, absent in (("bachelor", "Welding"), ("short", "Medicine")):
        offered = majors("medicine", k=200, level=level)
        assert absent not in offered and "General Studies" not in offered
        assert all(level in outlook_of(major).levels for major in offered)
    assert len(majors("medicine", k=200, level="any")) == 171
    with pytest.raises(fairpath.InputError, match="`level` must be bachelor or short or any"):
        STARTER.recommend({"loves": ["art"]}, level="phd")


def test_each_person_can_have_their_own_level():
    people = {"loves": ["welding"] * 3, "level": ["short", None, "two years or LESS"]}
    table = STARTER.recommend(people, explain=True).table
    short, bachelor = majors("welding", level="short"), majors("welding")
    assert table["major"].to_list() == [*short, *bachelor, *short]
    assert table.filter(rank=1)["remark"].is_null().to_list() == [True, False, True]
    assert (
        STARTER.recommend(people | {"level": [11, 12, 12]}).table["major"].to_list() == bachelor * 3
    )
    with pytest.raises(fairpath.InputError, match=r"row 2.*must be one of bachelor"):
        STARTER.recommend(people | {"level": ["short", "3 years", None]})


def test_a_list_does_not_depend_on_who_else_is_in_the_table():
    random = np.random.default_rng(0)
    people = [
        (
            "; ".join(random.choice(list(SUBJECTS), random.integers(0, 9))),
            dict(zip(ACTIVITIES, random.integers(1, 6, 48).tolist(), strict=True))
            if at % 2
            else {},
        )
        for at in range(60)
    ]
    people = [(loves, answers) for loves, answers in people if loves or answers]
    table = pl.DataFrame([{"loves": loves, **answers} for loves, answers in people])
    together = STARTER.recommend(table).table["major"].to_list()
    cards = (ADVISER.advise(answers, loves=loves).recommendations for loves, answers in people)
    assert together == [card.major for own in cards for card in own]


def test_a_form_made_from_the_written_questions_is_read_back(cli, tmp_path):
    cli("questions", "-o", "questions.csv")
    questions = pl.read_csv(tmp_path / "questions.csv")
    assert questions["form"].to_list() == [
        *["subjects"] * 3, *["24 questions"] * 24, *["48 questions"] * 24
    ]  # fmt: skip
    choices = {text: offered.split("; ") for _, text, offered, _ in questions.head(27).rows()}
    pl.DataFrame({text: [offered[0], offered[-1]] for text, offered in choices.items()}).write_csv(
        tmp_path / "form.csv"
    )
    done = cli("recommend", "form.csv", "--explain", "-o", "lists.csv")
    firsts = pl.read_csv(tmp_path / "lists.csv").filter(rank=1)
    assert firsts["reasons"][0].startswith("coding = love") and len(firsts) == 2
    assert firsts["level"].to_list() == ["bachelor", "any"]
    assert "match no question" not in done.stderr


@pytest.mark.parametrize(
    ("typed", "same_as"),
    [
        ("music; i hate math, chemistry and biology", "music"),
        ("hate: math, chemistry. love: music", "music"),
        ("I don't like kids, computers or math, I love music", "music"),
        ("no math, science, but music, art", "music, art"),
        ("math is boring, music", "music"),
        ("odio las matemáticas, la química, me gusta la música", "music"),
    ],
)
def test_a_dislike_holds_for_its_whole_list(typed, same_as):
    marks = read_marks(fairpath.load().model, [typed, same_as], [None, None]).marks
    assert (marks[0] == marks[1]).all()
