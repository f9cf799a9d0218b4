"""The report on how many questions to ask."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from fairpath.advice.questionnaire.lengths import AtLength, Lengths
from fairpath.auditing.lists.findings import SHARE, TERMS, Likeness, likeness
from fairpath.core.gaps import SHOWN
from fairpath.core.intervals import Estimate, Measure
from fairpath.report.charts import GREY, INK, colour, new_figure
from fairpath.report.document import Chart, Document, Grid, Section, figure, interval
from fairpath.report.grids import without_empty_columns
from fairpath.tables.labels import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENOUGH = 0.98  # of the accuracy of all items
_TICK_RATIO = 1.4  # nearer labels would touch on a narrow logarithmic axis
_NDCG = f"NDCG@{SHOWN}"


def lengths_document(lengths: Lengths, source: str, cautions: Sequence[str] = ()) -> Document:
    chart = Chart(
        "Accuracy against the number of questions",
        "Each solid line is a way of choosing questions. The band is a 95% interval.",
        partial(_draw, lengths),
    )
    return Document(
        "How many questions to ask",
        _answer(lengths),
        [Section("Each length", [_grid(lengths)], brief=True)],
        lengths.synthetic,
        examined=f"{source} · {lengths.tested:,} people tested ({lengths.split})",
        lead=chart if isinstance(_ndcg(lengths.whole), Estimate) else None,
        cautions=[*cautions, *_cautions(lengths)],
        terms=TERMS,
    )


def _ndcg(point: AtLength) -> Measure:
    return point.accuracy[SHOWN].ndcg


def _kept(point: AtLength, lengths: Lengths) -> float:
    """Rounded as it is shown, so that the advice agrees with the table."""
    whole = _ndcg(lengths.whole).value
    return round((_ndcg(point).value or 0) / whole, 2) if whole else 0


def _curve(lengths: Lengths, way: str) -> list[AtLength]:
    return [point for point in lengths.points if point.way == way]


def _asked(lengths: Lengths) -> AtLength:
    return next(point for point in _curve(lengths, lengths.way) if point.size == lengths.size)


def _answer(lengths: Lengths) -> str:
    whole, baseline, asked = _ndcg(lengths.whole), _ndcg(lengths.baseline), _asked(lengths)
    if not isinstance(whole, Estimate) or not isinstance(baseline, Estimate):
        return "No test person has a major, so accuracy could not be measured."
    items = f"all {counted(lengths.whole.size, 'item')}"
    if whole.low <= baseline.value:
        return (
            f"No length can be advised: even {items} do no better, on this evidence, than showing "
            f"everyone the commonest majors. {_NDCG} is {interval(whole)}, against "
            f"{baseline.value:.3f}."
        )
    return (
        f"{counted(asked.size, 'question')} {'keeps' if asked.size == 1 else 'keep'} "
        f"{_kept(asked, lengths):.0%} of the accuracy of {items}: {_NDCG} is "
        f"{interval(_ndcg(asked))}, against {whole.value:.3f}. {_trend(lengths)} "
        f"Asking nothing, and showing everyone the commonest majors, keeps "
        f"{_kept(lengths.baseline, lengths):.0%}."
    )


def _trend(lengths: Lengths) -> str:
    curve = _curve(lengths, lengths.way)
    enough = next((point for point in curve if _kept(point, lengths) >= _ENOUGH), None)
    if enough and enough.size < lengths.whole.size:
        return (
            f"The fewest tested that keep {_ENOUGH:.0%} or more are "
            f"{counted(enough.size, 'question')}."
        )
    best = max(curve, key=lambda point: _ndcg(point).value or 0)
    if len(curve) == 1:
        return "No other length was tested."
    if best is curve[-1]:
        return f"Accuracy is still rising at {best.size} questions, the most tested."
    return f"Accuracy peaks at {best.size} questions, which keep {_kept(best, lengths):.0%}."


def _cautions(lengths: Lengths) -> Iterator[str]:
    asked, baseline = _asked(lengths), _ndcg(lengths.baseline).value
    ndcg, questions = _ndcg(asked), counted(asked.size, "question")
    if isinstance(ndcg, Estimate) and baseline is not None and ndcg.low <= baseline:
        yield f"With {questions}, lists are not shown to beat the commonest majors."
    gap = asked.gap.get(SHOWN)
    if gap and likeness(gap) is not Likeness.ALIKE:
        yield (
            f"With {questions}, groups {likeness(gap).value}: the gap is {gap.value:{SHARE}}, "
            f"and chance alone gives {gap.chance:{SHARE}}."
        )


def _grid(lengths: Lengths) -> Grid:
    def row(point: AtLength) -> list[str]:
        gap = point.gap.get(SHOWN)
        return [
            point.way,
            f"{point.size:,}",
            interval(_ndcg(point)),
            figure(_kept(point, lengths) if _ndcg(lengths.whole).value else None, ".0%"),
            figure(point.accuracy[SHOWN].ndcg_over_majors.value),
            figure(point.accuracy[5].ndcg.value),
            f"{gap.value:{SHARE}} ({gap.chance:{SHARE}})" if gap else figure(None),
        ]

    header = ["Way", "Questions", f"{_NDCG} (95%)", "Kept", "Over majors", "NDCG@5"]
    note = (
        f"The {lengths.method} method, on people who had no part in choosing the questions. "
        "Informative questions say most about the major, and popular ones are the most liked. "
        "Over majors, a rare major counts as much as a common one."
    )
    if lengths.whole.gap:
        note += " The gap is the share of places that would have to change for groups to match."
    rows = [row(point) for point in (lengths.whole, *lengths.points, lengths.baseline)]
    return without_empty_columns(
        Grid("Each length", [*header, f"Gap at {SHOWN} (chance)"], rows, note)
    )


def spaced_ticks(sizes: Sequence[int], asked: int) -> list[int]:
    ticks = [asked]
    for size in sizes:
        if all(max(size, tick) / min(size, tick) >= _TICK_RATIO for tick in ticks):
            ticks.append(size)
    return sorted(ticks)


def _draw(lengths: Lengths) -> Figure:
    drawing = new_figure(9, 3.4)
    panel = drawing.subplots()
    sizes = [point.size for point in _curve(lengths, lengths.way)]
    for index, way in enumerate(dict.fromkeys(point.way for point in lengths.points)):
        found = [n for n in map(_ndcg, _curve(lengths, way)) if isinstance(n, Estimate)]
        values = [ndcg.value for ndcg in found]
        panel.plot(sizes, values, marker="os^D"[index], ms=4, color=colour(index), label=way)
        if way == lengths.way:
            lows, highs = [ndcg.low for ndcg in found], [ndcg.high for ndcg in found]
            panel.fill_between(sizes, lows, highs, color=colour(index), alpha=0.15)
    for point, line, shade in ((lengths.whole, "--", INK), (lengths.baseline, ":", GREY)):
        panel.axhline(_ndcg(point).value or 0, linestyle=line, color=shade, label=point.way)
    panel.set(xlabel="Questions", ylabel=f"Accuracy ({_NDCG})", xscale="log")
    ticks = spaced_ticks(sizes, lengths.size)
    panel.set_xticks(ticks, map(str, ticks))
    panel.minorticks_off()
    panel.grid()
    drawing.legend(loc="outside upper center", ncols=3, columnspacing=1)
    return drawing
