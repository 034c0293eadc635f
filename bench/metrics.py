"""Accuracy metrics. The results of all tools on a workload are scored by the same metric."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import signal, stats

from .tools import Floats

CHECKED_VALUES = 101


@dataclass(frozen=True)
class AccuracyMetric:
    """`loss` is lower for a better answer. Two losses within `tolerance` are equally good.

    A workload of several fits has a loss for each, which is NaN where a tool gave no answer.
    """

    measure: str
    loss: Callable[[Floats], Any]
    tolerance: float
    is_relative: bool = False  # only differences between losses mean anything


def largest_error(x: Floats, truth: Callable[[float], float]) -> AccuracyMetric:
    """|got - true| / max(1, |true|), from the least of x to the greatest in even steps of rank."""
    rows = np.argsort(x)[np.linspace(0, len(x) - 1, CHECKED_VALUES, dtype=int)]
    true = np.array([truth(value) for value in x[rows]])
    scale = np.maximum(1, np.abs(true))
    return AccuracyMetric(
        "Error", lambda got: np.max(np.abs(got[rows] - true) / scale), tolerance=1e-13
    )


def likelihood(loglik: Callable[[Floats], Any] = np.asarray) -> AccuracyMetric:
    """By default the answer is the log-likelihoods that the tool reports."""
    return AccuracyMetric(
        "Log-likelihood below the best",
        lambda answer: -loglik(answer),
        tolerance=1e-6,
        is_relative=True,
    )


def tweedie_means(y: Floats, power: float) -> AccuracyMetric:
    """The answer is the fitted means. This is their part of the log-likelihood at dispersion 1."""
    return likelihood(
        lambda mu: np.sum(y * mu ** (1 - power) / (1 - power) - mu ** (2 - power) / (2 - power))
    )


def probabilities(y: Floats) -> AccuracyMetric:
    return likelihood(lambda p: np.sum(np.log(np.where(y == 1, p, 1 - p))))


def garch_t(y: Floats) -> AccuracyMetric:
    """The answer is mean, omega, arch, garch and df. Before the sample, e^2 = h = mean(e^2)."""

    def loglik(answer: Floats) -> Any:
        mean, omega, arch, garch, df = answer
        e = y - mean
        start = np.mean(e**2)
        news = omega + arch * np.append(start, e[:-1] ** 2)
        h = signal.lfilter([1], [1, -garch], news, zi=[garch * start])[0]
        return stats.t.logpdf(e, df, scale=np.sqrt(h * (df - 2) / df)).sum()

    return likelihood(loglik)


def huber_equations(x: Floats, y: Floats, k: float = 1.345) -> AccuracyMetric:
    """The answer is the intercept, the slopes and the scale, which should solve proposal 2."""
    design = np.column_stack([np.ones(len(y)), x])
    normal_mean_square = stats.chi2.cdf(k**2, 3) + 2 * k**2 * stats.norm.sf(k)

    def loss(answer: Floats) -> float:
        psi = np.clip((y - design @ answer[:-1]) / answer[-1], -k, k)
        spread = psi @ psi - (len(y) - design.shape[1]) * normal_mean_square
        return float(np.max(np.abs([*(psi @ design), spread])) / len(y))

    return AccuracyMetric("Residual of the equations", loss, tolerance=1e-8)
