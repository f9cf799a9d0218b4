"""The script and Python make the same lists, and the same links. The people are synthetic."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fairpath
from fairpath.advice.advising.adviser import Adviser, AnswerError
from fairpath.advice.advising.marks import Marked
from fairpath.advice.advising.reasons import interest_names
from fairpath.advice.advising.return_link import Link, asking_orders
from fairpath.advice.recommender import load_adviser
from fairpath.web.student.model_data import model_data

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not on the PATH")
FORMATS = Path(__file__).parents[1] / "formats"
PEOPLE = int(os.environ.get("FAIRPATH_PEOPLE", 750))  # for each model
DEPTH = 10


def in_script(adviser, codes):
    given = {
        "model": model_data(adviser),
        "codes": codes,
        "majors": adviser.model.majors,
        "names": interest_names(adviser.model),
        "k": DEPTH,
    }
    command = ["node", Path(__file__).with_name("advise.mjs")]
    done = subprocess.run(command, input=json.dumps(given), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def someone(rng, orders):
    order = rng.choice(orders)
    asked = order.questions[: rng.choice(order.form_lengths)]
    asked = rng.choice([asked, asked, rng.sample(asked, rng.randrange(len(asked)))])
    values = [choice.value for choice in order.choices]
    habit = [rng.random() ** 3 for _ in values]  # some dislike nearly everything
    answers = {question.item: rng.choices(values, habit)[0] for question in asked}
    marks = {}
    if order.topics and rng.random() < 0.7:
        topics = rng.sample(order.topics[:64], rng.choice([1, 2, 3, 5, 8, 13, 30]))
        topics += rng.sample(order.topics[64:], rng.choice([0, 0, 1, 3]))
        marks = {topic: rng.randint(1, 2) for topic in topics}
        answers = rng.choice([answers, {}])
    aside = tuple(rng.sample(order.majors, rng.randrange(3)))
    return Link(
        order, answers, aside, rng.choice(["", "es", "pt-br"]), marks, rng.choice(order.levels)
    )


class AdviserOfMarks(Adviser):
    """Takes marks as a link holds them, where an Adviser reads them from words."""

    def cards(self, link):
        self.marks = link.marks
        try:
            advice = self.advise(link.answers, DEPTH, level=link.level)
        except AnswerError:
            return []
        return [
            [one.major, one.role, [reason.item for reason in one.reasons]]
            for one in advice.recommendations
        ]

    def _marked(self, model, loves, curious):
        if not self.marks:
            return Marked()
        return Marked(
            np.array([[self.marks.get(topic, 0) for topic in model.subjects.topics]], np.int8)
        )


@pytest.fixture(
    params=["starter", "tailored", "narrow", "ratings", "likes", "parity", "projection"]
)
def model(request, raters, likers):
    match request.param:
        case "starter":
            return fairpath.load().model
        case "tailored":
            return fairpath.load(FORMATS / "model-3/tailored.fairpath").model
        case "narrow":
            majors = ["Nursing", "Paramedic", "Fire Science", "Welding", "Art", "Business", "Law"]
            based_on = [None, "Nursing; Criminal Justice", "Criminal Justice", *[None] * 4]
            return fairpath.tailor("starter", {"major": majors, "based_on": based_on}).model
        case "likes":
            common = likers.likes["item"].value_counts().sort("count", "item")["item"][-60:]
            likes = likers.likes.filter(pl.col("item").is_in(common.to_list()))
            return fairpath.train(likers.people, likes=likes).model
    method = "fair" if request.param == "ratings" else request.param
    return fairpath.train(raters, interests="Q1:Q16", method=method).model


def test_the_same_majors_roles_reasons_and_codes(model):
    adviser, rng = AdviserOfMarks(model), random.Random(0)
    orders = asking_orders(adviser)
    links = [someone(rng, orders) for _ in range(PEOPLE)]
    found = in_script(adviser, [link.code for link in links])
    assert [person["code"] for person in found] == [link.code for link in links]
    assert sum(bool(person["cards"]) for person in found) > 0.7 * PEOPLE
    for link, person in zip(links, found, strict=True):
        assert person["cards"] == adviser.cards(link), link.code


def test_the_script_catches_every_slip_of_one_character():
    adviser = load_adviser()
    code = asking_orders(adviser)[0].encode({"R1": 4}, ["Law"], "es", {"art": 2}, "short")
    slips = {
        code[:at] + character + code[at + dropped :]
        for at in range(len(code))
        for dropped in (0, 1, len(code))
        for character in ["", *"023az-<"]
    }
    assert set(in_script(adviser, sorted(slips - {code}))) == {"damaged"}
