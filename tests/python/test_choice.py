import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import optimize, stats

import skewfit as sf


@pytest.fixture
def people():
    """Simulated rows with a choice s, an outcome y that shares its error, and a treatment d."""
    rng = np.random.default_rng(2)
    n = 1500
    x, z, nu, own = rng.normal(size=(4, n))
    group = rng.choice(["a", "b", "c"], n)
    s = (0.5 * x + 0.7 * z + 0.4 * (group == "b") + nu > 0).astype(int)
    y = 1 + x + 0.6 * nu + 0.8 * own
    columns = {"x": x, "z": z, "group": group, "s": s, "y": y, "d": z + nu}
    return pd.DataFrame(columns | {"firm": rng.integers(50, size=n)})


@pytest.mark.parametrize(("family", "peer"), [("logistic", smf.logit), ("normal", smf.probit)])
def test_logit_and_probit_agree_with_statsmodels(people, family, peer):
    model = peer("s ~ group + x + z", people)
    expected = model.fit(disp=0, tol=1e-12)
    actual = sf.binary("s ~ group + x + z", people, family=family)
    assert actual.loglik == pytest.approx(expected.llf, abs=1e-8)
    assert_allclose(list(actual.coef.values()), expected.params, atol=1e-8)
    assert_allclose(list(actual.std_errors.values()), expected.bse, rtol=1e-5)
    assert_allclose(actual.predict(people), expected.predict(people), atol=1e-8)

    effects = actual.tables["marginal_effects"].set_index("name").loc[["x", "z"]]
    margins = expected.get_margeff()
    assert_allclose(effects["estimate"], margins.margeff[2:], rtol=1e-7)
    assert_allclose(effects["std_error"], margins.margeff_se[2:], rtol=1e-5)

    robust = sf.binary("s ~ group + x + z", people, family=family, se="sandwich", correction="none")
    assert_allclose(list(robust.std_errors.values()), model.fit(disp=0, cov_type="HC0").bse, 1e-5)


def test_marginal_effects_are_changes_in_the_predictions(people):
    fit = sf.binary("s ~ x * group + z + I(z^2)", people, family="gtl", fixed={"alpha": -0.1})
    effects = fit.tables["marginal_effects"].set_index("name")["estimate"]

    def mean(**changes):
        return fit.predict(people.assign(**changes)).mean()

    for name in ("x", "z"):
        rise = mean(**{name: people[name] + 1e-5}) - mean(**{name: people[name] - 1e-5})
        assert effects[name] == pytest.approx(rise / 2e-5, abs=1e-7)
    assert effects["groupb"] == pytest.approx(mean(group="b") - mean(group="a"), abs=1e-12)


def test_canonical_coefficients_match_standard_distribution(people):
    fit = sf.binary("s ~ x + z", people, family="gtl", fixed={"alpha": -0.2, "delta": 0.3})
    a, b, c = fit.tables["canonical_coefficients"]["estimate"]
    distribution = sf.distribution("gtl", **fit.params)
    assert_allclose(
        fit.predict(people), distribution.sf(-(a + b * people.x + c * people.z)), atol=1e-12
    )


@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
def test_the_linear_probability_gap_is_that_of_a_direct_search(people):
    fit = sf.binary("s ~ z", people, family="gtl")

    def loss(b):
        p = np.clip(b[0] + b[1] * people.z.to_numpy(), 0, 1)
        return -np.log(np.maximum(np.where(people.s, p, 1 - p), 1e-300)).sum()

    best = optimize.minimize(loss, [0.5, 0.05], method="Nelder-Mead", tol=1e-10)
    assert fit.statistics["linear_probability_gap"] == pytest.approx(
        fit.loglik + best.fun, abs=1e-3
    )


