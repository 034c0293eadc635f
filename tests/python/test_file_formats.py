"""The command line's readers, on files that other libraries write."""

import bz2
import datetime
import gzip
import io
import json
import lzma
import pickle
import sqlite3
import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

DAYS = [datetime.date(1959, 12, 31), datetime.date(2020, 2, 29), datetime.date(2021, 3, 4)]
TIMES = [datetime.datetime(1959, 12, 31, 23, 59, 59), datetime.datetime(2021, 3, 4, 10, 30)]


def make_frame(values):
    """Two rows for each of `values` in the column g. The mean of y is the value's index."""
    y = [index + error for index in range(len(values)) for error in (-0.25, 0.25)]
    return pd.DataFrame({"y": y, "g": [value for value in values for _ in range(2)]})


@pytest.fixture
def fit(cli):
    return lambda *arguments: json.loads(cli("fit", *arguments, "--json").stdout)


@pytest.fixture
def read_levels(fit):
    """The values of g as text, in the order that `make_frame` was given them."""

    def read(path, *options):
        means = fit(path, "y ~ 0 + factor(g)", *options)["coef"]
        assert sorted(means.values()) == pytest.approx(range(len(means)), abs=1e-9)
        return [name.removeprefix("factor(g)") for name in sorted(means, key=means.get)]

    return read


def write_workbook(path, frame, *, epoch=CALENDAR_WINDOWS_1900, iso_dates=False, format_code=None):
    workbook = openpyxl.Workbook(iso_dates=iso_dates)
    workbook.epoch = epoch
    workbook.active.append(list(frame.columns))
    for row in frame.itertuples(index=False):
        workbook.active.append(list(row))
    if format_code:
        for cell in workbook.active["B"][1:]:
            cell.number_format = format_code
    workbook.save(path)
    return path


def rewrite_archive(path, transform_entry):
    with zipfile.ZipFile(path) as source:
        entries = [transform_entry(name, source.read(name)) for name in source.namelist()]
    with zipfile.ZipFile(path, "w") as output:
        for name, content in entries:
            output.writestr(name, content)


def write_stata(path, frame, date_format):
    frame = frame.assign(g=pd.to_datetime(frame.g))
    frame.to_stata(path, convert_dates={"g": date_format}, write_index=False)
    return path


def write_dates(path, values):
    frame = make_frame(values)
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
    elif path.suffix == ".xlsx":
        epoch = CALENDAR_MAC_1904 if path.stem == "1904" else CALENDAR_WINDOWS_1900
        write_workbook(path, frame, epoch=epoch, iso_dates=path.stem == "iso")
    else:
        writers = {".dta": "dta", ".sav": "sav", ".por": "por", ".xpt": "xport"}
        getattr(pyreadstat, f"write_{writers[path.suffix]}")(frame, str(path))
    return path


DATE_FILES = ["a.csv", "1900.xlsx", "1904.xlsx", "iso.xlsx", "a.dta", "a.sav", "a.xpt"]


@pytest.mark.parametrize("values", [DAYS, TIMES], ids=["days", "times"])
@pytest.mark.parametrize("name", DATE_FILES)
def test_every_format_gives_the_same_dates(tmp_path, read_levels, name, values):
    path = write_dates(tmp_path / name, values)
    assert read_levels(path) == [value.isoformat() for value in values]


def test_model_of_dates_predicts_alike_from_every_format(tmp_path, cli, fit):
    model = tmp_path / "model.json"
    fit(write_dates(tmp_path / "train.dta", DAYS), "y ~ g", "--save", model)
    frame = make_frame([day.toordinal() for day in DAYS])
    expected = np.polyval(np.polyfit(frame.g, frame.y, 1), frame.g)
    for name in DATE_FILES:
        path = write_dates(tmp_path / name, DAYS)
        rows = json.loads(cli("predict", model, path, "--json").stdout)
        assert [row["mean"] for row in rows] == pytest.approx(expected, abs=1e-8), name
        assert fit(path, "y", "--subset", 'g < "2021-03-04"')["n"] == 4, name


