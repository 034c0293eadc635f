"""Writes the simulated data of this directory: python examples/simulate.py"""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import skewfit as sf


def write(name: str, **columns: Iterable[object]) -> None:
    with (Path(__file__).parent / name).open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def policies(n: int = 2000) -> None:
    """Motor policies whose yearly cost is Tweedie with power 1.5. Most have no claim."""
    rng = np.random.default_rng(1)
    age = rng.integers(18, 81, n)
    zone = rng.choice(["city", "rural", "suburb"], n)
    years = rng.uniform(0.2, 3, n).round(2)
    mean = np.exp(7 - 0.02 * age - 0.6 * (zone == "rural") - 0.3 * (zone == "suburb"))
    rate = sf.distribution("tweedie", mean=mean, dispersion=150 / years, power=1.5).rvs(seed=1)
    write("policies.csv", age=age, zone=zone, years=years, cost=(rate * years).round(2))


def houses(n: int = 500) -> None:
    """Houses whose log price has GTL errors, with a heavy right tail."""
    rng = np.random.default_rng(2)
    lotsize = rng.lognormal(8.5, 0.4, n).astype(int)
    aircon = rng.choice(["no", "yes"], n)
    loc = 7 + 0.45 * np.log(lotsize) + 0.25 * (aircon == "yes")
    price = np.exp(sf.distribution("gtl", loc=loc, scale=0.12, alpha=0, delta=-0.12).rvs(seed=2))
    write("houses.csv", price=price.round(-2).astype(int), lotsize=lotsize, aircon=aircon)


def returns(n: int = 1500) -> None:
    """Daily returns in percent, from a GJR model whose innovations have a heavy left tail."""
    distribution = sf.distribution("gtl", alpha=-0.05, delta=0.04)
    shocks = (distribution.rvs(n, seed=3) - distribution.mean()) / np.sqrt(distribution.var())
    variance = 1.0
    for t in range(n):
        shocks[t] *= np.sqrt(variance)
        variance = 0.03 + (0.05 + 0.08 * (shocks[t] < 0)) * shocks[t] ** 2 + 0.87 * variance
    dates = np.busday_offset("2015-01-01", np.arange(n))
    write("returns.csv", date=dates, ret=(0.04 + shocks).round(3))


def levels(n: int = 400) -> None:
    """y[t] = 0.3 y[t-1] + sin(2 y[t-2]) + e[t], where e is AR(1) with skew-normal innovations."""
    distribution = sf.distribution("skewnormal", slant=-4)
    y, error = [0.0, 0.0], 0.0
    for innovation in distribution.rvs(n, seed=4) - distribution.mean():
        error = 0.5 * error + innovation
        y.append(0.3 * y[-1] + np.sin(2 * y[-2]) + error)
    write("levels.csv", week=range(1, n + 1), level=np.round(y[2:], 3))


if __name__ == "__main__":
    policies()
    houses()
    returns()
    levels()
