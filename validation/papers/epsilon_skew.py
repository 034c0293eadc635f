"""Çankaya and Arslan: maximum likelihood for the epsilon-skew families."""

from collections.abc import Iterator

import numpy as np

import skewfit as sf

from .tables import Cell, Run, Table, published

NAMES = ("loc", "scale", "skew")
SHAPES: dict[str, dict[str, float]] = {"esn": {}, "esl": {}, "est": {"df": 3}}
MICROARRAY_ROWS = 118


def bounds(distribution: sf.Distribution, n: int) -> list[float]:
    """The Cramer-Rao bounds of NAMES, with any other shape known."""
    return list(np.diag(np.linalg.inv(np.asarray(distribution.information())[:3, :3])) / n)


def asymptotic_variances() -> Table:
    table = Table("Tables 1 and 2: asymptotic variances", ["Family, skew, n", *NAMES])
    for row in published("asymptotic-variances"):
        family = row["family"]
        distribution = sf.distribution(family, skew=float(row["skew"]), **SHAPES[family])
        loc, scale, skew = bounds(distribution, int(row["n"]))
        # Table 2 gives the variance of the squared scale. Both tables are good to 5 figures.
        found = (loc, 4 * scale if family == "est" else scale, skew)
        cells = (
            Cell(value, row[f"{name}_variance"], 5e-5 * value)
            for name, value in zip(NAMES, found, strict=True)
        )
        table.add(f"{family}, {row['skew']}, {row['n']}", cells)
    return table


def simulations(replicates: int) -> Table:
    title = f"Tables 3 to 5: {replicates} simulated samples each"
    measures = ("mean", "variance", "mse")
    table = Table(title, ["Family, skew, n, parameter", *measures, "bound", "boundary share"])
    for row in published("epsilon-skew-simulations"):
        family, n = row["family"], int(row["n"])
        distribution = sf.distribution(family, skew=float(row["skew"]), **SHAPES[family])
        study = sf.simulate(distribution, n, fixed=SHAPES[family], replicates=replicates, seed=1)
        found = study.table().set_index("name")
        for name, bound in zip(NAMES, bounds(distribution, n), strict=True):
            cells = [Cell(found.loc[name, key], row[f"{name}_{key}"]) for key in measures]
            cells += [Cell(bound), Cell(study.numbers["boundary_share"])]
            table.add(f"{family}, {row['skew']}, {n}, {name}", cells)
    return table


def microarray_variances() -> Table:
    table = Table("Section 5.1: variances at the printed estimates", ["Example, family", *NAMES])
    for row in published("microarray-variances"):
        point = {name: float(row[name]) for name in ("scale", "skew", "power", "tail") if row[name]}
        found = bounds(sf.distribution(row["family"], **point), MICROARRAY_ROWS)
        # The scale is printed to three figures. The paper's esgt variances are wrong.
        cells = (
            Cell(value, row[f"{name}_variance"], 0.002 * value if "tail" not in point else None)
            for name, value in zip(NAMES, found, strict=True)
        )
        table.add(f"{row['example']}, {row['family']}", cells)
    return table


def tables(run: Run) -> Iterator[Table]:
    yield asymptotic_variances()
    yield simulations(run.replicates)
    yield microarray_variances()
