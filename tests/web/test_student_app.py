import html
import random
import re
from pathlib import Path

import httpx
import polars as pl
import pytest
from serving import DESKTOP, PHONE, assert_accessible, serving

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


@pytest.fixture(scope="module")
def app():
    with serving("serve") as server:
        yield server


def majors_for(answers, k=3):
    return fairpath.load().recommend(pl.DataFrame([answers]), k=k).table["major"].to_list()


def answer_pages(page, answers, check=lambda page: None):
    while "questions" in page.url:
        check(page)
        for name in dict.fromkeys(
            box.get_attribute("name") for box in page.locator("input:visible").all()
        ):
            page.check(f'[name="{name}"][value="{answers[name[2:]]}"]')
        with page.expect_navigation():
            page.locator(".actions > :visible").first.click()


def shown(page):
    return page.locator(".major :is(h2, h3)").all_inner_texts()


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_the_whole_journey_is_accessible_and_private(app, browser, viewport):
    page = browser.new_page(viewport=viewport)
    requests = []
    page.on("request", requests.append)

    def follow(name):
        with page.expect_navigation():
            page.get_by_text(name, exact=True).locator("visible=true").first.click()
        assert_accessible(page)

    page.goto(app.url)
    assert_accessible(page)
    follow("Start the questions")
    follow("Next")
    assert page.locator(".error:visible").count() == 6
    answer_pages(page, ARTIST)
    assert shown(page) == majors_for(dict(list(ARTIST.items())[:SHORT]))
    assert_accessible(page)
    assert page.locator(".bars li").first.inner_text().startswith("Artistic")

    follow("Answer more questions")
    answer_pages(page, ARTIST)
    follow("Show more majors")
    assert shown(page) == majors_for(ARTIST, 10)
    assert page.get_by_role("button", name="Print").is_visible()
    link = page.locator(".address").inner_text()

    follow("Compare side by side")
    page.get_by_label(majors_for(ARTIST, 5)[-1], exact=True).check()
    follow("Compare these")
    assert page.locator("thead th").count() == 4
    follow("Back to my results")
    follow("Change my answers")
    first = ITEMS[0]
    assert page.is_checked(f'[name="q-{first}"][value="{ARTIST[first]}"]')
    page.check(f'[name="q-{first}"][value="4"]')
    follow("See my majors")
    assert shown(page) == majors_for(ARTIST | {first: 4})

    for name in ("How the lists are balanced", "Data and limits", "API"):
        follow(name)
    for path in ("results", "results?a=cut", "no/such/page"):
        page.goto(app.url + path)
        assert_accessible(page)
    page.goto(link)
    assert shown(page) == majors_for(ARTIST)

    assert all(
        request.url.startswith(app.url) and not request.headers.get("referer")
        for request in requests
    )
    assert page.context.cookies() == []
    assert len(app.log.read_text().splitlines()) == 1


