"""The fits of the corpus: every family, model and criterion, on easy and hard data."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import skewfit as sf

from .data import ERROR_SAMPLERS, Columns, simulate_choices, simulate_regression, simulate_series

REAL_FAMILIES = (
    *("normal", "logistic", "laplace", "t", "ep", "gt", "esn", "esl", "esep", "esgt", "est"),
    *("skewnormal", "gtl", "johnsonsu"),
)
SUPPORT_BY_FAMILY = (
    dict.fromkeys(REAL_FAMILIES, "real")
    | dict.fromkeys(("lognormal", "gamma", "weibull", "burr3"), "positive")
    | dict.fromkeys(("tweedie", "geotweedie"), "nonnegative")
)
SPREAD_BY_SUPPORT = {"real": "scale", "nonnegative": "dispersion"}
SPREAD_BY_FAMILY = {"lognormal": "sdlog", "gamma": "shape", "weibull": "shape", "burr3": "a"}
LID_OPTIONS = {"criterion": "lid", "contaminant": "weibull", "q": 0.9}
REGRESSION_FORMULA = "y ~ x + z + factor(group)"


@dataclass(frozen=True)
class Case:
    name: str
    simulate: Callable[[np.random.Generator], Columns]
    fit: Callable[..., sf.Result]
    """Called with the keyword `data`."""

    def make_data(self) -> Columns:
        return self.simulate(np.random.default_rng(zlib.crc32(self.name.encode())))


def list_cases() -> list[Case]:
    return [*list_regression_cases(), *list_choice_cases(), *list_series_cases()]


def list_regression_cases() -> Iterator[Case]:
    for (family, support), errors in product(SUPPORT_BY_FAMILY.items(), ERROR_SAMPLERS):
        spread = SPREAD_BY_FAMILY.get(family) or SPREAD_BY_SUPPORT[support]
        designs: dict[str, tuple[str, tuple[int, ...], dict[str, Any]]] = {
            "sample": ("y ~ 1", (15, 40, 150, 1000, 8000), {}),
            "regression": (REGRESSION_FORMULA, (30, 100, 500), {}),
            "rounded": ("rounded ~ x", (200,), {}),
            "rescaled": ("I(1e6 * y) ~ I(1e-4 * x)", (100,), {}),
            "spread": ("y ~ x", (300,), {"formulas": {spread: "~ z"}}),
            "censored": ("pmin(y, 2.5) ~ x", (120,), {"right_censored": "y >= 2.5"}),
            "lq-sample": ("y ~ 1", (80,), {"criterion": "lq", "q": 0.85}),
        }
        if errors == "skewed":
            designs |= {
                "large": (REGRESSION_FORMULA, (25_000,), {}),
                "wide": ("y ~ x + factor(level)", (1500,), {}),
                "truncated": ("y ~ x", (150,), {"subset": "y > 0.5", "truncate_below": "0.5"}),
                "interval": ("floor(y) ~ x", (150,), {"interval_end": "floor(y) + 1"}),
            }
        if errors in ("normal", "outlier"):
            designs["lq"] = ("y ~ x", (150,), {"criterion": "lq", "q": 0.85})
        if support == "nonnegative":
            designs["exposure"] = (REGRESSION_FORMULA, (600,), {"exposure": "years"})
        if family == "normal":
            designs["huber"] = (REGRESSION_FORMULA, (30, 500), {"criterion": "huber"})
            designs["automatic-q"] = ("y ~ x", (100,), {"criterion": "lq"})
        if family == "gamma":
            designs["lid"] = ("y ~ 1", (100,), LID_OPTIONS)
        for design, (formula, row_counts, options) in designs.items():
            for row_count in row_counts:
                yield Case(
                    f"{design}/{family}/{errors}/{row_count}",
                    partial(
                        simulate_regression, row_count=row_count, errors=errors, support=support
                    ),
                    partial(sf.fit, formula, family=family, **options),
                )


def list_choice_cases() -> Iterator[Case]:
    two_equations = ("y ~ x", "choice ~ x + w")
    models = {
        f"binary/{family}": partial(sf.binary, "choice ~ x + w", family=family)
        for family in ("logistic", "normal", "gtl")
    }
    for family in ("normal", "gtl"):
        models[f"switching/{family}"] = partial(sf.switching, *two_equations, family=family)
        models[f"iv/{family}"] = partial(sf.iv, "y ~ x + endogenous", "~ x + w", family=family)
        for copula in ("gaussian", "frank", "clayton", "joe180"):
            models[f"selection-{copula}/{family}"] = partial(
                sf.selection, *two_equations, family=family, copula=copula
            )
    for (model, fit), errors, row_count in product(models.items(), ERROR_SAMPLERS, (100, 800)):
        simulate = partial(simulate_choices, row_count=row_count, errors=errors)
        yield Case(f"{model}/{errors}/{row_count}", simulate, fit)


def list_series_cases() -> Iterator[Case]:
    models = {
        f"partially-linear-{innovations}/skewnormal": partial(
            sf.partially_linear_ar, "y ~ 1", innovations=innovations
        )
        for innovations in ("independent", "ar1")
    }
    for family in REAL_FAMILIES:
        models[f"garch/{family}"] = partial(sf.garch, "ret ~ 1", family=family)
        models[f"ar/{family}"] = partial(sf.ar_regression, "y ~ x", family=family)
    for family in ("normal", "t"):
        models[f"gjr/{family}"] = partial(sf.garch, "ret ~ 1", family=family, gjr=True, ar=1)
    for (model, fit), errors, row_count in product(models.items(), ERROR_SAMPLERS, (150, 1000)):
        simulate = partial(simulate_series, row_count=row_count, errors=errors)
        yield Case(f"{model}/{errors}/{row_count}", simulate, fit)
