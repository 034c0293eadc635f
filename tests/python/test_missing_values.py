"""A row is dropped only if a value that the model needs is missing after evaluation."""

import json

import numpy as np
import pandas as pd
import pytest

import skewfit as sf

pytestmark = pytest.mark.filterwarnings("ignore::skewfit.FitWarning")

IMPUTED = "is.na(x) + ifelse(is.na(x), 0, x)"
PRECOMPUTED = "is_missing + filled"
MODELS = {
    "regression": lambda terms, data: sf.fit(f"y ~ {terms}", data, family="logistic"),
    "scale_formula": lambda terms, data: sf.fit("y ~ z", data, formulas={"scale": f"~ {terms}"}),
    "lq": lambda terms, data: sf.fit(f"y ~ {terms}", data, criterion="lq", q=0.9),
    "binary": lambda terms, data: sf.binary(f"works ~ {terms}", data),
    "selection": lambda terms, data: sf.selection(f"wage ~ {terms}", "works ~ z", data),
    "switching": lambda terms, data: sf.switching(f"y ~ {terms}", f"works ~ z + {terms}", data),
    "iv": lambda terms, data: sf.iv(f"y ~ w + {terms}", f"~ z + {terms}", data),
    "ar_regression": lambda terms, data: sf.ar_regression(f"y ~ {terms}", data),
    "garch": lambda terms, data: sf.garch(f"y ~ {terms}", data),
    "compare": lambda terms, data: sf.compare(f"y ~ {terms}", data, families=["normal"]).best,
    "fit_each": lambda terms, data: sf.fit_each(data, f"y ~ {terms}", by="works")[True],
}


@pytest.fixture
def data():
    rng = np.random.default_rng(1)
    row_count = 300
    complete, z, noise = rng.normal(size=(3, row_count))
    is_missing = rng.random(row_count) < 0.25
    y = 1 + 0.5 * complete + is_missing + rng.logistic(size=row_count)
    works = z + rng.normal(size=row_count) > 0
    return pd.DataFrame(
        {
            "y": y,
            "x": np.where(is_missing, np.nan, complete),
            "is_missing": is_missing,
            "filled": np.where(is_missing, 0, complete),
            "z": z,
            "w": z + noise,
            "works": works,
            "wage": np.where(works, y, np.nan),
            "label": np.where(is_missing, None, rng.choice(["a", "b"], row_count)),
            "firm": rng.integers(20, size=row_count),
        }
    )


def assert_same_fit(actual, expected):
    assert actual.n == expected.n
    for column in ("estimate", "std_error"):
        np.testing.assert_allclose(
            actual.estimates()[column], expected.estimates()[column], rtol=1e-5, atol=1e-7
        )


@pytest.mark.parametrize("model", MODELS)
def test_imputing_formula_equals_precomputed_columns(model, data, tmp_path):
    actual, expected = MODELS[model](IMPUTED, data), MODELS[model](PRECOMPUTED, data)
    assert_same_fit(actual, expected)
    actual.save(tmp_path / "model.json")
    new_rows = data.drop(columns="y").head(20)
    np.testing.assert_allclose(
        sf.load(tmp_path / "model.json").predict(new_rows), expected.predict(new_rows)
    )
    np.testing.assert_allclose(actual.residuals().raw, expected.residuals().raw, atol=1e-9)
    assert list(actual.plot_data()) == list(expected.plot_data())
    for name, table in actual.tables.items():
        if "estimate" in table:
            assert sorted(table.estimate) == pytest.approx(
                sorted(expected.tables[name].estimate), rel=1e-5
            )


@pytest.mark.parametrize(
    ("term", "find_kept_rows"),
    [
        ("I(x > 0 | z > 0)", lambda d: d.x.notna() | (d.z > 0)),
        ("I(x > 0 & z > 0)", lambda d: d.x.notna() | (d.z <= 0)),
        ("I(label %in% c('a', NA))", lambda d: d.z.notna()),
        ("I(firm %in% c(1, 2, 3)) + label", lambda d: d.label.notna()),
        ("ifelse(is.na(label), 'unknown', label)", lambda d: d.z.notna()),
        ("ifelse(z > 0, x, z)", lambda d: d.x.notna() | (d.z <= 0)),
        ("ifelse(x > 0, 1, z)", lambda d: d.x.notna()),
        ("ifelse(z > 1, NA, z)", lambda d: d.z <= 1),
        ("poly(ifelse(is.na(x), z, x), 2)", lambda d: d.z.notna()),
        ("z + offset(ifelse(is.na(x), 0, x))", lambda d: d.z.notna()),
        ("pmax(x, z)", lambda d: d.x.notna()),
    ],
)
def test_rows_are_kept_where_the_term_has_a_value(term, find_kept_rows, data):
    is_kept = find_kept_rows(data)
    fit = sf.fit(f"y ~ {term}", data)
    assert list(fit.residuals().index) == list(data.index[is_kept])
    assert fit.dropped_rows == (~is_kept).sum()
    assert np.array_equal(np.isfinite(fit.predict(data)), is_kept)
    assert fit.with_data(data).residuals().equals(fit.residuals())


