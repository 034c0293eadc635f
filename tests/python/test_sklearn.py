import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import skewfit as sf
from skewfit.sklearn import SkewClassifier, SkewRegressor


def list_expected_failures(estimator):
    if isinstance(estimator, SkewClassifier):
        return {}
    return {"check_sample_weight_equivalence_on_dense_data": "it has more columns than rows"}


# The checks include exact fits and tiny samples, on which a warning is right.
@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
@parametrize_with_checks(
    [SkewRegressor(), SkewClassifier()], expected_failed_checks=list_expected_failures
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_normal_family_is_least_squares(frame, fit_intercept):
    X = frame[["x", "years"]]
    actual = SkewRegressor(fit_intercept=fit_intercept).fit(X, frame.y, counts=frame.firm)
    peer = LinearRegression(fit_intercept=fit_intercept).fit(X, frame.y, sample_weight=frame.firm)
    assert [actual.intercept_, *actual.coef_] == pytest.approx([peer.intercept_, *peer.coef_])
    assert actual.predict(X) == pytest.approx(peer.predict(X))


def test_the_default_classifier_is_logistic_regression(frame):
    X, y = frame[["x", "years"]], np.where(frame.y > 1.5, "high", "low")
    actual = SkewClassifier().fit(X, y)
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(X, y)
    assert actual.predict_proba(X) == pytest.approx(peer.predict_proba(X), abs=1e-7)
    assert list(actual.predict(X)) == list(peer.predict(X))


def test_sample_weight_gives_the_weighted_coefficients(frame):
    X, weights = frame[["x"]], frame.years
    actual = SkewRegressor().fit(X, frame.y, sample_weight=weights)
    assert actual.coef_ == pytest.approx(LinearRegression().fit(X, frame.y, weights).coef_)
    assert actual.result_.n == len(frame)
    classifier = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    expected = classifier.fit(X, frame.y > 1.5, weights).coef_[0]
    assert SkewClassifier().fit(X, frame.y > 1.5, weights).coef_ == pytest.approx(expected)


def test_separated_classes_are_classified_with_warning(frame):
    X, y = frame[["x", "years"]], frame.x > frame.years
    with pytest.warns(sf.FitWarning, match="Complete separation"):
        model = SkewClassifier().fit(X, y)
    assert list(model.predict_proba(X)[:, 1]) == list(y)


def test_exposure_reaches_the_fit(frame):
    model = SkewRegressor("tweedie").fit(frame[["x"]], frame.cost, exposure=frame.years)
    fit = sf.fit("cost ~ x", frame, family="tweedie", exposure="years")
    assert model.predict(frame[["x"]]) == pytest.approx(fit.predict(frame))
    laws = model.predict_distribution(frame[["x"]], exposure=frame.years)
    assert laws.zero_mass() == pytest.approx(fit.distribution(frame).zero_mass())


def test_parameter_search_selects_robust_family():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3))
    y = X @ [1, 2, 3] + rng.standard_cauchy(300)
    pipeline = make_pipeline(StandardScaler(), SkewRegressor())
    grid = {"skewregressor__family": ["normal", "laplace"]}
    search = GridSearchCV(pipeline, grid, scoring="neg_median_absolute_error", cv=3).fit(X, y)
    assert search.best_params_ == {"skewregressor__family": "laplace"}
