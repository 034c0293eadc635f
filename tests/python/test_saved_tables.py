"""Saving keeps every table that is not by row, and a failed write is a system failure."""

import numpy as np
import pytest

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")


def save_and_load(fit, tmp_path):
    fit.save(tmp_path / "model.json")
    return sf.load(tmp_path / "model.json")


def test_table_as_long_as_the_data_is_saved(tmp_path):
    x, w, choice_noise, noise = np.random.default_rng(3).normal(size=(4, 20))
    data = {"x": x, "w": w, "works": w + choice_noise > -0.5, "y": x + noise}
    fit = sf.selection("y ~ x", "works ~ w", data, copula="best")
    assert len(fit.tables["copulas"]) == fit.n
    assert list(save_and_load(fit, tmp_path).tables) == list(fit.tables)


def test_with_errors_keeps_the_ranking_of_copulas():
    x, w, choice_noise, noise = np.random.default_rng(4).normal(size=(4, 200))
    data = {"x": x, "w": w, "works": w + choice_noise > -0.5, "y": x + noise}
    fit = sf.selection("y ~ x", "works ~ w", data, copula="best")
    changed = fit.with_errors("sandwich").with_errors("model")
    assert changed.tables["copulas"].equals(fit.tables["copulas"])
    assert sum("'copulas'" in note for note in changed.notes) == 1


def test_table_by_row_is_not_saved(frame, tmp_path):
    fit = sf.fit(frame.y, family="est", algorithm="ira")
    assert len(fit.tables["weights"]) == fit.n
    assert "weights" not in save_and_load(fit, tmp_path).tables


@pytest.mark.parametrize("option", ["--save", "--report"])
def test_failed_write_exits_with_status_1(option, frame, cli, tmp_path):
    frame.to_csv(tmp_path / "data.csv")
    assert "cannot write" in cli("fit", "data.csv", "y", option, "/dev/full", status=1).stderr