def test_shared_inference_applies(people):
    logit = sf.binary("s ~ x + z", people)
    pregibit = sf.binary("s ~ x + z", people, family="gtl")
    ratio = sf.lr_test(logit, pregibit)
    assert ratio.statistic == pytest.approx(pregibit.tests["logit"].statistic, abs=1e-6)
    assert sf.vuong_test(logit, sf.binary("s ~ x", people)).statistic > 3
    for se in ("bootstrap", "parametric"):
        drawn = sf.binary("s ~ x + z", people, se=se, replicates=199)
        assert drawn.std_errors == pytest.approx(logit.std_errors, rel=0.2)

    heckman = sf.selection("y ~ x", "s ~ x + z", people)
    profile, wald = (heckman.intervals(how, names=["theta"]) for how in ("profile", "wald"))
    assert_allclose(profile[["lower", "upper"]], wald[["lower", "upper"]], atol=0.02)

    two_stage = sf.iv("y ~ d + x", "~ z + x", people)
    drawn = sf.iv("y ~ d + x", "~ z + x", people, se="bootstrap", replicates=199)
    assert drawn.std_errors == pytest.approx(two_stage.std_errors, rel=0.2)
    with pytest.raises(ValueError, match="first stage"):
        two_stage.intervals("profile")


def test_a_choice_may_be_logical_or_a_factor(people):
    expected = sf.binary("s ~ x", people).coef
    for choice in (people.s == 1, np.where(people.s, "yes", "no")):
        assert sf.binary("s ~ x", people.assign(s=choice)).coef == expected
    with pytest.raises(ValueError, match="must have two levels"):
        sf.binary("group ~ x", people)


def test_selection_needs_an_outcome_only_where_selected(people):
    expected = sf.selection("y ~ x + group", "s ~ x + z", people, cluster="firm")
    hidden = people.assign(y=people.y.where(people.s == 1), group=people.group.where(people.s == 1))
    fit = sf.selection("y ~ x + group", "s ~ x + z", hidden, cluster="firm")
    assert (fit.n, fit.std_errors) == (len(people), expected.std_errors)
    hidden.loc[hidden.index[hidden.s == 1][0], "y"] = np.nan
    assert sf.selection("y ~ x", "s ~ x + z", hidden).dropped_rows == 1


def test_conditional_predictions_are_heckmans(people):
    fit = sf.selection("y ~ x", "s ~ z", people)
    value = fit.estimates()["estimate"]
    index = value["selection:(Intercept)"] + value["selection:z"] * people.z
    mean = value["(Intercept)"] + value["x"] * people.x
    shift = value["theta"] * value["scale"] * stats.norm.pdf(index) / stats.norm.cdf(index)
    assert_allclose(fit.predict(people[["x"]]), mean)
    table = fit.predict(people, conditional=True)
    assert_allclose(table["probability"], stats.norm.cdf(index))
    assert_allclose(table["mean_if_selected"], mean + shift, atol=1e-8)


def test_normal_instruments_give_two_stage_least_squares(people):
    fit = sf.iv("y ~ d + x + factor(firm)", "~ z + x + factor(firm)", people, correction="none")
    firms = pd.get_dummies(people.firm).to_numpy(float)
    x, z = (np.column_stack([people[name], people.x, firms]) for name in ("d", "z"))
    weights = np.linalg.solve(z.T @ x, z.T)
    beta = weights @ people.y
    errors = np.linalg.norm(weights * (people.y - x @ beta).to_numpy(), axis=1)
    assert_allclose([fit.coef["d"], fit.coef["x"]], beta[:2], rtol=1e-8)
    assert_allclose([fit.std_errors["d"], fit.std_errors["x"]], errors[:2], rtol=1e-5)
    assert_allclose(fit.predict(people.drop(columns="z")), x @ beta, atol=1e-7)

    first = smf.ols("d ~ z + x + C(firm)", people).fit()
    assert fit.tests["first_stage(d)"].statistic == pytest.approx(first.tvalues["z"] ** 2)
    z_score = fit.coef["residual_d"] / fit.std_errors["residual_d"]
    assert fit.tests["exogeneity"].statistic == pytest.approx(z_score**2)


@pytest.mark.parametrize(
    ("model", "formulas"),
    [
        ("binary", ["s ~ x + z"]),
        ("selection", ["y ~ x", "s ~ x + z"]),
        ("switching", ["y ~ x", "s ~ x + z"]),
        ("iv", ["y ~ d + x", "~ z + x"]),
    ],
)
def test_cli_matches_python(people, cli, tmp_path, model, formulas):
    people.to_csv(tmp_path / "people.csv", index=False)
    done = cli(model, "people.csv", *formulas, "--family", "logistic", "--json")
    fit = getattr(sf, model)(*formulas, people, family="logistic")
    assert json.loads(done.stdout)["loglik"] == pytest.approx(fit.loglik, abs=1e-9)


