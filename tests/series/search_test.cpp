// The search of short and odd series, where a likelihood has many maxima.

#include <map>

#include "support.hpp"
#include "support/nested_families.hpp"

namespace skewfit::test {
namespace {

constexpr std::size_t rows = 40;

Table short_series(std::uint64_t seed) {
  const std::array distributions{Distribution("normal", {}), Distribution("t", {{"df", {1}}}),
                                 Distribution("gamma", {{"shape", {1}}})};
  return Table()
      .add("y", draw_sample(distributions[seed % distributions.size()], rows, seed))
      .add("x", draw_sample(distributions[0], rows, seed + 1000));
}

template <class FitWith>
void expect_families_in_order(const FitWith& fit_with) {
  std::map<std::string, double> logliks;
  for (const std::string& family : innovation_families) {
    const Result result = fit_with(family);
    EXPECT_TRUE(is_usable(result.status())) << family;
    logliks[family] = result.loglik();
  }
  for (const auto& [inner, outer] : nested_families) {
    EXPECT_GT(logliks[outer], logliks[inner] - 1e-4) << inner << " in " << outer;
  }
}

TEST(ShortSeries, ArErrorsFitNoWorseThanInANestedFamily) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    const Table data = short_series(seed);
    expect_families_in_order([&](const std::string& family) {
      return ar_regression(data, "y ~ x", make_options<ArOptions>(family));
    });
  }
}

TEST(ShortSeries, GarchFitsNoWorseThanInANestedFamily) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    const Table data = short_series(seed);
    expect_families_in_order([&](const std::string& family) {
      return garch(data, "y ~ 1", make_options<GarchOptions>(family));
    });
  }
}

// With phi held the model is a plain regression, which takes another route.
TEST(ShortSeries, NoFixedPhiHasHigherLikelihood) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Table data = short_series(seed);
    for (const char* family : {"laplace", "t", "esn"}) {
      const Result result = ar_regression(data, "y ~ x", make_options<ArOptions>(family));
      const auto at = [&](double phi) {
        return ar_regression(data, "y ~ x", make_options<ArOptions>(family, {{"phi", phi}}))
            .loglik();
      };
      EXPECT_NEAR(at(find_estimate(result, "phi").value), result.loglik(), 1e-5) << family << seed;
      for (int fifths = -3; fifths <= 3; ++fifths) {
        EXPECT_LT(at(fifths / 5.0), result.loglik() + 1e-5) << family << seed;
      }
    }
  }
}

}  // namespace
}  // namespace skewfit::test
