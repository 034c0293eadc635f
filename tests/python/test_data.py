"""Every form of data gives the result of the plain one, or a clear error."""

import decimal
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import skewfit as sf

FORMULA = "y ~ x + group + firm + flag"


def chunked(frame):
    table = pa.table(frame)
    return pa.concat_tables([table.slice(0, 100), table.slice(100)])


FORMS = {
    "pandas": lambda d: d,
    "nullable": lambda d: d.convert_dtypes(),
    "objects": lambda d: d.astype(object),
    "categorical": lambda d: d.astype({"group": "category"}),
    "pandas on Arrow": lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    "extension arrays": lambda d: {k: v.array for k, v in d.convert_dtypes().items()},
    "series": lambda d: dict(d.items()),
    "arrays": lambda d: {k: v.to_numpy() for k, v in d.items()},
    "lists": lambda d: d.to_dict("list"),
    "masked": lambda d: {k: np.ma.array(v.ffill(), mask=v.isna()) for k, v in d.items()},
    "records": lambda d: d.to_records(index=False),
    "polars": pl.from_pandas,
    "polars categorical": lambda d: pl.from_pandas(d).cast({"group": pl.Categorical}),
    "polars enum": lambda d: pl.from_pandas(d).cast({"group": pl.Enum(["a", "b", "c"])}),
    "Arrow": chunked,
    "Arrow dictionary": lambda d: chunked(d.astype({"group": "category"})),
    "Arrow batch": pa.RecordBatch.from_pandas,
}


@pytest.mark.parametrize(("size", "has_gaps"), [(300, False), (300, True), (150, True)])
@pytest.mark.parametrize("form", FORMS)
def test_forms_of_data(frame, form, size, has_gaps):
    frame = frame[:size].copy()
    frame["flag"] = frame.years > 1
    if has_gaps:
        frame["flag"] = frame.flag.astype(object)
        for row, name in enumerate(["x", "group", "firm", "flag"], 1):
            frame.loc[row, name] = None
    rows = frame.dropna()
    design = [rows.x * 0 + 1, rows.x, rows.group == "b", rows.group == "c", rows.firm, rows.flag]
    expected = np.linalg.lstsq(np.array(design, float).T, rows.y)[0]

    fit = sf.fit(FORMULA, FORMS[form](frame))
    assert list(fit.coef) == ["(Intercept)", "x", "groupb", "groupc", "firm", "flagTRUE"]
    assert list(fit.coef.values()) == pytest.approx(expected)
    assert (fit.n, fit.dropped_rows) == (len(rows), 4 * has_gaps)


@pytest.mark.parametrize("form", [pd.DataFrame, pa.table])
def test_a_categorical_keeps_its_own_baseline(frame, form):
    frame["group"] = pd.Categorical(frame.group, ["c", "unused", "b", "a"])
    frame["band"] = pd.Categorical(frame.firm % 2 * 1.0, [1.0, 0.0])
    assert list(sf.fit("y ~ group + band", form(frame)).coef)[1:] == ["groupb", "groupa", "band0"]


@pytest.mark.parametrize(
    "form",
    [
        list,
        iter,
        pd.Series,
        pl.Series,
        pa.array,
        lambda v: np.array(v, np.float32),
        lambda v: np.array(v, ">i2"),
        lambda v: np.repeat(v, 2)[::-2] * 1.0,
        lambda v: np.array(v)[:, None],
        lambda v: pd.DataFrame({"odd name ~": v}),
        lambda v: [decimal.Decimal(x) for x in v],
        lambda v: [*v, None, np.nan, pd.NA],
        lambda v: np.ma.masked_equal([*v, -99], -99),
    ],
)
def test_forms_of_a_sample(form):
    fit = sf.fit(form([1, 2, 4, 9]))
    assert fit.n == 4
    assert fit.params == pytest.approx({"loc": 4, "scale": np.std([1, 2, 4, 9])})


def test_a_matrix_has_numbered_columns(frame):
    fit = sf.fit("x1 ~ .", frame[["y", "x"]].to_numpy())
    assert fit.coef["x2"] == sf.fit("y ~ x", frame).coef["x"]