def test_it_works_by_keyboard_without_javascript(app, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto(app.url + "questions")
    for _ in page.locator(".skip, header a").all():
        page.keyboard.press("Tab")
    for _ in range(SHORT // 6):
        for key in [*["Tab", "Space", "ArrowRight"] * 6, "Tab"]:
            page.keyboard.press(key)
        with page.expect_navigation():
            page.keyboard.press("Enter")
    assert shown(page) == majors_for(dict.fromkeys(ITEMS[:SHORT], 2))
    assert "says little" in page.content()


def test_the_api_gives_the_same_lists_as_python(app):
    asked = httpx.get(app.url + "api/questions").json()
    assert [question["item"] for question in asked["questions"]] == ITEMS
    found = httpx.post(app.url + "api/recommend", json={"answers": ARTIST, "k": 5}).json()[
        "recommendations"
    ]
    assert [entry["major"] for entry in found] == majors_for(ARTIST, 5)
    assert found[0]["reasons"][0]["item"].startswith("A") and found[0]["facts"]["occupations"]
    assert httpx.get(app.url + "health").json() == {"status": "ok"}
    assert "/api/recommend" in httpx.get(app.url + "api/openapi.json").json()["paths"]


def advice_for(server, answers):
    return httpx.post(server.url + "api/recommend", json={"answers": answers}).json()[
        "recommendations"
    ]


def test_cards_say_which_major_is_closest_and_which_was_lifted(app):
    rng, seen = random.Random(0), set()
    for _ in range(12):
        answers = {item: rng.randint(1, 5) for item in ITEMS}
        found = advice_for(app, answers)
        assert found[0]["role"] == "closest"
        seen |= {entry["role"] for entry in found}
        for view in ("results", "compare"):
            text = httpx.get(f"{app.url}{view}?a={ORDER.encode(answers)}").text
            assert re.findall("|".join(WHY.values()), text) == [
                WHY[entry["role"]] for entry in found
            ]
            assert not re.search(r"\b(wom[ae]n|m[ae]n|female|male|gender)\b", text)
    assert seen == set(WHY)


def test_a_card_with_no_reason_says_so(app):
    dislikes = dict.fromkeys(ITEMS, 1)
    assert [entry["no_reason"] for entry in advice_for(app, dislikes)] == [NO_REASON] * 3
    assert advice_for(app, ARTIST)[0]["no_reason"] is None
    for view in ("results", "compare"):
        assert httpx.get(f"{app.url}{view}?a={ORDER.encode(dislikes)}").text.count(NO_REASON) == 3


def test_a_model_that_cannot_explain_claims_nothing_about_reasons(likers):
    likes = likers.likes.filter(pl.col("item").is_in(likers.likes["item"].mode().to_list()[:1]))
    adviser = Adviser(fairpath.train(likers.people, likes=likes, method="popular").model)
    found = adviser.advise(dict.fromkeys(adviser.model.items, 1)).recommendations
    assert [(entry.reasons, entry.no_reason) for entry in found] == [([], None)] * 3


def about_pages(server):
    pages = [
        httpx.get(server.url + path).raise_for_status().text
        for path in ("", "balance", "model-card")
    ]
    return html.unescape(" ".join(pages))


def test_the_starters_pages_give_its_rule_provenance_and_figures(app):
    text, model = about_pages(app), fairpath.load().model
    for sentence in (*model.provenance.data, *model.provenance.credit, *model.provenance.limits):
        assert sentence in text
    assert f"at least {model.terms.fit_floor:.0%} as well as your third-closest" in text
    gap = model_card()["figures"]["shipped"]["long"]["gap_at_3"]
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
    assert "rebalanced" in text and "Psychometrics" in text and "<table" not in text
    assert "about 16,000" not in text


def test_a_parity_model_does_not_promise_the_closest_fit():
    stored = Path(__file__).parents[1] / "formats/model-1/fair.fairpath"
    with serving("serve", "--model", stored, "--workers", 1) as server:
        text = about_pages(server)
    assert "may not come first" in text and "at least 20% as well as the one whose place" in text
    assert "does not say what data" in text
    assert not re.search("closest fit (always )?comes first|Psychometrics|<table", text)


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


def test_a_likes_model_without_facts_is_served_and_its_text_stays_text(likers, browser, tmp_path):
    items = likers.likes["item"].value_counts(sort=True)["item"][:9].to_list()
    likes = likers.likes.filter(pl.col("item").is_in(items)).with_columns(
        pl.col("item").replace(items[0], '<b>"x"</b>')
    )
    model = fairpath.train(
        likers.people.with_columns("<i>" + pl.col("major")), likes=likes, major="literal"
    )
    model.save(tmp_path / "m")
    with serving("serve", "--model", tmp_path / "m", "--workers", 1) as server:
        page = browser.new_page(viewport=PHONE)
        page.goto(server.url + "questions")
        assert page.locator("legend").first.inner_text() == '<b>"x"</b>'
        while "questions" in page.url:
            for choice in page.get_by_label("Yes").locator("visible=true").all():
                choice.check()
            with page.expect_navigation():
                page.locator(".actions > :visible").first.click()
        expected = model.recommend(
            likes=pl.DataFrame({"id": "me", "item": model.model.items})
        ).table["major"]
        assert shown(page) == expected.to_list()
        assert "synthetic" in page.content()
        for path in (
            page.url,
            page.url.replace("results", "compare"),
            server.url + "balance",
            server.url + "model-card",
        ):
            assert page.goto(path).ok
            assert_accessible(page)
        assert "Psychometrics" not in page.content()


def test_too_many_items_point_to_the_questionnaire(likers, cli, tmp_path):
    fairpath.train(likers.people, likes=likers.likes).save(tmp_path / "m")
    assert "fairpath questionnaire" in cli("serve", "--model", "m", fails=True).stderr


def test_from_a_likes_file_to_a_served_questionnaire(likers, cli, browser, tmp_path):
    likers.people.write_csv(tmp_path / "people.csv")
    likers.likes.write_csv(tmp_path / "likes.csv")
    likers.likes.select("item", title="The film " + pl.col("item")).unique().write_csv(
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
    answers = {item: index % 2 for index, item in enumerate(model.model.items)}
    with serving("serve", "--model", tmp_path / "m", "--workers", 1) as server:
        page = browser.new_page(viewport=PHONE)
        page.goto(server.url + "questions")
        assert page.locator("legend").first.inner_text() == f"The film {model.model.items[0]}"
        answer_pages(page, answers, assert_accessible)
        assert shown(page) == model.recommend(pl.DataFrame([answers])).table["major"].to_list()
        page.goto((tmp_path / "r.html").as_uri())
        assert_accessible(page)
