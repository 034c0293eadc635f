"""Standard errors and tests after the copula was selected by AIC."""

import numpy as np
import pytest
from scipy import stats

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")


@pytest.fixture(scope="module")
def data():
    x, z, shared, noise = np.random.default_rng(2).normal(size=(4, 400))
    return {"x": x, "z": z, "y": x + 0.6 * shared + 0.8 * noise, "s": 0.5 * x + z + shared > 0}


def fit_selection(data, copula, **options):
    return sf.selection("y ~ x", "s ~ x + z", data, copula=copula, **options)


def test_errors_are_bucklands_unconditional_ones(data, tmp_path):
    best = fit_selection(data, "best")
    ranking = best.tables["copulas"].dropna(subset="aic")
    fits = [fit_selection(data, copula) for copula in ranking["copula"]]
    weights = np.exp((ranking["aic"].min() - ranking["aic"]) / 2)
    name = "(Intercept)"
    errors = [np.hypot(fit.std_errors[name], fit.coef[name] - best.coef[name]) for fit in fits]

    row = best.estimates().loc[name]
    assert row["std_error"] == pytest.approx(np.average(errors, weights=weights), rel=1e-3)
    assert row["p_value"] == pytest.approx(2 * stats.t.sf(abs(row["z"]), row["df"]))
    assert "Buckland" in best.summary()
    assert best.tests["independence"].p_value == pytest.approx(
        (len(fits) - 1) * fits[0].tests["independence"].p_value
    )

    best.save(tmp_path / "model.json")
    restored = sf.load(tmp_path / "model.json").with_data(data).with_errors("model")
    assert restored.std_errors == pytest.approx(best.std_errors)


def test_no_correction_gives_the_values_of_a_known_copula(data):
    best = fit_selection(data, "best", correction="none")
    known = fit_selection(data, best.tables["copulas"]["copula"][0], correction="none")
    assert best.std_errors == known.std_errors
    assert best.tests["independence"].p_value == known.tests["independence"].p_value
