#include "models/choice/derived_estimates.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "inference/delta_method.hpp"
#include "models/aliases.hpp"
#include "simd/arrays.hpp"

namespace skewfit {

void DerivedEstimates::add(std::string name, double value, ConstSpan gradient) {
  std::vector<Sensitivity> sensitivities;
  for (std::size_t i = 0; i < gradient.size(); ++i) {
    // A diverging coefficient (separation) has a negligible gradient in every effect but its own.
    const ParameterEstimate& estimate = fit_.estimates[i];
    const bool is_negligible = estimate.kind == Estimate::Kind::boundary &&
                               !estimate.term.empty() && estimate.term != name &&
                               std::abs(gradient[i] * estimate.value) < 1e-4 * std::abs(value);
    if (gradient[i] != 0 && !is_negligible)
      sensitivities.push_back({.first = i, .slope = {gradient[i]}});
  }
  names_.push_back(std::move(name));
  values_.push_back(value);
  errors_.push_back(
      covariance_.empty() || std::isnan(value)
          ? not_a_number
          : compute_delta_std_errors(sensitivities, 1, fit_, covariance_, {.threads = 1})[0]);
  df_.push_back(std::isnan(errors_.back())
                    ? not_a_number
                    : compute_delta_df(sensitivities, {&errors_.back(), 1}, fit_, covariance_,
                                       {.threads = 1})[0]);
}

void DerivedEstimates::add_if_estimable(std::string name, double value, ConstSpan gradient) {
  if (!is_estimable(gradient, fit_)) {
    non_estimable_names_.push_back(name);
    value = not_a_number;
  }
  add(std::move(name), value, gradient);
}

Table DerivedEstimates::to_table() const {
  Vector half_widths = compute_critical_values(df_, 0.025);
  std::ranges::transform(half_widths, errors_, half_widths.begin(), std::multiplies{});
  const auto limit = [&](double sign) {
    Vector ends = values_;
    arrays::add_multiple(sign, half_widths, ends);
    return ends;
  };
  Table table;
  table.add("name", Column::text(names_))
      .add("estimate", values_)
      .add("std_error", errors_)
      .add("lower", limit(-1))
      .add("upper", limit(1))
      .add("df", df_);
  return table;
}

}  // namespace skewfit
