"""Checks the default Lq fit by simulation: python validation/robust.py errors|families|leverage."""

import argparse
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

import skewfit as sf

LAWS: dict[str, list[dict[str, Any]]] = {
    "normal": [{"loc": 1, "scale": 2}],
    "logistic": [{"loc": 1, "scale": 2}],
    "laplace": [{"loc": 1, "scale": 2}],
    "t": [{"loc": 1, "scale": 2, "df": 4}],
    "ep": [{"loc": 1, "scale": 2, "power": 1.5}],
    "gt": [{"loc": 1, "scale": 2, "power": 2, "tail": 1.5}],
    "esn": [{"loc": 1, "scale": 2, "skew": 0.3}],
    "esl": [{"loc": 1, "scale": 2, "skew": 0.3}],
    "esep": [{"loc": 1, "scale": 2, "skew": 0.3, "power": 1.5}],
    "esgt": [{"loc": 1, "scale": 2, "skew": 0.3, "power": 2, "tail": 1.5}],
    "est": [{"loc": 1, "scale": 2, "skew": 0.3, "df": 4}],
    "skewnormal": [{"loc": 1, "scale": 2, "slant": 3}],
    "gtl": [{"loc": 1, "scale": 2, "alpha": -0.1, "delta": 0.05}],
    "lognormal": [{"meanlog": 1, "sdlog": 0.8}],
    "gamma": [{"shape": 3, "scale": 2}, {"shape": 0.3, "scale": 2}],
    "weibull": [{"shape": 1.5, "scale": 2}],
    "burr3": [{"a": 3, "b": 0.8, "scale": 2}],
    "tweedie": [
        {"mean": 2, "dispersion": 1.5, "power": 1.4},
        {"mean": 2, "dispersion": 2, "power": 1.8},
        {"mean": 2, "dispersion": 0.3, "power": 3},
    ],
    "geotweedie": [{"mean": 2, "dispersion": 1.5, "power": 1.4}],
}


def values_of(fit: sf.Result) -> NDArray[np.float64]:
    return np.array(list(fit.params.values()))


def errors(samples: int) -> None:
    """The mean of n e'Ie at n = 100, with e the error in the logs of positive parameters."""
    cases: list[tuple[str, dict[str, Any], tuple[int, int]]] = [
        ("normal", {"loc": 0, "scale": 1}, (6, 1)),
        ("gamma", {"shape": 3, "scale": 1}, (20, 2)),
    ]
    for family, truth, (centre, spread) in cases:
        distribution = sf.distribution(family, **truth)
        true = np.array(list(truth.values()), float)
        in_logs = np.array([name != "loc" for name in truth])
        information = np.asarray(distribution.information())
        for q in (0.75, 0.5, None):
            cells = []
            for outliers in (0, 5, 10, 20):
                rng = np.random.default_rng(outliers)
                losses = []
                for seed in range(samples):
                    y = distribution.rvs(100, seed=seed)
                    y[:outliers] = rng.normal(centre, spread, outliers)
                    found = values_of(sf.fit(y, family=family, criterion="lq", q=q))
                    error = found - true
                    error[in_logs] = true[in_logs] * np.log(found[in_logs] / true[in_logs])
                    losses.append(100 * error @ information @ error)
                cells.append(f"{np.mean(losses):.2f} ({np.std(losses) / samples**0.5:.2f})")
            print(family, f"q={q or 'auto'}", *cells, sep="  ", flush=True)


def families(samples: int) -> None:
    """The largest error at n = 200,000 in standard errors, and 95% coverage at n = 1,000."""
    for family, truths in LAWS.items():
        for truth in truths:
            distribution = sf.distribution(family, **truth)
            true = np.array(list(truth.values()))
            large = sf.fit(distribution.rvs(200_000, seed=1), family=family, criterion="lq")
            z = np.abs(values_of(large) - true) / np.array(list(large.std_errors.values()))
            count = samples // 4 if "tweedie" in family else samples
            covered = np.zeros(len(true))
            unusable = 0
            for seed in range(count):
                fit = sf.fit(distribution.rvs(1000, seed=seed), family=family, criterion="lq")
                table = fit.estimates()
                covered += np.asarray((table["lower"] <= true) & (true <= table["upper"]))
                unusable += not fit.is_usable
            print(
                f"{family} {true}: q {large.statistics['q']}, |z| {z.max():.1f}, coverage",
                f"{np.round(covered / count, 3)} of {count}, {unusable} unusable",
                flush=True,
            )


def leverage(samples: int) -> None:
    """Slopes' root mean squared error at n = 200, with 10% of the rows far out and off the line."""
    for width in (1, 5):
        formula = "y ~ " + " + ".join(f"x{j}" for j in range(width))
        for distance in (0, 5, 20, 1000):
            rng = np.random.default_rng(distance)
            misses: dict[str, list[float]] = {"ml": [], "huber": [], "lq": []}
            for _ in range(samples):
                x = rng.normal(size=(width, 200))
                y = x.sum(axis=0) + rng.normal(size=200)
                if distance:
                    x[0, :20] = rng.normal(distance, 0.5, 20)
                    y[:20] = rng.normal(-distance, 0.5, 20)
                data = {"y": y} | {f"x{j}": x[j] for j in range(width)}
                for criterion, found in misses.items():
                    found.append(sf.fit(formula, data, criterion=criterion).coef["x0"] - 1)
            cells = [f"{name} {np.sqrt(np.mean(np.square(m))):.3f}" for name, m in misses.items()]
            print(f"{width} predictors, distance {distance}", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    studies = {study.__name__: study for study in (errors, families, leverage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--samples", type=int, default=400)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", sf.FitWarning)
    studies[arguments.study](arguments.samples)
