"""Public data sets, converted from the publisher's download. Nothing here uses the network."""

import html
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import polars as pl

from fairpath.errors import InputError
from fairpath.tables.table import Table

MAX_BYTES = 500 * 10**6  # many times the largest file of either data set

_RIASEC, _MOVIELENS = "RIASEC_data12Dec2018.zip", "ml-1m.zip"
_QUESTIONS = [f"{theme}{number}" for theme in "RIASEC" for number in range(1, 9)]
_CODES = {
    "gender": ["male", "female", "other"],
    # The survey gave three answers the code 4 by mistake.
    "race": ["Asian", "Arab", "Black", "Indigenous Australian / Native American / White", "Other"],
    "education": ["Less than high school", "High school", "University degree", "Graduate degree"],
    "urban": ["Rural (country side)", "Suburban", "Urban (town, city)"],
}
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_ESCAPED_QUOTE = re.compile(r"""\\+(['"])""")
_ENTITY = re.compile(r"&#?\w+;")  # with its semicolon, or "art&ethics" would lose its "&eth"
_AGES = (10, 110)  # some typed a year of birth, or worse
# Islam et al. (2021) leave out four that are no career: other (0), K-12 student (10), retired (13),
# unemployed (19).
_OCCUPATIONS = {
    1: "academic/educator",
    2: "artist",
    3: "clerical/admin",
    4: "college/grad student",
    5: "customer service",
    6: "doctor/health care",
    7: "executive/managerial",
    8: "farmer",
    9: "homemaker",
    11: "lawyer",
    12: "programmer",
    14: "sales/marketing",
    15: "scientist",
    16: "self-employed",
    17: "technician/engineer",
    18: "tradesman/craftsman",
    20: "writer",
}


@dataclass(frozen=True, eq=False)
class MovieLens:
    people: pl.DataFrame  # id, gender, age, occupation
    likes: pl.DataFrame  # id, item
    items: pl.DataFrame  # item, title, genres


def riasec(download: Path) -> pl.DataFrame:
    """The Open-Source Psychometrics Project's Holland Code test, from its zip file, its folder or
    data.csv.

    Columns: id, R1..C8 (1 to 5, null if skipped), gender, race, education, urban, age, country,
    major (as typed).
    """
    plain = download.is_file() and download.suffix.lower() != ".zip"
    data = _member(download, None if plain else "data.csv", _RIASEC)
    name = str(download)
    try:
        # People typed quotes into the major, and the publisher did not escape them.
        frame = pl.read_csv(
            data,
            separator="\t",
            quote_char=None,
            infer_schema=False,
            encoding="utf8-lossy",
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:
        frame = pl.DataFrame()
    table = Table(name, frame, pl.int_range(2, frame.height + 2, eager=True))
    if missing := [
        column
        for column in [*_QUESTIONS, *_CODES, "age", "country", "major"]
        if not table.has(column)
    ]:
        raise InputError(
            f"{name} has no tab-separated column {missing[0]!r}. "
            f"Give {_RIASEC} as it was published."
        )

    def within(column: str, low: int, high: int) -> pl.Series:
        values = table.numbers(column)
        return values.set(~values.is_between(low, high).fill_null(False), None).cast(pl.Int8)

    def typed(column: str) -> pl.Series:
        return table.text(column).str.replace_all("\0", "").replace(["NULL", "NONE", ""], None)

    people = pl.DataFrame(
        {
            "id": pl.int_range(1, frame.height + 1, eager=True),
            **{question: within(question, 1, 5) for question in _QUESTIONS},
            **{
                column: pl.Series(words).gather(within(column, 1, len(words)) - 1)
                for column, words in _CODES.items()
            },
            "age": within("age", *_AGES),
            "country": typed("country"),
            "major": _as_typed(typed("major")),
        }
    )
    return people.filter(table.text(_QUESTIONS[0]).is_not_null())  # an empty line is nobody


def _as_typed(majors: pl.Series) -> pl.Series:
    """Undo what the publisher's web form and export did to the text."""

    def decoded(text: str) -> str | None:
        if quoted := _QUOTED.fullmatch(text):
            text = quoted[1].replace('""', '"')
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        return _ESCAPED_QUOTE.sub(r"\1", text).strip() or None

    return majors.replace({text: decoded(text) for text in majors.drop_nulls().unique()})


def movielens(download: Path) -> MovieLens:
    """GroupLens's MovieLens 1M, from ml-1m.zip or its folder.

    Every rating counts as a like, whatever its stars.
    """
    whole, text = pl.Int64(), pl.String()
    users = _records(
        download, "users.dat", id=whole, gender=text, age=whole, occupation=whole, zip=text
    )
    ratings = _records(download, "ratings.dat", id=whole, item=whole, stars=whole, time=whole)
    movies = _records(download, "movies.dat", item=whole, title=text, genres=text)
    occupation = pl.col("occupation").replace_strict(
        _OCCUPATIONS, default=None, return_dtype=pl.String
    )
    return MovieLens(
        users.select("id", "gender", "age", occupation), ratings.select("id", "item"), movies
    )


def _records(download: Path, filename: str, **columns: pl.DataType) -> pl.DataFrame:
    """A Latin-1 file without a header, whose fields are separated by `::`."""
    lines = (
        pl.Series([_member(download, filename, _MOVIELENS).decode("latin-1")])
        .str.split("\n")[0]
        .str.strip_chars()
    )
    fields = lines.str.split("::")
    frame = pl.DataFrame(
        {
            name: fields.list.get(position, null_on_oob=True).cast(dtype, strict=False)
            for position, (name, dtype) in enumerate(columns.items())
        }
    )
    used = lines != ""
    unparsed = frame.select(pl.any_horizontal(pl.all().is_null())).to_series()
    bad = used & (unparsed | (fields.list.len() != len(columns)))
    if bad.any() or not used.any():
        raise InputError(
            f"{download}: line {(bad.arg_max() or 0) + 1} of {filename} should read "
            f"{'::'.join(columns)}. "
            f"Download {_MOVIELENS} again."
        )
    return frame.filter(used)


def _member(download: Path, filename: str | None, published: str) -> bytes:
    """One file from a zip file or its unpacked folder; with no `filename`, the download itself."""
    try:
        if filename is None:
            return _read(download, download.stat().st_size, published)
        if download.is_dir():
            for path in [download / filename, *sorted(download.glob(f"*/{filename}"))]:
                if path.is_file():
                    return _read(path, path.stat().st_size, published)
        else:
            with zipfile.ZipFile(download) as archive:
                for entry in archive.infolist():
                    if PurePosixPath(entry.filename).name == filename:
                        return _read(
                            zipfile.Path(archive, entry.filename), entry.file_size, published
                        )
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError:
        raise InputError(
            f"{download} is not a complete zip file. Download {published} again."
        ) from None
    except OSError as error:
        raise InputError(
            f"{download} cannot be read: {error.strerror}. Give {published} or its folder."
        ) from None
    raise InputError(f"{download} holds no {filename}. Give {published} or its unpacked folder.")


def _read(file: Path | zipfile.Path, size: int, published: str) -> bytes:
    if size > MAX_BYTES:
        raise InputError(
            f"{file} is far too large to be part of {published}. "
            "Give that file as it was published."
        )
    return file.read_bytes()
