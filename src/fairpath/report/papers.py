"""A document's tables and charts as separate files, to put in a paper."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import polars as pl

from fairpath.errors import InputError
from fairpath.report.charts import narrow, styled
from fairpath.report.document import Chart, Document, Grid
from fairpath.report.files import write_text
from fairpath.report.latex import as_latex
from fairpath.tables.writing import make_folder, replacing, write_table

_LONGEST_STEM = 60  # characters


def write_tables(document: Document, folder: Path) -> None:
    make_folder(folder)
    grids = _by_stem(document, Grid)
    for stem, grid in grids.items():
        # A label of the user's may equal one of our headers.
        header = [name + " " * grid.header[:at].count(name) for at, name in enumerate(grid.header)]
        table = pl.DataFrame(list(grid.rows), dict.fromkeys(header, pl.String), orient="row")
        if document.synthetic:
            table = table.with_columns(synthetic=pl.lit("yes"))
        write_table(table, folder / f"{stem}.csv")
        write_text(as_latex(grid, synthetic=document.synthetic), folder / f"{stem}.tex")
    for suffix in ("csv", "tex"):
        _remove_stale(folder, suffix, grids)


def write_figures(document: Document, folder: Path, kind: str) -> None:
    if kind not in ("svg", "pdf"):
        raise InputError(f"Figures can be svg or pdf, not '{kind}'.")
    make_folder(folder)
    charts = _by_stem(document, Chart)
    for stem, chart in charts.items():
        with (
            styled(chart.title, embed_fonts=kind == "pdf"),
            replacing(folder / f"{stem}.{kind}") as temporary,
        ):
            figure = narrow(chart.draw())
            if document.synthetic:
                figure.text(1, 0, "Synthetic data", ha="right", va="top", weight="bold")
            figure.savefig(temporary, bbox_inches="tight")
    _remove_stale(folder, kind, charts)


def _by_stem[Kind: (Grid, Chart)](document: Document, kind: type[Kind]) -> dict[str, Kind]:
    """Each part under a file name of its own."""
    named: dict[str, Kind] = {}
    uses: Counter[str] = Counter()
    for part in document.parts():
        if isinstance(part, kind):
            stem = (
                "-".join(re.findall(r"[^\W_]+", part.title.lower()))[:_LONGEST_STEM] or "untitled"
            )
            uses[stem] += 1
            named[stem if uses[stem] == 1 else f"{stem}_{uses[stem]}"] = part
    return named


def _remove_stale(folder: Path, suffix: str, stems: Collection[str]) -> None:
    """Delete what an earlier report wrote here and this one did not. The user's files stay."""
    record = folder / f".fairpath-{suffix}-files"
    earlier = record.read_text(encoding="utf-8").split() if record.exists() else []
    for path in folder.glob(f"*.{suffix}"):
        if path.stem in earlier and path.stem not in stems:
            path.unlink()
    write_text("\n".join(stems), record)