@pytest.mark.parametrize("date_format", ["td", "tw", "tm", "tq", "th", "ty"])
def test_stata_period_is_its_first_day(tmp_path, read_levels, date_format):
    days = ["1958-12-31", "1960-01-01", "2020-12-30", "2021-08-17"]
    path = write_stata(tmp_path / "a.dta", make_frame(days), date_format)
    expected = pd.read_stata(path).g[::2].dt.strftime("%Y-%m-%d")
    assert read_levels(path) == list(expected)


def test_stata_leap_second_format_removes_leap_seconds(tmp_path, read_levels):
    times = [datetime.datetime(1971, 5, 1, 12), datetime.datetime(2021, 3, 4, 10, 30)]
    seconds = [(time - datetime.datetime(1960, 1, 1)).total_seconds() for time in times]
    frame = make_frame([1000 * seconds[0], 1000 * (seconds[1] + 27)])
    pyreadstat.write_dta(frame, str(tmp_path / "a.dta"), variable_format={"g": "%tC"})
    assert read_levels(tmp_path / "a.dta") == [time.isoformat() for time in times]


@pytest.mark.parametrize(
    ("format_code", "is_date"),
    [
        ("mm-dd-yy", True),
        ("d-mmm", True),
        ("m/d/yy h:mm", True),
        ("DD.MM.YYYY", True),
        ("mmmm", True),
        ("[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", True),
        ("yyyy-mm-dd hh:mm:ss.000;@", True),
        ("General", False),
        ("h:mm:ss", False),
        ("[h]:mm", False),
        ("[mm]", False),
        ('0 "days"', False),
        ("0\\d", False),
        ("[Red]#,##0.00_m", False),
        ("0.00E+00", False),
    ],
)
def test_number_format_decides_whether_cell_is_date(tmp_path, read_levels, format_code, is_date):
    path = write_workbook(tmp_path / "a.xlsx", make_frame([59, 44259]), format_code=format_code)
    assert read_levels(path) == (["1900-02-28", "2021-03-04"] if is_date else ["59", "44259"])


def test_workbook_column_may_mix_date_cells_with_text_dates(tmp_path, read_levels):
    path = write_workbook(tmp_path / "a.xlsx", make_frame([DAYS[1], "25/03/2021"]))
    assert read_levels(path) == ["2020-02-29", "2021-03-25"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1.5, 2.5, DAYS[2]], "line 6, column 'g': the cell is the date 2021-03-04"),
        ([*DAYS[1:], 44300], "line 6, column 'g': '44300' is not a date"),
    ],
)
def test_workbook_column_of_dates_and_numbers_is_an_error(tmp_path, cli, values, message):
    path = write_workbook(tmp_path / "a.xlsx", make_frame(values))
    assert message in cli("fit", path, "y ~ g", status=2).stderr


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"])
def test_text_spellings_give_the_same_dates(tmp_path, read_levels, spelling):
    path = write_dates(tmp_path / "a.csv", [day.strftime(spelling) for day in DAYS])
    assert read_levels(path) == [day.isoformat() for day in DAYS]


def test_ambiguous_text_dates_need_date_order(tmp_path, cli, read_levels):
    path = write_dates(tmp_path / "a.csv", ["01/02/2021", "03/04/2021"])
    assert "--date-order" in cli("fit", path, "y ~ g", status=2).stderr
    assert read_levels(path, "--date-order", "dmy") == ["2021-02-01", "2021-04-03"]
    assert read_levels(path, "--date-order", "mdy") == ["2021-01-02", "2021-03-04"]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([*DAYS, "2021-02-30"], [], "line 8, column 'g': '2021-02-30' is not a date"),
        (["tbc", *DAYS], [], "line 2, column 'g': 'tbc' is not a date"),
        (["25/03/2021", "03/25/2021"], [], "different orders"),
        (["01/03/2021", "03/25/2021"], ["--date-order", "dmy"], "line 4, column 'g': '03/25/2021'"),
    ],
)
def test_invalid_cell_among_dates_is_reported(tmp_path, cli, fit, values, options, message):
    path = write_dates(tmp_path / "a.csv", values)
    assert message in cli("fit", path, "y ~ g", *options, status=2).stderr
    assert len(fit(path, "y ~ g", "--text", "g")["coef"]) == len(values)


def test_missing_markers_among_dates_are_missing(tmp_path, read_levels):
    path = write_dates(tmp_path / "a.csv", [*DAYS, "-", "?", "NA"])
    assert read_levels(path) == [day.isoformat() for day in DAYS]


