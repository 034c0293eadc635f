"""Long simulations behind docs/choosing.md. Exits with 1 if any result is out of its range."""

import math
import sys

import numpy as np
from scipy import stats

import skewfit as sf

# Truth (family, dispersion, power), rival (family, power), and the probability of correct selection
# that a separate prototype found: lrt at n = 20 and 100, then ksd at n = 20 and 100.
SELECTIONS = [
    (("tweedie", 2, 2), ("geotweedie", 2), (0.890, 0.992, 0.679, 0.886)),
    (("geotweedie", 1, 2), ("tweedie", 2), (0.788, 0.994, 0.876, 0.997)),
    (("tweedie", 1, 1.5), ("geotweedie", 1.5), (0.726, 0.827, 0.719, 0.827)),
    (("tweedie", 1, 1.2), ("tweedie", 1.5), (0.944, 0.999, 0.818, 0.987)),
    (("tweedie", 1, 2.2), ("tweedie", 3), (0.740, 0.972, 0.794, 0.980)),
]
SETTINGS = [("lrt", 20, 10_000), ("lrt", 100, 4_000), ("ksd", 20, 10_000), ("ksd", 100, 4_000)]

# A distribution, and what is fixed when it is fitted.
NULLS = [
    (sf.distribution("gamma", shape=2, scale=1), {}),
    (sf.distribution("t", df=4), {"df": 4}),
    (sf.distribution("tweedie", mean=1, dispersion=1, power=1.5), {"power": 1.5}),
]


def selections_hold() -> bool:
    worst = 0.0
    for (family, dispersion, power), (other, its_power), known in SELECTIONS:
        distribution = sf.distribution(family, mean=1, dispersion=dispersion, power=power)
        rival = f"{other}(power={its_power})"
        for (rule, n, replicates), expected in zip(SETTINGS, known, strict=True):
            found = sf.pcs(
                distribution, rival, n, rule=rule, replicates=replicates, seed=1
            ).probability
            mean = (found + expected) / 2
            z = (found - expected) / math.sqrt(2 * mean * (1 - mean) / replicates)
            worst = max(worst, abs(z))
            print(f"{family} {power} vs {rival} {rule} n={n}: {found:.4f} ({expected}), z={z:.1f}")
    return worst < 3.5


def p_values_are_uniform(samples: int = 400, replicates: int = 99) -> bool:
    least = 1.0
    for distribution, fixed in NULLS:
        fits = (
            sf.fit(distribution.rvs(50, seed=k), family=distribution.family, fixed=fixed)
            for k in range(samples)
        )
        tests = [
            sf.goodness_of_fit(fit, replicates=replicates, seed=samples + k, textbook=True).numbers
            for k, fit in enumerate(fits)
        ]
        for name in ("ks", "ad", "cvm", "textbook"):
            p = np.array([test[f"{name}_p_value"] for test in tests])
            counts, _ = np.histogram(p, np.linspace(0, 1, 11) + 1e-9 * np.r_[-1, np.ones(10)])
            uniform = stats.chisquare(counts).pvalue
            least = least if name == "textbook" else min(least, uniform)
            print(
                f"{distribution.family} {name}: {np.mean(p <= 0.05):.3f} rejected, "
                f"uniform p={uniform:.3f}"
            )
    return least > 0.001


if __name__ == "__main__":
    sys.exit(0 if all([selections_hold(), p_values_are_uniform()]) else 1)
