"""The options of training, recommending and tailoring, with their defaults."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Annotated

from fairpath.advice.methods import METHODS
from fairpath.errors import InputError
from fairpath.options import About, Names, Progress, StatedScale, TableSource, silent
from fairpath.tables.options import ReadingOptions

USUAL_METHODS = ("fair", "projection", "unaware", "aware")
STARTER = "starter"  # to `evaluate`, a method that needs no training

People = Annotated[TableSource, About("A table with one row a person.", Path)]
Likes = Annotated[
    TableSource | None, About("A table of id, item, instead of rating columns.", Path)
]
LikesIn = Annotated[
    str | None, About("A column that lists each person's likes in one cell, as Piano;Singing.")
]
Id = Annotated[str, About("The id column.")]
Questions = Annotated[
    TableSource | None, About("A table of item, text: use only what this questionnaire asks.", Path)
]
Popularity = Annotated[
    float, About("From 0, where common majors have no advantage, to 1, where they keep it.")
]
Seed = Annotated[int, About("The same seed gives the same result.")]
Way = Annotated[
    str, About("How to choose questions: informative, topics (the paper's LDA), popular or random.")
]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a model is fitted."""

    popularity: Popularity = 0.5
    min_major: Annotated[int, About("Set aside majors held by fewer people.")] = 3
    negatives: Annotated[int, About("Negative examples for each like, in the paper's methods.")] = 5
    seed: Seed = 0

    def __post_init__(self) -> None:
        if not 0 <= self.popularity <= 1:
            raise InputError(f"--popularity must be from 0 to 1, not {self.popularity}.")
        _require_at_least("--min-major", self.min_major, 1)
        _require_at_least("--negatives", self.negatives, 1)
        _require_at_least("--seed", self.seed, 0)


@dataclass(frozen=True)
class CohortOptions(ReadingOptions):
    """Where past students' interests, majors and groups are."""

    people: People
    _: KW_ONLY
    interests: Annotated[
        Names | None, About("The rating columns, as a range or a list. By default R1:C8.", str)
    ] = None
    likes: Likes = None
    likes_in: LikesIn = None
    id: Id = "id"
    major: Annotated[str, About("The column of majors.")] = "major"
    group: Annotated[
        Names | None, About("One or more group columns. By default gender.", list[str])
    ] = None
    aliases: Annotated[
        TableSource | None, About("A table of alias, major that merges names of majors.", Path)
    ] = None
    scale: Annotated[
        StatedScale | None,
        About("The ends of the rating scale (1:5), or its words in order (No,Maybe,Yes).", str),
    ] = None
    progress: Annotated[Progress, About("Called with the name of each step.", python_only=True)] = (
        silent
    )


@dataclass(frozen=True, kw_only=True)
class TrainOptions(Settings, CohortOptions):
    method: Annotated[str, About(f"One of {', '.join(METHODS)}.")] = "fair"
    questions: Questions = None


@dataclass(frozen=True, kw_only=True)
class SplitOptions:
    """Who is held out for testing."""

    folds: Annotated[
        int | None, About("Test everyone, in this many folds. By default one 70/30 split.")
    ] = None
    split: Annotated[str | None, About("A column that says train or test for each person.")] = None


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(SplitOptions, Settings, CohortOptions):
    method: Annotated[
        Names | None,
        About(
            f"One or more of {', '.join(METHODS)}. By default {', '.join(USUAL_METHODS)}. "
            f"Or {STARTER} alone, to test the model that ships on everyone.",
            list[str],
        ),
    ] = None
    questions: Questions = None
    size: Annotated[int | None, About("Choose this many questions inside each training fold.")] = (
        None
    )
    way: Way = "informative"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.questions is not None and self.size is not None:
            raise InputError("Give either --questions or --size, not both.")

    @property
    def settings(self) -> Settings:
        """The settings alone, as the result records them."""
        return Settings(**{field.name: getattr(self, field.name) for field in fields(Settings)})


