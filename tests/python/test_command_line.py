import contextlib
import io
import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import skewfit as sf


@pytest.fixture
def data(frame, tmp_path):
    frame.assign(unused=[*range(len(frame) - 1), "tbc"]).to_csv(tmp_path / "d.csv", index=False)
    return "d.csv"


def read(done):
    return np.genfromtxt(io.StringIO(done.stdout), delimiter=",", names=True, dtype=None)


@pytest.mark.parametrize(
    ("formula", "words", "options"),
    [
        ("y", [], {}),
        (
            "y ~ x + I(years >= 1)",
            ["--family=est", "--fix", "df=5", "--fix", "I(years >= 1)TRUE=-0.5"],
            {"family": "est", "fixed": {"df": 5, "I(years >= 1)TRUE": -0.5}},
        ),
        (
            "y ~ x",
            [
                "--formula",
                "scale ~ years",
                "--cluster",
                "firm,floor(20*years)",
                "--subset",
                "x > -2",
            ],
            {
                "formulas": {"scale": "~ years"},
                "cluster": ["firm", "floor(20*years)"],
                "subset": "x > -2",
            },
        ),
        (
            "cost ~ x + group",
            ["--family", "tweedie", "--exposure", "years", "--se", "bootstrap", "--seed", "7"],
            {"family": "tweedie", "exposure": "years", "se": "bootstrap", "seed": 7},
        ),
    ],
)
def test_the_same_numbers_as_python(cli, data, frame, formula, words, options):
    done = cli("fit", data, formula, *words, "--replicates", 99, "--json")
    expected = sf.fit(formula, frame, replicates=99, **options)
    assert json.loads(done.stdout) == json.loads(expected.to_json())
    assert done.stderr == ""


def test_motor_policies(cli, real_data):
    formula = "I(skadkost/duration) ~ agarald + kon + factor(zon) + factor(mcklass) + fordald"
    words = ["--family", "tweedie", "--exposure", "duration", "--subset", "duration > 0", "--json"]
    fit = json.loads(cli("fit", real_data("ohlsson.csv"), formula, *words).stdout)
    assert fit["loglik"] == pytest.approx(-11059.4404, abs=1e-3)
    assert fit["params"]["power"] == pytest.approx(1.548, abs=1e-4)


def test_models_pass_between_interfaces(cli, data, frame, tmp_path):
    cli("fit", data, "y ~ ns(x, 3) + group", "--family", "est", "--save", "cli.json")
    fit = sf.load(tmp_path / "cli.json")
    fit.save(tmp_path / "python.json")
    table = read(cli("predict", "python.json", data, "--quantiles", "0.1,0.9", "--draws", 2))
    assert_array_equal(table.tolist(), fit.predict(frame, quantiles=[0.1, 0.9], draws=2))
    rows = json.loads(cli("predict", "cli.json", "-", "--json", input="x,group\n1,b\n").stdout)
    assert rows == [{"mean": fit.predict({"x": [1], "group": ["b"]})[0]}]


def test_post_estimation_commands(cli, data, frame, tmp_path):
    words = ["fit", data, "y ~ x + group", "--family", "gtl", "--normality", "--balance"]
    words += ["--p-values", "asymptotic", "--intervals", "profile", "--level", "0.9"]
    words += ["--test", "x = 2", "--test", "groupc = 0", "--residuals", "r.csv"]
    got = json.loads(cli(*words, "--json").stdout)
    fit = sf.fit("y ~ x + group", frame, family="gtl")
    tests = fit.normality_tests(p_values="asymptotic")
    assert [t["statistic"] for t in got["normality_tests"]] == [t.statistic for t in tests.values()]
    assert [r["lower"] for r in got["intervals"]] == list(fit.intervals("profile", level=0.9).lower)
    assert got["wald_test"][0]["statistic"] == fit.wald_test("x = 2", "groupc = 0").statistic
    assert [row["actual"] for row in got["balance"]] == list(fit.balance().actual)
    assert list(pd.read_csv(tmp_path / "r.csv").raw) == pytest.approx(list(fit.residuals().raw))
    text = cli(*words).stdout
    assert text.startswith(fit.summary())
    assert "90% profile intervals" in text


def test_balance_by_a_column_outside_the_model(cli, data, frame):
    got = json.loads(cli("fit", data, "y ~ x", "--balance-by", "group", "--json").stdout)
    assert got["balance"][0]["actual"] == pytest.approx(frame.y[frame.group == "a"].sum())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"1\n2\n4\n9\n", []),
        (b"1\t0\n2\t0\n4\t1\n9\t1\n", ["x1", "--no-header", "--separator", "tab"]),
        (b"2020\n1\n2\n4\n9\n", ["--header"]),
        (b"Title\ny\n1\n2\n4\n9\n", ["y", "--skip", "1"]),
        (b"y;z\n1,000;a\n2,000;a\n4,000;a\n9,000;a\n", ["y", "--decimal", ","]),
        ("é\n1\n2\n4\n9\n".encode("latin-1"), ["é", "--encoding", "latin1"]),
    ],
)
def test_reader_options(cli, content, words):
    fit = json.loads(cli("fit", "-", *words, "--json", input=content, text=False).stdout)
    assert (fit["n"], fit["params"]["loc"]) == pytest.approx((4, 4))


