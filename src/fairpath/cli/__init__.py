"""The command line. Each command imports its libraries when it runs, so that `--help`
is instant.
"""

import gc
import sys

import typer

from fairpath.cli import (
    analysis,
    audit,
    calibrate,
    data,
    decide,
    evaluate,
    mitigate,
    proxies,
    questionnaire,
    recommend,
    serve,
    study,
    tailor,
    train,
    translate,
)
from fairpath.cli.commands import Command
from fairpath.cli.output import say
from fairpath.errors import InputError

# Importing makes many objects and no garbage, and the usual collections add a fifth to its time.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

app = typer.Typer(
    help="Recommend college majors without steering by gender, and measure whether a system is fair.\n\n"
    "Example: fairpath serve",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    serve.serve,
    serve.publish,
    tailor.catalogue,
    tailor.tailor,
    translate.translate,
    train.train,
    recommend.questions,
    recommend.recommend,
    evaluate.evaluate,
    calibrate.calibrate,
    questionnaire.questionnaire,
    audit.audit,
    mitigate.mitigate,
    decide.decide,
    proxies.proxies,
):
    app.command()(command)
for study_command in (analysis.analyze, analysis.power, analysis.preregister, analysis.simulate):
    study.app.command()(study_command)
app.add_typer(study.app, name="study")
app.add_typer(data.app, name="data")
for commands in (app, study.app, data.app):
    for registered in commands.registered_commands:
        registered.cls = Command


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # A terminal or pipe that cannot show a user's label should show an escape, not a traceback.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except InputError as error:
        say(f"Error: {error.message}")
        sys.exit(1)
    finally:
        gc.freeze()  # nor need the interpreter search them all again as it exits
