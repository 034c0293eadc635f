"""Telling Tweedie and geometric Tweedie laws apart.

Our copy of the paper lacks its tables, so the expected values come from a separate prototype.
"""

import math
from collections.abc import Iterator

import skewfit as sf

from ..choosing import SELECTIONS, SETTINGS
from .tables import Cell, Run, Table

# The divergence from each power to the one 0.1 above it, at a mean and dispersion of 1.
DIVERGENCES = {
    "tweedie": {
        1.05: "0.094959",
        1.1: "0.045650",
        1.2: "0.026936",
        1.4: "0.022823",
        1.5: "0.024857",
        1.7: "0.032402",
        1.8: "0.031573",
        2: "0.006476",
        2.1: "0.004769",
        2.2: "0.003848",
        3: "0.001651",
    },
    "geotweedie": {1.2: "0.017638", 3: "0.000280"},
}


def divergences() -> Table:
    table = Table("Kullback-Leibler divergences, against a prototype", ["Law", "To power + 0.1"])
    for family, known in DIVERGENCES.items():
        for power, expected in known.items():
            laws = (
                sf.distribution(family, mean=1, dispersion=1, power=power + step)
                for step in (0, 0.1)
            )
            table.add(f"{family}, power {power}", [Cell(sf.kl_divergence(*laws), expected, 0)])
    return table


def selections(replicates: int) -> Table:
    title = f"Probabilities of correct selection in {replicates} samples, against a prototype"
    table = Table(title, ["Truth and rival", *(f"{rule}, n = {n}" for rule, n, _ in SETTINGS)])
    for (family, dispersion, power), (other, its_power), known in SELECTIONS:
        distribution = sf.distribution(family, mean=1, dispersion=dispersion, power=power)
        rival = f"{other}(power={its_power})"
        cells = []
        for (rule, n, published_replicates), expected in zip(SETTINGS, known, strict=True):
            found = sf.pcs(
                distribution, rival, n, rule=rule, replicates=replicates, seed=1
            ).probability
            error = math.sqrt(
                expected * (1 - expected) * (1 / replicates + 1 / published_replicates)
            )
            cells.append(Cell(found, f"{expected:.3f}", 4 * error + 1 / replicates))
        table.add(f"{family}(dispersion={dispersion}, power={power}), {rival}", cells)
    return table


def tables(run: Run) -> Iterator[Table]:
    yield divergences()
    yield selections(4 * run.replicates)
