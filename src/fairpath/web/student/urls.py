from django.urls import path

from fairpath.web import status
from fairpath.web.student import pages
from fairpath.web.student.api import api
from fairpath.web.student.questions import questions

urlpatterns = [
    path("", pages.welcome),
    path("questions", questions),
    path("results", pages.results, {"view": "results"}),
    path("compare", pages.results, {"view": "compare"}),
    path("balance", pages.explanation, {"view": "balance"}),
    path("model-card", pages.explanation, {"view": "model_card"}),
    path("health", status.health),
    path("api/", api.urls),
]
handler400, handler404, handler500 = status.bad_request, status.not_found, status.server_error
