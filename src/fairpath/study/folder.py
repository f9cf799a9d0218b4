"""A study's folder: its file, its secret and its arms' models, checked against each other.

Texts are recognised by the wording that `study init` writes, or has written.
"""

import re
import secrets
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from fairpath.advice.advising.reasons import is_explainable
from fairpath.advice.model.model import Model
from fairpath.advice.starter.activities import wordings
from fairpath.advice.training.questions import MOST_QUESTIONS
from fairpath.errors import InputError
from fairpath.study.arms import arm_content, arm_model
from fairpath.study.assignment import group_for
from fairpath.study.codes import PARTICIPANT_COLUMNS, RANDOMISED_GENDERS, RECOMMENDATIONS
from fairpath.study.flow import texts_for
from fairpath.study.protocol import Arm, Protocol, Recruitment, StudyFile
from fairpath.tables.table import fold
from fairpath.tables.writing import make_folder, replacing

STUDY_FILE, SECRET_FILE = "study.toml", "secret.key"
_MISTAKES_SHOWN = 3
DEFAULT_STUDY = Path(__file__).with_name(STUDY_FILE)
_ADULT = 18
_SAYS_BALANCED = re.compile(r"(chosen|adjusted) so that (women and men see|each major is shown)")
_SAYS_TILTED = re.compile(r"chosen with your gender in mind")
_SAYS_TWO_ARMS = re.compile(r"one of the two|compares two ways")
_MENTIONS_RAFFLE = re.compile(r"raffle|prize|lottery|e-?mail")


@dataclass(frozen=True, eq=False)
class Design:
    protocol: Protocol
    recruitment: Recruitment
    models: dict[str, Model]  # by arm
    contents: dict[str, bytes]  # the same models, as a study stores them
    concerns: list[str]  # what an ethics board would miss


def create_study(folder: Path) -> Path:
    path = folder / STUDY_FILE
    if path.exists():
        raise InputError(f"{folder} already holds a study. Choose another folder, or edit {path}.")
    make_folder(folder)
    with replacing(path) as temporary:
        temporary.write_bytes(DEFAULT_STUDY.read_bytes())
    return path


def check_is_study(folder: Path) -> None:
    if not (folder / STUDY_FILE).is_file():
        raise InputError(
            f"{folder} has no {STUDY_FILE}. Make a study with `fairpath study init {folder}`."
        )


def read_secret(folder: Path) -> str:
    """The key that signs this study's cookies, made on first use."""
    if not (path := folder / SECRET_FILE).exists():
        with replacing(path, private=True, by_study=True) as temporary:
            temporary.write_text(secrets.token_urlsafe(48))
    return path.read_text().strip()


def read_design(path: Path, pinned: Mapping[str, bytes] | None = None) -> Design:
    """`pinned` holds the built-in models that the study must keep, by name."""
    try:
        stated = StudyFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path} cannot be read as a UTF-8 TOML file: {error}.") from None
    except ValidationError as error:
        raise InputError(_mistakes(path, error)) from None
    protocol = Protocol(**{name: getattr(stated, name) for name in Protocol.model_fields})
    models: dict[str, Model] = {}
    contents: dict[str, bytes] = {}
    for arm in protocol.arms:
        try:
            contents[arm.name] = arm_content(arm.model, path.parent, pinned or {})
            models[arm.name] = arm_model(contents[arm.name])
            _check(arm, models[arm.name], next(iter(models.values())), protocol)
        except InputError as error:
            raise InputError(f"{path}, arm {arm.name}, model: {error.message}") from None
    return Design(
        protocol, stated.recruitment, models, contents, concerns(protocol, stated.recruitment)
    )


def _mistakes(path: Path, error: ValidationError) -> str:
    sentences = []
    for mistake in error.errors()[:_MISTAKES_SHOWN]:
        setting = "".join(
            f" {part + 1}" if isinstance(part, int) else f", {part}" for part in mistake["loc"]
        )
        message = mistake["msg"].removeprefix("Value error, ")
        if mistake["type"] == "extra_forbidden":
            message = "there is no such setting"
        sentences.append(f"{path}{setting}: {message}.")
    return " ".join(sentences)


