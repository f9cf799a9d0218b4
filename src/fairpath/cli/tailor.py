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
    output: Annotated[Path, Option("-o", "--output", help="The table to write.")],
) -> None:
    """Write a table of majors, to edit and give to `fairpath tailor`.

    Example: fairpath catalogue --college "Amherst College" -o majors.csv
    """
    check_output(output, suffixes=TABLE_SUFFIXES, inputs=[Path(options.model)])
    majors = run(fairpath.catalogue, options)
    majors.save(output)
    say(repr(majors), f"Wrote {output}", stderr=False)


@with_options
def tailor(
    options: TailorOptions,
    output: Annotated[Path, Option("-o", "--output", help="The model file to write.")],
) -> None:
    """Make a model with only your majors, under your names. It takes no student's data.

    Example: fairpath tailor starter majors.csv -o ours.fairpath
    """
    check_model_output(output, [Path(options.model), *input_paths(options)])
    recommender = run(fairpath.tailor, options, "Balancing the lists")
    recommender.save(output)
    say(repr(recommender), f"Wrote {output}", stderr=False)
