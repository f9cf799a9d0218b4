"""What a model's file says of its balance, to the people who get its advice."""

from collections.abc import Iterable

from fairpath.advice.model.model import Model
from fairpath.advice.training.balancing import Balance, comparable
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.reranking.lifts import Lifts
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
    if isinstance(fitted[0].offsets, Lifts):
        sentences.append(_FIRST_PLACES)
    return tuple(sentences)
