import io
import json
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import signal, stats
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.ar_model import AutoReg

import skewfit as sf

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def returns():
    return pd.read_csv(EXAMPLES / "returns.csv", parse_dates=["date"])


@pytest.fixture
def levels():
    return pd.read_csv(EXAMPLES / "levels.csv")


def test_the_published_benchmark(real_data):
    data = pd.read_csv(real_data("dem2gbp.csv"))
    assert sf.garch("ret ~ 1", data).loglik == pytest.approx(-1106.607881, abs=1e-6)
    with pytest.warns(sf.FitWarning, match="persistence"):
        fit = sf.garch("ret ~ 1", data, family="gtl", order=(1, 1))
    assert fit.loglik == pytest.approx(-987.006778, abs=1e-6)
    assert fit.coef["(Intercept)"] == fit.params["mean"]


def test_normal_autoregression_agrees_with_statsmodels(levels):
    y = levels["level"].to_numpy()
    actual, expected = sf.ar_regression(y, ar=2, correction="none"), AutoReg(y, 2).fit()
    assert actual.loglik == pytest.approx(expected.llf)
    assert [actual.params["phi"], actual.params["phi2"]] == pytest.approx(expected.params[1:])
    assert actual.std_errors["phi"] == pytest.approx(expected.bse[1])
    ahead = expected.get_prediction(len(y), len(y) + 4)
    assert actual.predict(horizon=5) == pytest.approx(ahead.predicted_mean)
    sd = actual.predict(horizon=5, interval="prediction")["sd"]
    assert sd.to_numpy() == pytest.approx(ahead.se_mean)
    box = acorr_ljungbox(expected.resid, [10], model_df=2).iloc[0]
    assert actual.tests["ljung_box"].statistic == pytest.approx(box["lb_stat"])
    assert actual.tests["ljung_box"].p_value == pytest.approx(box["lb_pvalue"])


def test_partially_linear_parameters(levels):
    fit = sf.partially_linear_ar(levels["level"].to_numpy(), innovations="ar1")
    assert list(fit.params) == ["beta", "rho", "scale", "slant"]
    assert [fit.params["beta"], fit.params["rho"]] == pytest.approx([0.3, 0.5], abs=0.15)
    assert list(fit.tables["curve"]) == ["x", "f", "guess"]
    assert pickle.loads(pickle.dumps(fit)).predict(horizon=3) == pytest.approx(
        fit.predict(horizon=3)
    )
    assert len(fit.residuals()) == len(sf.fitted_series(fit)) == fit.n


def test_dates_are_checked_and_carried(returns):
    named = sf.fitted_series(sf.garch("ret", returns, index="date", ar=1))
    assert named["index"].iloc[0] == "2015-01-02"
    labelled = sf.fitted_series(sf.garch(returns.set_index("date")["ret"], ar=1))
    assert labelled.index[0] == pd.Timestamp("2015-01-02")
    zoned = returns["date"].dt.tz_localize("Europe/Paris")
    assert sf.garch(returns["ret"], index=zoned).status == "converged"

    backward = returns[::-1]
    with pytest.raises(ValueError, match="row 2 has"):
        sf.garch("ret", backward, index="date")
    with pytest.raises(ValueError, match="row 2 has"):
        sf.garch("ret", backward.set_index("date"))
    returns.loc[6, "date"] = pd.NaT
    with pytest.raises(ValueError, match="row 7"):
        sf.backtest("ret", returns, index="date")


def test_inference_supports_series_models(returns):
    fit = sf.garch("ret", returns, family="t", ar=1)
    drawn = sf.garch("ret", returns, family="t", ar=1, se="parametric", replicates=100, seed=1)
    assert drawn.std_errors["phi"] == pytest.approx(fit.std_errors["phi"], rel=0.3)
    wald = fit.intervals(names=["phi"]).loc["phi"]
    assert fit.intervals("profile", names=["phi"]).loc["phi", "upper"] == pytest.approx(
        wald["upper"], abs=1e-3
    )
    assert sf.lr_test(fit, sf.garch("ret", returns, family="t", ar=1, gjr=True)).df == 1
    with pytest.raises(ValueError, match="parametric"):
        sf.garch("ret", returns, se="bootstrap")


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, get_context("spawn"))]
)
def test_executor_gives_identical_results(returns, pool):
    options = {"family": "t", "days": 130, "levels": [0.05, 0.9], "index": "date"}
    alone = sf.backtest("ret", returns, **options)
    with pool(2) as executor:
        shared = sf.backtest("ret", returns, executor=executor, **options)
    pd.testing.assert_frame_equal(shared.days, alone.days, check_exact=True)
    pd.testing.assert_frame_equal(shared.tests, alone.tests, check_exact=True)
    assert alone.tests.loc[0.05, "breaches"] == (alone.days.observed < alone.days["var_0.05"]).sum()


