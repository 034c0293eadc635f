#include "inference/simulated_p_value.hpp"

#include <functional>

#include "base/random.hpp"
#include "support.hpp"

namespace skewfit::test {
namespace {

// The fraction of null samples whose p-value from 39 replicates is at most `level`.
double measure_rejection_rate(const std::function<double(double)>& quantile, double level) {
  constexpr int sample_count = 20'000;
  int rejection_count = 0;
  for (int sample = 0; sample < sample_count; ++sample) {
    RandomStream stream({}, sample);
    Numbers null_values(39);
    for (double& value : null_values) value = quantile(stream.draw_uniform());
    if (extrapolate_p_value(quantile(stream.draw_uniform()), null_values).p_value <= level) {
      ++rejection_count;
    }
  }
  return static_cast<double>(rejection_count) / sample_count;
}

TEST(SimulatedPValue, CountsTiesAndIgnoresMissingValues) {
  const Numbers null_values{-2, not_a_number, -1, 3};
  EXPECT_EQ(compute_monte_carlo_p_value(-1, null_values).p_value, 0.75);
  EXPECT_EQ(compute_monte_carlo_p_value(infinity, null_values).p_value, 0.25);
  EXPECT_EQ(compute_monte_carlo_p_value(0, null_values).replicate_count, 3U);
  EXPECT_TRUE(std::isnan(compute_monte_carlo_p_value(not_a_number, null_values).p_value));
}

TEST(SimulatedPValue, ExtrapolationHoldsTheLevelForLightAndHeavyTails) {
  EXPECT_LT(measure_rejection_rate([](double u) { return -2 * std::log(u); }, 0.005), 0.006);
  EXPECT_NEAR(measure_rejection_rate([](double u) { return 1 / u; }, 0.005), 0.005, 0.002);
}

TEST(SimulatedPValue, NormalityPValueFallsBelowTheResolutionOfTheSamples) {
  const Table data = Table().add("y", draw_sample({"t", {{"df", {3}}}}, 400, 1));
  const Result result = fit(data, "y", with_family("gtl"));
  const auto extrapolated = normality_tests(result, {.replicates = 39}).at(1);
  EXPECT_LT(extrapolated.p_value, 0.1 / 40);
  EXPECT_EQ(extrapolated.method, "simulated, 39 samples, Pareto tail");
  const auto counted = normality_tests(result, {.p_values = "simulated", .replicates = 19}).at(1);
  EXPECT_EQ(counted.p_value, 0.05);
}

}  // namespace
}  // namespace skewfit::test
