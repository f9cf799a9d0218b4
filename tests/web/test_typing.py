"""The script marks what Python reads in plain words, and marks nothing for any others."""

import json
import random
import shutil
import subprocess
from collections import Counter
from itertools import chain
from pathlib import Path

import httpx
import pytest

import fairpath
from fairpath.advice.advising.marks import read_marks
from fairpath.advice.starter.lexicon import lexicon

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not on the PATH")
MODEL = fairpath.load().model


def in_script(published, texts, folder=""):
    given = {"words": httpx.get(f"{published}{folder}words.json").json(), "texts": list(texts)}
    command = ["node", Path(__file__).with_name("read.mjs")]
    done = subprocess.run(command, input=json.dumps(given), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return dict(zip(texts, json.loads(done.stdout), strict=True))


def marks_of(read):
    total = Counter()
    for topic, mark in read["marks"]:
        total[topic] += mark
    return {topic: min(mark, 2) for topic, mark in total.items()}


def in_python(texts):
    rows = read_marks(MODEL, texts, [None] * len(texts)).marks.tolist()
    return [{topic: mark for topic, mark in enumerate(row) if mark} for row in rows]


@pytest.mark.parametrize("folder", ["", "es/"])
def test_plain_words_get_pythons_marks(published, folder):
    rng, phrases = random.Random(0), sorted(set(chain(*lexicon().phrases.values())))
    shapes = ["{}", "I love {}!", "me gusta {}", "{}, {}, {}", "{} and {}", "{} y {}; {}"]
    texts = [rng.choice(shapes).format(*rng.sample(phrases, 3)) for _ in range(600)]
    texts += ["soccer, baking, minecraft", "anime and drawing", "rock and roll and Nurses"]
    texts += ["MATEMATICAS", "video game", "videogames", "doctors without borders", "C++ or dogs"]
    found = in_script(published, texts, folder)
    for text, expected in zip(texts, in_python(texts), strict=True):
        assert (marks_of(found[text]), found[text]["left"]) == (expected, []), text


def test_nothing_is_marked_or_guessed_from_what_is_disowned(published):
    texts = ["i hate math", "odio las matemáticas", "no me gusta leer", "not sure", "new"]
    texts += ["mi mamá quiere que sea doctor", "anything but math", "math and art are boring"]
    for text, read in in_script(published, texts).items():
        assert (read["marks"], read["left"]) == ([], [text])
        assert text == "new" or not read["guesses"]


def test_what_is_near_or_partial_is_kept_and_only_guessed_at(published):
    guesses = {
        "leage of legends": "league of legends",
        "minecarft": "minecraft",
        "gamming": "gaming",
        "codeing": "coding",
        "soldadr": "soldador",
        "game desing": "game design",
        "photog": "photography",
        "i hate math, chemistry": "chemistry",
        "i love chess but not math": "chess",
        "chess and algebra are the worst": "chess",
    }
    for text, read in in_script(published, guesses).items():
        assert (read["marks"], ", ".join(read["left"])) == ([], text)
        assert guesses[text] in map(str.lower, read["guesses"]), (text, read)
    [mixed] = in_script(published, ["soccer and zorblax, not math"]).values()
    assert [marks_of(mixed)] == in_python(["soccer"]) and mixed["left"] == ["zorblax", "not math"]
