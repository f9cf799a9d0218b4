"""SPSS and Stata files, whose numbers have value labels."""

import io
from collections import Counter
from typing import Any

import polars as pl

from fairpath.errors import InputError
from fairpath.tables.qualtrics import only_responses
from fairpath.tables.table import Table


def read_labelled(content: bytes, name: str, *, stata: bool, encoding: str | None) -> Table:
    """A labelled value is its label as text, and its code as a number."""
    import pyreadstat

    read: Any = pyreadstat.read_dta if stata else pyreadstat.read_sav
    try:
        frame, about = read(io.BytesIO(content), output_format="polars", encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as an SPSS or Stata file: {error}. Save it again, or as .csv."
        ) from None
    singles = [name for name, kind in about.readstat_variable_types.items() if kind == "float"]
    frame = frame.cast(dict.fromkeys(singles, pl.Float32))  # as Stata stores them
    codes = {}
    for column, labels in about.variable_value_labels.items():
        codes[column] = _codes_by_label(labels)
        text = Table(name, frame[column].to_frame()).text(column)
        worded = text.replace({code: label for label, code in codes[column].items()})
        frame = frame.with_columns(worded.cast(pl.String))
    wording = {column: text for column, text in about.column_names_to_labels.items() if text}
    table = Table(name, frame, codes=codes, wording=wording)
    return only_responses(table) if table.has("ResponseId") else table


def _codes_by_label(labels: dict[Any, str]) -> dict[str, str]:
    """Codes that share a label stay apart."""
    uses = Counter(label.strip() for label in labels.values())
    codes = {}
    for value, padded in labels.items():
        code, label = str(value).removesuffix(".0"), padded.strip()
        if label:
            codes[label if uses[label] == 1 else f"{label} ({code})"] = code
    return codes
