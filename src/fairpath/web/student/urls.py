from django.http import JsonResponse
from django.urls import path

from fairpath.web import errors
from fairpath.web.student import pages
from fairpath.web.student.api import api, health
from fairpath.web.student.questions import questions

urlpatterns = [
    path("", pages.welcome),
    path("questions", questions),
    path("results", pages.results, {"view": "results"}),
    path("compare", pages.results, {"view": "compare"}),
    path("balance", pages.explanation, {"view": "balance"}),
    path("model-card", pages.explanation, {"view": "model_card"}),
    path("health", lambda request: JsonResponse(health(request))),
    path("api/", api.urls),
]
handler400, handler404, handler500 = errors.bad_request, errors.not_found, errors.server_error