def test_options_take_values(frame):
    frame["copies"] = 1 + frame.firm % 3
    named = {"exposure": "years", "counts": "copies", "subset": "x > -1"}
    given = {"exposure": frame.years, "counts": frame.copies.tolist(), "subset": frame.x > -1}
    expected = sf.fit("cost ~ x", frame, family="tweedie", cluster="firm", **named)
    fit = sf.fit("cost ~ .", frame[["cost", "x"]], family="tweedie", cluster=frame.firm, **given)
    assert (fit.loglik, fit.std_errors) == (expected.loglik, expected.std_errors)


@pytest.mark.filterwarnings("ignore:.*only 3 clusters")
def test_two_way_clusters_take_names_or_values(frame):
    expected = sf.fit("y ~ x", frame, cluster=["firm", "group"]).std_errors
    for cluster in [("firm", frame.group.tolist()), frame[["firm", "group"]]]:
        assert sf.fit("y ~ x", frame, cluster=cluster).std_errors == expected


def test_a_bound_may_be_a_number(frame):
    rows = frame[frame.y > -0.5]
    by_text = sf.fit("y ~ x", rows, truncate_below="-0.5")
    assert sf.fit("y ~ x", rows, truncate_below=-0.5, truncate_above=np.inf).coef == pytest.approx(
        by_text.coef
    )


def test_series_are_paired_by_index(frame):
    expected = sf.fit("y ~ x", frame, counts="firm")
    assert sf.fit("y ~ x", frame, counts=frame.firm[::-1]).coef == expected.coef
    assert (
        sf.fit("y ~ x", {"y": frame.y, "x": frame.x[::-1]}, counts=frame.firm).coef == expected.coef
    )
    with pytest.raises(sf.InputError, match=r"index of '\(counts\)' does not match"):
        sf.fit("y ~ x", frame, counts=frame.firm.set_axis(frame.index + 1))


def test_unused_columns_are_never_read(frame):
    frame["when"] = pd.Timestamp("2020-01-01")
    frame = frame[["when", "y", "x"]]
    assert list(sf.fit("y ~ x", frame).data) == ["y", "x"]
    assert sf.fit("y", frame).predict(frame).shape == (len(frame),)


@pytest.mark.parametrize("form", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_floats_reach_the_core_without_a_copy(form):
    values = np.random.default_rng(0).normal(size=200_000)
    data = form({"y": values})
    tracemalloc.start()
    sf.fit("y", data, keep_data=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 4


@pytest.mark.parametrize("dtype", [float, int])
def test_mutating_input_does_not_change_result(dtype):
    values = np.array([1, 2, 4, 9], dtype)
    fit = sf.fit(values)
    values[:] = 0
    assert fit.data["x"].tolist() == [1, 2, 4, 9]


def test_numbers_stored_as_text_warn(frame):
    frame["area"] = [*map(str, frame.firm[:-1]), "tbc"]
    with pytest.warns(sf.FitWarning, match="'area' is text.*'tbc'"):
        sf.fit("y ~ area", frame)


@pytest.mark.filterwarnings("error")
def test_non_numeric_value_warns_unless_column_is_a_factor():
    unit_count = ["1", "2", "tbc", *["3", "2", "1"] * 9]
    rows = {
        "y": np.sin(np.arange(30)),
        "unit_count": unit_count,
        "kind": pd.Categorical(unit_count),
    }
    for formula in ("y ~ unit_count", "y ~ ."):
        with pytest.warns(sf.FitWarning, match="'unit_count' is text.*'tbc' in row 3"):
            sf.fit(formula, {"y": rows["y"], "unit_count": unit_count})
    assert sf.fit("y ~ factor(unit_count)", rows).loglik == sf.fit("y ~ kind", rows).loglik


def test_balance_takes_a_value_for_each_row_used():
    rows = pd.DataFrame({"x": np.arange(40.0), "y": np.arange(40) + np.sin(np.arange(40))})
    fit = sf.fit("y ~ x", rows, subset="x >= 10")
    thirds = pd.qcut(fit.predict(), 3)
    padded = pd.Series(thirds, rows.index[10:]).reindex(rows.index)
    for by in (thirds, padded.dropna()[::-1]):
        assert fit.balance(by).equals(fit.balance(padded))
    with pytest.raises(sf.InputError, match="have 29"):
        fit.balance(thirds[1:])


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([1, 2, "tbc", 4], "row 3 is 'tbc'"),
        ([1, 2, 3], "'x' has 3 rows"),
        (5, "a value for each row"),
        (np.ones((4, 2)), "one dimension"),
        ([[1], [2], [3], [4]], "nested"),
        (np.ones(4, complex), "complex"),
        (pd.timedelta_range("1D", periods=4), "timedelta"),
        (["a", "b", "a", "\udc80"], "Unicode"),
    ],
)
def test_bad_columns(x, message):
    with pytest.raises(sf.InputError, match=message):
        sf.fit("y ~ x", {"y": [1.0, 2, 4, 9], "x": x})


