"""The one rule by which everything is timed. peer.R applies it inside R."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

MIN_RUN_COUNT = 3


def least_time(
    call: Callable[[], T], budget: float, clock: Callable[[], float] = time.process_time
) -> tuple[float, T]:
    """The least seconds of a call, and its result. Calls go on until `budget` seconds are spent.

    Other work on the machine, compilation at first use and cold caches only ever add time.
    """
    times: list[float] = []
    spent = 0.0
    while True:
        start = clock()
        result = call()
        times.append(clock() - start)
        spent += times[-1]
        if len(times) >= MIN_RUN_COUNT and spent >= budget:
            return min(times), result
        del result  # or the next call could not reuse its memory
