"""The English that pages take from the starter's data files, for translators."""

from fairpath.advice.starter.colleges import SUPPORTING
from fairpath.advice.starter.facts import all_facts
from fairpath.advice.starter.outlook import outlooks_at_each_level
from fairpath.advice.starter.states import STATES

KINDS_OF_CONTROL = ("Public", "Private, nonprofit", "Private, for-profit")


def fact_texts() -> list[str]:
    """Each text once. Names of colleges, their programmes and sources stay in English."""
    texts: list[str | None] = [*STATES.values(), *KINDS_OF_CONTROL]
    for major, facts in all_facts().items():
        texts += [major, facts.description]
    texts += [text for about in SUPPORTING.values() for text in about]
    for outlook in outlooks_at_each_level():
        texts += [outlook.graduates_note, outlook.graduate_school]
        if outlook.graduates:
            texts.append(outlook.graduates.field)
        for occupation in outlook.occupations:
            texts += [occupation.title, occupation.education, occupation.note]
    return [text for text in dict.fromkeys(texts) if text]
