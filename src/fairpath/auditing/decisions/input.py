"""The columns that an audit needs, in whichever engine holds them.

Columns given as values are joined to the table. The rows stay in Polars, DuckDB or Spark, and only
distinct values and counts come back.
"""

import os
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from typing import Any

import narwhals as nw
import polars as pl

from fairpath.auditing.decisions.options import AuditOptions, Columns
from fairpath.auditing.decisions.request import Request, make_request
from fairpath.errors import InputError
from fairpath.options import TableSource
from fairpath.tables.arrays import as_column, check_indexes, check_lengths
from fairpath.tables.engines import choose_rows, collect, columns_to_choose_by, headers_only
from fairpath.tables.groups import Bands
from fairpath.tables.layout import clean_headers
from fairpath.tables.options import ReadingOptions, listed
from fairpath.tables.outcomes import read_outcome
from fairpath.tables.reading import read_table, scan_parquet
from fairpath.tables.repeats import id_columns, repeats_people
from fairpath.tables.streaming import stream_columns
from fairpath.tables.table import Table, fold

_ARGUMENTS = [field.name for field in fields(Columns) if field.name != "table"]
_TAKE_SEVERAL = ("group", "given", "decision")
_PEOPLE_FOLLOWED = 20_000  # through the table, to find repeats; all would outlast the audit
_MOST_ROWS_FOLLOWED = 500_000
_OUTCOMES_SEEN = 1_000
_Read = Callable[[], Table]


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    frame: nw.LazyFrame[Any]  # labels as stored; scores and weights as numbers
    request: Request  # with the table's own spelling of each column
    synthetic: bool
    read: tuple[str, ...]  # what was read and left out
    row_number: Callable[[int], int] | None = None  # as the user sees it, where that is known

    def refuse_rows(self, wrong: nw.Expr, problem: str) -> None:
        marks = self.frame.select(wrong=wrong.fill_null(True))
        if not collect(marks.select(nw.col("wrong").any())).item():
            return
        where = self.name
        if self.row_number:
            where += f", row {self.row_number(collect(marks)['wrong'].arg_max() or 0)}"
        raise InputError(f"{where}: {problem}.")


def open_source(options: AuditOptions) -> Source:
    options = _with_names(options)
    source = _open(options, make_request(options))
    if source.request.score and _has_numeric_outcome(source):  # which is read again, as numbers
        request = replace(source.request, truth=None, numeric_outcome=source.request.truth)
        source = _open(options, request)
    if collect(source.frame.select(source.request.decision).head(1)).is_empty():
        raise InputError(f"{source.name} has a header but no rows. Add one row for each decision.")
    _check_weights(source)
    request = replace(source.request, id=source.request.id or _repeated_id(source))
    frame = source.frame
    if request.bands:
        frame = frame.with_columns(*map(_one_number_a_band, request.bands))
    if request.out_of:
        frame = _as_decisions(frame, request.decision, request.out_of)
    return replace(source, frame=frame, request=request)


def _open(options: AuditOptions, request: Request) -> Source:
    table = options.table
    assert table is not None
    name = os.fspath(table) if isinstance(table, str | os.PathLike) else "the table"
    if not (options.worksheet or options.columns or options.encoding):
        scanned = scan_parquet(table)
        native: Any = nw.from_native(table if scanned is None else scanned, pass_through=True)
        if isinstance(native, nw.DataFrame | nw.LazyFrame) and _has_plain_headers(native):
            return _in_engine(native.lazy(), name, request, options)
        texts = [*request.label_columns, *columns_to_choose_by(options), *listed(request.id)]
        if streamed := stream_columns(table, texts, request.number_columns):
            frame = nw.from_native(streamed.frame)
            request = request.spelled_as_in(headers_only(name, frame.columns))
            frame, notes = choose_rows(frame, name, options, _ids(request, frame.columns))
            return Source(
                name,
                frame,
                request,
                streamed.synthetic,
                (*streamed.notes, *notes),
                row_number=lambda index: read_table(table, options).row(index),  # for an error
            )
    return _in_table(read_table(table, options, name=name), request)


def _in_engine(
    frame: nw.LazyFrame[Any], name: str, request: Request, options: AuditOptions
) -> Source:
    stored_as = dict(zip(clean_headers(frame.columns, name), frame.columns, strict=True))
    headers = headers_only(name, list(stored_as))
    request = request.spelled_as_in(headers)

    def only(*columns: str, rows: int | None = None) -> nw.LazyFrame[Any]:
        part = frame if rows is None else frame.head(rows)
        if not frame.implementation.is_pandas():
            return part.select(nw.col(stored_as[column]).alias(column) for column in columns)
        # Polars groups text several times as fast, and selecting in pandas would copy.
        pandas = part.to_native()
        converted = [as_column(pandas[stored_as[column]], column, name) for column in columns]
        return nw.from_native(pl.LazyFrame(converted))

    synthetic = False
    if headers.has("synthetic"):
        first_mark = collect(only(headers.find("synthetic"), rows=1))
        synthetic = Table(name, first_mark).is_synthetic()

    used = [*request.label_columns, *request.number_columns]
    ids = _ids(request, headers.columns)
    chosen_by = [
        headers.find(column, option=option)
        for column, option in columns_to_choose_by(options).items()
    ]
    needed, notes = choose_rows(only(*dict.fromkeys([*used, *ids, *chosen_by])), name, options, ids)
    schema = needed.collect_schema()
    odd = [column for column, dtype in schema.items() if dtype.is_nested() or dtype == nw.Object]
    needed = needed.drop([column for column in odd if column not in used])
    numbers_as_text = not all(schema[column].is_numeric() for column in request.number_columns)
    if numbers_as_text or set(odd) & set(used):  # only the reader converts or refuses these
        table = replace(read_table(needed.to_native(), name=name), notes=notes)
        return replace(_in_table(table, request), synthetic=synthetic)
    return Source(name, _without_nan(needed, request), request, synthetic, notes)


