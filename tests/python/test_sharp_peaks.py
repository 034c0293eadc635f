"""Fits whose density has a corner or a cusp: exact optima, flat sets and standard errors."""

import numpy as np
import pytest
from scipy import optimize, sparse

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")

POWER_ONE_MODELS = [
    ("laplace", {}),
    ("ep", {"power": 1}),
    ("esl", {"skew": 0}),
    ("esgt", {"skew": 0, "power": 1, "tail": np.inf}),
]


def compute_min_check_loss(design, y, quantile, weights):
    """Solves the dual linear programme with HiGHS."""
    bounds = np.c_[(quantile - 1) * weights, quantile * weights]
    zeros = np.zeros(design.shape[1])
    return -optimize.linprog(-y, A_eq=sparse.csr_matrix(design.T), b_eq=zeros, bounds=bounds).fun


def simulate_tied_data(seed, row_count, level_count):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=row_count).round()
    level = rng.permutation(row_count) % level_count
    y = (1 + 0.5 * x + 0.2 * (level % 4) + rng.standard_t(5, row_count)).round(1)
    design = np.c_[np.ones(row_count), x, np.eye(level_count)[level][:, 1:]]
    return {"y": y, "x": x, "g": level, "n": rng.integers(1, 4, row_count)}, design


@pytest.mark.parametrize(("row_count", "level_count"), [(40, 2), (400, 4), (600, 40), (6000, 9)])
@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("laplace", {}),
        ("laplace", {"counts": "n"}),
        ("esl", {"fixed": {"skew": 0.5}}),
        ("esl", {}),
        ("laplace", {"formulas": {"scale": "~ x"}}),
    ],
)
def test_regression_on_ties_reaches_the_linear_programme_optimum(
    family, options, row_count, level_count
):
    for seed in range(3 if row_count < 1000 else 1):
        data, design = simulate_tied_data(seed, row_count, level_count)
        fit = sf.fit("y ~ x + factor(g)", data, family=family, **options)
        quantile = (1 + fit.params.get("skew", 0)) / 2
        weights = data["n"] if "counts" in options else np.ones(row_count)
        if "formulas" in options:
            weights = np.exp(-fit.estimates().estimate["scale:x"] * data["x"])
        residuals = data["y"] - design @ list(fit.coef.values())
        loss = weights @ (residuals * (quantile - (residuals < 0)))
        expected = compute_min_check_loss(design, data["y"], quantile, weights)
        assert loss == pytest.approx(expected, rel=1e-9, abs=1e-7)


def fit_with_outlier(outlier, row_count, formula="y ~ x", function=sf.fit, row=7, **options):
    rng = np.random.default_rng(1)
    x = rng.normal(size=row_count)
    y = 1 + 0.5 * x + rng.laplace(size=row_count)
    y[row] = outlier
    return function(formula, {"y": y, "x": x}, **options)


@pytest.mark.parametrize("outlier", [1e15, -1e30])
@pytest.mark.parametrize("row_count", [201, 6001])
@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ x"])
@pytest.mark.parametrize(("family", "fixed"), POWER_ONE_MODELS)
def test_magnitude_of_an_outlier_does_not_move_a_quantile_regression(
    family, fixed, formula, row_count, outlier
):
    options = {"formula": formula, "family": family, "fixed": fixed, "se": "sandwich"}
    actual = fit_with_outlier(outlier, row_count, **options)
    expected = fit_with_outlier(np.copysign(30, outlier), row_count, **options)
    assert actual.status == "converged"
    assert dict(actual.coef) == pytest.approx(dict(expected.coef), abs=1e-8)
    name = "x" if "x" in formula else "loc"
    assert 0.5 < actual.std_errors[name] / expected.std_errors[name] < 2


@pytest.mark.parametrize("outlier", [1e15, -1e30])
@pytest.mark.parametrize(
    "options",
    [
        {"family": "t"},
        {"family": "est"},
        {"family": "gtl"},
        {"family": "ep", "fixed": {"power": 0.8}},
        {"family": "laplace", "right_censored": "y > 4 & y < 20"},
        {"criterion": "huber"},
        {"criterion": "lq"},
        {"family": "laplace", "function": sf.ar_regression, "row": -1},
        {"family": "laplace", "function": sf.ar_regression},
        {"family": "t", "function": sf.ar_regression, "row": -1},
    ],
)
def test_huge_outlier_leaves_a_resistant_slope_near_its_value(options, outlier):
    actual = fit_with_outlier(outlier, 400, **options)
    expected = fit_with_outlier(np.copysign(100, outlier), 400, **options)
    assert actual.status in ("converged", "boundary")
    assert actual.coef["x"] == pytest.approx(expected.coef["x"], abs=0.04)


