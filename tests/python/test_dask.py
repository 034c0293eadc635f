"""Work on a real cluster of two worker processes gives the numbers of a local run."""

import os
import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import skewfit as sf


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster, set_as_default=False) as connected:
        yield connected


@pytest.fixture(autouse=True)
def in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(scope="module")
def rows():
    """Simulated rows, three times what a pilot takes. Partitions differ in their levels."""
    rng = np.random.default_rng(7)
    n = 30_000
    x, years = rng.normal(size=n), rng.uniform(0.5, 2, n)
    group = np.sort(rng.choice(["a", "b", "c"], n))[::-1].astype(object)
    group[20_001:20_004] = "rare"
    line = 1 + 2 * x + (group == "b")
    costs = sf.distribution("tweedie", mean=np.exp(x / 2), dispersion=2 / years, power=1.5)
    return pd.DataFrame(
        {
            "y": line + sf.distribution("est", skew=-0.3, df=5).rvs(n, seed=1),
            "light": line + rng.normal(size=n),
            "cost": costs.rvs(seed=2),
            "size": np.exp(x / 3) * rng.gamma(3, size=n),
            "x": x,
            "group": group,
            "years": years,
            "firm": rng.integers(40, size=n),
        }
    )


def split(rows):
    return dd.from_pandas(rows, npartitions=4)


def assert_same_fit(actual, local):
    assert (actual.status, actual.warnings) == (local.status, local.warnings)
    assert actual.n == pytest.approx(local.n, rel=1e-14)
    assert actual.loglik == pytest.approx(local.loglik, abs=1e-6)
    a, b = actual.estimates(), local.estimates()
    assert list(a.index) == list(b.index)
    # The solver stops within 1e-6 of the maximum log-likelihood, or 0.001 standard errors.
    assert not (abs(a.estimate - b.estimate) > 1e-3 * b.std_error).any()
    assert list(a.estimate.isna()) == list(b.estimate.isna())
    np.testing.assert_allclose(a.std_error, b.std_error, rtol=1e-3)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y", {"family": "t"}),
        ("y ~ x * group", {"family": "est"}),
        ("y ~ x + factor(firm)", {"family": "t", "se": "sandwich"}),
        ("y ~ x + relevel(group, 'b')", {"formulas": {"scale": "~ years"}, "se": "sandwich"}),
        ("y ~ x + offset(years)", {"family": "gtl", "fixed": {"x": 2}, "counts": "firm %% 3"}),
        ("y ~ x + group", {"family": "skewnormal"}),
        ("light ~ x + group", {"family": "ep"}),
        ("light ~ poly(years + 300, 2, raw = TRUE)", {}),
        ("light ~ ns(x, knots = 0, Boundary.knots = c(-2, 2))", {"truncate_below": -20}),
        ("cost ~ x + group", {"family": "tweedie", "exposure": "years"}),
        ("y ~ x", {"exposure": "100 * years"}),
        ("size ~ x", {"family": "weibull", "right_censored": "years > 1.8"}),
    ],
)
def test_partitions_give_the_fit_of_all_the_rows(rows, formula, options):
    assert_same_fit(sf.fit(formula, split(rows), **options), sf.fit(formula, rows, **options))


@pytest.mark.parametrize("formula", ["size ~ x + group", "size ~ group + factor(firm)"])
def test_partitions_give_the_df_of_a_rare_gamma_level(rows, formula):
    actual, expected = (sf.fit(formula, data, family="gamma") for data in (split(rows), rows))
    assert_same_fit(actual, expected)
    assert expected.estimates().df["grouprare"] < 30
    np.testing.assert_allclose(actual.estimates().df, expected.estimates().df, rtol=1e-3)


@pytest.mark.parametrize("sign", ["", "-"])
def test_sign_of_small_slant_matches_unpartitioned_fit(rows, sign):
    formula = f"I({sign}light) ~ x + group"
    fit, local = (sf.fit(formula, d, family="skewnormal") for d in (split(rows), rows))
    assert fit.loglik == pytest.approx(local.loglik, abs=1e-6)
    assert fit.params["slant"] == pytest.approx(local.params["slant"], abs=1e-3)


@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
def test_aliasing_is_that_of_all_the_rows(rows):
    data = rows.assign(twice=2 * rows.x, nearly=rows.x)
    ordinary = data.index[(data.x.abs() < 1) & (data.light.abs() < 2)]
    data.loc[ordinary[5000], "nearly"] += 0.5
    fit = sf.fit("light ~ x + twice + nearly", split(data))
    assert np.isnan(fit.coef["twice"]) and np.isfinite(fit.coef["nearly"])
    assert_same_fit(fit, sf.fit("light ~ x + twice + nearly", data))


@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
def test_all_zero_level_is_diagnosed(rows):
    data = rows.assign(cost=rows.cost.where(rows.group != "rare", 0))
    options = {"family": "tweedie", "fixed": {"power": 1.5}}
    fit = sf.fit("cost ~ group", split(data), **options)
    assert fit.status == "boundary"
    assert_same_fit(fit, sf.fit("cost ~ group", data, **options))