@pytest.mark.parametrize("extension", ["dta", "sav"])
def test_labelled_variable_keeps_codes_and_labels(tmp_path, fit, read_levels, extension):
    path = tmp_path / f"a.{extension}"
    labels = {0: "none", 1: "one", 5: "many"}
    write = getattr(pyreadstat, f"write_{extension}")
    write(make_frame(list(labels)), str(path), variable_value_labels={"g": labels})
    assert read_levels(path) == list(labels.values())
    for subset in ["g != 5", 'g != "many"', "g < 2", "as.numeric(g) <= 1"]:
        assert fit(path, "y", "--subset", subset)["coef"] == {"(Intercept)": pytest.approx(0.5)}


@pytest.mark.parametrize("extension", ["dta", "sav", "xpt"])
def test_only_the_empty_string_is_missing_in_typed_files(tmp_path, read_levels, extension):
    path = write_dates(tmp_path / f"a.{extension}", ["EU", "NA", "null", ""])
    assert read_levels(path) == ["EU", "NA", "null"]


def build_legacy_stata_file(version, byte_order, frame, labels):
    """A .dta file of format 105 or 108, with the double y and the labelled integer g."""

    def pack(layout, *values):
        return struct.pack(byte_order + layout, *values)

    label_size = 32 if version == 105 else 81
    content = pack("4Bhi", version, 1 if byte_order == ">" else 2, 1, 0, 2, len(frame))
    content += bytes(label_size + 18) + b"di" + pack("9s9s", b"y", b"g") + bytes(6)
    content += pack("12s12s9s9s", b"%9.0g", b"%8.0g", b"", b"names") + bytes(2 * label_size + 3)
    missing = 2.0**333 if version == 105 else 2.0**1023
    for y, code in frame.fillna(missing).itertuples(index=False):
        content += pack("dh", y, code)
    count, texts = len(labels), [text.encode("windows-1252") for text in labels.values()]
    if version == 105:
        return content + pack(f"h10s{count}h" + "8s" * count, count, b"names", *labels, *texts)
    offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
    table = pack(f"{2 + 2 * count}i", count, offsets[-1], *offsets[:-1], *labels)
    table += b"\0".join(texts) + b"\0"
    return content + pack("i12s", len(table), b"names") + table


@pytest.mark.parametrize("byte_order", ["<", ">"])
@pytest.mark.parametrize("version", [105, 108])
def test_legacy_stata_file_has_labels_and_missing_values(
    tmp_path, read_levels, version, byte_order
):
    labels = {-1: "8 chars.", 2: "caf\u00e9", 300: "x"}
    frame = pd.concat([make_frame(list(labels)), pd.DataFrame({"y": [np.nan], "g": [2]})])
    path = tmp_path / "a.dta"
    path.write_bytes(build_legacy_stata_file(version, byte_order, frame, labels))
    assert list(pd.read_stata(path).dropna().g[::2]) == list(labels.values())
    assert read_levels(path) == list(labels.values())


@pytest.mark.parametrize("version", [5, 8])
def test_sheet_selects_xport_member(tmp_path, cli, read_levels, version):
    members = {"FIRST": ["a", "b"], "SECOND": ["c", "d", "e"], "THIRD": ["f", "g"]}
    path = tmp_path / "a.xpt"
    contents = []
    for name, values in members.items():
        frame = make_frame(values)
        pyreadstat.write_xport(frame, str(path), table_name=name, file_format_version=version)
        contents.append(path.read_bytes())
    # The third member keeps its library header, as after concatenating files.
    path.write_bytes(contents[0] + contents[1][240:] + contents[2])

    assert read_levels(path) == members["FIRST"]
    assert read_levels(path, "--sheet", "second") == members["SECOND"]
    assert read_levels(path, "--sheet", "3") == members["THIRD"]
    assert "'FIRST', 'SECOND'" in cli("fit", path, "y").stderr


def test_spss_creation_date_is_ignored(tmp_path, read_levels):
    path = write_dates(tmp_path / "a.sav", ["a", "b"])
    content = path.read_bytes()
    path.write_bytes(content[:92] + "05 M\u00e4r 21 9.15.00".encode("latin1") + content[109:])
    assert read_levels(path) == ["a", "b"]


