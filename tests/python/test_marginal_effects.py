"""Marginal effects of variables that enter step functions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import skewfit as sf


@pytest.fixture(scope="module")
def data():
    """Ages are whole numbers, so that some rows lie exactly on each threshold."""
    rng = np.random.default_rng(9)
    age, children = rng.integers(20, 81, 1500), rng.integers(4, size=1500)
    z, noise = rng.normal(size=(2, 1500))
    chosen = 0.04 * age - (age > 60) - 0.3 * children + z + rng.logistic(size=1500) > 1
    columns = {"age": age, "children": children, "z": z, "chosen": chosen, "y": 0.02 * age + noise}
    return pd.DataFrame(columns)


def get_effects(fit):
    return fit.tables["marginal_effects"].set_index("name")


@pytest.mark.parametrize(("family", "peer"), [("logistic", sm.Logit), ("normal", sm.Probit)])
@pytest.mark.parametrize(
    ("term", "name"),
    [
        ("I(age > 60)", "I(age > 60)TRUE"),
        ("factor(age >= 61)", "factor(age >= 61)TRUE"),
        ("ifelse(age > 60, 1, 0)", "ifelse(age > 60, 1, 0)"),
        ("as.numeric(!(age <= 60))", "as.numeric(!(age <= 60))"),
        ('ifelse(age > 60, "senior", "adult")', 'ifelse(age > 60, "senior", "adult")senior'),
    ],
)
def test_a_threshold_is_a_separate_regressor(data, term, name, family, peer):
    design = np.column_stack([np.ones(len(data)), data.age, data.age > 60])
    expected = peer(data.chosen, design).fit(disp=0, tol=1e-12).get_margeff(dummy=True)
    effects = get_effects(sf.binary(f"chosen ~ age + {term}", data, family=family))
    assert list(effects.index) == ["age", name]
    assert_allclose(effects["estimate"], expected.margeff, rtol=1e-6)
    assert_allclose(effects["std_error"], expected.margeff_se, rtol=1e-4)


@pytest.mark.parametrize(
    "terms",
    [
        "age * I(age > 60)",
        "I(age > 60) + age + I((age - 60) * (age > 60))",
        "log(age) + floor(age/10)",
        "ifelse(age > 60, age^2/100, age)",
        "poly(age, 2) + factor(ceiling(age/20))",
    ],
)
def test_the_derivative_is_that_of_each_rows_own_branch(data, terms):
    fit = sf.binary(f"chosen ~ {terms}", data, family="gtl", fixed={"alpha": -0.1, "delta": 0.1})
    # Every step function above is continuous from this side.
    step = 1e-6 if "floor" in terms else -1e-6
    expected = (fit.predict(data.assign(age=data.age + step)) - fit.predict(data)).mean() / step
    assert get_effects(fit).loc["age", "estimate"] == pytest.approx(expected, rel=1e-4)


def test_a_level_sets_its_column_in_every_term(data):
    fit = sf.binary("chosen ~ factor(children) + children:z", data)
    means = [fit.predict(data.assign(children=count)).mean() for count in (0, 2)]
    effects = get_effects(fit)["estimate"]
    assert effects["factor(children)2"] == pytest.approx(means[1] - means[0])
    assert np.isfinite(effects["children"])


@pytest.mark.parametrize("model", [sf.selection, sf.switching])
def test_models_with_outcomes_have_the_effects_of_their_choice(data, model):
    formula = "chosen ~ age + I(age > 60) + z"
    expected = get_effects(sf.binary(formula, data, family="normal")).add_prefix("selection:", 0)
    actual = get_effects(model("y ~ age", formula, data, copula="independence", correction="none"))
    pd.testing.assert_frame_equal(actual, expected, rtol=1e-5)
