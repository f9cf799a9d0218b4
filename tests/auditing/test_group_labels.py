"""Spellings of a gender are one group; other look-alikes are reported."""

import polars as pl
import pytest

from fairpath.tables.groups import read_groupings
from fairpath.tables.table import Table


def grouping(header, cells):
    return read_groupings(Table("people", pl.DataFrame({header: cells})), [header])[0]


@pytest.mark.parametrize("header", ["gender", "What is your sex?", "Q7"])
def test_spellings_of_a_gender_are_one_group(header):
    found = grouping(header, ["F", "Female", "Female", "woman", "M", "M", "male", None])
    assert found.names == ["Female", "M"]
    assert found.codes.tolist() == [0, 0, 0, 0, 1, 1, 1, -1]
    assert found.at_least(1).notes == (
        f"In {header}, 'F', 'Female' and 'woman' are read as one group, 'Female'.",
        f"In {header}, 'M' and 'male' are read as one group, 'M'.",
    )


@pytest.mark.parametrize(
    ("header", "women", "men"),
    [
        ("Geschlecht", ["w", "weiblich", "Frau"], ["m", "Männlich"]),
        ("sexe", ["F", "Féminin", "femme"], ["H", "Homme"]),
        ("Género", ["Mujer", "femenino"], ["Varón", "hombre", "H"]),
        ("Płeć", ["K", "kobieta"], ["M", "mężczyzna"]),
        ("Пол", ["Ж", "женский"], ["М", "мужской"]),
    ],
)
def test_other_languages(header, women, men):
    codes = grouping(header, women + men).codes.tolist()
    assert codes == [codes[0]] * len(women) + [1 - codes[0]] * len(men)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("grade", ["A", "F", "W"]),
        ("size", ["F", "M", "W"]),
        ("gender", ["F", "M", "X"]),
        ("gender", ["Female", "Male", "Trans woman"]),
        ("origin", ["Hispanic", "Non-Hispanic"]),
        ("age", ["<25", ">25"]),
    ],
)
def test_distinct_labels_stay_as_typed(header, cells):
    found = grouping(header, cells)
    assert (found.names, found.notes) == (cells, ())


@pytest.mark.parametrize(
    ("header", "cells", "named"),
    [
        ("sexo", ["M", "Mujer", "Masculino"], "'M' and 'Mujer'"),
        ("race", ["White"] * 9 + ["Whtie", "Black"], "'Whtie' and 'White'"),
        ("race", ["W", "White"], "'W' and 'White'"),
        ("race", ["African-American", "African American"], "'African-American'"),
        ("sex", ["1", "F", "M"], "'1' beside words"),
    ],
)
def test_look_alikes_are_reported_and_kept_apart(header, cells, named):
    found = grouping(header, cells)
    assert set(found.names) == set(cells)
    assert named in found.notes[0]


@pytest.mark.parametrize(
    "label",
    [
        "I do not wish to answer. (United States of America)",
        "I don't wish to self-identify",
        "I'd rather not say",
        "Prefer not to say",
        "Opt Out",
        "Not Declared",
        "Sex Not Available",
        "Race/ethnicity unknown",
        "Decline To Self Identify",
        "(missing)",
        "N/A",
    ],
)
def test_a_refusal_to_answer_is_no_group(label):
    found = grouping("race", ["Black", "White", label])
    assert (found.names, found.codes.tolist()) == (["Black", "White"], [0, 1, -1])
    assert label in found.notes[-1]


@pytest.mark.parametrize(
    "label", ["NA", "None", "Other", "Not listed", "Not Hispanic", "Prefer to self-describe"]
)
def test_an_answer_is_a_group(label):
    assert label in grouping("race", ["Black", "White", label]).names
