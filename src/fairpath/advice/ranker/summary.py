"""What a fitted `FairRanker` achieves, in figures and in words."""

from dataclasses import dataclass

from fairpath.core.gaps import Gap
from fairpath.core.groups import LARGE_GROUP
from fairpath.tables.labels import some

ENOUGH_CLOSED = 2 / 3


@dataclass(frozen=True, repr=False)
class RankerSummary:
    """What balancing does for people whom it was not fitted on. Printing it gives the sentences.

    A ranker is fitted on each half of the people and measured on the other. The ranker that you
    use is then fitted on them all.

    Attributes:
        people: Those with a large enough group, and enough items to fill a list.
        places: The length of the lists that are compared.
        within_chance: Whether the gap by score could be chance.
        left_alone: Whether lists go by score: the gap is within chance, or lifts close none of it.
        before: The gap by score (`value`, `chance` and `groups`), of the pair furthest past chance.
        after: The same for the balanced lists.
        closed: The share of the gap beyond chance that is closed.
        changed: The share of lists in which an item is replaced.
        small_groups: Those of under 100 people, who get lists but are not balanced.
    """

    people: int
    places: int
    within_chance: bool
    left_alone: bool
    before: Gap
    after: Gap
    closed: float
    changed: float
    small_groups: tuple[str, ...]

    def __repr__(self) -> str:
        top = f"The gap in the top {self.places}"
        if self.left_alone:
            why = "That is within chance" if self.within_chance else "Lifts close none of it"
            text = (
                f"{top} is {_worded(self.before)}, among {self.people:,} people. {why}, so lists "
                "are left as the scores order them."
            )
        else:
            text = (
                f"{top} goes from {_worded(self.before)} to {_worded(self.after)}, on held-out "
                f"halves of {self.people:,} people. That closes {int(100 * self.closed)}% of the "
                f"gap beyond chance, and {self.changed:.0%} of lists change."
            )
        if self.small_groups:
            text += f" Not balanced, with under {LARGE_GROUP} people: {some(self.small_groups)}."
        return text


def _worded(gap: Gap) -> str:
    first, second = gap.groups
    return f"{gap.value:.3f} ('{first}' and '{second}'; chance {gap.chance:.3f})"
