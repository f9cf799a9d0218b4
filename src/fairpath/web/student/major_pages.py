"""The list of all majors, and each major's own page."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from django.views.decorators.http import require_safe

from fairpath.advice.advising.adviser import Adviser, AnswerError, Because
from fairpath.advice.advising.exploring import fit_of, fit_ranks, neighbours, really_pointing
from fairpath.web.languages.offered import model_text
from fairpath.web.student.college_pages import state_options
from fairpath.web.student.pages import named_major, page
from fairpath.web.student.paging import paged
from fairpath.web.student.search import LONGEST_SEARCH, plain_words, search
from fairpath.web.student.served import Served
from fairpath.web.student.state import state_of
from fairpath.web.student.subjects import Subject

_MAJORS_A_PAGE = 100
_BYTES_FOR_LINKS = 20_000  # every row repeats the return link, which "Not for me" makes longer
# A major's closeness runs from 0 for the furthest to 1 for the closest.
_CLOSE, _FAIRLY_CLOSE, _MIDDLING = 0.9, 0.7, 0.4


@dataclass(frozen=True)
class _Row:
    major: str
    name: str
    description: str
    rank: int | None
    job: str | None


@require_safe
def major_list(request: HttpRequest, served: Served) -> HttpResponse:
    text, order = request.GET.get("q", "").strip()[:LONGEST_SEARCH], request.GET.get("order")
    try:
        ranks = fit_ranks(served.adviser, state_of(request).answers)
    except AnswerError:
        ranks = {}
    by_fit = bool(ranks) and order != "name"
    by_name = sorted(served.adviser.model.majors, key=lambda major: plain_words(model_text(major)))
    subjects = [served.subjects[major] for major in (ranks if by_fit else by_name)]
    if text:
        rows = [_row(match.subject, ranks, match.job) for match in search(subjects, text)]
    else:
        rows = [_row(subject, ranks) for subject in subjects]
    size = min(_MAJORS_A_PAGE, max(_BYTES_FOR_LINKS // len(state_of(request).code), 1))
    return page(
        request,
        served,
        "major_list",
        search=text,
        longest_search=LONGEST_SEARCH,
        ranked=bool(ranks),
        by_fit=by_fit,
        **paged(request, rows, size, {"q": text, "order": "fit" if by_fit else "name"}),
    )


def _row(subject: Subject, ranks: dict[str, int], job: str | None = None) -> _Row:
    major, description = subject.major, model_text(subject.description)
    return _Row(major, model_text(major), description, ranks.get(major), job)


@require_safe
def major_page(request: HttpRequest, served: Served) -> HttpResponse:
    major = named_major(request, served)
    return page(
        request,
        served,
        "major_page",
        major=major,
        subject=served.subjects[major],
        undo_query=state_of(request).taking_back(major).query(name=major),
        states=[] if served.about.tailored else state_options(major),
        alike=neighbours(served.adviser.model, major),
        **_fit(served.adviser, state_of(request).answers, major),
    )


def _fit(adviser: Adviser, answers: dict[str, float], major: str) -> dict[str, Any]:
    try:
        fit = fit_of(adviser, answers, major)
    except AnswerError:
        return {}

    def told(reason: Because) -> tuple[str, str]:
        choice = min(adviser.choices, key=lambda choice: abs(choice.value - reason.answer))
        return model_text(reason.text), model_text(choice.label)

    closeness = 1 - (fit.rank - 1) / max(len(adviser.model.majors) - 1, 1)
    return {
        "fit": fit,
        "closeness": closeness,
        "verdict": _verdict(closeness),
        "towards": [told(reason) for reason in really_pointing(adviser, answers, fit.towards)],
        "away": [told(reason) for reason in fit.away],
    }


def _verdict(closeness: float) -> str:
    if closeness >= _CLOSE:
        return gettext("A close fit.")
    if closeness >= _FAIRLY_CLOSE:
        return gettext("A fairly close fit.")
    if closeness >= _MIDDLING:
        return gettext("Somewhere in the middle.")
    return gettext("Most majors are closer to your answers.")
