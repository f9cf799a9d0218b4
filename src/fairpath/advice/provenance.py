"""Where a model comes from. It travels in the model's file, and into every model made from it."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Provenance:
    """Whole sentences, for the people who get the model's advice."""

    name: str = ""  # of a published model, such as "starter"; empty for one that its hosts trained
    data: tuple[str, ...] = ()
    credit: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()
    balance: tuple[
        str, ...
    ] = ()  # how the lists were balanced, and its limits; rebalancing replaces it
    changes: tuple[str, ...] = ()  # made since training; any change outdates the published figures

    def after(self, change: str) -> Provenance:
        return replace(self, changes=(*self.changes, change))
