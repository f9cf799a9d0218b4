"""The report of `fairpath study analyze`: a paper's results section, with both analyses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from fairpath.report.document import Chart, Document, Grid, Part, Section, figure, interval
from fairpath.study.analysis import charts as study_charts
from fairpath.study.analysis.findings import (
    accepts_first,
    answer,
    cautions,
    effect_cells,
    findings,
    in_blocks,
    not_estimated,
    p_cell,
    planned_outcome,
)
from fairpath.study.analysis.plan import Planned
from fairpath.study.analysis.questions import EVERYONE, Answers, Outcome
from fairpath.study.analysis.results import Analysis, BothWays
from fairpath.study.plan import ACCEPTANCE
from fairpath.tables.labels import counted

_BUILT_IN_MODELS = {
    "starter": "the arm whose majors fit people's interests, balanced so that genders see similar "
    "lists.",
    "starter-aware": "the arm whose majors fit people's interests, but favour those common in "
    "their gender.",
    "starter-unaware": "the arm whose majors follow interests alone, with no balancing.",
}
TERMS = {
    "Acceptance": "whether people would take a recommended major: yes scores 1, unsure 0.5, no 0.",
    "95% interval": "the range of true values that fit the data.",
    "p-value": "how often chance alone would give a difference this large. Written p.",
    "Holm": "a correction that raises each p-value to allow for the number of tests.",
    "Hedges' g": "the difference in standard deviations of people's means.",
    "HC2": "standard errors that hold when the arms' answers differ in spread.",
    "CR2": "standard errors that allow for one person giving several ratings.",
    "PGC": "perceived gender conformity: 1 if a person sees a major as dominated by their own "
    "gender, 0 if by the other, and 0.5 (neutral) if they are unsure or neither female nor male.",
    "Odds ratio": "above 1 when the first arm agrees more, and below 1 when it agrees less.",
    "Cronbach's alpha": "how well a scale's items agree with each other, up to 1.",
    "Fingerprint": "a short code that changes whenever what it identifies does.",
}
_ARMS_IN_A_FIGURE = 2  # more do not fit beside the majors' names in a paper's column
_CORRECTION = "Holm's correction covers every test in this table."


def arm_terms(models: Mapping[str, str]) -> dict[str, str]:
    """What each arm with a built-in model is, by the arm's name."""
    return {
        arm: _BUILT_IN_MODELS[model] for arm, model in models.items() if model in _BUILT_IN_MODELS
    }


def study_document(analysis: Analysis, source: str) -> Document:
    acceptance = list(_arms(analysis)) if analysis.ratings else []
    if accepts_first(analysis):
        primary = Section("Acceptance by arm", [*acceptance, *_exclusions(analysis)], brief=True)
        acceptance = []
    else:
        parts = [*primary_tests(analysis.outcomes), *_exclusions(analysis)]
        primary = Section("The planned outcome", parts, brief=True)
    sections = [
        Section("Other findings", list(findings(analysis)), brief=True),
        primary,
        Section("The plan", list(_plan(analysis.plan)) if analysis.plan else [], brief=True),
        Section("What was read", analysis.read, brief=True),
        Section("Versions of the study", analysis.versions, brief=True),
        Section("What is missing", [*not_estimated(analysis), *analysis.notes], brief=True),
        Section("Participants", list(_participants(analysis))),
        Section("Acceptance by arm", acceptance, brief=True),
        Section("What was recommended", list(_recommendations(analysis))),
        Section("Beliefs, conformity and other factors", list(_associations(analysis))),
        Section("Usability", list(_usability(analysis))),
        *outcome_sections(analysis.outcomes),
    ]
    people = counted(analysis.people, "person", "people")
    return Document(
        "Study results",
        answer(analysis),
        [section for section in sections if section.parts],
        analysis.synthetic,
        examined=f"{source}: {counted(analysis.ratings, 'rating')} from {people}",
        lead=_lead(analysis),
        cautions=list(cautions(analysis)),
        terms=arm_terms(analysis.arm_models) | TERMS,
    )


def _lead(analysis: Analysis) -> Chart | None:
    if analysis.primary.p is None:
        return None
    reading = "Lines are 95% intervals, without correction for the number of arms."
    if len(analysis.contrasts) == 1:
        reading = "Lines are 95% intervals."
    if outcome := planned_outcome(analysis):
        return Chart(
            f"The primary outcome, {outcome.name}",
            f"{outcome.title} {reading}",
            partial(study_charts.planned_outcome, outcome),
        )
    return Chart(
        "The difference in acceptance",
        f"Each arm, and its difference from {analysis.primary.reference}, adjusted for "
        f"{_strata(analysis)}. {reading}",
        partial(study_charts.effects, analysis.description.by_arm, analysis.contrasts),
    )


