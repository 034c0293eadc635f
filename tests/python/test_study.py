import json
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import skewfit as sf

GAMMA = sf.distribution("gamma", shape=2, scale=1)
TWEEDIE = sf.distribution("tweedie", mean=1, dispersion=2, power=2)


@pytest.fixture(scope="module", params=["threads", "processes"])
def executor(request):
    if request.param == "threads":
        pool = ThreadPoolExecutor(2)
    else:
        pool = ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))
    with pool:
        yield pool


def test_compare_takes_candidates_in_any_form():
    values = GAMMA.rvs(300, seed=1)
    found = sf.compare(values, families=["normal", "t(df=4)", {"family": "gamma"}, GAMMA])
    assert list(found) == ["gamma(shape=2, scale=1)", "gamma", "t(df=4)", "normal"]
    assert found.best.family == "gamma"
    assert found.table()["parameters"].tolist() == [0, 2, 2, 2]
    assert found["gamma"].loglik == sf.fit(values, family="gamma").loglik
    assert pickle.loads(pickle.dumps(found)).to_json() == found.to_json()


def test_compare_warns_if_nothing_can_be_ranked():
    with pytest.warns(sf.FitWarning, match="No candidate"):
        found = sf.compare([1] * 12 + [2, 2, 3, 3, 4, 5, 7, 12], families="t")
    assert found.best is None
    assert json.loads(found.to_json())["status"] == "failed"


def test_distances_and_the_textbook_p_value_match_scipy():
    values = GAMMA.rvs(60, seed=2)
    fit = sf.fit(values)
    found = sf.goodness_of_fit(fit, replicates=0, textbook=True)
    cdf = stats.norm(values.mean(), values.std()).cdf
    peer = stats.kstest(values, cdf)
    assert found.ks == pytest.approx(peer.statistic)
    assert found.textbook_p_value == pytest.approx(peer.pvalue)
    assert found.cvm == pytest.approx(stats.cramervonmises(values, cdf).statistic)


def test_fit_each_keeps_bad_columns_with_their_reasons(frame):
    frame = frame[["y", "x", "group"]].assign(flat=5.0, day=pd.Timestamp("2020-01-01"))
    with pytest.warns(sf.FitWarning, match="3 of 5"):
        fits = sf.fit_each(frame)
    assert list(fits) == list(frame)
    assert fits["y"].loglik == sf.fit("y", frame).loglik
    assert [fit.status for fit in fits.values()] == ["converged"] * 2 + ["failed"] * 3
    assert "5 on every row" in fits["flat"].warnings[0]
    assert "holds dates" in fits.table()["message"].iloc[-1]


def test_fit_each_by_group(frame):
    fits = sf.fit_each(frame, "y ~ x", by="firm %% 2")
    assert fits[1].coef == sf.fit("y ~ x", frame[frame.firm % 2 == 1]).coef
    assert sf.fit_each("y ~ x", frame, by=frame.firm % 2).to_json() == fits.to_json()


@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
def test_an_executor_gives_the_numbers_of_a_local_run(executor, frame):
    fit = sf.fit("y ~ x", frame, family="logistic")
    jobs = [
        lambda **o: sf.pcs(TWEEDIE, [{"family": "geotweedie", "power": 2}], 20, replicates=50, **o),
        lambda **o: sf.sample_size(GAMMA, "lognormal", 0.7, replicates=40, **o),
        lambda **o: sf.goodness_of_fit(fit, replicates=19, seed=3, **o),
        lambda **o: sf.simulate(fit, replicates=40, **o),
        lambda **o: sf.simulate(GAMMA, 30, contamination=0.1, contamination_law=TWEEDIE, **o),
        lambda **o: sf.fit_each(frame, "~ x", family="t", **o),
        lambda **o: sf.compare("y ~ x", frame, families=["t", "esn"], pcs_replicates=5, **o),
    ]
    for job in jobs:
        local, split = job(), job(executor=executor)
        assert split.to_json() == local.to_json()
        pd.testing.assert_frame_equal(split.samples(), local.samples(), check_exact=True)


