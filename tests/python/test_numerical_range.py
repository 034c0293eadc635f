"""Ill-conditioned designs and extreme values, against equivalent well-conditioned problems."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")


def simulate_panel(group_count, year_count=10, step=1.0):
    rng = np.random.default_rng(1)
    g = np.repeat(np.arange(group_count), year_count)
    t = np.tile(np.arange(year_count) - year_count // 2, group_count) * step
    trend = 0.1 * rng.normal(size=group_count)[g] * t**2
    x = trend + rng.normal(size=g.size)
    y = 0.9 * x + trend + rng.normal(size=g.size)
    return pd.DataFrame({"y": y, "x": x, "g": g, "sector": g % 9, "t": t, "year": 2005 + t})


def count_aliased(fit):
    return int(fit.estimates().estimate.isna().sum())


TRENDS = [
    "factor(g) * ({0} + I({0}^2))",
    "factor(g) * ({0} + I({0}^2) + I({0}^3))",
    "factor(g) + factor(g):{0} + factor(g):I({0}^2)",
    "0 + factor(g) + factor(g):poly({0}, 3, raw = TRUE)",
    "factor(g) * {0} + factor(g):I({0}^2)",
    "factor(g) + factor(sector):({0} + I({0}^2))",
    "factor(sector) * ({0} + I({0}^2)) + factor(g)",
    "factor(g) + poly({0}, 4, raw = TRUE)",
]


@pytest.mark.parametrize("step", [1.0, 0.7])
@pytest.mark.parametrize("group_count", [3, 12, 45])
@pytest.mark.parametrize("trend", TRENDS)
def test_calendar_trends_equal_centred_trends(trend, group_count, step):
    data = simulate_panel(group_count, step=step)
    expected = sf.fit("y ~ x + " + trend.format("t"), data)

    actual = sf.fit("y ~ x + " + trend.format("year"), data)

    assert actual.status == "converged"
    assert count_aliased(actual) == count_aliased(expected)
    assert actual.coef["x"] == pytest.approx(expected.coef["x"], rel=1e-4)
    assert actual.std_errors["x"] == pytest.approx(expected.std_errors["x"], rel=1e-4)
    np.testing.assert_allclose(actual.predict(data), expected.predict(data), atol=5e-3)


@pytest.mark.parametrize("short_group", [0, 2])
@pytest.mark.parametrize("group_count", [4, 12, 45])
def test_quadratic_through_two_years_is_aliased_and_not_extrapolated(group_count, short_group):
    data = simulate_panel(group_count)
    is_fitted = (data.g != short_group) | data.t.isin([0, 1])

    fit = sf.fit("y ~ x + " + TRENDS[0].format("year"), data[is_fitted])

    assert count_aliased(fit) == 1
    assert np.isfinite(fit.predict(data[is_fitted])).all()
    with pytest.raises(sf.InputError, match="cannot be predicted"):
        fit.predict(data[(data.g == short_group) & (data.t == 2)])


@pytest.mark.parametrize(
    ("terms", "aliased_count"),
    [
        ("factor(year) + year + I(year^2) + I(year^3)", 3),
        ("year + I(year^2) + I((year - 2000)^2)", 1),
        ("factor(g) * year + factor(g):I(year / 3 + 1)", 12),
        ("x + year + rounded_sum", 1),
    ],
)
def test_dependent_columns_are_aliased(terms, aliased_count):
    data = simulate_panel(12).assign(rounded_sum=lambda data: (data.x + data.year / 7).round(10))

    assert count_aliased(sf.fit(f"y ~ {terms}", data)) == aliased_count


def test_binary_model_keeps_calendar_trends_by_group():
    data = simulate_panel(10, 60, step=0.125)
    expected = sf.binary("I(y > 0) ~ x + " + TRENDS[0].format("t"), data)

    actual = sf.binary("I(y > 0) ~ x + " + TRENDS[0].format("year"), data)

    assert actual.loglik == pytest.approx(expected.loglik, abs=1e-5)


def simulate_responses(row_count=300):
    rng = np.random.default_rng(2)
    x, z, u = rng.normal(size=(3, row_count))
    mean = np.exp(0.3 * x)
    return pd.DataFrame(
        {
            "x": x,
            "z": z + x,
            "level": 0.3 * x + u,
            "amount": mean * rng.gamma(3, size=row_count),
            "cost": rng.gamma(2.0 * rng.poisson(mean)),
            "choice": 1.0 * (rng.random(row_count) < special.expit(x)),
            "is_censored": rng.random(row_count) < 0.2,
        }
    )


CENSORED = {"right_censored": "is_censored"}
LQ = {"criterion": "lq", "q": 0.8}
# The response, the options, and the sign of a predictor value that leaves row 0 without influence.
OUTLIER_CASES = {
    "tweedie": ("cost", {"family": "tweedie"}, -1),
    "geotweedie": ("cost", {"family": "geotweedie"}, -1),
    "tweedie lq": ("cost", {"family": "tweedie", **LQ}, -1),
    **{
        f"censored {family}": ("amount", {"family": family, **CENSORED}, 1)
        for family in ("normal", "gamma", "weibull", "lognormal")
    },
    **{
        f"{family} lq {sign}": ("amount", {"family": family, **LQ}, sign)
        for family in ("normal", "gamma", "weibull", "lognormal")
        for sign in (-1, 1)
    },
}


@pytest.mark.parametrize("value", [9999, 999999999])
@pytest.mark.parametrize("case", OUTLIER_CASES)
def test_extreme_predictor_value_does_not_change_the_slope(case, value):
    response, options, sign = OUTLIER_CASES[case]
    data = simulate_responses()
    data.loc[0, ["x", "cost", "is_censored"]] = [sign * value, 0, True]
    expected = sf.fit(f"{response} ~ x", data.iloc[1:], **options)

    actual = sf.fit(f"{response} ~ x", data, **options)

    assert actual.status == expected.status
    assert actual.coef["x"] == pytest.approx(expected.coef["x"], rel=0.01)
    assert actual.std_errors["x"] == pytest.approx(expected.std_errors["x"], rel=0.02)
    assert actual.estimates().df["x"] == pytest.approx(expected.estimates().df["x"], rel=0.05)
    assert not np.isnan(actual.predict(data)).any()


@pytest.mark.parametrize("value", [-9999, 9999])
@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize(
    ("family", "q"), [("tweedie", None), ("tweedie", 0.8), ("geotweedie", 0.8)]
)
def test_lq_rejects_an_extreme_predictor_value_without_zero_responses(family, seed, q, value):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=300)
    mean = np.exp(0.3 * x)
    if family == "tweedie":
        y = mean * rng.gamma(3, size=300)
    else:
        # An inverse Gaussian process at an exponential time has a geotweedie power of 3.
        time = rng.exponential(size=300)
        y = rng.wald(mean * time, 2 * time**2)
    data = pd.DataFrame({"x": x, "y": y})
    data.loc[0, "x"] = value
    expected = sf.fit("y ~ x", data.iloc[1:], family=family, criterion="lq", q=q)

    actual = sf.fit("y ~ x", data, family=family, criterion="lq", q=q)

    assert actual.status == expected.status
    assert actual.coef["x"] == pytest.approx(expected.coef["x"], rel=0.05)


@pytest.mark.parametrize("value", [9999, 999999999])
@pytest.mark.parametrize("family", ["logistic", "normal"])
def test_extreme_predictor_value_is_not_separation(family, value):
    data = simulate_responses()
    data.loc[0, ["x", "choice"]] = [value, 1]
    expected = sf.binary("choice ~ x", data.iloc[1:], family=family)

    actual = sf.binary("choice ~ x", data, family=family)

    assert actual.status == "converged"
    assert actual.coef["x"] == pytest.approx(expected.coef["x"], rel=1e-5)


@pytest.mark.parametrize("bound", [0, -1])
@pytest.mark.parametrize("formula", ["amount ~ 1", "amount ~ x"])
@pytest.mark.parametrize("family", ["weibull", "gamma", "lognormal", "burr3", "tweedie"])
def test_row_censored_at_the_edge_of_the_support_has_no_effect(family, formula, bound):
    data = simulate_responses(150)
    data.loc[:2, ["amount", "is_censored"]] = [bound, True]
    expected = sf.fit(formula, data.iloc[3:], family=family, **CENSORED)

    actual = sf.fit(formula, data, family=family, **CENSORED)

    assert actual.status == expected.status
    assert actual.loglik == pytest.approx(expected.loglik, abs=1e-5)


@pytest.mark.parametrize("tied_value", [0, 4, 10])
@pytest.mark.parametrize("tied_fraction", [0.3, 0.9])
def test_spline_fits_a_column_with_many_ties(tied_fraction, tied_value):
    rng = np.random.default_rng(3)
    x = np.where(rng.random(1000) < tied_fraction, tied_value, rng.uniform(0, 10, 1000))
    mean = np.sin(x / 2.5)

    fit = sf.fit("y ~ ns(x, df = 5)", {"y": mean + 0.05 * rng.normal(size=1000), "x": x})

    assert count_aliased(fit) == 0
    assert np.sqrt(np.mean((fit.predict({"x": x}) - mean) ** 2)) < 0.05


SCALED_MODELS = {
    "normal": lambda data: sf.fit("level ~ x", data),
    "sandwich": lambda data: sf.fit("level ~ x", data, se="sandwich"),
    "cluster": lambda data: sf.fit("level ~ x", data.assign(g=data.index // 9), cluster="g"),
    "bootstrap": lambda data: sf.fit("level ~ x", data, se="bootstrap", replicates=30),
    "laplace": lambda data: sf.fit("level ~ x", data, family="laplace"),
    "huber": lambda data: sf.fit("level ~ x", data, criterion="huber"),
    "tweedie": lambda data: sf.fit("cost ~ x", data, family="tweedie"),
    "binary": lambda data: sf.binary("choice ~ x", data),
    "selection": lambda data: sf.selection("level ~ x", "choice ~ z", data),
    "iv": lambda data: sf.iv("level ~ x", "~ z", data),
    "ar": lambda data: sf.ar_regression("level ~ x", data),
    "garch": lambda data: sf.garch("level ~ x", data),
}


@pytest.mark.parametrize("unit", [1e170, 1e-170])
@pytest.mark.parametrize("model", SCALED_MODELS)
def test_standard_error_follows_the_unit_of_a_predictor(model, unit):
    data = simulate_responses()
    expected = SCALED_MODELS[model](data)

    actual = SCALED_MODELS[model](data.assign(x=data.x * unit))

    columns = ["estimate", "std_error", "lower", "upper"]
    assert list(actual.estimates().loc["x", columns] * unit) == pytest.approx(
        list(expected.estimates().loc["x", columns]), rel=1e-4
    )
    assert actual.wald_test("x").p_value == pytest.approx(expected.wald_test("x").p_value, rel=1e-2)


@pytest.mark.parametrize("unit", [1e170, 1e-170])
@pytest.mark.parametrize("term", ["x", "poly(x, 3)", "ns(x, df = 3)"])
def test_confidence_interval_does_not_depend_on_the_unit_of_a_predictor(term, unit, tmp_path):
    data = simulate_responses()
    scaled = data.assign(x=data.x * unit)
    expected = sf.fit(f"level ~ {term}", data).predict(data, interval="confidence")
    sf.fit(f"level ~ {term}", scaled).save(tmp_path / "model.json")

    actual = sf.load(tmp_path / "model.json").predict(scaled, interval="confidence")

    np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-9)
