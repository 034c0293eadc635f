"""C++, the command line, Python and R give the same bits, and open each other's models."""

import json
import os
import re
import shlex
import subprocess
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest

import skewfit as sf

ROOT = Path(__file__).parents[2]
INTERFACES = ["cpp", "cli", "python", "r"]

# One model, as a user of each interface would write it. caller.cpp has the same in C++.
Case = namedtuple("Case", ["cli", "python", "r"])
CASES = {
    "gtl": Case(
        "fit data.csv 'y ~ x + group' --family gtl",
        lambda data: sf.fit("y ~ x + group", data, family="gtl"),
        'skewfit(y ~ x + group, data, family = "gtl")',
    ),
    "bootstrap": Case(
        "fit data.csv 'y ~ poly(x, 2)' --family est --formula 'scale ~ x' --fix df=5"
        " --se bootstrap --replicates 50 --seed 3",
        lambda data: sf.fit(
            "y ~ poly(x, 2)",
            data,
            family="est",
            formulas={"scale": "~ x"},
            fixed={"df": 5},
            se="bootstrap",
            replicates=50,
            seed=3,
        ),
        'skewfit(y ~ poly(x, 2), data, "est", formulas = list(scale = ~ x), fixed = c(df = 5),'
        ' se = "bootstrap", replicates = 50, seed = 3)',
    ),
    "tweedie": Case(
        "fit data.csv 'cost ~ x' --family tweedie --exposure years --cluster firm --subset 'x < 2'",
        lambda data: sf.fit(
            "cost ~ x", data, family="tweedie", exposure="years", cluster="firm", subset="x < 2"
        ),
        'skewfit(cost ~ x, data, "tweedie", exposure = years, cluster = firm, subset = x < 2)',
    ),
    "robust": Case(
        "fit data.csv 'y ~ x' --criterion lq --q 0.75",
        lambda data: sf.fit("y ~ x", data, criterion="lq", q=0.75),
        'skewfit(y ~ x, data, criterion = "lq", q = 0.75)',
    ),
    "garch": Case(
        "garch data.csv 'y ~ x' --family t",
        lambda data: sf.garch("y ~ x", data, family="t"),
        'garch(y ~ x, data, family = "t")',
    ),
    "binary": Case(
        "binary data.csv 'I(cost > 0) ~ x' --family normal",
        lambda data: sf.binary("I(cost > 0) ~ x", data, family="normal"),
        'binary(I(cost > 0) ~ x, data, family = "normal")',
    ),
    "selection": Case(
        "selection data.csv 'y ~ x' 'I(cost > 0) ~ x + years' --copula frank",
        lambda data: sf.selection("y ~ x", "I(cost > 0) ~ x + years", data, copula="frank"),
        'selection(y ~ x, I(cost > 0) ~ x + years, data, copula = "frank")',
    ),
}

R_SCRIPT = """
library(skewfit)
data <- read.csv("data.csv")
fit <- {call}
save_model(fit, "r.json")
for (model in c(list(fit), lapply(commandArgs(TRUE), load_model))) {{
  table <- estimates(model)
  numbers <- c(model$loglik, table$estimate, table$std_error, predict(model, read.csv("new.csv")))
  cat(sub("NA", "nan", sprintf("%.17g", numbers)), "\\n")
}}
"""


@pytest.fixture
def run(tmp_path):
    def run(*words):
        env = os.environ | {"R_LIBS": str(ROOT / "build/r-library")}
        done = subprocess.run(
            words, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def data(frame, tmp_path):
    # R's reader may miss the last bit of a long decimal. Multiples of 1/256 are read exactly.
    numbers = ["y", "cost", "x", "years"]
    frame[numbers] = np.round(frame[numbers] * 256) / 256
    frame.to_csv(tmp_path / "data.csv", index=False)
    frame.drop(columns="y").to_csv(tmp_path / "new.csv", index=False)
    return frame


def centres(rows):
    return np.array([row["mean"] for row in rows], float)


def numbers_of_json(summary, predictions):
    columns = [row[key] for key in ("estimate", "std_error") for row in summary["estimates"]]
    return np.r_[np.array([summary["loglik"], *columns], float), centres(predictions)]


def numbers_of_result(fit, data):
    table = fit.estimates()
    return np.r_[
        fit.loglik, table["estimate"], table["std_error"], fit.predict(data.drop(columns="y"))
    ]


# A fit may end on a boundary: its numbers must agree all the same.
@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
@pytest.mark.parametrize("name", CASES)
def test_same_numbers_and_saved_models(name, data, run, cli, tmp_path):
    case, caller = CASES[name], ROOT / "build/release/tests/caller"
    files = [f"{interface}.json" for interface in INTERFACES]

    run(caller, "fit", "data.csv", name, "cpp.json")
    printed = json.loads(cli(*shlex.split(case.cli), "--save", "cli.json", "--json").stdout)
    fit = case.python(data)
    fit.save(tmp_path / "python.json")
    (tmp_path / "fit.R").write_text(R_SCRIPT.format(call=case.r))
    in_r = run("Rscript", "fit.R", *files).splitlines()

    expected = numbers_of_result(fit, data)
    assert fit.is_usable
    assert len(in_r) == 1 + len(files)
    for line in in_r:
        np.testing.assert_array_equal(np.array(line.split(), float), expected, "in R")
    for file in files:
        found = {
            "C++": numbers_of_json(*json.loads(run(caller, "open", "new.csv", file))),
            "the command line": numbers_of_json(
                printed, json.loads(cli("predict", file, "new.csv", "--json").stdout)
            ),
            "Python": numbers_of_result(sf.load(tmp_path / file), data),
        }
        for interface, numbers in found.items():
            np.testing.assert_array_equal(numbers, expected, f"{file} in {interface}")


def test_a_seed_gives_the_same_draws_in_r(run):
    distribution = 'skewfit::distribution("est", skew = 0.3, df = 4)'
    drawn = run("Rscript", "-e", f'cat(sprintf("%.17g", simulate({distribution}, 5, seed = 7)))')
    expected = sf.distribution("est", skew=0.3, df=4).rvs(5, seed=7)
    np.testing.assert_array_equal(np.array(drawn.split(), float), expected)


def test_r_examples_in_the_manual(run, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    pages = "".join(
        page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    )
    blocks = re.findall("```r\n(.*?)```", pages, re.DOTALL)
    (tmp_path / "manual.R").write_text("\n".join(["options(warn = 2)", *blocks]))
    assert "converged" in run("Rscript", "manual.R")
