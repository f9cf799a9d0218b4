"""The model that comes with fairpath, its questions, and facts about its majors."""

from pathlib import Path

STARTER_MODEL = Path(__file__).with_name("starter.fairpath")
UNDECIDED = "General Studies"  # offered to people who have no interest yet, and never ranked
