"""The whole test of fairness through unawareness, from a table to its report."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairpath.auditing.proxies import individual
from fairpath.auditing.proxies.features import Column, take
from fairpath.auditing.proxies.individual import Consistency, FlipTest, Predict, checked
from fairpath.auditing.proxies.leakage import Clue, probe_columns, rank_columns
from fairpath.auditing.proxies.models import one_thread
from fairpath.auditing.proxies.options import ProxyOptions
from fairpath.auditing.proxies.people import People, draw_people
from fairpath.auditing.proxies.report import proxies_document
from fairpath.auditing.proxies.result import Leak, ProxySearch
from fairpath.auditing.proxies.unawareness import (
    AWARE,
    NO_PROXIES,
    UNAWARE,
    Unawareness,
    Variants,
    can_learn,
    compare_models,
    grow_audiences,
    train_decider,
)
from fairpath.core.groups import Grouping
from fairpath.core.intervals import Undefined
from fairpath.options import takes
from fairpath.report.report import Report
from fairpath.tables.reading import read_table

_NO_OUTCOME = Undefined("no outcome was named with --truth or --decision")
_ONE_SIDED = Undefined("too few people have a positive outcome, or too few a negative one")


@dataclass(frozen=True)
class _DecisionChecks:
    unawareness: Unawareness | Undefined
    consistency: Consistency | Undefined
    flip_test: FlipTest | Undefined


@takes(ProxyOptions)
def proxies(options: ProxyOptions) -> Report[ProxySearch]:
    """Find the columns that give a group away, and test whether leaving it out is enough."""
    seed, progress = options.seed, options.progress
    progress("Reading")
    table = read_table(options.table, options)
    people = draw_people(table, options)
    positive = None if options.positive is None else str(options.positive)
    predict = None if options.predict is None else checked(options.predict, positive)
    with one_thread():
        progress("Looking for proxies")
        leaks = tuple(_leak(people, grouping, seed) for grouping in people.groupings)
        variants = _variants(people, leaks)
        progress("Training models with and without the group")
        checks = _check_decisions(people, variants, predict, seed)
        progress("Growing look-alike audiences")
        look_alike = grow_audiences(people, variants, seed)
    search = ProxySearch(
        rows=people.rows,
        sampled=len(people.train) + len(people.test),
        tested=len(people.test),
        seed=seed,
        proxies=tuple(dict.fromkeys(clue.column for leak in leaks for clue in leak.proxies)),
        leaks=leaks,
        unawareness=checks.unawareness,
        look_alike=look_alike,
        consistency=checks.consistency,
        flip_test=checks.flip_test,
        left_out=people.left_out,
        copies=people.copies,
        notes=people.notes,
        synthetic=table.is_synthetic(),
    )
    return Report(search, proxies_document(search, table.name, table.notes))


def _leak(people: People, grouping: Grouping, seed: int) -> Leak:
    by, clues = grouping.by[0], rank_columns(people, grouping, seed)
    sizes = dict(zip(grouping.names, grouping.sizes().tolist(), strict=True))
    all_columns = probe_columns(people, people.columns, grouping, seed)
    if not any(clue.proxy for clue in clues):
        return Leak(by, sizes, all_columns, None, clues, None)
    without_proxies = probe_columns(people, _not_proxies(people, clues), grouping, seed)
    model = NO_PROXIES if len(people.groupings) == 1 else f"without the proxies for {by} too"
    return Leak(by, sizes, all_columns, without_proxies, clues, model)


def _not_proxies(people: People, clues: Sequence[Clue]) -> tuple[Column, ...]:
    proxies = {clue.column for clue in clues if clue.proxy}
    return tuple(column for column in people.columns if column.name not in proxies)


def _variants(people: People, leaks: Sequence[Leak]) -> Variants:
    variants = {AWARE: (*people.group_columns, *people.columns), UNAWARE: people.columns}
    for leak in leaks:
        if leak.proxy_free_model:
            variants[leak.proxy_free_model] = _not_proxies(people, leak.columns)
    return variants


def _check_decisions(
    people: People, variants: Variants, predict: Predict | None, seed: int
) -> _DecisionChecks:
    """Individual checks concern the user's own decisions if there are any, else our models'."""
    marks = people.outcome
    unawareness: Unawareness | Undefined
    consistency: Consistency | Undefined
    flip_test: FlipTest | Undefined
    unawareness = consistency = flip_test = _ONE_SIDED if marks else _NO_OUTCOME
    if marks and can_learn(people, outcome := marks.values):
        deciders = {
            name: train_decider(people, columns, outcome, seed)
            for name, columns in variants.items()
        }
        selected = {
            name: decide(take(variants[name], people.test)) for name, decide in deciders.items()
        }
        unawareness = compare_models(people, selected, outcome, marks.column)
        if not people.decision and not predict:
            consistency = individual.consistency(people, selected[UNAWARE].astype(int), "trained")
            flip_test = individual.flip_trained(people, deciders[AWARE])

    if people.decision:
        recorded = people.decision.values
        consistency = individual.consistency(people, recorded[people.test], "recorded")
        if not predict:
            flip_test = (
                individual.flip_stand_in(people, recorded, seed)
                if can_learn(people, recorded)
                else _ONE_SIDED
            )
    elif predict:
        predicted = predict(people.table.frame[people.test])
        consistency = individual.consistency(people, predicted.astype(int), "predict")
    if predict:
        flip_test = individual.flip_predict(people, predict)
    return _DecisionChecks(unawareness, consistency, flip_test)
