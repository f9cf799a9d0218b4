import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fairpath
from fairpath import InputError
from fairpath.advice.starter.activities import ACTIVITIES
from fairpath.study.analysis.questions import method_for
from fairpath.study.assignment import deal, group_for
from fairpath.study.flow import texts_for
from fairpath.study.folder import create_study, read_design
from fairpath.study.questions import KINDS

FIRST_FORMAT = Path(__file__).parents[1] / "formats/study-1/folder"


def edited(folder, *pairs):
    path = create_study(folder)
    text = path.read_text()
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cap = 0", "cpa = 0", "recruitment, cpa: there is no such setting"),
        ("cap = 0", "cap = -1", "recruitment, cap"),
        ("cap = 0", "cap = ", "line 14"),
        ('presentation = "list"', 'presentation = "fancy"', "arms 1, presentation"),
        ('model = "starter-matched"', 'model = "absent.fairpath"', "arm aware, model: Cannot read"),
        ('name = "aware"', 'name = "Debiased"', "two arms are called debiased"),
        ('fallback_arm = "debiased"', 'fallback_arm = "x"', "fallback_arm"),
        ('female = "Female"', 'woman = "Female"', "pages 1, questions 1: the choices for gender"),
        ('id = "open"', 'id = "settled"', "must ask open before"),
        ('id = "age"', 'id = "arm"', "taken by the export"),
        ('completion_url = ""', 'completion_url = "javascript:1"', "completion_url"),
        ('completion_url = ""', 'completion_url = "https://s.test/?survey_code=XXXX"', "SONA"),
        (
            'declined_url = ""',
            'declined_url = "https://s.test/?code=xxxx&a=1"',
            "declined_url still",
        ),
    ],
)
def test_a_bad_study_file_names_the_setting(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read_design(edited(tmp_path, old, new))


@pytest.mark.parametrize("kind", ["slider", *KINDS])
def test_each_kind_of_question_has_a_class_and_a_test_and_no_other_kind_is_read(tmp_path, kind):
    choices = 'choices = { a = "A", b = "B" }' if kind in ("choice", "checkboxes") else ""
    added = f'id = "new"\nkind = "{kind}"\ntext = "?"\n{choices}\n[[pages.questions]]\nid = "age"'
    path = edited(tmp_path, 'id = "age"', added)
    if kind not in KINDS:
        with pytest.raises(InputError, match="pages 1, questions 2: kind must be one of choice"):
            read_design(path)
        return
    question = read_design(path).protocol.questions[1]
    assert type(question) is KINDS[kind] and question.in_words(("No", "Yes"))
    assert (method_for(question) is None) == (kind in ("text", "major"))


def test_nothing_starts_on_a_bad_file_and_init_overwrites_nothing(cli, tmp_path):
    edited(tmp_path / "s", "cap = 0", "cpa = 0")
    assert "cpa" in cli("study", "serve", "s", fails=True, env={"DATABASE_URL": ""}).stderr
    assert "already holds" in cli("study", "init", "s", fails=True).stderr


def test_no_arm_is_told_of_a_list_that_it_does_not_get(tmp_path):
    explained = ('presentation = "list"', 'presentation = "explained"') * 2
    protocol = read_design(edited(tmp_path / "both", *explained)).protocol
    assert "more nearly the same" in texts_for(protocol, "debiased").explanation
    assert "chosen with your gender" in texts_for(protocol, "aware").explanation
    for model in ("starter-aware", "starter-unaware"):
        with pytest.raises(InputError, match=r"arm debiased.*does not balance"):
            read_design(edited(tmp_path / model, *explained, '= "starter"', f'= "{model}"'))
    with pytest.raises(InputError, match=r"arm aware.*does not use gender"):
        read_design(edited(tmp_path / "blind", *explained, '= "starter-matched"', '= "starter"'))


def test_the_first_formats_texts_are_checked_too(tmp_path):
    path, text = tmp_path / "study.toml", (FIRST_FORMAT / "study.toml").read_text()
    path.write_text(text + '[[arms]]\nname = "control"\nmodel = "starter-unaware"\n')
    assert any("two arms, but the study has 3" in line for line in read_design(path).concerns)
    path.write_text(text.replace('presentation = "list"', 'presentation = "explained"'))
    with pytest.raises(InputError, match=r"arm aware.*does not balance"):
        read_design(path)


@pytest.mark.parametrize(
    ("old", "new", "concern"),
    [
        ('contact = "The lab"', 'contact = " "', "nobody to ask"),
        ("raffle = false", "raffle = true", "does not mention it"),
        ("least = 18", "least = 16", "guardian"),
    ],
)
def test_what_an_ethics_board_would_miss_is_named(tmp_path, old, new, concern):
    contact = ('contact = ""', 'contact = "The lab"')
    assert read_design(edited(tmp_path / "sound", *contact)).concerns == []
    [found] = read_design(edited(tmp_path / "lacking", *contact, old, new)).concerns
    assert concern in found


def test_a_study_of_the_first_format_keeps_its_version_and_its_consents():
    address = f"{(FIRST_FORMAT / 'study.sqlite3').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        [(stored,)] = database.execute("select protocol from survey_version")
    protocol = read_design(FIRST_FORMAT / "study.toml").protocol
    assert protocol.model_dump_json() == stored
    exported = pl.read_csv(FIRST_FORMAT.parent / "participants.csv")
    assert set(exported["consent_version"]) == {protocol.consent.version}


def test_the_papers_own_arms_can_be_used_but_not_beside_other_questions(tmp_path, raters):
    people = raters.head(400).with_columns(pl.col("gender").replace({"female": "F", "male": "M"}))
    for method in ("paper", "paper-aware"):
        fairpath.train(people, interests="Q1:Q16", method=method).save(tmp_path / method)
    arms = (
        'model = "starter"',
        'model = "../paper"',
        'model = "starter-matched"',
        'model = "../paper-aware"',
    )
    assert group_for(read_design(edited(tmp_path / "a", *arms)).models["aware"], "female") == "F"
    with pytest.raises(InputError, match="other questions"):
        read_design(edited(tmp_path / "b", *arms[:2]))


def test_the_aware_arm_steers_by_gender(tmp_path):
    aware = fairpath.Recommender(read_design(create_study(tmp_path)).models["aware"])
    answers = pl.DataFrame(
        np.random.default_rng(0).integers(1, 6, size=(500, 48)), list(ACTIVITIES)
    )
    hers, his = (
        aware.recommend(answers.with_columns(gender=pl.lit(g))).table for g in ("female", "male")
    )
    assert hers.filter(rank=1)["major"].equals(his.filter(rank=1)["major"])
    women, men = (Counter(lists.filter(pl.col("rank") > 1)["major"]) for lists in (hers, his))
    assert (
        women["Nursing"] > 2 * men["Nursing"]
        and men["Mechanical Engineering"] > 2 * women["Mechanical Engineering"]
    )


@given(st.integers(1, 5), st.integers(0, 1000))
def test_blocks_keep_arms_within_two_of_each_other(count, seed):
    arms, block, chance = list("abcde"[:count]), [], Random(seed)
    dealt = Counter(dict.fromkeys(arms, 0))
    for _ in range(20 * count):
        arm, block = deal(block, arms, chance)
        dealt[arm] += 1
        assert max(dealt.values()) - min(dealt.values()) <= 2
    assert set(dealt.values()) == {20}
