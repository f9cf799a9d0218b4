"""What the findings on rates, scores and Local Law 144 have in common."""

from collections.abc import Mapping, Sequence

from fairpath.auditing.decisions.groups import GroupFigures
from fairpath.core.intervals import FALSE_ALARMS
from fairpath.report.document import first_few, p_value, quoted, ratio_value
from fairpath.tables.labels import counted

# Degrees of harm, which order the findings of one standing.
UNPROVEN, INDIRECT, DIRECT, ASKED_FOR, SOLID = range(5)
NOT_RULED_OUT = "allowing for every comparison here, chance is not ruled out."
MOST_CHARTS = 12  # of one kind


def row_label(name: str, *, small: bool) -> str:
    return f"{name} *" if small else name


def small_note(min_group: int) -> str:
    return f"* Fewer than {min_group:,} people: read with care."


def with_size(group: GroupFigures) -> str:
    """A group's name, and its size if it is small."""
    if not group.small:
        return quoted(group.name)
    return f"{quoted(group.name)} (only {counted(group.n, 'person', 'people')})"


def outlier_first(values: Mapping[str, float], first: str, second: str) -> tuple[str, str]:
    """The two as they are, unless it is the second that stands apart from all other groups."""
    others = [value for name, value in values.items() if name != second]
    apart = min(abs(values[second] - value) for value in others)
    is_second = len(others) > 1 and apart > max(others) - min(others)
    return (second, first) if is_second else (first, second)


def may_be_chance(exact_p: float | None) -> str:
    if exact_p is None or exact_p >= FALSE_ALARMS:
        tested = "" if exact_p is None else f" (Fisher's exact test: {p_value(exact_p)})"
        return f"Chance could explain the gap{tested}."
    return f"Fisher's exact test of this pair alone gives {p_value(exact_p)}; {NOT_RULED_OUT}"


def also_under(least: float, groups: Sequence[GroupFigures]) -> str:
    if not groups:
        return ""
    names = (f"{with_size(at)} at {ratio_value(at.impact_ratio, least)}" for at in groups)
    return f"The impact ratio is also under {least:.3g} for {first_few(names)}."


def with_exact_p(size: str, exact_p: float | None) -> str:
    return size + ("" if exact_p is None else f", exact {p_value(exact_p)}")
