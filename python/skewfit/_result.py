"""A fitted model of any kind, with inference and prediction."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._columns import is_from
from ._distribution import Distribution
from ._parts import Options, Part, run_parts
from ._paths import Path, encoded
from ._report import Reportable
from ._row_labels import NO_INDICES, find_label_positions, find_original_order, is_default_index
from ._source import Data, Source, broadcast_scalars, is_one_column
from ._tables import Frame, RawTable, Table, frame_of, to_arrays, to_frame, to_frame_by_row
from ._warnings import warn


class HypothesisTest(NamedTuple):
    """The outcome of a test. `method` says where the p-value comes from."""

    name: str
    statistic: float
    df: float
    p_value: float
    method: str
    note: str


class Result(Reportable):
    """A fitted model. It never changes, and threads may share it. Read `status` first."""

    __module__ = "skewfit"

    def __init__(self, core: _core.Result, index: Any = None) -> None:
        self._core = core
        self._index = index if core.has_rows() else None

    @property
    def model(self) -> str:
        """The kind of model, such as "regression"."""
        return self._core.model()

    @property
    def family(self) -> str:
        """The name of the family."""
        return self._core.family()

    @property
    def formula(self) -> str:
        """The main formula, with any dot written out."""
        return self._core.formula()

    @property
    def status(self) -> str:
        """The fit status: "converged", "boundary", "degenerate" or "failed"."""
        return self._core.status()

    @property
    def is_usable(self) -> bool:
        """Whether the estimates are valid: the status is "converged" or "boundary"."""
        return self._core.is_usable()

    @property
    def warnings(self) -> list[str]:
        """Warning messages. There is at least one unless the fit converged."""
        return self._core.warnings()

    @property
    def notes(self) -> list[str]:
        """Notes on interpreting the estimates, and on dropped rows."""
        return self._core.notes()

    @property
    def loglik(self) -> float:
        """The log-likelihood, or NaN for an estimator that has none."""
        return self._core.loglik()

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return self._core.aic()

    @property
    def bic(self) -> float:
        """The Bayesian information criterion."""
        return self._core.bic()

    @property
    def n(self) -> int | float:
        """The rows used, each times its count."""
        n = self._core.n()
        return int(n) if n.is_integer() else n

    @property
    def free_parameters(self) -> int:
        """How many parameters were estimated."""
        return self._core.free_parameters()

    @property
    def dropped_rows(self) -> int:
        """Rows left out for a missing value, or for a count or exposure of zero."""
        return self._core.dropped_rows()

    @property
    def coef(self) -> dict[str, float]:
        """The main formula's coefficients by term, on the scale of its link."""
        return dict(self._core.coefficients())

    @property
    def params(self) -> dict[str, float]:
        """The parameters that are the same on every row, on their natural scale."""
        return dict(self._core.parameters())

    @property
    def std_errors(self) -> dict[str, float]:
        """The standard error of each estimate, by name. NaN where it has none."""
        table = to_arrays(self._core.estimate_table(0.95))
        return dict(zip(table["name"], table["std_error"].tolist(), strict=True))

    @property
    def error_method(self) -> str:
        """Where the standard errors come from, such as "clustered by firm"."""
        return self._core.error_method()

    @property
    def corrections(self) -> list[str]:
        """The names of the small-sample corrections in the standard errors and their `df`."""
        return self._core.corrections()

    @property
    def statistics(self) -> dict[str, float]:
        """Numbers that are particular to the model."""
        return dict(self._core.statistics())

    @property
    def tests(self) -> dict[str, HypothesisTest]:
        """Tests that are particular to the model."""
        return tests_by_name(self._core.tests())

    @property
    def tables(self) -> dict[str, Frame]:
        """Tables that are particular to the model."""
        return {name: to_frame(table) for name, table in self._core.tables()}

    @property
    def has_data(self) -> bool:
        """Whether the result holds its rows. A loaded one does not: see `with_data`."""
        return self._core.has_data()

    @property
    def data(self) -> Frame:
        """A copy of the rows and columns that were used."""
        return to_frame(self._core.get_rows(), self._row_labels())

    def with_data(self, data: Data, **columns: Any) -> Result:
        """The same fit with its rows again, picked from `data` as they were at first.

        The rows may be in another order. Other rows raise InputError, except that a model of a
        series takes them as a new window: `predict` and `risk` then forecast from its end.

        Arrays that were given as options, such as `exposure`, are given here in the same way.
        A fit of values alone takes those values.
        """
        own = [name for name in self._core.columns() if not name.startswith("(")]
        if len(own) == 1 and is_one_column(data):
            data = {own[0]: data}
        source = self._source(data, columns)
        order = find_original_order(source.index, self._index)
        return Result(self._core.with_data(source, order), source.index)

    def with_errors(
        self,
        se: str | None = None,
        *,
        data: Data = None,
        executor: Executor | None = None,
        **options: Any,
    ) -> Result:
        """The same fit with standard errors of another kind.

        Args:
            se, **options: `correction`, `cluster`, `lags`, `replicates`, `seed` and `threads`, as
                for the fit.
            data: The data that were fitted, if `cluster` names a column that the model did not use.
                Rows in another order are paired by their index, or else by their content.
            executor: Runs ranges of a bootstrap's replicates. `se` is then "bootstrap" by default.
        """
        fit = self if self.has_data or data is None else self.with_data(data)
        core, named = fit._with_columns(data, options, "cluster")
        errors = {"se": se, **named}
        if executor is None:
            changed = _core.with_errors(core, errors)
        else:
            draws = np.concatenate(run_parts(executor, _bootstrap_part, errors, Result(core)))
            changed = _core.with_bootstrap(core, errors, draws)
        for message in changed.warnings():
            if message not in self.warnings:
                warn(message)
        return Result(changed, fit._index)

    def estimates(self, level: float = 0.95) -> Frame:
        """A row for each estimate, by name, with its standard error and Wald interval."""
        return to_frame(self._core.estimate_table(level), by="name")

    def covariance(self) -> Frame:
        """The covariance of the estimates. NaN where one has no standard error."""
        names = list(self.std_errors)
        return frame_of(dict(zip(names, self._core.covariance().T, strict=True)), names)

    def intervals(self, method: str | None = None, **options: Any) -> Frame:
        """Confidence intervals, by name: estimate, lower and upper.

        Args:
            method: "wald", "profile" or "bootstrap". By default "bootstrap" if the standard errors
                came from one, and otherwise "wald".
            **options: `level` (0.95), `names` (all), `replicates` (999), `seed` and `threads`.
        """
        return to_frame(_core.intervals(self._core, {"method": method, **options}), by="name")

    def profile(self, name: str, **options: Any) -> Frame:
        """The likelihood of one estimate with the others fitted again: value, loglik, deviance.

        Give `values`, or get a number of `points` (41) that reach past the interval at `level`.
        """
        return to_frame(_core.profile(self._core, name, options))

    def scores(self) -> Frame:
        """The gradient of each row's term, in the estimates that have a standard error."""
        names, rows = _core.scores(self._core)
        labels = self._row_labels()
        columns = dict(zip(names, rows.T, strict=True))
        return frame_of(columns, labels if len(labels) == len(rows) else None)

    def wald_test(self, *restrictions: str | list[str]) -> HypothesisTest:
        """Tests linear restrictions jointly, each like "educ = 2 * exper" or "alpha = 0".

        A term, such as "factor(year)", stands for all its coefficients being 0.
        """
        texts = [text for r in restrictions for text in ([r] if isinstance(r, str) else r)]
        return HypothesisTest(*_core.wald_test(self._core, texts))

    def normality_tests(self, **options: Any) -> dict[str, HypothesisTest]:
        """Tests of normal errors: "wald", "lr", "lm" and "vuong" after gtl; "lm" after normal.

        Keyword Args:
            p_values: "simulated", "asymptotic", or "auto": simulated, with fewer samples
                for a large problem.
            information: For the LM test: "hessian", "opg" or "expected".
            replicates, seed, threads: For the simulation.
        """
        return tests_by_name(_core.normality_tests(self._core, options))

    def beside_least_squares(self) -> Frame:
        """The coefficients beside those of least squares, with the ratio of standard errors."""
        return to_frame(_core.beside_least_squares(self._core), by="term")

    def residuals(self, **options: Any) -> Frame:
        """For each row used: observed, fitted, and the raw, standardised and quantile residuals.

        Rows have the labels of the data's index, or else their positions in the data.
        `seed` places a row within an atom, or within its interval if it is censored.
        """
        return to_frame_by_row(_core.residuals(self._core, options), self._index)

    def balance(self, by: Any = None, *, data: Data = None, **columns: Any) -> Frame:
        """Actual against expected totals for each level of `by`, or of each factor of the model.

        Args:
            by: A column, an expression, or a value for each row of `data`. Without `data`, a value
                for each row given to the fit, or for each row that it used.
            data: The rows to total, such as a holdout; by default, those fitted. If it omits the
                model's columns, it must be the fitted rows, and only supplies `by`.
            **columns: The values on `data` of options that were given as arrays, like `exposure`.
        """
        if data is None:
            if columns:
                raise _core.InputError(f"{next(iter(columns))} needs data")
            core, named = self._with_columns(None, {"by": by}, "by")
            return to_frame(_core.balance(core, named["by"] or ""))
        source = self._source(data, columns)
        text = source.convert_options({"by": by})["by"] or ""
        return to_frame(_core.balance_data(self._core, text, source, self._find_positions(source)))

    def predict(self, data: Data | None = None, **options: Any) -> NDArray[np.float64] | Frame:
        """Predicts for the rows of `data`, or for those fitted; for a series, the steps ahead.

        In a dict of columns, a single value holds on every row.

        Keyword Args:
            quantiles: Probabilities at which to give quantiles.
            interval: "confidence" for the mean, "prediction" for a new value, or "plugin" for a
                new value as if the estimates were exact.
            level: Of the interval; 0.95 by default.
            lower_tail_means, upper_tail_means: Tail probabilities at which to give tail means.
            zero_probability: If True, gives the probability of an exact zero.
            draws: How many random values to give for each row.
            conditional: With a selection equation, adds the choice's probability and the means
                given each choice. With instruments, predicts given them.
            horizon: For a time series, how many steps ahead.
            exposure: The new rows' values, or one for all, if the fit was given an array.
            date_order: As for the fit, if the new dates are ambiguous text.
            seed, threads: As for the fit.

        Returns:
            An array of means or, if the options ask for more, a table with the index of `data`.
            A row with a missing value gives NaN. If there is no mean, warns and gives medians.
        """
        if data is None:
            table, index = _core.predict_own(self._core, options), None
        else:
            source = self._source(
                data, {name: options.pop(name, None) for name in ("exposure", "date_order")}
            )
            table, index = _core.predict(self._core, source, options), source.index
        name, (_, centre, _, _) = next(iter(table.items()))
        if len(table) == 1:
            if name == "median":
                warn("The fitted distribution has no mean, so these predictions are medians.")
            return centre
        if data is None and self.has_data and not self._core.is_series():
            index = self._row_labels()
        return to_frame(table, index)

    def distribution(
        self, data: Data | None = None, *, exposure: Any = None, date_order: str | None = None
    ) -> Distribution:
        """The fitted distribution on each row of `data`. A fit without predictors needs no rows."""
        if data is None:
            return Distribution.of_core(_core.own_law(self._core))
        source = self._source(data, {"exposure": exposure, "date_order": date_order})
        return Distribution.of_core(_core.fitted_law(self._core, source))

    def summary(self) -> str:
        """The status, the estimates and the measures of fit, as text."""
        return _Text(self._core.summary())

    def to_json(self) -> str:
        """The summary as the JSON object that the command line prints."""
        return self._core.summary_json()

    def save(self, path: Path) -> None:
        """Writes the model, without its rows, as JSON that every interface opens."""
        _core.save(self._core, encoded(path))

    def _report(self, options: dict[str, Any]) -> _core.Report:
        return _core.report(self._core, options)

    def _source(self, data: Data, columns: dict[str, Any]) -> Source:
        source = Source(broadcast_scalars(data))
        source.supply(columns, self._core.columns())
        return source

    def _with_columns(
        self, data: Data, options: dict[str, Any], option: str
    ) -> tuple[_core.Result, dict[str, Any]]:
        """This fit with the columns that an option needs, and the options that name them."""
        source = Source({} if data is None else data)
        values: Any = options.get(option)
        if data is None and self._index is not None:
            used = self._row_labels()
            is_for_used_rows = is_from("pandas", values, "Series") and len(values) == len(used)
            source.index = (
                used if is_for_used_rows and len(used) < len(self._index) else self._index
            )
        named = source.convert_options(options)
        given = named.get(option) or []
        texts = [given] if isinstance(given, str) else given
        if data is None:
            texts = [text for text in texts if text in source.names]
            if not texts:
                return self._core, named
        positions = NO_INDICES if data is None else self._find_positions(source)
        return _core.with_columns(self._core, source, texts, positions), named

    def _find_positions(self, source: Source) -> NDArray[np.uintp]:
        """Where the labels of the fitted rows are in `source`. Empty if they cannot be matched."""
        if self._index is None or source.index is None or source.index.equals(self._index):
            return NO_INDICES
        positions = find_label_positions(source.index, self._row_labels())
        can_verify = not set(self._core.columns()).isdisjoint(source.names)
        if len(positions) == 0 and not can_verify and not is_default_index(source.index):
            raise _core.InputError(
                "the index of data does not match that of the fit; include the model's columns, "
                "or use .reset_index(drop=True) to pair the rows by position"
            )
        return positions

    def _row_labels(self) -> Any:
        rows = self._core.row_positions().astype(np.intp)
        return rows if self._index is None else self._index[rows]

    def __reduce__(self) -> tuple[Any, ...]:
        core = self._core
        if not core.has_rows():
            return _unpickle, (_core.serialise(core), None, None)
        rows = core.get_rows(), core.row_positions()
        return _unpickle, (_core.serialise(core), rows, self._index, core.pack_row_labels())

    def __str__(self) -> str:
        return self._core.summary()

    def __repr__(self) -> str:
        return (
            f"<skewfit.Result: {self.family} {self.model} {self.formula!r}, {self.status}, "
            f"n={self.n}, loglik={self.loglik:.6f}>"
        )

    def _repr_html_(self) -> str:
        def paragraphs(*messages: str) -> str:
            return "".join(f"<p>{html.escape(message)}</p>" for message in messages)

        columns = to_arrays(self._core.estimate_table(0.95))
        names = columns.pop("name")
        del columns["parameter"], columns["term"]
        measures = f"n = {self.n}"
        if not np.isnan(self.loglik):
            measures += f", log-likelihood = {self.loglik:.6f}, AIC = {self.aic:.3f}"
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            + paragraphs(f"{self.family} {self.model}: {self.formula}", f"Status: {self.status}")
            + paragraphs(*self.warnings)
            + Table(columns, names)._repr_html_()
            + paragraphs(measures, f"Standard errors: {self.error_method}")
            + paragraphs(*(f"Correction: {name}" for name in self.corrections), *self.notes)
            + "</div>"
        )


