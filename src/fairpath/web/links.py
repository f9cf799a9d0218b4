"""Links are relative, so that a proxy can serve a site under any prefix without telling it."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse


def page_context(request: HttpRequest) -> dict[str, object]:
    depth = request.path_info.count("/") - 1
    return {"root": "../" * depth or "./"}


def go_to(relative: str) -> HttpResponse:
    return HttpResponse(status=303, headers={"Location": relative})


def full_address(request: HttpRequest, relative: str) -> str:
    """For a link that people copy."""
    return f"{(settings.SITE.public_url or request.build_absolute_uri('/')).rstrip('/')}/{relative}"
