#include "fit/fit.hpp"

#include <array>

#include "base/input_error.hpp"

namespace skewfit {

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 4> names{"converged", "boundary", "degenerate", "failed"};
  return names[static_cast<std::size_t>(status)];
}

std::string_view name_of(Estimate::Kind kind) {
  constexpr std::array<std::string_view, 4> names{"free", "fixed", "boundary", "aliased"};
  return names[static_cast<std::size_t>(kind)];
}

Vector Fit::get_values() const {
  Vector values;
  values.reserve(estimates.size());
  for (const ParameterEstimate& estimate : estimates) values.push_back(estimate.value);
  return values;
}

std::size_t Fit::find_estimate(std::string_view name) const {
  std::vector<std::string> names;
  for (const ParameterEstimate& estimate : estimates) {
    if (name == estimate.parameter + ':' + estimate.term) return names.size();
    if (name == estimate.term && estimate.name == estimate.parameter) return names.size();
    names.push_back(estimate.name);
  }
  return require_name_index("estimate", name, names);
}

}  // namespace skewfit
