#include "skewfit/report.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "report/escape.hpp"
#include "report/ordered_sample.hpp"
#include "report/plot_layout.hpp"
#include "skewfit/distribution.hpp"
#include "skewfit/fit.hpp"

namespace skewfit {
namespace {

TEST(Escape, EscapesInvalidBytesAndControlCharacters) {
  EXPECT_EQ(escape_xml("a\xFF<\x01\"\uFFFF"), "a\uFFFD&lt;\\x01&quot;\uFFFD");
  EXPECT_EQ(escape_markdown("\xC3|\n*"), "\uFFFD\\|\\\\x0a\\*");
  EXPECT_EQ(escape_latex("50% \xFF~"), "50\\% ?\\textasciitilde{}");
}

TEST(Formats, LayOutATable) {
  const Table table =
      Table().add("a_b", Column::text(std::vector<std::string>{"[x]"})).add("n", {-2.5});
  EXPECT_EQ(formatted(table, TableFormat::markdown),
            "| a\\_b | n |\n| :-- | --: |\n| \\[x\\] | -2.5 |\n");
  EXPECT_EQ(formatted(table, TableFormat::latex),
            "\\begin{tabular}{lr}\n\\hline\na\\_b & n \\\\\n\\hline\n{[}x] & $-$2.5 "
            "\\\\\n\\hline\n\\end{tabular}\n");
}

TEST(Formats, JsonKeepsTheOrderOfAWideTable) {
  Table table;
  std::string members;
  for (int j = 50'000; j > 0; --j) {
    const std::string number = std::to_string(j);
    table.add("draw_" + number, Vector(1, j));
    members += "    \"draw_" + number + "\": " + number + (j > 1 ? ",\n" : "\n");
  }
  EXPECT_TRUE(to_json(table) == "[\n  {\n" + members + "  }\n]");  // too long to print
}

TEST(OrderedSample, CountsRepeatValues) {
  const OrderedSample sample(Vector{3, not_a_number, 1, 2}, Vector{1, 9, 2, 4});
  EXPECT_EQ(sample.size(), 7);
  EXPECT_EQ(sample.get_value_at_rank(2), 1);
  EXPECT_EQ(sample.get_value_at_rank(3), 2);
  EXPECT_EQ(sample.count_below(2), 2);
  EXPECT_EQ(sample.count_up_to(2), 6);
}

TEST(OrderedSample, LargeSampleIsThinnedAndKeepsExtremes) {
  const Vector ranks = OrderedSample(Vector{1}, Vector{1e12}).select_plotted_ranks();
  EXPECT_LT(ranks.size(), 1000);
  EXPECT_EQ(ranks.front(), 1);
  EXPECT_EQ(ranks.back(), 1e12);
  // The least of n uniform values exceeds u with probability (1 - u)^n.
  EXPECT_NEAR(1e12 * compute_order_statistic_interval(1, 1e12).high, -std::log(0.025), 1e-6);
}

TEST(Layout, ThinningKeepsTheExtremes) {
  const Vector x = make_linspace({0, 1}, 50'000);
  Vector y(x.size());
  std::ranges::transform(x, y.begin(), [](double at) { return std::sin(9e3 * at); });
  y[12'345] = -7;
  for (const Layer& layer : {make_point_layer("", x, y), make_trace_layer("", x, y, blue)}) {
    EXPECT_LT(layer.x.size(), 3000);
    EXPECT_EQ(std::ranges::min(layer.y), -7);
  }
}

TEST(Layout, CoordinatesAreFiniteForAnyInput) {
  const Vector odd{0, -1, 1, 1e-320, 1e-200, 1e299, -1e299, 1e308, infinity, not_a_number};
  RandomStream random({.seed = 1}, 0);
  const auto some = [&] {
    return Vector{odd[random.draw_index(odd.size())], odd[random.draw_index(odd.size())]};
  };
  for (int trial = 0; trial < 500; ++trial) {
    const Plot plot = finalise_plot({.x = {"x", trial % 2 == 0},
                                     .layers = {make_point_layer("a", some(), some()),
                                                make_band_layer("b", some(), some(), some())}});
    const std::string svg = to_svg({&plot, 1});
    ASSERT_EQ(svg.find("nan"), std::string::npos) << svg;
    ASSERT_EQ(svg.find("inf"), std::string::npos) << svg;
    ASSERT_LT(plot.x.low, plot.x.high);
  }
}

TEST(Report, ContainsEveryApplicablePlot) {
  Vector y(200);
  Distribution("tweedie", {{"mean", {1.0}}, {"dispersion", {2.0}}, {"power", {1.5}}}).sample(1, y);
  FitOptions options;
  options.family = "tweedie";
  const Result result =
      fit(Table().add("y", y).add("x", make_linspace({0, 1}, y.size())), "y ~ x", options);
  const Report page = report(result);
  std::vector<std::string> names(page.plots.size());
  std::ranges::transform(page.plots, names.begin(), &Plot::name);
  EXPECT_EQ(names, plot_names(result));
  EXPECT_EQ(std::ranges::count(names, "zeros"), 1);
  EXPECT_NE(to_html(page).find("The fit converged."), std::string::npos);
}

}  // namespace
}  // namespace skewfit
