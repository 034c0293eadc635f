"""Dates from every library, group labels, and the normalisation of text."""

import json
import pickle
import unicodedata

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import skewfit as sf

DAYS = pd.date_range("2021-03-10", periods=30).repeat(4)  # Includes a change to summer time.
EPOCH_DAYS = np.repeat(np.arange(18_696, 18_726), 4)
Y = 0.1 * (EPOCH_DAYS - 18_696) + np.random.default_rng(1).normal(size=len(DAYS))

NAIVE_FORMS = {
    **{f"pandas_{unit}": lambda d, unit=unit: d.as_unit(unit) for unit in ("s", "ms", "us", "ns")},
    "numpy_days": lambda d: d.to_numpy().astype("datetime64[D]"),
    "date_objects": lambda d: pd.Index(d.date),
    "timestamp_list": list,
    "period": lambda d: d.to_period("D"),
    "period_objects": lambda d: d.to_period("D").astype(object),
    "pandas_arrow": lambda d: d.astype("timestamp[us][pyarrow]"),
    "polars_date": lambda d: pl.Series(list(d.date)),
    "polars_datetime": lambda d: pl.Series(d.to_numpy()),
    "arrow_date32": lambda d: pa.array(list(d.date)),
    "arrow_chunked": lambda d: pa.chunked_array([d.to_numpy()[:7], d.to_numpy()[7:]]),
    "iso_text": lambda d: d.strftime("%Y-%m-%d"),
    "day_first_text": lambda d: d.strftime("%d/%m/%Y"),
    "month_first_text": lambda d: d.strftime("%m/%d/%Y"),
    "month_name_text": lambda d: d.strftime("%d %b %Y"),
}
ALL_FORMS = NAIVE_FORMS | {
    "pandas_zoned": lambda d: d.tz_localize("Europe/Paris"),
    "zoned_objects": lambda d: pd.Index(d.tz_localize("America/New_York"), dtype=object),
    "polars_zoned": lambda d: pl.Series(d.to_numpy()).dt.replace_time_zone("Europe/Paris"),
    "arrow_zoned": lambda d: pa.array(d.tz_localize("Europe/Paris")),
    "categorical": lambda d: pd.CategoricalIndex(d),
}
INDEX_FORMS = [name for name, convert in ALL_FORMS.items() if isinstance(convert(DAYS), pd.Index)]


@pytest.mark.parametrize("form", NAIVE_FORMS)
def test_date_predictor_counts_days_since_1970(form, tmp_path):
    slope, intercept = np.polyfit(EPOCH_DAYS, Y, 1)
    fit = sf.fit("y ~ day", {"y": Y, "day": NAIVE_FORMS[form](DAYS)})
    assert list(fit.coef.values()) == pytest.approx([intercept, slope], rel=1e-6)

    fit.save(tmp_path / "model.json")
    predicted = sf.load(tmp_path / "model.json").predict({"day": ["2021-05-01", None]})
    assert predicted == pytest.approx([intercept + 18_748 * slope, np.nan], nan_ok=True)


@pytest.mark.parametrize("form", ALL_FORMS)
def test_dates_select_group_and_cluster_rows(form):
    data = {"y": Y, "day": ALL_FORMS[form](DAYS), "code": EPOCH_DAYS}
    assert sf.fit("y", data, subset='day < "2021-03-30"').n == 80
    assert sf.fit("y", data, subset='day %in% c("2021-03-10", "2021-04-01")').n == 8

    clustered = sf.fit("y", data, cluster="day")
    assert clustered.std_errors == pytest.approx(sf.fit("y", data, cluster="code").std_errors)

    fits = sf.fit_each(data, "y ~ 1", by="day")
    assert [name[:10] for name in fits] == list(DAYS.unique().strftime("%Y-%m-%d"))
    assert form == "categorical" or fits[DAYS[0]] is fits[DAYS[0].date()] is fits["2021-03-10"]

    means = np.repeat(Y.reshape(-1, 4).mean(axis=1), 4)
    assert sf.fit("y ~ factor(day)", data).predict({"day": DAYS}) == pytest.approx(means, abs=1e-6)


ORDER_DEPENDENT_METHODS = {
    "garch": lambda data, **options: sf.garch("y", data, **options),
    "ar_regression": lambda data, **options: sf.ar_regression("y", data, **options),
    "partially_linear_ar": lambda data, **options: sf.partially_linear_ar("y", data, **options),
    "backtest": lambda data, **options: sf.backtest("y", data, window=100, days=2, **options),
    "newey_west": lambda data, **options: sf.fit("y", data, se="newey-west", **options),
    "with_errors": lambda data, **options: sf.fit("y", data, **options).with_errors("newey-west"),
    "unpickled": lambda data, **options: pickle.loads(
        pickle.dumps(sf.fit("y", data, **options))
    ).with_errors("newey-west"),
}


