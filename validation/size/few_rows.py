"""Regressions on 20 rows, and fixed effects that leave few residual degrees of freedom."""

from functools import partial
from typing import Any

import numpy as np

import skewfit as sf

from .harness import Design, Rejections, is_excluded, is_rejected

ROW_COUNT = 20


def run_regression(
    rng: np.random.Generator, family: str, parameters: dict[str, float], **options: Any
) -> Rejections:
    data = dict(zip(("x", "w"), rng.normal(size=(2, ROW_COUNT)), strict=True))
    data["y"] = sf.distribution(family, **parameters).rvs(ROW_COUNT, seed=int(rng.integers(2**62)))
    fit = sf.fit("y ~ x + w", data, family=family, threads=1, **options)
    has_errors = not np.isnan(fit.std_errors["x"] + fit.std_errors["w"])
    rejections = {
        "slope": is_excluded(fit, "x") if has_errors else np.nan,
        "Wald, 2 slopes": is_rejected(fit.wald_test("x", "w").p_value) if has_errors else np.nan,
    }
    if "criterion" not in options and "se" not in options:
        restricted = sf.fit("y ~ 1", data, family=family, threads=1, **options)
        rejections["LR, 2 slopes"] = is_rejected(sf.lr_test(restricted, fit).p_value)
    return rejections


def run_fixed_effects(rng: np.random.Generator) -> Rejections:
    group = np.repeat(np.arange(200), 3)
    x, y = rng.normal(size=(2, len(group))) + rng.normal(size=(2, 200))[:, group]
    fit = sf.fit("y ~ x + factor(group)", {"y": y, "x": x, "group": group}, threads=1)
    return {"slope": is_excluded(fit, "x"), "scale": is_excluded(fit, "scale", 1)}


def make_design(name: str, family: str, parameters: dict[str, float], **options: Any) -> Design:
    run_sample = partial(run_regression, family=family, parameters=parameters, **options)
    return Design(f"20_rows_{name}", run_sample)


DESIGNS = [
    make_design("normal", "normal", {}),
    make_design("logistic", "logistic", {}),
    make_design("t", "t", {"df": 4}, fixed={"df": 4}),
    make_design("gamma", "gamma", {"shape": 2}),
    make_design("weibull", "weibull", {"shape": 2}),
    make_design(
        "tweedie", "tweedie", {"mean": 1, "dispersion": 1, "power": 1.5}, fixed={"power": 1.5}
    ),
    make_design("sandwich", "normal", {}, se="sandwich"),
    make_design("huber", "normal", {}, criterion="huber"),
    Design("200_effects_of_3_rows", run_fixed_effects),
]