def test_the_command_line_gives_the_same_numbers(cli, returns):
    path = EXAMPLES / "returns.csv"
    fit = sf.garch("ret", returns, family="gtl", gjr=True)
    words = ["--family", "gtl", "--gjr", "--order", "1,1", "--json", "--save", "model.json"]
    assert json.loads(cli("garch", path, "ret", *words).stdout)["loglik"] == pytest.approx(
        fit.loglik
    )

    def table(*words):
        return pd.read_csv(io.StringIO(cli(*words).stdout))

    risk = table("risk", "model.json", "--horizon", 3, "--seed", 4)
    assert risk.to_numpy() == pytest.approx(sf.risk(fit, horizon=3, seed=4).to_numpy())
    path_of_volatility = table("fitted-series", "model.json", path)["volatility"].to_numpy()
    assert path_of_volatility == pytest.approx(sf.fitted_series(fit)["volatility"].to_numpy())
    days = table("backtest", path, "ret", "--days", 100, "--levels", 0.1, "--daily")
    expected = sf.backtest("ret", returns, days=100, levels=[0.1]).days
    assert days["es_0.1"].to_numpy() == pytest.approx(expected["es_0.1"].to_numpy())
    assert "row 3" in cli("garch", "-", input="y\n1\n2\n\n4\n", status=2).stderr


MONTHS = pd.period_range("1990-01", periods=120, freq="M")


@pytest.mark.parametrize(
    "times",
    [
        np.arange(1821, 1941),
        2000 + np.arange(120) / 12,
        MONTHS,
        MONTHS.to_timestamp(),
        MONTHS.year * 100 + MONTHS.month,
        pd.period_range("1990Q1", periods=120, freq="Q"),
        pd.date_range("2020-01-01", periods=120),
    ],
)
def test_gap_in_regular_index_is_an_error(levels, times):
    data = levels[:120].assign(time=times)
    assert sf.ar_regression("level", data, index="time").status == "converged"
    with pytest.raises(sf.InputError, match="evenly spaced, but row 6 has"):
        sf.ar_regression("level", data.drop(5), index="time")


def test_gap_in_pandas_index_is_an_error(levels):
    for index in MONTHS, MONTHS.to_timestamp():
        series = levels["level"][:120].set_axis(index)
        assert sf.ar_regression(series).status == "converged"
        with pytest.raises(sf.InputError, match="evenly spaced, but row 6 has"):
            sf.ar_regression(series.drop(index[5]))


def test_array_fit_accepts_array_as_data(levels):
    y = levels["level"].to_numpy()
    again = sf.ar_regression(y, keep_data=False).with_data(y)
    assert again.residuals().equals(sf.ar_regression(y).residuals())


def test_new_values_of_the_series_are_not_ignored(levels):
    fit = sf.ar_regression("level ~ week", levels[:300])
    with pytest.raises(sf.InputError, match="new values of 'level'"):
        fit.predict(levels[300:303])
    assert len(fit.predict(levels[300:303].assign(level=np.nan))) == 3


def test_a_backtest_takes_a_seed(returns):
    options = {"days": 100, "levels": [0.2], "refit_every": 50}
    seeded = sf.backtest("ret", returns, seed=1, **options)
    assert seeded.days.equals(sf.backtest("ret", returns, **options).days)


@pytest.mark.parametrize("phi", [0.5, 1])
def test_forecast_intervals_add_the_error_of_a_lagged_regression(phi, tmp_path):
    """An intercept with AR(1) errors is least squares on the last value, however persistent."""
    noise = np.random.default_rng(0).normal(size=40)
    y = signal.lfilter([1], [1, -phi], noise)
    line = sm.OLS(y[1:], sm.add_constant(y[:-1])).fit()
    low, high = line.get_prediction([1, y[-1]]).conf_int(obs=True)[0]
    sf.ar_regression("y ~ 1", {"y": y}).save(tmp_path / "model.json")
    actual = sf.load(tmp_path / "model.json").predict(horizon=1, interval="prediction").iloc[0]
    assert_allclose([actual["lower"], actual["upper"]], [low, high], atol=1e-4 * (high - low))


def test_breach_independence_is_tested_at_any_breach_rate():
    y = np.random.default_rng(3).normal(size=1250)
    y[1000:] *= 1.6
    held = {"arch": 0, "garch": 0}
    with pytest.warns(sf.FitWarning, match="breaches are expected"):
        run = sf.backtest("y", {"y": y}, window=1000, refit_every=250, levels=[0.01], fixed=held)
    tests = run.tests.iloc[0]
    assert tests["kupiec_p"] < 0.001

    def statistic(days):
        table = stats.contingency.crosstab(days[:-1], days[1:]).count
        return stats.chi2_contingency(table, correction=False, lambda_=0).statistic

    days = np.arange(250) < tests["breaches"]
    rng = np.random.default_rng(1)
    shuffled = np.array([statistic(rng.permutation(days)) for _ in range(1000)])
    share = np.mean(shuffled >= tests["independence"] - 1e-9)
    assert tests["independence_p"] == pytest.approx(share, abs=3 * np.sqrt(0.25 / 1000))
