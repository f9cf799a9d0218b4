"""The versions of a study.

Each is stored whole, models included, so that a participant keeps the one they began.
"""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.model.model import Model
from fairpath.advice.starter.lexicon import lexicon
from fairpath.errors import InputError
from fairpath.study.arms import BUILT_IN, arm_model, merit_for
from fairpath.study.flow import Step, steps_of
from fairpath.study.folder import STUDY_FILE, read_design
from fairpath.study.protocol import Protocol, Recruitment, fingerprint
from fairpath.study.subjects import SubjectQuestions, subject_questions
from fairpath.web.survey.models import Participant, StoredModel, Study, Version

_KEPT = "Still serving the last good version."


@dataclass(frozen=True, eq=False)
class Edition:
    id: str
    protocol: Protocol
    arm_models: dict[str, str]
    advisers: dict[str, Adviser]  # by arm, at the default level
    advisers_by_level: dict[str, dict[str, Adviser]]  # if people choose one
    subjects: SubjectQuestions | None
    steps: list[Step]

    @property
    def asker(self) -> Adviser:
        """Every arm asks the same questions."""
        return self.advisers[self.protocol.fallback_arm]

    @property
    def recommendations_step(self) -> int:
        return [step.page.kind for step in self.steps].index("recommendations")


@cache
def edition(version_id: str) -> Edition:
    version = Version.objects.get(id=version_id)
    protocol = Protocol.model_validate_json(version.protocol)
    subjects = subject_questions(protocol, map(_content, version.arm_models.values()))
    advisers = _advisers(protocol, version.arm_models, None)
    levels = subjects.levels if subjects else ()
    by_level = {level: _advisers(protocol, version.arm_models, level) for level in levels}
    steps = steps_of(protocol, advisers[protocol.fallback_arm], subjects is not None)
    if subjects:
        lexicon()  # loaded now, and not while someone waits for a list
    return Edition(version_id, protocol, version.arm_models, advisers, by_level, subjects, steps)


def _advisers(protocol: Protocol, ids: dict[str, str], level: str | None) -> dict[str, Adviser]:
    models = {arm: _model(model_id, level) for arm, model_id in ids.items()}
    # Every arm gives its reasons in the words that were asked.
    asked, merit = models[protocol.fallback_arm].instrument, merit_for(models.values())
    return {arm: Adviser(replace(one, instrument=asked), merit) for arm, one in models.items()}


@cache
def _model(model_id: str, level: str | None) -> Model:
    return arm_model(_content(model_id), level)


def _content(model_id: str) -> bytes:
    return bytes(StoredModel.objects.get(id=model_id).content)


def pinned_models() -> dict[str, bytes]:
    """The built-in models that a study keeps through upgrades, once it has a real participant."""
    used = Version.objects.filter(id__in=Participant.objects.filter(pilot=False).values("version"))
    if not used.exists():
        return {}
    latest = Version.objects.filter(id=Study.objects.get().latest_version)
    model_ids = {
        arm.model: version.arm_models[arm.name]
        for version in (*used.order_by("created"), *latest)
        for arm in Protocol.model_validate_json(version.protocol).arms
        if arm.model in BUILT_IN
    }
    return {name: _content(model_id) for name, model_id in model_ids.items()}


@dataclass(frozen=True, eq=False)
class Current:
    """What a newcomer gets."""

    edition: Edition
    recruitment: Recruitment
    problem: str = ""  # why the file on disk is not in use
    concerns: Sequence[str] = ()  # what an ethics board would miss in the file


def publish(path: Path) -> Current:
    design = read_design(path, pinned_models())
    arm_models = {arm: fingerprint(content) for arm, content in design.contents.items()}
    for arm, content in design.contents.items():
        StoredModel.objects.get_or_create(id=arm_models[arm], defaults={"content": content})
    protocol = design.protocol.model_dump_json()
    stored = {"protocol": protocol, "arm_models": arm_models, "created": timezone.now()}
    version, _ = Version.objects.get_or_create(
        id=fingerprint(protocol + str(arm_models)), defaults=stored
    )
    Study.objects.update(
        latest_version=version.id, recruitment=design.recruitment.model_dump(mode="json")
    )
    return Current(edition(version.id), design.recruitment, concerns=design.concerns)


def _publish_or_keep(path: Path) -> Current:
    """A mistake strands nobody: the last good version stays in use, if there is one."""
    try:
        return publish(path)
    except InputError as error:
        study = Study.objects.get()
        if not study.latest_version:
            raise
        return Current(
            edition(study.latest_version), Recruitment(**study.recruitment), error.message
        )


def publish_at_start(path: Path) -> list[str]:
    """Ready the study to be served, and give what its researcher should be told."""
    found = _publish_or_keep(path)
    if found.problem:
        return [f"{_KEPT} {found.problem}"]
    return [f"Check before you recruit: {concern}" for concern in found.concerns]


class _Watcher:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._found: Current | None = None
        self._stamps: object = None

    def current(self) -> Current:
        """The study's files as they are now or, while they hold a mistake, as any worker last saw
        them without one."""
        path = settings.STUDY_FOLDER / STUDY_FILE
        with self._lock:
            known = self._found
            models = (
                [path.parent / arm.model for arm in known.edition.protocol.arms] if known else []
            )
            stamps = [_stamp(file) for file in (path, *models)]
            if known and not known.problem and stamps == self._stamps:
                return known
            found = _publish_or_keep(path)
            if found.problem and (not known or found.problem != known.problem):
                logging.getLogger(__name__).error("%s %s", _KEPT, found.problem)
            self._found, self._stamps = found, stamps
            return found


@dataclass(frozen=True)
class _Stamp:
    modified: int
    size: int


def _stamp(path: Path) -> _Stamp | None:
    with suppress(OSError):
        status = path.stat()
        return _Stamp(status.st_mtime_ns, status.st_size)
    return None


current = _Watcher().current
