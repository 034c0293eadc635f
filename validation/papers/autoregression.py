"""Sakhabakhsh, Farnoosh, Fallah and Behzadi: the partially linear autoregression.

Our copy of the paper lacks its designs and tables. The designs here are ours, and the expected
values come from a separate prototype.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..series import DESIGNS, HELD_OUT, MEASURES, TARGETS, assess, curved_series
from .tables import Cell, Run, Table

# The prototype's number of series, by their length.
THEIR_SERIES = {200: 400, 1000: 200}

# Model I on a design with dependent innovations, which shows what Model II is for.
MISSPECIFIED = {("B", 200, "independent"): [(0.236, 3), None, (0.183, 2), (0.707, 2), (-1.058, 3)]}


def tables(run: Run) -> Iterator[Table]:
    count = run.replicates // 4
    title = f"Errors and log scores over {count} series, against a prototype"
    table = Table(title, ["Design, values, innovations", *MEASURES])
    for (name, size, innovations), targets in (TARGETS | MISSPECIFIED).items():
        series = curved_series(DESIGNS[name], size + HELD_OUT, count)
        rows = np.array([assess(DESIGNS[name], y, innovations) for y in series])
        found = [*np.sqrt(np.mean(rows[:, :2] ** 2, axis=0)), *rows[:, 2:5].mean(axis=0)]
        # A target's Monte Carlo error is in thousandths, and grows with fewer series.
        unit = 1e-3 * math.sqrt(1 + THEIR_SERIES[size] / count)
        cells = (
            Cell(value, f"{target[0]:.3f}", 4 * unit * target[1]) if target else Cell(math.nan)
            for value, target in zip(found, targets, strict=True)
        )
        table.add(f"{name}, {size}, {innovations}", cells)
    yield table
