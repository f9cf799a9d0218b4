"""The one way in for tables: files as people save them, and data frames."""

import io
import os
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from fairpath.errors import InputError
from fairpath.options import TableSource
from fairpath.tables.arrays import dict_columns, from_pandas
from fairpath.tables.delimited import read_delimited
from fairpath.tables.labelled import read_labelled
from fairpath.tables.labels import counted
from fairpath.tables.layout import clean_headers
from fairpath.tables.options import ReadingOptions, listed
from fairpath.tables.selecting import blank_missing, keep_where
from fairpath.tables.table import Table, fold

MAX_BYTES = 4 * 10**9

_TEXT, _WORKBOOK, _PARQUET = "a text file", "an Excel workbook", "a Parquet file"
_SPSS, _STATA, _ZIP = "an SPSS file", "a Stata file", "a zip"
_KINDS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".test", ""], _TEXT),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], _WORKBOOK),
    **dict.fromkeys([".parquet", ".pq"], _PARQUET),
    **dict.fromkeys([".sav", ".zsav"], _SPSS),
    ".dta": _STATA,
    ".zip": _ZIP,
}
_SIGNATURES = {b"PK\x03\x04": _WORKBOOK, b"\xd0\xcf\x11\xe0": _WORKBOOK, b"PAR1\x15": _PARQUET}


def read_table(
    source: TableSource, reading: ReadingOptions | None = None, *, name: str = "the table"
) -> Table:
    """Read a file; or a frame or dict, which messages call `name`. A `Table` is already read."""
    if isinstance(source, Table):
        return source
    reading = reading or ReadingOptions()
    if isinstance(source, str | os.PathLike):
        table = _read_file(os.fspath(source), reading)
    else:
        _check_options_apply(reading, "a data frame", name)
        table = _typed_table(_frame_columns(source, name), name)
    table = keep_where(table, listed(reading.where))
    markers = listed(reading.missing)
    table = blank_missing(table, markers, reading.id_column(), reading.outcome_columns())
    return table.noting(rows_used(len(table), table.name))


def rows_used(count: int, name: str) -> str:
    return f"Read {counted(count, 'row')} of {name}."


def scan_parquet(source: TableSource) -> pl.LazyFrame | None:
    """A sound Parquet file, left on disk. Anything else is for `read_table` and its messages."""
    if (
        not isinstance(source, str | os.PathLike)
        or _KINDS.get((path := Path(source)).suffix.lower()) != _PARQUET
    ):
        return None
    with suppress(pl.exceptions.PolarsError, OSError):
        if (
            path.is_file()
            and (frame := pl.scan_parquet(path.resolve(), glob=False)).collect_schema()
        ):
            return frame
    return None


def is_text_file(path: Path) -> bool:
    return _KINDS.get(path.suffix.lower()) == _TEXT and path.is_file()


def _read_file(name: str, reading: ReadingOptions) -> Table:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser can raise)
    try:
        if path.is_dir():
            raise InputError(f"{name} is a folder. Name a CSV, TSV, Excel or Parquet file.")
        size = path.stat().st_size
        kind = _KINDS.get(path.suffix.lower())
        if kind is None:
            raise InputError(
                f"{name}: {path.suffix} files cannot be read. "
                "Save it as .csv, .tsv, .xlsx, .parquet, .sav or .dta."
            )
        if path.is_file():  # a pipe has no size
            _check_size(size, name)
        content = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{name} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}.") from None
    return _read_content(content, kind, name, reading)


def _read_content(content: bytes, kind: str, name: str, reading: ReadingOptions) -> Table:
    if kind == _ZIP:
        return _read_zip(content, name, reading)
    _check_signature(content, kind, name)
    _check_options_apply(reading, kind, name)
    given = listed(reading.columns)
    columns = given[0].split(",") if len(given) == 1 else given
    if kind == _TEXT:
        return read_delimited(content, name, reading.encoding, columns)
    if kind == _WORKBOOK:
        return _read_workbook(content, name, reading.worksheet, columns)
    if kind == _PARQUET:
        return _read_parquet(content, name)
    return read_labelled(content, name, stata=kind == _STATA, encoding=reading.encoding)


def _check_options_apply(reading: ReadingOptions, kind: str, name: str) -> None:
    if reading.worksheet is not None and kind != _WORKBOOK:
        raise InputError(f"{name} is {kind}, which has no sheets. Leave out --worksheet.")
    if listed(reading.columns) and kind not in (_TEXT, _WORKBOOK):
        raise InputError(f"{name} is {kind}, which names its own columns. Leave out --columns.")


