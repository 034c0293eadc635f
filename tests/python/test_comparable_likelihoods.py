"""lr_test and vuong_test accept exactly the pairs of fits whose likelihoods are comparable."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(7)
    row_count = 300
    x, z, w = rng.normal(size=(3, row_count))
    table = pd.DataFrame({"x": x, "z": z, "w": w, "group": rng.choice(list("abc"), row_count)})
    table["y"] = 1 + x + 0.5 * z + rng.standard_t(5, row_count)
    table["cost"] = rng.gamma(3, np.exp(0.3 * x))
    table["years"] = rng.uniform(0.5, 2, row_count)
    table["frequency"] = rng.integers(1, 4, row_count)
    table["is_censored"] = rng.random(row_count) < 0.2
    table["chosen"] = x + w + rng.logistic(size=row_count) > 0
    table["year"] = rng.integers(2000, 2021, row_count)
    table["firm"] = np.arange(row_count) % 60
    return table


@pytest.fixture(scope="module")
def series():
    rng = np.random.default_rng(8)
    values = np.zeros(400)
    variance, innovation = 1.0, 0.0
    for t in range(2, len(values)):
        variance = 0.1 + 0.15 * innovation**2 + 0.75 * variance
        innovation = np.sqrt(variance) * rng.normal()
        values[t] = 0.5 * values[t - 1] - 0.3 * values[t - 2] + innovation
    return pd.DataFrame({"y": values, "t": np.arange(len(values))})


def specify(formula, model=sf.fit, **options):
    """Returns a function that fits this model to given data, with further options."""
    return lambda data, **further: model(formula, data, **options, **further)


def specify_selection(formula, selection_formula, **options):
    return lambda data, **further: sf.selection(
        formula, selection_formula, data, **options, **further
    )


DIFFERENT_DATA = {
    "exposure": ({"exposure": "years"}, {}),
    "exposure|years": ({"exposure": "years"}, {"exposure": "2 * years"}),
    "censoring|right_censored": ({"right_censored": "is_censored"}, {}),
    "censoring|censored": ({"right_censored": "is_censored"}, {"left_censored": "is_censored"}),
    "truncation|truncate_below": ({"truncate_below": "0.01"}, {"truncate_below": "0.02"}),
    "truncation|truncate_above": ({}, {"truncate_above": "100"}),
    "counts": ({"counts": "frequency"}, {"counts": "4 - frequency"}),
    "weights": ({"sampling_weights": "years"}, {"sampling_weights": "frequency"}),
    "sampling_weights": ({}, {"sampling_weights": "years"}),
    "same (response|rows)": ({"subset": "firm != 0"}, {"subset": "firm != 1"}),
}


@pytest.mark.parametrize("keep_data", [True, False])
@pytest.mark.parametrize("test", [sf.lr_test, sf.vuong_test])
@pytest.mark.parametrize("message", DIFFERENT_DATA)
def test_fits_to_different_data_are_rejected(data, message, test, keep_data):
    first, second = (
        sf.fit(formula, data, family="gamma", keep_data=keep_data, **options)
        for formula, options in zip(
            ["cost ~ x", "cost ~ x + z"], DIFFERENT_DATA[message], strict=True
        )
    )
    with pytest.raises(sf.InputError, match=message):
        test(first, second)


def test_equivalent_expressions_and_reordered_rows_are_the_same_data(data):
    data = data.assign(log_cost=np.log(data.cost), never=False)
    restricted = sf.fit("log(cost) ~ x", data)
    expected = sf.lr_test(restricted, sf.fit("log(cost) ~ x + z", data)).statistic
    renamed = sf.fit("log_cost ~ x + z", data, right_censored="never")
    reordered = sf.fit("log(cost) ~ x + z", data[::-1])
    for full in renamed, reordered:
        assert sf.lr_test(restricted, full).statistic == pytest.approx(expected, abs=1e-6)
    with pytest.raises(sf.InputError, match="same order"):
        sf.vuong_test(restricted, reordered)


def test_selection_models_must_share_the_choice(data):
    restricted = sf.selection("y ~ x", "chosen ~ x + w", data)
    with pytest.raises(sf.InputError, match="same response"):
        sf.lr_test(restricted, sf.selection("y ~ x + z", "is_censored ~ x + w", data))


# These are nested whatever the rows, so fits without rows can show it too.
NESTED_BY_NAME = {
    "polynomial": (specify("y ~ x"), specify("y ~ poly(x, 2)"), 1),
    "spline": (specify("y ~ x"), specify("y ~ ns(x, df = 3)"), 2),
    "calendar_years": (specify("y ~ year + I(year^2)"), specify("y ~ poly(year, 3)"), 1),
    "reordered": (specify("y ~ z + x + x:z"), specify("y ~ x * z + group"), 2),
    "offset": (specify("y ~ x + offset(z)"), specify("y ~ x + z"), 1),
    "shared_offset": (specify("y ~ offset(z)"), specify("y ~ x + offset(z)"), 1),
    "fixed_as_offset": (specify("y ~ z", fixed={"z": 1}), specify("y ~ x + offset(z)"), 1),
    "scale_formula": (specify("y ~ x"), specify("y ~ x", formulas={"scale": "~ group"}), 2),
    "fixed_df": (
        specify("y ~ x", family="t", fixed={"df": 4}),
        specify("y ~ x + z", family="gt", fixed={"power": 2, "tail": 2}),
        1,
    ),
    "fixed_scale": (
        specify("y ~ x", family="laplace", fixed={"scale": np.sqrt(2)}),
        specify("y ~ x", family="esl", fixed={"scale": 1}),
        1,
    ),
    "gamma_in_tweedie": (
        specify("cost ~ x", family="gamma", formulas={"shape": "~ z"}),
        specify("cost ~ x + z", family="tweedie", formulas={"dispersion": "~ z"}),
        2,
    ),
    "exponential": (
        specify("cost ~ x", family="gamma", fixed={"shape": 1}),
        specify("cost ~ x", family="weibull"),
        1,
    ),
    "logit": (specify("chosen ~ x", sf.binary), specify("chosen ~ poly(x, 2) + w", sf.binary), 2),
    "independence": (
        specify_selection("y ~ x", "chosen ~ x + w", copula="frank", fixed={"theta": 0}),
        specify_selection("y ~ x + z", "chosen ~ x + w"),
        2,
    ),
}
NESTED_BY_VALUE = {
    "sum": (specify("y ~ I(x + z)"), specify("y ~ x + z"), 1),
    "merged_levels": (specify("y ~ I(group == 'a')"), specify("y ~ 0 + group"), 1),
    "trend_in_factor": (specify("y ~ log(firm + 1)"), specify("y ~ factor(firm)"), 58),
    "scaled_offset": (specify("y ~ offset(1e-9 * z)"), specify("y ~ z"), 1),
}


@pytest.mark.parametrize(
    ("case", "keep_data"),
    [(case, True) for case in NESTED_BY_NAME | NESTED_BY_VALUE]
    + [(case, False) for case in NESTED_BY_NAME],
)
def test_nested_models_are_accepted(data, case, keep_data):
    *models, expected_df = (NESTED_BY_NAME | NESTED_BY_VALUE)[case]
    restricted, full = (fit_model(data, keep_data=keep_data) for fit_model in models)
    test = sf.lr_test(restricted, full)
    assert test.df == expected_df
    assert test.statistic == pytest.approx(2 * (full.loglik - restricted.loglik))


NOT_NESTED = {
    "other_term": (specify("y ~ w"), specify("y ~ x + z")),
    "nearly_linear": (specify("y ~ log(year)"), specify("y ~ year + x")),
    "offset_in_full": (specify("y ~ x"), specify("y ~ x + w + offset(0.5 * z)")),
    "offset_in_restricted": (specify("y ~ offset(w)"), specify("y ~ x + z")),
    "no_intercept": (specify("y ~ 1"), specify("y ~ 0 + x + z")),
    "fixed_coefficient": (specify("y ~ x"), specify("y ~ x + z + w", fixed={"z": 0.5})),
    "fixed_df": (
        specify("y ~ x", family="t", fixed={"df": 30}),
        specify("y ~ x + z", family="t", fixed={"df": 5}),
    ),
    "implied_df": (specify("y ~ x"), specify("y ~ x + z", family="t", fixed={"df": 5})),
    "fixed_scale": (
        specify("y ~ x", family="laplace", fixed={"scale": 1}),
        specify("y ~ x + z", family="esl", fixed={"scale": 1}),
    ),
    "scale_formula": (specify("y ~ 1", formulas={"scale": "~ w"}), specify("y ~ x + z")),
    "other_scale_formula": (
        specify("y ~ x", formulas={"scale": "~ w"}),
        specify("y ~ x + z", formulas={"scale": "~ z"}),
    ),
    "shape_moves_the_mean": (
        specify("cost ~ 1", family="gamma", formulas={"shape": "~ z"}),
        specify("cost ~ x", family="tweedie", formulas={"dispersion": "~ z"}),
    ),
    "family": (specify("y ~ x", family="laplace"), specify("y ~ x + z", family="t")),
    "binary_term": (specify("chosen ~ z", sf.binary), specify("chosen ~ x + w", sf.binary)),
    "link": (
        specify("chosen ~ x", sf.binary, family="normal"),
        specify("chosen ~ x + w", sf.binary),
    ),
    "copula": (
        specify_selection("y ~ x", "chosen ~ x + w", copula="frank"),
        specify_selection("y ~ x + z", "chosen ~ x + w"),
    ),
    "selection_link": (
        specify_selection("y ~ x", "chosen ~ x + w", selection_family="logistic"),
        specify_selection("y ~ x + z", "chosen ~ x + w"),
    ),
}


@pytest.mark.parametrize("keep_data", [True, False])
@pytest.mark.parametrize("case", NOT_NESTED)
def test_models_that_are_not_nested_are_rejected(data, case, keep_data):
    restricted, full = (fit_model(data, keep_data=keep_data) for fit_model in NOT_NESTED[case])
    with pytest.raises(sf.InputError, match="not nested"):
        sf.lr_test(restricted, full)


def test_a_scaled_ratio_does_not_depend_on_the_parameterisation(data):
    restricted, *full_fits = (
        sf.fit(f"cost ~ {terms}", data, family="gamma", cluster="firm")
        for terms in ["x", "x + I(x^2)", "poly(x, 2)"]
    )
    raw, orthogonal = (sf.lr_test(restricted, full).p_value for full in full_fits)
    assert orthogonal == pytest.approx(raw, rel=1e-4)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_nesting_does_not_depend_on_the_unit(data, unit):
    data = data.assign(y=unit * data.y, z=unit * data.z)
    restricted = sf.fit("y ~ offset(z)", data)
    assert sf.lr_test(restricted, sf.fit("y ~ z", data)).df == 1
    with pytest.raises(sf.InputError, match="offset"):
        sf.lr_test(restricted, sf.fit("y ~ x", data))


def test_lr_test_of_lag_orders_uses_the_common_rows(series):
    restricted, full = (sf.ar_regression("y ~ 1", series, ar=order) for order in (1, 3))
    y = series.y.to_numpy()
    design = np.column_stack([np.ones(len(y) - 3), y[2:-1], y[1:-2], y[:-3]])
    residual_sums = [np.linalg.lstsq(design[:, :k], y[3:])[1][0] for k in (1, 2, 4)]
    expected = (len(y) - 3) * np.log(np.array(residual_sums[:2]) / residual_sums[2])

    assert sf.lr_test(sf.fit("y ~ 1", series), full).statistic == pytest.approx(expected[0])
    assert sf.lr_test(restricted, full).statistic == pytest.approx(expected[1])
    trimmed = sf.ar_regression("y ~ 1", series[2:], ar=1)
    assert sf.lr_test(trimmed, full).statistic == pytest.approx(expected[1])
    assert sf.vuong_test(restricted, full).statistic == pytest.approx(
        sf.vuong_test(trimmed, full).statistic
    )


def test_series_models_nest_by_their_lags(series):
    arch = sf.garch("y ~ 1", series, ar=2, order=(1, 0))
    test = sf.lr_test(arch, sf.garch("y ~ 1", series, ar=2))
    assert test.p_value == pytest.approx(stats.chi2.sf(test.statistic, 1) / 2, rel=0.1)

    autoregression = sf.ar_regression("y ~ 1", series, ar=2)
    assert sf.lr_test(autoregression, arch).df == 1
    quadratic = sf.partially_linear_ar(series.y, family="normal", guess="poly(2)", adjust="none")
    assert sf.lr_test(autoregression, quadratic).df == 1

    for restricted, full in [
        (sf.garch("y ~ 1", series, order=(2, 0)), sf.garch("y ~ 1", series, gjr=True)),
        (autoregression, sf.garch("y ~ 1", series, ar=1)),
        (sf.ar_regression("y ~ t", series), sf.ar_regression("y ~ 1", series, ar=3)),
    ]:
        with pytest.raises(sf.InputError, match="not nested"):
            sf.lr_test(restricted, full)


@pytest.mark.parametrize("criterion", ["aic", "bic"])
def test_information_criteria_of_lag_orders_are_unit_invariant(series, criterion):
    def compute_criteria(data):
        fits = [sf.fit("y ~ 1", data)]
        fits += [sf.ar_regression("y ~ 1", data, ar=order) for order in (1, 2, 5)]
        fits += [sf.garch("y ~ 1", data, ar=order) for order in (0, 2)]
        fits += [sf.partially_linear_ar(data.y, family="normal", innovations="ar1")]
        return np.array([getattr(fit, criterion) for fit in fits])

    original = compute_criteria(series)
    rescaled = compute_criteria(series.assign(y=1000 * series.y))
    np.testing.assert_allclose(rescaled - original, 2 * len(series) * np.log(1000), atol=1e-3)
    assert original[2] < original[1] < original[0]
