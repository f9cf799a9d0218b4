"""Django's login for the console's one account, with a limit on guesses that keeps no address.

Each browser has its own allowance, so one person's mistakes lock out nobody else. A guesser can
pose as ever new browsers, so those that have never logged in also share one allowance.
See OWASP, "Slow Down Online Guessing Attacks with Device Cookies".
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from functools import wraps
from http import HTTPStatus
from typing import Any, cast

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.hashers import make_password
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.middleware import SessionMiddleware
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.decorators import decorator_from_middleware

from fairpath.errors import InputError
from fairpath.study.protocol import fingerprint
from fairpath.web.links import go_to
from fairpath.web.privacy import View
from fairpath.web.survey import cookies
from fairpath.web.survey.models import Guess, Study

SHORTEST_PASSWORD = 12
_RESEARCHER = "researcher"
_LOCKED = "locked"
WAIT_MINUTES = 15
_MOST_BY_ONE_BROWSER = 5
_MOST_BY_ALL_STRANGERS = 30


def set_password(password: str) -> None:
    """Django ends the logins that were made with an earlier password."""
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(f"The password needs at least {SHORTEST_PASSWORD} characters.")
    hashed = make_password(password)
    User.objects.update_or_create(username=_RESEARCHER, defaults={"password": hashed})
    Guess.objects.all().delete()


def _with_session(view: View) -> View:
    """Django's middleware around the console's views alone, so that participants never meet it."""
    with_user = decorator_from_middleware(AuthenticationMiddleware)(view)
    with_session = decorator_from_middleware(SessionMiddleware)(with_user)

    @wraps(view)
    def secured(request: HttpRequest) -> HttpResponse:
        response = cast(HttpResponse, with_session(request))
        # HTTPS may come from a proxy that --public-url does not name.
        if request.is_secure() and settings.SESSION_COOKIE_NAME in response.cookies:
            response.cookies[settings.SESSION_COOKIE_NAME]["secure"] = True
        return response

    return secured


def login_required(view: View) -> View:
    """Unlike Django's, it redirects by a relative link, and says when a form was not acted on."""

    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if request.user.is_authenticated:
            return view(request)
        return go_to("login?unsaved" if request.method == "POST" else "login")

    return _with_session(guarded)


class _PasswordForm(AuthenticationForm):
    request: HttpRequest

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].initial = _RESEARCHER
        self.fields["username"].disabled = True

    def clean(self) -> dict[str, Any]:
        researcher = User.objects.filter(username=_RESEARCHER).first()
        if researcher is None or self.errors:
            raise ValidationError("Enter the password.")
        browser = browser_of(self.request, researcher)
        if not spend_guess(browser):
            advice = f"Wait {WAIT_MINUTES} minutes, or set a new password."
            raise ValidationError(f"Too many wrong guesses. {advice}", code=_LOCKED)
        cleaned = super().clean()
        forgive_guesses(browser)
        return cleaned

    def get_invalid_login_error(self) -> ValidationError:
        return ValidationError("That is not the password.")


class _Login(LoginView):
    template_name = "survey/login.html"
    form_class = _PasswordForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            has_password=User.objects.filter(username=_RESEARCHER).exists(),
            unsaved="unsaved" in self.request.GET,
            **kwargs,
        )

    def get_success_url(self) -> str:
        return "console"

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        SessionStore.clear_expired()
        response = super().form_valid(form)
        remember_browser(self.request, response, form.get_user())
        return response

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        form.add_error("password", form.non_field_errors().as_data()[0])  # shown at the field
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, _LOCKED):
            response.status_code = HTTPStatus.TOO_MANY_REQUESTS
        return response


login = _with_session(_Login.as_view())  # type: ignore[arg-type]


@_with_session
def logout(request: HttpRequest) -> HttpResponse:
    """Ends this browser's login alone."""
    if request.method == "POST":
        auth.logout(request)
    return go_to("console" if request.user.is_authenticated else "login")


@dataclass(frozen=True)
class Browser:
    id: str
    known: bool  # it has logged in with today's password


def browser_of(request: HttpRequest, researcher: User) -> Browser:
    name, _, seal = cookies.read(request, cookies.KNOWN_BROWSER).partition(".")
    if constant_time_compare(seal, _seal(name, researcher)):
        return Browser(fingerprint(name), known=True)
    return Browser(fingerprint(request.META["CSRF_COOKIE"]), known=False)


def remember_browser(request: HttpRequest, response: HttpResponse, researcher: User) -> None:
    name = secrets.token_hex()
    sealed = f"{name}.{_seal(name, researcher)}"
    cookies.write(request, response, cookies.KNOWN_BROWSER, sealed, lasting=True)


@transaction.atomic
def spend_guess(browser: Browser) -> bool:
    """Counted before the password is checked, so that parallel guesses cannot slip past."""
    Study.objects.select_for_update().get()
    now = timezone.now()
    Guess.objects.filter(made__lt=now - timedelta(minutes=WAIT_MINUTES)).delete()
    if Guess.objects.filter(browser=browser.id).count() >= _MOST_BY_ONE_BROWSER:
        return False
    if not browser.known and Guess.objects.filter(known=False).count() >= _MOST_BY_ALL_STRANGERS:
        return False
    Guess.objects.create(browser=browser.id, known=browser.known, made=now)
    return True


def forgive_guesses(browser: Browser) -> None:
    Guess.objects.filter(browser=browser.id).delete()


def _seal(name: str, researcher: User) -> str:
    return salted_hmac("browser", name + researcher.password, algorithm="sha256").hexdigest()