@pytest.mark.parametrize("extension", ["csv", "dta", "sav"])
@pytest.mark.parametrize(
    ("encoding", "values"),
    [
        ("windows-1255", ["\u05e6\u05e4\u05d5\u05df", "\u05d3\u05e8\u05d5\u05dd"]),
        ("windows-1258", ["\u0110\u00f4ng", "T\u00e2yo"]),
    ],
)
def test_stateful_encoding_keeps_last_letter(tmp_path, read_levels, extension, encoding, values):
    path = write_dates(tmp_path / f"a.{extension}", ["AAAA", "BBBB"])
    content = path.read_bytes().removesuffix(b"\n")
    for placeholder, value in zip([b"AAAA", b"BBBB"], values, strict=True):
        content = content.replace(placeholder, value.encode(encoding))
    path.write_bytes(content)
    assert read_levels(path, "--encoding", encoding) == values


def test_workbook_escapes_are_decoded(tmp_path, read_levels):
    expected = {"A": "a", "B": "b_x0041_", "C": "\U0001f600c", "D": "_x12_d", "E": "eA"}
    escaped = ["a_x000D_", "b_x005F_x0041_", "_xD83D__xde00_c", "_x12_d", "e_x0041_"]
    path = write_workbook(tmp_path / "a.xlsx", make_frame(list(expected)))

    def insert_escapes(name, content):
        for placeholder, text in zip(expected, escaped, strict=True):
            content = content.replace(f"<t>{placeholder}</t>".encode(), f"<t>{text}</t>".encode())
        return name, content

    rewrite_archive(path, insert_escapes)
    assert read_levels(path) == list(expected.values())


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_workbook_parts_are_found_through_relationships(tmp_path, read_levels, separator):
    def move_parts(name, content):
        name = name.replace("xl/", "data/main/").replace("workbook.xml", "book.xml")
        content = content.replace(b"xl/", b"data/main/").replace(b"workbook.xml", b"book.xml")
        return name.replace("/", separator), content

    path = write_dates(tmp_path / "a.xlsx", DAYS)
    rewrite_archive(path, move_parts)
    assert read_levels(path) == [day.isoformat() for day in DAYS]


def serialise(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def serialise_sqlite(frame):
    connection = sqlite3.connect(":memory:")
    frame.to_sql("data", connection)
    content = connection.serialize()
    connection.close()
    return content


@pytest.mark.parametrize(
    ("format_name", "encode"),
    [
        ("Parquet", lambda frame: frame.to_parquet()),
        ("Parquet", lambda frame: gzip.compress(frame.to_parquet())),
        ("Feather", lambda frame: serialise(frame.to_feather)),
        ("pickle", pickle.dumps),
        ("NumPy", lambda frame: serialise(lambda file: np.save(file, frame.y))),
        ("SQLite", serialise_sqlite),
        ("zip", lambda frame: serialise(lambda file: write_workbook(file, frame))),
        ("bzip2", lambda frame: bz2.compress(frame.to_csv().encode())),
        ("xz", lambda frame: lzma.compress(frame.to_csv().encode())),
        ("Stata", lambda frame: serialise(lambda file: frame.to_stata(file, version=118))),
    ],
)
def test_binary_format_is_named(tmp_path, cli, format_name, encode):
    (tmp_path / "data").write_bytes(encode(make_frame(["a", "b"])))
    message = cli("fit", "data", "y", status=2).stderr
    assert format_name in message
    assert "UTF-8" not in message


def test_column_name_is_not_mistaken_for_a_signature(tmp_path, fit):
    (tmp_path / "a.csv").write_text("PAR1,z\n1,a\n2,b\n4,c\n")
    assert fit("a.csv", "PAR1")["n"] == 3


def test_numeric_term_with_mostly_labelled_rows_gives_warning(tmp_path, fit):
    path = tmp_path / "a.dta"
    labels = {1: "north", 2: "south", 3: "west"}
    pyreadstat.write_dta(make_frame([*labels, 9]), str(path), variable_value_labels={"g": labels})
    assert "factor(g)" in " ".join(fit(path, "y ~ g")["warnings"])
    assert "factor(g)" not in " ".join(fit(path, "y ~ as.numeric(g)")["warnings"])
