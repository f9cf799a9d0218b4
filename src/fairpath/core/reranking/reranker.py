"""The fair rule, fitted to another recommender's scores over a catalogue of any size."""

from dataclasses import dataclass, replace

import numpy as np

from fairpath.core.arrays import Floats, Ints
from fairpath.core.groups import Grouping
from fairpath.core.reranking.leaning import fit_leaning
from fairpath.core.reranking.lifts import Lifts, Terms, fit_lifts
from fairpath.core.reranking.scores import Best, Centring, Scores, profile_axes
from fairpath.core.reranking.shortlist import CANDIDATES, FIT_FLOOR, Shortlist
from fairpath.core.threads import side_by_side

_BATCH_PEOPLE = 20_000  # in one step of the fitting
_FEWEST_IN_BATCH = 20  # of each group
_WIDEST = 60  # in log fit, either side of the last place's; float32 holds its exponential
_LEAST_DROP = 1e-5  # in log fit; float32 cannot tell closer fits apart


@dataclass(frozen=True, eq=False)
class Reranker:
    lifts: Lifts
    centring: Centring
    axes: Floats | None  # None if leanings are read from features

    def order(self, scores: Scores, features: Floats | None, best: Best, length: int) -> Ints:
        """Each person's list, as positions in `best`."""
        if features is None:
            assert self.axes is not None
            features = self.centring.profiles(scores) @ self.axes
        return self.lifts.order(_shortlist(best, self.lifts.terms), features, length)


def rank(reranker: Reranker | None, scores: Scores, features: Floats | None, length: int) -> Ints:
    """Each person's list as columns of the scores, with -1 once no item is left.

    Without a reranker, lists go by score.
    """

    def of_block(rows: slice) -> Ints:
        block = scores.take(rows)
        if reranker is None:
            return block.best(length).columns
        best = block.best(max(length, reranker.lifts.terms.reach))
        order = reranker.order(block, None if features is None else features[rows], best, length)
        return np.take_along_axis(best.columns, order, axis=1)

    length = min(length, scores.values.shape[1])
    return np.vstack(list(side_by_side(of_block, scores.blocks())))


def fit_reranker(
    scores: Scores, features: Floats | None, grouping: Grouping, terms: Terms
) -> Reranker:
    """Everyone here has a known group, and enough items to fill a list."""
    centring, axes, vectors = Centring.fit(scores), None, features
    if vectors is None:
        axes = profile_axes(scores, centring)
        parts = side_by_side(
            lambda rows: centring.profiles(scores.take(rows)) @ axes, scores.blocks()
        )
        vectors = np.vstack(list(parts))
    leaning = fit_leaning(vectors, [grouping])

    shortlists = list(
        side_by_side(
            lambda rows: _shortlist(scores.take(rows).best(terms.reach), terms), scores.blocks()
        )
    )
    shortlist = Shortlist(
        np.vstack([part.majors for part in shortlists]),
        np.vstack([part.fits for part in shortlists]),
        np.vstack([part.fits > 0 for part in shortlists]),
    )
    batches = min(-(-len(scores) // _BATCH_PEOPLE), int(grouping.sizes().min()) // _FEWEST_IN_BATCH)
    terms = replace(terms, log_merit=1 / _typical_drop(shortlist), batches=max(batches, 1))
    slopes = _standardised(centring.slopes(scores, leaning.suggested), shortlist, terms.places)

    # A batch is every n-th person, so in this order it holds its share of each group.
    order = np.argsort(grouping.codes, kind="stable")
    shortlist, grouping = shortlist.take(order), grouping.take(order)
    leaning = replace(leaning, suggested=leaning.suggested[order], actual=leaning.actual[order])
    lifts = fit_lifts(shortlist, leaning, [grouping], scores.item_count, terms, slopes)
    return Reranker(lifts, centring, axes)


def _shortlist(best: Best, terms: Terms) -> Shortlist:
    """Fits as multiples of the last place's. An excluded item has none, and is unsupported."""
    left = best.columns >= 0
    last = best.logs[:, : terms.places].min(
        axis=1, keepdims=True, where=left[:, : terms.places], initial=np.finfo(best.logs.dtype).max
    )
    fits = np.exp((best.logs - last).clip(-_WIDEST, _WIDEST), dtype=np.float32) * left
    return Shortlist(best.items, fits, left[:, : terms.reach])


def _typical_drop(shortlist: Shortlist) -> float:
    """How far log fit falls from the last place across a person's nearer candidates.

    It is the unit of merit, so that flat scores and steep ones take the same steps.
    """
    fits = shortlist.fits[:, :CANDIDATES]
    lowest = fits.min(axis=1, where=fits > 0, initial=1).clip(min=FIT_FLOOR)
    return max(float(-np.log(lowest).mean()), _LEAST_DROP)


def _standardised(slopes: Floats, shortlist: Shortlist, places: int) -> Floats:
    """With a mean square of 1 over the places of the lists by score."""
    shown = np.bincount(shortlist.majors[:, :places].ravel(), minlength=slopes.shape[1])
    size = np.sqrt(slopes**2 @ shown / shown.sum())[:, None]
    return slopes / np.where(size > 0, size, 1)
