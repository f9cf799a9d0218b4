"""The majors that are most like another."""

import numpy as np

from fairpath.advice.model.model import SHARED_HEAD, Model

MOST_NEIGHBOURS = 5


def neighbours(model: Model, major: str) -> list[str]:
    """The majors that the same interests point to, most alike first.

    A model that reads no interests has none.
    """
    head = model.subjects.head if model.subjects else model.source_head_at(SHARED_HEAD)
    weights = (model.blend.averaged(head) if model.blend else head).weights
    # Adding one vector to every major's weights changes no fit, so it must change no likeness.
    centred = weights - weights.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=0)
    directions = centred / np.where(lengths > 0, lengths, 1)
    own = model.majors.index(major)
    likeness = directions[:, own] @ directions
    order = np.argsort(-likeness, kind="stable").tolist()
    alike = [model.majors[other] for other in order if other != own and likeness[other] > 0]
    return alike[:MOST_NEIGHBOURS]
