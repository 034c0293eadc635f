"""Tests after copula="best", where the true copula is Gaussian."""

from functools import partial

import numpy as np

import skewfit as sf

from .harness import Design, Rejections, is_excluded, is_rejected

ROW_COUNT = 500


def run_sample(correlation: float, rng: np.random.Generator) -> Rejections:
    x, z, choice_error, noise = rng.normal(size=(4, ROW_COUNT))
    y = x + correlation * choice_error + np.sqrt(1 - correlation**2) * noise
    data = {"x": x, "z": z, "y": y, "s": 0.5 * x + z + choice_error > 0}
    fit = sf.selection("y ~ x", "s ~ x + z", data, copula="best", threads=1)
    rejections = {"intercept": is_excluded(fit, "(Intercept)"), "slope": is_excluded(fit, "x", 1)}
    if correlation == 0:
        # There is no test if the selected copula is independence itself.
        test = fit.tests.get("independence")
        rejections["independence"] = is_rejected(test.p_value) if test else 0
    return rejections


DESIGNS = [
    Design(
        f"best_copula_correlation_{correlation}",
        partial(run_sample, correlation),
        sample_count=400,
        conservative={"independence": "Bonferroni's bound over 19 correlated tests"},
    )
    for correlation in (0, 0.5)
]
