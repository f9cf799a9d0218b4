"""The report of `fairpath evaluate`."""

from collections.abc import Iterator
from functools import partial

from fairpath.advice.evaluation.comparison import POPULAR, Evaluation
from fairpath.advice.evaluation.starter import IN_THE_APP
from fairpath.advice.evaluation.verdict import findings
from fairpath.advice.options import STARTER
from fairpath.auditing.lists.charts import hits_and_gaps
from fairpath.auditing.lists.findings import (
    SHARE,
    TERMS,
    Likeness,
    hidden_majors,
    hiding_findings,
    likeness,
)
from fairpath.auditing.lists.report import list_sections
from fairpath.core.gaps import SHOWN
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.intervals import Estimate
from fairpath.report.document import Chart, Document, Grid, Part, Section, first_few, points
from fairpath.report.findings import caution, document_of
from fairpath.tables.labels import counted

_UNAWARE = "Fit alone is the method unaware: the same model, with no balancing."
_MEANINGS = {
    "fair": f"ranks by interests, then lifts good fits so that groups see a similar top {SHOWN}.",
    "parity": "ranks by interests, then evens out each major's exposure, first places included.",
    "projection": "ranks by interests, with what they say about the group removed.",
    "unaware": "ranks by interests alone, with no balancing.",
    "aware": "has a model for each group, to show what steering by group looks like.",
    "popular": "shows everyone the commonest majors: the least that a model has to beat.",
    "paper": "is the paper's neural model, with the group's direction removed.",
    "paper-aware": "is the paper's neural model, fitted for each group.",
    STARTER: f"is the model that ships, balancing a list of {SHOWN}, as a study shows it.",
    IN_THE_APP: "is the same with the app's list: the three best fits, then two that balance it.",
}
_LABELS = {
    STARTER: "as in a study",
    IN_THE_APP: "as in the app",
    "fair": "balanced top 3",
    "parity": "equal exposure",
    "projection": "group removed",
    "unaware": "interests alone",
    "aware": "uses the group",
    "popular": "one list for all",
    "paper": "neural",
    "paper-aware": "neural, by group",
}


def evaluation_document(evaluation: Evaluation, source: str) -> Document:
    judged, settings = evaluation.judged, evaluation.settings
    fitted = (
        "Each person was tested by a model that never saw them. "
        f"Popularity {settings.popularity:g}, seed {settings.seed}."
    )
    notes = [note for note in evaluation.notes if note not in evaluation.cautions]
    chart = _methods_chart(evaluation)
    return document_of(
        f"Should you use the “{judged}” model?",
        [*map(caution, _cautions(evaluation)), *findings(evaluation, chart)],
        [
            Section("The methods", [*_methods(evaluation), *filter(None, [chart])], brief=True),
            *list_sections(evaluation.methods, _UNAWARE),
            *_hidden_by_others(evaluation),
            Section("Notes on the data", [fitted, *notes], brief=True),
        ],
        synthetic=evaluation.synthetic,
        examined=(
            f"{source} · {evaluation.tested:,} of {evaluation.people:,} people tested "
            f"({evaluation.split})"
        ),
        terms={f"“{name}”": f"it {_MEANINGS[name]}" for name in (judged, POPULAR)} | TERMS,
    )


def _hidden_by_others(evaluation: Evaluation) -> list[Section]:
    """Apart from the judged method's findings, so that nobody takes these for its faults."""
    named = [
        finding.text
        for name, measures in evaluation.methods.items()
        if name != evaluation.judged
        for finding in hiding_findings(name, measures)
    ]
    return [Section("Majors that the other methods hide", named, brief=True)] if named else []


def _methods_chart(evaluation: Evaluation) -> Chart | None:
    measures = evaluation.methods[evaluation.judged]
    if not measures.gap and measures.accuracy[SHOWN].hit_rate.value is None:
        return None
    labels = {name: f"{name}\n{_LABELS[name]}" for name in evaluation.methods}
    key = "Grey marks are for comparison. Lines are 95% intervals."
    return Chart(
        "Each method, on people it never saw",
        f"{key} A gap near its black mark is what chance gives." if measures.gap else key,
        partial(
            hits_and_gaps,
            {labels[name]: found for name, found in evaluation.methods.items()},
            labels[evaluation.judged],
        ),
    )


def _cautions(evaluation: Evaluation) -> Iterator[str]:
    measures = evaluation.methods[evaluation.judged]
    yield from evaluation.cautions
    small = any(0 < group.n < LARGE_GROUP for table in measures.tables for group in table.groups)
    shown = measures.gap.get(SHOWN)
    unsure = shown and likeness(shown) is Likeness.UNSURE
    if (small or unsure) and evaluation.tested < evaluation.people and evaluation.judged != STARTER:
        yield "Only some people were tested. To test everyone in turn, use --folds 5."
    differing = [
        f"{gap.value:{SHARE}} at {cut} (chance: {gap.chance:{SHARE}})"
        for cut, gap in measures.gap.items()
        if likeness(gap) is Likeness.DIFFERENT
    ]
    if differing and shown and likeness(shown) is not Likeness.DIFFERENT:
        yield (
            f"Show the top {SHOWN} together. Lists of other lengths differ by group, with a gap of "
            f"{first_few(differing)}."
        )


def _methods(evaluation: Evaluation) -> Iterator[Part]:
    judged = evaluation.judged
    yield from hiding_findings(judged, evaluation.methods[judged])
    rows = []
    for name, measures in evaluation.methods.items():
        role = "Judged here." if name == judged else "For comparison."
        hidden = hidden_majors(measures)
        hides = f" It hides {counted(len(hidden), 'major')}." if hidden else ""
        rows.append([name, f"{role} It {_MEANINGS[name]}{hides}"])
    note = f"The faults of a method that is here for comparison are not those of {judged}."
    yield Grid("The methods", ["Method", "What it does"], rows, note, words=2)
    if judged != POPULAR and isinstance(evaluation.gain_over_popular, Estimate):
        yield (
            f"On the same people, the hit rate at {SHOWN} of {judged} minus that of {POPULAR} is "
            f"{points(evaluation.gain_over_popular, '+.1f')}."
        )
