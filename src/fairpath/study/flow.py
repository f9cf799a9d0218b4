"""One person's way through a study: which pages, which questions, and which texts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any

from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.adviser import Question as Interest
from fairpath.study.protocol import Protocol, fingerprint
from fairpath.study.questions import Page, Question


@dataclass(frozen=True, eq=False)
class Step:
    """One screen. The interests can take several."""

    name: str
    page: Page
    interests: Sequence[Interest] = ()
    asks_subjects: bool = False


@dataclass(frozen=True)
class Person:
    id: str
    answers: Mapping[str, Any]
    arm: str = ""  # empty until the recommendations


@dataclass(frozen=True)
class Asked:
    question: Question
    text: str  # as worded for this person


@dataclass(frozen=True)
class Correction:
    answers: dict[str, Any]  # without the stale ones
    resume_at: int  # the first step with something new for this person; else len(steps)


@dataclass(frozen=True)
class ArmTexts:
    intro: str  # above the recommendations
    explanation: str  # empty unless the arm's presentation is "explained"
    debriefing: str


def steps_of(protocol: Protocol, asker: Adviser, with_subjects: bool) -> list[Step]:
    steps: list[Step] = []

    def add(page: Page, interests: Sequence[Interest] = (), asks_subjects: bool = False) -> None:
        title = page.title or protocol.recommendations.title
        steps.append(Step(f"{len(steps) + 1}. {title}", page, interests, asks_subjects))

    for page in protocol.pages:
        if page.kind != "interests":
            add(page)
            continue
        if with_subjects:
            add(page, asks_subjects=True)
        length = asker.form_lengths[0] if page.form == "short" else asker.form_lengths[-1]
        for screen in batched(asker.questions[:length], page.per_page, strict=False):
            add(page, screen)
    return steps


def asked(page: Page, person: Person) -> list[Asked]:
    """The page's questions for this person, in an order that is the same on every visit."""
    if not _applies(page, person):
        return []
    questions = [question for question in page.questions if _applies(question, person)]
    if page.shuffle:
        questions.sort(key=lambda question: fingerprint(f"{person.id} {question.id}"))
    gender = person.answers.get("gender")
    return [Asked(question, text) for question in questions if (text := question.text_for(gender))]


def is_shown(page: Page, person: Person) -> bool:
    return bool(asked(page, person)) if page.questions else _applies(page, person)


def _applies(part: Page | Question, person: Person) -> bool:
    in_arm = not part.arms or person.arm in part.arms
    return in_arm and (part.show_if is None or part.show_if.holds(person.answers))


def next_step(steps: Sequence[Step], person: Person, after: int) -> int:
    """The next step that this person gets, or len(steps) at the end."""
    later = range(after + 1, len(steps))
    return next((index for index in later if is_shown(steps[index].page, person)), len(steps))


def previous_step(steps: Sequence[Step], person: Person, before: int) -> int | None:
    earlier = reversed(range(before))
    return next((index for index in earlier if is_shown(steps[index].page, person)), None)


def order_shown(steps: Sequence[Step], person: Person) -> dict[str, list[str]]:
    """The ids on each shuffled page that this person has answered, by the step's name."""
    orders = {
        step.name: [entry.question.id for entry in asked(step.page, person)]
        for step in steps
        if step.page.shuffle
    }
    return {name: ids for name, ids in orders.items() if person.answers.keys() & ids}


def corrected(steps: Sequence[Step], before: Person, answers: Mapping[str, Any]) -> Correction:
    """What follows when someone's answers change from those `before` to `answers`.

    An answer is stale once its question is hidden or worded otherwise. Conditions look only at
    earlier pages, so one pass also drops whatever depended on a stale answer.
    """
    kept, resume_at = dict(answers), len(steps)
    for index, step in enumerate(steps):
        after = replace(before, answers=kept)
        old, new = _wordings(step.page, before), _wordings(step.page, after)
        for name, text in old.items():
            if new.get(name) != text:
                kept.pop(name, None)
        appeared = is_shown(step.page, after) and not is_shown(step.page, before)
        if appeared or new.items() - old.items():
            resume_at = min(resume_at, index)
    return Correction(kept, resume_at)


def _wordings(page: Page, person: Person) -> dict[str, str]:
    return {entry.question.id: entry.text for entry in asked(page, person)}


def is_screened_out(protocol: Protocol, answers: Mapping[str, Any]) -> bool:
    """An age under the least ends the study, since an error message would invite a lie."""
    age = answers.get("age")
    too_young = age is not None and any(q.id == "age" and age < q.least for q in protocol.questions)
    return too_young or any(condition.holds(answers) for condition in protocol.screen_outs)


def texts_for(protocol: Protocol, arm_name: str) -> ArmTexts:
    """Someone without an arm gets the study's own texts."""
    page = next(page for page in protocol.pages if page.kind == "recommendations")
    intro, debriefing = page.intro or protocol.recommendations.intro, protocol.debriefing.text
    arm = next((arm for arm in protocol.arms if arm.name == arm_name), None)
    if arm is None:
        return ArmTexts(intro, "", debriefing)
    explanation = arm.explanation or protocol.recommendations.explanation
    return ArmTexts(
        arm.intro or intro,
        explanation if arm.presentation == "explained" else "",
        arm.debriefing or debriefing,
    )
