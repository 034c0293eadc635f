"""Bias and coverage of 95% intervals for the models of choice and instruments, on simulated data.

    python validation/choice_coverage.py [replicates]

Fails if a coverage is more than four of its standard errors from 95%.
"""

import sys
import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import special

import skewfit as sf

Floats = NDArray[np.float64]
Case = Callable[[np.random.Generator], tuple[sf.Result, dict[str, float]]]


def gtl_quantile(u: Floats | float, alpha: float, delta: float) -> Floats:
    left, right = special.boxcox(u, alpha - delta), special.boxcox1p(-u, alpha + delta)
    return np.asarray(left - right)


def pregibit(rng: np.random.Generator) -> tuple[sf.Result, dict[str, float]]:
    n, alpha, delta = 12_000, -0.2, 0.15
    x, z = rng.normal(size=(2, n))
    low, median, high = (gtl_quantile(p, alpha, delta) for p in (0.25, 0.5, 0.75))
    spread = (high - low) / (2 * np.log(3))
    error = (gtl_quantile(rng.random(n), alpha, delta) - median) / spread
    data = {"s": 0.3 + 2 * x - z + error > 0, "x": x, "z": z}
    truth = {"(Intercept)": 0.3, "x": 2, "z": -1, "alpha": alpha, "delta": delta}
    return sf.binary("s ~ x + z", data, family="gtl"), truth


def selection(rng: np.random.Generator) -> tuple[sf.Result, dict[str, float]]:
    n, theta = 3000, 2.0
    x, z = rng.normal(size=(2, n))
    # Clayton's copula, as exponentials over a shared gamma variable.
    u, v = (1 + rng.exponential(size=(2, n)) / rng.gamma(1 / theta, size=n)) ** (-1 / theta)
    s = 0.3 + 0.5 * x + z + special.ndtri(u) > 0
    y = np.where(s, 1 + x + 0.5 * gtl_quantile(v, -0.15, 0.1), np.nan)
    data = {"s": s, "y": y, "x": x, "z": z}
    truth = {"(Intercept)": 1, "x": 1, "scale": 0.5, "alpha": -0.15, "delta": 0.1, "theta": theta}
    fit = sf.selection("y ~ x", "s ~ x + z", data, family="gtl", copula="clayton")
    return fit, truth | {"selection:z": 1}


def switching(rng: np.random.Generator) -> tuple[sf.Result, dict[str, float]]:
    n = 2000
    x, z, nu, first, second = rng.normal(size=(5, n))
    s = 0.5 * x + z + nu > 0
    chosen = 2 + x + gtl_quantile(special.ndtr(0.6 * nu + 0.8 * first), -0.1, 0.1)
    other = 0.5 * x - 0.28 * nu + 0.96 * second
    data = {"s": s, "y": np.where(s, chosen, other), "x": x, "z": z}
    fit = sf.switching("y ~ x", "s ~ x + z", data, family="gtl", unselected_family="normal")
    truth = {"x": 1, "alpha": -0.1, "theta": 0.6, "unselected:x": 0.5, "unselected_theta": -0.28}
    return fit, truth | {"ate": 2 + (1 - 1 / 0.8) + 0.5 * x.mean()}


def instruments(rng: np.random.Generator) -> tuple[sf.Result, dict[str, float]]:
    n = 1000
    x, z, r = rng.normal(size=(3, n))
    d = 0.6 * z + 0.3 * x + r
    y = 1 + d - x + 1.5 * r + 0.4 * gtl_quantile(rng.random(n), -0.2, 0.1)
    fit = sf.iv("y ~ d + x", "~ z + x", {"y": y, "d": d, "x": x, "z": z}, family="gtl")
    truth = {"d": 1, "x": -1, "residual_d": 1.5, "scale": 0.4, "alpha": -0.2, "delta": 0.1}
    return fit, truth | {"first_stage(d):z": 0.6}


def misses(case: Case, replicates: int) -> int:
    """Prints a line for each parameter. A fit with no interval counts as not covering."""
    rng = np.random.default_rng(1)
    outcomes: dict[str, list[tuple[float, bool]]] = {}
    for _ in range(replicates):
        fit, truth = case(rng)
        estimates = fit.estimates()
        for name, value in truth.items():
            row = fit.tables["treatment_effect"].iloc[0] if name == "ate" else estimates.loc[name]
            outcome = (row["estimate"] - value, row["lower"] <= value <= row["upper"])
            outcomes.setdefault(name, []).append(outcome)
    count = 0
    for name, pairs in outcomes.items():
        errors, covered = np.array(pairs).T
        count += bool(abs(covered.mean() - 0.95) > 4 * np.sqrt(0.95 * 0.05 / replicates))
        print(
            f"{case.__name__:12}{name:18} bias {errors.mean():7.4f}  sd {errors.std():.4f}"
            f"  coverage {covered.mean():.3f}"
        )
    return count


if __name__ == "__main__":
    warnings.simplefilter("ignore", sf.FitWarning)
    times = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    sys.exit(sum(misses(case, times) for case in (pregibit, selection, switching, instruments)) > 0)
