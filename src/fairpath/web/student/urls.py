"""The student app's routes, as Django URLconfs that hand every view what it needs."""

from django.urls import path, re_path

from fairpath.advice.advising.return_link import LinkError
from fairpath.web import status, urls
from fairpath.web.student import bad_links, brand, college_pages, major_pages, pages, results
from fairpath.web.student.api import api_for
from fairpath.web.student.question_pages import questions
from fairpath.web.student.served import Served


class Routes:
    def __init__(self, served: Served) -> None:
        given = {"served": served}
        self.urlpatterns = [
            path("", results.welcome, given),
            path("questions", questions, given),
            path("results", results.results, given),
            path("compare", pages.compare, given),
            path("majors", major_pages.major_list, given),
            path("major", major_pages.major_page, given),
            path("colleges", college_pages.colleges, given),
            path("balance", pages.explanation, {**given, "view": "balance"}),
            path("model-card", pages.explanation, {**given, "view": "model_card"}),
            path("api/", api_for(served).urls),
            path("brand.css", brand.style_sheet),
            path("logo", brand.logo),
            *urls.urlpatterns,
        ]
        self.handler400 = status.bad_request
        self.handler404 = bad_links.not_found
        self.handler500 = status.server_error


class Refusal:
    """Whichever page a bad link leads to, it only says what is wrong."""

    def __init__(self, error: type[LinkError]) -> None:
        self.urlpatterns = [re_path("", bad_links.refuse, {"error": error})]
        self.handler500 = status.server_error
