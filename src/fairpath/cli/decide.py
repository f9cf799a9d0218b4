from pathlib import Path
from typing import Annotated

from typer import Option

from fairpath.auditing.mitigation.options import DecideOptions
from fairpath.cli.commands import input_paths, with_options
from fairpath.cli.output import progress, say
from fairpath.tables.writing import TABLE_SUFFIXES, check_output


@with_options
def decide(
    options: DecideOptions,
    output: Annotated[Path, Option("-o", "--output", help="The table to write.")],
) -> None:
    """Add a column of decisions to a table, by a rule that mitigate made.

    Example: fairpath decide applicants.csv --rule rule.json -o decided.csv
    """
    from fairpath.auditing.mitigation.decide import decide_to_file

    check_output(output, suffixes=TABLE_SUFFIXES, inputs=input_paths(options))
    with progress() as step:
        step("Deciding")
        notes = decide_to_file(options, output)
    say(*notes, f"Wrote {output}")
