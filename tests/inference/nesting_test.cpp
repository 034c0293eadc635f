#include "api/comparable_fits.hpp"
#include "inference/result_state.hpp"
#include "inference/wald.hpp"
#include "support.hpp"

namespace skewfit::test {
namespace {

// For least squares, the Wald statistic of the null is n (RSS0 / RSS1 - 1) in any parameterisation.
TEST(Nesting, RestrictionsExpressTheNullInTheFullModel) {
  FitOptions options;
  options.correction = "none";
  for (const auto& [restricted_terms, full_terms] :
       std::vector<std::pair<std::string, std::string>>{
           {"x", "x + year"},
           {"x", "poly(x, 3)"},
           {"I(x + 2 * year)", "x * year"},
           {"offset(0.3 * x) + year", "poly(x, 2) + factor(year)"},
           {"I(year > 3)", "0 + factor(year)"}}) {
    const Result restricted = fit(load_panel(), "level ~ " + restricted_terms, options);
    const Result full = fit(load_panel(), "level ~ " + full_terms, options);
    const Nesting nesting = require_nested_models(restricted, full);
    ASSERT_EQ(nesting.restrictions.size(), full.free_parameters() - restricted.free_parameters());
    const double expected =
        full.n() * std::expm1(2 * (full.loglik() - restricted.loglik()) / full.n());
    EXPECT_NEAR(
        compute_wald_statistic(nesting.restrictions, full.state().fit, full.state().covariance),
        expected, 1e-5 * expected)
        << restricted_terms << " in " << full_terms;
  }
}

}  // namespace
}  // namespace skewfit::test
