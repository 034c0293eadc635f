"""A result that is given data again recognises its rows, aligns them, or treats them as new."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")

MODELS = {
    "normal": lambda data, **options: sf.fit("y ~ x + group", data, **options),
    "subset": lambda data, **options: sf.fit(
        "y ~ incomplete", data, subset="years < 1.8", **options
    ),
    "tweedie": lambda data, **options: sf.fit(
        "cost ~ x", data, family="tweedie", exposure="years", **options
    ),
    "censored": lambda data, **options: sf.fit(
        "pmin(y, 3) ~ x", data, family="logistic", right_censored="y > 3", **options
    ),
    "counts": lambda data, **options: sf.fit("y ~ x", data, counts="times", **options),
    "lq": lambda data, **options: sf.fit("y ~ x", data, criterion="lq", q=0.8, **options),
    "huber": lambda data, **options: sf.fit("y ~ x", data, criterion="huber", **options),
    "penalised": lambda data, **options: sf.fit(
        "exp(y / 6) ~ x", data, family="skewnormal", penalty="always", **options
    ),
    "binary": lambda data, **options: sf.binary("works ~ x + z", data, **options),
    "selection": lambda data, **options: sf.selection("wage ~ x", "works ~ x + z", data, **options),
    "switching": lambda data, **options: sf.switching("y ~ x", "works ~ x + z", data, **options),
    "iv": lambda data, **options: sf.iv("y ~ x", "~ z", data, **options),
}
SERIES_MODELS = {
    "garch": lambda data, **options: sf.garch("ret ~ 1", data, ar=1, **options),
    "ar_regression": lambda data, **options: sf.ar_regression("ret ~ 1", data, ar=2, **options),
    "partially_linear_ar": lambda data, **options: sf.partially_linear_ar(
        "ret", data, family="normal", **options
    ),
}
STORAGE_FORMS = ["in_memory", "pickled", "no_data", "saved", "saved_without_fingerprint"]


def simulate_rows(seed, row_count=240):
    rng = np.random.default_rng(seed)
    firm = rng.integers(20, size=row_count)
    z = rng.normal(size=row_count)
    x = z + rng.normal(size=20)[firm] + rng.normal(size=row_count)
    y = 1 + 0.5 * x + rng.normal(size=20)[firm] + rng.logistic(size=row_count)
    works = z + rng.normal(size=row_count) > 0
    return pd.DataFrame(
        {
            "y": y,
            "x": x,
            "z": z,
            "incomplete": np.where(rng.random(row_count) < 0.1, np.nan, x),
            "group": rng.choice(["a", "b", "c"], row_count),
            "firm": firm,
            "years": rng.uniform(0.5, 2, row_count),
            "cost": rng.gamma(2, size=row_count) * rng.poisson(1, row_count),
            "times": rng.integers(3, size=row_count),
            "works": works,
            "wage": np.where(works, y, np.nan),
        }
    )


def simulate_series(seed, row_count=300):
    returns, variance = np.random.default_rng(seed).normal(size=row_count), 1.0
    for index in range(1, row_count):
        shock = np.sqrt(variance) * returns[index]
        returns[index] = 0.4 * returns[index - 1] + shock
        variance = 0.1 + 0.2 * shock**2 + 0.7 * variance
    return pd.DataFrame({"ret": returns, "time": np.arange(row_count)})


def fit_and_store(fit_model, data, form, tmp_path):
    """A fit of `data` as it is after one of `STORAGE_FORMS`."""
    fit = fit_model(data, keep_data=form != "no_data")
    if form == "pickled":
        return pickle.loads(pickle.dumps(fit))
    if not form.startswith("saved"):
        return fit
    path = tmp_path / "model.json"
    fit.save(path)
    if form == "saved_without_fingerprint":
        saved = json.loads(path.read_text())
        del saved["selection"]["fingerprint"]
        path.write_text(json.dumps(saved))
    return sf.load(path)


def round_to_15_digits(data):
    return pd.read_csv(io.StringIO(data.to_csv(index=False, float_format="%.15g")))


def read_fingerprint(fit, tmp_path):
    fit.save(tmp_path / "model.json")
    return json.loads((tmp_path / "model.json").read_text())["selection"]["fingerprint"]


def assert_same_errors(actual, expected):
    assert actual.std_errors == pytest.approx(expected.std_errors, rel=1e-5, nan_ok=True)


@pytest.mark.parametrize("form", STORAGE_FORMS)
@pytest.mark.parametrize("model", MODELS)
def test_permuted_rows_give_the_same_answers_and_other_rows_raise(model, form, tmp_path):
    seed = list(MODELS).index(model) * len(STORAGE_FORMS) + STORAGE_FORMS.index(form)
    data = simulate_rows(seed)
    expected = MODELS[model](data, cluster="firm")
    fit = fit_and_store(MODELS[model], data, form, tmp_path)
    permuted = data.sample(frac=1, random_state=seed)

    unlabelled = permuted.reset_index(drop=True)
    for given in (permuted, unlabelled, pl.DataFrame(unlabelled.to_dict("list"))):
        assert_same_errors(fit.with_errors(cluster="firm", data=given), expected)
    assert_same_errors(fit.with_errors(cluster="firm", data=round_to_15_digits(permuted)), expected)
    pd.testing.assert_series_equal(
        fit.with_data(permuted).residuals()["raw"].sort_index(), expected.residuals()["raw"]
    )

    mispaired = data.assign(**{name: permuted[name].to_numpy() for name in ("x", "incomplete")})
    for other in (simulate_rows(seed + 1000), mispaired, data.iloc[:-20]):
        with pytest.raises(sf.InputError):
            fit.with_data(other)
        with pytest.raises(sf.InputError):
            fit.with_errors(cluster="firm", data=other)


@pytest.mark.parametrize("form", STORAGE_FORMS)
def test_one_changed_cell_is_detected(form, tmp_path):
    data = simulate_rows(1)
    fit = fit_and_store(MODELS["normal"], data, form, tmp_path)
    for column, value in [("y", data.y[7] + 1e-3), ("group", "a" if data.group[7] != "a" else "b")]:
        changed = data.copy()
        changed.loc[7, column] = value
        with pytest.raises(sf.InputError, match="not the rows that the model was fitted to"):
            fit.with_data(changed)


def test_fingerprint_does_not_depend_on_storage(tmp_path):
    data = simulate_rows(2)
    formula = "y ~ group + factor(firm) + works"
    expected = read_fingerprint(sf.fit(formula, data), tmp_path)
    converted = data.astype({"firm": "category", "works": float}).assign(
        group=pd.Categorical(data.group, categories=["unused", "c", "b", "a"])
    )
    for given in (converted, data.astype({"firm": float}), data.to_dict("list")):
        assert read_fingerprint(sf.fit(formula, given, keep_data=False), tmp_path) == expected


def test_partitioned_fit_has_the_fingerprint_of_all_its_rows(tmp_path):
    dask = pytest.importorskip("dask")
    dask_dataframe = pytest.importorskip("dask.dataframe")
    data = simulate_rows(3)
    expected = sf.fit("y ~ incomplete + group", data, subset="firm > 2")
    with dask.config.set(scheduler="synchronous"):
        partitioned = dask_dataframe.from_pandas(data, npartitions=3)
        fit = sf.fit("y ~ incomplete + group", partitioned, subset="firm > 2")

    assert read_fingerprint(fit, tmp_path) == read_fingerprint(expected, tmp_path)
    assert len(fit.with_data(data.iloc[::-1]).residuals()) == expected.n
    with pytest.raises(sf.InputError, match="'y' differ"):
        fit.with_data(data.assign(y=data.y + 1))


def test_tied_rows_are_paired_by_label_and_never_guessed():
    data = simulate_rows(4)
    fit = sf.binary("works ~ group", data)
    expected = sf.binary("works ~ group", data, cluster="firm")
    ordered = data.sort_values("firm")
    assert_same_errors(fit.with_errors(cluster="firm", data=ordered), expected)
    assert_same_errors(fit.with_errors(cluster="firm", data=ordered[["firm"]]), expected)
    assert_same_errors(fit.with_errors(cluster=ordered.firm), expected)
    assert_same_errors(fit.with_errors(cluster=ordered.firm.to_numpy(), data=ordered), expected)

    unlabelled = ordered.reset_index(drop=True)
    with pytest.raises(sf.InputError, match="a different 'firm'"):
        fit.with_errors(cluster="firm", data=unlabelled)
    reattached = fit.with_data(unlabelled)
    assert_same_errors(reattached.with_errors(cluster="firm", data=unlabelled), expected)
    assert_same_errors(reattached.with_errors(cluster=unlabelled.firm.to_numpy()), expected)
    with pytest.raises(sf.InputError, match="index of data"):
        fit.with_errors(cluster="firm", data=data[["firm"]].set_axis(data.index + 1000))


def test_new_cluster_values_replace_earlier_ones():
    data = simulate_rows(5)
    fit = sf.fit("y ~ x", data, cluster=data.firm.to_numpy())
    coarse = data.firm.to_numpy() // 2
    expected = sf.fit("y ~ x", data, cluster=coarse)
    for cluster in (coarse, np.datetime64("2021-01-01") + coarse):
        assert_same_errors(pickle.loads(pickle.dumps(fit.with_errors(cluster=cluster))), expected)


def test_rows_dropped_for_a_missing_cluster_stay_dropped():
    data = simulate_rows(6)
    data["firm"] = data.firm.where(data.incomplete.notna())
    fit = sf.fit("y ~ x", data, cluster="firm").with_errors("sandwich")
    assert fit.with_data(data).residuals().equals(fit.residuals())
    assert fit.balance(data=data).equals(fit.balance())


@pytest.mark.parametrize("form", ["in_memory", "no_data", "saved"])
def test_order_dependent_errors_use_the_fitted_order(form, tmp_path):
    data = simulate_rows(7)
    original = sf.fit("y ~ x", data)
    fit = fit_and_store(lambda rows, **o: sf.fit("y ~ x", rows, **o), data, form, tmp_path)
    permuted = data.sample(frac=1, random_state=7)
    reattached = fit.with_data(permuted)

    assert np.array_equal(reattached.predict(), original.predict(permuted))
    for options in ({"se": "newey-west", "lags": 4}, {"se": "bootstrap", "replicates": 50}):
        expected = original.with_errors(**options).std_errors
        assert reattached.with_errors(**options).std_errors == expected
    if form != "in_memory":
        with pytest.raises(sf.InputError, match="depends on the row order"):
            fit.with_data(permuted.reset_index(drop=True)).with_errors("newey-west", lags=4)


@pytest.mark.parametrize("form", STORAGE_FORMS)
@pytest.mark.parametrize("model", ["normal", "tweedie", "binary"])
def test_balance_totals_the_rows_that_it_is_given(model, form, tmp_path):
    fit = fit_and_store(MODELS[model], simulate_rows(8), form, tmp_path)
    response = {"normal": "y", "tweedie": "cost", "binary": "works"}[model]
    for holdout in (simulate_rows(9), simulate_rows(10, row_count=50)):
        weights = holdout.years if model == "tweedie" else 1
        totals = fit.balance("group", data=holdout).set_index("level").drop("(all)")
        actual = (weights * holdout[response]).groupby(holdout.group).sum()
        predicted = pd.Series(weights * fit.predict(holdout)).groupby(holdout.group).sum()
        np.testing.assert_allclose(totals.actual, actual, rtol=1e-10)
        np.testing.assert_allclose(totals.expected, predicted, rtol=1e-10)


def test_balance_on_a_holdout_too_small_to_fit():
    data = simulate_rows(21)
    fit = sf.fit("y ~ poly(x, 3) + relevel(group, ref = 'b')", data)
    assert list(fit.balance().level) == ["b", "a", "c", "(all)"]
    holdout = data[data.group == "c"].head(2)
    totals = fit.balance(data=holdout)
    assert list(totals.level) == ["c", "(all)"]
    np.testing.assert_allclose(totals.expected, fit.predict(holdout).sum())


def test_balance_takes_rows_that_the_subset_held_out():
    data = simulate_rows(11)
    is_training = (data.firm < 15).to_numpy()
    holdout = data[~is_training]
    for subset in ("firm < 15", is_training):
        fit = sf.fit("y ~ x", data, subset=subset)
        assert fit.balance(data=holdout).actual.iloc[-1] == pytest.approx(holdout.y.sum())
        assert fit.balance("group", data=data).n.iloc[-1] == is_training.sum()


def test_balance_on_a_holdout_needs_its_exposure():
    data, holdout = simulate_rows(12), simulate_rows(13)
    fit = sf.fit("cost ~ x", data, family="tweedie", exposure=data.years.to_numpy())
    assert fit.balance("group", data=data).exposure.iloc[-1] == pytest.approx(data.years.sum())
    with pytest.raises(sf.InputError, match=r"also need the column '\(exposure\)'"):
        fit.balance(data=holdout)
    totals = fit.balance(data=holdout, exposure=holdout.years)
    assert totals.exposure.iloc[-1] == pytest.approx(holdout.years.sum())


@pytest.mark.parametrize("form", STORAGE_FORMS)
@pytest.mark.parametrize("model", SERIES_MODELS)
def test_series_forecasts_from_a_later_window(model, form, tmp_path):
    data = simulate_series(14, row_count=500)
    fit = fit_and_store(SERIES_MODELS[model], data[:250], form, tmp_path)
    window = fit.with_data(data[249:499])

    # The one-step forecast is the filtered distribution of the row that follows the window.
    following = sf.fitted_series(fit.with_data(data[249:])).iloc[-1]
    window.save(tmp_path / "window.json")
    for copy in (window, pickle.loads(pickle.dumps(window)), sf.load(tmp_path / "window.json")):
        assert copy.predict()[0] == pytest.approx(following["mean"], rel=1e-8)
        expected_var = stats.norm.ppf(0.01, following["mean"], following["volatility"])
        assert sf.risk(copy, levels=[0.01])["var"].iloc[0] == pytest.approx(expected_var, rel=1e-6)
        assert copy.with_data(data[:250]).predict() == fit.predict()
        assert copy.with_data(round_to_15_digits(data[:250])).notes == fit.notes

    assert window.params == fit.params
    np.testing.assert_allclose(window.residuals().fitted, sf.fitted_series(window)["mean"])
    with pytest.raises(sf.InputError, match="another window"):
        window.with_errors("sandwich")


def test_autoregression_forecast_from_a_window_follows_its_recursion():
    data = simulate_series(15)
    fit = sf.ar_regression("ret ~ 1", data[:200])
    loc, phi = fit.params["loc"], fit.params["phi"]
    expected = loc + phi ** np.arange(1, 4) * (data.ret.iloc[-1] - loc)
    np.testing.assert_allclose(fit.with_data(data[200:]).predict(horizon=3), expected)


@pytest.mark.parametrize("form", ["in_memory", "no_data", "saved"])
@pytest.mark.parametrize("model", SERIES_MODELS)
def test_permuted_series_is_restored_by_an_index_or_raises(model, form, tmp_path):
    data = simulate_series(16)
    expected = sf.fitted_series(SERIES_MODELS[model](data))
    fit = fit_and_store(SERIES_MODELS[model], data, form, tmp_path)
    permuted = data.sample(frac=1, random_state=16)
    pd.testing.assert_frame_equal(sf.fitted_series(fit.with_data(permuted)), expected)
    with pytest.raises(sf.InputError, match="another order"):
        fit.with_data(permuted.reset_index(drop=True))


def test_series_index_column_restores_the_order_and_checks_a_window():
    data = simulate_series(17)
    fit = sf.garch("ret ~ 1", data[:200], index="time", keep_data=False)
    assert fit.with_data(data[:200][::-1].to_dict("list")).notes == fit.notes
    with pytest.raises(sf.InputError, match="must increase"):
        fit.with_data(data[200:][::-1].to_dict("list"))


def test_command_line_checks_and_uses_new_rows(cli, tmp_path):
    data, holdout, series = simulate_rows(18), simulate_rows(19), simulate_series(20)
    for name, rows in {"holdout": holdout, "later": series[150:]}.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    series[:200][::-1].to_csv(tmp_path / "reversed.csv", index=False)
    sf.fit("y ~ x + group", data).save(tmp_path / "model.json")
    garch = sf.garch("ret ~ 1", series[:200])
    garch.save(tmp_path / "garch.json")

    def read_output(*arguments):
        return pd.read_csv(io.StringIO(cli(*arguments).stdout))

    totals = read_output("balance", "model.json", "holdout.csv")
    assert totals.actual.iloc[-1] == pytest.approx(holdout.y.sum())
    window = garch.with_data(series[150:])
    risks = read_output("risk", "garch.json", "--history", "later.csv")
    np.testing.assert_allclose(risks["var"], sf.risk(window)["var"])
    forecast = read_output("predict", "garch.json", "--history", "later.csv", "--quantiles", "0.1")
    np.testing.assert_allclose(forecast, window.predict(quantiles=[0.1]))
    assert "another order" in cli("fitted-series", "garch.json", "reversed.csv", status=2).stderr


@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
def test_model_without_fingerprint_accepts_its_rows_at_a_cusp(tmp_path):
    def fit_cusp(data, **options):
        return sf.fit("y ~ x + z", data, family="ep", fixed={"power": 0.5}, **options)

    data = simulate_rows(5, row_count=30)
    fit = fit_and_store(fit_cusp, data, "saved_without_fingerprint", tmp_path)

    assert len(fit.with_data(data).residuals()) == len(data)
    with pytest.raises(sf.InputError):
        fit.with_data(data.assign(y=1.01 * data.y))
