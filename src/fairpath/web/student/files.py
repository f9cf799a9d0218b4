"""Every file of the app, by its path. None depends on who asks for it."""

import json
import tomllib
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext

from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.exploring import neighbours
from fairpath.advice.advising.major_info import MajorInfo, info_by_major
from fairpath.advice.advising.reasons import NO_REASON, WHY, interest_texts
from fairpath.advice.advising.return_link import asking_orders
from fairpath.advice.starter.lexicon import plain
from fairpath.advice.starter.outlook import LEVEL_NAMES
from fairpath.advice.starter.states import STATES
from fairpath.advice.starter.subjects import GROUPS, LEVEL_QUESTION, LEVELS, QUESTIONS
from fairpath.advice.starter.texts import KINDS_OF_CONTROL
from fairpath.web import colours
from fairpath.web.asking import prompt
from fairpath.web.languages.choosing import folder_of
from fairpath.web.languages.offered import OFFERED, model_text
from fairpath.web.logo import logo_name, read_logo
from fairpath.web.privacy import CONTENT_POLICY
from fairpath.web.student import search_data
from fairpath.web.student.about import about
from fairpath.web.student.model_data import Json, absent_majors, model_data, why_not_in_script

INDEX = "index.html"
# One document is at all of these, so that going back and forth among them keeps every answer.
_STEPS = ("", "questions/", "results/", "compare/")
_SECONDS_A_QUESTION = 8
_ICONS = tomllib.loads(Path(__file__).with_name("icons.toml").read_text(encoding="utf-8"))

type _Maker = Callable[[], bytes]


