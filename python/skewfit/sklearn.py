"""Estimators for scikit-learn's pipelines and searches. They need scikit-learn 1.6 or later."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from ._choice import binary
from ._distribution import Distribution
from ._fit import fit
from ._result import Result


class _LinearModel(BaseEstimator):  # type: ignore[misc]
    """A model of y on every column of X. In formulas, the columns are x0, x1 and so on."""

    def __init__(
        self,
        family: str = "normal",
        *,
        fit_intercept: bool = True,
        fixed: dict[str, float] | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.family = family
        self.fit_intercept = fit_intercept
        self.fixed = fixed
        self.options = options

    def _fit(
        self,
        model: Any,
        X: NDArray[Any],
        y: NDArray[Any],
        sample_weight: ArrayLike | None,
        **by_row: Any,
    ) -> None:
        columns = _columns(X)
        formula = "y ~ ." if self.fit_intercept else "y ~ 0 + ."
        options = {"keep_data": False, **(self.options or {}), **by_row}
        if sample_weight is not None:
            options["sampling_weights"] = _check_weights(sample_weight)
        self.result_: Result = model(
            formula, {"y": y, **columns}, family=self.family, fixed=self.fixed, **options
        )
        coef = self.result_.coef
        # An aliased column was left out, which is to give it a coefficient of 0.
        self.coef_ = np.nan_to_num([coef[name] for name in columns], posinf=np.inf, neginf=-np.inf)
        self.intercept_ = coef.get("(Intercept)", 0.0)

    def _new_columns(self, X: ArrayLike) -> dict[str, NDArray[Any]]:
        check_is_fitted(self)
        return _columns(validate_data(self, X, reset=False))


class SkewRegressor(RegressorMixin, _LinearModel):  # type: ignore[misc]
    """Regression by maximum likelihood with any family. It predicts the mean.

    Args:
        family: One of `skewfit.families()`.
        fit_intercept: Whether the model has an intercept.
        fixed: Parameters to hold at a value, such as {"power": 1.5}.
        options: Any other options of `skewfit.fit`, such as {"formulas": {"scale": "~ x0"}}.

    Attributes:
        coef_, intercept_: The coefficients, on the scale of the family's link.
        result_: The `skewfit.Result`, with the status and the standard errors.
    """

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        counts: ArrayLike | None = None,
        exposure: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> SkewRegressor:
        """Fits the model.

        Args:
            X, y: The predictors and the response.
            counts: Frequency weights: how many times each row occurs.
            exposure: Precision weights, for the normal, gamma and Tweedie families.
            sample_weight: Probability weights, as `sampling_weights` of `skewfit.fit`.
        """
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2)
        self._fit(
            fit, np.asarray(X), np.asarray(y), sample_weight, counts=counts, exposure=exposure
        )
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        """The mean for each row or, with a warning, the median if the distribution has no mean."""
        columns = self._new_columns(X)
        return self.result_.predict(columns)

    def predict_distribution(self, X: ArrayLike, exposure: ArrayLike | None = None) -> Distribution:
        """The fitted distribution on each row, for quantiles, probabilities and draws."""
        columns = self._new_columns(X)
        return self.result_.distribution(columns, exposure=exposure)


class SkewClassifier(ClassifierMixin, _LinearModel):  # type: ignore[misc]
    """Binary choice by maximum likelihood, with no penalty.

    If the classes can be separated, the likelihood has no maximum. The fit then warns, and the
    probabilities are their limits: 0 and 1 on either side of one separating plane.

    Args:
        family: "logistic" (logit), "normal" (probit) or "gtl" (pregibit, with an estimated link).
        fit_intercept, fixed: As for `SkewRegressor`.
        options: Any other options of `skewfit.binary`.

    Attributes:
        classes_: The two labels, sorted. The model is for the probability of the second.
        coef_, intercept_, result_: As for `SkewRegressor`.
    """

    def __init__(
        self,
        family: str = "logistic",
        *,
        fit_intercept: bool = True,
        fixed: dict[str, float] | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(family, fit_intercept=fit_intercept, fixed=fixed, options=options)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> SkewClassifier:
        """Fits the model to labels of two classes. `sample_weight` holds probability weights."""
        X, y = validate_data(self, X, y, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, choice = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported. y has {len(self.classes_)} class(es)."
            )
        if sample_weight is not None:
            weights = _check_weights(sample_weight)
            if weights.shape == choice.shape and np.ptp(choice[weights != 0]) == 0:
                raise ValueError("sample_weight is zero on every row of one class")
        self._fit(binary, np.asarray(X), choice, sample_weight)
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """For each row, the probability of each class."""
        columns = self._new_columns(X)
        if self.result_.status == "degenerate":
            index = np.column_stack(list(columns.values())) @ self.coef_ + self.intercept_
            second = np.heaviside(index, 0.5)
        else:
            second = self.result_.predict(columns)
        return np.column_stack([1 - second, second])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likelier class of each row."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likelier])


def _check_weights(sample_weight: ArrayLike) -> NDArray[np.float64]:
    weights = np.asarray(check_array(sample_weight, ensure_2d=False, input_name="sample_weight"))
    if not weights.any():
        raise ValueError("sample_weight is zero on every row")
    return weights


def _columns(X: NDArray[Any]) -> dict[str, NDArray[Any]]:
    numbers = X.astype(np.uint8) if X.dtype == bool else X
    return {f"x{j}": column for j, column in enumerate(numbers.T)}
