"""Frequency weights, probability weights and precision weights."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import skewfit as sf

ROW_COUNT = 400


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(7)
    x, z, v, noise = rng.normal(size=(4, ROW_COUNT))
    y = 1 + x + 0.5 * v + noise
    exposure = rng.lognormal(0, 0.8, ROW_COUNT)
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "y": y,
            "treatment": z + v,
            "choice": (0.5 * x + z + v > 0).astype(int),
            "weight": rng.lognormal(5, 0.6, ROW_COUNT),
            "count": rng.integers(1, 5, ROW_COUNT),
            "unit": rng.integers(40, size=ROW_COUNT),
            "exposure": exposure,
            "average": 1 + x + rng.normal(size=ROW_COUNT) / np.sqrt(exposure),
            "severity": np.exp(x / 2) * rng.gamma(2 * exposure) / exposure,
        }
    )


MODELS = {
    "normal": (sf.fit, ["y ~ x"], {}),
    "t": (sf.fit, ["y ~ x"], {"family": "t", "fixed": {"df": 5}}),
    "laplace": (sf.fit, ["y ~ x"], {"family": "laplace"}),
    "censored": (sf.fit, ["pmin(y, 2) ~ x"], {"right_censored": "y > 2"}),
    "exposure": (sf.fit, ["severity ~ x"], {"family": "gamma", "exposure": "exposure"}),
    "huber": (sf.fit, ["y ~ x"], {"criterion": "huber"}),
    "lq": (sf.fit, ["y ~ x"], {"criterion": "lq", "q": 0.8}),
    "binary": (sf.binary, ["choice ~ x + z"], {}),
    "selection": (sf.selection, ["y ~ x", "choice ~ x + z"], {}),
    "switching": (sf.switching, ["y ~ x", "choice ~ x + z"], {}),
    "iv": (sf.iv, ["y ~ x + treatment", "~ x + z"], {}),
}


def fit_model(name, data, **options):
    function, formulas, model_options = MODELS[name]
    return function(*formulas, data, **model_options, **options)


def get_numbers(fit, columns=("estimate", "std_error", "p_value", "lower", "upper")):
    return fit.estimates()[list(columns)].to_numpy()


@pytest.mark.parametrize("name", MODELS)
def test_results_do_not_depend_on_the_scale_of_sampling_weights(survey, name):
    expected = fit_model(name, survey, sampling_weights="weight")
    actual = fit_model(name, survey, sampling_weights="weight * 1e-200")
    assert actual.n == ROW_COUNT
    assert_allclose(get_numbers(actual), get_numbers(expected), rtol=1e-5, atol=1e-9)
    assert_allclose([actual.loglik, actual.aic], [expected.loglik, expected.aic])


@pytest.mark.parametrize("name", [name for name in MODELS if name not in ("laplace", "huber")])
def test_a_weighted_row_equals_a_cluster_of_its_copies(survey, name):
    copies = survey.assign(row=np.arange(ROW_COUNT)).loc[survey.index.repeat(survey["count"])]
    columns = ["estimate", "std_error"]
    expected = get_numbers(fit_model(name, copies, cluster="row", correction="none"), columns)
    actual = fit_model(name, survey, sampling_weights="count", correction="none")
    # A clustered covariance may have the factor G / (G - 1).
    assert_allclose(get_numbers(actual, columns), expected, rtol=1 / ROW_COUNT)


@pytest.mark.parametrize("name", MODELS)
def test_bootstrap_errors_agree_with_design_based_errors(survey, name):
    expected = fit_model(name, survey, sampling_weights="weight")
    actual = fit_model(name, survey, sampling_weights="weight", se="bootstrap", replicates=150)
    assert actual.std_errors["x"] == pytest.approx(expected.std_errors["x"], rel=0.3)


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_keeps_its_sampling_weights(survey, name, tmp_path):
    fit = fit_model(name, survey, sampling_weights="weight")
    fit.save(tmp_path / "model.json")
    loaded = sf.load(tmp_path / "model.json").with_data(survey)
    assert loaded.summary() == fit.summary()
    assert_allclose(get_numbers(loaded.with_errors("sandwich")), get_numbers(fit))


@pytest.mark.parametrize("name", ["normal", "binary", "selection", "iv"])
def test_rows_with_a_zero_or_missing_sampling_weight_are_dropped(survey, name):
    weights = survey.weight.mask(survey.index < 10, 0).mask(survey.index < 4)
    actual = fit_model(name, survey.assign(weight=weights), sampling_weights="weight")
    expected = fit_model(name, survey.iloc[10:], sampling_weights="weight")
    assert actual.n == ROW_COUNT - 10
    assert_allclose(get_numbers(actual), get_numbers(expected), rtol=1e-6)


@pytest.mark.parametrize(("correction", "covariance"), [("none", "HC0"), ("auto", "HC2")])
def test_design_based_errors_match_weighted_least_squares(survey, correction, covariance):
    expected = smf.wls("y ~ x", survey, weights=survey.weight).fit(cov_type=covariance)
    actual = sf.fit("y ~ x", survey, sampling_weights="weight", correction=correction)
    assert actual.coef["x"] == pytest.approx(expected.params["x"])
    assert actual.std_errors["x"] == pytest.approx(expected.bse["x"], rel=5e-3)


def test_marginal_effects_and_balance_are_weighted(survey):
    fit = sf.binary("choice ~ x", survey, sampling_weights="weight")
    probability = fit.predict(survey)
    expected = fit.coef["x"] * np.average(probability * (1 - probability), weights=survey.weight)
    assert fit.tables["marginal_effects"].estimate.iloc[0] == pytest.approx(expected)
    total = fit.balance().iloc[-1]
    assert total.actual / total.n == pytest.approx(np.average(survey.choice, weights=survey.weight))


def test_influence_approximates_the_effect_of_dropping_a_weighted_row(survey):
    fit = sf.fit("y ~ x", survey, sampling_weights="weight")
    row = survey.weight.idxmax()
    expected = (
        fit.coef["x"] - sf.fit("y ~ x", survey.drop(row), sampling_weights="weight").coef["x"]
    )
    assert sf.influence(fit)["x"][row] == pytest.approx(expected, rel=0.1)


def test_information_criteria_use_the_effective_sample_size(survey):
    weights = survey.weight / survey.weight.mean()
    design_effect = np.mean(weights**2)
    fit = sf.fit("y", survey, sampling_weights="weight")
    loglik = weights @ stats.norm.logpdf(survey.y, fit.params["loc"], fit.params["scale"])
    assert fit.loglik == pytest.approx(loglik)
    assert fit.aic == pytest.approx(4 - 2 * loglik / design_effect)
    assert fit.bic == pytest.approx(
        2 * np.log(ROW_COUNT / design_effect) - 2 * loglik / design_effect
    )
    comparison = sf.compare("y", survey, families=["normal", "logistic"], sampling_weights="weight")
    assert fit.bic == pytest.approx(comparison.table().set_index("candidate").bic["normal"])


def test_likelihood_ratio_test_is_design_based(survey):
    restricted, full = (
        sf.fit(formula, survey, sampling_weights="weight") for formula in ("y ~ x", "y ~ x + z")
    )
    expected = full.estimates().loc["z", "p_value"]
    assert sf.lr_test(restricted, full).p_value == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(
    "action",
    [
        lambda fit: fit.with_errors("model"),
        lambda fit: fit.with_errors("parametric"),
        lambda fit: fit.normality_tests(),
        lambda fit: sf.goodness_of_fit(fit),
        lambda fit: sf.simulate(fit, replicates=5),
    ],
)
def test_methods_that_assume_a_simple_random_sample_are_errors(survey, action):
    with pytest.raises(sf.InputError, match=r"sampling.weights"):
        action(sf.fit("y ~ x", survey, sampling_weights="weight"))


@pytest.mark.parametrize(
    ("function", "formula", "options", "message"),
    [
        (sf.fit, "y", {"counts": "weight"}, "row 1.*whole numbers; use sampling_weights"),
        (sf.binary, "choice ~ x", {"counts": "weight"}, "whole numbers; use sampling_weights"),
        (sf.fit, "y", {"weights": "weight"}, "counts.*sampling_weights.*exposure"),
        (sf.fit, "y", {"sampling_weights": "-weight"}, "row 1, but must be at least 0"),
        (sf.fit, "y", {"sampling_weights": "0 * weight"}, "every row has"),
        (sf.fit, "y", {"sampling_weights": "weight", "counts": "count"}, "cannot both"),
        (sf.garch, "y", {"sampling_weights": "weight"}, "time series"),
        (sf.fit, "y", {"exposure": "exposure", "family": "t"}, "'normal'.*but not for t"),
        (sf.fit, "y", {"exposure": "exposure", "criterion": "huber"}, "one scale"),
    ],
)
def test_invalid_weights_are_errors(survey, function, formula, options, message):
    with pytest.raises(sf.InputError, match=message):
        function(formula, survey, **options)


def test_counts_tolerate_rounding_error(survey):
    assert sf.fit("y", survey, counts="count * 0.1 * 30").n == 3 * survey["count"].sum()


def test_command_line_takes_sampling_weights(survey, cli, tmp_path):
    survey.to_csv(tmp_path / "survey.csv", index=False)
    output = cli("fit", "survey.csv", "y ~ x", "--sampling-weights", "weight", "--json").stdout
    expected = sf.fit("y ~ x", survey, sampling_weights="weight").std_errors["x"]
    assert json.loads(output)["estimates"][1]["std_error"] == pytest.approx(expected)


def test_normal_exposure_is_weighted_least_squares(survey):
    expected = smf.wls("average ~ x", survey, weights=survey.exposure).fit()
    fit = sf.fit("average ~ x", survey, exposure="exposure")
    assert fit.loglik == pytest.approx(expected.llf)
    assert_allclose(get_numbers(fit, ["lower", "upper"])[:2], expected.conf_int(), rtol=1e-6)
    bounds = expected.get_prediction(survey, weights=survey.exposure).conf_int(obs=True)
    assert_allclose(
        fit.predict(survey, interval="prediction")[["lower", "upper"]], bounds, atol=0.02
    )


def test_gamma_exposure_is_a_weighted_glm(survey):
    family = sm.families.Gamma(sm.families.links.Log())
    expected = smf.glm("severity ~ x", survey, family=family, var_weights=survey.exposure).fit()
    fit = sf.fit("severity ~ x", survey, family="gamma", exposure="exposure")
    assert_allclose(fit.predict(survey), expected.fittedvalues, rtol=1e-5)
    shape = fit.params["shape"] * survey.exposure
    distribution = stats.gamma(shape, scale=fit.predict(survey) / shape)
    assert fit.loglik == pytest.approx(distribution.logpdf(survey.severity).sum())
    assert_allclose(fit.distribution(survey).ppf(0.9), distribution.ppf(0.9))


@pytest.mark.parametrize("unit", [1e-12, 1e12])
@pytest.mark.parametrize(("family", "response"), [("normal", "average"), ("gamma", "severity")])
def test_a_fit_does_not_depend_on_the_unit_of_exposure(survey, family, response, unit):
    expected = sf.fit(f"{response} ~ x", survey, family=family, exposure="exposure")
    actual = sf.fit(f"{response} ~ x", survey, family=family, exposure=f"exposure * {unit}")
    assert actual.status == "converged"
    assert actual.loglik == pytest.approx(expected.loglik)
    assert actual.std_errors["x"] == pytest.approx(expected.std_errors["x"])
    assert_allclose(actual.predict(survey), expected.predict(survey), atol=1e-6)


@pytest.mark.parametrize("unit", [1e-8, 1e8])
def test_a_fixed_shape_is_for_an_exposure_of_one(survey, unit):
    expected, actual = (
        sf.fit(
            "severity ~ x",
            survey,
            family="gamma",
            exposure=f"exposure * {factor}",
            fixed={"shape": 2 / factor},
        )
        for factor in (1, unit)
    )
    assert actual.loglik == pytest.approx(expected.loglik)


@pytest.mark.parametrize(
    "options",
    [
        {"right_censored": "average > 2"},
        {"truncate_below": "-10"},
        {"criterion": "lq", "q": 0.8},
        {"se": "parametric", "replicates": 20},
    ],
)
def test_normal_exposure_equals_an_offset_in_the_scale(survey, options):
    offset = {"scale": "~ offset(-0.5 * log(exposure))"}
    expected = sf.fit("average ~ x", survey, formulas=offset, correction="none", **options)
    actual = sf.fit("average ~ x", survey, exposure="exposure", correction="none", **options)
    assert_allclose(get_numbers(actual)[:2], get_numbers(expected)[:2], rtol=1e-4, atol=1e-9)


def test_censored_gamma_likelihood_uses_each_exposure(survey):
    data = survey.assign(recorded=np.minimum(survey.severity, 4))
    options = {"family": "gamma", "exposure": "exposure", "right_censored": "severity > 4"}
    fit = sf.fit("recorded", data, **options)
    distribution = stats.gamma(
        fit.params["shape"] * data.exposure, scale=fit.params["scale"] / data.exposure
    )
    terms = np.where(data.severity > 4, distribution.logsf(4), distribution.logpdf(data.recorded))
    assert fit.loglik == pytest.approx(terms.sum())
