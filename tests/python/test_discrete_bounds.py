"""Bounds of censoring and truncation include the bound, on a lattice and at an atom."""

import numpy as np
import pytest
from scipy import stats

import skewfit as sf

COUNTS = np.random.default_rng(3).poisson(2.5, 300).astype(float)
BIN_START = COUNTS // 2 * 2
# For each case, the recorded counts n and the options, in which h is the spacing of the lattice.
CASES = {
    "right": (np.minimum(COUNTS, 4), {"right_censored": "n >= 4"}),
    "right_at_zero": (np.where(COUNTS == 1, 0, COUNTS), {"right_censored": "original == 1"}),
    "left": (np.maximum(COUNTS, 1), {"left_censored": "n <= 1"}),
    "interval": (BIN_START, {"interval_end": "(n + 1) * h"}),
    "below": (COUNTS, {"truncate_below": "2 * h", "subset": "n >= 2"}),
    "below_between": (COUNTS, {"truncate_below": "1.5 * h", "subset": "n >= 2"}),
    "below_zero": (COUNTS, {"truncate_below": "0", "subset": "n >= 1"}),
    "above": (COUNTS, {"truncate_above": "5 * h", "subset": "n <= 5"}),
    "interval_below": (
        BIN_START,
        {"interval_end": "(n + 1) * h", "truncate_below": "2 * h", "subset": "n >= 2"},
    ),
}


def compute_loglik(case, distribution):
    n = CASES[case][0]
    pmf, cdf, sf_ = distribution.pmf, distribution.cdf, distribution.sf
    probability = {
        "right": lambda: np.where(n >= 4, sf_(3), pmf(n)),
        "right_at_zero": lambda: np.where(COUNTS == 1, 1, pmf(n)),
        "left": lambda: np.where(n <= 1, cdf(1), pmf(n)),
        "interval": lambda: pmf(n) + pmf(n + 1),
        "below": lambda: (pmf(n) / sf_(1))[n >= 2],
        "below_between": lambda: (pmf(n) / sf_(1))[n >= 2],
        "below_zero": lambda: (pmf(n) / sf_(0))[n >= 1],
        "above": lambda: (pmf(n) / cdf(5))[n <= 5],
        "interval_below": lambda: ((pmf(n) + pmf(n + 1)) / sf_(1))[n >= 2],
    }[case]()
    return np.log(probability).sum()


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("family", ["tweedie", "geotweedie"])
@pytest.mark.parametrize(("dispersion", "exposure"), [(1, 1), (0.1, 3)])
def test_lattice_likelihood_includes_the_bounds(case, family, dispersion, exposure):
    counts, options = CASES[case]
    spacing = dispersion / exposure
    data = {"y": counts * spacing, "n": counts, "original": COUNTS, "h": np.full(300, spacing)}
    fixed = {"power": 1, "dispersion": dispersion}
    fit = sf.fit("y", data, family=family, fixed=fixed, exposure=f"{exposure}", **options)
    mean = fit.params["mean"] / spacing
    distribution = stats.poisson(mean) if family == "tweedie" else stats.nbinom(1, 1 / (1 + mean))
    assert fit.loglik == pytest.approx(compute_loglik(case, distribution))
    assert np.isfinite(fit.residuals()["quantile"]).all()


def test_bounds_at_the_zero_mass_of_a_compound_poisson_distribution():
    y = sf.distribution("tweedie", mean=2, dispersion=2, power=1.5).rvs(300, seed=1)
    options = {"family": "tweedie", "fixed": {"power": 1.5}}
    is_small = y <= 1
    fit = sf.fit("y", {"y": np.where(is_small, 0, y)}, interval_end="pmax(y, 1)", **options)
    distribution = fit.distribution()
    terms = np.where(is_small, distribution.logcdf(1), distribution.logpdf(y))
    assert fit.loglik == pytest.approx(terms.sum())

    fit = sf.fit("y", {"y": y[y > 0]}, truncate_below="0", **options)
    distribution = fit.distribution()
    terms = distribution.logpdf(y[y > 0]) - np.log1p(-distribution.zero_mass())
    assert fit.loglik == pytest.approx(terms.sum())
