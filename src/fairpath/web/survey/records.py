"""The database's rows as the plain tables that the rest of fairpath works with."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
from django.conf import settings

from fairpath.errors import InputError
from fairpath.report.files import write_text
from fairpath.study.export import (
    IDS_FILE,
    Record,
    Wording,
    export_documents,
    export_tables,
    write_export,
)
from fairpath.tables.writing import make_folder, write_delimited
from fairpath.web.survey.database import snapshot
from fairpath.web.survey.models import Participant, Study, Version
from fairpath.web.survey.versions import Edition, edition

_PILOT_MARK, _STUDY_MARK = "pilot.txt", "study-id.txt"


@dataclass(frozen=True, eq=False)
class Export:
    tables: dict[str, pl.DataFrame]  # by file name
    documents: dict[str, str]  # JSON, by file name
    pilot: bool
    every_id: frozenset[str]  # of pilot runs and others

    def save(self, folder: Path) -> None:
        if self._would_replace_another_study(folder):
            raise InputError(f"{folder} holds the export of another study. Choose another folder.")
        mark = folder / _PILOT_MARK
        if not self.pilot:
            if mark.exists():  # first, so that real answers never lie under the mark
                mark.unlink()
        elif mark.exists() or not any((folder / name).exists() for name in self.tables):
            make_folder(folder)
            write_text("This export holds pilot runs, not participants.\n", mark)
        else:
            raise InputError(
                f"{folder} holds an export that the pilot runs would replace. "
                "Choose another folder for --pilot."
            )
        write_export(self.tables, self.documents, folder)

    def _would_replace_another_study(self, folder: Path) -> bool:
        if (mark := folder / _STUDY_MARK).exists():
            return mark.read_text(errors="replace").strip() != self.documents[_STUDY_MARK]
        # Exports of earlier releases have no mark, but share participants with their own study.
        if not (earlier := folder / "participants.csv").exists():
            return False
        rows = earlier.read_text(errors="replace").splitlines()[1:]
        return bool(rows) and self.every_id.isdisjoint(row.partition(",")[0] for row in rows)

    def as_csv(self, name: str) -> bytes:
        content = BytesIO()
        write_delimited(self.tables[name], content)
        return content.getvalue()

    def as_zip(self) -> bytes:
        """Without recruiters' ids, so that it can be passed to a colleague."""
        content = BytesIO()
        with ZipFile(content, "w", ZIP_DEFLATED) as archive:
            for name in self.tables:
                if name != IDS_FILE:
                    archive.writestr(name, self.as_csv(name))
            for name, text in self.documents.items():
                archive.writestr(name, text)
        return content.getvalue()


def read_export(*, pilot: bool = False) -> Export:
    with snapshot():
        people = list(Participant.objects.filter(pilot=pilot).order_by("started", "id"))
        withdrawn = 0 if pilot else Study.objects.get().withdrawn
        every_id = frozenset(Participant.objects.values_list("id", flat=True))
        every = list(Version.objects.order_by("created").values_list("id", flat=True))
    used = {person.version_id for person in people} or every[-1:]
    editions = {version: edition(version) for version in every if version in used}
    wordings = {key: _wording(e) for key, e in editions.items()}
    tables = export_tables([_record(p, editions[p.version_id]) for p in people], wordings)
    tables["withdrawals.csv"] = pl.DataFrame({"withdrawn": [withdrawn]})
    documents = export_documents(wordings) | {_STUDY_MARK: settings.STUDY_ID}
    return Export(tables, documents, pilot, every_id)


def _record(person: Participant, version: Edition) -> Record:
    return Record(
        id=person.id,
        version=version.id,
        started=person.started,
        last_seen=person.last_seen,
        stopped_at=None if person.is_over else version.steps[person.step].name,
        arm=person.arm,
        randomised=person.randomised,
        model_version=version.arm_models.get(person.arm, ""),
        external_id=person.external_id,
        link_parameters=person.link_parameters,
        answers=person.answers,
        interests=person.interests,
        subjects=version.subjects.cells(person.subjects) if version.subjects else {},
        shown=person.shown,
        ratings=person.ratings,
        seconds={
            step.name: person.seconds[step.name]
            for step in version.steps
            if step.name in person.seconds
        },
        screened_out=person.screened_out,
        changed_browser=person.changed_browser,
        order={
            step.name: person.order[step.name]
            for step in version.steps
            if step.name in person.order
        },
    )


def _wording(version: Edition) -> Wording:
    asker = version.asker
    asked = {question.item for step in version.steps for question in step.interests}
    codes = "; ".join(f"{choice.value:g} = {choice.label}" for choice in asker.choices)
    # Every item, in the model's order, so that the range R1:C8 takes in the interests whichever
    # form was asked.
    texts = {
        item: text if item in asked else f"{text} (not asked)" for item, text in asker.texts.items()
    }
    return Wording(
        version.protocol, texts, codes, version.subjects.codebook() if version.subjects else ()
    )
