#include "inference/working_correlation.hpp"

#include "inference/standard_errors.hpp"
#include "simd/arrays.hpp"
#include "support.hpp"

namespace skewfit::test {
namespace {

constexpr std::size_t row_count = 20'000;

double compute_autocovariance(ConstSpan values, std::size_t lag) {
  return arrays::dot(values.subspan(lag), values.first(row_count - lag)) / row_count;
}

Vector redraw(const ErrorOptions& options, const Table& rows, const Vector& residuals) {
  Vector values(row_count);
  WorkingCorrelation(build_dependence(options, rows, row_count), residuals)
      .draw_normals(1, 0, values);
  return values;
}

TEST(WorkingCorrelation, ReproducesAnAutoregression) {
  Vector residuals = draw_sample({"normal", {}}, row_count, 2);
  for (std::size_t i = 2; i < row_count; ++i) {
    residuals[i] += 0.5 * residuals[i - 1] + 0.3 * residuals[i - 2];
  }
  ErrorOptions options;
  options.se = "newey-west";
  const Vector values = redraw(options, {}, residuals);
  EXPECT_NEAR(compute_autocovariance(values, 0), 1, 0.07);
  EXPECT_NEAR(compute_autocovariance(values, 1), 0.5 / 0.7, 0.07);
  EXPECT_NEAR(compute_autocovariance(values, 2), 0.25 / 0.7 + 0.3, 0.07);
}

TEST(WorkingCorrelation, ReproducesCrossedRandomEffects) {
  constexpr std::size_t period_count = 2000;
  const Vector effects = draw_sample({"normal", {}}, row_count, 3);
  Vector residuals = draw_sample({"normal", {}}, row_count, 4);
  Vector pairs(row_count);
  Vector periods(row_count);
  for (std::size_t i = 0; i < row_count; ++i) {
    pairs[i] = std::floor(static_cast<double>(i) / 2);
    periods[i] = static_cast<double>(i % period_count);
    residuals[i] += effects[i / 2] + effects[row_count / 2 + i % period_count];
  }
  ErrorOptions options;
  options.cluster = {"pair", "period"};
  const Vector values =
      redraw(options, Table().add("pair", pairs).add("period", periods), residuals);
  EXPECT_NEAR(compute_autocovariance(values, 0), 1, 0.05);
  EXPECT_NEAR(compute_autocovariance(values, 1), 1.0 / 6, 0.04);
  EXPECT_NEAR(compute_autocovariance(values, period_count), 0.9 / 3, 0.04);
}

}  // namespace
}  // namespace skewfit::test
