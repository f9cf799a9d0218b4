"""What a page's address carries about a student. Every template has it as `state`:

<a href="{{ root }}balance{{ state.query }}">
<input type="hidden" name="a" value="{{ state.code }}">
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest

from fairpath.advice.advising.return_link import (
    AskingOrder,
    DamagedLinkError,
    Link,
    decode,
    holds_a_code,
)
from fairpath.advice.starter.states import STATES


@dataclass(frozen=True)
class State(Link):
    """`answers`, `not_for_me` and `language`, and the `code` that holds them."""

    us_state: str = ""  # the postal code last chosen for colleges; it travels beside the code

    def query(self, **others: str | int | Sequence[str]) -> str:
        """A link's query string with its ?, or nothing when there is nothing to carry."""
        carried = {"a": self.code} if self.answers or self.not_for_me or self.language else {}
        where = {"in": self.us_state} if self.us_state else {}
        query = urlencode({**where, **others, **carried}, doseq=True)
        return f"?{query}" if query else ""

    def in_language(self, language: str) -> State:
        return replace(self, language=language)

    def without_us_state(self) -> State:
        return replace(self, us_state="")

    def putting_aside(self, major: str) -> State:
        return replace(self, not_for_me=(*self.not_for_me, major))

    def taking_back(self, major: str) -> State:
        return replace(self, not_for_me=tuple(name for name in self.not_for_me if name != major))


def read_state(request: HttpRequest, orders: Sequence[AskingOrder]) -> State:
    """`lang=es` in an address overrides the code's language. Raises LinkError."""
    if "a" in request.GET:
        link = decode(orders, request.GET["a"])
    elif holds_a_code(request.META.get("QUERY_STRING", "")):
        raise DamagedLinkError
    else:
        link = Link(orders[0])
    language = request.GET.get("lang", link.language)
    if language not in dict(settings.LANGUAGES):
        language = ""
    us_state = request.GET.get("in", "")
    if us_state not in STATES:
        us_state = ""
    return State(link.order, link.answers, link.not_for_me, language, us_state=us_state)


def state_of(request: HttpRequest) -> State:
    """The app reads it before any middleware runs. It is empty if the link was damaged."""
    return cast(State, request.state)  # type: ignore[attr-defined]
