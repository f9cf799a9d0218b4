"""The report of `fairpath proxies`: its findings in plain words, and the figures behind them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import permutations

from fairpath.auditing.proxies.individual import NEIGHBOURS, Consistency, Flip, FlipTest
from fairpath.auditing.proxies.leakage import PROXY_AUC, PROXY_IMPORTANCE, STANDARD_ERRORS
from fairpath.auditing.proxies.result import Leak, ProxySearch
from fairpath.auditing.proxies.unawareness import (
    AUDIENCE_SHARE,
    AWARE,
    UNAWARE,
    LookAlike,
    Unawareness,
)
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.intervals import Estimate, Measure, Undefined, bonferroni_z
from fairpath.core.scores import CHANCE
from fairpath.report.charts import Panel, Point, intervals
from fairpath.report.document import (
    Chart,
    Document,
    Finding,
    Grid,
    Section,
    Standing,
    capitalized,
    figure,
    interval,
    points,
    quoted,
)
from fairpath.report.findings import caution, document_of
from fairpath.tables.labels import some

_Parts = list[str | Grid | Chart]

_COLUMNS_SHOWN, _GROUPS_DRAWN, _LEFT_OUT_NAMED = 15, 6, 20
_STRONG_AUC = 0.8
_SUSPECT_ERRORS = 0.05  # as a share of the errors of always giving the commoner outcome
_DECISIONS = {
    "recorded": "the recorded decisions",
    "predict": "your model's decisions",
    "trained": "the decisions of the model trained here without the group",
}
_FLIPPED = {
    "stand-in": "a stand-in model that imitates the recorded decisions",
    "predict": "your model",
    "trained": "the model trained here with the group",
}
_TERMS = {
    "AUC": (
        "The chance that a model ranks a member of a group above someone outside it. "
        "Brackets hold 95% intervals."
    ),
    "Proxies": "Columns from which a model can work out the group without being told it.",
    "Procedurally fair": "The decision never reads the group, whatever its outcomes.",
}
_RULE = (
    f"A column is a proxy if it reaches an AUC of {PROXY_AUC} on its own, or if shuffling it "
    f"costs the boosted model {PROXY_IMPORTANCE} of AUC, and that figure is {STANDARD_ERRORS} "
    "standard errors from chance. Proxies are chosen without looking at the held-out people."
)


def proxies_document(search: ProxySearch, source: str, read: Sequence[str] = ()) -> Document:
    used = f"{search.rows:,} people"
    if search.sampled < search.rows:
        used = f"a random sample of {search.sampled:,} of {used}"
    details = list(map(Finding, _details(search)))
    sections = [_predictability(search), Section("Findings", details, brief=True)]
    for leak in search.leaks:
        sections.append(_columns(leak))
        if (tells := _tells(leak)).rows:
            sections.append(Section(tells.title, [tells]))
    if isinstance(search.unawareness, Unawareness):
        sections.append(_unawareness(search.unawareness, search.leaks))
    if isinstance(search.look_alike, LookAlike):
        sections.append(_look_alike(search.look_alike, search.leaks))
    if parts := _individuals(search):
        sections.append(Section("Individual checks", parts))
    if notes := [*read, *_not_run(search)]:
        sections.append(Section("Notes", notes, brief=True))
    return document_of(
        f"Does leaving out {some(leak.by for leak in search.leaks)} hide it?",
        [*_findings(search), *map(caution, _cautions(search))],
        sections,
        synthetic=search.synthetic,
        examined=f"{source}: {used}, with {search.tested:,} held out. Seed {search.seed}",
        terms=_TERMS,
    )


def _findings(search: ProxySearch) -> Iterator[Finding]:
    z = bonferroni_z(4 * len(search.leaks))  # two models try for each, in either direction
    yield from (_leak_finding(leak, search.tested, z) for leak in search.leaks)
    if isinstance(search.unawareness, Unawareness):
        for leak in search.leaks:
            yield from _blind_gap(search.unawareness, leak)
    if isinstance(test := search.flip_test, FlipTest):
        for by, flip in test.flips.items():
            if flip.evidence or (test.whose == "predict" and flip.changed.value):
                yield _flip_finding(test, by, search.tested)
    if search.copies:
        yield Finding(
            "Many rows repeat another in every column that models read. If they are the same "
            "people, every AUC here is too high: keep one row a person, or name them with --id.",
            standing=Standing.LEAD,
        )
    if search.left_out:  # a low AUC clears only the columns that were read
        left_out = some((entry.column for entry in search.left_out), _LEFT_OUT_NAMED)
        yield Finding(f"This leaves out {left_out} (see the cautions).", standing=Standing.CONTEXT)


def _leak_finding(leak: Leak, people: int, z: float) -> Finding:
    best, proxies = leak.all_columns.best, some(clue.column for clue in leak.proxies)
    assert isinstance(best, Estimate)
    is_clear = best.widened(z).low > CHANCE
    named = f"No single column is clearly a proxy for {leak.by}."
    if is_clear and (proxies or best.value >= PROXY_AUC):
        standing, verdict = Standing.CLEAR, "given away"
        degree = "largely" if best.value >= _STRONG_AUC else "partly"
        text = (
            f"Leaving out {leak.by} does not hide it, since the other columns {degree} give it away"
        )
        named = f"The proxies for {leak.by}, strongest first: {proxies}." if proxies else named
    else:
        standing, verdict = Standing.UNSURE, "too little data"
        if best.high < PROXY_AUC and not proxies:
            standing, verdict = Standing.MET, "little found"
        text = f"There is no clear sign that the other columns give {leak.by} away"
        if is_clear:
            text = f"The other columns say little about {leak.by}"
        if proxies:
            named = f"The held-out people do not confirm what looked like proxies: {proxies}."
    return Finding(
        f"{text}: AUC {interval(best, '.2f')}, where {CHANCE} is chance. {named}",
        verdict,
        standing=standing,
        what=f"predicting {leak.by}",
        figure=f"AUC {interval(best, '.2f')}",
        people=people,
        harm=1,
        size=best.value,
        chart=_columns_chart(leak),
    )


def _blind_gap(result: Unawareness, leak: Leak) -> Iterator[Finding]:
    """What leaving the group out does to decisions, if that gap is clear."""
    selection = result.models[UNAWARE].selection[leak.by]
    if not (isinstance(selection.gap, Estimate) and selection.gap.low > 0):
        return
    rates = {name: at.value for name, at in selection.rates.items() if at.value is not None}
    low, high = min(
        permutations(rates, 2),
        key=lambda pair: abs(rates[pair[1]] - rates[pair[0]] - (selection.gap.value or 0)),
    )
    yield Finding(
        f"A model of {result.outcome} trained here without {leak.by} still selects "
        f"{rates[low]:.1%} of {quoted(low)}, against {rates[high]:.1%} of {quoted(high)}.",
        standing=Standing.CONTEXT,
    )


def _flip_finding(test: FlipTest, by: str, people: int) -> Finding:
    flip = test.flips[by]
    proof = (
        " This is evidence, not proof, that the real decisions depend on it."
        if flip.evidence
        else ""
    )
    rates = [Point(f"If everyone were {group}", rate) for group, rate in flip.selected_as.items()]
    return Finding(
        f"In {_FLIPPED[test.whose]}, changing only {by} changes the decision for "
        f"{interval(flip.changed, '.1%')} of people.{proof}",
        "differs",
        standing=Standing.CLEAR,
        what=f"changing only {by}",
        figure=interval(flip.changed, ".1%"),
        people=people,
        size=flip.changed.value or 0,
        chart=Chart(
            f"Changing only {by}",
            "Lines are 95% intervals.",
            partial(intervals, Panel("Selected", rates)),
        ),
    )


def _details(search: ProxySearch) -> Iterator[str]:
    for leak in search.leaks:
        yield _proxies_text(leak)
        if isinstance(search.unawareness, Unawareness):
            yield _unawareness_text(search.unawareness, leak)
        if isinstance(search.look_alike, LookAlike):
            yield from _look_alike_text(search.look_alike, leak.by)
    if isinstance(search.consistency, Consistency):
        yield _consistency_text(search.consistency)
    if isinstance(search.flip_test, FlipTest):
        yield _flip_text(search.flip_test)


def _proxies_text(leak: Leak) -> str:
    if not leak.proxies:
        return f"No single column meets the rule for a proxy for {leak.by}."
    text = f"Proxies for {leak.by}, strongest first: {some(clue.column for clue in leak.proxies)}."
    for tell in leak.proxies[0].tells[:1]:
        text += (
            f" In {leak.proxies[0].column}, {tell.share.value:.0%} of people with “{tell.value}” "
            f"are {tell.group}, against {tell.overall:.0%} overall."
        )
    if leak.without_proxies and isinstance(left := leak.without_proxies.best, Estimate):
        text += f" With these left out, the AUC is {interval(left, '.2f')}."
    return text


def _unawareness_text(result: Unawareness, leak: Leak) -> str:
    by = leak.by

    def gap(name: str) -> str:
        value = result.models[name].selection[by].gap.value
        return "undefined" if value is None else f"{100 * value:.1f} points"

    text = (
        f"A model of {result.outcome} that never reads {by} is procedurally fair. Its gap in "
        f"selection rates, which measures distributive fairness, is {gap(UNAWARE)}, against "
        f"{gap(AWARE)} for one that reads it."
    )
    if proxy_free := leak.proxy_free_model:
        before, after = (
            figure(result.models[name].accuracy.value, ".1%") for name in (UNAWARE, proxy_free)
        )
        text += (
            f" Without its proxies too, the gap is {gap(proxy_free)} and accuracy goes from "
            f"{before} to {after}."
        )
    return text


def _look_alike_text(result: LookAlike, by: str) -> Iterator[str]:
    """Speaks of the group that the seed list favours most."""
    population, seeds = result.population[by], result.seed_list[by]
    group = max(seeds, key=lambda name: (seeds[name].value or 0) - (population[name].value or 0))
    shares = [
        crowd[by][group].value
        for crowd in (result.seed_list, result.population, *result.audiences.values())
    ]
    if None not in shares:
        listed, everyone, aware, unaware, *_ = (figure(share, ".0%") for share in shares)
        among_seeds = "" if shares[0] == 1 else f", and {listed} of the seed list"
        yield (
            f"A look-alike audience grown from {result.source} is {aware} {quoted(group)} with "
            f"{by}, and {unaware} without it. That group is {everyone} of the population{among_seeds}."
        )


def _consistency_text(check: Consistency) -> str:
    return (
        f"In {_DECISIONS[check.whose]}, people get the same decision as "
        f"{interval(check.agreement, '.0%')} of the {NEIGHBOURS} people most like them, and as "
        f"{check.chance:.0%} of people picked at random."
    )


def _flip_text(test: FlipTest) -> str:
    changes = "; ".join(_change(by, flip) for by, flip in test.flips.items())
    text = f"In {_FLIPPED[test.whose]}, {changes}."
    if test.fidelity:
        text += (
            f" The stand-in matches {interval(test.fidelity.agreement, '.1%')} of the real "
            "decisions, where always giving the commoner one matches "
            f"{test.fidelity.baseline:.1%}."
        )
        if shown := [by for by, flip in test.flips.items() if flip.evidence]:
            text += (
                f" This is evidence, not proof, that the real decisions depend on {some(shown)}."
            )
        if unclear := [by for by, flip in test.flips.items() if not flip.evidence]:
            text += (
                f" For {some(unclear)}, the changes cannot be told from the stand-in's own errors."
            )
    return text


def _change(by: str, flip: Flip) -> str:
    text = f"changing only {by} changes the decision for {interval(flip.changed, '.1%')} of people"
    return text if flip.chance is None else f"{text}, against {flip.chance:.1%} by chance"


def _giveaways(result: Unawareness) -> Iterator[str]:
    accuracy = result.models[UNAWARE].accuracy.value or 0
    rarer_share = min(result.positive_share, 1 - result.positive_share)
    advice = (
        f"A model that reads what was recorded after {result.outcome} only copies it, and so do "
        "its accuracy and gaps here. Leave any such column out with --ignore, and run again."
    )
    if result.giveaways:
        named = (f"{found.column} (AUC {found.alone.value:.2f})" for found in result.giveaways)
        verb = "gives" if len(result.giveaways) == 1 else "each give"
        yield f"{some(named, _LEFT_OUT_NAMED)} {verb} {result.outcome} away. {advice}"
    elif 1 - accuracy <= _SUSPECT_ERRORS * rarer_share:
        yield (
            f"Together the columns give {result.outcome} away, with {accuracy:.1%} accuracy, "
            f"though none does alone. {advice}"
        )


def _cautions(search: ProxySearch) -> list[str]:
    cautions = list(search.notes)
    if isinstance(search.unawareness, Unawareness):
        cautions = [*_giveaways(search.unawareness), *cautions]
    if search.left_out:
        reasons = (f"{entry.column} {entry.reason}" for entry in search.left_out)
        cautions.append(f"Left out: {some(reasons, _LEFT_OUT_NAMED)}.")
    small = [
        f"“{group}” ({size:,})"
        for leak in search.leaks
        for group, size in leak.groups.items()
        if size < LARGE_GROUP
    ]
    if small:
        cautions.append(
            f"Proxies are easily missed for groups under {LARGE_GROUP} people: {some(small)}."
        )
    return [*cautions, "Two kinds of model were tried. A better one could find more."]


def _predictability(search: ProxySearch) -> Section:
    title = "How well the other columns predict the group"
    rows = [
        [
            leak.by,
            columns,
            interval(probe.linear, ".2f"),
            interval(probe.nonlinear, ".2f"),
            str(CHANCE),
        ]
        for leak in search.leaks
        for columns, probe in (
            ("all others", leak.all_columns),
            ("without proxies", leak.without_proxies),
        )
        if probe
    ]
    note = (
        "AUC is averaged over the groups. The linear model is logistic regression; the "
        "non-linear one is boosted trees."
    )
    header = ["Group", "Columns", "Linear AUC", "Non-linear AUC", "Chance"]
    return Section(title, [Grid(title, header, rows, note, words=2)], brief=True)


def _columns_chart(leak: Leak) -> Chart:
    clues = leak.columns[:_COLUMNS_SHOWN]
    alone = [Point(clue.column, clue.alone, grey=not clue.proxy) for clue in clues]
    missed = [Point(clue.column, clue.importance, grey=not clue.proxy) for clue in clues]
    return Chart(
        f"The columns that say most about {leak.by}",
        "Proxies, in blue, passed an upright line and stood clear of chance. A column that repeats "
        "another is strong on its own but hardly missed; one that needs a partner is the reverse.",
        partial(
            intervals,
            Panel("AUC on its own", alone, style=".2f", line=PROXY_AUC),
            Panel("AUC lost when shuffled", missed, style="z.2f", line=PROXY_IMPORTANCE),
        ),
    )


def _columns(leak: Leak) -> Section:
    header = ["Column", "Proxy", "AUC on its own", "AUC lost when shuffled"]
    rows = [
        [
            clue.column,
            "yes" if clue.proxy else "no",
            interval(clue.alone),
            interval(clue.importance, "z.3f"),
        ]
        for clue in leak.columns
    ]
    parts: _Parts = [
        _columns_chart(leak),
        Grid(
            f"Columns ranked for {leak.by}",
            header,
            rows[:_COLUMNS_SHOWN],
            _RULE,
            words=2,
        ),
    ]
    return Section(f"Which columns give {leak.by} away", parts, brief=True)


def _tells(leak: Leak) -> Grid:
    rows = [
        [
            clue.column,
            tell.value,
            tell.group,
            f"{tell.people:,}",
            interval(tell.share, ".0%"),
            f"{tell.overall:.0%}",
        ]
        for clue in leak.columns
        for tell in clue.tells
    ]
    header = ["Column", "Value", "Points to", "People", "Share in that group", "Share overall"]
    return Grid(
        f"Values that give {leak.by} away", header, rows, "Counted among training people.", words=3
    )


def _unawareness(result: Unawareness, leaks: Sequence[Leak]) -> Section:
    parts: _Parts = [
        "Procedural fairness asks whether a decision reads the group. Distributive fairness asks "
        "whether groups end up with the same outcomes. These models were trained here to predict "
        f"{result.outcome}, and each selects {result.positive_share:.1%} of people, the share "
        "with a positive outcome."
    ]
    for leak in leaks:
        by, recorded = leak.by, result.recorded[leak.by]
        models = {capitalized(name): result.models[name] for name in leak.models}
        accuracies = {name: model.accuracy for name, model in models.items()}
        gaps = {name: model.selection[by].gap for name, model in models.items()}
        selections = {name: model.selection[by] for name, model in models.items()}
        rows = [
            [
                name,
                "no" if name == AWARE.capitalize() else "yes",
                _gap(gaps[name]),
                interval(accuracy, ".1%"),
            ]
            for name, accuracy in accuracies.items()
        ]
        recorded_name = f"Recorded {result.outcome}"
        selections[recorded_name] = recorded
        rows.append([recorded_name, "–", _gap(recorded.gap), "–"])
        rates = [
            [group, *(interval(chosen.rates[group], ".1%") for chosen in selections.values())]
            for group in recorded.rates
        ]
        note = (
            "The gap is the highest selection rate minus the lowest. Groups of under "
            f"{LARGE_GROUP} held-out people count only if there are not two larger ones."
        )
        draw = partial(intervals, _panel("Gap in selection", gaps), _panel("Accuracy", accuracies))
        parts += [
            Chart(
                f"Gap by {by}, and accuracy",
                "A smaller gap is fairer in outcome. Lines are 95% intervals.",
                draw,
            ),
            Grid(
                f"Models by {by}",
                ["Model", "Procedurally fair", "Distributive gap", "Accuracy"],
                rows,
                note,
                words=2,
            ),
            Grid(
                f"Selection rates by {by}",
                ["Group", *selections],
                rates,
                folded=True,
            ),
        ]
    return Section("Procedural against distributive fairness", parts)


def _look_alike(result: LookAlike, leaks: Sequence[Leak]) -> Section:
    parts: _Parts = [
        "An advertiser gives a seed list and asks for people like them. Here the list is "
        f"{result.seeds:,} {result.source}, and each audience is the {AUDIENCE_SHARE:.0%} of "
        f"held-out people ({result.reached:,}) whom a model finds most like it."
    ]
    for leak in leaks:
        by, population = leak.by, result.population[leak.by]
        crowds = {"Population": population, "Seed list": result.seed_list[by]}
        crowds |= {f"Audience {name}": result.audiences[name][by] for name in leak.models}
        rows = [
            [group, *(interval(crowd[group], ".0%") for crowd in crowds.values())]
            for group in population
        ]
        description = (
            "An audience that looks more like the seed list than the population "
            "has inherited its skew."
        )
        drawn = sorted(population, key=lambda group: -(population[group].value or 0))[
            :_GROUPS_DRAWN
        ]
        shares = [
            Point(name, crowd[group], series=group)
            for name, crowd in crowds.items()
            for group in drawn
        ]
        draw = partial(intervals, Panel("Share of people", shares))
        parts += [
            Chart(f"Who is reached, by {by}", description, draw),
            Grid(f"Shares by {by}", ["Group", *crowds], rows, folded=True),
        ]
    return Section("Look-alike audiences", parts)


def _individuals(search: ProxySearch) -> _Parts:
    parts: _Parts = []
    if isinstance(search.consistency, Consistency):
        parts.append(
            f"{_consistency_text(search.consistency)} Likeness leaves out the group and weighs "
            "every other column alike, whether or not it should matter."
        )
    if isinstance(search.flip_test, FlipTest):
        rows = [
            [by, group, interval(rate, ".1%")]
            for by, flip in search.flip_test.flips.items()
            for group, rate in flip.selected_as.items()
        ]
        note = (
            "Proxies stay as they are, so a model that never reads the group passes "
            "this test whatever its gap."
        )
        header = ["Column", "If everyone were", "Selected"]
        parts += [
            _flip_text(search.flip_test),
            Grid("Changing only the group", header, rows, note, words=2),
        ]
    return parts


def _not_run(search: ProxySearch) -> list[str]:
    steps = {
        "comparison of models": search.unawareness,
        "look-alike audience": search.look_alike,
        "check of similar people": search.consistency,
        "flip test": search.flip_test,
    }
    skipped: dict[str, list[str]] = {}
    for step, result in steps.items():
        if isinstance(result, Undefined):
            skipped.setdefault(result.reason, []).append(step)
    return [f"Not run ({', '.join(names)}): {reason}." for reason, names in skipped.items()]


def _gap(gap: Measure) -> str:
    return points(gap) if isinstance(gap, Estimate) else interval(gap)


def _panel(title: str, measures: Mapping[str, Measure]) -> Panel:
    return Panel(title, [Point(name, measure) for name, measure in measures.items()])
