"""The best thresholds that meet a criterion, by linear programming.

Drawing lots between thresholds reaches every point inside a group's ROC hull (Hardt, Price and
Srebro 2016, section 3.2). Every objective and rate is linear in the chances of the hull's corners.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import linprog

from fairpath.core.arrays import Floats, Ints, Mask
from fairpath.core.groups import LARGE_GROUP
from fairpath.core.thresholds.counts import Outcomes, ScoreCounts
from fairpath.core.thresholds.goal import ROUNDING, Goal
from fairpath.core.thresholds.menus import Menu, gain
from fairpath.core.thresholds.rule import Steps, ThresholdRule

_MOST_DRIFT = 0.01  # of the number selected, for the sake of a simpler rule
# In errors, for each person: treating them otherwise than today, which only breaks ties; and
# missing today's number, which happens only where it cannot be kept.
_MOVING, _OFF_NUMBER = 1e-6, 1e3


@dataclass(frozen=True, eq=False)
class _Problem:
    goal: Goal
    menus: list[Menu]
    costs: tuple[float, float]
    floors: Floats  # (groups,) the least chance of the good outcome

    @property
    def people(self) -> float:
        return float(sum(menu.pooled.people.item() for menu in self.menus))

    @property
    def selected_today(self) -> float:
        return float(sum(menu.selected[menu.today_at] for menu in self.menus))


@dataclass(frozen=True, eq=False)
class _Optimum:
    problem: _Problem
    hulls: list[Menu]
    mixes: list[Floats]  # for each hull, the chance of using each threshold
    tops: Floats  # for each of the criterion's rates, the top of the range that all groups share
    price: float  # of selecting one more person, where the number is fixed

    @property
    def selected(self) -> Floats:
        return np.array(
            [hull.selected @ mix for hull, mix in zip(self.hulls, self.mixes, strict=True)]
        )

    @property
    def gains(self) -> Floats:
        pairs = zip(self.hulls, self.mixes, strict=True)
        return np.array([gain(hull.outcomes, self.problem.costs) @ mix for hull, mix in pairs])


def fair_thresholds(counts: ScoreCounts, goal: Goal) -> ThresholdRule:
    """The best rule that meets the goal on these counts, on average over any lots.

    There always is one, since giving everyone the good outcome meets every goal. Of equally good
    rules it is the nearest to today's threshold, which stays if it has the number and the criterion.
    """
    [steps] = single_threshold(counts, goal).steps
    [today] = steps.thresholds
    before = counts.at(np.array([today]))
    if goal.keeps_number and goal.allows(goal.gap(before)):
        return ThresholdRule((steps,) * (1 if goal.blind else counts.groups), goal.blind, steps)

    everyone = np.arange(counts.groups)
    menus = [
        Menu.of(counts, own, today) for own in ([everyone] if goal.blind else everyone[:, None])
    ]
    floors = np.nan_to_num(goal.good_rate(before)[:, 0]) * goal.level_up
    problem = _Problem(goal, menus, goal.error_costs(before), floors)
    solve = _levelled_up if goal.level_up else _solve
    optimum = _moving_only_small_groups(problem, before) or solve(problem)
    steps_by_menu = _nearest_to_today(counts, menus, _with_few_lots(optimum))
    return ThresholdRule(steps_by_menu, goal.blind, Steps((_for_others(counts, goal, today),)))


def single_threshold(counts: ScoreCounts, goal: Goal) -> ThresholdRule:
    """What a rule is compared with: today's, or else the best."""
    return ThresholdRule.single(
        _best_single(counts, goal) if goal.current is None else goal.current
    )


def _best_single(counts: ScoreCounts, goal: Goal) -> float:
    """The one threshold for everyone that best serves the objective."""
    tried = counts.candidates()
    costs = goal.error_costs(counts.at(tried[:0]))
    gains = sum(gain(counts.at(tried, [group]), costs) for group in range(counts.groups))
    best = tried[[np.argmax(gains)]]
    return float(_halfway(best, counts.next_below(best))[0])


def harsher_somewhere(steps: Steps, today: float, adverse: bool) -> bool:
    """Whether any score, seen or not, has a lower chance of the good outcome than today."""
    if adverse:
        return min(steps.thresholds) < today
    return max(steps.thresholds) > today


def _for_others(counts: ScoreCounts, goal: Goal, today: float) -> float:
    """People of unknown group follow the objective too, or a moved cut-off would strand them."""
    if goal.keeps_number or goal.current is None:
        return today
    best = _best_single(counts, goal)
    return (max if goal.adverse else min)(best, today) if goal.level_up else best


