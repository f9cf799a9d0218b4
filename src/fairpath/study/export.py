"""A study's records as plain tables, with a codebook."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import polars as pl

from fairpath.report.files import write_text
from fairpath.study.codes import (
    ABOUT_PERSON,
    ID_COLUMNS,
    PARTICIPANT_COLUMNS,
    RATINGS_COLUMNS,
)
from fairpath.study.protocol import Protocol
from fairpath.study.questions import Checkboxes, listed
from fairpath.tables.writing import make_folder, replacing, write_delimited, write_table

IDS_FILE = "ids.csv"  # it identifies people, so it is for its owner alone
_RATINGS_EXTRAS = ("randomised", "attention_failed", "protocol_version")
_OTHER_COLUMNS = {
    "ratings.csv": {
        "rank": "The major's place in the list, from 1",
        "major": "The recommended major",
    },
    "shown.csv": {
        "score": "The major's fit, as a share of all majors' fits",
        "reasons": "The reasons shown, if any",
    },
    IDS_FILE: ID_COLUMNS,
    "order.csv": {
        "position": "The question's place on a shuffled page, from 1",
        "question": "The question's id",
    },
    "page_times.csv": {
        "page": "A page's title",
        "seconds": "Time before the page was sent, over all visits to it",
    },
}


@dataclass(frozen=True, eq=False)
class Wording:
    """One version of a study, as its participants read it."""

    protocol: Protocol
    interests: Mapping[str, str]  # each item's text
    interest_codes: str
    subjects: Sequence[tuple[str, str, str]] = ()  # each column, its question and its codes


@dataclass(frozen=True, eq=False)
class Record:
    id: str
    version: str
    started: datetime
    last_seen: datetime
    stopped_at: str | None
    arm: str
    randomised: bool
    model_version: str
    external_id: str | None
    link_parameters: Mapping[str, str]
    answers: Mapping[str, Any]
    interests: Mapping[str, float]
    shown: Sequence[Mapping[str, Any]]  # major, score, reasons
    ratings: Sequence[Mapping[str, str]]  # accept, perceived
    seconds: Mapping[str, float]
    subjects: Mapping[str, str] = field(default_factory=dict)  # by column
    screened_out: bool = False
    changed_browser: bool = False
    order: Mapping[str, Sequence[str]] = field(default_factory=dict)  # question ids, by page


def export_documents(versions: Mapping[str, Wording]) -> dict[str, str]:
    """The JSON files that go beside the tables, by name."""
    protocols = {
        version: wording.protocol.model_dump(mode="json") for version, wording in versions.items()
    }
    return {"protocols.json": json.dumps(protocols, indent=1, ensure_ascii=False)}


def write_export(
    tables: Mapping[str, pl.DataFrame], documents: Mapping[str, str], folder: Path
) -> None:
    make_folder(folder)
    for name, table in tables.items():
        if name == IDS_FILE:
            with replacing(folder / name, private=True) as temporary:
                write_delimited(table, temporary)
        else:
            write_table(table, folder / name)
    for name, text in documents.items():
        write_text(text, folder / name)


def export_tables(
    records: Sequence[Record], versions: Mapping[str, Wording]
) -> dict[str, pl.DataFrame]:
    people = [_person(record, versions[record.version].protocol) for record in records]
    ratings, shown, times = [], [], []
    for record, person in zip(records, people, strict=True):
        for rank, entry in enumerate(record.shown, start=1):
            place = {"participant": record.id, "rank": rank, "major": entry["major"]}
            reasons = "; ".join(f"{text}: {answer}" for text, answer in entry["reasons"])
            shown.append(place | {"score": entry["score"], "reasons": reasons or None})
            if record.ratings:
                ratings.append(person | place | dict(record.ratings[rank - 1]))
        times += [
            {"participant": record.id, "page": page, "seconds": spent}
            for page, spent in record.seconds.items()
        ]
    questions = [
        column
        for wording in versions.values()
        for question in wording.protocol.questions
        for column in question.columns
    ]
    subjects = [column for wording in versions.values() for column, *_ in wording.subjects]
    items = [item for wording in versions.values() for item in wording.interests]
    return {
        "ratings.csv": _frame(ratings, [*RATINGS_COLUMNS, *_RATINGS_EXTRAS]),
        "participants.csv": _frame(
            people, [*PARTICIPANT_COLUMNS, *ABOUT_PERSON, *questions, *subjects, *items]
        ),
        "shown.csv": _frame(shown, ["participant", "rank", "major", "score", "reasons"]),
        "page_times.csv": _frame(times, ["participant", "page", "seconds"]),
        "order.csv": _order(records),
        IDS_FILE: _ids(records),
        "codebook.csv": pl.DataFrame(
            list(_codebook(versions)),
            ["file", "column", "version", "meaning", "codes"],
            orient="row",
        ),
    }


def _order(records: Sequence[Record]) -> pl.DataFrame:
    rows = [
        {"participant": record.id, "page": page, "position": position, "question": question}
        for record in records
        for page, questions in record.order.items()
        for position, question in enumerate(questions, start=1)
    ]
    return _frame(rows, ["participant", "page", "position", "question"])


def _ids(records: Sequence[Record]) -> pl.DataFrame:
    rows = [
        {
            "participant": record.id,
            "external_id": record.external_id,
            "link_parameters": urlencode(record.link_parameters) or None,
        }
        for record in records
        if record.external_id or record.link_parameters
    ]
    return _frame(rows, ["participant", *ID_COLUMNS])


def _person(record: Record, protocol: Protocol) -> dict[str, Any]:
    checks = [q for q in protocol.questions if q.expect is not None and q.id in record.answers]
    presentations = {arm.name: arm.presentation for arm in protocol.arms}
    status = "unfinished" if record.stopped_at else "finished"
    answers = _answers(record, protocol)
    return {
        "id": record.id,
        "status": "screened_out" if record.screened_out else status,
        "stopped_at": None if record.screened_out else record.stopped_at,
        "arm": record.arm or None,
        "randomised": ("yes" if record.randomised else "no") if record.arm else None,
        "attention_failed": sum(not q.is_expected(answers[q.id]) for q in checks),
        "started": record.started.isoformat(timespec="seconds"),
        "minutes": round((record.last_seen - record.started).total_seconds() / 60, 2),
        "protocol_version": record.version,
        "consent_version": protocol.consent.version,
        "model_version": record.model_version or None,
        "presentation": presentations.get(record.arm),
        "changed_browser": "yes" if record.changed_browser else "no",
        **answers,
        **{column: cell or None for column, cell in record.subjects.items()},
        **{item: f"{answer:g}" for item, answer in record.interests.items()},
    }


def _answers(record: Record, protocol: Protocol) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for question in protocol.questions:
        answer = record.answers.get(question.id)
        cells |= {question.id: None} if answer is None else question.cells(answer)
    return cells


def _frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> pl.DataFrame:
    """As text, because a question can change its kind between versions."""
    cells = {
        name: [None if row.get(name) is None else str(row[name]) for row in rows]
        for name in columns
    }
    return pl.DataFrame(cells, dict.fromkeys(cells, pl.String))


def _codebook(versions: Mapping[str, Wording]) -> Iterator[tuple[str, str, str, str, str]]:
    for file, columns in ({"participants.csv": PARTICIPANT_COLUMNS} | _OTHER_COLUMNS).items():
        yield from ((file, column, "all", meaning, "") for column, meaning in columns.items())
    for version, wording in versions.items():
        protocol, asked = wording.protocol, wording.protocol.recommendations
        yield "ratings.csv", "accept", version, asked.accept, listed(asked.accept_choices)
        yield "ratings.csv", "perceived", version, asked.perceived, listed(asked.perceived_choices)
        for question in protocol.questions:
            file = "participants.csv"
            if question.id in ABOUT_PERSON:
                file += ", ratings.csv"
            text = question.text or listed(
                {str(gender): text for gender, text in question.text_by_gender.items()}
            )
            yield file, question.id, version, text, question.codes(protocol.scales.agreement)
            boxes = question.boxes if isinstance(question, Checkboxes) else {}
            for code, column in boxes.items():
                meaning = f"{text} {question.choices[code]}"
                yield file, column, version, meaning, "1 = ticked; 0 = not ticked"
        for column, text, codes in wording.subjects:
            yield "participants.csv", column, version, text, codes
        yield from (
            ("participants.csv", item, version, text, wording.interest_codes)
            for item, text in wording.interests.items()
        )
