"""A model as data for the script. static/app/shapes.d.ts describes each field."""

from itertools import pairwise
from typing import Any

import numpy as np

from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.marks import unserved_subjects
from fairpath.advice.advising.reasons import is_explainable
from fairpath.advice.advising.return_link import (
    TOPIC_WIDTH,
    AskingOrder,
    asking_orders,
    hashed,
)
from fairpath.advice.model.blend import Blend
from fairpath.advice.model.formats import TwinBlend
from fairpath.advice.model.forms import Form
from fairpath.advice.model.model import SHARED_HEAD, Model
from fairpath.advice.model.subjects import Subjects
from fairpath.advice.starter.facts import all_facts
from fairpath.core.arrays import Floats
from fairpath.core.completing_encoder import CompletingEncoder
from fairpath.core.linear_encoders import LikesEncoder, RatingsEncoder
from fairpath.core.ncf.encoder import NcfEncoder
from fairpath.core.reranking.lifts import Lifts, candidates_among

type Json = dict[str, Any]
_QUESTIONS_A_PAGE = 6


def why_not_in_script(model: Model) -> str | None:
    """With the remedy. `serve` asks its API for such a model's lists."""
    if isinstance(model.encoder, NcfEncoder):
        return "it is not linear. Train one with the default --method"
    if model.support or (isinstance(model.encoder, RatingsEncoder) and model.encoder.averaged):
        return "it was made from an earlier starter. Run `fairpath tailor starter` on your majors"
    if isinstance(model.blend, TwinBlend):
        return "an earlier release tailored it. Run `fairpath tailor` on your majors again"
    return None


def model_data(adviser: Adviser) -> Json:
    model, orders = adviser.model, asking_orders(adviser)
    topics = orders[0].topics
    return {
        "fingerprint": orders[0].model,
        "items": model.items,
        "choices": [choice.value for choice in adviser.choices],
        "orders": [_order(order, model) for order in orders],
        "majors": model.majors if why_not_in_script(model) else [],
        "majorHashes": [orders[0].hashes_of(major) for major in model.majors],
        "topicHashes": [hashed(topic, TOPIC_WIDTH) for topic in (*topics, *absent_majors(model))],
        "firstAbsent": len(topics),
        "unserved": unserved_subjects(model).tolist(),
        "elsewhere": {name: _elsewhere(model, name) for name in model.level_names},
        "levels": model.level_names,
        "places": model.places,
        "keep": model.terms[-1].keep,
        "fewestAnswers": model.instrument.fewest_answers,
        "readsLikes": model.scale is None,
        "explains": is_explainable(model),
        "weights": None if why_not_in_script(model) else _weights(adviser),
    }


def absent_majors(model: Model) -> list[str]:
    """Those that a student's words can name, and that the college lacks.

    The app marks them like any topic, so that it can say so again when the link is opened.
    """
    if not (model.subjects and model.takes_subjects):
        return []
    offered = {*model.subjects.sources, *model.programmes, *model.catalogue.own_names}
    return [major for major in all_facts() if major not in offered]


def _elsewhere(model: Model, name: str) -> Json:
    """For each topic whose main majors the level lacks: a level that has some, and their topics."""
    offered = {level.name: set(level.majors.tolist()) for level in model.levels}
    if not model.subjects or name not in offered:
        return {}
    offered[model.level] = set(range(len(model.majors)))
    found, first = {}, len(model.subjects.names)
    for topic, links in enumerate(model.subjects.topic_links):
        main = [at for at in (-model.shares).argsort().tolist() if links[at] == links.max()]
        if offered[name].isdisjoint(main):
            level = next(other for other, majors in offered.items() if majors.intersection(main))
            topics = [first + at for at in main if at in offered[level]]
            found[str(topic)] = {"level": level, "topics": topics}
    return found


def _order(order: AskingOrder, model: Model) -> Json:
    items = [model.items.index(question.item) for question in order.questions]
    pages = [
        {"from": first, "to": min(first + _QUESTIONS_A_PAGE, end), "total": end}
        for start, end in pairwise([0, *order.form_lengths])
        for first in range(start, end, _QUESTIONS_A_PAGE)
    ]
    return {"mark": order.mark, "items": items, "pages": pages}


