from django.urls import path

from fairpath.web import status
from fairpath.web.survey import console, endings, entrance, pages, withdrawal
from fairpath.web.survey.versions import current

current()  # loads the models now, not on someone's first request
withdrawal.keep_scrubbing()  # in case the server stopped while an erasure was waiting

urlpatterns = [
    path("", entrance.consent),
    path("consent", entrance.reread),
    path("continue", entrance.resume),
    path("declined", entrance.declined),
    path("step-<int:number>", pages.step),
    path("done", endings.done),
    path("complete", endings.complete),
    path("leave", entrance.leave),
    path("withdraw", endings.withdraw),
    path("health", status.health),
    *console.urlpatterns,
]
handler400, handler404, handler500 = status.bad_request, status.not_found, status.server_error
