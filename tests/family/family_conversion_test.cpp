#include "family/family_conversion.hpp"

#include <gtest/gtest.h>

#include "study/candidate.hpp"
#include "support/nested_families.hpp"

namespace skewfit::test {
namespace {

Vector compute_log_densities(const ScalarDistribution& distribution) {
  const Vector points{0.2, 1, 4};
  Vector log_densities(points.size());
  distribution.to_distribution().density(points, Scale::log, log_densities);
  return log_densities;
}

TEST(FamilyConversion, PreservesTheDensityBetweenAnyTwoFamilies) {
  int conversion_count = 0;
  for (const char* text :
       {"normal(loc=0.5, scale=2)", "laplace(scale=2)", "logistic(scale=2)", "t(scale=2, df=3)",
        "ep(scale=2, power=1.5)", "gt(scale=2, power=2, tail=3)", "esn(scale=2, skew=0.3)",
        "esl(scale=2, skew=0)", "est(scale=2, skew=0.3, df=3)", "skewnormal(scale=2, slant=0)",
        "gamma(shape=3, scale=2)", "weibull(shape=1, scale=2)", "weibull(shape=2, scale=2)",
        "tweedie(mean=2, dispersion=0.5, power=2)", "gtl(alpha=0.1, delta=0)"}) {
    const ScalarDistribution source =
        ScalarDistribution::from_distribution(Candidate::parse(text).make_distribution());
    const Vector expected = compute_log_densities(source);
    for (const Family* target : list_families()) {
      const auto conversion = FamilyConversion::find_path(*source.family, *target);
      const auto parameters =
          conversion ? conversion->convert_parameters(source.point) : std::nullopt;
      if (!parameters) continue;
      ++conversion_count;
      const Vector actual = compute_log_densities({target, *parameters});
      for (std::size_t i = 0; i < actual.size(); ++i) {
        EXPECT_NEAR(actual[i], expected[i], 1e-10) << text << " as " << target->info().name;
      }
    }
  }
  EXPECT_GT(conversion_count, 50);
}

TEST(FamilyConversion, SubfamiliesAreOrderedOneWay) {
  for (const auto& [inner, outer] : nested_families) {
    EXPECT_TRUE(is_subfamily(find_family(inner), find_family(outer))) << inner << " in " << outer;
    EXPECT_FALSE(is_subfamily(find_family(outer), find_family(inner))) << outer << " in " << inner;
  }
}

}  // namespace
}  // namespace skewfit::test
