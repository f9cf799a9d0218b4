"""A study's pages, one class for each kind of question, and the conditions for showing them."""

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from fairpath.study.codes import AGREEMENT, CHOICES, RESERVED_COLUMNS, TICK_SEPARATOR
from fairpath.study.setting import ADDED, Name, Settings, Text, require
from fairpath.tables.table import fold

Gender = Literal["female", "male", "non-binary", "undisclosed"]
Labels = Annotated[tuple[Text, ...], Field(min_length=2)]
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
    """What every kind shares. Stored versions hold all of these settings, whatever the kind.

    The methods' `agreement` is the study's own scale.
    """

    id: Name
    kind: str = "choice"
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
            len(self.choices) > 1 if isinstance(self, Choice | Checkboxes) else not self.choices,
            f"{self.id}: two or more choices go with kind choice or checkboxes, and only with them",
        )
        require(
            not self.labels or isinstance(self, Agreement),
            f"{self.id}: labels go with kind agreement",
        )
        require(self.least <= self.most, f"{self.id} has its least above its most")
        require(
            isinstance(self, Decimal) or (self.least % 1 == 0 and self.most % 1 == 0),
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

    def text_for(self, gender: str | None) -> str | None:
        """None for someone to whom the question cannot apply."""
        return self.text or {str(key): text for key, text in self.text_by_gender.items()}.get(
            gender or ""
        )

    def offered(self, agreement: Labels) -> dict[str, str]:
        """Labels by code; none for a question that offers no fixed answers."""
        return self.choices

    @abstractmethod
    def in_words(self, agreement: Labels) -> str:
        """Its possible answers, for a reader of the preregistration."""

    def codes(self, agreement: Labels) -> str:
        """The same, for the codebook."""
        return self.in_words(agreement)

    @property
    def columns(self) -> list[str]:
        """In the export."""
        return [self.id]

    def cells(self, answer: Any) -> dict[str, Any]:
        return {self.id: answer}

    def is_expected(self, answer: object) -> bool:
        """Whether an answer, as exported, passes this attention check."""
        return fold(str(answer)) == fold(str(self.expect))


class Choice(Question):
    def in_words(self, agreement: Labels) -> str:
        return listed(self.choices)


class Checkboxes(Question):
    """Exported as the ticked codes in one cell, and as a 1 or 0 for each box."""

    @model_validator(mode="after")
    def _check_codes(self) -> Self:
        require(
            TICK_SEPARATOR not in "".join(self.choices),
            f"{self.id}: the codes of checkboxes cannot hold {TICK_SEPARATOR}",
        )
        return self

    def in_words(self, agreement: Labels) -> str:
        return f"Any of: {listed(self.choices)}"

    def codes(self, agreement: Labels) -> str:
        return listed(self.choices)

    @property
    def boxes(self) -> dict[str, str]:
        """Each code's column. It holds a dot, which no question's id can."""
        return {code: f"{self.id}.{code}" for code in self.choices}

    @property
    def columns(self) -> list[str]:
        return [self.id, *self.boxes.values()]

    def cells(self, answer: Any) -> dict[str, Any]:
        ticked = TICK_SEPARATOR.join(code for code in self.choices if code in answer)
        boxes = {column: int(code in answer) for code, column in self.boxes.items()}
        return {self.id: ticked or None, **boxes}


class Numeric(Question):
    """The kinds that have bounds, and can be part of a scale."""

    def ends(self, agreement: Labels) -> tuple[float, float]:
        """A reversed answer is their sum less the answer."""
        return self.least, self.most

    def codes(self, agreement: Labels) -> str:
        return listed(self.offered(agreement)) or f"{self.least} to {self.most}"

    def is_expected(self, answer: object) -> bool:
        with suppress(ValueError):
            return float(str(answer)) == float(str(self.expect))
        return False


class Agreement(Numeric):
    """Stored from 1."""

    def offered(self, agreement: Labels) -> dict[str, str]:
        return {str(code): label for code, label in enumerate(self.labels or agreement, start=1)}

    def ends(self, agreement: Labels) -> tuple[float, float]:
        return 1, len(self.offered(agreement))

    def in_words(self, agreement: Labels) -> str:
        return self.codes(agreement)


class Number(Numeric):
    def in_words(self, agreement: Labels) -> str:
        return f"A whole number, {self.codes(agreement)}"


class Decimal(Numeric):
    def in_words(self, agreement: Labels) -> str:
        return f"A number, {self.codes(agreement)}"


class FreeText(Question):
    def in_words(self, agreement: Labels) -> str:
        return "Free text"

    def codes(self, agreement: Labels) -> str:
        return "text"


class Major(Question):
    def in_words(self, agreement: Labels) -> str:
        return "One of the model's majors, or none"


KINDS: dict[str, type[Question]] = {
    "choice": Choice,
    "checkboxes": Checkboxes,
    "agreement": Agreement,
    "number": Number,
    "decimal": Decimal,
    "text": FreeText,
    "major": Major,
}


def _of_its_kind(stated: Any) -> Any:
    if isinstance(stated, Question):
        return stated
    require(isinstance(stated, dict), "a question must be a table, under [[pages.questions]]")
    kind = str(stated.get("kind", "choice"))
    require(kind in KINDS, f"kind must be one of {', '.join(KINDS)}, not '{kind}'")
    return KINDS[kind].model_validate(stated)


def listed(choices: Mapping[str, str]) -> str:
    return "; ".join(f"{code} = {label}" for code, label in choices.items())


class Page(Settings):
    kind: Literal["questions", "text", "interests", "recommendations"] = "questions"
    title: str = ""
    intro: str = ""  # all that a page of kind text says
    questions: tuple[Annotated[Question, BeforeValidator(_of_its_kind)], ...] = ()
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