def _levelled_up(problem: _Problem) -> _Optimum:
    """Lowers no score's chance of the good outcome.

    Only where that leaves nothing better than giving it to everyone does it hold each group's rate
    instead.
    """
    goal, rounding = problem.goal, ROUNDING * problem.people
    all_good = 0 if goal.adverse else -1  # its place in every menu

    def beats_all_good(optimum: _Optimum) -> bool:
        if goal.keeps_number:
            number = sum(menu.selected[all_good] for menu in problem.menus)
            return bool(abs(optimum.selected.sum() - number) > rounding)
        least = sum(gain(menu.outcomes, problem.costs)[all_good] for menu in problem.menus)
        return bool(optimum.gains.sum() > least + rounding)

    kinder = [menu.no_harsher(goal.adverse) for menu in problem.menus]
    for_each_score = _solve(replace(problem, menus=kinder))
    if beats_all_good(for_each_score):
        return for_each_score
    for_each_group = _solve(problem)
    return for_each_group if beats_all_good(for_each_group) else for_each_score


def _moving_only_small_groups(problem: _Problem, before: Outcomes) -> _Optimum | None:
    """Where the large groups meet the criterion, a handful of people must not move their cut-off."""
    goal, is_large = problem.goal, before.people[:, 0] >= LARGE_GROUP
    applies = goal.keeps_number and not (goal.blind or goal.level_up) and is_large.sum() > 1
    if not (applies and goal.allows(goal.gap(before.take(is_large)))):
        return None
    menus = [
        menu.only(np.array([menu.today_at])) if stays else menu
        for menu, stays in zip(problem.menus, is_large, strict=True)
    ]
    optimum = _solve(replace(problem, menus=menus))
    drift = abs(optimum.selected.sum() - problem.selected_today)
    return optimum if drift <= _MOST_DRIFT * problem.selected_today else None


def _solve(problem: _Problem) -> _Optimum:
    """The unknowns are each threshold's chance, the top of each rate's range, and how far the
    number selected is over and under today's.
    """
    goal, hulls = problem.goal, [menu.for_mixing() for menu in problem.menus]
    rates = list(zip(*(goal.rates(hull.outcomes) for hull in hulls), strict=True))
    extras = np.eye(len(rates) + 2)
    *tops, over, under = extras

    def rows_of(of_thresholds: Floats, of_extras: Floats | float = 0) -> Floats:
        shape = len(of_thresholds), len(extras)
        return np.hstack([of_thresholds, np.broadcast_to(of_extras, shape)])

    def per_person(by_hull: list[Floats], of_extras: Floats) -> Floats:
        return rows_of(np.concatenate(by_hull)[None] / people, of_extras)

    people = problem.people / len(hulls)  # keeps the coefficients near 1
    scale, slack = _range_below_top(goal)
    good = np.nan_to_num(block_diag(*(goal.good_rate(hull.outcomes) for hull in hulls)))
    at_most, limits = [rows_of(-good)], [-problem.floors]
    for by_hull, top in zip(rates, tops, strict=True):
        rate = block_diag(*by_hull)
        rate = rate[~np.isnan(rate).any(axis=1)]  # a group without this rate is free
        at_most += [rows_of(rate, -top), rows_of(-rate, scale * top)]
        limits += [np.zeros(len(rate)), np.full(len(rate), slack)]
    sizes = [len(hull.thresholds) for hull in hulls]
    equal = [
        rows_of(block_diag(*map(np.ones, sizes))),
        per_person([at.selected for at in hulls], under - over),
    ]
    losses = [_MOVING * hull.upheaval - gain(hull.outcomes, problem.costs) for hull in hulls]
    # The simplex method ends at a vertex, which mixes the fewest thresholds.
    solution = linprog(
        per_person(losses, _OFF_NUMBER * goal.keeps_number * (over + under))[0],
        np.vstack(at_most),
        np.concatenate(limits),
        np.vstack(equal),
        [*np.ones(len(hulls)), problem.selected_today / people],
        method="highs-ds",
        options={
            "presolve": False,
            "dual_feasibility_tolerance": ROUNDING,
            "primal_feasibility_tolerance": ROUNDING,
        },
    )
    if not solution.success:
        raise RuntimeError(f"The search for thresholds failed: {solution.message}")
    *mixes, found = np.split(solution.x, np.cumsum(sizes))
    price = np.clip(-solution.eqlin.marginals[-1], -1, 1)  # no one person is worth more
    return _Optimum(problem, hulls, mixes, found[: len(rates)], float(price))


def _range_below_top(goal: Goal) -> tuple[float, float]:
    """`scale` and `slack`, where every group's rate is at least `scale * top - slack`."""
    return (goal.ratio, 0.0) if goal.is_ratio else (1.0, goal.margin)


def _with_few_lots(optimum: _Optimum) -> list[Steps]:
    """Each menu's mix, or a plain threshold where one does nearly as well."""
    problem = optimum.problem
    plain = [_nearly_as_good(optimum, at) for at in range(len(problem.menus))]
    choose = _keeping_the_number if problem.goal.keeps_number else _best_of_each
    chosen = choose(optimum, plain)
    return [
        Steps((float(menu.thresholds[chosen[at]]),)) if at in chosen else _steps(hull, mix)
        for at, (menu, hull, mix) in enumerate(
            zip(problem.menus, optimum.hulls, optimum.mixes, strict=True)
        )
    ]


