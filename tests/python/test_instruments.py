"""Inference that is valid for weak instruments, and the residuals of `iv`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")

ROW_COUNT = 600
INFERENCE_COLUMNS = ["p_value", "lower", "upper"]


def simulate_data(strength, seed=0):
    rng = np.random.default_rng(seed)
    z1, z2, z3, w, v, noise = rng.normal(size=(6, ROW_COUNT))
    x = strength * (z1 + z2 + z3) + 0.5 * w + v
    y = 1 + 0.3 * x + w + 0.7 * v + noise * (0.5 + np.abs(z1) / 2)
    columns = {"y": y, "x": x, "w": w, "z1": z1, "z2": z2, "z3": z3}
    return pd.DataFrame(columns).assign(group=rng.integers(30, size=ROW_COUNT))


def partial_out(data, names):
    design = np.column_stack([np.ones(len(data)), data.w])
    return data[names].to_numpy() - design @ np.linalg.lstsq(design, data[names], rcond=None)[0]


def compute_reference_p_value(data, instruments, null_value, cluster=None):
    """The conditional likelihood ratio test, by the integral of Andrews, Moreira and Stock."""
    z, (y, x) = partial_out(data, instruments), partial_out(data, ["y", "x"]).T
    groups = data[cluster].to_numpy() if cluster else np.arange(len(data))
    g, h = (
        pd.DataFrame(z * v[:, None]).groupby(groups).sum().to_numpy()
        for v in (y - null_value * x, x)
    )
    n, k = g.shape
    df = n - 1 if cluster else n - 2
    d = h - g @ np.linalg.lstsq(g, h, rcond=None)[0]
    precision = np.linalg.inv(g.T @ g)
    g_sum, d_sum = g.sum(axis=0), d.sum(axis=0)
    total = g_sum @ precision @ g_sum
    raw_score = (g_sum @ precision @ d_sum) ** 2 / (d_sum @ precision @ d_sum)
    score = -(df - 1.5) * np.log1p(-raw_score / n)
    if k == 1:
        return stats.chi2.sf(score, 1)
    rest = -(df - (k - 1) / 2 - 2) * np.log1p(-(total - raw_score) / (n - raw_score))
    r = -(df - 1.5 * k - 1) * np.log1p(-d_sum @ np.linalg.solve(d.T @ d, d_sum) / (n - total))
    statistic = (score + rest - r + np.sqrt((score + rest - r) ** 2 + 4 * score * r)) / 2

    def compute_tail(s):
        quantile = (r + statistic) / (1 + r * s**2 / statistic)
        return stats.chi2.sf(quantile, k) * 2 * s * stats.beta.pdf(s**2, 0.5, (k - 1) / 2)

    return integrate.quad(compute_tail, 0, 1, points=[0.01, 0.1])[0]


@pytest.mark.parametrize("cluster", [None, "group"])
@pytest.mark.parametrize("strength", [0.15, 1])
@pytest.mark.parametrize("instruments", [["z1"], ["z1", "z2", "z3"]])
def test_intervals_invert_the_conditional_likelihood_ratio_test(instruments, strength, cluster):
    data = simulate_data(strength)
    fit = sf.iv("y ~ x + w", "~ w + " + " + ".join(instruments), data, cluster=cluster)
    p_value, lower, upper = fit.estimates().loc["x", INFERENCE_COLUMNS]
    expected = compute_reference_p_value(data, instruments, 0, cluster)
    assert p_value == pytest.approx(expected, rel=1e-4)
    assert fit.tests["coefficient(x)"].p_value == pytest.approx(p_value)
    for limit in (lower, upper):
        actual = compute_reference_p_value(data, instruments, limit, cluster)
        assert actual == pytest.approx(0.05, abs=2e-4)
    assert (
        "Anderson-Rubin" if len(instruments) == 1 else "conditional likelihood"
    ) in fit.summary()


def test_intervals_are_continuous_where_the_first_stage_f_passes_ten():
    fits = [
        sf.iv("y ~ x + w", "~ z1 + z2 + z3 + w", simulate_data(strength))
        for strength in np.linspace(0.1, 0.2, 21)
    ]
    f = [fit.tests["first_stage(x)"].statistic for fit in fits]
    assert f[0] < 10 < f[-1]
    limits = np.array([fit.estimates().loc[["x", "w"], ["lower", "upper"]] for fit in fits])
    assert np.abs(np.diff(np.log(np.diff(limits, axis=2)), 2, axis=0)).max() < 0.02


@pytest.mark.parametrize("family", ["normal", "logistic"])
def test_strong_instruments_give_nearly_the_wald_intervals(family):
    arguments = ("y ~ x + w", "~ z2 + w", simulate_data(2))
    actual = sf.iv(*arguments, family=family).estimates().iloc[:4]
    wald = sf.iv(*arguments, family=family, correction="none").estimates().iloc[:4]
    assert_allclose(wald.upper - wald.estimate, stats.norm.ppf(0.975) * wald.std_error)
    assert_allclose(wald.p_value, 2 * stats.norm.sf(np.abs(wald.estimate / wald.std_error)))
    for limit in ("lower", "upper"):
        assert np.abs((actual[limit] - wald[limit]) / wald.std_error).max() < 0.35


def test_an_unbounded_confidence_set_is_reported_with_its_gap():
    data = simulate_data(0)
    slope = np.linalg.lstsq(partial_out(data, ["z2"]), data.x, rcond=None)[0][0]
    data = data.assign(x=data.x - (slope - 1e-4) * data.z2, y=data.y + 0.5 * data.z2)
    fit = sf.iv("y ~ x + w", "~ z2 + w", data)
    p_value, lower, upper = fit.estimates().loc["x", INFERENCE_COLUMNS]
    assert (lower, upper) == (-np.inf, np.inf)
    assert p_value == pytest.approx(compute_reference_p_value(data, ["z2"], 0))
    assert any("is -inf to" in warning and " and " in warning for warning in fit.warnings)


def test_a_value_that_wald_and_anderson_rubin_both_reject_is_rejected():
    data = simulate_data(0.15)
    data["y"] += 0.2 * (data.z2 - data.z3)
    fit = sf.iv("y ~ x + w", "~ z2 + z3 + w", data)
    row = fit.estimates().loc["x"]
    for null_value in row.estimate + row.std_error * np.array([-3, -2.1, 2.1, 3]):
        assert fit.wald_test(f"x = {null_value}").p_value < 0.05


def test_too_few_clusters_for_the_instruments_reject_nothing():
    fit = sf.iv("y ~ x", "~ z1 + z2 + z3", simulate_data(1), cluster="group %% 4")
    assert fit.estimates().loc["x", INFERENCE_COLUMNS].tolist() == [1, -np.inf, np.inf]


def test_inference_does_not_depend_on_units_row_order_or_redundant_instruments():
    data = simulate_data(0.15)
    expected = sf.iv("y ~ x + w", "~ z1 + z2 + w", data).estimates().loc["x"]
    changed = data.assign(x=1e-9 * data.x, y=1e6 * data.y + 1e7, z1=data.z1 + 2000).iloc[::-1]
    actual = sf.iv("y ~ x + w", "~ z1 + z2 + I(2 * z2) + w", changed).estimates().loc["x"]
    assert actual.p_value == pytest.approx(expected.p_value, rel=1e-5)
    assert [actual.lower, actual.upper] == pytest.approx(
        [1e15 * expected.lower, 1e15 * expected.upper], rel=1e-3
    )


def test_a_fixed_coefficient_equals_an_offset():
    data = simulate_data(0.15)
    expected = sf.iv("I(y - w) ~ x", "~ z1 + w", data).estimates().loc["x", INFERENCE_COLUMNS]
    actual = sf.iv("y ~ x + w", "~ z1 + w", data, fixed={"w": 1}).estimates().loc["x"]
    assert actual[INFERENCE_COLUMNS].tolist() == pytest.approx(expected.tolist(), rel=1e-4)


def test_a_term_that_is_its_own_strong_instrument_acts_as_exogenous():
    data = simulate_data(0.15)
    data["proxy"] = data.w + 1e-3 * np.random.default_rng(1).normal(size=ROW_COUNT)
    expected = sf.iv("y ~ x + w", "~ z1 + z2 + z3 + w", data).estimates().loc["x"]
    actual = sf.iv("y ~ x + w", "~ z1 + z2 + z3 + proxy", data).estimates().loc["x"]
    assert [actual.lower, actual.upper] == pytest.approx([expected.lower, expected.upper], abs=0.03)


def test_a_test_of_one_coefficient_agrees_with_its_interval():
    fit = sf.iv("y ~ x + w", "~ z1 + z2 + w", simulate_data(0.15))
    upper = fit.estimates().loc["x", "upper"]
    assert fit.wald_test(f"2 * x = {2 * upper}").p_value == pytest.approx(0.05)


def test_the_interval_of_a_distant_prediction_contains_that_of_the_slope():
    fit = sf.iv("y ~ x + w", "~ z1 + w", simulate_data(0.15))
    slope = fit.estimates().loc["x"]
    prediction = fit.predict({"x": [1e4], "w": [0]}, interval="confidence").iloc[0] / 1e4
    assert prediction.std_error == pytest.approx(slope.std_error, rel=1e-3)
    half_width = max(slope.upper - slope.estimate, slope.estimate - slope.lower)
    assert prediction.upper - prediction["mean"] == pytest.approx(half_width, rel=0.02)


def test_a_saved_model_keeps_its_confidence_sets(tmp_path):
    fit = sf.iv("y ~ x + w", "~ z1 + z2 + w", simulate_data(0.15), keep_data=False)
    fit.save(tmp_path / "model.json")
    assert sf.load(tmp_path / "model.json").intervals(level=0.8).equals(fit.intervals(level=0.8))


@pytest.mark.parametrize("family", ["normal", "gtl"])
def test_residuals_are_the_response_minus_the_prediction(family):
    data = simulate_data(1)
    fit = sf.iv("y ~ x + w", "~ z1 + z2 + w", data, family=family)
    residuals = fit.residuals()
    assert_allclose(residuals.fitted, fit.predict(data))
    assert_allclose(residuals.raw, data.y - fit.predict(data))
    assert residuals.standardised.std() == pytest.approx(1, abs=0.05)


def test_joint_test_is_the_bonferroni_bound_of_the_single_tests():
    fit = sf.iv("y ~ x + w", "~ z1 + z2 + w", simulate_data(0.15))
    restrictions = ["x = 0.9", "w = 1"]
    expected = 2 * min(fit.wald_test(text).p_value for text in restrictions)
    actual = fit.wald_test(restrictions)
    assert expected < 1
    assert actual.p_value == pytest.approx(expected)
    assert "Bonferroni over 2 estimates" in actual.method


def test_restriction_on_two_coefficients_projects_their_intervals():
    fit = sf.iv("y ~ x + w", "~ z1 + z2 + w", simulate_data(0.3))
    table = fit.estimates()
    limit = table.upper["x"] - 2 * table.lower["w"]
    assert fit.wald_test(f"x - 2 * w = {limit}").p_value == pytest.approx(2 * 0.05, rel=1e-4)


def test_joint_tests_hold_their_size_with_irrelevant_instruments():
    rng = np.random.default_rng(9)
    p_values = []
    for _ in range(100):
        z1, z2, z3, w, v, noise = rng.normal(size=(6, 200))
        data = {"y": v + w + 0.1 * noise, "x": w + v, "w": w, "z1": z1, "z2": z2, "z3": z3}
        fit = sf.iv("y ~ x + w", "~ z1 + z2 + z3 + w", data)
        p_values.append([fit.wald_test(null).p_value for null in (["x", "w = 1"], "w - x = 1")])
    assert np.all(np.mean(np.array(p_values) < 0.05, axis=0) <= 0.08)
