"""The fair rule: the best fits come first, and the last places of a list balance it.

Of `places` places, the first `keep` go by fit. The others go to the candidates with the highest

    merit + μ[major] + max(0, −Σ λ[axis, major] · leaning[axis])

The merit is the fit, as a share of the typical fit of the last place.
λ lifts a major for people who lean towards a group that sees it less, and lowers it for nobody.
μ ≥ 0 keeps a major from being crowded out by the lifts of others.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.gaps import SHOWN
from fairpath.core.groups import Grouping
from fairpath.core.reranking.ascent import Ascent, ShrunkAscent
from fairpath.core.reranking.leaning import TRUSTED_VIEWERS, FittedLeaning, Leaning, imbalance
from fairpath.core.reranking.shortlist import CANDIDATES, FIT_FLOOR, Shortlist
from fairpath.core.threads import blocks, side_by_side

_WORST_FITS = 0.25  # of all majors; a person's worst are never lifted
_OUT_OF_REACH = 1_000  # typical fits; no lift makes up for it
_LEAST_FIT = 1e-35  # so that its logarithm is finite
_MOST_MARGIN = 0.5  # of the way from the least-shown group's exposure to everyone's
_STEPS = 64
_FIRST_STEP = 0.45  # as a share of the typical fit of the last place
_STRENGTHS = (0, *2 ** np.arange(-3, 3.5, 0.5))  # multiples of the slopes that are tried
_TRUSTED_WITH_SLOPES = 100  # viewers; a prior can wait for firmer evidence from real groups
_BLOCK_PEOPLE = 8_500  # their candidates stay in the processor's cache


@dataclass(frozen=True)
class Terms:
    """What a lift may do, and what it must."""

    keep: int = 1  # places that go by fit alone
    places: int = SHOWN  # the length of the list that is balanced
    fit_floor: float = FIT_FLOOR  # a lifted major has at least this share of the last place's fit
    reach: int = CANDIDATES  # a lifted major is among this many of the person's best fits
    # If set, a fit's merit is this multiple of its logarithm. Where fits fall steeply, their shares
    # of a typical fit are all near 0, and would not tell a fair fit from a poor one.
    log_merit: float = 0
    # Each major keeps at least the exposure that its least-shown group had by fit alone,
    # plus this share of the way from there to everyone's exposure.
    headroom: float = 0
    # Whether unsupported majors may be lifted for a person whose supported ones fill no list.
    lifts_unsupported: bool = False
    batches: int = 1  # each step of the fitting looks at one of this many parts of the people


@dataclass(frozen=True, eq=False)
class Lifts:
    leaning: Leaning
    prices: Floats  # (axes, majors): λ
    bonuses: Floats  # (majors,): μ
    typical_fit: float
    terms: Terms

    def order(self, shortlist: Shortlist, vectors: Floats, length: int) -> Ints:
        """The first `length` places of each person's list, as positions in their shortlist."""
        leanings, majors = self.leaning.of(vectors), len(self.bonuses)
        contest = _Contest.of(shortlist, leanings, self.typical_fit, self.terms, majors)
        winners = np.sort(contest.winners(self.prices, self.bonuses), axis=1)
        keep = min(self.terms.keep, majors)
        kept = np.broadcast_to(np.arange(keep), (len(winners), keep))
        return shortlist.continued(np.hstack([kept, winners + keep]), length)


@dataclass(frozen=True, eq=False)
class _Contest:
    """The candidates for the open places: all but each person's kept and worst fits."""

    majors: Ints  # (people, candidates)
    merits: Floats  # (people, candidates) in typical fits; −∞ for those that may not be lifted
    leanings: Floats  # (people, axes)
    open_places: int

    @staticmethod
    def of(
        shortlist: Shortlist, leanings: Floats, typical_fit: float, terms: Terms, majors: int
    ) -> _Contest:
        merits: Floats = shortlist.fits / np.float32(typical_fit)
        if terms.log_merit:
            merits = np.float32(terms.log_merit) * np.log(merits.clip(min=_LEAST_FIT))
        merits = eligible(shortlist, merits, terms)
        reach = slice(terms.keep, candidates_among(majors, terms))
        candidates = shortlist.majors[:, reach]
        open_places = min(terms.places - terms.keep, candidates.shape[1])
        return _Contest(candidates, merits[:, reach], leanings, open_places)

    def take(self, people: Ints) -> _Contest:
        majors, merits = self.majors[people], self.merits[people]
        return _Contest(majors, merits, self.leanings[people], self.open_places)

    def winners(self, prices: Floats, bonuses: Floats) -> Ints:
        """Who takes each person's open places, as positions among their candidates."""
        values = bonuses.take(self.majors)
        values += self.merits
        charge = np.zeros_like(values)
        for axis, price in enumerate(prices):
            charge += price.take(self.majors) * self.leanings[:, axis, None]
        values -= np.minimum(charge, 0, out=charge)

        everyone = np.arange(len(values))
        winners = np.empty((len(values), self.open_places), dtype=np.int64)
        for place in range(self.open_places):
            winners[:, place] = values.argmax(axis=1)
            values[everyone, winners[:, place]] = -np.inf
        return winners


def candidates_among(majors: int, terms: Terms) -> int:
    """How many of a person's best fits a list may draw on."""
    return min(majors - int(_WORST_FITS * majors), terms.reach)


