from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from typer import Option

import fairpath
from fairpath.auditing.mitigation.options import MitigateOptions
from fairpath.cli.commands import input_paths, run, with_options
from fairpath.cli.output import check_distinct, check_report_files, deliver, say
from fairpath.cli.report_flags import JsonFile, ReportFile
from fairpath.options import About
from fairpath.tables.writing import check_output


@dataclass(frozen=True)
class MitigationOfFile(MitigateOptions):
    """Only Python can do without a table."""

    table: Annotated[Path, About("A table of scores and true outcomes.")] = field()


@with_options
def mitigate(
    options: MitigationOfFile,
    output: Annotated[Path, Option("-o", "--output", help="The rule to write, as JSON.")],
    json_file: JsonFile = None,
    report_file: ReportFile = None,
) -> None:
    """Find thresholds that meet a fairness criterion, and select as many people as today's.

    Example: fairpath mitigate loans.csv --group sex --score score --truth repaid --threshold 0.6 -o rule.json
    """
    check_output(output, suffixes=(".json",), inputs=input_paths(options))
    check_report_files(json_file, report_file, input_paths(options))
    check_distinct(output, json_file, report_file)
    report = run(fairpath.mitigate, options, "Finding thresholds")
    report.rule.save(output)
    deliver(report, json_file, report_file)
    say(f"Wrote {output}")
