"""From people to a starter model."""

from dataclasses import dataclass, replace

import numpy as np
from crowds import summarise
from links import ITEM_SUBJECTS, LINKS, MAJORS
from people import answers_of
from scoring import activity_head, shares_of, subject_head

from fairpath.advice.instrument import Instrument
from fairpath.advice.model.forms import Form
from fairpath.advice.model.model import Level, Model
from fairpath.advice.model.subjects import Subjects
from fairpath.advice.starter import UNDECIDED
from fairpath.advice.starter.activities import ACTIVITIES, BY_NUMBER, SCALE, SHORT_FORM, recognised
from fairpath.advice.starter.linking import Linking
from fairpath.advice.starter.outlook import outlook_of
from fairpath.advice.starter.provenance import STARTER_PROVENANCE
from fairpath.advice.starter.subjects import SUBJECTS
from fairpath.advice.training.balancing import balanced_on_population
from fairpath.core.completing_encoder import CompletingEncoder
from fairpath.core.head import Head
from fairpath.core.reranking.lifts import Terms

ITEMS = tuple(ACTIVITIES)
# Return links depend on this order. It goes round the themes, and opens with the four activities of
# each that best tell the test takers' majors apart.
ASKING_ORDER = (
    *("R1", "I1", "A1", "S1", "E3", "C3", "R2", "I2", "A3", "S2", "E5", "C4"),
    *("R4", "I7", "A5", "S3", "E6", "C5", "R5", "I8", "A7", "S7", "E7", "C6"),
    *("R3", "I3", "A2", "S4", "E1", "C1", "R6", "I4", "A4", "S5", "E2", "C2"),
    *("R7", "I5", "A6", "S6", "E4", "C7", "R8", "I6", "A8", "S8", "E8", "C8"),
)


@dataclass(frozen=True)
class Recipe(Linking):
    """Weights are on a major's logit. docs/starter.md gives the reason for each step."""

    # Activities
    label_weight: float = 0.2  # for each point of a label and each step of an answer
    label_doubt: float = 0.06  # the prior's standard deviation around it; 0 keeps the labels
    link_beside_label: float = 0.3  # the links' share of the labels, in a major that has its own
    link_as_label: float = 0.6  # points of a label for each point of a link, in one that has none
    level_discount: float = 0.35  # of what answering high or low throughout says
    # For no link to anything enjoyed; for links of 1 to 3; and for a 3 that has the top answer.
    strongest_link_weights: tuple[float, ...] = (-0.8, -0.6, -0.2, 0, 0.5)

    # Subjects
    named_weight: float = 5.0

    # How common majors are. A fifth of the test takers studied psychology, so shares are capped.
    popularity: float = 0.58
    largest_share: float = 0.03
    largest_short_share: float = 0.01
    smallest_share: float = 0.001

    # Balance
    reach_of_three: int = 40
    reach_of_five: int = 70
    log_merit: float = 0.2
    few_marks: int = 5
    focused_floor: float = 0.1
    headroom: float = 0.85
    batches: int = 8


def level_shares(people, recipe):
    """How common each major is at each level; 0 where it is not offered.

    Awards alone miss the students who are bound for law or medicine, so at the bachelor's level
    the test takers count as much.
    """
    shares = {}
    for level in ("bachelor", "short"):
        outlooks = [outlook_of(major, level) for major in MAJORS]
        offered = np.array([level in outlook.levels for outlook in outlooks])
        awards = offered * [outlook.degrees.total for outlook in outlooks]
        found, largest = awards / awards.sum(), recipe.largest_short_share
        if level == "bachelor":
            found, largest = (found + shares_of(people.graduates)) / 2, recipe.largest_share
        found = offered * found.clip(recipe.smallest_share, largest)
        shares[level] = found / found.sum()
    return shares


def unbalanced(people, recipe):
    """The model that ranks by fit alone."""
    centres = answers_of(people.visitors).mean(axis=0)
    covariance = np.cov(np.vstack([answers_of(people.visitors), answers_of(people.raters)]).T)
    encoder = CompletingEncoder(centres, covariance)
    by_level = level_shares(people, recipe)
    shares = np.max(list(by_level.values()), axis=0)
    shares /= shares.sum()
    ratios = activity_head(people, centres, covariance, recipe)

    short, by_number, long = (
        np.array([ITEMS.index(item) for item in items])
        for items in (ASKING_ORDER[:SHORT_FORM], BY_NUMBER[:SHORT_FORM], ASKING_ORDER)
    )
    forms = (
        *(Form(items) for items in (short, by_number, long)),
        *(Form(items, subjects=True) for items in (short[:0], short)),
    )
    subjects = Subjects(
        names=tuple(SUBJECTS),
        labels=tuple(SUBJECTS.values()),
        sources=MAJORS,
        head=subject_head(shares, recipe),
        named_weight=recipe.named_weight,
        strongest_link_weights=np.array(recipe.strongest_link_weights),
        few_marks=recipe.few_marks,
        focused_floor=recipe.focused_floor,
        links=LINKS,
        item_subjects=ITEM_SUBJECTS,
        item_links=LINKS[ITEM_SUBJECTS] * (ratios.weights > 0),
    )
    either = Terms(
        fit_floor=0, log_merit=recipe.log_merit, headroom=recipe.headroom, batches=recipe.batches
    )
    return Model(
        method="unaware",
        majors=MAJORS,
        instrument=recognised(Instrument(ITEMS, SCALE, SHORT_FORM // 2)),
        encoder=encoder,
        directions=np.zeros((0, len(ITEMS))),
        head=Head(ratios.weights, ratios.intercepts + np.log(shares)),
        shares=shares,
        popularity=recipe.popularity,
        forms=forms,
        terms=(
            replace(either, keep=1, places=3, reach=recipe.reach_of_three),
            replace(either, keep=3, places=5, reach=recipe.reach_of_five),
        ),
        provenance=STARTER_PROVENANCE,
        subjects=subjects,
        levels=tuple(
            Level(name, np.flatnonzero(own), own[own > 0], forms) for name, own in by_level.items()
        ),
        undecided=UNDECIDED,
    )


def with_population(people, recipe):
    """The model, ready for its offsets to be fitted."""
    model = unbalanced(people, recipe)
    return replace(model, method="fair", group_columns=("gender",), population=summarise(people))


def build(people, recipe):
    model = with_population(people, recipe)
    forms = {
        name: balanced_on_population(model.at_level(name), model.forms)
        for name in model.level_names
    }
    levels = tuple(replace(level, forms=forms[level.name]) for level in model.levels)
    return replace(model, forms=forms[model.level], levels=levels)
