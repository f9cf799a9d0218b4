import html
import random
import re
from pathlib import Path

import httpx
import polars as pl
import pytest
from playwright.sync_api import expect
from serving import assert_accessible, serving
from students import answer_pages, expect_majors, majors_for, visit

import fairpath
from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.reasons import NO_REASON, WHY
from fairpath.advice.advising.return_link import asking_orders
from fairpath.advice.recommender import load_adviser
from fairpath.advice.starter.facts import model_card

ORDER = asking_orders(load_adviser())[0]
ITEMS = [question.item for question in ORDER.questions]
SHORT = ORDER.form_lengths[0]
ARTIST = {item: {"A": 5, "S": 3}.get(item[0], 1) for item in ITEMS}


def test_the_api_gives_the_same_lists_as_python(app):
    asked = httpx.get(app.url + "api/questions").json()
    assert [question["item"] for question in asked["questions"]] == ITEMS
    found = httpx.post(app.url + "api/recommend", json={"answers": ARTIST, "k": 5}).json()[
        "recommendations"
    ]
    assert [entry["major"] for entry in found] == majors_for(load_adviser(), ARTIST)
    assert found[0]["reasons"][0]["item"].startswith("A") and found[0]["facts"]["occupations"]
    assert httpx.get(app.url + "health").json() == {"status": "ok"}
    assert "/api/recommend" in httpx.get(app.url + "api/openapi.json").json()["paths"]


def advice_for(server, answers):
    return httpx.post(server.url + "api/recommend", json={"answers": answers}).json()[
        "recommendations"
    ]


def test_cards_say_each_majors_role_and_when_it_has_no_reason(app, browser):
    rng, seen = random.Random(0), set()
    people = [{item: rng.randint(1, 5) for item in ITEMS} for _ in range(3)]
    for answers in (*people, dict.fromkeys(ITEMS, 1)):
        found = advice_for(app, answers)
        seen |= {entry["role"] for entry in found}
        page = visit(browser, f"{app.url}results?a={ORDER.encode(answers)}")
        roles = [WHY[entry["role"]] if entry["reasons"] else "" for entry in found]
        expect(page.locator(".role")).to_have_text(roles)
        unexplained = sum(entry["no_reason"] is not None for entry in found)
        expect(page.get_by_text(NO_REASON)).to_have_count(unexplained)
    assert seen == set(WHY) and unexplained == 5


def test_a_model_that_is_not_linear_gets_its_lists_from_the_api(browser):
    stored = Path(__file__).parents[1] / "formats/model-1/paper-aware.fairpath"
    adviser = load_adviser(stored)
    order = asking_orders(adviser)[0]
    answers = {question.item: order.choices[-1].value for question in order.questions[::2]}
    with serving("serve", "--model", stored, "--workers", 1) as server:
        page = visit(browser, f"{server.url}results/#a={order.encode(answers)}")
        expect_majors(page, majors_for(adviser, answers))
        page.locator(".major h3 a").first.click()
        expect(page.locator("#fit")).to_contain_text("it comes number 1 of")
        assert "stay on this device" not in httpx.get(server.url).text


def test_a_model_that_cannot_explain_claims_nothing_about_reasons(likers):
    likes = likers.likes.filter(pl.col("item").is_in(likers.likes["item"].mode().to_list()[:1]))
    adviser = Adviser(fairpath.train(likers.people, likes=likes, method="popular").model)
    found = adviser.advise(dict.fromkeys(adviser.model.items, 1)).recommendations
    assert [(entry.reasons, entry.no_reason) for entry in found] == [([], None)] * 3


def about_pages(server):
    pages = [
        httpx.get(server.url + path).raise_for_status().text
        for path in ("", "balance/", "model-card/")
    ]
    return html.unescape(" ".join(pages))


def test_the_starters_pages_give_its_rule_provenance_and_figures(app):
    text, model = about_pages(app), fairpath.load().model
    for sentence in (*model.provenance.data, *model.provenance.credit, *model.provenance.limits):
        assert sentence in text
    in_short = text.partition("In short")[2].partition("</section>")[0]
    assert "The aim is that your gender" in in_short and "We infer" in in_short
    gap = model_card()["figures"]["shipped"]["long"]["gap"]
    assert f"{100 * gap:.0f} in 100</b> With balancing" in text
    assert "differ by gender" in text


def test_a_rebalanced_starter_keeps_its_credit_and_drops_its_figures(cli, tmp_path):
    rng = random.Random(0)
    people = [
        {"gender": gender} | {item: rng.randint(1, 5) for item in ITEMS}
        for gender in ["female", "male"] * 150
    ]
    pl.DataFrame(people).write_csv(tmp_path / "people.csv")
    cli("calibrate", "starter", "people.csv", "-o", "m")
    provenance = fairpath.load(tmp_path / "m").model.provenance
    with serving("serve", "--model", tmp_path / "m", "--workers", 1) as server:
        text = about_pages(server)
    assert all(
        sentence in text
        for sentence in (*provenance.credit, *provenance.limits, *provenance.changes)
    )
    assert "rebalanced" in text and "Psychometrics" in text and 'class="effect"' not in text
    assert "about 16,000" not in text


