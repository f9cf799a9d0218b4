"""A study's plan, power and wording, as a document for a registry or an ethics board."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.report.document import Chart, Document, Grid, Part, Section
from fairpath.report.report import Report
from fairpath.study.analysis.comparing import MEANS
from fairpath.study.analysis.fitting import FEWEST_COMPARED
from fairpath.study.analysis.following import exclusion_rules, plan_fingerprint
from fairpath.study.analysis.terms import TERMS
from fairpath.study.analysis.variables import method_for, scale_in_words
from fairpath.study.folder import STUDY_FILE, Design, read_design
from fairpath.study.options import FEWEST_PER_ARM, PreregisterOptions
from fairpath.study.plan import ACCEPTANCE, AnalysisPlan
from fairpath.study.power import needed_per_arm, power, t_test_power
from fairpath.study.preregistration_chart import power_curve
from fairpath.study.preregistration_wording import condition_in_words, wording_sections
from fairpath.study.protocol import Protocol, fingerprint
from fairpath.tables.labels import counted

_TERMS = TERMS | {"Power": "the chance of finding the assumed difference, if it is real."}


@dataclass(frozen=True)
class Preregistration:
    """A plan's figures: the `result` of the report that `preregister` returns.

    Attributes:
        fingerprint: Identifies the plan. The analysis names the one that it followed.
        target_size: How many people are to be analysed.
        power: The power of that many, or None if the plan assumes no effect.
        people_needed: How many give the power that the plan asks for, or None likewise.
        assumptions: What those two figures rest on.
        concerns: What an ethics board would miss in the study, as `study serve` names it.
    """

    fingerprint: str
    target_size: int
    power: float | None
    people_needed: int | None
    assumptions: str
    concerns: tuple[str, ...]


@takes(PreregisterOptions)
def preregister(options: PreregisterOptions) -> Report[Preregistration]:
    """The plan in a study's file, with its power and everything that participants read."""
    path = Path(options.study, STUDY_FILE)
    design = read_design(path, options.pinned)
    protocol, plan = design.protocol, design.protocol.plan
    if plan is None:
        raise InputError(
            f"{path} has no plan. Add a [plan] table with at least a contrast, such as "
            '["debiased", "aware"], and a target_size.'
        )
    try:
        result = _sized(design, plan)
    except InputError as error:
        raise InputError(f"{path}, plan: {error.message.replace('--', '')}") from None
    sections = [
        Section("Design", list(_design(design)), brief=True),
        Section("Analysis plan", list(_analysis(protocol, plan)), brief=True),
        Section("Sample size", list(_size(result, plan)), brief=True),
        Section("What is kept about participants", list(_data_kept(design))),
        *wording_sections(design),
    ]
    document = Document(
        f"Preregistration: {protocol.title}",
        _summary(result, plan),
        sections,
        examined=f"{path.resolve().parent.name}/{STUDY_FILE}: {counted(len(protocol.arms), 'arm')}",
        lead=_power_chart(design, plan, result),
        cautions=list(_cautions(result, plan)),
        terms=_TERMS,
    )
    return Report(result, document)


def _summary(result: Preregistration, plan: AnalysisPlan) -> str:
    arm, reference = plan.contrast
    outcome = "acceptance" if plan.primary_outcome == ACCEPTANCE else f"“{plan.primary_outcome}”"
    size = f"It will analyse {plan.target_size:,} people"
    if result.power is not None:
        size += f", which gives {_power_in_words(result.power)}"
    return (
        f"This study will compare {outcome} in the {arm} arm with the {reference} arm. {size}. "
        f"The plan's fingerprint is {result.fingerprint}, and the study's report will name it."
    )


def _power_in_words(reached: float) -> str:
    return f"{reached:.1%} power"


def _cautions(result: Preregistration, plan: AnalysisPlan) -> Iterator[str]:
    if result.power is None:
        yield result.assumptions
    elif result.power < plan.power:
        yield (
            f"The target is too small for the {plan.power:.0%} power that the plan asks for, "
            f"which takes {result.people_needed:,} people."
        )
    yield from result.concerns


def _power_chart(design: Design, plan: AnalysisPlan, result: Preregistration) -> Chart | None:
    if result.power is None or result.people_needed is None:
        return None

    def power_of(people: int) -> float | None:
        return _sized(design, plan.model_copy(update={"target_size": people})).power

    fewest = FEWEST_PER_ARM * len(design.protocol.arms)
    return Chart(
        "Power by the number of people",
        result.assumptions,
        partial(power_curve, power_of, plan, fewest, result.people_needed),
    )


