"""A report's answer, first chart and cautions, all from one ranking of its findings.

No report composes its opening by itself, so none can reassure while one of its tests fails.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from fairpath.report.document import (
    Chart,
    Document,
    Finding,
    Grid,
    Section,
    Standing,
    capitalized,
    figure,
    quoted,
)
from fairpath.report.grids import without_empty_columns
from fairpath.tables.labels import some

_ADVERSE = (Standing.CLEAR, Standing.FLAGGED)
_MOST_ADVERSE, _MOST_OTHERS = 3, 2  # in an answer
_MOST_TABULATED = 40
_MOST_NAMED = 4  # in a caution
_UNWORDED = {
    Standing.CLEAR: "Also found",
    Standing.FLAGGED: "Also flagged",
    Standing.UNSURE: "Too little data to judge",
}


def caution(text: str) -> Finding:
    return Finding(text, standing=Standing.CAUTION)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda found: (found.standing, -found.harm, -found.size))


def document_of(
    title: str,
    findings: Iterable[Finding],
    sections: Sequence[Section],
    *,
    synthetic: bool,
    examined: str,
    terms: Mapping[str, str],
) -> Document:
    ordered = ranked(findings)
    worded = _worded(ordered)
    first = next((found for found in worded if found.standing > Standing.LEAD), None)
    stated = [found.text for found in ordered if found.standing == Standing.CAUTION]
    lead = next((found.chart for found in worded if found.chart), None)
    detail = [_without(lead, section) for section in sections]
    return Document(
        title,
        " ".join(found.in_full if found is first else found.text for found in worded),
        [*detail[:1], *_in_figures(ordered, worded), *detail[1:]],
        synthetic,
        examined=examined,
        lead=lead,
        cautions=[*_unworded(ordered, worded), *stated],
        terms=terms,
        findings=ordered,
    )


def _without(lead: Chart | None, section: Section) -> Section:
    """The first chart is not drawn again."""
    parts = [
        part
        for part in section.parts
        if not (lead and isinstance(part, Chart) and part.title == lead.title)
    ]
    return replace(section, parts=parts)


def _worded(ordered: Sequence[Finding]) -> list[Finding]:
    """Those that make the answer. What is unsure or met is there only if nothing is adverse."""
    tested: tuple[Standing, ...] = _ADVERSE
    room = _MOST_ADVERSE
    if not any(found.standing in _ADVERSE for found in ordered):
        tested, room = (Standing.UNSURE, Standing.MET), _MOST_OTHERS
    worded: list[Finding] = []
    covered: set[object] = set()
    for found in ordered:
        if found.topics & covered:
            continue
        if found.standing in tested and room:
            room -= 1
        elif found.standing not in (Standing.LEAD, Standing.CONTEXT):
            continue
        worded.append(found)
        covered |= found.topics
    return worded


def _unworded(ordered: Sequence[Finding], worded: Sequence[Finding]) -> Iterator[str]:
    """Names the tests that did not pass, and on whose topics the answer is silent."""
    covered = {topic for found in worded for topic in found.topics}
    silent = [found for found in ordered if found not in worded and not found.topics & covered]
    met = {
        found.what: f" (though met for {quoted(found.who)} against {quoted(found.against)})"
        for found in sorted(ordered, key=lambda found: found.people)
        if found.standing == Standing.MET and found.who
    }
    for standing, opening in _UNWORDED.items():
        if tests := dict.fromkeys(found.what for found in silent if found.standing == standing):
            named = (what + met.get(what, "") for what in tests)
            yield f"{opening}: {some(named, _MOST_NAMED)}."


def _in_figures(ordered: Sequence[Finding], worded: Sequence[Finding]) -> list[Section]:
    measured = [found for found in ordered if found.figure]
    rows = [
        [
            capitalized(found.what),
            found.who or figure(None),
            found.against or figure(None),
            found.verdict,
            found.figure,
            f"{found.people:,}",
        ]
        for rank, found in enumerate(measured)
        if rank < _MOST_TABULATED or found in worded
    ]
    title = "Findings, in order"
    note = "The clear come first, then the more harmful and the larger. Sizes use unrounded rates."
    if len(rows) < len(measured):
        note += " The JSON has the figures behind the rest."
    grid = Grid(title, ["Test", "Of", "Against", "Verdict", "Size", "People"], rows, note, words=4)
    return [Section(title, [without_empty_columns(grid)])] if rows else []