def _strata(analysis: Analysis) -> str:
    return "gender" if "open" in analysis.unanswered else "gender and openness"


def _answered(analysis: Analysis, questions: Iterable[str]) -> dict[str, dict[str, int]]:
    counts = analysis.description.counts
    return {name: counts[name] for name in questions if any(counts[name].values())}


def _plan(plan: Planned) -> Iterator[Part]:
    yield (
        f"This report follows the plan {plan.fingerprint}, whose primary outcome is "
        f"{plan.primary_outcome}, tested at {plan.alpha:g}."
    )
    if plan.hypothesis:
        yield f"Hypothesis: {plan.hypothesis}"
    if not plan.departures:
        yield "No departure from it was found."


def _participants(analysis: Analysis) -> Iterator[Part]:
    described = analysis.description
    arms = [entry.name for entry in described.by_arm]
    rows = [
        [stage, *(f"{people[arm]:,}" if arm in people else "–" for arm in ("", *arms))]
        for stage, people in described.flow.items()
    ]
    yield from in_blocks(Grid("Participant flow", ["Stage", "Everyone", *arms], rows))
    rows = [
        [
            c.name,
            *(figure(mean, ".2f") for mean in c.means.values()),
            figure(c.largest_difference, ".2f"),
        ]
        for c in described.balance
        if any(mean is not None for mean in c.means.values())
    ]
    if rows and len(arms) > 1:
        header = ["Among the randomised", *arms, "Largest difference (SDs)"]
        yield from in_blocks(Grid("Balance of the arms", header, rows))
    if counts := _answered(analysis, study_charts.DEMOGRAPHICS):
        yield Chart(
            "Figure 2. Demographics",
            "Everyone in the ratings table. Figures are numbered as in Wang et al. (2021).",
            partial(study_charts.demographics, counts),
        )


def _arms(analysis: Analysis) -> Iterator[Part]:
    described, published = analysis.description, analysis.as_published
    yield Grid(
        "Acceptance",
        ["Arm", "People", "Ratings", "Mean (95%)"],
        [
            [e.name, f"{e.people:,}", f"{e.ratings:,}", interval(e.mean)]
            for e in (*described.by_arm, described.not_randomised)
            if e.people
        ],
        "A yes scores 1, unsure 0.5 and no 0.",
    )
    if any(one.p is not None for one in (*analysis.contrasts, published)):
        rows = [
            [
                f"{c.arm} − {c.reference}",
                "sound",
                *effect_cells(c),
                p_cell(c.p_holm),
                figure(c.effect_size, ".2f"),
            ]
            for c in analysis.contrasts
        ]
        rows.insert(1, [rows[0][0], "as published", *effect_cells(published), "–", "–"])
        yield Grid(
            "Differences between arms",
            ["Comparison", "Analysis", "Estimate", "95% interval", "p", "Holm p", "Hedges' g"],
            rows,
            f"Sound: each randomised person's mean, adjusted for {_strata(analysis)}, "
            "with robust (HC2) errors. "
            "As published: a t-test on everyone's single ratings.",
            words=2,
        )


def _recommendations(analysis: Analysis) -> Iterator[Chart]:
    arms = list(analysis.description.exposure.items())
    for start in range(0, len(arms), _ARMS_IN_A_FIGURE):
        shown = arms[start : start + _ARMS_IN_A_FIGURE]
        yield Chart(
            "Figure 3. Recommendations by gender" + (", continued" if start else ""),
            "The majors shown most often in these arms.",
            partial(study_charts.recommendations, dict(shown)),
        )


def _exclusions(analysis: Analysis) -> Iterator[Grid]:
    estimated = [entry for entry in analysis.exclusions if entry.effect.p is not None]
    if not estimated:
        return
    outcome, primary = analysis.exclusions[0].outcome, analysis.primary
    name = "acceptance" if outcome == ACCEPTANCE else outcome
    yield Grid(
        "The effect of each exclusion",
        ["Who is counted", "People", f"Estimate for {name}", "95% interval", "p"],
        [
            [entry.who, f"{entry.people:+,}" if entry.people else "–", *effect_cells(entry.effect)]
            for entry in estimated
        ],
        f"Each row compares {name}, the primary outcome, in {primary.arm} against "
        f"{primary.reference}. An exclusion that leaves too little to compare has no row.",
    )


