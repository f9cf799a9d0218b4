"""The pages before and after the questions: the welcome, and the results."""

from dataclasses import dataclass

import segno
from django.http import HttpRequest, HttpResponse
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from fairpath.advice.advising.adviser import AnswerError
from fairpath.advice.starter.activities import THEMES
from fairpath.web.asking import Card, card
from fairpath.web.links import full_address, go_to
from fairpath.web.student.pages import page
from fairpath.web.student.question_pages import blank_among
from fairpath.web.student.served import Served
from fairpath.web.student.state import State, state_of

_SHOWN, _SHOWN_ON_REQUEST = 3, 10
_SECONDS_A_QUESTION = 8
_UNDO_LINKS = 5  # each repeats the return link, so majors put aside earlier share one form
_QR_MASK = 2  # any of the eight scans, and trying them all would be most of the page's cost


@dataclass(frozen=True)
class _Offer:
    card: Card
    not_for_me: str  # the query that puts it aside


@require_safe
def welcome(request: HttpRequest, served: Served) -> HttpResponse:
    count = served.adviser.form_lengths[0]
    minutes = max(1, round(count * _SECONDS_A_QUESTION / 60))
    return page(request, served, "welcome", count=count, minutes=minutes)


@require_safe
def results(request: HttpRequest, served: Served) -> HttpResponse:
    adviser, state = served.adviser, state_of(request)
    try:
        advice = adviser.advise(state.answers, _SHOWN_ON_REQUEST, not_for_me=state.not_for_me)
    except AnswerError:
        return _too_few(request, served, state)
    view = {"more": 1} if "more" in request.GET else {}
    if "undo" in request.GET:
        return go_to(f"results{state.taking_back(request.GET['undo']).query(**view)}")
    earlier, latest = state.not_for_me[:-_UNDO_LINKS], state.not_for_me[-_UNDO_LINKS:]
    offers = [
        _Offer(card(adviser, entry), state.putting_aside(entry.major).query(**view))
        for entry in advice.recommendations
    ]
    seen = [entry.theme for entry in advice.themes]
    link = full_address(request, f"results{state.without_us_state().query()}")
    return page(
        request,
        served,
        "results",
        top=offers[:_SHOWN],
        more=offers[_SHOWN:] if view else [],
        more_query=state.query(more=1) if len(offers) > _SHOWN and not view else "",
        put_aside={major: state.taking_back(major).query(**view) for major in latest},
        put_aside_earlier=earlier,
        has_facts=any(served.subjects[offer.card.major].has_facts for offer in offers),
        says_little=advice.says_little,
        # The lowest answer still gets a stub of a bar.
        themes=[
            (entry, entry.score / adviser.scale.high)
            for entry in sorted(advice.themes, key=lambda entry: -entry.score)
        ],
        unseen=[theme for theme in THEMES.values() if seen and theme not in seen],
        answered=len(state.answers),
        skipped=len(blank_among(state, _reached(state))),
        skipped_query=state.query(blank=_reached(state)),
        unasked=len(adviser.questions) - len(state.answers),
        unasked_query=state.query(blank=len(adviser.questions)),
        link=link,
        qr_code=_qr_code(link),
    )


def _too_few(request: HttpRequest, served: Served, state: State) -> HttpResponse:
    model = served.adviser.model
    # A likes model needs a yes, which any question may give, answered or not.
    query = state.query(blank=_reached(state)) if model.scale else state.query()
    answered = len(state.answers)
    missing = model.fewest_answers - answered
    return page(request, served, "too_few", answered=answered, missing=missing, query=query)


def _reached(state: State) -> int:
    """The length of the shortest form that holds every answer."""
    order = state.order
    return next(
        length
        for length in order.form_lengths
        if not any(question.item in state.answers for question in order.questions[length:])
    )


def _qr_code(link: str) -> SafeString:
    code = segno.make_qr(link, mask=_QR_MASK)
    return mark_safe(code.svg_inline(omitsize=True, light="#fff", svgclass=None, lineclass=None))