def _check(arm: Arm, model: Model, first: Model, protocol: Protocol) -> None:
    if len(model.items) > MOST_QUESTIONS:
        raise InputError(
            "It has too many items to ask. Train it with --questions from `fairpath questionnaire`."
        )
    if not _ask_the_same(model, first):
        raise InputError(
            "It asks other questions than the first arm's. Train both on the same --questions."
        )
    taken = [*PARTICIPANT_COLUMNS, *(question.id for question in protocol.questions)]
    if set(map(fold, taken)) & set(map(fold, model.items)):
        raise InputError(
            "One of its items has the name of a question or an export column. Rename one."
        )
    if len(model.majors) < RECOMMENDATIONS:
        raise InputError(f"It knows fewer than {RECOMMENDATIONS} majors.")
    if arm.presentation != "list" and not is_explainable(model):
        raise InputError('It gives no reasons, so its presentation must be "list".')
    if model.group_heads and not all(group_for(model, gender) for gender in RANDOMISED_GENDERS):
        raise InputError(
            "It has no head for women or none for men. "
            "Train it with --group gender alone, labelled female and male."
        )
    check_explanation(protocol, arm, model)


def _ask_the_same(one: Model, other: Model) -> bool:
    def forms(model: Model) -> list[list[int]]:
        return [form.items.tolist() for form in model.question_forms]

    return (
        one.items == other.items
        and wordings(one.instrument) == wordings(other.instrument)
        and one.scale == other.scale
        and forms(one) == forms(other)
    )


def _says(pattern: re.Pattern[str], text: str) -> bool:
    return bool(pattern.search(" ".join(text.lower().split())))


def check_explanation(protocol: Protocol, arm: Arm, model: Model) -> None:
    """Refuse to tell people that their list was made in a way that it was not."""
    explanation = texts_for(protocol, arm.name).explanation
    is_adjusted = any(form.offsets for form in model.forms) or len(model.directions) > 0
    remedy = "Give the arm an explanation of its own that is true of it."
    if _says(_SAYS_BALANCED, explanation) and (model.group_heads or not is_adjusted):
        raise InputError(f"It does not balance its lists, but the explanation says so. {remedy}")
    if _says(_SAYS_TILTED, explanation) and not model.group_heads:
        raise InputError(f"It does not use gender, but the explanation says so. {remedy}")


def concerns(protocol: Protocol, recruitment: Recruitment) -> list[str]:
    """Sentences for the researcher. None of them stops a study."""
    found = []
    if not protocol.contact.strip():
        found.append("contact is empty, so participants have nobody to ask or complain to.")
    debriefings = [texts_for(protocol, arm.name).debriefing for arm in protocol.arms]
    if len(protocol.arms) != 2 and any(_says(_SAYS_TWO_ARMS, text) for text in debriefings):
        found.append(
            f"The debriefing speaks of two arms, but the study has {len(protocol.arms)}. Reword it."
        )
    consent = " ".join([protocol.consent.text, *protocol.consent.statements])
    if recruitment.raffle and not _says(_MENTIONS_RAFFLE, consent):
        found.append("The raffle takes email addresses, but the consent text does not mention it.")
    if any(question.id == "age" and question.least < _ADULT for question in protocol.questions):
        found.append(f"age lets in people under {_ADULT}, who may need a guardian's consent.")
    if recruitment.completion_url and protocol.screen_outs and not recruitment.screened_out_url:
        found.append(
            "People who are screened out have no way back to the recruitment site. "
            "Set screened_out_url."
        )
    if protocol.plan and 0 < recruitment.cap < protocol.plan.target_size:
        found.append(
            f"cap is {recruitment.cap}, so the plan's target_size of "
            f"{protocol.plan.target_size} cannot be reached."
        )
    return found