def test_text_makes_a_factor(cli, data):
    assert (
        len(json.loads(cli("fit", data, "y~firm", "--text", "firm", "--json").stdout)["coef"]) == 30
    )


def test_dist(cli):
    words, peer = ["dist", "t", "df=4", "loc=-1"], stats.t(4, -1)
    at = read(cli(*words, "--at", "-3,2", "--log"))
    assert list(at["logsf"]) == pytest.approx(peer.logsf([-3, 2]))
    shares = read(cli(*words, "--quantiles", "0.01", "--upper"))
    assert shares["quantile"] == pytest.approx(peer.isf(0.01))
    assert dict(read(cli(*words)).tolist())["variance"] == pytest.approx(2)
    draws = read(cli(*words, "--draws", 5, "--seed", 3))
    assert_array_equal(draws["x"], sf.distribution("t", df=4, loc=-1).rvs(5, seed=3))


def test_families(cli):
    assert [row["name"] for row in json.loads(cli("families", "--json").stdout)] == list(
        sf.families()["name"]
    )
    assert "degrees of freedom" in cli("families", "t").stdout


def test_every_command_has_help_with_an_example(cli):
    commands = re.findall(r"^  (\S+)", cli("--help").stdout, re.MULTILINE)
    assert {"fit", "predict", "dist", "families"} <= set(commands)
    for command in commands:
        assert f"Example:\n  skewfit {command} " in cli(command, "--help").stdout
    assert sf.__version__ in cli("--version").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "a command is needed"),
        ("fitt", "did you mean 'fit'"),
        ("fit", "data is required"),
        ("fit d.csv", "a formula or a column's name is needed"),
        ("fit none.csv y", "none.csv"),
        ("fit d.csv y ~ x", "goes in quotes"),
        ("fit d.csv y~grop", "did you mean 'group'"),
        ("fit d.csv y~unused", "'tbc' is not a number"),
        ("fit d.csv y --famly t", "did you mean 'family'"),
        ("fit d.csv y --left_censored x", "did you mean 'left-censored'"),
        ("fit d.csv y --weights years", "counts.*exposure"),
        ("fit d.csv y --family t --family gtl", "--family"),
        ("fit d.csv y --fix scale", "NAME=VALUE"),
        ("fit d.csv y --fix scale=wide", "needs a number, not 'wide'"),
        ("fit d.csv y --fix scale=1 --fix scale=2", "twice"),
        ("fit d.csv y --formula ~x", "like 'scale ~ z'"),
        ("fit d.csv y --seed -1", "whole number"),
        ("fit d.csv y --threads 99999999999", "whole number"),
        ("fit d.csv y --separator ab", "one character"),
        ("fit d.csv y --header --no-header", "not both"),
        ("fit d.csv y --save nowhere/m.json", "/nowhere' does not exist"),
        ("fit d.csv y --save m --residuals ./m", "the same file"),
        ("predict d.csv d.csv", "not a saved model"),
        ("dist t", "needs a value for 'df'"),
        ("dist normal --quantiles 95", "from 0 to 1"),
        ("dist normal --at 1 --draws 1", "only one"),
    ],
)
def test_bad_input(cli, data, words, message):
    done = cli(*words.split(), status=2)
    assert re.match(f"skewfit: error: .*{message}", done.stderr)
    assert done.stdout == ""


def test_no_usable_fit(cli, tmp_path):
    line = "y,x\n2,1\n4,2\n6,3\n8,4\n10,5\n"
    done = cli("fit", "-", "y ~ x", "--json", "--save", "m.json", input=line, status=3)
    fit = json.loads(done.stdout)
    assert fit["status"] == "degenerate"
    assert fit["warnings"][0] in done.stderr
    assert not (tmp_path / "m.json").exists()


@pytest.mark.parametrize("option", ["--save", "--residuals"])
def test_the_data_are_never_overwritten(cli, data, tmp_path, option):
    before = (tmp_path / data).read_bytes()
    (tmp_path / "link.csv").symlink_to(data)
    for source, target in [(data, f"./{data}"), (data, "link.csv"), ("-", data)]:
        with (tmp_path / data).open() as stdin:
            done = cli("fit", source, "y", option, target, stdin=stdin, status=2)
        assert "would overwrite the data" in done.stderr
    assert (tmp_path / data).read_bytes() == before


