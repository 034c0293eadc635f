"""Dates of any library as the core counts them: in days since 1970-01-01 00:00 UTC."""

from __future__ import annotations

import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_SECONDS_PER_DAY = 86_400
_MICROSECONDS_PER_SECOND = 10**6
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class Dates(NamedTuple):
    days: NDArray[np.float64]
    """NaN for a missing date."""
    utc_offsets: NDArray[np.int32]
    """Seconds east of UTC for each row, or empty for dates without a time zone."""


def is_date_object(cell: object) -> bool:
    return isinstance(cell, datetime.date | np.datetime64) or type(cell).__name__ == "Period"


def convert_datetimes(utc: NDArray[np.datetime64], local: Any = None) -> Dates:
    """`local` has the same instants on the clock of their time zone, if they have one."""
    unit, _ = np.datetime_data(utc.dtype)
    if unit not in _TICKS_PER_SECOND:
        unit = "ns" if unit in ("ps", "fs", "as") else "s"
    ticks = utc.astype(f"datetime64[{unit}]", copy=False).view(np.int64)
    is_missing = np.isnat(utc)
    ticks = np.where(is_missing, 0, ticks)
    seconds, remainder = np.divmod(ticks, _TICKS_PER_SECOND[unit])
    days = (seconds + remainder / _TICKS_PER_SECOND[unit]) / _SECONDS_PER_DAY
    if unit == "ns" and (remainder % 1000).any():
        days = _separate_ties(days, ticks)
    days[is_missing] = np.nan
    if local is None:
        return Dates(days, np.empty(0, np.int32))
    offsets = np.where(is_missing, 0, (local - utc) / np.timedelta64(1, "s"))
    return Dates(days, offsets.astype(np.int32))


def convert_date_objects(cells: list[Any]) -> Dates:
    """Each cell is None or passes `is_date_object`."""
    times = [cell.start_time if type(cell).__name__ == "Period" else cell for cell in cells]
    offsets = [time.utcoffset() if isinstance(time, datetime.datetime) else None for time in times]
    local = np.array(
        [
            time if offset is None else time.replace(tzinfo=None)
            for time, offset in zip(times, offsets, strict=True)
        ],
        "datetime64[us]",
    )
    if all(offset is None for offset in offsets):
        return convert_datetimes(local)
    shifts = np.array([offset or datetime.timedelta() for offset in offsets], "timedelta64[us]")
    return convert_datetimes(local - shifts, local)


def restore_datetimes(days: NDArray[np.float64]) -> NDArray[np.datetime64]:
    """The inverse of `convert_datetimes`, in UTC and to the nearest microsecond."""
    microseconds = np.round(days * _SECONDS_PER_DAY * _MICROSECONDS_PER_SECOND)
    return microseconds.astype("datetime64[us]")


def _separate_ties(days: NDArray[np.float64], ticks: NDArray[np.int64]) -> NDArray[np.float64]:
    """Moves distinct `ticks` that rounded to one double onto consecutive doubles.

    A double resolves about 300 nanoseconds, and an index must still be seen to increase.
    """
    _, first_rows, inverse = np.unique(ticks, return_index=True, return_inverse=True)
    distinct = days[first_rows]
    # The bit patterns of the doubles of one sign are consecutive integers.
    ordinals = np.sign(distinct).astype(np.int64) * np.abs(distinct).view(np.int64)
    steps = np.arange(len(ordinals))
    ordinals = np.maximum.accumulate(ordinals - steps) + steps
    separated: NDArray[np.float64] = np.sign(ordinals) * np.abs(ordinals).view(np.float64)
    return separated[inverse]
