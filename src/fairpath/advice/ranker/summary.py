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
        left_alone: Whether the gap was within chance, so that lists go by score.
        before: The gap by score (`value`, `chance` and `groups`), of the pair furthest past chance.
        after: The same for the balanced lists.
        changed: The share of lists in which an item is replaced.
        small_groups: Those of under 100 people, who get lists but are not balanced.
    """

    people: int
    places: int
    left_alone: bool
    before: Gap
    after: Gap
    changed: float
    small_groups: tuple[str, ...]

    @property
    def closed(self) -> float | None:
        """The share of the gap beyond chance that is closed; None if there was none to close."""
        before, after = (gap.value - gap.chance for gap in (self.before, self.after))
        if self.left_alone or before <= 0:
            return None
        return 1 - max(after, 0) / before

    def __repr__(self) -> str:
        top = f"The gap in the top {self.places}"
        if self.left_alone:
            text = (
                f"{top} is {_worded(self.before)}, which is within chance for {self.people:,} "
                "people. Lists are left as the scores order them."
            )
        else:
            text = (
                f"{top} goes from {_worded(self.before)} to {_worded(self.after)}, on held-out "
                f"halves of {self.people:,} people. {self._verdict()}, and {self.changed:.0%} of "
                "lists change."
            )
        if self.small_groups:
            text += f" Not balanced, with under {LARGE_GROUP} people: {some(self.small_groups)}."
        return text

    def _verdict(self) -> str:
        if self.closed is None:
            return "The halves are too small to show how much of it is closed"
        if self.closed <= 0:
            return "That closes none of the gap beyond chance"
        return f"That closes {int(100 * self.closed)}% of the gap beyond chance"


def _worded(gap: Gap) -> str:
    first, second = gap.groups
    return f"{gap.value:.3f} ('{first}' and '{second}'; chance {gap.chance:.3f})"
