"""The class report: a summary for the counsellor, then a page to hand to each student."""

from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from fairpath.advice.advising.class_balance import FEWEST_COMPARED, ClassBalance, verdict
from fairpath.advice.advising.handouts import StudentPage, one_decimal
from fairpath.advice.advising.people import Audience, Skipped
from fairpath.advice.model.model import Model
from fairpath.advice.starter.activities import SCALE
from fairpath.report.charts import clipped, colour, new_figure
from fairpath.report.document import SYNTHETIC, Chart, Document, Finding, Grid, Part, Section
from fairpath.report.files import as_html, write_text
from fairpath.report.report import Report
from fairpath.tables.labels import counted, some

_MAJORS_LISTED = 12
_MAJORS_NAMED = 3


@dataclass(frozen=True)
class ClassResult:
    students: list[StudentPage]
    skipped: tuple[Skipped, ...]
    repeats: list[str]
    balances: list[ClassBalance]
    college: str = ""
    unmatched: tuple[str, ...] = ()  # sentences about columns of answers that were not read
    foreign: tuple[str, ...] = ()  # sentences about links that another model made


class ClassReport(Report[ClassResult]):
    """A summary of a class. `save_html` adds one printable page for each student."""

    def save_html(self, path: str | PathLike[str]) -> None:
        from jinja2 import Environment, PackageLoader, StrictUndefined

        environment = Environment(
            loader=PackageLoader("fairpath.advice.advising"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
        )
        template = environment.get_template("students.html")
        pages = template.render(
            students=self.result.students,
            college=self.result.college,
            one_decimal=one_decimal,
            highest=SCALE.high,
            synthetic=SYNTHETIC if self.document.synthetic else "",
        )
        style = environment.get_template("students.css").render()
        # Users' text is escaped, so these tags can only be the page's own.
        summary = as_html(self.document).replace("</head>", f"<style>{style}</style></head>")
        write_text(summary.replace("</main>", f"{pages}</main>"), Path(path), private=True)


def class_report(
    model: Model,
    everyone: Audience,
    students: list[StudentPage],
    balances: list[ClassBalance],
    synthetic: bool,
) -> ClassReport:
    college = model.catalogue.college_name
    foreign, repeats = everyone.about_foreign_links, everyone.repeats
    result = ClassResult(
        students, everyone.skipped, repeats, balances, college, everyone.unmatched, foreign
    )
    sections = [
        Section("To follow up", _follow_up(result), brief=True),
        Section("What the class was shown", _shown(students)),
        Section("Balance", _balance(balances), brief=True),
        Section("About this report", _about(model, everyone)),
    ]
    sections = [section for section in sections if section.parts]
    size = counted(len(students) + len(everyone.skipped), "student")
    document = Document(
        f"Class report: {college}" if college else "Class report",
        _answer(result),
        sections,
        synthetic,
        examined=size if everyone.table is None else f"{everyone.table.name}, {size}",
        lead=shown_chart(_times_shown(students), len(students)),
        cautions=_cautions(result),
    )
    return ClassReport(result, document)


def _cautions(result: ClassResult) -> list[str]:
    cautions = ["The lists go by interests alone, not by grades, places or entry requirements."]
    if result.skipped:
        cautions.append(f"The counts leave out {counted(len(result.skipped), 'student')}.")
    if any(student.says_little for student in result.students):
        cautions.append("The counts include lists from answers that say little.")
    if result.repeats:
        cautions.append("A student who is in the table twice is counted twice.")
    return [
        *cautions,
        "Keep this summary to yourself: it may name students. Each page after it is for one "
        "student, and shows no group and nobody else. Print on one side to hand them out.",
    ]


def _most_often(seen: Counter[str]) -> list[str]:
    """Only majors that were shown more often than every major left unnamed."""
    counts = [count for _, count in seen.most_common()]
    to_beat = max(counts[_MAJORS_NAMED:], default=min(counts, default=0))
    return [f"{major} ({count:,})" for major, count in seen.most_common() if count > to_beat]


def _answer(result: ClassResult) -> str:
    students, seen = result.students, _times_shown(result.students)
    everyone = counted(len(students) + len(result.skipped), "student")
    commonest = "; ".join(_most_often(seen))
    lists = (
        f"There is a list for {len(students):,} of {everyone}, with "
        f"{counted(len(seen), 'different major')} in all"
    )
    lists += f", most often: {commonest}." if commonest else "."
    counts = {
        "without a list": len(result.skipped),
        "whose answers say little": sum(student.says_little for student in students),
        "with a note on how their words were read": sum(
            bool(student.remark) and not student.says_little for student in students
        ),
    }
    matters = [f"{counted(count, 'student')} {what}" for what, count in counts.items() if count]
    if result.repeats:
        matters.append("rows that may be repeats")
    if result.foreign:
        unseen = counted(sum(student.unseen for student in students), "list")
        matters.append(
            f"{unseen} that students may not have seen, from links that another model made"
        )
    if result.unmatched:
        matters.append("columns that match no question")
    follow_up = f"To follow up: {'; '.join(matters)}." if matters else "Nothing needs following up."
    # Of several group columns, one that differs is the news.
    differing = [found for found in result.balances if found.gap and found.gap.beyond_chance]
    return " ".join([lists, follow_up, *map(verdict, (differing or result.balances)[:1])])


def _follow_up(result: ClassResult) -> list[Part]:
    rows = [[person.name or person.id, f"No list: {person.reason}."] for person in result.skipped]
    rows += [[student.name, student.remark] for student in result.students if student.remark]
    grids = [Grid("To follow up", ["Student", "Why"], rows, words=2)] if rows else []
    return [*grids, *map(Finding, [*result.unmatched, *result.foreign, *result.repeats])]


def _times_shown(students: list[StudentPage]) -> Counter[str]:
    return Counter(major.name for student in students for major in student.majors)


def _shown(students: list[StudentPage]) -> list[Part]:
    seen = _times_shown(students)
    first = Counter(major.name for student in students for major in student.majors[:1])
    put_aside = Counter(major for student in students for major in student.not_for_me)
    rows = [
        [major, f"{count:,} ({count / len(students):.0%})", f"{first[major]:,}"]
        for major, count in seen.most_common(_MAJORS_LISTED)
    ]
    others = [f"{major} ({count:,})" for major, count in seen.most_common()[_MAJORS_LISTED:]]
    note = f"Also shown: {'; '.join(others)}." if others else ""
    parts: list[Part] = [Grid("Majors", ["Major", "In the list of", "First for"], rows, note)]
    if put_aside:
        named = some(f"{major} ({count:,})" for major, count in put_aside.most_common())
        parts.append(f"Put aside as “Not for me”: {named}.")
    scores: dict[str, list[float]] = {}
    for student in students:
        for theme in student.themes:
            scores.setdefault(f"{theme.name}: {theme.meaning}", []).append(theme.score)
    means = {theme: sum(given) / len(given) for theme, given in scores.items()}
    if means:
        rows = [
            [theme, one_decimal(means[theme])] for theme in sorted(means, key=lambda t: -means[t])
        ]
        header = ["Theme", "Average, from 1 (dislike) to 5 (enjoy)"]
        raters = counted(sum(bool(student.themes) for student in students), "student")
        parts.append(Grid("Interests", header, rows, f"Of the {raters} who rated the activities."))
    return parts


def _balance(balances: list[ClassBalance]) -> list[Part]:
    """No major is counted by group: in a small class that would tell a student's group."""
    parts: list[Part] = [Finding(verdict(balance)) for balance in balances]
    rows = [
        [
            balance.column,
            some(f"{group} ({size:,})" for group, size in balance.sizes.items()),
            f"{balance.left_out:,}",
            f"{gap.value:.1%}",
            f"{gap.chance:.1%} (up to {gap.chance_high:.1%})",
        ]
        for balance in balances
        if (gap := balance.gap)
    ]
    note = (
        "The gap is the share of places that would have to change for two groups to see the same "
        "majors: 0 for the same mix, 1 for none in common. With more groups, it is the largest. "
        "Chance is the average gap when these students are dealt into the groups at random, and "
        "19 deals in 20 stay within the figure in brackets. Students are left out if their group "
        f"is unknown or has fewer than {FEWEST_COMPARED}. Each student's best fits come first, "
        "so groups whose interests differ keep some gap."
    )
    header = ["By", "Groups", "Left out", "Gap", "Chance"]
    return [*parts, Grid("Balance", header, rows, note, words=2)] if rows else parts


def _about(model: Model, everyone: Audience) -> list[Part]:
    credit = " ".join(model.provenance.credit)
    texts = [" ".join(everyone.notes), f"The model's own data: {credit}" if credit else ""]
    return [text for text in texts if text]


if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_BARS, _FEWEST_BARS = 8, 3
_WIDTH, _AXIS_HEIGHT, _BAR_HEIGHT = 7.0, 0.7, 0.26  # inches
_LONGEST_LABEL = 28


def shown_chart(seen: Counter[str], students: int) -> Chart | None:
    """None while too few majors recur for a chart to help."""
    bars = {major: count for major, count in seen.most_common(_MOST_BARS) if count > 1}
    if len(bars) < _FEWEST_BARS:
        return None

    def draw() -> Figure:
        figure = new_figure(_WIDTH, _AXIS_HEIGHT + _BAR_HEIGHT * len(bars))
        axes = figure.subplots()
        labels = [clipped(major, _LONGEST_LABEL) for major in bars]
        drawn = axes.barh(range(len(bars)), list(bars.values()), tick_label=labels, color=colour(0))
        axes.bar_label(drawn, padding=3)
        axes.invert_yaxis()
        axes.locator_params(axis="x", integer=True)
        axes.set_xlabel(f"Students, of {students:,}")
        return figure

    description = f"How many students have each major in their list, for {len(bars)} majors."
    return Chart("The majors shown most", description, draw)
