"""From a major's links to subjects, to its weights: for the starter, and for a college's own."""

from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Linking:
    """P(subject | major) = sigmoid(base + the link's centred weight). docs/starter.md says why."""

    link_weights: tuple[float, ...] = (0, 1.5, 3.4, 5.0)  # for links of 0 to 3
    link_base: float = -7.0  # the log odds of marking a subject that has a usual link
    smoothing: float = 2.0
    breadth_discount: float = 0.7
    popularity_discount: float = 0.45

    def weights(self, links: Ints, among: Ints) -> Floats:
        """Before centring. Both are (subjects, majors), and `among` holds the starter's.

        A subject lends a little of its links to the subjects that go with it, so that the majors
        after its own are its neighbours' and not merely the commonest.
        """
        lengths = np.linalg.norm(among, axis=1, keepdims=True)
        likeness = (among / lengths) @ (among / lengths).T - np.eye(len(among))
        borrowed = likeness / likeness.sum(axis=1, keepdims=True) @ links
        lent = self.link_weights[1] * np.tanh(self.smoothing * borrowed)  # always less than a link
        weights = np.where(links > 0, np.take(self.link_weights, links), lent)
        # Naive Bayes would count related subjects, such as reading and writing, as separate evidence.
        breadth = np.linalg.norm(links, axis=0) / np.median(np.linalg.norm(among, axis=0))
        return np.asarray(weights / breadth.clip(min=1) ** self.breadth_discount)

    def intercepts(self, centred: Floats, shares: Floats) -> Floats:
        unmarked = -np.logaddexp(0, self.link_base + centred).sum(axis=0)
        # What a person says outright leaves less to how common a major is.
        return np.asarray(unmarked - self.popularity_discount * np.log(shares))
