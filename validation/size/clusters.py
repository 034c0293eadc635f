"""Few clusters of unequal sizes. The response and the predictors are correlated within them."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

import skewfit as sf

from .harness import Design, Rejections, is_excluded, is_rejected

SIX_SIZES = [5, 10, 15, 20, 30, 60]
FORTY_SIZES = np.geomspace(100, 2, 40).astype(int)


def run_one_way(rng: np.random.Generator, sizes: ArrayLike, family: str) -> Rejections:
    cluster_count = np.size(sizes)
    group = np.repeat(np.arange(cluster_count), sizes)
    x, w, y = rng.normal(size=(3, len(group))) + rng.normal(size=(3, cluster_count))[:, group] / 2
    data = {"group": group, "x": x, "w": w, "y": y, "treated": group % 2}
    if family == "gamma":
        data["y"] = np.exp(y / 2)
    restricted, full, treatment = (
        sf.fit(formula, data, family=family, cluster="group", threads=1)
        for formula in ("y ~ 1", "y ~ x + w", "y ~ treated")
    )
    return {
        "slope": is_excluded(full, "x"),
        "half of the clusters treated": is_excluded(treatment, "treated"),
        "Wald, 2 slopes": is_rejected(full.wald_test("x", "w").p_value),
        "LR, 2 slopes": is_rejected(sf.lr_test(restricted, full).p_value),
    }


def run_two_way(rng: np.random.Generator) -> Rejections:
    firm, year = np.divmod(np.arange(40 * 12), 12)
    x, y = (
        rng.normal(size=(2, len(firm)))
        + rng.normal(size=(2, 40))[:, firm]
        + rng.normal(size=(2, 12))[:, year]
    )
    data = {"firm": firm, "year": year, "x": x, "y": y}
    fit = sf.fit("y ~ x", data, cluster=["firm", "year"], threads=1)
    return {"slope": is_excluded(fit, "x")}


DESIGNS = [
    Design(
        "6_clusters",
        partial(run_one_way, sizes=SIX_SIZES, family="normal"),
        conservative=dict.fromkeys(
            ["slope", "Wald, 2 slopes", "LR, 2 slopes"], "CR2 on under 4 df (Tipton 2015)"
        ),
    ),
    Design("40_clusters", partial(run_one_way, sizes=FORTY_SIZES, family="normal")),
    Design("40_clusters_gamma", partial(run_one_way, sizes=FORTY_SIZES, family="gamma")),
    Design("40_by_12_clusters", run_two_way),
]
