"""What commands show: results on standard output, progress and remarks on standard error."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairpath.errors import InputError
from fairpath.tables.writing import check_output

if TYPE_CHECKING:
    from rich.console import Console

    from fairpath.report.report import Report

_SECONDS_BETWEEN_LINES = 5
_UNWRAPPED = 200  # columns, when the output goes to a file or a pipe


def console(*, stderr: bool = False) -> Console:
    from rich.console import Console

    made = Console(stderr=stderr, highlight=False)
    if not made.is_terminal:
        made.width = _UNWRAPPED
    return made


def say(*lines: str, stderr: bool = True) -> None:
    from fairpath.report.terminal import plain

    for line in lines:
        console(stderr=stderr).print(plain(line), soft_wrap=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner with the current step; in a log, a line every few seconds."""
    remarks, logged = console(stderr=True), time.monotonic()

    def log(step: str) -> None:
        nonlocal logged
        if time.monotonic() - logged > _SECONDS_BETWEEN_LINES:
            logged = time.monotonic()
            say(step)

    with remarks.status("Starting") as status:
        yield status.update if remarks.is_terminal else log


def check_distinct(*outputs: Path | None) -> None:
    named = [path.resolve() for path in outputs if path]
    if len(set(named)) < len(named):
        raise InputError(
            "Two outputs have the same name, so one would replace the other. Give each its own."
        )


def check_only_synthetic_is_replaced(*paths: Path) -> None:
    from fairpath.tables.reading import read_table

    for path in paths:
        if path.exists() and not read_table(path).is_synthetic():
            raise InputError(
                f"{path} exists and is not marked synthetic, so it may be real data. Choose "
                "another name."
            )


def check_report_files(
    json_file: Path | None, report_file: Path | None, inputs: Iterable[Path | None]
) -> None:
    inputs = list(inputs)
    check_distinct(json_file, report_file)
    if json_file:
        check_output(json_file, inputs=inputs)
    if report_file:
        check_output(report_file, suffixes=(".html", ".htm"), inputs=inputs)


def deliver(report: Report[Any], json_file: Path | None, report_file: Path | None) -> None:
    from fairpath.report.terminal import print_document

    if json_file:
        report.save_json(json_file)
    if report_file:
        report.save_html(report_file)
    print_document(report.document, console())
    say(*(f"Wrote {path}" for path in (json_file, report_file) if path))
