"""A document's brief sections in a terminal."""

import re

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from fairpath.report.document import CAUTIONS, SYNTHETIC, Document, Finding, Grid
from fairpath.report.terms import Glossary

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def plain(text: str, style: str = "") -> Text:
    """Text that neither Rich nor the terminal will act on."""
    return Text(_CONTROL.sub(lambda found: repr(found[0])[1:-1], text), style=style)


def print_grid(grid: Grid, console: Console) -> None:
    columns = (
        Column(plain(name), justify="left" if index < grid.words else "right", overflow="fold")
        for index, name in enumerate(grid.header)
    )
    table = Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
    )
    for row in grid.rows:
        table.add_row(*map(plain, row))
    if grid.title:
        console.print(plain(f"\n{grid.title}", "bold"))
    console.print(table)
    if grid.note:
        console.print(plain(grid.note, "dim"))


def print_document(document: Document, console: Console) -> None:
    console.print(plain(document.title, "bold"), plain(document.stamp, "dim"), sep="\n")
    console.print(plain(f"\n{document.summary}"))
    for term, meaning in Glossary(document.terms).new_in(document.summary).items():
        console.print(plain(f"{term}: {meaning}", "dim"))
    if document.synthetic:
        console.print(plain(SYNTHETIC, "bold yellow"))
    if document.cautions:
        console.print(plain(f"\n{CAUTIONS}", "bold"))
        console.print(*(plain(f"- {caution}") for caution in document.cautions), sep="\n")
    for section in document.sections:
        parts = section.parts if section.brief else ()
        if parts and not isinstance(parts[0], Grid):
            console.print(plain(f"\n{section.title}", "bold"))
        for part in parts:
            if isinstance(part, Grid):
                print_grid(part, console)
            elif isinstance(part, Finding):
                verdict = f"{part.verdict.upper()}: " if part.verdict else ""
                console.print(plain(f"- {verdict}{part.in_full}"))
            elif isinstance(part, str):
                console.print(plain(part))
