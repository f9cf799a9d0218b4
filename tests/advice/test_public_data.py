import shutil
from pathlib import Path

import pytest

from fairpath.advice.datasets.public import movielens, riasec
from fairpath.errors import InputError

QUESTIONS = [f"{theme}{number}" for theme in "RIASEC" for number in range(1, 9)]
RIASEC = [
    [*QUESTIONS, "education", "urban", "gender", "age", "race", "country", "major", ""],
    ["0", *"5" * 47, "3", "2", "2", "21", "1", "US", '"Art, sort of', ""],
    [*"1" * 48, "0", "0", "0", "2147483647", "0", "NONE", "NULL", ""],
    [""],
    [*"2" * 48, "4", "1", "3", "40", "5", "NA", "law\0 ", "and more", ""],
]
MOVIELENS = {
    "users.dat": "1::F::1::10::00000\n2::M::25::20::11111-1111\n",
    "ratings.dat": "1::8::1::900000000\r\n2::8::5::900000001\r\n",
    "movies.dat": '8::Café: The "Sequel" (1999)::Comedy|War\n',
}


def publish(tmp_path, files):
    """A download in its forms: the zip file, the folder it was unpacked into, and the folder inside."""
    inner = tmp_path / "unpacked" / "release"
    inner.mkdir(parents=True)
    for name, text in files.items():
        (inner / name).write_bytes(text.encode("latin-1"))
    return [
        Path(shutil.make_archive(tmp_path / "release", "zip", inner.parent)),
        inner.parent,
        inner,
    ]


def test_riasec(tmp_path):
    forms = publish(tmp_path, {"data.csv": "".join("\t".join(row) + "\n" for row in RIASEC)})
    for download in [*forms, forms[-1] / "data.csv"]:
        people = riasec(download)
        assert people.columns[:49] == ["id", *QUESTIONS]
        assert people.select("R1", "C8", "gender", "age", "race", "country", "major").rows() == [
            (None, 5, "female", 21, "Asian", "US", '"Art, sort of'),
            (1, 1, None, None, None, None, None),
            (2, 2, "other", 40, "Other", "NA", "law"),
        ]


def test_movielens(tmp_path):
    for download in publish(tmp_path, MOVIELENS):
        data = movielens(download)
        assert data.people.to_dicts() == [
            {"id": 1, "gender": "F", "age": 1, "occupation": None},
            {"id": 2, "gender": "M", "age": 25, "occupation": "writer"},
        ]
        assert data.likes.to_dicts() == [{"id": 1, "item": 8}, {"id": 2, "item": 8}]
        assert data.items.to_dicts() == [
            {"item": 8, "title": 'Café: The "Sequel" (1999)', "genres": "Comedy|War"}
        ]


def test_wrong_downloads(tmp_path):
    archive, _, folder = publish(tmp_path, {**MOVIELENS, "ratings.dat": "1::8::1::9\n2::8"})
    (tmp_path / "cut.zip").write_bytes(archive.read_bytes()[:100])
    for convert, download, message in [
        (movielens, archive, "line 2 of ratings.dat"),
        (movielens, tmp_path / "cut.zip", "not a complete zip"),
        (movielens, tmp_path / "absent.zip", "cannot be read"),
        (riasec, archive, "holds no data.csv"),
        (riasec, folder / "users.dat", "no tab-separated column 'R1'"),
    ]:
        with pytest.raises(InputError, match=message):
            convert(download)


@pytest.mark.parametrize(
    ("published", "typed"),
    [
        ("G&#233;nie civil", "Génie civil"),
        ('"Art, ""fine"""', 'Art, "fine"'),
        ("Women\\'s studies", "Women's studies"),
        ("Art &amp; design", "Art & design"),
        ("law&ethics", "law&ethics"),
    ],
)
def test_riasec_majors_read_as_they_were_typed(tmp_path, published, typed):
    rows = [RIASEC[0], [*RIASEC[1][:-2], published, ""]]
    (path := tmp_path / "data.csv").write_text("\n".join("\t".join(row) for row in rows))
    assert riasec(path)["major"].to_list() == [typed]
