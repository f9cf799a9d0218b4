import html
import re
from dataclasses import replace

import httpx
import pytest

from fairpath.advice.advising.exploring import neighbours
from fairpath.advice.recommender import load_adviser
from fairpath.advice.starter.facts import model_card
from fairpath.advice.starter.outlook import outlook_of
from fairpath.core.head import Head

ADVISER = load_adviser()
MAJORS = ADVISER.model.majors
ARTIST = {item: {"A": 5, "S": 3}.get(item[0], 1) for item in ADVISER.model.items}


def test_neighbours_are_kindred_and_ignore_what_changes_no_fit():
    model = ADVISER.model
    assert "Finance" in neighbours(model, "Accounting")
    assert "Computer Engineering" in neighbours(model, "Computer Science")
    shifted = replace(model, head=Head(model.head.weights + 3, model.head.intercepts))
    assert neighbours(shifted, "Nursing") == neighbours(model, "Nursing")


PAGES = [
    "majors?",
    "major?name=Nursing&",
    "colleges?name=Business&in=CA&",
    "compare?rank=1&rank=2&rank=3&rank=4&",
    "balance?",
    "model-card?",
    "api/docs?",
]


def test_every_major_has_a_page_with_each_levels_pay_or_why_not(published):
    with httpx.Client(base_url=published) as client:
        listed = re.findall(r'data-name="([^"]+)".*?data-to="([^"]+)"', client.get("majors/").text)
        pages = {
            html.unescape(major): html.unescape(client.get(path).text) for major, path in listed
        }
    assert sorted(pages) == sorted(ADVISER.model.programmes)
    for major, text in pages.items():
        for level in outlook_of(major).levels:
            outlook = outlook_of(major, level)
            graduates = outlook.graduates
            assert (f"${graduates.earnings:,}" if graduates else outlook.graduates_note) in text
            assert outlook.graduate_school is None or outlook.graduate_school in text


def test_the_balance_picture_has_as_many_dots_as_its_figure(published):
    first = re.search(r'class="dots">(.*?)</svg>', httpx.get(published + "balance/").text)[1]
    dots = sum(int(gaps) + 1 for gaps in re.findall(r'"one" d="[^h]+h(\d)', first))
    assert dots == round(100 * model_card()["figures"]["by_fit"]["long"]["gap"])


def test_the_api_follows_the_language_and_its_schema(app):
    def advice(language):
        body, headers = {"answers": ARTIST, "k": len(MAJORS)}, {"Accept-Language": language}
        return httpx.post(app.url + "api/recommend", json=body, headers=headers).json()[
            "recommendations"
        ]

    english, spanish = advice("en"), advice("es")
    assert sum(entry["score"] for entry in english) == pytest.approx(1, abs=1e-4)
    assert [entry["major"] for entry in spanish] == [entry["name"] for entry in english]
    assert spanish[0]["why"] != english[0]["why"]
    assert spanish[0]["facts"]["description"] != english[0]["facts"]["description"]
    assert spanish[0]["reasons"][0]["text"] != english[0]["reasons"][0]["text"]
    schema = httpx.get(app.url + "api/openapi.json").json()
    assert "422" in schema["paths"]["/api/recommend"]["post"]["responses"]
    assert set(schema["components"]["schemas"]["Recommendation"]["properties"]) == set(english[0])
