"""compare does not rank a fit that is absurd for the data, and ranks all others as usual."""

import numpy as np
import pandas as pd
import pytest

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")


def get_row(comparison, candidate):
    return comparison.table().set_index("candidate").loc[candidate]


def simulate_losses():
    return np.abs(np.random.default_rng(3).standard_t(2, 1500))


@pytest.mark.parametrize("mechanism", ["truncation", "censoring"])
def test_hidden_mass_on_negative_values_has_no_rank(mechanism):
    losses = simulate_losses()
    if mechanism == "truncation":
        data, options = {"y": losses[losses > 1]}, {"truncate_below": 1}
    else:
        data, options = {"y": np.maximum(losses, 1)}, {"left_censored": "y == 1"}
    comparison = sf.compare("y", data, families=["t", "lognormal"], **options)
    assert comparison.best.family == "lognormal"
    assert np.isnan(get_row(comparison, "t")["rank"])
    assert "negative values" in get_row(comparison, "t")["reason"]

    only_implausible = sf.compare("y", data, families=["t"], **options)
    assert only_implausible.best.family == "t"
    assert "negative values" in get_row(only_implausible, "t")["reason"]


@pytest.mark.parametrize(
    ("formula", "location", "bound"), [("y", 1, 0), ("y", 10, 9), ("log(exp(y))", 1, 0.5)]
)
def test_truncated_normal_data_keep_their_family(formula, location, bound):
    y = np.random.default_rng(4).normal(location, 1, 3000)
    comparison = sf.compare(
        formula, {"y": y[y > bound]}, families=["normal", "lognormal"], truncate_below=bound
    )
    assert comparison.best.family == "normal"


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("tied_fraction", [0.1, 0.2, 0.3])
@pytest.mark.parametrize("sdlog", [1, 1.5])
def test_a_spike_on_ties_does_not_distort_the_best_mean(sdlog, tied_fraction, sign):
    y = np.random.default_rng(5).lognormal(0, sdlog, 250)
    y = sign * np.maximum(y, np.quantile(y, tied_fraction))
    comparison = sf.compare("y", {"y": y}, families=["johnsonsu", "est", "gtl", "esl"])
    assert 0.5 < np.max(comparison.best.distribution().mean()) / y.mean() < 2


@pytest.mark.parametrize("rounding", [None, 0])
def test_a_heavy_tail_explains_an_infinite_mean(rounding):
    y = sf.distribution("burr3", a=0.8, b=2, scale=20).rvs(1000, seed=6)
    y = y if rounding is None else np.ceil(y)
    best = sf.compare("y", {"y": y}, families=["burr3", "gamma", "weibull"]).best
    assert best.family == "burr3"
    assert np.isinf(best.distribution().mean()).all()


def test_an_outlier_does_not_disqualify_a_robust_fit():
    y = np.random.default_rng(7).normal(size=200)
    y[:20], y[-1] = 0, 1e6
    assert sf.compare("y", {"y": y}, families=["t", "normal"]).best.family == "t"


def test_danish_losses_have_a_positive_best_fit(real_data):
    comparison = sf.compare("loss", pd.read_csv(real_data("danish.csv")), truncate_below=1)
    assert np.max(comparison.best.distribution().cdf(-1e-9)) == 0
    assert "negative values" in get_row(comparison, "t")["reason"]


def test_car_claims_have_a_best_fit_with_their_mean(real_data):
    claims = pd.read_csv(real_data("datacar.csv")).query("claimcst0 > 0")
    comparison = sf.compare("claimcst0", claims)
    assert np.max(comparison.best.distribution().mean()) == pytest.approx(2014, rel=0.2)
    assert "tied at 200" in get_row(comparison, "est")["reason"]
