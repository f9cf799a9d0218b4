"""Time `fairpath recommend` on synthetic people's typed interests: `python benchmarks/typed.py`.

They type the lexicon's own words. One in ten has a slip in it, and one in five is in a sentence.
"""

import random
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from measuring import FAIRPATH, run

from fairpath.advice.starter import STARTER_MODEL

SIZES = (30, 100_000)
SENTENCES = ("I really like {}", "{} with my friends", "learning about {}", "me gusta {}")


def typed_people(count):
    tables = tomllib.loads(STARTER_MODEL.with_name("lexicon.toml").read_text("utf-8"))
    words = [word for own in tables["subjects"].values() for word in (*own["en"], *own["es"])]
    draw = random.Random(0)

    def piece():
        word, chance = draw.choice(words), draw.random()
        if chance < 0.1:
            dropped = draw.randrange(len(word))
            return word[:dropped] + word[dropped + 1 :]
        return draw.choice(SENTENCES).format(word) if chance < 0.3 else word

    def cells(fewest, most):
        return [", ".join(piece() for _ in range(draw.randint(fewest, most))) for _ in range(count)]

    return pl.DataFrame({"id": range(count), "loves": cells(1, 5), "curious": cells(0, 3)})


def main():
    with TemporaryDirectory() as folder:
        people, lists = Path(folder, "people.csv"), Path(folder, "lists.csv")
        for count in SIZES:
            typed_people(count).write_csv(people)
            for flags in ([], ["--explain"]):
                cost = run(*FAIRPATH, "recommend", people, "-o", lists, *flags, repeats=3)
                print(f"{count:,} people {' '.join(flags)}: {cost}")


if __name__ == "__main__":
    main()
