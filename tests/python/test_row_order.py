"""Methods that depend on the row order check it against the dates in the data."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import skewfit as sf

DAYS = pd.date_range("2021-01-01", periods=60)
SORTED = pd.DataFrame({"day": DAYS, "y": np.random.default_rng(1).normal(size=len(DAYS))})
SHUFFLED = SORTED.sample(frac=1, random_state=1)


@pytest.mark.parametrize(
    "convert",
    [lambda data: data, lambda data: data.astype({"day": str}), pl.from_pandas],
    ids=["pandas", "text", "polars"],
)
def test_newey_west_rejects_unsorted_date_column(convert):
    with pytest.raises(sf.InputError, match="dates in 'day' are not sorted"):
        sf.fit("y ~ 1", convert(SHUFFLED), se="newey-west")


@pytest.mark.parametrize(
    "data",
    [
        SORTED[::-1],
        SORTED.assign(maturity=SHUFFLED.day.to_numpy()),
        SORTED.assign(day=np.tile(DAYS[:30], 2)),
        SORTED.assign(duration=DAYS - DAYS[0]),
    ],
    ids=["descending", "second_date_column", "panel", "unsupported_column"],
)
def test_newey_west_accepts_rows_in_time_order(data):
    expected = sf.fit("y ~ 1", SORTED[["y"]], se="newey-west").std_errors
    assert sf.fit("y ~ 1", data, se="newey-west").std_errors == pytest.approx(expected)


def test_command_line_checks_date_column(tmp_path, cli):
    path = tmp_path / "data.csv"
    SHUFFLED.to_csv(path, index=False)
    process = cli("fit", path, "y ~ 1", "--se", "newey-west", status=2)
    assert "dates in 'day' are not sorted" in process.stderr
    cli("fit", path, "y ~ 1", "--se", "newey-west", "--text", "day")


@pytest.mark.parametrize("model", [sf.garch, sf.ar_regression, sf.backtest])
def test_series_rejects_newest_first_date_column(model):
    with pytest.raises(sf.InputError, match="dates in 'day' are not sorted"):
        model("y ~ 1", SORTED[::-1])


def test_command_line_rejects_newest_first_series(tmp_path, cli):
    SORTED[::-1].to_csv(tmp_path / "data.csv", index=False)
    for command in ("garch", "backtest"):
        assert "dates in 'day'" in cli(command, "data.csv", "y", status=2).stderr


@pytest.mark.parametrize("frequency", ["M", "Q"])
def test_text_index_of_periods_is_checked(frequency):
    index = pd.period_range("1990-01", periods=len(SORTED), freq=frequency).astype(str)
    series = SORTED.y.set_axis(index)
    assert sf.ar_regression(series).is_usable
    with pytest.raises(sf.InputError, match="must increase"):
        sf.ar_regression(series[::-1])


@pytest.mark.parametrize("template", ["{}", "{}-1"])
def test_text_index_of_identifiers_is_not_checked(template):
    index = [template.format(2230 - row) for row in range(len(SORTED))]
    assert sf.ar_regression(SORTED.y.set_axis(index)).is_usable
