"""Distribution.expect against closed forms."""

import math

import numpy as np
import pytest
from scipy import stats

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("tail_probability", [0.3, 1e-3, 1e-9, 1e-30])
@pytest.mark.parametrize("meanlog", [-20, 7])
def test_stop_loss_premium_is_accurate_in_far_tail_and_any_unit(tail_probability, meanlog):
    sdlog = 1.2
    z = stats.norm.isf(tail_probability)
    retention = math.exp(meanlog + sdlog * z)
    tail_total = math.exp(meanlog + sdlog**2 / 2) * stats.norm.sf(z - sdlog)
    distribution = sf.distribution("lognormal", meanlog=meanlog, sdlog=sdlog)

    premium = distribution.expect(lambda loss: max(loss - retention, 0.0))
    conditional_mean = distribution.expect(lb=retention, conditional=True)

    assert premium == pytest.approx(tail_total - retention * tail_probability, rel=1e-7, abs=0)
    assert conditional_mean == pytest.approx(tail_total / tail_probability, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("family", "parameters"),
    [
        ("tweedie", {"mean": 100, "dispersion": 12000, "power": 1.5}),
        ("tweedie", {"mean": 3, "dispersion": 1, "power": 1.3}),
        ("tweedie", {"mean": 300, "dispersion": 0.5, "power": 1}),
        ("geotweedie", {"mean": 2, "dispersion": 500, "power": 1.5}),
        ("gamma", {"shape": 0.01, "scale": 1e6}),
        ("gtl", {"loc": 3, "alpha": 0.4, "delta": 0.1}),
        ("est", {"loc": 1, "skew": 0.4, "df": 2.5}),
        ("burr3", {"a": 2.2, "b": 2, "scale": 1e-9}),
    ],
)
def test_first_two_moments_match_closed_forms(family, parameters):
    distribution = sf.distribution(family, **parameters)
    mean = distribution.mean()

    assert distribution.expect() == pytest.approx(mean, rel=1e-8, abs=0)
    variance = distribution.expect(lambda y: (y - mean) ** 2)
    assert variance == pytest.approx(distribution.var(), rel=1e-7, abs=0)


def test_bounds_on_counts_are_included():
    distribution = sf.distribution("tweedie", mean=3, dispersion=1, power=1)
    for bounds in ({"lb": 0, "ub": 0}, {"lb": 2, "ub": 5}, {"lb": 20}, {"ub": 2}):
        expected = stats.poisson(3).expect(np.exp2, **bounds, conditional=True)
        assert distribution.expect(np.exp2, **bounds, conditional=True) == pytest.approx(expected)


def test_slowly_convergent_and_divergent_tails():
    assert sf.distribution("t", df=1.01).expect(abs) == pytest.approx(
        2 * math.sqrt(1.01 / math.pi) * math.gamma(1.005) / math.gamma(0.505) / 0.01, rel=1e-6
    )
    assert sf.distribution("t", df=1).expect(abs) == math.inf
    assert math.isnan(sf.distribution("t", df=0.7).expect())


def test_empty_range_has_zero_integral_and_no_conditional_mean():
    distribution = sf.distribution("gamma", shape=2)
    assert distribution.expect(ub=-1) == 0
    assert math.isnan(distribution.expect(ub=-1, conditional=True))
