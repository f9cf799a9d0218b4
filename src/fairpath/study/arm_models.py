"""The models behind a study's arms, as the bytes that it stores, and how they give reasons."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import numpy as np

from fairpath.advice.advising.reasons import Explanation, Merit, best_reasons
from fairpath.advice.model.file import load_model, model_bytes, model_from_bytes
from fairpath.advice.model.formats import FormByLength
from fairpath.advice.model.model import Model
from fairpath.advice.starter import STARTER_MODEL
from fairpath.core.arrays import Floats
from fairpath.study.codes import RECOMMENDATIONS
from fairpath.study.gender_arms import (
    as_served,
    by_fit_alone,
    matched_by_gender,
    starter_behind,
    tilted_by_gender,
)
from fairpath.tables.ratings import YES_OR_NO

_STARTER = "starter"
_DERIVED = {
    "starter-matched": matched_by_gender,
    "starter-aware": tilted_by_gender,
    "starter-unaware": by_fit_alone,
}
BUILT_IN = (_STARTER, *_DERIVED)


def arm_content(name: str, folder: Path, pinned: Mapping[str, bytes]) -> bytes:
    """`pinned` holds the built-in models that a study must keep, by name.

    A file is taken byte for byte: written anew in a later format, it would make a new version of
    the study.
    """
    if name not in BUILT_IN:
        load_model(folder / name)  # so that a fault is reported with the file's name
        return (folder / name).read_bytes()
    if name in pinned:
        return pinned[name]
    starter = _starter_content(pinned)
    return starter if name == _STARTER else model_bytes(_DERIVED[name](model_from_bytes(starter)))


def arm_model(content: bytes, level: str | None = None) -> Model:
    """At a level, or its default one, and with its shortest list."""
    return as_served(model_from_bytes(content).at_level(level).for_lists_of(RECOMMENDATIONS))


def merit_for(models: Iterable[Model]) -> Merit:
    """One way of picking reasons for all arms.

    Models of format 1 keep theirs, so that no treatment changes midway.
    """
    for model in models:
        if isinstance(model.forms[0], FormByLength):
            return partial(_raising_most, middle=(model.scale or YES_OR_NO).middle)
    return best_reasons


def _starter_content(pinned: Mapping[str, bytes]) -> bytes:
    if _STARTER in pinned:
        return pinned[_STARTER]
    for name in _DERIVED:
        if name in pinned:
            return model_bytes(starter_behind(model_from_bytes(pinned[name])))
    return STARTER_MODEL.read_bytes()


def _raising_most(explanation: Explanation, middle: float) -> Floats:
    """The answers that raised a major most, with those above the scale's middle first."""
    parts = explanation.parts.astype(np.float64)
    head_start = np.where(
        explanation.answers[:, None, :] > middle, parts.max(axis=2, keepdims=True), 0
    )
    return np.where(parts > 0, parts + head_start, 0)
