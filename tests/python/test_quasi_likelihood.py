"""Default errors of the families whose mean coefficients survive a misspecified variance."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")


def simulate_claims(rng, policy_count, sdlog=1.3):
    policies = np.repeat(np.arange(policy_count), rng.poisson(0.3, policy_count))
    cost = np.bincount(policies, rng.lognormal(0, sdlog, len(policies)), policy_count)
    zone = rng.choice(4, policy_count, p=[0.5, 0.3, 0.18, 0.02])
    return pd.DataFrame({"cost": cost, "zone": zone, "x": rng.normal(size=policy_count)})


@pytest.mark.parametrize("family", ["gamma", "tweedie"])
def test_uncorrected_quasi_errors_of_slopes_are_those_of_the_sandwich(family):
    data = simulate_claims(np.random.default_rng(1), 2000)
    data = data[data.cost > 0] if family == "gamma" else data
    options = {"family": family, "fixed": {"power": 1.6} if family == "tweedie" else {}}

    fit = sf.fit("cost ~ x + factor(zone)", data, se="quasi", correction="none", **options)

    peer_family = sm.families.Tweedie(var_power=1.6 if family == "tweedie" else 2)
    peer = smf.glm("cost ~ x + C(zone)", data, family=peer_family).fit(cov_type="HC0", tol=1e-12)
    assert fit.std_errors["x"] == pytest.approx(peer.bse["x"], rel=1e-5)
    spread = "shape" if family == "gamma" else "dispersion"
    model = fit.with_errors(correction="none")
    assert model.error_method == "observed information"
    assert fit.std_errors[spread] == pytest.approx(model.std_errors[spread])


@pytest.mark.parametrize("level_count", [4, 40])
def test_level_without_a_large_claim_gets_the_pooled_dispersion(level_count):
    rng = np.random.default_rng(2)
    zone = np.r_[np.zeros(3000, int), np.repeat(np.arange(1, level_count), 20)]
    cost = np.where(zone == 1, rng.uniform(0.9, 1.1, len(zone)), rng.lognormal(0, 1, len(zone)))
    data = pd.DataFrame({"cost": cost, "zone": zone})
    peer_family = sm.families.Gamma(sm.families.links.Log())
    pearson = smf.glm("cost ~ C(zone)", data, family=peer_family).fit().bse["C(zone)[T.1]"]

    actual = sf.fit("cost ~ factor(zone)", data, family="gamma").std_errors["factor(zone)1"]

    assert actual == pytest.approx(np.sqrt(0.9) * pearson, rel=0.01)


def test_default_errors_are_near_the_model_based_ones_if_the_model_is_true():
    rng = np.random.default_rng(3)
    data = {"x": rng.normal(size=5000), "y": rng.gamma(rng.poisson(0.5, 5000) * 2.0)}
    fit = sf.fit("y ~ x", data, family="tweedie")
    assert fit.std_errors == pytest.approx(fit.with_errors("model").std_errors, rel=0.06)


def test_default_wald_test_does_not_depend_on_the_baseline_or_the_unit():
    data = simulate_claims(np.random.default_rng(4), 2000)
    recoded = data.assign(zone=3 - data.zone, cost=data.cost * 1e6)
    first, second = (
        sf.fit("cost ~ factor(zone)", rows, family="tweedie").wald_test("factor(zone)").p_value
        for rows in (data, recoded)
    )
    assert first == pytest.approx(second, rel=1e-4)


def test_noise_factor_is_rarely_significant_with_heavy_tailed_claims():
    rng = np.random.default_rng(5)
    p_values = []
    for _ in range(100):
        data = simulate_claims(rng, 1500)
        restricted, full = (
            sf.fit(formula, data, family="tweedie", fixed={"power": 1.6})
            for formula in ("cost ~ 1", "cost ~ factor(zone)")
        )
        p_values.append(
            [full.wald_test("factor(zone)").p_value, sf.lr_test(restricted, full).p_value]
        )
    assert np.all(np.mean(np.array(p_values) > 0.05, axis=0) >= 0.9)


def test_likelihood_ratio_and_profile_are_scaled_like_the_wald_test(tmp_path):
    data = simulate_claims(np.random.default_rng(6), 5000)
    restricted, full = (sf.fit(text, data, family="tweedie") for text in ("cost ~ 1", "cost ~ x"))
    row = full.estimates().loc["x"]
    assert row["std_error"] > 1.3 * full.with_errors("model").std_errors["x"]

    p_value = sf.lr_test(restricted, full).p_value
    interval = full.intervals("profile", names=["x"]).loc["x"]

    assert p_value == pytest.approx(row["p_value"], rel=0.05)
    assert_allclose(interval["upper"] - interval["lower"], row["upper"] - row["lower"], rtol=0.03)
    full.save(tmp_path / "model.json")
    assert sf.lr_test(restricted, sf.load(tmp_path / "model.json")).p_value == pytest.approx(
        p_value
    )


@pytest.mark.parametrize(
    "options",
    [
        {"family": "weibull"},
        {"family": "gamma", "right_censored": "cost > 5"},
        {"family": "gamma", "formulas": {"shape": "~ x"}},
    ],
    ids=str,
)
def test_quasi_errors_are_an_error_where_the_mean_is_not_consistent(options):
    data = simulate_claims(np.random.default_rng(7), 1000).query("cost > 0")
    assert sf.fit("cost ~ x", data, **options).error_method == "observed information"
    with pytest.raises(sf.InputError, match="se = 'quasi'"):
        sf.fit("cost ~ x", data, se="quasi", **options)


def simulate_gamma_levels(level_sizes):
    rng = np.random.default_rng(8)
    level = np.repeat(np.arange(len(level_sizes)), level_sizes)
    return pd.DataFrame({"y": rng.gamma(2, size=len(level)), "level": level})


@pytest.mark.parametrize("common_sizes", [[60, 30], [30000, 30000], [500] + [20] * 80], ids=len)
def test_df_of_a_rare_gamma_level_matches_its_kurtosis(common_sizes):
    fit = sf.fit("y ~ factor(level)", simulate_gamma_levels([*common_sizes, 1]), family="gamma")
    table = fit.estimates()
    row = table.loc[f"factor(level){len(common_sizes)}"]
    baseline_size = common_sizes[0]
    kurtosis = 6 / table.estimate["shape"] * (1 + baseline_size**-3) / (1 + 1 / baseline_size) ** 2

    expected_df = 1 / (1 / table.df["shape"] + 1 / (4 + 6 / kurtosis))

    assert row["df"] == pytest.approx(expected_df, rel=1e-4)
    assert row["p_value"] == pytest.approx(
        2 * stats.t.sf(abs(row["estimate"] / row["std_error"]), row["df"])
    )
    assert "kurtosis" in str(fit.summary())


def test_large_gamma_fit_reduces_df_only_for_a_column_with_few_nonzero_rows():
    data = simulate_gamma_levels([20000, 20000, 1]).assign(
        flag=lambda rows: 1.0 * (rows.level == 2)
    )
    balanced = sf.fit("y ~ factor(level)", data[:-1], family="gamma").estimates()
    assert set(balanced.df) == {39998}
    assert sf.fit("y ~ flag", data, family="gamma").estimates().df["flag"] < 7


def test_joint_gamma_test_does_not_depend_on_the_baseline():
    data = simulate_gamma_levels([60, 30, 2, 1])
    first, second = (
        sf.fit("y ~ factor(level)", rows, family="gamma").wald_test("factor(level)")
        for rows in (data, data.assign(level=3 - data.level))
    )
    assert first.method.startswith("F(3, ")
    assert first.p_value == pytest.approx(second.p_value, rel=1e-4)


def test_gamma_df_with_counts_equals_that_of_repeated_rows():
    data = simulate_gamma_levels([30, 10, 2]).assign(repeats=np.tile([1, 3], 21))
    counted = sf.fit("y ~ factor(level)", data, family="gamma", counts="repeats")
    repeated = sf.fit(
        "y ~ factor(level)", data.loc[data.index.repeat(data.repeats)], family="gamma"
    )
    assert_allclose(counted.estimates().df, repeated.estimates().df, rtol=1e-5)
