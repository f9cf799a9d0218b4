"""What a model makes of the subjects that a person marks, and of the majors that they name.

Both are topics. A person's marks are one row of LOVE, CURIOUS or 0, over the model's topics.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.head import Head
from fairpath.core.interests import Ratings

CURIOUS, LOVE = 1, 2  # so that being curious counts half
STRONG = 2  # a link that a student would see the sense of
MAIN = 3  # from a subject that the major is about
# The least sum of links times marks that lifts a major for a focused person: the subject that it
# is about, loved, or two interests.
_FOCUSED_SUPPORT = 5
NAMED = 4  # the link from a major's own name; a subject's is 3 at most


@dataclass(frozen=True, eq=False)
class Subjects:
    names: tuple[str, ...]
    labels: tuple[str, ...]  # how each is put to a person
    sources: tuple[str, ...]  # the starter's majors that the head's classes stand for
    head: Head  # the log likelihood of the subjects that a person loves
    named_weight: float  # on the logit of a major that a person names and loves
    strongest_link_weights: Floats  # on a major's logit, for each value of `strongest_link`
    few_marks: int  # a person who marks no more subjects than this is focused
    focused_floor: float  # of the last place's fit, for a major to be lifted for such a person
    links: Ints  # (subjects, sources) from 0 to 3
    item_subjects: Ints  # (items,) the subject that each activity belongs to
    item_links: Ints  # (items, sources) its subject's, where the activity raises the source

    @property
    def topics(self) -> tuple[str, ...]:
        return self.names + self.sources

    @cached_property
    def topic_head(self) -> Head:
        """The head as it acts on marks."""
        named = self.named_weight * np.eye(len(self.sources))
        return Head(np.vstack([self.head.weights, named]) / LOVE, self.head.intercepts)

    @cached_property
    def topic_links(self) -> Ints:
        return np.vstack([self.links, NAMED * np.eye(len(self.sources), dtype=self.links.dtype)])

    def counted_once(self, ratings: Ratings, centres: Floats, marks: Ints) -> Ratings:
        """Enjoying an activity adds nothing to loving its subject, and half to being curious."""
        values, rated = ratings.values.copy(), np.flatnonzero(ratings.per_person())
        above = np.fmax(values[rated] - centres, 0)
        values[rated] -= above * marks[rated][:, self.item_subjects] / LOVE
        return replace(ratings, values=values)

    def strongest_link(self, enjoyed: Ints, marks: Ints | None) -> Ints:
        """(people, sources) from 0 to 3, or 4 for a 3 from an activity that has the top answer.

        Marks have weights of their own, so any link to one counts as a plain 3.
        """
        found = np.zeros((len(enjoyed), len(self.sources)), dtype=np.int8)
        if enjoyed.any():
            for links in self._items_from:
                found += _sums(enjoyed, links) > 0
            found += _sums(enjoyed == LOVE, self._items_from[-1]) > 0
        if marks is not None:
            np.maximum(found, 3, out=found, where=_sums(marks, self._topics_from[0]) > 0)
        return found

    def supported(self, enjoyed: Ints, marks: Ints | None) -> Mask:
        """(people, sources): whether a strong link allows a source to be lifted."""
        found = _sums(enjoyed, self._items_from[STRONG - 1]) > 0
        if marks is None:
            return found
        every_link, strong_links, _ = self._topics_from
        enough = _sums(marks, every_link) >= _FOCUSED_SUPPORT * self.focused(marks)[:, None]
        return found | (enough & (_sums(marks, strong_links) > 0))

    def focused(self, marks: Ints | None) -> Mask:
        """Who marked only a few subjects, or used words that name a major.

        Those tell one story: someone who loves rockets and math has no wish to see Accounting.
        """
        if marks is None:
            return np.ones(1, dtype=bool)
        subjects, named = np.hsplit(marks, [len(self.names)])
        return (np.count_nonzero(subjects, axis=1) <= self.few_marks) | named.any(axis=1)

    def marks_from(self, wider: Subjects, marks: Ints | None) -> Ints | None:
        """Marks on the topics of a model with more majors, as marks on these."""
        return None if marks is None else marks[:, np.isin(wider.topics, self.topics)]

    def for_sources(self, kept: Ints) -> Subjects:
        return replace(
            self,
            sources=tuple(self.sources[at] for at in kept),
            head=self.head.for_classes(kept),
            links=self.links[:, kept],
            item_links=self.item_links[:, kept],
        )

    @cached_property
    def _items_from(self) -> Floats:
        return _from_each_strength(self.item_links)

    @cached_property
    def _topics_from(self) -> Floats:
        return _from_each_strength(self.topic_links)


def _from_each_strength(links: Ints) -> Floats:
    """The links of 1 or more, 2 or more and 3 or more, as floats, which multiply far faster."""
    return np.array([links * (links >= least) for least in (1, 2, 3)], dtype=np.float32)


def _sums(rows: Ints | Mask, links: Floats) -> Floats:
    return rows.astype(np.float32) @ links
