"""Studies that draw many samples: discrimination, goodness of fit and estimators' properties."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any

from . import _core
from ._core import InputError
from ._distribution import Distribution
from ._parts import Options, Part, run_parts
from ._result import Result
from ._study import Candidate, RawStudy, Study, candidate_text, candidate_texts
from ._tables import RawTable


def kl_divergence(law: Distribution, other: Distribution) -> float:
    """The Kullback-Leibler divergence: the mean of log(f / g) under `law`. It may be infinite."""
    return _core.kl_divergence(_check_distribution(law)._core, _check_distribution(other)._core)


def hellinger_distance(law: Distribution, other: Distribution) -> float:
    """sqrt(1 - integral of sqrt(f g)): 0 for equal distributions, 1 for disjoint supports."""
    return _core.hellinger_distance(
        _check_distribution(law)._core, _check_distribution(other)._core
    )


def pcs(
    law: Distribution,
    rivals: Candidate | Iterable[Candidate],
    n: int,
    *,
    executor: Executor | None = None,
    **options: Any,
) -> Study:
    """The probability of correct selection: how often a rule picks the family of `law`.

    The true family is refitted too, with a Tweedie power held at its true value.

    Args:
        law: The true distribution.
        rivals: Such as ["gamma", {"family": "geotweedie", "power": 2}].
        n: The size of each sample.
        executor: Runs ranges of the replicates.

    Keyword Args:
        rule: "lrt" (the default) for the largest likelihood, "ksd" for the smallest
            Kolmogorov-Smirnov distance, or "aic", "bic", "ad" or "cvm".
        hold: Other parameters of the true family to hold at their true values.
        free: "power" estimates the true family's power.
        replicates: 10,000 by default. 0 gives Cox's approximation alone.
        seed, threads: As for `fit`.

    Returns:
        `probability` with its Monte Carlo `std_error`, and `cox_probability`.
    """
    options |= {"rivals": candidate_texts(rivals), "n": n}
    return Study(_run("pcs", _check_distribution(law), options, executor))


def sample_size(
    law: Distribution,
    rivals: Candidate | Iterable[Candidate],
    probability: float = 0.9,
    *,
    largest_n: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Study:
    """The sample size at which `pcs`, whose options it takes, reaches a probability.

    Returns:
        `n` by simulation, which is NaN if `largest_n` (10,000) is not enough, and `cox_n`.
    """
    options["rivals"] = candidate_texts(rivals)

    def pcs_at(n: int) -> RawStudy:
        return _run("pcs", law, options | {"n": n}, executor)

    search = options | {"probability": probability, "largest_n": largest_n}
    return Study(_core.sample_size(_check_distribution(law)._core, search, pcs_at))


def goodness_of_fit(fit: Result, *, executor: Executor | None = None, **options: Any) -> Study:
    """Tests a fit by three distances, with p-values from a parametric bootstrap with refitting.

    Keyword Args:
        replicates: 999 by default. 0 gives the distances alone.
        textbook: Adds the Kolmogorov-Smirnov p-value that ignores estimation, and so is too large.
        seed, threads: As for `fit`.

    Returns:
        `ks`, `ad` and `cvm`, and `ks_p_value`, `ad_p_value` and `cvm_p_value`.
    """
    if not isinstance(fit, Result):
        raise InputError(f"this needs a fit, not {type(fit).__name__}")
    return Study(_run("goodness_of_fit", fit, options, executor))


def simulate(
    model: Distribution | Result,
    n: int | None = None,
    *,
    contamination_law: Candidate | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Study:
    """A Monte Carlo study: bias, variance, mean squared error, coverage and the Cramer-Rao bound.

    Args:
        model: One distribution, or a fitted model of any kind, which is simulated on its own rows.
        n: The size of each sample from a distribution.
        contamination_law: The distribution of contaminated rows.
        executor: Runs ranges of the replicates.

    Keyword Args:
        replicates: 1,000 by default.
        contamination: The probability that a row comes from `contamination_law`.
        outliers: Values that replace the last responses of every sample.
        truth: True values, by name, in place of a fitted model's estimates.
        targets: What estimates are measured against, if the fitted family is not the true one.
        level: Of the Wald intervals whose coverage is counted; 0.95 by default.
        family, fixed, se, seed, threads: As for `fit`, and so are its other options, with its
            `replicates` as `bootstrap_replicates`. By default the true model is fitted.

    Returns:
        A table with a row for each estimate, and `boundary_share` and `unusable_share`.
    """
    options["n"] = n
    if contamination_law is not None:
        options["contamination_law"] = candidate_text(contamination_law)
    subject = model if isinstance(model, Result) else _check_distribution(model)
    return Study(_run("simulate", subject, options, executor))


def _check_distribution(law: object) -> Distribution:
    if not isinstance(law, Distribution):
        raise InputError(f"expected a Distribution from distribution(), not {type(law).__name__}")
    return law


def _run(
    job: str, subject: Distribution | Result, options: Options, executor: Executor | None
) -> RawStudy:
    parts = run_parts(executor, _run_part, options, job, subject)
    raw: RawStudy = getattr(_core, job)(subject._core, options, parts)
    return raw


def _run_part(job: str, subject: Distribution | Result, options: Options, part: Part) -> RawTable:
    table: RawTable = getattr(_core, f"{job}_part")(subject._core, options, part)
    return table
