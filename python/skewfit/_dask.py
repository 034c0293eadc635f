"""Fits to a Dask data frame. This only transports the core's requests and responses."""

from __future__ import annotations

import functools
import sys
from typing import Any

from . import _core
from ._columns import is_from
from ._core import InputError
from ._result import Result, new_result
from ._source import Data, Source


def fit_partitions(formula: str, frame: Data, options: dict[str, Any]) -> Result:
    """Fits on Dask's current scheduler. No partition comes to this process whole."""
    dask = sys.modules["dask"]
    header = Source(dict.fromkeys(frame.columns, ()))
    key_of = {str(key): key for key in frame.columns}
    named = header.convert_options(options)
    if arrays := [name.strip("()") for name in header.names if name not in key_of]:
        raise InputError(f"with a Dask data frame, {arrays[0]} must be a column or an expression")

    names = _core.columns_for_fit(header.names, formula, named)
    used = frame[[key_of[name] for name in names]]
    partitions = _unify_categories(used).to_delayed()
    # The scheduler decides how much runs at once.
    worker_options = named | {"threads": named.get("threads") or 1, "date_order": header.date_order}
    handle_request = dask.delayed(_handle_request)

    def broadcast(request: _core._Message) -> Any:
        # As one node of the graph, it goes to each worker once.
        job = dask.delayed((formula, worker_options, request), traverse=False)
        return dask.compute(*(handle_request(rows, i, job) for i, rows in enumerate(partitions)))

    return new_result(
        _core.fit_partitions(broadcast, len(partitions), names, formula, named), header
    )


def _unify_categories(frame: Data) -> Data:
    """Gives each categorical with unknown categories those that it would have in one data frame."""
    keys = [
        key
        for key, dtype in frame.dtypes.items()
        if is_from("pandas", dtype, "CategoricalDtype") and not frame[key].cat.known
    ]
    if not keys:
        return frame
    dask = sys.modules["dask"]
    list_categories = dask.delayed(_list_categories)
    by_partition = dask.compute(*map(list_categories, frame[keys].to_delayed()))
    for key, (first, *others) in zip(keys, zip(*by_partition, strict=True), strict=True):
        # Index.union sorts the values, but keeps an order on which all partitions agree.
        categories = functools.reduce(lambda known, more: known.union(more), others, first)
        frame[key] = frame[key].cat.set_categories(categories)
    return frame


def _list_categories(rows: Data) -> list[Any]:
    return [rows[key].cat.categories for key in rows.columns]


def _handle_request(
    rows: Data, index: int, job: tuple[str, dict[str, Any], _core._Message]
) -> _core._Message:
    formula, options, request = job
    source = Source(rows, formula)
    source.index = None  # A fit over partitions does not depend on the row order.
    return _core.answer_for_partition(
        source, index, formula, source.convert_options(options), request
    )