@pytest.mark.parametrize("term", ["log(z)", "log(x)", "ifelse(is.na(x), log(z), x)"])
def test_invalid_value_raises_and_is_not_dropped(term, data):
    with pytest.raises(sf.InputError, match="is not a number in row"):
        sf.fit(f"y ~ {term}", data)


def test_series_raises_only_for_a_gap_in_a_needed_value(data):
    with pytest.raises(sf.InputError, match=r"'x' is missing in row \d+, and a series"):
        sf.garch("y ~ ifelse(z > 0, x, 0)", data)
    fit = sf.garch(f"y ~ {IMPUTED}", data)
    assert np.isfinite(sf.risk(fit, {"x": [np.nan]})["var"]).all()


def test_options_are_evaluated_before_rows_are_dropped(data):
    filled = {"cluster": "ifelse(is.na(x), -1, firm)", "counts": "ifelse(is.na(x), 2, 1)"}
    filled |= {"truncate_below": "ifelse(is.na(x), -Inf, -20 + x)"}
    precomputed = {
        "cluster": np.where(data.is_missing, -1, data.firm),
        "counts": 1 + data.is_missing.to_numpy(),
        "truncate_below": (data.x - 20).fillna(-np.inf),
    }
    assert_same_fit(sf.fit("y ~ z", data, **filled), sf.fit("y ~ z", data, **precomputed))
    complete_count = data.x.count()
    assert sf.fit("y ~ z", data, truncate_below="x - 20").n == complete_count
    assert sf.fit("y ~ z", data, cluster="label").n == complete_count
    assert sf.fit("y ~ z", data, subset="is.na(x) | x > -10").n == len(data)


def test_censored_row_needs_no_bound_on_its_open_side(data):
    is_left, is_right = data.y < 0, data.y > 3
    start = np.floor(data.y).clip(-1, 3)
    bands = data.assign(start=start, end=start + 1, is_left=is_left, is_right=is_right)
    options = {"interval_end": "end", "left_censored": "is_left", "right_censored": "is_right"}
    expected = sf.fit("start ~ z", bands, **options)

    open_sided = bands.assign(start=start.mask(is_left), end=bands.end.mask(is_right))
    assert_same_fit(sf.fit("start ~ z", open_sided, **options), expected)
    flags = {"left_censored": "is.na(start)", "right_censored": "is.na(end)"}
    fit = sf.fit("start ~ z", open_sided, interval_end="end", **flags)
    assert_same_fit(fit, expected)
    assert len(fit.plot_data()) == len(expected.plot_data())
    at_response = bands.assign(start=start.mask(is_left, 0), end=bands.end.mask(is_left))
    assert_same_fit(sf.fit("start ~ z", at_response, **options), expected)

    # An uncensored row needs both bounds, and a censored one needs the bound that it has.
    open_sided.loc[(~is_left & ~is_right).idxmax(), "end"] = np.nan
    open_sided.loc[is_left.idxmax(), "end"] = np.nan
    open_sided.loc[is_right.idxmax(), "start"] = np.nan
    assert sf.fit("start ~ z", open_sided, **options).dropped_rows == 3


def test_partitioned_fit_keeps_the_same_rows(data):
    dask = pytest.importorskip("dask")
    dask_dataframe = pytest.importorskip("dask.dataframe")
    data["start"] = data.y.mask(data.y < 0)
    data["end"] = (data.y + 0.5).mask(data.y < 0, 0).mask(data.y > 3)
    formula = "start ~ ifelse(is.na(x), 0, x) + ifelse(is.na(label), 'unknown', label)"
    options = {"interval_end": "end", "left_censored": "y < 0", "right_censored": "y > 3"}
    with dask.config.set(scheduler="synchronous"):
        actual = sf.fit(formula, dask_dataframe.from_pandas(data, npartitions=3), **options)
    assert actual.n == len(data)
    assert_same_fit(actual, sf.fit(formula, data, **options))


def test_model_without_fingerprint_finds_its_complete_rows(data, tmp_path):
    """Release 0.2.0 dropped every row with a missing cell, and recorded no optional column."""
    fit = sf.fit("y ~ ifelse(is.na(x), 0, x)", data.dropna(subset="x"))
    fit.save(tmp_path / "model.json")
    saved = json.loads((tmp_path / "model.json").read_text())
    del saved["selection"]["fingerprint"]
    (tmp_path / "model.json").write_text(json.dumps(saved))
    assert sf.load(tmp_path / "model.json").with_data(data).residuals().equals(fit.residuals())
