"""Simulation designs, and the measurement of their rejection rates."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

import skewfit as sf

NOMINAL_SIZE = 0.05
MIN_SIZE = 0.03
MAX_SIZE = 0.075
MAX_MISSING_FRACTION = 0.1

# For each test of a sample: 1 if it rejects, 0 if not, and NaN if the fit gives no test.
Rejections = dict[str, float]


@dataclass(frozen=True)
class Design:
    """A way to simulate samples in which every tested null hypothesis is true.

    Attributes:
        name: Selects the design on the command line, and seeds it.
        run_sample: Draws one sample from the generator, fits it and applies the tests.
        sample_count: The default number of samples.
        conservative: For each test that may reject below MIN_SIZE, the reason.
    """

    name: str
    run_sample: Callable[[np.random.Generator], Rejections]
    sample_count: int = 1000
    conservative: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class RejectionRate:
    """The outcome of one test of a design, over the samples in which it was available."""

    test: str
    rate: float
    monte_carlo_error: float
    missing_fraction: float
    conservative_reason: str | None

    @property
    def is_acceptable(self) -> bool:
        min_size = 0 if self.conservative_reason else MIN_SIZE
        return min_size <= self.rate <= MAX_SIZE and self.missing_fraction <= MAX_MISSING_FRACTION


def is_rejected(p_value: float) -> float:
    """Returns 1 if p_value is below NOMINAL_SIZE, 0 if not, and NaN if it is NaN."""
    return np.nan if np.isnan(p_value) else float(p_value < NOMINAL_SIZE)


def is_excluded(fit: sf.Result, name: str, true_value: float = 0) -> float:
    """Returns 1 if the 95% interval of `name` excludes true_value, 0 if not, and NaN if absent."""
    lower, upper = fit.estimates().loc[name, ["lower", "upper"]]
    return np.nan if np.isnan(lower) else float(not lower <= true_value <= upper)


def measure_rates(design: Design, sample_count: int | None = None) -> list[RejectionRate]:
    """Runs a design. Each sample depends only on the design's name and its own index."""
    seed = zlib.crc32(design.name.encode())
    samples = [
        design.run_sample(np.random.default_rng([seed, index]))
        for index in range(sample_count or design.sample_count)
    ]
    rates = []
    for test in samples[0]:
        outcomes = np.array([sample[test] for sample in samples], dtype=float)
        available = outcomes[~np.isnan(outcomes)]
        rates.append(
            RejectionRate(
                test=test,
                rate=available.mean() if available.size else np.nan,
                monte_carlo_error=np.sqrt(available.var() / available.size)
                if available.size
                else np.nan,
                missing_fraction=1 - available.size / outcomes.size,
                conservative_reason=design.conservative.get(test),
            )
        )
    return rates
