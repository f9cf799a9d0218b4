"""A fitted model, and how it takes people from interests to a ranked list."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fairpath.advice.model.blend import Blend
from fairpath.advice.model.catalogue import Catalogue
from fairpath.advice.model.forms import Form, nearest_forms
from fairpath.advice.model.provenance import Provenance
from fairpath.advice.model.support import Support, too_few
from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.completing_encoder import CompletingEncoder
from fairpath.core.groups import Grouping
from fairpath.core.head import Head, softmax
from fairpath.core.interests import Interests, Ratings
from fairpath.core.linear_encoders import LikesEncoder, RatingsEncoder
from fairpath.core.ncf.encoder import NcfEncoder
from fairpath.core.population import Population
from fairpath.core.projection import project
from fairpath.core.reranking.lifts import Terms
from fairpath.core.reranking.shortlist import CANDIDATES, Shortlist, best_fits
from fairpath.core.threads import blocks, side_by_side
from fairpath.tables.genders import group_key
from fairpath.tables.ratings import Scale

type Encoder = RatingsEncoder | CompletingEncoder | LikesEncoder | NcfEncoder | None
SHARED_HEAD = -1
_CACHED_FITS = 300_000
_SMALLEST_BATCH = 16


@dataclass(frozen=True, eq=False)
class GroupHead:
    label: tuple[str, ...]
    head: Head


@dataclass(frozen=True, eq=False)
class Profiles:
    """People as a model sees them."""

    vectors: Floats  # (people, dimensions), before any projection
    forms: Ints  # (people,) positions in the model's forms
    heads: Ints  # (people,) positions in the model's group heads, or SHARED_HEAD

    @staticmethod
    def plain(vectors: Floats) -> Profiles:
        """On the first form and the shared head."""
        return Profiles(
            vectors, np.zeros(len(vectors), dtype=int), np.full(len(vectors), SHARED_HEAD)
        )

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, people: Ints | slice) -> Profiles:
        return Profiles(self.vectors[people], self.forms[people], self.heads[people])


@dataclass(frozen=True, eq=False)
class Ranking:
    majors: Ints  # (people, k) positions in the model's majors
    scores: Floats  # (people, k) fits, scaled to sum to 1 over all majors
    fit_ranks: Ints  # (people, k) the rank by fit alone, from 1


@dataclass(frozen=True, eq=False)
class Model:
    method: str
    majors: tuple[str, ...]
    items: tuple[str, ...]
    scale: Scale | None  # None for a model that reads likes
    fewest_answers: int
    encoder: Encoder
    directions: Floats  # (directions, dimensions) projected out for the shared head; may be empty
    head: Head
    shares: Floats  # (sources,) among the training people
    popularity: float
    forms: tuple[Form, ...]
    group_columns: tuple[str, ...] = ()
    group_heads: tuple[GroupHead, ...] = ()
    synthetic: bool = False
    texts: tuple[str, ...] = ()  # how each item is put to a person, where that is known
    terms: Terms = field(default_factory=Terms)
    population: Population | None = None
    provenance: Provenance = field(default_factory=Provenance)
    forms_by_length: bool = False  # format 1 chose a form by how many answers, and not by which
    catalogue: Catalogue = field(default_factory=Catalogue)
    # Without one, the majors are themselves the sources: the classes of the heads and shares.
    blend: Blend | None = None
    support_yields: bool = False  # for a person who has too few supported majors to fill a list

    def view(self, interests: Interests) -> Interests:
        """Interests about this model's items and, if it asks questions, as answers."""
        return interests.asked(self.items) if self.scale else interests.about(self.items)

    def can_rank(self, interests: Interests) -> Mask:
        return interests.per_person() >= self.fewest_answers

    def profile(self, interests: Interests, grouping: Grouping | None = None) -> Profiles:
        """`interests` are about the model's items.

        Only a model with group heads looks at `grouping`.
        """
        heads = np.full(len(interests), SHARED_HEAD)
        if self.group_heads and grouping:
            own = {
                tuple(map(group_key, entry.label)): index
                for index, entry in enumerate(self.group_heads)
            }
            by_group = [
                own.get(tuple(map(group_key, label)), SHARED_HEAD) for label in grouping.labels
            ]
            heads = np.array([*by_group, SHARED_HEAD])[grouping.codes]
        return Profiles(encode(self.encoder, interests), self._forms_of(interests), heads)

    def _forms_of(self, interests: Interests) -> Ints:
        if isinstance(interests, Ratings) and len(self.forms) > 1 and not self.forms_by_length:
            return nearest_forms(self.forms, ~np.isnan(interests.values))
        lengths = np.array([len(form.items) for form in self.forms])
        return np.abs(interests.per_person()[:, None] - lengths).argmin(axis=1)

    def head_at(self, index: int) -> Head:
        """A class for each major, to compare majors by. Fits come from `source_head_at`."""
        head = self.source_head_at(index)
        return self.blend.averaged(head) if self.blend else head

    def source_head_at(self, index: int) -> Head:
        """The head as it acts on unprojected vectors."""
        return self._projecting_head if index == SHARED_HEAD else self.group_heads[index].head

    def fits(self, profiles: Profiles) -> Floats:
        """(people, majors)"""
        fits = self._source_fits(profiles)
        return self.blend.of(fits).fits if self.blend else fits

    def sources_behind(self, profiles: Profiles, majors: Ints) -> Ints:
        """The source that gave its fit to each of the majors in each person's row."""
        if self.blend is None:
            return majors
        sources = self.blend.of(self._source_fits(profiles)).sources
        return np.take_along_axis(sources, majors, axis=1)

    def _source_fits(self, profiles: Profiles) -> Floats:
        """`p(source | x) · share^(popularity − 1)`, (people, sources).

        Worked out in double precision and then rounded, so that the size of a batch cannot tip a
        close call.
        """
        fits = np.empty((len(profiles), len(self.shares)), dtype=np.float32)
        for index in set(profiles.heads.tolist()):
            people = profiles.heads == index
            chances = softmax(
                self.source_head_at(index).logits(profiles.vectors[people]).astype(np.float32)
            )
            chances *= self._popularity_weights
            fits[people] = chances
        return fits

    def shortlist(self, profiles: Profiles, depth: int = CANDIDATES) -> tuple[Shortlist, Floats]:
        """Each person's best fits, and the sum of all their fits."""

        def best_of(people: slice) -> tuple[Shortlist, Floats]:
            return self._shortlist_batch(profiles.take(people), depth)

        batches, totals = zip(*side_by_side(best_of, self.batches(len(profiles))), strict=True)
        majors = np.vstack([batch.majors for batch in batches])
        fits = np.vstack([batch.fits for batch in batches])
        supported = None
        if batches[0].supported is not None:
            supported = np.vstack([batch.supported for batch in batches])
        return Shortlist(majors, fits, supported), np.concatenate(totals)

    def _shortlist_batch(self, profiles: Profiles, depth: int) -> tuple[Shortlist, Floats]:
        fits = self._source_fits(profiles)
        blended = self.blend.of(fits) if self.blend else None
        fits = blended.fits if blended else fits
        best = best_fits(fits, depth)
        sources, supported = best.majors, None
        if blended:
            sources = np.take_along_axis(blended.sources, best.majors, axis=1)
            # What a person enjoys supports only the first of twins, so the rest are never lifted.
            supported = ~np.take_along_axis(blended.echoes, best.majors, axis=1)
        if self._support:
            enjoyed = self._support.holds(profiles.vectors, profiles.forms, sources)
            if self.support_yields:
                usable = enjoyed if supported is None else enjoyed & supported
                enjoyed |= too_few(replace(best, supported=usable), self.terms.fit_floor)[:, None]
            supported = enjoyed if supported is None else enjoyed & supported
        return Shortlist(best.majors, best.fits, supported), fits.sum(axis=1, dtype=np.float64)

    def rank(self, profiles: Profiles, k: int) -> Ranking:
        k = min(k, len(self.majors))
        shortlist, totals = self.shortlist(profiles, max(k, CANDIDATES))
        order = np.tile(np.arange(k), (len(profiles), 1))
        for index, form in enumerate(self.forms):
            people = np.flatnonzero((profiles.forms == index) & (profiles.heads == SHARED_HEAD))
            if form.offsets and len(people):
                order[people] = form.offsets.order(
                    shortlist.take(people), profiles.vectors[people], k
                )
        rows = np.arange(len(order))[:, None]
        return Ranking(
            shortlist.majors[rows, order], shortlist.fits[rows, order] / totals[:, None], order + 1
        )

    def batches(self, people: int) -> list[slice]:
        """Runs of people whose fits for every major stay in the processor's cache."""
        return blocks(people, max(_CACHED_FITS // len(self.majors), _SMALLEST_BATCH))

    @cached_property
    def _projecting_head(self) -> Head:
        # (x P) W = x (P W), so projecting the weights once saves projecting every person.
        return Head(project(self.head.weights.T, self.directions).T, self.head.intercepts)

    @cached_property
    def _support(self) -> Support | None:
        least = self.terms.least_support
        if not (least and self.scale and isinstance(self.encoder, CompletingEncoder)):
            return None
        return Support.of(
            self.head.weights, self.encoder.centres, self.scale.middle, self.forms, least
        )

    @cached_property
    def _popularity_weights(self) -> Floats:
        return (self.shares ** (self.popularity - 1)).astype(np.float32)


def encode(encoder: Encoder, interests: Interests) -> Floats:
    if encoder is None:
        return np.zeros((len(interests), 0))
    # An encoder is only ever given the kind of interests that it was fitted on.
    return encoder.encode(interests)  # type: ignore[arg-type]
