"""Inputs that trip other recommenders."""

import json
import tracemalloc

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import fairpath
from fairpath import InputError
from fairpath.advice.advising.people import read_newcomers
from fairpath.advice.datasets.synthetic import simulate
from fairpath.tables.reading import read_table


@pytest.fixture(scope="module")
def model(raters):
    return fairpath.train(raters, interests="Q1:Q16")


def changed(table, column, values):
    return table.with_columns(
        pl.Series(column, [*values, *table[column].cast(pl.String)[len(values) :]], strict=False)
    )


def test_ids_are_text(model, raters, tmp_path):
    changed(raters.head(4), "id", ["007", "7", "NA", "null"]).write_csv(tmp_path / "p.csv")
    assert model.recommend(tmp_path / "p.csv", k=1).table["id"].to_list() == [
        "007",
        "7",
        "NA",
        "null",
    ]


def test_a_repeated_id_names_both_rows(raters, tmp_path):
    changed(raters, "id", ["a", "b", "c", "b"]).write_csv(tmp_path / "p.csv")
    with pytest.raises(InputError, match=r"p\.csv, rows 3 and 5: the id 'b'"):
        fairpath.train(tmp_path / "p.csv", interests="Q1:Q16")


def test_repeated_likes_count_once_and_unseen_items_are_counted(likers):
    model = fairpath.train(likers.people, likes=likers.likes)
    clean = likers.likes.filter(
        pl.col("id") == likers.people["id"][0], pl.col("item").is_in(model.model.items)
    )
    messy = pl.concat(
        [clean, clean.head(3), clean.head(2).with_columns(item=pl.Series(["new", "newer"]))]
    )
    found = model.recommend(likes=messy)
    assert_frame_equal(found.table, model.recommend(likes=clean).table)
    assert "Skipped 2 likes" in " ".join(found.notes)


@pytest.mark.parametrize("method", ["fair", "paper", "popular"])
def test_an_item_with_one_liker_is_absent_from_the_file(likers, method, tmp_path):
    likes = pl.concat(
        [likers.likes, likers.likes.head(1).with_columns(item=pl.lit("private hobby"))]
    )
    fairpath.train(likers.people, likes=likes, method=method).save(tmp_path / "m")
    common = likers.likes["item"].mode()[0]
    assert common.encode() in (tmp_path / "m").read_bytes()
    assert b"private hobby" not in (tmp_path / "m").read_bytes()


