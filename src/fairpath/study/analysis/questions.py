"""The researcher's own questions and scales: as numbers, compared, and corrected together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import polars as pl

from fairpath.core.arrays import Floats
from fairpath.study.analysis.plan import VERSION
from fairpath.study.analysis.statistics import (
    CATEGORIES,
    MEANS,
    RANKS,
    SHARES,
    Contrast,
    Method,
    holm,
    reliability,
)
from fairpath.study.codes import ABOUT_PERSON
from fairpath.study.plan import ItemScale
from fairpath.study.protocol import Protocol
from fairpath.study.questions import (
    Agreement,
    Checkboxes,
    Choice,
    Decimal,
    FreeText,
    Major,
    Number,
    Numeric,
    Question,
)
from fairpath.tables.table import Table

EVERYONE = ""
_METHODS: dict[type[Question], Method | None] = {
    Choice: CATEGORIES,
    Checkboxes: SHARES,
    Agreement: RANKS,
    Number: MEANS,
    Decimal: MEANS,
    FreeText: None,
    Major: None,
}


@dataclass(frozen=True, eq=False)
class Variable:
    """What a question, one of its checkboxes or a scale measured: a number for each person."""

    name: str
    title: str
    kind: str
    values: Floats  # NaN without an answer
    method: Method | None  # None for what is counted and not tested
    labels: Mapping[int, str] = field(default_factory=dict)  # by value
    has_mean: bool = False
    before_assignment: bool = False
    reliability: float | None = None
    note: str = ""


@dataclass(frozen=True)
class Answers:
    """One group's answers to a question.

    Attributes:
        people: How many answered.
        mean: Their mean, for numbers, agreement and scales.
        sd: Their standard deviation, likewise.
        counts: People by answer, for choices, checkboxes and agreement.
    """

    people: int
    mean: float | None
    sd: float | None
    counts: dict[str, int]


@dataclass(frozen=True)
class Outcome:
    """A question of the researcher's own, one of its checkboxes, or a scale.

    Attributes:
        name: Its id in the study's file; for a checkbox, then a dot and its code.
        title: Its wording.
        kind: The question's kind, or "scale".
        role: "primary", "secondary", "balance" (asked before assignment) or "described".
        answers: Randomised people's answers by arm, with "" for everyone, randomised or not.
        test: The name of the test, if it has one.
        estimates: What the contrasts' estimates are.
        contrasts: Each arm against the reference. `p_holm` is corrected within the role.
        reliability: Cronbach's alpha, for a scale.
        note: What a reader should know about it.
    """

    name: str
    title: str
    kind: str
    role: str
    answers: dict[str, Answers]
    test: str | None
    estimates: str | None
    contrasts: tuple[Contrast, ...]
    reliability: float | None
    note: str


def outcomes(
    variables: Sequence[Variable],
    assigned: pl.Series,
    arms: Sequence[str],
    primary: str | None = None,
) -> tuple[Outcome, ...]:
    """`assigned` is each person's arm, or null if not randomised.

    The first arm is the reference.
    """
    members = {arm: assigned.eq_missing(arm).to_numpy() for arm in arms}
    found = []
    for variable in variables:
        answered = ~np.isnan(variable.values)
        groups = {arm: variable.values[answered & member] for arm, member in members.items()}
        method = variable.method
        found.append(
            Outcome(
                name=variable.name,
                title=variable.title,
                kind=variable.kind,
                role=role_of(variable, primary),
                answers={
                    arm: _answers(variable, values)
                    for arm, values in ({EVERYONE: variable.values[answered]} | groups).items()
                },
                test=method.name if method else None,
                estimates=method.estimates if method else None,
                contrasts=_contrasts(method, groups) if method else (),
                reliability=variable.reliability,
                note=variable.note,
            )
        )
    return _corrected(found)


def role_of(variable: Variable, primary: str | None) -> str:
    if variable.method is None:
        return "described"
    if variable.before_assignment:
        return "balance"
    question, _, _checkbox = variable.name.partition(".")
    return "primary" if question == primary else "secondary"


def _answers(variable: Variable, values: Floats) -> Answers:
    return Answers(
        people=len(values),
        mean=float(values.mean()) if variable.has_mean and len(values) else None,
        sd=float(values.std(ddof=1)) if variable.has_mean and len(values) > 1 else None,
        counts={label: int((values == value).sum()) for value, label in variable.labels.items()},
    )


def _contrasts(method: Method, groups: Mapping[str, Floats]) -> tuple[Contrast, ...]:
    arms = list(groups)
    return tuple(
        Contrast(**asdict(method.compare(groups[arm], groups[arms[0]])), arm=arm, reference=arms[0])
        for arm in arms[1:]
    )


def _corrected(found: Sequence[Outcome]) -> tuple[Outcome, ...]:
    """Holm's method, over every comparison of the outcomes that share a role."""
    families = {
        role: iter(holm([c for entry in found if entry.role == role for c in entry.contrasts]))
        for role in {entry.role for entry in found}
    }
    return tuple(
        replace(entry, contrasts=tuple(next(families[entry.role]) for _ in entry.contrasts))
        for entry in found
    )


