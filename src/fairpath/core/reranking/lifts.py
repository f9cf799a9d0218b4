"""The fair rule: the closest fit comes first, and the next two places are balanced by lifting
majors.

Those two go to the candidates with the highest

    fit / typical third-best fit + μ[major] + max(0, −Σ λ[axis, major] · leaning[axis])

λ lifts a major for people who lean towards a group that sees it less, and lowers it for nobody.
μ ≥ 0 keeps a major from being crowded out by the lifts of others.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats, Ints
from fairpath.core.groups import Grouping
from fairpath.core.reranking.ascent import Ascent
from fairpath.core.reranking.leaning import FittedLeaning, Leaning, imbalance
from fairpath.core.reranking.shortlist import CANDIDATES, FIT_FLOOR, Shortlist
from fairpath.core.threads import blocks, side_by_side

PLACES = 3
_WORST_FITS = 0.25  # of all majors; a person's worst are never lifted
_OUT_OF_REACH = 1_000  # typical fits; no lift makes up for it
_MOST_MARGIN = 0.5  # of the way from the least-shown group's exposure to everyone's
_STEPS = 64
_FIRST_STEP = 0.45  # as a share of the typical third-best fit
_BLOCK_PEOPLE = 8_500  # their candidates stay in the processor's cache


@dataclass(frozen=True)
class Terms:
    """What a lift may do, and what it must."""

    fit_floor: float = (
        FIT_FLOOR  # a lifted major has at least this share of the person's third-best fit
    )
    least_support: float = (
        0  # what the answers that a person enjoys must add to a major's logit, on a whole form
    )
    # Each major keeps at least the exposure that its least-shown group had by fit alone,
    # plus this share of the way from there to everyone's exposure.
    headroom: float = 0


@dataclass(frozen=True, eq=False)
class Lifts:
    leaning: Leaning
    prices: Floats  # (axes, majors): λ
    props: Floats  # (majors,): μ
    typical_fit: float
    fit_floor: float

    def order(self, shortlist: Shortlist, vectors: Floats, length: int) -> Ints:
        """The first `length` places of each person's list, as positions in their shortlist."""
        leanings, majors = self.leaning.of(vectors), len(self.props)
        contest = _Contest.of(shortlist, leanings, self.typical_fit, self.fit_floor, majors)
        winners = np.sort(contest.winners(self.prices, self.props), axis=1)
        closest = np.zeros((len(winners), 1), dtype=winners.dtype)
        return shortlist.continued(np.hstack([closest, winners + 1]), length)


@dataclass(frozen=True, eq=False)
class _Contest:
    """The candidates for the two open places: all but each person's closest and worst fits."""

    majors: Ints  # (people, candidates)
    # (people, candidates) fits in typical third-best fits; −∞ for those that may not be lifted
    merits: Floats
    leanings: Floats  # (people, axes)

    @staticmethod
    def of(
        shortlist: Shortlist, leanings: Floats, typical_fit: float, fit_floor: float, majors: int
    ) -> _Contest:
        merits = eligible(shortlist, shortlist.fits / np.float32(typical_fit), fit_floor)
        reach = min(majors - int(_WORST_FITS * majors), CANDIDATES)
        return _Contest(shortlist.majors[:, 1:reach], merits[:, 1:reach], leanings)

    def take(self, people: slice) -> _Contest:
        majors, merits = (
            np.ascontiguousarray(self.majors[people]),
            np.ascontiguousarray(self.merits[people]),
        )
        return _Contest(majors, merits, self.leanings[people])

    def winners(self, prices: Floats, props: Floats) -> Ints:
        """Each person's two best candidates, as positions among their candidates."""
        values = props.take(self.majors)
        values += self.merits
        charge = np.zeros_like(values)
        for axis, price in enumerate(prices):
            charge += price.take(self.majors) * self.leanings[:, axis, None]
        values -= np.minimum(charge, 0, out=charge)

        everyone = np.arange(len(values))
        winners = np.empty((len(values), min(PLACES - 1, values.shape[1])), dtype=np.int64)
        for place in range(winners.shape[1]):
            winners[:, place] = values.argmax(axis=1)
            values[everyone, winners[:, place]] = -np.inf
        return winners


