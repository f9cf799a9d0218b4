from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

import fairpath
from fairpath.advice.options import CatalogueOptions, TailorOptions
from fairpath.cli.commands import input_paths, run, with_options
from fairpath.cli.output import say
from fairpath.tables.writing import TABLE_SUFFIXES, check_model_output, check_output


@with_options
def catalogue(
    options: CatalogueOptions,
    output: Annotated[Path, Option("-o", "--output", help="The table to write, or to update.")],
    add: Annotated[
        bool, Option("--add", help="Add the majors that an existing table lacks.")
    ] = False,
) -> None:
    """Write a table of majors, to edit and give to `fairpath tailor`.

    A table that is there already is updated, and keeps your edits.

    Example: fairpath catalogue --college "Amherst College" -o majors.csv
    """
    check_output(output, suffixes=TABLE_SUFFIXES, inputs=[Path(options.model)])
    if options.college is None and output.is_file() and output.stat().st_size:
        from fairpath.advice.colleges.updating import Edited

        options = replace(options, college=Edited.read(output).college_id)
    majors = run(fairpath.catalogue, options)
    say(repr(majors), *majors.save(output, add=add), stderr=False)


@with_options
def tailor(
    options: TailorOptions,
    output: Annotated[Path, Option("-o", "--output", help="The model file to write.")],
) -> None:
    """Make a model with only your majors, under your names. The starter needs no student's data.

    Example: fairpath tailor starter majors.csv -o ours.fairpath
    """
    check_model_output(output, [Path(options.model), *input_paths(options)])
    recommender = run(fairpath.tailor, options, "Balancing the lists")
    recommender.save(output)
    say(repr(recommender), f"Wrote {output}", stderr=False)
