#include "inference/information_criteria.hpp"

#include <algorithm>
#include <cmath>

#include "simd/arrays.hpp"

namespace skewfit {
namespace {

constexpr std::string_view design_effect_name = "design_effect";

double compute_penalized_deviance(const Fit& fit, double presample_count,
                                  double penalty_per_parameter) {
  const double row_ratio = 1 + presample_count / fit.observation_count;
  return penalty_per_parameter * static_cast<double>(fit.free_parameter_count) -
         2 * row_ratio * fit.loglik / get_design_effect(fit);
}

}  // namespace

void record_design_effect(ConstSpan sampling_weights, Fit& fit) {
  const double effective_n =
      square(arrays::sum(sampling_weights)) / arrays::dot(sampling_weights, sampling_weights);
  fit.statistics.emplace_back(design_effect_name,
                              static_cast<double>(sampling_weights.size()) / effective_n);
  fit.statistics.emplace_back("effective_n", effective_n);
  if (std::isnan(fit.loglik)) return;
  fit.notes.emplace_back(
      "The log-likelihood is weighted by sampling_weights, scaled to a mean of 1. AIC and BIC "
      "divide it by Kish's design effect.");
}

double get_design_effect(const Fit& fit) {
  const auto entry =
      std::ranges::find(fit.statistics, design_effect_name, &NamedValues::value_type::first);
  return entry == fit.statistics.end() ? 1 : entry->second;
}

double compute_aic(const Fit& fit, double presample_count) {
  return compute_penalized_deviance(fit, presample_count, 2);
}

double compute_bic(const Fit& fit, double presample_count) {
  const double row_count = fit.observation_count + presample_count;
  return compute_penalized_deviance(fit, presample_count,
                                    std::log(row_count / get_design_effect(fit)));
}

}  // namespace skewfit
