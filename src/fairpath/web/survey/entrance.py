"""The ways in: consent, declining, continuing with a code, and handing the computer over.

A GET here stores nothing.
"""

import secrets
from datetime import timedelta
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from fairpath.study.protocol import Recruitment
from fairpath.web.asking import form_of
from fairpath.web.links import go_to
from fairpath.web.survey import progress
from fairpath.web.survey.cookies import ask_again, digest, pilot_key, sent_to, with_retry
from fairpath.web.survey.endings import NO_SUCH_CODE, code_field, return_address
from fairpath.web.survey.models import Study
from fairpath.web.survey.pages import address_of, message, show
from fairpath.web.survey.progress import Link
from fairpath.web.survey.versions import Current, current
from fairpath.web.survey.visit import (
    Visit,
    begin,
    end,
    had_visit,
    has_moved,
    is_from_earlier_sitting,
    mark_of,
    sitting,
    sitting_secret,
    visit_of,
    with_sitting,
)

_MOST_ID_CHARACTERS = 200
# In a lab's addresses, it tells pressing Back from opening the study's link. No recruiter's
# parameter can begin with an underscore.
_SITTING = "_sitting"
_DOUBLE_CLICK = timedelta(minutes=1)


@require_http_methods(["GET", "HEAD", "POST"])
@with_sitting
@with_retry
def consent(request: HttpRequest) -> HttpResponse:
    now, visit = current(), visit_of(request)
    link, in_lab = _read_link(request, now.recruitment), now.recruitment.lab_mode
    if is_from_earlier_sitting(request):
        return go_to(address_of(visit.person) if visit else _same_link(request))
    if in_lab and request.method != "POST" and not _is_same_sitting(request, visit):
        return _begin_sitting(request, link, now)
    if visit is None or link is None:
        return _receive(request, link, now)
    if not link.may_be(visit.person):
        end(request)
        return go_to(_same_link(request))
    if in_lab and request.method != "POST":
        return reread(request)
    return go_to(address_of(visit.person))


def _same_link(request: HttpRequest) -> str:
    return f"./?{request.GET.urlencode()}"


def _is_same_sitting(request: HttpRequest, visit: Visit | None) -> bool:
    has_lapsed = visit is None and had_visit(request)
    return request.GET.get(_SITTING) == sitting(request) and not has_lapsed


def _begin_sitting(request: HttpRequest, link: Link | None, now: Current) -> HttpResponse:
    end(request)
    query = request.GET.dict()
    if query.pop(_SITTING, None):  # an earlier person's address, so the id in it is theirs
        if not request.COOKIES and query.keys() <= {"pilot"}:
            return _receive(request, link, now)  # without cookies, redirecting would never end
        query = {name: value for name, value in query.items() if name == "pilot"}
    return go_to(f"./?{urlencode(query | {_SITTING: sitting(request)})}")


def _receive(request: HttpRequest, link: Link | None, now: Current) -> HttpResponse:
    """What a link leads to in a browser that owns no run."""
    if link is None:
        return _incomplete(request)
    # A POST goes on to enrol, which can tell a double click on Begin from someone else.
    if request.method != "POST" and link.is_used():
        return _ask_for_code(request, is_used=True)

    protocol, sent = now.edition.protocol, sent_to(request)
    ticks = {
        f"agree_{n}": forms.BooleanField(label=text)
        for n, text in enumerate(protocol.consent.statements, start=1)
    }
    has_changed = sent is not None and sent.get("consent_version") != protocol.consent.version
    form = form_of(ticks, None if has_changed else sent)
    if request.method == "POST":
        if not form.is_valid():
            return ask_again(request, _same_link(request), [*ticks, "consent_version"])
        return _enrol(request, link, now)
    if not link.pilot and not progress.has_room(Study.objects.get(), now.recruitment.cap):
        text = _("It is not taking new participants. Thank you for coming.")
        return message(request, _("This study is closed"), text, onward=_way_back(link, now))
    context = {
        "form": form,
        "ticket": secrets.token_hex(16),
        "sitting": sitting(request),
        "has_changed": has_changed,
        "query": request.GET.urlencode(),
        "has_id": bool(link.external_id),
        "pilot": link.pilot,
    }
    return show(request, "consent", None, context)


