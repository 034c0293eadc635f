"""Calls to be timed, in Python or in R. Each gives an answer that is an array of numbers."""

import importlib
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .timing import MIN_RUN_COUNT, least_time

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Run:
    seconds: float
    answer: Floats
    version: str


@dataclass(frozen=True)
class Python:
    """`call` gets the imported module, and is timed. `read` takes the answer from its result."""

    module: str
    call: Callable[[Any], Any]
    read: Callable[[Any], Any] = np.asarray
    variant: str = ""

    @property
    def name(self) -> str:
        return f"{self.package} {self.variant}".strip()

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    def run(self, budget: float) -> Run:
        module = importlib.import_module(self.module)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            seconds, result = least_time(lambda: self.call(module), budget)
            answer = np.ravel(self.read(result))
        return Run(seconds, answer, f"{self.package} {sys.modules[self.package].__version__}")


@dataclass(frozen=True)
class R:
    """`call` is timed in an R process of its own. It sees the numeric frame `data` and its columns.

    `read` takes the answer from `result`.
    """

    package: str
    function: str
    data: pd.DataFrame
    call: str
    read: str = "result"

    @property
    def name(self) -> str:
        return f"{self.package}::{self.function}"

    def run(self, budget: float) -> Run:
        script = Path(__file__).with_name("peer.R")
        with tempfile.TemporaryDirectory() as directory:
            self.data.to_numpy(np.float64).T.tofile(Path(directory, "data"))
            arguments = [self.package, self.call, self.read, str(budget), str(MIN_RUN_COUNT)]
            process = subprocess.run(
                ["Rscript", "--vanilla", script, *arguments, *self.data.columns],
                cwd=directory,
                capture_output=True,
                text=True,
            )
            if process.returncode != 0:
                raise RuntimeError(process.stderr)
            output = np.fromfile(Path(directory, "output"))
            return Run(output[0], output[1:], Path(directory, "version").read_text().strip())


Tool = Python | R