@dataclass(frozen=True, kw_only=True)
class QuestionnaireOptions(SplitOptions, CohortOptions):
    size: Annotated[int | None, About("How many questions. By default 48, or all there are.")] = (
        None
    )
    way: Way = "informative"
    items: Annotated[
        TableSource | None, About("A table with each item and its text, title or name.", Path)
    ] = None
    text: Annotated[
        str | None, About("The column of texts in --items, if it has another name.")
    ] = None
    include: Annotated[Names | None, About("Items that must be asked.", list[str])] = None
    exclude: Annotated[Names | None, About("Items that must not be asked.", list[str])] = None
    marked: Annotated[
        TableSource | Sequence[TableSource] | None,
        About("Marked sheets. Keeps the items that they agree on.", list[Path]),
    ] = None
    agree: Annotated[int | None, About("How many sheets must mark an item. By default all.")] = None
    compare: Annotated[
        bool, About("Also measure accuracy and gap against length.", python_only=True)
    ] = False
    popularity: Popularity = Settings.popularity
    seed: Seed = Settings.seed


@dataclass(frozen=True, kw_only=True)
class PeopleOptions(ReadingOptions):
    """Where new people's interests are."""

    loves: Annotated[
        str | None, About("The column of subjects or words that each person loves, if not loves.")
    ] = None
    curious: Annotated[
        str | None, About("The column of what each is curious about, if not curious.")
    ] = None
    likes: Likes = None
    likes_in: LikesIn = None
    id: Id = "id"


@dataclass(frozen=True)
class RecommendOptions(PeopleOptions):
    people: Annotated[
        TableSource | None, About("A table with one row a person. Optional with --likes.", Path)
    ] = None
    _: KW_ONLY
    level: Annotated[
        str | None,
        About(
            "How long people want to study: bachelor, short (two years or less) or any. By "
            "default a column level, or else bachelor. Only the starter has several."
        ),
    ] = None
    k: Annotated[
        int | None,
        About(
            "The length of each list. By default as many as the model balances: 5 for the starter.",
            flag="-k",
        ),
    ] = None
    explain: Annotated[bool, About("Add each major's role, and the answers behind it.")] = False
    links: Annotated[
        str | None, About("A column of students' return links, instead of their answers.")
    ] = None
    group: Annotated[
        Names | None,
        About(
            "One or more group columns, to compare the lists by. They change no list.", list[str]
        ),
    ] = None
    report: Annotated[
        bool, About("Also make the class report, with a page for each student.", python_only=True)
    ] = False

    def __post_init__(self) -> None:
        if self.k is not None:
            _require_at_least("-k", self.k, 1)
        sources = self.likes, self.likes_in, self.loves, self.curious
        if self.links is not None and any(source is not None for source in sources):
            raise InputError(
                "Links hold the answers. "
                "Give --links without --likes, --likes-in, --loves or --curious."
            )
        if self.people is None and (self.links is not None or self.group is not None):
            raise InputError("--links and --group name columns. Give the table that has them.")


@dataclass(frozen=True)
class CalibrateOptions(PeopleOptions):
    people: People
    _: KW_ONLY
    group: Annotated[
        Names | None, About("One or more group columns. By default the model's.", list[str])
    ] = None
    method: Annotated[str, About("The rule to balance by: fair or parity.")] = "fair"


@dataclass(frozen=True, kw_only=True)
class SimulateOptions:
    people: Annotated[int, About("How many people.")] = 2000
    majors: Annotated[int, About("How many majors.")] = 20
    items: Annotated[int, About("How many questions, or items to like.")] = 48
    likes: Annotated[
        int | None, About("Make this many likes instead of ratings in columns Q1, Q2...")
    ] = None
    gender_effect: Annotated[
        float, About("0 makes gender independent of interests and majors.")
    ] = 1.0
    seed: Seed = 0


ModelFile = Annotated[str | PathLike[str], About("A model file, or the word starter.", str)]


@dataclass(frozen=True, kw_only=True)
class CatalogueOptions:
    model: ModelFile = "starter"
    college: Annotated[
        str | int | None,
        About("A US college's name or federal (IPEDS) id: list only what it awards.", str),
    ] = None


@dataclass(frozen=True)
class TailorOptions(ReadingOptions):
    model: ModelFile
    majors: Annotated[TableSource, About("A table of majors, as `catalogue` writes one.", Path)]
    _: KW_ONLY
    people: Annotated[
        TableSource | None,
        About("Students' answers and groups, to balance on. A trained model needs them.", Path),
    ] = None
    likes: Annotated[
        TableSource | None, About("Their likes, for a model that reads likes.", Path)
    ] = None
    group: Annotated[
        Names | None, About("Their group columns. By default the model's.", list[str])
    ] = None


def _require_at_least(flag: str, value: int, least: int) -> None:
    if value < least:
        raise InputError(f"{flag} must be at least {least}, not {value}.")