def test_a_parity_model_does_not_promise_the_closest_fit():
    stored = Path(__file__).parents[1] / "formats/model-1/fair.fairpath"
    with serving("serve", "--model", stored, "--workers", 1) as server:
        text = about_pages(server)
    assert "may not come first" in text and "at least 20% as well as the one whose place" in text
    assert "does not say what data" in text
    assert not re.search("closest fit (always )?comes first|Psychometrics|class=.effect", text)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "answers"),
        ({"answers": {}}, "answers"),
        ({"answers": {"R1": 4}}, "answers"),
        ({"answers": ARTIST | {"R1": 6}}, "R1"),
        ({"answers": ARTIST | {"R1": "yes"}}, "R1"),
        ({"answers": ARTIST | {"R1": True}}, "R1"),
        ({"answers": ARTIST | {"Z9": 3}}, "Z9"),
        ({"answers": ARTIST, "k": 0}, "k"),
        ({"answers": ARTIST, "gender": "female"}, "gender"),
    ],
)
def test_bad_answers_name_the_field(app, body, field):
    response = httpx.post(app.url + "api/recommend", json=body)
    assert response.status_code == 422
    assert response.json()["detail"][0]["loc"][-1] == field


@pytest.mark.parametrize(
    ("content", "status"),
    [("{", 400), ("[1]", 422), ('{"answers": {"R1": NaN}}', 422), (" " * 100_001, 413)],
    ids=range(4),
)
def test_malformed_and_oversized_requests_are_refused(app, content, status):
    assert httpx.post(app.url + "api/recommend", content=content).status_code == status


def test_a_port_in_use_is_refused(app, cli):
    assert (
        "Choose another --port"
        in cli("serve", "--port", httpx.URL(app.url).port, fails=True).stderr
    )


def test_too_many_items_point_to_the_questionnaire(likers, cli, tmp_path):
    fairpath.train(likers.people, likes=likers.likes).save(tmp_path / "m")
    assert "fairpath questionnaire" in cli("serve", "--model", "m", fails=True).stderr


def test_from_a_likes_file_to_a_served_questionnaire(likers, cli, browser, tmp_path):
    likers.people.with_columns(major="<i>/50% & " + pl.col("major")).write_csv(
        tmp_path / "people.csv"
    )
    likers.likes.write_csv(tmp_path / "likes.csv")
    likers.likes.select("item", title="<b>The film</b> " + pl.col("item")).unique().write_csv(
        tmp_path / "items.csv"
    )
    data = "people.csv", "--likes", "likes.csv"
    cli(
        "questionnaire",
        *data,
        "--items",
        "items.csv",
        "--size",
        12,
        "-o",
        "questions.xlsx",
        "--report",
        "r.html",
    )
    cli("train", *data, "--questions", "questions.xlsx", "-o", "m")
    model = fairpath.load(tmp_path / "m")
    answers = dict.fromkeys(model.model.items, 1)
    with serving("serve", "--model", tmp_path / "m", "--workers", 1) as server:
        page = visit(browser, server.url)
        page.get_by_role("link", name="Start the questions").click()
        expect(page.locator(".sheet legend").first).to_have_text(
            f"<b>The film</b> {model.model.items[0]}"
        )
        answer_pages(page, 1, 2)
        expected = model.recommend(pl.DataFrame([answers])).table["major"].to_list()
        expect_majors(page, expected)
        assert_accessible(page)
        page.locator(".major h3 a").first.click()
        expect(page.locator("h1:visible")).to_have_text(expected[0])
        expect(page.locator("#towards")).to_contain_text("<b>The film</b>")
        page.goto((tmp_path / "r.html").as_uri())
        assert_accessible(page)


def test_the_api_takes_own_words_and_a_level(app):
    def advise(**body):
        return httpx.post(app.url + "api/recommend", json=body)

    asked = httpx.get(app.url + "api/questions").json()
    assert len(asked["subjects"]) == 64 and asked["levels"] == ["bachelor", "short", "any"]
    for level, award in (("bachelor", "bachelor"), ("short", "associate")):
        found = advise(loves=["nursing", "zorblax"], curious="kids", level=level).json()
        assert len(found["recommendations"]) == 5
        [nursing] = [one for one in found["recommendations"][:2] if one["major"] == "Nursing"]
        assert nursing["outlook"]["graduates"]["level"] == award
        assert found["words"]["unknown"] == ["zorblax"]
        assert "love" in {reason["mark"] for reason in nursing["reasons"]}
    for body, field in (({"loves": "zorblax"}, "loves"), ({"level": "phd"}, "level")):
        refusal = advise(**body)
        assert refusal.status_code == 422 and refusal.json()["detail"][0]["loc"][-1] == field
