from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fairpath.cli.output import say


def translate(
    language: Annotated[str, Argument(help="The language's code, such as fr, vi or pt-BR.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for its .po file.")],
    model: Annotated[
        Path | None, Option(help="A model, whose own names and texts to list too.")
    ] = None,
) -> None:
    """Start another language for the student app, or update its catalogue.

    Example: fairpath translate fr -o translations
    """
    from fairpath.advice.recommender import load
    from fairpath.tables.labels import some
    from fairpath.tables.table import shorten
    from fairpath.web.languages.extracting import write_catalogue

    written = write_catalogue(language, output, load(model).model if model else None)
    say(f"Wrote {written.path}: {written.texts:,} texts, {written.untranslated:,} to translate.")
    if own := written.own_untranslated:
        say(f"{len(own):,} are your own, at the end under '#: college': {some(map(shorten, own))}.")
    say(f"Serve it with `fairpath serve --translations {output}`.")
