"""Models of a time series, and their forecasts of risk."""

from __future__ import annotations

import copy
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._parts import Options, Part, run_parts
from ._report import Reportable
from ._result import Result, _Text, new_result
from ._source import Data, Source, formula_and_source
from ._tables import Frame, RawTable, to_frame, to_frame_by_row
from ._warnings import warn


def garch(formula: str | ArrayLike, data: Data | None = None, **options: Any) -> Result:
    """Fits a GARCH or GJR model of volatility. Returns may be in any unit.

    Args:
        formula: The mean, as "ret ~ 1" or "ret ~ x"; a column's name; or the values of a series.
        data: As for `fit`, oldest row first. A missing value is an error.

    Keyword Args:
        family: Any with a location and a scale; "normal" by default. It is standardised.
        order: The numbers of lagged squares and of lagged variances; (1, 1) by default.
        gjr: If True, a fall may move the variance by more, or less, than a rise.
        ar: The number of lagged errors in the mean; 0 by default.
        index: Dates or times, rising with no gap. A pandas index of dates is checked anyway.
        ljung_box_lags: How many autocorrelations to give and test; 10 by default.
        fixed, subset, se, lags, replicates, seed, keep_data, threads: As for `fit`.
            se="sandwich" gives errors that are robust to the wrong family.
    """
    return _fit(_core.garch, formula, data, options)


def ar_regression(formula: str | ArrayLike, data: Data | None = None, **options: Any) -> Result:
    """Fits a regression with autoregressive errors, given its first `ar` rows.

    Keyword Args:
        family: That of the innovations: any with a location and a scale; "normal" by default.
        ar: The number of lagged errors; 1 by default.
        index, ljung_box_lags, fixed, subset, se, seed, threads: As for `garch`.
    """
    return _fit(_core.ar_regression, formula, data, options)


def partially_linear_ar(
    series: str | ArrayLike, data: Data | None = None, **options: Any
) -> Result:
    """Fits y[t] = beta y[t-1] + f(y[t-2]) + e[t], where f is a kernel-adjusted parametric start.

    The result's `params` has beta, rho, scale and slant, and `tables["curve"]` has f.

    Args:
        series: The values, or a column or an expression of `data`.

    Keyword Args:
        innovations: "independent" (the default), or "ar1" for e[t] = rho e[t-1] + v[t].
        family: Any with a location and a scale; "skewnormal" by default.
        guess: "linear" (the default), "constant", "poly(k)", "exp", "expar", or an expression in x
            whose other names are parameters, such as "a + b * exp(-c * x^2)".
        guess_start: Where those parameters start, by name; 1 by default.
        adjust: "additive" (the default), "multiplicative" or "none".
        bandwidth: That of the kernel, in the units of the series. By default it is cross-validated.
        linear_lag, curve_lag: 1 and 2 by default.
        algorithm: "newton", or "em" with no penalty on the slant.
        index, ljung_box_lags, fixed, subset, se, seed, threads: As for `garch`.
    """
    return _fit(_core.partially_linear_ar, series, data, options)


def fitted_series(fit: Result) -> Frame:
    """For each row: observed, the mean and volatility given the past, and standardised."""
    return to_frame_by_row(_core.fitted_series(fit._core), fit._index)


def risk(fit: Result, future: Data | None = None, **options: Any) -> Frame:
    """Forecasts volatility, value at risk and expected shortfall, signed as the series is.

    Args:
        fit: Any model of a time series.
        future: A row for each step, if the formula has regressors.

    Keyword Args:
        levels: Below 0.5 for the lower tail, and above it for the upper; 0.01 and 0.05 by default.
        horizon: How many steps ahead; 1 by default.
        paths, seed, threads: For the steps after the first, which are simulated.

    Returns:
        A row for each step and level: mean, volatility, var and es of that step's value, and
        total_var and total_es of the sum up to it.
    """
    source = Source({} if future is None else future)
    return to_frame(_core.risk(fit._core, source, source.convert_options(options)))


class Backtest(Reportable):
    """Risk forecasts with the observed values.

    Attributes:
        days: For each day: status, observed, mean, volatility, probability, and for each level
            var_L, es_L and breach_L.
        tests: For each level: the breaches, and the statistic and p-value of the tests kupiec,
            independence, conditional and shortfall.
        warnings: Warning messages.
    """

    __module__ = "skewfit"

    def __init__(self, raw: tuple[RawTable, RawTable, list[str], str], index: Any) -> None:
        days, tests, self.warnings, self._text = raw
        self._tables = copy.deepcopy(days), copy.deepcopy(tests)
        self.days = to_frame_by_row(days, index)
        self.tests = to_frame(tests, by="level")

    def summary(self) -> str:
        """The breaches and the p-values, as text."""
        return _Text(self._text)

    def _report(self, options: Options) -> _core.Report:
        return _core.backtest_report(*self._tables, self.warnings, options)

    def __repr__(self) -> str:
        return self._text


def backtest(
    formula: str | ArrayLike,
    data: Data | None = None,
    *,
    executor: Executor | None = None,
    **options: Any,
) -> Backtest:
    """Forecasts each day's risk from a GARCH fit to earlier days alone, and tests the forecasts.

    Args:
        formula, data: As for `garch`.
        executor: Runs subsets of the days. The numbers are the same with any, or with none.

    Keyword Args:
        window: The rows that each fit uses; 1000 by default.
        expanding: If True, each fit uses all earlier rows, and at least a window of them.
        days: How many of the last rows to forecast. By default, all after the first window.
        refit_every: Days from one fit to the next; 1 by default.
        levels: As for `risk`.
        family, order, gjr, ar, index, fixed, subset, threads: As for `garch`.
        seed: Accepted as elsewhere, though nothing in a backtest is random.
    """
    text, source, options = _prepare(formula, data, options)
    rows, labels = _core.backtest_rows(source, text, options)
    parts = run_parts(executor, _backtest_part, options, rows, labels, text)
    result = Backtest(_core.merge_backtest(parts, options), source.index)
    for message in result.warnings:
        warn(message)
    return result


def _backtest_part(
    rows: RawTable, labels: RawTable, formula: str, options: Options, part: Part
) -> RawTable:
    return _core.backtest_part(rows, labels, formula, options, part)


def _fit(
    fitter: Callable[[Source, str, Options], _core.Result],
    formula: Any,
    data: Data | None,
    options: Options,
) -> Result:
    text, source, options = _prepare(formula, data, options)
    return new_result(fitter(source, text, options), source)


def _prepare(formula: Any, data: Data | None, options: Options) -> tuple[str, Source, Options]:
    text, source = formula_and_source(formula, data)
    source.is_order_dependent = options.get("index") is None
    return text, source, source.convert_options(options)
