// The logistic distribution, logistic(loc, scale):
//
//   F(z) = 1 / (1 + exp(-z)),   f(z) = F(z) (1 - F(z)).
//
// Its standard deviation is scale pi / sqrt(3). It is gtl with alpha = delta = 0.

#include <numbers>

#include "family/distributions/symmetric_matrix.hpp"

#define SKEWFIT_DISPATCHED_FILE "family/distributions/logistic.cpp"
#include "simd/dispatch.hpp"
// Only after dispatch.hpp:
#include "family/standard_kernel-inl.hpp"

SKEWFIT_TARGET_BEGIN
namespace {

struct LogisticDistribution {
  static constexpr std::array parameters{loc_parameter, scale_parameter};
  static constexpr FamilyInfo info{.name = "logistic",
                                   .title = "Logistic",
                                   .parameters = parameters,
                                   .has_single_maximum = true};

  SKEWFIT_INLINE static auto log_density(const auto& z, NoConstants) {
    const auto tails = logistic_log_tails(z);
    return tails.lower + tails.upper;
  }

  SKEWFIT_INLINE static LogTails<Lanes> log_tails(const Lanes& z, NoConstants) {
    return logistic_log_tails(z);
  }

  SKEWFIT_INLINE static auto log_odds(const auto& z, NoConstants) { return z; }

  SKEWFIT_INLINE static Lanes quantile(const LogTails<Lanes>& at, NoConstants) {
    return at.lower - at.upper;
  }
};

class Logistic final : public StandardFamily<LogisticDistribution> {
 public:
  Moments moments(const ParameterVector& point) const override {
    return {point[0], square(std::numbers::pi * point[1]) / 3, 0, 1.2};
  }

  Matrix information(const ParameterVector& point) const override {
    return make_symmetric_matrix(
        2, {1 / (3 * square(point[1])), 0, (3 + square(std::numbers::pi)) / 9});
  }
};

}  // namespace
SKEWFIT_TARGET_END

SKEWFIT_DEFINE_FAMILY(logistic, Logistic)
