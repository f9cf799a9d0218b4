import sys
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import fairpath
from fairpath.advice.options import RecommendOptions
from fairpath.cli.commands import input_paths, run, with_options
from fairpath.cli.output import check_report_files, console, say
from fairpath.tables.writing import TABLE_SUFFIXES, check_output, write_delimited, write_table

if TYPE_CHECKING:
    import polars as pl

_ROWS_ON_SCREEN = 60


@with_options
def recommend(
    options: RecommendOptions,
    model: Annotated[Path | None, Option(help="A model file. By default the starter.")] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="The table to write. By default it is printed.")
    ] = None,
    report_file: Annotated[
        Path | None,
        Option("--report", help="Write an HTML summary of the class, and a page for each student."),
    ] = None,
) -> None:
    """Recommend majors to new people.

    With the starter, the table needs a column loves, or answers to the activities R1 to C8.

    Example: fairpath recommend students.csv --level any --explain -o lists.xlsx
    """
    inputs = [*input_paths(options), model]
    if output:
        check_output(output, suffixes=TABLE_SUFFIXES, inputs=inputs)
    check_report_files(None, report_file, inputs)
    options = replace(options, report=report_file is not None)
    found = run(fairpath.load(model).recommend, options, "Recommending")
    if output:
        write_table(found.table, output)
        say(f"Wrote {output}")
    if report_file and found.report:
        found.report.save_html(report_file)
        say(found.report.document.summary, stderr=False)
        say(f"Wrote {report_file}")
    elif not output:
        _print(found.table)
    skips = [f"Skipped {person.id}: {person.reason}." for person in found.skipped]
    if remarks := [*found.notes, *skips]:
        say("\n".join(remarks))


def questions(
    output: Annotated[Path, Option("-o", "--output", help="The table to write.")],
    model: Annotated[Path | None, Option(help="A model file. By default the starter.")] = None,
) -> None:
    """Write a model's questions and their choices, to put in a form.

    Example: fairpath questions -o questions.csv
    """
    check_output(output, suffixes=TABLE_SUFFIXES, inputs=[model])
    write_table(fairpath.load(model).questions(), output)
    say(f"Wrote {output}")


def _print(table: pl.DataFrame) -> None:
    if sys.stdout.isatty():
        _show(table)
    else:
        text = BytesIO()
        write_delimited(table, text)
        sys.stdout.buffer.write(text.getvalue())


def _show(table: pl.DataFrame) -> None:
    from fairpath.report.document import Grid
    from fairpath.report.terminal import print_grid

    rows = [
        [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in table.head(_ROWS_ON_SCREEN).iter_rows()
    ]
    more = ""
    if len(table) > len(rows):
        more = f"The first {len(rows)} of {len(table):,} rows. Write them all with -o."
    print_grid(Grid("", table.columns, rows, more, words=table.width), console())
