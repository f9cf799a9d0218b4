"""What a search for proxies finds."""

from dataclasses import dataclass

from fairpath.auditing.proxies.features import LeftOut
from fairpath.auditing.proxies.individual import Consistency, FlipTest
from fairpath.auditing.proxies.leakage import Clue, Probe
from fairpath.auditing.proxies.unawareness import AWARE, UNAWARE, LookAlike, Unawareness
from fairpath.core.intervals import Undefined


@dataclass(frozen=True)
class Leak:
    by: str
    groups: dict[str, int]  # sizes
    all_columns: Probe
    without_proxies: Probe | None  # None if this group column has no proxies
    columns: tuple[Clue, ...]  # strongest first
    proxy_free_model: str | None  # names the model and the audience that lack these proxies

    @property
    def proxies(self) -> list[Clue]:
        return [clue for clue in self.columns if clue.proxy]

    @property
    def models(self) -> tuple[str, ...]:
        """The names of the models and audiences that bear on this group column."""
        own = [self.proxy_free_model] if self.proxy_free_model else []
        return (AWARE, UNAWARE, *own)


@dataclass(frozen=True)
class ProxySearch:
    """What `proxies` found. A step that could not run is `Undefined`, with a `reason`.

    Attributes:
        rows: The people in the table.
        sampled: Those who were studied.
        tested: Those held out, on whom the figures are measured.
        seed: The seed of the sample, the split and the models.
        proxies: The columns that give any of the group columns away.
        leaks: For each group column, how well the others predict it, together and one by one.
        unawareness: The accuracy and selection rates of models trained with the groups, without
            them, and without each group column's own proxies too; and the columns that give the
            outcome away.
        look_alike: The groups' shares of the population, the seed list and each audience.
        consistency: How often similar people get the same decision.
        flip_test: How often a decision changes when only the group does.
        left_out: The columns that models did not read, or read only in part, each with the reason.
        copies: Rows that repeat another in every column, where chance cannot explain that.
        notes: Labels that were merged, and the groups and people that the figures leave out.
        synthetic: Whether the table is marked as simulated.
    """

    rows: int
    sampled: int
    tested: int
    seed: int
    proxies: tuple[str, ...]
    leaks: tuple[Leak, ...]
    unawareness: Unawareness | Undefined
    look_alike: LookAlike | Undefined
    consistency: Consistency | Undefined
    flip_test: FlipTest | Undefined
    left_out: tuple[LeftOut, ...]
    copies: int
    notes: tuple[str, ...]
    synthetic: bool
