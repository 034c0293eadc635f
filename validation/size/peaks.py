"""Regressions and series whose errors have a peak power near or below 1."""

from functools import partial
from typing import Any

import numpy as np

import skewfit as sf

from .harness import Design, Rejections, is_excluded

INTERCEPT = 1.0
SLOPE = 0.5
CLUSTER_COUNT = 40
SMOOTHING_BIAS = {"sandwich": "a kernel estimate of the bread flattens a sharp peak"}


def draw_errors(rng: np.random.Generator, row_count: int, family: str, **shapes: float) -> Any:
    return sf.distribution(family, **shapes).rvs(row_count, seed=int(rng.integers(2**31)))


def run_slope_tests(fit: sf.Result, true_value: float = SLOPE, name: str = "x") -> Rejections:
    """Tests one coefficient with the default errors and with sandwich errors."""
    if fit.status not in ("converged", "boundary"):
        return {"default": np.nan, "sandwich": np.nan}
    return {
        "default": is_excluded(fit, name, true_value),
        "sandwich": is_excluded(fit.with_errors(se="sandwich"), name, true_value),
    }


def run_regression(
    rng: np.random.Generator,
    row_count: int,
    family: str,
    shapes: dict[str, float],
    limit: str | None = None,
) -> Rejections:
    """With a limit, about a fifth of the rows are censored or truncated at 0."""
    x = rng.normal(size=row_count)
    y = INTERCEPT + SLOPE * x + draw_errors(rng, row_count, family, **shapes)
    options: dict[str, Any] = {}
    if limit == "censored":
        y, options = np.maximum(y, 0), {"left_censored": "y <= 0"}
    elif limit == "truncated":
        x, y, options = x[y > 0], y[y > 0], {"truncate_below": 0}
    return run_slope_tests(sf.fit("y ~ x", {"y": y, "x": x}, family=family, threads=1, **options))


def run_clustered(rng: np.random.Generator) -> Rejections:
    """The rows of a cluster share a part of x, and the sign of the error with probability 3/4."""
    cluster = np.repeat(np.arange(CLUSTER_COUNT), 8)
    x = rng.normal(size=CLUSTER_COUNT)[cluster] + rng.normal(size=cluster.size)
    signs = rng.choice([-1, 1], CLUSTER_COUNT)[cluster] * rng.choice([-1, 1, 1, 1], cluster.size)
    y = INTERCEPT + SLOPE * x + signs * np.abs(draw_errors(rng, cluster.size, "ep", power=0.9))
    data = {"y": np.maximum(y, -0.5), "x": x, "cluster": cluster}
    fit = sf.fit(
        "y ~ x", data, family="ep", left_censored="y <= -0.5", cluster="cluster", threads=1
    )
    return {"default": is_excluded(fit, "x", SLOPE)}


def run_autoregression(rng: np.random.Generator) -> Rejections:
    x = rng.normal(size=300)
    errors = draw_errors(rng, x.size, "ep", power=0.9)
    for t in range(1, x.size):
        errors[t] += 0.5 * errors[t - 1]
    data = {"y": INTERCEPT + SLOPE * x + errors, "x": x}
    return run_slope_tests(sf.ar_regression("y ~ x", data, family="ep", ar=1, threads=1))


def run_garch(rng: np.random.Generator) -> Rejections:
    x = rng.normal(size=500)
    shocks = draw_errors(rng, x.size, "ep", power=0.9) / sf.distribution("ep", power=0.9).std()
    variance = 1.0
    for t in range(x.size):
        shocks[t] *= np.sqrt(variance)
        variance = 0.1 + 0.15 * shocks[t] ** 2 + 0.75 * variance
    data = {"y": INTERCEPT + SLOPE * x + shocks, "x": x}
    return run_slope_tests(sf.garch("y ~ x", data, family="ep", threads=1))


def make_regression_design(
    row_count: int, family: str, sample_count: int, limit: str | None = None, **shapes: float
) -> Design:
    words = [limit, family, *(f"{name} {value}" for name, value in shapes.items())]
    return Design(
        f"{' '.join(filter(None, words))}, {row_count} rows",
        partial(run_regression, row_count=row_count, family=family, shapes=shapes, limit=limit),
        sample_count,
        SMOOTHING_BIAS,
    )


DESIGNS = [
    make_regression_design(20, "laplace", 1000),
    make_regression_design(300, "laplace", 1000),
    make_regression_design(300, "ep", 500, power=0.8),
    make_regression_design(300, "esl", 500, skew=0.3),
    make_regression_design(100, "laplace", 1000, "censored"),
    make_regression_design(300, "ep", 600, "censored", power=0.9),
    make_regression_design(300, "ep", 500, "censored", power=1.2),
    make_regression_design(300, "ep", 200, "truncated", power=0.9),
    Design("censored ep power 0.9, 40 clusters", run_clustered, 600),
    Design("ep power 0.9, AR(1) errors", run_autoregression, 500, SMOOTHING_BIAS),
    Design("ep power 0.9, GARCH errors", run_garch, 600, SMOOTHING_BIAS),
]
