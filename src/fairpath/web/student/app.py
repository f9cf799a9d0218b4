"""The student app as a WSGI application for one model. A process can hold several."""

from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponseBase

from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.return_link import (
    DamagedLinkError,
    LinkError,
    OtherQuestionsError,
    asking_orders,
)
from fairpath.web.student.about import about
from fairpath.web.student.served import Served
from fairpath.web.student.state import State, read_state
from fairpath.web.student.subjects import subjects_of
from fairpath.web.student.urls import Refusal, Routes

_REFUSALS: dict[type[LinkError], Refusal] = {
    error: Refusal(error) for error in (DamagedLinkError, OtherQuestionsError)
}


class StudentApp(WSGIHandler):
    def __init__(self, adviser: Adviser) -> None:
        super().__init__()
        self._orders = asking_orders(adviser)
        subjects = subjects_of(adviser.model)
        described = about(adviser.model, subjects.values())
        self._routes = Routes(Served(adviser, self._orders, described, subjects))

    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        routes: Routes | Refusal
        try:
            state, routes = read_state(request, self._orders), self._routes
        except LinkError as error:
            state, routes = State(self._orders[0]), _REFUSALS[type(error)]
        request.state, request.urlconf = state, routes  # type: ignore[attr-defined, assignment]
        response = super().get_response(request)
        if request.path_info == "/questions":
            # Under no-store, some browsers forget what was ticked when Back returns to a form.
            response["Cache-Control"] = "private, no-cache"
        return response
