"""Tweedie fits to 20,000 policies with rare claims, and a rating factor that has no effect."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

import skewfit as sf

from .harness import Design, Rejections, is_excluded, is_rejected

POLICY_COUNT = 20_000
EQUAL_SHARES = [1 / 6] * 6
UNEQUAL_SHARES = [0.5, 0.3, 0.14, 0.04, 0.015, 0.005]


def draw_severities(rng: np.random.Generator, count: int, is_heavy: bool) -> NDArray[np.float64]:
    return rng.lognormal(7, 1.3, count) if is_heavy else rng.gamma(1, 2500, count)


def run_sample(rng: np.random.Generator, shares: list[float], is_heavy: bool) -> Rejections:
    """Policies with no claim and the same zone and exposure share a row, to save time."""
    years = np.array([0.25, 0.5, 1.0])
    cell = rng.choice(len(shares), POLICY_COUNT, p=shares) * 3 + rng.integers(3, size=POLICY_COUNT)
    policy = np.repeat(np.arange(POLICY_COUNT), rng.poisson(0.12 * years[cell % 3]))
    cost = np.bincount(policy, draw_severities(rng, len(policy), is_heavy), POLICY_COUNT)
    empty_cells, empty_counts = np.unique(cell[cost == 0], return_counts=True)
    cell = np.r_[cell[cost > 0], empty_cells]
    data = {
        "rate": np.r_[cost[cost > 0], np.zeros(len(empty_cells))] / years[cell % 3],
        "count": np.r_[np.ones(np.count_nonzero(cost)), empty_counts],
        "years": years[cell % 3],
        "zone": cell // 3,
    }
    restricted, full = (
        sf.fit(formula, data, family="tweedie", exposure="years", counts="count", threads=1)
        for formula in ("rate ~ 1", "rate ~ factor(zone)")
    )
    has_errors = full.status == "converged"
    return {
        "second zone": is_excluded(full, "factor(zone)1"),
        "last zone": is_excluded(full, "factor(zone)5"),
        "Wald, factor": is_rejected(
            full.wald_test("factor(zone)").p_value if has_errors else np.nan
        ),
        "LR, factor": is_rejected(sf.lr_test(restricted, full).p_value),
    }


DESIGNS = [
    Design("claims_lognormal", partial(run_sample, shares=EQUAL_SHARES, is_heavy=True)),
    Design(
        "claims_lognormal_rare_zones",
        partial(run_sample, shares=UNEQUAL_SHARES, is_heavy=True),
        conservative={"last zone": "the larger of two variances (Angrist and Pischke 2009)"},
    ),
    Design("claims_tweedie_rare_zones", partial(run_sample, shares=UNEQUAL_SHARES, is_heavy=False)),
]
