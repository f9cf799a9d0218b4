"""Which versions of a study may be pooled, and where the study or its analysis left its plan."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl
from pydantic import ValidationError

from fairpath.errors import InputError
from fairpath.study.flow import texts_for
from fairpath.study.plan import AnalysisPlan, ItemScale
from fairpath.study.protocol import Protocol, fingerprint
from fairpath.tables.labels import counted, some
from fairpath.tables.table import Table

VERSION = "protocol_version"
_REMEDY = "Choose which to analyse with --version, or pool them with --pool-versions."


def read_protocols(stored: Mapping[str, object]) -> dict[str, Protocol]:
    try:
        return {version: Protocol.model_validate(dump) for version, dump in stored.items()}
    except ValidationError:
        raise InputError(
            "protocols.json is damaged, or is from a newer fairpath. Export the study again."
        ) from None


def versions_in(table: Table) -> list[str]:
    if not table.has(VERSION):
        return []
    return table.text(VERSION).drop_nulls().unique(maintain_order=True).to_list()


def require_known(wanted: Sequence[str], known: Sequence[str]) -> None:
    for version in wanted:
        if version not in known:
            raise InputError(
                f"--version {version}: nobody has that version. "
                f"These data have {some(known) or 'none'}."
            )


def pooling_notes(
    seen: Mapping[str, int],
    protocols: Mapping[str, Protocol],
    participants: Table | None,
    *,
    asked: bool,
) -> list[str]:
    """What to say of pooling these versions, each with its number of people.

    Raises:
        InputError: If they differ materially, or may, and pooling was not `asked` for.
    """
    if len(seen) < 2:
        return []
    versions = ", ".join(f"{key} ({counted(n, 'person', 'people')})" for key, n in seen.items())
    if participants is None or not set(seen) <= set(protocols):
        problem = "They can be compared only in the study's folder or a whole export."
    elif changes := _changes([_substance(protocols[key], key, participants) for key in seen]):
        problem = f"They differ in {some(changes)}."
    else:
        return [f"Pooled, since their arms and shared questions agree: the versions {versions}."]
    if not asked:
        raise InputError(f"People saw the versions {versions}. {problem} {_REMEDY}")
    return [f"Pooled on request: the versions {versions}. {problem}"]


def _changes(versions: Sequence[Mapping[str, object]]) -> list[str]:
    """A question that only some versions ask is no change: the others' people did not answer it."""
    values: dict[str, set[object]] = {}
    for version in versions:
        for subject, value in version.items():
            values.setdefault(subject, set()).add(value)
    return [subject for subject, distinct in values.items() if len(distinct) > 1]


def _substance(protocol: Protocol, version: str, participants: Table) -> dict[str, object]:
    """All that gives an arm or an answer its meaning, by what to call it."""
    rated = protocol.recommendations
    found: dict[str, object] = {
        "their arms": frozenset(arm.name for arm in protocol.arms),
        "whether subjects are asked": any(page.subjects for page in protocol.pages),
        "the question accept": _words(rated.accept, *_listed(rated.accept_choices)),
        "the question perceived": _words(rated.perceived, *_listed(rated.perceived_choices)),
    }
    used = participants.frame.select(
        participants.text(column) for column in (VERSION, "arm", "model_version")
    )
    for used_version, arm_name, model in used.drop_nulls().unique(maintain_order=True).rows():
        if used_version == version:
            found[f"the model of {arm_name}"] = model
    for arm in protocol.arms:
        explanation = texts_for(protocol, arm.name).explanation
        own_pages = [page.intro for page in protocol.pages if arm.name in page.arms]
        found[f"the presentation of {arm.name}"] = _words(
            arm.presentation, arm.intro or "", explanation, *own_pages
        )
    for question in protocol.questions:
        by_gender = {str(gender): text for gender, text in question.text_by_gender.items()}
        found[f"the wording of {question.id}"] = _words(question.text, *_listed(by_gender))
        found[f"the answers to {question.id}"] = _words(
            question.kind, *_listed(protocol.choices_of(question))
        )
    return found


