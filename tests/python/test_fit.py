import copy
import json
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import skewfit as sf

HOUSES = (
    "log(price) ~ log(lotsize) + bed3 + bed4plus + bath2 + bath3plus + stories + garage1"
    " + garage2plus + driveway + recreation + fullbase + gasheat + aircon + prefer"
)


def test_house_prices(real_data):
    fit = sf.fit(
        HOUSES, pd.read_csv(real_data("house-prices.csv")), family="gtl", correction="none"
    )
    assert (fit.status, fit.n, fit.warnings) == ("converged", 546, [])
    assert fit.loglik == pytest.approx(91.178265, abs=1e-6)
    assert fit.params["alpha"] == pytest.approx(0.00969, abs=1e-5)
    assert fit.std_errors["delta"] == pytest.approx(0.02526, abs=1e-5)
    tests = fit.normality_tests(p_values="asymptotic")
    assert {name: test.statistic for name, test in tests.items()} == pytest.approx(
        {"wald": 8.4965, "lr": 11.4334, "lm": 8.1705, "vuong": -1.6894}, abs=1e-3
    )
    assert len(fit.beside_least_squares()) == 15


def test_result_metadata(frame):
    fit = sf.fit("y ~ x", frame, family="est", fixed={"df": 5}, formulas={"scale": "~ years"})
    assert (fit.model, fit.family, fit.formula) == ("regression", "est", "y ~ x")
    assert fit.loglik == pytest.approx(fit.distribution(frame).logpdf(frame.y).sum())
    assert fit.aic == pytest.approx(2 * fit.free_parameters - 2 * fit.loglik)
    assert fit.params["df"] == 5
    table = fit.estimates(level=0.9)
    assert table.loc["df", "kind"] == "fixed"
    quantile = stats.t.ppf(0.95, table["df"]["x"])
    assert table.upper["x"] == pytest.approx(fit.coef["x"] + quantile * fit.std_errors["x"])
    assert fit.covariance().loc["x", "x"] == pytest.approx(fit.std_errors["x"] ** 2)
    assert json.loads(fit.to_json())["loglik"] == fit.loglik
    assert "scale:years" in fit.summary()


def test_inference(frame):
    small, full = sf.fit("y ~ x", frame), sf.fit("y ~ x + group", frame, correction="none")
    lr = sf.lr_test(small, full)
    assert (lr.statistic, lr.df) == pytest.approx((2 * (full.loglik - small.loglik), 2))
    assert lr.p_value == pytest.approx(stats.chi2.sf(lr.statistic, 2))
    z = (full.coef["x"] - 2) / full.std_errors["x"]
    assert full.wald_test("x = 2").statistic == pytest.approx(z**2)
    assert full.wald_test(["groupb = 0", "groupc = 0"]).df == 2
    assert sf.vuong_test(sf.fit("y ~ x + group", frame, family="logistic"), full).statistic > 0
    profile = full.intervals("profile", names="x")
    held = sf.fit("y ~ x + group", frame, fixed={"x": profile.upper["x"]})
    assert 2 * (full.loglik - held.loglik) == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-3)
    assert full.balance("group")["actual"].iloc[-1] == pytest.approx(frame.y.sum())


def test_errors_and_groups_can_be_chosen_after_the_fit(frame):
    fit = sf.fit("y ~ x", frame, subset="years > 1")
    expected = sf.fit("y ~ x", frame, subset="years > 1", cluster="firm").std_errors
    assert fit.with_errors(cluster="firm", data=frame).std_errors == expected
    assert fit.with_errors(cluster=frame.firm[::-1]).std_errors == expected
    totals = frame[frame.years > 1].groupby("group").y.sum()
    for table in (fit.balance("group", data=frame), fit.balance(frame.group)):
        assert list(table.actual) == pytest.approx([*totals, totals.sum()])