def _in_table(table: Table, request: Request) -> Source:
    request = request.spelled_as_in(table)
    ids = _ids(request, table.columns)
    columns = {column: table.text(column) for column in (*ids, *request.label_columns)}
    columns |= {column: table.numbers(column) for column in request.number_columns}
    frame = nw.from_native(pl.LazyFrame(columns))
    return Source(table.name, frame, request, table.is_synthetic(), table.notes, table.row)


def _without_nan(frame: nw.LazyFrame[Any], request: Request) -> nw.LazyFrame[Any]:
    """Most engines order NaN above every threshold, so it becomes null."""
    changes, schema = [], frame.collect_schema()
    for column in request.number_columns:
        number = nw.col(column)
        if schema[column] == nw.Float32:
            # Through its digits, or a score of 0.7 would fall short of a threshold of 0.7.
            number = number.cast(nw.String)
        number = number.cast(nw.Float64)
        # DuckDB trusts Parquet statistics that leave NaN out, unless a function hides the column.
        is_nan = (number.exp() if frame.implementation.is_duckdb() else number).is_nan()
        changes.append(nw.when(~is_nan).then(number).alias(column))
    return frame.with_columns(changes) if changes else frame


def _has_plain_headers(frame: nw.DataFrame[Any] | nw.LazyFrame[Any]) -> bool:
    """pandas also allows numbers as headers, and data in its index."""
    if not frame.implementation.is_pandas_like():
        return True
    return all(isinstance(column, str) for column in frame.columns) and not any(
        frame.to_native().index.names
    )


def _has_numeric_outcome(source: Source) -> bool:
    """Whether the truth is measurements that no option turns into yes or no."""
    request = source.request
    if request.truth is None or request.truth_positive or request.classes:
        return False
    values = collect(source.frame.select(request.truth).unique().head(_OUTCOMES_SEEN))
    truth = read_outcome(Table(source.name, values), request.truth)
    if truth.looks_like_scores:
        return True
    whole = all(name.removeprefix("-").isdecimal() for name in truth.names)
    return whole and len(truth.names) > 2 and not request.positive


def _check_weights(source: Source) -> None:
    request = source.request
    for column in filter(None, [request.weight_column, request.out_of and request.decision]):
        number = nw.col(column)
        wrong, need = (number < 0) | ~number.is_finite(), "a weight of 0 or more"
        if not request.sampling_weight:
            wrong, need = wrong | (number != number.floor()), "a whole count of people"
        if request.weight:
            need += "; for survey weights use --sampling-weight"
        source.refuse_rows(wrong, f"column '{column}' must give every row {need}")
    if request.out_of:
        source.refuse_rows(
            nw.col(request.decision) > nw.col(request.out_of),
            f"'{request.decision}' is more than '{request.out_of}'. --decision counts the people "
            "selected, and --out-of all who applied",
        )
        selected, applicants = nw.col(request.decision), nw.col(request.out_of)
        is_sum = (2 * selected == selected.sum()) & (2 * applicants == applicants.sum())
        source.refuse_rows(
            is_sum & ((applicants > 0).cast(nw.Int64).sum() > 2),
            "a row that is the sum of the others looks like a row of totals, whose people would be "
            "counted twice. Delete it or, if it is a real group, split it over two rows",
        )


def _ids(request: Request, headers: Sequence[str]) -> list[str]:
    """The columns that may tell people apart."""
    used = {*request.label_columns, *request.number_columns}
    return listed(request.id) or id_columns([name for name in headers if name not in used])


def _repeated_id(source: Source) -> str | None:
    """The column of ids, if there is one, that shows people on several rows."""
    request = source.request
    if request.weight or request.out_of:
        return None
    for column in _ids(request, source.frame.columns):
        rows = source.frame.select(column, *request.groups)
        first_people = rows.select(column).head(_PEOPLE_FOLLOWED).unique()
        their_rows = rows.join(first_people, on=column, how="semi").head(_MOST_ROWS_FOLLOWED)
        if repeats_people(Table(source.name, collect(their_rows)), column, request.groups):
            return column
    return None


