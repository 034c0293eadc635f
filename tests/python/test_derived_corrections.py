"""Corrections of predictions, of marginal effects and of inference after a bootstrap."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import skewfit as sf


@pytest.fixture
def rare_level_data():
    rng = np.random.default_rng(4)
    data = pd.DataFrame(rng.normal(size=(300, 3)), columns=["a", "b", "c"])
    data["group"] = np.where(data.index < 3, "rare", "common")
    data["y"] = np.exp(0.2 * data.a + 0.3 * rng.normal(size=300))
    data["choice"] = rng.random(300) < special.expit(data.a)
    data.loc[:2, "choice"] = [True, False, True]
    data.loc[:2, ["a", "b", "c"]] = 0.0
    return data


@pytest.mark.parametrize("unit", [1, 1e100])
def test_prediction_for_rare_level_uses_the_df_of_that_level(rare_level_data, unit):
    data = rare_level_data.assign(a=rare_level_data.a * unit)
    fit = sf.fit("y ~ a + b + c + group", data, se="sandwich")

    predictions = fit.predict(data.iloc[[0, 10]], interval="confidence")

    critical_values = (predictions.upper - predictions["mean"]) / predictions.std_error
    # The mean of three rows over its standard error is exactly t on 2 degrees of freedom.
    assert 2 * stats.t.sf(critical_values.iloc[0], 2) == pytest.approx(0.05, abs=0.01)
    assert critical_values.iloc[1] < 2


def test_probability_for_rare_level_uses_the_df_of_that_level(rare_level_data):
    fit = sf.binary("choice ~ a + b + c + group", rare_level_data, se="sandwich")

    row = fit.predict(rare_level_data.iloc[:1], interval="confidence").iloc[0]

    log_odds_error = row.std_error / (row["mean"] * (1 - row["mean"]))
    critical_value = (special.logit(row.upper) - special.logit(row["mean"])) / log_odds_error
    assert critical_value == pytest.approx(stats.t.ppf(0.975, 2), rel=0.05)


def test_marginal_effect_interval_follows_from_its_error_and_df(rare_level_data):
    fit = sf.binary("choice ~ a + b + c + group", rare_level_data, se="sandwich")

    effects = fit.tables["marginal_effects"].set_index("name")

    assert effects.df["grouprare"] == pytest.approx(2, rel=0.1)
    assert effects.df["a"] > 50
    expected = effects.estimate + stats.t.ppf(0.975, effects.df) * effects.std_error
    np.testing.assert_allclose(effects.upper, expected, rtol=1e-6)


def test_likelihood_ratio_stays_scaled_after_a_bootstrap():
    rng = np.random.default_rng(5)
    data = {"x": rng.normal(size=2000), "y": rng.lognormal(0, 1.3, 2000)}
    restricted = sf.fit("y ~ 1", data, family="gamma")
    full = sf.fit("y ~ x", data, family="gamma", se="bootstrap", replicates=99)

    actual = sf.lr_test(restricted, full)

    assert actual.method.startswith("Rao-Scott")
    assert actual.p_value == pytest.approx(full.wald_test("x").p_value, rel=0.1)


def test_prediction_for_rare_level_with_similar_responses_keeps_its_df(rare_level_data):
    rare_level_data.loc[:2, "y"] = [1.0, 1.001, 1.002]
    fit = sf.fit("y ~ a + b + c + group", rare_level_data, se="sandwich")

    row = fit.predict(rare_level_data.iloc[:1], interval="confidence").iloc[0]

    assert (row.upper - row["mean"]) / row.std_error > 4


def test_bootstrap_includes_the_selection_of_the_copula():
    rng = np.random.default_rng(6)
    x, z, u, v = rng.normal(size=(4, 200))
    data = {"x": x, "z": z, "s": x + z + u > 0, "y": x + 0.5 * u + v}
    options = {"copula": "best", "se": "bootstrap", "replicates": 39}
    conditional = sf.selection("y ~ x", "s ~ x + z", data, correction="none", **options)

    actual = sf.selection("y ~ x", "s ~ x + z", data, **options)

    assert any("Buckland" in name for name in actual.corrections)
    estimates, reference = actual.estimates(), conditional.estimates()
    is_coefficient = estimates.term != ""
    error_ratios = (estimates.std_error / reference.std_error)[is_coefficient]
    width_ratios = (estimates.upper - estimates.lower) / (reference.upper - reference.lower)
    assert error_ratios.max() > 1.02
    np.testing.assert_allclose(width_ratios[is_coefficient], error_ratios)
