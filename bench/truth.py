"""Values from high-precision arithmetic, by the defining formulas, to measure accuracy against."""

import itertools
from collections.abc import Callable

import mpmath as mp

DIGITS = 30


def tweedie_log_density(y: float, mean: float, dispersion: float, power: float) -> float:
    """The series of Dunn and Smyth (2005), for a power above 1 other than 2."""
    # Above power 2 the terms alternate, and hundreds of digits can cancel.
    with mp.workdps(DIGITS if power < 2 else 10 * DIGITS):
        x, mu, phi, p = map(mp.mpf, (y, mean, dispersion, power))
        tilt = (x * mu ** (1 - p) / (1 - p) - mu ** (2 - p) / (2 - p)) / phi
        if y == 0:
            return float(tilt)
        a = (2 - p) / (1 - p)
        z = ((p - 1) / x) ** a * phi ** (a - 1) / (2 - p)
        series = _sum_series(lambda k: z**k * mp.rgamma(-a * k) / mp.factorial(k))
        return float(tilt + mp.log(series / x))


def tweedie_cdf(y: float, mean: float, dispersion: float, power: float) -> float:
    """A Poisson mixture of gamma laws, for a power between 1 and 2."""
    with mp.workdps(DIGITS):
        x, mu, phi, p = map(mp.mpf, (y, mean, dispersion, power))
        rate = mu ** (2 - p) / (phi * (2 - p))
        shape, z = (2 - p) / (p - 1), x / (phi * (p - 1) * mu ** (p - 1))
        jumps = _sum_series(
            lambda k: rate**k / mp.factorial(k) * mp.gammainc(k * shape, 0, z, regularized=True)
        )
        return float(mp.exp(-rate) * (1 + jumps))


def gtl_log_density(z: float, left: float, right: float) -> float:
    """Inverts the quantile function by bisection in logit(u). The lambdas are not zero."""
    with mp.workdps(DIGITS):
        t, step = mp.mpf(0), mp.mpf(128)
        while step > mp.eps:
            u, v = mp.sigmoid(t), mp.sigmoid(-t)
            t += step if (u**left - 1) / left - (v**right - 1) / right < z else -step
            step /= 2
        return float(-mp.log(u ** (mp.mpf(left) - 1) + v ** (mp.mpf(right) - 1)))


def _sum_series(term: Callable[[int], mp.mpf]) -> mp.mpf:
    """From term 1 until two in a row no longer count, since one alone may be exactly zero."""
    total = mp.mpf(0)
    terms = map(term, itertools.count(1))
    while True:
        pair = next(terms), next(terms)
        total += sum(pair)
        if max(map(abs, pair)) <= 1e-25 * abs(total):
            return total
