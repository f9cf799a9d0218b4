"""What a student sees when a return link cannot be opened."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from fairpath.advice.advising.return_link import DamagedLinkError, LinkError, holds_a_code
from fairpath.web import status


def refuse(request: HttpRequest, error: type[LinkError]) -> HttpResponse:
    if error is DamagedLinkError:
        advice = _(
            "Part of it is missing or changed, so we cannot tell what you answered. "
            "Copy the whole link again, or scan the code on your printout."
        )
        return status.problem(request, 400, _("This link is damaged"), advice)
    advice = _("It was made on another site, or the questions here have changed since.")
    return status.problem(request, 400, _("This link belongs to other questions"), advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """A return link may be damaged before its code, too."""
    if holds_a_code(request.get_full_path()):
        return refuse(request, DamagedLinkError)
    return status.not_found(request, exception)
