"""The normalisation of a pregibit's coefficients, and its tests of named links."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")

LINK_SHAPES = {
    "logit": (0, 0),
    "probit": (0.1436, 0),
    "cloglog": (0.1422, -0.229),
    "loglog": (0.1422, 0.229),
}


def simulate_rare_events(seed):
    """A link that is far from logistic, and a small group whose event is nearly certain."""
    rng = np.random.default_rng(seed)
    x, is_flagged = rng.standard_t(5, 2000), rng.random(2000) < 0.03
    probability = np.where(is_flagged, 0.9, 0.02 + 0.5 * special.expit(1.5 * x - 3.5))
    return pd.DataFrame({"y": rng.random(2000) < probability, "x": x, "is_flagged": is_flagged})


def assert_link_tests_are_likelihood_ratios(formula, data):
    fit = sf.binary(formula, data, family="gtl")
    for link, (alpha, delta) in LINK_SHAPES.items():
        restricted = sf.binary(formula, data, family="gtl", fixed={"alpha": alpha, "delta": delta})
        expected = 2 * (fit.loglik - restricted.loglik)
        assert fit.tests[link].statistic == pytest.approx(expected, abs=1e-4)
    return fit


@pytest.mark.parametrize("seed", range(3))
def test_link_tests_are_likelihood_ratios(seed):
    assert_link_tests_are_likelihood_ratios("y ~ x + is_flagged", simulate_rare_events(seed))


def test_link_tests_on_mortgage_applications(real_data):
    data = pd.read_csv(real_data("hmda.csv"))
    formula = "deny ~ pirat + lvrat + chist + phist + insurance + afam"
    fit = assert_link_tests_are_likelihood_ratios(formula, data)
    assert fit.estimates().loc["chist", "z"] > 4


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_coefficients_are_well_conditioned_for_rare_events(is_mirrored):
    data = simulate_rare_events(0)
    data["y"] ^= is_mirrored
    pregibit = sf.binary("y ~ x + is_flagged", data, family="gtl")
    logit = sf.binary("y ~ x + is_flagged", data)
    assert pregibit.statistics["anchor_probability"] == pytest.approx(data.y.mean())
    assert 0.5 < pregibit.coef["x"] / logit.coef["x"] < 2
    assert abs(pregibit.estimates().loc["x", "z"]) > 4


def test_the_link_has_the_value_and_slope_of_the_logit_at_the_anchor(tmp_path):
    data = simulate_rare_events(1)
    fit = sf.binary("y ~ x", data, family="gtl", fixed={"alpha": -0.4, "delta": 0.3})
    index = special.logit(data.y.mean()) + np.array([-1e-3, 0, 1e-3])
    x = (index - fit.coef["(Intercept)"]) / fit.coef["x"]
    assert_allclose(special.logit(fit.predict({"x": x})), index, atol=1e-6)

    intercept, slope = fit.tables["canonical_coefficients"]["estimate"]
    error = sf.distribution("gtl", **fit.params)
    assert_allclose(fit.predict(data), error.sf(-intercept - slope * data.x), atol=1e-10)

    fit.save(tmp_path / "model.json")
    assert (sf.load(tmp_path / "model.json").predict(data) == fit.predict(data)).all()


@pytest.mark.parametrize("formula", ["y ~ 0 + x", "y ~ offset(x)"])
def test_a_normalisation_that_is_part_of_the_model_is_kept(formula):
    fit = sf.binary(formula, simulate_rare_events(1), family="gtl", fixed={"alpha": -0.2})
    assert "anchor_probability" not in fit.statistics