def _enrol(request: HttpRequest, link: Link, now: Current) -> HttpResponse:
    # Both follow from the form's ticket, so that a double click makes one participant.
    seed = f"{request.POST.get('ticket')} {sitting_secret(request)}"
    person_id, secret = "p" + digest("participant", seed)[:15], digest("secret", seed)
    person = progress.enrol(person_id, mark_of(person_id, secret), link, now)
    if person is None or person.seconds or timezone.now() - person.started > _DOUBLE_CLICK:
        return go_to(_same_link(request))  # a refusal, or an old form, which anyone might resend
    return begin(request, go_to(address_of(person)), Visit(person, secret))


def _way_back(link: Link, now: Current) -> str:
    return return_address(now.recruitment.declined_url, link.external_id, pilot=link.pilot)


def _read_link(request: HttpRequest, recruitment: Recruitment) -> Link | None:
    names = (*recruitment.id_parameters, *recruitment.other_parameters)
    kept = {name: value for name in names if (value := request.GET.get(name, "").strip())}
    external_id = next((kept.pop(name) for name in recruitment.id_parameters if name in kept), None)
    pilot = constant_time_compare(request.GET.get("pilot", ""), pilot_key())
    # A placeholder that the recruiter failed to fill in would make everyone the same person.
    values = [*kept.values(), external_id or ""]
    garbled = "%" in (external_id or "") or any(
        len(v) > _MOST_ID_CHARACTERS or not v.isprintable() for v in values
    )
    if (
        garbled
        or ("pilot" in request.GET and not pilot)
        or (recruitment.require_id and not external_id and not pilot)
    ):
        return None
    return Link(pilot, external_id, kept)


def _incomplete(request: HttpRequest) -> HttpResponse:
    text = _("Please use the link that you were given, in full.")
    return message(request, _("This link is incomplete"), text, status=400)


@require_http_methods(["GET", "HEAD", "POST"])
@with_sitting
@with_retry
def resume(request: HttpRequest) -> HttpResponse:
    """The private code makes this browser the run's owner, in place of any other."""
    if visit := visit_of(request):
        return go_to(address_of(visit.person))
    if request.method != "POST":
        return _ask_for_code(request, is_used=False)
    if is_from_earlier_sitting(request):
        return go_to("continue")
    secret = digest("secret", sitting_secret(request))  # the same for both of a double click
    if person := progress.take_over(request.POST.get("code", ""), secret):
        return begin(request, go_to(address_of(person)), Visit(person, secret))
    return ask_again(request, "continue", ["code"])


def _ask_for_code(request: HttpRequest, *, is_used: bool) -> HttpResponse:
    """It reads nothing of any run, so it is the same whatever became of one."""
    form = form_of({"code": code_field()}, None if is_used else sent_to(request))
    if form.is_valid():
        form.add_error("code", NO_SUCH_CODE)
    moved = not is_used and has_moved(request)
    context = {
        "form": form,
        "is_used": is_used,
        "has_moved": moved,
        "sitting": sitting(request),
    }
    return show(request, "continue", None, context)


@require_safe
def reread(request: HttpRequest) -> HttpResponse:
    if (visit := visit_of(request)) is None:
        return go_to("./")
    return show(request, "consent", visit, {"has_id": bool(visit.person.external_id)})


@require_safe
@with_sitting
def declined(request: HttpRequest) -> HttpResponse:
    now, visit = current(), visit_of(request)
    in_lab = now.recruitment.lab_mode
    if in_lab and not _is_same_sitting(request, visit):
        return go_to(f"./?{urlencode(request.GET.dict() | {_SITTING: 'ended'})}")
    if (link := _read_link(request, now.recruitment)) is None:
        return _incomplete(request)
    if visit and link.may_be(visit.person):
        return show(request, "agreed", visit, {})
    if link.is_used():
        return _ask_for_code(request, is_used=True)
    if in_lab:
        end(request)
    ending = now.edition.protocol.declined
    return message(
        request,
        ending.title or _("You have chosen not to take part"),
        ending.text or _("Nothing about you has been stored. Thank you for your time."),
        onward=_way_back(link, now),
        declined=True,
    )


@require_http_methods(["GET", "HEAD", "POST"])
@with_sitting
def leave(request: HttpRequest) -> HttpResponse:
    if (visit := visit_of(request)) is None:
        return go_to("./")
    if request.method != "POST":
        return show(request, "leave", visit, {"sitting": sitting(request)})
    if is_from_earlier_sitting(request):
        return go_to("leave")
    end(request)
    return go_to(f"./?pilot={pilot_key()}" if visit.person.pilot else "./")
