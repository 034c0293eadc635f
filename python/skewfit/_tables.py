"""The core's tables as Python sees them."""

from __future__ import annotations

import html
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._dates import restore_datetimes

RawTable: TypeAlias = dict[str, tuple[str, NDArray[Any], list[str], bool]]
"""What the extension returns: the fields of a `Column`, by name. A date has a fifth."""

Frame: TypeAlias = Any
"""A pandas data frame or, if pandas is not installed, a `Table`."""

_MAX_DISPLAY_ROWS = 60


class Table(Mapping[str, NDArray[Any]]):
    """Arrays by column name, which replace a data frame when pandas is not installed.

    Attributes:
        index: What each row is about, such as a name or a position in the data; or None.
    """

    __module__ = "skewfit"

    def __init__(self, columns: Mapping[str, NDArray[Any]], index: Any = None) -> None:
        self._columns = dict(columns)
        self.index = index

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)

    def _repr_html_(self) -> str:
        head, *body = self._cells()
        rows = [_html_row("th", head), *(_html_row("td", row) for row in body)]
        # These classes keep notebooks from reading dollar signs in names as mathematics.
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'

    def _cells(self) -> list[list[str]]:
        columns = list(self.items()) if self.index is None else [("", self.index), *self.items()]
        shown = [[name, *map(cell_text, values[:_MAX_DISPLAY_ROWS])] for name, values in columns]
        rows = [list(row) for row in zip(*shown, strict=True)] or [[]]
        if columns and len(columns[0][1]) > _MAX_DISPLAY_ROWS:
            rows.append(["..."] * len(columns))
        return rows


def cell_text(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.6g}"
    return "" if value is None else str(value)


def _html_row(tag: str, cells: list[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"


def to_arrays(table: RawTable) -> dict[str, NDArray[Any]]:
    """Floats, booleans, dates or strings by name. Missing strings are None."""
    arrays = {}
    for name, (kind, values, levels, *_) in table.items():
        if kind == "factor":
            values = np.array([*levels, None], object)[values]
        elif kind == "date":
            values = restore_datetimes(values)
        elif kind == "logical" and not np.isnan(values).any():
            values = values.astype(bool)
        arrays[name] = values
    return arrays


def frame_of(columns: Mapping[str, NDArray[Any]], index: Any = None) -> Frame:
    try:
        import pandas
    except ImportError:
        return Table(columns, index)
    return pandas.DataFrame(columns, index=index, copy=False)


def to_frame(table: RawTable, index: Any = None, *, by: str | None = None) -> Frame:
    """A table for the user, with rows labelled by `index` or by the column `by`."""
    columns = to_arrays(table)
    return frame_of(columns, index if by is None else columns.pop(by))


def to_frame_by_row(table: RawTable, index: Any) -> Frame:
    """The same for a table of the caller's rows, labelled by their `index` or else by position."""
    positions = table.pop("row")[1].astype(np.intp) - 1
    return to_frame(table, positions if index is None else index[positions])