def _read_zip(content: bytes, name: str, reading: ReadingOptions) -> Table:
    options = ReadingOptions(
        worksheet=reading.worksheet, columns=reading.columns, encoding=reading.encoding
    )
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            tables = list(filter(_is_table, archive.namelist()))
            chosen = [entry for entry in tables if fold(entry) == fold(reading.worksheet or "")]
            if chosen:
                tables, options = chosen, replace(options, worksheet=None)
            if not tables:
                raise InputError(f"{name} holds no table. Zip a CSV, Excel or Parquet file.")
            if len(tables) > 1:
                raise InputError(
                    f"{name} holds {', '.join(map(repr, tables))}. Choose one with --worksheet."
                )
            _check_size(archive.getinfo(tables[0]).file_size, name)
            unpacked = archive.read(tables[0])
    except zipfile.BadZipFile, zlib.error, EOFError, RuntimeError:  # the last for a password
        raise _unreadable(name, _ZIP) from None
    kind = _KINDS[Path(tables[0]).suffix.lower()]
    return _read_content(unpacked, kind, f"{name}/{tables[0]}", options)


def _is_table(entry: str) -> bool:
    """Not a folder, a README, or the hidden twin that macOS adds."""
    path = Path(entry)
    if not path.suffix or entry.endswith("/") or path.name.lower().startswith((".", "readme")):
        return False
    return _KINDS.get(path.suffix.lower(), _ZIP) != _ZIP


def _check_size(size: int, name: str) -> None:
    if size == 0:
        raise InputError(f"{name} is empty. It needs a row of column names, then the data.")
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds {size / 1e9:.1f} GB, and the limit is {MAX_BYTES / 1e9:g} GB. "
            "Keep only the columns that are needed, or save it as Parquet."
        )


def _check_signature(content: bytes, kind: str, name: str) -> None:
    actual = next(
        (found for signature, found in _SIGNATURES.items() if content.startswith(signature)), None
    )
    if actual not in (None, kind):
        raise InputError(
            f"{name} looks like {actual}, but its name says {kind}. Correct the extension."
        )


def _unreadable(name: str, kind: str) -> InputError:
    return InputError(
        f"{name} cannot be read as {kind}. If it is text, rename it to .csv; "
        "if it is damaged or has a password, save it again without one."
    )


def _read_parquet(content: bytes, name: str) -> Table:
    try:
        return _typed_table(pl.read_parquet(content).get_columns(), name)
    except pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError:
        raise _unreadable(name, _PARQUET) from None


def _read_workbook(content: bytes, name: str, worksheet: str | None, columns: list[str]) -> Table:
    import fastexcel

    from fairpath.tables.workbooks import read_workbook

    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                _check_size(sum(entry.file_size for entry in archive.infolist()), name)
        return read_workbook(content, name, worksheet, columns)
    except fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error:
        raise _unreadable(name, _WORKBOOK) from None


def _typed_table(columns: list[pl.Series], name: str) -> Table:
    if not columns:
        raise InputError(f"{name} has no columns.")
    headers = clean_headers([column.name for column in columns], name)
    return Table(name, pl.DataFrame(dict(zip(headers, columns, strict=True))))


def collect_frame(frame: Any, name: str) -> Any:
    """Run a Narwhals query. DuckDB and Spark hand over their rows through PyArrow."""
    try:
        return frame.collect()
    except ImportError:
        raise InputError(f"Reading {name} needs PyArrow. Run `pip install pyarrow`.") from None


def _frame_columns(source: Any, name: str) -> list[pl.Series]:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return source.lazy().collect().get_columns()
    if isinstance(source, Mapping):
        return dict_columns(source, name)

    import narwhals as nw

    if nw.dependencies.is_pandas_like_dataframe(source):
        # A named index, usually the id, is data.
        levels = [
            level
            for level in source.index.names
            if level is not None and level not in source.columns
        ]
        source = source.reset_index(level=levels) if levels else source
        source = source.set_axis(
            clean_headers([str(column) for column in source.columns], name), axis=1
        )
    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = collect_frame(frame, name)
    if not isinstance(frame, nw.DataFrame):
        raise InputError(
            f"{name} must be a file name or a data frame, or a dict of columns, "
            f"not {type(source).__name__}."
        )
    if frame.implementation.is_pandas_like():
        return [from_pandas(column) for column in frame.iter_columns()]
    return frame.to_polars().get_columns()
