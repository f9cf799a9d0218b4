"""The questions that a model asks, and the scale that they are answered on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from fairpath.tables.ratings import Scale


@dataclass(frozen=True)
class Theme:
    name: str
    meaning: str


@dataclass(frozen=True)
class ThemeScore:
    theme: Theme
    score: float  # the mean answer


@dataclass(frozen=True)
class Instrument:
    items: tuple[str, ...]
    scale: Scale | None  # None for a model that reads likes
    fewest_answers: int  # for a list
    texts: tuple[str, ...] = ()  # how each item is put to a person, where that is known
    name: str = ""  # of a published instrument; empty for a user's own questions
    themes: tuple[Theme, ...] = ()  # each item's, if they have themes

    @cached_property
    def wording(self) -> dict[str, str]:
        """Each item's text, in order. An item whose words are unknown goes by its name."""
        return dict(zip(self.items, self.texts or self.items, strict=True))

    def theme_scores(self, answers: Mapping[str, float]) -> list[ThemeScore]:
        """Of the themes that have an answer, in the instrument's order."""
        return [
            ThemeScore(theme, sum(given) / len(given))
            for theme, items in self._items_by_theme.items()
            if (given := [answers[item] for item in items if item in answers])
        ]

    @cached_property
    def _items_by_theme(self) -> dict[Theme, list[str]]:
        found: dict[Theme, list[str]] = {}
        for item, theme in zip(self.items, self.themes, strict=False):
            found.setdefault(theme, []).append(item)
        return found
