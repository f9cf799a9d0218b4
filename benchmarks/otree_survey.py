"""The default study's pages as an oTree project. Its majors are fixed, so oTree is spared the recommending."""

import fairpath
from fairpath.advice.starter.activities import ACTIVITIES, ANSWERS, BY_NUMBER, SHORT_FORM
from fairpath.advice.starter.subjects import LEVELS

_AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
_SETTINGS = """
SESSION_CONFIGS = [dict(name="survey", app_sequence=["survey"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1, participation_fee=0)
LANGUAGE_CODE, REAL_WORLD_CURRENCY_CODE, USE_POINTS = "en", "USD", False
ADMIN_USERNAME, SECRET_KEY, INSTALLED_APPS = "admin", "benchmark", ["otree"]
"""


def _radios(label, choices):
    return f"models.StringField(label={label!r}, choices={list(choices)!r}, widget=widgets.RadioSelect)"


def write_project(folder):
    interests = [(item, _radios(ACTIVITIES[item], ANSWERS)) for item in BY_NUMBER[:SHORT_FORM]]
    pages = {
        "Consent": dict.fromkeys(
            ("adult", "agree"), "models.BooleanField(widget=widgets.CheckboxInput)"
        ),
        "About": {
            "gender": _radios("Gender", ["female", "male", "non-binary", "undisclosed"]),
            "age": "models.IntegerField(min=18, max=120)",
            "standing": _radios(
                "Standing", ["freshman", "sophomore", "junior", "senior", "graduate"]
            ),
            "is_open": _radios("Open", ["yes", "no"]),
        },
        # oTree has no field for several ticks. A text box for each kind of mark spares it 128 fields.
        "Subjects": {
            "level": _radios("Level", LEVELS),
            **dict.fromkeys(("loves", "curious", "own_words"), "models.StringField(blank=True)"),
        },
        "Interests": dict(interests),
        "Views": {
            **{name: _radios(name, _AGREEMENT) for name in ("stereotype", "disparity_personal")},
            "major": f"models.StringField(choices={[*fairpath.load().model.majors]!r})",
        },
        "Majors": {
            f"{name}{rank}": _radios(name, ["yes", "no", "unsure"])
            for rank in "123"
            for name in ("accept", "perceived")
        },
        "Last": {name: _radios(name, _AGREEMENT) for name in ("use_again", "recommend_to_others")},
        "Debriefing": {},
    }
    lines = [
        "from otree.api import *",
        "class C(BaseConstants):\n    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = 'survey', None, 1",
        "class Subsession(BaseSubsession): pass",
        "class Group(BaseGroup): pass",
        "class Player(BasePlayer):",
        *(f"    {name} = {field}" for fields in pages.values() for name, field in fields.items()),
        *(
            f"class {page}(Page):\n    form_model, form_fields = 'player', {list(fields)}"
            for page, fields in pages.items()
        ),
        f"page_sequence = [{', '.join(pages)}]",
    ]
    (folder / "survey").mkdir(parents=True)
    (folder / "_static").mkdir()
    (folder / "settings.py").write_text(_SETTINGS)
    (folder / "survey/__init__.py").write_text("\n".join(lines))
    for page in pages:
        template = "{{ block title }}Study{{ endblock }}"
        template += "{{ block content }}{{ formfields }}{{ next_button }}{{ endblock }}"
        (folder / f"survey/{page}.html").write_text(template)
