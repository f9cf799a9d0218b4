"""A new study asks what the app asks, and its export measures the starter. People are synthetic."""

import pytest
from participants import Person

import fairpath

pytestmark = pytest.mark.parametrize("study", ["sqlite"], indirect=True)


def test_subjects_words_and_level_make_the_list_and_reach_the_export(study):
    link = study.edit('presentation = "list"', 'presentation = "reasons"').start()
    marks = {"loves": ["metalwork", "cars"], "curious": ["cars", "art"], "own_words": "fishing"}
    person = Person(link, gender="undisclosed", level="short", major="none", **marks)
    assert person.until("step-3").open("step-2").form.checked["own_words"] == "fishing"
    assert "<em>Love</em>" in person.until("step-5").page.text
    Person(link, loves=[], curious=[]).until()

    tables = study.export()
    people = tables["participants"]
    assert people.select("loves", "curious").rows() == [
        ("Welding and metalwork; Cars and engines; fishing", "Drawing and making art"),
        (None, None),
    ]
    shown = tables["shown"]["major"][:3].to_list()
    assert shown == fairpath.load().recommend(people[:1], k=3).table["major"].to_list()
    assert (
        shown
        != fairpath.load().recommend(people[:1], k=3, level="bachelor").table["major"].to_list()
    )
