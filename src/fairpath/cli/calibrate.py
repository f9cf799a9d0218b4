from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import fairpath
from fairpath.advice.options import CalibrateOptions
from fairpath.cli.commands import input_paths, run, with_options
from fairpath.cli.output import say
from fairpath.options import About
from fairpath.tables.writing import check_model_output


@dataclass(frozen=True)
class _ModelArgument:
    model: Annotated[str, About("A model file, or the word starter.")]


@dataclass(frozen=True)
class _Arguments(CalibrateOptions, _ModelArgument):
    """MODEL comes before PEOPLE."""


@with_options
def calibrate(
    options: _Arguments,
    output: Annotated[Path, Option("-o", "--output", help="The model file to write.")],
) -> None:
    """Rebalance a model's lists on your own students. It takes answers and groups, but no majors.

    Example: fairpath calibrate starter students.csv -o ours.fairpath
    """
    check_model_output(output, input_paths(options))
    recommender = run(_calibrated, options, "Balancing the lists")
    recommender.save(output)
    say(repr(recommender), f"Wrote {output}", stderr=False)


def _calibrated(model: str, **options: Any) -> fairpath.Recommender:
    return fairpath.load(model).calibrate(**options)
