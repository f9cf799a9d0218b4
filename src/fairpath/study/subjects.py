"""The app's first screen, as a study asks it: subjects, own words and a length of study."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from fairpath.advice.model.file import model_from_bytes
from fairpath.advice.starter.subjects import GROUPS, LEVEL_QUESTION, LEVELS, QUESTIONS
from fairpath.study.protocol import Protocol

INTRO = "Mark what you love, and what you are curious about. Skip the rest."
OWN_WORDS_QUESTION = "Anything else that you love? (optional)"
_UNGROUPED = "More"


@dataclass(frozen=True, eq=False)
class SubjectQuestions:
    labels: dict[str, str]  # by subject
    levels: dict[str, str]  # labels by level; empty unless every arm offers the same choice
    majors: tuple[str, ...]  # at every level that is offered

    @property
    def groups(self) -> dict[str, dict[str, str]]:
        """The labels, under the app's headings."""
        heading = {name: group for group, names in GROUPS.items() for name in names}
        found: dict[str, dict[str, str]] = {}
        for name, label in self.labels.items():
            found.setdefault(heading.get(name, _UNGROUPED), {})[name] = label
        return found

    def codebook(self) -> list[tuple[str, str, str]]:
        """Each exported column, with its question and its codes."""
        subjects = "; ".join(self.labels.values())
        rows = [
            ("loves", QUESTIONS["loves"], f"Any of these, then their own words: {subjects}"),
            ("curious", QUESTIONS["curious"], f"Any of these: {subjects}"),
        ]
        levels = "; ".join(f"{name} = {label}" for name, label in self.levels.items())
        return [*rows, ("level", LEVEL_QUESTION, levels)] if levels else rows

    def cells(self, marked: Mapping[str, Any]) -> dict[str, str]:
        """One person's answers as `recommend` reads them. Their list is made from these too."""
        loved, words = marked.get("loves", ()), " ".join(marked.get("own_words", "").split())
        curious = [name for name in marked.get("curious", ()) if name not in loved]
        return {
            "loves": "; ".join(filter(None, [*map(self.labels.get, loved), words])),
            "curious": "; ".join(self.labels[name] for name in curious),
            "level": marked.get("level", ""),
        }


def subject_questions(protocol: Protocol, contents: Iterable[bytes]) -> SubjectQuestions | None:
    """None unless the study asks for subjects, and every arm's model takes the same ones."""
    if not any(page.subjects for page in protocol.pages):
        return None
    first, *others = models = list(map(model_from_bytes, contents))
    if first.subjects is None or not all(
        model.takes_subjects and model.subjects and model.subjects.names == first.subjects.names
        for model in models
    ):
        return None
    has_choice = first.levels and all(model.level_names == first.level_names for model in others)
    return SubjectQuestions(
        dict(zip(first.subjects.names, first.subjects.labels, strict=True)),
        {name: LEVELS[name] for name in first.level_names} if has_choice else {},
        tuple(sorted((first if has_choice else first.at_level()).majors)),
    )