def test_memory_follows_the_likes():
    made = simulate(people=10_000, majors=10, items=100_000, likes=1_000_000, seed=0)
    tracemalloc.start()
    fairpath.train(made.people, likes=made.likes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6  # people × items would be 1,000 MB at one byte a cell


def test_majors_are_tidied_and_the_changes_told(raters):
    typed = [
        "Psychology",
        "Psychology",
        "psychology ",
        "PSYCHOLOGY",
        "psych",
        "n/a",
        "None",
        "undecided",
        "Alchemy",
    ]
    aliases = pl.DataFrame({"alias": ["PSYCH"], "major": ["Psychology"]})
    model = fairpath.train(changed(raters, "major", typed), interests="Q1:Q16", aliases=aliases)
    assert set(model.model.majors) - set(raters["major"]) == {"Psychology"}
    notes = " ".join(model.notes)
    assert (
        "'psych' → Psychology" in notes
        and "'undecided'" in notes
        and "fewer than 3 people: Alchemy" in notes
    )


def test_people_lost_with_rare_majors_are_counted(raters):
    majors = ["Art", "Maths"] * 10 + [f"Rare {number // 2}" for number in range(80)] + [None] * 7
    people = raters.head(107).with_columns(major=pl.Series(majors))
    notes = fairpath.train(people, interests="Q1:Q16").notes
    assert notes[0].startswith(
        "Learned from 20 people. Another 80 with a rare major and 7 with no major"
    )
    assert notes[1].startswith("Set aside 80 people in 40 majors")
    assert fairpath.train(people.head(20), interests="Q1:Q16").notes[0] == "Learned from 20 people."

    split = people.with_columns(split=pl.Series(["test"] * 4 + ["train"] * 103))
    told = " ".join(fairpath.evaluate(split, interests="Q1:Q16", split="split").result.notes)
    assert "Learned from 16 people." in told and "Set aside 80 people" in told


def coded(raters, pattern):
    return raters.with_columns(
        major=pl.Series([pattern.format(1 + row % 2) for row in range(len(raters))])
    )


@pytest.mark.parametrize(
    ("typed", "alias"), [("{}.0", "{}"), ("{}", "{}.0"), ("{},00", "{}"), ("{}.0", "{}.0")]
)
def test_a_code_matches_its_alias_with_or_without_decimals(raters, typed, alias):
    aliases = pl.DataFrame({"alias": [alias.format(1), alias.format(2)], "major": ["Law", "Art"]})
    model = fairpath.train(coded(raters.head(100), typed), interests="Q1:Q16", aliases=aliases)
    assert model.model.majors == ("Art", "Law")
    assert "No alias" not in " ".join(model.notes)


def test_aliases_that_match_nothing_are_told(raters):
    aliases = pl.DataFrame({"alias": ["1", "20"], "major": ["Law", "Art"]})
    model = fairpath.train(coded(raters.head(100), "{}.05"), interests="Q1:Q16", aliases=aliases)
    assert model.model.majors == ("1.05", "2.05")
    assert any(
        note.startswith("No alias") and "'20'" in note and "'1.05'" in note for note in model.notes
    )


def test_an_unanswered_question_is_not_a_dislike(model, raters):
    person = raters.head(1)
    skipped, average, disliked = (
        model.recommend(person.with_columns(Q1=answer), k=12).table["score"].sort()
        for answer in (pl.lit(None, pl.Float64), model.model.encoder.centres[0], 1)
    )
    assert model.model.encoder.centres[0] == pytest.approx(raters["Q1"].mean(), abs=0.02)
    assert np.allclose(skipped, average, atol=1e-6)
    assert not np.allclose(skipped, disliked, atol=1e-3)


def test_answers_in_words_follow_the_stated_scale(model, raters):
    words = ["Strongly dislike", "Dislike", "Neutral", "Like", "Strongly like"]
    typed = raters.with_columns(
        pl.col("^Q.*$").replace_strict(range(1, 6), [word.upper() for word in words])
    )
    from_words = fairpath.train(typed, interests="Q1:Q16", scale=",".join(words))
    assert_frame_equal(
        from_words.recommend(typed.head(20)).table, model.recommend(raters.head(20)).table
    )


@pytest.mark.parametrize(
    ("edit", "options", "message"),
    [
        (("Q3", ["2", "99"]), {}, "row 2, column 'Q3': 99 is far from the other answers"),
        (("Q3", ["2", "-1"]), {}, "row 2, column 'Q3': -1 is far"),
        (("Q3", ["2", "0"]), {"scale": "1:5"}, "row 2, column 'Q3': 0 is outside the scale"),
        (("Q3", ["lots"]), {}, "row 1, column 'Q3': 'lots' is not a number"),
        (("id", ["a", None]), {}, "row 2: column 'id' is empty"),
        (None, {"group": "id"}, "looks like an id"),
        (None, {"group": "Q1"}, "cannot also be an interest"),
        (None, {"major": "degree"}, "no column 'degree'.*`major`"),
        (None, {"major": "synthetic"}, "needs two majors"),
        (None, {"method": "best"}, "Choose from fair"),
        (None, {"popularity": 2}, "from 0 to 1"),
        (None, {"scale": "5:1"}, "is no scale"),
    ],
)
def test_bad_training_input_names_its_cause(raters, edit, options, message):
    with pytest.raises(InputError, match=message):
        fairpath.train(changed(raters, *edit) if edit else raters, interests="Q1:Q16", **options)


def test_too_few_answers_give_no_list(model, raters):
    assert len(model.recommend(raters.head(1).drop(f"Q{n}" for n in range(1, 9))).table) == 3
    with pytest.raises(InputError, match="answered 7 questions, and a list takes 8"):
        model.recommend(
            raters.head(1).with_columns(pl.lit(None, pl.Int8).alias(f"Q{n}") for n in range(1, 10))
        )


def test_damaged_newer_and_foreign_files_say_which(model, tmp_path):
    path = tmp_path / "m"
    model.save(path)
    whole = path.read_bytes()
    for content in (
        b"",
        whole[:20],
        whole[:300],
        whole[:-1],
        whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:],
    ):
        path.write_bytes(content)
        with pytest.raises(InputError, match="truncated or damaged"):
            fairpath.load(path)

    path.write_bytes(whole)
    with safe_open(path, "numpy") as stored:
        header = json.loads(stored.metadata()["fairpath"]) | {"format": 99}
    save_file(load_file(path), tmp_path / "newer", {"fairpath": json.dumps(header)})
    with pytest.raises(InputError, match="newer model format 99"):
        fairpath.load(tmp_path / "newer")

    path.write_text("id,major\n1,Music\n")
    with pytest.raises(InputError, match="not a fairpath model"):
        fairpath.load(path)


def test_a_small_cohorts_basis_does_not_span_its_peoples_likes(likers):
    people = likers.people.head(60)
    model = fairpath.train(people, likes=likers.likes, min_major=1).model
    rows = model.encoder.weigh(
        read_newcomers(model, read_table(people), read_table(likers.likes), "id")[1]
    )
    span = np.linalg.qr(
        model.encoder.basis
    ).Q  # the stored axes are rounded, so not quite orthonormal
    assert np.linalg.norm(rows @ span, axis=1).max() < 0.95  # 1 for a row inside the span


def test_likes_in_stray_case_give_the_same_lists_and_dislikes_are_refused(likers):
    shouted = likers.likes.with_columns(
        pl.when(pl.int_range(pl.len()) % 3 == 0)
        .then(pl.col("item").str.to_uppercase())
        .otherwise("item")
    )
    clean, untidy = (
        fairpath.train(likers.people, likes=likes).recommend(likes=likes).table
        for likes in (likers.likes, shouted)
    )
    assert_frame_equal(clean, untidy)
    with pytest.raises(InputError, match="row 1: column 'liked'"):
        fairpath.train(
            likers.people, likes=likers.likes.with_columns(liked=pl.int_range(pl.len()) % 2)
        )


def test_row_numbers_never_pose_as_the_tables_own_ids(model, raters):
    with pytest.raises(InputError, match="`id`"):
        model.recommend(raters.rename({"id": "Student ID"}))


def test_an_aware_model_is_not_called_balanced(raters):
    assert (
        fairpath.train(raters, interests="Q1:Q16", method="aware", scale=(1, 5))
        .notes[-1]
        .startswith("NOT balanced")
    )


def test_a_label_is_the_same_with_a_full_stop_or_in_wide_letters(model, raters):
    typed = [{"female": "Female.", "male": "ｍａｌｅ"}[gender] for gender in raters["gender"][:50]]
    untidy = fairpath.train(changed(raters, "gender", typed), interests="Q1:Q16")
    assert untidy.notes == model.notes
