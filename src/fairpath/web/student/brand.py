"""A college's own look and words, as the pages get them."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import get_language

from fairpath.web.branding import Wording
from fairpath.web.logo import logo_name


def brand_context(request: HttpRequest) -> dict[str, Any]:
    brand = settings.SITE.branding
    return {
        "brand": brand,
        "logo": logo_name(brand.logo) if brand.logo else "",
        "welcome": _worded(brand.welcome),
        "contact": _worded(brand.contact),
        "policies": _in_language(brand.policies) or {},
    }


def _worded(wording: Wording) -> str:
    return wording if isinstance(wording, str) else _in_language(wording) or ""


def _in_language[Value](by_code: dict[str, Value]) -> Value | None:
    codes = (get_language(), "", settings.LANGUAGE_CODE, *by_code)
    return next((by_code[code] for code in codes if code in by_code), None)
