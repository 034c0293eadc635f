// The public interface: broadcasting, threads, summaries and the catalogue.

#include "skewfit/distribution.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/distributions.hpp"
#include "support/errors.hpp"

namespace skewfit {
namespace {

using test::compute_relative_error;
using test::get_input_error_message;
using test::mass;
using test::quantile;
using test::tail_mean;

Vector uniforms(std::size_t count, double low, double high, std::uint64_t seed) {
  RandomStream stream({.seed = seed}, 0);
  Vector values(count);
  for (double& value : values) value = std::lerp(low, high, stream.draw_uniform());
  return values;
}

Distribution row_of(const Distribution& distributions, std::size_t row) {
  Distribution::Parameters parameters;
  for (const auto& [name, values] : distributions.parameters()) {
    parameters[name] = {values[values.size() == 1 ? 0 : row]};
  }
  return {distributions.family(), parameters};
}

Distribution gtl(double l1, double l2) {
  return {"gtl", {{"alpha", {(l1 + l2) / 2}}, {"delta", {(l2 - l1) / 2}}}};
}

Distribution tweedie(const Array<double>& mean, const Array<double>& dispersion,
                     const Array<double>& power, int threads = 0) {
  return {"tweedie",
          {{"mean", mean}, {"dispersion", dispersion}, {"power", power}},
          {.threads = threads}};
}

TEST(Distribution, FillsInDefaultsAndOwnsItsParameters) {
  Vector scale{1, 2};
  const Distribution distributions("normal", {{"scale", Array<double>::borrow(scale)}});
  scale = {5, 5};
  EXPECT_EQ(distributions.family(), "normal");
  EXPECT_EQ(distributions.size(), 2);
  EXPECT_EQ(distributions.parameters()[0].first, "loc");
  EXPECT_EQ(distributions.property("mean"), (Vector{0, 0}));
  EXPECT_EQ(distributions.property("variance"), (Vector{1, 4}));
}

TEST(Distribution, ErrorMessagesNameTheInvalidInput) {
  const auto made = [](std::string_view family, const Distribution::Parameters& parameters) {
    return get_input_error_message([&] { return Distribution(family, parameters); });
  };
  EXPECT_EQ(made("gtll", {}), "unknown family 'gtll'; did you mean 'gtl'?");
  EXPECT_EQ(made("normal", {{"scal", {1}}}),
            "unknown normal parameter 'scal'; did you mean 'scale'?");
  EXPECT_TRUE(made("gtl", {{"delta", {0}}}).starts_with("gtl needs a value for 'alpha'"));
  EXPECT_EQ(made("normal", {{"scale", {1, -2, 0}}}),
            "normal parameter 'scale' is -2, but must be finite and above 0 (row 2 of 3)");
  EXPECT_EQ(made("normal", {{"loc", {1, 2, not_a_number}}}),
            "normal parameter 'loc' is nan, but must be any finite number (row 3 of 3)");
  EXPECT_TRUE(made("normal", {{"loc", {1, 2}}, {"scale", {1, 2, 3}}})
                  .starts_with("'loc' has 2 values and 'scale' has 3"));
  // The powers at both ends are allowed, and the one between them is not.
  EXPECT_TRUE(get_input_error_message([] {
                tweedie({1}, {1}, {0, 0.5, 2});
              }).ends_with("(row 2 of 3)"));

  const Distribution two("normal", {{"loc", {1, 2}}});
  Vector three(3);
  EXPECT_TRUE(get_input_error_message([&] {
                two.density(three, Scale::log, three);
              }).starts_with("x has 3 values and the parameters have 2"));
  EXPECT_TRUE(get_input_error_message([&] {
                two.sample(1, three);
              }).starts_with("the parameters have 2 values"));
  EXPECT_EQ(get_input_error_message([&] { two.information(); }),
            "information() requires scalar parameters, but they have 2 rows");
  EXPECT_EQ(get_input_error_message([&] { two.property("meen"); }),
            "unknown property 'meen'; did you mean 'mean'?");
}

TEST(Distribution, EmptyParametersGiveEmptyResults) {
  const Distribution none("normal", {{"loc", Vector{}}});
  Vector out;
  none.density(Vector{1}, Scale::log, out);
  none.tail_mean(Vector{0.1}, Tail::lower, out);
  none.sample(1, out);
  for (const std::string& name : Distribution::property_names()) {
    EXPECT_TRUE(none.property(name).empty()) << name;
  }
}

TEST(Distribution, InvalidProbabilitiesGiveNaN) {
  const Distribution distribution = gtl(0.25, 0);
  Vector p{0, 1, -0.1, 1.1, infinity, 0.5};
  distribution.quantile(p, Tail::lower, Scale::plain, p);
  EXPECT_EQ(p[0], -4);
  EXPECT_EQ(p[1], infinity);
  EXPECT_TRUE(std::isnan(p[2]) && std::isnan(p[3]) && std::isnan(p[4]));
  EXPECT_EQ(p[5], quantile(distribution, 0.5, Tail::upper));
  EXPECT_EQ(quantile(distribution, 0, Tail::upper, Scale::log), -4);
  EXPECT_EQ(quantile(distribution, -infinity, Tail::lower, Scale::log), -4);
  EXPECT_TRUE(std::isnan(quantile(distribution, 0.1, Tail::lower, Scale::log)));
  EXPECT_EQ(tail_mean(distribution, 0, Tail::lower), -4);
  EXPECT_EQ(tail_mean(distribution, 1, Tail::upper), distribution.property("mean")[0]);
  EXPECT_TRUE(std::isnan(tail_mean(distribution, 1.5, Tail::lower)));
}

TEST(Distribution, VectorParametersMatchScalarParameters) {
  constexpr std::size_t rows = tile_rows + 9;
  const Vector spread = uniforms(rows, 0.5, 2, 1);
  Vector powers(rows);
  for (std::size_t i = 0; i < rows; ++i) powers[i] = std::array{1.5, 0.0, 3.0, 3.0, 1.0}[i % 5];
  const Vector x = uniforms(rows, 0, 1, 2);
  for (const Distribution& distributions :
       {Distribution("gtl", {{"loc", x}, {"scale", spread}, {"alpha", {-0.1}}, {"delta", {0.05}}}),
        Distribution("gtl",
                     {{"alpha", uniforms(rows, -0.2, 0.3, 3)}, {"delta", Vector(rows, 0.0)}}),
        tweedie(spread, {0.7}, powers)}) {
    Vector cdf(rows);
    Vector quantiles(rows);
    Vector shortfall(rows);
    distributions.probability(x, Tail::lower, Scale::log, cdf);
    distributions.quantile(Vector{0.01}, Tail::upper, Scale::plain, quantiles);
    distributions.tail_mean(Vector{0.05}, Tail::upper, shortfall);
    for (std::size_t row = 0; row < rows; row += 37) {
      const Distribution distribution = row_of(distributions, row);
      EXPECT_LE(compute_relative_error(
                    cdf[row], test::probability(distribution, x[row], Tail::lower, Scale::log)),
                1e-13);
      EXPECT_LE(compute_relative_error(quantiles[row], quantile(distribution, 0.01, Tail::upper)),
                1e-12);
      EXPECT_LE(compute_relative_error(shortfall[row], tail_mean(distribution, 0.05, Tail::upper)),
                1e-12);
    }
    for (const std::string& name : Distribution::property_names()) {
      EXPECT_LE(compute_relative_error(distributions.property(name).back(),
                                       row_of(distributions, rows - 1).property(name)[0]),
                1e-12)
          << name;
    }
  }
}

TEST(Distribution, ResultsAreIndependentOfThreadCount) {
  constexpr std::size_t rows = 30'000;
  const Vector mean = uniforms(rows, 0.5, 2, 1);
  Vector powers(rows, 1.5);
  for (std::size_t i = 0; i < rows; i += 3) powers[i] = 2.5;
  for (const Vector& power : {Vector{1.5}, powers}) {
    const auto results = [&](int threads) {
      const Distribution distributions = tweedie(mean, {1}, power, threads);
      std::pair<Vector, Vector> draws_and_logs{Vector(rows), Vector(rows)};
      distributions.sample(7, draws_and_logs.first);
      distributions.density(draws_and_logs.first, Scale::log, draws_and_logs.second);
      return draws_and_logs;
    };
    EXPECT_TRUE(results(1) == results(3));
  }
}

TEST(Distribution, ADrawDependsOnSeedReplicateAndRowAlone) {
  const Distribution distribution = gtl(0, 0);
  const auto draws = [&](std::size_t count, std::uint64_t seed, std::uint64_t replicate) {
    Vector out(count);
    distribution.sample(seed, out, replicate);
    out.resize(5);
    return out;
  };
  EXPECT_EQ(draws(5, 1, 0), draws(1000, 1, 0));
  EXPECT_NE(draws(5, 1, 0), draws(5, 2, 0));
  EXPECT_NE(draws(5, 1, 0), draws(5, 1, 1));
}

TEST(Distribution, MassIsZeroExceptAtAtoms) {
  EXPECT_EQ(mass(gtl(0, 0), 0), 0);
  const Distribution claims = tweedie({4}, {2}, {1.5});
  EXPECT_NEAR(claims.property("zero_mass")[0], std::exp(-2), 1e-15);
  EXPECT_NEAR(claims.property("variation_index")[0], 1, 1e-15);
  EXPECT_EQ(mass(claims, 1), 0);
  const Distribution poisson = tweedie({1}, {0.5}, {1});
  EXPECT_NEAR(mass(poisson, 1.5), std::exp(-2) * 8 / 6, 1e-15);
  EXPECT_EQ(mass(poisson, 1.25), 0);
}

TEST(Distribution, InformationIsInNaturalParameters) {
  const Matrix normal = Distribution("normal", {{"scale", {2}}}).information();
  EXPECT_DOUBLE_EQ(normal(0, 0), 0.25);
  EXPECT_DOUBLE_EQ(normal(1, 1), 0.5);
  EXPECT_NEAR(gtl(0, 0).information()(0, 0), 1.0 / 3, 1e-13);  // the logistic distribution
  EXPECT_NEAR(gtl(0, 0).information()(1, 1), (3 + square(std::numbers::pi)) / 9, 1e-13);
  EXPECT_TRUE(std::isfinite(gtl(0.499, -20).information()(2, 3)));
  EXPECT_EQ(gtl(0.5, 0).information()(0, 0), infinity);
}

TEST(TailMean, MatchesKnownGtlValues) {
  EXPECT_NEAR(tail_mean(gtl(0, 0), 0.05, Tail::lower), -3.97030486691745, 1e-13);
  EXPECT_NEAR(tail_mean(gtl(-0.3, 0.1), 0.05, Tail::lower), -8.33869226596755, 1e-13);
  EXPECT_NEAR(tail_mean(gtl(0.1, -0.3), 0.05, Tail::upper), 8.33869226596755, 1e-13);
}

TEST(TailMean, IsInfiniteOnlyInATailWithoutAMean) {
  EXPECT_EQ(tail_mean(gtl(-1, 0), 0.05, Tail::lower), -infinity);
  EXPECT_TRUE(std::isfinite(tail_mean(gtl(-1, 0), 0.05, Tail::upper)));
  EXPECT_EQ(tail_mean(gtl(-2, -2), 0.05, Tail::upper), infinity);
}

TEST(TailMean, QuadratureIsAccurateForTailIndexNearOne) {
  const Family& family = find_family("gtl");
  for (const double lambda : {-0.9, -0.99, -0.999}) {
    const ParameterVector point{0, 1, lambda / 2, -lambda / 2};
    EXPECT_LE(compute_relative_error(family.Family::tail_mean(point, 0.01, Tail::lower),
                                     family.tail_mean(point, 0.01, Tail::lower)),
              1e-10)
        << lambda;
  }
}

TEST(TailMean, SplitsAtomAtTheQuantile) {
  const Distribution rare = tweedie({1}, {100}, {1.5});  // P(Y > 0) is 0.02
  EXPECT_EQ(tail_mean(rare, 0.5, Tail::lower), 0);
  EXPECT_DOUBLE_EQ(tail_mean(rare, 0.05, Tail::upper), 20);
  // The lower half of Poisson(1) is all of its zeros and some of its ones.
  EXPECT_NEAR(tail_mean(tweedie({1}, {1}, {1}), 0.5, Tail::lower), 1 - 2 / std::numbers::e, 1e-14);
  // For N ~ Poisson(m), E(N - m; N > k) = m P(N = k). This lattice is too long to list.
  const double m = 1e8;
  const Distribution many = tweedie({m}, {1}, {1});
  const double k = quantile(many, 0.1, Tail::upper);
  const double above = test::probability(many, k, Tail::upper);
  EXPECT_NEAR(tail_mean(many, 0.1, Tail::upper) - m,
              (m * mass(many, k) + (k - m) * (0.1 - above)) / 0.1, 1e-11 * m);
}

TEST(TailMean, TweedieVectorParametersMatchScalarParameters) {
  constexpr std::size_t rows = 1000;
  for (const double power : {1.5, 3.0}) {
    // At power 1.5, the chance of a claim runs from 0.02 to 0.6.
    const Distribution distributions =
        tweedie(uniforms(rows, 1, 4, 1), uniforms(rows, 4, 100, 2), {power});
    for (const auto& [p, tail] : {std::pair{0.05, Tail::upper}, {0.9, Tail::lower}}) {
      Vector means(rows);
      distributions.tail_mean(Vector{p}, tail, means);
      for (std::size_t row = 0; row < rows; row += 29) {
        const double alone = tail_mean(row_of(distributions, row), p, tail);
        EXPECT_NEAR(means[row], alone, 1e-10 * alone) << power << ", " << p << ", row " << row;
      }
    }
  }
}

TEST(Catalogue, DescribesFamiliesAndTheirParameters) {
  const auto cell = [](const Table& table, std::string_view name, std::size_t row) {
    return table[name].levels()[table[name].codes()[row]];
  };
  const Table all = families();
  ASSERT_EQ(all.rows(), list_families().size());
  for (std::size_t row = 0; row < all.rows(); ++row) {
    if (cell(all, "name", row) != "gtl") continue;
    EXPECT_EQ(cell(all, "parameters", row), "loc, scale, alpha, delta");
    EXPECT_EQ(cell(all, "support", row), "real line, or bounded by the shape");
  }
  EXPECT_EQ(cell(all, "support", 0), "real line");
  const Table normal = family_parameters("normal");
  EXPECT_EQ(cell(normal, "allowed", 1), "finite and above 0");
  EXPECT_EQ(normal["default"].values()[1], 1);
}

}  // namespace
}  // namespace skewfit
