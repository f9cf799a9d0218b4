"""The student app as a WSGI application for one model. A process can hold several."""

import mimetypes
import zlib
from functools import cache

from django.core.handlers.wsgi import WSGIHandler
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import path, re_path
from django.utils.cache import get_conditional_response
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.return_link import holds_a_code
from fairpath.web import status, urls
from fairpath.web.links import go_to
from fairpath.web.student.api import api_for
from fairpath.web.student.files import INDEX, AppFiles


class StudentApp(WSGIHandler):
    def __init__(self, adviser: Adviser) -> None:
        super().__init__()
        self._routes = _Routes(adviser)

    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        request.urlconf = self._routes  # type: ignore[assignment]
        return super().get_response(request)


class _Routes:
    """A Django URLconf."""

    def __init__(self, adviser: Adviser) -> None:
        self._files = AppFiles(adviser, has_api=True)
        self._content = cache(self._files.content)
        self.urlpatterns = [
            path("api/", api_for(adviser).urls),
            *urls.urlpatterns,
            re_path("(?P<name>.*)", require_safe(lambda request, name: self._file(request, name))),
        ]
        self.handler400 = status.bad_request
        self.handler404 = _not_found
        self.handler500 = status.server_error

    def _file(self, request: HttpRequest, name: str) -> HttpResponse:
        """Answers as a file server does."""
        if f"{name}/{INDEX}" in self._files.paths:
            query = request.META.get("QUERY_STRING")
            return go_to(f"{name.rpartition('/')[2]}/{f'?{query}' if query else ''}")
        if name + INDEX in self._files.paths:
            name += INDEX
        if name not in self._files.paths:
            raise Http404
        content, kind = self._content(name), mimetypes.guess_file_type(name)[0]
        tag = f'"{zlib.crc32(content)}"'
        headers = {
            "Cache-Control": "no-cache",
            "Content-Language": self._files.language_of(name),
            "ETag": tag,
        }
        response = HttpResponse(content, content_type=kind, headers=headers)
        return get_conditional_response(request, etag=tag, response=response) or response


def _not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """A return link may be damaged before its code, too."""
    if not holds_a_code(request.get_full_path()):
        return status.not_found(request, exception)
    advice = _(
        "Part of it is missing or changed, so we cannot tell what you answered. "
        "Copy the whole link again, or scan the code on your printout."
    )
    return status.problem(request, 400, _("This link is damaged"), advice)
