"""A study's pages and questions, and the conditions on which they are shown."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from fairpath.study.codes import AGREEMENT, CHOICES, RESERVED_COLUMNS, TICK_SEPARATOR
from fairpath.study.setting import ADDED, Name, Settings, Text, require
from fairpath.tables.table import fold

Kind = Literal["choice", "checkboxes", "agreement", "number", "decimal", "text", "major"]
Gender = Literal["female", "male", "non-binary", "undisclosed"]
Labels = Annotated[tuple[Text, ...], Field(min_length=2)]
NUMERIC_KINDS = ("agreement", "number", "decimal")
_KNOWN_KINDS = {
    "gender": "choice",
    "open": "choice",
    "standing": "choice",
    "age": "number",
} | dict.fromkeys(AGREEMENT, "agreement")


def require_codes(name: str, choices: Mapping[str, str]) -> None:
    require(
        set(choices) == set(CHOICES[name]),
        f"the choices for {name} must have the codes {', '.join(CHOICES[name])}",
    )


class Condition(Settings):
    """A test of one answer: that it is among `answers`, or else within the bounds."""

    question: Name
    answers: tuple[int | str, ...] = ()
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        bounds = [bound for bound in (self.at_least, self.at_most) if bound is not None]
        require(
            bool(self.answers) != bool(bounds),
            f"the condition on {self.question} needs either answers, or at_least or at_most",
        )
        require(bounds == sorted(bounds), "at_least is above at_most")
        return self

    def holds(self, answers: Mapping[str, Any]) -> bool:
        """Never for a question that was skipped or not asked. One tick among several is enough."""
        answer = answers.get(self.question)
        if answer is None:
            return False
        if self.answers:
            given = answer if isinstance(answer, list) else [answer]
            return not set(map(str, given)).isdisjoint(map(str, self.answers))
        too_low = self.at_least is not None and answer < self.at_least
        too_high = self.at_most is not None and answer > self.at_most
        return not too_low and not too_high


class Question(Settings):
    id: Name
    kind: Kind = "choice"
    text: str = ""
    text_by_gender: dict[Gender, Text] = Field(default={})
    choices: dict[Text, Text] = Field(default={})
    least: int | float = 0
    most: int | float = 1_000_000
    required: bool = True
    expect: int | float | str | None = None
    labels: Annotated[Labels | None, ADDED] = None  # in place of the study's agreement scale
    arms: Annotated[tuple[Name, ...], ADDED] = ()  # none means all
    show_if: Annotated[Condition | None, ADDED] = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(
            bool(self.text.strip()) != bool(self.text_by_gender),
            f"{self.id} needs either text or text_by_gender",
        )
        require(
            self.kind == _KNOWN_KINDS.get(self.id, self.kind),
            f"{self.id} must be of kind {_KNOWN_KINDS.get(self.id)}",
        )
        require(
            len(self.choices) > 1 if self.kind in ("choice", "checkboxes") else not self.choices,
            f"{self.id}: two or more choices go with kind choice or checkboxes, and only with them",
        )
        require(
            self.kind != "checkboxes" or TICK_SEPARATOR not in "".join(self.choices),
            f"{self.id}: the codes of checkboxes cannot hold {TICK_SEPARATOR}",
        )
        require(
            not self.labels or self.kind == "agreement", f"{self.id}: labels go with kind agreement"
        )
        require(self.least <= self.most, f"{self.id} has its least above its most")
        require(
            self.kind == "decimal" or (self.least % 1 == 0 and self.most % 1 == 0),
            f"{self.id}: a least or most with a fraction goes with kind decimal",
        )
        require(self.id.lower() not in RESERVED_COLUMNS, f"the id {self.id} is taken by the export")
        if self.id in ("gender", "open"):
            require_codes(self.id, self.choices)
            require(
                self.required and self.text and not self.show_if,
                f"{self.id} must be asked of everyone, because assignment uses it",
            )
        return self

    def is_expected(self, answer: object) -> bool:
        """Whether an answer, as exported, passes this attention check."""
        if self.kind in NUMERIC_KINDS and answer is not None:
            with suppress(ValueError):
                return float(str(answer)) == float(str(self.expect))
        return fold(str(answer)) == fold(str(self.expect))

    def text_for(self, gender: str | None) -> str | None:
        """None for someone to whom the question cannot apply."""
        return self.text or {str(key): text for key, text in self.text_by_gender.items()}.get(
            gender or ""
        )


class Page(Settings):
    kind: Literal["questions", "text", "interests", "recommendations"] = "questions"
    title: str = ""
    intro: str = ""  # all that a page of kind text says
    questions: tuple[Question, ...] = ()
    per_page: int = Field(12, ge=1)
    form: Literal["short", "long"] = "short"
    subjects: Annotated[bool, ADDED] = False
    shuffle: Annotated[bool, ADDED] = False
    arms: Annotated[tuple[Name, ...], ADDED] = ()  # none means all
    show_if: Annotated[Condition | None, ADDED] = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(
            bool(self.questions) == (self.kind == "questions"),
            'a page has either questions or another kind, such as "text"',
        )
        require(self.title.strip() or self.kind == "recommendations", "the page needs a title")
        require(self.intro.strip() or self.kind != "text", "a page of kind text needs an intro")
        require(self.questions or not self.shuffle, "shuffle goes with a page of questions")
        require(self.kind == "interests" or not self.subjects, "subjects go with kind interests")
        needed = [question.id for question in self.questions if question.id in ("gender", "open")]
        if self.kind in ("interests", "recommendations"):
            needed.append(self.kind)
        require(
            not (needed and (self.arms or self.show_if)),
            f"everyone must get the page with {' and '.join(needed)}, "
            "so it takes no arms or show_if",
        )
        return self
