"""Reports, plots and tables, from the command line and from Python."""

import csv
import io
import json
import pickle
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import skewfit as sf

matplotlib.use("agg")

ODD = ["<script>alert(1)</script>", "=1+1", "a_b & c", "x|y", "$\\bad{$", "[1]*"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data + "\n"


@pytest.fixture
def page_of(tmp_path):
    def read(subject):
        subject.report(tmp_path / "page.html")
        return Page((tmp_path / "page.html").read_text())

    return read


@pytest.fixture
def data(frame, tmp_path):
    frame.to_csv(tmp_path / "data.csv", index=False)
    return "data.csv"


def layer(plot, label):
    return next(found for found in plot.layers if found.label == label)


def share_within_band(plot):
    band, points = plot.layers[0], plot.layers[-1]
    return np.mean((np.array(band.y_low) <= points.y) & (points.y <= np.array(band.y)))


def test_plots_of_a_sample_agree_with_scipy():
    y = np.random.default_rng(1).gamma(3, 2, 40)
    fit = sf.fit(y, family="gamma")
    distribution = stats.gamma(fit.params["shape"], scale=fit.params["scale"])
    plots = fit.plot_data()

    bars, curve = plots["density"].layers
    np.testing.assert_allclose(bars.y, np.histogram(y, len(bars.y), density=True)[0])
    np.testing.assert_allclose(curve.y, distribution.pdf(curve.x))
    curve = layer(plots["cdf"], "gamma")
    np.testing.assert_allclose(curve.y, distribution.cdf(curve.x))
    curve = layer(plots["tails"], "gamma")
    np.testing.assert_allclose(
        curve.y, np.minimum(distribution.cdf(curve.x), distribution.sf(curve.x))
    )

    np.testing.assert_array_equal(layer(plots["qq"], "observed").y, np.sort(y))
    band, rank = layer(plots["qq"], "95% band"), np.arange(1, 41)
    order = stats.beta(rank, 41 - rank)
    np.testing.assert_allclose(order.cdf(distribution.cdf(band.y_low)), 0.025, atol=0.001)
    np.testing.assert_allclose(order.cdf(distribution.cdf(band.y)), 0.975, atol=0.001)


def test_counts_plot_as_repeated_rows():
    rng = np.random.default_rng(2)
    y, counts = rng.normal(size=50), rng.integers(1, 9, 50)
    short = sf.fit(y, counts=counts).plot_data()
    for name, plot in sf.fit(np.repeat(y, counts)).plot_data().items():
        for actual, expected in zip(short[name].layers, plot.layers, strict=True):
            np.testing.assert_allclose(actual.y, expected.y, atol=1e-7)


def test_censored_values_are_not_treated_as_exact():
    y = np.random.default_rng(3).normal(size=400)
    fit = sf.fit("y ~ 1", {"y": np.minimum(y, 0.3), "cut": y > 0.3}, right_censored="cut")
    plot = fit.plot_data("qq")["qq"]
    assert plot.y.label == "quantile residual"
    assert share_within_band(plot) > 0.9


def test_zeros_are_checked_apart_from_the_other_values(frame, page_of):
    fit = sf.fit("cost ~ x", frame, family="tweedie", exposure="years")
    plots = fit.plot_data()
    above = (frame.cost > 0).sum()
    assert len(layer(plots["residuals"], "rows").x) == above
    assert share_within_band(plots["worm"]) > 0.9
    assert np.mean(layer(plots["zeros"], "groups").y) == pytest.approx(above / len(frame))
    expected = fit.distribution(frame).sf(0).sum()
    assert f"{above} values above zero, against {expected:.1f} expected" in page_of(fit).text

    bars = sf.fit(frame.cost, family="tweedie").plot_data("density")["density"].layers[0]
    assert sum(bars.y) * bars.width == pytest.approx(above / len(frame), abs=0.01)


def test_report_flags_only_misspecified_distribution(page_of):
    y = sf.distribution("t", df=4).rvs(5000, seed=1)
    misfit_message = "more values in the upper tail"
    assert misfit_message in page_of(sf.fit(y)).text
    assert "can explain" not in page_of(sf.fit(y, family="t")).text


@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
def test_every_kind_of_model_has_its_plots(frame, page_of):
    frame["works"] = frame.y + 3 * np.cos(7 * frame.firm) + frame.years > 2
    days = pd.DataFrame({"y": frame.y, "day": pd.date_range("2020-01-01", periods=len(frame))})
    gamma = sf.distribution("gamma", shape=2)
    cases = [
        (sf.fit("y ~ x", frame, family="est"), {"residuals", "calibration", "profile:df"}),
        (sf.fit(frame.y, criterion="lq", q=0.8), {"weights", "influence"}),
        (sf.garch("y", days, index="day"), {"risk", "volatility", "autocorrelations"}),
        (sf.ar_regression("y ~ x", frame), {"series", "autocorrelations"}),
        (sf.partially_linear_ar(frame.y), {"curve", "series"}),
        (sf.binary("works ~ x", frame), {"calibration"}),
        (sf.selection("cost ~ x", "works ~ x + years", frame), {"calibration"}),
        (sf.compare(frame.y, families=["normal", "t", "gamma"]), {"density", "worm"}),
        (sf.pcs(gamma, "lognormal", 30, replicates=50), {"selection"}),
        (sf.sample_size(gamma, "lognormal", replicates=50), {"selection"}),
        (sf.backtest(frame.y, window=250, refit_every=50), {"risk:0.01", "risk:0.05"}),
    ]
    for subject, names in cases:
        plots = subject.plot_data()
        assert names <= plots.keys()
        assert page_of(subject).tags.count("figure") == len(plots)
        for plot in plots.values():
            for axis in plot.x, plot.y:
                assert len(axis.ticks) >= 2
                assert axis.low <= min(axis.ticks) <= max(axis.ticks) <= axis.high
            assert all(np.isfinite(found.x + found.y).all() for found in plot.layers)


def test_breaches_are_those_of_the_backtest(frame):
    test = sf.backtest(frame.y, window=100, refit_every=200, levels=[0.05, 0.9])
    for level, plot in test.plot_data("risk:0.05", "risk:0.9").items():
        breached = test.days[f"breach_{level[5:]}"].astype(bool)
        np.testing.assert_array_equal(layer(plot, "breach").y, test.days.observed[breached])


@pytest.mark.filterwarnings("ignore::skewfit.FitWarning")
def test_report_has_no_plots_without_usable_fit_or_data(frame, page_of):
    tied = sf.fit([1.0] * 30 + [2, 3], family="t")
    assert not tied.is_usable
    for fit, reason in (tied, "Do not use"), (sf.fit(frame.y, keep_data=False), "store its data"):
        page = page_of(fit)
        assert reason in page.text
        assert "svg" not in page.tags
        with pytest.raises(ValueError, match=reason):
            fit.plot()
    assert "(1)" in sf.model_table([tied])
    assert ",,\n" in sf.model_table([tied], "csv")


def test_many_rows_make_a_small_page_that_keeps_its_outlier(tmp_path):
    rng = np.random.default_rng(4)
    x = rng.normal(size=200_000)
    y = x + rng.normal(size=x.size)
    y[777] += 25
    fit = sf.fit("y ~ x", {"x": x, "y": y})
    fit.report(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 250_000
    for plot in fit.plot_data("residuals", "qq").values():
        assert max(max(found.y) for found in plot.layers) > 20


@pytest.mark.parametrize("unit", [1e-100, 1e-7, 1, 1e9, 1e100])
@pytest.mark.parametrize("shift", [0, 1e6])
def test_tick_labels_match_tick_positions(frame, unit, shift):
    for plot in sf.fit((frame.y + shift) * unit).plot_data().values():
        for axis in plot.x, plot.y:
            assert len(axis.ticks) >= 2
            np.testing.assert_allclose(np.array(axis.tick_labels, float), axis.ticks, rtol=1e-12)


@pytest.fixture
def odd_fit(frame):
    rows = {"</svg> $_$ & y": frame.y, "g": np.resize(["!", *ODD], len(frame))}
    return sf.fit("`</svg> $_$ & y` ~ g", rows)


def test_text_is_escaped_in_html_and_svg(odd_fit, page_of, tmp_path):
    page = page_of(odd_fit)
    assert all(level in page.text for level in ODD)
    assert "script" not in page.tags
    assert not page.attributes & {"src", "href"}
    odd_fit.report(tmp_path / "plots.svg")
    assert "</svg> $_$ & y" in "".join(
        ElementTree.parse(tmp_path / "plots.svg").getroot().itertext()
    )


def test_text_is_escaped_in_tables(odd_fit):
    models = {"=1+1": odd_fit}
    rows = list(csv.reader(io.StringIO(sf.model_table(models, "csv"))))
    assert rows[0] == ["name", "'=1+1", "'=1+1 std_error"]
    assert {row[0]: float(row[1]) for row in rows[1:8]} == odd_fit.coef

    markdown = sf.model_table(models, "markdown")
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in markdown.splitlines()} == {3}
    assert r"ga\_b &amp; c" in markdown
    assert "<" not in markdown

    latex = sf.model_table(models, "latex")
    for cell in r"ga\_b \& c", r"gx\textbar{}y", r"g\$\textbackslash{}bad\{\$", "g{[}1]{*}":
        assert f"\n{cell} & " in latex


def test_models_are_matched_by_name(frame):
    small, large = sf.fit("y ~ x", frame), sf.fit("y ~ years + x", frame, family="t")
    table = pd.read_csv(io.StringIO(sf.model_table({"a": small, "b": large}, "csv")), index_col=0)
    assert list(table.index[:5]) == ["(Intercept)", "x", "years", "scale", "df"]
    assert np.isnan(table.a["years"])
    assert table["b std_error"]["x"] == pytest.approx(large.std_errors["x"])
    assert table.a["AIC"] == pytest.approx(small.aic)
    with pytest.raises(ValueError, match="did you mean 'latex'"):
        sf.model_table([small], "latx")


def test_matplotlib_draws_the_same_numbers(odd_fit, python):
    from matplotlib import pyplot

    figure = odd_fit.plot("density", "qq", "tails")
    figure.canvas.draw()
    curve = odd_fit.plot_data("density")["density"].layers[1]
    np.testing.assert_array_equal(figure.axes[0].lines[0].get_ydata(), curve.y)
    assert figure.axes[2].get_yscale() == "log"
    assert odd_fit.plot("worm", ax=figure.axes[0]) is figure
    pyplot.close(figure)
    with pytest.raises(ValueError, match="did you mean 'worm'"):
        odd_fit.plot("wrom")
    assert python("import sys, skewfit; print('matplotlib' in sys.modules)") == "False\n"


def test_a_comparison_overlays_only_ranked_rivals(frame):
    found = sf.compare(frame.y, families=["normal", "gamma", "laplace"])
    plot = pickle.loads(pickle.dumps(found)).plot_data("density")["density"]
    assert [found.label for found in plot.layers] == ["observed", "normal", "laplace"]


def test_cli_writes_reports_plots_and_tables(cli, data, tmp_path):
    files = "--report", "r.html", "--plot", "p.svg", "--plots", "qq,profile:x"
    done = cli("fit", data, "y ~ x", *files, "--test", "x = 2", "--save", "m.json", "--json")
    assert json.loads(done.stdout)["status"] == "converged"
    page = Page((tmp_path / "r.html").read_text())
    assert "Restrictions" in page.text
    assert page.tags.count("figure") == 2
    assert "Profile likelihood of x" in (tmp_path / "p.svg").read_text()

    assert cli("fit", data, "y", "--format", "csv").stdout.startswith("name,estimate,std_error")
    table = cli("table", "m.json", "m.json", "--names", "A,B", "--format", "markdown").stdout
    assert table.startswith("|  | A | B |\n| :-- | --: | --: |\n| (Intercept) |")
    for words in (
        ("compare", data, "y", "--families", "normal,t"),
        ("pcs", "t(df=5)", "--rivals", "laplace", "--n", 20, "--replicates", 20),
        ("backtest", data, "y", "--window", 280),
    ):
        name = f"{words[0]}.html"
        assert cli(*words, "--report", name, "--format", "latex").stdout.startswith("\\begin")
        assert "figure" in Page((tmp_path / name).read_text()).tags


@pytest.mark.parametrize("command", ["fit", "compare", "backtest"])
def test_cli_rejects_invalid_output_paths_before_fitting(cli, data, tmp_path, command):
    before = (tmp_path / data).read_bytes()
    for words, message in (
        (("--report", f"./{data}"), "would overwrite the data"),
        (("--report", "a.svg", "--plot", "a.svg"), "name the same file"),
        (("--plot", "a.png"), "must end in .svg"),
        (("--report", "none/a.html"), "/none' does not exist"),
        (("--format", "word"), "unknown format"),
    ):
        assert message in cli(command, data, "y", *words, status=2).stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


# Run in the browser, after the page: lists the texts of plots that collide or are cut off.
MEASURE = """<script>
const faults = [], plots = document.querySelectorAll("svg.plot");
for (const plot of plots) {
  const frame = plot.getBoundingClientRect();
  const texts = [...plot.querySelectorAll("text")];
  texts.forEach((text, i) => {
    const a = text.getBoundingClientRect();
    const cut = Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top) > 1;
    const meets = b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    if (cut || texts.slice(0, i).some(other => meets(other.getBoundingClientRect()))) {
      faults.push(text.textContent);
    }
  });
}
const fits = document.documentElement.scrollWidth <= document.documentElement.clientWidth;
document.body.textContent = JSON.stringify({plots: plots.length, faults, fits});
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="scripts/setup.sh browser installs it")
def test_a_browser_lays_the_page_out_with_nothing_overlapping(cli, data, tmp_path):
    cli("fit", data, "cost ~ x + group", "--family", "tweedie", "--report", "page.html")
    page = tmp_path / "page.html"
    html = page.read_text()
    # The page forbids all scripts, so the copy that is measured goes without that rule.
    page.write_text(re.sub("<meta http-equiv.*>", "", html) + MEASURE)
    flags = "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"
    done = subprocess.run(
        [
            "chromium",
            *flags,
            f"--user-data-dir={tmp_path / 'profile'}",
            "--window-size=500,900",
            "--dump-dom",
            page.as_uri(),
        ],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    found = json.loads(re.search("<body>(.*)</body>", done.stdout, re.DOTALL)[1])
    assert found == {"plots": html.count("<figure>"), "faults": [], "fits": True}
    assert found["plots"] >= 8


@pytest.mark.parametrize("name", ["page.png", "page.PDF"])
def test_a_report_is_not_written_under_another_type(tmp_path, name):
    with pytest.raises(sf.InputError, match="html or"):
        sf.fit([1, 2, 4]).report(tmp_path / name)
    assert not (tmp_path / name).exists()