@pytest.mark.parametrize("method", ORDER_DEPENDENT_METHODS)
@pytest.mark.parametrize("form", INDEX_FORMS)
def test_unsorted_date_index_is_rejected(form, method):
    index = ALL_FORMS[form](pd.date_range("2021-01-01", periods=len(Y)))
    data = pd.DataFrame({"y": Y, "t": np.arange(len(Y))}, index=index)
    swapped = data.iloc[np.r_[:50, 51, 50, 52 : len(Y)]]
    for options in {}, {"subset": "t > 3"}:
        with pytest.raises(sf.InputError, match="must increase, but row 52 has"):
            ORDER_DEPENDENT_METHODS[method](swapped, **options)


@pytest.mark.parametrize("form", ALL_FORMS)
def test_named_date_index_labels_rows_and_has_no_gap(form):
    days = pd.date_range("2021-01-01", periods=len(Y) + 1)
    fit = sf.ar_regression("y", {"y": Y, "day": ALL_FORMS[form](days[:-1])}, index="day")
    assert sf.fitted_series(fit)["index"].iloc[-1][:10] == "2021-04-30"
    with pytest.raises(sf.InputError, match="evenly spaced, but row 6 has"):
        sf.ar_regression("y", {"y": Y, "day": ALL_FORMS[form](days.delete(5))}, index="day")


def test_date_level_of_multiindex_is_checked_unless_it_repeats():
    days = pd.date_range("2021-01-01", periods=len(Y))
    with pytest.raises(sf.InputError, match="must increase"):
        sf.ar_regression(pd.Series(Y, [["a"] * len(Y), days[::-1]]))
    panel = pd.Series(Y, pd.MultiIndex.from_product([["a", "b"], days[:60]]))
    assert sf.fit(panel, se="newey-west").is_usable


def test_single_date_is_accepted_as_new_data_and_as_group_key():
    fit = sf.fit("y ~ day", {"y": Y, "day": DAYS})
    for day in DAYS[0], DAYS[0].date(), DAYS[0].to_period("D"), "2021-03-10":
        assert fit.predict({"day": day}) == pytest.approx(fit.predict()[:1])
    fits = sf.fit_each({"y": Y, "month": DAYS.to_period("M")}, "y ~ 1", by="month")
    assert fits[pd.Period("2021-04")].n == 32


def test_newey_west_accepts_repeated_dates():
    labelled = sf.fit("y", pd.DataFrame({"y": Y}, index=DAYS), se="newey-west")
    assert labelled.std_errors == sf.fit("y", {"y": Y}, se="newey-west").std_errors


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2021-10-30", periods=len(Y), freq="h", tz="Europe/Paris"),
        pd.date_range("2021-10-30", periods=len(Y), freq="ns"),
        pd.date_range("1901-10-30", periods=len(Y), freq="ns"),
    ],
    ids=["end_of_summer_time", "nanoseconds", "nanoseconds_before_1970"],
)
def test_index_is_ordered_by_exact_instant(index):
    assert sf.ar_regression(pd.Series(Y, index)).is_usable
    with pytest.raises(sf.InputError, match="must increase"):
        sf.ar_regression(pd.Series(Y, index[::-1]))


def test_date_order_settles_ambiguous_text():
    data = {"y": Y, "day": np.repeat([f"01/{month:02}/2021" for month in range(1, 13)], 10)}
    subset = 'day < "2021-04-01"'
    with pytest.raises(sf.InputError, match=r"ambiguous.*date_order"):
        sf.fit("y", data, subset=subset)
    assert sf.fit("y", data, subset=subset, date_order="dmy").n == 30
    assert sf.fit("y", data, subset=subset, date_order="mdy").n == 120

    fit = sf.fit("y ~ day", data, date_order="dmy")
    with pytest.raises(sf.InputError, match="date_order"):
        fit.predict({"day": "01/02/2022"})
    assert fit.predict({"day": "01/02/2022"}, date_order="dmy") == fit.predict(
        {"day": "2022-02-01"}
    )


def test_dates_and_numbers_are_not_interchangeable_in_new_data():
    with pytest.raises(sf.InputError, match="fitted to dates"):
        sf.fit("y ~ day", {"y": Y, "day": DAYS}).predict({"day": EPOCH_DAYS})
    with pytest.raises(sf.InputError, match="fitted to numbers"):
        sf.fit("y ~ day", {"y": Y, "day": EPOCH_DAYS}).predict({"day": DAYS})


