"""A backtest's forecast for a day depends on no later row."""

import numpy as np
import pandas as pd
import pytest

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")

WINDOW = 120


def simulate_returns(seed, row_count=150):
    rng = np.random.default_rng(seed)
    x, regime = rng.normal(size=row_count), rng.choice(["b", "c"], row_count)
    returns = np.sin(2 * x) + (regime == "c") + rng.normal(size=row_count)
    return pd.DataFrame({"ret": returns, "x": x, "regime": regime})


@pytest.mark.parametrize("expanding", [False, True])
@pytest.mark.parametrize("terms", ["1", "ns(x, df = 3)", "0 + poly(x, 2)", "regime * x"])
def test_forecasts_do_not_change_with_later_rows(terms, expanding):
    data = simulate_returns(1)
    changed = data.copy()
    changed.loc[140:, ["ret", "x"]] = 5 * data.loc[140:, ["ret", "x"]] + 6
    changed.loc[145:, "regime"] = "a"
    expected, actual = (
        sf.backtest(f"ret ~ {terms}", rows, window=WINDOW, refit_every=6, expanding=expanding).days
        for rows in (data, changed)
    )
    assert expected["var_0.01"].notna().all()
    pd.testing.assert_frame_equal(actual.loc[:139], expected.loc[:139], check_exact=True)


def test_forecast_equals_that_of_a_fit_to_the_window():
    data = simulate_returns(2)
    days = sf.backtest("ret ~ ns(x, df = 3)", data, window=WINDOW, days=1).days
    fit = sf.garch("ret ~ ns(x, df = 3)", data[-WINDOW - 1 : -1])
    expected = sf.risk(fit, data[["x"]].tail(1), levels=[0.01])["var"].iloc[0]
    assert days["var_0.01"].iloc[0] == pytest.approx(expected, rel=1e-9)


def test_day_with_an_unseen_level_has_no_forecast():
    data = simulate_returns(3)
    data.loc[[130, 131, 140], "regime"] = "a"
    result = sf.backtest("ret ~ regime", data, window=WINDOW, refit_every=50)
    assert list(result.days.index[result.days["mean"].isna()]) == [130]
    assert any("factor level. 1 of those have no forecast" in text for text in result.warnings)
