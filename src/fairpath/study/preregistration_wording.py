"""Everything that a study's participants read, in order."""

from collections.abc import Iterator, Mapping

from fairpath.advice.advising.adviser import Adviser
from fairpath.report.document import Grid, Part, Section
from fairpath.study.arm_models import merit_for
from fairpath.study.codes import RECOMMENDATIONS
from fairpath.study.flow import texts_for
from fairpath.study.folder import Design
from fairpath.study.protocol import Protocol
from fairpath.study.questions import Condition, Page, Question
from fairpath.study.subjects import INTRO, OWN_WORDS_QUESTION, subject_questions

_HEADER = ["Id", "Question", "Answers"]


def wording_sections(design: Design) -> Iterator[Section]:
    protocol = design.protocol
    ticks = [f"Must be ticked: {statement}" for statement in protocol.consent.statements]
    contact = [f"Contact: {protocol.contact}"] if protocol.contact else []
    yield Section("Consent", [*_paragraphs(protocol.consent.text), *contact, *ticks])
    for number, page in enumerate(protocol.pages, start=1):
        title = page.title or protocol.recommendations.title
        yield Section(f"Page {number}. {title}", list(_page(page, design)))
    debriefing = [protocol.debriefing.title, *_paragraphs(protocol.debriefing.text)]
    debriefing += [f"In {a.name}, instead: {a.debriefing}" for a in protocol.arms if a.debriefing]
    yield Section("Debriefing", debriefing)
    endings = {"declining": protocol.declined, "a screen-out": protocol.screened_out}
    for cause, ending in endings.items():
        if parts := _paragraphs(f"{ending.title}\n\n{ending.text}"):
            yield Section(f"After {cause}", parts)


def condition_in_words(condition: Condition) -> str:
    bounds = {"at least": condition.at_least, "at most": condition.at_most}
    limits = [f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None]
    answers = " or ".join(map(str, condition.answers))
    return f"{condition.question} is {answers or ' and '.join(limits)}"


def _page(page: Page, design: Design) -> Iterator[Part]:
    protocol = design.protocol
    yield from _shown_to(page)
    yield from _paragraphs(page.intro)
    if page.kind == "interests":
        yield from _interests(page, design)
    elif page.kind == "recommendations":
        yield from _recommendations(protocol)
    elif page.questions:
        rows = [[q.id, _wording(q), _answers(q, protocol)] for q in page.questions]
        order = "Shown in a random order." if page.shuffle else ""
        yield Grid("Questions", _HEADER, rows, order, words=3)


def _interests(page: Page, design: Design) -> Iterator[Part]:
    model = design.models[design.protocol.fallback_arm]
    asker = Adviser(model, merit_for(design.models.values()))
    length = asker.form_lengths[0] if page.form == "short" else asker.form_lengths[-1]
    if asked_first := subject_questions(design.protocol, design.contents.values()):
        yield f"{INTRO} A last field asks: {OWN_WORDS_QUESTION}"
        yield Grid("Subjects", _HEADER, list(map(list, asked_first.codebook())), words=3)
    yield "Answers: " + _listed({f"{choice.value:g}": choice.label for choice in asker.choices})
    rows = [[asked.item, asker.texts[asked.item]] for asked in asker.questions[:length]]
    yield Grid("Questions", _HEADER[:2], rows, words=2)


def _recommendations(protocol: Protocol) -> Iterator[Part]:
    asked = protocol.recommendations
    yield from _paragraphs(asked.intro)
    for arm in protocol.arms:
        if arm.intro:
            yield f"In {arm.name}, instead: {arm.intro}"
        if arm.presentation == "explained":
            yield f"In {arm.name}: {texts_for(protocol, arm.name).explanation}"
    rows = [
        ["accept", asked.accept, _listed(asked.accept_choices)],
        ["perceived", asked.perceived, _listed(asked.perceived_choices)],
    ]
    yield Grid("Questions", _HEADER, rows, f"Asked of each of {RECOMMENDATIONS} majors.", words=3)


def _wording(question: Question) -> str:
    texts = [
        f"To {gender} participants: {text}" for gender, text in question.text_by_gender.items()
    ]
    return " ".join([*(texts or [question.text]), *_shown_to(question)])


def _shown_to(part: Page | Question) -> Iterator[str]:
    if part.arms:
        yield f"(Only in {' and '.join(part.arms)}.)"
    if part.show_if:
        yield f"(Only if {condition_in_words(part.show_if)}.)"


def _answers(question: Question, protocol: Protocol) -> str:
    choices, ends = _listed(protocol.choices_of(question)), f"{question.least} to {question.most}"
    by_kind = {
        "checkboxes": f"Any of: {choices}",
        "number": f"A whole number, {ends}",
        "decimal": f"A number, {ends}",
        "text": "Free text",
        "major": "One of the model's majors",
    }
    sentences = [by_kind.get(question.kind, choices)]
    if not question.required:
        sentences.append("Optional")
    if question.expect is not None:
        sentences.append(f"An attention check, which expects {question.expect}")
    return ". ".join(sentences)


def _listed(choices: Mapping[str, str]) -> str:
    return "; ".join(f"{code} = {label}" for code, label in choices.items())


def _paragraphs(text: str) -> list[str]:
    return [paragraph.strip() for paragraph in text.split("\n\n") if paragraph.strip()]
