"""Instrumental variables, from irrelevant to strong instruments and from 1 to 30 of them."""

from functools import partial

import numpy as np

import skewfit as sf

from .harness import Design, Rejections, is_excluded, is_rejected

ERROR_CORRELATION = 0.9
PROFILED = "the test profiles out a coefficient that may be weakly identified"
SELF_NORMALIZED = "a statistic whose variance is estimated under the null has light tails"
SUBVECTOR = "a subvector test is conservative if the other term is weakly identified"


def run_sample(
    rng: np.random.Generator,
    *,
    mean_f: float,
    instrument_count: int = 1,
    row_count: int = 500,
    cluster_count: int = 0,
    is_heteroskedastic: bool = False,
    is_weighted: bool = False,
    family: str = "normal",
) -> Rejections:
    """Tests the true coefficients of y = 1 + 0 x + 0.5 w + u, where x is endogenous.

    `mean_f` is about the expected first-stage F, so that 1 means irrelevant instruments. With
    clusters, the instruments and the errors share half of their variance within each cluster.
    """
    sizes = rng.lognormal(0, 0.5, max(cluster_count, 1))
    cluster = rng.choice(sizes.size, row_count, p=sizes / sizes.sum())

    def draw_normals(column_count: int) -> np.ndarray:
        values = rng.normal(size=(column_count, row_count))
        if not cluster_count:
            return values
        return (values + rng.normal(size=(column_count, cluster_count))[:, cluster]) / np.sqrt(2)

    z = draw_normals(instrument_count)
    w, v, noise = draw_normals(3)
    if family == "t":
        noise = rng.standard_t(3, row_count)
    u = ERROR_CORRELATION * v + np.sqrt(1 - ERROR_CORRELATION**2) * noise
    if is_heteroskedastic:
        u *= np.exp(z[0] / 2)
    effective_count = 4 * cluster_count or row_count
    x = np.sqrt((mean_f - 1) / effective_count) * z.sum(axis=0) + 0.5 * w + v
    instruments = {f"z{j}": column for j, column in enumerate(z)}
    data = {"y": 1 + 0.5 * w + u, "x": x, "w": w, "cluster": cluster, **instruments}
    fit = sf.iv(
        "y ~ x + w",
        "~ w + " + " + ".join(instruments),
        data,
        family=family,
        cluster="cluster" if cluster_count else None,
        sampling_weights=rng.lognormal(0, 0.7, row_count) if is_weighted else None,
        threads=1,
    )
    return {
        "endogenous": is_rejected(fit.estimates().loc["x", "p_value"]),
        "exogenous": is_excluded(fit, "w", 0.5),
        "intercept": is_excluded(fit, "(Intercept)", 1),
    }


def run_two_term_sample(rng: np.random.Generator, *, mean_f: float) -> Rejections:
    """Two endogenous terms and four instruments, of which each term depends on two."""
    row_count = 500
    z = rng.normal(size=(4, row_count))
    v1, v2, noise = rng.normal(size=(3, row_count))
    slope = np.sqrt(2 * (mean_f - 1) / row_count)
    data = {f"z{j}": column for j, column in enumerate(z)}
    data |= {"x1": slope * (z[0] + z[1]) + v1, "x2": slope * (z[2] + z[3]) + v2}
    data["y"] = data["x2"] + 0.6 * (v1 + v2) + 0.5 * noise
    fit = sf.iv("y ~ x1 + x2", "~ z0 + z1 + z2 + z3", data, threads=1)
    return {"first": is_excluded(fit, "x1", 0), "second": is_excluded(fit, "x2", 1)}


def make_design(name: str, *, is_conservative: bool = False, **settings: object) -> Design:
    conservative = {"exogenous": PROFILED, "intercept": PROFILED}
    if is_conservative:
        conservative["endogenous"] = SELF_NORMALIZED
    return Design(name, partial(run_sample, **settings), conservative=conservative)


DESIGNS = [
    make_design("iv_irrelevant", mean_f=1),
    make_design("iv_weak", mean_f=3),
    make_design("iv_moderate", mean_f=10),
    make_design("iv_strong", mean_f=100),
    make_design("iv_5_weak", mean_f=2, instrument_count=5),
    make_design("iv_5_moderate", mean_f=10, instrument_count=5),
    make_design("iv_5_strong", mean_f=100, instrument_count=5),
    make_design("iv_30_weak", mean_f=2, instrument_count=30),
    make_design("iv_30_moderate", mean_f=10, instrument_count=30),
    make_design("iv_20_rows", mean_f=5, instrument_count=2, row_count=20, is_conservative=True),
    make_design("iv_heteroskedastic", mean_f=3, instrument_count=5, is_heteroskedastic=True),
    make_design("iv_weighted", mean_f=5, instrument_count=3, is_weighted=True),
    make_design("iv_t_errors", mean_f=3, instrument_count=3, family="t"),
    make_design("iv_40_clusters", mean_f=5, instrument_count=3, cluster_count=40),
    make_design("iv_6_clusters", mean_f=10, cluster_count=6, is_conservative=True),
    Design(
        "iv_two_terms_weak",
        partial(run_two_term_sample, mean_f=3),
        conservative={"first": SUBVECTOR, "second": SUBVECTOR},
    ),
    Design("iv_two_terms_moderate", partial(run_two_term_sample, mean_f=10)),
]