def _associations(analysis: Analysis) -> Iterator[Part]:
    yield from _side_by_side(
        "What goes with acceptance",
        analysis.associations,
        ("Coefficient", "Coefficient"),
        "Linear models of single ratings, controlling for age, gender and standing where known. "
        "The sound ones cluster errors by "
        "participant, corrected for few people (CR2), and test standing on people's means. "
        "They score a belief by its rank, from 0 to 1, "
        "so their belief coefficients are in other units. "
        "These are associations, not effects. PGC is measured after treatment, "
        "so the arms are never adjusted for it.",
    )
    if counts := _answered(analysis, study_charts.BELIEFS):
        yield Chart(
            "Figure 4. Self-reported beliefs",
            "The share of people who gave each answer.",
            partial(study_charts.beliefs, counts),
        )
    if any(level.people for level in analysis.description.by_pgc["everyone"]):
        yield Chart(
            "Figure 5. Acceptance and perceived gender conformity",
            "A major conforms when a person sees it as dominated by their own gender. "
            "Lines are clustered 95% intervals.",
            partial(study_charts.conformity, analysis.description),
        )


def _usability(analysis: Analysis) -> Iterator[Part]:
    note = (
        "As published: a t-test on the answers, 1 to 5. Sound: proportional odds, "
        f"adjusted for {_strata(analysis)}."
    )
    units = ("Difference", "Odds ratio")
    yield from _side_by_side("Usability by arm", analysis.usability, units, note)
    answers = analysis.description.usability
    if counts := {name: answers[name] for name in answers if name not in analysis.unanswered}:
        yield Chart(
            "Figure 6. Usability",
            "The share of each arm that gave each answer.",
            partial(study_charts.usability, counts),
        )


def _side_by_side(
    title: str, entries: Sequence[BothWays], units: tuple[str, str], note: str
) -> Iterator[Grid]:
    entries = [e for e in entries if e.as_published.p is not None or e.sound.p is not None]
    if not entries:
        return
    yield Grid(
        title,
        [
            "Test",
            f"{units[0]}, as published",
            "p, as published",
            f"{units[1]}, sound",
            "95% interval",
            "p",
            "Holm p",
        ],
        [
            [
                e.title,
                figure(e.as_published.estimate),
                p_cell(e.as_published.p),
                *effect_cells(e.sound),
                p_cell(e.sound.p_holm),
            ]
            for e in entries
        ],
        note,
    )


def primary_tests(outcomes: Sequence[Outcome]) -> Iterator[Grid]:
    return _tests(outcomes, "primary", "The primary outcome by arm", _CORRECTION)


def outcome_sections(outcomes: Sequence[Outcome]) -> Iterator[Section]:
    tables = [
        *_tests(
            outcomes,
            "secondary",
            "Other questions by arm",
            f"{_CORRECTION} Cliff's delta, from −1 to 1, is above 0 when the first arm agrees "
            "more.",
        ),
        *_tests(
            outcomes,
            "balance",
            "Balance on questions asked before assignment",
            "The arm cannot have caused these answers, so no difference here is an effect. "
            + _CORRECTION,
        ),
    ]
    if tables:
        yield Section("The study's own questions", tables, brief=True)
    if outcomes:
        grids = [
            block
            for number, entry in enumerate(outcomes, start=1)
            for block in in_blocks(_described(number, entry))
        ]
        yield Section("Answers to the study's own questions", grids)


def _tests(outcomes: Sequence[Outcome], role: str, title: str, note: str) -> Iterator[Grid]:
    rows = [
        [
            entry.name,
            f"{contrast.arm} − {contrast.reference}",
            f"{entry.test}: {entry.estimates}",
            *effect_cells(contrast),
            p_cell(contrast.p_holm),
        ]
        for entry in outcomes
        if entry.role == role
        for contrast in entry.contrasts
    ]
    if rows:
        header = ["Question", "Comparison", "Test", "Estimate", "95% interval", "p", "Holm p"]
        yield Grid(title, header, rows, note, words=3)


def _described(number: int, outcome: Outcome) -> Grid:
    everyone, groups = outcome.answers[EVERYONE], outcome.answers.values()
    rows = [["People who answered", *(f"{group.people:,}" for group in groups)]]
    if everyone.mean is not None:
        rows.append(["Mean", *(figure(group.mean, ".2f") for group in groups)])
        rows.append(["Standard deviation", *(figure(group.sd, ".2f") for group in groups)])
    rows += [[label, *(_count(group, label) for group in groups)] for label in everyone.counts]
    notes = [outcome.title, outcome.note]
    if outcome.kind == "scale":
        notes.append(f"Reliability (Cronbach's alpha): {figure(outcome.reliability, '.2f')}.")
    header = ["Answer", *(arm or "Everyone" for arm in outcome.answers)]
    return Grid(f"Question {number}. {outcome.name}", header, rows, " ".join(filter(None, notes)))


def _count(group: Answers, label: str) -> str:
    count = group.counts[label]
    return f"{count:,} ({count / group.people:.0%})" if group.people else "–"
