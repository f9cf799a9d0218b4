"""The model that a site serves, with what its pages work out only once."""

from dataclasses import dataclass

from fairpath.advice.advising.adviser import Adviser
from fairpath.advice.advising.return_link import AskingOrder
from fairpath.web.student.about import About
from fairpath.web.student.subjects import Subject


@dataclass(frozen=True, eq=False)
class Served:
    adviser: Adviser
    orders: list[AskingOrder]
    about: About
    subjects: dict[str, Subject]  # by major
