"""The pages that the results lead to: the comparison, and how it works."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from fairpath.advice.advising.adviser import AnswerError
from fairpath.web.asking import card
from fairpath.web.links import go_to
from fairpath.web.student.served import Served
from fairpath.web.student.state import state_of

_SHOWN, _SHOWN_ON_REQUEST = 3, 10
_MOST_COMPARED = 4


def page(request: HttpRequest, served: Served, name: str, **context: Any) -> HttpResponse:
    shared = {"model": served.adviser.model, "about": served.about, "subjects": served.subjects}
    return render(request, f"student/{name}.html", shared | context)


def named_major(request: HttpRequest, served: Served) -> str:
    """A major's name may hold any character, so it travels in the query and not in the path."""
    major = request.GET.get("name", "")
    if major not in served.adviser.model.majors:
        raise Http404
    return major


@require_safe
def compare(request: HttpRequest, served: Served) -> HttpResponse:
    adviser, state = served.adviser, state_of(request)
    try:
        advice = adviser.advise(state.answers, _SHOWN_ON_REQUEST, not_for_me=state.not_for_me)
    except AnswerError:
        return go_to(f"results{state.query()}")
    cards = [card(adviser, suggestion) for suggestion in advice.recommendations]
    ranks = request.GET.getlist("rank")
    ticked = [entry for rank, entry in enumerate(cards, start=1) if str(rank) in ranks]
    if not ticked and "chosen" not in request.GET:
        ticked = cards[:_SHOWN]
    return page(
        request,
        served,
        "compare",
        cards=cards,
        ticked=ticked,
        compared=ticked if len(ticked) <= _MOST_COMPARED else [],
        most_compared=_MOST_COMPARED,
        has_facts=any(served.subjects[entry.major].has_facts for entry in cards),
        has_descriptions=any(served.subjects[entry.major].description for entry in cards),
    )


@require_safe
def explanation(request: HttpRequest, served: Served, view: str) -> HttpResponse:
    lengths = served.adviser.form_lengths
    return page(request, served, view, short=lengths[0], long=lengths[-1])