class _Text(str):
    """Text that a prompt or a notebook shows as it is, without quotes and escapes."""

    def __repr__(self) -> str:
        return str(self)


def _bootstrap_part(fit: Result, options: Options, part: Part) -> NDArray[np.float64]:
    return _core.bootstrap_part(fit._core, options, part)


def new_result(core: _core.Result, source: Source) -> Result:
    """Wraps a fit that has just been made, and gives its warnings."""
    for message in core.warnings():
        warn(message)
    return Result(core, source.index)


def tests_by_name(tests: list[Any]) -> dict[str, HypothesisTest]:
    return {test[0]: HypothesisTest(*test) for test in tests}


def load(path: Path) -> Result:
    """Opens a model that any interface saved. It has no rows until `with_data` gives them."""
    return Result(_core.load(encoded(path)))


def lr_test(restricted: Result, full: Result) -> HypothesisTest:
    """Compares two fits to the same rows, one a special case of the other.

    Raises InputError if the fits differ in their rows, response, weights, exposure, censoring or
    truncation, or if the models are not nested.
    """
    return HypothesisTest(*_core.lr_test(restricted._core, full._core))


def vuong_test(first: Result, second: Result) -> HypothesisTest:
    """Compares two fits that are not nested. A positive statistic favours the first."""
    return HypothesisTest(*_core.vuong_test(first._core, second._core))


def model_table(models: Mapping[str, Result] | Iterable[Result], format: str = "text") -> str:
    """Sets fits side by side, with each estimate above its standard error.

    Args:
        models: Fits by the heading of their column, or in a list, where they are numbered.
        format: "text", "csv", "markdown" or "latex".
    """
    if not isinstance(models, Mapping):
        models = {f"({number})": fit for number, fit in enumerate(models, 1)}
    for name, fit in models.items():
        if not isinstance(fit, Result):
            raise _core.InputError(f"the model {name!r} is not a fit, but {fit!r}")
    return _Text(_core.model_table([(str(k), fit._core) for k, fit in models.items()], format))


def _unpickle(
    text: str,
    rows: tuple[RawTable, NDArray[Any]] | None,
    index: Any,
    labels: RawTable | None = None,
) -> Result:
    core = _core.deserialise(text)
    return Result(core if rows is None else core.with_rows(*rows, labels or {}), index)
