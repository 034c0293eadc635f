"""Robust fits and their diagnostics, through Python and the command line."""

import json

import numpy as np
import pandas as pd
import pytest

import skewfit as sf


@pytest.fixture
def contaminated(frame, tmp_path):
    frame = frame.set_index(frame.index + 1000)
    frame.loc[1007, "y"] = 500
    frame.to_csv(tmp_path / "data.csv", index=False)
    return frame


def test_a_robust_fit_finds_the_outlier(contaminated):
    fit = sf.fit("y ~ x + group", contaminated, family="est", criterion="lq", q=0.75)
    assert fit.coef["x"] == pytest.approx(2, abs=0.25)
    assert np.isnan(fit.aic)
    assert sf.row_weights(fit)["weight"].idxmin() == 1007
    assert sf.influence(sf.fit("y ~ x", contaminated))["scale"].idxmax() == 1007
    assert sf.expected_order(fit, replicates=20)["observed"].iloc[-1] == 500
    assert sf.expected_counts(fit, edges=[100])["observed"].tolist() == [299, 1]


def test_a_fit_is_diagnosed_under_its_own_distribution():
    values = sf.distribution("gamma", shape=3).rvs(200, seed=1)
    fit = sf.fit(values, family="gamma", criterion="lq", q=0.75)
    own = sf.robustness(fit, at=[1, 5])
    distribution = sf.robustness(fit.distribution(), criterion="lq", q=0.75, at=[1, 5])
    assert own.functions.equals(distribution.functions)
    assert own.parameters.loc["shape", "redescends"]
    assert "Breakdown point" in repr(own)
    with pytest.raises(ValueError, match="q must be given"):
        sf.robustness(fit.distribution(), criterion="lq")


def test_cli_matches_python(cli, contaminated):
    def rows(*words):
        return json.loads(cli(*words, "--json").stdout)

    table = sf.side_by_side("y ~ x", contaminated)
    assert [row["x"] for row in rows("side-by-side", "data.csv", "y ~ x")] == pytest.approx(
        table["x"].tolist()
    )
    weights = rows("outliers", "data.csv", "y ~ x", "--criterion", "huber")
    assert min(weights, key=lambda row: row["weight"])["row"] == 8
    loc, _ = rows("robustness", "normal", "--criterion", "huber")
    assert loc["efficiency"] == pytest.approx(0.95, abs=1e-4)
    assert "unknown view" in cli("outliers", "data.csv", "y", "--show", "all", status=2).stderr


def test_unreliable_robust_fit_is_not_usable(real_data):
    steep = sf.distribution("gamma", shape=0.3).rvs(2000, seed=3)
    with pytest.warns(sf.FitWarning, match="unreliable"):
        assert sf.fit(steep, family="gamma", criterion="lq", q=0.5).status == "failed"
    data = pd.read_csv(real_data("grytviken-november.csv"))
    with pytest.warns(sf.FitWarning, match="unreliable"):
        assert sf.fit("temp", data, family="gamma", criterion="lid", q=0.61).status == "failed"


def test_normality_tests_reject_a_robust_fit(frame):
    with pytest.raises(sf.InputError, match="not a robust one"):
        sf.fit("y ~ x", frame, criterion="huber").normality_tests()
