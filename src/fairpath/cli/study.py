from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from fairpath.cli.commands import with_options
from fairpath.cli.output import say
from fairpath.web.options import ServerOptions

app = Typer(
    help="Run, analyse and plan user studies.\n\nExample: fairpath study init my-study",
    no_args_is_help=True,
)
Folder = Annotated[Path, Argument(help="The study's folder.")]


@app.command()
def init(folder: Folder) -> None:
    """Make a study with the paper's protocol, in one file that you can edit.

    Example: fairpath study init my-study
    """
    from fairpath.study.folder import create_study

    say(f"Wrote {create_study(folder)}. Start it with: fairpath study serve {folder}", stderr=False)


@app.command()
@with_options
def serve(options: ServerOptions, folder: Folder) -> None:
    """Take participants. Answers go to SQLite in the folder, or to PostgreSQL at DATABASE_URL.

    Example: fairpath study serve my-study --port 8000
    """
    from fairpath.study.folder import STUDY_FILE
    from fairpath.web.server import run
    from fairpath.web.site import Site
    from fairpath.web.survey.database import opened

    with opened(folder, options.public_url):
        from fairpath.web.survey.cookies import pilot_key
        from fairpath.web.survey.versions import publish_at_start

        for notice in publish_at_start(folder / STUDY_FILE):
            say(notice)

    def announce(url: str) -> None:
        url = url.rstrip("/") + "/"
        lines = [
            f"The study is ready at {url} (Ctrl+C stops it)",
            f"Pilot runs, kept apart: {url}?pilot={pilot_key()}",
            f"Console: {url}console (set its password with: fairpath study password {folder})",
        ]
        say("\n".join(lines), stderr=False)

    run(Site(study=str(folder), public_url=options.public_url), options, announce)


@app.command()
def password(
    folder: Folder,
    password: Annotated[
        str,
        Option(
            prompt=True,
            hide_input=True,
            confirmation_prompt=True,
            envvar="FAIRPATH_PASSWORD",
            help="Asked for if not given.",
        ),
    ],
) -> None:
    """Set the console's password. This ends all logins, and lifts a lock after wrong guesses.

    Example: fairpath study password my-study
    """
    from fairpath.web.survey.database import opened

    with opened(folder):
        from fairpath.web.survey.login import set_password

        set_password(password)
    say("The console's password is set.")


@app.command("open")
def reopen(folder: Folder) -> None:
    """Take new participants again.

    Example: fairpath study open my-study
    """
    _set_open(folder, is_open=True)


@app.command()
def close(folder: Folder) -> None:
    """Take no new participants. Those who have begun can finish.

    Example: fairpath study close my-study
    """
    _set_open(folder, is_open=False)


@app.command()
def export(
    folder: Folder,
    output: Annotated[Path, Option("-o", "--output", help="The folder to write the tables in.")],
    pilot: Annotated[bool, Option("--pilot", help="Export the pilot runs instead.")] = False,
) -> None:
    """Write ratings.csv, participants.csv, what was shown, page times and a codebook.

    Recruiters' ids go in ids.csv, which only you can read.

    Example: fairpath study export my-study -o results
    """
    from fairpath.web.survey.database import opened

    with opened(folder):
        from fairpath.web.survey.records import read_export

        found = read_export(pilot=pilot)
    found.save(output)
    say(f"Wrote {len(found.tables['participants.csv']):,} participants to {output}")


@app.command()
def backup(
    folder: Folder,
    output: Annotated[Path, Option("-o", "--output", help="A new folder for the copy.")],
) -> None:
    """Copy a study, even while it runs. The copy can be served, exported and analysed as it is.

    Example: fairpath study backup my-study -o my-study-monday
    """
    from fairpath.web.survey.database import back_up, opened

    with opened(folder):
        back_up(folder, output)
    say(f"Wrote {output}")


@app.command()
def raffle(
    folder: Folder,
    winners: Annotated[int, Option(min=1, help="How many to draw.")] = 1,
    seed: Annotated[int | None, Option(help="Makes the draw repeatable.")] = None,
) -> None:
    """Draw the winners of the raffle.

    Example: fairpath study raffle my-study --winners 3
    """
    from fairpath.web.survey.database import opened

    with opened(folder):
        from fairpath.web.survey.raffle import draw_winners

        say(*draw_winners(winners, seed), stderr=False)


def _set_open(folder: Path, *, is_open: bool) -> None:
    from fairpath.web.survey.database import opened

    with opened(folder):
        from fairpath.web.survey.models import Study

        Study.objects.update(is_open=is_open)
    say(f"The study is {'open' if is_open else 'closed'}.")
