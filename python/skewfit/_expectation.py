"""Adapts SciPy's `quad` to the expectation of a Python function under a distribution.

The variable of integration is the log odds s = log P(Y <= y) - log P(Y > y). It resolves both tails
to a probability of 1e-300 in any unit, and turns a power tail into an exponential one. Its range is
split into panels, so that a function that is nonzero only in a far tail is still sampled.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.integrate import quad
from scipy.special import log_expit

if TYPE_CHECKING:
    from ._distribution import Distribution

_MAX_LOG_ODDS = 690.0
"""The distance that the integral covers beyond its start, in each tail."""
_MAX_VALUE = 1e300
_PANEL_WIDTH = 2.0
_MIN_ATOM_WIDTH = 1e-3
"""Atoms that span less of the log odds than this are too many to sum, and are integrated."""
_TOLERANCE = 1e-10
_NEGLIGIBLE_FRACTION = 1e-15
_MAX_CONVERGENT_RATIO = 1 - 1e-5
"""Panel integrals that shrink more slowly than this are taken to have a divergent sum."""
_MIN_TAIL_DEPTH = 40.0
"""A tail is not taken for negligible until its probability has shrunk by exp(-40)."""


class _Panel(NamedTuple):
    low: float
    high: float
    atom: float | None
    """The value that the quantile has throughout the panel, if it is constant."""


def compute_expectation(
    distribution: Distribution,
    function: Callable[[float], float],
    lower_bound: float,
    upper_bound: float,
    is_conditional: bool,
    quad_options: dict[str, Any],
) -> float:
    """E[function(Y); lower_bound <= Y <= upper_bound], or the conditional expectation."""
    low = _compute_log_odds(distribution, lower_bound, includes_value=False)
    high = _compute_log_odds(distribution, upper_bound)
    if not low < high:
        return 0.0 if low >= high and not is_conditional else math.nan
    log_normalizer = _compute_log_probability(low, high) if is_conditional else 0.0

    def compute_integrand(log_odds: float) -> float:
        log_weight = log_expit(log_odds) + log_expit(-log_odds) - log_normalizer
        return function(_compute_quantile(distribution, log_odds)) * math.exp(log_weight)

    total = absolute_total = 0.0
    start = min(max(0.0, low), high)
    for end in (low, high):
        continuous_integrals = (0.0, 0.0)
        for panel in _list_panels(distribution, start, end):
            if panel.atom is not None:
                log_weight = _compute_log_probability(panel.low, panel.high) - log_normalizer
                integral = function(panel.atom) * math.exp(log_weight)
                continuous_integrals = (0.0, 0.0)
            else:
                options = {"epsabs": _TOLERANCE * absolute_total, "epsrel": _TOLERANCE}
                integral = quad(compute_integrand, *panel[:2], **options | quad_options)[0]
                continuous_integrals = (continuous_integrals[1], integral)
            total += integral
            absolute_total += abs(integral)
            is_deep = abs(panel.low - start) > _MIN_TAIL_DEPTH
            is_growing = abs(continuous_integrals[1]) > abs(continuous_integrals[0])
            if is_deep and not is_growing and abs(integral) < _NEGLIGIBLE_FRACTION * absolute_total:
                break
        else:
            if math.isinf(end):
                total += _extrapolate_tail(*continuous_integrals)
    return float(total)


def _extrapolate_tail(previous: float, last: float) -> float:
    """The remainder of a power tail, whose panel integrals form a geometric series."""
    ratio = last / previous if previous else 0.0
    if ratio > _MAX_CONVERGENT_RATIO:
        return math.copysign(math.inf, last)
    return last * ratio / (1 - ratio)


def _list_panels(distribution: Distribution, start: float, end: float) -> Iterator[_Panel]:
    """Panels of the log odds from `start` towards `end`. Each atom is a panel of its own."""
    direction = 1.0 if end > start else -1.0
    position = start
    while position != end and abs(position - start) < _MAX_LOG_ODDS:
        value = _compute_quantile(distribution, position + direction * _MIN_ATOM_WIDTH / 2)
        atom_end = position
        if distribution.pmf(value) > 0:
            atom_end = _compute_log_odds(distribution, value, includes_value=direction > 0)
        is_atom = direction * (atom_end - position) > _MIN_ATOM_WIDTH / 2
        edge = atom_end if is_atom else position + direction * _PANEL_WIDTH
        edge = min(edge, end) if direction > 0 else max(edge, end)
        if not is_atom and not abs(_compute_quantile(distribution, edge)) < _MAX_VALUE:
            return
        yield _Panel(min(position, edge), max(position, edge), value if is_atom else None)
        position = edge


def _compute_log_odds(
    distribution: Distribution, value: float, includes_value: bool = True
) -> float:
    """The log odds of Y <= value or, without `includes_value`, of Y < value."""
    log_below, log_above = distribution.logcdf(value), distribution.logsf(value)
    if not includes_value and distribution.pmf(value) > 0:
        log_mass = distribution.logpdf(value)
        remaining_fraction = -math.expm1(log_mass - log_below)
        if remaining_fraction < _TOLERANCE:
            return -math.inf
        log_below += math.log(remaining_fraction)
        log_above = np.logaddexp(log_above, log_mass)
    return float(log_below - log_above)


def _compute_quantile(distribution: Distribution, log_odds: float) -> float:
    invert = distribution.ppf if log_odds < 0 else distribution.isf
    return float(invert(log_expit(-abs(log_odds)), log=True))


def _compute_log_probability(low: float, high: float) -> float:
    """log(expit(high) - expit(low)), without cancellation."""
    return float(log_expit(high) + log_expit(-low) + math.log(-math.expm1(low - high)))