def test_scores_and_profiles(frame):
    fit = sf.fit("y ~ x", frame)
    slopes = frame.x * fit.residuals().raw / fit.params["scale"] ** 2
    assert list(fit.scores().x) == pytest.approx(list(slopes))
    held = sf.fit("y ~ x", frame, fixed={"x": 2})
    assert list(fit.profile("x", values=[2]).loglik) == pytest.approx([held.loglik])


def test_rows_keep_their_labels(frame):
    frame.index = [f"row {i}" for i in frame.index]
    frame.loc["row 1", "x"] = np.nan
    fit = sf.fit("y ~ x", frame, subset="years > 1")
    used = frame[frame.years > 1].dropna()
    for table in (fit.residuals(), fit.data, fit.predict(quantiles=0.5)):
        assert list(table.index) == list(used.index)
    assert fit.residuals().raw.to_numpy() == pytest.approx(used.y - fit.predict(used))
    assert list(fit.predict(frame, interval="prediction").index) == list(frame.index)


def test_prediction(frame):
    fit = sf.fit("cost ~ x", frame, family="tweedie", exposure="years")
    new = {"x": [0, 1, None], "years": [1, 2, 1]}
    means = fit.predict(new)
    assert type(means) is np.ndarray
    expected = np.exp(fit.coef["(Intercept)"] + np.array([0, 1, np.nan]) * fit.coef["x"])
    assert means == pytest.approx(expected, nan_ok=True)
    with pytest.raises(sf.InputError, match="unknown column 'x'"):
        fit.predict({"years": [1]})
    distribution = sf.distribution(
        "tweedie", mean=means[1], dispersion=fit.params["dispersion"] / 2, power=fit.params["power"]
    )
    row = fit.predict(new, quantiles=[0.9], zero_probability=True).iloc[1]
    assert sorted(row) == pytest.approx(
        sorted([distribution.mean(), distribution.ppf(0.9), distribution.zero_mass()])
    )


def test_exposure_array_is_required_again_for_prediction(frame):
    named = sf.fit("cost ~ x", frame, family="tweedie", exposure="years")
    fit = sf.fit("cost ~ x", frame, family="tweedie", exposure=frame.years)
    got = fit.predict(frame, exposure=frame.years, quantiles=0.9)
    assert got.equals(named.predict(frame, quantiles=0.9))
    with pytest.raises(sf.InputError, match=r"\(exposure\)"):
        fit.predict(frame, quantiles=0.9)
    with pytest.raises(sf.InputError, match="only for a fit that was given it as an array"):
        named.predict(frame, exposure=frame.years)


def test_median_fallback_is_reported(frame):
    fit = sf.fit("y ~ x", frame, family="t", fixed={"df": 1})
    with pytest.warns(sf.FitWarning, match="medians"):
        assert fit.predict({"x": [0]}) == pytest.approx([fit.coef["(Intercept)"]])


def test_save_load_and_reattach_data(frame, tmp_path):
    fit = sf.fit("y ~ poly(x, 2) + group", frame, family="est", subset="years > 1")
    fit.save(tmp_path / "model.json")
    loaded = sf.load(tmp_path / "model.json")
    assert loaded.summary() == fit.summary()
    assert_array_equal(loaded.predict(frame), fit.predict(frame))
    with pytest.raises(sf.InputError, match="rows"):
        loaded.residuals()
    assert loaded.with_data(frame).residuals().equals(fit.residuals())


@pytest.mark.parametrize("clone", [lambda x: pickle.loads(pickle.dumps(x)), copy.deepcopy])
def test_a_pickle_keeps_the_rows(frame, clone):
    fit = sf.fit("y ~ x + group", frame.set_axis(frame.index * 2), subset="years > 1")
    assert clone(fit).residuals().equals(fit.residuals())
    assert not clone(sf.fit("y ~ x", frame, keep_data=False)).has_data


