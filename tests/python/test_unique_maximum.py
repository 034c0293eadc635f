"""Status and estimates of fits whose maximum is not unique, or is dominated by one outlier."""

import itertools

import numpy as np
import pytest

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")


def simulate_two_row_level(
    half_gap: float, level_count: int, is_baseline: bool
) -> dict[str, np.ndarray]:
    """Returns data in which one level has only the responses -half_gap and half_gap."""
    rng = np.random.default_rng(0)
    level = 1 + np.arange(410) % level_count
    y, x = rng.standard_t(3, level.size), rng.normal(size=level.size)
    y[:2], level[:2] = [-half_gap, half_gap], 0 if is_baseline else 99
    return {"y": y, "x": x, "g": level}


@pytest.mark.parametrize("level_count", [2, 41])
@pytest.mark.parametrize("is_baseline", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"family": "t"},
        {"family": "t", "se": "sandwich"},
        {"family": "t", "left_censored": "y < -60"},
        {"family": "gt", "fixed": {"power": 2.5}},
        {"family": "est", "fixed": {"skew": 0}},
    ],
)
def test_interval_covers_two_distant_smooth_maxima(options, is_baseline, level_count):
    data = simulate_two_row_level(50, level_count, is_baseline)
    fit = sf.fit("y ~ x + factor(g)", data, **options)
    estimates = fit.estimates()
    name = "(Intercept)" if is_baseline else "factor(g)99"
    assert fit.status == "boundary"
    assert any(name in warning for warning in fit.warnings)
    assert estimates.lower[name] < -45
    assert estimates.upper[name] > 45
    assert estimates.std_error["x"] < 0.1


@pytest.mark.parametrize("family", ["gt", "est"])
def test_two_distant_maxima_are_detected_with_free_shapes(family):
    fit = sf.fit("y ~ factor(g)", simulate_two_row_level(50, 2, False), family=family)
    assert fit.status == "boundary"
    assert fit.estimates().lower["factor(g)99"] < -45
    assert fit.estimates().upper["factor(g)99"] > 45


@pytest.mark.parametrize("level_count", [2, 41])
@pytest.mark.parametrize("half_gap", [0.5, 2, 3])
def test_two_row_level_with_adjacent_maxima_is_converged(half_gap, level_count):
    data = simulate_two_row_level(half_gap, level_count, False)
    fit = sf.fit("y ~ x + factor(g)", data, family="t")
    assert (fit.status, list(fit.warnings)) == ("converged", [])


@pytest.mark.parametrize(("family", "fixed"), [("laplace", {}), ("ep", {"power": 1.1})])
def test_unidentified_garch_with_a_sharp_peak_is_not_converged(family, fixed):
    # Every squared response is 1, so omega and arch enter the variance only through their sum.
    y = np.random.default_rng(0).choice([-1.0, 1.0], 300)
    fit = sf.garch("y ~ 0", {"y": y}, family=family, fixed=fixed)
    assert fit.status == "boundary"
    assert any("No finite, unique estimate" in warning for warning in fit.warnings)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("outlier", [1e6, 1e15])
def test_laplace_line_with_a_scale_formula_and_an_outlier_is_the_weighted_optimum(outlier, seed):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=(2, 60))
    y = 1 + 2 * x + rng.laplace(size=60)
    y[0] = outlier
    fit = sf.fit("y ~ x", {"y": y, "x": x, "z": z}, family="laplace", formulas={"scale": "~ z"})
    weights = np.exp(-fit.estimates().estimate["scale:z"] * z)

    # The optimum interpolates two rows. For a line below the outlier, that row's loss is a constant
    # minus its fitted value, and omitting the constant avoids cancellation.
    def compute_loss(line: np.ndarray) -> float:
        fitted = np.polyval(line, x)
        return weights[1:] @ np.abs(y - fitted)[1:] - weights[0] * fitted[0]

    pairs = map(list, itertools.combinations(range(1, 60), 2))
    expected = min((np.polyfit(x[pair], y[pair], 1) for pair in pairs), key=compute_loss)
    assert fit.status == "converged"
    assert [fit.coef["x"], fit.coef["(Intercept)"]] == pytest.approx(expected, abs=1e-6)


def test_two_distant_maxima_are_found_for_a_numeric_indicator_in_large_data():
    rng = np.random.default_rng(1)
    y, x, flag = rng.standard_t(3, 50_000), rng.normal(size=50_000), np.zeros(50_000)
    y[:2], flag[:2] = [-50, 50], 1
    data = {"y": y, "x": x, "flag": flag}
    assert sf.fit("y ~ x + flag", data, family="t").status == "boundary"
    assert sf.fit("y ~ x", data, family="t").status == "converged"