def test_iv_standard_errors_include_first_stage(real_data):
    mroz = pd.read_csv(real_data("mroz.csv")).dropna(subset="wage")
    terms = "experience + I(experience^2)"
    fit = sf.iv(
        f"log(wage) ~ education + {terms}",
        f"meducation + feducation + {terms}",
        mroz,
        family="gtl",
        correction="none",
    )
    assert fit.std_errors["education"] == pytest.approx(0.02882, abs=1e-5)
    first = smf.ols("education ~ meducation + feducation + experience + I(experience**2)", mroz)
    actual = [error for name, error in fit.std_errors.items() if name.startswith("first_stage")]
    assert_allclose(actual, first.fit(cov_type="HC0").bse, rtol=1e-6)


def test_instruments_match_an_interaction_in_any_order(people):
    expected = sf.iv("y ~ d + x:firm", "z + x:firm", people)
    assert sf.iv("y ~ d + x:firm", "z + firm:x", people).coef == pytest.approx(expected.coef)


def test_two_terms_that_share_one_instrument_are_weakly_identified(people):
    people["w"], noise = np.random.default_rng(3).normal(size=(2, len(people)))
    people["e"] = people.z + noise
    with pytest.warns(sf.FitWarning, match="conditional first-stage F|It is unbounded"):
        fit = sf.iv("y ~ d + e + x", "z + w + x", people)
    assert "conditional first-stage F" in fit.warnings[0]
    assert fit.tests["first_stage(d)"].statistic > 100
    people["fitted"] = smf.ols("e ~ z + w + x", people).fit().fittedvalues
    people["left"] = people.d - smf.ols("d ~ fitted + x", people).fit().params["fitted"] * people.e
    plain = smf.ols("left ~ z + w + x", people).fit().f_test("z = 0, w = 0").fvalue
    assert fit.tests["conditional_first_stage(d)"].statistic == pytest.approx(2 * plain)


def test_an_effect_needs_a_finite_derivative(people):
    people["w"] = 1e5 * np.maximum(people.z, 0)
    root = sf.binary("s ~ x + sqrt(w)", people)
    effects = root.tables["marginal_effects"].set_index("name")
    assert effects.loc["w"].isna().all()
    assert effects.loc["x"].notna().all()
    assert "no finite derivative" in root.notes[0]

    fit = sf.binary("s ~ x + log(w + 1)", people)
    p = fit.predict(people)
    exact = np.mean(p * (1 - p) * fit.coef["log(w + 1)"] / (people.w + 1))
    assert fit.tables["marginal_effects"]["estimate"].iloc[1] == pytest.approx(exact, rel=1e-3)


def test_separated_level_preserves_standard_errors_of_other_effects(real_data):
    mroz = pd.read_csv(real_data("mroz.csv"))
    formula = "participation ~ education + factor(youngkids)"
    with pytest.warns(sf.FitWarning):
        errors = sf.binary(formula, mroz).tables["marginal_effects"].set_index("name")["std_error"]
    rest = sf.binary(formula, mroz, subset="youngkids < 3")
    expected = rest.tables["marginal_effects"]["std_error"].iloc[0] * rest.n / len(mroz)
    assert errors["education"] == pytest.approx(expected, rel=1e-4)
    assert np.isnan(errors["factor(youngkids)3"])


@pytest.mark.parametrize("test", [sf.lr_test, sf.vuong_test])
def test_density_and_probability_likelihoods_are_not_compared(people, test):
    with pytest.raises(sf.InputError, match="cannot be compared"):
        test(sf.fit("s ~ 1", people, family="logistic"), sf.binary("s ~ x + z", people))


@pytest.mark.parametrize("copula", ["joe", "gumbel", "clayton", "frank", "amh"])
def test_independence_likelihood_ratio_matches_reported_test(people, copula):
    apart, joined = (
        sf.selection("y ~ x", "s ~ x + z", people, copula=name) for name in ("independence", copula)
    )
    own = joined.tests["independence"].p_value
    assert sf.lr_test(apart, joined).p_value / own == pytest.approx(1, rel=1e-3)


