"""One column of the caller's data, in the form that the core reads."""

from __future__ import annotations

import importlib
import numbers
import sys
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._core import InputError, code_cells, is_date_text
from ._dates import Dates, convert_date_objects, convert_datetimes, is_date_object

_MISSING = -1
_EXACT_BELOW = 2.0**53
# Up to here, coding text cell by cell is quicker than starting a library's own routine.
_SMALL_COLUMN_ROWS = 250


class Column(NamedTuple):
    """Contiguous float64 values with NaN for missing, or int32 codes of levels with -1."""

    kind: Literal["numeric", "logical", "factor", "date"]
    values: NDArray[Any]
    levels: Sequence[str] = ()
    is_owned: bool = True
    """False if the caller can still change the values, so that a result must copy them."""
    utc_offsets: NDArray[np.int32] | None = None
    """Of a date, whose values are days; see `Dates`."""
    is_text: bool = False
    """True for a factor that came as plain text, and not as a categorical."""


class MixedTypesError(InputError):
    """A column has both text and other values."""


def is_from(library: str, value: object, *classes: str) -> bool:
    """Tests for a class of an optional library without importing that library."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def to_column(name: str, values: Any) -> Column:
    """Converts any sequence of values. Contiguous float64 values are not copied."""
    if isinstance(values, np.ndarray):
        return _from_numpy(name, values)
    if is_from("pandas", values, "Series", "Index"):
        is_plain = isinstance(values.dtype, np.dtype)
        return to_column(name, values.to_numpy() if is_plain else values.array)
    if is_from("pandas.api.extensions", values, "ExtensionArray"):
        return _from_pandas(name, values)
    if is_from("polars", values, "Series"):
        return _from_polars(name, values)
    if is_from("pyarrow", values, "Array", "ChunkedArray"):
        return _from_arrow(name, values)
    if hasattr(values, "__array__"):
        return _from_numpy(name, np.asarray(values))
    if isinstance(values, str | bytes | dict | set) or not isinstance(values, Iterable):
        raise InputError(f"'{name}' must have a value for each row, but is {type(values).__name__}")
    return _from_objects(name, list(values))


def to_label_column(name: str, values: Any) -> Column:
    """Like `to_column`, for values that name groups, and so may mix numbers with text."""
    try:
        return to_column(name, values)
    except MixedTypesError:
        return to_column(name, [None if _is_missing(cell) else _label(cell) for cell in values])


def to_date_labels(index: Any) -> Column | None:
    """A pandas index as a column if it holds dates, as objects or as text, and otherwise None."""
    if index is None or index.dtype.kind in "fiub":
        return None
    if index.nlevels > 1:
        # Repeated dates are those of a panel, whose rows have no single order in time.
        levels = (index.get_level_values(i) for i in range(index.nlevels))
        dated = (level for level in levels if _starts_with_date(level) and level.is_unique)
        return to_date_labels(next(dated, None))
    if not _starts_with_date(index):
        return None
    try:
        return to_column("index", index)
    except InputError:
        return None  # Such as dates above a last row that is labelled "Total".


def _starts_with_date(index: Any) -> bool:
    if index.dtype.kind == "M":
        return True
    first = next((label for label in index[:_SMALL_COLUMN_ROWS] if not _is_missing(label)), None)
    if isinstance(first, str):
        return first.isascii() and is_date_text(first)
    return is_date_object(first)


def _from_dates(dates: Dates) -> Column:
    return Column("date", dates.days, utc_offsets=dates.utc_offsets)


def _from_numpy(name: str, array: NDArray[Any]) -> Column:
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"'{name}' must have one dimension, but its shape is {array.shape}")
    kind = array.dtype.kind
    if kind in "OUST":
        return _from_objects(name, array.tolist())
    if kind == "M":
        return _from_dates(convert_datetimes(np.ma.filled(array, np.datetime64("NaT"))))
    if kind not in "fiub":
        raise _make_type_error(name, array.dtype)
    plain = array
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        plain = np.ma.filled(array.astype(np.float64), np.nan)
    is_ready = plain.dtype == np.float64 and plain.flags.c_contiguous and plain.flags.aligned
    values = np.asarray(plain) if is_ready else np.array(plain, np.float64)
    if kind in "iu":
        _require_exact(name, values, array)
    return Column("logical" if kind == "b" else "numeric", values, (), not is_ready)


def _from_pandas(name: str, array: Any) -> Column:
    dtype = array.dtype
    if is_from("pandas", dtype, "CategoricalDtype"):
        return _categorical(name, array.codes, dtype.categories.tolist())
    if dtype.kind in "fiub":
        values = array.to_numpy(np.float64, copy=True, na_value=np.nan)
        if dtype.kind in "iu":
            _require_exact(name, values, array)
        return Column("logical" if dtype.kind == "b" else "numeric", np.ascontiguousarray(values))
    if is_from("pandas", dtype, "ArrowDtype"):
        return _from_arrow(name, sys.modules["pyarrow"].array(array))
    if is_from("pandas", dtype, "PeriodDtype"):
        return _from_pandas(name, array.to_timestamp())
    if is_from("pandas", dtype, "DatetimeTZDtype"):
        utc, local = array.tz_convert(None), array.tz_localize(None)
        return _from_dates(convert_datetimes(np.asarray(utc), np.asarray(local)))
    if dtype.kind == "M":
        return _from_numpy(name, np.asarray(array))
    if dtype.kind == "m":
        raise _make_type_error(name, dtype)
    if len(array) <= _SMALL_COLUMN_ROWS:
        return _from_objects(name, np.asarray(array, object).tolist())
    try:
        codes, distinct = array.factorize()
    except TypeError:
        raise _make_type_error(name, "nested values") from None
    return _decode_column(name, codes, distinct.tolist())


def _from_polars(name: str, series: Any) -> Column:
    polars = sys.modules["polars"]
    if series.dtype in (polars.String, polars.Categorical):
        if len(series) <= _SMALL_COLUMN_ROWS:
            return _from_objects(name, series.to_list())
        distinct = series.drop_nulls().unique()
        if series.dtype == polars.String:
            return _decode_column(
                name, _polars_codes(series.cast(polars.Enum(distinct))), distinct.to_list()
            )
        # Categoricals may share one list of categories, of which this one uses only some.
        used = _polars_codes(distinct)
        code_of = np.full(used.max(initial=0) + 2, _MISSING, np.int32)
        code_of[used] = np.arange(len(used))
        return _decode_column(name, code_of.take(_polars_codes(series)), distinct.to_list())
    if series.dtype == polars.Enum:
        return _categorical(name, _polars_codes(series), series.dtype.categories.to_list())
    if series.dtype == polars.Boolean:
        return _from_numpy(name, series.cast(polars.Int8).to_numpy())._replace(kind="logical")
    if getattr(series.dtype, "time_zone", None):
        local = series.dt.replace_time_zone(None).to_numpy()
        return _from_dates(convert_datetimes(series.to_numpy(), local))
    column = _from_numpy(name, series.to_numpy())
    if series.dtype.is_integer() and series.null_count():
        _require_exact(name, column.values, series)
    return column


def _polars_codes(series: Any) -> Any:
    return series.to_physical().cast(sys.modules["polars"].Int32).fill_null(_MISSING).to_numpy()


def _from_arrow(name: str, array: Any) -> Column:
    types = sys.modules["pyarrow"].types
    if types.is_boolean(array.type):
        return _from_arrow(name, array.cast("int8"))._replace(kind="logical")
    if types.is_timestamp(array.type) and array.type.tz:
        local = importlib.import_module("pyarrow.compute").local_timestamp(array)
        return _from_dates(
            convert_datetimes(*(times.to_numpy(zero_copy_only=False) for times in (array, local)))
        )
    is_text = str(array.type) in ("string", "large_string", "string_view")
    if not is_text and not types.is_dictionary(array.type):
        column = _from_numpy(name, array.to_numpy(zero_copy_only=False))
        if types.is_integer(array.type) and array.null_count:
            _require_exact(name, column.values, (cell.as_py() for cell in array))
        return column
    coded = array.cast("large_string").dictionary_encode() if is_text else array
    if is_from("pyarrow", coded, "ChunkedArray"):
        coded = coded.combine_chunks()
    codes = coded.indices.cast("int32").fill_null(_MISSING).to_numpy()
    return (_decode_column if is_text else _categorical)(name, codes, coded.dictionary.to_pylist())


def _from_objects(name: str, cells: list[Any]) -> Column:
    if all(type(cell) is not str for cell in cells[:1]) and set(map(type, cells)) <= {float, int}:
        values = np.array(cells, np.float64)
        _require_exact(name, values, cells)
        return Column("numeric", values)
    try:
        codes, distinct = code_cells(cells)
    except TypeError:
        raise _make_type_error(name, "nested values") from None
    return _decode_column(name, codes, distinct)


def _categorical(name: str, codes: NDArray[Any], categories: list[Any]) -> Column:
    """A factor that keeps the order of its categories."""
    labels = [None if _is_missing(category) else _label(category) for category in categories]
    return _factor(name, codes, labels, [x for x in dict.fromkeys(labels) if x is not None])


def _decode_column(name: str, codes: NDArray[Any], distinct: list[Any]) -> Column:
    """A column whose kind follows from its distinct values."""
    cells = [None if _is_missing(cell) else cell for cell in distinct]
    words = [cell for cell in cells if isinstance(cell, str | bytes)]
    others = [cell for cell in cells if not isinstance(cell, str | bytes | None)]
    if words and others:
        minority_value = min(words, others, key=len)[0]
        row = int(np.argmax(codes == cells.index(minority_value))) + 1
        raise MixedTypesError(
            f"'{name}' mixes text with other values: row {row} is {minority_value!r}"
        )
    if words:
        labels = [None if cell is None else _label(cell) for cell in cells]
        levels = sorted({label for label in labels if label is not None})
        return _factor(name, codes, labels, levels)._replace(is_text=True)
    if others and all(map(is_date_object, others)):
        days, offsets = convert_date_objects([*cells, None])
        return _from_dates(Dates(days[codes], offsets[codes] if len(offsets) else offsets))
    for kind in set(map(type, others)):
        if not issubclass(kind, numbers.Number | np.bool_) or issubclass(kind, complex):
            raise _make_type_error(name, kind.__name__)
    is_logical = bool(others) and all(isinstance(cell, bool | np.bool_) for cell in others)
    values = np.array([*cells, None], np.float64)
    _require_exact(name, values, cells)
    return Column("logical" if is_logical else "numeric", values[codes])


def _require_exact(name: str, values: NDArray[np.float64], cells: Iterable[Any]) -> None:
    """Raises InputError if an integer in `cells` was rounded in the float64 `values`."""
    if not len(values) or (values.min() > -_EXACT_BELOW and values.max() < _EXACT_BELOW):
        return
    is_large = np.abs(values) >= _EXACT_BELOW
    for cell in compress(cells, is_large) if is_large.any() else ():
        if isinstance(cell, numbers.Integral) and int(cell) != float(cell):
            raise InputError(
                f"'{name}' holds {cell}, which has more digits than a double, so different values "
                "could merge; convert identifiers to a categorical, or amounts to floats"
            )


def _factor(name: str, codes: NDArray[Any], labels: list[str | None], levels: list[str]) -> Column:
    try:
        "".join(levels).encode()
    except UnicodeError:
        raise InputError(f"'{name}' has text that is not valid Unicode") from None
    code_of: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    if labels == levels:
        return Column("factor", codes.astype(np.int32), levels)
    # The last entry is where the code of a missing value, -1, points.
    new_codes = np.array([code_of.get(label, _MISSING) for label in [*labels, None]], np.int32)
    return Column("factor", new_codes.take(codes), levels)


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return False
    return cell is None or type(cell).__name__ in ("NAType", "NaTType") or bool(cell != cell)


def _label(cell: Any) -> str:
    """Names a level as `factor()` in a formula would."""
    if isinstance(cell, bool | np.bool_):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def _make_type_error(name: str, kind: object) -> InputError:
    return InputError(f"'{name}' holds {kind}; convert it to numbers, booleans, dates or text")