def test_rows_left_out_are_counted_and_may_empty_a_partition(rows):
    data = rows.assign(
        x=rows.x.where(rows.index >= 8000), group=pd.Categorical(rows.group, ["rare", *"cab"])
    )
    fit, local = (sf.fit("y ~ x + group", d, subset="group != 'a'") for d in (split(data), data))
    assert_same_fit(fit, local)
    assert fit.notes == local.notes
    assert not fit.has_data
    again = pickle.loads(pickle.dumps(fit))
    assert again.predict(data[9000:9005]) == pytest.approx(local.predict(data[9000:9005]))


@pytest.mark.parametrize(
    ("formula", "options", "reason"),
    [
        ("y ~ poly(x, 2)", {}, "computes its basis"),
        ("y ~ ns(x, 3)", {}, "computes its basis"),
        ("y ~ x", {"criterion": "huber"}, "criterion other than"),
        ("y ~ x", {"family": "esn", "algorithm": "ira"}, "algorithm other than"),
        ("y ~ x", {"se": "bootstrap"}, "each replicate needs"),
        ("y ~ x", {"cluster": "firm"}, "may span partitions"),
        ("y ~ x", {"se": "newey-west"}, "lags span"),
        ("y ~ x", {"family": "laplace"}, "peak is sharp"),
        ("abs(x)", {"family": "esn"}, "one-sided limit"),
        ("ifelse(firm < 30, 0, x)", {"family": "t"}, "spike"),
        ("y ~ x", {"counts": np.ones(3)}, "counts must be a column"),
        ("y ~ x", {"subset": "x > 100"}, "no row is left"),
        ("y ~ z", {}, "'z'"),
    ],
)
def test_operations_that_need_unpartitioned_data_are_rejected(rows, formula, options, reason):
    with pytest.raises(sf.InputError, match=reason):
        sf.fit(formula, split(rows), **options)


@pytest.mark.parametrize(("column", "value"), [("size", -1), ("x", np.inf)])
def test_a_bad_row_is_named(rows, column, value):
    data = rows.copy()
    data.loc[7502, column] = value
    with pytest.raises(sf.InputError, match=r"in partition 1: .* row 3\b"):
        sf.fit("size ~ x", split(data), family="gamma")


def test_an_executor_gives_the_numbers_of_a_local_run(client, frame):
    fit = sf.fit("y ~ x", frame, family="logistic")
    distribution = sf.distribution("gamma", shape=2)
    jobs = [
        lambda **o: fit.with_errors("bootstrap", replicates=40, cluster=frame.firm, **o),
        lambda **o: sf.fit_each(frame, "y ~ x", by="group", family="logistic", **o),
        lambda **o: sf.pcs(distribution, "lognormal", 20, replicates=50, **o),
        lambda **o: sf.simulate(fit, replicates=40, **o),
    ]
    for job in jobs:
        assert job(executor=client.get_executor()).to_json() == job().to_json()


@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
def test_a_backtest_on_the_cluster_is_the_local_one(client, frame):
    options = {"family": "normal", "window": 250, "days": 20}
    shared = sf.backtest("y", frame, executor=client.get_executor(), **options)
    pd.testing.assert_frame_equal(
        shared.days, sf.backtest("y", frame, **options).days, check_exact=True
    )


def test_cluster_result_is_identical_after_worker_failure(client, rows, tmp_path):
    def read(partition, partition_info):
        """The third reading of one partition, during optimisation, kills its worker."""
        if partition_info["number"] == 2:
            reading = len(list(tmp_path.iterdir()))
            (tmp_path / str(reading)).write_text(str(os.getpid()))
            if reading == 2:
                os._exit(1)
        return partition

    frame = split(rows)
    alone = sf.fit("y ~ x + group", frame, family="t")
    with dask.config.set(scheduler=client):
        fit = sf.fit("y ~ x + group", frame.map_partitions(read, meta=frame), family="t")
    assert fit.to_json() == alone.to_json()
    readers = [int((tmp_path / str(reading)).read_text()) for reading in (2, 3)]
    assert len({os.getpid(), *readers}) == 3


@pytest.mark.parametrize("group_count", [4, 40])
def test_calendar_trends_by_group_equal_a_local_fit(rows, group_count):
    rng = np.random.default_rng(8)
    data = rows[["light", "x"]].assign(
        g=rng.integers(group_count, size=len(rows)), year=rng.integers(2001, 2011, len(rows))
    )
    formula = "light ~ x + factor(g) * (year + I(year^2))"
    expected = sf.fit(formula, data)

    actual = sf.fit(formula, dd.from_pandas(data, npartitions=3))

    assert actual.status == "converged"
    assert actual.loglik == pytest.approx(expected.loglik, abs=1e-4)
    assert actual.std_errors == pytest.approx(expected.std_errors, rel=1e-4)


def test_level_without_claims_equals_a_local_fit(rows):
    data = rows[["cost", "x"]].assign(flag=1.0 * (rows.index % 50 == 0))
    data.loc[data.flag == 1, "cost"] = 0
    options = {"family": "tweedie", "se": "sandwich", "correction": "none"}
    with pytest.warns(sf.FitWarning, match="No finite, unique estimate of 'flag':"):
        expected = sf.fit("cost ~ x + flag", data, **options)

    with pytest.warns(sf.FitWarning, match="No finite, unique estimate of 'flag':"):
        actual = sf.fit("cost ~ x + flag", dd.from_pandas(data, npartitions=3), **options)

    assert actual.std_errors == pytest.approx(expected.std_errors, rel=1e-4, nan_ok=True)
