"""Times each family's distribution functions beside SciPy's and R's, where they have it.

Prints Markdown: our nanoseconds a value and, in brackets, how many times as long the faster of the
two takes. The exit status is 1 if either disagrees with us on any value.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import skewfit as sf

from .report import figure, machine, progress, table
from .tools import Python, R, Tool

BUDGET = 0.02

# The R name stem of each function, and its R arguments after the parameters.
FUNCTIONS = {
    "pdf": ("d", ""),
    "logpdf": ("d", ", log=TRUE"),
    "cdf": ("p", ""),
    "sf": ("p", ", lower.tail=FALSE"),
    "ppf": ("q", ""),
    "rvs": ("r", ""),
}


@dataclass(frozen=True)
class InR:
    package: str
    stem: str
    arguments: str  # in terms of our parameters
    functions: tuple[str, ...] = tuple(FUNCTIONS)


@dataclass(frozen=True)
class DistributionCase:
    family: str
    parameters: dict[str, float]
    in_scipy: Callable[..., tuple[Any, ...]] | None  # maps parameters to SciPy's
    in_r: InR | None = None
    shared: tuple[str, ...] = ()  # parameters that may not differ by row


PLACED = {"loc": 1.0, "scale": 2.0}
CASES = {
    "normal": DistributionCase(
        "normal", PLACED, lambda m, s: (stats.norm, m, s), InR("stats", "norm", "loc, scale")
    ),
    "logistic": DistributionCase(
        "logistic", PLACED, lambda m, s: (stats.logistic, m, s), InR("stats", "logis", "loc, scale")
    ),
    "laplace": DistributionCase("laplace", PLACED, lambda m, s: (stats.laplace, m, s)),
    "t": DistributionCase("t", {"df": 4.5}, lambda df: (stats.t, df), InR("stats", "t", "df")),
    "ep": DistributionCase("ep", {"power": 1.5}, lambda p: (stats.gennorm, p, 0, p ** (1 / p))),
    "esl": DistributionCase(
        "esl",
        {"skew": 0.3},
        lambda e: (stats.laplace_asymmetric, np.sqrt((1 + e) / (1 - e)), 0, np.sqrt(2 - 2 * e**2)),
    ),
    "skewnormal": DistributionCase(
        "skewnormal",
        {"slant": 3},
        lambda slant: (stats.skewnorm, slant),
        InR("sn", "sn", "alpha=slant", functions=("pdf", "logpdf", "rvs")),
    ),
    "gtl": DistributionCase(
        "gtl", {"alpha": -0.1, "delta": 0}, lambda alpha, _: (stats.tukeylambda, alpha)
    ),
    "johnsonsu": DistributionCase(
        "johnsonsu", {"a": 0.5, "b": 1.5}, lambda a, b: (stats.johnsonsu, a, b)
    ),
    "lognormal": DistributionCase(
        "lognormal",
        {"sdlog": 0.8},
        lambda sdlog: (stats.lognorm, sdlog),
        InR("stats", "lnorm", "0, sdlog"),
    ),
    "gamma": DistributionCase(
        "gamma", {"shape": 2.5}, lambda shape: (stats.gamma, shape), InR("stats", "gamma", "shape")
    ),
    "weibull": DistributionCase(
        "weibull",
        {"shape": 1.7},
        lambda shape: (stats.weibull_min, shape),
        InR("stats", "weibull", "shape"),
    ),
    "burr3": DistributionCase("burr3", {"a": 3, "b": 0.7}, lambda a, b: (stats.burr, a, b)),
    "tweedie_1.5": DistributionCase(
        "tweedie",
        {"mean": 2, "dispersion": 1, "power": 1.5},
        None,
        InR("tweedie", "tweedie", "mu=mean, phi=dispersion, power=power", ("pdf", "cdf", "rvs")),
        shared=("power",),
    ),
    "tweedie_3": DistributionCase(
        "tweedie",
        {"mean": 2, "dispersion": 0.5, "power": 3},
        lambda mean, dispersion, _: (stats.invgauss, mean * dispersion, 0, 1 / dispersion),
        shared=("power",),
    ),
}


def peers(case: DistributionCase, parameters: dict[str, Any], function: str, x: Any) -> list[Tool]:
    found: list[Tool] = []
    if case.in_scipy:
        scipy_distribution, *arguments = case.in_scipy(*parameters.values())
        random = np.random.default_rng(1)

        def call(_: Any) -> Any:
            if function == "rvs":
                return scipy_distribution.rvs(*arguments, size=len(x), random_state=random)
            return getattr(scipy_distribution, function)(x, *arguments)

        found.append(Python("scipy.stats", call))
    if case.in_r and function in case.in_r.functions:
        prefix, options = FUNCTIONS[function]
        name = prefix + case.in_r.stem
        by_row = {key: value for key, value in parameters.items() if np.ndim(value)}
        shared = "".join(f"{key} <- {v}; " for key, v in parameters.items() if key not in by_row)
        first = "length(x)" if function == "rvs" else "x"
        code = f"{{{shared}{name}({first}, {case.in_r.arguments}{options})}}"
        found.append(R(case.in_r.package, name, pd.DataFrame({"x": x, **by_row}), code))
    return found


def compare(case: DistributionCase, function: str, size: int, by_row: bool) -> tuple[str, bool]:
    """A cell of the table, and whether all agree. Every side starts from bare parameters."""
    random = np.random.default_rng(1)
    parameters: dict[str, Any] = {
        name: value * random.uniform(0.9, 1.1, size)
        if by_row and name not in case.shared
        else value
        for name, value in case.parameters.items()
    }
    x: Any = random.uniform(size=size)
    if function != "ppf":
        x = sf.distribution(case.family, **parameters).ppf(x)

    def call(package: Any) -> Any:
        distribution = package.distribution(case.family, **parameters)
        return getattr(distribution, function)(size if function == "rvs" else x)

    skewfit_result = Python("skewfit", call).run(BUDGET)
    cell = figure(skewfit_result.seconds / size * 1e9)
    runs = [peer.run(BUDGET) for peer in peers(case, parameters, function, x)]
    if runs:
        ratio = min(run.seconds for run in runs) / skewfit_result.seconds
        cell += f" ({figure(ratio)}x)" if ratio >= 1 else f" (**{figure(ratio)}x**)"
    agree = function == "rvs" or all(
        np.allclose(skewfit_result.answer, run.answer, rtol=1e-7, atol=1e-10) for run in runs
    )
    return cell if agree else f"{cell} **differs**", agree


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.functions", description=__doc__)
    parser.add_argument("names", nargs="*", choices=CASES, help="distributions; all by default")
    parser.add_argument("--size", type=int, default=20_000, help="values in each call")
    options = parser.parse_args()
    rows, all_agree = [], True
    for name in options.names or CASES:
        progress(name)
        for by_row in (False, True):
            cells = [compare(CASES[name], function, options.size, by_row) for function in FUNCTIONS]
            rows.append([name, "by row" if by_row else "shared", *(cell for cell, _ in cells)])
            all_agree &= all(agree for _, agree in cells)
    print(table(["Distribution", "Parameters", *FUNCTIONS], rows))
    print(f"Machine: {machine()}. SciPy {sys.modules['scipy'].__version__}.")
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