def _one_number_a_band(bands: Bands) -> nw.Expr:
    """So that the counts stay few. `read_groupings` names the bands."""
    number, lowest = nw.col(bands.column), bands.edges[0]
    band: nw.Expr = nw.when(number < lowest).then(nw.lit(lowest - abs(lowest) - 1))
    for edge in bands.edges:
        band = nw.when(number >= edge).then(nw.lit(edge)).otherwise(band)
    return band.alias(bands.column)


def _as_decisions(frame: nw.LazyFrame[Any], selected: str, applicants: str) -> nw.LazyFrame[Any]:
    """Each row of counts as a yes and a no, with their people under `applicants`."""
    sides = {1: nw.col(selected), 0: nw.col(applicants) - nw.col(selected)}
    return nw.concat(
        frame.with_columns(nw.lit(decision).alias(selected), people.alias(applicants))
        for decision, people in sides.items()
    )


@dataclass(frozen=True, eq=False)
class _Values:
    cells: Any
    name: str  # the one it would like
    called: str  # in messages


def _with_names(options: AuditOptions) -> AuditOptions:
    """With every column as its name. A table whose columns are only named stays unread."""
    # Values pair with the table's rows by position, so rows are chosen only once they are joined.
    of_file = ReadingOptions(
        worksheet=options.worksheet, columns=options.columns, encoding=options.encoding
    )
    read = None if options.table is None else cache(partial(read_table, options.table, of_file))
    given = {
        argument: _split(argument, getattr(options, argument), read) for argument in _ARGUMENTS
    }
    taken = {fold(part) for parts in given.values() for part in parts if isinstance(part, str)}
    names: dict[str, Any] = {argument: [] for argument in given}
    arrays: dict[str, _Values] = {}
    for argument, parts in given.items():
        for part in parts:
            if isinstance(part, _Values):
                name = _free_name(part.name, argument, taken)
                taken.add(fold(name))
                arrays[name] = part
            elif options.table is None:
                raise InputError(
                    f"`{argument}` names the column {part!r}, but there is no table. "
                    "Give the table first, or give the column's values."
                )
            else:
                name = part
            names[argument].append(name)
    named = replace(options, **names)
    if options.table is not None and not arrays:
        return named
    named = replace(named, worksheet=None, columns=None, encoding=None)
    joined = _joined(options.table, read, arrays)
    if isinstance(joined, Table) and (options.missing is not None or options.where):
        chosen = read_table(joined.frame, named, name=joined.name)
        joined = replace(chosen, notes=(*joined.notes, *chosen.notes))
    return replace(named, table=joined)


def _split(argument: str, given: Any, read: _Read | None) -> list[str | _Values]:
    """The columns in one argument."""
    if given is None:
        return []
    if nw.dependencies.is_into_dataframe(given):
        frame = nw.from_native(given, eager_only=True)
        given = {column.name: column.to_native() for column in frame.iter_columns()}
    if isinstance(given, Mapping):
        return [
            _Values(cells, str(name), f"{name!r} in `{argument}`") for name, cells in given.items()
        ]
    if argument in _TAKE_SEVERAL and _lists_columns(given, read):
        return [_one(part, f"`{argument}[{position}]`") for position, part in enumerate(given)]
    return [_one(given, f"`{argument}`")]


def _one(given: Any, called: str) -> str | _Values:
    if isinstance(given, str):
        return given
    own_name = getattr(given, "name", None)
    return _Values(given, own_name if isinstance(own_name, str) else "", called)


def _lists_columns(given: Any, read: _Read | None) -> bool:
    """Whether this is a list of columns, and not one column's list of values."""
    if not isinstance(given, list | tuple | Set):
        return False
    kinds = set(map(type, given))
    if not kinds or any(hasattr(kind, "__len__") and not issubclass(kind, str) for kind in kinds):
        return True
    if read is None or not all(issubclass(kind, str) for kind in kinds):
        return False
    distinct = set(given)  # people's groups repeat, and columns' names seldom do
    return len(distinct) == len(given) or all(map(read().has, distinct))


def _free_name(wanted: str, argument: str, taken: Set[str]) -> str:
    numbered = (f"{argument} {number}" for number in range(2, len(taken) + 3))
    candidates = [wanted.strip(), argument, *numbered]
    return next(name for name in candidates if name and fold(name) not in taken)


def _joined(
    source: TableSource | None, read: _Read | None, arrays: Mapping[str, _Values]
) -> TableSource:
    columns = [as_column(values.cells, name, values.called) for name, values in arrays.items()]
    cells = {values.called: values.cells for values in arrays.values()}
    lengths = {called: len(column) for called, column in zip(cells, columns, strict=True)}
    if read is None:
        check_lengths(lengths)
        check_indexes(cells)
        return pl.DataFrame(columns)

    table = read()
    check_lengths({table.name: len(table)} | lengths)
    in_table = source.values() if isinstance(source, Mapping) else [source]
    for part in in_table:
        check_indexes({table.name: part} | cells)
    replaced = set(map(fold, arrays))
    kept = [column for column in table.frame if fold(column.name) not in replaced]
    return replace(table, frame=pl.DataFrame([*kept, *columns]))
