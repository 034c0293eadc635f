"""Checks the models of a series on simulated data: python validation/series.py [STUDY ...]

curves    The partially linear autoregression, against the accuracy that it has to reach.
coverage  How often the 95% intervals of a GJR model hold the truth.
forecasts How often the 95% forecast intervals of a short trend with AR(1) errors hold a new value.
"""

import sys
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import skewfit as sf

Floats = NDArray[np.float64]

BURN_IN = 200
HELD_OUT = 500


class Design(NamedTuple):
    beta: float
    rho: float
    curve: Callable[[Floats], Floats]
    slant: float


DESIGNS = {
    "A": Design(0.4, 0.0, lambda x: 2 * np.exp(-(x**2)), 4),
    "B": Design(0.3, 0.5, lambda x: np.sin(2 * x), -4),
}

# Each target and its Monte Carlo error. A result may be worse by four such errors.
MEASURES = ("beta", "rho", "curve", "forecast", "log score")
TARGETS = {
    ("A", 200, "independent"): [(0.038, 1), None, (0.141, 2), (0.651, 1), (-0.955, 3)],
    ("A", 200, "ar1"): [(0.052, 2), (0.086, 3), (0.149, 2), (0.653, 1), (-0.959, 3)],
    ("A", 1000, "independent"): [(0.018, 1), None, (0.081, 1), (0.641, 2), (-0.918, 3)],
    ("B", 200, "ar1"): [(0.065, 3), (0.090, 3), (0.186, 2), (0.664, 1), (-0.991, 6)],
    ("B", 1000, "ar1"): [(0.028, 1), (0.034, 2), (0.090, 1), (0.641, 2), (-0.921, 3)],
}


def curved_series(design: Design, size: int, count: int) -> Floats:
    distribution = sf.distribution("skewnormal", slant=design.slant)
    noise = distribution.rvs((BURN_IN + size, count), seed=size) - distribution.mean()
    y, errors = np.zeros_like(noise), np.zeros(count)
    for t in range(2, len(y)):
        errors = design.rho * errors + noise[t]
        y[t] = design.beta * y[t - 1] + design.curve(y[t - 2]) + errors
    return np.ascontiguousarray(y[BURN_IN:].T)


def fitted_curve(fit: sf.Result, x: Floats) -> Floats:
    """Beyond its nodes, the curve goes on with the slope of the linear guess."""
    nodes, curve, guess = (np.asarray(fit.tables["curve"][name]) for name in ("x", "f", "guess"))
    slope = (guess[-1] - guess[0]) / (nodes[-1] - nodes[0])
    return np.asarray(np.interp(x, nodes, curve) + slope * (x - x.clip(nodes[0], nodes[-1])))


def assess(design: Design, y: Floats, innovations: str) -> list[float]:
    seen = y[:-HELD_OUT]
    fit = sf.partially_linear_ar(seen, innovations=innovations, threads=1)
    beta, rho = fit.params["beta"], fit.params.get("rho", 0.0)
    errors = y[2:] - beta * y[1:-1] - fitted_curve(fit, y[:-2])
    misses = (errors[1:] - rho * errors[:-1])[-HELD_OUT:]
    shapes = {name: fit.params[name] for name in ("scale", "slant")}
    distribution = sf.distribution("skewnormal", loc=fit.statistics["loc"], **shapes)
    return [
        beta - design.beta,
        rho - design.rho,
        np.sqrt(np.mean((fitted_curve(fit, seen[:-2]) - design.curve(seen[:-2])) ** 2)),
        np.sqrt(np.mean(misses**2)),
        np.mean(distribution.logpdf(misses)),
        abs(beta - design.beta) < 1.96 * fit.std_errors["beta"],
        abs(rho - design.rho) < 1.96 * fit.std_errors.get("rho", np.inf),
    ]


def curves() -> bool:
    passed = True
    for (name, size, innovations), targets in TARGETS.items():
        design, count = DESIGNS[name], 400 if size == 200 else 200
        series = curved_series(design, size + HELD_OUT, count)
        rows = np.array([assess(design, y, innovations) for y in series])
        found = [*np.sqrt(np.mean(rows[:, :2] ** 2, axis=0)), *rows[:, 2:5].mean(axis=0)]
        print(f"{name}, {size} values, {innovations}: intervals cover", rows[:, 5:].mean(axis=0))
        for measure, value, target in zip(MEASURES, found, targets, strict=True):
            if target is not None:
                holds = abs(value) <= abs(target[0]) + 4e-3 * target[1]
                passed &= bool(holds)
                print(
                    f"  {measure:10}{value:7.3f}  target {target[0]:.3f}", "" if holds else "MISSED"
                )
    return passed


TRUTH = {"mean": 0.05, "omega": 0.03, "arch": 0.04, "gjr": 0.08, "garch": 0.89, "df": 7.0}


def returns(size: int, count: int) -> Floats:
    distribution = sf.distribution("t", df=TRUTH["df"])
    y = distribution.rvs((BURN_IN + size, count), seed=1) / np.sqrt(distribution.var())
    h = np.ones(count)
    for e in y:
        e *= np.sqrt(h)
        h = TRUTH["omega"] + (TRUTH["arch"] + TRUTH["gjr"] * (e < 0)) * e**2 + TRUTH["garch"] * h
    return np.ascontiguousarray(TRUTH["mean"] + y[BURN_IN:].T)


def coverage(count: int = 1000) -> bool:
    passed = True
    for se in ("model", "sandwich"):
        covered = np.zeros(len(TRUTH))
        for y in returns(3000, count):
            table = sf.garch(y, family="t", gjr=True, se=se).estimates()
            truth = np.array(list(TRUTH.values()))
            covered += np.asarray((table["lower"] < truth) & (truth < table["upper"]))
        print(se, dict(zip(TRUTH, (covered / count).tolist(), strict=True)))
        passed &= bool(np.all(np.abs(covered / count - 0.95) < 0.03))
    return passed


def measure_forecast_coverage(count: int = 1000, size: int = 40, phi: float = 0.6) -> bool:
    rng = np.random.default_rng(1)
    steps = np.arange(1, 9)
    sds = np.sqrt((1 - phi ** (2 * steps)) / (1 - phi**2))
    covered = np.zeros(len(steps))
    for _ in range(count):
        errors = rng.normal(size=size + 50)
        for t in range(1, len(errors)):
            errors[t] += phi * errors[t - 1]
        fit = sf.ar_regression("y ~ t", {"y": errors[-size:], "t": np.arange(size)})
        limits = fit.predict({"t": size - 1 + steps}, interval="prediction")
        truth = sf.distribution("normal", loc=phi**steps * errors[-1], scale=sds)
        covered += truth.cdf(limits["upper"].to_numpy()) - truth.cdf(limits["lower"].to_numpy())
    print("coverage by step", np.round(covered / count, 3))
    return bool(np.all(np.abs(covered / count - 0.95) < 0.04))


if __name__ == "__main__":
    warnings.simplefilter("ignore", sf.FitWarning)
    studies: dict[str, Callable[[], bool]] = {
        "curves": curves,
        "coverage": coverage,
        "forecasts": measure_forecast_coverage,
    }
    outcomes = [studies[name]() for name in sys.argv[1:] or studies]
    sys.exit(not all(outcomes))
