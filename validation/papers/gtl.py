"""Vijverberg and Hasebe: regression with Generalized Tukey Lambda errors."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

import skewfit as sf

from .tables import Cell, Run, Table, published

HOUSES = "house-prices.csv"
# The slides give no formula. This one returns every digit that they print.
HOUSE_FORMULA = (
    "log(price) ~ log(lotsize) + bed3 + bed4plus + bath2 + bath3plus + stories + garage1"
    " + garage2plus + driveway + recreation + fullbase + gasheat + aircon + prefer"
)
TERMS = {"b2": "x2", "b3": "x3", "b1": "(Intercept)"}
HEADER = [f"{estimator} {term}" for estimator in ("OLS", "GTL") for term in TERMS]

# Shapes, and how often the slides' LM test on least-squares residuals rejects them. None is normal.
POWERS = [(None, "0.074"), ((0.10, 0), "0.849"), ((0.20, 0), "0.995"), ((0.1436, 0.02), "0.770")]
POWER_ROWS = 5000

# The slides give neither their predictors nor their number of samples. This share is allowed for
# both, beside four of our own standard errors.
UNKNOWN_DESIGN = 0.1

Measure = Callable[[pd.DataFrame, str], tuple[float, float]]


class Design(NamedTuple):
    n: int
    scale: float
    alpha: float
    delta: float


def predictors(n: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {"x2": stats.zscore(rng.normal(size=n)), "x3": stats.zscore(rng.chisquare(5, n))}
    )


def house_prices(houses: pd.DataFrame) -> Table:
    fit = sf.fit(HOUSE_FORMULA, houses, family="gtl", correction="none")
    tests = fit.normality_tests(p_values="asymptotic")
    residuals = sf.fit(HOUSE_FORMULA, houses).residuals()["raw"]
    found = {
        "skewness": (stats.skew(residuals), "-0.19"),
        "kurtosis": (stats.kurtosis(residuals, fisher=False), "3.51"),
        "alpha": (fit.params["alpha"], "0.010"),
        "alpha error": (fit.std_errors["alpha"], "0.050"),
        "delta": (fit.params["delta"], "0.034"),
        "delta error": (fit.std_errors["delta"], "0.025"),
        "Wald": (tests["wald"].statistic, "8.5"),
        "LR": (tests["lr"].statistic, "11.4"),
        "LM": (tests["lm"].statistic, "8.17"),
        "Vuong": (tests["vuong"].statistic, "-1.69"),
    }
    table = Table("House prices", ["Data", *found])
    table.add("Windsor, 1987", (Cell(value, printed, 0) for value, printed in found.values()))
    return table


@cache
def simulate(design: Design, replicates: int) -> dict[str, pd.DataFrame]:
    """Each estimator's usable fits to the same samples of y = 1 + x2 + x3 + error."""
    shape = {"scale": design.scale, "alpha": design.alpha, "delta": design.delta}
    data = predictors(design.n)
    data["y"] = sf.distribution("gtl", loc=1 + data.x2 + data.x3, **shape).rvs(seed=1)
    model = sf.fit("y ~ x2 + x3", data, family="gtl", correction="none")
    ones = dict.fromkeys(TERMS.values(), 1.0)
    common: dict[str, Any] = {"truth": ones | shape, "replicates": replicates, "seed": 1}
    studies = {
        "OLS": sf.simulate(model, family="normal", targets=ones, correction="none", **common),
        "GTL": sf.simulate(model, **common),
    }
    return {name: pd.DataFrame(s.samples()).query("usable == 1") for name, s in studies.items()}


def rmse(samples: pd.DataFrame, term: str) -> tuple[float, float]:
    """The value and, for a normal estimate, its relative standard error."""
    errors = samples[f"estimate:{term}"] - 1
    return math.sqrt(np.mean(errors**2)), math.sqrt(0.5 / len(samples))


def variance_ratio(samples: pd.DataFrame, term: str) -> tuple[float, float]:
    """Likewise, for the mean estimated variance over the variance of the estimates."""
    estimated = np.mean(samples[f"std_error:{term}"] ** 2)
    return estimated / samples[f"estimate:{term}"].var(), math.sqrt(2 / len(samples))


def monte_carlo(name: str, title: str, measure: Measure, n: int, replicates: int) -> Table:
    table = Table(f"{title}, in {replicates} samples of {n}", ["alpha, delta", *HEADER])
    for row in published(name):
        design = Design(int(row["n"]), *(float(row[key]) for key in Design._fields[1:]))
        if design.n != n:
            continue
        has_kurtosis = design.alpha - abs(design.delta) > -1 / 4
        cells = []
        for estimator, samples in simulate(design, replicates).items():
            for symbol, term in TERMS.items():
                value, error = measure(samples, term)
                printed = row[f"{estimator} {symbol}"]
                tolerance = (UNKNOWN_DESIGN + 4 * error) * float(printed)
                # Without a fourth moment, a few samples decide the spread of least squares.
                is_steady = estimator == "GTL" or has_kurtosis
                cells.append(Cell(value, printed, tolerance if is_steady else None))
        table.add(f"{row['alpha']}, {row['delta']}", cells)
    return table


def power(replicates: int) -> Table:
    title = f"Rejections of normality at 5% by chi-square, in {replicates} samples of {POWER_ROWS}"
    table = Table(title, ["Errors", "LM", "LM, outer product", "Wald", "LR", "Vuong"])
    data = predictors(POWER_ROWS)
    for shape, printed in POWERS:
        distribution = (
            sf.distribution("gtl", alpha=shape[0], delta=shape[1])
            if shape
            else sf.distribution("normal")
        )
        p_values = []
        for seed in range(replicates):
            data["y"] = distribution.rvs(POWER_ROWS, seed=seed)
            tests = sf.fit("y ~ x2 + x3", data, family="gtl").normality_tests(p_values="asymptotic")
            opg = sf.fit("y ~ x2 + x3", data).normality_tests(
                p_values="asymptotic", information="opg"
            )
            found = (tests["lm"], opg["lm"], tests["wald"], tests["lr"], tests["vuong"])
            p_values.append([test.p_value for test in found])
        lm, outer, *others = np.mean(np.array(p_values) < 0.05, axis=0)
        cells = [Cell(lm, printed), Cell(outer, printed), *map(Cell, others)]
        table.add(f"gtl{shape}" if shape else "normal", cells)
    return table


def tables(run: Run) -> Iterator[Table]:
    if run.data is not None:
        yield house_prices(run.read(HOUSES))
    yield monte_carlo("gtl-rmse", "Root mean squared errors", rmse, 250, run.replicates)
    ratios = ("gtl-variance-ratios", "Estimated over true variance", variance_ratio)
    yield monte_carlo(*ratios, 250, run.replicates)
    if not run.is_quick:
        yield monte_carlo(*ratios, 5000, run.replicates // 5)
    yield power(run.replicates // 2)
