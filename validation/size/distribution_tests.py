"""Normality and goodness-of-fit tests of a true marginal distribution, with dependent rows."""

from functools import partial

import numpy as np
from scipy import signal

import skewfit as sf

from .harness import Design, Rejections, is_rejected

ROW_COUNT = 400
CLUSTER_SIZE = 20
REPLICATES = 59


def run_sample(dependence: str, rng: np.random.Generator) -> Rejections:
    x, noise = rng.normal(size=(2, ROW_COUNT))
    cluster = np.arange(ROW_COUNT) // CLUSTER_SIZE
    if dependence == "cluster":
        error = noise + rng.normal(size=ROW_COUNT)[cluster]
        fit = sf.fit("y ~ x", {"y": x + error, "x": x, "g": cluster}, cluster="g", threads=1)
    else:
        error = signal.lfilter([1], [1, -0.8], noise)
        fit = sf.fit("y ~ x", {"y": x + error, "x": x}, se="newey-west", threads=1)
    options = {"replicates": REPLICATES, "seed": int(rng.integers(2**31)), "threads": 1}
    normality = fit.normality_tests(**options)["lm"]
    goodness = sf.goodness_of_fit(fit, **options)
    # These p-values are multiples of 1 / (REPLICATES + 1), and 0.05 itself rejects.
    return {
        "normality LM": is_rejected(normality.p_value - 1e-9),
        "Anderson-Darling": is_rejected(goodness.ad_p_value - 1e-9),
    }


DESIGNS = [
    Design(f"distribution_tests_{dependence}", partial(run_sample, dependence), sample_count=400)
    for dependence in ("cluster", "autocorrelation")
]
