"""The versions of a study. Each is stored whole, models included, so that a participant keeps the one they began."""

import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from fairpath.api.advising import Adviser, Question
from fairpath.errors import InputError
from fairpath.model.file import model_bytes, model_from_bytes
from fairpath.study.folder import STUDY_FILE, read_design
from fairpath.study.protocol import Page, Protocol, Recruitment, fingerprint
from fairpath.web.survey.models import StoredModel, Study, Version


@dataclass(frozen=True, eq=False)
class Step:
    """One screen. The interests can take several."""

    name: str
    page: Page
    interests: Sequence[Question] = ()


@dataclass(frozen=True, eq=False)
class Edition:
    id: str
    protocol: Protocol
    arm_models: dict[str, str]
    advisers: dict[str, Adviser]  # by arm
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
    advisers = {arm: _adviser(model_id) for arm, model_id in version.arm_models.items()}
    asker, steps = advisers[protocol.fallback_arm], list[Step]()
    for page in protocol.pages:
        asked = asker.questions[: asker.form_lengths[0 if page.form == "short" else -1]]
        for start in range(0, len(asked), page.per_page) if page.kind == "interests" else [len(asked)]:
            name = f"{len(steps) + 1}. {page.title or protocol.recommendations.title}"
            steps.append(Step(name, page, asked[start : start + page.per_page]))
    return Edition(version_id, protocol, version.arm_models, advisers, steps)


@cache
def _adviser(model_id: str) -> Adviser:
    return Adviser(model_from_bytes(bytes(StoredModel.objects.get(id=model_id).content)))


@dataclass(frozen=True, eq=False)
class Current:
    """What a newcomer gets."""

    edition: Edition
    recruitment: Recruitment
    problem: str = ""  # why the file on disk is not in use


def publish(path: Path) -> Current:
    design = read_design(path)
    contents = {arm: model_bytes(model) for arm, model in design.models.items()}
    arm_models = {arm: fingerprint(content) for arm, content in contents.items()}
    for arm, content in contents.items():
        StoredModel.objects.get_or_create(id=arm_models[arm], defaults={"content": content})
    protocol = design.protocol.model_dump_json()
    stored = {"protocol": protocol, "arm_models": arm_models, "created": timezone.now()}
    version, _ = Version.objects.get_or_create(id=fingerprint(protocol + str(arm_models)), defaults=stored)
    Study.objects.update(latest_version=version.id, recruitment=design.recruitment.model_dump(mode="json"))
    return Current(edition(version.id), design.recruitment)


class _Watcher:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._found: Current | None = None
        self._stamps: object = None

    def current(self) -> Current:
        """The study's files as they are now or, while they hold a mistake, as any worker last saw them without one."""
        path = settings.STUDY_FOLDER / STUDY_FILE
        with self._lock:
            known = self._found
            models = [path.parent / arm.model for arm in known.edition.protocol.arms] if known else []
            stamps = [_stamp(file) for file in (path, *models)]
            if known and not known.problem and stamps == self._stamps:
                return known
            try:
                found = publish(path)
            except InputError as error:
                if not known or str(error) != known.problem:
                    logging.getLogger(__name__).error("Still serving the last good version. %s", error)
                study = Study.objects.get()
                found = Current(edition(study.latest_version), Recruitment(**study.recruitment), str(error))
            self._found, self._stamps = found, stamps
            return found


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns, path.stat().st_size
    return None


current = _Watcher().current
