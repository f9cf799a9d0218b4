"""Linear encoders: a person's vector is their weighed answers times a basis, so any score splits over the answers."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairpath.data.arrays import Floats
from fairpath.data.interests import Interests, Likes, Ratings
from fairpath.model.svd import principal_axes, product

DIMENSIONS = 100
_PEOPLE_A_DIMENSION = 10


@dataclass(frozen=True, eq=False)
class RatingsEncoder:
    centres: Floats  # (items,) the mean answers
    basis: Floats  # (items, dimensions)
    averaged: bool = False  # `basis` marks themes, and each dimension is the mean of the answers given in its theme

    def weigh(self, ratings: Ratings) -> Floats:
        answered = ~np.isnan(ratings.values)
        centred = np.where(answered, ratings.values - self.centres, 0)
        return centred / np.maximum(answered @ self.basis @ self.basis.T, 1) if self.averaged else centred

    def encode(self, ratings: Ratings) -> Floats:
        return self.weigh(ratings) @ self.basis


@dataclass(frozen=True, eq=False)
class LikesEncoder:
    rarity: Floats  # (items,) the square root of inverse document frequency
    basis: Floats  # (items, dimensions)

    def weigh(self, likes: Likes) -> sparse.csr_array:
        return _unit_rows(likes.matrix, self.rarity)

    def encode(self, likes: Likes) -> Floats:
        return product(self.weigh(likes), self.basis)


def fit_linear(interests: Interests, seed: int) -> RatingsEncoder | LikesEncoder:
    # With nearly as many dimensions as people, the basis would span their rows, and give them away.
    dimensions = max(1, min(DIMENSIONS, len(interests) // _PEOPLE_A_DIMENSION))
    if isinstance(interests, Likes):
        # Without the logarithm, the long tail's noise fills the vectors of training people and fails new ones.
        rarity = np.sqrt(np.log1p(len(interests) / interests.per_item())).astype(np.float32)
        return LikesEncoder(rarity, principal_axes(_unit_rows(interests.matrix, rarity), dimensions, seed))
    centres = np.nanmean(interests.values, axis=0)
    if len(centres) <= DIMENSIONS:
        return RatingsEncoder(centres, np.eye(len(centres)))
    return RatingsEncoder(centres, principal_axes(np.nan_to_num(interests.values - centres), dimensions, seed))


def _unit_rows(matrix: sparse.csr_array, rarity: Floats) -> sparse.csr_array:
    lengths = np.sqrt(matrix @ rarity**2)
    values = rarity[matrix.indices] / np.repeat(lengths, np.diff(matrix.indptr))
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