def _weights(adviser: Adviser) -> Json:
    model, encoder = adviser.model, adviser.model.encoder
    head = model.source_head_at(SHARED_HEAD)
    leanings: list[Json] = []
    levels = {name: _level(adviser.ranker(name), model, leanings) for name in model.level_names}
    return {
        # In full, since an answer counts as enjoyed only if it is above its centre.
        "centres": getattr(encoder, "centres", np.zeros(len(model.items))).tolist(),
        "covariance": [_short(row[: at + 1]) for at, row in enumerate(encoder.covariance)]
        if isinstance(encoder, CompletingEncoder)
        else None,
        "rarity": _short(encoder.rarity) if isinstance(encoder, LikesEncoder) else None,
        "head": _short((_basis(model) @ head.weights).T),
        "popularity": model.popularity,
        "subjects": model.subjects and _subjects(model.subjects),
        "blend": model.blend and _blend(model.blend),
        "leanings": leanings,
        "levels": levels,
    }


def _basis(model: Model) -> Floats:
    """(items, dimensions). It is multiplied into each head, so the script works on items alone."""
    if isinstance(model.encoder, RatingsEncoder | LikesEncoder):
        return model.encoder.basis
    return np.eye(len(model.items), len(model.items) if model.encoder else 0)


def _blend(blend: Blend) -> list[Json]:
    return [
        {
            "own": np.flatnonzero(own).tolist(),
            "borrowed": np.flatnonzero(borrowed).tolist(),
            "share": share,
        }
        for own, borrowed, share in zip(
            blend.members, blend.borrowed, blend.shares.tolist(), strict=True
        )
    ]


def _subjects(subjects: Subjects) -> Json:
    return {
        "count": len(subjects.names),
        "head": _short(subjects.head.weights.T),
        "intercepts": _short(subjects.head.intercepts),
        "namedWeight": subjects.named_weight,
        "strongestLinkWeights": subjects.strongest_link_weights.tolist(),
        "fewMarks": subjects.few_marks,
        "focusedFloor": subjects.focused_floor,
        "links": subjects.links.T.tolist(),
        "itemLinks": subjects.item_links.T.tolist(),
        "itemSubjects": subjects.item_subjects.tolist(),
    }


def _level(level: Model, whole: Model, leanings: list[Json]) -> Json:
    position = {major: at for at, major in enumerate(whole.majors)}
    majors, terms = [position[major] for major in level.majors], level.terms[0]
    return {
        "majors": majors,
        "sources": list(range(len(level.shares))) if level.blend else majors,
        "intercepts": _short(level.head.intercepts),
        "shares": _short(level.shares, 12),
        "terms": {
            "keep": terms.keep,
            "places": terms.places,
            "fitFloor": terms.fit_floor,
            "reach": terms.reach,
            "candidates": candidates_among(len(majors), terms),
            "logMerit": terms.log_merit,
            "liftsUnsupported": terms.lifts_unsupported,
        },
        "forms": [
            {
                "items": form.items.tolist(),
                "subjects": form.subjects,
                "offsets": _offsets(form, level, leanings),
            }
            for form in level.forms
        ],
    }


def _offsets(form: Form, model: Model, leanings: list[Json]) -> Json | None:
    """Levels share their leanings, so each is added to `leanings` once."""
    if not form.offsets:
        return None
    offsets = form.offsets[0]
    leaning, basis = offsets.leaning, _basis(model)
    heads = [
        {
            "weights": _short((head.weights if form.subjects else basis @ head.weights).T),
            "intercepts": _short(head.intercepts),
        }
        for head in leaning.heads
    ]
    prices = _short(np.swapaxes(offsets.prices, -1, -2))
    own = {"heads": heads, "shares": _short(leaning.shares, 12), "axes": _short(leaning.axes.T)}
    if own not in leanings:
        leanings.append(own)
    common = {"leaning": leanings.index(own)}
    if isinstance(offsets, Lifts):
        lifts = {
            "prices": prices,
            "bonuses": _short(offsets.bonuses),
            "typicalFit": offsets.typical_fit,
        }
        return common | {"lifts": lifts}
    return common | {"parity": prices}


def _short(numbers: Floats, decimals: int = 7) -> list[Any]:
    """To about the precision of a fit, which halves the download."""
    return numbers.astype(np.float64).round(decimals).tolist()