def test_unsupported_simulation_raises_error(people):
    with pytest.raises(sf.InputError, match="no simulation study"):
        sf.simulate(sf.iv("y ~ d", "z", people), replicates=5)
    partly_seen = people.assign(d=people.d.where(people.s == 1))
    with pytest.raises(sf.InputError, match="'d' is missing in row"):
        sf.simulate(sf.selection("y ~ d", "s ~ x + z", partly_seen), replicates=5)


@pytest.mark.parametrize("model", ["binary", "selection", "switching"])
def test_counts_repeat_rows(people, model, tmp_path):
    data = people.assign(times=np.arange(len(people)) % 4)
    formulas = ["s ~ x + z"] if model == "binary" else ["y ~ x", "s ~ x + z"]
    counted = getattr(sf, model)(*formulas, data, counts="times", se="sandwich")
    copied = getattr(sf, model)(*formulas, data.loc[data.index.repeat(data.times)], se="sandwich")
    assert (counted.n, counted.bic) == pytest.approx((copied.n, copied.bic))
    assert counted.statistics == pytest.approx(copied.statistics, abs=1e-5)
    pairs = [(counted.estimates(), copied.estimates()), (counted.balance(), copied.balance())]
    for actual, expected in pairs + [(counted.tables[k], copied.tables[k]) for k in copied.tables]:
        numbers = expected.select_dtypes("number").columns
        assert_allclose(actual[numbers], expected[numbers], rtol=1e-4, atol=1e-5)
    counted.save(tmp_path / "model.json")
    resampled = sf.load(tmp_path / "model.json").with_data(data).with_errors("bootstrap")
    assert resampled.std_errors == pytest.approx(copied.std_errors, rel=0.15)


def test_residuals_of_a_choice(people):
    found = sf.binary("s ~ x + z", people, family="normal").residuals()
    p = found["fitted"]
    assert_allclose(found["standardised"], (people.s - p) / np.sqrt(p * (1 - p)))
    assert ((stats.norm.cdf(found["quantile"]) > 1 - p) == people.s).all()
    assert stats.kstest(found["quantile"], "norm").pvalue > 0.01


def test_residuals_of_a_selected_outcome_follow_the_bivariate_normal_distribution(people):
    fit = sf.selection("y ~ x", "s ~ x + z", people)
    found = fit.residuals()
    assert (found["raw"].isna() == (people.s == 0)).all()
    rows = people[people.s == 1][:20]
    forecast = fit.predict(rows, conditional=True)
    assert_allclose(found["fitted"][rows.index], forecast["mean_if_selected"])
    error = (rows.y - forecast["mean"]) / fit.params["scale"]
    rho, p = fit.params["theta"], forecast["probability"]
    joint = stats.multivariate_normal(cov=[[1, -rho], [-rho, 1]])
    below = joint.cdf(np.column_stack([stats.norm.ppf(p), error])) / p
    assert_allclose(stats.norm.cdf(found["quantile"][rows.index]), below, atol=1e-5)


@pytest.mark.parametrize(("model", "copula"), [("selection", "clayton90"), ("switching", "joe270")])
def test_simulation_recovers_true_parameters(people, model, copula):
    fit = getattr(sf, model)("I(-y) ~ x", "s ~ x + z", people, copula=copula, se="none")
    truth = {name: 2 for name in fit.params if name.endswith("theta")}
    table = sf.simulate(fit, truth=truth, replicates=40).table()
    assert (table["bias"].abs() < 4 * table["bias_std_error"]).all()


def test_reported_likelihood_ratios_adjust_for_clusters(people):
    """Copies of a row add no evidence, if they are known to be one cluster."""
    people = people.assign(y=people.y - 0.5 * (people.d - people.z), person=people.index)
    copies = pd.concat([people] * 4, ignore_index=True)
    for name, model in {
        "logit": lambda data, **errors: sf.binary("s ~ x + z", data, family="gtl", **errors),
        "independence": lambda data, **errors: sf.selection("y ~ x", "s ~ x + z", data, **errors),
    }.items():
        once = model(people, cluster="person").tests[name]
        clustered = model(copies, cluster="person").tests[name]
        assert clustered.statistic == pytest.approx(4 * once.statistic, rel=1e-5)
        assert clustered.p_value == pytest.approx(once.p_value, rel=1e-4)
        assert model(copies).tests[name].p_value < once.p_value / 3
