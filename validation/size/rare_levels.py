"""A factor with no effect, whose levels have 60, 32, 5, 2 and 1 rows."""

from functools import partial
from typing import Any

import numpy as np

import skewfit as sf

from .harness import Design, Rejections, is_excluded, is_rejected

LEVELS = np.repeat(list("abcde"), [60, 32, 5, 2, 1])


def run_sample(rng: np.random.Generator, family: str = "normal", **options: Any) -> Rejections:
    x = rng.normal(size=len(LEVELS))
    y = np.exp(x / 2) * rng.gamma(2, size=len(x)) if family == "gamma" else rng.normal(x / 2)
    data = {"y": y, "x": x, "level": LEVELS}
    fit = sf.fit("y ~ x + level", data, family=family, threads=1, **options)
    has_errors = not np.isnan(list(fit.std_errors.values())).any()
    return {
        "5 rows": is_excluded(fit, "levelc"),
        "2 rows": is_excluded(fit, "leveld"),
        "1 row": is_excluded(fit, "levele"),
        "Wald, factor": is_rejected(fit.wald_test("level").p_value) if has_errors else np.nan,
    }


CONSERVATIVE = dict.fromkeys(["2 rows", "Wald, factor"], "HC2 on about 1 df (Tipton 2015)")

DESIGNS = [
    Design("rare_levels_normal", run_sample),
    Design("rare_levels_gamma", partial(run_sample, family="gamma")),
    Design("rare_levels_sandwich", partial(run_sample, se="sandwich"), conservative=CONSERVATIVE),
    Design("rare_levels_huber", partial(run_sample, criterion="huber"), conservative=CONSERVATIVE),
    Design("rare_levels_lq", partial(run_sample, criterion="lq", q=0.8), conservative=CONSERVATIVE),
]
