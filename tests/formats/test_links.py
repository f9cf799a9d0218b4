"""Return links that a release gave out still open with their answers. The answers are invented."""

import json
import random
import re
import string
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import httpx
import pytest
from serving import serving

from fairpath.advice.advising.return_link import (
    DamagedLinkError,
    Link,
    OtherQuestionsError,
    asking_orders,
    decode,
)
from fairpath.advice.recommender import load_adviser

ORDERS = asking_orders(load_adviser())
HERE = Path(__file__).parent
SAVED = [
    saved
    for path in sorted(HERE.glob("link-*/links.json"))
    for saved in json.loads(path.read_text())
]


@pytest.fixture(scope="module", params=sorted({saved["model"] for saved in SAVED}))
def site(request):
    """A client of the served model, and that model's links."""
    model = request.param if request.param == "starter" else HERE / request.param
    with (
        serving("serve", "--model", model, "--workers", 1) as server,
        httpx.Client(base_url=server.url, follow_redirects=True) as client,
    ):
        yield client, [saved for saved in SAVED if saved["model"] == request.param]


def fields(page):
    """Each question on the page, with its ticked answer or None."""
    found = {}
    for tag in re.findall(r'<input[^>]* name="q-[^>]*>', page.text):
        item = re.search(r'name="q-([^"]+)"', tag)[1]
        found.setdefault(item, None)
        if "checked" in tag:
            found[item] = int(re.search(r'value="(\d+)"', tag)[1])
    return found


def answers_in(client, code):
    page = client.get(f"questions?a={code}")
    return {item: answer for item, answer in fields(page).items() if answer}


def follow(client, page, label):
    return client.get(re.search(f'href="([^"]+)">{label}', page.text)[1].replace("&amp;", "&"))


def submit(client, page, answers):
    return client.post(page.url, data={f"q-{item}": answer for item, answer in answers.items()})


def in_english(saved):
    return saved["link"] + "&lang=en"


def test_a_saved_link_opens_with_exactly_its_answers(site):
    client, links = site
    for saved in links:
        assert answers_in(client, saved["link"].partition("=")[2]) == saved["answers"]
        assert f'<html lang="{saved.get("language") or "en"}"' in client.get(saved["link"]).text
        aside = saved.get("not_for_me", [])
        asked = {"answers": saved["answers"], "k": 3 + len(aside)}
        found = client.post("api/recommend", json=asked).json()["recommendations"]
        majors = [entry["major"] for entry in found if entry["major"] not in aside][:3]
        results = client.get(in_english(saved)).text
        assert re.findall(r'class="major">\s*<h2>(?:<a [^>]*>)?(.*?)<', results) == majors
        compared = client.get(in_english(saved).replace("results", "compare")).text
        assert re.findall(r'<th scope="col"[^>]*>(?:<a [^>]*>)?(.*?)<', compared) == majors


def test_changing_an_answer_keeps_the_rest(site):
    client, links = site
    for saved in links:
        page = follow(client, client.get(in_english(saved)), "Change my answers")
        changed = dict.fromkeys(list(fields(page))[:3], 3)
        page = submit(client, page, changed)
        assert answers_in(client, page.url.params["a"]) == saved["answers"] | changed


@pytest.mark.parametrize("site", ["starter"], indirect=True)
def test_answering_more_asks_only_what_is_new_and_keeps_the_rest(site):
    client, links = site
    saved = next(saved for saved in links if len(saved["answers"]) == 24)
    page, added = follow(client, client.get(saved["link"]), "Answer more questions"), {}
    while page.url.path == "/questions":
        added |= dict.fromkeys(fields(page), 4)
        page = submit(client, page, dict.fromkeys(fields(page), 4))
    assert len(added) == 24 and not added.keys() & saved["answers"].keys()
    assert answers_in(client, page.url.params["a"]) == saved["answers"] | added


def one_slip_from(code):
    for at in range(len(code) + 1):
        yield code[:at]
        yield code[:at] + code[at + 1 :]
        for character in string.printable:
            yield code[:at] + character + code[at:]
            yield code[:at] + character + code[at + 1 :]
    for left, right in combinations(range(len(code)), 2):
        yield code[:left] + code[right] + code[left + 1 : right] + code[left] + code[right + 1 :]


@pytest.mark.parametrize("seed", range(6))
def test_every_slip_of_one_character_is_caught(seed):
    rng, order = random.Random(seed), ORDERS[seed % 2]
    answers = {asked.item: rng.randint(1, 5) for asked in rng.sample(order.questions, seed * 9)}
    link = Link(
        order, answers, tuple(rng.sample(order.majors, seed)), ["", "es", "pt-br"][seed % 3]
    )
    assert decode(ORDERS, link.code) == link
    punctuated = {link.code + ending for ending in ["", *".,;:!?)]}>\"' \t\r\n"]}
    assert all(decode(ORDERS, code) == link for code in punctuated)
    for code in set(one_slip_from(link.code)) - punctuated:
        with pytest.raises(DamagedLinkError):
            decode(ORDERS, code)


def test_a_link_outlives_reordered_and_renamed_majors():
    order = ORDERS[0]
    renamed, kept = order.majors[:2]
    later = replace(order, majors=["Another name", *reversed(order.majors[1:])])
    assert decode([later], order.encode({}, [renamed, kept])).not_for_me == (kept,)


def test_a_link_to_other_questions_is_refused():
    with pytest.raises(OtherQuestionsError):
        decode(ORDERS[1:], ORDERS[0].encode({"R1": 4}))