@pytest.mark.parametrize("words", [["families"], ["dist", "normal", "--draws", "9"]])
def test_a_full_disk_is_reported(cli, words):
    with Path("/dev/full").open("w") as full:
        assert "No space left" in cli(*words, stdout=full, status=1).stderr


def test_closed_pipe_exits_silently(cli):
    reader, writer = os.pipe()
    os.close(reader)
    assert cli("families", stdout=writer, status=-signal.SIGPIPE).stderr == ""
    os.close(writer)


def test_terminal_shows_progress_and_handles_sigint(program, data, tmp_path):
    words = ["fit", data, "y ~ x", "--family=gtl", "--se=bootstrap", "--replicates=100000"]
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [program, *words, "--threads=1"],
        cwd=tmp_path,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while b"of 100000" not in shown:
                shown += os.read(screen, 100)
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert b"of 100000" in shown
    assert process.returncode == -signal.SIGINT


def test_tables_alone_keep_the_notes_and_the_level(cli):
    words = "fit", "-", "y", "--family", "normal", "--dash", "missing", "--format", "csv"
    done = cli(*words, "--level", 0.9, input="y\n1\n2\n-\n4\n8\n")
    assert re.search("note: .*missing", done.stderr)
    first, second = (pd.read_csv(io.StringIO(text)) for text in done.stdout.split("\n\n"))
    assert_array_equal(first.lower, second.lower)


def test_a_first_line_that_may_be_a_name_is_noted(cli):
    words, column = ("fit", "-", "--family", "normal"), "0\n1.5\n2.5\n4\n"
    assert re.search("Line 1 .* read as data.*--header", cli(*words, input=column).stderr)
    assert cli(*words, "--no-header", input=column).stderr == ""


def test_a_report_must_be_named_as_html(cli, data):
    assert "must end in .html" in cli("fit", data, "y", "--report", "r.pdf", status=2).stderr


def test_summaries_omit_uninformative_entries(cli):
    text = cli("fit", "-", "--family", "normal", input="y\n14938100\n15828609\n17000001\n").stdout
    assert "P>|z|" not in text
    assert not re.search(r"\de[+-]\d", text)
    returns = "y\n" + "\n".join(map(str, np.random.default_rng(1).standard_t(5, 500)))
    assert "last rows" not in cli("garch", "-", input=returns).stdout


@pytest.mark.parametrize(
    "command",
    [
        "predict m.json d.csv",
        "outliers d.csv y --criterion lq --q 0.8",
        "side-by-side d.csv y --estimators ml,huber",
        "robustness normal",
        "risk g.json",
        "fitted-series g.json d.csv",
        "dist normal --at 0,1",
        "divergence normal laplace",
        "families t",
    ],
)
def test_every_table_comes_in_every_format(cli, data, command):
    cli("fit", data, "y ~ x", "--save", "m.json")
    cli("garch", data, "y", "--save", "g.json")
    words = command.split()
    rows = json.loads(cli(*words, "--json").stdout)
    table = pd.read_csv(io.StringIO(cli(*words, "--format", "csv").stdout))
    assert list(table) == list(rows[0])
    assert len(table) == len(rows)
    assert cli(*words, "--format", "markdown").stdout.count("\n") == len(rows) + 2
    assert cli(*words, "--format", "latex").stdout.startswith("\\begin{tabular}")
    assert "together" in cli(*words, "--format", "csv", "--json", status=2).stderr


def test_a_saved_model_reads_only_its_own_columns(cli, data):
    cli("fit", data, "y ~ x", "--subset", "years > 1", "--save", "m.json")
    assert "Anderson" in cli("goodness-of-fit", "m.json", data, "--replicates", 0).stdout


def test_predictions_for_a_subset_are_numbered(cli, data, frame):
    cli("fit", data, "y ~ x", "--save", "m.json")
    all_predictions = read(cli("predict", "m.json", data))
    some = read(cli("predict", "m.json", data, "--subset", "years > 1"))
    rows = np.flatnonzero(frame.years > 1)
    assert_array_equal(some["row"], rows + 1)
    assert_array_equal(some["mean"], all_predictions["mean"][rows])
    assert "no row" in cli("predict", "m.json", data, "--subset", "years < 0", status=2).stderr
    assert "needs a file" in cli("predict", "m.json", "--subset", "years > 1", status=2).stderr


def test_unknown_column_error_reports_header_line(cli):
    text = "Claims\nfrom,the ledger\ncost,age\n1,30\n2,41\n4,35\n"
    message = cli("fit", "-", "cost ~ age", input=text, status=2).stderr.splitlines()[0]
    assert message.endswith("(line 2 is the header unless --skip or --separator says otherwise)")
    cli("fit", "-", "cost ~ age", "--skip", 2, input=text)
