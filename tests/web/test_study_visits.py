"""A visit ends when a lab's computer is left idle, and the export says who changed browser."""

import sqlite3
from contextlib import closing

import pytest
from participants import Person

pytestmark = pytest.mark.parametrize("study", ["sqlite"], indirect=True)


def fall_silent(study, minutes):
    with closing(sqlite3.connect(study.folder / "study.sqlite3")) as database, database:
        change = "update survey_participant set last_seen = datetime('now', ?)"
        database.execute(change, [f"-{minutes} minutes"])


def test_only_in_a_lab_does_half_an_hour_of_silence_end_a_visit(study):
    person = Person(study.start()).until("step-2")
    code = person.code
    fall_silent(study, 31)
    assert person.open("step-1").code == code

    study.edit("lab_mode = false", "lab_mode = true")
    fall_silent(study, 29)
    assert person.open("step-1").code == code
    fall_silent(study, 31)
    for page in ("step-1", "step-2", "consent", "withdraw"):
        assert code not in person.open(page).page.text
    assert "Would you like to take part?" in person.open("step-1").page.text
    assert person.resume(code).at == "step-2"


def test_the_export_says_whose_pages_came_from_two_browsers(study):
    link = study.start()
    Person(f"{link}?id=stayed").until()
    code = Person(f"{link}?id=moved").until("step-2").code
    Person(link).resume(code).until()
    tables = study.export()
    people = tables["ids"].join(tables["participants"], left_on="participant", right_on="id")
    changed = dict(people.select("external_id", "changed_browser").iter_rows())
    assert changed == {"stayed": "no", "moved": "yes"}