def _nearly_as_good(optimum: _Optimum, at: int) -> Ints:
    """A menu's plain thresholds that keep the criterion, and give up less than lots are worth."""
    problem = optimum.problem
    menu, hull, mix = problem.menus[at], optimum.hulls[at], optimum.mixes[at]

    def net_gain(of: Menu) -> Floats:
        return gain(of.outcomes, problem.costs) - optimum.price * of.selected

    at_stake = np.dot(problem.costs, [menu.pooled.negatives.item(), menu.pooled.positives.item()])
    least = net_gain(hull) @ mix - (problem.goal.worth_lots + ROUNDING) * at_stake
    return np.flatnonzero((net_gain(menu) >= least) & _allowed(menu, optimum))


def _allowed(menu: Menu, optimum: _Optimum) -> Mask:
    """The plain thresholds that keep the criterion, whatever the other menus choose."""
    goal, floors = optimum.problem.goal, optimum.problem.floors
    scale, slack = _range_below_top(goal)
    broken = goal.good_rate(menu.outcomes) < floors[menu.groups, None] - ROUNDING
    for rate, shared_top in zip(goal.rates(menu.outcomes), optimum.tops, strict=True):
        top = np.fmax.reduce(rate) if goal.blind else shared_top
        broken |= (rate > top + ROUNDING) | (rate < scale * top - slack - ROUNDING)
    return np.asarray(~broken.any(axis=0))


def _best_of_each(optimum: _Optimum, plain: list[Ints]) -> dict[int, int]:
    """By menu, the choice with the most gain, and of those the nearest to today's."""
    chosen = {}
    for at, (menu, choices) in enumerate(zip(optimum.problem.menus, plain, strict=True)):
        if len(choices):
            gains = gain(menu.outcomes, optimum.problem.costs)[choices]
            best = choices[gains >= gains.max() - ROUNDING * menu.pooled.people.item()]
            chosen[at] = int(best[np.abs(best - menu.today_at).argmin()])
    return chosen


def _keeping_the_number(optimum: _Optimum, plain: list[Ints]) -> dict[int, int]:
    """By menu, choices that together select about as many as the optimum does."""
    problem, due = optimum.problem, optimum.selected
    chosen, surplus = dict[int, int](), np.zeros(len(due))

    def aim(at: int, extra: float) -> None:
        extras = problem.menus[at].selected[plain[at]] - due[at]
        nearest = np.abs(extras - extra).argmin()
        chosen[at], surplus[at] = int(plain[at][nearest]), extras[nearest]

    for at in np.flatnonzero(list(map(len, plain))).tolist():
        aim(at, 0)
    for at in chosen:  # each then makes up for the others, as far as it can
        aim(at, surplus[at] - surplus.sum())
    rarer = min(due.sum(), problem.people - due.sum())
    drift = min(problem.goal.worth_lots * problem.people, _MOST_DRIFT * rarer)
    while abs(surplus.sum()) > drift + ROUNDING * problem.people:
        furthest = int((surplus * surplus.sum()).argmax())
        del chosen[furthest]
        surplus[furthest] = 0
    return chosen


def _steps(hull: Menu, mix: Floats) -> Steps:
    used = mix > ROUNDING
    chances = mix[used][::-1].cumsum()[::-1]
    return Steps(tuple(hull.thresholds[used].tolist()), tuple((chances / chances[0]).tolist()))


def _nearest_to_today(
    counts: ScoreCounts, menus: list[Menu], steps: list[Steps]
) -> tuple[Steps, ...]:
    """Moves each threshold towards today's, as far as it can go and select the same people.

    It then treats these people as before, and more new people as today's does.
    """
    today, own = menus[0].today, [np.array(one.thresholds) for one in steps]
    cuts = np.concatenate(own)
    rejected = np.concatenate(
        [counts.next_below(at, menu.groups) for at, menu in zip(own, menus, strict=True)]
    )
    stricter = _halfway(counts.next_above(rejected), rejected)
    looser = _halfway(cuts, counts.next_below(cuts))
    moved = np.select([cuts > today, cuts < today], [stricter, looser], today)
    by_menu = np.split(moved, np.cumsum([len(at) for at in own])[:-1])
    return tuple(
        replace(one, thresholds=tuple(at.tolist())) for one, at in zip(steps, by_menu, strict=True)
    )


def _halfway(above: Floats, below: Floats) -> Floats:
    """That suits new scores best. Neighbouring floats have no halfway."""
    with np.errstate(invalid="ignore"):
        middle = above / 2 + below / 2
    return np.where((middle > below) | np.isinf(middle), middle, above)
