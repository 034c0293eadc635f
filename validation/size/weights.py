"""Probability weights, in samples whose selection depends on the response."""

from functools import partial

import numpy as np
import pandas as pd

import skewfit as sf

from .harness import Design, Rejections, is_excluded, is_rejected


def draw_sample(rng: np.random.Generator, row_count: int, cluster_count: int = 0) -> pd.DataFrame:
    """Oversamples large errors where x is large, so that an unweighted fit is biased.

    In the population x, `noise` and `error` are independent standard normal variables.
    """
    population_size = 4 * row_count
    cluster = rng.integers(max(cluster_count, 1), size=population_size)
    values = rng.normal(size=(3, population_size))
    if cluster_count:
        values = (values + rng.normal(size=(3, cluster_count))[:, cluster]) / np.sqrt(2)
    x, noise, error = values
    probability = np.where(x * error > 0, 0.42, 0.08)
    population = pd.DataFrame(
        {"x": x, "noise": noise, "error": error, "cluster": cluster, "weight": 1 / probability}
    )
    return population[rng.uniform(size=population_size) < probability]


def run_regression_sample(
    rng: np.random.Generator, *, row_count: int, cluster_count: int = 0, **options: object
) -> Rejections:
    data = draw_sample(rng, row_count, cluster_count)
    options |= {"sampling_weights": "weight", "threads": 1}
    if cluster_count:
        options["cluster"] = "cluster"
    fit = sf.fit("error ~ x + noise", data, **options)
    rejections = {"slope": is_excluded(fit, "x"), "noise": is_excluded(fit, "noise")}
    if not np.isnan(fit.loglik) and "se" not in options:
        restricted = sf.fit("error ~ 1", data, **options)
        rejections["likelihood_ratio"] = is_rejected(sf.lr_test(restricted, fit).p_value)
    return rejections


def run_censored_sample(rng: np.random.Generator) -> Rejections:
    data = draw_sample(rng, 400)
    fit = sf.fit(
        "pmin(error, 1) ~ x", data, right_censored="error > 1", sampling_weights="weight", threads=1
    )
    return {"slope": is_excluded(fit, "x"), "scale": is_excluded(fit, "scale", 1)}


def run_binary_sample(rng: np.random.Generator) -> Rejections:
    data = draw_sample(rng, 400)
    data = data.assign(choice=0.5 * data.noise + data.error > 0)
    fit = sf.binary(
        "choice ~ x + noise", data, family="normal", sampling_weights="weight", threads=1
    )
    return {"slope": is_excluded(fit, "x"), "noise": is_excluded(fit, "noise", 0.5)}


def run_selection_sample(rng: np.random.Generator) -> Rejections:
    data = draw_sample(rng, 600)
    data = data.assign(choice=data.noise + rng.normal(size=len(data)) > 0)
    fit = sf.selection("error ~ x", "choice ~ noise", data, sampling_weights="weight", threads=1)
    return {
        "slope": is_excluded(fit, "x"),
        "independence": is_rejected(fit.tests["independence"].p_value),
    }


DESIGNS = [
    Design("weights_60_rows", partial(run_regression_sample, row_count=60)),
    Design("weights_500_rows", partial(run_regression_sample, row_count=500)),
    Design("weights_40_clusters", partial(run_regression_sample, row_count=800, cluster_count=40)),
    Design("weights_huber", partial(run_regression_sample, row_count=400, criterion="huber")),
    Design(
        "weights_bootstrap",
        partial(run_regression_sample, row_count=400, se="bootstrap", replicates=199),
        sample_count=400,
    ),
    Design("weights_censored", run_censored_sample),
    Design("weights_probit", run_binary_sample),
    Design("weights_selection", run_selection_sample, sample_count=500),
]
