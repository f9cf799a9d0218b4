"""A study's answer, cautions and other findings in plain words."""

from collections.abc import Iterator
from dataclasses import replace

from fairpath.report.document import Finding, Grid, figure, p_value
from fairpath.study.analysis.acceptance import TERMS
from fairpath.study.analysis.questions import EVERYONE, Outcome
from fairpath.study.analysis.results import Analysis
from fairpath.study.analysis.statistics import LEVEL, TOO_FEW, Contrast, Effect
from fairpath.study.plan import ACCEPTANCE
from fairpath.tables.labels import counted, some

_SMALLEST_P = 0.001
_MOST_COLUMNS = 5  # of figures


def answer(analysis: Analysis) -> str:
    """The primary result, then how the other arms fared."""
    level, planned = _level(analysis), planned_outcome(analysis)
    if planned:
        contrasts = planned.contrasts
        text = f"{_outcome(planned, contrasts[0], level)} That is the planned primary outcome."
    elif accepts_first(analysis):
        contrasts = analysis.contrasts
        text = _contrast(analysis.primary, level, corrected=len(contrasts) > 1)
    else:
        return f"There is no primary result: {analysis.primary.reason}."
    if others := [one for one in contrasts[1:] if one.p is not None]:
        clear = sum(_is_clear(one, level) for one in others)
        text += (
            f" Of {counted(len(others), 'other arm')} compared with {others[0].reference}, "
            f"{clear or 'none'} clearly differed."
        )
    return text


def cautions(analysis: Analysis) -> Iterator[str]:
    level, primary = _level(analysis), analysis.primary
    if analysis.synthetic:
        yield "The results restate the simulation's assumptions, and replicate nothing."
    if analysis.plan:
        yield from (f"Departure from the plan: {one}" for one in analysis.plan.departures)
    elif primary.p is not None:
        yield "No plan came with these data, so nothing shows that this test was chosen in advance."
    for entry in analysis.exclusions:
        p = entry.effect.p
        if p is not None and primary.p is not None and (p < level) != (primary.p < level):
            yield (
                f"The result depends on who is counted. {entry.who}: "
                f"{figure(entry.effect.estimate)} (uncorrected {p_value(p)})."
            )
    unbalanced = [
        entry.name
        for entry in analysis.outcomes
        if entry.role == "balance" and any(_is_clear(one, level) for one in entry.contrasts)
    ]
    if unbalanced:
        yield (
            f"The arms already differed before assignment on {some(unbalanced)}. "
            "That is no effect, but may bear on the comparisons."
        )


def findings(analysis: Analysis) -> Iterator[Finding]:
    """What the answer leaves unsaid. An arm without a clear difference is left to the tables."""
    level = _level(analysis)
    if planned := planned_outcome(analysis):
        for contrast in planned.contrasts[1:]:
            if _is_clear(contrast, level):
                yield Finding(f"The planned primary outcome. {_outcome(planned, contrast, level)}")
    yield from _acceptance(analysis, level)
    yield from _own_questions(analysis, level)
    yield from _the_rest(analysis, level)


def accepts_first(analysis: Analysis) -> bool:
    return analysis.plan is None or analysis.plan.primary_outcome == ACCEPTANCE


def planned_outcome(analysis: Analysis) -> Outcome | None:
    """The primary outcome, if it is one of the study's own questions or scales."""
    return next((entry for entry in analysis.outcomes if entry.role == "primary"), None)


def _level(analysis: Analysis) -> float:
    return analysis.plan.alpha if analysis.plan else LEVEL


def _acceptance(analysis: Analysis, level: float) -> Iterator[Finding]:
    is_primary = accepts_first(analysis)
    told = [one for one in analysis.contrasts[1:] if _is_clear(one, level)]
    if not is_primary:
        told = [*analysis.contrasts[:1], *told]
    for contrast in told:
        text = _contrast(contrast, level, corrected=len(analysis.contrasts) > 1)
        yield Finding(text if is_primary else f"A secondary outcome. {text}")


def _own_questions(analysis: Analysis, level: float) -> Iterator[Finding]:
    tested = [
        (entry, contrast)
        for entry in analysis.outcomes
        for contrast in entry.contrasts
        if entry.role == "secondary" and contrast.p is not None
    ]
    clear = [(entry, contrast) for entry, contrast in tested if _is_clear(contrast, level)]
    if tested:
        yield Finding(
            f"Of {counted(len(tested), 'comparison')} on the study's own questions, "
            f"{len(clear) or 'none'} stood up to Holm's correction."
        )
    for entry, contrast in clear:
        yield Finding(_outcome(entry, contrast, level))


def _is_clear(effect: Effect, level: float) -> bool:
    return effect.p_holm is not None and effect.p_holm < level


def _outcome(outcome: Outcome, contrast: Contrast, level: float) -> str:
    subject = f"on “{outcome.name}” in {contrast.arm} against {contrast.reference}"
    if contrast.p_holm is None:
        return f"The difference {subject} could not be estimated: {contrast.reason}."
    verdict = "a" if _is_clear(contrast, level) else "no clear"
    figures = f"corrected p-value {p_cell(contrast.p_holm)}"
    if contrast.low is not None:
        figures = f"95% interval {interval_cell(contrast)}, {figures}"
    if _is_clear(contrast, level) and outcome.answers[EVERYONE].mean is not None:
        direction = "higher" if (contrast.estimate or 0) > 0 else "lower"
        subject += f", with {direction} answers in {contrast.arm}"
    return (
        f"There is {verdict} difference {subject}: "
        f"{outcome.estimates} {figure(contrast.estimate)} ({figures})."
    )