def test_model_saved_without_column_types_keeps_date_text_as_levels(tmp_path):
    text = DAYS.strftime("%Y-%m-%d")
    fit = sf.fit("y ~ day", {"y": Y, "day": pd.Categorical(text)})
    path = tmp_path / "model.json"
    fit.save(path)
    saved = json.loads(path.read_text())
    del saved["selection"]["column_types"]
    path.write_text(json.dumps(saved))
    for day in text, DAYS:
        assert np.array_equal(sf.load(path).predict({"day": day}), fit.predict())


@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
def test_fit_each_does_not_take_dates_for_a_response():
    fits = sf.fit_each({"y": Y, "day": DAYS})
    assert fits["y"].is_usable
    assert "holds dates" in fits["day"].warnings[0]


def test_fit_each_groups_by_mixed_codes_and_rejects_unusable_groups():
    codes = [1] * 40 + [2] * 40 + ["3A"] * 40
    assert list(sf.fit_each({"y": Y, "code": codes}, "y ~ 1", by="code")) == ["1", "2", "3A"]
    with pytest.raises(sf.InputError, match="'code' holds complex"):
        sf.fit_each({"y": Y, "code": np.ones(len(Y), complex)}, "y ~ 1", by="code")


@pytest.mark.parametrize("formula", ["y ~ zone", "y ~ day", "y ~ factor(day)"])
def test_partitions_give_the_in_memory_fit(formula):
    data = pd.DataFrame(
        {"y": Y, "zone": [2, 3] * 30 + [2, 3, 10] * 20, "day": DAYS.tz_localize("Europe/Paris")}
    )
    subset = 'day != "2021-03-11"'
    expected = sf.fit(formula, data.astype({"zone": "category"}), subset=subset).coef
    partitioned = dd.from_pandas(data, npartitions=2).astype({"zone": "category"})
    with dask.config.set(scheduler="synchronous"):
        actual = sf.fit(formula, partitioned, subset=subset).coef
    assert list(actual) == list(expected)
    assert actual == pytest.approx(expected, rel=1e-4, abs=1e-6)


def test_equivalent_unicode_is_one_level_and_one_name():
    composed, decomposed = (unicodedata.normalize(form, "Évian") for form in ("NFC", "NFD"))
    fit = sf.fit(f"y ~ {composed}", {"y": Y, decomposed: [composed, decomposed, "Zug"] * 40})
    assert list(fit.coef) == ["(Intercept)", decomposed + composed]
    expected = np.delete(Y, np.s_[2::3]).mean()
    assert fit.predict({composed: [decomposed, composed]}) == pytest.approx([expected] * 2)


@pytest.mark.parametrize("levels", [("Bern", "bern"), ("Évian", "évian")])
def test_levels_that_differ_in_case_give_a_warning(levels):
    data = {"y": Y, "town": [*levels, "Zug"] * 40}
    with pytest.warns(sf.FitWarning, match="differ only in letter case"):
        assert len(sf.fit("y ~ town", data).coef) == 3
    with pytest.warns(sf.FitWarning, match="differ only in letter case"):
        sf.fit("y", data, subset=f'town == "{levels[0]}"')
    assert "letter case" in sf.fit_each(data, "y ~ 1", by="town")[levels[0]].warnings[0]


def test_lazy_frame_error_suggests_collect():
    with pytest.raises(sf.InputError, match=r"LazyFrame.*collect\(\)"):
        sf.fit("y", pl.LazyFrame({"y": Y}))


@pytest.mark.parametrize("operator", ["<", "=="])
def test_model_without_column_types_compares_text_before_normalisation(tmp_path, operator):
    decomposed = unicodedata.normalize("NFD", "Évian")
    literal = {"<": "F", "==": "Évian"}[operator]
    cities = np.resize(["Bern", decomposed, "Évian", "Zug"], len(Y))
    fit = sf.fit(f'y ~ I(city {operator} "{literal}")', {"y": Y, "city": cities})
    path = tmp_path / "model.json"
    fit.save(path)
    saved = json.loads(path.read_text())
    del saved["selection"]["column_types"]
    path.write_text(json.dumps(saved))

    intercept, slope = fit.coef.values()
    is_true = cities < literal if operator == "<" else cities == literal
    assert sf.load(path).predict({"city": cities}) == pytest.approx(intercept + slope * is_true)
