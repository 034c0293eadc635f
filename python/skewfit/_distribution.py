"""Distributions with given parameters, with the methods of a frozen scipy.stats distribution."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._core import InputError
from ._tables import Frame, to_frame

Floats: TypeAlias = Any
"""A float if every input is a scalar, and otherwise an array of the broadcast shape."""

Shape: TypeAlias = tuple[int, ...]

_STATS = {"m": "mean", "v": "variance", "s": "skewness", "k": "excess_kurtosis"}


class Distribution:
    """One distribution, or an array of them. Parameters and arguments broadcast as in NumPy.

    Both tails are computed directly, so each is accurate however small it is. A NaN argument
    gives NaN. The object never changes, and threads may share it.

    Attributes:
        shape: The broadcast shape of the parameters.
    """

    __module__ = "skewfit"

    def __init__(self, family: str, *, threads: int | None = None, **parameters: ArrayLike) -> None:
        if not isinstance(family, str):
            raise InputError(f"family must be a name, not {type(family).__name__}")
        self._options = {"threads": threads}
        self._given = {name: _to_floats(name, value).copy() for name, value in parameters.items()}
        self.shape = _broadcast(**{name: value.shape for name, value in self._given.items()})
        self._core = self._make_core(family, self.shape)

    @classmethod
    def of_core(cls, core: _core.Distribution) -> Distribution:
        """Wraps a distribution from the extension."""
        return cls(core.family(), threads=None, **_squeeze_parameters(core))

    @property
    def family(self) -> str:
        """The name of the family."""
        return self._core.family()

    @property
    def params(self) -> dict[str, Floats]:
        """Every parameter, defaults included."""
        given = {name: value.copy()[()] for name, value in self._given.items()}
        return _squeeze_parameters(self._core) | given

    def pdf(self, x: ArrayLike) -> Floats:
        """The density. At an atom, such as a Tweedie zero, this is its probability."""
        return self._apply(_core.Distribution.density, x, False)

    def logpdf(self, x: ArrayLike) -> Floats:
        """The logarithm of `pdf`."""
        return self._apply(_core.Distribution.density, x, True)

    def pmf(self, x: ArrayLike) -> Floats:
        """P(Y = x), which is 0 except at an atom."""
        return self._apply(_core.Distribution.mass, x)

    def cdf(self, x: ArrayLike) -> Floats:
        """P(Y <= x)."""
        return self._apply(_core.Distribution.probability, x, False, False)

    def logcdf(self, x: ArrayLike) -> Floats:
        """The logarithm of P(Y <= x)."""
        return self._apply(_core.Distribution.probability, x, False, True)

    def sf(self, x: ArrayLike) -> Floats:
        """P(Y > x)."""
        return self._apply(_core.Distribution.probability, x, True, False)

    def logsf(self, x: ArrayLike) -> Floats:
        """The logarithm of P(Y > x)."""
        return self._apply(_core.Distribution.probability, x, True, True)

    def ppf(self, q: ArrayLike, *, log: bool = False) -> Floats:
        """The inverse of `cdf` or, with `log`, of `logcdf`: the quantile, or value at risk."""
        return self._apply(_core.Distribution.quantile, q, False, bool(log))

    def isf(self, q: ArrayLike, *, log: bool = False) -> Floats:
        """The inverse of `sf` or, with `log`, of `logsf`."""
        return self._apply(_core.Distribution.quantile, q, True, bool(log))

    def tail_mean(self, q: ArrayLike, tail: Literal["lower", "upper"] = "lower") -> Floats:
        """The mean of the `tail` with probability `q`: the expected shortfall."""
        if tail not in ("lower", "upper"):
            raise InputError(f"tail must be 'lower' or 'upper', not {tail!r}")
        return self._apply(_core.Distribution.tail_mean, q, tail == "upper")

    def interval(self, confidence: ArrayLike) -> tuple[Floats, Floats]:
        """The central interval with probability `confidence`."""
        share = _to_floats("confidence", confidence)
        if np.any((share < 0) | (share > 1)):
            raise InputError("confidence must be from 0 to 1")
        return self.ppf((1 - share) / 2), self.isf((1 - share) / 2)

    def rvs(
        self, size: int | Shape | None = None, random_state: Any = None, *, seed: int | None = None
    ) -> Floats:
        """Random values.

        Args:
            size: The shape of the result; by default that of the parameters.
            random_state: A whole number, which is a `seed`, or a NumPy generator to take one from.
            seed: Gives the same values in every interface. With neither, each call differs.
        """
        if seed is not None and random_state is not None:
            raise InputError("give seed or random_state, not both")
        source = random_state if seed is None else seed
        if source is None or isinstance(source, np.random.Generator | np.random.RandomState):
            source = int.from_bytes((source or np.random).bytes(8), "little")
        values = np.empty(self.shape if size is None else size)
        if _broadcast(size=values.shape, parameters=self.shape) != values.shape:
            raise InputError(f"size {size} is too small for parameters of shape {self.shape}")
        if values.size > 0:
            self._broadcast_core(values.shape).sample(values, {"seed": source})
        return values[()]

    def mean(self) -> Floats:
        """The mean. A moment that diverges is infinite, and one without meaning is NaN."""
        return self._property("mean")

    def var(self) -> Floats:
        """The variance."""
        return self._property("variance")

    def std(self) -> Floats:
        """The standard deviation."""
        return self._property("sd")

    def median(self) -> Floats:
        """The median."""
        return self._property("median")

    def entropy(self) -> Floats:
        """The mean of minus `logpdf`."""
        return self._property("entropy")

    def zero_mass(self) -> Floats:
        """P(Y = 0)."""
        return self._property("zero_mass")

    def variation_index(self) -> Floats:
        """The variance over the squared mean."""
        return self._property("variation_index")

    def support(self) -> tuple[Floats, Floats]:
        """The least and the greatest possible values."""
        return self._property("support_low"), self._property("support_high")

    def stats(self, moments: str = "mv") -> Floats:
        """Any of the mean (m), variance (v), skewness (s) and excess kurtosis (k), in order."""
        if not moments or not set(moments) <= set(_STATS):
            raise InputError(f"moments must be letters of 'mvsk', not {moments!r}")
        values = tuple(self._property(name) for key, name in _STATS.items() if key in moments)
        return values if len(values) > 1 else values[0]

    def moment(self, order: int) -> Floats:
        """The mean of Y to a power from 0 to 4, from `stats`. For others, see `expect`."""
        if order not in range(5):
            raise InputError(f"order must be from 0 to 4, not {order!r}; for others, use expect()")
        mean, variance, skewness, kurtosis = self.stats("mvsk")
        with np.errstate(invalid="ignore"):
            central = [1, 0, variance, skewness * variance**1.5, (kurtosis + 3) * variance**2]
            terms = [math.comb(order, k) * central[k] * mean ** (order - k) for k in range(order)]
            return np.where(np.isinf(central[order]), central[order], sum(terms, central[order]))[
                ()
            ]

    def expect(
        self,
        func: Callable[[float], float] = float,
        lb: float = -math.inf,
        ub: float = math.inf,
        conditional: bool = False,
        **quad_options: Any,
    ) -> float:
        """The integral of `func` from `lb` to `ub`, both included. It needs SciPy."""
        from ._expectation import compute_expectation

        if self.shape != ():
            raise InputError(f"expect needs scalar parameters, but their shape is {self.shape}")
        return compute_expectation(self, func, lb, ub, conditional, quad_options)

    def information(self) -> NDArray[np.float64]:
        """The Fisher information of one observation, in the order of `params`."""
        return self._core.information()

    def _make_core(self, family: str, shape: Shape) -> _core.Distribution:
        flat = {name: _flatten(value, shape) for name, value in self._given.items()}
        return _core.Distribution(family, flat, self._options)

    def _broadcast_core(self, shape: Shape) -> _core.Distribution:
        fits = shape == self.shape or math.prod(self.shape) == 1
        return self._core if fits else self._make_core(self.family, shape)

    def _apply(self, function: Callable[..., None], argument: ArrayLike, *flags: bool) -> Floats:
        x = _to_floats("the argument", argument)
        shape = _broadcast(argument=x.shape, parameters=self.shape) if self.shape else x.shape
        values = np.empty(shape)
        if values.size > 0:
            function(self._broadcast_core(shape), _flatten(x, shape), values, *flags)
        return values[()]

    def _property(self, name: str) -> Floats:
        return self._core.property(name).reshape(self.shape)[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.family, self._options | self._given)

    def __repr__(self) -> str:
        shown = (f"{k}={np.array2string(np.asarray(v))}" for k, v in self.params.items())
        return f"skewfit.distribution({self.family!r}, {', '.join(shown)})"


def distribution(family: str, **parameters: Any) -> Distribution:
    """A distribution of a family, such as `distribution("est", loc=0, scale=1, skew=0.3, df=4)`.

    Parameters may be arrays, which broadcast. `families(family)` lists them, with their defaults.
    `threads` limits the cores that long arrays use.
    """
    return Distribution(family, **parameters)


def families(family: str | None = None) -> Frame:
    """A row for each family or, given a name, for each of that family's parameters."""
    return to_frame(_core.families() if family is None else _core.family_parameters(family))


def _to_floats(name: str, values: Any) -> NDArray[np.float64]:
    try:
        if values is None or np.iscomplexobj(values):
            raise TypeError
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(np.float64), np.nan)
        return np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a real number or an array of them") from None


def _broadcast(**shapes: Shape) -> Shape:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise InputError(f"these shapes do not broadcast: {listed}") from None


def _flatten(values: NDArray[np.float64], shape: Shape) -> NDArray[np.float64]:
    """One value, or one for each element of `shape`."""
    is_ready = values.size == 1 or values.shape == shape
    return (values if is_ready else np.broadcast_to(values, shape)).ravel()


def _squeeze_parameters(core: _core.Distribution) -> dict[str, Floats]:
    return {name: x[0] if x.size == 1 else x for name, x in core.parameters().items()}


def _unpickle(family: str, arguments: dict[str, Any]) -> Distribution:
    return Distribution(family, **arguments)