def method_for(question: Question) -> Method | None:
    is_two_way = isinstance(question, Choice) and len(question.choices) == 2
    return SHARES if is_two_way else _METHODS[type(question)]


def variables(
    participants: Table,
    protocols: Mapping[str, Protocol],
    scales: Sequence[ItemScale],
    primary: str,
) -> list[Variable]:
    """The scales, then the questions as last worded. The paper's own are analysed elsewhere."""
    latest = {q.id: (q, protocol) for protocol in protocols.values() for q in protocol.questions}
    asked = {
        name: list(_measured(question, protocol, _columns_of(question, participants, protocols)))
        for name, (question, protocol) in latest.items()
        if participants.has(name)
    }
    found = []
    for scale in scales:
        if set(scale.items) <= set(asked):
            question, protocol = latest[scale.items[0]]
            items = [asked[item][0] for item in scale.items]
            found.append(_scale(scale, items, sum(protocol.range_of(question))))
    for name, measured in asked.items():
        if name != primary and latest[name][0].expect is not None:
            found += [replace(one, method=None, note="An attention check.") for one in measured]
        elif name == primary or name not in ABOUT_PERSON:
            found += measured
    return found


def _columns_of(
    question: Question, participants: Table, protocols: Mapping[str, Protocol]
) -> Table:
    """Its columns, blank for those whose version asked the question as another kind."""
    other_kinds = [
        version
        for version, protocol in protocols.items()
        if any(q.id == question.id and q.kind != question.kind for q in protocol.questions)
    ]
    unlike = participants.text(VERSION).is_in(other_kinds).fill_null(False)
    answers = pl.DataFrame(
        {name: participants.text(name).set(unlike, None) for name in question.columns}
    )
    return Table(participants.name, answers, participants.source_rows)


def _measured(question: Question, protocol: Protocol, answers: Table) -> Iterator[Variable]:
    typed, choices = answers.text(question.id), protocol.choices_of(question)
    at = next(at for at, page in enumerate(protocol.pages) if question in page.questions)
    page = protocol.pages[at]
    before = all(earlier.kind != "recommendations" for earlier in protocol.pages[:at])
    notes = [
        f"Asked only after some answers to {part.show_if.question}, so the arms' people may differ."
        for part in (page, question)
        if part.show_if
    ]
    counted = Variable(
        name=question.id,
        title=question.text or " / ".join(question.text_by_gender.values()),
        kind=question.kind,
        values=np.where(typed.is_null().to_numpy(), np.nan, 0),
        method=method_for(question),
        before_assignment=before,
        note=" ".join(notes),
    )
    askable = {arm.name for arm in protocol.arms}
    if len(askable.intersection(page.arms or askable, question.arms or askable)) < 2:
        counted = replace(counted, method=None, note="Asked in one arm only.")
    match question:
        case Numeric():
            labels = {int(code): f"{code}. {label}" for code, label in choices.items()}
            values = _floats(answers.numbers(question.id))
            yield replace(counted, values=values, labels=labels, has_mean=True)
        case Checkboxes():
            for code, column in question.boxes.items():
                values = _floats(answers.numbers(column))
                yield replace(counted, name=column, values=values, labels={1: choices[code]})
        case FreeText():
            yield counted
        case Choice() | Major():
            yield _coded(counted, typed, choices)
        case _:
            raise TypeError(f"No analysis for the kind {question.kind}")


def _coded(counted: Variable, typed: pl.Series, choices: Mapping[str, str]) -> Variable:
    """Codes count down to 0, so that the share of a two-way choice is that of its first answer."""
    unlisted = sorted(set(typed.drop_nulls()) - set(choices))
    labels = {**choices, **{code: code for code in unlisted}}
    numbers = {code: len(labels) - 1 - at for at, code in enumerate(labels)}
    shared = len(set(labels.values())) < len(labels)
    method, note = counted.method, counted.note
    if method is SHARES and unlisted:
        method = CATEGORIES
    elif method is SHARES:
        note = f"{note} The share compared is that of “{next(iter(labels.values()))}”.".strip()
    return replace(
        counted,
        values=np.array([numbers.get(code, np.nan) for code in typed], float),
        labels={numbers[c]: f"{c}. {label}" if shared else label for c, label in labels.items()},
        method=method,
        note=note,
    )


def _scale(scale: ItemScale, items: Sequence[Variable], sum_of_ends: float) -> Variable:
    """The mean of the items, for people who answered them all."""
    scored = np.column_stack(
        [
            sum_of_ends - item.values if item.name in scale.reversed else item.values
            for item in items
        ]
    )
    means = scored.mean(axis=1)
    return Variable(
        name=scale.name,
        title=scale_in_words(scale),
        kind="scale",
        values=means,
        method=MEANS if all(item.method for item in items) else None,
        has_mean=True,
        before_assignment=all(item.before_assignment for item in items),
        reliability=reliability(scored[~np.isnan(means)]),
    )


def scale_in_words(scale: ItemScale) -> str:
    items = [f"{item} (reversed)" if item in scale.reversed else item for item in scale.items]
    return f"The mean of {', '.join(items)}, for people who answered them all."


def _floats(values: pl.Series) -> Floats:
    return values.cast(pl.Float64).to_numpy()
