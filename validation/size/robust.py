"""Robust criteria at their defaults: Lq with q chosen from the data, and Huber's proposal 2."""

from functools import partial

import numpy as np

import skewfit as sf

from .harness import Design, Rejections, is_excluded

SLOPE = 0.5
OUTLIER_SHIFT = 8.0


def run_regression(
    rng: np.random.Generator,
    row_count: int,
    family: str,
    shapes: dict[str, float],
    criterion: str,
    outlier_fraction: float,
    level_count: int,
) -> Rejections:
    """The outliers and the factor are independent of x, so they leave its slope unchanged."""
    x = rng.normal(size=row_count)
    errors = sf.distribution(family, **shapes).rvs(row_count, seed=int(rng.integers(2**31)))
    is_outlier = rng.random(row_count) < outlier_fraction
    if family == "gamma":
        y = np.exp(SLOPE * x) * errors * np.where(is_outlier, OUTLIER_SHIFT, 1)
    else:
        y = SLOPE * x + errors + OUTLIER_SHIFT * is_outlier
    data = {"y": y, "x": x, "g": np.arange(row_count) % level_count}
    formula = "y ~ x + factor(g)" if level_count > 1 else "y ~ x"
    fit = sf.fit(formula, data, family=family, criterion=criterion, threads=1)
    return {"slope": is_excluded(fit, "x", SLOPE)}


def make_design(
    row_count: int,
    family: str,
    criterion: str = "lq",
    outlier_fraction: float = 0,
    level_count: int = 1,
    **shapes: float,
) -> Design:
    name = f"{criterion} {family}, {row_count} rows"
    name += f", {outlier_fraction:.0%} outliers" if outlier_fraction else ""
    name += f", {level_count} levels" if level_count > 1 else ""
    run_sample = partial(
        run_regression,
        row_count=row_count,
        family=family,
        shapes=shapes,
        criterion=criterion,
        outlier_fraction=outlier_fraction,
        level_count=level_count,
    )
    return Design(name, run_sample, 1000 if level_count == 1 else 400)


DESIGNS = [
    make_design(30, "normal"),
    make_design(100, "normal"),
    make_design(100, "normal", outlier_fraction=0.1),
    make_design(500, "normal"),
    make_design(100, "gamma", outlier_fraction=0.05, shape=3),
    make_design(100, "t", df=5),
    make_design(100, "laplace"),
    make_design(100, "est", skew=-0.3, df=5),
    make_design(300, "est", level_count=15, skew=-0.3, df=5),
    make_design(50, "normal", criterion="huber", outlier_fraction=0.1),
]