def eligible(shortlist: Shortlist, merits: Floats, fit_floor: float) -> Floats:
    """The merits of each person's candidates for the top three, with −∞ for those that may not
    enter it.
    """
    fits = shortlist.fits[:, :CANDIDATES]
    above_floor = fits >= np.float64(fit_floor) * _third_best(shortlist)[:, None]
    merits = np.where(above_floor, merits[:, :CANDIDATES], np.float32(-np.inf))
    if shortlist.supported is not None:
        # A major that nothing enjoyed points to is never lifted, and keeps its place only for want
        # of another.
        handicaps = np.where(np.arange(fits.shape[1]) < PLACES, _OUT_OF_REACH, np.inf)
        merits -= np.where(shortlist.supported[:, :CANDIDATES], 0, handicaps)
    return merits


def fit_lifts(
    shortlist: Shortlist,
    people: FittedLeaning,
    groupings: Sequence[Grouping],
    majors: int,
    terms: Terms,
) -> Lifts:
    """Find λ and μ together: λ answers to imbalance, and μ to any shortfall in exposure."""
    typical_fit = float(_third_best(shortlist).mean()) or 1.0
    contest = _Contest.of(shortlist, people.suggested, typical_fit, terms.fit_floor, majors)
    pieces = [contest.take(rows) for rows in blocks(len(shortlist.majors), _BLOCK_PEOPLE)]
    guard = _ExposureGuard(shortlist.majors[:, :PLACES], groupings, majors, terms.headroom)
    prices = Ascent((people.suggested.shape[1], majors), _STEPS, _FIRST_STEP)
    props = Ascent((majors,), _STEPS, _FIRST_STEP, least=0)

    def chosen_in(piece: _Contest) -> Ints:
        winners = piece.winners(prices.value.astype(np.float32), props.value.astype(np.float32))
        return np.take_along_axis(piece.majors, winners, axis=1)

    for _ in range(_STEPS):
        lists = np.hstack(
            [shortlist.majors[:, :1], np.vstack(list(side_by_side(chosen_in, pieces)))]
        )
        viewers = np.bincount(lists.ravel(), minlength=majors).astype(np.float64)
        suggested, actual = (
            _sums(lists, people.suggested, majors),
            _sums(lists, people.actual, majors),
        )
        prices.step(imbalance(viewers, suggested, actual), viewers)
        props.step(guard.shortfall(lists), viewers)
    found_prices, found_props = (
        prices.settled().astype(np.float32),
        props.settled().astype(np.float32),
    )
    return Lifts(people.leaning, found_prices, found_props, typical_fit, terms.fit_floor)


class _ExposureGuard:
    """Watches each major's exposure in every grouping's group that fit alone shows it least."""

    def __init__(
        self, by_fit: Ints, groupings: Sequence[Grouping], majors: int, headroom: float
    ) -> None:
        self.groupings, self.majors = groupings, majors
        overall = np.bincount(by_fit.ravel(), minlength=majors) / len(by_fit)
        before = [self._exposure(by_fit, grouping) for grouping in groupings]
        self.watched = [rates.argmin(axis=0) for rates in before]
        lowest = np.array([rates.min(axis=0) for rates in before])
        # A rate from few people may be low by luck, so allow for its standard error, as far as
        # there is room.
        sizes = np.array(
            [
                grouping.sizes()[group]
                for grouping, group in zip(groupings, self.watched, strict=True)
            ]
        )
        room, error = overall - lowest, np.sqrt(lowest * (1 - lowest) / sizes)
        self.due = lowest + np.clip(error, headroom * room, max(headroom, _MOST_MARGIN) * room)

    def shortfall(self, lists: Ints) -> Floats:
        """For each major, in people; negative where it has exposure to spare."""
        every_major = np.arange(self.majors)
        now = [
            self._exposure(lists, grouping)[watched, every_major]
            for grouping, watched in zip(self.groupings, self.watched, strict=True)
        ]
        return (self.due - now).max(axis=0) * len(lists)

    def _exposure(self, lists: Ints, grouping: Grouping) -> Floats:
        """The share of each group that is shown each major.

        The unknown group is counted in a row that is dropped.
        """
        cells = (grouping.codes[:, None] + 1) * self.majors + lists
        counts = np.bincount(cells.ravel(), minlength=(len(grouping.labels) + 1) * self.majors)
        return counts.reshape(-1, self.majors)[1:] / grouping.sizes()[:, None]


def _third_best(shortlist: Shortlist) -> Floats:
    return shortlist.fits[:, :PLACES][:, -1]


def _sums(lists: Ints, values: Floats, majors: int) -> Floats:
    """For each axis and major, the sum of its viewers' values."""
    return np.array(
        [np.bincount(lists.ravel(), np.repeat(axis, lists.shape[1]), majors) for axis in values.T]
    )
