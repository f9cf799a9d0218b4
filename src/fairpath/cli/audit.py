from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import fairpath
from fairpath.auditing.decisions.options import AuditOptions
from fairpath.cli.commands import input_paths, run, with_options
from fairpath.cli.output import check_report_files, deliver, say
from fairpath.cli.report_flags import JsonFile, ReportFile
from fairpath.core.criteria import CRITERIA, hyphenated
from fairpath.options import About

CRITERION_FAILED = 3  # 1 is bad input and 2 a bad option


@dataclass(frozen=True)
class AuditOfFile(AuditOptions):
    """Only Python can do without a table."""

    table: Annotated[
        Path, About("A table of decisions, or ranked lists with columns id, rank, major.")
    ] = field()


@with_options
def audit(
    options: AuditOfFile,
    fail_on: Annotated[
        list[str] | None,
        Option(
            help="Exit with status 3 if this is not met: "
            f"any, {', '.join(map(hyphenated, CRITERIA))}."
        ),
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="With --fail-on, too little data fails too.")
    ] = False,
    json_file: JsonFile = None,
    report_file: ReportFile = None,
) -> None:
    """Measure whether a classifier's decisions, or a recommender's lists, treat groups alike.

    Example: fairpath audit loans.csv --group sex --group race --decision approved --truth repaid
    --report audit.html
    """
    from fairpath.auditing.decisions.result import failures

    check_report_files(json_file, report_file, input_paths(options))
    report = run(fairpath.audit, options, "Counting")
    failed = failures(report.result, fail_on, strict=strict) if fail_on else []
    deliver(report, json_file, report_file)
    if failed:
        say(*(f"Failed: {failure}" for failure in failed))
        raise Exit(CRITERION_FAILED)