def test_input_error_propagates_through_executor(executor):
    with pytest.raises(ValueError, match="did you mean 'weibull'"):
        sf.pcs(GAMMA, "weibul", 20, executor=executor)


def test_divergences():
    near, far = sf.distribution("normal"), sf.distribution("normal", loc=2)
    assert sf.kl_divergence(near, far) == pytest.approx(2)
    assert sf.hellinger_distance(near, far) == pytest.approx(np.sqrt(1 - np.exp(-0.5)))
    with pytest.raises(ValueError, match="one distribution"):
        sf.kl_divergence(near, sf.distribution("normal", loc=[1, 2]))


def test_names_are_escaped_in_html():
    fits = sf.fit_each({"<b>": GAMMA.rvs(20, seed=1)})
    assert "<b>" not in fits._repr_html_()


def test_the_command_line_gives_the_same_numbers(cli, frame, tmp_path):
    frame.round(6).to_csv(tmp_path / "d.csv", index=False)
    data = pd.read_csv(tmp_path / "d.csv")
    fit = sf.fit("y ~ x", data)
    fit.save(tmp_path / "m.json")
    distribution = "gamma(shape=2,scale=1)"
    for words, found in {
        "compare d.csv y~x --families normal,t(df=4)": sf.compare(
            "y ~ x", data, families=["normal", "t(df=4)"]
        ),
        "fit-each d.csv y~x --by group": sf.fit_each(data, "y ~ x", by="group"),
        "goodness-of-fit m.json d.csv --replicates 9": sf.goodness_of_fit(fit, replicates=9),
        "simulate m.json d.csv --replicates 9": sf.simulate(fit, replicates=9),
        f"simulate {distribution} --n 20 --seed 4": sf.simulate(GAMMA, 20, seed=4),
        f"pcs {distribution} --rivals weibull --n 9 --replicates 50": sf.pcs(
            GAMMA, "weibull", 9, replicates=50
        ),
        f"sample-size {distribution} --rivals weibull --replicates 0": sf.sample_size(
            GAMMA, "weibull", replicates=0
        ),
    }.items():
        assert cli(*words.split(), "--json").stdout == found.to_json() + "\n"
    assert cli("divergence", "normal", "normal").stdout == "kl,reverse_kl,hellinger\n0,0,0\n"


def test_the_exit_status_of_compare(cli):
    ties = "y\n" + "1\n" * 12 + "2\n2\n3\n3\n4\n5\n7\n12\n"
    assert "degenerate" in cli("compare", "-", "--families", "t", input=ties, status=3).stdout
    assert "every row" in cli("compare", "-", input="y\n" + "5\n" * 20, status=2).stderr


def test_a_robust_criterion_resists_outliers_in_the_same_samples():
    distribution = sf.distribution("normal")
    plain, robust = (
        sf.simulate(distribution, 50, outliers=[20, 25], replicates=50, **options).table()
        for options in ({}, {"criterion": "lq", "q": 0.8})
    )
    assert plain["bias"][0] == pytest.approx(0.9, abs=0.07)
    assert robust["bias"][0] == pytest.approx(0, abs=0.07)


def test_lattice_limit_on_rounded_values_is_not_ranked():
    found = sf.compare(np.round(np.random.default_rng(0).normal(10, 2, 500)))
    row = found.table().reset_index().set_index("candidate").loc["tweedie"]
    assert np.isnan(row["rank"])
    assert "lattice of spikes" in row["reason"]
    assert found.best.family == "normal"


@pytest.mark.parametrize("rule", ["lrt", "bic"])
def test_the_same_family_under_two_names_splits_the_samples(rule):
    found = sf.pcs(GAMMA, rivals=["tweedie(power=2)"], n=30, rule=rule, replicates=100)
    assert found.probability == 0.5
