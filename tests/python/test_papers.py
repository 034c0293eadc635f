"""The quick form of `python -m validation.papers` agrees with the papers."""

import math

import pytest
from validation.papers import gtl, lid
from validation.papers.__main__ import PAPERS, main
from validation.papers.tables import Cell, Run

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")


def assert_agreement(tables):
    for table in tables:
        assert not any(cell.misses for cell in table.checked()), str(table)


@pytest.mark.parametrize("paper", PAPERS)
def test_tables_that_need_no_data(paper):
    tables = list(PAPERS[paper](Run(data=None, is_quick=True)))
    assert sum(len(table.checked()) for table in tables) >= 25
    assert_agreement(tables)


def test_fits_to_the_papers_data(real_data):
    directory = real_data(gtl.HOUSES).parent
    run = Run(directory, is_quick=True)
    tables = [gtl.house_prices(run.read(gtl.HOUSES)), *lid.fits(run)]
    assert all(table.checked() for table in tables)
    assert_agreement(tables)


def test_a_cell_allows_its_tolerance_and_the_rounding_of_what_was_printed():
    assert str(Cell(1.26, "1.2", 0.02)) == "1.3 (1.2)"
    assert str(Cell(1.28, "1.2", 0.02)) == "1.3 (1.2) **MISSED**"
    assert str(Cell(9, "1.2")) == "9.0 [1.2]"
    assert Cell(math.nan, "1.2", 1).misses


def test_the_command(capsys, tmp_path):
    assert main(["lid", "--quick"]) == 0
    assert capsys.readouterr().out.endswith("100 of 100 checked numbers agree.\n")
    with pytest.raises(SystemExit):
        main(["--data", str(tmp_path)])
    assert "has no nci60-protein.csv" in capsys.readouterr().err
