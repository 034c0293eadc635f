"""The examples in the manual run."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


def code_of(page, language):
    blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    return "\n".join(blocks)


# These have examples both in Python and for the command line.
GUIDES = [
    "docs/choosing.md",
    "docs/time-series.md",
    "docs/returns.md",
    "docs/skewed-regression.md",
    "docs/insurance.md",
    "docs/weights.md",
    "docs/reports.md",
    "docs/outliers.md",
]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/large-data.md", *GUIDES])
def test_python_examples(page):
    exec(code_of(page, "python"), {})


@pytest.mark.parametrize("page", ["docs/command-line.md", *GUIDES])
def test_command_line_examples(program, page):
    env = os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}"}
    script = code_of(page, "sh")
    done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_choice_examples(program):
    """The commands read the file that the Python example writes."""
    test_python_examples("docs/binary-and-selection.md")
    test_command_line_examples(program, "docs/binary-and-selection.md")


def test_readme_shows_what_the_command_prints(cli):
    command, shown = code_of("README.md", "console").split("\n", 1)
    assert cli(*shlex.split(command.removeprefix("$ skewfit"))).stdout == shown
