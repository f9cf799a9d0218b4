from pathlib import Path
from typing import Annotated

from typer import Option

from fairpath.cli.commands import with_options
from fairpath.cli.output import say
from fairpath.web.options import ServerOptions


@with_options
def serve(
    options: ServerOptions,
    model: Annotated[
        Path | None, Option(help="A model file. By default the starter, with questions R1 to C8.")
    ] = None,
    site: Annotated[
        Path | None, Option(help="A TOML file with your name, logo, colour, welcome and contact.")
    ] = None,
    translations: Annotated[
        Path | None, Option(help="A folder of your own .po files, from `fairpath translate`.")
    ] = None,
) -> None:
    """Start the app for students, with its JSON API.

    Example: fairpath serve --port 8000
    """
    from fairpath.advice.recommender import load_adviser
    from fairpath.web.branding import Branding, read_branding
    from fairpath.web.server import run
    from fairpath.web.site import Site

    def announce(url: str) -> None:
        say(f"fairpath is ready at {url} (Ctrl+C stops it)", stderr=False)

    load_adviser(model)  # refuse a model that cannot be served before anything starts
    branding = read_branding(site, translations) if site else Branding()
    served = Site(
        model=str(model) if model else None,
        public_url=options.public_url,
        translations=translations or branding.translations,
        branding=branding,
    )
    run(served, options, announce)