def _listed(labels: Mapping[str, str]) -> Iterator[str]:
    return (f"{code} {label}" for code, label in sorted(labels.items()))


def _words(*texts: str) -> tuple[str, ...]:
    """Capitals, spacing and the punctuation of sentences change no meaning."""
    return tuple(re.findall(r"[^\s.,;:!?]+", " ".join(texts).casefold()))


@dataclass(frozen=True)
class Planned:
    """The plan that an analysis followed: the first that the study had.

    Attributes:
        fingerprint: As in the preregistration, which identifies the plan.
        primary_outcome: "accept", a question's id or a scale's name.
        hypothesis: In the researcher's words.
        target_size: How many people were to be analysed.
        alpha: The level of every test.
        departures: Each way in which the study or its analysis differs from the plan.
    """

    fingerprint: str
    primary_outcome: str
    hypothesis: str
    target_size: int
    alpha: float
    departures: tuple[str, ...]


def plan_fingerprint(protocol: Protocol) -> str:
    return fingerprint(protocol.model_dump_json(include={"plan", "item_scales"}))


def first_planned(protocols: Mapping[str, Protocol]) -> Protocol | None:
    return next((protocol for protocol in protocols.values() if protocol.plan), None)


def scales_to_score(protocols: Mapping[str, Protocol]) -> list[ItemScale]:
    """Each as last defined, unless the plan fixed it."""
    planned = first_planned(protocols)
    ordered = [*protocols.values(), *([planned] if planned else [])]
    return list({s.name: s for protocol in ordered for s in protocol.item_scales}.values())


def exclusion_rules(plan: AnalysisPlan) -> dict[str, pl.Expr]:
    """Tests of a participant's row, by what to call those who meet them."""
    rules = {}
    if "unfinished" in plan.exclusions:
        rules["did not finish"] = pl.col("status") != "finished"
    if "attention_failed" in plan.exclusions:
        rules["failed an attention check"] = pl.col("attention_failed") > 0
    if plan.least_minutes:
        rules[f"took under {plan.least_minutes:g} minutes"] = pl.col("minutes") < plan.least_minutes
    return rules


def excluded_by(plan: AnalysisPlan, participants: Table) -> dict[str, pl.DataFrame]:
    """The id and arm of assigned people, under the first rule that excludes each."""
    remaining = pl.DataFrame(
        {name: participants.text(name) for name in ("id", "arm", "status")}
        | {name: participants.numbers(name) for name in ("attention_failed", "minutes")}
    ).drop_nulls("arm")
    found = {}
    for who, rule in exclusion_rules(plan).items():
        found[who] = remaining.filter(rule).select("id", "arm")
        remaining = remaining.remove(rule)
    return found


def changes_of_plan(protocols: Mapping[str, Protocol], participants: Table) -> Iterator[str]:
    """`protocols` are in the order in which they were made."""
    versions, begun = participants.text(VERSION), 0
    previous: Protocol | None = None
    for version, protocol in protocols.items():
        when = f"after {counted(begun, 'person', 'people')} had begun"
        if previous and begun and previous.plan is None and protocol.plan:
            yield f"The plan was written {when}, so it was not fixed in advance."
        elif previous and begun and previous.plan and (changed := _changed(previous, protocol)):
            yield f"The plan was changed {when}: {changed}. This report follows the first plan."
        previous, begun = protocol, begun + int((versions == version).sum())


def _changed(before: Protocol, after: Protocol) -> str:
    if before.plan is None or after.plan is None:
        return "it was removed"
    old, new = before.plan.model_dump(mode="json"), after.plan.model_dump(mode="json")
    changes = [
        f"{name} from {old[name]!r} to {new[name]!r}" for name in old if old[name] != new[name]
    ]
    if before.item_scales != after.item_scales:
        changes.append("the scales of several items")
    return "; ".join(changes)
