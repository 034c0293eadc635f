"""Sensitivity of estimates to outliers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._distribution import Distribution
from ._result import Result
from ._source import Data, formula_and_source
from ._tables import Frame, to_frame, to_frame_by_row


@dataclass(frozen=True, repr=False, eq=False)
class Robustness:
    """Asymptotic properties of an estimator under one distribution.

    Attributes:
        gross_error_sensitivity: The greatest length of the influence function; may be infinite.
        standardised_sensitivity: The same, with lengths measured by the Fisher information.
        breakdown_point: The smallest outlier fraction that causes breakdown, or NaN if unknown.
        breakdown_note: The assumptions of `breakdown_point`.
        summary: All but the functions, as text.
        parameters: By parameter: value, limit, variance (times n), efficiency, sensitivity, and
            whether the score redescends.
        functions: y, and each parameter's score and influence there.
    """

    estimator: str
    gross_error_sensitivity: float
    standardised_sensitivity: float
    breakdown_point: float
    breakdown_note: str
    summary: str
    parameters: Frame
    functions: Frame

    def __repr__(self) -> str:
        return self.summary


def robustness(subject: Distribution | Result, **options: Any) -> Robustness:
    """Diagnoses an estimator under a distribution: the one given, or that fitted to a sample.

    Keyword Args:
        at: Where to give the score and influence functions.
        criterion, q, raw, tuning, contaminant, contaminant_fixed: For a distribution, as in `fit`.
        known: For a distribution, the names of the parameters that are not estimated.
    """
    if isinstance(subject, Result):
        fields = _core.fit_robustness(subject._core, options)
    else:
        fields = _core.law_robustness(subject._core, options)
    return Robustness(*fields[:6], to_frame(fields[6], by="parameter"), to_frame(fields[7]))


def row_weights(fit: Result) -> Frame:
    """The weight, from 0 to 1, that a robust fit gave each row. Outliers have little."""
    return to_frame_by_row(_core.row_weights(fit._core), fit._index)


def influence(fit: Result) -> Frame:
    """For each row and estimate, to first order: the estimate minus the one without that row."""
    return to_frame_by_row(_core.influence(fit._core), fit._index)


def expected_order(fit: Result, **options: Any) -> Frame:
    """The sorted response beside the mean of `replicates` sorted samples from the fit."""
    return to_frame(_core.expected_order(fit._core, options))


def expected_counts(fit: Result, **options: Any) -> Frame:
    """The count in each bin between `edges`, beside its mean under the fit."""
    return to_frame(_core.expected_counts(fit._core, options))


def side_by_side(formula: str | ArrayLike, data: Data | None = None, **options: Any) -> Frame:
    """Fits several estimators to the data as they are, and again with outliers added.

    It takes the arguments of `fit` that specify a model, and these.

    Keyword Args:
        estimators: Each a criterion with options or fixed parameters, such as "lq q=0.75",
            "huber tuning=1.05" or "ml family=t df=3".
        outliers: Values to add to the response's column. By default twice its largest size and,
            if the family allows it, minus that.
    """
    text, source = formula_and_source(formula, data)
    return to_frame(_core.side_by_side(source, text, source.convert_options(options)))
