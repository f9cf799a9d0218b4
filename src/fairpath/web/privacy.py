"""Headers that keep a page's address and contents to itself, and to the origins that it allows."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers

View = Callable[[HttpRequest], HttpResponse]
CONTENT_POLICY = "default-src 'self'; base-uri 'none'"


def guard(view: View) -> View:
    origins = settings.SITE.branding.allowed_origins
    policy = f"{CONTENT_POLICY}; frame-ancestors {' '.join(origins) or "'none'"}"

    def guarded(request: HttpRequest) -> HttpResponse:
        if origins and request.path_info.startswith("/api/"):
            response = _across_origins(view, request, origins)
        else:
            response = view(request)
        response["Content-Security-Policy"] = policy
        response.setdefault("Cache-Control", "no-store")
        return response

    return guarded


def _across_origins(view: View, request: HttpRequest, origins: tuple[str, ...]) -> HttpResponse:
    response = HttpResponse(status=204) if request.method == "OPTIONS" else view(request)
    if (origin := request.headers.get("Origin")) in origins:
        response["Access-Control-Allow-Origin"] = origin
        response["Access-Control-Allow-Headers"] = "Content-Type"
    patch_vary_headers(response, ["Origin"])
    return response
