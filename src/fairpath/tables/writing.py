"""Writing files so that each is either complete or untouched."""

import io
import os
import shutil
import tempfile
import tomllib
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, TYPE_CHECKING

from fairpath.errors import InputError

if TYPE_CHECKING:
    import polars as pl

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")

# The start of a cell that a spreadsheet would run. Apostrophes count, so that adding one can always
# be undone.
FORMULA = r"['\s]*[=+\-@]"
_PLAIN_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
_EXCEL_LARGEST_INTEGER = 10**15 - 1

_STUDY_FILE, _MODEL_SUFFIX = "study.toml", ".fairpath"
_spared: ContextVar[tuple[Path, ...]] = ContextVar("spared", default=())


@contextmanager
def sparing(inputs: Iterable[Path]) -> Iterator[None]:
    """Let nothing in the block replace these files, for outputs whose names are not yet known."""
    token = _spared.set(tuple(inputs))
    try:
        yield
    finally:
        _spared.reset(token)


@contextmanager
def replacing(path: Path, *, private: bool = False, by_study: bool = False) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block succeeds, and is removed if not.

    A `private` file can be read by its owner alone. Only a write `by_study` may put anything but a
    model in a study's folder.
    """
    target = Path(os.path.realpath(path))  # write through a link, not over it
    # The suffix stays because some writers choose their format by it.
    temporary = target.parent / f".fairpath-{os.urandom(6).hex()}{path.suffix}"
    try:
        _check_replaceable(path, by_study=by_study)
        temporary.touch(0o600 if private else 0o666, exist_ok=False)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists() and not private:  # a file that was private stays private
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def check_output(
    path: Path, *, suffixes: Collection[str] | None = None, inputs: Iterable[Path | None] = ()
) -> None:
    """Refuse, before any long work, an output path that cannot or should not be written."""
    _check_output(path, suffixes, inputs)
    if path.exists() and _is_a_studys_model(path):
        raise InputError(f"Cannot write {path}: it is one of a study's files. Choose another name.")


def _check_output(
    path: Path, suffixes: Collection[str] | None, inputs: Iterable[Path | None]
) -> None:
    try:
        _check_replaceable(path)
        if suffixes is not None and path.suffix.lower() not in suffixes:
            raise InputError(
                f"Cannot write {path}: the name must end in {' or '.join(sorted(suffixes))}."
            )
        _check_not_among(inputs, path)
        if not os.access(path.parent, os.W_OK):
            raise InputError(
                f"Cannot write {path}: the folder {path.parent} is read-only. Choose another "
                "folder."
            )
    except OSError as error:
        raise _unwritable(path, error) from None


def check_model_output(path: Path, inputs: Iterable[Path | None]) -> None:
    # A study keeps a copy of each model that it has served, so a new model may replace an arm's.
    _check_output(path, None, inputs)
    if path.suffix.lower() in TABLE_SUFFIXES:
        raise InputError(
            f"Cannot write {path}: a model is not a table. Use a name such as model.fairpath."
        )


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {path}: {error.strerror}. Choose another place."
        ) from None


def _check_replaceable(path: Path, *, by_study: bool = False) -> None:
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is a device or a pipe. Name a file.")
    if not path.parent.is_dir():
        raise InputError(
            f"Cannot write {path}: the folder {path.parent} does not exist. Create it first."
        )
    if not by_study and _is_among_a_studys_files(path):
        raise InputError(
            f"Cannot write {path}: a study's folder holds only its own files and {_MODEL_SUFFIX} "
            "models. Choose another folder, or one inside it."
        )
    _check_not_among(_spared.get(), path)


def _check_not_among(inputs: Iterable[Path | None], path: Path) -> None:
    if path.exists() and any(
        source and source.exists() and path.samefile(source) for source in inputs
    ):
        raise InputError(
            f"Cannot write {path}: it is also an input. Choose another name for the output."
        )


def _is_among_a_studys_files(path: Path) -> bool:
    """A file counts even while absent, because the study or SQLite might come to read it."""
    in_folder = any(
        (place.parent / _STUDY_FILE).is_file() and place.suffix != _MODEL_SUFFIX
        for place in (path, Path(os.path.realpath(path)))
    )
    return in_folder and not _is_a_studys_model(path)


def _is_a_studys_model(path: Path) -> bool:
    target = Path(os.path.realpath(path))
    for folder in target.parents:
        # Most folders hold no study, and a broken study file names no model.
        with suppress(OSError, ValueError, KeyError, TypeError):
            arms = tomllib.loads((folder / _STUDY_FILE).read_text(encoding="utf-8-sig"))["arms"]
            if target in [(folder / arm["model"]).resolve() for arm in arms]:
                return True
    return False


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror or error}. Close it if it is open elsewhere, or "
        "choose another place."
    )


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """Write CSV, TSV, Excel or Parquet, by extension. No text is left to run as a formula."""
    check_output(path, suffixes=TABLE_SUFFIXES)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        _check_fits_excel(frame, path)
    with replacing(path) as temporary:
        if suffix == ".parquet":
            _write_parquet(frame, temporary)
        elif suffix == ".xlsx":
            # XlsxWriter keeps rows in files of its own, and leaves them if it is interrupted.
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                _write_workbook(frame, temporary, scratch)
        else:
            write_delimited(frame, temporary, "\t" if suffix == ".tsv" else ",")


def write_blocks(blocks: Iterable[pl.DataFrame], path: Path) -> None:
    """`write_table` for rows that come a block at a time, and may not all fit in memory."""
    import polars as pl

    check_output(path, suffixes=TABLE_SUFFIXES)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        frame = pl.DataFrame()
        for block in blocks:
            frame = frame.vstack(block)
            _check_fits_excel(frame, path)
        return write_table(frame, path)
    with replacing(path) as temporary, tempfile.TemporaryDirectory(dir=temporary.parent) as scratch:
        if suffix == ".parquet":
            _write_parquet_blocks(blocks, temporary, Path(scratch))
        else:
            _write_delimited_blocks(
                blocks, temporary, Path(scratch), "\t" if suffix == ".tsv" else ","
            )


def _write_parquet_blocks(blocks: Iterable[pl.DataFrame], path: Path, scratch: Path) -> None:
    import polars as pl

    parts = []
    for number, block in enumerate(blocks):
        parts.append(scratch / str(number))
        _write_parquet(block, parts[-1])
    if len(parts) == 1:
        shutil.copyfile(parts[0], path)
        return
    with path.open("wb") as file:
        pl.scan_parquet(parts, glob=False).sink_parquet(file)


def _write_delimited_blocks(
    blocks: Iterable[pl.DataFrame], path: Path, scratch: Path, separator: str
) -> None:
    """Whether the file needs a byte-order mark is known only at the end."""
    needs_mark = False
    with path.open("wb") as file:
        for number, block in enumerate(blocks):
            content = io.BytesIO()
            write_delimited(block, content, separator, header=not number)
            needs_mark |= content.getvalue().startswith(BOM_UTF8)
            file.write(content.getvalue().removeprefix(BOM_UTF8))
    if needs_mark:
        with path.open("rb") as plain, (scratch / "marked").open("wb") as marked:
            marked.write(BOM_UTF8)
            shutil.copyfileobj(plain, marked)
        shutil.copyfile(scratch / "marked", path)


def _write_parquet(frame: pl.DataFrame, path: Path) -> None:
    # Writing the file itself, Polars would report a full disk as a broken table.
    content = io.BytesIO()
    frame.write_parquet(content)
    path.write_bytes(content.getbuffer())


def _text_columns(frame: pl.DataFrame) -> list[pl.Series]:
    import polars as pl

    return [
        column.cast(pl.String)
        for column in frame
        if column.dtype in (pl.String, pl.Categorical, pl.Enum)
    ]


def _disarmed(text: pl.Series) -> pl.Series:
    runs = text.str.contains(f"^{FORMULA}")
    if not runs.any():
        return text
    return ("'" + text).zip_with(runs & ~text.str.contains(_PLAIN_NUMBER), text).alias(text.name)


def write_delimited(
    frame: pl.DataFrame, target: Path | IO[bytes], separator: str = ",", *, header: bool = True
) -> None:
    import polars as pl

    headers = _disarmed(pl.Series(frame.columns, dtype=pl.String))
    texts = [_disarmed(column) for column in _text_columns(frame)]
    frame = frame.with_columns(texts)
    frame.columns = headers.to_list()
    # Without quotes, these files could be taken for ones with another separator.
    unclear = frame.width == 1 or headers.str.contains(r"[\t;,|]").any()
    frame.write_csv(
        target,
        separator=separator,
        include_header=header,
        # Without a byte-order mark, Excel assumes a legacy encoding.
        include_bom=any(text.str.contains(r"[^\x00-\x7f]").any() for text in [headers, *texts]),
        quote_style="non_numeric" if unclear else "necessary",
    )


def _check_fits_excel(frame: pl.DataFrame, path: Path) -> None:
    too_long = any(
        (text.str.len_chars() > _EXCEL_CHARACTERS).any() for text in _text_columns(frame)
    )
    if too_long or frame.height > _EXCEL_ROWS or frame.width > _EXCEL_COLUMNS:
        raise InputError(
            f"Cannot write {path}: Excel holds at most {_EXCEL_ROWS:,} rows, {_EXCEL_COLUMNS:,} "
            f"columns and {_EXCEL_CHARACTERS:,} characters a cell. Write .csv or .parquet instead."
        )


def _write_workbook(frame: pl.DataFrame, path: Path, scratch: str) -> None:
    import xlsxwriter

    workbook = xlsxwriter.Workbook(
        path, {"constant_memory": True, "nan_inf_to_errors": True, "tmpdir": scratch}
    )
    sheet = workbook.add_worksheet()
    sheet.freeze_panes(1, 0)
    bold = workbook.add_format({"bold": True})
    for column, header in enumerate(frame.columns):
        sheet.write_string(0, column, header, bold)
    # Each cell is written by type, because the general `write` turns some text into formulas and
    # links.
    for row, values in enumerate(frame.fill_nan(None).iter_rows(), start=1):
        for column, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, float) or (
                isinstance(value, int) and abs(value) <= _EXCEL_LARGEST_INTEGER
            ):
                sheet.write_number(row, column, value)
            elif isinstance(value, str) and value.startswith("<r>"):
                # `write_string` would take this for raw XML.
                sheet.write_rich_string(row, column, "<", "r", value[2:])
            elif value is not None:
                sheet.write_string(row, column, str(value))
    try:
        workbook.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise OSError(str(error)) from error
