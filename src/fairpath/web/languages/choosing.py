"""Which language a request to the API gets: its query's, or else its browser's.

The app's pages have a folder for each language, and their script chooses among those.
"""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.translation.trans_real import parse_accept_lang_header

from fairpath.web.languages.offered import OFFERED
from fairpath.web.privacy import View


def folder_of(code: str) -> str:
    """Of a language's pages. The site's own language is at the top."""
    return "" if code == settings.LANGUAGE_CODE else f"{code}/"


def speak(view: View) -> View:
    def spoken(request: HttpRequest) -> HttpResponse:
        code = _language_for(request)
        translation.activate(code)
        response = view(request)
        response.setdefault("Content-Language", code)
        response["Vary"] = "Accept-Language"
        return response

    return spoken


def _language_for(request: HttpRequest) -> str:
    if (linked := request.GET.get("lang", "")) in OFFERED:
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
    return {"page_language": current, "folder": folder_of(current.code)}
