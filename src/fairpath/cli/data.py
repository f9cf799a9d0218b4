from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from fairpath.advice.options import SimulateOptions
from fairpath.cli.commands import run, with_options
from fairpath.cli.output import check_only_synthetic_is_replaced, say
from fairpath.errors import InputError
from fairpath.tables.writing import TABLE_SUFFIXES, check_output, make_folder, write_table

if TYPE_CHECKING:
    import polars as pl

app = Typer(
    help=(
        "Turn public downloads into tables, or simulate a cohort.\n\nExample: "
        "fairpath data simulate -o demo"
    ),
    no_args_is_help=True,
)
Download = Annotated[Path, Argument(help="The publisher's zip file, or its unpacked folder.")]
Folder = Annotated[Path, Option("-o", "--output", help="The folder to write the tables in.")]


@app.command()
def riasec(
    download: Download,
    output: Annotated[Path, Option("-o", "--output", help="The table to write.")],
) -> None:
    """Convert the Open-Source Psychometrics Project's Holland Code data.

    Example: fairpath data riasec RIASEC_data12Dec2018.zip -o people.csv
    """
    from fairpath.advice.datasets import public

    check_output(output, suffixes=TABLE_SUFFIXES, inputs=[download, download / "data.csv"])
    _write({output: public.riasec(download)})


@app.command()
def movielens(download: Download, output: Folder) -> None:
    """Convert GroupLens's MovieLens-1M, with occupations standing in for majors.

    Example: fairpath data movielens ml-1m.zip -o movielens
    """
    from fairpath.advice.datasets import public

    found = public.movielens(download)
    tables = {
        output / "people.csv": found.people,
        output / "likes.csv": found.likes,
        output / "items.csv": found.items,
    }
    if taken := [path for path in tables if path.exists()]:
        raise InputError(f"{taken[0]} exists already. Remove it, or choose another folder.")
    make_folder(output)
    _write(tables)


@app.command()
@with_options
def simulate(
    options: SimulateOptions,
    output: Annotated[
        Path, Option("-o", "--output", help="A folder for people.csv and likes.csv, or a table.")
    ],
) -> None:
    """Make a synthetic cohort with a known gender effect.

    Example: fairpath data simulate --people 5000 -o demo
    """
    from fairpath.advice.datasets.synthetic import simulate as make_cohort

    made = run(make_cohort, options, "Simulating")
    if output.suffix.lower() in TABLE_SUFFIXES:
        people_file, likes_file = output, output.with_stem(f"{output.stem}-likes")
    else:
        make_folder(output)
        people_file, likes_file = output / "people.csv", output / "likes.csv"
    tables = {people_file: made.people}
    if made.likes is not None:
        tables[likes_file] = made.likes
    # Only the people are marked, so they vouch for the likes beside them.
    unvouched = [people_file] if people_file.exists() else list(tables)
    check_only_synthetic_is_replaced(*unvouched)
    _write(tables)
    say("These people are synthetic.")


def _write(tables: dict[Path, pl.DataFrame]) -> None:
    for path, table in tables.items():
        write_table(table, path)
        say(f"Wrote {path} ({len(table):,} rows)")
