// The search of small regressions, against oracles that know the best maximum or a bound on it.

#include <array>
#include <map>
#include <numbers>

#include "base/numbers.hpp"
#include "fit/fitting.hpp"
#include "support/nested_families.hpp"

namespace skewfit::test {
namespace {

struct Line {
  Vector x;
  Vector y;

  Table table() const { return Table().add("y", y).add("x", x); }
};

Line simulated_line(std::size_t n, std::uint64_t seed) {
  const std::array<std::pair<const char*, Distribution::Parameters>, 4> errors{
      {{"laplace", {}}, {"t", {{"df", {1.5}}}}, {"gamma", {{"shape", {1}}}}, {"normal", {}}}};
  const auto& [family, parameters] = errors[seed % errors.size()];
  Line line{draw_sample("normal", {}, n, 1000 + seed), draw_sample(family, parameters, n, seed)};
  for (std::size_t i = 0; i < n; ++i) line.y[i] += 1 + line.x[i];
  return line;
}

// The highest log-likelihood of a line through two rows, with the density exp(-|z|^power). With the
// sums of |residual|^power on each side, the best scale and skew have closed forms.
double best_through_two_rows(const Line& line, double power, bool is_skewed) {
  const auto& [x, y] = line;
  double least = infinity;
  for (std::size_t a = 0; a < y.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      std::array<double, 2> sums{};
      for (std::size_t i = 0; i < y.size(); ++i) {
        const double residual = y[i] - y[a] - (x[i] - x[a]) * (y[b] - y[a]) / (x[b] - x[a]);
        if (i != a && i != b) sums[residual < 0 ? 0 : 1] += std::pow(std::abs(residual), power);
      }
      const double order = is_skewed ? 1 + power : 1;
      const double mean = (std::pow(sums[0], 1 / order) + std::pow(sums[1], 1 / order)) / 2;
      least = std::min(least, 2 * std::pow(mean, order));
    }
  }
  const auto n = static_cast<double>(y.size());
  return -n * (std::numbers::ln2 + (std::log(power * least / n) + 1) / power +
               std::lgamma(1 + 1 / power));
}

TEST(Vertices, NoLineThroughTwoRowsIsBetter) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const Line line = simulated_line(30, seed);
    const auto loglik = [&](const std::string& family) {
      return fit(line.table(), "y ~ x", make_options(family)).loglik();
    };
    // A one-sided fit keeps a margin of 1e-11 from the data; the error is of the order of its
    // square root.
    constexpr double margin = 1e-4;
    EXPECT_NEAR(loglik("esl"), best_through_two_rows(line, 1, true), margin) << seed;
    EXPECT_GT(loglik("ep"), best_through_two_rows(line, 0.5, false) - margin) << seed;
    EXPECT_GT(loglik("esep"), best_through_two_rows(line, 0.5, true) - margin) << seed;
  }
}

TEST(Vertices, JointFitMatchesPerGroupFits) {
  constexpr std::size_t n = 120;
  const Vector group = tabulate(n, [](std::size_t i) { return i % 2; });
  const Vector scale = tabulate(n, [](std::size_t i) { return 1 + i % 2; });
  for (const auto& [family, shape] : {std::pair("ep", "power"), {"esl", "skew"}}) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      const Table data =
          Table().add("g", group).add("y", draw_sample("laplace", {{"scale", scale}}, n, seed));
      FitOptions options = make_options(family);
      double apart = 0;
      for (const char* subset : {"g == 0", "g == 1"}) {
        options.subset = subset;
        apart += fit(data, "y", options).loglik();
      }
      options.subset = "";
      options.formulas = {{"scale", "~ factor(g)"}, {shape, "~ factor(g)"}};
      EXPECT_GT(fit(data, "y ~ factor(g)", options).loglik(), apart - 1e-4) << family << seed;
    }
  }
}

TEST(Vertices, TiesWithinGroupsGiveStatusOfPerGroupFits) {
  constexpr std::size_t n = 600;
  const Vector noise = draw_sample("normal", {}, n, 1);
  const Vector group = tabulate(n, [](std::size_t i) { return i % 3; });
  const auto rounded = [&](std::size_t i) { return 10 * group[i] + std::round(noise[i]); };
  const Table data = Table().add("g", group).add("y", tabulate(n, rounded));
  FitOptions options = make_options("ep");
  const Result together = fit(data, "y ~ factor(g)", options);
  options.subset = "g == 0";
  EXPECT_EQ(fit(data, "y", options).status(), Status::degenerate);
  EXPECT_EQ(together.status(), Status::degenerate);
  EXPECT_TRUE(has_warning(together, "rows are fitted exactly"));
}

TEST(SmallRegressions, FitNoWorseThanNestedFamiliesInAnyUnitsAndOrder) {
  constexpr std::size_t n = 30;
  for (std::uint64_t seed = 100; seed < 106; ++seed) {
    const Line line = simulated_line(n, seed);
    const Line moved{tabulate(n, [&](std::size_t i) { return 0.01 * line.x[n - 1 - i] - 3; }),
                     tabulate(n, [&](std::size_t i) { return 1000 * line.y[n - 1 - i] + 7; })};
    std::map<std::string, double> logliks;
    for (const char* family : {"t", "ep", "gt", "est", "esep", "esgt"}) {
      const Result result = fit(line.table(), "y ~ x", make_options(family));
      const Result other = fit(moved.table(), "y ~ x", make_options(family));
      EXPECT_EQ(other.status(), result.status()) << family << seed;
      EXPECT_NEAR(other.loglik() + n * std::log(1000), result.loglik(), 1e-4) << family << seed;
      logliks[family] = result.loglik();
    }
    for (const auto& [inner, outer] : nested_families) {
      if (!logliks.contains(inner) || !logliks.contains(outer)) continue;
      EXPECT_GT(logliks[outer], logliks[inner] - 1e-4) << inner << " in " << outer << seed;
    }
  }
}

}  // namespace
}  // namespace skewfit::test
