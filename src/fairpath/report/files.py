"""Results as files: JSON for programs, and one self-contained HTML page for people."""

import json
from dataclasses import asdict
from html import escape
from pathlib import Path
from typing import Any

from fairpath.report.charts import as_svgs
from fairpath.report.document import CAUTIONS, SYNTHETIC, Document
from fairpath.report.terms import Glossary
from fairpath.tables.writing import replacing


def as_json(result: Any) -> str:
    return json.dumps(asdict(result), indent=1, ensure_ascii=False, allow_nan=False)


def as_html(document: Document) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("fairpath.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )

    return environment.get_template("report.html").render(
        document=document,
        synthetic=SYNTHETIC,
        cautions=CAUTIONS,
        pictures=lambda chart: as_svgs(chart.draw, chart.title),
        new_terms=Glossary(document.terms).new_in,
        kind=lambda part: type(part).__name__,
    )


def as_notebook_view(document: Document) -> str:
    """In a frame, so that the report's styles and the notebook's leave each other alone."""
    page, title = escape(as_html(document)), escape(document.title)
    style = "width:100%;height:42rem;border:0"
    return f'<iframe title="{title}" sandbox srcdoc="{page}" style="{style}"></iframe>'


def write_text(text: str, path: Path, *, private: bool = False) -> None:
    with replacing(path, private=private) as temporary:
        temporary.write_text(text, encoding="utf-8")
