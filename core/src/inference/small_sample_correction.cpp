#include "inference/small_sample_correction.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "numeric/special.hpp"

namespace skewfit {

double SmallSampleCorrection::compute_critical_value(double p) const {
  return -se_multiplier * (std::isinf(df) ? normal_quantile(p) : student_quantile(p, df));
}

// Student's quantile is z (1 + (z^2 + 1) / (4 df) + ...).
double SmallSampleCorrection::compute_width_ratio() const {
  return se_multiplier * (1 + 1.21 / df);
}

double count_residual_df(const Fit& fit) {
  auto free = std::views::filter(fit.estimates, [](const ParameterEstimate& estimate) {
    return estimate.kind == Estimate::Kind::free;
  });
  if (std::ranges::adjacent_find(free, std::not_equal_to{}, &ParameterEstimate::parameter) ==
      free.end()) {
    return infinity;
  }
  return std::max(fit.observation_count + 1 - static_cast<double>(fit.free_parameter_count), 1.0);
}

SmallSampleCorrection make_residual_df_correction(const Fit& fit) {
  if (std::isinf(fit.residual_df)) return {};
  return {std::sqrt(std::max(fit.observation_count, 1.0) / fit.residual_df), fit.residual_df};
}

SmallSampleCorrection compute_median_correction(const Fit& fit) {
  std::vector<SmallSampleCorrection> corrections;
  for (const bool selects_coefficients : {true, false}) {
    for (const ParameterEstimate& estimate : fit.estimates) {
      if (estimate.term.empty() == selects_coefficients || std::isnan(estimate.std_error)) continue;
      corrections.push_back(SmallSampleCorrection::from_estimate(estimate));
    }
    if (corrections.empty()) continue;
    const auto middle = corrections.begin() + (std::ssize(corrections) - 1) / 2;
    std::ranges::nth_element(corrections, middle, {}, &SmallSampleCorrection::compute_width_ratio);
    return *middle;
  }
  return {};
}

}  // namespace skewfit
