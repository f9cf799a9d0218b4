"""Which language a request gets: its link's, or else its browser's. No cookie is involved."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.translation.trans_real import parse_accept_lang_header

from fairpath.web.languages.offered import OFFERED, Language
from fairpath.web.privacy import View

PARAMETER = "lang"


@dataclass(frozen=True)
class Switch:
    language: Language
    query: str  # of this very page, in that language


def speak(view: View) -> View:
    def spoken(request: HttpRequest) -> HttpResponse:
        code = _language_for(request)
        translation.activate(code)
        response = view(request)
        response["Content-Language"] = code
        response["Vary"] = "Accept-Language"
        return response

    return spoken


def _language_for(request: HttpRequest) -> str:
    state = getattr(request, "state", None)  # a study's requests have none
    if state and (linked := request.GET.get(PARAMETER, state.language)) in OFFERED:
        return linked
    for wanted, quality in parse_accept_lang_header(request.META.get("HTTP_ACCEPT_LANGUAGE", "")):
        if quality > 0 and (code := _closest(wanted)):
            return code
    return settings.LANGUAGE_CODE


def _closest(wanted: str) -> str | None:
    """es-MX gets es, and pt gets pt-BR."""
    if wanted in OFFERED:
        return wanted
    family = wanted.partition("-")[0]
    return min((code for code in OFFERED if code.partition("-")[0] == family), default=None)


def language_context(request: HttpRequest) -> dict[str, Any]:
    current = OFFERED.get(translation.get_language() or "", OFFERED[settings.LANGUAGE_CODE])
    others = [language for language in OFFERED.values() if language != current]
    return {
        "page_language": current,
        "switches": [Switch(language, _query_in(language, request)) for language in others],
    }


def _query_in(language: Language, request: HttpRequest) -> str:
    query = request.GET.copy()
    query[PARAMETER] = language.code
    return query.urlencode()
