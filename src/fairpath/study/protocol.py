"""A study's file, checked.

Stored versions are read back through these classes, so only add optional settings, marked ADDED.
"""

import hashlib
import re
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from fairpath.study.codes import (
    AGREEMENT,
    AGREEMENT_POINTS,
    MOST_ARMS,
    RESERVED_COLUMNS,
    SUBJECT_COLUMNS,
)
from fairpath.study.plan import ACCEPTANCE, AnalysisPlan, ItemScale
from fairpath.study.questions import (
    Condition,
    Decimal,
    FreeText,
    Labels,
    Major,
    Numeric,
    Page,
    Question,
    require_codes,
)
from fairpath.study.setting import ADDED, Name, Settings, Text, require, require_distinct

Address = Annotated[str, StringConstraints(pattern=r"^(https?://[!-~]+)?$")]


def fingerprint(content: str | bytes) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return (
        "v"
        + hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:11]
    )


class Arm(Settings):
    name: Name
    model: Text
    presentation: Literal["list", "reasons", "explained"] = "list"
    # Each replaces the study's own text for this arm.
    intro: Annotated[Text | None, ADDED] = None
    explanation: Annotated[Text | None, ADDED] = None
    debriefing: Annotated[Text | None, ADDED] = None


class Consent(Settings):
    text: Text
    statements: tuple[Text, ...] = Field(min_length=1)

    @property
    def version(self) -> str:
        return fingerprint(self.model_dump_json())


class Recommendations(Settings):
    title: Text
    intro: str = ""
    explanation: Text
    accept: Text
    accept_choices: dict[str, Text]
    perceived: Text
    perceived_choices: dict[str, Text]

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_codes("accept", self.accept_choices)
        require_codes("perceived", self.perceived_choices)
        return self


class Debriefing(Settings):
    title: Text
    text: Text


class Ending(Settings):
    """A last page other than the debriefing. What is left empty gets the site's own wording."""

    title: str = ""
    text: str = ""


class Scales(Settings):
    agreement: Labels


