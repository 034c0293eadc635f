"""Intervals and tests where asymptotic theory falls short, against exact theory or statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")


def panel(groups, size):
    rng = np.random.default_rng(1)
    group = np.repeat(np.arange(groups), size)
    x, w, y = rng.normal(size=(3, len(group))) + rng.normal(size=(3, groups))[:, group]
    return pd.DataFrame({"group": group, "x": x, "w": w, "y": y + 0.3 * x})


def limits(frame):
    return frame[["lower", "upper"]].to_numpy()


def test_few_normal_rows_get_the_exact_inference_of_least_squares():
    data = panel(15, 1)
    actual, expected = sf.fit("y ~ x + w", data), smf.ols("y ~ x + w", data).fit()
    table = actual.estimates().iloc[:3]
    assert_allclose(limits(table), expected.conf_int(), rtol=1e-6)
    assert_allclose(table["p_value"], expected.pvalues, rtol=1e-6)
    assert actual.wald_test("x", "w").p_value == pytest.approx(expected.f_pvalue)
    assert sf.lr_test(sf.fit("y ~ 1", data), actual).p_value == pytest.approx(expected.f_pvalue)
    assert_allclose(limits(actual.intervals("profile"))[:3], expected.conf_int(), atol=1e-5)
    for interval, is_new in ("confidence", False), ("prediction", True):
        exact = expected.get_prediction(data).conf_int(obs=is_new)
        assert_allclose(limits(actual.predict(interval=interval)), exact, atol=1e-5)


def test_effects_of_small_groups_do_not_shrink_the_interval_of_the_scale(tmp_path):
    data = panel(200, 3)
    actual, expected = (
        sf.fit("y ~ x + factor(group)", data),
        smf.ols("y ~ x + C(group)", data).fit(),
    )
    table = actual.estimates()
    assert_allclose(limits(table.loc[["x"]])[0], expected.conf_int().loc["x"], rtol=1e-6)
    exact = np.sqrt(expected.ssr / stats.chi2.ppf([0.975, 0.025], expected.df_resid))
    assert_allclose(limits(table.loc[["scale"]])[0], exact, rtol=0.005)
    actual.save(tmp_path / "model.json")
    assert sf.load(tmp_path / "model.json").estimates().equals(table)


def test_equal_clusters_give_the_t_test_of_their_means():
    means = np.array([0.3, -1.0, 2.0, 0.7, 1.1, 0.2])
    # Every cluster has the same sum of squares about the overall mean.
    spread = np.sqrt(9 - (means - means.mean()) ** 2)
    data = {"y": np.r_[means + spread, means - spread], "group": np.tile(np.arange(6), 2)}
    row = sf.fit("y ~ 1", data, cluster="group").estimates().loc["loc"]
    assert_allclose(
        [row["lower"], row["upper"]], stats.ttest_1samp(means, 0).confidence_interval(), rtol=1e-6
    )


def test_duplicating_rows_within_clusters_does_not_increase_precision():
    once = panel(400, 1)
    copies = pd.concat([once] * 5)

    def vuong(data, **options):
        fits = (sf.fit("y ~ x", data, family=name, **options) for name in ("normal", "laplace"))
        return sf.vuong_test(*fits).statistic

    assert vuong(copies, cluster="group") == pytest.approx(vuong(once) * np.sqrt(399 / 400))
    small, large = (sf.fit(text, copies, cluster="group") for text in ("y ~ x", "y ~ x + w"))
    assert sf.lr_test(small, large).p_value == pytest.approx(large.wald_test("w").p_value, rel=0.01)
    assert np.isnan(sf.lr_test(small, sf.fit("y ~ x + w", copies)).p_value)


def test_a_forecast_allows_for_the_error_of_its_trend():
    data = panel(30, 1).assign(t=np.arange(30))
    future = pd.DataFrame({"t": [30, 31, 32]})
    fit = sf.ar_regression("y ~ t", data, fixed={"phi": 0})
    exact = smf.ols("y ~ t", data[1:]).fit().get_prediction(future).conf_int(obs=True)
    found = limits(fit.predict(future, interval="prediction"))
    assert_allclose(found[0], exact[0], rtol=1e-5)
    assert_allclose(found, exact, atol=0.06)  # later steps are simulated