def eligible(shortlist: Shortlist, merits: Floats, terms: Terms) -> Floats:
    """The merits of each person's candidates, with −∞ for those that may not enter the list."""
    fits = shortlist.fits[:, : terms.reach]
    above_floor = fits >= np.float64(terms.fit_floor) * shortlist.last_fits(terms.places)[:, None]
    merits = np.where(above_floor, merits[:, : terms.reach], np.float32(-np.inf))
    if shortlist.supported is not None:
        # An unsupported major is never lifted, and keeps its place only for want of another.
        handicaps = np.where(np.arange(fits.shape[1]) < terms.places, _OUT_OF_REACH, np.inf)
        merits -= np.where(shortlist.supported[:, : terms.reach], 0, handicaps)
    return merits


def too_few_supported(shortlist: Shortlist, terms: Terms) -> Mask:
    """Whose supported majors cannot fill the open places.

    They are shown an unsupported one in any case. In a narrow catalogue they are many, and lists
    cannot be balanced unless lifts may choose for them.
    """
    merits = eligible(shortlist, shortlist.fits, terms)  # negative unless supported
    return (merits[:, terms.keep :] >= 0).sum(axis=1) < terms.places - terms.keep


def fit_lifts(
    shortlist: Shortlist,
    people: FittedLeaning,
    groupings: Sequence[Grouping],
    majors: int,
    terms: Terms,
    slopes: Floats | None = None,
) -> Lifts:
    """Find λ and μ together: λ answers to imbalance, and μ to any shortfall in exposure.

    In a large catalogue most majors have too few viewers to find their own λ. With `slopes`,
    (axes, majors), they share strength: λ is shrunk towards one multiple of those.
    """
    typical_fit = float(shortlist.last_fits(terms.places).mean()) or 1.0
    contest = _Contest.of(shortlist, people.suggested, typical_fit, terms, majors)
    # People are dealt out group by group, so that no order of rows leaves a batch without a group.
    by_group = np.lexsort([grouping.codes for grouping in groupings])
    parts = [np.sort(by_group[first :: terms.batches]) for first in range(terms.batches)]
    pieces = [
        [contest.take(part[rows]) for rows in blocks(len(part), _BLOCK_PEOPLE)] for part in parts
    ]
    guard = _ExposureGuard(shortlist.majors[:, : terms.places], groupings, majors, terms.headroom)
    trusted = TRUSTED_VIEWERS if slopes is None else _TRUSTED_WITH_SLOPES

    def outcome(batch: int, prices: Floats, bonuses: Floats) -> tuple[Ints, Floats, Floats]:
        """One batch's lists, and each major's viewers and imbalance."""
        part, offsets = parts[batch], (prices.astype(np.float32), bonuses.astype(np.float32))

        def chosen_in(piece: _Contest) -> Ints:
            return np.take_along_axis(piece.majors, piece.winners(*offsets), axis=1)

        chosen = np.vstack(list(side_by_side(chosen_in, pieces[batch])))
        lists = np.hstack([shortlist.majors[part, : terms.keep], chosen])
        viewers = np.bincount(lists.ravel(), minlength=majors).astype(np.float64)
        suggested = _sums(lists, people.suggested[part], majors)
        actual = _sums(lists, people.actual[part], majors)
        return lists, viewers, imbalance(viewers, suggested, actual, trusted)

    if slopes is None:
        prices = Ascent((people.suggested.shape[1], majors), _STEPS, _FIRST_STEP)
    else:
        prior = _best_multiple(slopes, lambda tried: outcome(0, tried, np.zeros(majors))[2])
        prices = ShrunkAscent(prior, _STEPS, _FIRST_STEP, terms.batches)
    bonuses = Ascent((majors,), _STEPS, _FIRST_STEP, least=0)
    for step in range(_STEPS):
        batch = step % terms.batches
        lists, viewers, pull = outcome(batch, prices.value, bonuses.value)
        prices.step(pull, viewers)
        bonuses.step(guard.shortfall(lists, parts[batch]), viewers)
    found_prices = prices.settled().astype(np.float32)
    found_bonuses = bonuses.settled().astype(np.float32)
    return Lifts(people.leaning, found_prices, found_bonuses, typical_fit, terms)


def _best_multiple(slopes: Floats, imbalance_at: Callable[[Floats], Floats]) -> Floats:
    """Each axis's slopes, at the one strength for all majors that leaves the least imbalance."""
    prices = np.zeros_like(slopes)
    for axis, slope in enumerate(slopes):
        left = []
        for strength in _STRENGTHS:
            prices[axis] = strength * slope
            left.append(np.abs(imbalance_at(prices)[axis]).sum())
        prices[axis] = _STRENGTHS[np.argmin(left)] * slope
    return prices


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

    def shortfall(self, lists: Ints, people: Ints) -> Floats:
        """For each major, in people; negative where it has exposure to spare."""
        every_major = np.arange(self.majors)
        now = [
            self._exposure(lists, grouping.take(people))[watched, every_major]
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


def _sums(lists: Ints, values: Floats, majors: int) -> Floats:
    """For each axis and major, the sum of its viewers' values."""
    return np.array(
        [np.bincount(lists.ravel(), np.repeat(axis, lists.shape[1]), majors) for axis in values.T]
    )
