from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fairpath.cli.commands import with_options
from fairpath.cli.output import say
from fairpath.web.options import ServerOptions

if TYPE_CHECKING:
    from fairpath.web.site import Site

ModelFile = Annotated[Path | None, Option(help="A model file. By default the starter.")]
SiteFile = Annotated[
    Path | None, Option(help="A TOML file with your name, logo, colour, welcome and contact.")
]
Translations = Annotated[
    Path | None, Option(help="A folder of your own .po files, from `fairpath translate`.")
]


@with_options
def serve(
    options: ServerOptions,
    model: ModelFile = None,
    site: SiteFile = None,
    translations: Translations = None,
) -> None:
    """Start the app for students, with its JSON API.

    Example: fairpath serve --port 8000
    """
    from fairpath.advice.recommender import load_adviser
    from fairpath.web.server import run

    def announce(url: str) -> None:
        say(f"fairpath is ready at {url} (Ctrl+C stops it)", stderr=False)

    load_adviser(model)  # refuse a model that cannot be served before anything starts
    run(_site(model, site, translations, options.public_url), options, announce)


def publish(
    output: Annotated[Path, Option("--output", "-o", help="The folder to write the app in.")],
    model: ModelFile = None,
    site: SiteFile = None,
    translations: Translations = None,
    share_model: Annotated[
        bool, Option("--share-model", help="Publish a model that learned from your own people.")
    ] = False,
) -> None:
    """Write the app for students as files for any web host.

    Example: fairpath publish -o public
    """
    from fairpath.web.student.publishing import publish_app

    count = publish_app(_site(model, site, translations), output, share_model=share_model)
    say(f"Wrote {count:,} files in {output}. Copy the folder to any web host.")
    say(f"To look at it first: python3 -m http.server --bind 127.0.0.1 --directory {output}")


def _site(
    model: Path | None, file: Path | None, translations: Path | None, public_url: str | None = None
) -> Site:
    from fairpath.web.branding import Branding, read_branding
    from fairpath.web.site import Site

    branding = read_branding(file, translations) if file else Branding()
    return Site(
        model=str(model) if model else None,
        public_url=public_url,
        translations=translations or branding.translations,
        branding=branding,
    )
