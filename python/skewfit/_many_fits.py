"""Many families for one response, and one model for many responses."""

from __future__ import annotations

import datetime
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._columns import Column
from ._core import InputError
from ._parts import Options, Part, run_parts
from ._result import Result
from ._source import Data, Source, formula_and_source
from ._study import Candidate, RawStudy, Study, candidate_texts
from ._warnings import warn


class Refusal(NamedTuple):
    """Placeholder for a fit whose input was invalid. `warnings` holds the reason."""

    warnings: list[str]
    status: str = "failed"
    is_usable: bool = False
    loglik: float = math.nan


class _NamedFit(NamedTuple):
    position: int
    name: str
    fit: Result | None
    error_message: str
    measures: list[tuple[str, float]]

    @classmethod
    def of_core(cls, raw: tuple[Any, ...]) -> _NamedFit:
        named = cls(*raw)
        return named._replace(fit=raw[2] and Result(raw[2]))

    def to_core(self) -> tuple[Any, ...]:
        return (
            self.position,
            self.name,
            self.fit and self.fit._core,
            self.error_message,
            self.measures,
        )


class Fits(Study, Mapping[str, Result | Refusal]):
    """Fits by name. `table()` has a row for each."""

    __module__ = "skewfit"

    def __init__(self, raw: RawStudy, fits: Iterable[tuple[Any, ...]], index: Any) -> None:
        super().__init__(raw)
        self._fits: dict[str, Result | Refusal] = {
            name: Refusal([error_message]) if core is None else Result(core, index)
            for _, name, core, error_message, _ in fits
        }

    def __getitem__(self, name: object) -> Result | Refusal:
        """A group or column that is a number, a truth value or a date may be asked for as one."""
        name = getattr(name, "start_time", name)  # Of a pandas Period.
        if isinstance(name, bool | np.bool_):
            name = str(name).lower()
        elif isinstance(name, numbers.Real) and str(name) not in self._fits:
            name = repr(float(name)).removesuffix(".0")
        elif isinstance(name, datetime.date) and str(name) not in self._fits:
            text = name.isoformat().replace("+00:00", "Z")
            name = text if text in self._fits else text.partition("T00:00:00")[0]
        return self._fits[str(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self._fits)


class Comparison(Fits):
    """The fits of the candidates by name, best first. `table()` ranks them.

    Attributes:
        best: The winning fit, or None if no candidate could be ranked.
    """

    __module__ = "skewfit"
    best: Result | None = None

    def to_json(self) -> str:
        """The winner's JSON object, with the table added."""
        best = self.best._core if self.best else None
        return _core.comparison_json(self._raw, next(iter(self)), best)

    def _report(self, options: Options) -> _core.Report:
        fits = [
            _NamedFit(position, name, fit if isinstance(fit, Result) else None, "", []).to_core()
            for position, (name, fit) in enumerate(self.items())
        ]
        best = self.best._core if self.best else None
        return _core.comparison_report(self._raw, fits, best, options)


def compare(
    formula: str | ArrayLike,
    data: Data | None = None,
    *,
    families: Candidate | Iterable[Candidate] = (),
    executor: Executor | None = None,
    **options: Any,
) -> Comparison:
    """Fits many families to the same rows by maximum likelihood, and ranks them.

    A candidate that is degenerate, failed or invalid stays in the table with the reason, unranked.

    Args:
        formula: "y ~ x", a column's name, or the values of a sample.
        data: As for `fit`.
        families: Such as ["t", "tweedie(power=1.5)", {"family": "est", "df": 4}]. By default,
            every family that supports the response.
        executor: Runs the candidates, with their cross-validation and bootstrap.

    Keyword Args:
        rank_by: "bic" (the default), "aic", "loglik", "ks", "ad", "cvm" or "cv".
        folds: Adds a log score cross-validated in this many folds.
        gof_replicates: Adds goodness-of-fit p-values from this many bootstrap samples.
        pcs_replicates: Adds `pcs`, how often the winner would be picked if it were true.
        formulas, fixed, subset, se, seed, threads: As for `fit`, and so are the weights and
            censoring and truncation. A fixed parameter holds for the candidates that have it.
    """
    _, source = formula_and_source(formula, data)
    options["families"] = candidate_texts(families or ())
    parts = run_parts(executor, _compare_part, options, formula, data)
    fits = [named.to_core() for part in parts for named in part]
    raw, ranked, has_best = _core.compare(fits, source.convert_options(options))
    comparison = Comparison(raw, ranked, source.index)
    first = next(iter(comparison.values()))
    if has_best and isinstance(first, Result):
        comparison.best = first
    for message in first.warnings if has_best else comparison.notes:
        warn(message)
    return comparison


def _compare_part(formula: Any, data: Data, options: Options, part: Part) -> list[_NamedFit]:
    text, source = formula_and_source(formula, data)
    fits = _core.compare_part(source, text, source.convert_options(options), part)
    return [_NamedFit.of_core(raw) for raw in fits]


def fit_each(
    data: Data, formula: Data = "", *, executor: Executor | None = None, **options: Any
) -> Fits:
    """Fits one model to every column, or to every group of rows.

    One bad column never stops the rest: it maps to a `Refusal`, and the table gives the reason.

    Args:
        data: As for `fit`. The formula may also come first, as it does there.
        formula: Nothing for plain samples, "~ x" to regress each column, or "y ~ x" with `by`.
        executor: Runs ranges of the fits.

    Keyword Args:
        by: A column or an expression. Each of its values gets a fit of its own.
        columns: The responses. By default, every column that is not otherwise used.
        family, fixed, se, threads: As for `fit`, and so are all its other options.
    """
    if isinstance(data, str):
        data, formula = formula, data
    parts = run_parts(executor, _fit_each_part, options, data, formula or "")
    raw = [named.to_core() for part in parts for named in part]
    fits = Fits(_core.fit_each(raw), raw, Source(data).index)
    if unusable := len(fits) - fits.usable:
        warn(f"{unusable} of {len(fits)} fits are not usable; table() gives the reasons.")
    return fits


class _LenientSource(Source):
    """A column that cannot be converted is all missing, and the reason is kept."""

    def __init__(self, data: Data, formula: str) -> None:
        super().__init__(data, formula)
        self.error_messages: dict[str, str] = {}
        self.required_names: list[str] = []
        """The columns that select or group the rows, which must be converted."""

    def column(self, position: int) -> Column:
        try:
            return super().column(position)
        except InputError as error:
            if self.names[position] in self.required_names:
                raise
            self.error_messages[self.names[position]] = str(error)
            return Column("numeric", np.full(len(self), np.nan))


def _fit_each_part(data: Data, formula: str, options: Options, part: Part) -> list[_NamedFit]:
    source = _LenientSource(data, formula)
    named = source.convert_options(options)
    expressions = [named[option] for option in ("by", "subset") if named.get(option)]
    source.required_names = _core.columns_in(expressions, source.names)
    fits = map(_NamedFit.of_core, _core.fit_each_part(source, formula, named, part))
    return [
        fit._replace(error_message=source.error_messages.get(fit.name, fit.error_message))
        for fit in fits
    ]
