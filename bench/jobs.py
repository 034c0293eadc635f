"""Times every model, criterion and use of a fit on few and many simulated rows.

Prints Markdown. Most of these have no peer, so each is there to be read beside its neighbours.
"""

import argparse
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import signal, special

import skewfit as sf

from .report import duration, machine, progress, table
from .simulated import draws, garch_returns, predictors
from .timing import least_time
from .tools import Floats

BUDGET = 0.1
TERMS = "x1 + x2 + x3 + x4 + x5"


@dataclass
class Rows:
    """Data of one size, and the fits that other jobs use. Each is created on first use."""

    count: int
    directory: Path
    command: str

    @cached_property
    def data(self) -> pd.DataFrame:
        x, effect = predictors(self.count, 5)
        instrument, urge, own = np.random.default_rng(4).normal(size=(3, self.count))
        error = sf.distribution("gtl", alpha=-0.1, delta=0.05).ppf(
            special.ndtr(0.6 * urge + 0.8 * own)
        )
        skewed = draws(self.count, "est", skew=0.3, df=5)
        return x.assign(
            y=effect + skewed,
            capped=np.minimum(effect + skewed, 2),
            cost=draws(self.count, "tweedie", mean=np.exp(effect), dispersion=2, power=1.5),
            drifting=effect + signal.lfilter([1], [1, -0.5], skewed),
            z=instrument,
            chosen=effect + instrument + urge > -0.3,
            dose=effect + instrument + urge,
            outcome=effect + error,
            firm=np.arange(self.count) // 5,
        )

    @cached_property
    def returns(self) -> Floats:
        return garch_returns(self.count)

    @cached_property
    def series(self) -> Floats:
        return np.asarray(
            signal.lfilter([1], [1, -0.7, 0.1], draws(self.count, "skewnormal", slant=3))
        )

    @cached_property
    def est(self) -> sf.Result:
        return self.fit("y", family="est")

    @cached_property
    def tweedie(self) -> sf.Result:
        return self.fit("cost", family="tweedie")

    @cached_property
    def csv(self) -> Path:
        path = self.directory / f"{self.count}.csv"
        self.data.filter(regex="^[xy]").to_csv(path, index=False, float_format="%.6g")
        return path

    def fit(self, response: str, **options: Any) -> sf.Result:
        return sf.fit(f"{response} ~ {TERMS}", self.data, **options)

    def choose(self, model: Callable[..., sf.Result]) -> sf.Result:
        return model(f"outcome ~ {TERMS}", f"chosen ~ z + {TERMS}", self.data, family="gtl")

    def run_command(self) -> object:
        words = [self.command, "fit", str(self.csv), "y ~ .", "--family", "est"]
        return subprocess.run(words, check=True, capture_output=True)


JOBS: dict[str, Callable[[Rows], object]] = {
    "Normal regression": lambda r: r.fit("y"),
    "Laplace regression": lambda r: r.fit("y", family="laplace"),
    "`est` regression": lambda r: r.fit("y", family="est"),
    "The same by the command, from CSV": Rows.run_command,
    "with a formula for the scale": lambda r: r.fit("y", family="est", formulas={"scale": "~ x1"}),
    "with censoring": lambda r: r.fit("capped", family="est", right_censored="capped >= 2"),
    "with clustered errors": lambda r: r.fit("y", family="est", se="cluster", cluster="firm"),
    "by Lq-likelihood": lambda r: r.fit("y", family="est", criterion="lq", q=0.9),
    "Huber regression": lambda r: r.fit("y", criterion="huber"),
    "`esgt` regression": lambda r: r.fit("y", family="esgt"),
    "GTL regression": lambda r: r.fit("outcome", family="gtl"),
    "Tweedie regression": lambda r: r.fit("cost", family="tweedie"),
    "Geometric Tweedie regression": lambda r: r.fit("cost", family="geotweedie"),
    "Probit": lambda r: sf.binary(f"chosen ~ {TERMS}", r.data, family="normal"),
    "Pregibit": lambda r: sf.binary(f"chosen ~ z + {TERMS}", r.data, family="gtl"),
    "GTL selection": lambda r: r.choose(sf.selection),
    "GTL switching": lambda r: r.choose(sf.switching),
    "GTL instruments": lambda r: sf.iv("outcome ~ dose + x1", "~ z + x1", r.data, family="gtl"),
    "`est` regression with AR errors": lambda r: sf.ar_regression(
        f"drifting ~ {TERMS}", r.data, family="est"
    ),
    "GARCH with t errors": lambda r: sf.garch(r.returns, family="t"),
    "GARCH with GTL errors": lambda r: sf.garch(r.returns, family="gtl"),
    "Partially linear, Model I": lambda r: sf.partially_linear_ar(r.series),
    "Partially linear, Model II": lambda r: sf.partially_linear_ar(r.series, innovations="ar1"),
    "`compare` of a sample": lambda r: sf.compare("y", r.data),
    "`est`: predicted means": lambda r: r.est.predict(r.data),
    "`est`: prediction intervals": lambda r: r.est.predict(r.data, interval="prediction"),
    "`est`: residuals": lambda r: r.est.residuals(),
    "`est`: profile intervals": lambda r: r.est.intervals("profile", names=["df"]),
    "`est`: 49 bootstrap refits": lambda r: r.est.with_errors("bootstrap", replicates=49),
    "`est`: HTML report": lambda r: r.est.report(r.directory / "report.html"),
    "Tweedie: prediction intervals": lambda r: r.tweedie.predict(r.data, interval="prediction"),
    "Tweedie: residuals": lambda r: r.tweedie.residuals(),
    "Tweedie: HTML report": lambda r: r.tweedie.report(r.directory / "report.html"),
}


def cell(job: Callable[[Rows], object], rows: Rows) -> str:
    seconds, result = least_time(lambda: job(rows), BUDGET, clock=time.perf_counter)
    status = getattr(result, "status", "converged")
    return duration(seconds) + ("" if status == "converged" else f" ({status})")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.jobs", description=__doc__)
    parser.add_argument("words", nargs="*", help="keeps the jobs that have one in their name")
    parser.add_argument("--rows", type=int, nargs="+", default=[50, 5_000, 1_000_000])
    parser.add_argument("--command", default="build/bench/bin/skewfit")
    options = parser.parse_args()
    warnings.simplefilter("ignore", sf.FitWarning)
    lines = []
    with tempfile.TemporaryDirectory() as directory:
        sizes = [Rows(count, Path(directory), options.command) for count in options.rows]
        for name, job in JOBS.items():
            if options.words and not any(word in name for word in options.words):
                continue
            progress(name)
            lines.append([name, *(cell(job, rows) for rows in sizes)])
    print(table(["Job", *(f"{count:,} rows" for count in options.rows)], lines))
    print(f"Machine: {machine()}.")


if __name__ == "__main__":
    main()
