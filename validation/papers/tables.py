"""Our numbers beside the expected ones, as Markdown."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Run:
    data: Path | None
    is_quick: bool

    @property
    def replicates(self) -> int:
        """For a typical simulation. Each takes a multiple that suits its cost."""
        return 48 if self.is_quick else 1000

    def read(self, name: str) -> pd.DataFrame:
        assert self.data is not None
        return pd.read_csv(self.data / name)


@dataclass(frozen=True)
class Cell:
    """`printed` is kept as text, since its last digit gives its precision.

    `tolerance` is on top of that rounding. None means that the two are not expected to agree.
    """

    actual: float
    printed: str = ""
    tolerance: float | None = None

    @property
    def decimals(self) -> int:
        return len(self.printed.partition(".")[2]) if self.printed else 3

    @property
    def misses(self) -> bool:
        if self.tolerance is None:
            return False
        allowed = self.tolerance + 0.5 * 10.0**-self.decimals
        return not abs(self.actual - float(self.printed)) <= allowed

    def __str__(self) -> str:
        actual = "none" if math.isnan(self.actual) else f"{self.actual:.{self.decimals}f}"
        if not self.printed:
            return actual
        if self.tolerance is None:
            return f"{actual} [{self.printed}]"
        return f"{actual} ({self.printed})" + (" **MISSED**" if self.misses else "")


@dataclass
class Table:
    title: str
    header: Sequence[str]
    rows: list[tuple[str, list[Cell]]] = field(default_factory=list)

    def add(self, label: str, cells: Iterable[Cell]) -> None:
        self.rows.append((label, list(cells)))

    def checked(self) -> list[Cell]:
        return [cell for _, cells in self.rows for cell in cells if cell.tolerance is not None]

    def __str__(self) -> str:
        lines = [self.header, ["---"] * len(self.header)]
        lines += [[label, *map(str, cells)] for label, cells in self.rows]
        return f"## {self.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def published(name: str) -> list[dict[str, str]]:
    """The rows of a file of numbers that a paper prints."""
    path = Path(__file__).parent / "published" / f"{name}.csv"
    rows: list[dict[str, str]] = pd.read_csv(path, dtype=str).fillna("").to_dict("records")
    return rows