def simulate_split_level(level_count, is_baseline):
    """One level has only the two values -50 and 50."""
    rng = np.random.default_rng(0)
    level = 1 + np.arange(15 * level_count) % level_count
    y, x = rng.laplace(size=level.size), rng.normal(size=level.size)
    y[:2], level[:2] = [-50, 50], 0 if is_baseline else 99
    return {"y": y, "x": x, "g": level}


@pytest.mark.parametrize("level_count", [3, 41])
@pytest.mark.parametrize("is_baseline", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"family": "laplace"},
        {"family": "laplace", "se": "sandwich"},
        {"family": "laplace", "left_censored": "y < -60"},
        {"family": "laplace", "criterion": "lq", "q": 0.9},
        {"family": "esl", "fixed": {"skew": 0}},
        {"family": "ep", "fixed": {"power": 0.8}},
        {"family": "ep", "fixed": {"power": 1.01}},
    ],
)
def test_interval_covers_a_flat_set(options, is_baseline, level_count):
    fit = sf.fit("y ~ x + factor(g)", simulate_split_level(level_count, is_baseline), **options)
    estimates = fit.estimates()
    name = "(Intercept)" if is_baseline else "factor(g)99"
    assert fit.status == "boundary"
    assert any(name in warning for warning in fit.warnings)
    assert estimates.lower[name] < -45
    assert estimates.upper[name] > 45
    assert estimates.std_error["x"] < 2 * fit.params["scale"] / fit.n**0.5 + 0.2


@pytest.mark.parametrize("family", ["esl", "esep"])
def test_interval_covers_a_maximum_that_needs_the_opposite_skew(family):
    y = np.random.default_rng(1).laplace(size=300)
    y[-2:] = [-50, 50]
    data = {"y": y, "g": np.repeat(["a", "c"], [298, 2])}
    fit = sf.fit("y ~ g", data, family=family)
    opposite = sf.fit("y ~ g", data, family=family, fixed={"gc": -fit.coef["gc"]})
    assert fit.loglik - opposite.loglik < 1
    assert fit.status == "boundary"
    assert fit.estimates().lower["gc"] < opposite.coef["gc"] < fit.estimates().upper["gc"]


def test_interval_covers_the_gap_in_a_balanced_two_valued_sample():
    fit = sf.fit(np.repeat([0.0, 1.0], 200), family="laplace")
    assert fit.status == "boundary"
    assert fit.estimates().lower.iloc[0] <= 0
    assert fit.estimates().upper.iloc[0] >= 1


@pytest.mark.parametrize("row_count", [20, 100, 2000])
def test_median_of_an_even_sample_is_an_ordinary_fit(row_count):
    for seed in range(10):
        y = np.random.default_rng(seed).laplace(size=row_count)
        fit = sf.fit(y, family="laplace")
        middle = np.sort(y)[row_count // 2 - 1 : row_count // 2 + 1]
        assert (fit.status, list(fit.warnings)) == ("converged", [])
        assert middle[0] <= fit.params["loc"] <= middle[1]
        assert fit.estimates().std_error.iloc[0] < 1.5 * fit.params["scale"] / row_count**0.5


@pytest.mark.parametrize("se", ["model", "sandwich", "cluster"])
@pytest.mark.parametrize(
    ("function", "family", "options"),
    [
        (sf.fit, "ep", {"left_censored": "y <= -1"}),
        (sf.fit, "esep", {"left_censored": "y <= -1"}),
        (sf.fit, "ep", {"truncate_below": -30}),
        (sf.fit, "ep", {"criterion": "lq", "q": 0.9}),
        (sf.ar_regression, "ep", {}),
        (sf.garch, "ep", {}),
    ],
)
def test_standard_error_at_a_cusp_is_near_its_asymptotic_value(function, family, options, se):
    if se == "model" and "criterion" in options:
        se = "sandwich"
    if se == "cluster":
        options = options | {"cluster": "g"}
    for seed in range(3):
        x = np.random.default_rng(seed).normal(size=300)
        y = 1 + 0.5 * x + sf.distribution("ep", power=0.9).rvs(300, seed=seed)
        data = {"y": np.maximum(y, -1) if "left_censored" in options else y, "x": x}
        data["g"] = np.arange(300) // 3
        fit = function("y ~ x", data, family=family, se=se, fixed={"power": 0.9}, **options)
        # The Fisher information at power 0.9 gives 0.055.
        assert 0.035 < fit.std_errors["x"] < 0.11
        if function is sf.fit:
            reversed_data = {name: column[::-1] for name, column in data.items()}
            reversed_fit = function(
                "y ~ x", reversed_data, family=family, se=se, fixed={"power": 0.9}, **options
            )
            assert reversed_fit.std_errors["x"] == pytest.approx(fit.std_errors["x"], rel=1e-3)