class AppFiles:
    def __init__(self, adviser: Adviser, *, has_api: bool) -> None:
        self._adviser, self._model, self._has_api = adviser, adviser.model, has_api
        self._topics = asking_orders(adviser)[0].topics
        self._by_level = {name: info_by_major(own) for name, own in adviser.levels.items()}
        self._majors = self._by_level[self._model.level]  # its own level is the widest
        self._about = about(self._model, self._majors.values())
        self._makers = {
            path: (settings.LANGUAGE_CODE, maker) for path, maker in self._shared().items()
        }
        for code in OFFERED:
            for path, maker in self._in_each_language().items():
                self._makers[folder_of(code) + path] = code, maker
        self.paths = self._makers.keys()

    def content(self, path: str) -> bytes:
        language, maker = self._makers[path]
        with translation.override(language):
            return maker()

    def language_of(self, path: str) -> str:
        return self._makers[path][0]

    def _shared(self) -> dict[str, _Maker]:
        brand, makers = settings.SITE.branding, dict[str, _Maker]()
        if brand.colour:
            makers["brand.css"] = colours.style_sheet(brand.colour).encode
        if logo := brand.logo:
            makers[logo_name(logo)] = lambda: read_logo(logo).content
        for info in self._majors.values():
            if info.main and not self._about.tailored:
                makers["colleges.json"] = _json(search_data.colleges_data)
                offerings = _json(search_data.offerings_data, info.main.name)
                makers[f"colleges/{info.slug}.json"] = offerings
        return makers

    def _in_each_language(self) -> dict[str, _Maker]:
        pages: dict[str, tuple[str, Callable[[], Json]]] = {
            **dict.fromkeys(_STEPS, ("steps", self._steps)),
            # The API's users link to major?name=, which the list's script sends on.
            **dict.fromkeys(("majors/", "major/"), ("major_list", self._major_list)),
            **{
                info.page: ("major_page", partial(self._major_page, info))
                for info in self._majors.values()
            },
            "balance/": ("balance", dict),
            "model-card/": ("model_card", dict),
        }
        return {
            **{page + INDEX: partial(self._page, page, *made) for page, made in pages.items()},
            "model.json": _json(lambda: model_data(self._adviser) | self._texts()),
            "cards.json": _json(self._parts, "card"),
            "columns.json": _json(self._parts, "column"),
            "words.json": _json(search_data.words_data, self._model, [*self._majors.values()]),
        }

    def _page(self, page: str, template: str, own: Callable[[], Json]) -> bytes:
        language, request = translation.get_language() or "", HttpRequest()
        request.path_info = f"/{folder_of(language)}{page}"
        lengths = self._adviser.form_lengths
        context = {
            "page": page,
            "model": self._model,
            "about": self._about,
            "short": lengths[0],
            "long": lengths[-1],
            "has_api": self._has_api,
            "content_policy": CONTENT_POLICY,
            "switches": [
                (one, folder_of(code)) for code, one in OFFERED.items() if code != language
            ],
            "site": {
                "folders": {code: folder_of(code) for code in OFFERED},
                "origins": settings.SITE.branding.allowed_origins,
                "publicUrl": settings.SITE.public_url,
            },
        }
        return render_to_string(f"student/{template}.html", context | own(), request).encode()

    def _texts(self) -> Json:
        interests = (*interest_texts(self._model), *absent_majors(self._model))
        return {
            "names": [model_text(major) for major in self._model.majors],
            "interestTexts": [model_text(text) for text in interests],
            "choiceTexts": [model_text(choice.label) for choice in self._adviser.choices],
        }

    def _parts(self, template: str) -> Json:
        """Each major's HTML at each level. Levels share most of it."""
        html: dict[str, int] = {}

        def position(info: MajorInfo | None) -> int | None:
            if info is None:
                return None
            context = {"info": info, "about": self._about}
            return html.setdefault(render_to_string(f"student/{template}.html", context), len(html))

        levels: dict[str, list[int | None]] = {level: [] for level in self._by_level}
        for major in self._model.majors:  # side by side, its levels compress best
            for level, majors in self._by_level.items():
                levels[level].append(position(majors.get(major)))
        return {"levels": levels, "html": list(html)}

    def _steps(self) -> Json:
        adviser, model = self._adviser, self._model
        groups = {
            group: [
                {"topic": self._topics.index(name), "label": label, "icon": _ICONS[name]}
                for name, label in subjects.items()
                if name in self._topics
            ]
            for group, subjects in GROUPS.items()
        }
        themes, send_to = model.instrument.themes, settings.SITE.branding.send_to
        return {
            "heading": QUESTIONS["loves"],
            "groups": groups,
            "level_question": LEVEL_QUESTION,
            "levels": {name: LEVELS[name] for name in model.level_names if model.levels},
            "minutes": max(1, round(adviser.form_lengths[0] * _SECONDS_A_QUESTION / 60)),
            "prompt": prompt(adviser),
            "choices": adviser.choices,
            "themes": {
                theme: [at for at, own in enumerate(themes) if own == theme] for theme in themes
            },
            "why": WHY,
            "send_to": f"{send_to}?body={{link}}" if send_to.startswith("mailto:") else send_to,
            "runs_on_device": not why_not_in_script(model),
            "no_reason": NO_REASON,
            "undecided": self._majors.get(model.undecided),
        }

    def _major_list(self) -> Json:
        rows = [
            {"at": at, "info": info, "other_names": search_data.other_names(info)}
            for at, info in enumerate(self._majors.values())
        ]
        names = [plain(model_text(major)) for major in self._majors]
        return {
            "rows": [row for _, row in sorted(zip(names, rows, strict=True), key=itemgetter(0))]
        }

    def _major_page(self, info: MajorInfo) -> Json:
        model, is_ranked = self._model, info.major in self._model.majors
        counts = info.main.outlook.colleges_by_state if info.main else {}
        states = [(gettext(STATES[code]), code, count) for code, count in counts.items()]
        alike = neighbours(model, info.major) if is_ranked else []
        return {
            "info": info,
            "position": model.majors.index(info.major) if is_ranked else None,
            "by_level": {
                level: majors.get(info.major, info) for level, majors in self._by_level.items()
            },
            "levels": {name: LEVELS[name] for name in model.level_names if model.levels},
            "states": sorted(states, key=lambda state: plain(state[0])),
            "college_terms": {**LEVEL_NAMES, **{kind: kind for kind in KINDS_OF_CONTROL}},
            "alike": [self._majors[major] for major in alike],
        }


def _json(data: Callable[..., Any], *arguments: Any) -> _Maker:
    return lambda: json.dumps(data(*arguments), ensure_ascii=False, separators=(",", ":")).encode()
