"""What every report can do."""

import json
from dataclasses import dataclass
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import Any

from rich.console import Console

from fairpath.report.document import Document
from fairpath.report.files import as_html, as_json, as_notebook_view, write_text
from fairpath.report.papers import write_figures, write_tables
from fairpath.report.terminal import print_document


@dataclass(frozen=True, repr=False)
class Report[Result]:
    """A result with its views. Printing it gives the summary, and a notebook shows the full page.

    Attributes:
        result: Every figure, typed.
        document: The sections that the views show.
    """

    result: Result
    document: Document

    def to_dict(self) -> dict[str, Any]:
        return json.loads(as_json(self.result))

    def save_json(self, path: str | PathLike[str]) -> None:
        write_text(as_json(self.result), Path(path))

    def save_html(self, path: str | PathLike[str]) -> None:
        write_text(as_html(self.document), Path(path))

    def save_tables(self, folder: str | PathLike[str]) -> None:
        """Each table as CSV and as LaTeX."""
        write_tables(self.document, Path(folder))

    def save_figures(self, folder: str | PathLike[str], kind: str = "svg") -> None:
        """Each chart as `svg` or `pdf`."""
        write_figures(self.document, Path(folder), kind)

    def __repr__(self) -> str:
        text = StringIO()
        print_document(self.document, Console(file=text, width=120))
        return text.getvalue()

    def _repr_html_(self) -> str:
        return as_notebook_view(self.document)
