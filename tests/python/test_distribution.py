import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import skewfit as sf

PEERS = [
    (sf.distribution("t", loc=1, scale=2, df=7), stats.t(7, 1, 2)),
    (sf.distribution("gamma", shape=2.5, scale=3), stats.gamma(2.5, scale=3)),
    (sf.distribution("skewnormal", loc=-1, slant=2), stats.skewnorm(2, -1)),
]


@pytest.mark.parametrize(("actual", "peer"), PEERS)
def test_methods_agree_with_scipy(actual, peer):
    calls = [(name, [0.3, 1.0, 2.5]) for name in ("pdf", "logpdf", "cdf", "logcdf", "sf", "logsf")]
    calls += [(name, [0.01, 0.5, 0.9]) for name in ("ppf", "isf", "interval")]
    calls += [(name,) for name in ("mean", "var", "std", "median", "entropy", "support", "stats")]
    calls += [("stats", "kvs"), ("stats", "m"), *(("moment", order) for order in range(5))]
    for name, *arguments in calls:
        got, expected = getattr(actual, name)(*arguments), getattr(peer, name)(*arguments)
        assert_allclose(got, expected, rtol=1e-7, atol=1e-12, err_msg=name)
    options = {"lb": 0.5, "ub": 3, "conditional": True}
    assert actual.expect(np.square, **options) == pytest.approx(peer.expect(np.square, **options))
    tail = peer.expect(lb=peer.isf(0.05), conditional=True)
    assert actual.tail_mean(0.05, "upper") == pytest.approx(tail)


def test_scipy_functions_take_a_distribution():
    distribution = sf.distribution("est", skew=0.3, df=4)
    values = distribution.rvs(size=2000, random_state=np.random.default_rng(1))
    assert stats.kstest(values, distribution.cdf).pvalue > 0.01
    assert stats.probplot(values, dist=distribution)[1][0] == pytest.approx(1, abs=0.1)


def test_expectation_includes_point_mass():
    distribution = sf.distribution("tweedie", mean=1, dispersion=2, power=1.5)
    assert distribution.pmf(0) == distribution.zero_mass() == pytest.approx(np.exp(-1))
    assert distribution.expect(lambda y: 1 + y, lb=0) == pytest.approx(2, rel=1e-6)


def test_moments_that_diverge_are_infinite():
    assert sf.distribution("t", df=3).moment(4) == np.inf


def test_scalars_give_scalars():
    distribution = sf.distribution("gtl", alpha=-0.3, delta=0.1)
    for value in (
        distribution.pdf(0),
        distribution.ppf(np.float32(0.5)),
        distribution.mean(),
        distribution.rvs(),
        *distribution.support(),
    ):
        assert isinstance(value, float)
    assert distribution.params == {"loc": 0, "scale": 1, "alpha": -0.3, "delta": 0.1}


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(mutually_broadcastable_shapes(num_shapes=3, min_side=0, max_side=3, max_dims=3))
def test_broadcasting_follows_numpy(shapes):
    rng = np.random.default_rng(0)
    x, loc, scale = (rng.uniform(1, 2, shape) for shape in shapes.input_shapes)
    distribution = sf.distribution("logistic", loc=loc, scale=scale)
    assert np.shape(distribution.cdf(x)) == shapes.result_shape
    assert_allclose(distribution.cdf(x), 1 / (1 + np.exp((loc - x) / scale)))
    assert_allclose(distribution.mean(), loc + 0 * scale, strict=True)
    assert np.shape(distribution.rvs(shapes.result_shape)) == shapes.result_shape


def test_any_layout_of_the_argument_is_read():
    distribution = sf.distribution("normal")
    x = np.arange(12).reshape(3, 4)
    for view in (x.T, x[::-1, ::2], x.astype(">f8"), x.tolist()):
        assert_allclose(distribution.logpdf(view), stats.norm.logpdf(view))
    assert np.isnan(distribution.cdf(np.ma.array([1.0, 2.0], mask=[False, True]))).tolist() == [
        False,
        True,
    ]


def test_seeds():
    distribution = sf.distribution("gamma", shape=2)
    assert_array_equal(distribution.rvs(5, seed=3), distribution.rvs(5, random_state=3))
    assert distribution.rvs() != distribution.rvs()
    state = np.random.RandomState(0)
    first = distribution.rvs(random_state=state)
    assert first != distribution.rvs(random_state=state)
    assert first == distribution.rvs(random_state=np.random.RandomState(0))


def test_a_distribution_owns_its_parameters_and_pickles():
    loc = np.array([[0.0], [1.0]])
    distribution = sf.distribution("normal", loc=loc)
    loc[:] = 9
    assert_array_equal(pickle.loads(pickle.dumps(distribution)).ppf([0.5, 0.5]), [[0, 0], [1, 1]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sf.distribution("gtll"), "did you mean 'gtl'"),
        (lambda: sf.distribution("t"), "needs a value for 'df'"),
        (lambda: sf.distribution("t", df=4, scal=1), "did you mean 'scale'"),
        (lambda: sf.distribution("t", df=[4, -1]), "df"),
        (lambda: sf.distribution("t", df="four"), "df must be a real number"),
        (lambda: sf.distribution("t", df=[1, 2], loc=[1, 2, 3]), "do not broadcast"),
        (lambda: sf.distribution("t", df=[1, 2]).rvs(3), "do not broadcast"),
        (lambda: sf.distribution("normal").rvs(seed=-1), "seed must be a whole number"),
        (lambda: sf.distribution("normal").pdf(1j), "real number"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(sf.InputError, match=message):
        call()


def test_families_are_listed():
    assert {"normal", "gtl", "geotweedie"} <= set(sf.families()["name"])
    assert list(sf.families("est")["name"]) == ["loc", "scale", "skew", "df"]
