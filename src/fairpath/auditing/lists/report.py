"""The report on ranked lists, with sections for one recommender or several side by side."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from fairpath.auditing.lists import charts
from fairpath.auditing.lists.charts import in_top, right_answer
from fairpath.auditing.lists.findings import (
    NAME,
    SHARE,
    TERMS,
    hidden_majors,
    hiding_findings,
    list_findings,
    shown_length,
    whole_list_findings,
)
from fairpath.auditing.lists.measures import GroupingMeasures, ListAudit, ListMeasures
from fairpath.auditing.proxies.leakage import Probe
from fairpath.core.accuracy import Accuracy
from fairpath.core.gaps import Gap
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.intervals import Estimate, Measure
from fairpath.core.levelling import MATERIAL_LOSS
from fairpath.report.document import (
    Chart,
    Document,
    Finding,
    Grid,
    Section,
    Standing,
    figure,
    interval,
)
from fairpath.report.findings import caution, document_of
from fairpath.report.grids import without_empty_columns
from fairpath.tables.labels import counted

Methods = Mapping[str, ListMeasures]
_MOST_ROWS = 40
_GAP_NOTE = (
    "The gap at k is the share of top-k places that would have to change for two groups to see "
    "the same majors. "
    "In brackets is its chance level: the gap with the groups shuffled."
)
_HIDDEN = (
    "A major is hidden when the group that sees it least by fit alone loses more than "
    f"{MATERIAL_LOSS:.0%} of that exposure, beyond sampling noise."
)
_MINORITY = "the hit rate at {} of people in a major that more of another group hold"
_RELEVANCE_TERMS = {
    "NDCG": "how high relevant items stand in a list, from 0 (absent) to 1 (the best order).",
    "Precision": "the share of a list's places that hold a relevant item.",
    "Recall": "the share of a person's relevant items that are in their list.",
}
_FIT_SOURCES = {
    "baseline": "Fit alone is the baseline's lists.",
    "fit_rank": (
        "Fit alone is the order of fit_rank, "
        "which cannot show what the model's own scores take away."
    ),
    "score": (
        "Fit alone is the order of score, highest first, "
        "which cannot show what the scores themselves take away."
    ),
}
_ASK_FOR_FIT = (
    "To see whether these lists hide majors or people's closest fits, "
    "give the same people's lists by fit alone with "
    "--baseline, or a score for every person and major."
)
_ASK_FOR_MORE = (
    "To see whether majors are hidden, "
    "give --baseline lists by fit alone that are as long as these."
)


def list_audit_document(audit: ListAudit, source: str, read: Sequence[str] = ()) -> Document:
    lists = audit.lists
    sections = list_sections({NAME: lists}, _about_fit_alone(audit))
    if hiding := list(hiding_findings(NAME, lists)):
        sections.insert(0, Section("Hidden majors", hiding, brief=True))
    if read:
        sections.append(Section("Notes on the data", read, brief=True))
    findings = [*list_findings(lists), *map(caution, _cautions(audit))]
    length = shown_length(lists)
    if isinstance(hits := lists.accuracy[length].hit_rate, Estimate):
        text = f"In all, {interval(hits, SHARE)} of people have {right_answer(lists)} {in_top(length)}."
        findings.append(Finding(text, standing=Standing.CONTEXT))
    findings += whole_list_findings(lists)
    listed = counted(lists.people - lists.without_list, "person", "people")
    columns = ", ".join(table.by[0] for table in lists.tables if len(table.by) == 1)
    return document_of(
        f"Audit of ranked lists, by {columns}",
        findings,
        sections,
        synthetic=audit.synthetic,
        examined=f"{source} · the lists of {listed}",
        terms=TERMS if lists.relevant_items is None else TERMS | _RELEVANCE_TERMS,
    )


def _cautions(audit: ListAudit) -> Iterator[str]:
    lists = audit.lists
    if lists.gap and all(table.kept_exposure is None for table in lists.tables):
        yield "Hidden majors were not checked: a major shown to nobody leaves no gap."
        yield "Groups' interests may differ: a gap alone does not tell steering from preference."
    if lists.without_list:
        unlisted = counted(lists.without_list, "person", "people")
        yield f"No list for {unlisted}: they stay out of the gaps, and are misses in any hit rate."
    if lists.relevant_items is not None:
        yield (
            f"People have {lists.relevant_items:,.1f} relevant items on average. "
            "A group that has more of them gets more hits from equally good lists."
        )
    yield from audit.notes


def _about_fit_alone(audit: ListAudit) -> str:
    if audit.fit_alone is None:
        return _ASK_FOR_FIT
    if any(table.kept_exposure is None for table in audit.lists.tables):
        return f"{_FIT_SOURCES[audit.fit_alone]} {_ASK_FOR_MORE}"
    return _FIT_SOURCES[audit.fit_alone]


def list_sections(methods: Methods, fit_alone: str) -> list[Section]:
    """`fit_alone` tells the reader where the order by fit alone came from, or how to supply it."""
    first = next(iter(methods.values()))
    sections = [
        Section("At a glance", list(_overview(methods)), brief=True),
        Section("Against fit alone", list(_against_fit_alone(methods, fit_alone)), brief=True),
    ]
    if any(entry.ndcg.value is not None for entry in first.accuracy.values()):
        grid = _accuracy(methods) if first.relevant_items is None else _relevance(first)
        sections.append(Section("Accuracy", [grid]))
    sections += [
        Section(f"By {table.name}", list(_by_group(methods, index)))
        for index, table in enumerate(first.tables)
    ]
    if first.list_probe and isinstance(first.list_probe.linear, Estimate):
        sections.append(
            Section("What gives the group away", [without_empty_columns(_probes(methods))])
        )
    sections.append(Section("Variety", [_variety(methods)]))
    return [section for section in sections if section.parts]


def _gap(gap: Gap) -> str:
    return f"{gap.value:{SHARE}} ({gap.chance:{SHARE}})"


def _measured(measure: Measure, style: str = ".3f") -> str:
    return interval(measure, style) if isinstance(measure, Estimate) else figure(None)


def _overview(methods: Methods) -> Iterator[Grid | Chart]:
    first = next(iter(methods.values()))
    k = min(first.accuracy)
    if first.relevant_items is not None:
        yield Grid("Accuracy", _relevance_header(k), [_relevance_cells(first.accuracy[k])], words=0)
    elif first.accuracy[k].ndcg.value is not None:
        later = list(first.accuracy)[1:]
        yield Grid(
            "Accuracy",
            ["Method", f"NDCG@{k} (95%)", "Over majors", *(f"@{cut}" for cut in later), f"Hit@{k}"],
            [
                [
                    method,
                    interval(m.accuracy[k].ndcg),
                    figure(m.accuracy[k].ndcg_over_majors.value),
                    *(figure(m.accuracy[cut].ndcg.value) for cut in later),
                    figure(m.accuracy[k].hit_rate.value, SHARE),
                ]
                for method, m in methods.items()
            ],
        )
    if not first.gap:
        return
    large = any(not pair.small for table in first.tables for pair in table.pairs)
    which = (
        f"the worst pair of groups of {LARGE_GROUP} or more"
        if large
        else "the two largest groups, one of them small"
    )
    gaps = Grid(
        "Gap between groups",
        ["Method", *(f"Gap at {cut}" for cut in first.gap), "U_PAR"],
        [
            [method, *map(_gap, m.gap.values()), figure(m.u_par, ".4f")]
            for method, m in methods.items()
        ],
        f"{_GAP_NOTE} Each figure is for {which}.",
    )
    yield without_empty_columns(gaps)
    if len(methods) > 1 and first.accuracy[k].ndcg.value is not None:
        yield Chart(
            "Accuracy against gap",
            "Higher and further left is better. Bars are 95% intervals; "
            "the grey band is the gap that chance gives.",
            partial(charts.accuracy_against_gap, methods),
        )


def _accuracy(methods: Methods) -> Grid:
    return Grid(
        "With 95% intervals",
        ["Method", "Top", "NDCG", "Hit rate", "NDCG over majors", "Hit rate over majors"],
        [
            [
                method,
                str(k),
                interval(a.ndcg),
                interval(a.hit_rate, SHARE),
                interval(a.ndcg_over_majors),
                interval(a.hit_rate_over_majors, SHARE),
            ]
            for method, measures in methods.items()
            for k, a in measures.accuracy.items()
        ],
        "The hit rate is the share of people whose own major is in the list. "
        "NDCG also rewards a higher place. "
        "Averaged over majors, a rare major counts as much as a common one.",
        folded=len(methods) > 1,
    )


def _relevance(measures: ListMeasures) -> Grid:
    return Grid(
        "With 95% intervals",
        ["k", *_relevance_header("k")],
        [[str(k), *_relevance_cells(found)] for k, found in measures.accuracy.items()],
        "The hit rate is the share of people with any relevant item in their top k. "
        "People who have no relevant item are left out.",
    )


def _relevance_by_group(table: GroupingMeasures, k: int) -> Grid:
    return Grid(
        f"Accuracy in each group, in the top {k}",
        ["Group", "People scored", "Relevant items each", *_relevance_header(k)],
        [
            [
                at.name,
                f"{at.n_scored:,}",
                figure(at.relevant_items, ",.1f"),
                *_relevance_cells(at.accuracy[k]),
            ]
            for at in table.groups
        ],
    )


def _relevance_header(k: int | str) -> list[str]:
    return [f"{name}@{k}" for name in ("NDCG", "Hit", "Precision", "Recall")]


def _relevance_cells(found: Accuracy) -> list[str]:
    shares = (found.hit_rate, found.precision, found.recall)
    return [_measured(found.ndcg), *(_measured(share, SHARE) for share in shares)]


def _by_group(methods: Methods, index: int) -> Iterator[str | Grid | Chart]:
    length = shown_length(next(iter(methods.values())))
    tables = {method: measures.tables[index] for method, measures in methods.items()}
    first = next(iter(tables.values()))
    if first.unknown:
        yield (
            f"The group of {counted(first.unknown, 'person', 'people')} is unknown. "
            "They count only in the overall figures."
        )
    if not first.pairs:
        yield "There are no two groups to compare."
        return

    yield charts.exposure_chart(tables, length)
    yield from _least_shown_groups(tables, length)
    cuts = list(first.groups[0].accuracy)
    if first.groups[0].relevant_items is not None:
        yield from (_relevance_by_group(first, cut) for cut in sorted({cuts[0], cuts[-1]}))
    elif any(group.accuracy[cuts[0]].ndcg.value is not None for group in first.groups):
        by_group = Grid(
            "Accuracy in each group",
            [
                "Method",
                "Group",
                "People with a major",
                f"NDCG@{cuts[0]}",
                f"Hit rate at {cuts[0]}",
                "Where in the minority",
                "The same by fit alone",
            ],
            [
                [
                    method,
                    group.name,
                    f"{group.n_scored:,}",
                    _measured(group.accuracy[cuts[0]].ndcg),
                    _measured(group.accuracy[cuts[0]].hit_rate, SHARE),
                    _measured(group.minority_hit_rate, SHARE),
                    _share(group.minority_hit_rate_by_fit),
                ]
                for method, table in tables.items()
                for group in table.groups
            ],
            "People are in the minority in a major that more of another group hold.",
            words=2,
        )
        yield without_empty_columns(by_group)
    yield from _minorities(tables, length)
    pairs = Grid(
        "Each pair of groups",
        ["Method", "Pair", *(f"Gap at {k}" for k in first.pairs[0].gap), "U_PAR"],
        [
            [
                method,
                " and ".join(pair.groups) + (" (small)" if pair.small else ""),
                *map(_gap, pair.gap.values()),
                figure(pair.u_par, ".4f"),
            ]
            for method, table in tables.items()
            for pair in table.pairs
        ],
        words=2,
        folded=True,
    )
    yield without_empty_columns(pairs)
    ratios = [{entry.major: entry.ratio for entry in table.exposure} for table in tables.values()]
    majors = list(dict.fromkeys(major for by_major in ratios for major in by_major))
    yield Grid(
        "Exposure ratio of each major",
        ["Major", *tables],
        [
            [major, *(figure(by_major.get(major), ".2f") for by_major in ratios)]
            for major in majors[:_MOST_ROWS]
        ],
        f"How often the least exposed group's people have the major {in_top(length)}, "
        "over how often the most exposed do. "
        "1 is equal; a dash is a major shown to nobody. "
        "The JSON lists every major.",
        folded=True,
    )


def _probes(methods: Methods) -> Grid:
    def cells(probe: Probe | None) -> list[str]:
        return (
            [interval(probe.linear, ".2f"), interval(probe.nonlinear, ".2f")]
            if probe
            else ["–", "–"]
        )

    return Grid(
        f"Predicting {next(iter(methods.values())).tables[0].by[0]} for held-out people (AUC)",
        [
            "Method",
            "From lists, linear",
            "From lists, boosted",
            "From vectors, linear",
            "From vectors, boosted",
        ],
        [[method, *cells(m.list_probe), *cells(m.vector_probe)] for method, m in methods.items()],
        "0.5 is a coin toss and 1 is certainty. Vectors are interests as the model sees them, "
        "after any projection.",
    )


def _variety(methods: Methods) -> Grid:
    return Grid(
        f"Top-{shown_length(next(iter(methods.values())))} lists",
        [
            "Method",
            "Most shown major",
            "Shown to",
            "Majors shown",
            "Effective majors",
            "Distinct lists",
        ],
        [
            [
                method,
                m.variety.most_shown,
                f"{m.variety.most_shown_share:.0%}",
                f"{m.variety.majors_shown:,}",
                f"{m.variety.effective_majors:.1f}",
                f"{m.variety.distinct_lists:,}",
            ]
            for method, m in methods.items()
        ],
        "Effective majors is the number of equally common majors that would be as varied.",
        words=2,
    )


def _against_fit_alone(methods: Mapping[str, ListMeasures], fit_alone: str) -> Iterator[str | Grid]:
    """`fit_alone` tells the reader where it came from, or how to supply it."""
    rows = [
        [
            method,
            _share(measures.closest_fit.shown if shown_length(measures) > 1 else None),
            _share(measures.closest_fit.first),
            _hidden_count(measures),
            _share(measures.minority_hit_rate),
            _share(measures.minority_hit_rate_by_fit),
        ]
        for method, measures in methods.items()
        if measures.closest_fit
    ]
    if not rows:
        yield fit_alone
        return
    first = next(iter(methods.values()))
    notes = [fit_alone]
    if any(table.kept_exposure for table in first.tables):
        notes.append(_HIDDEN)
    if first.minority_hit_rate.value is not None:
        notes.append(f"Minority hits are {_MINORITY.format(shown_length(first))}.")
    header = [
        "Method",
        "Closest fit shown",
        "Closest fit first",
        "Majors hidden",
        "Minority hits",
        "Minority hits by fit",
    ]
    yield without_empty_columns(Grid("Against fit alone", header, rows, " ".join(notes)))


def _share(measure: Measure | None) -> str:
    return figure(measure.value if measure else None, ".1%")


def _hidden_count(measures: ListMeasures) -> str:
    checked = any(table.kept_exposure for table in measures.tables)
    return figure(len(hidden_majors(measures)) if checked else None, ",")


def _least_shown_groups(
    tables: Mapping[str, GroupingMeasures], length: int
) -> Iterator[Grid | Chart]:
    if not (majors := charts.least_shown(tables)):
        return
    kept = {
        method: {entry.major: entry for entry in table.kept_exposure or ()}
        for method, table in tables.items()
    }

    def cell(method: str, major: str) -> str:
        entry = kept[method].get(major)
        if entry and entry.hidden:
            return f"{entry.rate:.1%} (hidden)"
        return f"{entry.rate if entry else 0:.1%}"

    yield charts.least_shown_chart(tables, length)
    rows = [
        [row.major, row.group, f"{row.by_fit:.1%}", *(cell(method, row.major) for method in tables)]
        for row in majors[:_MOST_ROWS]
    ]
    yield Grid(
        "Exposure of the least-shown group",
        ["Major", "Group", "Fit alone", *tables],
        rows,
        f"The share of the group with the major {in_top(length)}. {_HIDDEN}{_more(len(majors))}",
        words=2,
        folded=len(tables) > 1,
    )


def _minorities(tables: Mapping[str, GroupingMeasures], length: int) -> Iterator[Grid]:
    by_major = list(zip(*(table.minority_hits for table in tables.values()), strict=True))
    rows = [
        [
            found[0].major,
            ", ".join(found[0].groups),
            f"{found[0].n:,}",
            _share(found[0].by_fit),
            *(interval(entry.hit_rate, ".1%") for entry in found),
        ]
        for found in by_major[:_MOST_ROWS]
    ]
    if rows:
        header = ["Major", "Minority", "People", "Fit alone", *tables]
        note = f"Each figure is {_MINORITY.format(length)}, with its 95% interval.{_more(len(by_major))}"
        yield without_empty_columns(
            Grid("Hit rate of each major's minority", header, rows, note, words=2, folded=True)
        )


def _more(majors: int) -> str:
    return f" The JSON lists all {majors:,} majors." if majors > _MOST_ROWS else ""
