"""HC2, CR2 and their degrees of freedom, against dense textbook formulas."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import linalg, stats

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")


def simulate_clusters(sizes, seed=1):
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(len(sizes)), sizes)
    x, w, y = rng.normal(size=(3, len(group))) + rng.normal(size=(3, len(sizes)))[:, group]
    period = np.concatenate([np.arange(size) for size in sizes])
    data = pd.DataFrame({"group": group, "period": period, "x": x, "w": w, "y": y})
    return data.sample(frac=1, random_state=seed).reset_index(drop=True)


class DenseCr2:
    """Equations 4, 7, 11 and 13 of Pustejovsky and Tipton (2018), for least squares."""

    def __init__(self, formula, data, groups):
        model = smf.ols(formula.replace("factor(", "C("), data).fit()
        self.names = model.model.exog_names
        self.coefficients = model.params.to_numpy()
        design = model.model.exog
        self.inverse = np.linalg.inv(design.T @ design)
        residual_maker = np.eye(len(design)) - design @ self.inverse @ design.T
        projections = []
        for group in np.unique(groups):
            rows = np.flatnonzero(groups == group)
            values, vectors = np.linalg.eigh(residual_maker[np.ix_(rows, rows)])
            root = (
                vectors * np.where(values > 1e-9, np.abs(values) + 1e-300, np.inf) ** -0.5
            ) @ vectors.T
            projections.append(self.inverse @ design[rows].T @ root @ residual_maker[rows])
        self.projections = np.array(projections)
        influences = self.projections @ model.model.endog
        self.covariance = influences.T @ influences

    def compute_std_error(self, name):
        return np.sqrt(self.covariance.diagonal()[self.names.index(name)])

    def compute_df(self, *names):
        indices = [self.names.index(name) for name in names]
        whitening = linalg.inv(linalg.sqrtm(self.inverse[np.ix_(indices, indices)]))
        standardised = whitening @ self.projections[:, indices]
        omega = np.einsum("gsi,hti->stgh", standardised, standardised)
        total = np.einsum("stgh,tsgh", omega, omega) + np.einsum("ssgh,ttgh", omega, omega)
        return len(names) * (len(names) + 1) / total

    def compute_htz_p_value(self, *names):
        indices = [self.names.index(name) for name in names]
        values = self.coefficients[indices]
        wald = values @ np.linalg.solve(self.covariance[np.ix_(indices, indices)], values)
        count, df = len(names), self.compute_df(*names)
        return stats.f.sf(wald * (df - count + 1) / (df * count), count, df - count + 1)


@pytest.mark.parametrize(
    ("formula", "sizes", "cluster"),
    [
        ("y ~ x + w", [1] * 20, None),
        ("y ~ x + w + factor(group)", [2, 3] * 20, None),
        ("y ~ x + w", [3, 30, 8, 12, 5, 20, 9, 14], "group"),
        ("y ~ x + w + factor(group)", [3, 30, 8, 12, 5, 20, 9, 14], "group"),
        ("y ~ x + w + factor(group) + factor(period)", [3, 4, 5, 6] * 10, "group"),
        ("y ~ x + w + factor(period)", [40] * 8, "group"),
        ("y ~ x + w", [2] * 300, "group"),
    ],
    ids=["rows", "wide_factor", "clusters", "nested", "wide_nested", "wide_crossed", "pairs"],
)
def test_corrected_sandwich_matches_dense_formulas(formula, sizes, cluster):
    data = simulate_clusters(sizes)
    expected = DenseCr2(
        formula, data, data[cluster].to_numpy() if cluster else np.arange(len(data))
    )

    fit = sf.fit(formula, data, se="cluster" if cluster else "sandwich", cluster=cluster)

    # Levels that cross the clusters get another square root of I - H than the symmetric one.
    tolerance = 2e-3 if formula.endswith("w + factor(period)") else 1e-6
    for name in ("x", "w"):
        row = fit.estimates().loc[name]
        assert row["std_error"] == pytest.approx(expected.compute_std_error(name), rel=tolerance)
        assert row["df"] == pytest.approx(expected.compute_df(name), rel=tolerance)
    assert fit.wald_test("x", "w").p_value == pytest.approx(
        expected.compute_htz_p_value("x", "w"), rel=10 * tolerance
    )
    assert ("CR2" if cluster else "HC2") in fit.summary()


def test_df_bound_of_many_rows_is_slightly_below_the_exact_value():
    data = simulate_clusters([1] * 1200).assign(x=lambda frame: np.exp(frame.x))
    design = np.c_[np.ones(len(data)), data.x]
    residual_maker = np.eye(len(data)) - design @ np.linalg.pinv(design)
    weights = np.linalg.pinv(design)[1] / np.sqrt(residual_maker.diagonal())
    omega = residual_maker * np.outer(weights, weights)
    expected = np.trace(omega) ** 2 / np.sum(omega**2)

    actual = sf.fit("y ~ x", data, se="sandwich").estimates().loc["x", "df"]

    assert 0.85 * expected < actual <= expected


def test_levels_of_a_wide_factor_get_their_own_df():
    data = simulate_clusters([30] + [2, 3, 10] * 12)
    expected = DenseCr2("y ~ x + factor(group)", data, np.arange(len(data)))

    table = sf.fit("y ~ x + factor(group)", data, se="sandwich").estimates()

    for level in (1, 2, 3):
        row, name = table.loc[f"factor(group){level}"], f"C(group)[T.{level}]"
        assert row["std_error"] == pytest.approx(expected.compute_std_error(name))
        assert row["df"] == pytest.approx(expected.compute_df(name), rel=0.15)


def test_two_way_clusters_combine_three_cr2_matrices():
    data = simulate_clusters([12] * 9).assign(season=lambda frame: frame.period // 2)
    first, second, both = (
        DenseCr2("y ~ x", data, groups.to_numpy())
        for groups in (data.group, data.season, data.group * 10 + data.season)
    )

    row = sf.fit("y ~ x", data, cluster=["group", "season"]).estimates().loc["x"]

    expected = first.covariance + second.covariance - both.covariance
    assert row["std_error"] == pytest.approx(np.sqrt(expected[1, 1]))
    assert row["df"] == pytest.approx(min(first.compute_df("x"), second.compute_df("x")))


def test_logit_hc2_uses_the_leverages_of_weighted_least_squares():
    data = simulate_clusters([1] * 60).assign(y=lambda frame: (frame.y + frame.x > 0) * 1.0)
    peer = smf.logit("y ~ x + w", data).fit(disp=0)
    design, probability, inverse = peer.model.exog, peer.predict(), peer.cov_params().to_numpy()
    leverage = probability * (1 - probability) * np.einsum("ij,jk,ik->i", design, inverse, design)
    influences = (
        design @ inverse * ((peer.model.endog - probability) / np.sqrt(1 - leverage))[:, None]
    )

    fit = sf.binary("y ~ x + w", data, se="sandwich")

    assert_allclose(fit.covariance(), influences.T @ influences, rtol=1e-5)


@pytest.mark.parametrize("options", [{"se": "sandwich"}, {"cluster": "group"}, {}], ids=str)
@pytest.mark.parametrize("family", ["normal", "gamma"])
def test_frequency_weights_equal_repeated_rows(family, options):
    data = simulate_clusters([4] * 12).assign(
        y=lambda frame: np.exp(frame.y / 2), count=[1, 2, 3] * 16
    )
    repeated = data.loc[data.index.repeat(data["count"])]

    actual = sf.fit("y ~ x", data, family=family, counts="count", **options).estimates()

    expected = sf.fit("y ~ x", repeated, family=family, **options).estimates()
    assert_allclose(actual[["std_error", "df"]], expected[["std_error", "df"]], rtol=1e-5)


def test_probability_weights_give_the_hc2_of_weighted_least_squares():
    data = simulate_clusters([1] * 50).assign(weight=lambda frame: np.exp(frame.w))
    expected = smf.wls("y ~ x", data, weights=data.weight).fit(cov_type="HC2").bse

    fit = sf.fit("y ~ x", data, sampling_weights="weight")

    assert_allclose(fit.estimates()["std_error"][:2], expected, rtol=1e-6)
    with pytest.raises(sf.InputError, match="sampling_weights"):
        fit.with_errors("model")


@pytest.mark.parametrize("level_count", [3, 40])
@pytest.mark.parametrize("rare_level", ["baseline", "last"])
@pytest.mark.parametrize(
    "options",
    [
        {"se": "sandwich"},
        {"criterion": "huber"},
        {"criterion": "lq", "q": 0.8},
        {"se": "newey-west"},
    ],
    ids=str,
)
def test_one_row_level_gets_about_its_classical_error(options, rare_level, level_count):
    sizes = [25] * level_count
    sizes[0 if rare_level == "baseline" else -1] = 1
    data = simulate_clusters(sizes)
    name = f"factor(group){level_count - 1}"
    expected = sf.fit("y ~ x + factor(group)", data).std_errors[name]

    actual = sf.fit("y ~ x + factor(group)", data, **options).std_errors[name]

    assert actual == pytest.approx(expected, rel=0.2)


def test_only_treated_cluster_gets_the_variance_of_a_cluster_mean():
    data = simulate_clusters([20] * 30).assign(treated=lambda frame: (frame.group == 0) * 1.0)
    means = data.groupby("group").mean()

    actual = sf.fit("y ~ treated", data, cluster="group").std_errors["treated"]

    assert actual == pytest.approx(smf.ols("y ~ treated", means).fit().bse["treated"], rel=0.05)


ERROR_OPTIONS = [{}, {"se": "sandwich"}, {"cluster": "group"}, {"se": "newey-west"}]


@pytest.mark.parametrize(
    ("family", "options"),
    list(itertools.product(["normal", "laplace", "gamma"], ERROR_OPTIONS)),
    ids=str,
)
def test_reported_error_and_df_give_the_reported_p_value_and_interval(family, options, tmp_path):
    data = simulate_clusters([2, 9, 4, 7, 5, 3]).assign(y=lambda frame: np.exp(frame.y / 2))
    fit = sf.fit("y ~ x + w", data, family=family, **options)

    row = fit.estimates().loc["x"]

    reference = stats.t(row["df"], scale=row["std_error"])
    assert row["p_value"] == pytest.approx(2 * reference.sf(abs(row["estimate"])))
    assert row["upper"] == pytest.approx(row["estimate"] + reference.isf(0.025))
    assert fit.covariance().loc["x", "x"] == pytest.approx(row["std_error"] ** 2)
    assert fit.wald_test("x").p_value == pytest.approx(row["p_value"])
    assert f"({row['std_error']:.3g})" in sf.model_table({"fit": fit}, "markdown")
    fit.save(tmp_path / "model.json")
    loaded = sf.load(tmp_path / "model.json")
    assert loaded.estimates().equals(fit.estimates())
    assert loaded.corrections == fit.corrections != []


@pytest.mark.parametrize("options", ERROR_OPTIONS, ids=str)
def test_correction_none_gives_asymptotic_errors_and_normal_p_values(options):
    data = simulate_clusters([2, 9, 4, 7, 5, 3])
    peer_options = {
        "sandwich": {"cov_type": "HC0"},
        "newey-west": {"cov_type": "HAC", "cov_kwds": {"maxlags": 3}},
    }.get(options.get("se"), {})
    factor = 1 if peer_options else np.sqrt(28 / 30)
    if "cluster" in options:
        keywords = {"groups": data.group, "use_correction": False}
        peer_options, factor = {"cov_type": "cluster", "cov_kwds": keywords}, np.sqrt(6 / 5)
    expected = factor * smf.ols("y ~ x", data).fit(**peer_options).bse["x"]

    fit = sf.fit("y ~ x", data).with_errors(data=data, correction="none", **options)

    row = fit.estimates().loc["x"]
    assert row["std_error"] == pytest.approx(expected)
    assert row["p_value"] == pytest.approx(2 * stats.norm.sf(abs(row["z"])))
    assert fit.corrections == []


def test_newey_west_correction_changes_only_the_df():
    data = simulate_clusters([1] * 100)
    fit = sf.fit("y ~ x", data, se="newey-west")
    asymptotic = fit.with_errors("newey-west", correction="none")
    assert fit.std_errors == pytest.approx(asymptotic.std_errors)
    assert fit.estimates().loc["(Intercept)", "df"] < 40


def test_unknown_correction_is_an_error():
    with pytest.raises(sf.InputError, match="correction"):
        sf.fit("y ~ x", simulate_clusters([1] * 10), correction="hc9")


def test_model_saved_with_a_stretch_keeps_its_intervals(tmp_path):
    """Format 1 as 0.2.0 wrote it: asymptotic errors, and the correction in other keys."""
    data = simulate_clusters([1] * 15)
    path = tmp_path / "model.json"
    sf.fit("y ~ x", data, correction="none").save(path)
    saved = json.loads(path.read_text())
    for key in ("corrections", "residual_df", "residual_df_multiplier"):
        del saved["fit"][key]
    del saved["errors"]["correction"], saved["inverse_information"]
    for estimate in saved["fit"]["estimates"]:
        estimate |= {"stretch": np.sqrt(15 / 13), "df": 13}
    path.write_text(json.dumps(saved))
    expected = smf.ols("y ~ x", data).fit()

    loaded = sf.load(path)

    assert_allclose(loaded.estimates()[["lower", "upper"]][:2], expected.conf_int(), rtol=1e-6)
    limits = loaded.predict(data, interval="prediction")[["lower", "upper"]]
    assert_allclose(limits, expected.get_prediction(data).conf_int(obs=True), atol=1e-5)
    limits = loaded.predict(data, interval="confidence")[["lower", "upper"]]
    assert_allclose(limits, expected.get_prediction(data).conf_int(), atol=1e-5)


@pytest.mark.parametrize("options", [{"se": "sandwich"}, {"cluster": "group"}], ids=str)
def test_corrections_do_not_depend_on_the_thread_count(options):
    data = simulate_clusters([7, 13] * 1100)
    first, second = (sf.fit("y ~ x + w", data, threads=count, **options) for count in (1, 3))
    assert first.estimates().equals(second.estimates())