def test_unusable_fit_warns_at_call_site():
    with pytest.warns(sf.FitWarning) as caught:
        fit = sf.fit("y ~ x", {"y": [2, 4, 6, 8, 10], "x": [1, 2, 3, 4, 5]})
    assert (fit.status, fit.is_usable) == ("degenerate", False)
    assert [str(warning.message) for warning in caught] == fit.warnings
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "years"}, "counts.*exposure"),
        ({"famly": "t"}, "did you mean 'family'"),
        ({"family": 3}, "family must be a string, not 3"),
        ({"fixed": [4]}, "fixed must be a dict"),
        ({"fixed": {"scale": "wide"}}, r"fixed\['scale'\] must be a number"),
        ({"threads": 1.5}, "threads must be a whole number"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"keep_data": "no"}, "True or False"),
        ({"counts": [1, 2, 3]}, "3 rows"),
    ],
)
def test_bad_options(frame, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        sf.fit("y ~ x", frame, **options)
    assert type(pickle.loads(pickle.dumps(caught.value))) is sf.InputError


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["y ~ x"], "needs data"),
        (["y ~ x", "file.csv"], "data must be"),
        (["y ~ agee", {"y": [1], "age": [1]}], "did you mean 'age'"),
        ([[1, 2, 3], "gamma"], "family="),
        ([{"a": [1], "b": [2]}], "need a formula"),
        ([[]], "no rows"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(sf.InputError, match=message):
        sf.fit(*arguments)


def test_options_take_numpy_scalars_and_none(frame):
    fixed = pd.Series({"df": 4})
    fit = sf.fit(
        "y", frame, family="t", fixed=fixed, threads=np.int8(1), keep_data=np.False_, se=None
    )
    assert (fit.params["df"], fit.has_data) == (4, False)


def test_names_are_escaped_in_notebook(frame):
    frame["group"] = frame.group.replace("b", "b<script>")
    page = sf.fit("y ~ group + I(x < 0)", frame)._repr_html_()
    assert "<script" not in page
    assert "groupb&lt;script&gt;" in page
    assert "x &lt; 0" in page


def test_numpy_is_the_only_dependency(python):
    code = """
import sys
sys.modules["pandas"] = None
import skewfit as sf
fit = sf.fit("y ~ x", {"y": [1, 3, 2, 5], "x": [0, 1, 2, 3]})
table = fit.estimates()
print(type(table).__name__, table.index[1], round(table["estimate"][1], 6))
assert "std_error" in repr(table)
print([name for name in ("scipy", "polars", "pyarrow", "sklearn") if name in sys.modules])
"""
    assert python(code) == "Table x 1.1\n[]\n"


def loglik_of(seed):
    values = sf.distribution("est", skew=0.3, df=4).rvs(30_000, seed=seed)
    return sf.fit(values, family="est", threads=2).loglik


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_threads_and_forks_give_identical_results():
    expected = [loglik_of(seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(loglik_of, range(4))) == expected
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map_async(loglik_of, range(4)).get(timeout=60) == expected


def test_another_thread_runs_and_can_interrupt_a_fit(python):
    code = """
import signal, threading
import skewfit as sf
signal.signal(signal.SIGINT, signal.default_int_handler)
values = sf.distribution("est", skew=0.3, df=4).rvs(100_000, seed=1)
threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
try:
    sf.fit(values, family="est", se="bootstrap", replicates=100_000, threads=2)
except KeyboardInterrupt:
    print(sf.fit([1, 2, 4]).status)
"""
    assert python(code) == "converged\n"


def test_the_interpreter_can_exit_while_daemon_threads_fit(python):
    code = """
import threading, time
import skewfit as sf
values = sf.distribution("est", skew=0.3, df=4).rvs(20_000, seed=1)
for replicates in (20, 100_000):
    options = {"family": "est", "se": "bootstrap", "replicates": replicates, "threads": 1}
    threading.Thread(target=sf.fit, args=[values], kwargs=options, daemon=True).start()
class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.4)
time.sleep(0.02)
time.slow_exit = SlowExit()
print("done")
"""
    assert python(code) == "done\n"


def test_few_clusters_warn(frame):
    for se in "cluster", "bootstrap":
        with pytest.warns(sf.FitWarning, match="only 3 clusters"):
            sf.fit("y ~ x", frame, cluster="group", se=se, replicates=50)
    nested = sf.fit("y ~ x + factor(firm)", frame, cluster="firm")
    assert "pooled variance where the leverage is 1" in nested.corrections


def test_a_column_can_be_subtracted_from_the_dot(frame):
    data = frame[["y", "x", "group", "years"]].assign(high=frame["y"] > frame["y"].median())
    data.loc[data.index[0], "years"] = np.nan
    fit = sf.fit("y ~ . - years - high", data, formulas={"scale": "~ . - years - group - high"})
    assert fit.loglik == sf.fit("y ~ x + group", data, formulas={"scale": "~ x"}).loglik
    assert fit.n == len(data)
    choice = sf.binary("high ~ . - y - years - group", data, family="logistic")
    assert list(choice.coef) == ["(Intercept)", "x"]


def test_a_wald_test_of_a_term_covers_its_coefficients(frame):
    data = frame.assign(group_size=np.cos(frame.firm))
    fit = sf.fit(
        "y ~ group * x + group_size + ns(years, df = 3)", data, cluster="firm", correction="none"
    )
    for term, names in {
        "group": ["groupb", "groupc"],
        "group:x": ["groupb:x", "groupc:x"],
        "ns(years,df=3)": [f"ns(years, df = 3){k}" for k in (1, 2, 3)],
    }.items():
        values = np.array([fit.coef[name] for name in names])
        statistic = values @ np.linalg.solve(fit.covariance().loc[names, names], values)
        test = fit.wald_test(term)
        assert (test.df, test.statistic) == (len(names), pytest.approx(statistic))
    for text in "group + x", "group - x", "group * x", "factor(firm)", ".":
        with pytest.raises(sf.InputError, match="unknown estimate"):
            fit.wald_test(text)


@pytest.mark.parametrize("rare", ["a", "z"])
def test_joint_test_keeps_size_and_power_with_single_cluster_level(rare):
    def p_values(seed, effect):
        rng = np.random.default_rng(seed)
        firm = np.repeat(np.arange(200), 5)
        kinds = rng.choice(["b", "c", "d"], 200)
        kinds[0] = rare
        y = effect * (kinds == "c")[firm] + rng.normal(size=200)[firm] / 2 + rng.normal(size=1000)
        data = {"y": y, "kind": kinds[firm], "firm": firm}
        full = sf.fit("y ~ kind", data, cluster="firm")
        restricted = sf.fit("y ~ 1", data, cluster="firm")
        return full.wald_test("kind").p_value, sf.lr_test(restricted, full).p_value

    assert max(p_values(0, effect=1)) < 1e-6
    assert np.mean([np.less(p_values(seed, effect=0), 0.05) for seed in range(60)]) < 0.12


@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
@pytest.mark.parametrize("empty_level", [False, True])
def test_large_tweedie_sample_matches_fit_with_counts(empty_level):
    rng = np.random.default_rng(4)
    few = pd.DataFrame({"x": rng.normal(size=800), "zone": rng.choice(list("abcdef"), 800)})
    distribution = sf.distribution("tweedie", mean=np.exp(1 + few.x), dispersion=2, power=1.5)
    few["y"] = distribution.rvs(800, seed=1) * ((few.zone != "f") | (not empty_level))
    counted = sf.fit("y ~ x + zone", few.assign(copies=80), family="tweedie", counts="copies")
    many = sf.fit("y ~ x + zone", few.loc[np.tile(few.index, 80)], family="tweedie")
    assert many.status == counted.status == ("boundary" if empty_level else "converged")
    assert many.loglik == pytest.approx(counted.loglik, abs=1e-5)
    assert many.coef["x"] == pytest.approx(counted.coef["x"], abs=1e-7)
