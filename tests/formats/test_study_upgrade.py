"""An upgrade changes nothing for a study that has participants. All of them are synthetic."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from participants import Person
from serving import serving

import fairpath
from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.starter import STARTER_MODEL
from fairpath.study.arms import arm_content, arm_model, merit_for
from fairpath.study.protocol import fingerprint

HERE = Path(__file__).parent
SQLITE = {"DATABASE_URL": ""}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(HERE / "study-1/folder", tmp_path / "study")


def query(folder, statement):
    with closing(sqlite3.connect(folder / "study.sqlite3")) as database, database:
        return database.execute(statement).fetchall()


def latest_models(folder):
    [(models,)] = query(
        folder,
        "select arm_models from survey_version, survey_study where latest_version = survey_version.id",
    )
    return json.loads(models)


def take_part(folder):
    with serving("study", "serve", folder, env=SQLITE) as server:
        Person(server.url + "?id=newcomer").until()
    [(version, answers)] = query(
        folder,
        "select version_id, interests from survey_participant where external_id = 'newcomer'",
    )
    return {"version": version, "asked": set(json.loads(answers))}


def test_a_newcomer_gets_the_stored_version_and_questions(folder):
    stored = query(folder, "select * from survey_storedmodel order by id")
    earlier = pl.read_csv(HERE / "study-1/participants.csv")
    newcomer = take_part(folder)
    assert newcomer["version"] == earlier["protocol_version"][-1]
    assert newcomer["asked"] == set(earlier.select("^[RIASEC][1-8]$").columns)
    assert query(folder, "select * from survey_storedmodel order by id") == stored


def test_rewording_keeps_the_models_and_an_added_arm_asks_the_same(folder):
    before, path = latest_models(folder), folder / "study.toml"
    control = '\n[[arms]]\nname = "control"\nmodel = "starter-unaware"\n'
    path.write_text(
        path.read_text().replace("About you", "You").replace('name = "aware"', 'name = "tilted"')
        + control
    )
    assert take_part(folder)["asked"] == {
        f"{theme}{number}" for theme in "RIASEC" for number in "1234"
    }
    after = latest_models(folder)
    assert (after["debiased"], after["tilted"]) == (before["debiased"], before["aware"])
    assert after["control"] not in before.values()


def test_a_study_with_only_pilot_runs_takes_the_new_starter(folder):
    query(folder, "update survey_participant set pilot = 1")
    take_part(folder)
    assert latest_models(folder)["debiased"] == fingerprint(STARTER_MODEL.read_bytes())


def test_a_stored_password_still_logs_in_even_to_a_backup(folder, cli, tmp_path):
    password = "a long enough password"
    hashed = PBKDF2PasswordHasher().encode(password, "a1b2c3d4e5f6g7h8i9j0kl")
    query(folder, f"update survey_study set password = '{hashed}'")
    copy = tmp_path / "copy"
    cli("study", "backup", folder, "-o", copy, env=SQLITE)
    with serving("study", "serve", copy, env=SQLITE) as server:
        Person(server.url + "?id=newcomer").until()
        assert query(copy, "select * from django_session") == []
        researcher = Person(server.url + "console").open()
        assert researcher.send(password="another password").at == "login"
        assert researcher.send(password=password).at == "console"


def test_a_simulation_uses_the_models_that_the_study_keeps(folder, cli, tmp_path):
    contents = dict(query(folder, "select id, content from survey_storedmodel"))
    stored = {arm: contents[model_id] for arm, model_id in latest_models(folder).items()}
    pinned = {"starter": stored["debiased"], "starter-aware": stored["aware"]}
    cli("study", "simulate", "--study", folder, "-o", tmp_path / "made.csv", env=SQLITE)
    shown = pl.read_csv(tmp_path / "made.csv")["major"].to_list()
    assert shown == fairpath.simulate_study(study=folder, pinned=pinned)["major"].to_list()
    assert shown != fairpath.simulate_study(study=folder)["major"].to_list()


def test_a_model_file_is_stored_byte_for_byte():
    path = HERE / "model-1/fair.fairpath"
    assert arm_content(path.name, path.parent, {}) == path.read_bytes()


def test_stored_models_give_the_lists_that_people_saw_and_three_reasons_with_likes_first(folder):
    contents = dict(query(folder, "select id, content from survey_storedmodel"))
    models = {arm: arm_model(contents[model_id]) for arm, model_id in latest_models(folder).items()}
    people = query(
        folder, "select arm, answers, interests, shown from survey_participant where arm != ''"
    )
    assert people
    for arm, *stored in people:
        answers, interests, shown = map(json.loads, stored)
        advice = Adviser(models[arm], merit_for(models.values())).advise(
            interests, group=answers["gender"]
        )
        assert [entry.major for entry in advice.recommendations] == [
            entry["major"] for entry in shown
        ]
        for entry in advice.recommendations:
            assert len(entry.reasons) == 3
            assert entry.reasons == sorted(
                entry.reasons, key=lambda reason: (reason.answer <= 3, -reason.effect)
            )
