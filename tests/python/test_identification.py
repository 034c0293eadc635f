"""Fits without a finite, unique maximum: their status, and the estimates that still stand."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")

CENSORED_FAMILIES = [
    *("normal", "logistic", "laplace", "t", "ep", "esn", "skewnormal", "johnsonsu"),
    *("gamma", "weibull", "lognormal", "burr3", "tweedie"),
]
COVARIANCES = {"default": {}, "sandwich": {"se": "sandwich"}, "cluster": {"cluster": "firm"}}
# Three codings of the rows with g == 0: a number, a level, and the baseline of a factor.
FLAG_TERMS = ["flag", "factor(flag)", "factor(1 - flag)"]


def simulate_durations(row_count=240, level_count=6, seed=1):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=row_count)
    g = np.arange(row_count) % level_count
    y = np.exp(2 + 0.1 * x) * rng.gamma(12, 1 / 12, row_count) + 0.5 * rng.standard_t(5, row_count)
    firm = rng.integers(30, size=row_count)
    return pd.DataFrame({"y": y, "x": x, "g": g, "flag": 1.0 * (g == 0), "firm": firm})


def simulate_claims(row_count=480, level_count=6):
    """Returns Tweedie data whose response is 0 wherever g is 0."""
    data = simulate_durations(row_count, level_count)
    rng = np.random.default_rng(2)
    data["y"] = rng.gamma(2.0 * rng.poisson(2 * np.exp(0.4 * data.x)) * (data.g != 0), 0.5)
    return data


def assert_same_slope(actual, expected, error_tolerance=1e-3):
    assert actual.status == "boundary"
    assert actual.coef["x"] == pytest.approx(expected.coef["x"], rel=1e-3)
    assert actual.std_errors["x"] == pytest.approx(expected.std_errors["x"], rel=error_tolerance)


@pytest.mark.parametrize("side", ["left_censored", "right_censored"])
@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ x"])
@pytest.mark.parametrize("family", CENSORED_FAMILIES)
def test_fully_censored_sample_is_degenerate(family, formula, side):
    fit = sf.fit(formula, simulate_durations(60), family=family, **{side: "y > 0"})

    assert fit.status == "degenerate"


@pytest.mark.parametrize("fraction_below", [0.2, 0.5, 0.505, 0.7])
@pytest.mark.parametrize("family", CENSORED_FAMILIES)
def test_single_censoring_threshold_does_not_identify_location_and_scale(family, fraction_below):
    data = {"limit": np.full(200, 7.0), "is_below": np.arange(200) < round(200 * fraction_below)}

    fit = sf.fit(
        "limit ~ 1", data, family=family, left_censored="is_below", right_censored="!is_below"
    )

    assert fit.status != "converged"
    assert fit.estimates().std_error.isna().any()


@pytest.mark.parametrize("family", ["normal", "laplace", "t", "gamma", "weibull"])
def test_two_adjacent_bands_do_not_identify_a_scale(family):
    is_low = simulate_durations().y < 7
    data = {"low": np.where(is_low, 0, 7), "high": np.where(is_low, 7, 20)}

    assert sf.fit("low ~ 1", data, family=family, interval_end="high").status != "converged"


@pytest.mark.parametrize("family", ["normal", "laplace", "gamma", "weibull", "lognormal"])
def test_one_exact_value_above_all_censoring_times_is_degenerate(family):
    data = simulate_durations(60).assign(is_censored=lambda data: data.y < data.y.max())

    assert sf.fit("y ~ 1", data, family=family, right_censored="is_censored").status == "degenerate"


def test_varying_censoring_thresholds_identify_a_sample_without_exact_values():
    data = simulate_durations(2000).assign(limit=lambda data: 5.0 + data.g)

    fit = sf.fit("limit ~ 1", data, left_censored="y < limit", right_censored="y >= limit")

    assert fit.status == "converged"
    assert fit.estimates().estimate["loc"] == pytest.approx(data.y.mean(), abs=0.3)


@pytest.mark.parametrize("term", FLAG_TERMS)
@pytest.mark.parametrize("side", ["left_censored", "right_censored"])
@pytest.mark.parametrize("family", ["normal", "logistic", "gamma", "weibull", "lognormal"])
def test_censored_level_leaves_other_estimates_unchanged(family, side, term):
    data = simulate_durations()
    options = {"family": family, "se": "model", "correction": "none", side: "g == 0 | firm == 0"}
    expected = sf.fit("y ~ x", data[data.g != 0], **options)

    actual = sf.fit(f"y ~ x + {term}", data, **options)

    assert_same_slope(actual, expected)
    assert np.isnan(actual.estimates().std_error.filter(like="flag").item())


@pytest.mark.parametrize("level_count", [6, 40])
@pytest.mark.parametrize("family", [name for name in CENSORED_FAMILIES if name != "esn"])
def test_censored_level_is_named_in_every_family(family, level_count):
    data = simulate_durations(400, level_count)

    fit = sf.fit("y ~ x + factor(g)", data, family=family, right_censored="g == 3")

    assert fit.status == "boundary"
    assert any("No finite, unique estimate of 'factor(g)3':" in warning for warning in fit.warnings)
    assert np.isnan(fit.std_errors["factor(g)3"])
    assert 0 < fit.std_errors["factor(g)2"] < 2


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("term", FLAG_TERMS)
def test_level_without_claims_leaves_other_errors_unchanged(term, covariance):
    data = simulate_claims()
    options = {"family": "tweedie", "correction": "none", **COVARIANCES[covariance]}
    expected = sf.fit("y ~ x", data[data.g != 0], **options)

    assert_same_slope(sf.fit(f"y ~ x + {term}", data, **options), expected, 5e-3)


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("term", [*FLAG_TERMS, "flag * z"])
@pytest.mark.parametrize("family", ["logistic", "normal"])
def test_separation_leaves_other_errors_unchanged(family, term, covariance):
    data = simulate_durations(400)
    rng = np.random.default_rng(3)
    data["z"] = rng.normal(size=400)
    data["y"] = (rng.random(400) < special.expit(data.x)) | (data.g == 0)
    options = {"family": family, "correction": "none", **COVARIANCES[covariance]}
    expected = sf.binary("y ~ x + z" if "z" in term else "y ~ x", data[data.g != 0], **options)

    assert_same_slope(sf.binary(f"y ~ x + {term}", data, **options), expected, 5e-3)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_diverging_combination_of_columns_is_named(covariance):
    data = simulate_claims()
    data["u"] = np.random.default_rng(4).normal(size=len(data))
    data["v"] = data.u + data.flag
    options = {"family": "tweedie", "correction": "none", **COVARIANCES[covariance]}
    expected = sf.fit("y ~ x + u", data[data.g != 0], **options)

    actual = sf.fit("y ~ x + u + v", data, **options)

    assert_same_slope(actual, expected, 5e-3)
    assert any(
        "No finite, unique estimate of 'u' and 'v':" in warning for warning in actual.warnings
    )


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_baseline_of_wide_factor_without_claims_leaves_slope_unchanged(covariance):
    data = simulate_claims(800, 40)
    options = {"family": "tweedie", "correction": "none", **COVARIANCES[covariance]}
    expected = sf.fit("y ~ x + factor(g)", data[data.g != 0], **options)

    assert_same_slope(sf.fit("y ~ x + factor(g)", data, **options), expected, 5e-3)


SPREAD_PARAMETERS = {
    **dict.fromkeys(["normal", "logistic", "laplace", "t", "ep", "gt", "esl", "esgt"], "scale"),
    **dict.fromkeys(["skewnormal", "johnsonsu", "gtl"], "scale"),
    **{"lognormal": "sdlog", "gamma": "shape", "weibull": "shape", "tweedie": "dispersion"},
}


@pytest.mark.parametrize("group", ["one row", "baseline", "tied", "line"])
@pytest.mark.parametrize("family", SPREAD_PARAMETERS)
def test_exactly_fitted_group_with_own_spread_is_degenerate(family, group):
    data = simulate_durations(80)
    group_size = {"tied": 4, "line": 2}.get(group, 1)
    data["flag"] = 1.0 * (np.arange(80) < group_size)
    if group == "tied":
        data.loc[data.flag == 1, "y"] = 6.25
    term = "factor(1 - flag)" if group == "baseline" else "flag"
    formula = f"y ~ x * {term}" if group == "line" else f"y ~ {term}"

    fit = sf.fit(formula, data, family=family, formulas={SPREAD_PARAMETERS[family]: f"~ {term}"})

    assert fit.status == "degenerate"
    assert any("flag" in warning for warning in fit.warnings)


def test_one_row_level_in_the_scale_alone_is_degenerate():
    data = simulate_durations(80).assign(flag=lambda data: 1.0 * (data.y == data.y.max()))

    assert sf.fit("y ~ x", data, formulas={"scale": "~ flag"}).status == "degenerate"


@pytest.mark.parametrize("family", ["normal", "logistic"])
def test_group_with_small_but_positive_spread_converges(family):
    data = simulate_durations()
    data.loc[data.flag == 1, "y"] *= 1e-4

    fit = sf.fit("y ~ flag", data, family=family, formulas={"scale": "~ flag"})

    assert fit.status == "converged"
    assert fit.estimates().estimate["scale:flag"] == pytest.approx(np.log(1e-4), abs=0.4)


def simulate_empty_cell():
    """Returns data without the cell (a = 1, b = 2), one observed row and one row in that cell."""
    rng = np.random.default_rng(5)
    data = pd.DataFrame({"a": rng.integers(2, size=400), "b": rng.integers(3, size=400)})
    data[["z", "u", "v"]] = rng.normal(size=(400, 3))
    data = data[(data.a != 1) | (data.b != 2)].reset_index(drop=True)
    data["d"] = data.z + data.u
    data["y"] = data.a + data.d + data.u + data.v
    data["s"] = data.d > 0
    observed = data.drop(columns="y").head(1)
    return data, observed, observed.assign(a=1, b=2)


CELLS = "factor(a) * factor(b)"
CELL_MODELS = {
    "regression": lambda data: sf.fit(f"y ~ {CELLS}", data),
    "scale formula": lambda data: sf.fit("y ~ 1", data, formulas={"scale": f"~ {CELLS}"}),
    "lq": lambda data: sf.fit(f"y ~ {CELLS}", data, criterion="lq", q=0.9),
    "binary": lambda data: sf.binary(f"s ~ {CELLS}", data),
    "selection": lambda data: sf.selection(f"y ~ {CELLS}", "s ~ z", data),
    "iv": lambda data: sf.iv(f"y ~ d + {CELLS}", f"~ z + {CELLS}", data),
    "ar": lambda data: sf.ar_regression(f"y ~ {CELLS}", data),
    "garch": lambda data: sf.garch(f"y ~ {CELLS}", data),
}


@pytest.mark.parametrize("model", CELL_MODELS)
def test_empty_interaction_cell_is_not_predicted(model, tmp_path):
    data, observed_row, unobserved_row = simulate_empty_cell()
    fit = CELL_MODELS[model](data)
    fit.save(tmp_path / "model.json")

    for result in (fit, sf.load(tmp_path / "model.json")):
        assert len(result.predict(observed_row)) == 1
        with pytest.raises(sf.InputError, match=r"factor\(a\)1:factor\(b\)2"):
            result.predict(unobserved_row)


def test_empty_interaction_cell_has_no_distribution():
    data, _, unobserved_row = simulate_empty_cell()

    with pytest.raises(sf.InputError, match="cannot be predicted"):
        sf.fit(f"y ~ {CELLS}", data).distribution(unobserved_row)


def test_marginal_effect_across_an_empty_cell_is_undefined():
    data, _, _ = simulate_empty_cell()

    effects = sf.binary(f"s ~ z + {CELLS}", data).tables["marginal_effects"].set_index("name")

    assert list(effects.index[effects.estimate.isna()]) == ["factor(a)1", "factor(b)2"]


def test_empty_interaction_cell_is_predicted_if_its_coefficient_is_fixed():
    data, _, unobserved_row = simulate_empty_cell()

    fit = sf.fit(f"y ~ {CELLS} + z + I(2 * z)", data, fixed={"factor(a)1:factor(b)2": 0})

    assert np.isfinite(fit.predict(unobserved_row)[0])
