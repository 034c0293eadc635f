"""Regressions and plain samples."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._columns import is_from
from ._dask import fit_partitions
from ._result import Result, new_result
from ._source import Data, formula_and_source


def fit(formula: str | ArrayLike, data: Data | None = None, **options: Any) -> Result:
    """Fits a regression, or a distribution to a sample. It needs no starting values.

    An option that names a column also takes an expression, or an array with a value for each row.

    Args:
        formula: "y ~ x" in R's notation, a column's name, or the values of a sample.
        data: A pandas or polars data frame, an Arrow table, a dict of columns or a NumPy array.
            Rows with a missing value in a model column are dropped and counted. A Dask data frame
            is fitted where its partitions are, and rejects options that need all rows at once.

    Keyword Args:
        family: One of `families()`; "normal" by default.
        formulas: Formulas for other parameters, such as {"scale": "~ z"}.
        fixed: Parameters or coefficients to hold at a value, such as {"df": 4}.
        subset: True on the rows to use.
        date_order: "dmy", "mdy" or "ymd", for dates in text such as "03/04/2021".
        counts: Frequency weights: how many times each row occurs, in whole numbers.
        sampling_weights: Probability weights, as in a survey. Standard errors are design-based.
        exposure: Precision weights: the response is an average over this many units. For the
            normal, gamma and Tweedie families.
        left_censored, right_censored: True where the value is at most, or at least, the response.
        interval_end: The value lies between the response and this.
        truncate_below, truncate_above: Values beyond these are never seen.
        criterion: "ml" by default; "lq", "lid" and "huber" resist outliers.
        q: For "lq" and "lid": at most 1, and lower is more robust. "lq" can choose it.
        raw: Leaves "lq" or "lid" without the correction that makes it consistent.
        tuning: Where "huber" clips a residual, in scales; 1.345 by default.
        contaminant, contaminant_fixed: The second family of "lid", and its fixed parameters.
        penalty: Whether to penalise the skew-normal's slant: "auto", "always" or "never".
        algorithm: "newton", or "ira" for an epsilon-skew family, or "em" for the skew-normal.
        se: "model", "quasi", "sandwich", "cluster", "newey-west", "bootstrap", "parametric" or
            "none". Tweedie and gamma regressions default to "quasi", which is robust.
        correction: "auto" applies small-sample corrections, such as HC2 and CR2; "none" gives
            asymptotic errors with normal p-values.
        cluster: One column, or a list of two, whose groups of rows are dependent.
        lags: For Newey-West errors.
        replicates: For a bootstrap; 999 by default.
        seed: The seed of anything random; 0 by default.
        keep_data: If False, the result keeps no copy of the rows.
        threads: All cores by default. Any number gives the same result.

    Raises:
        InputError: For bad input. A fit that does not converge does not raise: it warns with a
            `FitWarning`, and the result's `status` says so.
    """
    if isinstance(formula, str) and is_from("dask.dataframe", data, "DataFrame"):
        return fit_partitions(formula, data, options)
    text, source = formula_and_source(formula, data)
    return new_result(_core.fit(source, text, source.convert_options(options)), source)
