"""Simulated data for the corpus. Only NumPy draws them, so that every build sees the same rows."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Columns = dict[str, Vector]

ERROR_SAMPLERS: dict[str, Callable[[Generator, int], Vector]] = {
    "normal": lambda rng, size: rng.normal(size=size),
    "heavy": lambda rng, size: rng.standard_t(2.5, size),
    "skewed": lambda rng, size: rng.gumbel(size=size) - 0.5,
    "peaked": lambda rng, size: rng.laplace(size=size) * rng.uniform(0.2, 1.5, size),
    "bimodal": lambda rng, size: rng.normal(3.0 * (rng.random(size) < 0.3), 0.7),
    "outlier": lambda rng, size: rng.normal(15.0 * (np.arange(size) == 3)),
}


def simulate_regression(rng: Generator, row_count: int, errors: str, support: str) -> Columns:
    """A response y on the given support, with predictors x, z and group, and an exposure."""
    x, z = rng.normal(size=(2, row_count))
    z = 0.6 * x + 0.8 * z
    group = rng.integers(0, 4, row_count).astype(float)
    level = np.minimum(rng.geometric(0.03, row_count), 50).astype(float)
    years = rng.uniform(0.3, 1.5, row_count)
    predictor = 1 + 0.5 * x - 0.2 * z + 0.15 * group
    y = predictor + ERROR_SAMPLERS[errors](rng, row_count)
    if support != "real":
        y = np.exp(0.4 * np.clip(y, -25, 25))
    if support == "nonnegative":
        y *= rng.poisson(1.2 * years) / years
    responses = {"y": y, "rounded": np.ceil(4 * y) / 4}
    return responses | {"x": x, "z": z, "group": group, "level": level, "years": years}


def simulate_choices(rng: Generator, row_count: int, errors: str) -> Columns:
    """An outcome y, a choice and a regressor that are endogenous, and an instrument w."""
    x, w, shared_error = rng.normal(size=(3, row_count))
    choice_error, outcome_error = (ERROR_SAMPLERS[errors](rng, row_count) for _ in range(2))
    choice = 0.2 + 0.6 * x + w + 0.7 * (shared_error + choice_error) > 0
    endogenous = 0.5 * w + shared_error + 0.5 * choice_error
    y = 1 + 0.5 * x + 0.3 * endogenous + 0.6 * shared_error + 0.8 * outcome_error
    return {"y": y, "x": x, "w": w, "choice": choice.astype(float), "endogenous": endogenous}


def simulate_series(rng: Generator, row_count: int, errors: str) -> Columns:
    """GARCH(1, 1) returns, and a regression y on x with AR(1) errors."""
    innovations = ERROR_SAMPLERS[errors](rng, row_count)
    innovations = (innovations - innovations.mean()) / innovations.std()
    returns, ar_errors = innovations.copy(), innovations.copy()
    variance = 1.0
    for index in range(1, row_count):
        variance = 0.05 + 0.1 * returns[index - 1] ** 2 + 0.85 * variance
        returns[index] *= np.sqrt(variance)
        ar_errors[index] += 0.6 * ar_errors[index - 1]
    x = rng.normal(size=row_count)
    return {"ret": returns, "y": 1 + 0.5 * x + ar_errors, "x": x}
