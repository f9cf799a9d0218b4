"""The `study` commands that need no running study."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

import fairpath
from fairpath.cli.commands import run, with_options
from fairpath.cli.output import (
    check_only_synthetic_is_replaced,
    check_report_files,
    deliver,
    progress,
    say,
)
from fairpath.cli.report_flags import JsonFile, ReportFile
from fairpath.study.options import AnalyzeOptions, PowerOptions, PreregisterOptions, SimulateOptions
from fairpath.tables.writing import TABLE_SUFFIXES, check_output, make_folder, sparing, write_table

_EXPORTED = (
    "ratings.csv",
    "participants.csv",
    "withdrawals.csv",
    "shown.csv",
    "page_times.csv",
    "codebook.csv",
    "protocols.json",
    "ids.csv",
    "order.csv",
    "study-id.txt",
)


class FigureFormat(StrEnum):
    svg = "svg"
    pdf = "pdf"


@with_options
def analyze(
    options: AnalyzeOptions,
    json_file: JsonFile = None,
    report_file: ReportFile = None,
    figures: Annotated[Path | None, Option(help="A folder for each figure as a file.")] = None,
    figure_format: Annotated[FigureFormat, Option(help="The figures' format.")] = FigureFormat.svg,
    tables: Annotated[Path | None, Option(help="A folder for each table as CSV and LaTeX.")] = None,
) -> None:
    """Analyse a study soundly, and as the paper did.

    Example: fairpath study analyze my-study --report results.html --figures figures --tables tables
    """
    source = Path(str(options.ratings))
    inputs = [source, *(source / name for name in _EXPORTED)]
    check_report_files(json_file, report_file, inputs)
    with progress() as step, sparing(inputs):
        step("Analysing")
        report = fairpath.analyze(**vars(options))
        if figures:
            report.save_figures(figures, figure_format)
        if tables:
            report.save_tables(tables)
    deliver(report, json_file, report_file)


@with_options
def power(options: PowerOptions, json_file: JsonFile = None) -> None:
    """Work out how many people a study needs. The defaults are the paper's effect.

    Example: fairpath study power --effect 0.1 --correlation 0.3
    """
    from fairpath.report.files import as_json, write_text

    check_report_files(json_file, None, [])
    found = fairpath.power(**vars(options))
    if json_file:
        write_text(as_json(found), json_file)
    say(str(found), stderr=False)


@with_options
def preregister(
    options: PreregisterOptions,
    output: Annotated[Path, Option("-o", "--output", help="The document to write: .html or .md.")],
) -> None:
    """Write the study's plan, power and whole wording, for a registry or an ethics board.

    Example: fairpath study preregister my-study -o preregistration.html
    """
    from fairpath.report.files import as_html, write_text
    from fairpath.study.preregistration import as_markdown

    check_output(output, suffixes=(".html", ".htm", ".md"))
    options = replace(options, pinned=_pinned_by(Path(options.study)))
    report = run(fairpath.preregister, options)
    say(report.document.summary)
    say(*(f"Check before you recruit: {concern}" for concern in report.document.cautions))
    render = as_markdown if output.suffix.lower() == ".md" else as_html
    write_text(render(report.document), output)
    say(f"Wrote {output}")


@with_options
def simulate(
    options: SimulateOptions,
    output: Annotated[
        Path, Option("-o", "--output", help="The ratings table to write, or a folder for it.")
    ],
) -> None:
    """Make synthetic participants, by default with the paper's figures. This replicates nothing.

    Example: fairpath study simulate --people 320 -o synthetic.csv
    """
    if output.suffix.lower() not in TABLE_SUFFIXES:
        make_folder(output)
        output /= "ratings.csv"
    check_only_synthetic_is_replaced(output)
    if options.study is not None:
        options = replace(options, pinned=_pinned_by(Path(options.study)))
    write_table(run(fairpath.simulate_study, options, "Simulating"), output)
    say(
        f"Wrote {output}: {options.people:,} synthetic participants. "
        "The page on analysis in the docs lists every assumption."
    )


def _pinned_by(folder: Path) -> dict[str, bytes]:
    from fairpath.web.survey.database import has_database, opened

    if not has_database(folder):
        return {}
    with opened(folder):
        from fairpath.web.survey.versions import pinned_models

        return pinned_models()
