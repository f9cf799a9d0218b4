"""Which groups were balanced, and how well: for whoever trains a model, and for its students."""

from collections.abc import Iterable
from itertools import combinations

from fairpath.advice.model.model import Model
from fairpath.advice.training.balancing import Balance, comparable
from fairpath.core.gaps import NOTICEABLE_GAP, Gap, gap, viewers
from fairpath.core.groups import LARGE_GROUP, Grouping
from fairpath.core.reranking.lifts import Lifts
from fairpath.tables.labels import some
from fairpath.translatable import gettext_noop as _

_NO_OTHERS = _("The lists were not balanced between any other groups.")
_FIRST_PLACES = _(
    "First places are not balanced. They follow interests, so they differ by gender, "
    "and between other groups, as much as interests do."
)


def balance_statement(model: Model, balances: Iterable[Balance | None]) -> tuple[str, ...]:
    """Only large groups are named: a small one could give its members away."""
    fitted = [balance for balance in balances if balance and balance.offsets]
    if not fitted or model.group_heads:
        return ()
    names_by_column: dict[str, set[str]] = {}
    for balance in fitted:
        for grouping in comparable(balance.groupings, LARGE_GROUP):
            names_by_column.setdefault(" × ".join(grouping.by), set()).update(grouping.names)
    sentences = [
        f"The lists were balanced by {column}, between these groups: {', '.join(sorted(names))}."
        for column, names in names_by_column.items()
    ]
    sentences.append(_NO_OTHERS)
    if isinstance(fitted[0].offsets[0], Lifts):
        sentences.append(_FIRST_PLACES)
    return tuple(sentences)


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
                f"Among these people the gap at {balance.lists.shape[1]} is now "
                f"{worst.value:.3f} (chance: {worst.chance:.3f})"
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


def _sized(grouping: Grouping, below: float = float("inf")) -> str:
    sizes = zip(grouping.names, grouping.sizes(), strict=True)
    return some(f"{name} ({size:,})" for name, size in sizes if 0 < size < below)


def _worst_gap(balance: Balance, large: Grouping) -> Gap:
    names, sizes = large.names, large.sizes()
    seen = viewers(balance.lists, large.codes, len(names), balance.lists.max() + 1)
    gaps = (gap(seen, sizes, names, pair) for pair in combinations(range(len(names)), 2))
    return max(gaps, key=lambda found: found.value)
