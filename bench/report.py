"""Markdown for the results, and the machine that they came from."""

import os
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import skewfit as sf


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    lines.insert(1, "|" + "---|" * len(header))
    return "\n".join(lines) + "\n"


def figure(value: float) -> str:
    """Three digits at most, with no exponent."""
    return f"{float(f'{value:.3g}'):,g}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 0.9995 else f"{figure(seconds * 1e3)} ms"


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()} with {sf.cpu_target()}, "
        f"{os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"
    )


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
