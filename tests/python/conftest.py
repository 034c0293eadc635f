import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import skewfit as sf

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def program():
    return ROOT / "build/release/bin/skewfit"


@pytest.fixture
def cli(program, tmp_path):
    """Runs the command line in the test's temporary directory, and checks its exit status."""

    def run(*words, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        done = subprocess.run([program, *map(str, words)], cwd=tmp_path, timeout=120, **options)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def python():
    """Runs code in a fresh interpreter that finds the same skewfit, and returns its output."""

    def run(code):
        env = os.environ | {"PYTHONPATH": str(Path(sf.__file__).parents[1])}
        done = subprocess.run(
            [sys.executable, "-c", code], env=env, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def real_data():
    """The path of a published data set. The test is skipped without it."""

    def find(name):
        path = Path(os.environ.get("SKEWFIT_DATA", ROOT.parent / "shared/data")) / name
        if not path.exists():
            pytest.skip(f"{name} is not there; set SKEWFIT_DATA to its directory")
        return path

    return find


@pytest.fixture
def frame():
    """Simulated rows, with a skewed response y and a zero-mass response cost."""
    rng = np.random.default_rng(1)
    n = 300
    x, years = rng.normal(size=n), rng.uniform(0.5, 2, n)
    group = rng.choice(["a", "b", "c"], n)
    errors = sf.distribution("est", skew=-0.3, df=5).rvs(n, seed=1)
    costs = sf.distribution("tweedie", mean=np.exp(x / 2), dispersion=2 / years, power=1.5)
    return pd.DataFrame(
        {
            "y": 1 + 2 * x + (group == "b") + errors,
            "cost": costs.rvs(seed=2),
            "x": x,
            "group": group,
            "years": years,
            "firm": rng.integers(30, size=n),
        }
    )
