"""Which run a browser owns, if any. Nothing else touches the place and sitting cookies.

A run has one owner: the browser that consented, or the last one to give the private code. It stops
being the owner when someone says "Not you?" or opens another id, when the run is withdrawn and, in
lab mode, when the link is opened, or the browser closes or idles.

A sitting is one person's time at a browser. Forms outside the run are addressed to it, so that the
next person cannot send them.
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from functools import wraps

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.utils import timezone

from fairpath.study import flow
from fairpath.web.privacy import View
from fairpath.web.survey import cookies, rows
from fairpath.web.survey.cookies import digest
from fairpath.web.survey.models import Participant
from fairpath.web.survey.versions import Edition, current, edition

_LAB_IDLE = timedelta(minutes=30)
_NEW_SITTING = "fairpath.sitting"  # in a request's META, until the response carries it


@dataclass(frozen=True, eq=False)
class Visit:
    person: Participant
    secret: str  # held by the browser, and stored nowhere

    @property
    def version(self) -> Edition:
        return edition(self.person.version_id)

    @property
    def mark(self) -> str:
        return mark_of(self.person.id, self.secret)

    @property
    def is_owner(self) -> bool:
        """A run from before format 3 names no owner, and belongs to the browser that consented."""
        return self.person.owner in ("", self.mark)

    @property
    def raffle_ticket(self) -> str:
        """Without the secret, nobody can match it to the mark."""
        return digest("raffle", f"{self.person.id} {self.secret}")

    def may_answer(self, index: int) -> bool:
        """Pages can be corrected until the recommendations, and nothing once the run is over."""
        person = self.person
        first = self.version.recommendations_step if person.arm else 0
        return first <= index <= person.step and not person.is_over

    def in_flow(self) -> flow.Person:
        return flow.Person(self.person.id, self.person.answers, self.person.arm)


def mark_of(person_id: str, secret: str) -> str:
    return digest("browser", f"{person_id} {secret}")


def visit_of(request: HttpRequest) -> Visit | None:
    """None if this browser owns no run."""
    match cookies.read(request, cookies.PLACE).split("."):
        case [person_id, "owner", secret]:
            pass
        case [person_id, "0"]:  # format 1 had no secret of its own
            get_token(request)
            secret = request.META["CSRF_COOKIE"]
        case _:
            return None
    person = rows.read(person_id)
    if person is None or not (visit := Visit(person, secret)).is_owner:
        return None
    is_idle = timezone.now() - max(person.last_seen, person.claimed or person.last_seen) > _LAB_IDLE
    return None if is_idle and current().recruitment.lab_mode else visit


def had_visit(request: HttpRequest) -> bool:
    return bool(cookies.read(request, cookies.PLACE))


def has_moved(request: HttpRequest) -> bool:
    """For a browser that owns no run. In a lab, its last one may be someone else's."""
    return had_visit(request) and not current().recruitment.lab_mode


def begin(request: HttpRequest, response: HttpResponse, visit: Visit) -> HttpResponse:
    place = f"{visit.person.id}.owner.{visit.secret}"
    lasting = not current().recruitment.lab_mode
    return cookies.write(request, response, cookies.PLACE, place, lasting=lasting)


def end(request: HttpRequest) -> None:
    """End the visit and the sitting. Forms that are still open in this browser stop working."""
    request.META[_NEW_SITTING] = secrets.token_hex(), True


def sitting_secret(request: HttpRequest) -> str:
    """Random, and held by the browser alone until it closes."""
    if _NEW_SITTING not in request.META:
        if held := cookies.read(request, cookies.SITTING):
            return held
        request.META[_NEW_SITTING] = secrets.token_hex(), False
    return str(request.META[_NEW_SITTING][0])


def sitting(request: HttpRequest) -> str:
    """The sitting's public name, for forms and addresses."""
    return digest("sitting", sitting_secret(request))[:12]


def is_from_earlier_sitting(request: HttpRequest) -> bool:
    return request.method == "POST" and request.POST.get("_for") != sitting(request)


def with_sitting(view: View) -> View:
    """For views that read or end the sitting."""

    @wraps(view)
    def seated(request: HttpRequest) -> HttpResponse:
        response = view(request)
        if _NEW_SITTING in request.META:
            secret, has_ended = request.META[_NEW_SITTING]
            cookies.write(request, response, cookies.SITTING, secret, lasting=False)
            if has_ended:
                cookies.clear(response, cookies.PLACE)
        return response

    return seated
