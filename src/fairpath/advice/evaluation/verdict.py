"""Whether to use a method, and why."""

from collections.abc import Sequence

from fairpath.advice.evaluation.comparison import POPULAR, Evaluation
from fairpath.advice.methods import METHODS
from fairpath.auditing.lists.findings import SHARE, hidden_majors, list_findings
from fairpath.core.gaps import SHOWN
from fairpath.core.intervals import Estimate
from fairpath.report.document import Chart, Finding, Standing, figure
from fairpath.tables.labels import counted

_LARGE_GAIN = 0.1  # in hit rate; an interval that reaches it does not show a method to be useless


def findings(evaluation: Evaluation, methods_chart: Chart | None) -> list[Finding]:
    """What the judged method's lists show, under the advice that follows from it."""
    found = list_findings(evaluation.methods[evaluation.judged], evaluation.judged)
    has_fault = any(finding.standing == Standing.CLEAR for finding in found)
    advice = Finding(
        _advice(evaluation, found),
        standing=Standing.LEAD,
        chart=None if has_fault else methods_chart,
    )
    return [advice, Finding(_accuracy(evaluation), standing=Standing.CONTEXT), *found]


def _advice(evaluation: Evaluation, found: Sequence[Finding]) -> str:
    name, gain = evaluation.judged, evaluation.gain_over_popular
    if name == POPULAR or (name in METHODS and METHODS[name].group_heads):
        return f"Do not use “{name}”: it is only a baseline for comparison."
    if not isinstance(gain, Estimate):
        return f"Do not use “{name}” yet: its accuracy is unknown."

    gap = next((finding.standing for finding in found if "gap" in finding.topics), Standing.UNSURE)
    faults = []
    is_unproven = gain.low <= 0 and not _better_over_majors(evaluation)
    if is_unproven and gain.high < _LARGE_GAIN:
        faults.append(f"it is no better than “{POPULAR}” on this evidence")
    if gap == Standing.CLEAR:
        faults.append("it steers groups to different majors")
    if hidden := hidden_majors(evaluation.methods[name]):
        faults.append(f"it hides {counted(len(hidden), 'major')} from a group")
    if not evaluation.balanced:
        faults.append("its lists are NOT balanced")
    if faults:
        return f"Do not use “{name}” as it stands: {', and '.join(faults)}."
    if is_unproven:
        return (
            f"Test “{name}” further before you use it: too few people were tested to tell whether "
            f"it beats “{POPULAR}”."
        )

    merit = f"it beats “{POPULAR}”"
    if gain.low <= 0:
        merit = f"it is no better than “{POPULAR}” overall, but better for rarer majors"
    if gap == Standing.UNSURE:
        return f"Test “{name}” further before you use it: {merit}; its fairness is not shown."
    if any(finding.standing == Standing.CLEAR for finding in found):
        return f"Use “{name}” with care: {merit}, but it does not serve every group equally well."
    if gain.low <= 0:
        return f"Use “{name}” only if rarer majors matter to you: {merit}."
    return f"You can use “{name}”: {merit}, and was not found to steer a group or hide a major."


def _better_over_majors(evaluation: Evaluation) -> bool:
    ours, popular = (
        evaluation.methods[name].accuracy[SHOWN].hit_rate_over_majors
        for name in (evaluation.judged, POPULAR)
    )
    return isinstance(ours, Estimate) and isinstance(popular, Estimate) and ours.low > popular.high


def _accuracy(evaluation: Evaluation) -> str:
    ours, popular = (
        evaluation.methods[name].accuracy[SHOWN].hit_rate.value
        for name in (evaluation.judged, POPULAR)
    )
    if ours is None:
        return "No test person has a major."
    found = f"In all, it puts a person's own major in their top {SHOWN} for {ours:{SHARE}} of new people"
    if evaluation.judged == POPULAR:
        return f"{found}."
    return f"{found}, against {figure(popular, SHARE)} for “{POPULAR}”."