def test_a_repeated_name_is_rejected(frame):
    with pytest.raises(sf.InputError, match="two columns are named 'x'"):
        sf.fit("y ~ x", frame[["y", "x", "x"]])


IDS = [10**17 + i % 30 for i in range(300)]


@pytest.mark.parametrize(
    "ids",
    [
        IDS,
        np.array(IDS),
        np.ma.masked_equal(IDS, IDS[0]),
        *(make([None, *IDS[1:]]) for make in (list, pd.array, pl.Series, pa.array)),
    ],
)
def test_identifiers_that_a_double_would_round_are_rejected(frame, ids):
    with pytest.raises(sf.InputError, match="100000000000000001, which has more digits"):
        sf.fit("y ~ x", frame, cluster=ids)


def test_long_identifiers_serve_as_levels(cli, frame, tmp_path):
    assert "30 clusters" in sf.fit("y ~ x", frame, cluster=pd.Categorical(IDS)).summary()
    frame.assign(id=IDS).to_csv(tmp_path / "d.csv", index=False)
    words = ["fit", "d.csv", "y ~ x", "--cluster", "id"]
    assert "line 3, column 'id'" in cli(*words, status=2).stderr
    assert "30 clusters" in cli(*words, "--text", "id").stdout


def test_scalar_exposure_is_broadcast(frame):
    fit = sf.fit("cost ~ x", frame, family="tweedie", exposure=frame.years)
    expected = fit.predict(frame[:3], exposure=[1, 1, 1], quantiles=[0.9])
    assert fit.predict(frame[:3], exposure=1, quantiles=[0.9]).equals(expected)


def test_scalar_in_new_data_is_broadcast(frame):
    fit = sf.fit("y ~ x + group", frame)
    expected = fit.predict({"x": [0.0, 1.0], "group": ["b", "b"]})
    assert fit.predict({"x": [0, 1], "group": "b"}).tolist() == expected.tolist()
    assert fit.predict({"x": 1, "group": "b"}).tolist() == [expected[1]]


def test_equal_texts_are_one_level_whichever_objects_hold_them():
    codes = np.random.default_rng(0).integers(0, 600, 5000)
    shared = [f"level {k}" for k in range(600)]
    cells = [shared[k] if i % 2 else f"level {k}" for i, k in enumerate(codes)]
    fit = sf.fit("y ~ g", {"y": codes + np.sin(np.arange(5000)), "g": np.array(cells, object)})
    assert fit.data["g"].tolist() == cells


def test_a_polars_categorical_has_only_the_levels_that_occur():
    cells = ["unused", *["b", None, "a", "c"] * 100]
    data = pl.DataFrame({"y": np.sin(np.arange(401)), "g": pl.Series(cells, dtype=pl.Categorical)})
    fit = sf.fit("y ~ g", data[1:])
    assert fit.data["g"].tolist() == ["b", "a", "c"] * 100
    assert list(fit.coef) == ["(Intercept)", "gb", "gc"]
