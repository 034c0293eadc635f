"""Lq fits with many coefficients or few rows, where a low q fits a few rows exactly."""

import numpy as np
import pytest
from scipy import integrate, optimize

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")

FORMULA = "y ~ x + factor(g)"


def simulate_many_levels(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=400)
    y = 1 + 0.5 * x + sf.distribution("est", skew=-0.3, df=5).rvs(400, seed=seed)
    return {"y": y, "x": x, "g": np.minimum(rng.geometric(0.04, 400), 60)}


@pytest.mark.parametrize("family", ["est", "t", "esn"])
@pytest.mark.parametrize("q", [None, 0.5])
def test_usable_fit_has_no_collapsed_standard_error(family, q):
    for seed in range(4):
        data = simulate_many_levels(seed)
        fit = sf.fit(FORMULA, data, family=family, criterion="lq", q=q)
        if q is not None and np.isnan(fit.std_errors["x"]):
            assert fit.status != "converged"
            assert fit.warnings
            continue
        least_squares_error = sf.fit(FORMULA, data).std_errors["x"]
        assert not fit.std_errors["x"] < 0.4 * least_squares_error
        assert fit.coef["x"] == pytest.approx(0.5, abs=4 * least_squares_error)


@pytest.mark.parametrize(("alpha", "delta"), [(-0.3, 0.2), (0.35, 0.05)])
def test_gtl_fit_minimises_the_density_power_divergence(alpha, delta):
    h = 0.25
    y = sf.distribution("gtl", alpha=alpha, delta=delta).rvs(400, seed=3)

    def compute_divergence(values):
        distribution = sf.distribution("gtl", **dict(zip(fit.params, values, strict=True)))
        integral = integrate.quad(lambda u: distribution.pdf(distribution.ppf(u)) ** h, 0, 1)[0]
        return integral / (1 + h) - np.mean(distribution.pdf(y) ** h) / h

    fit = sf.fit(y, family="gtl", criterion="lq", q=1 - h)
    gradient = optimize.approx_fprime(list(fit.params.values()), compute_divergence, 1e-6)
    assert gradient == pytest.approx(np.zeros(4), abs=1e-3)


@pytest.mark.parametrize("family", ["esn", "est"])
def test_chosen_q_resists_outliers_beside_a_half_distribution(family):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=100)
        y = 0.5 * x + np.abs(rng.normal(size=100))
        y[np.argsort(x)[-5:]] -= 50
        fit = sf.fit("y ~ x", {"y": y, "x": x}, family=family, criterion="lq")
        assert fit.status in ("converged", "boundary")
        assert fit.coef["x"] == pytest.approx(0.5, abs=0.2)