def _papers_test(published: Effect, sound: Effect, level: float) -> str:
    finds_one = published.p is not None and published.p < level
    opposed = (published.estimate or 0) * (sound.estimate or 0) < 0
    agrees = finds_one == _is_clear(sound, level) and not (finds_one and opposed)
    text = f"The paper's test of acceptance gives {published.estimate:+.3f}"
    if published.p is not None:
        text += f" ({p_value(published.p)})"
    return (
        f"{text}, which {'agrees' if agrees else 'disagrees'}. "
        "It counts each rating, where the sound test counts each randomised person."
    )


def _the_rest(analysis: Analysis, level: float) -> Iterator[Finding]:
    published = analysis.as_published
    sound = analysis.contrasts[0] if analysis.contrasts else analysis.primary
    if published.p is not None and sound.p is not None:
        yield Finding(_papers_test(published, sound, level))
    tested = [
        entry
        for entry in (*analysis.associations, *analysis.usability)
        if entry.sound.p_holm is not None
    ]
    clear = [entry.title for entry in tested if _is_clear(entry.sound, level)]
    if tested:
        yield Finding(
            f"Of {counted(len(tested), 'secondary test')}, "
            f"{len(clear) or 'none'} stood up to Holm's correction"
            + (f": {'; '.join(clear)}." if clear else ".")
        )
    if (apart := analysis.description.not_randomised).people:
        yield Finding(
            "Not randomised, and so not compared: "
            f"{counted(apart.people, 'person', 'people')}, with a mean acceptance "
            f"of {figure(apart.mean.value)}."
        )


def not_estimated(analysis: Analysis) -> Iterator[str]:
    """What the report leaves out, and why. The answer speaks for the primary result."""
    unanswered = set(analysis.unanswered)
    if analysis.ratings and unanswered:
        yield (
            f"Because nobody has answers for {', '.join(analysis.unanswered)}, the tests and "
            "charts that need them are left out, and no model controls for them."
        )
    if "perceived" in unanswered:
        unanswered.add("pgc")
    unasked = unanswered | {term.name for term in TERMS if unanswered & set(term.columns)}
    tests: list[tuple[str, Effect]] = []
    if analysis.ratings:
        tests += [(f"Acceptance in {one.arm}", one) for one in analysis.contrasts]
        tests.append(("The paper's t-test", analysis.as_published))
        for entry in (*analysis.associations, *analysis.usability):
            if entry.name not in unasked:
                tests += [(entry.title, entry.sound), (entry.title, entry.as_published)]
    tests += [(outcome.name, one) for outcome in analysis.outcomes for one in outcome.contrasts]
    for reason in dict.fromkeys(effect.reason for _, effect in tests if effect.reason):
        titles = dict.fromkeys(title for title, effect in tests if effect.reason == reason)
        yield f"Not estimated, because {reason}: {'; '.join(titles)}."


def _contrast(contrast: Contrast, level: float, *, corrected: bool) -> str:
    arm, reference = contrast.arm, contrast.reference
    if contrast.p_holm is None or contrast.estimate is None:
        names = f"between {arm} and {reference}" if arm else "between arms"
        if contrast.reason and contrast.reason.startswith(TOO_FEW):
            return f"Too few to compare acceptance {names}: {contrast.reason}."
        return f"The difference in acceptance {names} could not be estimated: {contrast.reason}."
    p_name = "corrected p-value" if corrected else "p-value"
    figures = (
        f"{figure(contrast.estimate)} on a scale of 0 to 1 "
        f"(95% interval {interval_cell(contrast)}, {p_name} {p_cell(contrast.p_holm)})"
    )
    if _is_clear(contrast, level):
        more = "more" if contrast.estimate > 0 else "fewer"
        return (
            f"People in the {arm} arm accepted {more} of their majors than those in the "
            f"{reference} arm. The difference in acceptance is {figures}."
        )
    return (
        f"There is no clear difference in acceptance between the {arm} and {reference} arms. "
        f"The estimate is {figures}, and any value in that interval fits the data."
    )


def p_cell(p: float | None) -> str:
    return f"<{_SMALLEST_P}" if p is not None and p < _SMALLEST_P else figure(p)


def effect_cells(effect: Effect) -> list[str]:
    return [figure(effect.estimate), interval_cell(effect), p_cell(effect.p)]


def interval_cell(effect: Effect) -> str:
    return "–" if effect.low is None else f"{figure(effect.low)} to {figure(effect.high)}"


def in_blocks(grid: Grid) -> Iterator[Grid]:
    """A table with a column for each arm, as several that each fit a page."""
    for start in range(1, len(grid.header), _MOST_COLUMNS):
        block = slice(start, start + _MOST_COLUMNS)
        yield replace(
            grid,
            title=grid.title if start == 1 else f"{grid.title}, continued",
            header=[grid.header[0], *grid.header[block]],
            rows=[[row[0], *row[block]] for row in grid.rows],
        )