class Protocol(Settings):
    """What a participant goes through, and the plan. A change to any of it is a new version."""

    title: Text
    contact: str = ""
    consent: Consent
    arms: tuple[Arm, ...] = Field(min_length=1, max_length=MOST_ARMS)
    fallback_arm: str
    recommendations: Recommendations
    debriefing: Debriefing
    scales: Scales
    pages: tuple[Page, ...]
    screen_outs: Annotated[tuple[Condition, ...], ADDED] = ()  # any one of them ends the study
    declined: Annotated[Ending, ADDED] = Ending()
    screened_out: Annotated[Ending, ADDED] = Ending()
    item_scales: Annotated[tuple[ItemScale, ...], ADDED] = ()
    plan: Annotated[AnalysisPlan | None, ADDED] = None

    @property
    def questions(self) -> list[Question]:
        return [question for page in self.pages for question in page.questions]

    def choices_of(self, question: Question) -> dict[str, str]:
        return question.offered(self.scales.agreement)

    def range_of(self, question: Question) -> tuple[float, float]:
        assert isinstance(question, Numeric)
        return question.ends(self.scales.agreement)

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_distinct("arms", (arm.name for arm in self.arms))
        require_distinct("questions", (question.id for question in self.questions))
        self._require_arms("fallback_arm", (self.fallback_arm,))
        self._check_order()
        self._check_answers()
        self._check_branches()
        self._check_item_scales()
        if self.plan:
            self._check_plan(self.plan)
        return self

    def _require_arms(self, setting: str, named: tuple[str, ...]) -> None:
        names = [arm.name for arm in self.arms]
        require(set(named) <= set(names), f"{setting} must be among the arms: {', '.join(names)}")

    def _asked_before(self, index: int) -> dict[str, Question]:
        return {question.id: question for page in self.pages[:index] for question in page.questions}

    @property
    def _assigned_at(self) -> int:
        return [page.kind for page in self.pages].index("recommendations")

    def _check_order(self) -> None:
        require(
            [page.kind for page in self.pages if page.kind not in ("questions", "text")]
            == ["interests", "recommendations"],
            "pages must have one of kind interests and then one of kind recommendations",
        )
        for needed in ("gender", "open"):
            require(
                needed in self._asked_before(self._assigned_at),
                f"pages must ask {needed} before the recommendations",
            )
        for index, page in enumerate(self.pages):
            for question in page.questions:
                require(
                    question.text or "gender" in self._asked_before(index),
                    f"{question.id} must be on a page after gender",
                )

    def _check_answers(self) -> None:
        asks_subjects = any(page.subjects for page in self.pages)
        for question in self.questions:
            require(
                not asks_subjects or question.id.lower() not in SUBJECT_COLUMNS,
                f"the id {question.id} is taken by the subjects",
            )
            offered = self.choices_of(question)
            require(
                question.expect is None or not offered or str(question.expect) in offered,
                f"{question.id} expects an answer that it does not offer",
            )
            require(
                question.id not in AGREEMENT or len(offered) == AGREEMENT_POINTS,
                f"{question.id} is analysed on {AGREEMENT_POINTS} points, "
                "so give it that many labels, or another id",
            )

    def _check_branches(self) -> None:
        for index, page in enumerate(self.pages):
            parts: dict[str, Page | Question] = {f"page {index + 1}": page}
            parts |= {question.id: question for question in page.questions}
            for name, part in parts.items():
                self._require_arms(f"the arms of {name}", part.arms)
                require(
                    not part.arms or index > self._assigned_at,
                    f"{name} can have arms only after the recommendations, where they are assigned",
                )
                if part.show_if:
                    self._check_condition(part.show_if, index, f"show_if of {name}", "its own page")
        for condition in self.screen_outs:
            self._check_condition(
                condition, self._assigned_at, "a screen-out", "the recommendations"
            )

    def _check_condition(self, condition: Condition, index: int, owner: str, limit: str) -> None:
        earlier, name = self._asked_before(index), condition.question
        require(name in earlier, f"{owner} tests {name}, which must be asked before {limit}")
        offered = self.choices_of(earlier[name])
        require(
            condition.answers or isinstance(earlier[name], Numeric),
            f"{owner} has bounds, but {name} is not a number",
        )
        require(
            not condition.answers or not isinstance(earlier[name], Decimal),
            f"{owner} must test the decimal {name} with at_least or at_most",
        )
        require(
            not offered or set(map(str, condition.answers)) <= set(offered),
            f"{owner} names an answer that {name} does not offer. It has {', '.join(offered)}",
        )

    def _check_item_scales(self) -> None:
        numeric = {q.id: q for q in self.questions if isinstance(q, Numeric)}
        names = [scale.name for scale in self.item_scales]
        require_distinct("scales or questions", [*names, *(q.id for q in self.questions)])
        for scale in self.item_scales:
            require(
                scale.name.lower() not in (*RESERVED_COLUMNS, ACCEPTANCE),
                f"the name {scale.name} is taken by the export",
            )
            for item in scale.items:
                require(
                    item in numeric,
                    f"{item}, in the scale {scale.name}, must be a question of kind "
                    "agreement, number or decimal",
                )
            require(
                len({self.range_of(numeric[item]) for item in scale.items}) == 1,
                f"the items of {scale.name} must have the same range",
            )

    def _check_plan(self, plan: AnalysisPlan) -> None:
        self._require_arms("the plan's contrast", plan.contrast)
        comparable = [
            question.id
            for page in self.pages[self._assigned_at :]
            for question in page.questions
            if not isinstance(question, FreeText | Major)
            and all(set(plan.contrast) <= set(arms) for arms in (page.arms, question.arms) if arms)
        ]
        scales = [scale.name for scale in self.item_scales if set(scale.items) <= set(comparable)]
        outcomes = [ACCEPTANCE, *scales, *comparable]
        require(
            plan.primary_outcome in outcomes,
            "the plan's primary_outcome must be something that both arms answer from the "
            f"recommendations on: {', '.join(outcomes)}",
        )
        require(
            "attention_failed" not in plan.exclusions
            or any(question.expect is not None for question in self.questions),
            "the plan excludes attention_failed, but no question has an expect",
        )


class Recruitment(Settings):
    """Who gets in. Changes apply at once, and make no new version."""

    cap: int = Field(default=0, ge=0)
    lab_mode: bool = False
    raffle: bool = False
    id_parameters: tuple[Name, ...] = ("PROLIFIC_PID", "id")
    other_parameters: tuple[Name, ...] = ("STUDY_ID", "SESSION_ID")
    require_id: bool = False
    completion_url: Address = ""
    declined_url: Address = ""
    screened_out_url: Address = ""


class StudyFile(Protocol):
    recruitment: Recruitment = Recruitment()

    @model_validator(mode="after")
    def _check_addresses(self) -> Self:
        """Only in a file: what a study has stored must stay readable."""
        for setting in ("completion_url", "declined_url", "screened_out_url"):
            require(
                not re.search(r"=X{4,}(&|$)", getattr(self.recruitment, setting), re.IGNORECASE),
                f"{setting} still holds SONA's XXXX, so nobody would get credit. "
                "Put {id} in its place",
            )
        return self
