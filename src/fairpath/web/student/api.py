"""The JSON API, and a page that documents it without scripts."""

import json
from itertools import cycle
from typing import Annotated, Any
from uuid import uuid4

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext, gettext_noop
from ninja import NinjaAPI
from ninja.errors import ValidationError
from ninja.openapi.docs import DocsBase
from pydantic import BaseModel, ConfigDict, Field

from fairpath.advice.advising.adviser import Adviser, AnswerError, Choice, Question
from fairpath.advice.advising.major_info import MajorInfo, info_by_major
from fairpath.advice.starter.facts import EARNINGS_SOURCE
from fairpath.tables.labels import as_list
from fairpath.web import status
from fairpath.web.languages.offered import model_text
from fairpath.web.student.api_shapes import SCORE, Answer, Refusal, answer_json

_EXAMPLE_LENGTH = 1


class PlainDocs(DocsBase):
    def __init__(self, adviser: Adviser, majors: dict[str, MajorInfo]) -> None:
        self._adviser, self._majors = adviser, majors

    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        schema = api.get_openapi_schema()
        operations = [
            {"method": method.upper(), "path": path, **operation}
            for path, methods in schema["paths"].items()
            for method, operation in methods.items()
        ]
        shapes = {
            name: json.dumps(shape, indent=1)
            for name, shape in schema["components"]["schemas"].items()
        }
        answers = _example_answers(self._adviser)
        response = answer_json(self._adviser.advise(answers, _EXAMPLE_LENGTH), self._majors)
        context = {
            "model": self._adviser.model,
            "operations": operations,
            "shapes": shapes,
            "example": json.dumps({"answers": answers, "k": _EXAMPLE_LENGTH}),
            "response": json.dumps(json.loads(response), indent=1, ensure_ascii=False),
            "refusal": json.dumps({"detail": self._example_problems()}, indent=1),
            "score": SCORE,
            "survey": EARNINGS_SOURCE,
        }
        return render(request, "student/api.html", context)

    def _example_problems(self) -> list[dict[str, Any]]:
        try:
            self._adviser.check({"no-such-item": 1})
        except AnswerError as error:
            return _problems(error)
        return []


def _problems(error: AnswerError) -> list[dict[str, Any]]:
    where = ["body", "payload", *error.place]
    return [{"type": "value_error", "loc": where, "msg": gettext(error.wording) % error.figures}]


def _example_answers(adviser: Adviser) -> dict[str, float]:
    """Someone who enjoys two in every six things."""
    lowest, highest = adviser.choices[0].value, adviser.choices[-1].value
    pattern = cycle([highest, highest, lowest, lowest, lowest, lowest])
    asked = adviser.questions[: adviser.form_lengths[0]]
    return {question.item: next(pattern) for question in asked}


class Questions(BaseModel):
    questions: list[Question]
    choices: list[Choice]
    forms: list[int] = Field(
        description="Where to stop: ask the first this many questions. "
        "Any balancing is fitted for those sets, and may not hold for others."
    )
    fewest_answers: int
    subjects: list[Question] = Field(description="What loves and curious can hold, by item.")
    levels: list[str] = Field(description="The default comes first.")
    places: int = Field(description="The length of the usual list.")


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    answers: dict[str, Annotated[float, Field(allow_inf_nan=False)] | None] = Field(
        default_factory=dict, description="Null is a skip."
    )
    loves: list[str] | str | None = Field(None, description="Subjects, or the person's own words.")
    curious: list[str] | str | None = Field(None, description="The same. They count half.")
    level: str | None = Field(None, description="How long the person wants to study.")
    k: int | None = Field(None, ge=1, description="The length of the list. By default, places.")


def api_for(adviser: Adviser) -> NinjaAPI:
    subjects = {}
    if (asked := adviser.model.subjects) and adviser.model.takes_subjects:
        subjects = dict(zip(asked.names, asked.labels, strict=True))
    by_level = {name: info_by_major(model) for name, model in adviser.levels.items()}
    api = NinjaAPI(
        title="fairpath",
        version="1",
        docs=PlainDocs(adviser, by_level[adviser.model.level_names[0]]),
        urls_namespace=f"api-{uuid4()}",  # Ninja refuses two APIs of one name in a process
    )

    @api.get(
        "/questions",
        response=Questions,
        summary="The questions",
        description=gettext_noop("The questions in asking order, and the answers that they take."),
    )
    def questions(request: HttpRequest) -> Questions:
        return Questions(
            questions=[Question(asked.item, model_text(asked.text)) for asked in adviser.questions],
            choices=[Choice(choice.value, model_text(choice.label)) for choice in adviser.choices],
            forms=adviser.form_lengths,
            fewest_answers=adviser.model.instrument.fewest_answers,
            subjects=[Question(name, model_text(label)) for name, label in subjects.items()],
            levels=adviser.model.level_names,
            places=adviser.model.places,
        )

    @api.post(
        "/recommend",
        response={200: Answer, 422: Refusal},
        summary="Majors for one person",
        description=gettext_noop(
            "The top k majors, each with its role (closest, close or lifted) and the enjoyed "
            "things that raised it. Bad answers get status 422, with the field under loc."
        ),
    )
    def recommend(request: HttpRequest, payload: Request) -> HttpResponse:
        answers = {item: answer for item, answer in payload.answers.items() if answer is not None}
        loves, curious = (";".join(as_list(typed)) for typed in (payload.loves, payload.curious))
        try:
            advice = adviser.advise(
                answers, payload.k, loves=loves, curious=curious, level=payload.level
            )
        except AnswerError as error:
            raise ValidationError(_problems(error)) from None
        # Ninja would check and copy the whole answer before writing it, which is far slower.
        content = answer_json(advice, by_level[advice.level])
        return HttpResponse(content, content_type=api.get_content_type())

    @api.get(
        "/health",
        summary="Health check",
        description=gettext_noop("Answers once the model is loaded. Also at /health."),
    )
    def health(request: HttpRequest) -> HttpResponse:
        return status.health(request)

    return api
