"""The result type and candidate families shared by studies that run many fits."""

from __future__ import annotations

import copy
import html
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from . import _core
from ._core import InputError
from ._distribution import Distribution
from ._parts import Options
from ._report import Reportable
from ._result import _Text
from ._tables import Frame, RawTable, Table, to_arrays, to_frame

RawStudy: TypeAlias = tuple[str, list[tuple[str, float]], RawTable, list[str], RawTable]

Candidate: TypeAlias = str | Mapping[str, Any] | Distribution
"""A family with fixed parameters: "t", "t(df=4)", {"family": "t", "df": 4}, or a Distribution."""

_COUNTS = frozenset({"n", "cox_n", "replicates", "fits", "usable", "dropped_rows"})


class Study(Reportable):
    """The result of a study of many fits. Each entry of `numbers` is also an attribute.

    Attributes:
        numbers: The summary statistics, by name.
        notes: Notes on interpreting them.
    """

    __module__ = "skewfit"

    def __init__(self, raw: RawStudy) -> None:
        self._raw = raw
        self.numbers = {k: int(v) if k in _COUNTS and v.is_integer() else v for k, v in raw[1]}
        self.notes = raw[3]
        vars(self).update(self.numbers)

    def table(self) -> Frame:
        """The main table."""
        return to_frame(copy.deepcopy(self._raw[2]))

    def samples(self) -> Frame:
        """A row for each replicate."""
        return to_frame(copy.deepcopy(self._raw[4]))

    def summary(self) -> str:
        """The numbers, the table and the notes, as text."""
        return _Text(_core.study_text(self._raw))

    def to_json(self) -> str:
        """The summary as the JSON object that the command line prints."""
        return _core.study_json(self._raw)

    def _report(self, options: Options) -> _core.Report:
        return _core.study_report(self._raw, options)

    def __getattr__(self, name: str) -> float:
        known = ", ".join(vars(self).get("numbers", ()))
        raise AttributeError(f"this study has no '{name}'; its numbers are {known}")

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        numbers = ", ".join(f"{name} = {value:.6g}" for name, value in self.numbers.items())
        title, *rest = (f"<p>{html.escape(s)}</p>" for s in (self._raw[0], numbers, *self.notes))
        table = Table(to_arrays(self._raw[2]))._repr_html_()
        return f'<div class="tex2jax_ignore mathjax_ignore">{title}{table}{"".join(rest)}</div>'


def candidate_text(candidate: Candidate) -> str:
    if isinstance(candidate, str):
        return candidate
    if isinstance(candidate, Distribution):
        candidate = {"family": candidate.family, **candidate.params}
    if not isinstance(candidate, Mapping) or "family" not in candidate:
        raise InputError(
            f"write a family like 't' or {{'family': 't', 'df': 4}}, not {candidate!r}"
        )
    fixed = dict(candidate)
    family = fixed.pop("family")
    fixed |= fixed.pop("fixed", {})
    return f"{family}({', '.join(f'{name}={value}' for name, value in fixed.items())})"


def candidate_texts(candidates: Candidate | Iterable[Candidate]) -> list[str]:
    if isinstance(candidates, str | Mapping) or not isinstance(candidates, Iterable):
        return [candidate_text(candidates)]
    return [candidate_text(candidate) for candidate in candidates]
