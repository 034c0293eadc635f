"""Binary choice, sample selection, switching regression and instruments.

Each function also takes `fixed`, `subset`, `sampling_weights`, `se`, `cluster`, `seed`, `keep_data`
and `threads`, as `fit` does, and all but `iv` take `counts`. A choice is 0 or 1, false or true, or
a factor with two levels, the second being 1.
"""

from __future__ import annotations

from typing import Any

from . import _core
from ._result import Result, new_result
from ._source import Data, formula_and_source


def binary(formula: str, data: Data, **options: Any) -> Result:
    """Fits a logit, a probit, or a pregibit, whose link has an estimated shape.

    `predict` gives probabilities, and `tables["marginal_effects"]` the average marginal effects.
    For a pregibit, `tests` compares the link with logit, probit, cloglog and loglog.

    Args:
        formula: "choice ~ x" in R's notation.
        data: A data frame or a dict of columns.

    Keyword Args:
        family: "logistic" (logit, the default), "normal" (probit) or "gtl" (pregibit).
    """
    text, source = formula_and_source(formula, data)
    return new_result(_core.binary(source, text, source.convert_options(options)), source)


def selection(formula: str, selection_formula: str, data: Data, **options: Any) -> Result:
    """Fits an outcome that is observed only where a choice is 1. The default is Heckman's model.

    `statistics["tau"]` is Kendall's tau, and `tests["independence"]` tests for no selection bias.

    Args:
        formula: The outcome's equation. Its columns may be missing where the choice is 0.
        selection_formula: "choice ~ w".
        data: A data frame or a dict of columns.

    Keyword Args:
        family, selection_family: The errors of the outcome and of the choice: "normal" (the
            default), "logistic" or "gtl".
        copula: "gaussian" (the default), "independence", "frank", "fgm", "amh", "clayton",
            "gumbel" or "joe"; one of the last four rotated, as in "clayton90"; or "best", which
            keeps the lowest AIC and ranks them all in `tables["copulas"]`.
    """
    text, source = formula_and_source(formula, data)
    source.formulas.append(selection_formula)
    core = _core.selection(source, text, selection_formula, source.convert_options(options))
    return new_result(core, source)


def switching(formula: str, selection_formula: str, data: Data, **options: Any) -> Result:
    """Fits an outcome equation for each side of a choice.

    `tables["treatment_effect"]` has the average effect of choosing. The arguments are those of
    `selection`, and describe the rows whose choice is 1.

    Keyword Args:
        unselected_formula, unselected_family, unselected_copula: For the rows whose choice is 0,
            where they are to differ.
    """
    text, source = formula_and_source(formula, data)
    source.formulas.append(selection_formula)
    core = _core.switching(source, text, selection_formula, source.convert_options(options))
    return new_result(core, source)


def iv(formula: str, instruments: str, data: Data, **options: Any) -> Result:
    """Fits instrumental variables by control function, with errors that count the first stage.

    P-values and intervals are valid for weak instruments: they invert the Anderson-Rubin or the
    conditional likelihood ratio test. `tests` has that test, each first stage's F, and the test of
    exogeneity.

    Args:
        formula: "y ~ x + w", with endogenous and exogenous terms alike.
        instruments: "~ z + w": every exogenous term and instrument. The terms of `formula` that it
            omits are the endogenous ones.
        data: A data frame or a dict of columns.

    Keyword Args:
        family: "normal" (the default, which gives 2SLS), or another location-scale family with a
            smooth peak, such as "gtl".
        correction: "none" gives asymptotic Wald p-values and intervals.
    """
    text, source = formula_and_source(formula, data)
    source.formulas.append(instruments)
    return new_result(_core.iv(source, text, instruments, source.convert_options(options)), source)
