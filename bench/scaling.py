"""Measures how a regression's time and memory grow, what a second thread gains, and start-up.

Prints Markdown. These are wall-clock times, so run it on an idle machine. It needs Linux, and 5 GB
of memory for 10 million rows.
"""

import argparse
import multiprocessing
import re
import subprocess
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import skewfit as sf

from .report import duration, figure, machine, progress, table
from .simulated import draws, garch_returns, predictors
from .timing import least_time

COLUMNS = 20

PARAMETER_FUNCTIONS = {
    "est": lambda effect: {"loc": effect, "skew": 0.3, "df": 5},
    "gtl": lambda effect: {"loc": effect, "alpha": -0.1, "delta": 0.05},
    "tweedie": lambda effect: {"mean": np.exp(effect), "dispersion": 2, "power": 1.55},
}


def memory(field: str) -> int:
    """Bytes, from a line of this process's status."""
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(family: str, rows: int) -> list[str]:
    x, effect = predictors(rows, COLUMNS)
    data = x.assign(y=draws(rows, family, **PARAMETER_FUNCTIONS[family](effect)))
    size = 8 * rows * (COLUMNS + 1)

    def seconds(threads: int) -> float:
        def fit() -> Any:
            return sf.fit("y ~ .", data, family=family, threads=threads)

        least, result = least_time(fit, budget=0, clock=time.perf_counter)
        if result.status != "converged":
            raise RuntimeError(result.warnings)
        return least

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak to the present size
    before = memory("VmRSS")
    one, two = seconds(threads=1), seconds(threads=2)
    extra = memory("VmHWM") - before
    return [
        f"`{family}`",
        f"{rows:,}",
        duration(one),
        figure(one / rows * 1e9),
        f"{figure(one / two)}x",
        figure(extra / 1e6),
        f"{figure(extra / size)}x",
    ]


def many_fits() -> list[list[str]]:
    columns = draws(100 * 1000, "t", df=4).reshape(1000, 100)
    returns = draws(3000, "est", skew=0.05, df=4)
    tweedie = sf.distribution("tweedie", mean=1, dispersion=1, power=1.5)
    jobs: dict[str, Callable[..., object]] = {
        "`fit_each`: 1,000 `t` fits of 100 values": partial(
            sf.fit_each, {f"x{k}": column for k, column in enumerate(columns)}, family="t"
        ),
        "`compare`: 3,000 returns": partial(sf.compare, returns),
        "`pcs`: 10,000 samples of 100, Tweedie against geometric Tweedie": partial(
            sf.pcs, tweedie, "geotweedie(power=1.5)", 100
        ),
        "`backtest`: 1,000 daily GTL refits to 1,000 returns": partial(
            sf.backtest, garch_returns(2000), family="gtl"
        ),
    }
    rows = []
    for name, job in jobs.items():
        progress(name)
        one, two = (
            least_time(partial(job, threads=threads), budget=0.3, clock=time.perf_counter)[0]
            for threads in (1, 2)
        )
        rows.append([name, duration(one), f"{figure(one / two)}x"])
    return rows


def start_up(command: str) -> float:
    def run() -> object:
        return subprocess.run([command, "--version"], check=True, stdout=subprocess.DEVNULL)

    return least_time(run, budget=0.3, clock=time.perf_counter)[0]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.scaling", description=__doc__)
    parser.add_argument("families", nargs="*", choices=PARAMETER_FUNCTIONS, help="all by default")
    parser.add_argument("--millions", type=float, nargs="+", default=[1, 3, 10], help="of rows")
    parser.add_argument("--command", default="build/bench/bin/skewfit")
    options = parser.parse_args()
    rows = []
    for family in options.families or PARAMETER_FUNCTIONS:
        for millions in options.millions:
            progress(f"{family}, {millions:g} million rows")
            # In a new process, so that no fit reuses memory that an earlier one took.
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                rows.append(pool.apply(measure, (family, round(millions * 1e6))))
    header = [
        "Family",
        "Rows",
        "One thread",
        "ns a row",
        "Gain from two",
        "Extra MB",
        "Over the data",
    ]
    print(table(header, rows))
    warnings.simplefilter("ignore", sf.FitWarning)
    print(table(["Many fits", "One thread", "Gain from two"], many_fits()))
    print(f"`skewfit --version` takes {duration(start_up(options.command))}.")
    print(f"Machine: {machine()}.")


if __name__ == "__main__":
    main()
