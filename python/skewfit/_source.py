"""The caller's data as named columns, of which the core converts only those that it uses."""

from __future__ import annotations

import numbers
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from ._columns import Column, is_from, to_column, to_date_labels, to_label_column
from ._core import InputError, column_options, stray_text_warning
from ._dates import is_date_object
from ._warnings import warn

Data: TypeAlias = Any
"""A pandas or polars data frame, an Arrow table, a dict of columns, or a NumPy array."""

# Options that name a column, and so may be given its values instead.
_COLUMN_OPTIONS = frozenset(column_options())


class Source:
    """Columns by name, and the labels of their rows if they have a pandas index."""

    def __init__(self, data: Data, *formulas: str) -> None:
        self.formulas = list(formulas)
        """Those about to be fitted, whose predictors are checked for numbers held as text."""
        self.index: Any = None
        self.date_order = ""
        """The option of that name, with which the core reads text as dates."""
        self.is_order_dependent = False
        """Whether the model depends on the row order, so that the core must see any dates."""
        self._group_names: set[str | None] = set()
        self._added: dict[str, Any] = {}
        self._keys, self._get = self._open(data)
        self.names = [str(key) for key in self._keys]
        self._repeated: set[str] = set()
        if len(set(self.names)) < len(self.names):
            self._repeated = {name for name, n in Counter(self.names).items() if n > 1}

    def _open(self, data: Data) -> tuple[Sequence[Any], Callable[[Any], Any]]:
        if isinstance(data, Mapping):
            series = (v for v in data.values() if is_from("pandas", v, "Series"))
            self.index = next((column.index for column in series), None)
            return list(data), data.__getitem__
        if is_from("pandas", data, "DataFrame"):
            self.index = data.index
            keys = np.asarray(data.columns).tolist()
            # Making a Series takes longer than a small fit, but the way around it is not public.
            get = getattr(data, "_get_column_array", lambda j: data.iloc[:, j])
            position = {key: j for j, key in enumerate(keys)}
            return keys, lambda key: get(position[key])
        if is_from("polars", data, "DataFrame"):
            return data.columns, data.get_column
        if is_from("pyarrow", data, "Table", "RecordBatch"):
            return data.schema.names, data.column
        if isinstance(data, np.ndarray) and data.dtype.names:
            return data.dtype.names, data.__getitem__
        if isinstance(data, np.ndarray) and data.ndim == 2:
            return self._open({f"x{j + 1}": data[:, j] for j in range(data.shape[1])})
        if is_from("polars", data, "LazyFrame"):
            raise InputError("data is a polars LazyFrame, which holds no rows; pass data.collect()")
        if is_from("dask.dataframe", data, "DataFrame"):
            raise InputError(
                "only fit(formula, data) takes a Dask data frame; use .compute() to bring the rows "
                "here, or .map_partitions() to work on each part"
            )
        raise InputError(
            "data must be a data frame, an Arrow table, a dict of columns or a two-dimensional "
            f"array, not {type(data).__name__}"
        )

    def __len__(self) -> int:
        if self.index is not None:
            return len(self.index)
        return len(self._get(self._keys[0])) if self._keys else 0

    def column(self, position: int) -> Column:
        """Converts the column at this position in `names`."""
        name = self.names[position]
        if name in self._repeated:
            raise InputError(f"two columns are named '{name}'")
        values = self._added[name] if name in self._added else self._get(self._keys[position])
        convert = to_label_column if name in self._group_names else to_column
        column = convert(name, self._align_to_index(name, values))
        if column.is_text and (
            message := stray_text_warning(name, column, self.formulas, self.names)
        ):
            warn(message)
        return column

    def get_row_labels(self) -> Column | None:
        """The pandas index if it holds dates, whose order the core checks where it matters."""
        return to_date_labels(self.index)

    def convert_index_candidates(self, loaded_names: Sequence[str]) -> dict[str, Column]:
        """The unused columns, if the core must check the order of any dates among them."""
        candidates: dict[str, Column] = {}
        if not self.is_order_dependent:
            return candidates
        for key in self._keys:
            if (name := str(key)) not in loaded_names:
                with suppress(InputError):
                    candidates[name] = to_column(name, self._align_to_index(name, self._get(key)))
        return candidates

    def _align_to_index(self, name: str, values: Any) -> Any:
        if self.index is None or not isinstance(values, sys.modules["pandas"].Series):
            return values
        if values.index.equals(self.index):
            return values
        if not values.index.is_unique or not self.index.isin(values.index).all():
            raise InputError(
                f"the index of '{name}' does not match the data's; to pair the rows by position, "
                "pass it with .to_numpy()"
            )
        return values.reindex(self.index)

    def convert_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The options, with any values given in place of a column's name made into a column.

        The values of `exposure` become the column "(exposure)", and so on.
        """
        named = dict(options)
        self.date_order = named.pop("date_order", None) or self.date_order
        self.is_order_dependent |= options.get("se") == "newey-west"
        if isinstance(by_parameter := options.get("formulas"), Mapping):
            self.formulas += by_parameter.values()
        if unselected := options.get("unselected_formula"):
            self.formulas.append(unselected)
        for option in _COLUMN_OPTIONS.intersection(options):
            value = options[option]
            if option != "cluster":
                named[option] = self._register_column(option, value)
            elif value is not None:
                first, *rest = _split_cluster_option(value) or [None]
                more = (self._register_column(f"cluster {i}", by) for i, by in enumerate(rest, 2))
                named[option] = (
                    None if first is None else [self._register_column(option, first), *more]
                )
        self._group_names.update([named.get("by"), *(named.get("cluster") or ())])
        return named

    def supply(self, options: Mapping[str, Any], fitted_columns: Sequence[str]) -> None:
        """Adds values for the options that a fit was given as arrays."""
        has_rows = bool(self.names) or self.index is not None
        spread = {
            option: np.full(len(self) if has_rows else 1, value)
            for option, value in options.items()
            if isinstance(value, numbers.Real) and f"({option})" in fitted_columns
        }
        for option, name in self.convert_options({**options, **spread}).items():
            if option not in _COLUMN_OPTIONS:
                raise InputError(f"unknown option '{option}'")
            # The column of a subset picks the rows, and is not among those fitted.
            if option not in ("cluster", "subset") and name not in (None, *fitted_columns):
                raise InputError(f"{option} is only for a fit that was given it as an array")

    def _register_column(self, option: str, value: Any) -> str | None:
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, numbers.Real):
            return repr(float(value)).replace("inf", "Inf")
        name = f"({option})"
        if name not in self.names:
            self.names.append(name)
        self._added[name] = value
        return name


def _split_cluster_option(cluster: Any) -> list[Any]:
    """Splits `cluster` into one or two clusterings; a longer list has a label for each row."""
    if isinstance(cluster, list | tuple) and len(cluster) <= 2:
        return list(cluster)
    if len(getattr(cluster, "shape", ())) == 2:
        columns = Source(cluster)
        return [columns._get(key) for key in columns._keys]
    return [cluster]


def formula_and_source(formula: Any, data: Data | None) -> tuple[str, Source]:
    """Reads the first two arguments of a model: a formula and data, or the values of a sample."""
    if isinstance(formula, str):
        if data is None:
            raise InputError(f"the formula '{formula}' needs data")
        return formula, Source(data, formula)
    if data is not None:
        raise InputError("give a formula and data, or values alone; options go by name: family=...")
    if (
        isinstance(formula, Mapping)
        or is_from("polars", formula, "LazyFrame")
        or hasattr(formula, "columns")
    ):
        source = Source(formula)
        if len(source.names) != 1:
            raise InputError(f"data with {len(source.names)} columns need a formula before them")
        return source.names[0], source
    name = getattr(formula, "name", None)
    name = name if isinstance(name, str) and name else "x"
    return name, Source({name: formula})


def broadcast_scalars(data: Data) -> Data:
    """In a dict of new data, a single value holds on every row. If all are single, there is one."""
    if not isinstance(data, Mapping) or not any(map(_is_scalar, data.values())):
        return data
    runs = (v for v in data.values() if isinstance(v, Sized) and not _is_scalar(v))
    rows = max(map(len, runs), default=1)
    return {name: np.full(rows, v) if _is_scalar(v) else v for name, v in data.items()}


def _is_scalar(value: object) -> bool:
    return np.isscalar(value) or is_date_object(value)


def is_one_column(data: Any) -> bool:
    """Whether `data` is a single column of values, and not a table."""
    if isinstance(data, np.ndarray):
        return data.ndim == 1 and not data.dtype.names
    return (
        isinstance(data, list | tuple)
        or is_from("pandas", data, "Series")
        or is_from("polars", data, "Series")
        or is_from("pyarrow", data, "Array", "ChunkedArray")
    )
