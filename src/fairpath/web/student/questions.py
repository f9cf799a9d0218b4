"""The question pages."""

from itertools import pairwise

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from fairpath.web.asking import as_initial, field_name, form_of, interest_fields, posted_to, prompt
from fairpath.web.links import go_to
from fairpath.web.student.answer_code import decode, encode
from fairpath.web.student.serving import adviser

_PER_PAGE = 6
# Each page's first and last question, and the end of the form that it is part of.
_PAGES = [
    (first, min(first + _PER_PAGE, end), end)
    for start, end in pairwise([0, *adviser.form_lengths])
    for first in range(start, end, _PER_PAGE)
]


def first_open_page(answers: dict[str, float]) -> int | None:
    """The first page on which nothing is answered yet."""
    for number, (first, last, _) in enumerate(_PAGES, start=1):
        if not any(question.item in answers for question in adviser.questions[first:last]):
            return number
    return None


@require_http_methods(["GET", "HEAD", "POST"])
def questions(request: HttpRequest) -> HttpResponse:
    number = {str(page): page for page in range(1, len(_PAGES) + 1)}.get(request.GET.get("page", "1"))
    if number is None:
        raise Http404
    answers = decode(adviser, request.GET.get("a", ""))
    first, last, form_end = _PAGES[number - 1]
    asked = adviser.questions[first:last]
    form = form_of(interest_fields(adviser, asked, required=False), posted_to(request), as_initial(answers))
    left_blank = 0
    if form.is_valid():
        given = {q.item: answer for q in asked if (answer := form.cleaned_data[field_name(q.item)]) is not None}
        code, step = encode(adviser, answers | given), request.POST.get("step")
        left_blank = len(asked) - len(given)
        if step == "back":
            return go_to(f"questions?page={max(number - 1, 1)}&a={code}")
        if not left_blank or "skip" in request.POST:
            done = step == "results" or number == len(_PAGES) or (last == form_end and step != "more")
            return go_to(f"results?a={code}" if done else f"questions?page={number + 1}&a={code}")
    context = {
        "form": form,
        "prompt": prompt(adviser),
        "page": number,
        "first": first + 1,
        "done": first,
        "last": last,
        "total": form_end,
        "left_blank": left_blank,
        "ends_form": last == form_end,
        "has_more": number < len(_PAGES),
        "has_results": len(answers) >= adviser.form_lengths[0] - _PER_PAGE // 2,
    }
    return render(request, "student/questions.html", context)
