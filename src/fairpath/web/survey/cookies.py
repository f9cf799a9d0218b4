"""A study's signed cookies, and the keyed hashes that go with them."""

from collections.abc import Iterable
from datetime import timedelta
from functools import wraps
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.crypto import salted_hmac

from fairpath.web.links import go_to
from fairpath.web.privacy import View

PLACE, SITTING = "place", "sitting"  # a participant's; see `visit`
KNOWN_BROWSER = "known"  # one that has used the console
_RETRY = "retry"  # a short form with a mistake, for the length of one redirect
_MOST_RETRIED_CHARACTERS = 300
_COOKIE_LASTS = timedelta(days=30)


def read(request: HttpRequest, name: str) -> str:
    return request.get_signed_cookie(_full(name), default="", max_age=_COOKIE_LASTS) or ""


def write(
    request: HttpRequest, response: HttpResponse, name: str, value: str, *, lasting: bool
) -> HttpResponse:
    secure = settings.CSRF_COOKIE_SECURE or request.is_secure()
    age = _COOKIE_LASTS if lasting else None
    response.set_signed_cookie(
        _full(name), value, max_age=age, secure=secure, httponly=True, samesite="Lax"
    )
    return response


def clear(response: HttpResponse, name: str) -> HttpResponse:
    response.delete_cookie(_full(name), samesite="Lax")
    return response


def ask_again(request: HttpRequest, address: str, fields: Iterable[str]) -> HttpResponse:
    """Show a form's mistakes after a redirect: Back cannot return to the answer to a POST."""
    typed = {name: request.POST.get(name, "")[:_MOST_RETRIED_CHARACTERS] for name in fields}
    retry = f"{request.path_info}?{urlencode(typed)}"
    return write(request, go_to(address), _RETRY, retry, lasting=False)


def sent_to(request: HttpRequest) -> QueryDict | None:
    """What this page's form was sent, now or just before `ask_again`."""
    if request.method == "POST":
        return request.POST
    path, _, typed = read(request, _RETRY).partition("?")
    return QueryDict(typed) if path == request.path_info else None


def with_retry(view: View) -> View:
    """For views that call `ask_again`, so that what was typed is shown only once."""

    @wraps(view)
    def forgetting(request: HttpRequest) -> HttpResponse:
        response = view(request)
        is_shown = request.method != "POST" and _full(_RETRY) in request.COOKIES
        return clear(response, _RETRY) if is_shown else response

    return forgetting


def digest(purpose: str, text: str) -> str:
    """A hash that only someone with the study's secret key can make."""
    return salted_hmac(purpose, text, algorithm="sha256").hexdigest()


def pilot_key() -> str:
    return digest("pilot", "")[:12]


def _full(name: str) -> str:
    return f"{name}-{settings.STUDY_ID}"