def _sized(design: Design, plan: AnalysisPlan) -> Preregistration:
    protocol = design.protocol
    arms = len(protocol.arms)
    if plan.target_size < FEWEST_PER_ARM * arms:
        raise InputError(f"target_size must be at least {FEWEST_PER_ARM} for each arm.")
    reached = needed = None
    assumptions = "The plan gives no effect and sd, so it has no power calculation."
    if plan.primary_outcome == ACCEPTANCE:
        given = plan.model_dump(
            include={"effect", "sd", "correlation", "alpha", "power"}, exclude_none=True
        )
        at_target = power(arms=arms, people=plan.target_size, **given)
        reached, needed = at_target.power, power(arms=arms, **given).people
        assumed = at_target.scenario
        assumptions = (
            f"This assumes a difference of {abs(assumed.effect):g} and {at_target.ratings} ratings "
            f"each, with SD {assumed.sd:g} and correlation {assumed.correlation:g}."
        )
    elif plan.effect and plan.sd:
        effect_size, alpha = abs(plan.effect) / plan.sd, plan.alpha / (arms - 1)
        reached = t_test_power(effect_size, plan.target_size // arms, alpha)
        needed = arms * needed_per_arm(effect_size, plan.power, alpha)
        assumptions = f"This assumes a difference of {abs(plan.effect):g}, with SD {plan.sd:g}."
    return Preregistration(
        plan_fingerprint(protocol),
        plan.target_size,
        reached,
        needed,
        assumptions,
        tuple(design.concerns),
    )


def _design(design: Design) -> Iterator[Part]:
    protocol = design.protocol
    yield (
        "Each person is in one arm. Women and men are assigned as they reach the recommendations, "
        "in shuffled blocks within strata of gender and openness to suggestions. "
        f"Everyone else gets {protocol.fallback_arm}, and is described but not compared."
    )
    rows = [
        [arm.name, arm.model, fingerprint(design.contents[arm.name]), arm.presentation]
        for arm in protocol.arms
    ]
    yield Grid("Arms", ["Arm", "Model", "Model's fingerprint", "Presentation"], rows, words=4)
    rules = [f"age is under {q.least:g}" for q in protocol.questions if q.id == "age"]
    for rule in (*rules, *map(condition_in_words, protocol.screen_outs)):
        yield f"People are screened out if {rule}."


def _data_kept(design: Design) -> Iterator[Part]:
    yield (
        "Nothing is stored until someone consents. From then on the study keeps their answers, "
        "the majors shown, the time spent on each page, and any recruiter's id and named "
        "parameters in their link, but no network address. The answers of someone who is screened "
        "out or stops early are kept too."
    )
    if design.recruitment.raffle:
        yield (
            "There is a raffle. Someone who finishes may enter one email address, and take it out "
            "again. Addresses are kept in a file apart from the answers, and are not linked to "
            "them. Withdrawal removes an address if the person types it, or uses the browser that "
            "entered it."
        )
    else:
        yield "There is no raffle."
    yield (
        "Each person gets a private code that continues their run in another browser, or erases "
        "their answers. The researchers can replace a lost code. After withdrawal there remain "
        "a count of withdrawals; a keyed hash of the code, with which debriefing is "
        "owed; a keyed hash of any recruiter's id, so that it cannot start a second run; and "
        "exports and backups made earlier, until the researchers replace them. A PostgreSQL "
        "server also keeps copies in its own files and logs until they are cleared."
    )


def _analysis(protocol: Protocol, plan: AnalysisPlan) -> Iterator[Part]:
    excluded = "; ".join(exclusion_rules(plan))
    rows = [
        ["Hypothesis", plan.hypothesis or "None is stated."],
        ["Primary outcome", plan.primary_outcome],
        ["Contrast", " against ".join(plan.contrast)],
        ["Test", _primary_test(protocol, plan)],
        ["Level", f"{plan.alpha:g}, two-sided, with Holm's correction over the arms"],
        ["Exclusions", f"People who: {excluded}" if excluded else "None"],
        *([f"Scale: {scale.name}", scale_in_words(scale)] for scale in protocol.item_scales),
    ]
    yield Grid("Analysis plan", ["Item", "Plan"], rows, words=2)
    yield (
        "The study's other questions and scales are compared with the reference arm and corrected "
        "together by Holm's method: agreement by the Mann–Whitney test, numbers and scales by "
        "Welch's t-test, checkboxes and two-way choices by Fisher's exact test, and other choices "
        "by the chi-squared test. Text is counted. Questions asked before assignment check the "
        "balance of the arms. The tests of beliefs, conformity and usability are corrected as a "
        f"family of their own. A comparison takes at least {FEWEST_COMPARED} people in each arm, "
        "and missing answers are not filled in."
    )


def _primary_test(protocol: Protocol, plan: AnalysisPlan) -> str:
    if plan.primary_outcome == ACCEPTANCE:
        return (
            "Each person's mean acceptance (yes 1, unsure 0.5, no 0), regressed on arm and "
            "stratum, with robust (HC2) errors"
        )
    methods = {question.id: method_for(question) for question in protocol.questions}
    method = methods.get(plan.primary_outcome) or MEANS  # a scale is no question
    return f"{method.name}, estimating {method.estimates}"


def _size(result: Preregistration, plan: AnalysisPlan) -> Iterator[Part]:
    yield f"The target is {plan.target_size:,} randomised people, after exclusions, over all arms."
    if result.power is not None:
        yield (
            f"That gives {_power_in_words(result.power)}, and {plan.power:.0%} takes "
            f"{result.people_needed:,} people, by a two-sided t-test with alpha shared between the "
            "comparisons with the reference arm."
        )
    yield result.assumptions
