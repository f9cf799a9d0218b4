"""Fair major recommendations, and the measures that check them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fairpath.errors import InputError

if TYPE_CHECKING:
    from fairpath.api.auditing import audit
    from fairpath.api.evaluating import evaluate
    from fairpath.api.proxies import proxies
    from fairpath.api.questioning import choose_questions
    from fairpath.api.recommending import Recommender, load, train
    from fairpath.api.studies import analyze, power, simulate_study

__all__ = [
    "InputError",
    "Recommender",
    "analyze",
    "audit",
    "choose_questions",
    "evaluate",
    "load",
    "power",
    "proxies",
    "simulate_study",
    "train",
]

_HOMES = {
    "Recommender": "recommending",
    "analyze": "studies",
    "power": "studies",
    "simulate_study": "studies",
    "audit": "auditing",
    "choose_questions": "questioning",
    "evaluate": "evaluating",
    "load": "recommending",
    "proxies": "proxies",
    "train": "recommending",
}


def __getattr__(name: str) -> Any:
    """Import the numerical libraries on first use, so that `fairpath --help` does not wait for them."""
    if name not in _HOMES:
        raise AttributeError(f"module 'fairpath' has no attribute '{name}'")
    return getattr(import_module(f"fairpath.api.{_HOMES[name]}"), name)
