"""A whole study's results."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass

import polars as pl

from fairpath.errors import InputError
from fairpath.study.analysis.acceptance import (
    TERMS,
    Exclusion,
    adjusted_difference,
    association,
    odds_ratio,
    of_acceptance,
    of_variable,
    standardised,
    t_test,
)
from fairpath.study.analysis.data import Responses, Sample
from fairpath.study.analysis.description import Description, describe
from fairpath.study.analysis.plan import (
    Planned,
    first_planned,
    plan_fingerprint,
    scales_to_score,
    versions_in,
)
from fairpath.study.analysis.questions import Outcome, Variable, outcomes, role_of, variables
from fairpath.study.analysis.statistics import Contrast, Effect, holm
from fairpath.study.codes import AGREEMENT
from fairpath.study.plan import ACCEPTANCE, AnalysisPlan
from fairpath.tables.labels import counted, some
from fairpath.tables.table import Table, fold

_USUAL_REFERENCE, _USUAL_SECOND = "aware", "debiased"
_OPTIONAL = ("age", "standing", "open", *AGREEMENT, "major", "perceived")
_USABILITY = {"use_again": "Would use it again", "recommend_to_others": "Would recommend it"}


@dataclass(frozen=True)
class BothWays:
    """One question, tested as the paper did and soundly.

    Attributes:
        name: A short key.
        title: Its label in the report.
        as_published: By the paper's method.
        sound: By the sound method.
    """

    name: str
    title: str
    as_published: Effect
    sound: Effect


@dataclass(frozen=True)
class Analysis:
    """A study's results: the `result` of the report that `analyze` returns.

    Attributes:
        synthetic: Whether the ratings were simulated.
        people: How many people the table holds.
        ratings: How many ratings they gave.
        primary: The main comparison: the plan's, or else that of acceptance.
        as_published: The same arms by the paper's t-test on single ratings.
        contrasts: Acceptance in every arm against the reference, adjusted for the strata.
        exclusions: The main comparison with people added or left out.
        associations: What goes with accepting a major.
        usability: The arms' differences on using it again and recommending it.
        description: Who took part, and how they answered.
        notes: What a reader should know about these data.
        outcomes: The researcher's own questions and scales.
        versions: Which versions of the study were pooled or left out.
        arm_models: The model of each arm, where the study's versions agree on it.
        plan: The plan that was followed, with any departures, if the study has one.
        read: What reading the ratings kept and left out.
        unanswered: The optional columns in which nobody has an answer.
    """

    synthetic: bool
    people: int
    ratings: int
    primary: Contrast
    as_published: Contrast
    contrasts: tuple[Contrast, ...]
    exclusions: tuple[Exclusion, ...]
    associations: tuple[BothWays, ...]
    usability: tuple[BothWays, ...]
    description: Description
    notes: tuple[str, ...]
    outcomes: tuple[Outcome, ...]
    versions: tuple[str, ...]
    arm_models: dict[str, str]
    plan: Planned | None
    read: tuple[str, ...]
    unanswered: tuple[str, ...]


def analyse(sample: Sample, reference: str | None) -> Analysis:
    responses = sample.responses
    ratings, people = responses.ratings, responses.people
    randomised = people.filter("randomised")
    arms = _in_order(people, reference, sample.plan)
    pairs = [(arm, arms[0]) for arm in arms[1:]]

    differences = holm([adjusted_difference(randomised, *pair) for pair in pairs])
    contrasts = tuple(
        Contrast(
            **asdict(found),
            arm=pair[0],
            reference=pair[1],
            effect_size=standardised(randomised, found, *pair),
        )
        for pair, found in zip(pairs, differences, strict=True)
    )
    primary = published = Contrast(
        reason="there is only one arm" if arms else "nobody has rated a major yet"
    )
    if pairs:
        primary = contrasts[0]
        published = Contrast(
            **asdict(t_test(ratings, "score", *pairs[0])), arm=arms[1], reference=arms[0]
        )

    secondary = [
        (t.name, t.title, association(ratings, t, sound=False), association(ratings, t, sound=True))
        for t in TERMS
    ]
    secondary += [
        (
            name,
            f"{title}: {pair[0]} against {pair[1]}",
            t_test(people, name, *pair),
            odds_ratio(randomised, name, *pair),
        )
        for pair in pairs
        for name, title in _USABILITY.items()
    ]
    corrected = holm([entry[3] for entry in secondary])
    both = tuple(
        BothWays(*entry[:3], sound) for entry, sound in zip(secondary, corrected, strict=True)
    )
    own = _own_outcomes(sample, arms)
    if sample.plan and sample.plan.primary_outcome != ACCEPTANCE:
        planned = (entry.contrasts[0] for entry in own if entry.role == "primary")
        primary = next(planned, Contrast(reason="nobody was asked the plan's primary outcome"))
    return Analysis(
        synthetic=responses.synthetic,
        people=len(people),
        ratings=ratings["score"].count(),
        primary=primary,
        as_published=published,
        contrasts=contrasts,
        exclusions=tuple(_exclusions(sample, *pairs[0])) if pairs else (),
        associations=both[: len(TERMS)],
        usability=both[len(TERMS) :],
        description=describe(sample, arms),
        notes=tuple(_notes(responses)),
        outcomes=own,
        versions=sample.version_notes,
        arm_models=_arm_models(sample),
        plan=_planned(sample, arms),
        read=sample.read,
        unanswered=tuple(name for name in _OPTIONAL if not ratings[name].count()),
    )


def _own_outcomes(sample: Sample, arms: list[str]) -> tuple[Outcome, ...]:
    kept = sample.kept
    if kept is None or not sample.protocols:
        return ()
    assigned = kept.text("arm").set(kept.text("randomised").ne_missing("yes"), None)
    return outcomes(_measured(sample, kept), assigned, arms, _primary_outcome(sample))


def _primary_outcome(sample: Sample) -> str:
    return sample.plan.primary_outcome if sample.plan else ACCEPTANCE


def _arm_models(sample: Sample) -> dict[str, str]:
    models: dict[str, set[str]] = {}
    for protocol in sample.protocols.values():
        for arm in protocol.arms:
            models.setdefault(arm.name, set()).add(arm.model)
    return {name: found.pop() for name, found in models.items() if len(found) == 1}


def _measured(sample: Sample, people: Table) -> list[Variable]:
    seen = versions_in(people)
    protocols = {key: protocol for key, protocol in sample.protocols.items() if key in seen}
    scales = scales_to_score(sample.protocols)
    return variables(people, protocols, scales, _primary_outcome(sample))


def _planned(sample: Sample, arms: list[str]) -> Planned | None:
    protocol = first_planned(sample.protocols)
    if protocol is None or (plan := protocol.plan) is None:
        return None
    departures = list(sample.changes_of_plan)
    if (arms[1], arms[0]) != plan.contrast:
        departures.append(
            f"The plan compares {' with '.join(plan.contrast)}, "
            f"but this report was asked to compare {arms[1]} with {arms[0]}."
        )
    analysed = len(sample.responses.people.filter("randomised", pl.col("rated") > 0))
    if analysed != plan.target_size:
        departures.append(
            f"The plan's target is {plan.target_size:,} people, and this report has {analysed:,}."
        )
    if sample.version_notes:
        departures.append("The study's file was changed after people began.")
    return Planned(
        fingerprint=plan_fingerprint(protocol),
        primary_outcome=plan.primary_outcome,
        hypothesis=plan.hypothesis,
        target_size=plan.target_size,
        alpha=plan.alpha,
        departures=tuple(departures),
    )


def _in_order(people: pl.DataFrame, reference: str | None, plan: AnalysisPlan | None) -> list[str]:
    """The reference arm, the arm of the primary comparison, then the rest."""
    arms = people["arm"].unique().to_list()
    compared = (_USUAL_SECOND, _USUAL_REFERENCE)
    if plan:
        compared = plan.contrast
        arms = list({*arms, *compared})
    wanted = fold(reference or compared[1])
    if wanted not in map(fold, arms) and len(arms) > 1:
        raise InputError(
            f"There is no arm '{reference or _USUAL_REFERENCE}'. "
            f"Name one of {some(sorted(arms))} with --reference."
        )
    return sorted(arms, key=lambda arm: (fold(arm) != wanted, fold(arm) != fold(compared[0]), arm))


def _exclusions(sample: Sample, arm: str, reference: str) -> Iterable[Exclusion]:
    primary = _primary_outcome(sample)
    if primary == ACCEPTANCE or sample.participants is None:
        return of_acceptance(sample, arm, reference)
    measured = _measured(sample, sample.participants)
    planned = next((one for one in measured if role_of(one, primary) == "primary"), None)
    return of_variable(sample, planned, arm, reference) if planned else ()


def _notes(responses: Responses) -> Iterator[str]:
    people = responses.people
    if blank := responses.ratings["score"].null_count():
        yield f"Left out {counted(blank, 'row')} with no answer on acceptance."
    if 0 < (ageless := people["age"].null_count()) < len(people):
        yield (
            f"The models that control for age leave out {counted(ageless, 'person', 'people')} "
            "with no age."
        )
