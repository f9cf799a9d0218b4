"""The question pages.

They are one form, of which the style sheet shows the part that the address's #fragment names. So
the browser's Back and Forward never leave the form, and keep every answer without a cookie or a
script. Sending it always redirects, so that no page in the history needs sending again.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from fairpath.advice.advising.adviser import Question
from fairpath.web.asking import field_name, prompt
from fairpath.web.languages.offered import model_text
from fairpath.web.links import go_to
from fairpath.web.student.served import Served
from fairpath.web.student.state import State, state_of

_PER_PAGE = 6


@dataclass(frozen=True)
class _Field:
    name: str
    text: str
    chosen: str  # empty while it is blank


@dataclass(frozen=True)
class _Page:
    fields: list[_Field]
    before: int  # questions on earlier pages
    form_end: int  # the length of the form that the page is part of

    @property
    def last(self) -> int:
        return self.before + len(self.fields)


@require_http_methods(["GET", "HEAD", "POST"])
def questions(request: HttpRequest, served: Served) -> HttpResponse:
    """`page=N` opens at that page. `blank=N` asks only what is blank among the first N."""
    state = state_of(request)
    if request.method == "POST":
        answered = replace(state, answers=_with_ticks(state, request.POST))
        return go_to(f"results{answered.query()}")
    asked, stops = state.order.questions, state.order.form_lengths
    if "blank" in request.GET:
        asked = blank_among(state, _number(request.GET["blank"], len(asked)))
        stops = [len(asked)]
    if not asked:
        return go_to(f"results{state.query()}")
    pages = _pages(asked, stops, _with_ticks(state, request.GET))
    context = {
        "model": served.adviser.model,
        "pages": pages,
        "opening": _number(request.GET.get("page", "1"), len(pages)),
        "choices": {
            f"{choice.value:g}": model_text(choice.label) for choice in state.order.choices
        },
        "prompt": prompt(served.adviser),
        "has_results": len(state.answers) >= state.order.form_lengths[0] - _PER_PAGE // 2,
    }
    return render(request, "student/questions.html", context)


def blank_among(state: State, first: int) -> list[Question]:
    return [asked for asked in state.order.questions[:first] if asked.item not in state.answers]


def _pages(asked: list[Question], stops: list[int], answers: Mapping[str, float]) -> list[_Page]:
    chosen = {item: f"{answer:g}" for item, answer in answers.items()}
    fields = [_Field(field_name(q.item), model_text(q.text), chosen.get(q.item, "")) for q in asked]
    return [
        _Page(fields[first : min(first + _PER_PAGE, end)], first, end)
        for start, end in pairwise([0, *stops])
        for first in range(start, end, _PER_PAGE)
    ]


def _with_ticks(state: State, ticks: QueryDict) -> dict[str, float]:
    """The link's answers, changed by a form's. An empty value clears one."""
    values = {f"{choice.value:g}": choice.value for choice in state.order.choices}
    answers = dict(state.answers)
    for question in state.order.questions:
        tick = ticks.get(field_name(question.item))
        if tick in values:
            answers[question.item] = values[tick]
        elif tick == "":
            answers.pop(question.item, None)
        elif tick is not None:
            raise BadRequest("That is not one of the answers.")
    return answers


def _number(text: str, most: int) -> int:
    if text not in map(str, range(1, most + 1)):
        raise Http404
    return int(text)
