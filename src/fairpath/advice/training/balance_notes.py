"""Telling whoever trains a model which groups were balanced, and how well."""

from itertools import combinations

from fairpath.advice.training.balancing import Balance
from fairpath.advice.training.calibration import Calibration
from fairpath.core.gaps import NOTICEABLE_GAP, SHOWN, Gap, gap, viewers
from fairpath.core.groups import LARGE_GROUP, Grouping
from fairpath.tables.labels import some

_IN_SAMPLE = (
    "A gap among the people that the lists were balanced on flatters them. "
    "Expect a larger one among new people."
)


def describe_balance(balance: Balance | None, *, aware: bool = False) -> list[str]:
    if aware:
        return [
            "NOT balanced: an aware model reads each person's group, and serves only as a baseline."
        ]
    if balance is None:
        return []
    notes = []
    for grouping in balance.groupings:
        column, large = " × ".join(grouping.by), grouping.at_least(LARGE_GROUP)
        if len(large.labels) < 2:
            notes.append(
                f"NOT balanced by {column}: that takes two groups of at least {LARGE_GROUP} people."
            )
        else:
            worst = _worst_gap(balance, large)
            left = (
                f"Among these people the gap at {SHOWN} is now {worst.value:.3f} (chance: "
                f"{worst.chance:.3f})"
            )
            if worst.value > worst.chance + NOTICEABLE_GAP:
                notes.append(
                    f"Only PARTLY balanced by {column}: {_sized(large)}. {left}; "
                    "more would take poor fits."
                )
            else:
                notes.append(f"Balanced by {column}: {_sized(large)}. {left}.")
        if small := _sized(grouping, below=LARGE_GROUP):
            notes.append(f"Too small to balance in {column}, though they still get lists: {small}.")
    return notes


def describe_calibration(calibration: Calibration) -> list[str]:
    model, notes = calibration.model, []
    for form, balance in zip(model.forms, calibration.balances, strict=True):
        found = describe_balance(balance, aware=bool(model.group_heads))
        asked = some((model.items[item] for item in sorted(form.items)), 6)
        prefix = f"With {len(form.items)} answers ({asked}): " if len(model.forms) > 1 else ""
        notes += [
            prefix + note
            for note in found or ["left as it was, because too few people answered these."]
        ]
    return [*notes, *_describe_prior(calibration), _IN_SAMPLE]


def _describe_prior(calibration: Calibration) -> list[str]:
    population = calibration.model.population
    if population is None:
        return []
    priors = [found.drawn for found in calibration.balances if found and found.drawn is not None]
    if priors:
        drawn = max(priors)
        if not drawn:  # the cohort is large enough to need none
            return []
        return [f"Up to {drawn:,} synthetic people, like the model's own, steadied the balance."]
    groups = " and ".join(sorted({crowd.group for crowd in population.crowds}))
    return [
        "Fitted on these people alone, which can worsen the balance unless they are thousands. "
        f"The model's own people help only with the one column {population.column}, "
        f"holding {groups}."
    ]


def _sized(grouping: Grouping, below: float = float("inf")) -> str:
    sizes = zip(grouping.names, grouping.sizes(), strict=True)
    return some(f"{name} ({size:,})" for name, size in sizes if 0 < size < below)


def _worst_gap(balance: Balance, large: Grouping) -> Gap:
    names, sizes = large.names, large.sizes()
    seen = viewers(balance.lists[:, :SHOWN], large.codes, len(names), balance.lists.max() + 1)
    gaps = (gap(seen, sizes, names, pair) for pair in combinations(range(len(names)), 2))
    return max(gaps, key=lambda found: found.value)
