"""A study's plan, power and wording, as a document for a registry or an ethics board."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from fairpath.advice.advising.adviser import Adviser
from fairpath.errors import InputError
from fairpath.options import takes
from fairpath.report.charts import GREY, colour, new_figure, percent
from fairpath.report.document import CAUTIONS, Chart, Document, Grid, Part, Section
from fairpath.report.report import Report
from fairpath.study.analysis.plan import exclusion_rules, plan_fingerprint
from fairpath.study.analysis.questions import method_for, scale_in_words
from fairpath.study.analysis.report import TERMS
from fairpath.study.analysis.statistics import FEWEST_COMPARED, MEANS
from fairpath.study.arms import merit_for
from fairpath.study.codes import RECOMMENDATIONS
from fairpath.study.flow import texts_for
from fairpath.study.folder import STUDY_FILE, Design, read_design
from fairpath.study.options import FEWEST_PER_ARM, PreregisterOptions
from fairpath.study.plan import ACCEPTANCE, AnalysisPlan
from fairpath.study.power import needed_per_arm, power, t_test_power
from fairpath.study.protocol import Protocol, fingerprint
from fairpath.study.questions import Condition, Page, Question, listed
from fairpath.study.subjects import INTRO, OWN_WORDS_QUESTION, subject_questions
from fairpath.tables.labels import counted

_TERMS = TERMS | {"Power": "the chance of finding the assumed difference, if it is real."}
if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS = 20
_BEYOND = 1.25  # how far the curve runs past the larger of the target and the need
_HEADER = ["Id", "Question", "Answers"]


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
    prose = _prose(design, plan, result)
    sections = [
        Section("Design", [*prose["assignment"], *_arms_and_screen_outs(design)], brief=True),
        Section(
            "Analysis plan", [_plan_table(protocol, plan, prose), *prose["other_tests"]], brief=True
        ),
        Section("Sample size", [*prose["size"]], brief=True),
        Section("What is kept about participants", [*prose["data_kept"]]),
        *wording_sections(design),
    ]
    document = Document(
        f"Preregistration: {protocol.title}",
        prose["summary"][0],
        sections,
        examined=f"{path.resolve().parent.name}/{STUDY_FILE}: {counted(len(protocol.arms), 'arm')}",
        lead=_power_chart(design, plan, result),
        cautions=[*prose["cautions"], *result.concerns],
        terms=_TERMS,
    )
    return Report(result, document)


def _prose(design: Design, plan: AnalysisPlan, result: Preregistration) -> dict[str, list[str]]:
    """The paragraphs of each block of the template. They are plain text until a writer escapes them."""
    environment = Environment(
        loader=PackageLoader("fairpath.study"), undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["thousands"] = "{:,}".format
    environment.filters["percent"] = lambda share, decimals=0: f"{share:.{decimals}%}"
    template = environment.get_template("preregistration.txt")
    context = template.new_context(
        {
            "protocol": design.protocol,
            "recruitment": design.recruitment,
            "plan": plan,
            "result": result,
            "is_acceptance": plan.primary_outcome == ACCEPTANCE,
            "fewest_compared": FEWEST_COMPARED,
        }
    )
    return {
        name: [" ".join(lines.split()) for lines in _paragraphs("".join(block(context)))]
        for name, block in template.blocks.items()
    }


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


def _arms_and_screen_outs(design: Design) -> Iterator[Part]:
    protocol = design.protocol
    rows = [
        [arm.name, arm.model, fingerprint(design.contents[arm.name]), arm.presentation]
        for arm in protocol.arms
    ]
    yield Grid("Arms", ["Arm", "Model", "Model's fingerprint", "Presentation"], rows, words=4)
    rules = [f"age is under {q.least:g}" for q in protocol.questions if q.id == "age"]
    for rule in (*rules, *map(condition_in_words, protocol.screen_outs)):
        yield f"People are screened out if {rule}."


def _plan_table(protocol: Protocol, plan: AnalysisPlan, prose: Mapping[str, list[str]]) -> Grid:
    [test] = prose["acceptance_test"]
    if plan.primary_outcome != ACCEPTANCE:
        methods = {question.id: method_for(question) for question in protocol.questions}
        method = methods.get(plan.primary_outcome) or MEANS  # a scale is no question
        test = f"{method.name}, estimating {method.estimates}"
    excluded = "; ".join(exclusion_rules(plan))
    rows = [
        ["Hypothesis", plan.hypothesis or "None is stated."],
        ["Primary outcome", plan.primary_outcome],
        ["Contrast", " against ".join(plan.contrast)],
        ["Test", test],
        ["Level", f"{plan.alpha:g}, two-sided, with Holm's correction over the arms"],
        ["Exclusions", f"People who: {excluded}" if excluded else "None"],
        *([f"Scale: {scale.name}", scale_in_words(scale)] for scale in protocol.item_scales),
    ]
    return Grid("Analysis plan", ["Item", "Plan"], rows, words=2)


def power_curve(
    power_of: Callable[[int], float | None], plan: AnalysisPlan, fewest: int, needed: int
) -> Figure:
    target = plan.target_size
    steps = np.linspace(fewest, _BEYOND * max(target, needed), _POINTS)
    sizes = sorted({target, *map(int, steps)})
    powers = np.array([power_of(people) for people in sizes], dtype=float)
    figure = new_figure(8, 2.6)
    panel = figure.subplots()
    panel.plot(sizes, powers, color=colour(0))
    at_target = powers[sizes.index(target)]
    panel.plot(target, at_target, "o", color=colour(5), label=f"Target: {target:,} people")
    panel.axhline(plan.power, color=GREY, linestyle="--", label=f"Wanted: {plan.power:.0%}")
    panel.set(xlabel="People analysed, over all arms", ylabel="Power", ylim=(0, 1.05))
    panel.yaxis.set_major_formatter(percent)
    panel.locator_params(axis="x", nbins=5, integer=True)
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def wording_sections(design: Design) -> Iterator[Section]:
    protocol = design.protocol
    ticks = [f"Must be ticked: {statement}" for statement in protocol.consent.statements]
    contact = [f"Contact: {protocol.contact}"] if protocol.contact else []
    yield Section("Consent", [*_paragraphs(protocol.consent.text), *contact, *ticks])
    for number, page in enumerate(protocol.pages, start=1):
        title = page.title or protocol.recommendations.title
        yield Section(f"Page {number}. {title}", list(_page(page, design)))
    debriefing = [protocol.debriefing.title, *_paragraphs(protocol.debriefing.text)]
    debriefing += [f"In {a.name}, instead: {a.debriefing}" for a in protocol.arms if a.debriefing]
    yield Section("Debriefing", debriefing)
    endings = {"declining": protocol.declined, "a screen-out": protocol.screened_out}
    for cause, ending in endings.items():
        if parts := _paragraphs(f"{ending.title}\n\n{ending.text}"):
            yield Section(f"After {cause}", parts)


def condition_in_words(condition: Condition) -> str:
    bounds = {"at least": condition.at_least, "at most": condition.at_most}
    limits = [f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None]
    answers = " or ".join(map(str, condition.answers))
    return f"{condition.question} is {answers or ' and '.join(limits)}"


def _page(page: Page, design: Design) -> Iterator[Part]:
    protocol = design.protocol
    yield from _shown_to(page)
    yield from _paragraphs(page.intro)
    if page.kind == "interests":
        yield from _interests(page, design)
    elif page.kind == "recommendations":
        yield from _recommendations(protocol)
    elif page.questions:
        rows = [[q.id, _wording(q), _answers(q, protocol)] for q in page.questions]
        order = "Shown in a random order." if page.shuffle else ""
        yield Grid("Questions", _HEADER, rows, order, words=3)


def _interests(page: Page, design: Design) -> Iterator[Part]:
    model = design.models[design.protocol.fallback_arm]
    asker = Adviser(model, merit_for(design.models.values()))
    length = asker.form_lengths[0] if page.form == "short" else asker.form_lengths[-1]
    if asked_first := subject_questions(design.protocol, design.contents.values()):
        yield f"{INTRO} A last field asks: {OWN_WORDS_QUESTION}"
        yield Grid("Subjects", _HEADER, list(map(list, asked_first.codebook())), words=3)
    yield "Answers: " + listed({f"{choice.value:g}": choice.label for choice in asker.choices})
    rows = [[asked.item, asker.texts[asked.item]] for asked in asker.questions[:length]]
    yield Grid("Questions", _HEADER[:2], rows, words=2)


def _recommendations(protocol: Protocol) -> Iterator[Part]:
    asked = protocol.recommendations
    yield from _paragraphs(asked.intro)
    for arm in protocol.arms:
        if arm.intro:
            yield f"In {arm.name}, instead: {arm.intro}"
        if arm.presentation == "explained":
            yield f"In {arm.name}: {texts_for(protocol, arm.name).explanation}"
    rows = [
        ["accept", asked.accept, listed(asked.accept_choices)],
        ["perceived", asked.perceived, listed(asked.perceived_choices)],
    ]
    yield Grid("Questions", _HEADER, rows, f"Asked of each of {RECOMMENDATIONS} majors.", words=3)


def _wording(question: Question) -> str:
    texts = [
        f"To {gender} participants: {text}" for gender, text in question.text_by_gender.items()
    ]
    return " ".join([*(texts or [question.text]), *_shown_to(question)])


def _shown_to(part: Page | Question) -> Iterator[str]:
    if part.arms:
        yield f"(Only in {' and '.join(part.arms)}.)"
    if part.show_if:
        yield f"(Only if {condition_in_words(part.show_if)}.)"


def _answers(question: Question, protocol: Protocol) -> str:
    sentences = [question.in_words(protocol.scales.agreement)]
    if not question.required:
        sentences.append("Optional")
    if question.expect is not None:
        sentences.append(f"An attention check, which expects {question.expect}")
    return ". ".join(sentences)


def _paragraphs(text: str) -> list[str]:
    return [paragraph.strip() for paragraph in text.split("\n\n") if paragraph.strip()]


def as_markdown(document: Document) -> str:
    blocks = [f"# {_plain(document.title)}", _plain(document.stamp), _plain(document.summary)]
    if document.cautions:
        blocks += [f"## {CAUTIONS}", "\n".join(f"- {_plain(one)}" for one in document.cautions)]
    for section in document.sections:
        blocks.append(f"## {_plain(section.title)}")
        for part in section.parts:
            if isinstance(part, str):
                blocks.append(_plain(part))
            elif isinstance(part, Grid):
                rows = [part.header, ["---"] * len(part.header), *part.rows]
                blocks += [
                    f"### {_plain(part.title)}",
                    "\n".join(map(_row, rows)),
                    _plain(part.note),
                ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_plain, cells))} |"


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&~]", r"\\\g<0>", " ".join(text.split()))
